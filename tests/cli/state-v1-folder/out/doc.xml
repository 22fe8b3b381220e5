<r><a x="1"/><b><needle/></b></r>
