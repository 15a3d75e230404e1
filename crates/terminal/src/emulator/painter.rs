//! Writes rows as the output that draws them. Each row starts and ends with a plain pen, and one that
//! wraps is followed by no line break, so a terminal of any width wraps the line in its own way.

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};

use super::canvas::Grid;
use super::cells::{self, glyphs, is_blank};
use super::pen::{self, look_alike};
use crate::cluster::{self, is_plain};
use crate::escape::{Splitter, Token};

pub const LINE_BREAK: &str = "\r\n";

/// Changes nothing, but parts cells that would otherwise be read as one cluster.
const CLUSTER_END: &str = "\x1b(B";

/// How a row meets the next.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Joint {
    #[default]
    LineBreak,
    Wrap,
    /// It wraps one column early, for a wide character. That column is no space, and is not written.
    Gap,
}

impl Joint {
    /// What the row before this joint lacks, if the row after it no longer starts with a wide character.
    pub fn filling(self, grid: &Grid, next: Line) -> &'static str {
        if self == Self::Gap && !grid[next][Column(0)].flags.contains(Flags::WIDE_CHAR) { " " } else { "" }
    }
}

/// Writes one row, which comes `after` the given joint, and returns its own.
pub fn row(grid: &Grid, line: Line, after: Joint, out: &mut String) -> Joint {
    let plain = Cell::default();
    let cells = &grid[line][..];
    let joint = joint(grid, line);
    let continues = after != Joint::LineBreak;
    let length = match joint {
        Joint::Wrap => cells.len(),
        Joint::Gap => cells.len() - 1,
        Joint::LineBreak => {
            let last = cells.iter().rposition(|cell| !is_vacant(cell, &plain));
            // It takes a character to make the row above wrap.
            last.map_or(usize::from(continues), |last| last + 1)
        }
    };
    let mut pen = &plain;
    let mut previous = None;
    for (_, cell) in glyphs(&cells[..length]) {
        if !look_alike(cell, pen) {
            pen::change(pen, cell, out);
            pen = cell;
        }
        if !is_plain(cell.c) && previous.map_or(continues, |previous| would_join(previous, cell)) {
            out.push_str(CLUSTER_END);
        }
        cells::write(cell, out);
        previous = Some(cell);
    }
    if !look_alike(pen, &plain) {
        pen::change(pen, &plain, out);
    }
    if joint == Joint::LineBreak {
        // A row that a wrap scrolled in was filled with the pen's background.
        if continues && length < cells.len() {
            out.push_str("\x1b[K");
        }
        out.push_str(LINE_BREAK);
    }
    joint
}

/// Writes every row of a screen, with no line break after the last.
pub fn screen(grid: &Grid, mut after: Joint, out: &mut String) {
    out.push_str(after.filling(grid, Line(0)));
    for line in 0..grid.screen_lines() {
        after = row(grid, Line::from(line), after, out);
    }
    out.truncate(out.strip_suffix(LINE_BREAK).unwrap_or(out).len());
}

/// The text of what was written here, without blanks at the end of a line or of the whole.
pub fn text(painted: &str) -> String {
    let mut bytes = Vec::with_capacity(painted.len());
    Splitter::default().split(painted.as_bytes(), |token| {
        if let Token::Text(text) = token {
            bytes.extend_from_slice(text);
        }
    });
    let text = String::from_utf8_lossy(&bytes);
    text.trim_end().lines().map(|line| line.trim_end_matches(' ')).collect::<Vec<_>>().join("\n")
}

fn joint(grid: &Grid, line: Line) -> Joint {
    let end = &grid[line][grid.last_column()];
    if !end.flags.contains(Flags::WRAPLINE) {
        return Joint::LineBreak;
    }
    // A terminal gives the gap the look of the character that made it.
    let fits = |next: &Cell| next.flags.contains(Flags::WIDE_CHAR) && look_alike(end, next);
    let is_gap = end.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER)
        && is_blank(end)
        && (line == grid.bottommost_line() || fits(&grid[line + 1i32][Column(0)]));
    if is_gap { Joint::Gap } else { Joint::Wrap }
}

fn is_vacant(cell: &Cell, plain: &Cell) -> bool {
    is_blank(cell) && !cell.flags.contains(Flags::WIDE_CHAR_SPACER) && look_alike(cell, plain)
}

fn would_join(previous: &Cell, cell: &Cell) -> bool {
    let mut text = String::new();
    cells::write(previous, &mut text);
    text.push(cell.c);
    cluster::continues(&text)
}
