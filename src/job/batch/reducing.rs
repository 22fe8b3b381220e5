//! Reduces the smallest file of each group, and merges the groups whose results show the same thing.

use std::fs;
use std::path::{Path, PathBuf};

use super::folder::Entry;
use super::groups::{Found, Group, Input, Sorted};
use super::{Work, in_parallel, sorting};
use crate::job::writing::json;
use crate::job::{JobError, Report, Status, Update};
use crate::judge::{Failure, Finding};
use crate::{Case, Cause, Ending};

/// A group is given up once so many of its files have not failed a second time.
const MOST_MISSES: usize = 3;
/// One file gives up at most this many bugs.
const MOST_BUGS_OF_ONE_FILE: usize = 10;
/// A job needs this many runs to check its input and an empty document.
const FEWEST_RUNS: usize = 3;

/// What has come of one group's job.
enum Reduced {
    /// With the result, and the file without its trigger if that may have another bug.
    Bug(Box<Entry>, Case, Option<Case>),
    /// Words that follow the file's name, and whether they hold for every file of the group.
    Refused(String, bool),
    NotStarted,
}

/// Goes on until no group waits, or the budget is used up. The record is saved after each round.
pub(super) fn reduce_all(work: &Work<'_>, sorted: &mut Sorted) -> Result<(), JobError> {
    let mut results: Vec<(usize, Case)> = Vec::new();
    save_record(work, sorted)?;
    while !sorted.waiting.is_empty() && work.budget.stop().is_none() {
        sorted.waiting.sort_by_key(|group| std::cmp::Reverse(group.inputs.len()));
        let groups = numbered(work, sorted);
        work.advance(|headway| headway.groups += groups.len());
        let at_once = work.jobs().min(groups.len());
        let reduce_group = |(): &mut (), (number, group): &(usize, Group)| {
            let reduced = reduce(work, *number, group, at_once);
            work.advance(|headway| headway.reduced += 1);
            reduced
        };
        let outcomes = in_parallel(&groups, at_once, reduce_group)?;
        let mut next_inputs = Vec::new();
        for ((number, mut group), outcome) in groups.into_iter().zip(outcomes) {
            match outcome {
                Reduced::NotStarted => sorted.waiting.push(group),
                Reduced::Refused(reason, is_for_all) => {
                    group.misses += 1;
                    let count = if is_for_all || group.misses == MOST_MISSES { group.inputs.len() } else { 1 };
                    sorted.set_aside.extend(group.inputs.drain(..count).map(|input| (input.path, reason.clone())));
                    sorted.waiting.extend((!group.inputs.is_empty()).then_some(group));
                }
                Reduced::Bug(entry, result, next) => {
                    let first = group.inputs[0].clone();
                    let number = take_in(work, sorted, &results, *entry, &result, group)?.unwrap_or(number);
                    results.push((number, result));
                    let earlier_bugs = [&first.earlier_bugs[..], &[number]].concat();
                    next_inputs.extend(next.map(|edited| Input { edited: Some(edited), earlier_bugs, ..first }));
                }
            }
        }
        save_record(work, sorted)?;
        add_further_failures(work, sorted, &next_inputs)?;
    }
    Ok(())
}

/// Takes the waiting groups, each with the number of its folder. A reduction that was stopped keeps its own.
fn numbered(work: &Work<'_>, sorted: &mut Sorted) -> Vec<(usize, Group)> {
    let mut stopped: Vec<&Entry> = work.folder.entries.iter().filter(|entry| entry.unfinished.is_some()).collect();
    stopped.retain(|entry| sorted.bugs.iter().all(|bug| bug.entry.number != entry.number));
    let is_listed = |number: usize| work.folder.entries.iter().any(|entry| entry.number == number);
    let mut free = (1..).filter(|&number| !is_listed(number) && work.folder.of_bug(number).symlink_metadata().is_err());
    let with_number = |group: Group| {
        let own = stopped.iter().position(|entry| entry.unfinished.as_ref() == Some(&group.inputs[0].digest));
        (own.map(|at| stopped.remove(at).number).or_else(|| free.next()).unwrap_or_default(), group)
    };
    std::mem::take(&mut sorted.waiting).into_iter().map(with_number).collect()
}

