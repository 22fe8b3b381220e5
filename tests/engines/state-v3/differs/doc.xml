<r><a/><b n="1"/><c>one</c><d>two</d><e/><f>lost</f></r>
