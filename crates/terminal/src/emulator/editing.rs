//! Erases, inserts and deletes cells, never leaving half of a wide character.

use std::ops::Range;

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};

use super::canvas::Canvas;

impl Canvas {
    pub fn erase_in_display(&mut self, part: u16) {
        let row = Line(self.row());
        match part {
            0 => {
                self.erase_in_line(part);
                if row < self.grid.bottommost_line() {
                    self.grid.reset_region(row + 1..);
                }
            }
            1 => {
                self.erase_in_line(part);
                self.grid.reset_region(..row);
            }
            2 => {
                let last_used = self.all_rows().rposition(|row| !self.grid[Line(row)].is_clear());
                self.keep(last_used.map_or(0, |row| row + 1));
                self.grid.reset_region(..);
            }
            3 if self.main.is_none() => self.history.clear(),
            _ => {}
        }
    }

    pub fn erase_in_line(&mut self, part: u16) {
        match part {
            0 => self.erase(self.next_column()..self.grid.columns()),
            1 => self.erase(0..self.column() + 1),
            2 => self.erase(0..self.grid.columns()),
            _ => {}
        }
    }

    pub fn erase_cells(&mut self, count: usize) {
        let column = self.settled_column();
        self.erase(column..self.grid.columns().min(column + count));
    }

    pub fn insert_cells(&mut self, count: usize) {
        let column = self.settled_column();
        let columns = self.grid.columns();
        let count = count.min(columns - column);
        self.part(column, &self.erased());
        self.erase(columns - count..columns);
        self.cells()[column..].rotate_right(count);
    }

    pub fn delete_cells(&mut self, count: usize) {
        let column = self.settled_column();
        let columns = self.grid.columns();
        let count = count.min(columns - column);
        self.erase(column..column + count);
        self.cells()[columns - 1].flags.remove(Flags::WRAPLINE | Flags::LEADING_WIDE_CHAR_SPACER);
        self.cells()[column..].rotate_left(count);
    }

    /// Blanks the wide character, if there is one, that straddles the left edge of this column.
    pub fn part(&mut self, column: usize, blank: &Cell) {
        let line = self.grid.cursor.point.line;
        let row = &mut self.grid[line];
        if column < row.len() && row[..][column].flags.contains(Flags::WIDE_CHAR_SPACER) {
            row[Column(column - 1)..Column(column + 1)].fill(blank.clone());
        }
    }

    fn erase(&mut self, columns: Range<usize>) {
        if self.row() == 0 && columns.len() == self.grid.columns() && self.main.is_none() {
            self.history.end_line();
        }
        let blank = self.erased();
        self.part(columns.start, &blank);
        self.part(columns.end, &blank);
        self.cells()[columns].fill(blank);
    }

    fn erased(&self) -> Cell {
        self.grid.cursor.template.bg.into()
    }

    fn cells(&mut self) -> &mut [Cell] {
        let line = self.grid.cursor.point.line;
        &mut self.grid[line][..]
    }

    /// The cursor's column, from which it is then no longer about to wrap.
    pub fn settled_column(&mut self) -> usize {
        self.grid.cursor.input_needs_wrap = false;
        self.column()
    }
}
