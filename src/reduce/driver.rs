//! Checks the input, cuts the main file by line, and confirms the result.

use std::time::Instant;

use super::{Ending, Event, Reducer, Reduction, Tally, Test};
use crate::{Case, Error, Format, Oracle, Outcome, Purpose, Trial, Verdict};

pub(super) fn run(reducer: Reducer<'_>, oracle: &dyn Oracle) -> Result<Reduction, Error> {
    let Reducer { input, settings, listener } = reducer;
    let listener = std::cell::RefCell::new(listener);
    let mut tally = Tally::default();
    let mut test = |case: &Case, purpose: Purpose| -> Result<Verdict, Error> {
        let began = Instant::now();
        let verdict = oracle.test(case, &Trial { purpose, worker: 0, cancel: &settings.cancel });
        if settings.cancel.is_cancelled() {
            return Ok(Verdict::new(Outcome::Passes));
        }
        let verdict = verdict.map_err(Error::Oracle)?;
        if !verdict.replayed {
            tally.count(verdict.outcome);
        }
        let (step, edit, duration) = ("removing lines", "remove lines", began.elapsed());
        listener.borrow_mut()(Event::Tested(Test { purpose, step, edit, case, verdict: &verdict, duration, tally }));
        Ok(verdict)
    };
    let with =
        |bytes: Vec<u8>| input.files()[1..].iter().cloned().fold(Case::new(input.main().with_bytes(bytes)), Case::with);
    let first = test(&input, Purpose::Input)?;
    if first.outcome != Outcome::Fails {
        return Err(Error::NotReproduced { output: first.output });
    }
    test(&input, Purpose::Input)?;
    let empty: &[u8] = match input.main().format() {
        Format::Xslt => br#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>"#,
        _ => b"<a/>",
    };
    let verdict = test(&with(empty.to_vec()), Purpose::Empty)?;
    if verdict.outcome == Outcome::Fails {
        return Err(Error::AcceptsAnything { output: verdict.output });
    }
    listener.borrow_mut()(Event::Reproduced);
    let mut lines: Vec<&[u8]> = input.main().bytes().split_inclusive(|&byte| byte == b'\n').collect();
    let mut width = lines.len() / 2;
    while width > 0 && !settings.cancel.is_cancelled() {
        let mut at = 0;
        while at < lines.len() && !settings.cancel.is_cancelled() {
            let rest = [&lines[..at], &lines[lines.len().min(at + width)..]].concat();
            let case = with(rest.concat());
            if test(&case, Purpose::Candidate)?.outcome == Outcome::Fails {
                lines = rest;
                listener.borrow_mut()(Event::Improved(&case));
            } else {
                at += width;
            }
        }
        width /= 2;
    }
    let case = with(lines.concat());
    let output = test(&case, Purpose::Confirm)?.output;
    let ending = if settings.cancel.is_cancelled() { Ending::Cancelled } else { Ending::Finished };
    Ok(Reduction { case, output, ending, tally, failure_rate: None, survivors: Vec::new() })
}
