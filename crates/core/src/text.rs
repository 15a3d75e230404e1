//! The one place where other people's text is made harmless to a terminal.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;

/// Controls, invisible format characters and separators. The two joiners stay: emoji and several
/// scripts need them.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--[\n\t\u{200C}\u{200D}]]").expect("a valid pattern")
});

/// Keeps the words, line breaks and tabs, and spells out whatever a terminal would act on or hide.
pub fn harmless(text: &str) -> String {
    let text = text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
    UNSEEN.replace_all(&text, |found: &Captures| found[0].chars().map(spelled).collect::<String>()).into()
}

/// The same for a name, which must also stay on one line and compare equal however it was typed.
pub fn harmless_line(text: &str) -> String {
    harmless(text).nfc().collect::<String>().replace('\n', &spelled('\n')).replace('\t', &spelled('\t'))
}

/// The first `limit` characters as one harmless line.
pub fn preview(text: &str, limit: usize) -> String {
    let mut words = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1);
    let start: String = words.by_ref().take(limit).collect();
    harmless_line(&start) + if words.next().is_some() { "…" } else { "" }
}

/// What survives any agent's wrapping, framing, tab expansion and normalisation.
pub(crate) fn letters(text: &str) -> String {
    let is_letter = |character: &char| character.is_alphanumeric();
    if text.is_ascii() {
        text.chars().filter(is_letter).collect()
    } else {
        text.nfc().filter(is_letter).collect()
    }
}

fn spelled(character: char) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    match u32::from(character) {
        code @ ..0x20 => char::from_u32(CONTROL_PICTURES + code).into_iter().collect(),
        code => format!("<U+{code:04X}>"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible_and_the_words_survive() {
        assert_eq!(harmless("first\x1b[201~\rsecond\x03"), "first␛[201~\nsecond␃");
        assert_eq!(harmless("a\u{9b}201~b\u{202e}c\u{7f}"), "a<U+009B>201~b<U+202E>c<U+007F>");
    }

    #[test]
    fn ordinary_text_is_untouched() {
        let text = "認証 👩‍💻 می‌خواهم\n\tindented `code` \\";
        assert_eq!(harmless(text), text);
    }

    #[test]
    fn a_file_saved_on_windows_reads_like_a_clean_one() {
        assert_eq!(harmless("\u{feff}one\r\ntwo"), "one\ntwo");
    }

    #[test]
    fn a_name_stays_on_one_line() {
        assert_eq!(harmless_line("a\nb\tcafe\u{301}"), "a␊b␉café");
        assert_eq!(preview("one\n  two three", 7), "one two…");
    }
}
