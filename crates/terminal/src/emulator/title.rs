//! The window's title, and those that a program has set aside.

use std::collections::VecDeque;

use crate::escape::Sequence;

/// The bytes that are kept of a title. It is in every view.
const LONGEST_TITLE: usize = 1024;

/// As in xterm. Past it, the oldest goes.
const MOST_SAVED_TITLES: usize = 10;

#[derive(Default)]
pub struct Title {
    pub text: String,
    saved: VecDeque<String>,
}

impl Title {
    pub fn follow(&mut self, sequence: Sequence) {
        match sequence {
            Sequence::Osc(osc) if matches!(osc.code, "0" | "2") => {
                let kept = &osc.body[..osc.body.floor_char_boundary(LONGEST_TITLE)];
                self.text = kept.replace(char::is_control, "").trim().to_owned();
            }
            Sequence::Csi(csi) if (csi.prefix, csi.action) == ("", "t") => match csi.number(0) {
                22 => {
                    self.saved.truncate(MOST_SAVED_TITLES - 1);
                    self.saved.push_front(self.text.clone());
                }
                23 => self.saved.pop_front().into_iter().for_each(|text| self.text = text),
                _ => {}
            },
            Sequence::Other(b"c") => *self = Self::default(),
            _ => {}
        }
    }
}
