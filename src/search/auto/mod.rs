//! The default search.
//!
//! Each stage lists its moves, with the risk that the failure needs what each would take. A run
//! tries as many moves together as give it an even chance, since that run tells the most.

mod attributes;
mod hoists;
mod libraries;
mod lookahead;
mod memory;
mod moves;
mod outline;
mod prune;
mod rarity;
mod retest;
mod stages;
mod sweeps;
mod trust;
mod values;

use self::memory::Memory;
use self::moves::{Action, Move};
use self::outline::Outline;
use self::rarity::Rarity;
use self::stages::Stage;
use self::trust::Trust;
use super::{Candidate, Lab, Stop, Strategy, describe};
use crate::Outcome;
use crate::document::{Care, Document};
use crate::edit::Op;
use crate::syntax::{Coupling, Spaces};

pub(super) fn search(document: Document, strategy: &Strategy, lab: &mut dyn Lab) -> Result<(), Stop> {
    let rarity = &Rarity::new(&document);
    let (memory, trust) = Default::default();
    let mut search = Search { document, memory, trust, strategy, rarity, is_at_values: false };
    while let Some(proposal) = search.propose() {
        let ahead = lookahead::likely_next(&search, &proposal, lab);
        let outcome = lab.test(&proposal.candidate, &ahead)?;
        search.learn(&proposal, outcome);
    }
    Ok(())
}

/// The whole state of a search, so that a copy can look ahead.
#[derive(Clone)]
struct Search<'a> {
    document: Document,
    memory: Memory,
    trust: Trust<'a>,
    strategy: &'a Strategy,
    rarity: &'a Rarity,
    /// Each cut in a text can leave white space to tidy, so that waits until all are done.
    is_at_values: bool,
}

struct Proposal {
    candidate: Candidate,
    /// `None` for a run on the edits that were taken on trust.
    step: Option<Step>,
}

struct Step {
    stage: Stage,
    moves: Vec<Move>,
    /// The chance that the failure survives these moves.
    chance: f32,
}

impl Search<'_> {
    fn propose(&mut self) -> Option<Proposal> {
        while !self.trust.is_spent()
            && let Some((mut candidate, step)) = self.next_step()
        {
            if step.stage.is_safe() && self.trust.covers(step.chance) {
                self.trust = Trust::extended(self, step.chance);
                self.record(&candidate, &step, Outcome::Fails);
                continue;
            }
            if let Some((edits, chance)) = self.trust.owed() {
                candidate.edit += &format!(", after {edits} taken on trust");
                candidate.chance *= chance;
            }
            return Some(Proposal { candidate, step: Some(step) });
        }
        let (edits, chance) = self.trust.owed()?;
        let (document, edit) = (self.document.clone(), format!("{edits} taken on trust"));
        Some(Proposal { candidate: Candidate { document, step: "checking earlier edits", edit, chance }, step: None })
    }

    fn next_step(&mut self) -> Option<(Candidate, Step)> {
        loop {
            let document = self.document.clone();
            let outline = Outline::new(&document, &self.memory, self.strategy, self.rarity);
            let (stage, moves) = match stages::next(&outline, &mut self.memory, self.is_at_values) {
                Some(found) => found,
                None if self.document.unpin() => continue,
                None if outline.has_shelved() => {
                    libraries::release(&mut self.memory);
                    continue;
                }
                None => return None,
            };
            drop(outline);
            self.is_at_values = stage == Stage::Values;
            if let Some(culprit) = moves.iter().find(|next| self.memory.is_last_suspect(next.key)) {
                self.memory.settle(&document, culprit, None);
                continue;
            }
            let (mut moves, chance) = moves::choose(moves, &self.memory);
            // Finding out what cannot even be built costs no run.
            while !moves.is_empty() {
                if let Some(candidate) = self.candidate(stage, &moves, chance) {
                    return Some((candidate, Step { stage, moves, chance }));
                }
                if let [only] = &moves[..] {
                    self.memory.block(only.key);
                }
                moves.truncate(moves.len() / 2);
            }
        }
    }

    fn candidate(&self, stage: Stage, moves: &[Move], chance: f32) -> Option<Candidate> {
        let mut collected =
            if stage.collects() { sweeps::collected(&self.memory, self.strategy) } else { Spaces::default() };
        let mut ops = Vec::with_capacity(moves.len());
        for next in moves {
            match &next.action {
                Action::Remove => ops.push(Op::Remove(next.id)),
                Action::Edit(_, more) => ops.extend_from_slice(more),
                Action::Collect(space) => collected = collected.with(*space),
            }
        }
        let care = if stage == Stage::EachNode { Care::Syntax } else { Care::References(collected) };
        let document = self.document.edit(&ops, care).filter(|edited| edited.size() < self.document.size())?;
        let first = moves.first()?;
        let mut edit = match &first.action {
            Action::Remove => format!("remove {}", describe(&self.document, first.id)),
            Action::Edit(words, _) if first.id.node == 0 => (*words).to_owned(),
            Action::Edit(words, _) => format!("{words} {}", describe(&self.document, first.id)),
            Action::Collect(space) => format!("remove {}", space.unused()),
        };
        if moves.len() > 1 {
            edit += &format!(", and {} more", moves.len() - 1);
        }
        // Moves that go alone are those whose risk is least well known.
        let chance = if first.is_solo { chance / 2.0 } else { chance };
        Some(Candidate { document, step: stage.step(), edit, chance })
    }

    fn learn(&mut self, proposal: &Proposal, outcome: Outcome) {
        let fails = outcome == Outcome::Fails;
        if let Some(step) = &proposal.step {
            self.trust.observe(step.chance, step.stage.is_safe(), fails);
            self.record(&proposal.candidate, step, outcome);
        } else if let Some(before) = self.trust.settle(fails) {
            *self = before;
        }
    }

    fn record(&mut self, candidate: &Candidate, step: &Step, outcome: Outcome) {
        let Step { stage, moves, .. } = step;
        let (document, memory) = (&self.document, &mut self.memory);
        if *stage == Stage::Retest {
            memory.vain_retests = if outcome == Outcome::Fails { 0 } else { memory.vain_retests + 1 };
        }
        match (outcome, &moves[..]) {
            (Outcome::Fails, _) => {
                // A retest that succeeds shows that the parts depend on each other, whatever the format.
                let is_coupled = document.coupling() != Coupling::None || *stage == Stage::Retest;
                memory.accept(moves, stage.keeps_meaning(), is_coupled);
                if *stage == Stage::Categories {
                    sweeps::reopen(memory);
                }
                if *stage == Stage::Uses {
                    sweeps::keep_unused(&candidate.document, memory, self.strategy);
                }
                self.document = candidate.document.clone();
            }
            (_, [only]) => {
                memory.settle(document, only, Some(outcome));
                if let (Stage::Categories, Action::Edit(_, ops)) = (stage, &only.action) {
                    memory.suspect(document, only.class, sweeps::members(document, ops), outcome);
                }
            }
            _ => {
                if !memory.suspect(
                    document,
                    moves[0].class,
                    moves.iter().map(|next| (next.key, next.risk)).collect(),
                    outcome,
                ) {
                    memory.settle(document, &moves[0], Some(outcome));
                }
            }
        }
    }
}
