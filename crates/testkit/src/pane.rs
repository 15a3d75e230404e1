//! The person's own terminal window: a PTY and a screen, running one command.

use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use parking_lot::Mutex;
use pty_process::blocking::{Command, Pty};
use tieline_terminal::emulator::{Emulator, OuterTerminal};
use tieline_terminal::screen::{Screen, Size};

use crate::call::{Call, shell_status};
use crate::site::Site;

/// The size at which the agents' screens were recorded.
pub const PANE_SIZE: Size = Size { columns: 120, rows: 40 };
/// Agents take an Enter that closely follows a burst of keys for a pasted newline, Codex for up to
/// 120 ms. Nothing shows when that window has closed, and a longer pause is always safe.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(300);
/// How much of a line's end must be echoed: a composer may scroll its start out of sight.
const ECHOED_CHARACTERS: usize = 24;

/// Dropping it leaves its command running until the world ends.
pub struct Pane {
    site: Arc<Site>,
    pty: Arc<Pty>,
    child: Mutex<Child>,
    display: Arc<Mutex<Display>>,
    keyboard: mpsc::Sender<Vec<u8>>,
    reader: JoinHandle<()>,
}

struct Display {
    emulator: Emulator,
    output: Vec<u8>,
}

impl Pane {
    #[track_caller]
    pub(crate) fn open(call: Call) -> Pane {
        let site = call.site.clone();
        let title = format!("the pane of `{call}`");
        let (pty, child) = call.pty();
        let pty = Arc::new(pty);
        let emulator = Emulator::new(PANE_SIZE, OuterTerminal::default());
        let display = Arc::new(Mutex::new(Display { emulator, output: Vec::new() }));
        // Writing has its own thread, so that a program that does not read blocks nobody.
        let (keyboard, keys) = mpsc::channel::<Vec<u8>>();
        thread::spawn({
            let pty = pty.clone();
            move || keys.iter().try_for_each(|bytes| (&*pty).write_all(&bytes))
        });
        let reader = thread::spawn({
            let pty = pty.clone();
            let display = display.clone();
            let keyboard = keyboard.clone();
            move || show_output(&pty, &display, &keyboard)
        });
        site.add_witness(title, {
            let display = display.clone();
            move || display.lock().emulator.screen().text()
        });
        Pane { site, pty, child: Mutex::new(child), display, keyboard, reader }
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().id()
    }

    /// Sends keys, or any other bytes, in one write.
    #[track_caller]
    pub fn press(&self, keys: impl AsRef<[u8]>) {
        self.site.expect(self.keyboard.send(keys.as_ref().to_vec()), "type into a pane that has closed");
    }

    /// Types, and waits for the echo.
    #[track_caller]
    pub fn type_text(&self, text: &str) {
        // Wrapping puts blanks and frames in the middle of the echo.
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<Vec<char>>();
        let typed = letters(text);
        let end = String::from_iter(&typed[typed.len().saturating_sub(ECHOED_CHARACTERS)..]);
        let shown = || String::from_iter(letters(&self.text()));
        let before = shown();
        self.press(text);
        let echoed = || Some(shown()).filter(|now| end.is_empty() || *now != before && now.contains(&end));
        self.site.until(&format!("the echo of {text:?}"), echoed);
    }

    /// Types, waits for the echo, and presses Enter.
    #[track_caller]
    pub fn type_line(&self, text: &str) {
        self.type_text(text);
        thread::sleep(PAUSE_BEFORE_ENTER);
        self.press("\r");
    }

    #[track_caller]
    pub fn resize(&self, columns: u16, rows: u16) {
        self.display.lock().emulator.resize(Size { columns, rows });
        self.site.expect(self.pty.resize(pty_process::Size::new(rows, columns)), "resize a pane");
    }

    pub fn screen(&self) -> Screen {
        self.display.lock().emulator.screen()
    }

    pub fn text(&self) -> String {
        self.screen().text()
    }

    /// What has scrolled off the top.
    pub fn history(&self) -> String {
        self.display.lock().emulator.history_text()
    }

    /// Every byte that the command has written.
    pub fn output(&self) -> Vec<u8> {
        self.display.lock().output.clone()
    }

    /// Whether the PTY is in raw mode, in which a shell would be unusable.
    #[track_caller]
    pub fn is_raw(&self) -> bool {
        let settings = self.site.expect(rustix::termios::tcgetattr(&*self.pty), "read a pane's settings");
        !settings.local_modes.contains(rustix::termios::LocalModes::ICANON)
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait_until(&format!("{text:?} in a pane"), |screen| screen.text().contains(text));
    }

    /// Returns the first screen that fits. Fails at once when no more output can come.
    #[track_caller]
    pub fn wait_until(&self, what: &str, fits: impl Fn(&Screen) -> bool) -> Screen {
        let screen = self.site.until(what, || {
            let closed = self.reader.is_finished();
            Some(self.screen()).filter(|screen| closed || fits(screen))
        });
        if !fits(&screen) {
            self.site.fail(&format!("the pane's command ended during the wait for {what}"));
        }
        screen
    }

    /// Waits until the command has exited and its last output is on the screen. Returns its status
    /// as a shell reports it.
    #[track_caller]
    pub fn wait_exit(&self) -> i32 {
        let status = self.site.until("a pane's command to exit", || self.child.lock().try_wait().transpose());
        self.site.until("a pane's terminal to be closed", || self.reader.is_finished().then_some(()));
        shell_status(self.site.expect(status, "wait for a pane's command"))
    }
}

impl Call {
    /// Runs the command on a PTY of a pane's size, which is the caller's to read.
    #[track_caller]
    pub fn pty(self) -> (Pty, Child) {
        let site = self.site.clone();
        let action = format!("open a terminal for `{self}`");
        site.expect(spawn(self), &action)
    }
}

fn spawn(call: Call) -> pty_process::Result<(Pty, Child)> {
    let (pty, pts) = pty_process::blocking::open()?;
    pty.resize(pty_process::Size::new(PANE_SIZE.rows, PANE_SIZE.columns))?;
    let command = Command::new(&call.words[0]).args(&call.words[1..]).current_dir(call.folder);
    Ok((pty, command.env_clear().envs(call.environment).spawn(pts)?))
}

fn show_output(mut pty: &Pty, display: &Mutex<Display>, keyboard: &mpsc::Sender<Vec<u8>>) {
    let mut buffer = [0; 16 * 1024];
    while let Ok(count @ 1..) = pty.read(&mut buffer) {
        let mut display = display.lock();
        display.output.extend(&buffer[..count]);
        let replies = display.emulator.feed(&buffer[..count]).replies;
        // The program may have left without waiting for its answers.
        let _ = keyboard.send(replies);
    }
}
