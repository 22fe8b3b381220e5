<hidden/>
