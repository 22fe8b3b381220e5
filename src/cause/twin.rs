//! Makes changes of the original in any case that was reduced from it.

use std::ops::Range;

use super::trimmed;
use crate::Outcome;
use crate::document::{Care, Document, Origin, Source};
use crate::edit::{Id, Op, Splice};
use crate::messages::{self, Message};
use crate::syntax::{Kind, NodeId, Removal, Span};

/// An edit of one node of the original.
#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub node: Id,
    pub action: Action,
}

/// Spans and offsets are those of the original.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    Remove,
    Replace(Span, String),
    /// Gives an element another name.
    Rename(String),
    /// Gives the node a new child, after those that start before `at`.
    Insert {
        at: u32,
        text: String,
        kind: Kind,
        removal: Removal,
    },
}

impl Change {
    pub fn removing(node: Id) -> Self {
        Self { node, action: Action::Remove }
    }
}

/// `case` with those of the changes that still have a place in it. `None` if none has, or if
/// they cannot be made without a new fault.
pub(crate) fn twin_of(case: &Document, original: &Document, changes: &[Change]) -> Option<Document> {
    let mut ops = Vec::new();
    for change in changes {
        if change.node.node == 0 && matches!(change.action, Action::Remove) && case.has_file(change.node.file) {
            ops.push(Op::Remove(change.node));
            continue;
        }
        // Inlining may have moved the text to another file.
        for (file, source) in case.sources() {
            ops.extend(Site { original, change, file, source }.ops()?);
        }
    }
    let twin = (!ops.is_empty()).then(|| case.edit(&ops, Care::None))??;
    (adds_no_fault(case, &twin) && twin.case() != case.case()).then_some(twin)
}

/// How to make the good twin of any case.
#[derive(Clone)]
pub(crate) struct Twins {
    pub original: Document,
    /// The changes that are known to cure the original.
    pub changes: Vec<Change>,
    /// The messages of the good version, if it has a failure of its own that the user does not mind.
    pub own_failure: Option<Vec<Message>>,
    /// A candidate need only have a twin, which is taken to pass without a run.
    pub is_trusted: bool,
}

impl Twins {
    /// Returns false if the good version prints an error of its own, which a twin may then print too.
    pub fn are_sure_to_pass(&self) -> bool {
        !self.own_failure.iter().flatten().any(Message::is_error)
    }
    pub fn twin_of(&self, document: &Document) -> Option<Document> {
        twin_of(document, &self.original, &self.changes)
    }
}

/// Returns true if a twin passes, or has only the good version's `own_failure`. `output` is what the twin printed.
pub(crate) fn is_good_twin(outcome: Outcome, output: &str, own_failure: Option<&[Message]>) -> bool {
    let is_the_same =
        |known: &[Message]| !messages::new_ones(messages::read(output), known).iter().any(Message::is_error);
    outcome == Outcome::Passes || (outcome == Outcome::FailsOtherwise && own_failure.is_some_and(is_the_same))
}

/// The usual guard also refuses text that is new or longer, which these edits are meant to write.
pub(crate) fn adds_no_fault(before: &Document, after: &Document) -> bool {
    after.sources().all(|(file, new)| {
        let (was, is) = (&before.source(file).tree.faults, &new.tree.faults);
        (is.ill_formed.is_none() || was.ill_formed.is_some())
            && (is.namespace.is_none() || was.namespace.is_some())
            && is.syntax <= was.syntax
    })
}

/// From the first to the last byte with these origins that is not white space. An unwrapped element leaves its indentation behind.
pub(super) fn visible_remains(source: &Source, origins: Range<Origin>) -> Option<Span> {
    let stretches = source.remains_of(origins).into_iter().map(|span| trimmed(&source.text, span));
    extent(stretches.filter(|span| !span.is_empty()).collect())
}

fn extent(stretches: Vec<Span>) -> Option<Span> {
    Some(Span::new(stretches.first()?.start, stretches.last()?.end))
}

/// One change, and one file of a case in which to look for its place.
struct Site<'a> {
    original: &'a Document,
    change: &'a Change,
    file: u32,
    source: &'a Source,
}

