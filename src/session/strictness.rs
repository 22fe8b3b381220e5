//! Reads from what the test prints how its program treats an invalid document.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::cause::words;
use crate::document::Document;
use crate::syntax::Kind;

/// In bytes. The start of a rejection says what is missing.
pub(crate) const LONGEST_COMPLAINT: usize = 2000;
/// In bytes. A shorter value stands in any message by chance.
const SHORTEST_VALUE: usize = 3;

/// Whether the input's failure is a complaint about its validity that names none of its values.
/// Removing a required part could then give the same message.
pub(super) fn is_vague_complaint(output: &str, document: &Document) -> bool {
    static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)validity error|(not|fails? to) valid|\binvalid (content|element|attribute)|not allowed here")
            .expect("the pattern is fixed")
    });
    let Some(message) = output.lines().find(|line| COMPLAINT.is_match(line)) else { return false };
    let mut said: FxHashSet<&str> = message.split([' ', '"', '\'', ',', '(', ')']).collect();
    said.retain(|word| word.len() >= SHORTEST_VALUE);
    let of_kind = |kinds: [Kind; 2]| document.ids().filter(move |&id| kinds.contains(&document[id].kind));
    for id in of_kind([Kind::Element, Kind::Attribute]) {
        words(document.source(id.file).name(id.node)).for_each(|name| _ = said.remove(name));
    }
    !of_kind([Kind::Value, Kind::Text]).any(|id| said.contains(document.text(id).trim()))
}

/// The lines of a rejected run that the run on the input did not print, whatever their numbers.
pub(super) fn news_in(output: &str, of_input: &str) -> String {
    let plain = |line: &str| line.replace(|c: char| c.is_ascii_digit(), "");
    let known: FxHashSet<String> = of_input.lines().map(plain).collect();
    output.lines().filter(|line| !known.contains(&plain(line))).flat_map(|line| [line, "\n"]).collect()
}
