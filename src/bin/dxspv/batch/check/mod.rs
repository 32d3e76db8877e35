//! A regression run over a corpus: judge every shader, compare with a baseline, and report.

mod diff;
mod driver;
mod examples;
mod fault;
mod files;
mod history;
mod html;
mod json;
mod judge;
mod junit;
mod markup;
mod names;
mod reduce;
mod report;
mod sample;
mod saved;
mod specimens;
mod statistics;
mod text;

use std::collections::BTreeMap;
use std::mem::take;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use dxspv::unstable::Validator;
use dxspv::unstable::pack::Digest;
use rayon::prelude::*;

use super::error::{Result, bail};
use super::formats::baseline::{Baseline, Notes, Outcome, Record};
use super::formats::manifest::Shard;
use super::inputs::{self, Input};
use super::printable::{name_of, path_text, printable};
use super::scan::OutOfScope;
use super::tally::compression_advice;
use super::worker::quietly;
use super::{guard, set_subject};
use driver::Driver;
pub use driver::{OptionFiles, serve as serve_check};
use fault::Fault;
pub use files::ReportFiles;
pub use history::Steps;
use judge::{Judge, Verdict, no_validator};
use names::Namer;
pub use report::Report;
use report::{Checked, PassedOver, Setup};
pub use sample::OptionSet;
use sample::Sample;
use specimens::Content;
pub use statistics::Threshold;

/// A batch of large shaders is full before it has [`Validator::BATCH`] of them.
const BATCH_BYTES: usize = 4 << 20;

/// What to check, and how far.
pub struct Check<'a> {
    pub paths: Vec<PathBuf>,
    pub selection: super::Selection,
    pub options: OptionSet,
    pub option_files: OptionFiles,
    /// The flags that made the options.
    pub flags: String,
    pub steps: Steps,
    pub timeout: Duration,
    pub shard: Option<Shard>,
    pub reduce: bool,
    /// What to compare with.
    pub baseline: Option<&'a Baseline>,
    /// Where the baseline's modules are.
    pub earlier_modules: Option<PathBuf>,
    pub files: &'a ReportFiles,
    /// For how many shaders the report is to have the code.
    pub shaders_shown: usize,
}

/// A shader that is yet to be judged.
struct Waiting {
    name: String,
    sample: Box<Sample>,
}

enum Visited {
    Shader(Box<Checked>),
    /// The name and content of another shard's, which may have a place in the baseline.
    Elsewhere(String, Option<Digest>),
    OutOfScope(String, OutOfScope),
}

