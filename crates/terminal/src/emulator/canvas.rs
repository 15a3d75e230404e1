//! The cells that a program draws on, its cursor, and how both move.
//!
//! The library's grid holds the screen alone. Its terminal is not used: that would keep history at 24
//! bytes a cell, and parse each sequence a second time.

use std::mem;
use std::ops::Range;

use alacritty_terminal::grid::{self, Dimensions};
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::cell::{Cell, Flags};

use super::history::History;
use super::tabs::Tabs;
use crate::screen::{Cursor, Size};
use crate::settings::{ORIGIN, SHOW_CURSOR, Settings};

pub type Grid = grid::Grid<Cell>;

/// A wide character is always followed by its spacer, and the bottom row never wraps.
pub struct Canvas {
    /// The screen in use.
    pub grid: Grid,
    /// The main screen, set aside while the alternate one is in use.
    pub main: Option<Grid>,
    pub history: History,
    pub settings: Settings,
    pub tabs: Tabs,
    /// The second character set is in use.
    pub is_shifted: bool,
    /// The next character may continue the cell before the cursor. Styles do not end that; moves do.
    pub in_cluster: bool,
}

impl Canvas {
    pub fn new(size: Size, history_lines: usize) -> Self {
        Self {
            grid: Grid::new(size.rows.into(), size.columns.into(), 0),
            main: None,
            history: History::new(history_lines),
            settings: Settings::default(),
            tabs: Tabs::new(size.columns.into()),
            is_shifted: false,
            in_cluster: false,
        }
    }

    pub fn size(&self) -> Size {
        Size { columns: self.grid.columns() as u16, rows: self.grid.screen_lines() as u16 }
    }

    pub fn cursor(&self) -> Cursor {
        let visible = self.settings.is_on(SHOW_CURSOR);
        Cursor { row: self.row() as u16, column: self.column() as u16, visible }
    }

    pub fn row(&self) -> i32 {
        self.grid.cursor.point.line.0
    }

    pub fn column(&self) -> usize {
        self.grid.cursor.point.column.0
    }

    /// One past the last column while the cursor is about to wrap.
    pub fn next_column(&self) -> usize {
        self.column() + usize::from(self.grid.cursor.input_needs_wrap)
    }

    pub fn all_rows(&self) -> Range<i32> {
        0..self.grid.screen_lines() as i32
    }

    /// The rows that scroll.
    pub fn region(&self) -> Range<i32> {
        self.settings.scroll_region.map_or(self.all_rows(), |(top, bottom)| i32::from(top) - 1..bottom.into())
    }

    /// The rows that the cursor can reach. The program counts from the first of them.
    pub fn reach(&self) -> Range<i32> {
        if self.settings.is_on(ORIGIN) { self.region() } else { self.all_rows() }
    }

    pub fn move_to(&mut self, row: i32, column: usize) {
        let reach = self.reach();
        let column = Column(column).min(self.grid.last_column());
        self.grid.cursor.point = Point::new(Line(row.clamp(reach.start, reach.end - 1)), column);
        self.grid.cursor.input_needs_wrap = false;
    }

    /// Stops at the edge of the scroll region, unless the cursor is past that edge already.
    pub fn move_down(&mut self, rows: i32, column: usize) {
        let region = self.region();
        let row = self.row();
        let top = if row >= region.start { region.start } else { 0 };
        let bottom = if row < region.end { region.end - 1 } else { i32::MAX };
        self.move_to((row + rows).clamp(top, bottom), column);
    }

    pub fn line_feed(&mut self, column: usize) {
        let region = self.region();
        if self.row() + 1 == region.end {
            self.scroll_up(1);
        }
        self.move_down(1, column);
    }

    pub fn reverse_line_feed(&mut self) {
        let region = self.region();
        if self.row() == region.start {
            self.insert_rows(region.start, 1);
        }
        self.move_down(-1, self.column());
    }

    /// Goes on with the same line in the next row.
    pub fn wrap(&mut self) {
        let row = self.row();
        let last = self.grid.last_column();
        if row + 1 == self.region().end || row + 1 < self.all_rows().end {
            self.grid[Line(row)][last].flags.insert(Flags::WRAPLINE);
        }
        self.line_feed(0);
    }

    pub fn scroll_up(&mut self, count: usize) {
        let region = self.region();
        if region.start == 0 {
            self.keep(count.min(region.len()));
        }
        self.delete_rows(region.start, count);
    }

    /// Copies the top rows of the main screen to the history.
    pub fn keep(&mut self, count: usize) {
        if self.main.is_none() {
            (0..count).for_each(|row| self.history.push(&self.grid, Line::from(row)));
        }
    }

    pub fn delete_rows(&mut self, top: i32, count: usize) {
        let end = self.region().end;
        self.grid.scroll_up(&(Line(top)..Line(end)), count.min((top..end).len()));
    }

    pub fn insert_rows(&mut self, top: i32, count: usize) {
        let end = self.region().end;
        let last = self.grid.last_column();
        self.grid.scroll_down(&(Line(top)..Line(end)), count.min((top..end).len()));
        self.grid[Line(end - 1)][last].flags.remove(Flags::WRAPLINE);
    }

    pub fn save_cursor(&mut self) {
        self.grid.saved_cursor = grid::Cursor { input_needs_wrap: false, ..self.grid.cursor.clone() };
    }

    pub fn restore_cursor(&mut self) {
        self.grid.cursor = self.grid.saved_cursor.clone();
        self.move_to(self.row(), self.column());
    }

    /// Changes to the screen that the settings name. The alternate one starts empty.
    pub fn switch_screen(&mut self) {
        if !self.settings.on_alternate_screen() {
            let Some(main) = self.main.take() else { return };
            self.grid = main;
            self.save_cursor();
            self.restore_cursor();
        } else if self.main.is_none() {
            let mut alternate = Grid::new(self.grid.screen_lines(), self.grid.columns(), 0);
            alternate.cursor = self.grid.cursor.clone();
            alternate.reset_region(..);
            self.grid.cursor.input_needs_wrap = false;
            self.main = Some(mem::replace(&mut self.grid, alternate));
        }
    }
}
