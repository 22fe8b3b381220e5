//! The first difference between two outputs, named so that it stays the same as a case shrinks.

use std::collections::BTreeMap;

use super::items::{Item, Name, Node, Output};
use super::method::{Method, Serialization};

/// How every kind of difference begins.
pub(crate) const HEADING: &str = "the outputs differ: ";
/// How many characters are shown before and after the place where two values part.
const CONTEXT: usize = 40;

#[derive(Debug)]
pub(crate) struct Difference {
    /// Holds no value from the output, but may hold a name.
    pub kind: String,
    /// What each side wrote there.
    pub detail: String,
}

/// The kind of a difference, what the tested program wrote, and what the reference wrote.
type Found = (String, String, String);

impl Difference {
    pub fn between(ours: &[u8], theirs: &[u8], serialization: &Serialization, reference: &str) -> Option<Self> {
        if ours == theirs {
            return None;
        }
        let [ours, theirs] = [ours, theirs].map(|bytes| serialization.decode(bytes));
        let method = serialization.method_of([&ours, &theirs]);
        let read = |text: &str| match method {
            Method::Xml => Output::xml(text),
            Method::Html => Ok(Output::html(text)),
            Method::Text => Ok(Output::text(text)),
        };
        let mut outputs = match (read(&ours), read(&theirs)) {
            (Ok(ours), Ok(theirs)) => [ours, theirs],
            (Err(cause), Ok(_)) => return Some(Self::ill_formed("the tested one", &cause, reference, &theirs)),
            (Ok(_), Err(cause)) => return Some(Self::ill_formed("that of the reference", &cause, reference, &theirs)),
            // As with `disable-output-escaping`. Read as tag soup, the two can still be compared.
            (Err(_), Err(_)) => [&ours, &theirs].map(|text| Output::html(without_declaration(text))),
        };
        for output in &mut outputs {
            if method != Method::Text && serialization.indents.unwrap_or(method == Method::Html) {
                output.unindent();
            }
            if serialization.may_generate_ids {
                output.renumber_ids();
            }
        }
        let (kind, ours, theirs) = in_outputs(&outputs[0], &outputs[1])?;
        let [ours, theirs] = excerpts(&ours, &theirs);
        Some(Self { kind: format!("{HEADING}{kind}"), detail: format!("{ours:?} where {reference} has {theirs:?}") })
    }

    fn ill_formed(whose: &str, cause: &str, reference: &str, theirs: &str) -> Self {
        let [_, theirs] = excerpts("", without_declaration(theirs));
        Self {
            kind: format!("{HEADING}{whose} is not well-formed: {cause}"),
            detail: format!("{reference} has {theirs:?}"),
        }
    }
}

fn without_declaration(text: &str) -> &str {
    text.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>")).map_or(text, |(_, rest)| rest).trim_ascii()
}

fn in_outputs(ours: &Output, theirs: &Output) -> Option<Found> {
    if ours.items != theirs.items {
        let same = ours.items.iter().zip(&theirs.items).take_while(|(ours, theirs)| ours == theirs).count();
        Some(in_nodes(&ours.items[same..], &theirs.items[same..]))
    } else if ours.doctype != theirs.doctype {
        Some(("another DOCTYPE".to_owned(), ours.doctype.join(" "), theirs.doctype.join(" ")))
    } else if ours.namespaces != theirs.namespaces {
        let list = |output: &Output| output.namespaces.iter().cloned().collect::<Vec<_>>().join(" ");
        Some(("other namespace declarations".to_owned(), list(ours), list(theirs)))
    } else {
        None
    }
}

/// Two lists that differ in their first items.
fn in_nodes(ours: &[Item], theirs: &[Item]) -> Found {
    // The shallower one has left the element in which the other goes on.
    let depth = ours.first().into_iter().chain(theirs.first()).map(|item| item.depth).max().unwrap_or_default();
    let [ours, theirs] = [ours, theirs].map(|items| {
        let inside = items.iter().take_while(|item| item.depth >= depth);
        inside.filter(|item| item.depth == depth).map(|item| &item.node).collect::<Vec<_>>()
    });
    let of_values = |what: &str, ours: &str, theirs: &str| (in_values(what, ours, theirs), ours.into(), theirs.into());
    match (ours.first(), theirs.first()) {
        (Some(Node::Text(ours)), Some(Node::Text(theirs))) => of_values("text", ours, theirs),
        (Some(Node::Text(ours)), _) => of_values("text", ours, ""),
        (_, Some(Node::Text(theirs))) => of_values("text", "", theirs),
        (Some(Node::Comment(ours)), Some(Node::Comment(theirs))) => of_values("a comment", ours, theirs),
        (Some(Node::Instruction(ours)), Some(Node::Instruction(theirs))) => of_values("an instruction", ours, theirs),
        (Some(Node::Element(name, ours)), Some(Node::Element(other, theirs))) if name == other => {
            in_attributes(ours, theirs)
        }
        (Some(Node::Element(name, _)), Some(Node::Element(other, _))) if name.1 == other.1 => {
            ("an element in another namespace".to_owned(), name.0.clone(), other.0.clone())
        }
        (our_node, their_node) => {
            let kind = match ours.len().cmp(&theirs.len()) {
                std::cmp::Ordering::Less => "a missing node",
                std::cmp::Ordering::Equal => "another node",
                std::cmp::Ordering::Greater => "an extra node",
            };
            let [ours, theirs] = [our_node, their_node].map(|node| match node {
                Some(Node::Element((_, name), _)) => format!("<{name}>"),
                Some(Node::Comment(text)) => format!("<!--{text}-->"),
                Some(Node::Instruction(text)) => format!("<?{text}?>"),
                _ => String::new(),
            });
            (kind.to_owned(), ours, theirs)
        }
    }
}

