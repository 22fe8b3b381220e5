//! The changes that turn a document into another version of it, found on their trees.

use std::ops::Range;

use similar::DiffOp;

use super::{Action, Change, trimmed, words};
use crate::base::alignment;
use crate::document::{Document, Key, Source, key_of};
use crate::edit::Id;
use crate::syntax::{Kind, NodeId, Removal, Span};

/// In a shorter list, the order of the members is more likely to matter.
const SHORTEST_LIST_OF_ROWS: usize = 100;

/// Whether a difference in white space, or in the order of many rows, is a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Ignored,
    Counts,
}

/// The changes of `bad` that make it like `good`, in document order. The order of attributes never counts.
pub(crate) fn changes_towards(bad: &Document, good: &Document, layout: Layout) -> Vec<Change> {
    let mut changes = Vec::new();
    for (file, source) in bad.sources() {
        match good.sources().find(|(_, other)| other.file.path() == source.file.path()) {
            Some((_, other)) if other.file.bytes() == source.file.bytes() => {}
            Some((_, other)) => {
                let (bad, good) = (Side::new(source, layout), Side::new(other, layout));
                changes.extend(Differ { file, bad, good, changes: Vec::new() }.run());
            }
            None => changes.push(Change::removing(Id::root(file))),
        }
    }
    changes
}

/// Whether some file of `good` shares a name or a value with the same file of `bad`, other than in its prolog.
pub(crate) fn has_something_in_common(bad: &Document, good: &Document) -> bool {
    fn content(source: &Source) -> impl Iterator<Item = &str> {
        let nodes = source.tree.children(0).filter(|&node| source.tree[node].kind != Kind::Declaration);
        nodes.flat_map(|node| words(source.slice(source.tree[node].span)))
    }
    good.sources().any(|(_, good)| {
        let same = bad.sources().filter(|(_, bad)| bad.file.path() == good.file.path());
        let known: rustc_hash::FxHashSet<&str> = same.flat_map(|(_, bad)| content(bad)).collect();
        content(good).any(|word| known.contains(word))
    })
}

/// One version of a file, with a hash of each node.
struct Side<'a> {
    source: &'a Source,
    layout: Layout,
    hashes: Vec<Key>,
}

impl<'a> Side<'a> {
    fn new(source: &'a Source, layout: Layout) -> Self {
        let mut side = Self { source, layout, hashes: vec![0; source.tree.len() as usize] };
        for node in source.tree.ids().rev() {
            let mut attributes: Vec<Key> = source.tree.attributes(node).map(|child| side.hash(child)).collect();
            attributes.sort_unstable();
            let content: Vec<Key> = side.content(node).into_iter().map(|child| side.hash(child)).collect();
            side.hashes[node as usize] = key_of((side.label(node), side.own_text(node), attributes, content));
        }
        side
    }

    fn hash(&self, node: NodeId) -> Key {
        self.hashes[node as usize]
    }

    fn content(&self, node: NodeId) -> Vec<NodeId> {
        let tree = &self.source.tree;
        tree.content(node).filter(|&child| self.layout == Layout::Counts || tree[child].kind != Kind::Space).collect()
    }

    /// The kind and name. The first word stands in for the name of a statement, such as a property.
    fn label(&self, node: NodeId) -> Key {
        let found = &self.source.tree[node];
        let first_word = (found.kind == Kind::Statement).then(|| words(self.source.slice(found.span)).next());
        key_of((found.kind, self.source.name(node), first_word))
    }

    /// The label and the first child, which is often an id or a key.
    fn heading(&self, node: NodeId) -> Key {
        let first = self.source.tree.attributes(node).next().or_else(|| self.content(node).first().copied());
        key_of((self.label(node), first.map(|child| self.hash(child))))
    }

    /// What the node says besides its label and its children.
    fn own_text(&self, node: NodeId) -> Vec<&'a str> {
        let (source, found) = (self.source, &self.source.tree[node]);
        if matches!(found.kind, Kind::Element | Kind::Attribute | Kind::Namespace) && self.has_only_markup(node) {
            return Vec::new();
        }
        let (mut pieces, mut at) = (Vec::new(), found.span.start);
        for span in source.tree.children(node).map(|child| source.tree[child].span).chain([Span::at(found.span.end)]) {
            pieces.push(source.slice(Span::new(at, span.start.max(at))));
            at = span.end.max(at);
        }
        if source.tree.is_leaf(node) && (self.layout == Layout::Counts || found.kind == Kind::Value) {
            return pieces;
        }
        // The separators of a list come and go with its items.
        let separator = source.language().punctuation().separator;
        pieces.into_iter().flat_map(str::split_ascii_whitespace).filter(|piece| *piece != separator).collect()
    }

    /// Whether all that lies between the node's tags or quotes belongs to its children.
    fn has_only_markup(&self, node: NodeId) -> bool {
        let tree = &self.source.tree;
        tree[node].kind == Kind::Element || !tree.is_leaf(node)
    }

    /// The node's span, less the white space that does not count.
    fn span(&self, node: NodeId) -> Span {
        let found = &self.source.tree[node];
        let is_exact = found.kind == Kind::Value || (self.layout == Layout::Counts && !found.kind.is_attribute());
        if is_exact { found.span } else { trimmed(&self.source.text, found.span) }
    }

    fn text(&self, node: NodeId) -> String {
        self.source.slice(self.span(node)).to_owned()
    }
}

