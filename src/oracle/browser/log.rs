//! What a browser's standard error says about a failure.

use std::sync::LazyLock;

use regex::Regex;

use crate::oracle::backend::Exit;
use crate::oracle::judge::Message;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// The log without the complaints that a browser makes on any machine with no desktop or network.
pub(super) fn without_noise(log: &[u8]) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?m)^.*(?:ERROR:(?:dbus|google_apis)/|:crashpad/|/crashpad/|^console\.(?:warn|error): |running in headless mode).*\n",
        )
    });
    NOISE.replace_all(&String::from_utf8_lossy(log), "").into_owned()
}

/// How Firefox's children ended, where that was not well.
pub(super) fn child_exits(log: &[u8]) -> Vec<Exit> {
    static EXIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"process [0-9]+ exited (on signal|with status) ([0-9]+)"));
    let exit = |(_, [how, number]): (&str, [&str; 2])| {
        number.parse().ok().map(if how == "on signal" { Exit::Signal } else { Exit::Code })
    };
    EXIT.captures_iter(&String::from_utf8_lossy(log)).filter_map(|found| exit(found.extract())).collect()
}

/// What tells this crash from others with the same signal: an assertion or a sanitizer's report.
pub(super) fn crash_signature(log: &str) -> Option<String> {
    static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?m)(Assertion failure: .*?), at \S+$|Hit (MOZ_CRASH\(.*\)) at \S+$|panicked at \S+\n(.*)",
            r"|:FATAL:\S+\] (.*)|^# ((?:Debug check|Check) failed.*|Fatal (?:process|JavaScript) .*)|(V8 \w+ OOM)"
        ))
    });
    // After an assertion, a sanitizer only reports the deliberate crash.
    if let Some(found) = ASSERTION.captures(log) {
        // A message loses whatever is in round brackets, and here that is what counts.
        return Some(found.extract::<1>().1[0].replace('(', "[").replace(')', "]"));
    }
    let report = Message::first_error(log).filter(Message::is_from_sanitizer);
    report.map(|report| report.to_string())
}

/// Chromium shows an empty page after an XSLT error, and libxslt's words go only to the log.
pub(super) fn libxslt_error(log: &str) -> Option<String> {
    crate::oracle::xslt::errors::of_libxslt(log)
}

/// The last line that an `xsl:message` may have printed. Chromium's own begin with a bracket.
pub(super) fn last_message(log: &str) -> Option<String> {
    log.lines().rfind(|line| !line.trim().is_empty() && !line.starts_with('[')).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_tells_crashes_apart() {
        for (log, expected) in [
            ("[7] Assertion failure: mFrame (no frame), at /src/a.cpp:12\n", "Assertion failure: mFrame [no frame]"),
            ("[7] Hit MOZ_CRASH(bad state) at /src/a.cpp:12\n", "MOZ_CRASH[bad state]"),
            ("[1:1:0101/101010.1:FATAL:layout/box.cc:88] Check failed: IsBox().\n", "Check failed: IsBox[]."),
            (
                "[1:ERROR:gpu.cc:1] no GPU\n==7==ERROR: AddressSanitizer: heap-use-after-free on 0x1\n  #0 0x1 in Box::Lay a.cc:1\n",
                "AddressSanitizer: heap-use-after-free in Box::Lay",
            ),
        ] {
            assert_eq!(crash_signature(log).as_deref(), Some(expected));
        }
        assert_eq!(crash_signature("[1:ERROR:gpu.cc:1] no GPU\n"), None);
    }

    #[test]
    fn reads_the_ends_of_children() {
        let log = b"[Parent 1] WARNING: process 8 exited on signal 11: file a.cc:1\nprocess 9 exited with status 1\n";
        assert_eq!(child_exits(log), [Exit::Signal(11), Exit::Code(1)]);
    }
}
