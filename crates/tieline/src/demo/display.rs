//! How the scripted agent looks. `contract.toml` describes what is drawn here.

use std::io::{self, Write};

use tieline_core::text::harmless;
use tieline_terminal::cluster;

use super::agent::Role;

const BANNER: &str = "1;7;35";
const ACCENT: &str = "35";
const WARNING: &str = "1;33";
const DIM: &str = "2";
const PLAIN: &str = "";
const PLACEHOLDER: &str = "Type anything, or: ask price-bot how it goes";
/// The width of a glyph and its space.
const MARGIN: usize = 2;
/// A taller draft is shown as a chip, so that the composer fits a small pane.
const DRAFT_ROWS: usize = 4;

#[derive(Clone, Copy)]
pub enum Activity {
    Idle,
    Working,
    Asking(&'static str),
}

pub struct Display {
    pub history: Vec<(Role, String)>,
    pub draft: String,
    name: String,
    /// The size and the frame last drawn.
    drawn: (u16, u16, String),
}

impl Display {
    pub fn new(name: String) -> Self {
        Self { history: Vec::new(), draft: String::new(), name, drawn: Default::default() }
    }

    pub fn draw(&mut self, activity: Activity) -> io::Result<()> {
        let size = rustix::termios::tcgetwinsize(io::stdout())?;
        let next = (size.ws_col, size.ws_row, self.frame(activity, size.ws_col.into(), size.ws_row.into()));
        if next != self.drawn {
            self.drawn = next;
            write(&self.drawn.2)?;
        }
        Ok(())
    }

    fn frame(&self, activity: Activity, width: usize, height: usize) -> String {
        let line = |style, text: &str| styled(style, &wrap(text, width)[0]);
        let rule = line(ACCENT, &"╌".repeat(width));
        let (foot, caret) = match activity {
            Activity::Asking(question) => {
                let question = paragraph(' ', WARNING, question, width);
                ([vec![rule], question, vec![line(DIM, "  y yes · n no")]].concat(), None)
            }
            Activity::Idle | Activity::Working => {
                let (composer, column) = self.composer(width);
                let state = if matches!(activity, Activity::Idle) { "  ready" } else { "  working…" };
                ([vec![rule.clone()], composer, vec![rule, line(DIM, state)]].concat(), Some(column))
            }
        };
        let room = height.saturating_sub(foot.len() + 1);
        let past =
            self.history.iter().rev().flat_map(|(role, text)| entry(*role, text, width).into_iter().rev());
        let mut rows: Vec<String> = foot.into_iter().rev().chain(past.take(room)).collect();
        rows.push(line(BANNER, &format!(" DEMO · {} is a script, not an AI ", self.name)));
        rows.truncate(height);
        rows.reverse();

        let caret_row = rows.len().saturating_sub(2);
        let cursor =
            caret.map_or("\x1b[?25l".into(), |column| format!("\x1b[{caret_row};{}H\x1b[?25h", column + 1));
        let state = match activity {
            Activity::Idle => "idle",
            Activity::Working => "working",
            Activity::Asking(_) => "blocked",
        };
        let rows = rows.join("\r\n");
        format!("\x1b[?2026h\x1b[?2004h\x1b[H\x1b[J{rows}{cursor}\x1b]7501;state={state}\x07\x1b[?2026l")
    }

    /// Its rows, and the cursor's column in the last.
    fn composer(&self, width: usize) -> (Vec<String>, usize) {
        let room = text_width(width);
        if self.draft.is_empty() {
            return (paragraph('»', DIM, wrap(PLACEHOLDER, room)[0].trim_end(), width), MARGIN);
        }
        let chip = format!("[{} characters]", self.draft.chars().count());
        let shown = if wrap(&self.draft, room).len() > DRAFT_ROWS { &chip } else { &self.draft };
        let column = wrap(shown, room).last().map_or(0, |row| cluster::width(row));
        (paragraph('»', PLAIN, shown, width), MARGIN + column)
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        write("\x1b[?2004l\x1b]7501;state=clear\x07\x1b[?25h\r\n\n\n").ok();
    }
}

fn write(text: &str) -> io::Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(text.as_bytes()).and_then(|()| output.flush())
}

fn entry(role: Role, text: &str, width: usize) -> Vec<String> {
    match role {
        Role::Prompt => [vec![String::new()], paragraph('›', PLAIN, text, width)].concat(),
        Role::Assistant => paragraph('◆', ACCENT, text, width),
        Role::ToolCall => paragraph('$', ACCENT, text, width),
        Role::ToolResult => paragraph(' ', DIM, text, width),
    }
}

fn paragraph(glyph: char, style: &str, text: &str, width: usize) -> Vec<String> {
    let glyphs = std::iter::once(glyph).chain(std::iter::repeat(' '));
    let rows = glyphs.zip(wrap(text, text_width(width)));
    rows.map(|(glyph, row)| format!("{glyph} {}", styled(style, &row))).collect()
}

/// One column stays free for the cursor.
fn text_width(width: usize) -> usize {
    width.saturating_sub(MARGIN + 1)
}

fn styled(style: &str, text: &str) -> String {
    format!("\x1b[{style}m{text}\x1b[m")
}

/// At least one row, broken between words where they fit.
fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut rows = Vec::new();
    for line in harmless(text).replace('\t', " ").split('\n') {
        let mut row = String::new();
        let mut used = 0;
        for word in line.split_inclusive(' ') {
            let mut needed = Some(cluster::width(word)).filter(|&whole| whole <= width);
            for (cluster, columns) in cluster::clusters(word) {
                if used > 0 && used + needed.unwrap_or(columns) > width {
                    rows.push(std::mem::take(&mut row));
                    used = 0;
                }
                row.push_str(cluster);
                used += columns;
                needed = None;
            }
        }
        rows.push(row);
    }
    rows
}
