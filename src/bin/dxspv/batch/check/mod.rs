//! A regression run over a corpus: judge every shader, compare with a baseline, and report.

mod diff;
mod files;
mod html;
mod judge;
mod reduce;
mod report;
mod specimens;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use dxspv::unstable::pack::Digest;
use dxspv::{Opcode, Options, Shader};
use rayon::prelude::*;

use super::error::{Result, bail};
use super::formats::baseline::{self, Baseline, Change, Outcome, Record};
use super::guard;
use super::inputs::{self, Input};
use super::panics::guarded;
use super::printable::{name_of, path_text};
use super::scan::OutOfScope;
pub use files::ReportFiles;
use judge::{Execution, Fault, Judge};
use specimens::{Content, Specimen};

/// What to check, and how far.
pub struct Check {
    pub paths: Vec<PathBuf>,
    pub selection: super::Selection,
    pub options: Options,
    pub validate: bool,
    pub execute: bool,
    pub reduce: bool,
    /// What to compare with.
    pub baseline: Option<Baseline>,
    /// Where the baseline's modules are.
    pub earlier_modules: Option<PathBuf>,
    pub files: ReportFiles,
    /// Whether [`Report::html`] is to show shaders that are fine, too.
    pub keep_shaders: bool,
}

/// One shader's result.
struct Checked {
    /// The name in baselines.
    name: String,
    /// The name in messages, which leads to the file.
    place: String,
    container_bytes: usize,
    record: Record,
    fault: Option<Fault>,
    execution: Option<Execution>,
    opcodes: BTreeSet<Opcode>,
    earlier: Option<Record>,
    change: Option<Change>,
    diff: Option<String>,
    /// The container and its options, if a report may show them.
    shader: Option<(Vec<u8>, Box<Options>)>,
}

/// The failures that have one cause.
struct Group {
    outcome: Outcome,
    cause: String,
    /// Indices of shaders, the smallest first.
    members: Vec<usize>,
    /// The smallest one as a short listing, or why there is none.
    reduced: Option<Result<String, String>>,
}

/// The result of a [`Check`].
pub struct Report {
    /// Sorted by name.
    shaders: Vec<Checked>,
    out_of_scope: Vec<(String, OutOfScope)>,
    /// The largest first.
    groups: Vec<Group>,
    /// The names that only the baseline has; `None` without a baseline.
    missing: Option<Vec<String>>,
    validated: bool,
    executed: bool,
}

enum Visited {
    Shader(Box<Checked>),
    OutOfScope(String, OutOfScope),
}

impl Check {
    /// An error is a check that could not be made. Failing shaders are in the report.
    pub fn run(&self) -> Result<Report> {
        let listed = inputs::list(&self.paths, &|path| self.files.has_made(path, &self.paths))?;
        let inputs = self.selection.of(listed.files);
        if let (Some(folder), Some(baseline)) = (&self.earlier_modules, &self.baseline) {
            baseline
                .modules()
                .try_for_each(|hash| guard::admit_named(&module_path(folder, hash)))?;
        }
        let judge = Judge::new(self.validate, self.execute);
        self.files.make_module_folder()?;
        let ambiguous = ambiguous_names(&inputs);
        let obstacle = OnceLock::new();
        let visited = inputs::visit_all(&inputs, |input| {
            let path = path_text(&input.path);
            let name = Some(short_name(input)).filter(|name| !ambiguous.contains(name));
            let name = name.as_deref().unwrap_or(&path);
            specimens::read(input, &self.options, |specimen| {
                if obstacle.get().is_some() {
                    return None;
                }
                self.visit(&judge, name, &path, specimen).map_err(|error| obstacle.set(error)).ok()
            })
        });
        if let Some(error) = obstacle.into_inner() {
            return Err(error);
        }
        let report = self.sum_up(&judge, visited);
        let saw_shaders = report.out_of_scope.iter().any(|(_, why)| why.is_shader());
        if report.shaders.is_empty() && report.missing().is_empty() && !saw_shaders {
            let paths: Vec<_> = self.paths.iter().map(|path| name_of(path)).collect();
            bail!(Io, "{}: there is no shader to check", paths.join(", "));
        }
        Ok(report)
    }

    fn visit(&self, judge: &Judge, name: &str, path: &str, specimen: Specimen) -> Result<Visited> {
        let place = super::printable(&format!("{path}{}", specimen.suffix)).into_owned();
        let name = baseline::storable_name(&format!("{name}{}", specimen.suffix));
        super::set_subject(place.clone());
        let (verdict, shader) = match specimen.content {
            Content::OutOfScope(why) => return Ok(Visited::OutOfScope(place, why)),
            Content::Unusable(fault) => (fault.into(), None),
            Content::Shader(container, options) => {
                (judge.judge(&container, &options)?, Some((container, options)))
            }
        };
        let module: Option<Vec<u8>> = verdict.translation.as_ref().map(|found| found.to_bytes());
        let record = Record {
            outcome: verdict.fault.as_ref().map_or(Outcome::Ok, |fault| fault.outcome),
            module: module.as_ref().map(|bytes| (bytes.len(), Digest::of(bytes))),
        };
        if let (Some(bytes), Some((_, hash))) = (&module, record.module) {
            self.files.keep_module(hash, bytes)?;
        }
        let earlier = self.baseline.as_ref().and_then(|baseline| baseline.get(&name));
        let change = self.baseline.as_ref().and_then(|_| record.since(earlier, self.execute));
        let diff = match (&self.earlier_modules, earlier.and_then(|old| old.module), &module) {
            (Some(folder), Some((size, hash)), Some(new))
                if record.module != Some((size, hash)) =>
            {
                let old = guard::read(&module_path(folder, hash)).map_err(|it| it.to_string());
                let diff = old.and_then(|old| diff::modules(&old, new));
                Some(diff.unwrap_or_else(|reason| format!("no diff: {reason}\n")))
            }
            _ => None,
        };
        Ok(Visited::Shader(Box::new(Checked {
            name,
            place,
            container_bytes: shader.as_ref().map_or(usize::MAX, |shader| shader.0.len()),
            record,
            shader: shader.filter(|_| self.keep_shaders || self.reduce && verdict.fault.is_some()),
            fault: verdict.fault,
            execution: verdict.execution,
            opcodes: verdict.opcodes,
            earlier,
            change,
            diff,
        })))
    }

