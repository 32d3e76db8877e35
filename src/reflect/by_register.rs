//! Finds the host's entries for a register, in time that stays proportional for long lists.

use std::collections::{BTreeMap, BTreeSet};

use super::placement::offset_in;
use crate::interface::{Binding, BindingSource, DescriptorType, Register, Stage};
use crate::options::BindingRule;

/// Up to so many comparisons, searching a list from its start is quicker than making an index.
const MOST_COMPARISONS: usize = 1 << 14;

pub fn repays_an_index(entries: usize, searches: usize) -> bool {
    entries.saturating_mul(searches) > MOST_COMPARISONS && searches > 16
}

/// A list of entries of which the first for each register counts.
pub struct ByRegister<I, T> {
    entries: I,
    index: Option<BTreeMap<Register, T>>,
}

impl<T: Copy, I: Iterator<Item = (Register, T)> + Clone> ByRegister<I, T> {
    #[inline]
    pub fn new(entries: I, searches: usize) -> Self {
        let length = entries.size_hint().1.unwrap_or(usize::MAX);
        let index = repays_an_index(length, searches).then(|| {
            let mut index = BTreeMap::new();
            entries
                .clone()
                .for_each(|(register, value)| _ = index.entry(register).or_insert(value));
            index
        });
        Self { entries, index }
    }

    #[inline]
    pub fn find(&self, register: Register) -> Option<T> {
        match &self.index {
            Some(index) => index.get(&register).copied(),
            None => self.entries.clone().find(|entry| entry.0 == register).map(|entry| entry.1),
        }
    }
}

/// For each binding, the first rule that covers it. Each rule takes its bindings out of a sorted
/// set, so no pair of a rule and a binding is looked at unless they match.
#[cold]
pub fn first_rules(
    rules: &[BindingRule],
    bindings: &[Binding],
    stage: Stage,
) -> Vec<Option<usize>> {
    let mut waiting: BTreeSet<(DescriptorType, BindingSource, usize)> =
        bindings.iter().enumerate().map(|(at, it)| (it.descriptor_type, it.source, at)).collect();
    let mut first = vec![None; bindings.len()];
    for (number, rule) in rules.iter().enumerate() {
        for &kind in DescriptorType::ALL {
            // What a rule covers is a run in this order, so the first binding past it ends the search.
            while let Some(&key) = waiting.range((kind, rule.source, 0)..).next()
                && key.0 == kind
                && offset_in(rule, &bindings[key.2], stage).is_some()
            {
                waiting.remove(&key);
                first[key.2] = Some(number);
            }
        }
    }
    first
}
