//! Tells each processor's errors from its warnings and from what `xsl:message` prints.

use std::sync::LazyLock;

use regex::Regex;

use crate::judge::signature::{SANITIZER_REPORT, has_sanitizer_report};
use crate::judge::{Exit, Observation, Refusal};
use crate::syntax::fixed_pattern;

/// Sets the failure of a run that came to its own end. The judge reads a crash's last words itself.
pub(super) fn read(seen: &mut Observation, first_error: fn(&str) -> Option<String>) {
    let stderr = String::from_utf8_lossy(&seen.stderr);
    if !matches!(seen.exit, Exit::Code(_)) {
        return;
    }
    let is_reported = has_sanitizer_report(&seen.stderr);
    seen.failure = if is_reported { Some(SANITIZER_REPORT.to_owned()) } else { first_error(&stderr) };
    seen.last_words = seen.failure.as_deref().and_then(|failure| terminating_message(&stderr, failure));
    seen.refusal = refusal(&stderr, seen).or(seen.refusal.take());
}

/// What xmlmin's own options kept the processor from doing.
fn refusal(stderr: &str, seen: &Observation) -> Option<Refusal> {
    static FETCH: LazyLock<Regex> = LazyLock::new(|| {
        fixed_pattern(concat!(
            // libxml2 names the address before these words since version 2.15, and after them until then.
            r#""([^"]+)": Attempt to load network entity"#,
            r"|(?:Attempt to load network entity|keeps\s+the\s+processor\s+offline:",
            r"|unable to (?:resolve host/address|(?:create|connect) socket for URL))\s+'?(\S+)"
        ))
    });
    static WRITE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"write rights for (\S+) denied"));
    static DENIED: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(/\S+)\s+\((?:Permission\s+denied|Read-only\s+file\s+system)\)"));
    static UNWRITTEN: LazyLock<Regex> = LazyLock::new(|| {
        fixed_pattern(r"(?:Failed to create|Cannot write to)\s+(?:output\s+file|URI)\s+(?:file:)?(/[^\s:]+)")
    });
    // XSLTC does not say that it could not make the file's folder. It words a file that it cannot read otherwise.
    static UNMADE: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?m)^ERROR: java.io.FileNotFoundException: (/\S+)"));
    if let Some(found) = WRITE.captures(stderr) {
        let what = format!("to let the stylesheet write {}, which is outside the run's folder", &found[1]);
        let is_the_failure = seen.failure.as_ref().is_none_or(|failure| failure.contains("write"));
        return Some(Refusal::of_builtin(what, is_the_failure));
    }
    if let Some(found) = [&DENIED, &UNWRITTEN, &UNMADE].iter().find_map(|sign| sign.captures(stderr)) {
        let what = format!("to let the stylesheet write {}, which is outside the run's folder", &found[1]);
        return Some(Refusal::of_builtin(what, seen.exit != Exit::Code(0)));
    }
    let address = FETCH.captures(stderr)?.iter().skip(1).flatten().next()?;
    let mut refusal = Refusal::of_network(address.as_str(), seen.failure.as_deref());
    // This is all that XSLTC says of a module that it could not load.
    let has_own_cause = seen.failure.as_deref().is_some_and(|failure| failure != "Could not compile stylesheet");
    refusal.is_the_failure |= !has_own_cause && seen.exit != Exit::Code(0);
    Some(refusal)
}

/// Saxon and XSLTC print the text of a terminating `xsl:message`, and then an error that is the same for all.
fn terminating_message(stderr: &str, failure: &str) -> Option<String> {
    static BEFORE_ERROR: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"(?m)^(.+)\n+(?:Error|ERROR:) "));
    let is_termination = failure.contains("terminated by xsl:message") || failure.contains("Termination forced");
    Some(BEFORE_ERROR.captures(stderr).filter(|_| is_termination)?[1].to_owned())
}

pub(crate) fn of_libxslt(stderr: &str) -> Option<String> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        fixed_pattern(concat!(
            r"(?m)^(?<kind>(?:compilation|runtime) error)(?:: .*)?\n(?<detail>.*)",
            r"|(?<line>^(?:XPath|I/O) error : .*|^xmlXPath\w+: .*|(?:parser|namespace) error : .*)"
        ))
    });
    // `xsl:message` ends a run with no word of libxslt's own, so the message is the failure.
    static LAST_MESSAGE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"(?m)^(.+)\n+no result for "));
    let error = ERROR.captures_iter(stderr).find_map(|found| match found.name("line") {
        // This is xmlmin's own refusal, after which libxslt goes on.
        Some(line) if line.as_str().contains("Attempt to load network entity") => None,
        Some(line) => Some(line.as_str().to_owned()),
        // A later version in `xsl:stylesheet` is allowed, and this is only libxslt's warning of it.
        None if found["detail"].starts_with("xsl:version: only") => None,
        None => Some(format!("{}: {}", &found["kind"], &found["detail"])),
    });
    error.or_else(|| LAST_MESSAGE.captures(stderr).map(|found| found[1].to_owned()))
}

