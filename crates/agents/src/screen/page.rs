//! A rectangle of the screen as one string that patterns can search, with each character's place and style.

use std::ops::Range;

use tieline_terminal::cluster::clusters;
use tieline_terminal::screen::{Row, Screen, Span, Style};

/// Rows joined by line feeds, each without its trailing spaces.
pub(super) struct Page {
    text: String,
    glyphs: Vec<Glyph>,
    /// Where each row lies in `text`.
    lines: Vec<Range<usize>>,
}

pub(super) struct Glyph {
    offset: usize,
    pub character: char,
    pub style: Style,
    pub under_cursor: bool,
}

/// Some consecutive rows of a page.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    page: &'a Page,
    offset: usize,
    pub text: &'a str,
}

impl Page {
    pub fn whole(screen: &Screen) -> Self {
        Self::cut(screen, (0..screen.rows.len()).map(|row| (row, 0..usize::MAX)))
    }

    /// Takes the given columns of each given row.
    pub fn cut(screen: &Screen, rows: impl Iterator<Item = (usize, Range<usize>)>) -> Self {
        let cursor = (usize::from(screen.cursor.row), usize::from(screen.cursor.column));
        let mut page = Self { text: String::new(), glyphs: Vec::new(), lines: Vec::new() };
        for (row, columns) in rows {
            if !page.lines.is_empty() {
                page.text.push('\n');
            }
            let start = page.text.len();
            let within = cells(&screen.rows[row])
                .take(inked(&screen.rows[row]))
                .take_while(|cell| cell.0 < columns.end);
            for (column, character, style) in within.filter(|cell| cell.0 >= columns.start) {
                let under_cursor = (row, column) == cursor;
                page.glyphs.push(Glyph { offset: page.text.len(), character, style, under_cursor });
                page.text.push(character);
            }
            while page.text[start..].ends_with(' ') {
                page.text.pop();
                page.glyphs.pop();
            }
            page.lines.push(start..page.text.len());
        }
        page
    }

    pub fn height(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, row: usize) -> &str {
        &self.text[self.lines[row].clone()]
    }

    pub fn rows(&self, rows: Range<usize>) -> Strip<'_> {
        let bytes = match &self.lines[rows] {
            [] => 0..0,
            lines => lines[0].start..lines[lines.len() - 1].end,
        };
        Strip { page: self, offset: bytes.start, text: &self.text[bytes] }
    }

    /// From `row` to the last row that is not blank.
    pub fn from(&self, row: usize) -> Strip<'_> {
        let strip = self.rows(row..self.height());
        Strip { text: strip.text.trim_end_matches('\n'), ..strip }
    }
}

impl<'a> Strip<'a> {
    /// The glyphs behind some bytes of `text`.
    pub fn glyphs(&self, bytes: Range<usize>) -> &'a [Glyph] {
        let index = |byte| self.page.glyphs.partition_point(|glyph| glyph.offset < self.offset + byte);
        &self.page.glyphs[index(bytes.start)..index(bytes.end)]
    }
}

/// How many characters precede a row's trailing spaces. Some agents paint every cell of the screen.
fn inked(row: &Row) -> usize {
    let is_blank = |span: &Span| span.text.trim_end_matches(' ').is_empty();
    let Some(last) = row.spans.iter().rposition(|span| !is_blank(span)) else { return 0 };
    let before = row.spans[..last].iter().map(|span| span.text.chars().count()).sum::<usize>();
    before + row.spans[last].text.trim_end_matches(' ').chars().count()
}

/// Each character of a row with its column and style. Those of one cluster share a column.
pub(super) fn cells(row: &Row) -> impl Iterator<Item = (usize, char, Style)> {
    row.spans.iter().flat_map(|span| {
        let mut next = usize::from(span.column);
        clusters(&span.text).flat_map(move |(cluster, width)| {
            let column = next;
            next += width;
            cluster.chars().map(move |character| (column, character, span.style))
        })
    })
}
