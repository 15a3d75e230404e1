//! A screen as text that a person can review, headed by the reading expected of it.
//!
//! ```text
//! expect: idle, empty
//!
//! size: 40x6
//! cursor: row 4, column 2, hidden
//! modes: bracketed paste
//! title: "Agent"
//! status "": {"state":"idle"}
//!
//!   4|> Ask anything
//!
//! style 4: 2 reverse, 3-13 dim #808080
//! ```
//!
//! Blank rows and plain cells are left out. Rows and columns count from zero.
//!
//! The heading is `starting`, `working`, `unknown`, `dialog: QUESTION`, `in VIEW`, `idle, empty`,
//! `idle, holding a chip`, or `idle, holding` with a `  >` line for each row of text. Other signs add the lines
//! `with background work`, `with background shells: N`, `with an error: WORDS` or `with no tools`. A line that
//! starts with `#` is a comment.

mod parse;

use serde_json::json;
use tieline_core::{Composer, Stance};
use tieline_terminal::cluster::width;
use tieline_terminal::screen::{Colour, Row, Screen, Status, Style};

pub(crate) use self::parse::parse_colour;
pub use self::parse::{ParseError, parse};
use super::Reading;

pub fn with_expectation(screen: &Screen, reading: &Reading) -> String {
    format!("expect: {}\n\n{}", heading(reading), write(screen))
}

/// The stance, and then a line for each other thing that the rules have read.
pub fn heading(Reading { stance, signs, allows_tools, .. }: &Reading) -> String {
    let mut also = Vec::new();
    if signs.has_background_tasks {
        also.push("background work".to_owned());
    }
    if signs.background_shells > 0 {
        also.push(format!("background shells: {}", signs.background_shells));
    }
    also.extend(signs.error.as_ref().map(|words| format!("an error: {}", words.replace('\n', " "))));
    if !allows_tools {
        also.push("no tools".to_owned());
    }
    also.iter().fold(describe(stance), |heading, line| format!("{heading}\nwith {line}"))
}

/// A stance in the plain words that head a recording.
pub fn describe(stance: &Stance) -> String {
    match stance {
        Stance::Starting => "starting".into(),
        Stance::Idle(Composer::Empty) => "idle, empty".into(),
        Stance::Idle(Composer::Chip) => "idle, holding a chip".into(),
        Stance::Idle(Composer::Text(text)) => format!("idle, holding\n  >{}", text.replace('\n', "\n  >")),
        Stance::Working => "working".into(),
        Stance::Dialog { question } => format!("dialog: {question}"),
        Stance::OtherView { name } => format!("in {name}"),
        Stance::Unknown => "unknown".into(),
        Stance::NoContract => "no contract".into(),
        Stance::Exited => "exited".into(),
        Stance::Unreachable => "unreachable".into(),
        Stance::Unresponsive => "unresponsive".into(),
    }
}

pub fn write(screen: &Screen) -> String {
    let Screen { size, cursor, modes, title, .. } = screen;
    let modes = [(modes.alternate_screen, "alternate screen"), (modes.bracketed_paste, "bracketed paste")];
    let visibility = if cursor.visible { "visible" } else { "hidden" };
    let mut lines = vec![
        format!("size: {}x{}", size.columns, size.rows),
        format!("cursor: row {}, column {}, {visibility}", cursor.row, cursor.column),
        format!("modes: {}", those_set(modes).join(", ")),
        format!("title: {}", json!(title)),
    ];
    lines.extend(screen.status.iter().map(|(id, status)| write_status(id, status)));
    lines.push(String::new());
    for (number, row) in screen.rows.iter().enumerate() {
        let text = row.text();
        if !text.trim_end_matches(' ').is_empty() {
            lines.push(format!("{number:3}|{text}"));
        }
    }
    lines.push(String::new());
    let styles: Vec<_> = screen.rows.iter().map(write_styles).enumerate().collect();
    for alike in styles.chunk_by(|one, next| one.1 == next.1).filter(|alike| !alike[0].1.is_empty()) {
        let (first, styles) = &alike[0];
        lines.push(format!("style {}: {styles}", write_range(*first, alike.len())));
    }
    lines.iter().fold(String::new(), |text, line| text + line.trim_end_matches(' ') + "\n")
}

fn write_status(id: &str, status: &Status) -> String {
    let mut report = json!(status);
    if let Some(fields) = report.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    format!("status {}: {report}", json!(id))
}

fn write_styles(row: &Row) -> String {
    let styled = row.spans.iter().filter(|span| span.style != Style::default()).map(|span| {
        let Style { foreground, background, bold, dim, italic, reverse } = span.style;
        let mut words = write_range(span.column.into(), width(&span.text));
        for flag in those_set([(bold, "bold"), (dim, "dim"), (italic, "italic"), (reverse, "reverse")]) {
            words = words + " " + flag;
        }
        for (prefix, colour) in [("", foreground), ("on-", background)] {
            words.extend(colour_name(colour).map(|name| format!(" {prefix}{name}")));
        }
        words
    });
    styled.collect::<Vec<_>>().join(", ")
}

pub(crate) fn colour_name(colour: Colour) -> Option<String> {
    match colour {
        Colour::Default => None,
        Colour::Indexed(index) => Some(format!("colour{index}")),
        Colour::Rgb(red, green, blue) => Some(format!("#{red:02x}{green:02x}{blue:02x}")),
    }
}

fn write_range(first: usize, length: usize) -> String {
    if length > 1 { format!("{first}-{}", first + length - 1) } else { first.to_string() }
}

fn those_set<const N: usize>(flags: [(bool, &str); N]) -> Vec<&str> {
    flags.into_iter().filter_map(|(set, name)| set.then_some(name)).collect()
}
