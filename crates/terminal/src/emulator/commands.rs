//! What each control and escape sequence does to the canvas. Where terminals differ it is what
//! xterm.js does, since the page shows the same output.

use alacritty_terminal::grid::{Cursor, Dimensions};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::vte::ansi::{CharsetIndex, StandardCharset};

use super::canvas::Canvas;
use super::pen;
use super::tabs::Tabs;
use crate::escape::{Csi, Sequence};
use crate::settings::{NEW_LINE, ORIGIN, requested_region};

/// Saves the cursor when it is set, and restores it when it is reset.
const SAVED_CURSOR: u16 = 1048;

impl Canvas {
    pub fn control(&mut self, control: char) {
        self.in_cluster = false;
        let row = self.row();
        let column = self.column();
        match control {
            '\r' => self.move_to(row, 0),
            '\n' | '\x0b' | '\x0c' => self.line_feed(if self.settings.has(NEW_LINE) { 0 } else { column }),
            '\x08' => self.move_to(row, column.saturating_sub(1)),
            '\t' => self.tab(1),
            '\x0e' => self.is_shifted = true,
            '\x0f' => self.is_shifted = false,
            _ => {}
        }
    }

    pub fn obey(&mut self, sequence: Sequence) {
        if let Some(style) = sequence.as_style() {
            return pen::restyle(&mut self.grid.cursor.template, style);
        }
        self.settings.follow(sequence, self.size().rows);
        match sequence {
            Sequence::Csi(csi) => self.obey_csi(csi),
            Sequence::Osc(osc) if osc.code == "8" => pen::relink(&mut self.grid.cursor.template, osc.body),
            Sequence::Other(escape) => self.obey_escape(escape),
            Sequence::Osc(_) | Sequence::Dcs(_) | Sequence::Apc(_) => {}
        }
        self.in_cluster = false;
    }

    fn obey_csi(&mut self, csi: Csi) {
        let row = self.row();
        let column = self.column();
        let first = csi.number(0);
        let count = usize::from(first.max(1));
        let rows = i32::from(first.max(1));
        match (csi.prefix, csi.action) {
            ("", "H" | "f") => {
                self.move_to(self.reach().start + rows - 1, csi.number(1).saturating_sub(1).into())
            }
            ("", "A") => self.move_down(-rows, column),
            ("", "B" | "e") => self.move_down(rows, column),
            ("", "C" | "a") => self.move_to(row, column + count),
            ("", "D") => self.move_to(row, column.saturating_sub(count)),
            ("", "E") => self.move_down(rows, 0),
            ("", "F") => self.move_down(-rows, 0),
            ("", "G" | "`") => self.move_to(row, count - 1),
            ("", "d") => self.move_to(self.reach().start + rows - 1, column),
            ("", "I") => self.tab(count),
            ("", "Z") if !self.grid.cursor.input_needs_wrap => {
                self.move_to(row, self.tabs.before(column, count))
            }
            ("" | "?", "J") => self.erase_in_display(first),
            ("" | "?", "K") => self.erase_in_line(first),
            ("", "X") => self.erase_cells(count),
            ("", "@") => self.insert_cells(count),
            ("", "P") => self.delete_cells(count),
            ("", "L") if self.region().contains(&row) => {
                self.insert_rows(row, count);
                self.move_to(row, 0);
            }
            ("", "M") if self.region().contains(&row) => {
                self.delete_rows(row, count);
                self.move_to(row, 0);
            }
            ("", "S") => {
                self.scroll_up(count);
                self.move_to(row, column);
            }
            ("", "T") => {
                self.insert_rows(self.region().start, count);
                self.move_to(row, column);
            }
            ("", "b") => self.repeat(count),
            ("", "g") if first == 0 => self.tabs.set(column, false),
            ("", "g") if first == 3 => self.tabs.clear(),
            ("", "r") if requested_region(csi, self.size().rows).is_some() => self.move_to(0, 0),
            ("", "s") => self.save_cursor(),
            ("", "u") => self.restore_cursor(),
            ("", "!p") => self.reset_pen(),
            ("?", "h" | "l") => {
                self.switch_screen();
                csi.numbers().for_each(|mode| match mode {
                    ORIGIN => self.move_to(0, 0),
                    SAVED_CURSOR if csi.action == "h" => self.save_cursor(),
                    SAVED_CURSOR => self.restore_cursor(),
                    _ => {}
                });
            }
            _ => {}
        }
    }

    fn obey_escape(&mut self, escape: &[u8]) {
        match escape {
            b"7" => self.save_cursor(),
            b"8" => self.restore_cursor(),
            b"D" => self.line_feed(self.column()),
            b"E" => self.line_feed(0),
            b"H" => self.tabs.set(self.column(), true),
            b"M" => self.reverse_line_feed(),
            b"c" => self.reset(),
            b"#8" => {
                let letter = Cell { c: 'E', ..Cell::default() };
                self.all_rows().for_each(|row| self.grid[Line(row)][..].fill(letter.clone()));
                self.move_to(0, 0);
            }
            [slot @ (b'(' | b')'), set] => {
                let slot = if *slot == b'(' { CharsetIndex::G0 } else { CharsetIndex::G1 };
                self.grid.cursor.charsets[slot] = match set {
                    b'0' => StandardCharset::SpecialCharacterAndLineDrawing,
                    _ => StandardCharset::Ascii,
                };
            }
            _ => {}
        }
    }

    fn tab(&mut self, count: usize) {
        if !self.grid.cursor.input_needs_wrap {
            self.move_to(self.row(), self.tabs.after(self.column(), count));
        }
    }

    fn reset_pen(&mut self) {
        let Cursor { point, input_needs_wrap, .. } = self.grid.cursor;
        self.grid.cursor = Cursor { point, input_needs_wrap, ..Cursor::default() };
        self.grid.saved_cursor = Cursor::default();
        self.is_shifted = false;
    }

    fn reset(&mut self) {
        self.switch_screen();
        self.reset_pen();
        self.grid.reset();
        self.history.clear();
        self.tabs = Tabs::new(self.grid.columns());
    }
}
