//! A check's results as a file, and the merging of shards' files into the report of one run.

use std::collections::BTreeSet;

use dxspv::unstable::{check_version, decode_text};
use serde::{Deserialize, Serialize};

use super::report::{Report, Setup};
use crate::batch::error::{Result, bail, error};
use crate::batch::formats::manifest::Shard;
use crate::batch::printable::printable_json;

pub const MARK: &str = "dxspv check results";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct File<R> {
    format: String,
    version: u32,
    report: R,
}

impl Report {
    pub fn saved(&self) -> String {
        let file = File { format: MARK.into(), version: VERSION, report: self };
        printable_json(&serde_json::to_string(&file).unwrap_or_default()).into_owned() + "\n"
    }

    pub fn parse_saved(file: &[u8]) -> Result<Self> {
        let text = decode_text(file);
        let unreadable =
            |cause| error!(Malformed, "this is no whole file from `check --save`: {cause}");
        // The version goes first: a newer file's keys aren't mistakes.
        let outline: File<serde::de::IgnoredAny> =
            serde_json::from_str(&text).map_err(unreadable)?;
        check_version(outline.version, "a file of results", VERSION)?;
        Ok(serde_json::from_str::<File<Self>>(&text).map_err(unreadable)?.report)
    }

    /// What one run would have reported. Each part comes with the name of its file.
    pub fn merge(parts: Vec<(String, Self)>) -> Result<Self> {
        require_every_shard(&parts)?;
        let mut parts = parts.into_iter();
        let Some((first, mut whole)) = parts.next() else { bail!(Io, "there is nothing to merge") };
        for (name, part) in parts {
            if let Some(what) = whole.difference_from(&part) {
                bail!(Malformed, "{first} and {name} don't merge: they had different {what}");
            }
            whole.setup.validators.extend(part.setup.validators);
            whole.setup.devices.extend(part.setup.devices);
            whole.shaders.extend(part.shaders);
            whole.out_of_scope.extend(part.out_of_scope);
            if let (Some(all), Some(some)) = (&mut whole.compared_with, part.compared_with) {
                all.missing.extend(some.missing);
            }
        }
        whole.shaders.sort_by(|a, b| a.name.cmp(&b.name));
        whole.compared_with.iter_mut().for_each(|baseline| baseline.missing.sort());
        whole.setup.notes.shard.clear();
        Ok(whole)
    }

    fn difference_from(&self, other: &Self) -> Option<&'static str> {
        let [Setup { notes: a, steps, .. }, Setup { notes: b, .. }] = [&self.setup, &other.setup];
        let baseline = |report: &Self| report.compared_with.as_ref().map(|it| it.hash);
        let differences = [
            (a.dxspv != b.dxspv, "versions of dxspv"),
            (a.options != b.options, "options or overrides"),
            (*steps != other.setup.steps, "--no-validate, --execute or --stats"),
            (a.device != b.device, "devices for their statistics"),
            (self.inputs != other.inputs, "shaders"),
            (baseline(self) != baseline(other), "baselines"),
        ];
        differences.into_iter().find(|it| it.0).map(|it| it.1)
    }
}

fn require_every_shard(parts: &[(String, Report)]) -> Result<()> {
    let shard_of = |report: &Report| report.setup.notes.shard.parse().unwrap_or(Shard(1, 1));
    let count = parts.first().map_or(0, |(_, report)| shard_of(report).1);
    let mut seen = BTreeSet::new();
    for (name, report) in parts {
        let Shard(part, parts) = shard_of(report);
        if parts != count {
            bail!(
                Malformed,
                "{name} is shard {part}/{parts}, but the first file is one of {count}"
            );
        }
        if !seen.insert(part) {
            bail!(Malformed, "{name} is shard {part}/{parts}, and so is another file");
        }
    }
    match (1..=count).find(|part| !seen.contains(part)) {
        Some(part) => bail!(Malformed, "shard {part}/{count} is missing"),
        None => Ok(()),
    }
}
