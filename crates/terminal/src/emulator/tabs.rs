//! Tab stops.

use crate::escape::put;

const TAB_WIDTH: usize = 8;

/// Whether each column has a stop.
#[derive(PartialEq, Eq)]
pub struct Tabs(Vec<bool>);

impl Tabs {
    pub fn new(columns: usize) -> Self {
        let mut tabs = Self(Vec::new());
        tabs.resize(columns);
        tabs
    }

    pub fn resize(&mut self, columns: usize) {
        self.0.truncate(columns);
        self.0.extend((self.0.len()..columns).map(|column| column % TAB_WIDTH == 0));
    }

    pub fn set(&mut self, column: usize, is_stop: bool) {
        self.0[column] = is_stop;
    }

    pub fn clear(&mut self) {
        self.0.fill(false);
    }

    pub fn after(&self, column: usize, count: usize) -> usize {
        (column + 1..self.0.len()).filter(|stop| self.0[*stop]).nth(count - 1).unwrap_or(self.0.len() - 1)
    }

    pub fn before(&self, column: usize, count: usize) -> usize {
        (0..column).rev().filter(|stop| self.0[*stop]).nth(count - 1).unwrap_or(0)
    }

    /// Sets them in a terminal that has the usual ones. It moves the cursor.
    pub fn establish(&self, out: &mut String) {
        if *self != Self::new(self.0.len()) {
            out.push_str("\x1b[3g");
            (0..self.0.len())
                .filter(|stop| self.0[*stop])
                .for_each(|stop| put!(out, "\x1b[{}G\x1bH", stop + 1));
        }
    }
}
