//! A shell line that opens a case in the browser, for someone who does not have xmlmin.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compare::Aspect;
use super::firefox::preferences;
use super::{Browser, Setup, pages};
use crate::backends::engine::TRIVIAL_SOURCE;
use crate::backends::shell;
use crate::{Case, Format};

/// The source document with its link to the stylesheet.
const LINKED_SOURCE: &str = "xmlmin-test.xml";
const LOCAL_FILES_ALLOWED: &str = r#"user_pref("security.fileuri.strict_origin_policy", false);"#;
/// Away from the ports that development servers take.
const PORT: u16 = 8417;

pub(super) fn line(setup: &Setup, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
    let main = locate(case.main().path());
    let name = setup.program.file_name().filter(|_| setup.engine.path.is_none()).unwrap_or(setup.program.as_os_str());
    let browser = shell::join([name.to_owned()].into_iter().chain(setup.page.arguments.iter().map(OsString::from)));
    if case.main().format() != Format::Xslt {
        let browser = with_preferences(setup, &browser, Vec::new());
        let open = if needs_server(case) {
            served(&browser, case, &main)
        } else {
            format!("{browser} {}", shell::join([main]))
        };
        return open + &remark(setup);
    }
    let link = pages::link(&pages::escaped(&main));
    let write_source = match &setup.engine.source {
        Some(source) => format!(r"sed -E '1s#^(<\?xml [^>]*>)?#&{link}#' {}", shell::join([locate(source)])),
        None => format!("echo '{link}{TRIVIAL_SOURCE}'"),
    };
    // By default, neither browser lets a local file use another as its stylesheet.
    let open = match setup.browser {
        Browser::Chromium => format!(r#"{browser} --user-data-dir="$(mktemp -d)" --allow-file-access-from-files"#),
        Browser::Firefox => with_preferences(setup, &browser, vec![LOCAL_FILES_ALLOWED.to_owned()]),
    };
    format!("{write_source} > {LINKED_SOURCE} && {open} {LINKED_SOURCE}{}", remark(setup))
}

/// Firefox takes preferences only from a profile.
fn with_preferences(setup: &Setup, browser: &str, mut lines: Vec<String>) -> String {
    lines.extend(preferences::of_user(&setup.page));
    if setup.browser != Browser::Firefox || lines.is_empty() {
        return browser.to_owned();
    }
    format!(r#"p=$(mktemp -d) && printf '%s\n' {} > "$p/user.js" && {browser} --profile "$p""#, shell::join(lines))
}

/// Whether the page may behave otherwise at a `file:` address, where it has no origin and no root.
fn needs_server(case: &Case) -> bool {
    static NEEDS_ORIGIN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("Worker|fetch|XMLHttpRequest|cookie|caches|location|[oO]rigin").expect("a valid pattern")
    });
    case.files().len() > 1 || NEEDS_ORIGIN.is_match(case.main().bytes())
}

/// Serves the case's folder for as long as the browser runs. `main` is where its main file lies.
fn served(browser: &str, case: &Case, main: &Path) -> String {
    let depth = if main.ends_with(case.main().path()) { case.main().path().components().count() } else { 1 };
    let root = main.ancestors().nth(depth).unwrap_or(Path::new(""));
    let page = pages::escaped(main.strip_prefix(root).unwrap_or(main));
    let folder = shell::join([if root.as_os_str().is_empty() { Path::new(".") } else { root }]);
    // A browser that is open already takes the address over, and its command ends at once.
    format!(
        "(python3 -m http.server {PORT} --bind 127.0.0.1 --directory {folder} >&2 & trap \"kill $!\" EXIT; \
         sleep 2; {browser} http://127.0.0.1:{PORT}/{page}; sleep 5)"
    )
}

/// What to do and what to look for, as a comment.
fn remark(setup: &Setup) -> String {
    let page = &setup.page;
    let [width, height] = page.viewport;
    let phone = page.mobile.then(|| format!("as a phone of {width}x{height}"));
    let console = page.console.iter().map(|pattern| format!("the console shows /{pattern}/"));
    let when = page.when.iter().map(|when| format!("in a viewport of {width}x{height} this is true: {when}"));
    let compared = page.compared.iter().filter_map(|aspect| match aspect {
        Aspect::Value(expression) => Some(format!("compare {expression}")),
        Aspect::Pixels(selector) => Some(format!("compare the look of {selector}")),
        Aspect::ConsoleAndBoxes => None,
    });
    let mut remark = phone.into_iter().chain(console).chain(when).chain(compared).collect::<Vec<_>>().join(", and ");
    if !page.actions.is_empty() {
        remark += if remark.is_empty() { "with these steps:" } else { "\nafter these steps:" };
        remark.extend(page.actions.iter().zip(1..).map(|(action, number)| format!("\n{number}. {}", action.words)));
    }
    // A new line would end the comment.
    remark
        .split(['\n', '\r'])
        .filter(|line| !line.is_empty())
        .enumerate()
        .fold(String::new(), |text, (index, line)| format!("{text}{}# {line}", if index == 0 { "  " } else { "\n" }))
}