fn reduce(work: &Work<'_>, number: usize, group: &Group, at_once: usize) -> Result<Reduced, JobError> {
    let Some(runs) = work.budget.set_aside(at_once) else { return Ok(Reduced::NotStarted) };
    if runs < FEWEST_RUNS {
        work.budget.settle(runs, 0);
        work.budget.note_shortage();
        return Ok(Reduced::NotStarted);
    }
    let (folder, input) = (work.folder.of_bug(number), &group.inputs[0]);
    let is_new = !folder.exists();
    if is_new {
        work.folder.mode.create_folder(&folder).map_err(|cause| JobError::io("write", &folder, &cause))?;
    }
    let mut job = work.job_for(input, folder.clone(), at_once);
    let within = |path: &PathBuf| folder.join(path.file_name().unwrap_or_default());
    job.reports =
        if job.reports.is_empty() { vec![folder.join("report.md")] } else { job.reports.iter().map(within).collect() };
    job.wpt = job.wpt.as_ref().map(within);
    job.running.jobs = Some(work.jobs() / at_once);
    (job.max_tests, job.max_time) = (job.max_tests.map(|_| runs), work.budget.time_left());
    job.resume = work.batch.job.resume && !is_new;
    let ended = job.run(|update| {
        if matches!(update, Update::Tested(_)) {
            work.tell(update);
        }
    });
    work.budget.settle(runs, ended.as_ref().map_or_else(|error| error.report.tally, |report| report.tally).total());
    match ended {
        Ok(report) => as_bug(work, number, group, report),
        Err(error) => {
            // Only a folder with nothing in it goes.
            let _ = fs::remove_dir(&folder);
            let was_cut_short = error.report.tally.total() >= runs;
            if was_cut_short {
                work.budget.note_shortage();
            }
            Ok(match error.status {
                _ if was_cut_short || work.budget.cancel().is_cancelled() => Reduced::NotStarted,
                Status::AcceptsAnything => {
                    Reduced::Refused(format!("fails as an empty document does: {}", group.failure), true)
                }
                Status::NotReproduced => {
                    Reduced::Refused(format!("failed once, but not when it was run again: {}", group.failure), false)
                }
                _ => Reduced::Refused(format!("fails, but cannot be reduced: {error}"), false),
            })
        }
    }
}

fn as_bug(work: &Work<'_>, number: usize, group: &Group, mut report: Report) -> Result<Reduced, JobError> {
    let (folder, input) = (&work.folder, &group.inputs[0]);
    folder.write(&folder.of_bug(number).join("summary.json"), &report.to_json())?;
    if report.ending == Some(Ending::TestLimit) {
        work.budget.note_shortage();
    }
    let trigger = report.trigger.as_ref().or(report.cause.as_ref()).filter(|_| report.anonymous.is_none());
    let masked = |text: &str| report.credentials.masked(text);
    let (signature, failure) = match &report.anonymous {
        Some(anonymous) => (anonymous.signature.as_deref(), anonymous.failure.clone()),
        None => (report.signature.as_deref(), Some(group.failure.clone())),
    };
    let output = report.output.as_deref().unwrap_or(&folder.path);
    let entry = Entry {
        number,
        failures: Vec::from_iter(failure),
        title: report.headline.clone().unwrap_or_else(|| "(not anonymous, so there is no report)".to_owned()),
        signature: signature.map(masked),
        trigger: trigger.map(|trigger| json::trigger(trigger, &masked)),
        hallmark: trigger.filter(|_| group.failure.is_difference).and_then(hallmark),
        output: output.strip_prefix(&folder.path).unwrap_or(output).to_owned(),
        files: Default::default(),
        earlier_bugs: input.earlier_bugs.clone(),
        unfinished: report.state.is_some().then(|| input.digest.clone()),
    };
    let next = report.delivered.take().and_then(|(reduction, _)| reduction.next_input);
    let result = report.result.ok_or_else(|| JobError::usage("a job has ended with no result"))?;
    Ok(Reduced::Bug(entry.into(), result, next))
}

