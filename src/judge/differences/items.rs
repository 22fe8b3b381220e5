//! Output as a flat list of what it means, without the accidents of how it was written.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::{NodeData, RcDom};
use regex::{Captures, Regex};
use serde_json::Value;

use super::method::Method;

/// A namespace and a local name.
pub(super) type Name = (String, String);

/// A node, in document order.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Item {
    pub depth: usize,
    pub node: Node,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Node {
    /// Its attributes are sorted by name.
    Element(Name, Box<[(Name, String)]>),
    Text(String),
    Comment(String),
    Instruction(String),
}

#[derive(Debug, Default)]
pub(super) struct Output {
    pub items: Vec<Item>,
    /// The items are the lines of a text.
    pub has_lines: bool,
    /// The public and system identifiers of the DOCTYPE.
    pub doctype: Vec<String>,
    /// Every namespace that is declared, used or not.
    pub namespaces: BTreeSet<String>,
}

impl Output {
    /// # Errors
    /// With the reason why the text is not well-formed.
    pub fn read(text: &str, method: Method) -> Result<Self, String> {
        match method {
            Method::Xml => Self::xml(text),
            Method::Html => Ok(Self::html(text)),
            Method::Json => Self::json(text),
            Method::Text => Ok(Self::lines(text)),
        }
    }

    pub fn lines(text: &str) -> Self {
        let items = text.split_inclusive('\n').map(|line| Item { depth: 0, node: Node::Text(line.to_owned()) });
        Self { items: items.collect(), has_lines: true, ..Self::default() }
    }

    /// Reads markup that is not well-formed.
    pub fn tag_soup(text: &str) -> Self {
        let declared = text.strip_prefix("<?xml ").and_then(|rest| rest.split_once("?>"));
        Self::html(declared.map_or(text, |(_, rest)| rest).trim_ascii())
    }

    /// Each member is an element that is named after its key, and each item of an array one that is named `[]`.
    fn json(text: &str) -> Result<Self, String> {
        let value: Value = serde_json::from_str(text).map_err(|_| "it is not JSON")?;
        let (mut output, mut pending) = (Self::default(), vec![("the top", &value, 0)]);
        while let Some((key, value, depth)) = pending.pop() {
            output.items.push(Item { depth, node: Node::Element((String::new(), key.to_owned()), Box::default()) });
            let mut inside: Vec<(&str, &Value)> = match value {
                Value::Array(items) => items.iter().map(|item| ("[]", item)).collect(),
                Value::Object(members) => members.iter().map(|(key, value)| (&**key, value)).collect(),
                plain => {
                    output.items.push(Item { depth: depth + 1, node: Node::Text(plain.to_string()) });
                    Vec::new()
                }
            };
            inside.sort_by_key(|&(key, _)| key);
            pending.extend(inside.into_iter().rev().map(|(key, value)| (key, value, depth + 1)));
        }
        Ok(output)
    }

    /// The XML method may write text and several elements at the top.
    fn xml(text: &str) -> Result<Self, String> {
        static PROLOG: LazyLock<Regex> = LazyLock::new(|| {
            let prolog = r#"(?s)^(?:<\?xml\s.*?\?>)?(?:((?:\s|<!--.*?-->|<\?.*?\?>)*)(<!DOCTYPE(?:[^>\["']|"[^"]*"|'[^']*')*(?:\[.*?\]\s*)?>))?"#;
            Regex::new(prolog).expect("a valid pattern")
        });
        let prolog = PROLOG.captures(text);
        let part = |index| prolog.as_ref().and_then(|found| found.get(index)).map_or("", |part| part.as_str());
        let wrapped = format!("{}<top>{}{}</top>", part(2), part(1), &text[part(0).len()..]);
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(&wrapped, options)
            .map_err(|error| error.to_string().replace(&format!(" at {}", error.pos()), ""))?;

        let identifiers = part(2).split('[').next().unwrap_or_default().split(['"', '\'']).skip(1).step_by(2);
        let mut output = Self { doctype: identifiers.map(str::to_owned).collect(), ..Self::default() };
        let name = |namespace: Option<&str>, local: &str| (namespace.unwrap_or_default().to_owned(), local.to_owned());
        let mut pending: Vec<_> = document.root_element().children().rev().map(|child| (child, 0)).collect();
        while let Some((found, depth)) = pending.pop() {
            let text = || found.text().unwrap_or_default();
            let node = match found.pi() {
                Some(pi) => Node::Instruction(format!("{} {}", pi.target, pi.value.unwrap_or_default())),
                None if found.is_comment() => Node::Comment(text().to_owned()),
                // Some processors end the declaration or the whole output with a new line.
                None if found.is_text() && depth == 0 => Node::Text(text().trim_ascii().to_owned()),
                None if found.is_text() => Node::Text(text().to_owned()),
                None => {
                    output.namespaces.extend(found.namespaces().map(|namespace| namespace.uri().to_owned()));
                    let attributes =
                        found.attributes().map(|it| (name(it.namespace(), it.name()), it.value().to_owned()));
                    Node::Element(name(found.tag_name().namespace(), found.tag_name().name()), sorted(attributes))
                }
            };
            output.items.push(Item { depth, node });
            pending.extend(found.children().rev().map(|child| (child, depth + 1)));
        }
        output.namespaces.remove("");
        output.drop_empty_text();
        Ok(output)
    }

