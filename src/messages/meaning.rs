//! What a message says of a document, as far as its English tells.

use super::Message;

/// A message with one of these words says that what it names must be there.
const DEMANDS: [&str; 3] = ["required", "missing", "does not carry"];
/// A message with one of these may be about a reference that leads nowhere.
const ABOUT_REFERENCES: [&str; 10] =
    ["ref", "unknown", "defined", "declared", "found", "no such", "there is no", "exist", "resolve", "keyerror"];

regex!(
    ABOUT_VALIDITY,
    r"(?i)validity error|(not|fails? to) valid|\binvalid (content|element|attribute)|not allowed here"
);
regex!(EXPECTED, r"(?i-u)expect");
regex!(VERDICT, r"(?i-u)(fail(s|ed)( to [a-z]+)?|failure|abort(ed|ing))[.!]?$");
regex!(QUOTED, r#"\B(?:'([^']+)'|"([^"]+)"|‘([^’]+)’|“([^”]+)”|`([^`']+)[`'])"#);
regex!(USAGE, r"(?i-u)^usage:|exactly one|too many arguments|(unexpected|unrecognized|extra) (argument|operand)");

impl Message {
    /// Its lines, less those that repeat markup.
    fn own_lines(&self) -> impl Iterator<Item = &str> {
        self.lines.iter().map(|line| line.trim()).filter(|line| !line.starts_with('<'))
    }

    /// Returns true if a line names both an element and its child or attribute.
    pub fn names_both(&self, outer: &str, inner: &str) -> bool {
        self.own_lines().any(|line| names(line, outer) && names(line, inner))
    }

    /// Returns true if it says that what it names must be there.
    pub fn is_demand(&self) -> bool {
        self.own_lines().any(|line| DEMANDS.iter().any(|word| line.contains(word)))
    }

    /// Returns true if it may be about a reference that leads nowhere.
    pub fn may_be_about_reference(&self) -> bool {
        self.own_lines().any(|line| {
            // A list of the elements that were expected may hold any word.
            let before_list = EXPECTED.find(line).map_or(line, |word| &line[..word.start()]).to_lowercase();
            ABOUT_REFERENCES.iter().any(|word| before_list.contains(word))
        })
    }

    /// The line in which it says that a document is not valid.
    pub fn line_about_validity(&self) -> Option<&str> {
        self.own_lines().find(|line| ABOUT_VALIDITY.is_match(line))
    }

    /// Returns true if it tells how the program is called.
    pub fn is_usage(&self) -> bool {
        USAGE.is_match(self.text())
    }

    /// Returns true if it is only a script's way of saying "no".
    pub fn is_plain_no(&self) -> bool {
        ["AssertionError", "make: ***", "make["].iter().any(|start| self.text().starts_with(start))
    }

    /// Returns true if it says that the document is at fault, and not what the fault is.
    pub fn is_only_a_verdict(&self) -> bool {
        VERDICT.is_match(self.text())
    }

    /// The texts that it puts in quotation marks, without the namespace of a name.
    pub fn quoted_values(&self) -> Vec<&str> {
        let faults = [Some(&self.fault), self.cause.as_ref()].into_iter().flatten();
        let quotations = faults.flat_map(|fault| QUOTED.captures_iter(&fault.text));
        let values = quotations.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
        values.map(|value| value.rsplit('}').next().unwrap_or(value).trim()).collect()
    }

    /// Returns true if it is an exception that no script of a page has caught.
    pub fn is_uncaught_in_page(&self) -> bool {
        self.text().starts_with("Uncaught")
    }
}

/// Whether `name` stands in `line` as a word, and no content model marks it as optional.
fn names(line: &str, name: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || "-_".contains(c);
    let is_word = |at: usize| {
        let after = &line[at + name.len()..];
        !line[..at].ends_with(is_in_name) && !after.starts_with(is_in_name) && !after.starts_with(['?', '*', '='])
    };
    !name.is_empty() && line.match_indices(name).any(|(at, _)| is_word(at))
}