/// Siblings are paired by the first of these that they agree in.
const LIKENESSES: [fn(&Side<'_>, NodeId) -> Key; 4] = [
    |side, node| side.hash(node),
    |side, node| side.heading(node),
    |side, node| side.label(node),
    |side, node| key_of(side.source.tree[node].kind),
];

struct Differ<'a> {
    file: u32,
    bad: Side<'a>,
    good: Side<'a>,
    changes: Vec<Change>,
}

impl Differ<'_> {
    fn run(mut self) -> Vec<Change> {
        // A list of pairs takes the place of recursion, since documents may nest very deeply.
        let mut pairs = vec![(0, 0)];
        while let Some((bad, good)) = pairs.pop() {
            if self.bad.hash(bad) != self.good.hash(good) {
                self.compare(bad, good, &mut pairs);
            }
        }
        let tree = &self.bad.source.tree;
        self.changes.sort_by_key(|change| match change.action {
            Action::Insert { at, .. } => at,
            _ => tree[change.node.node].span.start,
        });
        self.changes
    }

    /// Pairs the equal members of two long lists wherever they stand, and returns the others. An export often has its
    /// rows in another order, and that counts only once nothing else does.
    fn without_moved(
        &self,
        bad: &[NodeId],
        good: &[NodeId],
        pairs: &mut Vec<(NodeId, NodeId)>,
    ) -> (Vec<NodeId>, Vec<NodeId>) {
        if self.bad.layout == Layout::Counts || bad.len() < SHORTEST_LIST_OF_ROWS {
            return (bad.to_vec(), good.to_vec());
        }
        let mut unpaired: rustc_hash::FxHashMap<Key, Vec<NodeId>> = Default::default();
        good.iter().rev().for_each(|&node| unpaired.entry(self.good.hash(node)).or_default().push(node));
        let mut bad_rest = Vec::new();
        for &node in bad {
            match unpaired.get_mut(&self.bad.hash(node)).and_then(Vec::pop) {
                Some(equal) => pairs.push((node, equal)),
                None => bad_rest.push(node),
            }
        }
        let mut good_rest: Vec<NodeId> = unpaired.into_values().flatten().collect();
        good_rest.sort_unstable();
        (bad_rest, good_rest)
    }

    fn note(&mut self, node: NodeId, action: Action) {
        self.changes.push(Change { node: Id { file: self.file, node }, action });
    }

    fn compare(&mut self, bad: NodeId, good: NodeId, pairs: &mut Vec<(NodeId, NodeId)>) {
        let (bad_tree, good_tree) = (&self.bad.source.tree, &self.good.source.tree);
        let (bad_content, good_content) = (self.bad.content(bad), self.good.content(good));
        let mut new_pairs = Vec::new();
        let (bad_rest, good_rest) = self.without_moved(&bad_content, &good_content, &mut new_pairs);
        align(&self.bad, &self.good, (&bad_rest, &good_rest), 0, &mut new_pairs);
        let named = |node| good_tree.attributes(good).find(|&other| self.good.label(other) == self.bad.label(node));
        new_pairs.extend(bad_tree.attributes(bad).filter_map(|node| Some((node, named(node)?))));

        let is_paired: rustc_hash::FxHashSet<NodeId> = new_pairs.iter().map(|pair| pair.0).collect();
        let partners: rustc_hash::FxHashMap<NodeId, NodeId> =
            new_pairs.iter().map(|&(bad, good)| (good, bad)).collect();
        let removed: Vec<NodeId> =
            bad_tree.attributes(bad).chain(bad_content).filter(|node| !is_paired.contains(node)).collect();
        let (mut added, mut at) = (Vec::new(), bad_tree[bad].span.start);
        for node in good_tree.attributes(good).chain(good_content) {
            match partners.get(&node) {
                Some(&partner) => at = at.max(bad_tree[partner].span.end),
                None => added.push((node, at)),
            }
        }

        // The parts of an expression cannot come and go one at a time, so the whole is replaced.
        let is_free = |removal| !matches!(removal, Removal::Never | Removal::Fill(_));
        let is_divisible = matches!(bad_tree[bad].kind, Kind::File | Kind::Element)
            || (self.bad.own_text(bad) == self.good.own_text(good)
                && removed.iter().all(|&node| is_free(bad_tree[node].removal) && bad_tree[node].kind != Kind::Part)
                && added
                    .iter()
                    .all(|&(node, _)| is_free(good_tree[node].removal) && good_tree[node].kind != Kind::Part));
        if !is_divisible {
            return self.note(bad, Action::Replace(self.bad.span(bad), self.good.text(good)));
        }
        if bad_tree[bad].kind == Kind::Element && self.bad.label(bad) != self.good.label(good) {
            self.note(bad, Action::Rename(self.good.source.name(good).to_owned()));
        }
        for node in removed {
            let is_fixed = !is_free(bad_tree[node].removal);
            self.note(
                node,
                if is_fixed { Action::Replace(bad_tree[node].span, String::new()) } else { Action::Remove },
            );
        }
        for (node, at) in added {
            let (kind, removal) = (good_tree[node].kind, good_tree[node].removal);
            self.note(bad, Action::Insert { at, text: self.good.text(node), kind, removal });
        }
        pairs.extend(new_pairs);
    }
}

