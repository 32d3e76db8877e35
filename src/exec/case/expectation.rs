//! Holds an outcome against the expected values.

use std::collections::BTreeMap;

use super::Source;
use super::fields::Fields;
use super::list::List;
use super::values::Pattern;
use crate::error::Result;
use crate::exec::{Outcome, Output};
use crate::interface::{Register, RegisterClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// With `is_open`, more words may follow.
    Exact { is_open: bool },
    /// Groups of so many words, in any order.
    Unordered(usize),
    /// The same, and each group may come any number of times, but at least once.
    Distinct(usize),
}

#[derive(Clone, Debug)]
pub struct Expectation {
    pub output: Output,
    pub(super) list: List,
    pub(super) order: Order,
}

fn output(word: &str) -> Option<Output> {
    let numbered = |word: &str, prefix| word.strip_prefix(prefix)?.parse().ok();
    let uav =
        |word: &str| word.parse::<Register>().ok().filter(|it| it.class() == RegisterClass::Uav);
    let vertices = |stream, word| Some(Output::Vertices { stream, register: numbered(word, "o")? });
    match word.split_once('.') {
        Some((register, "counter")) => uav(register).map(Output::Counter),
        Some((stream, register)) => vertices(numbered(stream, "m")?, register),
        None if word == "depth" => Some(Output::Depth),
        None if word == "stencil" => Some(Output::Stencil),
        None => (uav(word).map(Output::Uav))
            .or(numbered(word, "rt").map(Output::Target))
            .or(numbered(word, "so").map(Output::StreamBuffer))
            .or(vertices(0, word)),
    }
}

fn all_match(patterns: &[Pattern], words: &[u32]) -> bool {
    patterns.len() == words.len() && patterns.iter().zip(words).all(|(it, &word)| it.matches(word))
}

impl Expectation {
    pub(super) fn parse(source: Source, text: &str) -> Result<Self> {
        let mut fields = Fields::new(source, text);
        let word = fields.word("the output")?;
        let output = output(word).ok_or_else(|| {
            source
                .mistake(word, "an output is u0, u0.counter, rt0, depth, stencil, o0, m1.o0 or so0")
        })?;
        let mut list = List::parse(source, fields.values()?)?;
        let is_open = list.is_open;
        if let Some(word) = fields.setting("within") {
            list.loosen(fields.parse(word)?);
        }
        let mut order = Order::Exact { is_open };
        for (key, grouped) in
            [("unordered", Order::Unordered as fn(_) -> _), ("distinct", Order::Distinct)]
        {
            let Some(word) = fields.setting(key) else { continue };
            let size: usize = fields.parse(word)?;
            if is_open || size == 0 || list.length % size != 0 {
                return Err(source.mistake(word, "the values must be whole groups of this size"));
            }
            order = grouped(size);
        }
        fields.finish()?;
        Ok(Self { output, list, order })
    }

    pub fn is_met_by(&self, outcome: &Outcome) -> bool {
        let Some(words) = outcome.get(&self.output) else { return false };
        let length = self.list.length;
        match self.order {
            Order::Exact { is_open } => {
                (words.len() == length || is_open && words.len() > length)
                    && all_match(&self.list.patterns(), &words[..length])
            }
            Order::Unordered(size) => {
                words.len() == length && match_in_any_order(&self.list.patterns(), words, size)
            }
            Order::Distinct(size) => match_as_sets(&self.list.patterns(), words, size),
        }
    }
}

/// How often each group of `size` words comes.
fn count_groups(words: &[u32], size: usize) -> BTreeMap<&[u32], usize> {
    let mut counts = BTreeMap::new();
    words.chunks(size).for_each(|group| *counts.entry(group).or_default() += 1);
    counts
}

/// The words of a group that only they match. Such a group is looked up, and needs no search.
fn exact_words(group: &[Pattern]) -> Option<Vec<u32>> {
    group.iter().map(Pattern::exact).collect()
}

/// The first of the groups that were `found` that matches.
fn find<'a>(found: &BTreeMap<&'a [u32], usize>, group: &[Pattern]) -> Option<&'a [u32]> {
    match exact_words(group) {
        Some(words) => found.get_key_value(&words[..]).map(|(&words, _)| words),
        None => found.keys().copied().find(|words| all_match(group, words)),
    }
}

fn match_in_any_order(patterns: &[Pattern], words: &[u32], size: usize) -> bool {
    let mut left = count_groups(words, size);
    // Exact groups go first and those with a `_` last, so that none takes what another needs.
    let mut groups: Vec<_> = patterns.chunks(size).collect();
    groups.sort_by_key(|group| {
        let open = group.iter().filter(|&it| *it == Pattern::Any).count();
        (open, group.iter().any(|it| it.exact().is_none()))
    });
    groups.into_iter().all(|group| {
        let Some(words) = find(&left, group) else { return false };
        if let Some(count @ 2..) = left.remove(words) {
            left.insert(words, count - 1);
        }
        true
    })
}

fn match_as_sets(patterns: &[Pattern], words: &[u32], size: usize) -> bool {
    let found = count_groups(words, size);
    let mut unexpected = found.clone();
    let mut inexact = Vec::new();
    for group in patterns.chunks(size) {
        let Some(words) = find(&found, group) else { return false };
        unexpected.remove(words);
        inexact.extend(exact_words(group).is_none().then_some(group));
    }
    unexpected.keys().all(|words| inexact.iter().any(|group| all_match(group, words)))
}
