//! How the fake agent looks. Its contracts describe what is drawn here.

use std::io::{self, Write};

use rustix::termios::Winsize;
use tieline_testkit::fake::protocol::View;
use unicode_width::UnicodeWidthChar;

/// Bracketed paste and focus reports.
pub const ENTER: &str = "\x1b[?2004h\x1b[?1004h";
/// The composer stays on the screen above whatever comes next, as it would after a crash.
pub const LEAVE: &str = "\x1b[?2004l\x1b[?1004l\x1b[?25h\r\n\n\n";
/// A device status report.
pub const QUERY: &str = "\x1b[5n";

const PLACEHOLDER: &str = "\x1b[2mAsk me anything\x1b[m";
/// The width of the prompt glyph and its space.
const INDENT: usize = 2;

pub struct Scene<'a> {
    pub view: &'a View,
    pub history: &'a [String],
    pub draft: String,
    pub working: bool,
    pub cursor_visible: bool,
}

pub fn write(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Whether the composer can show this text between its two rules and above the footer.
pub fn has_room_for(text: &str, size: Winsize) -> bool {
    wrap(text, usize::from(size.ws_col) - INDENT - 1).len() + 3 <= usize::from(size.ws_row)
}

impl Scene<'_> {
    /// The whole screen as one synchronized update.
    pub fn frame(&self, size: Winsize) -> String {
        let (width, height) = (usize::from(size.ws_col), usize::from(size.ws_row));
        let newest_first = self.history.iter().rev().flat_map(|text| wrap(text, width - 1).into_iter().rev());
        let mut rows: Vec<String> = newest_first.take(height).collect();
        rows.reverse();
        let rule = "─".repeat(width);
        let mut caret = None;
        match self.view {
            View::Starting => rows.push("Loading…".into()),
            View::Unknown => rows.extend(["* What is new *", "Everything has moved."].map(String::from)),
            View::Dialog { question } => {
                rows.extend(
                    [&rule, question, "❯ 1. Yes", "  2. No", &rule, "any key answers"].map(String::from),
                );
            }
            View::Composer | View::ShellMode => {
                let glyph = if *self.view == View::ShellMode { '!' } else { '❯' };
                let mut lines = wrap(&self.draft, width - INDENT - 1);
                let column = INDENT + lines.last().map_or(0, |line| line.chars().map(cells).sum());
                if self.draft.is_empty() {
                    lines = vec![PLACEHOLDER.into()];
                }
                rows.push(rule.clone());
                let margins = std::iter::once(glyph).chain(std::iter::repeat(' '));
                rows.extend(margins.zip(lines).map(|(margin, line)| format!("{margin} {line}")));
                rows.extend([rule, if self.working { "working" } else { "ready" }.into()]);
                caret = Some(column);
            }
        }
        let rows = &rows[rows.len().saturating_sub(height)..];
        let cursor = match caret {
            Some(column) => format!("\x1b[{};{}H", rows.len() - 2, column + 1),
            None => String::new(),
        };
        let shown = if caret.is_some() && self.cursor_visible { 'h' } else { 'l' };
        let (rows, state) = (rows.join("\r\n"), self.state());
        format!("\x1b[?2026h\x1b[H\x1b[J{rows}{cursor}\x1b[?25{shown}\x1b]7501;state={state}\x07\x1b[?2026l")
    }

    fn state(&self) -> &'static str {
        match self.view {
            View::Starting => "clear",
            View::Dialog { .. } => "blocked:kind=permission",
            _ if self.working => "working",
            _ => "idle",
        }
    }
}

fn cells(character: char) -> usize {
    character.width().unwrap_or(1)
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in text.split('\n') {
        let (mut row, mut used) = (String::new(), 0);
        for character in line.chars() {
            if used + cells(character) > width {
                rows.push(std::mem::take(&mut row));
                used = 0;
            }
            row.push(if character.is_control() { ' ' } else { character });
            used += cells(character);
        }
        rows.push(row);
    }
    rows
}
