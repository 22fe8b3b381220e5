//! Sets up the browsers that the flags ask for.

use std::sync::mpsc;
use std::time::Duration;

use clap::ValueEnum;

use super::{options, with_reference};
use crate::backends::against::{Against, Reference};
use crate::backends::backend::{Backend, Notes};
use crate::backends::browser::action::Action;
use crate::backends::browser::compare::Aspect;
use crate::backends::browser::layout::Standards;
use crate::backends::browser::{Browser, BrowserBackend, PageOptions};
use crate::backends::workspace::Site;
use crate::cli::args::Args;
use crate::cli::failure::Failure;

/// The test with `browser`, and its reference if there is one. Both do `actions`.
pub(in crate::cli) fn test(
    browser: Browser,
    actions: &[Action],
    args: &Args,
    site: &Site,
    notes: &Notes,
) -> Result<Box<dyn Backend>, Failure> {
    let flags = &args.engines.browser;
    let (page, other) = (page_options(args)?, other_browser(args));
    let page = PageOptions { actions: actions.to_vec(), ..page };
    let start = |browser, path, page| BrowserBackend::new(browser, site, options(args, path, site, notes), page);
    let subject = Box::new(start(browser, &flags.browser_path, page.clone())?);
    let Some((other, name)) = other else { return with_reference(subject, args, site, notes) };
    let backend = Box::new(start(other, &args.engines.against_path, for_reference(page, browser))?);
    Ok(Box::new(Against::new(subject, Reference { backend, name }, args.conditions.to_conditions())))
}

fn other_browser(args: &Args) -> Option<(Browser, String)> {
    args.engines.against.clone().and_then(|name| Some((Browser::from_str(&name, false).ok()?, name)))
}

/// How the browser under test shows a page.
fn page_options(args: &Args) -> Result<PageOptions, Failure> {
    let (flags, conditions, other) = (&args.engines.browser, args.conditions.to_conditions(), other_browser(args));
    let mut page = flags.to_options(!conditions.is_empty());
    if other.is_some() && conditions.is_empty() && page.when.is_none() && page.console.is_empty() {
        page.compared = Some(flags.aspect().unwrap_or(Aspect::ConsoleAndBoxes));
    } else if flags.aspect().is_some() {
        return Err(Failure::usage("--differs and --pixels need a browser after --against, and no other condition"));
    }
    let has_firefox = flags.browser == Some(Browser::Firefox) || matches!(other, Some((Browser::Firefox, _)));
    if !page.preferences.is_empty() && !has_firefox {
        return Err(Failure::usage("--pref and --prefs are for Firefox: give Chromium a switch with --browser-arg"));
    }
    Ok(page)
}

/// Arguments, variables and preferences are for the browser under test: they may be what makes it fail.
fn for_reference(mut page: PageOptions, subject: Browser) -> PageOptions {
    page.arguments.clear();
    page.environment.clear();
    if subject == Browser::Firefox {
        (page.preferences, page.preference_file) = (Vec::new(), None);
    }
    PageOptions { has_other_conditions: false, ..page }
}

/// What a candidate must keep for a browser to open it.
pub(in crate::cli) fn standards(args: &Args, site: &Site) -> Option<Standards> {
    Standards::of_input(site, &args.engines.browser.browser.and(page_options(args).ok())?)
}

/// The browsers of the test, set up only to see which files a page asks for.
pub(in crate::cli) fn scouts(args: &Args, site: &Site) -> Result<Vec<BrowserBackend>, Failure> {
    // A request that a run only just has time for must not be missed.
    const GRACE: Duration = Duration::from_millis(300);
    let (flags, notes) = (&args.engines.browser, mpsc::channel().0);
    let Some(browser) = flags.browser else { return Ok(Vec::new()) };
    let mut page = page_options(args)?;
    page.wait += GRACE;
    let start = |browser, path, page| BrowserBackend::new(browser, site, options(args, path, site, &notes), page);
    let mut scouts = vec![start(browser, &flags.browser_path, page.clone())?];
    if let Some((other, _)) = other_browser(args) {
        scouts.push(start(other, &args.engines.against_path, for_reference(page, browser))?);
    }
    Ok(scouts)
}

/// The browser under test, before there is a case.
pub(in crate::cli) fn recorder(args: &Args, notes: &Notes) -> Result<BrowserBackend, Failure> {
    let flags = &args.engines.browser;
    let browser = flags.browser.ok_or_else(|| Failure::usage("an address is recorded by a browser: add --browser"))?;
    let site = Site { work_dir: args.running.work_dir.clone().unwrap_or_else(std::env::temp_dir), ..Site::default() };
    Ok(BrowserBackend::new(browser, &site, options(args, &flags.browser_path, &site, notes), flags.to_options(false))?)
}
