//! Standard error: lines that stay, and below them a frame that is drawn again and again.

use std::env;
use std::io::{self, IsTerminal, Write};

use rustix::termios::{tcgetpgrp, tcgetwinsize};

use crate::job::text::visible;

const ERASE_TO_END_OF_LINE: &str = "\x1b[K";
const ERASE_BELOW: &str = "\x1b[J";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::cli) enum Style {
    Plain,
    Strong,
    Faint,
    Accent,
    Warning,
    Error,
}

pub(in crate::cli) struct Console {
    is_terminal: bool,
    has_colour: bool,
    has_frame: bool,
}

impl Console {
    pub fn new() -> Self {
        let is_terminal = io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb");
        let has_colour = is_terminal && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { is_terminal, has_colour, has_frame: false }
    }

    /// Columns and rows, if a frame can be drawn. A job in the background must not draw over the shell.
    pub fn window(&self) -> Option<(usize, usize)> {
        let is_in_background = || tcgetpgrp(io::stderr()).is_ok_and(|group| group != rustix::process::getpgrp());
        if !self.is_terminal || is_in_background() {
            return None;
        }
        let size = tcgetwinsize(io::stderr()).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0);
        Some(size.map_or((80, 24), |size| (size.ws_col.into(), size.ws_row.into())))
    }

    /// Prints text, which may be anyone's, and ends the line.
    pub fn say(&mut self, style: Style, text: &str) {
        self.say_labelled(style, text, "");
    }

    /// The same, with only the label in `style`.
    pub fn say_labelled(&mut self, style: Style, label: &str, text: &str) {
        self.erase_frame();
        write(&format!("{}{}\n", self.styled(style, label), visible(text)));
    }

    /// Draws lines that fit the window. The cursor waits at their start, where it stays even if the
    /// window is resized and they wrap.
    pub fn draw_frame(&mut self, lines: &[(Style, String)]) {
        let mut frame = String::from("\r");
        for (style, line) in lines {
            frame.extend([&self.styled(*style, line), ERASE_TO_END_OF_LINE, "\n"]);
        }
        if !lines.is_empty() {
            write(&format!("{frame}{ERASE_BELOW}\x1b[{}A", lines.len()));
            self.has_frame = true;
        }
    }

    pub fn erase_frame(&mut self) {
        if std::mem::take(&mut self.has_frame) && self.window().is_some() {
            // From the top left corner, tmux would move the frame into its history instead.
            write(&format!("\r{ERASE_TO_END_OF_LINE} {ERASE_BELOW}\r"));
        }
    }

    fn styled(&self, style: Style, text: &str) -> String {
        let code = match style {
            _ if !self.has_colour => return visible(text),
            Style::Plain => return visible(text),
            Style::Strong => "1",
            Style::Faint => "2",
            Style::Accent => "36",
            Style::Warning => "1;33",
            Style::Error => "1;31",
        };
        format!("\x1b[{code}m{}\x1b[0m", visible(text))
    }
}

/// The reduction goes on when nobody reads its messages any more.
fn write(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