pub(super) fn of_xalan(stderr: &str) -> Option<String> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        fixed_pattern(
            r"(?m)^((?:(?:XSLT|XPath|XML) error|Fatal Error|\w+(?:Exception|Expression)): .*?)(?: \(Occurred in .*)?$",
        )
    });
    ERROR.captures(stderr).map(|found| found[1].to_owned())
}

/// Xalan-C only warns of this error, and goes on with the warning's text as the value.
pub(super) fn undefined_in_xalan(stderr: &str) -> Option<String> {
    static WARNING: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?m)^XSLT warning: (The variable .* is not defined\.)"));
    WARNING.captures(stderr).map(|found| found[1].to_owned())
}

/// Saxon says where on one line, and gives the code and the message, wrapped, on the next ones.
pub(super) fn of_saxon(stderr: &str) -> Option<String> {
    static ERROR: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?m)^(?:(?:Static|Type|Syntax|Validation) error|Error)\b.*\n((?:  .*\n?)+)"));
    static TRACE: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"^\s+(In |at |invoked by |Focus|Local variables)"));
    // The values at fault, whose number changes as the source shrinks.
    static VALUES: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r" \(.*\)"));
    let found = ERROR.captures(stderr)?;
    let lines = found[1].lines().take_while(|line| !TRACE.is_match(line)).map(str::trim);
    Some(VALUES.replace(&lines.collect::<Vec<_>>().join(" "), "").into_owned())
}

/// `Runner.java` marks XSLTC's errors, which it otherwise prints just like `xsl:message`.
pub(super) fn of_jdk(stderr: &str) -> Option<String> {
    static ERROR: LazyLock<Regex> =
        LazyLock::new(|| fixed_pattern(r"(?m)^ERROR: (?:(?:file:\S*: )?line [0-9]+: )?(.*)"));
    ERROR.captures(stderr).map(|found| found[1].to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_and_warnings_are_no_errors() {
        let version =
            "compilation error: file a.xsl line 1 element stylesheet\nxsl:version: only 1.1 features are supported\n";
        assert_eq!(of_libxslt(&format!("Error: no title\n{version}")), None);
        assert_eq!(of_xalan("XSLT message: an error (Occurred in entity 'a.xsl', at line 1, column 1.)\n"), None);
        assert_eq!(of_saxon("Warning at char 9 on line 1 of a.xsl:\n  FODC0002: I/O error\n"), None);
        assert_eq!(of_jdk("an error\n"), None);
    }

    /// As SaxonC-HE 13.1 printed them.
    #[test]
    fn saxon_13_has_no_colon_after_the_code() {
        let error = "Error at char 5 in expression in xsl:value-of/@select on line 1 column 142 of s.xsl:\n  \
                     FORG0001  Cannot convert string \"x\" to double\n  \
                     In template rule with match=\"document-node()\" on line 1 of s.xsl\n";
        assert_eq!(of_saxon(error).unwrap(), r#"FORG0001  Cannot convert string "x" to double"#);
        let stop = "stop\nError on line 1 column 151 of s.xsl:\n  \
                    XTMM9000  Processing terminated by xsl:message at line 1 in s.xsl\n";
        assert_eq!(terminating_message(stop, &of_saxon(stop).unwrap()).unwrap(), "stop");
    }

    #[test]
    fn a_refused_address_is_found_on_either_side_of_the_words() {
        let seen = Observation::new(Exit::Code(0), std::time::Duration::ZERO);
        for stderr in [
            "I/O error : Attempt to load network entity http://a.test/b.xml\nwarning: failed",
            "I/O error : failed to load \"http://a.test/b.xml\": Attempt to load network entity\nwarning: failed",
            "xmlmin keeps the processor offline: http://a.test/b.xml\nI/O error reported by XML parser",
        ] {
            assert!(refusal(stderr, &seen).unwrap().what.starts_with("to fetch http://a.test/b.xml,"), "{stderr}");
        }
    }

    #[test]
    fn an_error_loses_its_place_and_its_values() {
        let libxslt = "runtime error: file a.xsl line 1 element value-of\nVariable 'x' has not been declared.\n";
        assert_eq!(of_libxslt(libxslt).unwrap(), "runtime error: Variable 'x' has not been declared.");
        let xalan = "XSLT error: No such mode. (Occurred in entity 'a.xsl', at line 1, column 1.)\n";
        assert_eq!(of_xalan(xalan).unwrap(), "XSLT error: No such mode.");
        let saxon = "Type error on line 1 of a.xsl:\n  XPTY0004: Too many items for\n  f() (\"t\", \"1\")\n  In template rule\n";
        assert_eq!(of_saxon(saxon).unwrap(), "XPTY0004: Too many items for f()");
        assert_eq!(of_jdk("ERROR: file:/a.xsl: line 4: No such key.\n").unwrap(), "No such key.");
    }
}
