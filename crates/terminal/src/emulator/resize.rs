//! Gives the canvas another size. Lines on the main screen are wrapped anew, along with as much of the
//! history as could come back into view. Older lines have no width: whoever draws them wraps them.

use std::mem;

use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};

use super::canvas::{Canvas, Grid};
use super::history::History;
use super::painter::Joint;
use crate::escape::{Sequence, Splitter, Token};
use crate::screen::Size;

/// How much of the history is turned back into cells, which take 24 times the room.
const MOST_REWRAPPED: usize = 256 * 1024;

impl Canvas {
    pub fn resize(&mut self, size: Size) {
        if size == self.size() {
            return;
        }
        let rows = size.rows.into();
        let columns = size.columns.into();
        rewrap(self.main.as_mut().unwrap_or(&mut self.grid), &mut self.history, rows, columns);
        if self.main.is_some() {
            self.grid.resize(false, rows, columns);
            mend(&mut self.grid);
        }
        self.tabs.resize(columns);
        self.settings.scroll_region = None;
    }
}

fn rewrap(screen: &mut Grid, history: &mut History, rows: usize, columns: usize) {
    let (newest, joint) = history.take_newest(rows, MOST_REWRAPPED);
    let mut grid = with_rows_above(screen, &newest, joint);
    // The library's memory grows with the square of the pieces that it cuts one row into.
    while grid.columns() / 2 > columns {
        grid.resize(true, rows, grid.columns() / 2);
    }
    grid.resize(true, rows, columns);
    (grid.topmost_line().0..0).for_each(|line| pair_halves(&mut grid[Line(line)][..]));
    mend(&mut grid);
    (grid.topmost_line().0..0).for_each(|line| history.push(&grid, Line(line)));
    grid.update_history(0);
    grid.truncate();
    *screen = grid;
}

/// Moves the screen into a grid whose own history has the `painted` rows.
fn with_rows_above(screen: &mut Grid, painted: &str, joint: Joint) -> Grid {
    let size = Size { columns: screen.columns() as u16, rows: screen.screen_lines() as u16 };
    let mut canvas = Canvas::new(size, 0);
    canvas.grid.update_history(i32::MAX as usize);
    Splitter::default().split(painted.as_bytes(), |token| match token {
        Token::Text(text) => canvas.draw(&String::from_utf8_lossy(text)),
        Token::Sequence(bytes) => canvas.obey(Sequence::parse(bytes)),
        Token::Broken(_) | Token::Overlong(_) => {}
    });
    if joint == Joint::Gap && screen[Line(0)][Column(0)].flags.contains(Flags::WIDE_CHAR) {
        canvas.grid.cursor_cell().flags.insert(Flags::LEADING_WIDE_CHAR_SPACER);
    }
    if joint != Joint::LineBreak {
        canvas.wrap();
    }
    canvas.scroll_up(canvas.row() as usize);
    canvas.all_rows().for_each(|row| mem::swap(&mut canvas.grid[Line(row)], &mut screen[Line(row)]));
    canvas.grid.cursor = screen.cursor.clone();
    canvas.grid.saved_cursor = screen.saved_cursor.clone();
    canvas.grid
}

/// Restores what [`Canvas`] relies on and the library does not keep, and frees its spare rows.
fn mend(grid: &mut Grid) {
    let bottom = grid.bottommost_line();
    let last = grid.last_column();
    (0..=bottom.0).for_each(|line| pair_halves(&mut grid[Line(line)][..]));
    grid[bottom][last].flags.remove(Flags::WRAPLINE);
    for cursor in [&mut grid.cursor, &mut grid.saved_cursor] {
        cursor.point.line = cursor.point.line.clamp(Line(0), bottom);
        cursor.point.column = cursor.point.column.min(last);
    }
    let point = grid.cursor.point;
    grid.cursor.input_needs_wrap &= point.column == last && !grid[point].flags.contains(Flags::WRAPLINE);
    grid.truncate();
}

/// Blanks each half of a wide character that has lost the other.
fn pair_halves(cells: &mut [Cell]) {
    let mut after_wide = false;
    for column in 0..cells.len() {
        let has_spacer =
            cells.get(column + 1).is_some_and(|next| next.flags.contains(Flags::WIDE_CHAR_SPACER));
        let cell = &mut cells[column];
        if !after_wide {
            cell.flags.remove(Flags::WIDE_CHAR_SPACER);
        }
        if cell.flags.contains(Flags::WIDE_CHAR) && !has_spacer {
            cell.clear_wide();
        }
        after_wide = cell.flags.contains(Flags::WIDE_CHAR);
    }
}
