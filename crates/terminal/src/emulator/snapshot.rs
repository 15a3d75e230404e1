//! Writes the model out as the bytes that bring another terminal to the same state.

use alacritty_terminal::grid::{Cursor, Dimensions, Grid};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{CharsetIndex, Color, StandardCharset};

use super::Emulator;
use super::cells::{self, Glyph, LAYOUT};
use crate::cluster;
use crate::escape::put;
use crate::settings::ORIGIN;

const ATTRIBUTES: [(Flags, &str); 11] = [
    (Flags::BOLD, "1"),
    (Flags::DIM, "2"),
    (Flags::ITALIC, "3"),
    (Flags::UNDERLINE, "4"),
    (Flags::DOUBLE_UNDERLINE, "4:2"),
    (Flags::UNDERCURL, "4:3"),
    (Flags::DOTTED_UNDERLINE, "4:4"),
    (Flags::DASHED_UNDERLINE, "4:5"),
    (Flags::INVERSE, "7"),
    (Flags::HIDDEN, "8"),
    (Flags::STRIKEOUT, "9"),
];

/// Changes nothing, but parts cells that would otherwise be read as one cluster.
const CLUSTER_END: &str = "\x1b(B";

impl Emulator {
    /// History, screens, cursor, title and modes, for a terminal of the same size in its default
    /// modes. It starts on the cursor's row and scrolls what is above it away, erasing none of it.
    pub fn snapshot(&mut self) -> Vec<u8> {
        let mut painter = Painter::default();
        let alternate = self.settings.on_alternate_screen();
        painter.out.push_str("\x1b[m\r\x1b[J");
        self.with_main_grid(|main| {
            painter.grid(main);
            if alternate {
                painter.cursor(main, &main.cursor, 0);
            }
        });
        self.settings.enter_screen(&mut painter.out);
        let grid = self.term.grid();
        if alternate {
            painter.plain();
            painter.out.push_str("\x1b[H\x1b[J");
            painter.grid(grid);
        }
        painter.cursor(grid, &grid.saved_cursor, 0);
        painter.out.push_str("\x1b7");
        painter.plain();
        self.settings.establish_region(&mut painter.out);
        let region = self.settings.scroll_region.filter(|_| self.settings.is_on(ORIGIN));
        painter.cursor(grid, &grid.cursor, region.map_or(0, |(top, _)| i32::from(top) - 1));
        self.settings.establish_modes(&mut painter.out);
        let title = self.title.get();
        if !title.is_empty() {
            put!(painter.out, "\x1b]0;{title}\x1b\\");
        }
        painter.out.into_bytes()
    }
}

#[derive(Default)]
struct Painter {
    out: String,
    /// A cell that looks as the next character would.
    pen: Cell,
    draws_lines: bool,
}

impl Painter {
    fn grid(&mut self, grid: &Grid<Cell>) {
        let plain = Cell::default();
        let mut continues = false;
        let mut previous = String::new();
        for (index, (mut glyphs, wraps)) in cells::lines(grid).enumerate() {
            if index > 0 && !continues {
                self.out.push_str("\r\n");
            }
            // It takes a character to make the row above wrap.
            let least = if wraps { glyphs.len() } else { usize::from(continues) };
            while glyphs.len() > least
                && glyphs.pop_if(|glyph| glyph.is_blank() && look_alike(glyph.cell, &plain)).is_some()
            {
            }
            for glyph in &glyphs {
                previous.push(glyph.cell.c);
                if cluster::continues(&previous) {
                    self.out.push_str(CLUSTER_END);
                }
                self.glyph(glyph);
                previous.clear();
                glyph.write(&mut previous);
            }
            if !wraps {
                self.take_pen(&plain);
                // A row that a wrap scrolled in was filled with the pen's background.
                if continues && glyphs.last().is_some_and(|last| last.column + last.width < grid.columns()) {
                    self.out.push_str("\x1b[K");
                }
            }
            continues = wraps;
        }
    }

    fn glyph(&mut self, glyph: &Glyph) {
        self.take_pen(glyph.cell);
        glyph.write(&mut self.out);
    }

    /// Places the cursor, with its pen. Rows count from `origin`.
    fn cursor(&mut self, grid: &Grid<Cell>, cursor: &Cursor<Cell>, origin: i32) {
        let row = (cursor.point.line.0 - origin).max(0) + 1;
        // Only writing in the last column leaves a cursor that is about to wrap. That would part a
        // row from its continuation.
        let about_to_wrap = cursor.input_needs_wrap
            && cursor.point.column == grid.last_column()
            && !grid[cursor.point].flags.contains(Flags::WRAPLINE);
        match cells::glyphs(&grid[cursor.point.line]).last().filter(|_| about_to_wrap) {
            Some(last) => {
                put!(self.out, "\x1b[{row};{}H", last.column + 1);
                self.glyph(last);
            }
            None => put!(self.out, "\x1b[{row};{}H", cursor.point.column.0 + 1),
        }
        self.take_pen(&cursor.template);
        self.draw_lines(cursor.charsets[CharsetIndex::G0] != StandardCharset::Ascii);
    }

    fn plain(&mut self) {
        self.take_pen(&Cell::default());
        self.draw_lines(false);
    }

    fn draw_lines(&mut self, on: bool) {
        if self.draws_lines != on {
            self.out.push_str(if on { "\x1b(0" } else { "\x1b(B" });
            self.draws_lines = on;
        }
    }

    fn take_pen(&mut self, cell: &Cell) {
        if look_alike(cell, &self.pen) {
            return;
        }
        put!(self.out, "\x1b[{}m", rendition(cell));
        match cell.hyperlink() {
            link if link == self.pen.hyperlink() => {}
            Some(link) => put!(self.out, "\x1b]8;id={};{}\x1b\\", link.id(), link.uri()),
            None => self.out.push_str("\x1b]8;;\x1b\\"),
        }
        self.pen = cell.clone();
    }
}

fn look_alike(left: &Cell, right: &Cell) -> bool {
    let look =
        |cell: &Cell| (cell.fg, cell.bg, cell.flags - LAYOUT, cell.underline_color(), cell.hyperlink());
    look(left) == look(right)
}

/// The SGR parameters that give a cell's look.
pub fn rendition(cell: &Cell) -> String {
    let mut out = "0".to_owned();
    for (_, code) in ATTRIBUTES.iter().filter(|(flag, _)| cell.flags.contains(*flag)) {
        put!(out, ";{code}");
    }
    for (base, colour) in [(30, Some(cell.fg)), (40, Some(cell.bg)), (50, cell.underline_color())] {
        match colour {
            Some(Color::Named(name)) if (name as usize) < 8 => put!(out, ";{}", base + name as usize),
            Some(Color::Named(name)) if (name as usize) < 16 => put!(out, ";{}", base + 52 + name as usize),
            Some(Color::Indexed(index)) => put!(out, ";{};5;{index}", base + 8),
            Some(Color::Spec(rgb)) => put!(out, ";{};2;{};{};{}", base + 8, rgb.r, rgb.g, rgb.b),
            Some(Color::Named(_)) | None => {}
        }
    }
    out
}
