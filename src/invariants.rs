//! What must hold for any bytes at all. Tests and fuzz targets call these, and they panic if not.

use crate::document::{Care, Document, ParseOptions, Source};
use crate::edit::{Op, Splice};
use crate::syntax::Span;
use crate::{Algorithm, Case, File, Format, Reducer};

/// The tree nests properly and gives the bytes back, and a short search keeps its promises.
pub fn check_document(bytes: &[u8], format: Format) {
    let input = Case::new(File::new("input", bytes).with_format(format));
    let options = ParseOptions { flatten: bytes.len() % 4 != 1, ..ParseOptions::default() };
    // Unpaired DDBEGIN and DDEND markers are refused.
    let Ok(document) = Document::parse(&input, &options) else { return };
    check_nesting(document.source(0));
    let rewritten = document.edit(&[Op::splice(0, Splice::cut(Span::at(0)))], Care::None).map(|it| it.case());
    assert_eq!(rewritten.as_ref(), Some(&input), "an unedited tree gives back its input");

    let is_well_formed =
        |case: &Case| Document::parse(case, &ParseOptions::default()).ok().map(|it| it.faults().is_empty());
    let must_be_well_formed = format.is_xml() && document.faults().is_empty();
    let syntax_faults = document.source(0).tree.faults.syntax;
    let seed = input.digest();
    let fails = |case: &Case| {
        let text = String::from_utf8_lossy(case.main().bytes());
        assert!(!must_be_well_formed || is_well_formed(case) != Some(false), "ill-formed candidate: {text}");
        if let Ok(candidate) = Document::parse(case, &options) {
            assert!(candidate.source(0).tree.faults.syntax <= syntax_faults, "code that does not parse: {text}");
        }
        *case == input || (text != format.smallest() && (case.digest() ^ seed) % 5 < 2)
    };
    let algorithm = [Algorithm::Auto, Algorithm::Auto, Algorithm::Hddh, Algorithm::Perses][(seed >> 8) as usize % 4];
    let reducer = Reducer::new(input.clone()).algorithm(algorithm).thorough(seed & 16 != 0).pretty(true).max_tests(40);
    let result = reducer.run(&fails).expect("the input fails, and an empty document does not");
    assert!(result.surviving("input").iter().all(|range| range.start < range.end && range.end <= bytes.len()));
}

fn check_nesting(source: &Source) {
    let tree = &source.tree;
    for id in tree.ids() {
        let (node, mut end) = (&tree[id], tree[id].span.start);
        assert!(
            source.text.get(node.inner.range()).is_some() && source.text.get(node.span.range()).is_some(),
            "{node:?}"
        );
        assert!(node.span.covers(node.inner), "{node:?}");
        for child in tree.children(id).map(|child| &tree[child]) {
            assert!(
                child.parent == id && end <= child.span.start && child.span.end <= node.span.end,
                "{child:?} in {node:?}"
            );
            end = child.span.end;
        }
    }
}

/// Saved state either is refused or has a whole first part, which reads the same on its own.
#[cfg(feature = "backends")]
pub fn check_saved_state(bytes: &[u8]) {
    use crate::job::older::records::parse;
    if let Ok(Some(saved)) = parse(bytes) {
        assert_eq!(parse(&bytes[..saved.length]).ok().flatten().map(|again| again.records), Some(saved.records));
    }
}
