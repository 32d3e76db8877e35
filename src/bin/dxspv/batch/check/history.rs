//! Finds each shader's record in a baseline, and tells what has changed since.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use dxspv::unstable::pack::Digest;
use serde::{Deserialize, Serialize};

use super::names::{composed, with_single_backslashes};
use crate::batch::formats::baseline::{Baseline, Outcome, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    /// It fails, and the baseline doesn't say so.
    Broken,
    Changed,
    Fixed,
    New,
    /// Only its name differs.
    Moved,
}

impl Change {
    pub const ALL: [Self; 5] = [Self::Broken, Self::Changed, Self::Fixed, Self::New, Self::Moved];

    pub fn name(self) -> &'static str {
        ["broken", "changed", "fixed", "new", "moved"][self as usize]
    }

    pub fn between(earlier: Option<&Earlier>, now: &Record, steps: Steps) -> Option<Self> {
        let Some(Earlier { record, other_name }) = earlier else {
            return Some(if now.outcome == Outcome::Ok { Self::New } else { Self::Broken });
        };
        // A run can't tell whether a failure is gone if it leaves out the step that failed.
        let is_unknown = match record.outcome {
            Outcome::Mismatched => !steps.executes,
            Outcome::DriverCrash | Outcome::Timeout => !steps.executes && !steps.measures,
            _ => false,
        };
        let was =
            if is_unknown && now.outcome != record.outcome { Outcome::Ok } else { record.outcome };
        match (was == Outcome::Ok, now.outcome == Outcome::Ok) {
            (true, false) => Some(Self::Broken),
            (false, true) => Some(Self::Fixed),
            _ if (was, record.module) != (now.outcome, now.module) => Some(Self::Changed),
            _ => other_name.as_ref().map(|_| Self::Moved),
        }
    }
}

/// What a run does with each module.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Steps {
    pub validates: bool,
    pub executes: bool,
    pub measures: bool,
}

/// A shader in the baseline.
#[derive(Serialize, Deserialize)]
pub struct Earlier {
    pub record: Record,
    /// Its name there, if that differs.
    pub other_name: Option<String>,
}

/// A shader's name, and the hash of its content.
pub type Identity<'a> = (&'a str, Option<Digest>);

/// For each shader its record, if it has one, and then the names that only the baseline has.
pub fn look_up(baseline: &Baseline, shaders: &[Identity]) -> (Vec<Option<Earlier>>, Vec<String>) {
    let cell = |&(name, _): &Identity| match baseline.notes {
        Some(_) => baseline.cell(name),
        None => baseline.cell(&with_single_backslashes(name)),
    };
    let cells: Vec<_> = shaders.iter().map(cell).collect();
    let records: Vec<_> = baseline.records().iter().collect();
    let mut pairing = Pairing {
        now: cells.iter().zip(shaders).map(|(cell, shader)| (&**cell, shader.1)).collect(),
        before: records.iter().map(|(name, record)| (name.as_str(), record.content)).collect(),
        partners: vec![None; shaders.len()],
        is_taken: vec![false; records.len()],
    };
    pairing.pair_by(|(name, content)| Some((name, content?)));
    // Content goes before the name, which in a pack is only an offset.
    pairing.pair_by(|(_, content)| content);
    pairing.pair_by(|(name, _)| Some(name));
    pairing.pair_by(|(name, _)| Some(composed(name)));
    let earlier = pairing.partners.iter().zip(&cells).map(|(partner, cell)| {
        let (name, record) = records[(*partner)?];
        Some(Earlier { record: record.clone(), other_name: (name != cell).then(|| name.clone()) })
    });
    let left = records.iter().zip(&pairing.is_taken).filter(|(_, is_taken)| !**is_taken);
    (earlier.collect(), left.map(|((name, _), _)| (*name).clone()).collect())
}

/// One to one, so that a copy is new and a lost copy is missing.
struct Pairing<'a> {
    now: Vec<Identity<'a>>,
    before: Vec<Identity<'a>>,
    /// For each of `now`, an index of `before`.
    partners: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairing<'a> {
    /// Pairs those that are still single and have the same key.
    fn pair_by<K: Eq + Hash>(&mut self, key: impl Fn(Identity<'a>) -> Option<K>) {
        let mut single = HashMap::<K, VecDeque<usize>>::new();
        for (index, &shader) in self.before.iter().enumerate().filter(|it| !self.is_taken[it.0]) {
            if let Some(key) = key(shader) {
                single.entry(key).or_default().push_back(index);
            }
        }
        for (partner, &shader) in self.partners.iter_mut().zip(&self.now) {
            if partner.is_none() {
                *partner = key(shader).and_then(|key| single.get_mut(&key)?.pop_front());
                partner.inspect(|&index| self.is_taken[index] = true);
            }
        }
    }
}
