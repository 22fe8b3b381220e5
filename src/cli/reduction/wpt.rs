//! Writes the result as a test for web-platform-tests.

use std::time::Duration;

use super::Job;
use crate::cli::failure::Failure;
use crate::cli::keeper::back_up;
use crate::cli::output::{self, Destination, atomic};
use crate::cli::paths::located;
use crate::cli::progress::Progress;
use crate::{Case, Format};

impl Job<'_> {
    /// Refuses, before any run, a test that cannot be written.
    pub(super) fn check_wpt(&self, destination: &Destination) -> Result<(), Failure> {
        let Some(path) = &self.args.engines.browser.wpt else { return Ok(()) };
        let is_in_output =
            located(path).is_ok_and(|real| located(&destination.path).is_ok_and(|it| real.starts_with(it)));
        if self.inputs.case.main().format() != Format::Html {
            return Err(Failure::usage("--wpt needs an HTML page"));
        } else if is_in_output {
            return Err(Failure::usage(format!("the test {} must lie outside the output", path.display())));
        }
        output::check_file(path, self.inputs)
    }

    pub(super) fn write_wpt(&self, result: &Case, progress: &mut Progress<'_>) -> Result<(), Failure> {
        let flags = &self.args.engines.browser;
        let Some(path) = &flags.wpt else { return Ok(()) };
        let page = flags.to_options(false);
        let addition = match &page.when {
            Some(when) => assertion(when, page.wait),
            None if page.wait.is_zero() => String::new(),
            None => delay(page.wait),
        };
        back_up(path, progress)?;
        atomic::replace_file(path, &[result.main().bytes(), addition.as_bytes()].concat(), progress.destination.mode)
            .map_err(|cause| Failure::io("write", path, &cause))?;
        progress.account.reports.push(path.clone());
        if result.files().len() > 1 {
            progress.warn(format!("{} needs the other files of the result beside it.", path.display()));
        }
        Ok(())
    }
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
