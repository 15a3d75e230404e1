//! Writes the model out as the bytes that bring another terminal to the same state.

use alacritty_terminal::grid::Cursor;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::vte::ansi::{CharsetIndex, StandardCharset};

use super::canvas::{Canvas, Grid};
use super::painter::{self, Joint};
use super::{Emulator, cells, pen};
use crate::escape::put;

impl Emulator {
    /// History, screens, cursor, title and modes, for a terminal of the same size in its default
    /// modes. It starts on the cursor's row and scrolls what is above it away, erasing none of it.
    pub fn snapshot(&self) -> Vec<u8> {
        let Canvas { grid, main, history, settings, tabs, is_shifted, .. } = &self.canvas;
        let mut replica = Replica { out: "\x1b[m\r\x1b[J".to_owned(), cursor: Cursor::default() };
        history.paint(main.as_ref().unwrap_or(grid), &mut replica.out);
        if let Some(main) = main {
            replica.place(main, &main.cursor, 0);
        }
        settings.enter_screen(&mut replica.out);
        if main.is_some() {
            replica.take_pen(&Cursor::default());
            replica.out.push_str("\x1b[H\x1b[J");
            painter::screen(grid, Joint::LineBreak, &mut replica.out);
        }
        tabs.establish(&mut replica.out);
        replica.place(grid, &grid.saved_cursor, 0);
        replica.out.push_str("\x1b7");
        settings.establish_region(&mut replica.out);
        replica.place(grid, &grid.cursor, self.canvas.reach().start);
        settings.establish_modes(&mut replica.out);
        if *is_shifted {
            replica.out.push('\x0e');
        }
        if !self.title.text.is_empty() {
            put!(replica.out, "\x1b]0;{}\x1b\\", self.title.text);
        }
        replica.out.push_str(self.splitter.muffler());
        replica.out.into_bytes()
    }

    /// The history and the main screen, then the alternate screen if that is in use. Wrapped lines
    /// are joined.
    pub fn history_text(&self) -> String {
        let Canvas { grid, main, history, .. } = &self.canvas;
        let mut painted = [String::new(), String::new()];
        history.paint(main.as_ref().unwrap_or(grid), &mut painted[0]);
        if main.is_some() {
            painter::screen(grid, Joint::LineBreak, &mut painted[1]);
        }
        painted.map(|painted| painter::text(&painted)).join("\n").trim_matches('\n').to_owned()
    }
}

/// The other terminal: what it is sent, and the pen and character sets that it then has.
struct Replica {
    out: String,
    cursor: Cursor<Cell>,
}

impl Replica {
    /// Places the cursor, with its pen. Rows count from `origin`.
    fn place(&mut self, grid: &Grid, cursor: &Cursor<Cell>, origin: i32) {
        let row = cursor.point.line.0 - origin + 1;
        // Only writing in the last column leaves a cursor that is about to wrap.
        match cells::glyphs(&grid[cursor.point.line][..]).next_back() {
            Some((column, last)) if cursor.input_needs_wrap => {
                put!(self.out, "\x1b[{row};{}H", column + 1);
                self.take_pen(&Cursor { template: last.clone(), ..Cursor::default() });
                cells::write(last, &mut self.out);
            }
            _ => put!(self.out, "\x1b[{row};{}H", cursor.point.column.0 + 1),
        }
        self.take_pen(cursor);
    }

    fn take_pen(&mut self, cursor: &Cursor<Cell>) {
        if !pen::look_alike(&self.cursor.template, &cursor.template) {
            pen::change(&self.cursor.template, &cursor.template, &mut self.out);
        }
        for (slot, name) in [(CharsetIndex::G0, '('), (CharsetIndex::G1, ')')] {
            match cursor.charsets[slot] {
                set if set == self.cursor.charsets[slot] => {}
                StandardCharset::Ascii => put!(self.out, "\x1b{name}B"),
                StandardCharset::SpecialCharacterAndLineDrawing => put!(self.out, "\x1b{name}0"),
            }
        }
        self.cursor = cursor.clone();
    }
}