    fn html(text: &str) -> Self {
        let dom = html5ever::parse_document(RcDom::default(), html5ever::ParseOpts::default()).one(text);
        let mut output = Self::default();
        let mut pending = vec![(dom.document.clone(), 0)];
        while let Some((handle, depth)) = pending.pop() {
            let mut parent = handle.clone();
            let node = match &handle.data {
                NodeData::Doctype { public_id, system_id, .. } => {
                    output.doctype =
                        [public_id, system_id].iter().filter(|id| !id.is_empty()).map(ToString::to_string).collect();
                    None
                }
                NodeData::Text { contents } => Some(Node::Text(contents.borrow().to_string())),
                NodeData::Comment { contents } => Some(Node::Comment(contents.to_string())),
                NodeData::Element { name, attrs, template_contents, .. } => {
                    parent = template_contents.borrow().clone().unwrap_or(parent);
                    html_element(&name.local, &attrs.borrow())
                }
                NodeData::Document | NodeData::ProcessingInstruction { .. } => None,
            };
            output.items.extend(node.map(|node| Item { depth, node }));
            pending.extend(parent.children.borrow().iter().rev().map(|child| (child.clone(), depth + 1)));
        }
        output
    }

    /// Takes away the white space that a serializer is free to add.
    pub fn unindent(&mut self) {
        for item in &mut self.items {
            if let Node::Text(text) = &mut item.node {
                *text = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            }
        }
        self.drop_empty_text();
    }

    /// Numbers whatever looks like a result of `generate-id()` in the order of first use.
    pub fn renumber_ids(&mut self) {
        // libxslt, Xalan-C, XSLTC and Saxon.
        static GENERATED: LazyLock<Regex> = LazyLock::new(|| {
            let forms = r"id[mp]?[0-9]+|(?:N(?:0x[0-9a-f]+|\(nil\))){2}|N[0-9][0-9A-F]*|d[0-9]+(?:[a-z][0-9]+)*";
            Regex::new(forms).expect("a valid pattern")
        });
        let mut numbers = HashMap::new();
        let mut renumber = |text: &mut String| {
            let numbered = GENERATED.replace_all(text, |found: &Captures<'_>| {
                let next = numbers.len() + 1;
                format!("id{}", numbers.entry(found[0].to_owned()).or_insert(next))
            });
            *text = numbered.into_owned();
        };
        for item in &mut self.items {
            match &mut item.node {
                Node::Element(_, attributes) => attributes.iter_mut().for_each(|(_, value)| renumber(value)),
                Node::Text(text) | Node::Comment(text) | Node::Instruction(text) => renumber(text),
            }
        }
    }

    fn drop_empty_text(&mut self) {
        self.items.retain(|item| !matches!(&item.node, Node::Text(text) if text.is_empty()));
    }
}

fn sorted(attributes: impl Iterator<Item = (Name, String)>) -> Box<[(Name, String)]> {
    let mut attributes: Box<[_]> = attributes.collect();
    attributes.sort();
    attributes
}

/// `None` for the `meta` element in which a serializer states the encoding.
fn html_element(name: &str, attributes: &[html5ever::Attribute]) -> Option<Node> {
    let states_encoding = |attribute: &html5ever::Attribute| match &*attribute.name.local {
        "http-equiv" => attribute.value.eq_ignore_ascii_case("content-type"),
        name => name == "charset",
    };
    if name == "meta" && attributes.iter().any(states_encoding) {
        return None;
    }
    let meaning = |attribute: &html5ever::Attribute| {
        let value = match &*attribute.name.local {
            // Serializers escape different characters of an address.
            "href" | "src" | "action" | "name" => {
                percent_encoding::percent_decode_str(&attribute.value).decode_utf8_lossy().trim_start().to_owned()
            }
            // `checked` and `checked="checked"`.
            name if attribute.value.eq_ignore_ascii_case(name) => String::new(),
            _ => attribute.value.to_string(),
        };
        ((String::new(), attribute.name.local.to_string()), value)
    };
    let attributes = attributes.iter().filter(|attribute| !attribute.name.local.starts_with("xmlns"));
    Some(Node::Element((String::new(), name.to_owned()), sorted(attributes.map(meaning))))
}
