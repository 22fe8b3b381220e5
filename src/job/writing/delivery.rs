//! Hands the result over: enters it in the job's report, and writes its twin and the bug reports.

use crate::job::error::JobError;
use crate::job::reading::good;
use crate::job::report::Anonymous;
use crate::job::run::Work;
use crate::job::running::keeper::back_up;
use crate::job::running::progress::Progress;
use crate::job::writing::output::{SOURCE, atomic};
use crate::job::writing::privacy::Privacy;
use crate::job::writing::{reports, stack, wpt};
use crate::languages::repeats;
use crate::programs::browser::reproduction::{SERVER, SERVER_NAME};
use crate::{Case, File, Reduction};

pub(crate) fn deliver(work: &Work<'_>, reduction: &Reduction, progress: &mut Progress<'_>) -> Result<(), JobError> {
    let (destination, result) = (progress.destination, &reduction.case);
    if reduction.needs_neighbour {
        progress.warn(format!(
            "The result fails in the input's place, but not in {}: it needs a file that was not reduced. Add it with --also.",
            destination.shown()
        ));
    }
    if reduction.is_line_in_doubt {
        progress.warn(
            "The result fails in the input's place, but the printed command did not show that. Put it there to see the failure."
                .to_owned(),
        );
    }
    let report = &mut *progress.report;
    report.dependencies = work.inputs.unreduced_dependencies(result);
    report.result = Some(if work.job.test.slow.is_some() { repeats::expanded(result)? } else { result.clone() });
    report.ending = Some(reduction.ending);
    report.elapsed = work.began.elapsed();
    report.failure_rate = reduction.failure_rate;
    report.reproduction = Some(work.judge.command_lines(result, &reduction.printed, &|file| destination.locate(file))?);
    report.trigger.clone_from(&reduction.trigger);
    report.cause.clone_from(&reduction.cause);
    report.origins.clone_from(&reduction.origins);
    if !work.job.anonymize && work.job.test.browser().is_some() {
        let frames = stack::of_input(&reduction.input_output, &work.job.test.messages()?, work.inputs);
        (report.stack, report.functions) = frames.into_iter().unzip();
        report.refused = work.judge.refused_origins();
    }
    report.words_left = reduction.stayed.as_ref().map(|words| words.iter().map(|word| word.text.clone()).collect());
    let privacy = reduction.stayed.is_some().then(|| Privacy::new(work.job, work.inputs, reduction));
    if let Some(privacy) = &privacy {
        let signature = report.signature.as_ref().map(|text| privacy.without_words(text));
        let reproduction = report.reproduction.as_ref().map(|text| privacy.command(text));
        let failure = report.failure.as_ref().map(|it| it.without_words(|word| privacy.without_words(word) != word));
        report.anonymous = Some(Anonymous { signature, failure, reproduction, quoted: Vec::new() });
    }
    write_server(progress)?;
    // A twin or a report of a result that could not be made anonymous would be published by mistake.
    if work.job.anonymize && privacy.is_none() {
        return Ok(());
    }
    if let Some(twin) = &reduction.twin {
        good::write(twin, progress)?;
    }
    if !work.job.anonymize {
        write_small_sources(&reduction.small_sources, progress)?;
    }
    reports::write_all(work, reduction, privacy.as_ref(), progress)?;
    wpt::write(work, result, progress)
}

/// Writes the second result: what the unchanged stylesheet needs of its source.
fn write_small_sources(sources: &[File], progress: &mut Progress<'_>) -> Result<(), JobError> {
    let Some(first) = sources.first() else { return Ok(()) };
    let saved = progress.destination.save_aside(SOURCE, &Case::of_files(sources.to_vec()));
    let folder = saved.map_err(|cause| JobError::io("write", &progress.destination.path, &cause))?;
    progress
        .warn("The stylesheet works out the bad value, and the result may have lost the code that does so.".to_owned());
    progress.report.small_source = Some(folder.join(first.path()));
    Ok(())
}

/// Writes the server that the printed command starts, if it starts one of ours.
fn write_server(progress: &mut Progress<'_>) -> Result<(), JobError> {
    let path = progress.destination.path.with_file_name(SERVER_NAME);
    let is_needed = progress.report.reproduction.as_ref().is_some_and(|command| command.contains(SERVER_NAME));
    if !is_needed || std::fs::read(&path).is_ok_and(|text| text == SERVER.as_bytes()) {
        return Ok(());
    }
    back_up(&path, progress)?;
    atomic::replace_file(&path, SERVER.as_bytes(), progress.destination.mode)
        .map_err(|cause| JobError::io("write", &path, &cause))
}
