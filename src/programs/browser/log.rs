//! What a browser's standard error says about a failure.

use std::sync::LazyLock;

use regex::Regex;

use crate::judge::Exit;
use crate::syntax::fixed_pattern;

/// The log without the complaints that a browser makes on any machine with no desktop or network.
pub(super) fn without_noise(log: &[u8]) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        fixed_pattern(
            r"(?m)^.*(?:ERROR:(?:dbus|google_apis)/|:crashpad/|/crashpad/|^console\.(?:warn|error): |running in headless mode).*\n",
        )
    });
    NOISE.replace_all(&String::from_utf8_lossy(log), "").into_owned()
}

/// How Firefox's children ended, where that was not well.
pub(super) fn child_exits(log: &[u8]) -> Vec<Exit> {
    static EXIT: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"process [0-9]+ exited (on signal|with status) ([0-9]+)"));
    let exit = |(_, [how, number]): (&str, [&str; 2])| {
        number.parse().ok().map(if how == "on signal" { Exit::Signal } else { Exit::Code })
    };
    EXIT.captures_iter(&String::from_utf8_lossy(log)).filter_map(|found| exit(found.extract())).collect()
}

/// The status with which Chromium's GPU process crashed. It ends with a plain exit code where there is no GPU.
pub(super) fn gpu_status(log: &[u8]) -> Option<i64> {
    static EXIT: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"GPU process exited unexpectedly: exit_code=([0-9]+)"));
    EXIT.captures(&String::from_utf8_lossy(log))?[1].parse().ok().filter(|status| status & 0x7f != 0)
}

/// The address of a stylesheet that an XSLT error says could not be loaded.
pub(super) fn unloaded_address(error: &str) -> Option<&str> {
    static UNLOADED: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?is)(?:unable to load|network error).*?(https?://\S+)"));
    Some(UNLOADED.captures(error)?.get(1)?.as_str())
}

/// Chromium shows an empty page after an XSLT error, and libxslt's words go only to the log.
pub(super) fn libxslt_error(log: &str) -> Option<String> {
    crate::programs::xslt::errors::of_libxslt(log)
}

/// The last line that an `xsl:message` may have printed. Chromium's own begin with a bracket.
pub(super) fn last_message(log: &str) -> Option<String> {
    log.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with('[')).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_ends_of_children() {
        let log = b"[Parent 1] WARNING: process 8 exited on signal 11: file a.cc:1\nprocess 9 exited with status 1\n";
        assert_eq!(child_exits(log), [Exit::Signal(11), Exit::Code(1)]);
    }
}
