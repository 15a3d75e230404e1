//! All that a program has switched in its terminal, followed from its output. The keeper sets it up
//! in a new viewer's terminal, and the viewer undoes it on leaving.

use std::collections::{BTreeMap, BTreeSet};

use crate::escape::{Csi, Osc, Sequence, put};
use crate::kitty::KittyStack;

pub(crate) const ORIGIN: u16 = 6;
pub(crate) const AUTO_WRAP: u16 = 7;
pub(crate) const SHOW_CURSOR: u16 = 25;
pub(crate) const FOCUS_REPORTS: u16 = 1004;
pub(crate) const BRACKETED_PASTE: u16 = 2004;
pub(crate) const SYNCHRONIZED_UPDATE: u16 = 2026;
pub(crate) const SCHEME_REPORTS: u16 = 2031;
const ALTERNATE_SCREENS: [u16; 3] = [47, 1047, 1049];

/// In each of these two groups, setting one mode replaces the others.
const MOUSE_EVENTS: [u16; 4] = [9, 1000, 1002, 1003];
const MOUSE_ENCODINGS: [u16; 4] = [1005, 1006, 1015, 1016];
const PLAIN_MODES: [u16; 13] = [1, 5, 6, 7, 12, 25, 45, 66, 1004, 1007, 2004, 2026, 2031];

pub(crate) const INSERT: u16 = 4;
pub(crate) const NEW_LINE: u16 = 20;
const ANSI_MODES: [u16; 2] = [INSERT, NEW_LINE];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    /// Private modes that differ from how a terminal starts.
    switched: BTreeSet<u16>,
    ansi_modes: BTreeSet<u16>,
    /// The mode by which the alternate screen was entered.
    alternate: Option<u16>,
    /// One for the main screen and one for the alternate screen.
    kitty: [KittyStack; 2],
    pub modify_other_keys: u16,
    pub cursor_shape: u16,
    /// Top and bottom row, counted from one.
    pub scroll_region: Option<(u16, u16)>,
    pub colours: BTreeMap<String, String>,
    application_keypad: bool,
    /// The body of a live OSC 9;4 report.
    progress: Option<String>,
}

impl Settings {
    /// `None` for a mode that is not followed.
    pub fn private_mode(&self, mode: u16) -> Option<bool> {
        if ALTERNATE_SCREENS.contains(&mode) {
            return Some(self.on_alternate_screen());
        }
        is_followed(mode).then(|| self.is_on(mode))
    }

    pub fn ansi_mode(&self, mode: u16) -> Option<bool> {
        ANSI_MODES.contains(&mode).then(|| self.has(mode))
    }

    pub fn has(&self, ansi_mode: u16) -> bool {
        self.ansi_modes.contains(&ansi_mode)
    }

    pub fn is_on(&self, mode: u16) -> bool {
        self.switched.contains(&mode) != starts_on(mode)
    }

    pub fn on_alternate_screen(&self) -> bool {
        self.alternate.is_some()
    }

    pub fn kitty_flags(&self) -> u16 {
        self.kitty[usize::from(self.on_alternate_screen())].flags()
    }

    pub fn follow(&mut self, sequence: Sequence, rows: u16) {
        match sequence {
            Sequence::Csi(csi) => self.follow_csi(csi, rows),
            Sequence::Osc(osc) => self.follow_osc(osc),
            Sequence::Other(b"=") => self.application_keypad = true,
            Sequence::Other(b">") => self.application_keypad = false,
            Sequence::Other(b"c") => *self = Self::default(),
            _ => {}
        }
    }

    fn follow_csi(&mut self, csi: Csi, rows: u16) {
        match (csi.prefix, csi.action) {
            ("?", "h" | "l") => csi.numbers().for_each(|mode| self.switch(mode, csi.action == "h")),
            ("", "h") => self.ansi_modes.extend(csi.numbers().filter(|mode| ANSI_MODES.contains(mode))),
            ("", "l") => self.ansi_modes.retain(|kept| csi.numbers().all(|mode| mode != *kept)),
            (">" | "<" | "=", "u") => self.kitty[usize::from(self.alternate.is_some())].follow(csi),
            (">", "m") if csi.number(0) == 4 || csi.parameters.is_empty() => {
                self.modify_other_keys = csi.number(1);
            }
            ("", " q") => self.cursor_shape = csi.number(0),
            ("", "r") => {
                if let Some(region) = requested_region(csi, rows) {
                    self.scroll_region = Some(region).filter(|region| *region != (1, rows));
                }
            }
            ("", "!p") => {
                self.switched.retain(|mode| ![1, ORIGIN, AUTO_WRAP, SHOW_CURSOR, 66].contains(mode));
                self.ansi_modes.remove(&INSERT);
                self.scroll_region = None;
                self.application_keypad = false;
            }
            _ => {}
        }
    }

    fn follow_osc(&mut self, osc: Osc) {
        match osc.code.parse::<u8>() {
            Ok(9) if osc.body.starts_with("4;") => {
                self.progress = (!osc.body.starts_with("4;0")).then(|| osc.body.to_owned());
            }
            Ok(104) if osc.body.is_empty() => self.colours.retain(|name, _| !name.starts_with("4;")),
            Ok(104) => osc.body.split(';').for_each(|index| _ = self.colours.remove(&format!("4;{index}"))),
            Ok(code @ 110..=119) => _ = self.colours.remove(&(code - 100).to_string()),
            _ => {
                let set = osc.colours().into_iter().filter(|(_, colour)| *colour != "?");
                self.colours.extend(set.map(|(name, colour)| (name, colour.to_owned())));
            }
        }
    }

