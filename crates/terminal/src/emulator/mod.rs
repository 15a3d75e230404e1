//! The screen model: what a program's output looks like, and the answers to its queries.

mod cells;
mod queries;
mod snapshot;
mod status;
mod text;

use std::mem;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use alacritty_terminal::Term;
use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::{Dimensions, Grid};
use alacritty_terminal::index::Line;
use alacritty_terminal::term::cell::Cell;
use alacritty_terminal::term::{Config, MIN_COLUMNS, Osc52, TermMode};
use alacritty_terminal::vte::ansi::{Handler, Processor, Timeout};

use self::status::Reports;
use crate::escape::{Csi, Sequence, Splitter, Token};
pub use crate::outer::{OuterTerminal, Pixels, Scheme};
use crate::screen::{Cursor, Modes, Screen, Size};
use crate::settings::{ALTERNATE_SCREENS, BRACKETED_PASTE, SYNCHRONIZED_UPDATE, Settings};

/// The rows of history that are kept by default: five times as many as in tmux.
pub const HISTORY_LINES: usize = 10_000;

/// Larger than any real window, and small enough that a wrong size cannot exhaust memory.
const LARGEST: Size = Size { columns: 2000, rows: 1000 };

/// What a soft reset (DECSTR) does, in sequences that the grid's library knows.
const SOFT_RESET: &[u8] = b"\x1b7\x1b[r\x1b8\x1b[?1;6l\x1b[?7;25h\x1b[4l\x1b[m\x1b(B\x0f";

