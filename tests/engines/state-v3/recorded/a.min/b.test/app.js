
fetch('/b.test/api').then(it => console.log(it.type, it.status))