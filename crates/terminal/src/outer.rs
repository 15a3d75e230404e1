//! What is known of the terminal that the person sits at. The keeper answers queries from it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::escape::{Sequence, put};
use crate::screen::Size;

/// Pixel mouse and colour scheme reports: modes that many terminals lack.
pub(crate) const OPTIONAL_MODES: [u16; 2] = [1016, 2031];

/// The rest of the palette is the same in all terminals.
const THEMED_COLOURS: u8 = 16;

/// What the terminal did not tell us, the program is not told either.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OuterTerminal {
    /// X11 colour specifications, by the OSC parameters that name them: `11`, or `4;7`.
    pub colours: BTreeMap<String, String>,
    pub scheme: Option<Scheme>,
    pub kitty_keys: bool,
    pub cell: Option<Pixels>,
    /// Those of the optional private modes that it has.
    pub modes: BTreeSet<u16>,
    /// Its answer to XTVERSION.
    pub version: Option<String>,
    /// The parameters of its primary device attributes.
    pub attributes: String,
    /// Where its cursor stood, counted from zero.
    pub cursor_row: u16,
    pub cursor_column: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scheme {
    Dark,
    Light,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pixels {
    pub width: u16,
    pub height: u16,
}

/// A capable dark terminal with xterm's palette.
impl Default for OuterTerminal {
    fn default() -> Self {
        let named =
            [(10, [0xe5; 3]), (11, [0; 3]), (12, [0xe5; 3])].map(|(code, rgb)| (code.to_string(), rgb));
        let palette = (0..=255).map(|index| (format!("4;{index}"), xterm_colour(index)));
        let specify = |[r, g, b]: [u8; 3]| format!("rgb:{r:02x}{r:02x}/{g:02x}{g:02x}/{b:02x}{b:02x}");
        Self {
            colours: palette.chain(named).map(|(name, rgb)| (name, specify(rgb))).collect(),
            scheme: Some(Scheme::Dark),
            kitty_keys: true,
            cell: Some(Pixels { width: 8, height: 16 }),
            modes: BTreeSet::new(),
            version: None,
            attributes: "62;22".to_owned(),
            cursor_row: 0,
            cursor_column: 0,
        }
    }
}

impl Scheme {
    pub(crate) fn report(self) -> &'static str {
        match self {
            Self::Dark => "\x1b[?997;1n",
            Self::Light => "\x1b[?997;2n",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Scheme,
    /// The device attributes, which every terminal gives and which are always asked for last.
    Last,
    Other,
}

/// Asks for the colours that themes change, and ends with the question that is always answered.
pub(crate) fn colour_queries() -> String {
    let mut out = String::new();
    (10..=12).for_each(|code| put!(out, "\x1b]{code};?\x1b\\"));
    (0..THEMED_COLOURS).for_each(|index| put!(out, "\x1b]4;{index};?\x1b\\"));
    out + "\x1b[c"
}

impl OuterTerminal {
    /// A terminal that has yet to answer anything.
    pub(crate) fn unknown() -> Self {
        let mut outer = Self { scheme: None, kitty_keys: false, cell: None, ..Self::default() };
        let index = |name: &str| name.strip_prefix("4;")?.parse::<u8>().ok();
        outer.colours.retain(|name, _| index(name).is_some_and(|index| index >= THEMED_COLOURS));
        outer
    }

    /// Takes in the terminal's answer to one of our questions. `None` if it is no such thing.
    pub(crate) fn learn(&mut self, sequence: Sequence) -> Option<Answer> {
        match sequence {
            Sequence::Osc(osc) if !osc.colours().is_empty() => {
                self.colours
                    .extend(osc.colours().into_iter().map(|(name, colour)| (name, colour.to_owned())));
            }
            Sequence::Dcs(body) => self.version = Some(body.strip_prefix(">|")?.to_owned()),
            Sequence::Csi(csi) => match (csi.prefix, csi.number(0), csi.action) {
                ("?", _, "c") => {
                    csi.parameters.clone_into(&mut self.attributes);
                    return Some(Answer::Last);
                }
                ("?", 997, "n") => {
                    self.scheme = Some(if csi.number(1) == 2 { Scheme::Light } else { Scheme::Dark });
                    return Some(Answer::Scheme);
                }
                ("?", _, "u") => self.kitty_keys = true,
                ("?", mode, "$y") => self.modes.extend(matches!(csi.number(1), 1..=3).then_some(mode)),
                ("", 6, "t") => self.cell = Some(Pixels { width: csi.number(2), height: csi.number(1) }),
                _ => return None,
            },
            _ => return None,
        }
        Some(Answer::Other)
    }

    pub(crate) fn text_area(&self, size: Size) -> Option<Pixels> {
        self.cell.map(|cell| Pixels {
            width: cell.width.saturating_mul(size.columns),
            height: cell.height.saturating_mul(size.rows),
        })
    }
}

fn xterm_colour(index: u8) -> [u8; 3] {
    const BASIC: [u32; 16] = [
        0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5, 0x7f7f7f, 0xff0000,
        0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
    ];
    match index {
        0..16 => [16, 8, 0].map(|shift| (BASIC[usize::from(index)] >> shift) as u8),
        16..232 => [36, 6, 1].map(|step| [0, 95, 135, 175, 215, 255][usize::from((index - 16) / step % 6)]),
        232.. => [8 + 10 * (index - 232); 3],
    }
}
