//! Makes sure, as far as the limits allow, that the input fails and that an empty document does not.

use super::isolate::Good;
use super::{Findings, Step};
use crate::session::{Ending, Event, Halt, Purpose, Question, Session};
use crate::{Error, Outcome, languages};

/// How often the input is tried before it counts as not failing.
const INPUT_TRIES: usize = 20;

pub(super) struct Check;

impl Step for Check {
    fn run(&self, session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
        findings.good = Good::parse(session)?;
        let checked = check_all(session, findings);
        match checked {
            Err(Halt::Error(error)) => return Err(Halt::Error(error)),
            Err(Halt::Ending(Ending::Cancelled)) => return Err(Halt::Error(Error::Cancelled)),
            _ if session.input().runs.hits == 0 => {
                return Err(Halt::Error(Error::NotReproduced { output: session.input().run.output.clone() }));
            }
            _ => {}
        }
        findings.is_reproduced = true;
        session.emit(Event::Reproduced);
        session.best().faults().iter().for_each(|fault| session.notice(fault));
        session.forget_verdicts();
        checked
    }
}

fn check_all(session: &mut Session<'_>, findings: &mut Findings) -> Result<(), Halt> {
    let is_guessed = run_until_it_fails(session)?;
    if session.input().runs.hits == 0 {
        return Ok(());
    }
    check_empty_document(session, is_guessed)?;
    if session.settings.is_packed {
        check_packing(session)?;
    }
    findings.good.as_mut().map_or(Ok(()), |good| good.check(session))
}

/// Says whether the oracle has guessed what the failure is.
fn run_until_it_fails(session: &mut Session<'_>) -> Result<bool, Halt> {
    let tries = INPUT_TRIES.max(session.settings.repeat.unwrap_or(0));
    let mut is_guessed = false;
    while session.input().runs.hits == 0 && session.input().runs.runs < tries {
        if session.input().runs.runs == 1 {
            session.notice(&format!(
                "The input did not show the failure. It gets up to {tries} runs, in case that comes and goes."
            ));
        }
        is_guessed = session.run_input()?.shown.guessed;
    }
    // A second run shows whether the failure is steady. With few runs allowed, the empty document comes first.
    if session.input().runs.runs == 1 && session.settings.repeat.is_none() && session.has_spare_run() {
        session.run_input()?;
    }
    Ok(is_guessed)
}

fn check_empty_document(session: &mut Session<'_>, is_guessed: bool) -> Result<(), Halt> {
    let plainest = session.input().case.emptied();
    let of_its_kind = languages::emptied_of_its_kind(session.best());
    loop {
        session.measure_flakiness()?;
        session.follow_clue();
        if plainest == session.input().case {
            return Ok(());
        }
        let mut verdict = session.ask_of_empty(&of_its_kind)?;
        // The root element alone may be the bug.
        if verdict.outcome == Outcome::Fails && of_its_kind != plainest {
            verdict = session.ask_of_empty(&plainest)?;
        }
        if verdict.outcome != Outcome::Fails {
            return Ok(());
        } else if !is_guessed || !finds_other_failure(session)? {
            return Err(Halt::Error(Error::AcceptsAnything { output: verdict.output }));
        }
    }
}

/// The runs so far may all have missed a flaky failure, and been taken for a script's yes.
fn finds_other_failure(session: &mut Session<'_>) -> Result<bool, Halt> {
    session.notice(&format!(
        "An empty document gives the same result. The input gets up to {INPUT_TRIES} runs, in case its failure comes and goes."
    ));
    while session.input().runs.runs < INPUT_TRIES {
        match session.run_input() {
            Ok(verdict) if verdict.shown.supersedes => return Ok(true),
            Ok(_) => {}
            Err(halt) if halt.is_limit() => break,
            Err(halt) => return Err(halt),
        }
    }
    Ok(false)
}

/// Every candidate is packed anew, so a failure that lies in the user's own packing would show in none.
fn check_packing(session: &mut Session<'_>) -> Result<(), Halt> {
    let parts = session.input().case.clone();
    let verdict = session.ask(Question::new(&parts, Purpose::Candidate, "checking the input", "pack it anew"))?;
    if verdict.outcome == Outcome::Fails {
        return Ok(());
    }
    Err(Halt::invalid(
        "the archive fails, but not once its parts are packed anew. So the failure lies in the archive's own \
         structure, such as two entries of one name, which xmlmin cannot reduce",
    ))
}
