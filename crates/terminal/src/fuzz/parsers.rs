//! Output, input, settings and frames, given anything and cut anywhere.

use bytes::BytesMut;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use super::streams::{anything, noise};
use crate::emulator::{Emulator, OuterTerminal};
use crate::escape::{Sequence, Splitter, Token};
use crate::input::{Decoder, Kind};
use crate::protocol::{Event, View};
use crate::screen::Size;
use crate::settings::Settings;
use crate::wire;

const SIZE: Size = Size { columns: 12, rows: 5 };

fn follow(settings: &mut Settings, output: &[u8]) {
    Splitter::default().split(output, |token| {
        if let Token::Sequence(bytes) = token {
            settings.follow(Sequence::parse(bytes), SIZE.rows);
        }
    });
}

proptest! {
    #![proptest_config(super::repeatable())]

    #[test]
    fn output_has_the_same_effect_wherever_it_is_cut(output in anything(), piece in 1..9usize) {
        let [whole, cut] = [usize::MAX, piece].map(|piece| {
            let mut emulator = Emulator::new(SIZE, OuterTerminal::unknown());
            let (replies, passed): (Vec<_>, Vec<_>) =
                output.chunks(piece).map(|bytes| emulator.feed(bytes)).map(|fed| (fed.replies, fed.passed)).unzip();
            (replies.concat(), passed.concat(), emulator.screen(), emulator.history_text())
        });
        prop_assert_eq!(&cut, &whole);
        // A viewer is left nothing to answer.
        prop_assert_eq!(Emulator::new(SIZE, OuterTerminal::unknown()).feed(&whole.1).replies, b"");
    }

    #[test]
    fn every_byte_of_input_comes_out_once_and_in_order(input in noise(), piece in 1..200usize) {
        let mut decoder = Decoder::new();
        let mut outer = OuterTerminal::unknown();
        let mut strokes: Vec<_> = input.chunks(piece).flat_map(|bytes| decoder.decode(bytes)).collect();
        strokes.push(decoder.flush());
        for stroke in &strokes {
            prop_assert!(stroke.find_control(b'z').is_none_or(|offset| offset < stroke.bytes.len()));
            if stroke.kind == Kind::Report {
                outer.learn(Sequence::parse(&stroke.bytes));
            }
        }
        prop_assert_eq!(strokes.into_iter().flat_map(|stroke| stroke.bytes).collect::<Vec<_>>(), input);
    }

    #[test]
    fn whatever_a_program_switches_can_be_undone(output in anything()) {
        let mut settings = Settings::default();
        let mut undoing = String::new();
        follow(&mut settings, &output);
        settings.undo(&mut undoing);
        follow(&mut settings, undoing.as_bytes());
        prop_assert_eq!(settings, Settings::default());
    }

    #[test]
    fn a_garbled_event_is_an_error_or_an_event(output in anything(), damage in vec(any::<(Index, u8)>(), 0..4)) {
        let mut emulator = Emulator::new(SIZE, OuterTerminal::unknown());
        emulator.feed(&output);
        let event = Event::View(Box::new(View { screen: emulator.shared_screen(), ..View::default() }));
        let mut frame = BytesMut::from(wire::encode(&event));
        damage.iter().for_each(|(place, byte)| *place.get_mut(&mut frame) = *byte);
        match wire::decode::<Event>(Some(Ok(frame))) {
            Ok(decoded) => prop_assert!(decoded == Some(event) || !damage.is_empty()),
            Err(error) => prop_assert!(error.kind() == std::io::ErrorKind::InvalidData && !damage.is_empty()),
        }
    }
}
