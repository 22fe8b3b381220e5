//! The identity of a test in saved state of formats 1 and 3, which hold only a digest of this text.
//!
//! The spelling is fixed by the state that users have saved.

use std::path::PathBuf;

use xxhash_rust::xxh3::xxh3_128;

use crate::job::paths::located;
use crate::job::running::state::digest_of_file;
use crate::job::{Job, JobError, Slowness, TestSpec};
use crate::judge::journal::record::hex;
use crate::programs::command;
use crate::programs::workspace::Site;

/// The digest that those formats have for the test of `job`.
pub(crate) fn test_digest(job: &Job, site: &Site) -> Result<String, JobError> {
    let test = &job.test;
    let source = test.source.as_deref().and_then(|path| located(path).ok());
    let processor_path = test.processor().and(test.path.as_ref());
    let mut text = format!("stdin={}{} ", test.stdin, variant(test.processor().map(|it| it.name())));
    text += &format!("{processor_path:?} {source:?} {:?} {:?}", test.against, test.against_path);
    text += &of_browser(test)?;
    text += &of_transformation(test);
    match test.slow {
        Some(Slowness::Time(time)) => text += &format!(" slow={}ms", time.as_millis()),
        Some(Slowness::Ratio(ratio)) => text += &format!(" slow={ratio}x"),
        None => {}
    }
    let hang_limit = job.running.timeout.filter(|_| test.hang).map_or(0, |limit| limit.as_millis());
    text += &format!("\0{}\0{hang_limit}\0", test.conditions()?);
    Ok(hex(xxh3_128(&[text.into_bytes(), command::identity(test.command(), site)].concat())))
}

/// The name of a processor or a browser, with a capital letter.
fn variant(name: Option<&str>) -> String {
    name.map_or("None".to_owned(), |name| format!("Some({}{})", name[..1].to_uppercase(), &name[1..]))
}

fn of_browser(test: &TestSpec) -> Result<String, JobError> {
    let (Some(browser), page) = (test.browser(), &test.page) else { return Ok(String::new()) };
    let console: Vec<String> = page.console.iter().map(|pattern| format!("Regex({pattern:?})")).collect();
    let mut text =
        format!(" BrowserArgs {{ browser: {}, browser_path: {:?}, ", variant(Some(browser.name())), test.path);
    text += &format!("browser_arg: {:?}, headed: {}, console: [{}], ", page.arguments, page.headed, console.join(", "));
    text += &format!("when: {:?}, viewport: {:?}, wait: {:?} }}", page.when, page.viewport, page.wait);
    text.extend(page.actions.iter().map(|action| format!(" do={action:?}")));
    text.extend(page.mobile.then_some(" mobile"));
    text.extend(page.options()?.preferences.iter().map(|(name, value)| format!(" pref={name}={value}")));
    text.extend(page.differs.iter().map(|expression| format!(" differs={expression:?}")));
    text.extend(page.pixels.iter().map(|selector| format!(" pixels={selector:?}")));
    text.extend(page.environment.iter().map(|(name, value)| format!(" env={name}={value:?}")));
    Ok(text)
}

fn of_transformation(TestSpec { xslt, .. }: &TestSpec) -> String {
    let content = |name, path: &PathBuf| (name, digest_of_file(path));
    let fields = (xslt.stylesheet.iter().map(|path| content("stylesheet", path)))
        .chain(xslt.parameters.iter().map(|parameter| ("param", parameter.clone())))
        .chain(xslt.initial_template.iter().map(|name| ("template", name.clone())))
        .chain(xslt.initial_mode.iter().map(|name| ("mode", name.clone())))
        .chain(xslt.catalogs.iter().map(|path| content("catalog", path)));
    fields.map(|(name, value)| format!(" {name}={value:?}")).collect()
}
