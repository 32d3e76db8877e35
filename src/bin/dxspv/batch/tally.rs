//! Counts for the summaries.

use std::collections::BTreeMap;

/// How often each item comes.
pub fn counted<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// A line such as `out of scope: DXIL (2), no shader (1)`, or nothing.
pub fn tally_text(title: &str, counts: &BTreeMap<impl std::fmt::Display, usize>) -> String {
    let parts: Vec<_> = counts.iter().map(|(name, count)| format!("{name} ({count})")).collect();
    if parts.is_empty() { String::new() } else { format!("{title}: {}\n", parts.join(", ")) }
}

pub fn compression_advice(format: &str) -> String {
    format!("this is a compressed file ({format}); unpack it first")
}
