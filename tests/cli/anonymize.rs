//! `--anonymize`.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex::Regex;
use walkdir::WalkDir;

use crate::common::{Scratch, assert_nothing_leaks};

/// Each `@` is a word of the user's, in every kind of node that the language has.
const TEMPLATES: [(&str, &str); 7] = [
    (
        "xml",
        r#"<?xml version="1.0"?><!DOCTYPE r SYSTEM "@.dtd" [<!ENTITY e "@"><!ELEMENT @ ANY><!ATTLIST r @ CDATA "@">]>
<?@ @?><!-- @ --><r xmlns:p="urn:@" p:@="@ @">@ &e;<![CDATA[@]]><@ href="https://@.test/@?@=@"/></r>"#,
    ),
    (
        "xsl",
        r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"><xsl:param name="@" select="'@'"/>
<xsl:template match="@/@[. = '@']" mode="@"><@ @="@{concat('@', @)}"/><xsl:text>@</xsl:text></xsl:template></xsl:stylesheet>"#,
    ),
    (
        "html",
        r#"<!DOCTYPE html><title>@</title><!--@--><style>.@ { content: "@" }</style><p id=@ class="@" data-@='@' style="--@: @"
onclick="@('@')">@ <img src="//@.test/@.png" alt="@"></@><textarea>@</textarea><script>var @ = "@" // @
</script><script type="application/json">{"@": "@"}</script>"#,
    ),
    ("css", "/* @ */ #@ > .@[@=\"@\"] { --@: @; font-family: \"@\", @; background: url(@/@.png) }"),
    ("js", "/* @ */ function @(@) { return { @: `@ ${@}`, '@': /@/ }.@ + \"\\n@\"; } // @\n"),
    ("json", r#"{"@": ["@", {"@": "@\n@"}], "@": "C:\\@\\@"}"#),
    ("txt", "@ @\nC:\\@ @\n"),
];

/// A word that no language, message or other planted word has.
fn planted(rng: &mut Rng) -> String {
    format!("zq{}", std::iter::repeat_with(|| rng.lowercase()).take(7).collect::<String>())
}

#[test]
fn no_word_that_the_test_does_not_need_reaches_a_file_or_standard_output() {
    let found = Regex::new("zq[a-z]{7}").unwrap();
    for (seed, (extension, template)) in (0..).zip(TEMPLATES.iter().cycle().take(2 * TEMPLATES.len())) {
        let rng = &mut Rng::with_seed(seed);
        let document: String = template.chars().map(|c| if c == '@' { planted(rng) } else { c.to_string() }).collect();
        let words: Vec<&str> = found.find_iter(&document).map(|word| word.as_str()).collect();
        let needed = words[rng.usize(..words.len())];
        let (folder, name) = (planted(rng), format!("{}.{extension}", planted(rng)));
        // In the first round the test needs every byte's place, so that no word goes with a cut.
        let least = if seed < TEMPLATES.len() as u64 { document.len() } else { 0 };
        let test = format!(
            "grep -q {needed} \"$1\" && [ $(wc -c <\"$1\") -ge {least} ] || exit 0\necho \"error in $1\"; cat \"$1\"; exit 3"
        );
        let scratch =
            Scratch::new().with(format!("{folder}/{name}"), &document).with_script(&format!("{folder}/test"), &test);
        let skip = if least > 0 { "--skip sweep,unused,prune,hoist,attributes,inline,values,tidy" } else { "" };
        let flags = format!("--anonymize --exit-code 3 {skip} --json --report bug.md --report bug.html");
        let finished = scratch.run(&format!("xmlmin {folder}/{name} {flags} -- {folder}/test")).exits(0);
        let finished = finished.says(&format!("\"{needed}")).never_says("safe");
        assert_eq!(finished.json()["anonymized"], true);

        let mut published = finished.stdout;
        for entry in WalkDir::new(scratch.top()).into_iter().filter_entry(|entry| entry.file_name() != &*folder) {
            let path = entry.unwrap().into_path();
            published += &path.to_string_lossy();
            published += &std::fs::read_to_string(path).unwrap_or_default();
        }
        let leaked: BTreeSet<&str> = found.find_iter(&published).map(|word| word.as_str()).collect();
        assert_eq!(leaked, BTreeSet::from([needed]), "{published}");
    }
}

#[test]
fn a_signature_that_was_learnt_from_the_original_does_not_quote_it() {
    let test = r#"id=$(sed -n 's/.*id="\([A-Za-z]\{7\}\)".*/\1/p' "$1"); [ -z "$id" ] || { echo "error: bad id '$id'" >&2; exit 1; }"#;
    let scratch = Scratch::new().with("doc.xml", r#"<r><a id="Hartley"/></r>"#).with_script("test", test);
    let finished = scratch.run("xmlmin doc.xml --anonymize --json --report bug.md -- ./test").exits(0);
    let has_stayed = scratch.read("anonymous.min.xml").contains("Hartley");
    assert_eq!(finished.stderr.contains("the data \"Hartley\""), has_stayed);
    assert_eq!((finished.stdout + &scratch.read("bug.md")).contains("Hartley"), has_stayed);
}

#[test]
fn both_twins_get_the_same_words() {
    let document = r#"<r><key id="Hartley"/><use ref="Hartlay"/></r>"#;
    let test = r#"[ "$(grep -o '"[A-Za-z]\{7\}"' "$1" | sort -u | wc -l)" = 2 ] || exit 1"#;
    let scratch = Scratch::new().with("doc.xml", document).with("old.xml", document.replace("lay", "ley"));
    let scratch = scratch.with_script("test", test);
    let finished = scratch.run("xmlmin doc.xml --good old.xml --anonymize --json --report bug.md -- ./test").exits(0);
    let published = finished.stdout + &scratch.run("cat anonymous.* bug.md").stdout;
    assert!(!published.contains("Hart") && published.contains("```diff"), "{published}");
    scratch.run("./test anonymous.min.xml && ! ./test anonymous.min.good.xml").exits(0);
}

#[test]
fn a_result_that_is_stopped_early_is_called_private_and_is_not_reported() {
    let scratch = Scratch::with_long_job("");
    let finished = scratch.run("xmlmin doc.xml -q --anonymize --max-tests 8 --json --report bug.md -- ./test").exits(0);
    let json = finished.says("the result in private.min.xml is not anonymous, and neither is the saved state").json();
    assert_eq!((&json["anonymized"], &json["output"]), (&false.into(), &"private.min.xml".into()));
    assert_eq!(scratch.names("."), ["doc.xml", "private.min.xml", "private.min.xml.xmlmin-state", "test"]);
}

/// Each job's inputs lie in the folder `in`. `@1` to `@9` are planted words, and the test needs only `needle`.
const JOBS: [(&str, &str); 4] = [
    (
        r#"python3 -c 'import zipfile
with zipfile.ZipFile("in/@1.zip", "w") as z:
    z.writestr("@2/@3.xml", "<@4 a=\"@5\"><needle/></@4>"); z.writestr("@6.txt", "needle @7")'"#,
        r#"in/@1.zip --match txt -- python3 -c 'import sys, zipfile; z = zipfile.ZipFile(sys.argv[1])
found = [name for name in z.namelist() if b"needle" in z.read(name)]; len(found) == 2 and sys.exit(f"{sys.argv[1]}: {found}")'"#,
    ),
    (
        r#"mkdir in/@2 && echo '<r @3="@4">@2/@5.xml</r>' >in/@1.xml && echo '<needle>@6</needle>' >in/@2/@5.xml"#,
        r#"in/@1.xml --also in/@2 -- sh -c 'grep -q needle "${0%/*}/$(grep -o "[a-z]*/[a-z]*.xml" "$0")"'"#,
    ),
    (
        r#"echo '<r><@2 who="@3">needle</@2><@4/></r>' >in/@1.xml && sed s/needle/@5/ in/@1.xml >in/@6.xml"#,
        "in/@1.xml --good in/@6.xml -- grep -q needle",
    ),
    (
        r#"mkdir in/@2 && echo '<needle>@3</needle>' >in/@1.xml && echo 'cd in; grep -q needle @1.xml' >in/@2/@4.sh"#,
        "in/@1.xml -- sh in/@2/@4.sh",
    ),
];

#[test]
#[ignore = "needs zip"]
fn no_name_of_a_file_is_published_and_no_stop_leaves_a_word_under_an_anonymous_name() {
    for (seed, (make, arguments)) in (0..).zip(JOBS) {
        let rng = &mut Rng::with_seed(seed);
        let words: Vec<String> = std::iter::repeat_with(|| planted(rng)).take(9).collect();
        let fill = |text: &str| {
            (1..).zip(&words).fold(text.to_owned(), |text, (n, word)| text.replace(&format!("@{n}"), word))
        };
        let scratch = Scratch::new();
        scratch.run(&format!("mkdir in && {}", fill(make))).exits(0);
        let flags = "--anonymize --resume --json --report bug.md --report bug.html";
        let mut parts = 0;
        loop {
            parts += 1;
            let finished = scratch.run(&format!("xmlmin --max-tests 9 {flags} {}", fill(arguments))).exits(0);
            assert_nothing_leaks(&scratch, &finished);
            if finished.json()["anonymized"] == true {
                break;
            }
            assert!(parts < 20, "{finished:?}");
        }
        assert!(parts > 1 || seed == 3, "{arguments}");
    }
}

#[test]
fn a_binary_file_is_named_and_not_shown() {
    let scratch = Scratch::with_haystack().with("photo.jpg", b"\xff\xd8\xff\xe1\0\0Exif\0zqabcdefg\0\xff\xd9");
    let test = r#"grep -q "<needle" "$0" && grep -aq Exif "${0%/*}"/*.jpg"#;
    let line =
        format!("xmlmin doc.xml --also photo.jpg --anonymize --report bug.md --report bug.html -- sh -c '{test}'");
    scratch.run(&line).exits(0).says("all of the file anonymous.min/").never_says("zqabcdefg");
    assert!(!(scratch.read("bug.md") + &scratch.read("bug.html")).contains("zqabcdefg"));
}

/// The second release left the folder, with `--anonymize --max-tests 6`.
#[test]
fn state_beside_an_anonymous_output_is_resumed() {
    let scratch = Scratch::new().with_copy_of("tests/cli/state-v3-anonymous");
    scratch.run("xmlmin doc.xml --anonymize --resume -- ./test").exits(0).says("Resuming after 6 runs");
    assert_eq!(scratch.names("."), ["anonymous.min.xml", "doc.xml", "test"]);
}