    fn sum_up(&self, judge: &Judge, visited: Vec<Visited>) -> Report {
        let (mut shaders, mut out_of_scope) = (Vec::new(), Vec::new());
        for item in visited {
            match item {
                Visited::Shader(checked) => shaders.push(*checked),
                Visited::OutOfScope(place, why) => out_of_scope.push((place, why)),
            }
        }
        shaders.sort_by(|a, b| a.name.cmp(&b.name));
        let mut groups = group_by_cause(&shaders);
        if self.reduce {
            groups.par_iter_mut().for_each(|group| {
                let smallest = &shaders[group.members[0]];
                group.reduced = smallest.shader.as_ref().map(|(container, options)| {
                    reduced_listing(container, options, |candidate| {
                        let fault = judge.judge(candidate, options).ok().and_then(|new| new.fault);
                        fault.is_some_and(|fault| fault.cause == group.cause)
                    })
                });
            });
        }
        let names = || shaders.iter().map(|shader| &*shader.name);
        let missing = self.baseline.as_ref().map(|baseline| baseline.names_besides(names()));
        let (validated, executed) = (self.validate, self.execute);
        Report { shaders, out_of_scope, groups, missing, validated, executed }
    }
}

/// A short listing for whose container `still_fails` holds, or why there is none.
fn reduced_listing(
    container: &[u8],
    options: &Options,
    still_fails: impl Fn(&[u8]) -> bool,
) -> Result<String, String> {
    let listing =
        guarded(|| Shader::decode(container, options).map(|one| dxspv::disassemble(&one)))?
            .map_err(|_| "it has no listing, because it doesn't decode")?;
    let fails = |listing: &str| {
        let assembled = guarded(|| dxspv::assemble(listing));
        assembled.is_ok_and(|container| container.is_ok_and(|container| still_fails(&container)))
    };
    if !fails(&listing) {
        return Err("its listing doesn't fail in the same way".into());
    }
    Ok(reduce::reduce(&listing, fails))
}

fn module_path(folder: &Path, hash: Digest) -> PathBuf {
    folder.join(files::module_name(hash))
}

/// The path below the folder that the user named, so that a baseline holds wherever that lies.
fn short_name(input: &Input) -> String {
    let above = input.path.components().count().saturating_sub(input.depth.max(1));
    path_text(&input.path.components().skip(above).collect::<PathBuf>())
}

/// The short names that several of the named folders have.
fn ambiguous_names(inputs: &[Input]) -> BTreeSet<String> {
    let mut seen = BTreeSet::new();
    inputs.iter().map(short_name).filter(|name| !seen.insert(name.clone())).collect()
}

fn group_by_cause(shaders: &[Checked]) -> Vec<Group> {
    let mut causes = BTreeMap::<_, Vec<usize>>::new();
    for (index, shader) in shaders.iter().enumerate() {
        if let Some(fault) = &shader.fault {
            causes.entry((fault.outcome, &fault.cause)).or_default().push(index);
        }
    }
    let group = |((outcome, cause), mut members): ((Outcome, &String), Vec<usize>)| {
        members.sort_by_key(|&index| shaders[index].container_bytes);
        Group { outcome, cause: cause.clone(), members, reduced: None }
    };
    let mut groups: Vec<_> = causes.into_iter().map(group).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.members.len()));
    groups
}

impl Report {
    /// Whether nothing failed or, with a baseline, nothing is broken, changed or missing.
    pub fn passed(&self) -> bool {
        self.missing().is_empty() && !self.shaders.iter().any(|shader| self.counts_against(shader))
    }

    /// This run as a baseline for later ones.
    pub fn baseline(&self) -> Baseline {
        self.shaders.iter().map(|shader| (shader.name.clone(), shader.record)).collect()
    }

    /// The listings that `reduce` made, each with the place of the shader that it came from.
    pub fn reduced(&self) -> impl Iterator<Item = (&str, &str)> {
        self.groups.iter().filter_map(|group| {
            Some((&*self.shaders[group.members[0]].place, group.reduced.as_ref()?.as_deref().ok()?))
        })
    }

    fn counts_against(&self, shader: &Checked) -> bool {
        match self.missing {
            Some(_) => matches!(shader.change, Some(Change::Broken | Change::Changed)),
            None => shader.fault.is_some(),
        }
    }

    fn missing(&self) -> &[String] {
        self.missing.as_deref().unwrap_or_default()
    }
}
