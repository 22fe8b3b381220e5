//! The places in the case that a message points to.

use std::path::{Path, PathBuf};

use super::Message;
use crate::Case;

/// A message's place stands at most this many lines from its first or its last line.
const FARTHEST_LINE: usize = 3;

// As in `doc.xml:12:3`.
regex!(AFTER_NAME, r"^:([0-9]+)(?::([0-9]+))?");
// As in `line 12, column 3`, `Line #12; Column #3` and `lineNumber: 12; columnNumber: 3`.
regex!(IN_WORDS, r"(?i-u)\bline(?:number)?[ :#]+([0-9]+)(?:[,; ]+col(?:umn)?(?:number)?[ :#]+([0-9]+))?");
// A line of the stack that a page's exception comes with.
regex!(FRAME_IN_PAGE, r"^    at (?:(.*) \()?([^?]+?)(?:\?.*)?:([0-9]+):([0-9]+)\)?$");

/// A place in a file of the case. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: PathBuf,
    pub line: u32,
    pub column: Option<u32>,
}

impl Message {
    /// The place in `case` that it names.
    pub fn place_in(&self, case: &Case) -> Option<Place> {
        let is_near_an_end = |at: &usize| *at <= FARTHEST_LINE || at + FARTHEST_LINE >= self.lines.len();
        (0..self.lines.len()).filter(is_near_an_end).find_map(|at| place_in_line(&self.lines[at], case))
    }

    /// The frames of a page's exception, the innermost first, each with the name of its function or an empty one.
    pub fn stack_in_page(&self) -> Vec<(Place, String)> {
        let place = |line: &String| {
            let found = FRAME_IN_PAGE.captures(line)?;
            let place = Place { file: found[2].into(), line: found[3].parse().ok()?, column: found[4].parse().ok() };
            Some((place, found.get(1).map_or("", |name| name.as_str()).to_owned()))
        };
        self.lines.iter().filter_map(place).collect()
    }
}

fn place_in_line(line: &str, case: &Case) -> Option<Place> {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let mentions = case.files().iter().filter_map(|file| Some((file, mention(file.path(), line)?)));
    let (file, numbers) = match mentions.max_by_key(|(_, name)| name.len()) {
        Some((file, name)) => (file, AFTER_NAME.captures(&line[name.end..]).or_else(|| IN_WORDS.captures(line))?),
        None => {
            let numbers = IN_WORDS.captures(line)?;
            // Anything like a name before it is another file, such as the test's own script.
            let before = &line[..numbers.get_match().start()];
            if before.contains(['/', '.']) || before.ends_with(": ") {
                return None;
            }
            (case.main(), numbers)
        }
    };
    let number = |group: usize| numbers.get(group)?.as_str().parse().ok();
    Some(Place { file: file.path().to_owned(), line: number(1)?, column: number(2) })
}

/// Where `line` has the path of a file, or else its name.
fn mention(path: &Path, line: &str) -> Option<std::ops::Range<usize>> {
    let is_in_name = |c: char| c.is_alphanumeric() || "._-".contains(c);
    [path.to_str()?, path.file_name()?.to_str()?].into_iter().find_map(|name| {
        let mut ranges = line.match_indices(name).map(|(at, _)| at..at + name.len());
        ranges.find(|it| !line[..it.start].ends_with(is_in_name) && !line[it.end..].starts_with(char::is_alphanumeric))
    })
}
