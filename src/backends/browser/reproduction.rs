//! A shell line that opens a case in the browser, for someone who does not have xmlmin.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Browser, Setup, pages};
use crate::backends::engine::TRIVIAL_SOURCE;
use crate::backends::shell;
use crate::{Case, Format};

/// The source document with its link to the stylesheet.
const LINKED_SOURCE: &str = "xmlmin-test.xml";

pub(super) fn line(setup: &Setup, case: &Case, locate: &dyn Fn(&Path) -> PathBuf) -> String {
    let main = locate(case.main().path());
    let name = setup.program.file_name().filter(|_| setup.engine.path.is_none()).unwrap_or(setup.program.as_os_str());
    let browser = shell::join([name.to_owned()].into_iter().chain(setup.page.arguments.iter().map(OsString::from)));
    if case.main().format() != Format::Xslt {
        return format!("{browser} {}{}", shell::join([main]), remark(setup));
    }
    let link = pages::link(&pages::escaped(&main));
    let write_source = match &setup.engine.source {
        Some(source) => format!(r"sed -E '1s#^(<\?xml [^>]*>)?#&{link}#' {}", shell::join([locate(source)])),
        None => format!("echo '{link}{TRIVIAL_SOURCE}'"),
    };
    // By default, neither browser lets a local file use another as its stylesheet.
    let open = match setup.browser {
        Browser::Chromium => format!(r#"{browser} --user-data-dir="$(mktemp -d)" --allow-file-access-from-files"#),
        Browser::Firefox => format!(
            r#"p=$(mktemp -d) && echo 'user_pref("security.fileuri.strict_origin_policy", false);' > "$p/user.js" && {browser} --profile "$p""#
        ),
    };
    format!("{write_source} > {LINKED_SOURCE} && {open} {LINKED_SOURCE}{}", remark(setup))
}

/// What to look for, as a comment.
fn remark(setup: &Setup) -> String {
    let page = &setup.page;
    let [width, height] = page.viewport;
    let console = page.console.iter().map(|pattern| format!("the console shows /{pattern}/"));
    let when = page.when.iter().map(|when| format!("in a viewport of {width}x{height} this is true: {when}"));
    let remark = console.chain(when).collect::<Vec<_>>().join(", and ");
    // A new line would end the comment.
    remark
        .split(['\n', '\r'])
        .filter(|line| !line.is_empty())
        .enumerate()
        .fold(String::new(), |text, (index, line)| format!("{text}{}# {line}", if index == 0 { "  " } else { "\n" }))
}
