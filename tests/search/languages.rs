//! Which language a file is read as, and how each inlines its links.

use xmlmin::{Case, File, Format, Reducer};

use super::{case, text};

pub(super) fn all_text(case: &Case) -> String {
    case.files().iter().map(|file| String::from_utf8_lossy(file.bytes())).collect()
}

#[test]
fn a_link_decides_the_language_of_a_file_without_a_known_extension() {
    let page = "<script src=app></script><link rel=stylesheet href=s/look.php><iframe src=inner></iframe>\
        <iframe src=feed></iframe><script src=chosen></script>";
    let input = case("a.html", page)
        .with(File::new("s/more", "b { top: 0 }"))
        .with(File::new("app", "f('</b>')"))
        .with(File::new("s/look.php", "@import 'more';"))
        .with(File::new("inner", "words <b>in a page</b>"))
        .with(File::new("feed", "<feed/>"))
        .with(File::new("chosen", "f()").with_format(Format::Text))
        .with(File::new("unlinked", "f('</b>')"));
    let whole = all_text(&input);
    let result = Reducer::new(input).max_tests(5).run(&|case: &Case| all_text(case) == whole).unwrap();
    let formats: Vec<Format> = result.case.files().iter().map(File::format).collect();
    use Format::{Css, Html, JavaScript, Text, Xml};
    assert_eq!(formats, [Html, Css, JavaScript, Css, Html, Xml, Text, Text]);
}

#[test]
fn a_binary_file_is_whole_empty_or_gone() {
    let picture: Vec<u8> = (0..=255).cycle().take(4000).collect();
    for needed_bytes in [0, 1] {
        let input = case("a.xml", "<a><needle/></a>").with(File::new("picture", picture.clone()));
        let fails = |case: &Case| {
            let bytes = case.file("picture").map(File::bytes);
            assert!(bytes.is_none_or(|bytes| bytes.is_empty() || bytes == picture));
            bytes.is_some_and(|bytes| bytes.len() >= needed_bytes) && text(case).contains("needle")
        };
        let result = Reducer::new(input).thorough(true).pretty(true).run(&fails).unwrap();
        assert_eq!(result.case.file("picture").unwrap().bytes().len(), needed_bytes * picture.len());
    }
}

#[test]
fn an_included_schema_takes_the_place_of_its_host() {
    let schema = |content| format!("<xs:schema xmlns:xs='http://www.w3.org/2001/XMLSchema'>{content}</xs:schema>");
    let input = case("a.xsd", schema("<xs:include schemaLocation='b.xsd'/>"))
        .with(File::new("b.xsd", schema("<xs:element name='needle'/>")));
    let result = Reducer::new(input).run(&|case: &Case| all_text(case).contains("needle")).unwrap();
    assert_eq!(all_text(&result.case).trim(), schema("<xs:element name='needle'/>"));
}

#[test]
fn thousands_of_included_files_go_in_a_few_runs() {
    let links: String = (0..3000).map(|n| format!("<xi:include href='{n}.xml'/>")).collect();
    let main = case("a.xml", format!("<r xmlns:xi='http://www.w3.org/2001/XInclude'>{links}</r>"));
    let input = (0..3000).map(|n| File::new(format!("{n}.xml"), format!("<a>{n}</a>"))).fold(main, Case::with);
    assert_eq!(input.clone().with(File::new("2999.xml", "again")), input);
    let result = Reducer::new(input).run(&|case: &Case| all_text(case).contains(">1234<")).unwrap();
    assert_eq!(all_text(&result.case), "<a>1234</a>");
    assert!(result.tally.total() < 60, "{} runs", result.tally.total());
}

#[test]
fn page_masters_go_with_their_last_reference() {
    let master =
        |name: &str| format!(r#"<simple-page-master master-name="{name}"><region-body/></simple-page-master>"#);
    let pages = |name: &str, content: &str| {
        format!(r#"<page-sequence master-reference="{name}"><flow flow-name="body">{content}</flow></page-sequence>"#)
    };
    let document = |masters: String, pages: String| {
        format!(
            r#"<root xmlns="http://www.w3.org/1999/XSL/Format"><layout-master-set>{masters}</layout-master-set>{pages}</root>"#
        )
    };
    let sequence = r#"<page-sequence-master master-name="s"><single-page-master-reference master-reference="m30"/></page-sequence-master>"#;
    let masters = (0..50).map(|n| master(&format!("m{n}"))).collect::<String>() + sequence;
    let input = document(masters, pages("m3", "<block/>") + &pages("s", "<needle/>"));
    let fails = |text: &str| {
        ["http://www.w3.org/1999/XSL/Format", "<needle", r#"reference="m30""#].iter().all(|it| text.contains(it))
    };
    assert_eq!(
        super::run(Reducer::new(case("a.fo", input)), fails).0,
        document(master("m30"), pages("m30", "<needle/>"))
    );
}
