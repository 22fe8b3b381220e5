let spare = 1;
fetch('/b.test/api').then(it => console.log(it.type, it.status))