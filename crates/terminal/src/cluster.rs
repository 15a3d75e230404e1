//! How text falls into grapheme clusters, and how many columns each takes.
//!
//! The rule is that of the agents. Where they differ it is the narrower one: they pad rows to the
//! full width, so one column too many wraps the row.

use std::iter;

use unicode_segmentation::GraphemeCursor;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// The only marks that widen a letter: the emoji selector (as in ℹ️) and the half-width sound marks.
const WIDENING_MARKS: [char; 3] = ['\u{fe0f}', '\u{ff9e}', '\u{ff9f}'];

/// Each cluster of `text`, with its columns.
pub fn clusters(mut text: &str) -> impl Iterator<Item = (&str, usize)> {
    iter::from_fn(move || {
        let mut characters = text.char_indices();
        characters.next()?;
        let next = characters.find(|&(start, it)| is_plain(it) || !continues(&text[..start + it.len_utf8()]));
        let cluster;
        (cluster, text) = text.split_at(next.map_or(text.len(), |(start, _)| start));
        Some((cluster, columns(cluster)))
    })
}

pub fn width(text: &str) -> usize {
    clusters(text).map(|(_, columns)| columns).sum()
}

/// Whether the last character of `text` belongs to the cluster before it. One without width always does.
pub(crate) fn continues(text: &str) -> bool {
    text.char_indices().next_back().is_some_and(|(start, last)| {
        let is_boundary = || GraphemeCursor::new(start, text.len(), true).is_boundary(text, 0) == Ok(true);
        !is_plain(last) && (last.width() == Some(0) || !is_boundary())
    })
}

/// Common characters that have a width and always start a cluster, which spares a look in the tables.
#[inline]
pub(crate) fn is_plain(character: char) -> bool {
    if character.is_ascii() { !character.is_ascii_control() } else { is_plain_beyond_ascii(character) }
}

/// Inlined, all of its comparisons would be made for ASCII too.
#[inline(never)]
fn is_plain_beyond_ascii(character: char) -> bool {
    matches!(character,
        '\u{af}'..='\u{2ff}' // Latin
        | '\u{370}'..='\u{482}' // Greek, Cyrillic
        | '\u{2010}'..='\u{2027}' // Punctuation
        | '\u{2500}'..='\u{25a9}' // Lines and blocks
        | '\u{2800}'..='\u{28ff}' // Braille
        | '\u{3000}'..='\u{3029}' | '\u{3041}'..='\u{3096}' | '\u{30a0}'..='\u{30ff}' // Kana
        | '\u{3400}'..='\u{9fff}' // Han
        | '\u{ac00}'..='\u{d7a3}' // Hangul syllables
        | '\u{ff01}'..='\u{ff9d}' // Full and half width forms
    )
}

#[inline]
pub(crate) fn character_width(character: char) -> usize {
    if character.is_ascii() { 1 } else { character.width().unwrap_or(1).min(2) }
}

fn columns(cluster: &str) -> usize {
    let Some(base) = cluster.chars().next() else { return 0 };
    let least = character_width(base);
    let is_letter =
        cluster.len() == base.len_utf8() || base.is_alphabetic() && !cluster.contains(WIDENING_MARKS);
    if is_letter { least } else { cluster.width().max(least) }.min(2)
}

#[cfg(test)]
mod tests {
    use unicode_segmentation::UnicodeSegmentation;

    use super::*;

    #[test]
    fn a_plain_character_has_a_width_and_joins_neither_a_letter_nor_an_emoji() {
        for plain in ('\0'..='\u{ffff}').filter(|character| is_plain(*character)) {
            assert_eq!(format!("a{plain}👩\u{200d}{plain}").graphemes(true).count(), 4, "{plain:?}");
            assert!(plain.width().is_some_and(|width| width > 0), "{plain:?}");
        }
    }
}
