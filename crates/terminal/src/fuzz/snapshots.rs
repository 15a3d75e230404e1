//! A snapshot fed to a fresh terminal. The page's tests do the same with xterm.js.

use proptest::collection::vec;
use proptest::prelude::*;

use super::streams::{anything, output};
use crate::cluster;
use crate::emulator::{Emulator, OuterTerminal};
use crate::screen::Size;

const SIZE: Size = Size { columns: 12, rows: 5 };

const EVERY_QUERY: &[u8] = b"\x1b[?u\x1b[?4m\x1b]11;?\x07\x1bP$qm\x1b\\\x1bP$q q\x1b\\\x1b[4$p\x1b[?1$p\
    \x1b[?7$p\x1b[?1000$p\x1b[?1003$p\x1b[?1004$p\x1b[?1006$p\x1b[6n";

/// A snapshot ends the cluster that was being written, and so does this.
const NO_OPERATION: &[u8] = b"\x1b\\";

fn fresh(size: Size) -> Emulator {
    Emulator::new(size, OuterTerminal::unknown())
}

fn copy_of(original: &Emulator) -> Emulator {
    let mut copy = fresh(original.size());
    copy.feed(&original.snapshot());
    copy
}

fn any_size() -> impl Strategy<Value = Size> {
    (0..20u16, 0..8u16).prop_map(|(columns, rows)| Size { columns, rows })
}

proptest! {
    #![proptest_config(super::repeatable())]

    #[test]
    fn a_copy_has_the_same_state_and_goes_on_in_the_same_way(first in output(), next in output()) {
        let mut original = fresh(SIZE);
        original.feed(first.as_bytes());
        let mut copy = copy_of(&original);
        // Leaving the alternate screen shows the main one.
        for more in [NO_OPERATION, next.as_bytes(), b"\x1b[?1049l"] {
            prop_assert_eq!(copy.feed(more), original.feed(more));
            prop_assert_eq!(copy.screen(), original.screen());
            prop_assert_eq!(copy.feed(EVERY_QUERY), original.feed(EVERY_QUERY));
            prop_assert_eq!(copy.history_text(), original.history_text());
            // Only a snapshot shows links, underlines and the history's colours.
            let [ours, theirs] = [&copy, &original].map(|it| String::from_utf8(it.snapshot()).unwrap());
            prop_assert_eq!(ours, theirs);
        }
    }

    #[test]
    fn anything_at_any_size_leaves_a_whole_screen_that_can_be_copied(
        steps in vec((anything(), any_size()), 1..4),
        history_lines in prop_oneof![0..4usize, Just(1000)],
    ) {
        let mut original = Emulator::with_history(SIZE, OuterTerminal::unknown(), history_lines);
        for (bytes, size) in steps {
            original.feed(&bytes);
            original.resize(size);
            let screen = original.screen();
            let copy = copy_of(&original);
            prop_assert_eq!(screen.rows.len(), usize::from(size.rows.max(1)));
            prop_assert!(screen.cursor.row < screen.size.rows && screen.cursor.column < screen.size.columns);
            let copied = copy.screen();
            prop_assert_eq!((copied.rows, copied.cursor, copied.modes), (screen.rows, screen.cursor, screen.modes));
            prop_assert_eq!(copy.history_text(), original.history_text());
        }
    }

    #[test]
    fn resizing_loses_no_line(lines in vec("[a-c世]{0,40}", 1..30), sizes in vec(any_size(), 1..5)) {
        let mut emulator = fresh(SIZE);
        emulator.feed(format!("{}\r\n", lines.join("\r\n")).as_bytes());
        for size in sizes {
            emulator.resize(size);
            prop_assert_eq!(emulator.history_text(), lines.join("\n").trim_matches('\n').to_owned());
            let screen = emulator.screen();
            prop_assert!(screen.rows.iter().all(|row| cluster::width(&row.text()) <= usize::from(screen.size.columns)));
        }
    }
}
