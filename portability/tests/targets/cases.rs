//! The cases in `corpus/`, translated for each device. `DXSPV_CASES` keeps those whose path holds
//! the given text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use dxspv::unstable::exec::{Case, Executor, Judgement, Report, Run, Vulkan};
use dxspv::{Feature, Options, Reflection, Stage, Translator};

use crate::running::{Route, is_lack, run};
use crate::{common, show, tools};

/// The runs that describe no device of their own, each with its place.
fn runs() -> Vec<(String, Run)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus");
    let (filter, plain) = (std::env::var("DXSPV_CASES").unwrap_or_default(), Options::new());
    let mut runs = Vec::new();
    for path in common::files_under(&root, "case") {
        let name = path.strip_prefix(&root).unwrap().with_extension("").display().to_string();
        if !name.contains(&filter) {
            continue;
        }
        for run in Case::parse(&std::fs::read_to_string(&path).unwrap()).unwrap().runs {
            let options = &run.job.options;
            // A rule with an address names this one.
            let features = options.features().without(Feature::BufferDeviceAddress);
            if run.error.is_none()
                && run.is_for(Executor::Vulkan)
                && (options.target(), features) == (plain.target(), plain.features())
            {
                runs.push((format!("{name}:{}", run.line), run));
            }
        }
    }
    runs
}

/// The cases in which WebGPU may give other values, each with a part of the warning that says so.
const WARNED: &[(&str, &str)] = &[
    ("alu/float-arithmetic:", "need not keep NaN"),
    ("alu/float-comparison:", "need not keep NaN"),
    ("alu/float-rounding:", "need not keep NaN"),
    ("alu/halves:", "need not keep NaN"),
    ("alu/modifiers:", "need not keep NaN"),
    ("alu/masks:", "may reorder"),
    ("alu/precise:", "may reorder"),
    ("options/samples:", "naga drops centroid and sample"),
    ("pixel/centre:", "naga drops centroid and sample"),
    ("pixel/evaluate:", "naga drops centroid and sample"),
    ("pixel/interpolation:", "naga drops centroid and sample"),
];

fn is_excused(place: &str, run: &Run, route: Route) -> bool {
    let options = run.job.options.clone().with_device(&"webgpu".parse().unwrap());
    let warns = |part: &str| {
        let reflect = |shader| Translator::new().reflect(shader, &options).ok();
        let mut reflections = run.job.shaders.iter().filter_map(reflect);
        reflections.any(|it| it.warnings().any(|warning| warning.contains(part)))
    };
    route != Route::MoltenVk && WARNED.iter().any(|it| place.starts_with(it.0) && warns(it.1))
}

fn pass(route: Route, least: usize) {
    let mut vulkan = Vulkan::validating().unwrap();
    let (mut passed, mut differing, mut failures) = (0, 0, String::new());
    let mut skipped = BTreeMap::<_, usize>::new();
    for (place, case) in runs() {
        let result = run(&mut vulkan, route, &case.job);
        match case.judge(&result) {
            Judgement::Passed => passed += 1,
            Judgement::Skipped(reason) => *skipped.entry(crate::cause(&reason)).or_default() += 1,
            Judgement::Failed(_) if result.is_ok() && is_excused(&place, &case, route) => {
                differing += 1
            }
            Judgement::Failed(reason) => {
                failures += &format!("{place}: {reason}\n");
                let Ok(outcome) = &result else { continue };
                for expectation in case.expectations.iter().filter(|it| !it.is_met_by(outcome)) {
                    let outcomes = &[(Executor::Vulkan, outcome)];
                    failures += &Report { expectation, outcomes, is_complete: false }.to_string();
                }
            }
        }
    }
    let lines = crate::lines(&skipped, "skipped");
    show(&format!("{route:?}: {passed} runs passed, and {differing} differ as warned\n{lines}"));
    assert!(failures.is_empty(), "\n{failures}");
    assert!(passed >= least || std::env::var_os("DXSPV_CASES").is_some());
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_with_modules_for_moltenvk() {
    pass(Route::MoltenVk, 300);
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_with_modules_for_webgpu() {
    pass(Route::WebGpu, 200);
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_by_way_of_wgsl() {
    pass(Route::Wgsl, 200);
}

/// Debian 12's SPIRV-Cross is older than MoltenVK's, and fails on some runtime arrays and on atomics
/// by device address.
fn is_mended_since(problem: &str, reflection: &Reflection) -> bool {
    let has_runtime_array = reflection.bindings().iter().any(|it| it.descriptor_count().is_none());
    let has_address = !reflection.addressed_buffers().is_empty();
    has_runtime_array && problem.contains("binding_stride != 0")
        || has_address && problem.contains("No backing variable for atomic")
}

#[test]
#[ignore = "needs spirv-cross; run tools/test"]
fn the_cases_shaders_become_metal() {
    let (device, mut seen, mut failures) =
        ("moltenvk".parse().unwrap(), BTreeSet::new(), Vec::new());
    let (mut taken, mut skipped) = (0, BTreeMap::new());
    for (place, run) in runs() {
        let is_captured = run.job.shader(Stage::Pixel).or(run.job.shader(Stage::Compute)).is_none();
        for (shader, options) in run.job.passes().into_iter().flatten() {
            // Metal has no stream output, through which such a job's results come.
            let options = if is_captured { Options::new() } else { options }.with_device(&device);
            if !seen.insert((shader.checksum(), options.fingerprint())) {
                continue;
            }
            let mut skip = |reason: &str| *skipped.entry(crate::cause(reason)).or_default() += 1;
            let module = match Translator::new().translate_shader(shader, &options) {
                Err(error) if is_lack(error.kind()) => {
                    skip(error.message());
                    continue;
                }
                module => module.unwrap(),
            };
            match tools::to_metal(&module) {
                Ok(_) => taken += 1,
                Err(problem) if is_mended_since(&problem, module.reflection()) => {
                    skip("it takes a newer SPIRV-Cross")
                }
                Err(problem) => failures.push(format!("{place}: {problem}")),
            }
        }
    }
    show(&format!(
        "Metal: {taken} of the cases' shaders taken\n{}",
        crate::lines(&skipped, "skipped")
    ));
    assert!(taken > 0 && failures.is_empty(), "\n{}", failures.join("\n"));
}
