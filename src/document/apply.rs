//! Makes a candidate: splices the text, parses it again, and removes what was left hanging.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::origins::{Origin, Origins};
use super::{Document, Source, guard};
use crate::edit::{self, Completion, Id, Op, Piece, Splice};
use crate::syntax::{Kind, Language, Mention, Repair, Seam, Space, Spaces, Span};

/// Removing a use can remove a definition in turn, and each such round costs a parse. A chain of
/// unused definitions goes in one round, whatever its length.
const MOST_REPAIRS: usize = 16;

/// How much an edit is checked and completed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Care {
    /// Any text will do.
    None,
    /// The candidate must be well-formed, and its code must parse.
    Syntax,
    /// It must also be able to compile. Uses go with their definition, and the definitions of
    /// these spaces go with their last use.
    References(Spaces),
}

impl Document {
    /// `None` if the guard refuses the candidate, or it would lose protected text.
    pub fn edit(&self, ops: &[Op], care: Care) -> Option<Self> {
        let whole = self.with_unused_definitions(ops, care).and_then(|ops| self.spliced(&ops, care));
        let mut candidate = whole.or_else(|| self.spliced(ops, care))?;
        if let Care::References(collected) = care {
            for _ in 0..MOST_REPAIRS {
                let mut repairs = candidate.orphans(self);
                repairs.extend(candidate.stale_listings(self));
                repairs.extend(candidate.lost_declarations(self));
                for element in candidate.undeclared_elements(self) {
                    repairs.push(candidate.can_remove(element).then_some(Op::Remove(element))?);
                }
                repairs.extend(candidate.without_entries(self));
                // An element may lose further children in this round, so it is looked at in the next.
                if repairs.is_empty() {
                    repairs = candidate.emptied(self);
                }
                if repairs.is_empty() {
                    repairs = candidate.unused(collected).into_iter().map(Op::Remove).collect();
                }
                if repairs.is_empty() {
                    break;
                }
                let Some(repaired) = candidate.spliced(&repairs, care) else { break };
                candidate = repaired;
            }
            let renumbering = candidate.renumbering(self);
            if !renumbering.is_empty() {
                candidate = candidate.spliced(&renumbering, care)?;
            }
        }
        guard::allows(self, &candidate, care).then_some(candidate)
    }

    /// The splices that remove these nodes.
    pub fn splices_removing(&self, nodes: &[Id]) -> Vec<Op> {
        let mut removals: Vec<Op> = nodes.iter().copied().map(Op::Remove).collect();
        removals.sort_by_key(Op::file);
        let of_file = |ops: &[Op]| {
            let (file, source) = (ops[0].file(), self.source(ops[0].file()));
            let splices = edit::compile(&source.tree, &source.text, file, ops.iter(), Completion::Tidy);
            splices.into_iter().map(move |splice| Op::splice(file, splice))
        };
        removals.chunk_by(|one, other| one.file() == other.file()).flat_map(of_file).collect()
    }

    /// Plain removals, and those of the definitions that they leave unused. Foreseeing these spares a parse.
    fn with_unused_definitions(&self, ops: &[Op], care: Care) -> Option<Vec<Op>> {
        let Care::References(collected) = care else { return None };
        let removed = |op: &Op| match op {
            // Without an attribute, its element may define something else.
            Op::Remove(id) if !self[*id].kind.is_attribute() && self[*id].kind != Kind::Value => Some(*id),
            _ => None,
        };
        let mut gone: Vec<Id> = ops.iter().map(removed).collect::<Option<_>>()?;
        gone.retain(|&id| self.can_remove(id));
        let unused = self.unused_without(gone, collected);
        (!unused.is_empty()).then(|| ops.iter().cloned().chain(unused.into_iter().map(Op::Remove)).collect())
    }

    /// Removes the mentions that `before` had a definition for, and this document has not.
    fn orphans(&self, before: &Self) -> Vec<Op> {
        let (known, now) = (before.dangling(), self.dangling());
        if now.is_subset(known) {
            return Vec::new();
        }
        let mut ops = Vec::new();
        for (file, source) in self.sources() {
            for mention in
                source.tree.mentions.iter().filter(|it| now.contains(&it.symbol) && !known.contains(&it.symbol))
            {
                let mut holders = std::iter::once(mention.node).chain(source.tree.ancestors(mention.node));
                ops.extend(match mention.symbol.space {
                    Space::Entity => Some(Op::splice(file, Splice::cut(mention.label))),
                    _ => holders.find(|&id| id != 0 && source.can_remove(id)).map(|node| Op::Remove(Id { file, node })),
                });
            }
        }
        ops
    }

    /// Removes or fills each element that has lost a child which it needs. One that lacked it in `before` stays as it is.
    fn emptied(&self, before: &Self) -> Vec<Op> {
        let short = |document: &Self| -> Vec<(Id, Repair)> {
            let all =
                document.sources().flat_map(|(file, source)| source.tree.repairs.iter().map(move |it| (file, it)));
            all.map(|(file, (node, repair))| (Id { file, node: *node }, repair.clone())).collect()
        };
        let known: FxHashSet<_> = short(before).into_iter().map(|(id, _)| before.key(id)).collect();
        let op = |(id, repair): (Id, Repair)| match repair {
            Repair::Remove => Op::Remove(id),
            Repair::Fill(text) => {
                Op::splice(id.file, Splice::replace(Span::at(self[id].inner.start), vec![Piece::Text(text)]))
            }
        };
        short(self).into_iter().filter(|&(id, _)| !known.contains(&self.key(id))).map(op).collect()
    }

