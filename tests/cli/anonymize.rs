//! `--anonymize`.

use std::collections::BTreeSet;

use fastrand::Rng;
use regex::Regex;
use walkdir::WalkDir;

use crate::common::Scratch;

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
fn a_result_that_is_stopped_early_is_called_not_anonymous_and_is_not_reported() {
    let scratch = Scratch::with_long_job("");
    let finished = scratch.run("xmlmin doc.xml -q --anonymize --max-tests 8 --json --report bug.md -- ./test").exits(0);
    let json = finished.says("the result is not anonymous, and neither is the saved state").json();
    assert_eq!((&json["anonymized"], scratch.path("bug.md").exists()), (&false.into(), false));
}
