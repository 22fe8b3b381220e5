//! From what a tab did to what the judge is told.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use regex::bytes::Regex;

use super::compare::PageView;
use super::origins::Origins;
use super::process::Stop;
use super::tab::Console;
use super::visit::Document;
use super::{PageOptions, Setup, log};
use crate::judge::{Exit, Met, Observation, Refusal};
use crate::{Case, Format};

/// How many different exceptions are listed for a page that does not fail.
const MOST_EXCEPTIONS: usize = 10;

/// What became of the user's expression.
#[derive(Default)]
pub(super) enum When {
    #[default]
    NotEvaluated,
    True,
    /// It has this other value.
    Is(String),
    Throws(String),
}

/// All that was seen of one page.
#[derive(Default)]
pub(super) struct Sighting {
    pub origins: Origins,
    pub stop: Option<Stop>,
    /// The stop came only as the page was unloaded.
    pub was_leaving: bool,
    pub duration: Duration,
    pub document: Document,
    pub when: When,
    pub snapshots: Vec<String>,
    /// The time spent on a page that asked to be waited for, and never said that it was done.
    pub vain_wait: Duration,
    pub view: Option<PageView>,
    pub console: Vec<String>,
    /// The same with whole addresses, as the user's own browser shows them and as a pattern may quote them.
    pub whole_console: Vec<String>,
    /// The lines that say where an exception was thrown, by the number of its message.
    pub stacks: HashMap<usize, String>,
    pub log: Vec<u8>,
}

impl Sighting {
    /// The console stands for standard output, and the browser's log for standard error.
    pub fn into_observation(mut self, setup: &Setup, case: &Case) -> Observation {
        let page = &setup.page;
        self.whole_console.clone_from(&self.console);
        for text in self.console.iter_mut().chain(&mut self.document.error) {
            *text = self.origins.shorten(text).trim_end().to_owned();
        }
        let log = self.origins.shorten(&log::without_noise(&self.log));
        let (exit, failure) = self.ending(&log, case);
        let error = self.document.error.as_deref().or(failure.as_deref());
        let refusal = error.and_then(log::unloaded_address).map(|address| Refusal::of_network(address, error));
        let snapshots = std::mem::take(&mut self.snapshots);
        let mut seen = Observation {
            failure,
            refusal,
            snapshots,
            view: self.view.take().map(|view| Arc::new(view) as _),
            ..Observation::new(exit, self.duration)
        };
        let with_stack = |(number, message)| format!("{message}\n{}", self.stacks.get(&number).map_or("", |it| it));
        seen.stdout = self.console.iter().enumerate().map(with_stack).collect::<String>().into_bytes();
        if !seen.is_clean() || page.has_other_conditions {
            seen.stderr = log.into_bytes();
        }
        match self.unmet_condition(page) {
            Some(unmet) if seen.is_clean() && !page.has_other_conditions => seen.stderr = unmet.into_bytes(),
            Some(unmet) => seen.veto = Some(unmet),
            None if !seen.is_clean() || page.has_other_conditions || page.compared.is_some() => {}
            None if page.console.is_empty() && page.when.is_none() => seen.stderr = self.list_exceptions().into_bytes(),
            None => {
                let console = (!page.console.is_empty()).then(|| "the console matches --console".to_string());
                let met: Vec<_> =
                    console.into_iter().chain(page.when.as_ref().map(|_| "--when is true".to_string())).collect();
                // Saved state holds these words, so people are given others.
                seen.failure = Some(met.join(" and "));
                seen.met = self.met_on_console(page);
            }
        }
        seen
    }

    fn ending(&self, log: &str, case: &Case) -> (Exit, Option<String>) {
        let crash = |what: &str, exit: Exit| {
            let moment = if self.was_leaving { " when the page is left" } else { "" };
            (exit, Some(format!("{what}{moment}")))
        };
        match &self.stop {
            Some(Stop::ContentCrash(exit)) => crash("the content process crashes", exit.unwrap_or(Exit::Code(1))),
            Some(Stop::BrowserCrash(Exit::Code(0))) => crash("the browser quits", Exit::Code(0)),
            Some(Stop::BrowserCrash(exit)) => crash("the browser crashes", *exit),
            Some(Stop::GpuCrash(exit)) => crash("the GPU process crashes", *exit),
            Some(Stop::Limit(exit)) => (*exit, None),
            Some(Stop::Refused(cause)) => (Exit::Code(1), Some(format!("the browser cannot be driven: {cause}"))),
            None if matches!(case.main().format(), Format::Xml | Format::Xslt) => {
                (Exit::Code(0), self.markup_error(log, case))
            }
            None => (Exit::Code(0), None),
        }
    }

    fn markup_error(&self, log: &str, case: &Case) -> Option<String> {
        if let Some(error) = &self.document.error {
            // The later lines give the place.
            return error.lines().find(|line| !line.trim().is_empty()).map(str::to_owned);
        }
        let last_message = || log::last_message(log).filter(|_| self.document.is_empty && may_terminate(case));
        log::libxslt_error(log).or_else(last_message).map(|error| format!("XSLT: {error}"))
    }

    fn met_on_console(&self, page: &PageOptions) -> Option<Met> {
        let first = page.console.first()?;
        let message = self.message_matching(first)?.lines().next()?.to_owned();
        let patterns = page.console.iter().map(|pattern| format!("a console message that matches /{pattern}/"));
        let parts: Vec<String> = page.when.iter().map(|_| "a true --when".to_owned()).chain(patterns).collect();
        Some(Met { condition: parts.join(" and "), message })
    }

    fn message_matching(&self, pattern: &Regex) -> Option<&String> {
        let mut messages = self.console.iter().zip(&self.whole_console);
        let found =
            messages.find(|(short, whole)| pattern.is_match(short.as_bytes()) || pattern.is_match(whole.as_bytes()));
        found.map(|(short, _)| short)
    }

    fn unmet_condition(&self, page: &PageOptions) -> Option<String> {
        if let Some(pattern) = page.console.iter().find(|pattern| self.message_matching(pattern).is_none()) {
            return Some(format!("nothing on the console matches /{pattern}/"));
        }
        match &self.when {
            When::True => None,
            When::Throws(error) => Some(format!("--when throws {error}")),
            When::Is(value) => Some(format!("--when is not true: its value is {value}")),
            When::NotEvaluated => page.when.is_some().then(|| "--when is not true".to_owned()),
        }
    }

    /// Most pages throw when they are offline, so that alone is no failure.
    fn list_exceptions(&self) -> String {
        let mut thrown: Vec<&str> = Vec::new();
        for message in self.console.iter().filter(|message| message.starts_with(Console::UNCAUGHT)) {
            if thrown.len() < MOST_EXCEPTIONS && !thrown.contains(&message.as_str()) {
                thrown.push(message);
            }
        }
        if thrown.is_empty() {
            return "No crash, hang or XSLT error. State the failure with --console or --when, or give it time with --wait.".to_string();
        }
        format!(
            "No crash, hang or XSLT error, only uncaught exceptions. To keep one, use --console REGEX:\n  {}",
            thrown.join("\n  ")
        )
    }
}

/// In Chromium, a run that `xsl:message` ends looks just like one that prints and writes nothing.
fn may_terminate(case: &Case) -> bool {
    static TERMINATE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"terminate\s*=\s*["']yes"#).expect("a valid pattern"));
    case.files().iter().any(|file| TERMINATE.is_match(file.bytes()))
}
