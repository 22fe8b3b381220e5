<r><a n="1">one</a><b><decoy/></b><c odd="yes"><bug/></c><d>four</d></r>
