//! The state of a search, and what it does in turn: propose a candidate, and learn from its outcome.

use super::detour::Detour;
use super::grouping::Offer;
use super::outline::{Survey, libraries};
use super::schedule::{Choice, Scheduled};
use super::tuning::SOLO_DOUBT;
use super::unverified::UnverifiedEdits;
use super::{Action, Candidate, Context, Effect, Knowledge, Move, Outline, Pass, Plan, Price, Stage, Stop, Tester};
use super::{Traced, describe, lookahead, schedule};
use crate::document::{Care, Document};
use crate::edit::Op;
use crate::messages::Message;
use crate::syntax::{Coupling, Space, Spaces};
use crate::{Cancel, Outcome};

/// Searches from `document`, which is known to reproduce the failure.
pub(crate) fn search(document: Document, plan: &Plan, tester: &mut dyn Tester) -> Result<(), Stop> {
    let survey = &Survey::new(&document);
    let knowledge = Knowledge::new(plan, tester.strictness());
    let mut search = Search { document, knowledge, unverified: UnverifiedEdits::default(), detour: None, plan, survey };
    loop {
        search.follow_trace(tester)?;
        let proposal = search.propose();
        // If the search has been stopped meanwhile, the proposal means nothing.
        tester.check_time()?;
        let Some(mut proposal) = proposal else {
            tester.note_needs(search.knowledge.needs(&search.document));
            return Ok(());
        };
        let outcome = if search.would_end_with(&proposal) {
            tester.test_last(&proposal.candidate)?
        } else {
            let ahead = lookahead::likely_next(&search, &proposal, tester);
            tester.test(&proposal.candidate, &ahead)?
        };
        if let (Outcome::FailsOtherwise, Some(chosen)) = (outcome, &mut proposal.chosen) {
            chosen.complaint = tester.complaint(&proposal.candidate.document);
        }
        search.learn(&proposal, outcome);
    }
}

/// The whole state of a search, so that a copy can look ahead.
#[derive(Clone)]
pub(super) struct Search<'a> {
    document: Document,
    knowledge: Knowledge,
    pub unverified: UnverifiedEdits<'a>,
    detour: Option<Detour<'a>>,
    plan: &'a Plan,
    survey: &'a Survey,
}

pub(super) struct Proposal {
    pub candidate: Candidate,
    /// `None` for a run on the unverified edits alone.
    chosen: Option<Chosen>,
}

/// The moves of one run.
struct Chosen {
    /// The pass of the first move. The others are of the same stage.
    pass: &'static dyn Pass,
    offer: Offer,
    /// What the program printed, once the run has failed otherwise.
    complaint: Vec<Message>,
}

