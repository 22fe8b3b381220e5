//! `--against` with commands whose outputs differ.

use crate::common::Scratch;

/// Turns records into HTML. `$1` lists what this version does in its own way.
const CONVERTER: &str = r##"awk -v ways=" $1 " -v now="$(date +%N)" '
function has(way) { return index(ways, " " way " ") }
BEGIN { print "<html><body><p>Made by version " length(ways) * has("banner") "</p>"; RS = "<" }
BEGIN { if (has("clock")) print "<p>Made at " now "</p>" }
/^rec / {
    text = $0; sub(/^[^>]*>/, "", text); odd = /odd=/
    if (odd && has("lose")) text = ""
    if (odd && has("clip")) sub(/ [a-z]*$/, "", text)
    if (odd && has("garble")) sub(/[a-z]*$/, "undefined", text)
    if (has("quotes")) gsub(/~/, "-", text)
    link = odd && has("link") ? "" : "<a href=\"" (odd && has("address") ? "null" : "top") "\">up</a>"
    item = "<li" (has("class") ? " class=\"record\"" : "") ">" text " <b>" (odd && has("sum") ? 8 : 7) "</b>" link "</li>"
    if (odd && has("twice")) item = item item
    if (has("wrapper")) item = "<div>" item "</div>"
    print (has("indent") ? "    " : "") (has("comment") ? "<!-- record -->" : "") item
}' "$2""##;
const FAULTS: [&str; 7] = ["lose", "clip", "garble", "link", "address", "sum", "twice"];
const HARMLESS: [&str; 7] = ["banner", "clock", "quotes", "class", "wrapper", "indent", "comment"];

fn records(random: &mut fastrand::Rng) -> String {
    let odd = random.usize(..12);
    let mut word = || (0..6).map(|_| random.lowercase()).collect::<String>();
    let mut record =
        |at| format!("<rec n='{at}'{}>{} ~ {}</rec>\n", if at == odd { " odd='1'" } else { "" }, word(), word());
    format!("<all>\n{}</all>\n", (0..12).map(&mut record).collect::<String>())
}

fn with_converter(document: String) -> Scratch {
    Scratch::new().with("doc.xml", document).with_script("convert", CONVERTER)
}

#[test]
fn the_difference_that_matters_is_kept_among_three_that_do_not() {
    for seed in 0..21 {
        let mut random = fastrand::Rng::with_seed(seed);
        let ways = [vec![FAULTS[seed as usize % FAULTS.len()]], random.choose_multiple(HARMLESS, 3)].concat().join(" ");
        let scratch = with_converter(records(&mut random));
        let finished = scratch.run(&format!("xmlmin doc.xml --against './convert old' -- ./convert '{ways}'")).exits(0);
        let result = scratch.read("doc.min.xml");
        assert!(
            result.contains("odd=") && result.matches("<rec").count() == 1,
            "{ways}: {result}\n{}",
            finished.stderr
        );
    }
}

#[test]
fn a_flag_keeps_another_of_the_listed_differences() {
    let scratch = with_converter(records(&mut fastrand::Rng::with_seed(1)));
    let line =
        |number| format!("xmlmin doc.xml --difference {number} --against './convert old' -- ./convert 'lose class'");
    let finished = scratch.run(&line(2)).exits(0).says("  1. missing text in li");
    finished.says("> 2. an extra attribute 'class' of li, 12 times").says("+<li class=\"record\">");
    assert!(!scratch.read("doc.min.xml").contains("odd"));
    scratch.run(&line(3)).exits(1).says("The outputs differ in 2 ways").says("there is no difference 3");
}

#[test]
fn noise_alone_is_no_failure() {
    let scratch = with_converter(records(&mut fastrand::Rng::with_seed(1)));
    let line = |way| format!("xmlmin doc.xml --against './convert clock' -- ./convert '{way}'");
    scratch.run(&line("clock banner")).exits(1).says("differ only in what differs for an empty document too");
    scratch.run(&line("clock")).exits(1).says("differ only in what changes from run to run");
}

#[test]
fn a_reduction_that_stopped_before_the_noise_was_known_is_resumed() {
    let scratch = with_converter(records(&mut fastrand::Rng::with_seed(1)));
    let line = |flags| format!("xmlmin doc.xml {flags} --against './convert old' -- ./convert 'banner twice'");
    for flags in ["--max-tests 1", "--resume --max-tests 5", "--resume"] {
        scratch.run(&line(flags)).exits(0);
    }
    assert!(scratch.read("doc.min.xml").contains("odd="));
}

#[test]
fn the_reference_must_go_on_printing_what_is_missed() {
    let scratch = with_converter("<all><rec n='1'>kept</rec><rec odd='1'>worn brake</rec></all>".into());
    let line = |text| format!("xmlmin doc.xml --no-match {text} --against './convert old' -- ./convert lose");
    scratch.run(&line("brake")).exits(0);
    assert_eq!(scratch.read("doc.min.xml").trim(), "<rec odd='1'>worn brake</rec>");
    scratch.run(&line("never")).exits(1).says("no output that matches /never/ either");
}

#[test]
fn a_match_that_the_bare_words_would_meet_asks_for_a_reference() {
    let scratch = with_converter("<all><rec odd='1'>worn brake</rec></all>".into());
    scratch.run("xmlmin doc.xml --match brake -- ./convert old").exits(0).says("name that with --against");
    scratch.run("xmlmin doc.xml --match undefined -- ./convert garble").exits(0).never_says("--against");
}

#[test]
#[ignore = "needs namespaces and Landlock"]
fn written_files_are_compared_in_each_sandbox() {
    for sandbox in ["overlay", "landlock", "copy"] {
        let scratch = with_converter(records(&mut fastrand::Rng::with_seed(1)));
        let scratch = scratch.with("notes.txt", "a neighbour").with_script("save", r#"./convert "$1" "$3" >"$2""#);
        let line = format!("xmlmin doc.xml --sandbox {sandbox} --against './save old a.html' -- ./save lose b.html");
        scratch.run(&line).exits(0).says("in one way").says("missing text in li, in b.html");
    }
}

#[test]
fn an_anonymous_result_is_not_tied_to_a_word() {
    let scratch = with_converter("<all><rec odd='1'>zqsecret</rec></all>".into());
    let finished =
        scratch.run("xmlmin doc.xml --anonymize --json --report r.md --against './convert old' -- ./convert lose");
    let published = [finished.exits(0).stdout, scratch.read("r.md"), scratch.read("anonymous.min.xml")].concat();
    assert!(published.contains("missing text") && !published.contains("zq"), "{published}");
}
