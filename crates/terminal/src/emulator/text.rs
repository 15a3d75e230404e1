//! Draws text one grapheme cluster to a cell, where the grid's library would place each code point.

use alacritty_terminal::Term;
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::Point;
use alacritty_terminal::term::TermMode;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::Handler;

use super::cells::LAYOUT;
use super::{Emulator, Title};
use crate::cluster;

/// The bytes that a cell keeps of a cluster. The longest emoji has 35.
const LONGEST_CLUSTER: usize = 64;

/// Makes the library clear, wrap and move as it does for any wide character.
const WIDE_BLANK: char = '\u{3000}';

impl Emulator {
    /// Takes whole characters and controls. A cluster may go on in the next call.
    pub(super) fn draw_text(&mut self, bytes: &[u8]) {
        if bytes.is_ascii() {
            self.draw(bytes);
            self.open_cluster.extend(bytes.last().copied().map(char::from));
            return;
        }
        let text = String::from_utf8_lossy(bytes);
        let mut drawn = 0;
        for (start, character) in text.char_indices() {
            self.open_cluster.push(character);
            if cluster::continues(&self.open_cluster) {
                self.parser.advance(&mut self.term, text[drawn..start].as_bytes());
                drawn = start + character.len_utf8();
                self.open_cluster = extend_cell(&mut self.term, character);
            } else {
                self.open_cluster.clear();
                self.open_cluster.push(character);
            }
        }
        self.parser.advance(&mut self.term, text[drawn..].as_bytes());
    }
}

/// Adds a character to the cell before the cursor, and returns what that cell then holds.
fn extend_cell(term: &mut Term<Title>, character: char) -> String {
    let Some(mut point) = before_cursor(term) else { return String::new() };
    let cell = &term.grid()[point];
    let mut text = String::from(cell.c);
    text.extend(cell.zerowidth().into_iter().flatten());
    text.push(character);
    let widens = !cell.flags.contains(Flags::WIDE_CHAR) && cluster::width(&text) > 1;
    let has_room = point.column < term.last_column() || term.mode().contains(TermMode::LINE_WRAP);
    if text.len() > LONGEST_CLUSTER || widens && !has_room || !cluster::continues(&text) {
        text.pop();
        return text;
    }
    if widens {
        point = widen(term, point);
    }
    term.grid_mut()[point].push_zerowidth(character);
    text
}

/// Writes a narrow cell again as a wide one, and returns its place, which may be in the next row.
fn widen(term: &mut Term<Title>, point: Point) -> Point {
    let narrow = term.grid()[point].clone();
    let cursor = &mut term.grid_mut().cursor;
    (cursor.point, cursor.input_needs_wrap) = (point, false);
    if term.mode().contains(TermMode::INSERT) {
        term.delete_chars(1);
    }
    term.input(WIDE_BLANK);
    let point = before_cursor(term).unwrap_or(point);
    term.grid_mut()[point] = Cell { flags: (narrow.flags - LAYOUT) | Flags::WIDE_CHAR, ..narrow };
    point
}

fn before_cursor(term: &Term<Title>) -> Option<Point> {
    let grid = term.grid();
    let mut point = grid.cursor.point;
    point.column.0 = point.column.0.checked_sub(usize::from(!grid.cursor.input_needs_wrap))?;
    if point.column > 0 && grid[point.line][point.column - 1].flags.contains(Flags::WIDE_CHAR) {
        point.column -= 1;
    }
    Some(point)
}
