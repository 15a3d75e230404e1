//! What is kept of the rows that scroll away.

use tieline_terminal::emulator::{Emulator, OuterTerminal};
use tieline_terminal::screen::Size;

use crate::{SIZE, after};

fn numbers(numbers: std::ops::RangeInclusive<u32>, separator: &str) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(separator)
}

#[test]
fn history_joins_wrapped_lines_and_survives_the_alternate_screen() {
    let mut emulator =
        after("elevenchars世界\r\n2\r\n3\r\n4\r\n5\r\n6\x1b[?47h\x1b[Hgone\r\n\n\n\n\n\x1b[Hfull");
    emulator.resize(Size { columns: 5, rows: 3 });
    assert_eq!(emulator.history_text(), "elevenchars世界\n2\n3\n4\n5\n6\nfull");
    assert_eq!(emulator.screen().text(), "full");
}

#[test]
fn a_redrawn_screen_does_not_go_on_with_the_line_above_it() {
    assert_eq!(after("twelve chars.\r\n\n\n\n\x1b[H\x1b[Jnew").history_text(), "twelve chars\nnew");
}

#[test]
fn only_the_newest_rows_are_kept() {
    for (history_lines, oldest) in [(0, 96), (7, 89), (usize::MAX, 1)] {
        let mut emulator = Emulator::with_history(SIZE, OuterTerminal::default(), history_lines);
        emulator.feed(numbers(1..=100, "\r\n").as_bytes());
        assert_eq!(emulator.history_text(), numbers(oldest..=100, "\n"));
    }
}

#[test]
fn a_cleared_screen_goes_to_the_history_until_that_is_cleared_too() {
    let mut emulator = after("old\x1b[2J\x1b[Hnew");
    assert_eq!(emulator.history_text(), "old\nnew");
    emulator.feed(b"\x1b[3J");
    assert_eq!(emulator.history_text(), "new");
}

#[test]
fn rows_leave_a_region_for_the_history_only_at_the_top_of_the_screen() {
    let scrolled = |region| after(&format!("1\r\n2\r\n3\r\n4\r\n5\x1b[{region}r\x1b[4H\nx")).history_text();
    assert_eq!([scrolled("1;4"), scrolled("2;4")], ["1\n2\n3\n4\nx\n5", "1\n3\n4\nx\n5"]);
}

#[test]
fn a_larger_screen_brings_rows_back_with_their_colours_and_links() {
    let link = "\x1b[0;31m\x1b]8;id=a;file:///a\x1b\\";
    let mut emulator =
        after(&format!("{link}a line that wraps\x1b[m\x1b]8;;\x07\r\n{}", numbers(1..=9, "\r\n")));
    emulator.resize(Size { columns: 20, rows: 10 });
    let screen = emulator.screen();
    assert_eq!(screen.text(), format!("a line that wraps\n{}", numbers(1..=9, "\n")));
    assert_eq!((screen.cursor.row, screen.cursor.column), (9, 1));
    assert!(String::from_utf8(emulator.snapshot()).unwrap().contains(&format!("{link}a line that wraps")));
}
