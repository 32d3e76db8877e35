//! Runs the corpus and the minimal modules in a process of its own, which a driver may crash.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dxspv::unstable::exec::{Case, Executor, Judgement, Vulkan};
use serde::{Deserialize, Serialize};

use crate::{Result, minimal};

/// Makes this program a worker. The number of runs to leave out follows it.
pub const FLAG: &str = "--worker";
pub const CRASH: &str = "crash";

/// Sets the worker's lines apart from what a driver prints.
const MARK: &str = "dxspv-worker ";

#[derive(Serialize, Deserialize)]
enum Event {
    Device(String),
    Starts(String),
    Passed,
    Skipped(String),
    Failed(String),
}

#[derive(Default)]
pub struct Results {
    pub device: String,
    /// Each with its place: `FILE:LINE`, or the file of a minimal module.
    pub runs: Vec<(String, Judgement)>,
}

fn tell(event: Event) {
    println!("\n{MARK}{}", serde_json::json!(event));
}

fn files(folder: &str, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        paths.push(entry?.into_path());
    }
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    Ok(paths)
}

fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub fn work(done: usize) -> Result<()> {
    let mut vulkan = Vulkan::validating()?;
    tell(Event::Device(vulkan.name().to_owned()));
    let mut count = 0;
    let mut attempt = |place: String, judge: &dyn Fn(&mut Vulkan) -> Judgement| {
        count += 1;
        if count > done {
            tell(Event::Starts(place));
            tell(match judge(&mut vulkan) {
                Judgement::Passed => Event::Passed,
                Judgement::Skipped(reason) => Event::Skipped(reason),
                Judgement::Failed(reason) => Event::Failed(reason),
            });
        }
    };
    for path in files("corpus", "case")? {
        let case = Case::parse(&std::fs::read_to_string(&path)?);
        let case = case.map_err(|error| format!("{}: {error}", path.display()))?;
        for run in case.runs.iter().filter(|run| run.is_for(Executor::Vulkan)) {
            let place = format!("{}:{}", name_of(&path), run.line);
            attempt(place, &|vulkan| run.judge(&vulkan.run(&run.job)));
        }
    }
    for path in files(minimal::FOLDER, "spvasm")? {
        attempt(name_of(&path), &|vulkan| minimal::judge(vulkan, &path));
    }
    Ok(())
}

/// Starts workers until one gets to the end. Each goes on after the run that killed the last.
pub fn run_all() -> Result<Results> {
    /// The status with which a Rust program ends when it panics.
    const PANIC: i32 = 101;
    let mut results = Results::default();
    loop {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(FLAG).arg(results.runs.len().to_string());
        let mut worker = command.stdout(Stdio::piped()).spawn()?;
        let mut running = None;
        for line in BufReader::new(worker.stdout.take().ok_or("no pipe")?).split(b'\n') {
            let line = line?;
            let Some(event) = line.strip_prefix(MARK.as_bytes()) else { continue };
            let judgement = match serde_json::from_slice(event)? {
                Event::Device(name) => {
                    results.device = name;
                    continue;
                }
                Event::Starts(place) => {
                    running = Some(place);
                    continue;
                }
                Event::Passed => Judgement::Passed,
                Event::Skipped(reason) => Judgement::Skipped(reason),
                Event::Failed(reason) => Judgement::Failed(reason),
            };
            results.runs.extend(running.take().map(|place| (place, judgement)));
        }
        let status = worker.wait()?;
        let Some(place) = running else {
            return if status.success() {
                Ok(results)
            } else {
                Err(format!("the worker ended outside any run ({status})").into())
            };
        };
        // A panic is ours, so it must not pass for a driver's crash.
        let reason = if status.code() == Some(PANIC) { "panic" } else { CRASH };
        results.runs.push((place, Judgement::Failed(reason.to_owned())));
    }
}
