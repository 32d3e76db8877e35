//! What a report shows of single shaders: diffs, reduced listings, and code.

use std::collections::HashSet;
use std::path::Path;

use dxspv::Shader;
use rayon::prelude::*;

use super::diff::{self, Diff};
use super::files::module_name;
use super::judge::Judge;
use super::report::{Code, Report};
use super::sample::Sample;
use crate::batch::guard;
use crate::batch::panics::{guarded, with_translator};

/// Translating again costs less than keeping every module.
fn module_of(Sample { container, options, .. }: &Sample) -> Option<dxspv::Translation> {
    with_translator(|translator| translator.translate(container, options).ok()).ok()?
}

/// `folder` has the baseline's modules.
pub fn add_diffs(report: &mut Report, folder: &Path) {
    report.shaders.par_iter_mut().for_each(|shader| {
        let earlier = shader.earlier.as_ref().and_then(|earlier| earlier.record.module);
        if let Some((_, hash)) = earlier.filter(|_| earlier != shader.record.module)
            && let Some(new) = shader.sample.as_deref().and_then(module_of)
        {
            let old = guard::read(&folder.join(module_name(hash))).map_err(|it| it.to_string());
            let diff = old.and_then(|old| guarded(|| diff::modules(&old, &new.to_bytes()))?);
            shader.diff = Some(diff.unwrap_or_else(|reason| Diff::impossible(&reason)));
        }
    });
}

/// For the smallest example of each cause.
pub fn add_reductions(report: &mut Report, judge: &Judge) {
    let smallest: HashSet<_> = report.groups().iter().map(|group| group.members[0]).collect();
    let shaders = report.shaders.par_iter_mut().enumerate().with_max_len(1);
    shaders.filter(|(index, _)| smallest.contains(index)).for_each(|(_, shader)| {
        let Some((sample, fault)) = shader.sample.as_deref().zip(shader.fault.as_ref()) else {
            return;
        };
        shader.reduced = Some(reduced_listing(sample, |container| {
            let verdicts = judge.judge(&[&Sample { container, ..sample.clone() }]);
            let mut faults = verdicts.into_iter().flatten().filter_map(|it| it.findings.fault);
            faults.any(|found| found.cause == fault.cause)
        }));
    });
}

/// A short listing for whose container `still_fails` holds, or why there is none.
fn reduced_listing(
    sample: &Sample,
    still_fails: impl Fn(Vec<u8>) -> bool,
) -> Result<String, String> {
    let decoded = || Shader::decode(&sample.container, &sample.options);
    let listing = guarded(|| decoded().map(|one| dxspv::disassemble(&one)))?
        .map_err(|_| "it has no listing, because it doesn't decode")?;
    let fails = |listing: &str| {
        guarded(|| dxspv::assemble(listing)).is_ok_and(|it| it.is_ok_and(&still_fails))
    };
    if !fails(&listing) {
        return Err("its listing doesn't fail in the same way".into());
    }
    Ok(super::reduce::reduce(&listing, fails))
}

/// For the first `count` in the report's ranking.
pub fn add_code(report: &mut Report, count: usize) {
    let shown: HashSet<_> = report.worth_showing().into_iter().take(count).collect();
    let shaders = report.shaders.par_iter_mut().enumerate();
    shaders.filter(|(index, _)| shown.contains(index)).for_each(|(_, shader)| {
        let sample = shader.sample.as_deref();
        let listing = |sample: &Sample| {
            let lenient = sample.options.clone().with_ignore_checksum(true);
            Some(dxspv::disassemble(&Shader::decode(&sample.container, &lenient).ok()?))
        };
        shader.code = Some(Code {
            listing: guarded(|| listing(sample?)).ok().flatten(),
            module: guarded(|| diff::readable(module_of(sample?)?.words()).ok()).ok().flatten(),
        });
    });
}
