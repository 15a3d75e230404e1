//! The screen model: what a program's output looks like, and the answers to its queries.

mod canvas;
mod cells;
mod commands;
mod editing;
mod history;
mod painter;
mod pen;
mod queries;
mod resize;
mod snapshot;
mod status;
mod tabs;
mod text;
mod title;

use std::mem;
use std::sync::Arc;

use alacritty_terminal::index::Line;

use self::canvas::Canvas;
pub use self::history::HISTORY_LINES;
use self::status::Reports;
use self::title::Title;
use crate::escape::{Sequence, Splitter, Token};
pub use crate::outer::{OuterTerminal, Pixels, Scheme};
use crate::screen::{Modes, Screen, Size};
use crate::settings::{BRACKETED_PASTE, SYNCHRONIZED_UPDATE, Settings};

/// Room for one wide character.
const SMALLEST: Size = Size { columns: 2, rows: 1 };

/// Larger than any real window, and small enough that a wrong size cannot exhaust memory.
const LARGEST: Size = Size { columns: 2000, rows: 1000 };

pub struct Emulator {
    splitter: Splitter,
    canvas: Canvas,
    title: Title,
    reports: Reports,
    outer: OuterTerminal,
    /// Dropped by whatever may change the screen.
    latest_screen: Option<Arc<Screen>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fed {
    /// For the program: the answers to its queries.
    pub replies: Vec<u8>,
    /// For viewers: the output without its queries.
    pub passed: Vec<u8>,
}

impl Emulator {
    /// An empty screen, with the cursor where the outer terminal has it.
    pub fn new(size: Size, outer: OuterTerminal) -> Self {
        Self::with_history(size, outer, HISTORY_LINES)
    }

    pub fn with_history(size: Size, outer: OuterTerminal, history_lines: usize) -> Self {
        let mut emulator = Self {
            splitter: Splitter::default(),
            canvas: Canvas::new(bounded(size), history_lines),
            title: Title::default(),
            reports: Reports::default(),
            outer,
            latest_screen: None,
        };
        emulator.follow_outer_cursor();
        emulator
    }

    /// Takes the program's output, cut anywhere. An unfinished sequence waits for the next call, but a
    /// synchronized update does not, so that queries inside one are answered.
    pub fn feed(&mut self, bytes: &[u8]) -> Fed {
        self.latest_screen = None;
        let mut fed = Fed { replies: Vec::new(), passed: Vec::with_capacity(bytes.len()) };
        let mut splitter = mem::take(&mut self.splitter);
        splitter.split(bytes, |token| match token {
            Token::Text(text) => {
                self.canvas.draw(&String::from_utf8_lossy(text));
                fed.passed.extend_from_slice(text);
            }
            Token::Sequence(bytes) => self.take_sequence(bytes, &mut fed),
            Token::Overlong(bytes) => fed.passed.extend_from_slice(bytes),
            // It does nothing, but would swallow text if the sequence that broke it were removed.
            Token::Broken(_) => {}
        });
        self.splitter = splitter;
        fed
    }

    /// What was still waiting for its end when the output ended.
    pub fn finish(&mut self) -> Vec<u8> {
        self.splitter.flush()
    }

    pub fn size(&self) -> Size {
        self.canvas.size()
    }

    pub fn resize(&mut self, size: Size) {
        self.latest_screen = None;
        self.canvas.resize(bounded(size));
    }

    pub fn screen(&self) -> Screen {
        Screen {
            size: self.size(),
            rows: self.canvas.all_rows().map(|row| cells::row(&self.canvas.grid[Line(row)][..])).collect(),
            cursor: self.canvas.cursor(),
            modes: Modes {
                alternate_screen: self.settings().on_alternate_screen(),
                bracketed_paste: self.settings().is_on(BRACKETED_PASTE),
            },
            title: self.title.text.clone(),
            status: self.reports.statuses(),
        }
    }

    /// One delivery asks for the same screen several times.
    pub(crate) fn shared_screen(&mut self) -> Arc<Screen> {
        let screen = self.latest_screen.take().unwrap_or_else(|| self.screen().into());
        self.latest_screen.insert(screen).clone()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.canvas.settings
    }

    /// Names the process group that the next status reports are taken to come from.
    pub(crate) fn set_author(&mut self, group: Option<u32>) {
        self.reports.author = group;
    }

    /// Forgets the reports whose author has ended. False if there were none.
    pub(crate) fn forget_reports(&mut self, has_ended: impl Fn(u32) -> bool) -> bool {
        let has_forgotten = self.reports.forget(has_ended);
        self.latest_screen.take_if(|_| has_forgotten);
        has_forgotten
    }

    pub(crate) fn outer(&self) -> &OuterTerminal {
        &self.outer
    }

    pub(crate) fn outer_mut(&mut self) -> &mut OuterTerminal {
        &mut self.outer
    }

    /// Moves the cursor to where the outer terminal last said that it was, so that reports agree.
    pub(crate) fn follow_outer_cursor(&mut self) {
        self.latest_screen = None;
        self.canvas.move_to(self.outer.cursor_row.into(), self.outer.cursor_column.into());
    }

    /// The program is in the middle of a synchronized update.
    pub(crate) fn is_updating(&self) -> bool {
        self.settings().is_on(SYNCHRONIZED_UPDATE)
    }

    pub(crate) fn abandon_update(&mut self) {
        self.canvas.settings.switch(SYNCHRONIZED_UPDATE, false);
    }

    fn take_sequence(&mut self, bytes: &[u8], fed: &mut Fed) {
        let sequence = Sequence::parse(bytes);
        // Most sequences are styles, which concern the canvas alone.
        if sequence.as_style().is_none() {
            if let Some(answer) = self.answer(sequence) {
                let remainder = queries::remainder(sequence);
                fed.passed.extend(self.feed(remainder.as_bytes()).passed);
                return fed.replies.extend_from_slice(answer.as_bytes());
            }
            self.title.follow(sequence);
            self.reports.follow(sequence);
        }
        self.canvas.obey(sequence);
        fed.passed.extend_from_slice(bytes);
    }
}

fn bounded(Size { columns, rows }: Size) -> Size {
    Size {
        columns: columns.clamp(SMALLEST.columns, LARGEST.columns),
        rows: rows.clamp(SMALLEST.rows, LARGEST.rows),
    }
}