impl Site<'_> {
    /// No operations if the place is not here, and `None` if the search has damaged it.
    fn ops(&self) -> Option<Vec<Op>> {
        let tree = &self.source.tree;
        Some(match &self.change.action {
            Action::Remove => self.removals(),
            Action::Replace(span, text) => match self.remains_of(*span) {
                None => Vec::new(),
                // Half of a mistyped value would not tell the user what changed.
                Some(found) if self.source.slice(found) != self.home().slice(*span) => return None,
                Some(found) => vec![self.replace(found, text)],
            },
            Action::Rename(name) => {
                let Some(element) = self.same_node() else { return Some(Vec::new()) };
                let (node, old) = (&tree[element], tree.name(element, &self.source.text));
                let end_tag = self.source.slice(Span::new(node.inner.end, node.span.end));
                let start = node.inner.end + "</".len() as u32;
                let closing = end_tag.starts_with("</").then(|| Span::new(start, node.span.end.min(start + old.len())));
                [old].into_iter().chain(closing).map(|span| self.replace(span, name)).collect()
            }
            Action::Insert { at, text, kind, removal } => {
                let parent = self.same_node();
                Vec::from_iter(parent.map(|parent| self.insertion(parent, *at, text, (*kind, *removal))))
            }
        })
    }

    /// The file of the original that the change is about.
    fn home(&self) -> &Source {
        self.original.source(self.change.node.file)
    }

    fn origins(&self, span: Span) -> Range<Origin> {
        let start = self.home().origin(span.start);
        start..start + u64::from(span.len())
    }

    fn replace(&self, span: Span, text: &str) -> Op {
        Op::splice(self.file, Splice::replace(span, vec![text.into()]))
    }

    /// From the first to the last byte here that comes from this span of the original.
    fn remains_of(&self, span: Span) -> Option<Span> {
        extent(self.source.remains_of(self.origins(span)))
    }

    /// Removes the outermost nodes that are left of the changed one.
    fn removals(&self) -> Vec<Op> {
        let span = trimmed(&self.home().text, self.original[self.change.node].span);
        let Some(remains) = visible_remains(self.source, self.origins(span)) else { return Vec::new() };
        let (tree, mut ops) = (&self.source.tree, Vec::new());
        let is_left = |node: NodeId| remains.covers(trimmed(&self.source.text, tree[node].span));
        let first = tree.around(remains.start).take_while(|&node| node != 0 && is_left(node)).last();
        let mut node = first.or_else(|| tree.around(remains.start).next()).unwrap_or(0).max(1);
        while node < tree.len() && tree[node].span.start < remains.end {
            if is_left(node) && tree[node].removal != Removal::Never {
                ops.push(Op::Remove(Id { file: self.file, node }));
                node = tree[node].after;
            } else {
                node += 1;
            }
        }
        if ops.is_empty() && self.original[self.change.node].kind == Kind::Text {
            // The text has joined its neighbour, and is no node of its own any more.
            ops.push(Op::splice(self.file, Splice::cut(remains)));
        }
        ops
    }

    /// The changed node, if it is still here.
    fn same_node(&self) -> Option<NodeId> {
        let (id, tree) = (self.change.node, &self.source.tree);
        let old = &self.original[id];
        if id.node == 0 {
            return (id.file == self.file).then_some(0);
        }
        // A script or a style sheet has no first byte of its own.
        let is_known_by_start = !matches!(old.kind, Kind::Code | Kind::Value);
        let span = if is_known_by_start { Span::new(old.span.start, old.span.start + 1) } else { old.span };
        let start = self.remains_of(span)?.start;
        let is_same =
            |&node: &NodeId| tree[node].kind == old.kind && (!is_known_by_start || tree[node].span.start == start);
        tree.around(start).find(is_same)
    }

    fn insertion(&self, parent: NodeId, at: u32, text: &str, (kind, removal): (Kind, Removal)) -> Op {
        let (tree, whole) = (&self.source.tree, self.source.text.as_str());
        if kind.is_attribute() {
            let last = tree.attributes(parent).last().map_or(tree.name(parent, whole), |last| tree[last].span);
            return self.replace(Span::at(last.end), &format!(" {text}"));
        }
        let punctuation = tree.language.punctuation();
        let siblings: Vec<NodeId> = tree.content(parent).filter(|&node| tree[node].kind != Kind::Space).collect();
        let limit = self.origins(Span::at(at)).start;
        let previous = siblings.iter().rfind(|&&node| self.source.origin(tree[node].span.start) < limit);
        let separator_after = |before: &str| match removal {
            Removal::Item => punctuation.separator,
            _ if kind == Kind::Statement && !before.ends_with(punctuation.statement_ends) => punctuation.terminator,
            _ => "",
        };
        match (previous, siblings.first()) {
            (Some(&previous), _) => {
                let span = tree[previous].span;
                let separator = separator_after(self.source.slice(span).trim_ascii_end());
                self.replace(Span::at(span.end), &format!("{separator}{}{text}", self.indentation(span)))
            }
            (None, Some(&first)) => {
                let span = tree[first].span;
                self.replace(
                    Span::at(span.start),
                    &format!("{text}{}{}", separator_after(text), self.indentation(span)),
                )
            }
            (None, None) if self.source.slice(tree[parent].span).ends_with("/>") => {
                let (end, name) = (tree[parent].span.end, self.source.name(parent));
                self.replace(Span::new(end - "/>".len() as u32, end), &format!(">{text}</{name}>"))
            }
            (None, None) => self.replace(Span::at(tree[parent].inner.start), text),
        }
    }

    /// The line break and the spaces before a node that starts a line.
    fn indentation(&self, span: Span) -> &str {
        let before = &self.source.text[..span.start as usize];
        let space = &before[before.trim_ascii_end().len()..];
        if space.contains('\n') { space } else { "" }
    }
}
