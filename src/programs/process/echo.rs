//! Shows the output of a slow run as it comes, so that the user can tell work from a hang or a prompt.

use std::time::Duration;

use crate::judge::{Note, Notes};

/// A run that ends sooner than this shows nothing.
const SILENCE: Duration = Duration::from_secs(3);
/// A line with no end yet, such as a prompt, is shown once it has not grown for this long.
const PROMPT_PAUSE: Duration = Duration::from_secs(1);
/// Of more new lines than this, only the last are shown, and at most once in a [`PAUSE`].
const MOST_LINES_AT_ONCE: usize = 5;
const PAUSE: Duration = Duration::from_millis(500);
const MOST_LINES: usize = 100;
/// In characters.
const LONGEST_LINE: usize = 200;

pub(super) struct Echo<'a> {
    listener: &'a Notes,
    streams: [Stream; 2],
    lines: usize,
    next_look: Duration,
}

#[derive(Default)]
struct Stream {
    /// How many of its bytes have been dealt with.
    done: usize,
    length: usize,
    last_growth: Duration,
}

impl<'a> Echo<'a> {
    pub fn new(listener: &'a Notes) -> Self {
        Self { listener, streams: Default::default(), lines: 0, next_look: SILENCE }
    }

    /// `outputs` is all that the run has printed in the time `elapsed`.
    pub fn pass_on(&mut self, outputs: [&[u8]; 2], elapsed: Duration) {
        if elapsed < self.next_look || self.lines >= MOST_LINES {
            return;
        }
        self.next_look = elapsed + PAUSE;
        let say = |text: String| drop(self.listener.send(Note::Remark(text)));
        for line in self.streams.iter_mut().zip(outputs).flat_map(|(stream, output)| stream.new_lines(output, elapsed))
        {
            if self.lines == 0 {
                say("The first run is still going on. It prints:".to_owned());
            }
            say(format!("  | {line}"));
            self.lines += 1;
        }
        if self.lines >= MOST_LINES {
            say("The rest of its output is not shown.".to_owned());
        }
    }
}

impl Stream {
    fn new_lines(&mut self, output: &[u8], elapsed: Duration) -> Vec<String> {
        if std::mem::replace(&mut self.length, output.len()) != output.len() {
            self.last_growth = elapsed;
        }
        let mut new = output.get(self.done..).unwrap_or_default();
        if elapsed < self.last_growth + PROMPT_PAUSE {
            new = &new[..memchr::memrchr2(b'\n', b'\r', new).map_or(0, |end| end + 1)];
        }
        self.done += new.len();
        // A line with a NUL is part of a binary result.
        let is_text = |line: &&[u8]| !line.trim_ascii().is_empty() && !line.contains(&0);
        let latest = new.rsplit(|byte| b"\n\r".contains(byte)).filter(is_text).take(MOST_LINES_AT_ONCE + 1);
        let mut lines: Vec<String> =
            latest.map(|line| String::from_utf8_lossy(line).chars().take(LONGEST_LINE).collect()).collect();
        if let Some(earliest) = lines.get_mut(MOST_LINES_AT_ONCE) {
            "...".clone_into(earliest);
        }
        lines.reverse();
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_show_after_a_while_a_prompt_after_a_pause_and_a_flood_only_in_part() {
        let (notes, inbox) = std::sync::mpsc::channel();
        let mut echo = Echo::new(&notes);
        let mut at = |seconds: u64, output: &str| {
            echo.pass_on([output.as_bytes(), b""], Duration::from_secs(seconds));
            let text = |note| if let Note::Remark(text) = note { text } else { String::new() };
            inbox.try_iter().map(text).collect::<String>()
        };
        assert_eq!(at(1, "a\n"), "");
        assert_eq!(at(3, "a\nPassword:"), "The first run is still going on. It prints:  | a");
        assert_eq!(at(4, "a\nPassword:"), "  | Password:");
        assert_eq!(at(5, "a\nPassword:1\n2\n3\n4\n5\n6\n7\n"), "  | ...  | 3  | 4  | 5  | 6  | 7");
    }
}
