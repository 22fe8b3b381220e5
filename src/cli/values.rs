//! Reads the values of flags.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValue, PossibleValuesParser, StringValueParser, TypedValueParser};

use crate::job::writing::reports;
use crate::job::{Browser, Processor, Sandbox, Slowness, quantities};
use crate::{Algorithm, Format, Optimization, Pass};

/// Each job is a thread and a private folder.
const MOST_JOBS: usize = 1024;
const LARGEST_RATIO: f64 = 1e6;

/// A parser for one of `all`, which lists them in the help and in completions.
fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    describe: fn(T) -> (&'static str, &'static str),
) -> impl TypedValueParser<Value = T> {
    let names = all.iter().map(move |&value| describe(value)).map(|(name, help)| PossibleValue::new(name).help(help));
    PossibleValuesParser::new(names)
        .try_map(move |name| all.iter().copied().find(|&value| describe(value).0 == name).ok_or("unknown name"))
}

pub(super) fn algorithm() -> impl TypedValueParser<Value = Algorithm> {
    one_of(Algorithm::ALL, |value| (value.name(), value.description()))
}

pub(super) fn pass() -> impl TypedValueParser<Value = Pass> {
    one_of(Pass::ALL, |value| (value.name(), value.description()))
}

pub(super) fn optimization() -> impl TypedValueParser<Value = Optimization> {
    one_of(Optimization::ALL, |value| (value.name(), value.description()))
}

pub(super) fn format() -> impl TypedValueParser<Value = Format> {
    one_of(Format::ALL, Format::name_and_description)
}

pub(super) fn jobs(text: &str) -> Result<NonZeroUsize, String> {
    let jobs = text.parse().ok().filter(|jobs: &NonZeroUsize| jobs.get() <= MOST_JOBS);
    jobs.ok_or_else(|| format!("expected a number from 1 to {MOST_JOBS}"))
}

pub(super) fn processor() -> impl TypedValueParser<Value = Processor> {
    one_of(&Processor::ALL, |processor| {
        let description = match processor {
            Processor::Xsltproc => "libxslt's command",
            Processor::Xalan => "Xalan-C",
            Processor::Saxon => "Saxon for Java",
            Processor::Jdk => "XSLTC, which comes with Java",
        };
        (processor.name(), description)
    })
}

pub(super) fn browser() -> impl TypedValueParser<Value = Browser> {
    one_of(&Browser::ALL, |browser| {
        let description = match browser {
            Browser::Firefox => "Firefox",
            Browser::Chromium => "Chromium or Chrome",
            Browser::WebKit => "WebKitGTK",
        };
        (browser.name(), description)
    })
}

pub(super) fn sandbox() -> impl TypedValueParser<Value = Sandbox> {
    one_of(&Sandbox::ALL, |sandbox| {
        let description = match sandbox {
            Sandbox::Overlay => "Writes go to a layer above your folders",
            Sandbox::Landlock => "The nearest files are copied, and the others are read-only",
            Sandbox::Copy => "Whole folders are copied, for a test that uses a daemon or gains privileges",
        };
        (sandbox.name(), description)
    })
}

/// Keeps a value as text, once `parse` has found nothing wrong with it. The job reads it again.
pub(super) fn checked<T: 'static>(parse: fn(&str) -> Result<T, String>) -> impl TypedValueParser<Value = String> {
    StringValueParser::new().try_map(move |text| parse(&text).map(|_| text))
}

pub(super) fn slowness(text: &str) -> Result<Slowness, String> {
    let Some(ratio) = text.strip_suffix('x') else { return quantities::duration(text).map(Slowness::Time) };
    let ratio = ratio.parse().ok().filter(|ratio| (1.0..=LARGEST_RATIO).contains(ratio));
    ratio.map(Slowness::Ratio).ok_or_else(|| format!("expected a ratio from 1x to {LARGEST_RATIO}x"))
}

pub(super) fn report() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| reports::is_html(&path).map(|_| path))
}
