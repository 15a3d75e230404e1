//! Texts and queries as FTS5 gets them.
//!
//! Japanese has no spaces to split at, and FTS5's trigrams cannot find its many words of two
//! characters. So in such scripts each character is a word, and a query for several is a phrase.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

const UNSPACED: &str =
    r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]";
const WORDY: &str = r"[\p{L}\p{N}\p{M}]";

static WORD: LazyLock<Regex> = LazyLock::new(|| {
    // No word starts with a mark, such as the one that follows an emoji.
    let spaced = format!(r"[{WORDY}--{UNSPACED}--\p{{M}}][{WORDY}--{UNSPACED}]*");
    Regex::new(&format!("[{WORDY}&&{UNSPACED}]|{spaced}")).expect("a valid pattern")
});

/// Half-width kana and full-width letters become the usual ones.
pub(crate) fn words(text: &str) -> String {
    let text: String = text.nfkc().collect();
    WORD.find_iter(&text).map(|word| word.as_str()).collect::<Vec<_>>().join(" ")
}

/// Only words are left between the quotes, so nothing typed is ever FTS5's syntax.
/// A word of a terminal's address also finds what happened under its former ones.
pub(crate) fn query(typed: &str, renamings: &[Renaming]) -> String {
    let phrases: Vec<String> =
        typed.split_whitespace().map(words).filter(|words| !words.is_empty()).collect();
    let term = |(at, phrase): (usize, &String)| {
        // The last word may be unfinished.
        let (star, end) = if at + 1 == phrases.len() { ("*", "") } else { ("", " ") };
        let wanted = format!(" {}{end}", phrase.to_lowercase());
        let is_meant = |it: &&Renaming| format!(" {} ", words(&it.present).to_lowercase()).contains(&wanted);
        let former = renamings.iter().filter(is_meant).map(|it| format!(" OR \"{}\"", words(&it.former)));
        format!("(\"{phrase}\"{star}{})", former.collect::<String>())
    };
    let terms: Vec<String> = phrases.iter().enumerate().map(term).collect();
    if terms.is_empty() { "\"\"".to_owned() } else { terms.join(" AND ") }
}

/// Two addresses of one terminal.
pub(crate) struct Renaming {
    pub former: String,
    pub present: String,
}
