//! The screen model: what it shows, answers and passes on, and its snapshots.

mod history;
mod hostile;

use tieline_terminal::cluster;
use tieline_terminal::emulator::{Emulator, Fed, OuterTerminal};
use tieline_terminal::screen::{Colour, Size};

const SIZE: Size = Size { columns: 12, rows: 5 };

fn emulator() -> Emulator {
    Emulator::new(SIZE, OuterTerminal::default())
}

fn after(output: &str) -> Emulator {
    let mut emulator = emulator();
    emulator.feed(output.as_bytes());
    emulator
}

/// The replies and what is passed on, which must be the same when the bytes come one at a time.
fn exchange(output: &str) -> (String, String) {
    let whole = emulator().feed(output.as_bytes());
    let (mut emulator, mut pieces) = (emulator(), Fed::default());
    for byte in output.bytes() {
        let fed = emulator.feed(&[byte]);
        pieces.replies.extend(fed.replies);
        pieces.passed.extend(fed.passed);
    }
    assert_eq!(pieces, whole, "{output:?}");
    (String::from_utf8(whole.replies).unwrap(), String::from_utf8(whole.passed).unwrap())
}

#[test]
fn queries_are_answered_and_kept_from_viewers() {
    let cases = [
        ("", "\x1b[c", "\x1b[?62;22c"),
        ("\r\n世", "\x1b[6n", "\x1b[2;3R"),
        ("\x1b[?2026h\x1b[2;4r\x1b[?6h", "\x1b[?6n", "\x1b[?1;1R"),
        ("", "\x1b[>q", concat!("\x1bP>|tieline(", env!("CARGO_PKG_VERSION"), ")\x1b\\")),
        ("\x1b[>1u\x1b[=4;2u", "\x1b[?u", "\x1b[?5u"),
        ("\x1b[>1u\x1b[?1049h", "\x1b[?u", "\x1b[?0u"),
        ("\x1b[>4;2m", "\x1b[?4m", "\x1b[>4;2m"),
        ("\x1b[?2004h", "\x1b[?2004$p\x1b[?2026$p\x1b[?2031$p", "\x1b[?2004;1$y\x1b[?2026;2$y\x1b[?2031;0$y"),
        ("", "\x1b[14t\x1b[16t\x1b[18t", "\x1b[4;80;96t\x1b[6;16;8t\x1b[8;5;12t"),
        ("", "\x1b[?996n", "\x1b[?997;1n"),
        ("", "\x1b]4;1;?;196;?\x07", "\x1b]4;1;rgb:cdcd/0000/0000\x07\x1b]4;196;rgb:ffff/0000/0000\x07"),
        ("\x1b]11;#102030\x07", "\x1b]11;?\x1b\\", "\x1b]11;rgb:1010/2020/3030\x1b\\"),
        ("\x1b]11;#102030\x07\x1b]111\x07", "\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"),
        ("", "\x1b]7501;?\x07", "\x1b]7501;?\x07"),
        ("\x1b[1;38;2;1;2;3m", "\x1bP$qm\x1b\\", "\x1bP1$r0;1;38;2;1;2;3m\x1b\\"),
        ("", "\x1bP+q4d73\x1b\\", "\x1bP0+r4d73\x1b\\"),
        ("", "\x1bP+q\rrm x\r\x1b\\", "\x1bP0+r\x1b\\"),
        ("\x1b]11;`rm x`\x07", "\x1b]11;?\x07", "\x1b]11;rgb:0000/0000/0000\x07"),
        ("", "\x1b]52;c;?\x07\x1b[21t\x1b]99;i=a:p=?;\x1b\\\x1b]1337;Capabilities\x1b\\", ""),
        ("", "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1bPtmux;\x1b\x1b[?2026$p\x1b\\", ""),
    ];
    for (before, query, answer) in cases {
        assert_eq!(exchange(&format!("{before}{query}.")), (answer.to_owned(), format!("{before}.")));
    }
}

#[test]
fn other_output_passes_byte_for_byte() {
    let output = concat!(
        "\x1b]8;;https://example.com/?a\x1b\\link\x1b]8;;\x1b\\\x1b]52;c;aGk=\x07\x1b]9;done?\x07\x1b]2;?\x07",
        "\x1bPtmux;\x1b\x1b]52;c;aGk=\x1b\x1b\\\x1b\\\x1b_Ga=T;AAAA\x1b\\\x1b[4:3m é世🙂\x1b]7501;state=idle\x07",
    );
    assert_eq!(exchange(output), (String::new(), output.to_owned()));
}

