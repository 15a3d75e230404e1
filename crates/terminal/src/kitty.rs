//! The stack of keyboard flags in the kitty protocol.

use crate::escape::{Csi, put};

/// The protocol asks for a limit, past which the oldest entry goes. Programs push once or twice.
const KITTY_STACK_DEPTH: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct KittyStack {
    base: u16,
    pushed: Vec<u16>,
}

impl KittyStack {
    pub fn flags(&self) -> u16 {
        *self.pushed.last().unwrap_or(&self.base)
    }

    pub fn follow(&mut self, csi: Csi) {
        let number = csi.number(0);
        match csi.prefix {
            ">" => {
                if self.pushed.len() == KITTY_STACK_DEPTH {
                    self.pushed.remove(0);
                }
                self.pushed.push(number);
            }
            "<" => match self.pushed.len().checked_sub(number.max(1).into()) {
                Some(depth) => self.pushed.truncate(depth),
                None => *self = Self::default(),
            },
            _ => {
                let flags = self.pushed.last_mut().unwrap_or(&mut self.base);
                *flags = match csi.number(1) {
                    2 => *flags | number,
                    3 => *flags & !number,
                    _ => number,
                };
            }
        }
    }

    pub fn establish(&self, out: &mut String) {
        if self.base != 0 {
            put!(out, "\x1b[={}u", self.base);
        }
        self.pushed.iter().for_each(|flags| put!(out, "\x1b[>{flags}u"));
    }

    pub fn undo(&self, out: &mut String) {
        if !self.pushed.is_empty() {
            put!(out, "\x1b[<{}u", self.pushed.len());
        }
        if self.base != 0 {
            out.push_str("\x1b[=0u");
        }
    }
}
