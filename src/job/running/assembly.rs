//! Makes the programs and the judge that a [`TestSpec`] describes.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::Algorithm;
use crate::job::{Browser, Job, JobError, PageSpec, Running, Slowness, TestSpec, Tool, XsltSpec};
use crate::judge::{Comparing, Expectation, Judge, Notes, Packagings, Program, Reference, Setup};
use crate::programs::browser::compare::Aspect;
use crate::programs::browser::layout::Standards;
use crate::programs::browser::{BrowserProgram, PageOptions};
use crate::programs::builtin::BuiltinOptions;
use crate::programs::command::{CommandOptions, CommandProgram, Launcher};
use crate::programs::process;
use crate::programs::workspace::Site;

/// Further jobs mostly run candidates that are never needed.
const MOST_DEFAULT_JOBS: u64 = 4;
/// However many jobs share the machine, each may start a browser or a JVM.
const LEAST_DEFAULT_MEMORY: u64 = 2 << 30;
/// A page's files are looked for this much longer than a run waits, so that a late request is not missed.
const SCOUTING_GRACE: Duration = Duration::from_millis(300);

/// What the programs of a test are made from.
pub(crate) struct Assembly<'a> {
    pub test: &'a TestSpec,
    pub running: &'a Running,
    /// How many runs are made at once.
    pub jobs: usize,
    /// The result is to hold none of the input's words.
    pub is_anonymous: bool,
    /// A batch has seen the input fail.
    pub is_known_to_fail: bool,
    pub site: &'a Site,
    pub notes: Notes,
}

impl<'a> Assembly<'a> {
    /// For runs before the search, of which nothing is told.
    pub(crate) fn silent(job: &'a Job, site: &'a Site) -> Self {
        Self {
            test: &job.test,
            running: &job.running,
            jobs: 1,
            is_anonymous: false,
            is_known_to_fail: false,
            site,
            notes: mpsc::channel().0,
        }
    }

    pub fn judge(&self, packaging: Packagings) -> Result<Judge, JobError> {
        let test = self.test;
        let subject = self.program(&test.tool, &test.path, self.subject_page()?)?;
        let reference = test.reference()?.map(|tool| self.reference(&tool)).transpose()?;
        let conditions = test.conditions()?;
        let both_have_results =
            subject.profile().has_result && reference.as_ref().is_some_and(|it| it.program.profile().has_result);
        let expectation = match test.slow {
            Some(Slowness::Ratio(_)) if reference.is_none() => {
                return Err(JobError::usage("--slow with a ratio needs --against"));
            }
            Some(_) if !conditions.is_empty() || self.running.launcher.is_some() => {
                return Err(JobError::usage("--slow cannot be used with another condition, or with --launcher"));
            }
            Some(slowness) => Expectation::Slow(slowness),
            _ if test.difference.is_some() && !(both_have_results && conditions.is_empty()) => {
                return Err(JobError::usage("--difference needs two outputs to compare, and no other condition"));
            }
            None if !conditions.is_empty() => Expectation::Stated(conditions),
            None if both_have_results => Expectation::Differs(Comparing {
                folder: self.site.root.join("").to_string_lossy().into_owned(),
                number: test.difference.map_or(1, NonZeroUsize::get),
                ties_to_words: !self.is_anonymous,
            }),
            None => Expectation::AsInput,
        };
        let (timeout, may_keep_memory_use) = (self.running.timeout, self.running.memory_limit.is_some());
        let checker = test.checker()?.map(|tool| self.program(&tool, &None, self.subject_page()?));
        let checker = checker.transpose().map_err(|error| JobError::usage(format!("--valid: {error}")))?;
        let is_known_to_fail = self.is_known_to_fail;
        let setup = Setup {
            subject,
            reference,
            checker,
            expectation,
            packaging,
            timeout,
            may_keep_memory_use,
            is_known_to_fail,
        };
        Ok(Judge::new(setup, self.notes.clone()))
    }

