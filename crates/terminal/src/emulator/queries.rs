//! Tells queries from other output, and answers them.

use super::{Emulator, Scheme, pen, status};
use crate::escape::{Csi, Osc, Sequence, Splitter, Token};
use crate::outer::OPTIONAL_MODES;
use crate::screen::Size;

const OWN_VERSION: &str = concat!("tieline(", env!("CARGO_PKG_VERSION"), ")");

impl Emulator {
    /// `None` if this is no query. An empty answer is what a terminal without the feature gives.
    pub(super) fn answer(&self, sequence: Sequence) -> Option<String> {
        match sequence {
            Sequence::Csi(csi) => self.answer_csi(csi),
            Sequence::Osc(osc) => self.answer_osc(osc),
            Sequence::Dcs(body) => self.answer_dcs(body),
            Sequence::Apc(body) => {
                let control = body.strip_prefix('G')?.split(';').next()?;
                control.split(',').any(|pair| pair == "a=q").then(String::new)
            }
            Sequence::Other(b"Z") => Some(self.attributes()),
            Sequence::Other(_) => None,
        }
    }

    fn answer_csi(&self, csi: Csi) -> Option<String> {
        let outer = &self.outer;
        let settings = self.settings();
        let size @ Size { columns, rows } = self.size();
        let pixels = |code, pixels: Option<super::Pixels>| {
            pixels.map(|area| format!("\x1b[{code};{};{}t", area.height, area.width)).unwrap_or_default()
        };
        Some(match (csi.prefix, csi.number(0), csi.action) {
            ("", 0, "c") => self.attributes(),
            (">", 0, "c") => "\x1b[>1;10;0c".to_owned(),
            ("=", 0, "c") => "\x1bP!|00000000\x1b\\".to_owned(),
            (">", 0, "q") => format!("\x1bP>|{}\x1b\\", outer.version.as_deref().unwrap_or(OWN_VERSION)),
            ("", 5, "n") => "\x1b[0n".to_owned(),
            ("" | "?", 6, "n") => {
                let row = self.canvas.row() - self.canvas.reach().start;
                format!("\x1b[{}{};{}R", csi.prefix, row + 1, self.canvas.column() + 1)
            }
            ("?", 996, "n") => outer.scheme.map(Scheme::report).unwrap_or_default().to_owned(),
            ("?", _, "u") if outer.kitty_keys => format!("\x1b[?{}u", settings.kitty_flags()),
            ("?", 4, "m") => format!("\x1b[>4;{}m", settings.modify_other_keys),
            ("", mode, "$p") => format!("\x1b[{mode};{}$y", mode_state(settings.ansi_mode(mode))),
            ("?", mode, "$p") => {
                let is_there = !OPTIONAL_MODES.contains(&mode) || outer.modes.contains(&mode);
                let state = if is_there { settings.private_mode(mode) } else { None };
                format!("\x1b[?{mode};{}$y", mode_state(state))
            }
            ("", 14, "t") => pixels(4, outer.text_area(size)),
            ("", 16, "t") => pixels(6, outer.cell),
            ("", 18, "t") => format!("\x1b[8;{rows};{columns}t"),
            ("", 11 | 13 | 15 | 19..=21, "t")
            | ("" | "?", _, "n")
            | ("?", _, "u" | "m" | "S")
            | ("", _, "x" | "$w" | "$u" | "*y" | "\"v") => String::new(),
            _ => return None,
        })
    }

    fn answer_osc(&self, Osc { code, body, terminator }: Osc) -> Option<String> {
        let asks = match code {
            status::CODE if body == "?" => return Some(format!("\x1b]{code};?{terminator}")),
            "4" | "5" | "10" | "11" | "12" | "13" | "14" | "15" | "16" | "17" | "18" | "19" | "52" => {
                body.split(';').any(|part| part == "?")
            }
            "21" => body.contains("=?"),
            "22" | "50" => body.starts_with('?'),
            "99" => body.split(';').next()?.split(':').any(|pair| pair == "p=?" || pair == "p=alive"),
            "1337" => body == "Capabilities" || body.starts_with("Report"),
            _ => false,
        };
        asks.then(|| {
            let colours = Osc { code, body, terminator }.colours();
            let answer = |name: &String| {
                let colour = self.settings().colours.get(name).or(self.outer.colours.get(name))?;
                Some(format!("\x1b]{name};{}{terminator}", as_reported(colour)))
            };
            colours.iter().filter(|(_, colour)| *colour == "?").filter_map(|(name, _)| answer(name)).collect()
        })
    }

    fn answer_dcs(&self, body: &str) -> Option<String> {
        if let Some(doubled) = body.strip_prefix("tmux;") {
            // Unanswered, as in a tmux with its default settings.
            let mut asks = false;
            Splitter::default().split(doubled.replace("\x1b\x1b", "\x1b").as_bytes(), |token| {
                asks |= matches!(token, Token::Sequence(inner) if self.answer(Sequence::parse(inner)).is_some());
            });
            return asks.then(String::new);
        }
        let setting = |value: String| format!("\x1bP1$r{value}\x1b\\");
        Some(match body.split_at_checked(2)? {
            ("$q", "m") => {
                let mut rendition = String::new();
                pen::write_rendition(&self.canvas.grid.cursor.template, &mut rendition);
                setting(rendition + "m")
            }
            ("$q", " q") => setting(format!("{} q", self.settings().cursor_shape)),
            ("$q", _) => "\x1bP0$r\x1b\\".to_owned(),
            ("+q", names) if names.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b';') => {
                format!("\x1bP0+r{names}\x1b\\")
            }
            // Repeating any other would let a file that is merely shown type into the terminal.
            ("+q", _) => "\x1bP0+r\x1b\\".to_owned(),
            _ => return None,
        })
    }

    fn attributes(&self) -> String {
        format!("\x1b[?{}c", self.outer.attributes)
    }
}

/// What a query does besides asking: one OSC can both set colours and ask for others.
pub fn remainder(query: Sequence) -> String {
    let Sequence::Osc(osc) = query else { return String::new() };
    let set = osc.colours().into_iter().filter(|(_, colour)| *colour != "?");
    set.map(|(name, colour)| format!("\x1b]{name};{colour}{}", osc.terminator)).collect()
}

/// A colour may be set as `#rrggbb`, but is always reported as `rgb:`.
fn as_reported(colour: &str) -> String {
    match colour.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.is_ascii()) {
        Some(hex) => format!("rgb:{0}{0}/{1}{1}/{2}{2}", &hex[..2], &hex[2..4], &hex[4..]),
        None => colour.to_owned(),
    }
}

fn mode_state(state: Option<bool>) -> u8 {
    match state {
        None => 0,
        Some(true) => 1,
        Some(false) => 2,
    }
}
