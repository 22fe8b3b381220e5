//! The things that one run's output says went wrong, as the run printed them.

use super::runtimes;

/// Minified documents make for very long lines, whose start says enough.
const LONGEST_LINE: usize = 2000;
/// Of a flood of output, only this many lines at each end are read.
const MOST_LINES_AT_AN_END: usize = 5000;
/// Later lines of a message are mostly lists, which shrink with the case.
const MOST_DETAILS: usize = 3;

regex!(
    ERROR_WORD,
    r"(?i-u)error\b|exception\b|\b(fatal|panic|assert|abort|fail(ed|s|ure)\b|segmentation fault|crash|double free|corrupt|(stack|buffer) (smashing|overflow)|out of memory|(free|alloc|chunk)\(\): )"
);
// A count of errors says nothing of any one, and its wording changes with the number.
regex!(COUNT_OF_ERRORS, r"(?i-u)(^|[\s(])([0-9]+|no) (errors?|failures?|failed)\b");
regex!(WARNING_WORD, r"(?i-u)\bwarn(ing)?s?\b");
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

regex!(IN_NO_FILE, r"^\s+\[C\]|^#[0-9]+ ");

/// How surely a finding is what ended the run. The surest comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Rank {
    /// Any line, since an error in another human language has none of the words that we know.
    Remark,
    /// A line that calls itself an error.
    Error,
    /// A sanitizer's report after which the program may go on.
    Recoverable,
    /// An exception with its stack. A program may also log one and go on.
    Exception,
    /// An assertion, a panic or a sanitizer's fatal report.
    Crash,
}

/// One entry of a stack.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Frame {
    /// Empty without symbols.
    pub function: String,
    /// A source file, or a binary.
    pub file: String,
    /// A line of that file, or an offset such as `0x2b29`.
    pub position: String,
}

impl Frame {
    pub fn new(function: &str, file: &str, position: &str) -> Self {
        Self { function: function.to_owned(), file: file.to_owned(), position: position.to_owned() }
    }
}

/// A message, and the stack that came with it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Fault {
    pub message: String,
    /// The innermost first, less those of the runtime.
    pub frames: Vec<Frame>,
    /// The line after the message, which tells whether an echo of the document goes on there.
    pub next_line: String,
    /// The further lines of the message.
    pub details: Vec<String>,
}

impl Fault {
    pub fn new(message: &str, frames: Vec<Frame>) -> Self {
        Self { message: message.trim().to_owned(), frames, ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Finding {
    pub rank: Rank,
    pub fault: Fault,
    /// The root of a chain of exceptions.
    pub cause: Option<Fault>,
}

impl Finding {
    pub fn new(rank: Rank, fault: Fault) -> Self {
        Self { rank, fault, cause: None }
    }
}

/// Every finding in `output`, in the order in which they were printed.
pub(super) fn read(output: &str) -> Vec<Finding> {
    let mut output = COLOUR.replace_all(output, "");
    if output.contains("Exception Group Traceback") {
        output = GROUP_FRAME.replace_all(&output, "").replace("Exception Group Traceback", "Traceback").into();
    }
    let mut lines: Vec<&str> = output.lines().map(|line| &line[..line.floor_char_boundary(LONGEST_LINE)]).collect();
    if lines.len() > 2 * MOST_LINES_AT_AN_END {
        lines.drain(MOST_LINES_AT_AN_END..lines.len() - MOST_LINES_AT_AN_END);
    }
    let mut findings = Vec::new();
    let mut rest = &lines[..];
    while !rest.is_empty() {
        let (finding, length) = runtimes::read(rest).or_else(|| read_plain(rest)).unzip();
        findings.extend(finding);
        rest = &rest[length.unwrap_or(1).clamp(1, rest.len())..];
    }
    findings
}

/// Reads a line that no runtime printed, and says how many lines that took.
fn read_plain(lines: &[&str]) -> Option<(Finding, usize)> {
    let line = lines[0].trim();
    if !line.contains(char::is_alphabetic) || COUNT_OF_ERRORS.is_match(line) || SHELL_REPORT.is_match(line) {
        return None;
    }
    // A file may be called `crash.xml`.
    let words = FILE_NAME.replace_all(line, "");
    let (error, warning) = (ERROR_WORD.find(&words), WARNING_WORD.find(&words));
    let rank = match (error, warning) {
        (Some(error), Some(warning)) if warning.start() < error.start() => return None,
        (Some(_), _) => Rank::Error,
        (None, None) if !lines[0].starts_with(char::is_whitespace) => Rank::Remark,
        (None, _) => return None,
    };
    let place = PLACE_ONLY.captures(line).and_then(|found| found.get(1).or(found.get(2)));
    let heading = place.map(|kind| kind.as_str()).or(line.strip_suffix(':'));
    let detail = lines.get(1).filter(|_| runtimes::read(&lines[1..]).is_none());
    let (message, length) = match heading.zip(detail) {
        Some((heading, detail)) => (format!("{heading}: {}", detail.trim()), 2),
        None => (line.to_owned(), 1),
    };
    let next_line = lines.get(length).copied().unwrap_or_default().to_owned();
    let mut fault = Fault { message, next_line, ..Fault::default() };
    if rank == Rank::Error {
        let rest = &lines[length..];
        let rest = &rest[rest.iter().take(1).take_while(|line| line.trim_end().ends_with(':')).count()..];
        let frames = rest.iter().map_while(|line| ANY_FRAME.captures(line).or(IN_NO_FILE.captures(line)));
        fault.frames = frames.filter_map(|it| Some(Frame::new("", it.get(1)?.as_str(), it.get(2)?.as_str()))).collect();
        fault.details = details(lines[length..].iter().copied().take_while(|line| line.starts_with([' ', '\t'])));
    }
    Some((Finding::new(rank, fault), length))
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

/// The index of the finding that most likely ended a run, given the rank of each.
///
/// Later errors and reports follow from the first. An exception or a plain line that something
/// comes after did not end the run.
pub(super) fn decisive(ranks: impl Iterator<Item = Rank> + Clone) -> Option<usize> {
    let highest = ranks.clone().max()?;
    let mut peers = ranks.enumerate().filter(|&(_, rank)| rank == highest).map(|(index, _)| index);
    if matches!(highest, Rank::Exception | Rank::Remark) { peers.last() } else { peers.next() }
}
