//! What a run must print to have the input's failure, and how other runs correct that.

use serde::{Deserialize, Serialize};

use super::evidence::Evidence;
use super::symptom::Symptom;
use crate::judge::Exit;
use crate::judge::signal;
use crate::messages::{Message, Severity, decisive};

/// Of an input with more messages, those near the start and the end are remembered.
const MOST_AT_AN_END: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature {
    pub(super) exit: Exit,
    /// What the input printed, in order, less the noise.
    symptoms: Vec<Symptom>,
    /// What the input printed, and so did a run without the failure.
    noise: Vec<Symptom>,
    /// The first run's messages, until a second has been compared with them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    first_run: Vec<Message>,
}

impl Signature {
    pub fn of(evidence: &Evidence<'_>) -> Self {
        let first_run = telling(evidence);
        let symptoms = first_run.iter().map(|message| Symptom::of(message, &evidence.origin)).collect();
        Self { exit: evidence.seen.exit, symptoms, noise: Vec::new(), first_run }
    }

    /// The symptom that ended the run on the input.
    pub(super) fn wanted(&self) -> Option<&Symptom> {
        Some(&self.symptoms[decisive(self.symptoms.iter().map(|symptom| symptom.severity))?])
    }

    pub(super) fn is_crash(&self) -> bool {
        signal::of_exit(self.exit).is_some_and(signal::is_crash)
            || self.wanted().is_some_and(|it| it.severity == Severity::Crash)
    }

    pub fn covers(&self, evidence: &Evidence<'_>) -> bool {
        if self.exit != evidence.seen.exit {
            return false;
        }
        let origin = &evidence.origin;
        let messages = self.without_noise(evidence);
        let ending = decisive(messages.iter().map(|message| message.severity)).map(|at| &messages[at]);
        let Some((wanted, ending)) = self.wanted().zip(ending) else {
            return self.symptoms.is_empty() && messages.is_empty();
        };
        let is_printed = |symptom: &Symptom| messages.iter().any(|message| symptom.covers(message, origin));
        let is_known = |message: &Message| self.symptoms.iter().any(|symptom| symptom.covers(message, origin));
        wanted.covers(ending, origin)
            && match (wanted.severity, &self.symptoms[..]) {
                (Severity::Crash | Severity::Recoverable, _) => true,
                // The last line may be one that any failure ends with, so the one before it counts too.
                (Severity::Remark, [.., before, _]) => is_printed(before),
                // The input went on after the message, so it may be harmless. Nothing new may end the run.
                (_, [.., last]) if last != wanted => messages.last().is_some_and(is_known),
                _ => true,
            }
    }

    /// Returns true if `message`, which is one of those in `evidence`, is the one that ended the run on the input.
    pub fn is_wanted(&self, message: &Message, evidence: &Evidence<'_>) -> bool {
        self.wanted().is_some_and(|wanted| wanted.covers(message, &evidence.origin))
    }

    /// Returns true if `message` is of the same kind as that one, whatever its details.
    pub fn is_like_wanted(&self, message: &Message) -> bool {
        self.wanted().is_some_and(|wanted| wanted.resembles(message))
    }

    pub fn resembles(&self, evidence: &Evidence<'_>) -> bool {
        self.exit == evidence.seen.exit && evidence.messages.iter().any(|message| self.is_like_wanted(message))
    }

    /// What differs between two runs on the input is noise.
    pub fn compare(&mut self, evidence: &Evidence<'_>) -> bool {
        let first_run = std::mem::take(&mut self.first_run);
        let messages = self.without_noise(evidence);
        if self.exit != evidence.seen.exit || messages.len() != self.symptoms.len() {
            return self.covers(evidence);
        }
        let mut merged = Vec::new();
        for (at, (symptom, message)) in self.symptoms.iter().zip(&messages).enumerate() {
            match symptom.merged(message, first_run.get(at), &evidence.origin) {
                Some(symptom) => merged.push(symptom),
                None if Some(symptom) == self.wanted() => return false,
                None => {}
            }
        }
        self.symptoms = merged;
        true
    }

    /// What a run without the failure prints too is noise. Says whether the rules became looser.
    pub fn discount(&mut self, evidence: &Evidence<'_>) -> bool {
        let is_signal = signal::of_exit(self.exit).is_some();
        if self.symptoms.len() < if is_signal { 1 } else { 2 } {
            return false;
        }
        let printed = || evidence.on_stderr().iter().chain(evidence.on_stdout());
        let is_printed = |symptom: &Symptom| printed().any(|message| symptom.covers(message, &evidence.origin));
        let (noise, rest): (Vec<Symptom>, Vec<Symptom>) = self.symptoms.iter().cloned().partition(is_printed);
        // An empty document that fails may well show the failure itself, and a mere remark is then no substitute.
        let highest = |symptoms: &[Symptom]| symptoms.iter().map(|symptom| symptom.severity).max();
        let is_replaced = evidence.seen.is_clean() || highest(&rest) >= highest(&noise).min(Some(Severity::Error));
        if noise.is_empty() || !is_replaced || (rest.is_empty() && !is_signal) {
            return false;
        }
        let required = |rules: &Self| (rules.wanted().cloned(), rules.symptoms.iter().rev().nth(1).cloned());
        let (wanted, before_last) = required(self);
        self.noise.extend(noise);
        self.symptoms = rest;
        self.first_run.clear();
        let is_remark = wanted.as_ref().is_some_and(|wanted| wanted.severity == Severity::Remark);
        required(self).0 != wanted || (is_remark && required(self).1 != before_last)
    }

    fn without_noise(&self, evidence: &Evidence<'_>) -> Vec<Message> {
        let mut messages = telling(evidence);
        let is_among = |all: &[Symptom], message: &Message| all.iter().any(|it| it.covers(message, &evidence.origin));
        // A wide pattern of noise may cover a message of the failure too.
        messages.retain(|message| !is_among(&self.noise, message) || is_among(&self.symptoms, message));
        messages
    }
}

/// The messages that may say what went wrong, and no more than can be compared quickly.
fn telling(evidence: &Evidence<'_>) -> Vec<Message> {
    let messages = &evidence.messages;
    let ending = decisive(messages.iter().map(|message| message.severity));
    let is_near_an_end = |at: usize| at < MOST_AT_AN_END || at + MOST_AT_AN_END >= messages.len() || Some(at) == ending;
    // Parsers print the line of the document at which they stopped.
    let is_excerpt = |message: &Message| {
        let line = &message.fault.text;
        message.severity == Severity::Remark
            && messages.len() > 1
            && (line.starts_with('<') || evidence.origin.contains(line))
    };
    let near = messages.iter().enumerate().filter(|&(at, _)| is_near_an_end(at));
    near.map(|(_, message)| message).filter(|message| !is_excerpt(message)).cloned().collect()
}
