//! Random output, from the well-formed to noise.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

const TEXT: &str = "\r\n|\r\n|\r\n|\n|\r|\t|\x08|世|世界世界|🙂|é─|e\u{301}|\u{301}|👩\u{200d}💻|👍|🏽|❤|\u{fe0f}|\
    1\u{fe0f}\u{20e3}|🇯|🇵|स्|ते|\u{1112}\u{1161}|\x0e|\x0f";

/// Each follows an escape.
const SEQUENCES: &str = "7|8|D|E|H|M|=|(0|(B|)0|[4h|[4l|[20h|[!p|[3g|[m|[m|[1;3m|[7m|[2;8;9m|[22;24m|\
    [4:3;58;5;9m|[21m|[44m|[93m|[38;2;1;2;3m|[48:2::4:5:6m|[>1u|[>7u|[<u|[=2;2u|[>4;2m|[5 q|]2;title\x07|\
    ]11;#102030\x07|]4;1;red;2;?\x07|]104\x07|]9;4;1;50\x07|]8;id=a;file:///a\x07|]8;id=b;file:///b\x07|]8;;\x07";

/// Whole characters and sequences, meant for a screen of about 12 by 5.
pub fn output() -> impl Strategy<Value = String> {
    let one_of = |list: &'static str| select(list.split('|').collect::<Vec<_>>());
    let modes = select(&[1, 6, 7, 25, 47, 1000, 1003, 1004, 1006, 1048, 1049, 2004][..]);
    let actions = select("@ABCDEFGIJKLMPSTXZbdg".chars().collect::<Vec<_>>());
    let piece = prop_oneof![
        3 => (select(&["a", "word ", "  ", "two words"][..]), 1..4usize).prop_map(|(text, count)| text.repeat(count)),
        4 => one_of(TEXT).prop_map(str::to_owned),
        3 => one_of(SEQUENCES).prop_map(|rest| format!("\x1b{rest}")),
        2 => (prop_oneof![0..4, 0..14], actions).prop_map(|(count, action)| format!("\x1b[{count}{action}")),
        1 => (0..7, 0..14, select(&['H', 'H', 'r'])).prop_map(|(first, second, action)| format!("\x1b[{first};{second}{action}")),
        1 => (modes, select(&['h', 'l'])).prop_map(|(mode, action)| format!("\x1b[?{mode}{action}")),
    ];
    vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

/// The parts of sequences and characters in any order, among bytes of any value.
pub fn noise() -> impl Strategy<Value = Vec<u8>> {
    const PARTS: &str = "\x1b|\x1b[|\x1b[|\x1b[|\x1b[?|\x1b]|\x1bP|\x1b_G|\x1b\\|\x07|\x18|\x1b#8|\x1bc|\x1bO|tmux;|$q|+q|\
        $p|;|;|:|?|>|<|=|0|1|2|4|5|6|8|22|38|65535|99999999999|200~|201~|7501;state=|id=|m|h|u|t|n|M";
    let piece = prop_oneof![
        8 => select(PARTS.split('|').collect::<Vec<_>>()).prop_map(Vec::from),
        2 => (b'@'..=b'~').prop_map(|byte| vec![byte]),
        1 => any::<char>().prop_map(|character| character.to_string().into_bytes()),
        1 => vec(any::<u8>(), 1..4),
    ];
    vec(piece, 0..80).prop_map(|pieces| pieces.concat())
}

pub fn anything() -> impl Strategy<Value = Vec<u8>> {
    (output(), noise(), output())
        .prop_map(|(start, noise, end)| [start.into_bytes(), noise, end.into_bytes()].concat())
}
