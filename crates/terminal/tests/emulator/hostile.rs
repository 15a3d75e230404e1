//! Output without end leaves the model small and working. A snapshot and a view hold all that it keeps.

use tieline_terminal::emulator::{Emulator, OuterTerminal};
use tieline_terminal::screen::Size;

use crate::{SIZE, after};

#[test]
fn an_endless_sequence_is_passed_on_and_not_kept() {
    for (start, end) in
        [("]52;c;", "\x07"), ("]2;", "\x1b\\"), ("Pq", "\x1b\\"), ("_G", "\x1b\\"), ("[", "m")]
    {
        let mut emulator = after(&format!("\x1b{start}"));
        let passed: usize = (0..8).map(|_| emulator.feed(&[b'1'; 1 << 15]).passed.len()).sum();
        assert!(passed >= 6 << 15, "{start}");
        emulator.feed(format!("{end}ok").as_bytes());
        assert_eq!(emulator.snapshot(), after("ok").snapshot(), "{start}");
    }
}

#[test]
fn a_viewer_that_comes_in_the_middle_of_a_picture_is_not_shown_its_code() {
    for (start, end) in [("]1337;File=", "\x07"), ("_G", "\x1b\\")] {
        let (mut emulator, mut viewer) = (after(&format!("\x1b{start}{}", "A".repeat(100_000))), after(""));
        viewer.feed(&emulator.snapshot());
        viewer.feed(&emulator.feed(format!("AAAA{end}ok").as_bytes()).passed);
        assert_eq!(viewer.screen().text(), "ok", "{start}");
    }
}

#[test]
fn a_huge_count_does_no_more_than_a_screen_of_work() {
    for action in "@ABCDEFGHIJKLMPSTXZbdr".chars() {
        let emulator = after(&format!("x\x1b[99999999999999999999;65535{action}"));
        assert!(emulator.snapshot().len() < 100, "{action}");
    }
    assert_eq!(after("x\x1b[65535b").screen().text(), "xxxxxxxxxxxx\nx");
}

#[test]
fn a_cell_keeps_only_the_start_of_an_endless_cluster() {
    let screen = after(&format!("e{}.", "\u{301}".repeat(10_000))).screen();
    assert_eq!(screen.text(), format!("e{}.", "\u{301}".repeat(31)));
}

#[test]
fn stacks_forget_their_oldest_entries() {
    assert_eq!(after(&"\x1b[>1u".repeat(5000)).feed(b"\x1b[?u\x1b[<20u\x1b[?u").replies, b"\x1b[?1u\x1b[?0u");
    let pushes: String = (1..=5000).map(|number| format!("\x1b]2;{number}\x07\x1b[22t")).collect();
    assert_eq!(after(&(pushes + &"\x1b[23t".repeat(5000))).screen().title, "4991");
}

#[test]
fn long_titles_and_reports_are_cut_and_long_links_and_colours_ignored() {
    let long = "YWFh".repeat(10_000);
    let reports: String = (0..100).map(|id| format!("\x1b]7501;state=idle:id={id}\x07")).collect();
    let screen = after(&format!("\x1b]2;{long}\x07{reports}\x1b]7501;msg={long}:state=blocked\x07")).screen();
    assert_eq!((screen.title.len(), screen.status.len()), (1024, 64));
    assert_eq!(
        (screen.status[""].state.as_str(), &screen.status[""].message),
        ("blocked", &Some("a".repeat(3072)))
    );
    assert_eq!(after(&format!("\x1b]8;;{long}\x07\x1b]11;{long}\x07ok")).snapshot(), after("ok").snapshot());
}

#[test]
fn a_history_of_heavy_rows_keeps_fewer_of_them() {
    let mut emulator = Emulator::with_history(SIZE, OuterTerminal::default(), 100);
    for number in 0..100 {
        emulator.feed(format!("\x1b]8;;{:4000}\x07{number}\x1b]8;;\x07\r\n", number).as_bytes());
    }
    assert_eq!(emulator.history_text().lines().next(), Some("71"));
}

#[test]
fn an_endless_line_survives_the_widest_and_the_narrowest_screen() {
    let mut emulator = after(&format!("{}end", "x".repeat(300_000)));
    for columns in [u16::MAX, 0] {
        emulator.resize(Size { columns, rows: 2 });
    }
    assert_eq!(emulator.screen().text(), "en\nd");
    assert_eq!(emulator.history_text().len(), 20_003);
}
