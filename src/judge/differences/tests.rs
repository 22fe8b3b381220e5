use std::time::Duration;

use super::*;
use crate::judge::{Exit, Observation};
use crate::{Case, File};

fn run(stdout: &[u8], written: &[(&str, &[u8])]) -> Observation {
    let written = written.iter().map(|(name, content)| (name.to_string(), content.to_vec())).collect();
    Observation { stdout: stdout.to_vec(), written, ..Observation::new(Exit::Code(0), Duration::ZERO) }
}

fn found(stylesheet: &str, ours: &Observation, theirs: &Observation) -> Vec<Difference> {
    let serialization = Serialization::of(&Case::new(File::new("a.xsl", stylesheet).with_format(crate::Format::Xslt)));
    Pair::all_of(ours, theirs).iter().flat_map(|pair| pair.differences(&serialization)).collect()
}

fn printed(ours: &str, theirs: &str) -> Vec<Difference> {
    found("", &run(ours.as_bytes(), &[]), &run(theirs.as_bytes(), &[]))
}

fn titles(found: &[Difference]) -> Vec<String> {
    Groups::of(found).0.iter().map(|group| group[0].title()).collect()
}

/// The kind of difference that matters most between two outputs of a stylesheet with this content.
fn kind(stylesheet: &str, ours: impl AsRef<[u8]>, theirs: impl AsRef<[u8]>) -> Option<String> {
    titles(&found(stylesheet, &run(ours.as_ref(), &[]), &run(theirs.as_ref(), &[]))).into_iter().next()
}

#[test]
fn the_way_of_writing_is_no_difference() {
    let ours = r#"<?xml version="1.0" encoding="UTF-8"?><p:a xmlns:p="u" x="1" y="&quot;"><p:b></p:b>&#233;</p:a>"#;
    assert_eq!(kind("", ours, "<?xml version=\"1.0\"?>\n<a xmlns='u' y='\"' x='1'><b/><![CDATA[é]]></a>\n"), None);
    assert_eq!(kind("", b"<?xml version='1.0' encoding='ISO-8859-1'?>\xe9", "<?xml version='1.0'?>é"), None);
    assert_eq!(kind("", "<?xml version='1.0'?>", ""), None);
    assert_eq!(kind("", "<!DOCTYPE a SYSTEM 'a.dtd'><a/>", "<!DOCTYPE a\n  SYSTEM \"a.dtd\">\n<a/>"), None);
    assert_eq!(kind("<xsl:output indent='yes'/>", "<a>\n  <b/>\n</a>", "<a>\n<b/>\n</a>"), None);
    let ours = "<html><head><META http-equiv='Content-Type' content='text/html'></head><a href='a%20b'>&eacute;</a>";
    assert_eq!(kind("", ours, "<!DOCTYPE HTML>\n<html>\n <body><a href=\"a b\">é</a></body>\n</html>"), None);
    assert_eq!(kind("", "<?xml version='1.0'?><a x='1' y='2'>&</a>", "<a y='2' x='1'>&</a>\n"), None);
}

#[test]
fn generated_ids_count_only_by_which_are_equal() {
    let ours = "<a id='N0x55N0x5a' to='#N0x55N0x5b' self='xN0x55N0x5a'/>";
    assert_eq!(kind("generate-id()", ours, "<a id='d1e1' to='#d1e2' self='xd1e1'/>"), None);
    assert!(kind("generate-id()", ours, "<a id='id1' to='#id1' self='xid1'/>").is_some());
    assert!(kind("", "<a id='id1'/>", "<a id='id2'/>").is_some());
}

