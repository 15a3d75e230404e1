//! The rows that have scrolled off the main screen, each kept as the output that draws it.

use std::collections::VecDeque;

use alacritty_terminal::index::Line;

use super::canvas::Grid;
use super::painter::{self, Joint, LINE_BREAK};

/// The rows of history that are kept by default: five times as many as in tmux.
pub const HISTORY_LINES: usize = 10_000;

/// What a row may take on average: 120 columns with 40 changes of colour. Past it, fewer rows are kept.
const BYTES_PER_ROW: usize = 1024;

/// Whatever the number of rows, a snapshot must fit in one frame.
const MOST_BYTES: usize = 256 << 20;

pub struct History {
    rows: VecDeque<Box<str>>,
    bytes: usize,
    most_rows: usize,
    /// How the newest row meets the screen.
    joint: Joint,
    /// Where a row is painted before its length is known.
    scratch: String,
}

impl History {
    pub fn new(most_rows: usize) -> Self {
        Self { rows: VecDeque::new(), bytes: 0, most_rows, joint: Joint::LineBreak, scratch: String::new() }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.most_rows);
    }

    pub fn push(&mut self, grid: &Grid, line: Line) {
        self.extend_newest(self.joint.filling(grid, line));
        self.scratch.clear();
        self.joint = painter::row(grid, line, self.joint, &mut self.scratch);
        self.bytes += self.scratch.len();
        self.rows.push_back(self.scratch.as_str().into());
        let most_bytes = self.most_rows.saturating_mul(BYTES_PER_ROW).min(MOST_BYTES);
        while (self.rows.len() > self.most_rows || self.bytes > most_bytes)
            && let Some(oldest) = self.rows.pop_front()
        {
            self.bytes -= oldest.len();
        }
        if self.rows.is_empty() {
            self.joint = Joint::LineBreak;
        }
    }

    /// The line that went on into the screen does so no longer.
    pub fn end_line(&mut self) {
        if std::mem::take(&mut self.joint) != Joint::LineBreak {
            self.extend_newest(LINE_BREAK);
        }
    }

    /// Writes the history and then the screen below it.
    pub fn paint(&self, screen: &Grid, out: &mut String) {
        out.reserve(self.bytes);
        self.rows.iter().for_each(|row| out.push_str(row));
        painter::screen(screen, self.joint, out);
    }

    /// Takes out the newest `lines` whole lines, and the start of the one that goes on into the
    /// screen. If they have more than `most_bytes`, the line in which that falls is broken there.
    pub fn take_newest(&mut self, mut lines: usize, most_bytes: usize) -> (String, Joint) {
        let mut kept = self.rows.len();
        let mut taken = 0;
        for row in self.rows.iter().rev() {
            let ends_line = row.ends_with(LINE_BREAK);
            if ends_line && lines == 0 || taken > most_bytes {
                break;
            }
            lines -= usize::from(ends_line);
            kept -= 1;
            taken += row.len();
        }
        self.bytes -= taken;
        let newest = self.rows.drain(kept..).collect();
        if self.rows.back().is_some_and(|row| !row.ends_with(LINE_BREAK)) {
            self.extend_newest(LINE_BREAK);
        }
        (newest, std::mem::take(&mut self.joint))
    }

    fn extend_newest(&mut self, more: &str) {
        if !more.is_empty()
            && let Some(row) = self.rows.back_mut()
        {
            *row = [row, more].concat().into();
            self.bytes += more.len();
        }
    }
}
