//! The result of a check, and what follows from it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use dxspv::unstable::pack::Digest;
use serde::{Deserialize, Serialize};

use super::diff::Diff;
use super::fault::Fault;
use super::history::{self, Change, Earlier, Steps};
use super::sample::Sample;
use super::statistics::Limit;
use crate::batch::formats::baseline::{Baseline, Notes, Outcome, Record};
use crate::batch::tally::counted;

/// `--save` stores this, so a change to any field here is a change of that format.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub(super) setup: Setup,
    /// The hash of the names and contents of all shaders, those of other shards too.
    pub(super) inputs: Digest,
    /// Sorted by name.
    pub(super) shaders: Vec<Checked>,
    pub(super) out_of_scope: Vec<PassedOver>,
    pub(super) compared_with: Option<ComparedWith>,
    /// With any, they take the place of the rule that a changed module fails the check.
    #[serde(skip)]
    pub(super) limits: Vec<Limit>,
}

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub notes: Notes,
    pub steps: Steps,
    /// Shards may have had several of each.
    pub validators: BTreeSet<String>,
    pub devices: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
pub struct ComparedWith {
    pub hash: Digest,
    pub notes: Option<Notes>,
    /// The names that only the baseline has.
    pub missing: Vec<String>,
}

/// One shader's result.
#[derive(Serialize, Deserialize)]
pub struct Checked {
    /// The name in baselines.
    pub name: String,
    /// The name in messages, which leads to the file.
    pub place: String,
    pub container_bytes: Option<usize>,
    pub record: Record,
    pub fault: Option<Fault>,
    /// With the interpreter; an error is the reason why there was none.
    pub comparison: Option<Result<(), String>>,
    pub not_measured: Option<String>,
    /// By Direct3D's numbers.
    pub opcodes: BTreeSet<u16>,
    pub earlier: Option<Earlier>,
    pub change: Option<Change>,
    pub diff: Option<Diff>,
    /// A short listing that fails alike, or why there is none.
    pub reduced: Option<Result<String, String>>,
    pub code: Option<Code>,
    #[serde(skip)]
    pub sample: Option<Box<Sample>>,
}

#[derive(Serialize, Deserialize)]
pub struct Code {
    pub listing: Option<String>,
    pub module: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PassedOver {
    pub place: String,
    pub reason: String,
    pub advice: Option<String>,
}

/// The failures that have one cause.
pub struct Group<'a> {
    /// That of the smallest.
    pub fault: &'a Fault,
    /// Indices of shaders, the smallest first.
    pub members: Vec<usize>,
    /// Whether the baseline has all of them.
    pub is_known: bool,
}

impl Report {
    pub(super) fn new(setup: Setup, inputs: Digest) -> Self {
        let (shaders, out_of_scope, limits) = Default::default();
        Self { setup, inputs, shaders, out_of_scope, compared_with: None, limits }
    }

    /// For merged shards. A diff stays if it is still against the right module.
    pub fn compare_with(&mut self, baseline: &Baseline) {
        let identities =
            Vec::from_iter(self.shaders.iter().map(|it| (&*it.name, it.record.content)));
        let (earlier, missing) = history::look_up(baseline, &identities);
        for (shader, earlier) in self.shaders.iter_mut().zip(earlier) {
            let module = |it: &Option<Earlier>| it.as_ref().and_then(|it| it.record.module);
            shader.diff.take_if(|_| module(&shader.earlier) != module(&earlier));
            shader.earlier = earlier;
        }
        self.note_changes(baseline, missing);
    }

    /// Once each shader has its earlier record.
    pub(super) fn note_changes(&mut self, baseline: &Baseline, missing: Vec<String>) {
        for shader in &mut self.shaders {
            shader.change =
                Change::between(shader.earlier.as_ref(), &shader.record, self.setup.steps);
        }
        let (hash, notes) = (Digest::of(baseline.to_string().as_bytes()), baseline.notes.clone());
        self.compared_with = Some(ComparedWith { hash, notes, missing });
    }

    /// Whether nothing failed or, with a baseline, nothing is broken, changed or missing.
    pub fn passed(&self) -> bool {
        self.missing().is_empty()
            && !self.shaders.iter().any(|shader| self.counts_against(shader))
            && self.limits.iter().all(|limit| limit.holds)
    }

