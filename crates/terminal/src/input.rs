//! Tells what a viewer's terminal sends apart: the person's keys, and what the terminal says itself.

use std::time::Duration;

use crate::escape::{Csi, Sequence, Splitter, Token};

pub(crate) const PASTE_START: &[u8] = b"\x1b[200~";
pub(crate) const PASTE_END: &[u8] = b"\x1b[201~";

/// Escape and some Alt keys look like the start of a sequence, and wait this long for more. Below
/// what a person notices; terminals write a sequence in one piece.
const AMBIGUOUS_KEY_TIME: Duration = Duration::from_millis(20);

/// What can only be part of a sequence waits for a slow link to bring the rest.
const SPLIT_SEQUENCE_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A key, a click or a turn of the wheel.
    Key,
    Paste {
        ends: bool,
    },
    Focus(bool),
    /// Bare mouse motion, a key's release, or a report of the terminal's.
    Report,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stroke {
    pub kind: Kind,
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Decoder {
    splitter: Splitter,
    pasting: bool,
}

impl Decoder {
    pub fn new() -> Self {
        Self { splitter: Splitter::for_keys(), pasting: false }
    }

    pub fn decode(&mut self, bytes: &[u8]) -> Vec<Stroke> {
        let mut strokes = Vec::new();
        self.splitter.split(bytes, |token| {
            let (Token::Text(bytes) | Token::Sequence(bytes) | Token::Broken(bytes) | Token::Overlong(bytes)) = token;
            self.pasting |= token == Token::Sequence(PASTE_START);
            let kind = match token {
                _ if self.pasting => Kind::Paste { ends: token == Token::Sequence(PASTE_END) },
                Token::Sequence(bytes) => classify(bytes),
                _ => Kind::Key,
            };
            self.pasting = kind == Kind::Paste { ends: false };
            strokes.push(Stroke { kind, bytes: bytes.to_vec() });
        });
        strokes
    }

    /// How many bytes wait for the rest of their sequence.
    pub fn held(&self) -> usize {
        self.splitter.held().len()
    }

    /// How long to wait for more before calling [`Self::flush`].
    pub fn patience(&self) -> Option<Duration> {
        match self.splitter.held() {
            _ if self.pasting => None,
            [] => None,
            [0x1b] | [0x1b, _] => Some(AMBIGUOUS_KEY_TIME),
            _ => Some(SPLIT_SEQUENCE_TIME),
        }
    }

    pub fn flush(&mut self) -> Stroke {
        Stroke { kind: Kind::Key, bytes: self.splitter.flush() }
    }

    /// Ends a paste that its viewer will never finish.
    pub fn abandon(self) -> Option<Stroke> {
        self.pasting.then(|| Stroke { kind: Kind::Paste { ends: true }, bytes: PASTE_END.to_vec() })
    }
}

impl Stroke {
    /// Where in this stroke Ctrl and the given key is pressed, in any of the three keyboard protocols.
    pub fn find_control(&self, key: u8) -> Option<usize> {
        const CONTROL: u16 = 4;
        const LOCKS: u16 = 64 | 128;
        if self.kind != Kind::Key {
            return None;
        }
        if self.bytes.first() != Some(&0x1b) {
            return memchr::memchr(key & 0x1f, &self.bytes);
        }
        let Sequence::Csi(csi) = Sequence::parse(&self.bytes) else { return None };
        let is_key = match (csi.prefix, csi.action) {
            // The third code is the key in that place on a US keyboard, for scripts that lack ours.
            ("", "u") => {
                csi.number(0) == key.into() || (csi.number(0) > 0x7f && csi.part(0, 2) == key.into())
            }
            ("", "~") => csi.number(0) == 27 && csi.number(2) == key.into(),
            _ => false,
        };
        (is_key && csi.number(1).saturating_sub(1) & !LOCKS == CONTROL).then_some(0)
    }
}

fn classify(bytes: &[u8]) -> Kind {
    if let [0x1b, b'[', b'M', button, _, _] = bytes {
        return mouse(button.wrapping_sub(32).into());
    }
    match Sequence::parse(bytes) {
        Sequence::Csi(csi) => classify_csi(csi),
        Sequence::Osc(_) | Sequence::Dcs(_) | Sequence::Apc(_) => Kind::Report,
        Sequence::Other(_) => Kind::Key,
    }
}

fn classify_csi(csi: Csi) -> Kind {
    const RELEASE: u16 = 3;
    match (csi.prefix, csi.action) {
        ("", "I" | "O") if csi.parameters.is_empty() => Kind::Focus(csi.action == "I"),
        ("<", "M" | "m") => mouse(csi.number(0)),
        ("", "M") => mouse(csi.number(0).wrapping_sub(32)),
        ("?" | ">", _) | ("", "t" | "n" | "$y") => Kind::Report,
        _ if csi.part(1, 1) == RELEASE => Kind::Report,
        _ => Kind::Key,
    }
}

fn mouse(button: u16) -> Kind {
    const MOTION_WITHOUT_BUTTON: u16 = 35;
    const MODIFIERS: u16 = 4 | 8 | 16;
    if button & !MODIFIERS == MOTION_WITHOUT_BUTTON { Kind::Report } else { Kind::Key }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only_stroke(input: &str) -> Stroke {
        let strokes = Decoder::new().decode(input.as_bytes());
        assert_eq!(strokes.len(), 1, "{input:?}");
        strokes[0].clone()
    }

    #[test]
    fn input_is_classified_alike_wherever_it_is_cut() {
        let keys = [
            "é",
            "\x1bOP",
            "\x1b\r",
            "\x1b[1;5A",
            "\x1b[97;1:2u",
            "\x1b[<0;9;9M",
            "\x1b[<64;9;9M",
            "\x1b[M !!",
        ];
        let reports =
            ["\x1b[<35;9;9M", "\x1b[<51;9;9M", "\x1b[MC!!", "\x1b[97;1:3u", "\x1b[?62c", "\x1b]11;red\x07"];
        let focus = [("\x1b[I", Kind::Focus(true)), ("\x1b[O", Kind::Focus(false))];
        let cases =
            keys.map(|key| (key, Kind::Key)).into_iter().chain(reports.map(|report| (report, Kind::Report)));
        for (input, kind) in cases.chain(focus) {
            for cut in 0..input.len() {
                let (start, rest) = input.as_bytes().split_at(cut);
                let mut decoder = Decoder::new();
                assert_eq!(decoder.decode(start), [], "{input:?}");
                assert_eq!(decoder.decode(rest), [Stroke { kind, bytes: input.into() }]);
            }
        }
    }

    #[test]
    fn whatever_a_paste_holds_is_paste() {
        let mut decoder = Decoder::new();
        let paste = b"\x1b[200~\x1c\x1b[O\x1b]open\x1b[201~";
        let strokes: Vec<Stroke> = paste.iter().flat_map(|byte| decoder.decode(&[*byte])).collect();
        assert!(strokes.iter().all(|stroke| matches!(stroke.kind, Kind::Paste { .. })));
        assert_eq!(strokes.into_iter().flat_map(|stroke| stroke.bytes).collect::<Vec<u8>>(), paste);
        assert_eq!(decoder.decode(b"a")[0].kind, Kind::Key);
    }

    #[test]
    fn a_control_key_is_found_in_every_protocol() {
        for key in ["\x1c", "\x1b[92;5u", "\x1b[92;133:1u", "\x1b[1105::92;5u", "\x1b[27;5;92~"] {
            assert_eq!(only_stroke(key).find_control(b'\\'), Some(0), "{key:?}");
        }
        for other in ["\\", "\x1b\x1c", "\x1b[92u", "\x1b[92;7u", "\x1b[92;5:3u", "\x1b[27;5;93~"] {
            assert_eq!(only_stroke(other).find_control(b'\\'), None, "{other:?}");
        }
    }
}
