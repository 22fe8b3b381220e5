//! Writes the result as a test for web-platform-tests.

use std::path::Path;
use std::time::Duration;

use crate::job::paths::located;
use crate::job::reading::inputs::Inputs;
use crate::job::run::Work;
use crate::job::running::assembly::Assembly;
use crate::job::running::keeper::back_up;
use crate::job::running::progress::Progress;
use crate::job::writing::output::{self, Destination, atomic};
use crate::job::{Job, JobError};
use crate::judge::{Mode, Program, Request};
use crate::programs::browser::pages;
use crate::{Case, File, Format, cause, languages};

const SUITE_VIEWPORT: [u32; 2] = [800, 600];
const LIMIT: Duration = Duration::from_secs(15);
/// As much of testharness.js as the written test uses. `hasFailed` promises whether its assertion did.
const HARNESS: &str = "function assert_false(value) { if (value) throw assert_false }
function promise_test(test) {
    hasFailed = test({step_timeout: (then, time) => setTimeout(then, time)}).then(() => false, it => it == assert_false)
}";
/// The names that testharness.js defines and a page is likely to use for an element, which they then hide.
const HARNESS_NAMES: [&str; 4] = ["test", "setup", "done", "timeout"];

/// Refuses, before any run, a test that cannot be written.
pub(crate) fn check(job: &Job, inputs: &Inputs, destination: &Destination) -> Result<(), JobError> {
    let Some(path) = &job.wpt else { return Ok(()) };
    let is_in_output = located(path).is_ok_and(|real| located(&destination.path).is_ok_and(|it| real.starts_with(it)));
    if inputs.case.main().format() != Format::Html {
        return Err(JobError::usage("--wpt needs an HTML page"));
    } else if is_in_output {
        return Err(JobError::usage(format!("the test {} must lie outside the output", path.display())));
    }
    output::check_file(path, inputs)
}

pub(crate) fn write(work: &Work<'_>, result: &Case, progress: &mut Progress<'_>) -> Result<(), JobError> {
    let job = work.job;
    let Some(path) = &job.wpt else { return Ok(()) };
    let wait = job.test.page.wait.unwrap_or_default();
    let addition = match &job.test.page.when {
        Some(when) if is_crashtest(path) => {
            progress.warn(format!(
                "By its name {} is a crashtest, whose assertions the suite ignores. So it shows the fault by timing out.",
                path.display()
            ));
            timeout(when, wait)
        }
        Some(when) => assertion(when, wait, &languages::decoded(result.main())),
        None if wait.is_zero() => String::new(),
        None => delay(wait),
    };
    if job.test.page.when.is_none() && !is_crashtest(path) {
        progress.warn(format!("The suite runs {} only if its name ends in -crash.html.", path.display()));
    }
    let test = with_encoding(&result.main().with_bytes([result.main().bytes(), addition.as_bytes()].concat()));
    back_up(path, progress)?;
    atomic::replace_file(path, &test, progress.destination.mode)
        .map_err(|cause| JobError::io("write", path, &cause))?;
    progress.report.reports.push(path.clone());
    if result.files().len() > 1 {
        progress.warn(format!("{} needs the other files of the result beside it.", path.display()));
    }
    if !job.cancel.is_cancelled() && !fails(work, result, test)? {
        let viewport = format!("{}x{}", SUITE_VIEWPORT[0], SUITE_VIEWPORT[1]);
        progress.warn(format!(
            "{} did not fail when it was run as the suite does, at {viewport}. Check it before you file it.",
            path.display()
        ));
    }
    Ok(())
}

/// xmlmin's own server says that a page is UTF-8, and that of the suite does not.
fn with_encoding(page: &File) -> Vec<u8> {
    let bytes = page.bytes();
    if !pages::is_undeclared_utf8(page) || bytes.starts_with("\u{feff}".as_bytes()) {
        return bytes.to_vec();
    }
    let has_doctype = bytes.trim_ascii_start().get(..9).is_some_and(|start| start.eq_ignore_ascii_case(b"<!doctype"));
    let at = memchr::memchr(b'>', bytes).filter(|_| has_doctype).map_or(0, |end| end + 1);
    [&bytes[..at], b"<meta charset=utf-8>", &bytes[at..]].concat()
}

/// Runs `test` once among the other files of `result`, with a stand-in for the harness.
fn fails(work: &Work<'_>, result: &Case, test: Vec<u8>) -> Result<bool, JobError> {
    let mut job = work.job.clone();
    let has_assertion = job.test.page.when.is_some();
    job.test.page.when = has_assertion.then(|| "hasFailed".to_owned());
    job.test.page.viewport = Some(SUITE_VIEWPORT);
    let others = result.files()[1..].iter().cloned();
    let mut case = Case::new(result.main().with_bytes(test)).with_distinct(others);
    for (path, text) in [("resources/testharness.js", HARNESS), ("resources/testharnessreport.js", "")] {
        case = if case.file(path).is_none() { case.with(File::new(path, text)) } else { case };
    }
    let request = Request::outside_search(Mode::Plain, LIMIT, &job.cancel);
    let seen = Assembly::silent(&job, &work.inputs.site).browser()?.run(&case, &request)?;
    Ok(seen.veto.is_none() && !seen.is_clean())
}

/// The suite tells a crashtest by its path.
fn is_crashtest(path: &Path) -> bool {
    let stem = path.file_name().unwrap_or_default().to_string_lossy();
    stem.split('.').next().is_some_and(|stem| stem.ends_with("-crash")) || path.iter().any(|it| it == "crashtests")
}

/// Within a script's strings these escapes change nothing, and they keep the element from ending early.
fn for_script(expression: &str) -> String {
    expression.trim_end_matches([';', ' ', '\n']).replace("</", r"<\/").replace("<!--", r"<\!--")
}

/// A testharness test that fails for as long as `when` is true.
fn assertion(when: &str, wait: Duration, page: &str) -> String {
    let is_hidden = |name: &&str| [when, page].iter().all(|text| cause::words(text).any(|word| word == *name));
    let own_name = |name: &str| format!("\n  const {name} = document.getElementById(\"{name}\") ?? window.{name};");
    let own_names: String = HARNESS_NAMES.into_iter().filter(is_hidden).map(own_name).collect();
    let (when, milliseconds) = (for_script(when), wait.as_millis());
    format!(
        r#"
<script src="/resources/testharness.js"></script>
<script src="/resources/testharnessreport.js"></script>
<script>
promise_test(async thisTest => {{
  await new Promise(then => document.readyState == "complete" ? then() : addEventListener("load", then));
  await new Promise(then => requestAnimationFrame(() => thisTest.step_timeout(then, {milliseconds})));{own_names}
  assert_false(Boolean(await (
    {when}
  )));
}}, "The fault does not show");
</script>
"#
    )
}

/// Keeps a crashtest from ending for as long as `when` is true.
fn timeout(when: &str, wait: Duration) -> String {
    let (when, milliseconds) = (for_script(when), wait.as_millis());
    format!(
        r#"
<script>
document.documentElement.classList.add("test-wait");
var hasFailed = new Promise(then => addEventListener("load", () => setTimeout(then, {milliseconds}))).then(async () => (
  {when}
));
hasFailed.then(shows => shows || document.documentElement.classList.remove("test-wait"));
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
