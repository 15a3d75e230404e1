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
        let ends = text.char_indices().map(|(start, character)| start + character.len_utf8());
        let end = ends.take_while(|&end| continues(&text[..end]) || text[..end].chars().nth(1).is_none());
        let cluster;
        (cluster, text) = text.split_at(end.last()?);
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
        !last.is_ascii() && (last.width() == Some(0) || !is_boundary())
    })
}

fn columns(cluster: &str) -> usize {
    let Some(base) = cluster.chars().next() else { return 0 };
    let least = base.width().unwrap_or(1);
    let is_plain =
        cluster.len() == base.len_utf8() || base.is_alphabetic() && !cluster.contains(WIDENING_MARKS);
    if is_plain { least } else { cluster.width().max(least) }.min(2)
}