impl Check<'_> {
    /// An error is a check that could not be made. Failing shaders are in the report.
    pub fn run(&self) -> Result<Report> {
        let listed = inputs::list(&self.paths, &|path| self.files.has_made(path, &self.paths))?;
        let inputs = self.selection.of(listed.files);
        let earlier_modules = self.admit_earlier_modules()?;
        let (judge, setup) = self.open_tools()?;
        self.files.make_module_folder()?;
        let mut visited = self.visit_all(&judge, &inputs)?;
        let is_shader =
            |it: &Visited| !matches!(it, Visited::OutOfScope(_, why) if !why.is_shader());
        if !visited.iter().any(is_shader) && self.baseline.is_none_or(|it| it.records().is_empty())
        {
            let paths: Vec<_> = self.paths.iter().map(|path| name_of(path)).collect();
            bail!(Io, "{}: there is no shader to check", paths.join(", "));
        }
        visited.sort_by(|a, b| a.identity().cmp(&b.identity()));
        names::tell_apart(visited.iter_mut().filter_map(Visited::name_mut));
        let mut report = self.sum_up(setup, visited);
        quietly(|| {
            if let Some(folder) = earlier_modules {
                examples::add_diffs(&mut report, folder);
            }
            if self.reduce {
                examples::add_reductions(&mut report, &judge);
            }
            examples::add_code(&mut report, self.shaders_shown);
        });
        Ok(report)
    }

    fn admit_earlier_modules(&self) -> Result<Option<&PathBuf>> {
        let (Some(folder), Some(baseline)) = (&self.earlier_modules, self.baseline) else {
            return Ok(None);
        };
        if !folder.is_dir() {
            set_subject(name_of(folder));
            log::warn!("there is no such folder, and so no diff; --bless keeps the modules in it");
            return Ok(None);
        }
        let mut paths = baseline.modules().map(|hash| folder.join(files::module_name(hash)));
        paths.try_for_each(|path| guard::admit_named(&path)).map(|()| Some(folder))
    }

    fn open_tools(&self) -> Result<(Judge, Setup)> {
        let Self { steps, timeout, ref options, .. } = *self;
        let validator = steps.validates.then(|| Validator::default().with_timeout(timeout));
        let validator_name = validator.as_ref().map(|validator| {
            let needs =
                options.all().map(|it| ((it.target(), Vec::from_iter(it.features().iter())), it));
            BTreeMap::from_iter(needs).values().try_for_each(|it| validator.require(it))?;
            validator.name().map(|name| printable(&name).into_owned())
        });
        let validator_name = validator_name.transpose().map_err(no_validator)?;
        let open = || Driver::open(self.option_files.clone(), options, steps, timeout);
        let driver = (steps.executes || steps.measures).then(open).transpose()?;
        let device = driver.as_ref().map(|driver| driver.device.clone());
        let notes = Notes {
            dxspv: env!("CARGO_PKG_VERSION").into(),
            flags: printable(self.flags.trim()).into_owned(),
            options: options.hash().to_string(),
            device: device.clone().filter(|_| steps.measures).unwrap_or_default(),
            shard: self
                .shard
                .map(|Shard(part, parts)| format!("{part}/{parts}"))
                .unwrap_or_default(),
        };
        let (validators, devices) =
            (validator_name.into_iter().collect(), device.into_iter().collect());
        Ok((Judge::new(validator, driver), Setup { notes, steps, validators, devices }))
    }

    /// The threads that read files fill one batch, and whichever makes it full judges it.
    fn visit_all(&self, judge: &Judge, inputs: &[Input]) -> Result<Vec<Visited>> {
        let (namer, batch, obstacle) =
            (Namer::new(inputs), Mutex::new((Vec::new(), 0)), OnceLock::new());
        let checksums = self.options.overrides.keys();
        let is_used = BTreeMap::from_iter(checksums.map(|it| (it, AtomicBool::new(false))));
        let enqueue = |waiting: Waiting| {
            let (batch, bytes) = &mut *batch.lock().unwrap_or_else(PoisonError::into_inner);
            *bytes += waiting.sample.container.len();
            batch.push(waiting);
            let is_full = batch.len() >= Validator::BATCH || *bytes >= BATCH_BYTES;
            is_full.then(|| (take(batch), take(bytes)).0)
        };
        let visited = inputs::visit_all(inputs, |input| {
            let (path, file_name) = (path_text(&input.path), namer.file_name(input));
            set_subject(name_of(&input.path));
            specimens::read(input, &self.options, |specimen| {
                let place = printable(&format!("{path}{}", specimen.suffix)).into_owned();
                let name = Namer::name(&file_name, &specimen.suffix);
                let content = match &specimen.content {
                    Content::Shader(sample) => {
                        is_used.get(&sample.checksum).inspect(|it| it.store(true, Relaxed));
                        Some(sample.content)
                    }
                    _ => None,
                };
                let is_ours = self
                    .shard
                    .is_none_or(|it| it.has(content.unwrap_or(Digest::of(name.as_bytes()))));
                Some(match specimen.content {
                    _ if obstacle.get().is_some() => return None,
                    Content::OutOfScope(why) => vec![Visited::OutOfScope(place, why)],
                    _ if !is_ours => vec![Visited::Elsewhere(name, content)],
                    Content::Unusable(fault) => vec![self.checked(name, place, None, fault.into())],
                    Content::Shader(mut sample) => {
                        sample.place = place;
                        let full = enqueue(Waiting { name, sample })?;
                        self.judge_batch(judge, full).map_err(|error| obstacle.set(error)).ok()?
                    }
                })
            })
        });
        if let Some(error) = obstacle.into_inner() {
            return Err(error);
        }
        set_subject("overrides".into());
        for (checksum, _) in is_used.iter().filter(|(_, is_used)| !is_used.load(Relaxed)) {
            log::warn!("no shader has the checksum {checksum}");
        }
        let (rest, _) = batch.into_inner().unwrap_or_else(PoisonError::into_inner);
        let share = rest.len().div_ceil(rayon::current_num_threads()).max(1);
        let rest = rest.into_par_iter().chunks(share).map(|batch| self.judge_batch(judge, batch));
        Ok(visited.into_iter().chain(rest.collect::<Result<Vec<_>>>()?).flatten().collect())
    }

    fn judge_batch(&self, judge: &Judge, batch: Vec<Waiting>) -> Result<Vec<Visited>> {
        let verdicts = judge.judge(&Vec::from_iter(batch.iter().map(|it| &*it.sample)))?;
        let finish = |(Waiting { name, sample }, verdict): (Waiting, Verdict)| {
            if let Some((module, hash)) = &verdict.module {
                self.files.keep_module(*hash, &module.to_bytes())?;
            }
            Ok(self.checked(name, sample.place.clone(), Some(sample), verdict))
        };
        batch.into_iter().zip(verdicts).map(finish).collect()
    }

    fn checked(
        &self,
        name: String,
        place: String,
        sample: Option<Box<Sample>>,
        verdict: Verdict,
    ) -> Visited {
        let Verdict { module, opcodes, findings } = verdict;
        let (statistics, not_measured) = match findings.statistics.transpose() {
            Ok(statistics) => (statistics.unwrap_or_default(), None),
            Err(reason) => (Default::default(), Some(reason)),
        };
        let is_needed_later = self.shaders_shown > 0
            || self.earlier_modules.is_some()
            || self.reduce && findings.fault.is_some();
        Visited::Shader(Box::new(Checked {
            name,
            place,
            container_bytes: sample.as_ref().map(|sample| sample.container.len()),
            record: Record {
                outcome: findings.fault.as_ref().map_or(Outcome::Ok, |fault: &Fault| fault.outcome),
                module: module.map(|(module, hash)| (size_of_val(module.words()), hash)),
                content: sample.as_ref().map(|sample| sample.content),
                statistics,
            },
            fault: findings.fault,
            comparison: findings.comparison,
            not_measured,
            opcodes,
            earlier: None,
            change: None,
            diff: None,
            reduced: None,
            code: None,
            sample: sample.filter(|_| is_needed_later),
        }))
    }

    fn sum_up(&self, setup: Setup, visited: Vec<Visited>) -> Report {
        let is_ours = |text: &str| self.shard.is_none_or(|it| it.has(Digest::of(text.as_bytes())));
        let identities: Vec<_> = visited.iter().filter_map(Visited::identity).collect();
        let inputs = Digest::of(&serde_json::to_vec(&identities).unwrap_or_default());
        let looked_up = self.baseline.map(|baseline| history::look_up(baseline, &identities));
        let (earlier, mut missing) = looked_up.unwrap_or_default();
        missing.retain(|name| is_ours(name));
        let (mut earlier, mut report) = (earlier.into_iter(), Report::new(setup, inputs));
        for item in visited {
            match item {
                Visited::Shader(mut checked) => {
                    checked.earlier = earlier.next().flatten();
                    report.shaders.push(*checked);
                }
                Visited::Elsewhere(..) => drop(earlier.next()),
                // Every shard sees these, and the first tells of them.
                Visited::OutOfScope(..) if self.shard.is_some_and(|it| it.0 != 1) => {}
                Visited::OutOfScope(place, why) => report.out_of_scope.push(PassedOver {
                    place,
                    reason: why.name().into(),
                    advice: why.compression().map(compression_advice),
                }),
            }
        }
        if let Some(baseline) = self.baseline {
            report.note_changes(baseline, missing);
        }
        report
    }
}

impl Visited {
    fn identity(&self) -> Option<history::Identity<'_>> {
        match self {
            Self::Shader(checked) => Some((&checked.name, checked.record.content)),
            Self::Elsewhere(name, content) => Some((name, *content)),
            Self::OutOfScope(..) => None,
        }
    }

    fn name_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Shader(checked) => Some(&mut checked.name),
            Self::Elsewhere(name, _) => Some(name),
            Self::OutOfScope(..) => None,
        }
    }
}