fn in_attributes(ours: &BTreeMap<Name, String>, theirs: &BTreeMap<Name, String>) -> Found {
    let differing = ours.keys().chain(theirs.keys()).filter(|&name| ours.get(name) != theirs.get(name)).min();
    let Some(name) = differing else { return Found::default() };
    let what = format!("attribute '{}'", name.1);
    let kind = match (ours.get(name), theirs.get(name)) {
        (Some(ours), Some(theirs)) => in_values(&what, ours, theirs),
        (Some(_), None) => format!("an extra {what}"),
        (None, _) => format!("a missing {what}"),
    };
    let [ours, theirs] = [ours, theirs].map(|attributes| attributes.get(name).cloned().unwrap_or_default());
    (kind, ours, theirs)
}

/// Judges by the place where two values part, since later differences come and go with the cuts.
fn in_values(what: &str, ours: &str, theirs: &str) -> String {
    let (before, our_rest) = ours.split_at(common_start(ours, theirs));
    let their_rest = &theirs[before.len()..];
    let is_number = |rest: &str| {
        let digits = rest.trim_start_matches(['.', '-']);
        before.ends_with(|c: char| c.is_ascii_digit()) || digits.starts_with(|c: char| c.is_ascii_digit())
    };
    let starts_blank = |rest: &str| rest.starts_with(|c: char| c.is_ascii_whitespace());
    let [our_next, their_next] = [our_rest, their_rest].map(|rest| rest.trim_ascii_start().chars().next());
    let how = match () {
        () if (starts_blank(our_rest) || starts_blank(their_rest)) && our_next == their_next => "other white space",
        () if is_number(our_rest) && is_number(their_rest) => "another number",
        () if their_rest.ends_with(our_rest) => "missing characters",
        () if our_rest.ends_with(their_rest) => "extra characters",
        () => "other characters",
    };
    format!("{how} in {what}")
}

fn common_start(ours: &str, theirs: &str) -> usize {
    ours.chars().zip(theirs.chars()).take_while(|(ours, theirs)| ours == theirs).map(|(c, _)| c.len_utf8()).sum()
}

fn excerpts(ours: &str, theirs: &str) -> [String; 2] {
    let skipped = ours[..common_start(ours, theirs)].chars().count().saturating_sub(CONTEXT);
    [ours, theirs].map(|text| text.chars().skip(skipped).take(3 * CONTEXT).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Case, File};

    /// The kind of difference between two outputs of a stylesheet with this content.
    fn kind(stylesheet: &str, ours: impl AsRef<[u8]>, theirs: impl AsRef<[u8]>) -> Option<String> {
        let case = Case::new(File::new("a.xsl", stylesheet).with_format(crate::Format::Xslt));
        let found = Difference::between(ours.as_ref(), theirs.as_ref(), &Serialization::of(&case), "it");
        found.map(|found| found.kind.trim_start_matches(HEADING).to_owned())
    }

    #[test]
    fn the_way_of_writing_is_no_difference() {
        let ours = r#"<?xml version="1.0" encoding="UTF-8"?><p:a xmlns:p="u" x="1" y="&quot;"><p:b></p:b>&#233;</p:a>"#;
        assert_eq!(kind("", ours, "<?xml version=\"1.0\"?>\n<a xmlns='u' y='\"' x='1'><b/><![CDATA[é]]></a>\n"), None);
        assert_eq!(kind("", b"<?xml version='1.0' encoding='ISO-8859-1'?>\xe9", "<?xml version='1.0'?>é"), None);
        assert_eq!(kind("", "<?xml version='1.0'?>", ""), None);
        assert_eq!(kind("", "<!DOCTYPE a SYSTEM 'a.dtd'><a/>", "<!DOCTYPE a\n  SYSTEM \"a.dtd\">\n<a/>"), None);
        assert_eq!(kind("<xsl:output indent='yes'/>", "<a>\n  <b/>\n</a>", "<a>\n<b/>\n</a>"), None);
        let ours =
            "<html><head><META http-equiv='Content-Type' content='text/html'></head><a href='a%20b'>&eacute;</a>";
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
            ("<a x='0.30000000000000004'/>", "<a x='0.3'/>", "another number in attribute 'x'"),
            ("<a/>", "<a x=''/>", "a missing attribute 'x'"),
            ("<a> <b/></a>", "<a><b/></a>", "other white space in text"),
            ("<a>NaN</a>", "<a>0</a>", "other characters in text"),
            ("<a><b/></a>", "<a>x<b/></a>", "missing characters in text"),
            ("<a><b/><c/></a>", "<a><c/></a>", "an extra node"),
            ("<a><b/></a><c/>", "<a/><c/>", "an extra node"),
            ("<a xmlns='u'/>", "<a/>", "an element in another namespace"),
            ("<a xmlns:p='u'/>", "<a/>", "other namespace declarations"),
            (
                "<a p:x=''/>",
                "<a xmlns:p='u' p:x=''/>",
                "the tested one is not well-formed: an unknown namespace prefix 'p'",
            ),
        ] {
            assert_eq!(kind("", ours, theirs).as_deref(), Some(expected), "{ours} and {theirs}");
        }
        assert_eq!(kind("<xsl:output method='text'/>", "<a/>", "<a></a>").unwrap(), "other characters in text");
    }
}