#[test]
fn a_colour_set_beside_a_query_still_reaches_viewers() {
    assert_eq!(
        exchange("\x1b]10;red;?\x07"),
        ("\x1b]11;rgb:0000/0000/0000\x07".into(), "\x1b]10;red\x07".into())
    );
}

#[test]
fn what_the_outer_terminal_lacks_is_not_promised() {
    let outer = OuterTerminal { kitty_keys: false, scheme: None, cell: None, ..OuterTerminal::default() };
    assert_eq!(Emulator::new(SIZE, outer).feed(b"\x1b[?u\x1b[?996n\x1b[16t"), Fed::default());
}

#[test]
fn status_reports_are_kept_by_id_until_cleared() {
    let mut emulator = after(concat!(
        "\x1b]7501;state=blocked:app=a:kind=permission:msg=UnVuPw==\x07",
        "\x1b]7501;state=blocked:id=startup/trust\x1b\\\x1b]7501;state=idle:id=startups\x07",
        "\x1b]7501;state=clear:id=startup\x07",
    ));
    let status = emulator.screen().status;
    assert_eq!(status.keys().collect::<Vec<_>>(), ["", "startups"]);
    assert_eq!(
        (status[""].kind.as_deref(), status[""].message.as_deref()),
        (Some("permission"), Some("Run?"))
    );
    emulator.feed(b"\x1b]7501;state=clear\x07");
    assert!(emulator.screen().status.is_empty());
}

#[test]
fn spans_count_columns_and_keep_styled_blanks() {
    let screen = after("世\x1b[2;91me\u{301}\x1b[0;7m \x1b[m  ").screen();
    let spans: Vec<_> = screen.rows[0].spans.iter().map(|span| (span.column, span.text.as_str())).collect();
    assert_eq!(spans, [(0, "世"), (2, "e\u{301}"), (3, " ")]);
    assert_eq!(screen.rows[0].spans[1].style.foreground, Colour::Indexed(9));
}

#[test]
fn text_takes_the_columns_that_agents_give_it_however_it_is_cut() {
    let cases = [
        ("👩\u{200d}💻", 2),
        ("👨\u{200d}👩\u{200d}👧\u{200d}👦", 2),
        ("🏳\u{fe0f}\u{200d}🌈", 2),
        ("👍🏽☝🏽", 4),
        ("❤❤\u{fe0f}ℹ\u{fe0f}", 5),
        ("1\u{fe0f}\u{20e3}", 2),
        ("⌚\u{fe0e}", 2),
        ("🇯🇵🇫🇷", 4),
        ("नमस्ते", 3),
        ("किताब", 3),
        ("สวัสดี", 4),
        ("\u{1112}\u{1161}\u{11ab}", 2),
        ("ｶﾞ世界", 6),
        ("لا", 2),
        ("a\u{200b}b", 2),
    ];
    for (text, columns) in cases {
        let mut cut = emulator();
        text.bytes().for_each(|byte| drop(cut.feed(&[byte])));
        let screen = cut.screen();
        assert_eq!((screen.text().as_str(), screen.cursor.column), (text, columns));
        assert_eq!(after(text).screen(), screen);
        assert_eq!(cluster::width(text), usize::from(columns), "{text}");
    }
}

#[test]
fn a_cluster_that_widens_wraps_and_inserts_as_a_wide_character_does() {
    for before in ["0123456789", "elevenchars", "\x1b[?7l0123456789", "abc\r\x1b[4h", "世界\r"] {
        let [heart, wide] = ["❤\u{fe0f}", "心"].map(|text| after(&format!("{before}{text}")).screen());
        assert_eq!((heart.text().replace("❤\u{fe0f}", "心"), heart.cursor), (wide.text(), wide.cursor));
    }
}

#[test]
fn a_cluster_goes_on_past_a_style_but_not_past_a_move() {
    assert_eq!(after("👍\x1b[1m🏽").screen().cursor.column, 2);
    assert_eq!(after("👍\x1b[3G🏽").screen().cursor.column, 4);
}

#[test]
fn a_wide_character_pushed_half_off_the_screen_is_a_blank() {
    for wide in ["世", "👍🏽"] {
        assert_eq!(after(&format!("0123456789{wide}\r\x1b[@")).screen().rows[0].text(), " 0123456789");
    }
}

#[test]
fn a_snapshot_keeps_origin_mode_and_line_drawing() {
    let mut copy = emulator();
    copy.feed(&after("\x1b[3;5r\x1b[?6h\x1b[2;2H\x1b(0").snapshot());
    copy.feed(b"q\x1b[Hx");
    assert_eq!(copy.screen().text(), "\n\n│\n ─");
}