    fn program(&self, tool: &Tool, path: &Option<PathBuf>, page: PageOptions) -> Result<Box<dyn Program>, JobError> {
        Ok(match tool {
            Tool::Command(words) if words.is_empty() => {
                let advice = "put the command that fails after --, or use --xslt or --browser";
                return Err(JobError::usage(format!("no test is given: {advice}")));
            }
            Tool::Command(words) => {
                let launcher = self.running.launcher.as_ref().map(|line| Launcher::new(line, self.notes.clone()));
                let options = CommandOptions {
                    stdin: self.test.stdin,
                    memory_limit: self.memory_limit(),
                    launcher: launcher.transpose()?,
                    cold: self.running.cold,
                    notes: self.notes.clone(),
                };
                Box::new(CommandProgram::new(words, self.site, options)?)
            }
            Tool::Xslt(processor) => {
                processor.program(self.site, self.options(path), self.test.xslt.transformation()?)?
            }
            Tool::Browser(browser) => Box::new(BrowserProgram::new(*browser, self.site, self.options(path), page)?),
        })
    }

    fn reference(&self, tool: &Tool) -> Result<Reference, JobError> {
        let program = match tool {
            Tool::Xslt(processor) if let Some(stylesheet) = self.test.other_stylesheet() => {
                let other = XsltSpec { stylesheet: Some(stylesheet.to_owned()), ..self.test.xslt.clone() };
                let path = self.test.against_path.clone().or(self.test.path.clone());
                Ok(processor.program(self.site, self.options(&path), other.transformation()?)?)
            }
            Tool::Command(_) if self.test.against_path.is_some() => {
                Err(JobError::usage("--against-path is for a processor or a browser: write the path in the command"))
            }
            Tool::Browser(_) if self.test.xslt != XsltSpec::default() => {
                Err(JobError::usage("a browser takes no --stylesheet, --param or other option of a processor"))
            }
            _ => (self.program(tool, &self.test.against_path, self.reference_page()?))
                .map_err(|error| JobError::usage(format!("--against: {error}"))),
        };
        Ok(Reference { program: program?, name: self.test.against.clone().unwrap_or_default() })
    }

    fn options(&self, path: &Option<PathBuf>) -> BuiltinOptions {
        let source = self.test.source.as_ref().and_then(|source| self.site.path_in_case(source));
        let (memory_limit, notes) = (self.memory_limit(), self.notes.clone());
        BuiltinOptions { path: path.clone(), source, cold: self.running.cold, memory_limit, notes }
    }

    /// The bytes that one run may fill.
    fn memory_limit(&self) -> Option<u64> {
        match self.running.memory_limit {
            Some(u64::MAX) => None,
            Some(given) => Some(given),
            None => {
                let half = process::total_memory()? / 2;
                Some((half / self.jobs as u64).max(LEAST_DEFAULT_MEMORY.min(half)))
            }
        }
    }

    /// The reference, if both it and the program under test are browsers.
    fn other_browser(&self) -> Result<Option<Browser>, JobError> {
        Ok(match (&self.test.tool, self.test.reference()?) {
            (Tool::Browser(_), Some(Tool::Browser(other))) => Some(other),
            _ => None,
        })
    }

    /// How the browser under test shows a page.
    fn subject_page(&self) -> Result<PageOptions, JobError> {
        let (PageSpec { differs, pixels, .. }, other) = (&self.test.page, self.other_browser()?);
        let mut page = self.test.page.options()?;
        page.has_other_conditions = !self.test.conditions()?.is_empty();
        let has_condition =
            page.has_other_conditions || page.when.is_some() || !page.console.is_empty() || self.test.slow.is_some();
        let aspect = differs.clone().map(Aspect::Value).or(pixels.clone().map(Aspect::Pixels));
        if other.is_some() && !has_condition {
            page.compared = Some(aspect.unwrap_or(Aspect::ConsoleAndBoxes));
        } else if aspect.is_some() {
            return Err(JobError::usage(
                "--differs and --pixels need a browser after --against, and no other condition",
            ));
        }
        if !page.preferences.is_empty() && ![self.test.browser(), other].contains(&Some(Browser::Firefox)) {
            return Err(JobError::usage(
                "--pref and --prefs are for Firefox: give Chromium a switch with --browser-arg",
            ));
        }
        Ok(page)
    }