    pub fn switch(&mut self, mode: u16, on: bool) {
        if ALTERNATE_SCREENS.contains(&mode) {
            self.alternate = on.then(|| self.alternate.unwrap_or(mode));
        } else if is_followed(mode) {
            if MOUSE_EVENTS.contains(&mode) {
                self.switched.retain(|other| !MOUSE_EVENTS.contains(other));
            } else if on && MOUSE_ENCODINGS.contains(&mode) {
                self.switched.retain(|other| !MOUSE_ENCODINGS.contains(other));
            }
            if on == starts_on(mode) {
                self.switched.remove(&mode);
            } else {
                self.switched.insert(mode);
            }
        }
    }

    /// Sets up the main screen's keyboard, and goes on to the alternate screen if that is in use.
    pub fn enter_screen(&self, out: &mut String) {
        self.kitty[0].establish(out);
        if let Some(mode) = self.alternate {
            put!(out, "\x1b[?{mode}h");
            self.kitty[1].establish(out);
        }
    }

    /// Sets up the scroll region and origin mode, which both move the cursor.
    pub fn establish_region(&self, out: &mut String) {
        if let Some((top, bottom)) = self.scroll_region {
            put!(out, "\x1b[{top};{bottom}r");
        }
        if self.is_on(ORIGIN) {
            put!(out, "\x1b[?{ORIGIN}h");
        }
    }

    /// Sets up all the rest.
    pub fn establish_modes(&self, out: &mut String) {
        for &mode in self.switched.iter().filter(|mode| **mode != ORIGIN) {
            put!(out, "\x1b[?{mode}{}", if starts_on(mode) { 'l' } else { 'h' });
        }
        self.ansi_modes.iter().for_each(|mode| put!(out, "\x1b[{mode}h"));
        self.colours.iter().for_each(|(name, colour)| put!(out, "\x1b]{name};{colour}\x1b\\"));
        self.progress.iter().for_each(|body| put!(out, "\x1b]9;{body}\x1b\\"));
        if self.modify_other_keys != 0 {
            put!(out, "\x1b[>4;{}m", self.modify_other_keys);
        }
        if self.cursor_shape != 0 {
            put!(out, "\x1b[{} q", self.cursor_shape);
        }
        if self.application_keypad {
            out.push_str("\x1b=");
        }
    }

    /// Switches everything back, and leaves the cursor where it is on the main screen.
    pub fn undo(&self, out: &mut String) {
        if self.scroll_region.is_some() || self.is_on(ORIGIN) {
            // Restoring the cursor restores origin mode too, and leaving that mode moves the cursor.
            out.push_str(if self.is_on(ORIGIN) { "\x1b[?6l\x1b[r\x1b[9999H" } else { "\x1b7\x1b[r\x1b8" });
        }
        match self.alternate {
            Some(mode) => {
                self.kitty[1].undo(out);
                put!(out, "\x1b[?{mode}l");
            }
            // The alternate screen keeps its stack for the next program that enters it.
            None if self.kitty[1] != KittyStack::default() => {
                out.push_str("\x1b[?1049h");
                self.kitty[1].undo(out);
                out.push_str("\x1b[?1049l");
            }
            None => {}
        }
        self.kitty[0].undo(out);
        for &mode in self.switched.iter().filter(|mode| **mode != ORIGIN) {
            put!(out, "\x1b[?{mode}{}", if starts_on(mode) { 'h' } else { 'l' });
        }
        self.ansi_modes.iter().for_each(|mode| put!(out, "\x1b[{mode}l"));
        for name in self.colours.keys() {
            // OSC 104 resets what OSC 4 set, and 110 to 119 what 10 to 19 did.
            put!(out, "\x1b]{}{name}\x1b\\", if name.starts_with("4;") { "10" } else { "1" });
        }
        let resets = [
            (self.progress.is_some(), "\x1b]9;4;0\x1b\\"),
            (self.modify_other_keys != 0, "\x1b[>4m"),
            (self.cursor_shape != 0, "\x1b[0 q"),
            (self.application_keypad, "\x1b>"),
        ];
        out.extend(resets.into_iter().filter_map(|(is_set, reset)| is_set.then_some(reset)));
    }
}

/// The top and bottom row that a DECSTBM asks for, if they make a region.
pub(crate) fn requested_region(csi: Csi, rows: u16) -> Option<(u16, u16)> {
    let top = csi.number(0).max(1);
    let bottom = if csi.number(1) == 0 { rows } else { csi.number(1).min(rows) };
    (top < bottom).then_some((top, bottom))
}

fn is_followed(mode: u16) -> bool {
    PLAIN_MODES.contains(&mode) || MOUSE_EVENTS.contains(&mode) || MOUSE_ENCODINGS.contains(&mode)
}

fn starts_on(mode: u16) -> bool {
    mode == AUTO_WRAP || mode == SHOW_CURSOR
}
