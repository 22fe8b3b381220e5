<r><c odd="yes"><bug/></c></r>
