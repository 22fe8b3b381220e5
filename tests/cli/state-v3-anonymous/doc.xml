<r><a who="Hartley">1</a><b><needle/></b><c>2</c><d/><e>3</e></r>