    /// This run as a baseline for later ones.
    pub fn baseline(&self) -> Baseline {
        let records = self.shaders.iter().map(|shader| (&*shader.name, shader.record.clone()));
        Baseline::new(self.setup.notes.clone(), records)
    }

    /// The reduced listings, each with the place of the shader that it came from.
    pub fn reduced(&self) -> impl Iterator<Item = (&str, &str)> {
        self.groups().into_iter().filter_map(|group| {
            let smallest = &self.shaders[group.members[0]];
            Some((&*smallest.place, smallest.reduced.as_ref()?.as_deref().ok()?))
        })
    }

    pub(super) fn counts_against(&self, shader: &Checked) -> bool {
        match (&self.compared_with, shader.change) {
            (None, _) => shader.fault.is_some(),
            (_, Some(Change::Changed)) => self.limits.is_empty() || shader.fault.is_some(),
            (_, change) => change == Some(Change::Broken),
        }
    }

    pub(super) fn missing(&self) -> &[String] {
        self.compared_with.as_ref().map_or(&[], |baseline| &baseline.missing)
    }

    /// The largest first, and those that the baseline knows last.
    pub(super) fn groups(&self) -> Vec<Group<'_>> {
        let mut causes = BTreeMap::<_, Vec<_>>::new();
        for (index, shader) in self.shaders.iter().enumerate() {
            if let Some(fault) = &shader.fault {
                causes.entry((fault.outcome, &fault.cause)).or_default().push((index, fault));
            }
        }
        let mut groups = Vec::from_iter(causes.into_values().map(|mut members| {
            members.sort_by_key(|it| self.shaders[it.0].container_bytes.unwrap_or(usize::MAX));
            let is_known = !members.iter().any(|it| self.counts_against(&self.shaders[it.0]));
            Group {
                fault: members[0].1,
                members: members.iter().map(|it| it.0).collect(),
                is_known,
            }
        }));
        groups.sort_by_key(|group| (group.is_known, Reverse(group.members.len())));
        groups
    }

    /// Indices of all shaders: new failures, the largest changes, known failures, and the rest.
    pub(super) fn ranking(&self) -> Vec<usize> {
        let lead = self.lead_statistic();
        let mut indices: Vec<_> = (0..self.shaders.len()).collect();
        indices.sort_by_cached_key(|&index| {
            let shader = &self.shaders[index];
            let distance = |pair: [Option<u64>; 2]| Some(pair[0]?.abs_diff(pair[1]?));
            let in_driver = lead.and_then(|name| distance(shader.figures(name))).unwrap_or(0);
            (
                !(shader.fault.is_some() && self.counts_against(shader)),
                Reverse(in_driver),
                shader.change.filter(|&it| it != Change::Moved).map_or(u8::MAX, |it| it as u8),
                Reverse(distance(shader.sizes())),
                (shader.fault.is_none(), shader.change.is_none()),
            )
        });
        indices
    }

    /// The ranking, after the smallest example of each failure.
    pub(super) fn worth_showing(&self) -> Vec<usize> {
        let examples: HashSet<_> = self.groups().iter().map(|group| group.members[0]).collect();
        let mut indices = self.ranking();
        indices.sort_by_key(|index| !examples.contains(index));
        indices
    }

    pub(super) fn count(&self, is_counted: impl Fn(&Checked) -> bool) -> usize {
        self.shaders.iter().filter(|shader| is_counted(shader)).count()
    }

    /// Every count, by its name in the JSON, and whether people need to see it.
    pub(super) fn totals(&self) -> Vec<(&'static str, usize, bool)> {
        let Steps { executes, measures, .. } = self.setup.steps;
        let mut totals = vec![
            ("shaders", self.shaders.len(), true),
            ("passed", self.count(|it| it.fault.is_none()), true),
            ("failed", self.count(|it| it.fault.is_some()), true),
            ("compared", self.count(|it| it.comparison == Some(Ok(()))), executes),
            ("mismatched", self.count(|it| it.record.outcome == Outcome::Mismatched), executes),
            ("measured", self.count(|it| !it.record.statistics.is_empty()), measures),
        ];
        if self.compared_with.is_some() {
            totals.extend(Change::ALL.map(|change| {
                let count = self.count(|shader| shader.change == Some(change));
                (change.name(), count, change != Change::Moved || count > 0)
            }));
            totals.push(("missing", self.missing().len(), true));
        }
        totals
    }

    /// What the run left out, by its title, and then by reason.
    pub(super) fn gaps(&self) -> [(&'static str, BTreeMap<&str, usize>); 3] {
        let not_compared =
            self.shaders.iter().filter_map(|it| it.comparison.as_ref()?.as_ref().err());
        [
            ("out of scope", counted(self.out_of_scope.iter().map(|it| &*it.reason))),
            ("not compared", counted(not_compared.map(String::as_str))),
            (
                "not measured",
                counted(self.shaders.iter().filter_map(|it| it.not_measured.as_deref())),
            ),
        ]
    }

    /// The program and tools of the run, as pairs of a label and a name.
    pub(super) fn tools(&self) -> Vec<(&'static str, String)> {
        let Setup { notes, validators, devices, .. } = &self.setup;
        let joined = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join("; ");
        let all = [
            ("dxspv", notes.dxspv.clone()),
            ("flags", notes.flags.clone()),
            ("validator", joined(validators)),
            ("device", joined(devices)),
            ("shard", notes.shard.clone()),
        ];
        all.into_iter().filter(|(_, name)| !name.is_empty()).collect()
    }

    /// How this run differs from the baseline's in other things than the shaders.
    pub(super) fn hints(&self) -> Vec<String> {
        let Some(baseline) = &self.compared_with else { return Vec::new() };
        let changed = self.count(|it| matches!(it.change, Some(Change::Changed | Change::Broken)));
        let (Some(then), now) = (&baseline.notes, &self.setup.notes) else {
            let hint =
                "a baseline of version 1 doesn't record its flags, which may have been others";
            return Vec::from_iter((changed * 2 > self.shaders.len()).then(|| hint.into()));
        };
        let mut hints = Vec::new();
        let typed = |notes: &Notes| match &*notes.flags {
            "" => "no translation flags".to_owned(),
            flags => format!("`{flags}`"),
        };
        if !then.options.is_empty() && then.options != now.options {
            hints.push(match then.flags == now.flags {
                true => format!("the options differ from the baseline's, though both runs have {}: a file or device that they name has changed", typed(now)),
                false => format!("the baseline was made with {}, and this run with {}", typed(then), typed(now)),
            });
        }
        if changed > 0 && !then.dxspv.is_empty() && then.dxspv != now.dxspv {
            hints.push(format!(
                "the baseline is from dxspv {}, and this is {}",
                then.dxspv, now.dxspv
            ));
        }
        if self.setup.steps.measures && then.device != now.device {
            hints.push(match &*then.device {
                "" => "the baseline has no statistics; --bless --stats records them".into(),
                device => format!("the baseline's statistics are from another driver: {device}"),
            });
        }
        if !then.shard.is_empty() && then.shard != now.shard {
            hints.push(format!("the baseline holds only shard {}", then.shard));
        }
        hints
    }
}

