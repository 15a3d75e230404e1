//! Draws text, one grapheme cluster to a cell.

use std::ops::Range;

use alacritty_terminal::grid::{Dimensions, Row};
use alacritty_terminal::index::{Column, Point};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{CharsetIndex, StandardCharset};

use super::canvas::Canvas;
use super::cells::{self, LAYOUT};
use crate::cluster::{self, is_plain};
use crate::settings::{AUTO_WRAP, INSERT};

/// The bytes that a cell keeps of a cluster. The longest emoji has 35.
const LONGEST_CLUSTER: usize = 64;

/// Clears, wraps and moves as any wide character does.
const WIDE_BLANK: &str = "\u{3000}";

impl Canvas {
    /// Takes characters and controls. A cluster may go on in the next call.
    pub fn draw(&mut self, mut text: &str) {
        while let Some(first) = text.chars().next() {
            let taken = if first.is_control() {
                self.control(first);
                first.len_utf8()
            } else if !is_plain(first) && self.extend_cluster(first) {
                first.len_utf8()
            } else {
                self.write(text, cluster::character_width(first))
            };
            text = &text[taken..];
        }
    }

    /// Draws the last cluster again, for a row's length at most.
    pub fn repeat(&mut self, count: usize) {
        if self.in_cluster
            && let Some(point) = self.before_cursor()
        {
            let mut text = String::new();
            cells::write(&self.grid[point], &mut text);
            (0..count.min(self.grid.columns())).for_each(|_| self.draw(&text));
        }
    }

    /// Writes the first character, and as many of its kind after it as fit the row. Returns their bytes.
    fn write(&mut self, text: &str, first_width: usize) -> usize {
        let first_length = text.ceil_char_boundary(1);
        self.in_cluster = self.make_room(first_width);
        if !self.in_cluster {
            return first_length;
        }
        let pen = self.grid.cursor.template.clone();
        let column = self.column();
        let end = if self.settings.has(INSERT) {
            self.insert_cells(first_width);
            column + first_width
        } else {
            self.grid.columns()
        };
        self.part(column, &pen);
        let slot = if self.is_shifted { CharsetIndex::G1 } else { CharsetIndex::G0 };
        let charset = self.grid.cursor.charsets[slot];
        let line = self.grid.cursor.point.line;
        let row = &mut self.grid[line];
        let (taken, column) = if first_length == 1 {
            write_ascii(row, column..end, text, &pen, charset)
        } else {
            write_beyond_ascii(row, column..end, text, &pen)
        };
        let columns = row.len();
        if column < columns && row[Column(column)].flags.contains(Flags::WIDE_CHAR_SPACER) {
            row[Column(column)] = pen;
        }
        let cursor = &mut self.grid.cursor;
        cursor.point.column = Column(column.min(columns - 1));
        cursor.input_needs_wrap = column == columns;
        taken
    }

    /// Wraps if a character of this width needs it. False if it cannot be drawn.
    fn make_room(&mut self, width: usize) -> bool {
        let column = self.next_column();
        let columns = self.grid.columns();
        if column + width <= columns {
            return true;
        }
        if !self.settings.is_on(AUTO_WRAP) {
            return self.settled_column() + width <= columns;
        }
        if column < columns {
            let pen = self.grid.cursor.template.clone();
            self.part(column, &pen);
            *self.grid.cursor_cell() = Cell { flags: pen.flags | Flags::LEADING_WIDE_CHAR_SPACER, ..pen };
        }
        self.wrap();
        true
    }

    /// Adds a character to the cell before the cursor, or drops it. False if it starts a cell of its own.
    fn extend_cluster(&mut self, character: char) -> bool {
        let has_no_width = cluster::character_width(character) == 0;
        if !self.in_cluster && !has_no_width {
            return false;
        }
        let Some(mut point) = self.before_cursor() else {
            return has_no_width;
        };
        let cell = &self.grid[point];
        let mut text = String::with_capacity(LONGEST_CLUSTER);
        cells::write(cell, &mut text);
        text.push(character);
        if !cluster::continues(&text) {
            return false;
        }
        self.in_cluster = true;
        let widens = !cell.flags.contains(Flags::WIDE_CHAR) && cluster::width(&text) > 1;
        let has_room = point.column < self.grid.last_column() || self.settings.is_on(AUTO_WRAP);
        if text.len() <= LONGEST_CLUSTER && (has_room || !widens) {
            if widens {
                point = self.widen(point);
            }
            self.grid[point].push_zerowidth(character);
        }
        true
    }

    /// Writes a narrow cell again as a wide one, and returns its place, which may be in the next row.
    fn widen(&mut self, point: Point) -> Point {
        let narrow = self.grid[point].clone();
        self.move_to(point.line.0, point.column.0);
        if self.settings.has(INSERT) {
            self.delete_cells(1);
        }
        self.write(WIDE_BLANK, 2);
        let point = self.before_cursor().unwrap_or(point);
        self.grid[point] = Cell { flags: (narrow.flags - LAYOUT) | Flags::WIDE_CHAR, ..narrow };
        point
    }

    fn before_cursor(&self) -> Option<Point> {
        let mut point = Point::new(self.grid.cursor.point.line, Column(self.next_column().checked_sub(1)?));
        if self.grid[point].flags.contains(Flags::WIDE_CHAR_SPACER) {
            point.column -= 1;
        }
        Some(point)
    }
}

/// Returns the bytes taken, and the column after them.
fn write_ascii(
    row: &mut Row<Cell>,
    room: Range<usize>,
    text: &str,
    pen: &Cell,
    charset: StandardCharset,
) -> (usize, usize) {
    let length = text.bytes().take(room.len()).take_while(|byte| matches!(byte, b' '..=b'~')).count();
    let cells = &mut row[Column(room.start)..Column(room.start + length)];
    for (cell, byte) in cells.iter_mut().zip(text.bytes()) {
        put(cell, byte.into(), Flags::empty(), pen);
    }
    if charset != StandardCharset::Ascii {
        cells.iter_mut().for_each(|cell| cell.c = charset.map(cell.c));
    }
    (length, room.start + length)
}

/// The same, for characters that may be wide.
fn write_beyond_ascii(row: &mut Row<Cell>, room: Range<usize>, text: &str, pen: &Cell) -> (usize, usize) {
    let mut column = room.start;
    for (start, character) in text.char_indices() {
        let width = cluster::character_width(character);
        if start > 0 && (character.is_ascii() || !is_plain(character) || column + width > room.end) {
            return (start, column);
        }
        if width == 1 {
            put(&mut row[Column(column)], character, Flags::empty(), pen);
        } else {
            put(&mut row[Column(column)], character, Flags::WIDE_CHAR, pen);
            put(&mut row[Column(column + 1)], ' ', Flags::WIDE_CHAR_SPACER, pen);
        }
        column += width;
    }
    (text.len(), column)
}

/// Field by field: assigning a whole cell takes three times as long.
#[inline(always)]
fn put(cell: &mut Cell, character: char, layout: Flags, pen: &Cell) {
    cell.c = character;
    cell.fg = pen.fg;
    cell.bg = pen.bg;
    cell.flags = pen.flags | layout;
    cell.extra.clone_from(&pen.extra);
}
