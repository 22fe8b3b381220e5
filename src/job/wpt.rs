//! Writes the result as a test for web-platform-tests.

use std::time::Duration;

use super::inputs::Inputs;
use super::keeper::back_up;
use super::output::{self, Destination, atomic};
use super::paths::located;
use super::progress::Progress;
use super::{Job, JobError};
use crate::{Case, Format};

/// Refuses, before any run, a test that cannot be written.
pub(super) fn check(job: &Job, inputs: &Inputs, destination: &Destination) -> Result<(), JobError> {
    let Some(path) = &job.wpt else { return Ok(()) };
    let is_in_output = located(path).is_ok_and(|real| located(&destination.path).is_ok_and(|it| real.starts_with(it)));
    if inputs.case.main().format() != Format::Html {
        return Err(JobError::usage("--wpt needs an HTML page"));
    } else if is_in_output {
        return Err(JobError::usage(format!("the test {} must lie outside the output", path.display())));
    }
    output::check_file(path, inputs)
}

pub(super) fn write(job: &Job, result: &Case, progress: &mut Progress<'_>) -> Result<(), JobError> {
    let Some(path) = &job.wpt else { return Ok(()) };
    let wait = job.test.page.wait.unwrap_or_default();
    let addition = match &job.test.page.when {
        Some(when) => assertion(when, wait),
        None if wait.is_zero() => String::new(),
        None => delay(wait),
    };
    back_up(path, progress)?;
    atomic::replace_file(path, &[result.main().bytes(), addition.as_bytes()].concat(), progress.destination.mode)
        .map_err(|cause| JobError::io("write", path, &cause))?;
    progress.report.reports.push(path.clone());
    if result.files().len() > 1 {
        progress.warn(format!("{} needs the other files of the result beside it.", path.display()));
    }
    Ok(())
}

/// A testharness test that fails for as long as `when` is true.
fn assertion(when: &str, wait: Duration) -> String {
    // Within a script's strings these escapes change nothing, and they keep the element from ending early.
    let when = when.trim_end_matches([';', ' ', '\n']).replace("</", r"<\/").replace("<!--", r"<\!--");
    let milliseconds = wait.as_millis();
    format!(
        r#"
<script src="/resources/testharness.js"></script>
<script src="/resources/testharnessreport.js"></script>
<script>
promise_test(async t => {{
  await new Promise(done => document.readyState == "complete" ? done() : addEventListener("load", done));
  await new Promise(done => requestAnimationFrame(() => t.step_timeout(done, {milliseconds})));
  assert_false(Boolean(await (
    {when}
  )));
}}, "The fault does not show");
</script>
"#
    )
}

/// Keeps a crashtest open for a late crash.
fn delay(wait: Duration) -> String {
    let milliseconds = wait.as_millis();
    format!(
        r#"
<script>
document.documentElement.classList.add("test-wait");
addEventListener("load", () => setTimeout(() => document.documentElement.classList.remove("test-wait"), {milliseconds}));
</script>
"#
    )
}
