//! From operations on nodes to splices in the text.

use rustc_hash::FxHashSet;

use super::splice::{self, Piece, Splice};
use super::{Op, lists, prefixes};
use crate::syntax::{Flags, Kind, NodeId, Removal, Shape, Span, Tree};

/// How much more than its own text goes with a removed node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Completion {
    /// Only its separators.
    Bare,
    /// Also, names lose a prefix whose declaration is removed, and a removed line leaves no blank one.
    Tidy,
}

/// The disjoint splices, in order, that carry out the operations on one file.
pub(crate) fn compile<'a>(
    tree: &Tree,
    text: &str,
    file: u32,
    ops: impl Iterator<Item = &'a Op>,
    completion: Completion,
) -> Vec<Splice> {
    let mut compiler = Compiler { tree, text, completion, splices: Vec::new(), removed: Vec::new() };
    let mut moves_elements = false;
    for op in ops {
        match op {
            Op::Remove(id) => compiler.removed.push(id.node),
            Op::Hoist(id, by) => compiler.hoist(id.node, *by),
            Op::Lift(id, of) => compiler.lift(id.node, *of),
            Op::Splice(_, splice) => compiler.splices.push(Splice::clone(splice)),
        }
        moves_elements |= matches!(op, Op::Hoist(..) | Op::Lift(..));
    }
    let declarations: Vec<NodeId> =
        compiler.removed.iter().copied().filter(|&id| tree[id].kind == Kind::Namespace).collect();
    compiler.remove();
    let mut splices = splice::disjoint(compiler.splices);
    let mut more =
        if completion == Completion::Tidy { prefixes::dropped(tree, text, &declarations) } else { Vec::new() };
    if moves_elements {
        more.extend(prefixes::carried(tree, text, file, &splices));
        let renamed = tree.language.renamed_by_move(tree, text, &|offset| splice::takes(&splices, offset));
        more.extend(renamed.map(|(old, new)| Splice::replace(old, vec![Piece::Copy(file, new)])));
    }
    if more.is_empty() {
        return splices;
    }
    splices.append(&mut more);
    splice::disjoint(splices)
}

struct Compiler<'a> {
    tree: &'a Tree,
    text: &'a str,
    completion: Completion,
    splices: Vec<Splice>,
    removed: Vec<NodeId>,
}

impl Compiler<'_> {
    fn replace(&mut self, node: NodeId, span: Span, with: &str) {
        let kind = self.tree[node].kind;
        let with = if with.is_empty() { Vec::new() } else { vec![with.into()] };
        if !span.is_empty() || !with.is_empty() {
            self.splices.push(Splice::replace(span, with).between_tokens(kind.is_code() || kind.is_attribute()));
        }
    }

    /// Cuts all of `node` but `kept`.
    fn trim(&mut self, node: NodeId, kept: Span, tail: &str) {
        let span = self.tree[node].span;
        self.replace(node, Span::new(span.start, kept.start), "");
        self.replace(node, Span::new(kept.end, span.end), tail);
    }

    /// A statement that does not end itself needs a terminator where another follows.
    fn terminator(&self, node: NodeId, kept: Span) -> &'static str {
        let punctuation = self.tree.language.punctuation();
        let rest = self.text[self.tree[node].span.end as usize..].trim_ascii_start();
        let is_last = rest.is_empty() || rest.starts_with(punctuation.block_ends);
        let is_closed = self.text[kept.range()].trim_ascii_end().ends_with(punctuation.statement_ends);
        if self.tree[node].shape == Shape::Statement && !is_last && !is_closed { punctuation.terminator } else { "" }
    }

    fn hoist(&mut self, node: NodeId, by: NodeId) {
        let kept = self.tree[by].span;
        self.trim(node, kept, self.terminator(node, kept));
    }

    fn lift(&mut self, node: NodeId, of: NodeId) {
        let tree = self.tree;
        self.trim(node, tree[of].inner, self.terminator(node, tree[of].inner));
        // Such children, like `xsl:sort`, can stand nowhere else.
        self.removed
            .extend(tree.content(of).filter(|&id| (tree[id].kind, tree[id].shape) == (Kind::Element, Shape::Unique)));
    }

    fn remove(&mut self) {
        let tree = self.tree;
        let mut pending = std::mem::take(&mut self.removed);
        let mut listed = FxHashSet::default();
        while !pending.is_empty() {
            let mut parents = Vec::new();
            for node in pending.drain(..) {
                match tree[node].removal {
                    Removal::Never => {}
                    Removal::Cut => self.replace(node, self.with_layout(node), ""),
                    Removal::Fill(filler) => self.replace(node, tree[node].span, filler.text()),
                    Removal::Item | Removal::Branch => {
                        if listed.insert(node) {
                            parents.push(tree[node].parent);
                        }
                    }
                }
            }
            parents.sort_unstable();
            parents.dedup();
            for parent in parents {
                pending.extend(self.remove_from(parent, &listed));
            }
        }
    }

    /// Gives the nodes that must be removed in place of these children.
    fn remove_from(&mut self, parent: NodeId, listed: &FxHashSet<NodeId>) -> Vec<NodeId> {
        let tree = self.tree;
        let branches: Vec<NodeId> = tree.children(parent).filter(|&id| tree[id].removal == Removal::Branch).collect();
        if let Some(&first) = branches.first() {
            let stays = branches.iter().all(|id| listed.contains(id)).then_some(first);
            for &branch in branches.iter().filter(|&&id| listed.contains(&id) && stays != Some(id)) {
                self.replace(branch, tree[branch].span, "");
            }
            let Some(emptied) = stays else { return Vec::new() };
            self.replace(emptied, tree[emptied].inner, "");
            // Its test must not hold, or it would hide what follows.
            for value in tree.attributes(emptied).filter(|&id| tree[id].removal == Removal::Never) {
                self.replace(emptied, tree[value].inner, tree.language.punctuation().never);
            }
            return Vec::new();
        }
        let (cuts, is_emptied) = lists::cuts(tree, self.text, parent, listed);
        if is_emptied && tree[parent].is(Flags::NEEDS_ITEM) {
            let mut above = std::iter::once(parent).chain(tree.ancestors(parent));
            return above.find(|&id| tree[id].removal != Removal::Never).into_iter().collect();
        }
        self.splices.extend(cuts.into_iter().map(|span| Splice::cut(span).between_tokens(true)));
        Vec::new()
    }

    /// The layout after a statement goes with it, unless the statement before needs that line break.
    fn with_layout(&self, node: NodeId) -> Span {
        let (tree, span) = (self.tree, self.tree[node].span);
        let is_break = |id: NodeId| {
            id < tree.len() && tree[id].kind == Kind::Space && self.text[tree[id].span.range()].contains('\n')
        };
        let (before, after) = (node.saturating_sub(1), tree[node].after);
        let has_own_line = is_break(before)
            && is_break(after)
            && tree[before].span.end == span.start
            && tree[after].span.start == span.end;
        if self.completion == Completion::Tidy && has_own_line {
            return Span::new(tree[before].span.start, span.end);
        }
        let is_separated =
            |c: char| c.is_ascii_whitespace() || tree.language.punctuation().statement_starts_after.contains(&c);
        if self.tree[node].kind != Kind::Statement || !self.text[..span.start as usize].ends_with(is_separated) {
            return span;
        }
        let rest = &self.text[span.end as usize..];
        Span::new(span.start, span.end + (rest.len() - rest.trim_ascii_start().len()) as u32)
    }
}
