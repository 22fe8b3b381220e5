//! Splits output into messages. The reports of runtimes have readers of their own, and this reads all other lines.

use super::{Fault, Frame, Message, Severity, runtimes};

/// Minified documents make for very long lines, whose start says enough.
const LONGEST_LINE: usize = 2000;
/// Of a flood of output, only this many lines at each end are read.
const MOST_LINES_AT_AN_END: usize = 5000;
/// Later lines of a message are mostly lists, which shrink with the case.
const MOST_DETAILS: usize = 3;

regex!(
    ERROR_WORD,
    r"(?i-u)^(?-i:E): |error\b|exception\b|\b(fatal|panic|assert|abort|fail(ed|s|ure)\b|segmentation fault|crash|double free|corrupt|(stack|buffer) (smashing|overflow)|out of memory|(free|alloc|chunk)\(\): )"
);
// A count of errors says nothing of any one, and its wording changes with the number.
regex!(COUNT_OF_ERRORS, r"(?i-u)(^|[\s(])([0-9]+|no) (errors?|failures?|failed)\b|\berrors: [0-9]+($|,)");
regex!(WARNING_WORD, r"(?i-u)^(?-i:W): |\bwarn(ing)?s?\b");
regex!(FILE_NAME, r"\S*/\S*|[^\s:]+\.(?i:xml|xslt?|xsd|x?html?|svg|dtd|css|js)(?-u:\b)");
// libxslt and Saxon say where on one line, and what on the next.
regex!(
    PLACE_ONLY,
    r"^((?:runtime|compilation) error)(?:: (?:file|element) .*)?$|^((?:[A-Z][a-z]+ e|E)rror) (?:at|in|on|near|evaluating) .*line [0-9]+.*$"
);
// A shell prints this about a child, and the exit code says the same.
regex!(
    SHELL_REPORT,
    r"(?:^|[0-9] )(?:Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception)(?:$|\s+\(core dumped\)|\s\s)"
);

regex!(COLOUR, r"\x1b\[[0-9;:]*[A-Za-z]|\x1b\]8;[^\x07\x1b]*(?:\x07|\x1b\\)");
// CPython draws a frame around the tracebacks of an exception group.
regex!(GROUP_FRAME, r"(?m)^ +(?:[|+] |\+-[-+ 0-9]*$)");
// A line of a stack in a runtime that has no reader: it is indented or numbered, and names a line of a source file.
regex!(ANY_FRAME, r"^(?:\s+|#[0-9]+ )(?:.*?[\s(\[])??([^\s(\[]+\.[A-Za-z]{1,6})(?::|\(|,? line |\) line )([0-9]+)");

// A parser puts this under the line of the document that it quotes.
regex!(POINTER, r"^[\s|~]*\^[\^~]*\s*$");
regex!(IN_NO_FILE, r"^\s+\[C\]|^#[0-9]+ ");

/// Every message in `output`, in the order in which they were printed.
pub(crate) fn read(output: &str) -> Vec<Message> {
    let mut output = COLOUR.replace_all(output, "");
    if output.contains("Exception Group Traceback") {
        output = GROUP_FRAME.replace_all(&output, "").replace("Exception Group Traceback", "Traceback").into();
    }
    let mut lines: Vec<&str> = output.lines().map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]).collect();
    if lines.len() > 2 * MOST_LINES_AT_AN_END {
        lines.drain(MOST_LINES_AT_AN_END..lines.len() - MOST_LINES_AT_AN_END);
    }
    let mut messages: Vec<Message> = Vec::new();
    let mut rest = &lines[..];
    while !rest.is_empty() {
        let report = runtimes::read(rest);
        if report.is_none() && !messages.is_empty() && starts_with_excerpt(rest) {
            rest = &rest[2..];
            continue;
        }
        let (message, length) = report.or_else(|| read_plain(rest, messages.is_empty())).unzip();
        let (own_lines, after) = rest.split_at(length.unwrap_or(1).clamp(1, rest.len()));
        messages.extend(message);
        if let Some(latest) = messages.last_mut() {
            latest.lines.extend(own_lines.iter().map(|&line| line.to_owned()));
        }
        rest = after;
    }
    messages
}

/// Returns true if the first line is one of the document's, with a pointer under it.
fn starts_with_excerpt(lines: &[&str]) -> bool {
    lines.get(1).is_some_and(|line| POINTER.is_match(line))
}

/// Reads a line that no runtime printed, and says how many lines that took.
///
/// An indented line goes on with the message before it, unless it `is_first`.
fn read_plain(lines: &[&str], is_first: bool) -> Option<(Message, usize)> {
    let line = lines[0].trim();
    if !line.contains(char::is_alphabetic) || SHELL_REPORT.is_match(line) {
        return None;
    }
    // A file may be called `crash.xml`.
    let words = FILE_NAME.replace_all(line, "");
    let (error, warning) = (ERROR_WORD.find(&words), WARNING_WORD.find(&words));
    let is_warning = warning.is_some_and(|warning| error.is_none_or(|error| warning.start() < error.start()));
    if is_warning || COUNT_OF_ERRORS.is_match(line) {
        return Some((Message::new(Severity::Warning, Fault::new(line, Vec::new())), 1));
    }
    let severity = match error {
        Some(_) => Severity::Error,
        None if is_first || !lines[0].starts_with(char::is_whitespace) => Severity::Remark,
        None => return None,
    };
    let place = PLACE_ONLY.captures(line).and_then(|found| found.get(1).or(found.get(2)));
    let heading = place.map(|kind| kind.as_str()).or(line.strip_suffix(':'));
    let detail = lines.get(1).filter(|_| runtimes::read(&lines[1..]).is_none() && !starts_with_excerpt(&lines[1..]));
    let (message, length) = match heading.zip(detail) {
        Some((heading, detail)) => (format!("{heading}: {}", detail.trim()), 2),
        None => (line.to_owned(), 1),
    };
    let next_line = lines.get(length).copied().unwrap_or_default().to_owned();
    let mut fault = Fault { text: message, next_line, ..Fault::default() };
    if severity == Severity::Error {
        let rest = &lines[length..];
        let rest = &rest[rest.iter().take(1).take_while(|line| line.trim_end().ends_with(':')).count()..];
        let frames = rest.iter().map_while(|line| ANY_FRAME.captures(line).or(IN_NO_FILE.captures(line)));
        fault.frames = frames.filter_map(|it| Some(Frame::new("", it.get(1)?.as_str(), it.get(2)?.as_str()))).collect();
        let indented = (length..lines.len()).take_while(|&at| lines[at].starts_with([' ', '\t']));
        fault.details = details(indented.take_while(|&at| !starts_with_excerpt(&lines[at..])).map(|at| lines[at]));
    }
    Some((Message::new(severity, fault), length))
}

/// The first of the lines after a message that go on with it. An excerpt of a document, or a stack, ends it.
pub(super) fn details<'a>(following: impl Iterator<Item = &'a str>) -> Vec<String> {
    regex!(
        END,
        r"^\s*$|[<^|]|^\s*(?:at |from |File \x22|\.\.\. |---|note: |stack |Caused by|Traceback|Node\.js v|goroutine |exit status)"
    );
    let goes_on = |line: &&str| !END.is_match(line) && !ANY_FRAME.is_match(line) && !SHELL_REPORT.is_match(line);
    following.take(MOST_DETAILS).take_while(goes_on).map(|line| line.trim().to_owned()).collect()
}
