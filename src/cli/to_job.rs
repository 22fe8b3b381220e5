//! Turns the flags into a job.

use std::num::NonZeroUsize;
use std::path::Path;

use super::args::Args;
use super::builtin::{BrowserArgs, TransformationArgs};
use crate::job::{Job, JobError, PageSpec, Running, TestSpec, Tool, XsltSpec};

/// The job for the first document.
pub(super) fn job(args: Args) -> Result<Job, JobError> {
    let Args { documents, command, files, builtin, conditions, running, search, questions, display, .. } = args;
    if display.json && files.output.as_deref() == Some(Path::new("-")) {
        return Err(JobError::usage("-o - cannot be used with --json, which needs standard output too"));
    }
    let tool = match (builtin.browser.browser, builtin.xslt) {
        (Some(browser), _) => Tool::Browser(browser),
        (_, Some(processor)) => Tool::Xslt(processor),
        _ => Tool::Command(command),
    };
    let mut job = Job::new(documents.first().cloned().unwrap_or_default(), tool.clone());
    job.also = files.also;
    job.follow = files.follow;
    job.format = files.format;
    job.output = files.output;
    job.wpt = builtin.browser.wpt.clone();
    job.test = TestSpec {
        tool,
        path: builtin.xslt_path.or(builtin.browser.browser_path.clone()),
        stdin: running.stdin,
        source: builtin.source,
        against: builtin.against,
        valid: builtin.valid,
        against_path: builtin.against_path,
        difference: builtin.difference,
        exit_codes: conditions.exit_code,
        signals: conditions.signal,
        any_crash: conditions.any_crash,
        hang: conditions.hang,
        matches: conditions.matches,
        no_matches: conditions.no_match,
        slow: conditions.slow,
        xslt: xslt(builtin.transformation),
        page: page(builtin.browser),
    };
    job.running = Running {
        jobs: running.jobs.map(NonZeroUsize::get),
        timeout: running.timeout,
        memory_limit: running.memory_limit,
        repeat: running.repeat.map(NonZeroUsize::get),
        cold: builtin.cold,
        launcher: running.launcher,
        work_dir: running.work_dir,
        sandbox: running.sandbox,
    };
    job.algorithm = search.algorithm;
    job.skip = search.skip;
    job.without = search.without;
    job.keep = search.keep;
    job.thorough = search.thorough;
    job.pretty = !search.no_pretty;
    job.max_tests = search.max_tests.map(NonZeroUsize::get);
    job.max_time = search.max_time;
    job.resume = search.resume;
    job.good = questions.good;
    job.anonymize = questions.anonymize;
    job.reports = display.report;
    Ok(job)
}

fn xslt(flags: TransformationArgs) -> XsltSpec {
    let TransformationArgs { stylesheet, param, initial_template, initial_mode, catalog } = flags;
    XsltSpec { stylesheet, parameters: param, initial_template, initial_mode, catalogs: catalog }
}

fn page(flags: BrowserArgs) -> PageSpec {
    let mut page = PageSpec::default();
    page.console = flags.console;
    page.when = flags.when;
    page.differs = flags.differs;
    page.pixels = flags.pixels;
    page.actions = flags.actions;
    page.wait = flags.wait;
    page.viewport = flags.viewport;
    page.mobile = flags.mobile;
    page.print = flags.print;
    page.headed = flags.headed;
    page.arguments = flags.browser_arg;
    page.preferences = flags.pref;
    page.preference_file = flags.prefs;
    page
}