    /// Arguments, variables and preferences are for the browser under test: they may be what makes it fail.
    fn reference_page(&self) -> Result<PageOptions, JobError> {
        let mut page = self.subject_page()?;
        page.has_other_conditions = false;
        page.is_reference = true;
        page.arguments.clear();
        page.environment.clear();
        if self.test.browser() == Some(Browser::Firefox) {
            page.preferences.clear();
            page.preference_file = None;
        }
        Ok(page)
    }

    /// What a candidate must keep for a browser to open it.
    pub(crate) fn standards(&self) -> Result<Option<Standards>, JobError> {
        Ok(Standards::of_input(self.site, &self.subject_page()?))
    }

    /// The browsers of the test, set up only to see which files a page asks for.
    pub(crate) fn scouts(&self) -> Result<Vec<BrowserProgram>, JobError> {
        let subject = (self.test.browser(), &self.test.path, self.subject_page()?);
        let reference = (self.other_browser()?, &self.test.against_path, self.reference_page()?);
        let mut scouts = Vec::new();
        for (browser, path, page) in [subject, reference] {
            let page = PageOptions { wait: page.wait + SCOUTING_GRACE, ..page };
            scouts.extend(browser.map(|it| BrowserProgram::new(it, self.site, self.options(path), page)).transpose()?);
        }
        Ok(scouts)
    }

    /// The browser under test, for a visit that is no part of the search.
    pub(crate) fn browser(&self) -> Result<BrowserProgram, JobError> {
        let browser =
            self.test.browser().ok_or(JobError::usage("an address is recorded by a browser: add --browser"))?;
        Ok(BrowserProgram::new(browser, self.site, self.options(&self.test.path), self.test.page.options()?)?)
    }
}

impl Job {
    /// How many runs are made at once: as many as are asked for, or else as many as are safe and fit in half of the memory.
    pub(crate) fn jobs(&self) -> usize {
        match self.running.jobs {
            Some(jobs) => jobs.max(1),
            None if self.gains_from_jobs() => {
                let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
                let given = self.running.memory_limit.filter(|&bytes| bytes != u64::MAX);
                let memory_of_one = given.unwrap_or(LEAST_DEFAULT_MEMORY).max(1);
                let fitting = process::total_memory().map_or(1, |total| total / 2 / memory_of_one);
                cores.min(fitting.clamp(1, MOST_DEFAULT_JOBS) as usize)
            }
            None => 1,
        }
    }

    /// Whether runs cannot disturb each other, and the user cares more for time than for their number.
    fn gains_from_jobs(&self) -> bool {
        let test = &self.test;
        // A command or a browser's argument may name a fixed port or profile, and windows compete for the focus.
        let has_command =
            matches!(test.tool, Tool::Command(_)) || matches!(test.reference(), Ok(Some(Tool::Command(_))));
        let is_isolated = !has_command && test.valid.is_none() && !test.page.headed && test.page.arguments.is_empty();
        // On a busy machine, a slow run would pass for a hang.
        let depends_on_time = test.hang || test.slow.is_some() || self.running.timeout.is_some();
        let counts_runs = self.max_tests.is_some() || self.algorithm != Algorithm::Auto;
        is_isolated && !depends_on_time && !counts_runs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Processor;

    #[test]
    fn only_isolated_tests_get_several_jobs_unasked() {
        let gains = |change: fn(&mut Job)| {
            let mut job = Job::new("a.xsl", Tool::Xslt(Processor::Jdk));
            change(&mut job);
            job.gains_from_jobs()
        };
        assert!(gains(|_| ()) && gains(|job| job.test.against = Some("xsltproc".into())));
        assert!(!gains(|job| job.test.tool = Tool::command(["./test"])));
        assert!(!gains(|job| job.test.against = Some("./old".into())));
        assert!(!gains(|job| job.test.hang = true) && !gains(|job| job.max_tests = Some(9)));
    }
}