pub struct Emulator {
    splitter: Splitter,
    parser: Processor<Unbuffered>,
    term: Term<Title>,
    /// The text drawn last, which the next character may continue. Styles do not end it; moves do.
    open_cluster: String,
    title: Title,
    settings: Settings,
    reports: Reports,
    outer: OuterTerminal,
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
        let config = Config { scrolling_history: history_lines, osc52: Osc52::Disabled, ..Config::default() };
        let title = Title::default();
        let mut emulator = Self {
            splitter: Splitter::default(),
            parser: Processor::new(),
            term: Term::new(config, &Bounded(size), title.clone()),
            open_cluster: String::new(),
            title,
            settings: Settings::default(),
            reports: Reports::default(),
            outer,
        };
        emulator.follow_outer_cursor();
        emulator
    }

    /// Takes the program's output, cut anywhere. An unfinished sequence waits for the next call.
    pub fn feed(&mut self, bytes: &[u8]) -> Fed {
        let mut fed = Fed { replies: Vec::new(), passed: Vec::with_capacity(bytes.len()) };
        let mut splitter = mem::take(&mut self.splitter);
        splitter.split(bytes, |token| match token {
            Token::Text(text) => {
                self.draw_text(text);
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
        Size { columns: self.term.columns() as u16, rows: self.term.screen_lines() as u16 }
    }

    pub fn resize(&mut self, size: Size) {
        let before = self.size();
        self.term.resize(Bounded(size));
        if self.size() != before {
            self.settings.scroll_region = None;
        }
    }

    pub fn screen(&self) -> Screen {
        let grid = self.term.grid();
        Screen {
            size: self.size(),
            rows: (0..grid.screen_lines()).map(|line| cells::row(&grid[Line::from(line)])).collect(),
            cursor: self.cursor(),
            modes: Modes {
                alternate_screen: self.settings.on_alternate_screen(),
                bracketed_paste: self.settings.is_on(BRACKETED_PASTE),
            },
            title: self.title.get(),
            status: self.reports.statuses(),
        }
    }

    /// The history and the main screen, then the alternate screen if that is in use. Wrapped lines
    /// are joined.
    pub fn history_text(&mut self) -> String {
        let main = self.with_main_grid(cells::text);
        let alternate = self.settings.on_alternate_screen().then(|| cells::text(self.term.grid()));
        [main, alternate.unwrap_or_default()].join("\n").trim_matches('\n').to_owned()
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn reports_mut(&mut self) -> &mut Reports {
        &mut self.reports
    }

    pub(crate) fn outer(&self) -> &OuterTerminal {
        &self.outer
    }

    pub(crate) fn outer_mut(&mut self) -> &mut OuterTerminal {
        &mut self.outer
    }

    /// Moves the cursor to where the outer terminal last said that it was, so that reports agree.
    pub(crate) fn follow_outer_cursor(&mut self) {
        self.term.goto(self.outer.cursor_row.into(), self.outer.cursor_column.into());
    }

    /// The program is in the middle of a synchronized update.
    pub(crate) fn is_updating(&self) -> bool {
        self.settings.is_on(SYNCHRONIZED_UPDATE)
    }

    pub(crate) fn abandon_update(&mut self) {
        self.settings.switch(SYNCHRONIZED_UPDATE, false);
    }

    fn cursor(&self) -> Cursor {
        let point = self.term.grid().cursor.point;
        let visible = self.term.mode().contains(TermMode::SHOW_CURSOR);
        Cursor { row: point.line.0 as u16, column: point.column.0 as u16, visible }
    }

    /// The library shows only the grid in use, and wipes the alternate one on the way back to it.
    fn with_main_grid<T>(&mut self, read: impl FnOnce(&Grid<Cell>) -> T) -> T {
        if !self.term.mode().contains(TermMode::ALT_SCREEN) {
            return read(self.term.grid());
        }
        let alternate = self.term.grid().clone();
        self.term.swap_alt();
        let result = read(self.term.grid());
        self.term.swap_alt();
        *self.term.grid_mut() = alternate;
        result
    }

    fn draw(&mut self, bytes: &[u8]) {
        self.open_cluster.clear();
        self.parser.advance(&mut self.term, bytes);
    }

    fn take_sequence(&mut self, bytes: &[u8], fed: &mut Fed) {
        let sequence = Sequence::parse(bytes);
        self.settings.follow(sequence, self.size().rows);
        if let Some(answer) = self.answer(sequence) {
            fed.replies.extend_from_slice(answer.as_bytes());
            fed.passed.extend_from_slice(queries::remainder(sequence).as_bytes());
            return;
        }
        fed.passed.extend_from_slice(bytes);
        match sequence {
            Sequence::Osc(osc) if osc.code == status::CODE => self.reports.follow(osc.body),
            Sequence::Dcs(_) | Sequence::Apc(_) => {}
            Sequence::Csi(csi) => self.draw_csi(csi, bytes),
            Sequence::Other(b"c") => {
                self.reports.clear();
                self.title.send_event(Event::ResetTitle);
                self.draw(bytes);
            }
            Sequence::Osc(_) | Sequence::Other(_) => self.draw(bytes),
        }
    }

    /// Fills in what the library lacks or reads differently from xterm.
    fn draw_csi(&mut self, csi: Csi, bytes: &[u8]) {
        match (csi.prefix, csi.action) {
            ("", "m") => self.parser.advance(&mut self.term, bytes),
            ("", "!p") => self.draw(SOFT_RESET),
            ("", "r") if csi.number(0) >= self.size().rows => {}
            ("?", "h" | "l") if csi.numbers().any(|mode| ALTERNATE_SCREENS.contains(&mode)) => {
                self.draw(bytes);
                self.draw(format!("\x1b[?1049{}", csi.action).as_bytes());
            }
            _ => self.draw(bytes),
        }
    }
}

/// Keeps the model current during a synchronized update, so that queries inside one are answered.
/// It is the keeper that waits for the update's end.
#[derive(Default)]
struct Unbuffered;

impl Timeout for Unbuffered {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

#[derive(Clone, Default)]
struct Title(Arc<Mutex<String>>);

impl Title {
    fn get(&self) -> String {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

impl EventListener for Title {
    fn send_event(&self, event: Event) {
        let title = match event {
            Event::Title(title) => title,
            Event::ResetTitle => String::new(),
            _ => return,
        };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = title;
    }
}

struct Bounded(Size);

impl Dimensions for Bounded {
    fn total_lines(&self) -> usize {
        self.screen_lines()
    }

    fn screen_lines(&self) -> usize {
        self.0.rows.clamp(1, LARGEST.rows).into()
    }

    fn columns(&self) -> usize {
        usize::from(self.0.columns.min(LARGEST.columns)).max(MIN_COLUMNS)
    }
}