impl Search<'_> {
    /// A trace may start only from a document that is known to reproduce the failure.
    fn follow_trace(&mut self, tester: &mut dyn Tester) -> Result<(), Stop> {
        if self.detour.is_some() || self.unverified.pending().is_some() {
            return Ok(());
        }
        let is_early = !self.knowledge.libraries_are_released() && libraries::have_callers(&self.document);
        let Some(Traced { smaller, facts, values }) = tester.trace(&self.document, is_early)? else { return Ok(()) };
        self.knowledge.values = values.into();
        if let Some(facts) = facts {
            self.knowledge.facts = facts.into();
        }
        if let Some(document) = smaller {
            self.document = document;
            self.knowledge.note_change();
            self.knowledge.note_disturbance();
        }
        Ok(())
    }

    pub fn propose(&mut self) -> Option<Proposal> {
        loop {
            let is_over = self.detour.as_ref().is_some_and(Detour::is_out_of_runs);
            let proposal = if is_over { None } else { self.propose_within_detour() };
            match self.detour.take_if(|_| proposal.is_none()) {
                Some(lost) => *self = lost.give_up(),
                None => return proposal,
            }
        }
    }

    /// Whether the proposal only checks earlier edits, and no move is left after them.
    fn would_end_with(&self, proposal: &Proposal) -> bool {
        if proposal.chosen.is_some() {
            return false;
        }
        let mut after = self.clone();
        after.learn(proposal, Outcome::Fails);
        after.propose().is_none()
    }

    fn propose_within_detour(&mut self) -> Option<Proposal> {
        while !self.unverified.need_a_run()
            && let Some((mut candidate, chosen)) = self.next_choice()
        {
            if chosen.pass.spec().effect.needs_no_run(chosen.offer.chance) && self.unverified.may_take_more() {
                self.unverified = self.unverified.with_edit(self, chosen.offer.chance);
                self.record(&candidate, &chosen, Outcome::Fails);
                continue;
            }
            if let Some((edits, chance)) = self.unverified.pending() {
                candidate.edit += &format!(", after {edits} unverified");
                candidate.chance *= chance;
            }
            return Some(Proposal { candidate, chosen: Some(chosen) });
        }
        let (edits, chance) = self.unverified.pending()?;
        let (document, edit) = (self.document.clone(), format!("{edits} unverified"));
        Some(Proposal { candidate: Candidate { document, step: "checking earlier edits", edit, chance }, chosen: None })
    }

    pub fn learn(&mut self, proposal: &Proposal, outcome: Outcome) {
        let size = proposal.candidate.document.size();
        let opens_detour = outcome == Outcome::Fails && size > self.document.size() && self.detour.is_none();
        let detour = opens_detour.then(|| {
            let mut fallback = self.clone();
            fallback.learn_within_detour(proposal, Outcome::Passes);
            Detour::new(fallback, self.document.size())
        });
        self.learn_within_detour(proposal, outcome);
        self.detour.iter_mut().for_each(Detour::count_run);
        self.detour.take_if(|detour| outcome == Outcome::Fails && detour.is_won_by(size));
        self.detour = self.detour.take().or(detour);
    }

    fn learn_within_detour(&mut self, proposal: &Proposal, outcome: Outcome) {
        let Some(chosen) = &proposal.chosen else {
            if let Some(earlier) = self.unverified.verify(outcome) {
                *self = earlier;
            }
            return;
        };
        if chosen.pass.spec().effect.needs_no_run(chosen.offer.chance) {
            self.unverified.observe_suspect(outcome);
        }
        self.unverified.observe(chosen.offer.chance, outcome);
        self.record(&proposal.candidate, chosen, outcome);
    }

    fn next_choice(&mut self) -> Option<(Candidate, Chosen)> {
        while !Cancel::is_heeded_now() {
            let document = self.document.clone();
            let outline = Outline::new(&document, &self.knowledge, self.plan, self.survey);
            let scheduled = schedule::next(&Context::new(&outline, &self.knowledge, self.plan));
            let (has_deferred_libraries, has_assumptions) = (outline.has_deferred_libraries(), outline.has_assumptions);
            drop(outline);
            let Some(Scheduled { choice, sizes, .. }) = scheduled else {
                if self.document.unpin() {
                    continue;
                } else if has_deferred_libraries {
                    self.knowledge.release_libraries();
                    continue;
                } else if has_assumptions {
                    self.knowledge.doubt_that_code_runs();
                    continue;
                }
                return None;
            };
            self.knowledge.remember_sizes(sizes);
            let (pass, mut offer) = match choice {
                Choice::Try { pass, offer } => (pass, offer),
                Choice::Reject(culprit) => {
                    self.knowledge.reject(&document, &culprit, None);
                    continue;
                }
            };
            // Finding out what cannot even be built costs no run.
            while !offer.moves.is_empty() && !Cancel::is_heeded_now() {
                if let Some(candidate) = self.candidate(pass, &offer) {
                    return Some((candidate, Chosen { pass, offer, complaint: Vec::new() }));
                }
                if let [only] = &offer.moves[..] {
                    self.knowledge.block(only.key);
                }
                offer.moves.truncate(offer.moves.len() / 2);
            }
        }
        None
    }

    /// `None` if the moves give no valid document, or one that is no step forward.
    fn candidate(&self, pass: &dyn Pass, offer: &Offer) -> Option<Candidate> {
        let (spec, first) = (pass.spec(), offer.moves.first()?);
        let mut collected =
            if spec.effect.takes_unused_definitions() { self.knowledge.collected_spaces() } else { Spaces::default() };
        let mut ops = Vec::with_capacity(offer.moves.len());
        for next in &offer.moves {
            match &next.action {
                Action::Remove => ops.push(Op::Remove(next.id)),
                Action::Edit(_, more) => ops.extend_from_slice(more),
                Action::Collect(space) => collected = collected.with(*space),
            }
        }
        let care = if spec.effect == Effect::RemovesBlindly { Care::Syntax } else { Care::References(collected) };
        let is_hoist = !self.plan.is_thorough && ops.iter().any(|op| matches!(op, Op::Hoist(..) | Op::Lift(..)));
        let is_hoist = is_hoist && !spec.stage.is_observed && self.knowledge.assumes_that_code_runs();
        let document = self.document.edit(&ops, care).filter(|edited| match spec.effect {
            // Detours do not nest, and one starts only from a case that has been seen to reproduce.
            Effect::MayGrow if self.detour.is_none() && self.unverified.pending().is_none() => true,
            Effect::Normalizes => edited.is_simpler_than(&self.document),
            // What a hoist keeps is needed, and would stop at a name whose declaration has stayed behind.
            _ if is_hoist && edited.has_lost_a_declaration(&self.document) => false,
            _ => edited.size() < self.document.size(),
        })?;
        let chance = if first.is_solo { offer.chance * SOLO_DOUBT } else { offer.chance };
        Some(Candidate { document, step: spec.step, edit: self.words_for(&offer.moves), chance })
    }

    fn words_for(&self, moves: &[Move]) -> String {
        let first = &moves[0];
        let words = match &first.action {
            Action::Remove => format!("remove {}", describe(&self.document, first.id)),
            Action::Edit(words, _) if first.id.node == 0 => (*words).to_owned(),
            Action::Edit(words, _) => format!("{words} {}", describe(&self.document, first.id)),
            Action::Collect(space) => format!("remove {}", space.unused()),
        };
        if moves.len() > 1 { format!("{words}, and {} more", moves.len() - 1) } else { words }
    }

    fn record(&mut self, candidate: &Candidate, chosen: &Chosen, outcome: Outcome) {
        let (spec, moves) = (chosen.pass.spec(), &chosen.offer.moves[..]);
        let (document, knowledge) = (&self.document, &mut self.knowledge);
        let saved = document.size().bytes.saturating_sub(candidate.document.size().bytes);
        knowledge.count_yield(
            spec.stage,
            document[moves[0].id].kind,
            if outcome == Outcome::Fails { saved } else { 0 },
        );
        // The moves that a complaint names wait from now on, and the others are tried again without them.
        let is_explained =
            outcome == Outcome::FailsOtherwise && knowledge.hear_complaint(document, moves, &chosen.complaint);
        if outcome == Outcome::FailsOtherwise {
            knowledge.note_breaking(moves[0].class);
        }
        match (outcome, moves) {
            (Outcome::Fails, _) => {
                // A second try that succeeds shows that the parts depend on each other, whatever the format.
                let is_coupled = document.coupling() != Coupling::None || spec.stage.price == Price::Owed;
                knowledge.accept(moves);
                if spec.effect == Effect::KeepsMeaning {
                    knowledge.hand_on_needs(document, moves);
                }
                // With only the root known to be needed, unwrapping would go on by one level a run.
                let id = moves[0].id;
                if spec.stage == Stage::UNWRAP && moves.len() == 1 && document[id].parent == 0 {
                    knowledge.renew_hope_of_pruning(id.file);
                }
                if referring_parts(&candidate.document) < referring_parts(document) {
                    knowledge.note_unlinking();
                }
                if !spec.effect.leaves_needs_alone() {
                    knowledge.note_change();
                    if is_coupled {
                        knowledge.note_disturbance();
                    }
                }
                self.document = candidate.document.clone();
            }
            (_, [only]) => knowledge.reject(document, only, Some(outcome)),
            _ if is_explained => {}
            _ => {
                let risks = moves.iter().map(|next| (next.key, next.risk)).collect();
                if !knowledge.suspect(document, moves[0].class, risks, outcome) {
                    knowledge.reject(document, &moves[0], Some(outcome));
                }
            }
        }
        self.knowledge.count_run(spec.stage, moves[0].id.file, outcome);
        chosen.pass.learn(moves, outcome, &self.document, &mut self.knowledge);
    }
}

/// How many parts of a document can refer to others.
fn referring_parts(document: &Document) -> usize {
    let definitions = document.sources().flat_map(|(_, source)| &source.tree.definitions);
    definitions.filter(|it| it.symbol.space != Space::Prefix).count()
        + document.ids().filter(|&id| document[id].kind.is_code()).count()
}