/// Pairs two lists of siblings in order, by the likeness at `level`, and what that leaves by the looser ones.
fn align(
    bad: &Side<'_>,
    good: &Side<'_>,
    lists: (&[NodeId], &[NodeId]),
    level: usize,
    pairs: &mut Vec<(NodeId, NodeId)>,
) {
    let (bad_nodes, good_nodes) = lists;
    let Some(likeness) = LIKENESSES.get(level).filter(|_| !bad_nodes.is_empty() && !good_nodes.is_empty()) else {
        return;
    };
    let keys = |side, nodes: &[NodeId]| nodes.iter().map(|&node| likeness(side, node)).collect::<Vec<_>>();
    let mut unpaired: (Range<usize>, Range<usize>) = (0..0, 0..0);
    let end = DiffOp::Equal { old_index: bad_nodes.len(), new_index: good_nodes.len(), len: 0 };
    for op in alignment::align(&keys(bad, bad_nodes), &keys(good, good_nodes)).into_iter().chain([end]) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            (unpaired.0.end, unpaired.1.end) = (old_index, new_index);
            align(bad, good, (&bad_nodes[unpaired.0], &good_nodes[unpaired.1]), level + 1, pairs);
            pairs.extend((0..len).map(|step| (bad_nodes[old_index + step], good_nodes[new_index + step])));
            unpaired = (old_index + len..0, new_index + len..0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cause::twin_of;
    use crate::document::ParseOptions;
    use crate::{Case, File};

    fn parse(name: &str, text: &str) -> Document {
        Document::parse(&Case::new(File::new(name, text)), &ParseOptions::default()).unwrap()
    }

    #[test]
    fn layout_quotes_and_the_order_of_attributes_are_no_changes() {
        let bad = parse("a.xml", r#"<r><a x="1" y="2">two words</a><b></b></r>"#);
        let good = parse("a.xml", "<r>\n  <a y='2'  x='1'>two\n words</a>\n  <b/>\n</r>\n");
        assert!(changes_towards(&bad, &good, Layout::Ignored).is_empty());
        assert!(!changes_towards(&bad, &good, Layout::Counts).is_empty());
    }

    #[test]
    fn the_changes_turn_the_bad_version_into_the_good_one() {
        for (name, bad, good, count) in [
            ("a.xml", r#"<r><a x="1"/><b>old</b><c/></r>"#, r#"<r><a x="2" y="3"/><b>new</b></r>"#, 4),
            ("a.xml", "<r><a/><c/></r>", "<r><z/><a>text</a><b/><c/></r>", 3),
            ("a.xml", "<r><old><a/></old></r>", "<r><new><a/></new></r>", 1),
            (
                "a.xml",
                r#"<r><i n="1">a</i><i n="3">c</i></r>"#,
                r#"<r><i n="1">A</i><i n="2">B</i><i n="3">C</i></r>"#,
                3,
            ),
            ("a.html", "<p class=a>One<style>p{color:red}</style>", "<p class=b>One<style>p{color:blue}</style>", 2),
            ("a.css", "a{top:0;left:0;}b{top:1px;}", "a{top:0;}b{top:1px;color:red;}", 2),
            ("a.js", "f(1);g(a+b);", "f(2);h();g(a-b);", 3),
            ("a.json", r#"{"a":1,"b":[1,2],"c":3}"#, r#"{"a":2,"b":[1,2,3]}"#, 3),
            ("a.txt", "one\ntwo\n", "one\n2\n", 1),
        ] {
            let original = parse(name, bad);
            let changes = changes_towards(&original, &parse(name, good), Layout::Ignored);
            let twin = twin_of(&original, &original, &changes).expect(bad);
            assert_eq!((twin.source(0).text.as_str(), changes.len()), (good, count), "{changes:?}");
        }
    }
}