/// The start of a trigger that is an element, an attribute or a call: `<em`, `rowspan=` or `last(`.
fn hallmark(trigger: &Cause) -> Option<String> {
    regex!(START, r"^<[\w.:-]+|^[\w.:-]+[=(]");
    // Any stylesheet has the common instructions.
    START.find(&trigger.text).map(|start| start.as_str().to_owned()).filter(|start| !start.starts_with("<xsl:"))
}

/// Makes a new bug of a group, or adds the group to a bug that shows the same thing. Gives the number of that bug.
fn take_in(
    work: &Work<'_>,
    sorted: &mut Sorted,
    results: &[(usize, Case)],
    entry: Entry,
    result: &Case,
    mut group: Group,
) -> Result<Option<usize>, JobError> {
    // Two bugs may make the outputs differ in the same way, and then their triggers tell them apart.
    let others: Vec<Input> = group.inputs.extract_if(1.., |input| !input.may_have(entry.hallmark.as_deref())).collect();
    sorted.waiting.extend((!others.is_empty()).then(|| Group { inputs: others, ..group.clone() }));

    let bytes = |case: &Case| case.files().iter().map(|file| file.bytes().to_vec()).collect::<Vec<_>>();
    let has_result = |number: usize| results.iter().any(|(of, other)| *of == number && bytes(other) == bytes(result));
    let is_same =
        |bug: &&mut Found| has_result(bug.entry.number) || has_same_trigger(&bug.entry, &entry, &group.failure);
    let Some(bug) = sorted.bugs.iter_mut().find(is_same).filter(|_| entry.unfinished.is_none()) else {
        sorted.bugs.push(Found { entry, inputs: group.inputs, is_known: false });
        return Ok(None);
    };
    remove_folder(&work.folder.of_bug(entry.number))?;
    bug.entry.failures.extend(entry.failures);
    bug.inputs.extend(group.inputs.into_iter().filter(|input| input.edited.is_none()));
    Ok(Some(bug.entry.number))
}

/// Returns true if the same part sets off both, and they are differences or fail on the same line of the program.
fn has_same_trigger(known: &Entry, new: &Entry, failure: &Failure) -> bool {
    if failure.is_difference {
        return new.hallmark.is_some() && known.hallmark == new.hallmark;
    }
    let name = |entry: &Entry| Some(crate::cause::words(entry.trigger.as_ref()?["text"].as_str()?).next()?.to_owned());
    name(new).is_some() && name(known) == name(new) && known.failures.iter().any(|it| it.is_at_same_line(failure))
}

/// The folder was made by this batch, or by one that was stopped while it wrote there.
fn remove_folder(folder: &Path) -> Result<(), JobError> {
    fs::remove_dir_all(folder).map_err(|cause| JobError::io("remove", folder, &cause))
}

/// Runs the files that have lost their triggers, and adds a group for each new failure that they then meet.
fn add_further_failures(work: &Work<'_>, sorted: &mut Sorted, inputs: &[Input]) -> Result<(), JobError> {
    let examine = |(): &mut (), input: &Input| sorting::examine(work, input.clone(), &mut None);
    for (input, finding) in in_parallel(inputs, work.jobs(), examine)? {
        let Finding::Fails(mut failures) = finding else { continue };
        let failure = failures.swap_remove(0);
        // An error with no place in the program is most likely its complaint about the edit.
        let is_a_bug = failure.has_place() || failure.is_difference;
        if is_a_bug && !sorted.has(&failure) && input.earlier_bugs.len() < MOST_BUGS_OF_ONE_FILE {
            sorted.add(failure, input);
        }
    }
    Ok(())
}

fn save_record(work: &Work<'_>, sorted: &mut Sorted) -> Result<(), JobError> {
    for Found { entry, inputs, .. } in &mut sorted.bugs {
        entry.files.extend(inputs.iter().map(|input| input.digest.clone()));
    }
    // A stopped reduction stays in the record until its folder is used again.
    let is_waiting = |entry: &&Entry| {
        sorted.bugs.iter().all(|bug| bug.entry.number != entry.number) && work.folder.of_bug(entry.number).exists()
    };
    let stopped = work.folder.entries.iter().filter(is_waiting);
    work.folder.save_record(sorted.bugs.iter().map(|bug| &bug.entry).chain(stopped).cloned().collect())
}