    /// Declares again, at its first assignment, each variable that has lost its declaration.
    fn lost_declarations(&self, before: &Self) -> Vec<Op> {
        let undeclared = self.undeclared();
        if undeclared.is_empty() {
            return Vec::new();
        }
        let mut known: FxHashSet<_> = before.undeclared().into_iter().map(|(_, mention)| mention.symbol).collect();
        let declare = |(file, mention): (u32, Mention)| {
            let declarer = self.source(file).language().punctuation().declarer;
            Op::splice(file, Splice::replace(Span::at(mention.label.start), vec![declarer.into()]))
        };
        undeclared.into_iter().filter(|(_, mention)| known.insert(mention.symbol)).map(declare).collect()
    }

    fn spliced(&self, ops: &[Op], care: Care) -> Option<Self> {
        let (mut files, mut written) = (self.files.to_vec(), self.written);
        let mut by_file: Vec<Vec<&Op>> = vec![Vec::new(); files.len()];
        ops.iter().for_each(|op| by_file[op.file() as usize].push(op));
        for ((file, slot), ops) in (0..).zip(&mut files).zip(by_file).filter(|(_, ops)| !ops.is_empty()) {
            let source = self.source(file);
            if ops.iter().any(|op| matches!(op, Op::Remove(id) if id.node == 0)) {
                if !source.can_remove(0) {
                    return None;
                }
                *slot = None;
                continue;
            }
            let completion = if matches!(care, Care::References(_)) { Completion::Tidy } else { Completion::Bare };
            let splices = edit::compile(&source.tree, &source.text, file, ops.into_iter(), completion);
            *slot = Some(Arc::new(self.rewritten(source, &splices, care, &mut written)?));
        }
        Some(Self { files: files.into(), written, derived: Arc::default(), ..self.clone() })
    }

    fn rewritten(&self, source: &Source, splices: &[Splice], care: Care, written: &mut Origin) -> Option<Source> {
        let language = source.language();
        let cut: usize = splices.iter().map(|splice| splice.span.len() as usize).sum();
        let text = String::with_capacity(source.text.len() - cut);
        let mut writer = Writer { text, origins: Origins::default(), written, language, is_between_tokens: false };
        let (mut at, mut seams, mut copied) = (0, Vec::new(), FxHashSet::default());
        // Protected ranges move with the text, so the start and end of each get a new offset.
        let mut edges = source.kept.iter().flat_map(|span| [span.start, span.end]).peekable();
        let mut kept = Vec::new();
        let end = Splice::cut(Span::at(source.text.len() as u32));
        for splice in splices.iter().chain([&end]) {
            if source.touches_kept(splice.span) {
                return None;
            }
            writer.copy(source, Span::new(at, splice.span.start));
            while let Some(edge) = edges.next_if(|&edge| edge <= splice.span.start) {
                kept.push(writer.text.len() as u32 - (splice.span.start - edge));
            }
            writer.is_between_tokens |= splice.is_between_tokens;
            if care != Care::None {
                seams.push(Seam { offset: writer.text.len(), is_between_tokens: splice.is_between_tokens });
            }
            for piece in &splice.with {
                match piece {
                    Piece::Text(text) => writer.write(text),
                    Piece::Copy(file, span) if copied.insert((*file, *span)) => writer.copy(self.source(*file), *span),
                    // Origins name nodes, so a second copy needs its own.
                    Piece::Copy(file, span) => writer.write(self.source(*file).slice(*span)),
                }
            }
            writer.is_between_tokens |= splice.is_between_tokens;
            at = splice.span.end;
        }
        let Writer { text, origins, .. } = writer;
        if seams.into_iter().any(|seam| language.forms_markup(&text, seam)) {
            return None;
        }
        source.edited(text, origins, kept.chunks_exact(2).map(|edges| Span::new(edges[0], edges[1])).collect())
    }
}

struct Writer<'a> {
    text: String,
    origins: Origins,
    written: &'a mut Origin,
    language: &'static dyn Language,
    is_between_tokens: bool,
}

impl Writer<'_> {
    fn copy(&mut self, source: &Source, span: Span) {
        self.separate(source.slice(span));
        self.text += source.slice(span);
        self.origins.copy(&source.origins, span);
    }

    fn write(&mut self, text: &str) {
        self.separate(text);
        self.text += text;
        self.origins.push(*self.written, text.len() as u32);
        *self.written += text.len() as u64;
    }

    fn separate(&mut self, next: &str) {
        if next.is_empty() || !std::mem::take(&mut self.is_between_tokens) {
            return;
        }
        let continues_word = |c: char| self.language.continues_word(c);
        // Dots and hyphens can continue a name, but at the end of the text they are more likely operators.
        let ends_in_word = self.text.ends_with(|c: char| continues_word(c) && !matches!(c, '.' | '-'));
        if ends_in_word && next.starts_with(continues_word) {
            self.write(" ");
        }
    }
}
