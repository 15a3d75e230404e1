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

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::ops::RangeInclusive;

use serde_json::json;
use tieline_core::{Composer, Stance};
use tieline_terminal::cluster::width;
use tieline_terminal::screen::{Colour, Cursor, Modes, Row, Screen, Size, Span, Status, Style};

use super::page::cells;

/// No terminal is wider or taller, and a mistyped size must not fill the memory.
const LONGEST_SIDE: u16 = 2000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("line {number} is not part of a recording, or lies outside its size: {line:?}")]
    Line { number: usize, line: String },
    #[error("the recording has no `size:` line")]
    NoSize,
}

pub fn with_expectation(screen: &Screen, stance: &Stance) -> String {
    format!("expect: {}\n\n{}", describe(stance), write(screen))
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
            let _ = match colour {
                Colour::Default => Ok(()),
                Colour::Indexed(index) => write!(words, " {prefix}colour{index}"),
                Colour::Rgb(red, green, blue) => write!(words, " {prefix}#{red:02x}{green:02x}{blue:02x}"),
            };
        }
        words
    });
    styled.collect::<Vec<_>>().join(", ")
}

fn write_range(first: usize, length: usize) -> String {
    if length > 1 { format!("{first}-{}", first + length - 1) } else { first.to_string() }
}

fn those_set<const N: usize>(flags: [(bool, &str); N]) -> Vec<&str> {
    flags.into_iter().filter_map(|(set, name)| set.then_some(name)).collect()
}

/// Reads what `write` or `with_expectation` wrote. Lines that start with `#` are comments.
pub fn parse(recording: &str) -> Result<Screen, ParseError> {
    let mut draft = Draft::default();
    for (number, line) in (1..).zip(recording.trim_start_matches('\u{feff}').lines()) {
        let is_prose = line.is_empty() || ["#", "expect:", "  >"].iter().any(|start| line.starts_with(start));
        if !is_prose {
            draft.take(line).ok_or_else(|| ParseError::Line { number, line: line.to_owned() })?;
        }
    }
    if draft.rows.is_empty() {
        return Err(ParseError::NoSize);
    }
    Ok(Screen { rows: draft.rows.into_iter().map(DraftRow::finish).collect(), ..draft.screen })
}

#[derive(Default)]
struct Draft {
    screen: Screen,
    rows: Vec<DraftRow>,
}

#[derive(Clone, Default)]
struct DraftRow {
    text: String,
    styles: Vec<(RangeInclusive<usize>, Style)>,
}

impl Draft {
    fn take(&mut self, line: &str) -> Option<()> {
        if let Some((number, text)) = line.split_once('|')
            && let Ok(number) = number.trim_start().parse::<usize>()
        {
            self.rows.get_mut(number)?.text = text.to_owned();
            let fits = width(text) <= usize::from(self.screen.size.columns);
            return (fits && !text.contains(char::is_control)).then_some(());
        }
        let (key, rest) = line.split_at(line.find([':', ' '])?);
        let rest = rest[1..].trim();
        match key {
            "size" => {
                let (columns, rows) = rest.split_once('x')?;
                let side = |text: &str| text.parse().ok().filter(|&cells| cells <= LONGEST_SIDE);
                self.screen.size = Size { columns: side(columns)?, rows: side(rows)? };
                self.rows = vec![DraftRow::default(); self.screen.size.rows.into()];
            }
            "cursor" => {
                let (row, rest) = rest.strip_prefix("row ")?.split_once(", column ")?;
                let (column, visibility @ ("visible" | "hidden")) = rest.split_once(", ")? else {
                    return None;
                };
                let visible = visibility == "visible";
                self.screen.cursor = Cursor { row: row.parse().ok()?, column: column.parse().ok()?, visible };
            }
            "modes" => self.screen.modes = parse_modes(rest)?,
            "title" => self.screen.title = serde_json::from_str(rest).ok()?,
            "status" => {
                self.screen
                    .status
                    .extend(serde_json::from_str::<BTreeMap<_, _>>(&format!("{{{rest}}}")).ok()?);
            }
            "style" => {
                let (rows, styles) = rest.split_once(": ")?;
                let columns = self.screen.size.columns.into();
                let styles = styles
                    .split(", ")
                    .map(|style| parse_style(style, columns))
                    .collect::<Option<Vec<_>>>()?;
                self.rows
                    .get_mut(parse_range(rows)?)?
                    .iter_mut()
                    .for_each(|row| row.styles.clone_from(&styles));
            }
            _ => return None,
        }
        Some(())
    }
}

impl DraftRow {
    fn finish(self) -> Row {
        let styled_width = self.styles.iter().map(|(columns, _)| columns.end() + 1).max().unwrap_or(0);
        let padding = " ".repeat(styled_width.saturating_sub(width(&self.text)));
        let plain = Row { spans: vec![Span { text: self.text + &padding, ..Span::default() }] };
        let mut spans: Vec<Span> = Vec::new();
        for (column, character, plain) in cells(&plain) {
            let style = self
                .styles
                .iter()
                .find(|(columns, _)| columns.contains(&column))
                .map_or(plain, |found| found.1);
            match spans.last_mut() {
                Some(span) if span.style == style => span.text.push(character),
                _ => spans.push(Span { column: column as u16, text: character.into(), style }),
            }
        }
        Row { spans }
    }
}

fn parse_modes(words: &str) -> Option<Modes> {
    words.split_terminator(", ").try_fold(Modes::default(), |modes, mode| match mode {
        "alternate screen" => Some(Modes { alternate_screen: true, ..modes }),
        "bracketed paste" => Some(Modes { bracketed_paste: true, ..modes }),
        _ => None,
    })
}

fn parse_style(text: &str, screen_width: usize) -> Option<(RangeInclusive<usize>, Style)> {
    let mut words = text.split(' ');
    let columns = parse_range(words.next()?).filter(|columns| *columns.end() < screen_width)?;
    let mut style = Style::default();
    for word in words {
        match (word, word.strip_prefix("on-")) {
            ("bold", _) => style.bold = true,
            ("dim", _) => style.dim = true,
            ("italic", _) => style.italic = true,
            ("reverse", _) => style.reverse = true,
            (_, Some(colour)) => style.background = parse_colour(colour)?,
            (colour, None) => style.foreground = parse_colour(colour)?,
        }
    }
    Some((columns, style))
}

fn parse_colour(word: &str) -> Option<Colour> {
    if let Some(index) = word.strip_prefix("colour") {
        return index.parse().ok().map(Colour::Indexed);
    }
    let digits = word.strip_prefix('#').filter(|digits| digits.len() == 6)?;
    let [_, red, green, blue] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(Colour::Rgb(red, green, blue))
}

fn parse_range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.parse().ok()?..=last.parse().ok()?)
}
