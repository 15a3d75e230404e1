//! Reads the library's cells as text and as rows of spans.

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::vte::ansi::{Color, NamedColor};

use crate::screen::{Colour, Row, Span, Style};

/// Flags that say where a cell stands rather than how it looks.
pub const LAYOUT: Flags = Flags::WRAPLINE
    .union(Flags::WIDE_CHAR)
    .union(Flags::WIDE_CHAR_SPACER)
    .union(Flags::LEADING_WIDE_CHAR_SPACER);

const PLAIN: (Color, Color, Flags) =
    (Color::Named(NamedColor::Foreground), Color::Named(NamedColor::Background), Flags::empty());

/// Writes the cell's grapheme cluster.
#[inline]
pub fn write(cell: &Cell, out: &mut String) {
    out.push(cell.c);
    if let Some(rest) = cell.zerowidth() {
        out.extend(rest);
    }
}

#[inline]
pub fn is_blank(cell: &Cell) -> bool {
    cell.c == ' ' && cell.zerowidth().is_none_or(<[char]>::is_empty)
}

/// The cells that start a grapheme cluster, each with its column.
pub fn glyphs(cells: &[Cell]) -> impl DoubleEndedIterator<Item = (usize, &Cell)> {
    cells.iter().enumerate().filter(|(_, cell)| !cell.flags.contains(Flags::WIDE_CHAR_SPACER))
}

pub fn row(cells: &[Cell]) -> Row {
    let is_unused = |cell: &Cell| is_blank(cell) && (look(cell) == PLAIN || style(cell) == Style::default());
    let end = glyphs(cells).rfind(|(_, cell)| !is_unused(cell)).map_or(0, |(column, _)| column + 1);
    let mut spans = Vec::<Span>::new();
    let mut column = 0;
    for run in cells[..end].chunk_by(|left, right| look(left) == look(right)) {
        if let Some((offset, first)) = glyphs(run).next() {
            let style = style(first);
            let span = match spans.last_mut() {
                Some(span) if span.style == style => span,
                _ => spans.push_mut(Span { column: (column + offset) as u16, text: String::new(), style }),
            };
            span.text.reserve(run.len());
            glyphs(run).for_each(|(_, cell)| write(cell, &mut span.text));
        }
        column += run.len();
    }
    Row { spans }
}

/// Cells with one look have one [`Style`], and this is far cheaper to compare.
#[inline]
fn look(cell: &Cell) -> (Color, Color, Flags) {
    (cell.fg, cell.bg, cell.flags - LAYOUT)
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
