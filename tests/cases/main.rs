//! The cases in `corpus/`, on the interpreter and on Vulkan. `DXSPV_CASES` keeps those whose path
//! holds the given text.

#![cfg(feature = "exec")]

mod class_linkage;
#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod compiler;
mod format;
mod minimal_modules;
#[cfg(feature = "cli")]
mod modules;
mod needs;
mod patches;
mod runner;
#[cfg(feature = "cli")]
mod spills;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use dxspv::unstable::exec::{
    self, Case, Executor, Failure, Job, Judgement, Outcome, Report, Run, Vulkan,
};
use dxspv::unstable::vocabulary;
use dxspv::{Feature, Options};

/// Each with its path in the repository.
static CASES: LazyLock<Vec<(String, Case)>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let filter = std::env::var("DXSPV_CASES").unwrap_or_default();
    let mut cases = Vec::new();
    for path in common::files_under(&root.join("corpus"), "case") {
        let name = path.strip_prefix(root).unwrap().display().to_string();
        if name.contains(&filter) {
            let case = Case::parse(&std::fs::read_to_string(&path).unwrap());
            cases.push((name.clone(), case.unwrap_or_else(|error| panic!("{name}: {error}"))));
        }
    }
    cases
});

/// All that lavapipe lacks. Any other skip there is a fault.
const LAVAPIPE_LACKS: [&str; 6] = [
    "a true status for comparing samples",
    "sparse residency for such an image",
    "shaderDenormFlushToZeroFloat32",
    "shaderDenormPreserveFloat64",
    "conservative rasterization",
    "fullyCoveredFragmentShaderInputVariable",
];

/// Other ways to translate, which must give the same results as the default.
const OLD_DEVICE: &str = r#"{
    "target": "vulkan1.0", "debug_names": true, "combined_samplers": true,
    "raw_resources": "texel", "raw_uavs": "texel", "counters": "texel",
    "without_features": ["shaderDemoteToHelperInvocation", "shaderFloatControls2", "maintenance4"]
}"#;

fn is_filtered() -> bool {
    std::env::var_os("DXSPV_CASES").is_some()
}

fn runs() -> impl Iterator<Item = (String, &'static Run)> {
    CASES.iter().flat_map(|(name, case)| {
        case.runs.iter().map(move |run| (format!("{name}:{}", run.line), run))
    })
}

/// The job under the variant's options, unless the run has its own or needs what they leave out.
fn vary(run: &Run, variant: &Options) -> Option<Job> {
    let lacks = |feature: Feature| !variant.features().contains(feature);
    let is_free = run.job.options == Options::new() && !run.job.needs.iter().any(lacks);
    (is_free && run.error.is_none()).then(|| Job { options: variant.clone(), ..run.job.clone() })
}

/// Fails unless every run passes or is skipped, and returns the runs that passed and the reasons
/// for skipping.
fn execute(
    executor: Executor,
    title: &str,
    mut execute: impl FnMut(&Run) -> Option<Result<Outcome, Failure>>,
) -> (Vec<&'static Run>, Vec<String>) {
    let (mut passed, mut failures) = (Vec::new(), String::new());
    let mut skipped = BTreeMap::<_, usize>::new();
    for (place, run) in runs().filter(|(_, run)| run.is_for(executor)) {
        let Some(result) = execute(run) else { continue };
        match run.judge(&result) {
            Judgement::Passed => passed.push(run),
            Judgement::Skipped(reason) => *skipped.entry(reason).or_default() += 1,
            Judgement::Failed(reason) => {
                failures += &format!("{place}: {reason}\n");
                let Ok(outcome) = &result else { continue };
                for expectation in run.expectations.iter().filter(|it| !it.is_met_by(outcome)) {
                    let outcomes = &[(executor, outcome)];
                    failures += &Report { expectation, outcomes, is_complete: false }.to_string();
                }
            }
        }
    }
    let lines = skipped.iter().map(|(reason, count)| format!("  {count} skipped: {reason}\n"));
    // The test harness would swallow `eprintln!`, and skips must show.
    let summary = format!("{title}: {} runs passed\n{}", passed.len(), lines.collect::<String>());
    std::io::stderr().write_all(summary.as_bytes()).unwrap();
    assert!(failures.is_empty(), "\n{failures}");
    assert!(!passed.is_empty() || is_filtered(), "nothing ran");
    (passed, skipped.into_keys().collect())
}

fn execute_on_vulkan(title: &str, job_of: impl Fn(&Run) -> Option<Job>) -> Vec<&'static Run> {
    execute_on(Vulkan::validating().unwrap(), title, job_of)
}

fn execute_on(
    mut vulkan: Vulkan,
    title: &str,
    job_of: impl Fn(&Run) -> Option<Job>,
) -> Vec<&'static Run> {
    let title = format!("{title} on {}", vulkan.name());
    let (passed, reasons) =
        execute(Executor::Vulkan, &title, |run| Some(vulkan.run(&job_of(run)?)));
    for reason in reasons.iter().filter(|_| vulkan.name().starts_with("llvmpipe")) {
        let is_known = LAVAPIPE_LACKS.iter().any(|lack| reason.contains(lack));
        assert!(is_known, "lavapipe should not skip because {reason}");
    }
    passed
}

#[test]
fn cases_pass_on_the_interpreter() {
    execute(Executor::Interpreter, "interpreter", |run| Some(exec::interpret(&run.job)));
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_on_vulkan_and_run_every_opcode() {
    let passed = execute_on_vulkan("as written", |run| Some(run.job.clone()));
    let mut unused = vocabulary::all_terms();
    unused.retain(|&(kind, _)| kind == "opcode");
    assert!(unused.len() > 200);
    for shader in passed.iter().filter(|run| run.error.is_none()).flat_map(|run| &run.job.shaders) {
        unused = &unused - &vocabulary::terms_of(shader.program());
    }
    assert!(unused.is_empty() || is_filtered(), "no run that passed has {unused:?}");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_when_translated_for_an_old_device() {
    let variant = Options::from_json(OLD_DEVICE).unwrap();
    execute_on_vulkan("for an old device", |run| vary(run, &variant));
}

/// Their reads and writes out of range must give Direct3D's results in these models too.
#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_by_address_and_in_heaps() {
    use common::models::Model;
    for model in [Model::SizedAddresses, Model::Heaps] {
        execute_on_vulkan(&format!("{model:?}"), |run| {
            let job = vary(run, &model.options(&run.job.shaders, &Options::new()));
            job.filter(|job| !job.resources.is_empty())
        });
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_with_the_device_described() {
    let vulkan = Vulkan::validating().unwrap().described();
    execute_on(vulkan, "described", |run| run.error.is_none().then(|| run.job.clone()));
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn cases_pass_when_their_stages_are_translated_together() {
    execute_on_vulkan("as pipelines", |run| {
        let is_pipeline = run.job.shader(dxspv::Stage::Vertex).is_some() && run.error.is_none();
        is_pipeline.then(|| Job { link_pipeline: true, ..run.job.clone() })
    });
}
