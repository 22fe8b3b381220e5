//! Fewer templates, and shorter instructions.

use super::{Rewrite, names, replace};
use crate::Format;
use crate::document::{Document, Source};
use crate::edit::{Id, Op, Piece};
use crate::tree::{Kind, NodeId, Space, Span};

/// Each rule that an `xsl:apply-templates` may reach costs runs, so only a few are tried.
const MOST_RULES: usize = 2;

/// An element in the XSLT namespace.
#[derive(Clone, Copy)]
struct Instruction<'a> {
    id: Id,
    source: &'a Source,
    /// With its colon.
    prefix: &'a str,
    name: &'a str,
}

impl<'a> Instruction<'a> {
    fn at(source: &'a Source, id: Id) -> Option<Self> {
        let root = source.tree.root_element()?;
        let prefix = source.name(root).split_inclusive(':').next().filter(|it| it.ends_with(':')).unwrap_or("");
        let name = (source.tree[id.node].kind == Kind::Element).then(|| source.name(id.node))?.strip_prefix(prefix)?;
        Some(Self { id, source, prefix, name })
    }

    fn get(self, attribute: &str) -> Option<&'a str> {
        self.source.value(self.id.node, attribute)
    }

    fn span(self) -> Span {
        self.source.tree[self.id.node].span
    }

    fn inner(self) -> Span {
        self.source.tree[self.id.node].inner
    }

    fn content(self) -> impl Iterator<Item = NodeId> + 'a {
        let tree = &self.source.tree;
        tree.content(self.id.node).filter(|&it| tree[it].kind != Kind::Space)
    }

    fn children(self, name: &'a str) -> impl Iterator<Item = Self> + 'a {
        self.content().filter_map(move |it| Self::at(self.source, self.id.at(it))).filter(move |it| it.name == name)
    }

    fn only_child(self, name: &'a str) -> Option<Self> {
        self.children(name).next().filter(|_| self.content().count() == 1)
    }

    fn holds(self, other: Id) -> bool {
        self.id.file == other.file && self.source.tree.holds(self.id.node, other.node)
    }

    fn copy(self, span: Span) -> Piece {
        Piece::Copy(self.id.file, span)
    }

    fn becomes(self, with: Vec<Piece>) -> Op {
        replace(self.id.file, self.span(), with)
    }

    fn renamed(self, name: &str) -> Vec<Piece> {
        let rest = Span::new(self.source.tree.name(self.id.node, &self.source.text).end, self.inner().end);
        let end_tag =
            if self.inner().end == self.span().end { String::new() } else { format!("</{}{name}>", self.prefix) };
        vec![Piece::Text(format!("<{}{name}", self.prefix)), self.copy(rest), Piece::Text(end_tag)]
    }

    fn without(self, attribute: &str) -> Option<Op> {
        self.source.attribute(self.id.node, attribute).map(|it| Op::Remove(self.id.at(it)))
    }
}

fn instructions(document: &Document) -> Vec<Instruction<'_>> {
    let sheets = document.sources().filter(|(_, source)| source.file.format() == Format::Xslt);
    sheets
        .flat_map(|(file, source)| source.tree.ids().filter_map(move |node| Instruction::at(source, Id { file, node })))
        .collect()
}

pub(super) fn shortcuts(document: &Document) -> Vec<Rewrite> {
    let all = instructions(document);
    let templates: Vec<Instruction<'_>> = all.iter().copied().filter(|it| it.name == "template").collect();
    let calls: Vec<Instruction<'_>> =
        all.iter().copied().filter(|it| matches!(it.name, "call-template" | "apply-templates")).collect();
    let (uses, mut rewrites) = (names::uses(document), Vec::new());
    for &template in templates.iter().filter(|it| it.get("match").is_none()) {
        let name = template
            .source
            .tree
            .definitions
            .iter()
            .find(|it| it.node == template.id.node && it.symbol.space == Space::Template);
        let Some(found) = name.and_then(|it| uses.get(&it.symbol)).filter(|found| found.len() <= names::MOST_USES)
        else {
            continue;
        };
        let is_site = |call: &&Instruction<'_>| {
            found.iter().any(|(file, mention)| call.id == Id { file: *file, node: mention.node })
        };
        if !calls.iter().filter(is_site).any(|call| template.holds(call.id)) {
            let ops = calls.iter().filter(is_site).map(|&call| call.becomes(body(call, template)));
            let inline = Rewrite::new(template.id, "inline", 0.2, ops.chain([Op::Remove(template.id)]).collect());
            // The innermost calls go first, since a copy would miss the edits within it.
            let is_innermost = !calls.iter().any(|it| it.name == "call-template" && template.holds(it.id));
            rewrites.push(if is_innermost { inline } else { inline.solo(0) });
        }
    }
    let is_last = |template: &Instruction<'_>| !calls.iter().any(|call| template.holds(call.id));
    let mut ends: Vec<Instruction<'_>> = templates.iter().copied().filter(|it| it.content().next().is_some()).collect();
    ends.sort_by_key(|template| !is_last(template));
    rewrites.extend(ends.iter().filter(|_| templates.len() > 1).flat_map(|it| as_entry(*it, &templates, is_last(it))));
    for &call in calls.iter().filter(|call| call.name == "apply-templates") {
        let is_reached = |rule: &&Instruction<'_>| {
            rule.get("match").is_some_and(|it| it != "/")
                && rule.get("mode") == call.get("mode")
                && !rule.holds(call.id)
        };
        let rules: Vec<_> = templates.iter().filter(is_reached).collect();
        rewrites.extend(
            rules.iter().filter(|_| rules.len() <= MOST_RULES).flat_map(|&&rule| moved_into(document, call, rule)),
        );
    }
    rewrites.sort_by_key(|rewrite| rewrite.is_solo);
    rewrites
}

