//! Reads the library's grid as characters, rows and text.

use alacritty_terminal::grid::{self, Dimensions, Grid};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor};

use crate::screen::{Colour, Row, Span, Style};

/// Flags that say where a cell stands rather than how it looks.
pub const LAYOUT: Flags = Flags::WRAPLINE
    .union(Flags::WIDE_CHAR)
    .union(Flags::WIDE_CHAR_SPACER)
    .union(Flags::LEADING_WIDE_CHAR_SPACER);

/// One grapheme cluster as it is shown, over one or two columns.
pub struct Glyph<'a> {
    pub column: usize,
    pub width: usize,
    pub cell: &'a Cell,
}

impl Glyph<'_> {
    pub fn write(&self, out: &mut String) {
        out.push(self.character());
        out.extend(self.rest());
    }

    pub fn is_blank(&self) -> bool {
        self.character() == ' ' && self.rest().is_empty()
    }

    fn character(&self) -> char {
        if self.is_halved() || self.cell.c == '\t' { ' ' } else { self.cell.c }
    }

    fn rest(&self) -> &[char] {
        self.cell.zerowidth().filter(|_| !self.is_halved()).unwrap_or_default()
    }

    fn is_halved(&self) -> bool {
        self.width == 1 && self.cell.flags.contains(Flags::WIDE_CHAR)
    }
}

pub fn glyphs(row: &grid::Row<Cell>) -> Vec<Glyph<'_>> {
    let cells = &row[..];
    let mut glyphs = Vec::with_capacity(cells.len());
    let mut column = 0;
    while let Some(cell) = cells.get(column) {
        let width = if cell.flags.contains(Flags::WIDE_CHAR) && column + 1 < cells.len() { 2 } else { 1 };
        glyphs.push(Glyph { column, width, cell });
        column += width;
    }
    glyphs
}

/// Every row from the oldest of the history, and whether its line goes on in the next row.
pub fn lines(grid: &Grid<Cell>) -> impl Iterator<Item = (Vec<Glyph<'_>>, bool)> {
    let last = grid.bottommost_line();
    (grid.topmost_line().0..=last.0).map(Line).map(move |line| {
        let end = &grid[line][grid.last_column()];
        let wraps = line < last && end.flags.contains(Flags::WRAPLINE);
        let mut glyphs = glyphs(&grid[line]);
        // The gap that a wide character leaves when it moves to the next row is no space.
        if wraps && grid[line + 1i32][..][0].flags.contains(Flags::WIDE_CHAR) {
            glyphs.pop_if(|glyph| {
                glyph.cell.flags.contains(Flags::LEADING_WIDE_CHAR_SPACER) && glyph.is_blank()
            });
        }
        (glyphs, wraps)
    })
}

pub fn text(grid: &Grid<Cell>) -> String {
    let mut text = String::new();
    for (glyphs, wraps) in lines(grid) {
        glyphs.iter().for_each(|glyph| glyph.write(&mut text));
        if !wraps {
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
    }
    text.truncate(text.trim_end().len());
    text
}

pub fn row(row: &grid::Row<Cell>) -> Row {
    let mut glyphs = glyphs(row);
    while glyphs.pop_if(|glyph| glyph.is_blank() && style(glyph.cell) == Style::default()).is_some() {}
    let span = |run: &[Glyph]| {
        let mut text = String::new();
        run.iter().for_each(|glyph| glyph.write(&mut text));
        Span { column: run[0].column as u16, text, style: style(run[0].cell) }
    };
    Row { spans: glyphs.chunk_by(|left, right| style(left.cell) == style(right.cell)).map(span).collect() }
}

fn style(cell: &Cell) -> Style {
    Style {
        foreground: colour(cell.fg),
        background: colour(cell.bg),
        bold: cell.flags.contains(Flags::BOLD),
        dim: cell.flags.contains(Flags::DIM),
        italic: cell.flags.contains(Flags::ITALIC),
        reverse: cell.flags.contains(Flags::INVERSE),
    }
}

fn colour(colour: Color) -> Colour {
    match colour {
        Color::Named(name) if name <= NamedColor::BrightWhite => Colour::Indexed(name as u8),
        Color::Named(_) => Colour::Default,
        Color::Indexed(index) => Colour::Indexed(index),
        Color::Spec(rgb) => Colour::Rgb(rgb.r, rgb.g, rgb.b),
    }
}