impl Checked {
    /// The module's bytes in the baseline, and now.
    pub(super) fn sizes(&self) -> [Option<u64>; 2] {
        self.then_and_now(|record| Some(record.module?.0 as u64))
    }

    /// A statistic in the baseline, and now.
    pub(super) fn figures(&self, name: &str) -> [Option<u64>; 2] {
        self.then_and_now(|record| record.statistics.get(name).copied())
    }

    fn then_and_now(&self, read: impl Fn(&Record) -> Option<u64>) -> [Option<u64>; 2] {
        [self.earlier.as_ref().and_then(|earlier| read(&earlier.record)), read(&self.record)]
    }

    /// What it was in the baseline, and what it is now.
    pub(super) fn history(&self) -> String {
        let state = |record: &Record| match (record.outcome, record.module) {
            (Outcome::Ok, Some((size, _))) => format!("{size} bytes"),
            (outcome, _) => outcome.name().to_owned(),
        };
        let (Some(Earlier { record, other_name }), now) = (&self.earlier, state(&self.record))
        else {
            return state(&self.record);
        };
        match other_name {
            Some(name) if self.change == Some(Change::Moved) => format!("was {name}"),
            Some(name) => format!("was {} as {name}, now {now}", state(record)),
            None => format!("was {}, now {now}", state(record)),
        }
    }
}
