//! Finds the composer by growing it outwards from the cursor, where no output of the agent can be.

use std::ops::Range;
use std::rc::Rc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use tieline_terminal::cluster::width;
use tieline_terminal::screen::Screen;

use super::page::{Page, Strip};
use super::pattern::{Expression, Pattern};

/// One way in which an agent draws its composer: a `[[screen.composer]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Layout {
    /// Marks the composer's columns, for an agent that draws other things beside it.
    columns: Option<Expression>,
    #[serde(default, deserialize_with = "ending_at_the_composer")]
    top: Option<Pattern>,
    /// What stands before the text in the first row.
    prompt: Option<Expression>,
    /// What stands before the text in further rows.
    indent: Option<Expression>,
    /// What may stand after the text in any row, such as a scroll marker.
    trail: Option<Expression>,
    #[serde(deserialize_with = "starting_at_the_composer")]
    bottom: Pattern,
}

/// A composer as found on one screen.
pub(super) struct Found {
    /// The screen, cut to the composer's columns.
    page: Rc<Page>,
    rows: Range<usize>,
    /// The composer's rows together with its frame.
    pub framed_rows: Range<usize>,
    pub prompt: String,
    content: Page,
    pub cursor_at_start: bool,
}

/// Why a layout does not fit a screen.
#[derive(Debug, thiserror::Error)]
pub(super) enum Miss {
    #[error("`columns` matches no row from the cursor down")]
    Columns,
    #[error("going up from the cursor, row {0} fits neither `top` with `prompt`, nor `indent`")]
    Top(usize),
    #[error("going down from the cursor, row {0} fits neither `bottom` nor `indent`")]
    Bottom(usize),
    #[error("the cursor is outside the text of its row")]
    Cursor,
}

impl Layout {
    pub fn find(&self, screen: &Screen, whole: &Rc<Page>) -> Result<Found, Miss> {
        let cursor_row = usize::from(screen.cursor.row);
        let cursor_column = usize::from(screen.cursor.column);
        if cursor_row >= screen.rows.len() {
            return Err(Miss::Cursor);
        }
        let columns = self.columns(screen, cursor_row).ok_or(Miss::Columns)?;
        let page = match self.columns {
            Some(_) => Rc::new(Page::cut(screen, (0..screen.rows.len()).map(|row| (row, columns.clone())))),
            None => Rc::clone(whole),
        };
        let lead = |expression, row| lead(expression, page.line(row), columns.len());

        let mut first = cursor_row;
        let (prompt, top_height) = loop {
            let top = self.top.as_ref().map_or(Some(0), |top| height(top, page.rows(0..first)));
            match (lead(&self.prompt, first), top) {
                (Some(prompt), Some(top_height)) => break (prompt, top_height),
                _ if first > 0 && lead(&self.indent, first).is_some() => first -= 1,
                _ => return Err(Miss::Top(first)),
            }
        };
        let mut end = cursor_row + 1;
        let bottom_height = loop {
            match height(&self.bottom, page.from(end)) {
                Some(bottom_height) => break bottom_height,
                None if end < page.height() && lead(&self.indent, end).is_some() => end += 1,
                None => return Err(Miss::Bottom(end)),
            }
        };

        let text_columns = |row| {
            let lead = if row == first { Some(prompt.clone()) } else { lead(&self.indent, row) };
            let line = page.line(row);
            let trail = self.trail.as_ref().and_then(|Expression(trail)| trail.find_iter(line).last());
            let end =
                trail.filter(|trail| trail.end() == line.len()).map(|trail| width(&line[..trail.start()]));
            columns.start + width(&lead.unwrap_or_default())..columns.start + end.unwrap_or(columns.len())
        };
        if !(text_columns(cursor_row).start..columns.end).contains(&cursor_column) {
            return Err(Miss::Cursor);
        }
        Ok(Found {
            rows: first..end,
            framed_rows: first - top_height..end + bottom_height,
            content: Page::cut(screen, (first..end).map(|row| (row, text_columns(row)))),
            cursor_at_start: (cursor_row, cursor_column) == (first, text_columns(first).start),
            prompt,
            page,
        })
    }

    fn columns(&self, screen: &Screen, cursor_row: usize) -> Option<Range<usize>> {
        let Some(Expression(marker)) = &self.columns else { return Some(0..screen.size.columns.into()) };
        screen.rows[cursor_row..].iter().find_map(|row| {
            let text = row.text();
            marker.find(&text).map(|found| width(&text[..found.start()])..width(&text[..found.end()]))
        })
    }
}

impl Found {
    pub fn above(&self) -> Strip<'_> {
        self.page.rows(0..self.rows.start)
    }

    pub fn text(&self) -> Strip<'_> {
        self.content.rows(0..self.content.height())
    }

    pub fn below(&self) -> Strip<'_> {
        self.page.from(self.rows.end)
    }
}

/// What `expression` matches at the start of a row, whose blank cells count as spaces.
fn lead(expression: &Option<Expression>, line: &str, columns: usize) -> Option<String> {
    let Some(Expression(regex)) = expression else { return Some(String::new()) };
    let row = format!("{line:columns$}");
    regex.find(&row).filter(|found| found.start() == 0).map(|found| found.as_str().to_owned())
}

/// How many rows a part of the frame takes.
fn height(frame: &Pattern, strip: Strip<'_>) -> Option<usize> {
    frame.find(strip).map(|found| if strip.text.is_empty() { 0 } else { found[0].split('\n').count() })
}

fn ending_at_the_composer<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Pattern>, D::Error> {
    Pattern::deserialize(source)?.between("^", r"\z").map(Some).map_err(D::Error::custom)
}

fn starting_at_the_composer<'de, D: Deserializer<'de>>(source: D) -> Result<Pattern, D::Error> {
    Pattern::deserialize(source)?.between(r"\A", "$").map_err(D::Error::custom)
}
