//! A candidate keeps what its vocabulary requires, and what its document shows to be required.

use std::sync::Mutex;

use xmlmin::{Case, File, Oracle, Outcome, Reducer, Trial, Verdict};

use super::languages::all_text;
use super::{case, run, text};

/// Gives the first of its complaints that holds for a case, as a validator does.
struct Validator(fn(&roxmltree::Document<'_>) -> Option<(Outcome, String)>);

impl Oracle for Validator {
    fn test(&self, case: &Case, _: &Trial<'_>) -> std::io::Result<Verdict> {
        let found = (self.0)(&roxmltree::Document::parse(&text(case)).unwrap());
        Ok(found.map_or(Verdict::new(Outcome::Passes), |(outcome, message)| Verdict::new(outcome).with_output(message)))
    }
}

fn books(odd: &str) -> String {
    let book = |n| {
        format!(
            "<book kind='{}' year='19{n}'><title>Volume {n}</title><price>{n}</price></book>\n",
            if n == 57 { odd } else { "novel" }
        )
    };
    format!("<books>\n{}</books>", (10..99).map(book).collect::<String>())
}

/// The first part that a book lacks.
fn lack(document: &roxmltree::Document<'_>) -> Option<&'static str> {
    let has = |book: roxmltree::Node<'_, '_>, name| {
        book.has_attribute(name) || book.children().any(|it| it.has_tag_name(name))
    };
    let mut books = document.descendants().filter(|it| it.has_tag_name("book"));
    books.find_map(|book| ["kind", "year", "title", "price"].into_iter().find(|&name| !has(book, name)))
}

#[test]
fn few_runs_go_on_invalid_candidates() {
    let oracle = Validator(|document| match lack(document) {
        _ if !document.root_element().has_tag_name("books") => Some((Outcome::FailsOtherwise, "wrong root".to_owned())),
        Some(name) => Some((Outcome::FailsOtherwise, format!("'{name}' of 'book' is required"))),
        None => document.input_text().contains("atlas").then(|| (Outcome::Fails, "crash".to_owned())),
    });
    let result = Reducer::new(case("a.xml", books("atlas"))).run(&oracle).unwrap();
    assert_eq!(text(&result.case), "<books><book kind='atlas' year='1957'><title/><price/></book></books>");
    assert!(result.tally.fails_otherwise <= 8 && result.tally.total() <= 25, "{:?}", result.tally);
}

#[test]
fn a_bad_value_does_not_end_as_a_missing_attribute() {
    let oracle = Validator(|document| {
        let is_bad = lack(document).is_some() || document.input_text().contains("novxl");
        is_bad.then(|| (Outcome::Fails, "validity error: a book is not valid".to_owned()))
    });
    let result = text(&Reducer::new(case("a.xml", books("novxl"))).run(&oracle).unwrap().case);
    assert_eq!(
        result,
        "<books><book kind='novxl' year='1957'><title>Volume 57</title><price>57</price></book></books>"
    );
}

#[test]
fn a_reference_keeps_its_target() {
    for (name, input, needle, result) in [
        ("a.html", "<p id=a>A<p id=top>B<a href='#top'>C</a>", "href", "<p id=top><a href='#top'></a>"),
        ("a.html", "<label for=name>A</label><br><input id=name>", "for=", "<label for=name></label><input id=name>"),
        (
            "a.svg",
            "<svg><a id='b'/><g id='c'/><rect fill='url(#c)'/></svg>",
            "fill",
            "<svg><g id='c'/><rect fill='url(#c)'/></svg>",
        ),
    ] {
        assert_eq!(run(Reducer::new(case(name, input)), |text| text.contains(needle)).0, result);
    }
}

#[test]
fn a_grammar_never_has_an_empty_pattern_or_a_ref_to_nothing() {
    let define = |n: usize| {
        let content = format!(
            "<optional><attribute name='a{n}'/></optional><zeroOrMore><ref name='e{}'/></zeroOrMore>",
            (n + 1) % 30
        );
        format!("<define name='e{n}'><element name='x{n}'>{content}</element></define>")
    };
    let (start, defines) = ("<grammar xmlns='http://relaxng.org/ns/structure/1.0'><start>", (0..30).map(define));
    let input = format!("{start}<ref name='e0'/></start>{}</grammar>", defines.collect::<String>());
    let (result, _) = run(Reducer::new(case("a.rng", input)), |text| {
        for element in roxmltree::Document::parse(text).unwrap().descendants().filter(|it| it.is_element()) {
            let needs_child =
                ["start", "define", "element", "optional", "zeroOrMore"].contains(&element.tag_name().name());
            assert!(!needs_child || element.has_children(), "{text}");
            let target = || format!("<define name='{}'", element.attribute("name").unwrap());
            assert!(!element.has_tag_name("ref") || text.contains(&target()), "{text}");
        }
        text.contains("'a17'")
    });
    assert_eq!(
        result,
        format!("{start}<notAllowed/></start><define name='e17'><attribute name='a17'/></define></grammar>")
    );
}

#[test]
fn an_included_grammar_is_flattened() {
    let grammar = |content| format!("<grammar xmlns='http://relaxng.org/ns/structure/1.0'>{content}</grammar>");
    let input = case("a.rng", grammar("<include href='b.rng'/><define name='one'><text/></define>"))
        .with(File::new("b.rng", grammar("<define name='two'><empty/></define>")));
    let result = Reducer::new(input)
        .run(&|case: &Case| ["'one'", "'two'"].iter().all(|it| all_text(case).contains(it)))
        .unwrap();
    assert_eq!(result.case.files().len(), 1);
}

#[test]
fn schematron_is_cut_by_operand() {
    let rule =
        "<let name='n' value='count(a)'/><assert test='$n &gt; 1 and (b or needle(c, d)) and not(e)'>Wrong</assert>";
    let start = "<schema xmlns='http://purl.oclc.org/dsdl/schematron'><pattern>";
    let input = format!("{start}<rule context='shop/line[@ref]'>{rule}</rule></pattern></schema>");
    let offered = Mutex::new(Vec::new());
    let (result, _) = run(Reducer::new(case("a.sch", input)), |text| {
        offered.lock().unwrap().push(text.to_owned());
        text.contains("needle(")
    });
    assert_eq!(result, format!("{start}<rule context='*'><assert test='needle(c, d)'/></rule></pattern></schema>"));
    assert!(offered.into_inner().unwrap().iter().all(|it| it.matches('(').count() == it.matches(')').count()));
}

#[test]
fn an_element_goes_with_the_part_that_it_uses() {
    const OFFICE: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |n| format!("<Relationship Id='rId{n}' Type='{OFFICE}/image' Target='{n}.xml'/>");
    let links = format!(
        "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>{}{}</Relationships>",
        link(1),
        link(2)
    );
    let input = case("main.xml", format!("<r xmlns:r='{OFFICE}'><use r:id='rId1'/><use r:id='rId2'/></r>"))
        .with(File::new("_rels/main.xml.rels", links))
        .with(File::new("1.xml", "<a/>"))
        .with(File::new("2.xml", "<needle/>"));
    let fails = |case: &Case| {
        let all = all_text(case);
        assert!(
            (1..=2).all(|n| !all.contains(&format!("r:id='rId{n}'")) || case.file(format!("{n}.xml")).is_some()),
            "{all}"
        );
        all.contains("<needle") && all.contains("r:id='rId2'")
    };
    assert_eq!(Reducer::new(input).run(&fails).unwrap().case.files().len(), 3);
}

#[test]
fn an_escaped_class_is_a_name_like_any_other() {
    let rules: String = (0..200).map(|n| format!(r".md\:w-{n}\/2{{top:{n}px}}")).collect();
    let input = format!("<style>{rules}</style><p class='md:w-77/2'>");
    let (result, runs) =
        run(Reducer::new(case("a.html", input)), |text| text.contains(r"w-77\/2") && text.contains("w-77/2"));
    assert!(runs <= 13 && !result.contains("w-7\\"), "{runs} {result}");
}

#[test]
fn a_word_stays_whole_and_a_number_is_rounded() {
    let input = "<r><a name='modifier_device' width='8.000000px'/></r>";
    let result =
        run(Reducer::new(case("a.xml", input)), |text| text.contains("modifier_devic") && text.contains("'8")).0;
    assert_eq!(result, "<a name='modifier_device' width='8px'/>");
}
