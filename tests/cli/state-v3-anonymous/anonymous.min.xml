<r><b><needle/></b><c>2</c><d/><e>3</e></r>