#[test]
fn each_difference_has_its_kind() {
    for (ours, theirs, expected) in [
        ("<a x='0.30000000000000004'/>", "<a x='0.3'/>", "another number in attribute 'x' of a"),
        ("<a/>", "<a x=''/>", "a missing attribute 'x' of a"),
        ("<a> <b/></a>", "<a><b/></a>", "other white space"),
        ("<a>NaN</a>", "<a>0</a>", "other text in a"),
        ("<a><b/></a>", "<a>x<b/></a>", "missing text in a"),
        ("<a><b/><c/></a>", "<a><c/></a>", "an extra b"),
        ("<a><b/></a><c/>", "<a/><b/><c/>", "other nesting"),
        ("<a><b>1</b><b>2</b>x</a>", "<a>x<b>1</b><b>2</b></a>", "text in another order in a"),
        ("<a xmlns='u'/>", "<a/>", "a in another namespace"),
        (r#"{"b": [1, 3], "a": null}"#, r#"{"a":null,"b":[1,2]}"#, "another number in []"),
        ("one\nthree\n", "one\ntwo\nthree\n", "missing text"),
        ("%PDF-1.4 a", "%PDF-1.4 b", "other binary output"),
        ("<a xmlns:p='u'/>", "<a/>", "other namespace declarations"),
        (
            "<a p:x=''/>",
            "<a xmlns:p='u' p:x=''/>",
            "the tested one is not well-formed: an unknown namespace prefix 'p'",
        ),
    ] {
        assert_eq!(kind("", ours, theirs).as_deref(), Some(expected), "{ours} and {theirs}");
    }
    assert_eq!(kind("<xsl:output method='text'/>", "<a/>", "<a></a>").unwrap(), "missing text");
}

#[test]
fn the_processor_s_own_name_and_version_are_no_difference() {
    let [ours, theirs] = ["<a v='1.0'>by libxslt</a>", "<a v='3.0'>by Saxonica</a>"];
    assert_eq!(kind("system-property('xsl:vendor')", ours, theirs), None);
    assert!(kind("", ours, theirs).is_some());
}

#[test]
fn lost_content_comes_before_changed_content_and_that_before_wrappers() {
    let ours = "<r><div><p class='new'>Total 5</p></div><ul><li>one</li></ul></r>";
    let theirs = "<r><p class='old'>Total 4</p><ul><li>one</li><li>two</li></ul></r>";
    assert_eq!(titles(&printed(ours, theirs))[..2], ["missing text in li", "another number in p"]);
}

#[test]
fn a_difference_is_tied_to_its_text() {
    let mut choice = Choice::default();
    choice.choose(&printed("<p>a</p>", "<p>a worn brake</p>"), 1, Some("worn worn brake"));
    assert!(choice.find(&printed("<p/>", "<p>brake</p>")).is_some());
    assert!(choice.find(&printed("<p/>", "<p>worn</p>")).is_none());
    assert!(choice.find(&printed("<b/>", "<b>brake</b>")).is_none());
}

#[test]
fn noise_does_not_pass_for_a_difference_of_its_kind() {
    let of_run = |time: u32, sum: u32| printed(&format!("at {time}\n\nsum {sum}"), "at 0\n\nsum 4");
    let (mut choice, mut steady) = (Choice::default(), of_run(2, 5));
    assert_eq!(choice.drop_unsteady(&mut steady, &of_run(1, 5)).len(), 2);
    choice.choose(&steady, 1, None);
    assert!(choice.find(&of_run(3, 6)).is_some() && choice.find(&of_run(3, 4)).is_none());
}

#[test]
fn files_are_paired_by_name_by_extension_and_with_standard_output() {
    let between = |ours: Observation, theirs: Observation| titles(&found("", &ours, &theirs));
    let renamed = between(run(b"took 1", &[("new.txt", b"a")]), run(b"took 2", &[("old.txt", b"a word")]));
    assert_eq!(renamed, ["missing text, in new.txt", "another number"]);
    assert!(between(run(b"", &[("out.txt", b"same")]), run(b"same", &[])).is_empty());
    assert_eq!(
        between(run(b"x", &[("a.txt", b"")]), run(b"x", &[("a.txt", b""), ("b.css", b"")])),
        ["a missing file, in b.css"]
    );
}

#[test]
fn archives_are_compared_by_part() {
    let zipped = |text: &str, method| {
        let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
        writer.start_file("a.xml", zip::write::SimpleFileOptions::DEFAULT.compression_method(method)).unwrap();
        std::io::Write::write_all(&mut writer, text.as_bytes()).unwrap();
        run(b"", &[("out.docx", &writer.finish().unwrap().into_inner())])
    };
    let theirs = zipped("<t>kept</t>", zip::CompressionMethod::Stored);
    assert!(found("", &zipped("<t>kept</t>", zip::CompressionMethod::Deflated), &theirs).is_empty());
    let lost = found("", &zipped("<t/>", zip::CompressionMethod::Stored), &theirs);
    assert_eq!(titles(&lost), ["missing text in t, in out.docx/a.xml"]);
}

#[test]
fn a_difference_of_pixels_is_tied_to_its_colours() {
    let drawn = |colour: [u8; 3]| run(&pictures::encoded(20, &[colour; 400]).unwrap(), &[]);
    let between = |ours, theirs| found("", &drawn(ours), &drawn(theirs));
    assert!(between([200, 0, 0], [220, 10, 0]).is_empty());
    let mut choice = Choice::default();
    choice.choose(&between([255, 0, 0], [60; 3]), 1, None);
    assert!(choice.find(&between([240, 0, 0], [70; 3])).is_some());
    assert!(choice.find(&between([0, 0, 255], [60; 3])).is_none());
}
