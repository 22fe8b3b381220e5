//! A shell line that opens a case in the browser, for someone who does not have xmlmin.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use url::{Position, Url};

use super::chromium::switches;
use super::compare::Aspect;
use super::firefox::preferences;
use super::recording::ADDED_EXTENSIONS;
use super::{Browser, Setup, headers, origins, pages, replay};
use crate::programs::builtin::TRIVIAL_SOURCE;
use crate::programs::shell;
use crate::{Case, File, Format};

/// The source document with its link to the stylesheet.
const LINKED_SOURCE: &str = "xmlmin-test.xml";
const LOCAL_FILES_ALLOWED: &str = r#"user_pref("security.fileuri.strict_origin_policy", false);"#;
/// The server for a page that a plain one cannot show, and its name. It is written beside the result.
pub(crate) const SERVER: &str = include_str!("serve.py");
pub(crate) const SERVER_NAME: &str = "xmlmin-serve.py";
/// Away from the ports that development servers take.
const PORT: u16 = 8417;
/// More preferences than this are not spelt out if a file has them.
const MOST_LISTED_PREFERENCES: usize = 5;

pub(super) fn line(setup: &Setup, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
    let main = locate(case.main().path());
    let browser = command(setup, case);
    if case.main().format() != Format::Xslt {
        let open = if needs_server(case) {
            served(&browser, setup, case, &main)
        } else {
            format!("{} {}", with_preferences(setup, &browser, Vec::new()), shell::join([main]))
        };
        return open + &remark(setup);
    }
    let link = pages::link(&pages::escaped(&main));
    let write_source = match &setup.builtin.source {
        Some(source) => {
            format!(r"sed -E '1s#^(<\?xml [^>]*>)?#&{link}#' {}", shell::join([locate(case.path_now(source))]))
        }
        None => format!("echo '{link}{TRIVIAL_SOURCE}'"),
    };
    // By default, neither browser lets a local file use another as its stylesheet.
    let open = match setup.browser {
        Browser::Chromium => format!(r#"{browser} --user-data-dir="$(mktemp -d)" --allow-file-access-from-files"#),
        Browser::Firefox => with_preferences(setup, &browser, vec![LOCAL_FILES_ALLOWED.to_owned()]),
        Browser::WebKit => format!("{browser} --allow-file-access-from-file-urls=true"),
    };
    format!("{write_source} > {LINKED_SOURCE} && {open} {LINKED_SOURCE}{}", remark(setup))
}

/// The browser with its variables and arguments.
fn command(setup: &Setup, case: &Case) -> String {
    let page = &setup.page;
    let is_on_path = setup.builtin.path.is_none() && setup.browser != Browser::WebKit;
    let name = setup.program.file_name().filter(|_| is_on_path).unwrap_or(setup.program.as_os_str());
    let mut words: Vec<OsString> = Vec::from_iter((!page.environment.is_empty()).then(|| "env".into()));
    words.extend(page.environment.iter().map(|(name, value)| format!("{name}={value}").into()));
    words.push(name.to_owned());
    let names_xslt =
        |file: &File| file.format() == Format::Xslt || memchr::memmem::find(file.bytes(), b"XSL").is_some();
    let own = if setup.browser == Browser::Chromium && case.files().iter().any(names_xslt) {
        &switches::XSLT[..]
    } else {
        &[]
    };
    words.extend(switches::joined(own, &page.arguments).into_iter().map(OsString::from));
    if setup.browser == Browser::Chromium && !page.wait.is_zero() {
        // With `--dump-dom` or `--screenshot`, Chromium would end as soon as the page has loaded. A window ignores this.
        words.push(format!("--virtual-time-budget={}", page.wait.as_millis()).into());
    }
    shell::join(words)
}

/// Firefox takes preferences only from a profile.
fn with_preferences(setup: &Setup, browser: &str, mut lines: Vec<String>) -> String {
    let file = setup.page.preference_file.as_ref().filter(|(_, count)| *count > MOST_LISTED_PREFERENCES);
    lines.extend(preferences::of_user(&setup.page).into_iter().skip(file.map_or(0, |(_, count)| *count)));
    if setup.browser != Browser::Firefox || (lines.is_empty() && file.is_none()) {
        return browser.to_owned();
    }
    let mut steps = vec!["p=$(mktemp -d)".to_owned()];
    steps.extend(file.map(|(path, _)| format!(r#"cat {} > "$p/user.js""#, shell::join([path]))));
    if !lines.is_empty() {
        let arrow = if file.is_some() { ">>" } else { ">" };
        steps.push(format!(r#"printf '%s\n' {} {arrow} "$p/user.js""#, shell::join(lines)));
    }
    format!(r#"{} && {browser} --profile "$p""#, steps.join(" && "))
}

/// Whether the page may behave otherwise at a `file:` address, where it has no origin and no root.
fn needs_server(case: &Case) -> bool {
    static NEEDS_ORIGIN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("Worker|fetch|XMLHttpRequest|cookie|caches|location|[oO]rigin").expect("a valid pattern")
    });
    case.files().len() > 1 || NEEDS_ORIGIN.is_match(case.main().bytes())
}

/// Whether a file has headers, an origin or an address that a plain server would not give it.
fn needs_own_server(case: &Case) -> bool {
    let is_named = |name: &[u8]| case.files().iter().any(|file| memchr::memmem::find(file.bytes(), name).is_some());
    case.files()[1..].iter().filter_map(|file| file.path().file_name()?.to_str()).any(|name| {
        let (stem, extension) = name.rsplit_once('.').unwrap_or_default();
        let may_be_added = ADDED_EXTENSIONS.iter().any(|(_, added)| name.ends_with(added));
        [headers::EXTENSION, origins::MARKER].contains(&extension)
            || (may_be_added && !is_named(name.as_bytes()) && is_named(format!("/{stem}").as_bytes()))
    })
}

/// Serves the case's folder for as long as the browser runs. `main` is where its main file lies.
fn served(browser: &str, setup: &Setup, case: &Case, main: &Path) -> String {
    let depth = if main.ends_with(case.main().path()) { case.main().path().components().count() } else { 1 };
    let root = main.ancestors().nth(depth).unwrap_or(Path::new(""));
    let file = pages::escaped(main.strip_prefix(root).unwrap_or(main));
    let folder = shell::join([if root.as_os_str().is_empty() { Path::new(".") } else { root }]);
    let start = setup.page.start.as_deref().filter(|_| case.main().former_path().is_none());
    let path = start.map(|start| start.split(['?', '#']).next().unwrap_or_default()).filter(|it| file.starts_with(it));
    let mut page = path.unwrap_or(&file).to_owned();
    let has_own_server = needs_own_server(case) || (page != file && format!("{page}index.html") != file);
    let rest = start.and_then(|start| start.find(['?', '#']).map(|at| &start[at..])).filter(|_| may_read_address(case));
    page += &rest.map(publishable).unwrap_or_default();
    let mut address = format!("http://127.0.0.1:{PORT}/{page}");
    if let Some(recorded) = replay::address_of_page(case) {
        address =
            if path.is_some() { format!("{}/{page}", &recorded[..Position::BeforePath]) } else { recorded.into() };
    }
    let server = match has_own_server {
        true => format!("python3 {} {PORT} {folder}", shell::join([root.with_file_name(SERVER_NAME)])),
        false => format!("python3 -m http.server {PORT} --bind 127.0.0.1 --directory {folder}"),
    };
    let has_origins = replay::requests(case).iter().any(|(_, address, _)| Url::parse(address).is_ok());
    let browser = if has_origins { with_proxy(setup, browser) } else { with_preferences(setup, browser, Vec::new()) };
    // A browser that is open already takes the address over, and its command ends at once.
    format!("({server} >&2 & trap \"kill $!\" EXIT; sleep 2; {browser} {}; sleep 5)", shell::join([address]))
}

fn may_read_address(case: &Case) -> bool {
    static READS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"location|URL|URI|:target").expect("a valid pattern"));
    case.files().iter().any(|file| READS.is_match(file.bytes()))
}

/// The query and the fragment of an address, without what may be a secret. A fragment with a value in it may hold a token.
fn publishable(rest: &str) -> String {
    let fragment = rest.find('#').map(|at| &rest[at..]).filter(|fragment| !fragment.contains('='));
    replay::without_secrets(rest) + fragment.unwrap_or_default()
}

/// The browser with a new profile, which asks the server for every address.
fn with_proxy(setup: &Setup, browser: &str) -> String {
    match setup.browser {
        Browser::Chromium => format!(
            r#"{browser} --user-data-dir="$(mktemp -d)" --proxy-server=127.0.0.1:{PORT} '--proxy-bypass-list=<-loopback>' --ignore-certificate-errors"#
        ),
        Browser::Firefox => with_preferences(setup, browser, preferences::for_proxy(PORT)),
        Browser::WebKit => format!("{browser} --proxy=http://127.0.0.1:{PORT} --ignore-tls-errors"),
    }
}

/// What to do and what to look for, as a comment.
fn remark(setup: &Setup) -> String {
    let page = &setup.page;
    let [width, height] = page.viewport;
    let phone = page.mobile.then(|| format!("as a phone of {width}x{height}"));
    let paper = page.print.then(|| "with print styles".to_owned());
    let console = page.console.iter().map(|pattern| format!("the console shows /{pattern}/"));
    let viewport = if page.mobile { String::new() } else { format!("in a viewport of {width}x{height} ") };
    let when = page.when.iter().map(|when| format!("{viewport}this is true: {when}"));
    let compared = page.compared.iter().filter_map(|aspect| match aspect {
        Aspect::Value(expression) => Some(format!("compare {expression}")),
        Aspect::Pixels(selector) => Some(format!("compare the look of {selector}")),
        Aspect::ConsoleAndBoxes => None,
    });
    let conditions = console.chain(when).filter(|_| !page.is_reference);
    let mut remark =
        phone.into_iter().chain(paper).chain(conditions).chain(compared).collect::<Vec<_>>().join(", and ");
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
