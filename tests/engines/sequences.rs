//! The exact runs of the steps around the search, as `--verbose` lists them.
//!
//! A change that is not meant to alter them must leave `sequences.txt` as it is. After one that is, run this test
//! with `RECORD=1` and read the difference.

use regex::Regex;

use crate::common::{PROJECT, Scratch};

const ORDERS: &str = r#"<orders><order id="A1" who="Hartley"><item>Bolt</item></order><order id="A2" who="Okafor">
<item odd="yes">Nut</item><note>fragile</note></order><order id="A3"><item>Washer</item></order><total/></orders>"#;
const PAGE: &str = r#"<!DOCTYPE html><style>p { color: red } .wide { width: 300px }</style><h1>Title</h1><script>
for (const name of ["narrow", "wide"]) document.body.append(Object.assign(document.createElement("p"), {className: name}))
</script>"#;
const BUSY: &str = r#"[ "$(grep -o '<b/>' "$1" | wc -l)" -ge 100 ] && while :; do :; done; exit 0"#;
const TWO_WAYS: &str = r#"has() { grep -q "<$1" "$file"; }; file=$1
has rebate || { has 'order id' && ! has total; } || exit 0; echo 'error: no total' >&2; exit 1"#;

const JOBS: [(&str, &str); 7] = [
    ("cause", "orders.xml -- grep -q odd="),
    ("drift", "rebate.xml -- ./two-ways"),
    ("good", "orders.xml --good good.xml -- grep -q odd=.yes"),
    ("anonymize", "orders.xml --anonymize -- grep -q Okafor.*$"),
    ("slow", "records.xml --slow 0.3 -- ./busy"),
    ("trace", "manual/manual.xsl --follow --source manual/kettle.xml --xslt xsltproc --match Descal"),
    ("snapshot", "page.html --browser chromium --when 'document.querySelector(\".wide\").offsetWidth == 300'"),
];

#[test]
fn the_runs_of_each_step_are_as_recorded() {
    let orders: String = (0..400).map(|n| format!("<order id=\"{n}\"><item>Part {n}</item></order>\n")).collect();
    let scratch = Scratch::new()
        .with_copy_of("xsl-samples")
        .with("orders.xml", ORDERS)
        .with("good.xml", ORDERS.replace("yes", "no").replace("Bolt", "Screw"))
        .with("rebate.xml", format!("<orders>\n{orders}<rebate/><total/></orders>"))
        .with("records.xml", format!("<r><junk>text</junk><list>{}</list></r>", "<a><b/></a>".repeat(100)))
        .with("page.html", PAGE)
        .with_script("busy", BUSY)
        .with_script("two-ways", TWO_WAYS);
    let run = Regex::new(r"(?m)^ *\d+  (.+ B) +[\d.]+ m?s  (.*)$").unwrap();
    let mut found = String::new();
    for (name, arguments) in JOBS {
        let said = scratch.run(&format!("xmlmin --jobs 1 --verbose {arguments}")).exits(0).stderr;
        found += &format!("# {name}\n");
        found.extend(run.captures_iter(&said).map(|line| format!("{}  {}\n", &line[1], &line[2])));
    }
    let path = format!("{PROJECT}/tests/engines/sequences.txt");
    if std::env::var_os("RECORD").is_some() {
        std::fs::write(&path, &found).unwrap();
    }
    let recorded = std::fs::read_to_string(path).unwrap();
    assert!(found == recorded, "{}", similar::TextDiff::from_lines(&recorded, &found).unified_diff());
}