/// A template's content as it would stand at a call, with variables for its parameters.
fn body(call: Instruction<'_>, template: Instruction<'_>) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for parameter in template.children("param") {
        let argument = call.children("with-param").find(|it| it.get("name") == parameter.get("name"));
        let is_passed_on =
            argument.is_some_and(|it| it.get("select").and_then(|select| select.strip_prefix('$')) == it.get("name"));
        if !is_passed_on {
            pieces.extend(argument.unwrap_or(parameter).renamed("variable"));
        }
    }
    let start = template.children("param").last().map_or(template.inner().start, |last| last.span().end);
    pieces.push(template.copy(Span::new(start, template.inner().end)));
    pieces
}

/// Lets the processor reach a template without those that lead to it now.
fn as_entry(template: Instruction<'_>, all: &[Instruction<'_>], is_last: bool) -> Vec<Rewrite> {
    let is_rival = |other: &&Instruction<'_>| {
        other.id != template.id
            && other.get("mode").is_none()
            && other.get("match").is_some_and(|it| is_last || it == "/" || it == "*")
    };
    let rivals: Vec<Op> = all.iter().filter(is_rival).map(|other| Op::Remove(other.id)).collect();
    let tag = Span::new(template.source.tree.name(template.id.node, &template.source.text).end, template.inner().start);
    let mut rewrites = Vec::new();
    let mut offer = |variant, op: Option<Op>| {
        let ops = op.map(|op| [vec![op], rivals.clone()].concat());
        rewrites.extend(ops.map(|ops| Rewrite::new(template.id, "start at", 0.7, ops).solo(variant)));
    };
    if template.get("match") != Some("/") && !rivals.is_empty() {
        offer(0, Some(replace(template.id.file, tag, vec![" match=\"/\">".into()])));
    }
    offer(1, template.without("mode"));
    rewrites
}

fn moved_into(document: &Document, call: Instruction<'_>, rule: Instruction<'_>) -> Vec<Rewrite> {
    let mut bodies = vec![body(call, rule)];
    if let Some(select) = call.source.attribute(call.id.node, "select") {
        let open =
            [Piece::Text(format!("<{}for-each", call.prefix)), call.copy(call.source.tree[select].span), ">".into()];
        bodies.push([&open[..], &bodies[0], &[Piece::Text(format!("</{}for-each>", call.prefix))]].concat());
    }
    let moved = |(variant, body)| {
        let ops = vec![call.becomes(body), Op::Remove(rule.id)];
        Rewrite::new(call.id, "move a rule into", 0.6, ops).solo(document.key(rule.id).wrapping_add(variant))
    };
    (0..).zip(bodies).map(moved).collect()
}

pub(super) fn shorter_forms(document: &Document) -> Vec<Rewrite> {
    let shorter = |it: Instruction<'_>| Some(Rewrite::new(it.id, "shorten", 0.3, shorter_form(it)?).solo(0));
    instructions(document).into_iter().filter_map(shorter).collect()
}

fn shorter_form(it: Instruction<'_>) -> Option<Vec<Op>> {
    let tree = &it.source.tree;
    let is_plain = |name: &&str| !name.contains('{') && tree.attributes(it.id.node).count() == 1;
    let select = |value_of: Instruction<'_>| it.source.attribute(value_of.id.node, "select");
    let with = match it.name {
        "choose" => it.only_child("when")?.renamed("if"),
        "element" => {
            let name = it.get("name").filter(is_plain)?;
            vec![Piece::Text(format!("<{name}>")), it.copy(it.inner()), Piece::Text(format!("</{name}>"))]
        }
        "variable" | "param" | "with-param" => {
            let select = select(it.only_child("value-of").or_else(|| it.only_child("copy-of"))?)?;
            vec![it.copy(Span::new(it.span().start, it.inner().start - 1)), it.copy(tree[select].span), "/>".into()]
        }
        "attribute" => {
            let (name, parent) = (it.get("name").filter(is_plain)?, it.id.at(tree[it.id.node].parent));
            let value = match it.only_child("value-of").and_then(select) {
                Some(select) => vec!["{".into(), it.copy(tree[select].inner), "}".into()],
                None => vec![it.copy(it.inner())],
            };
            let attribute = [vec![Piece::Text(format!(" {name}=\""))], value, vec!["\"".into()]].concat();
            let add = replace(parent.file, Span::at(tree[parent.node].inner.start - 1), attribute);
            return Instruction::at(it.source, parent).is_none().then(|| vec![add, Op::Remove(it.id)]);
        }
        _ => return None,
    };
    Some(vec![it.becomes(with)])
}
