//! `dxspv run`: text cases on the interpreter and on Vulkan.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use dxspv::unstable::decode_text;
use dxspv::unstable::exec::{Executor, Judgement, Report, Run, Script};

use crate::batch::worker::{HOW_TO_GET_VULKAN, Parent};
use crate::batch::{files_with_extension, printable_lines};
use crate::failure::{Failure, Outcome, name_of, tell};
use crate::io::{self, OutputFile};
use crate::pictures::Pictures;
use crate::run_worker::{self, Executors};
use crate::timeout::TimeoutFlag;

const EXAMPLES: &str = "\
Examples:
  dxspv run bug.case
  dxspv run corpus --quiet
  dxspv run triangle.case --png pictures

DXSPV_DEVICE picks a Vulkan device by a part of its name, and DXSPV_DESCRIBED=1 translates for all
that it has. docs/testing.md describes the format.";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Only {
    Interpreter,
    Vulkan,
}

/// Run text test cases on the reference interpreter and on Vulkan
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Cases, or folders to search for *.case
    #[arg(value_name = "FILE", required_unless_present = "png")]
    paths: Vec<PathBuf>,
    /// Use one executor alone
    #[arg(long, value_name = "EXECUTOR")]
    only: Option<Only>,
    /// Save render targets as CASE-LINE-EXECUTOR-rtN.png, in DIR or the current folder
    #[arg(long, value_name = "DIR", num_args = 0..=1, default_missing_value = ".")]
    png: Option<PathBuf>,
    /// Show only what fails
    #[arg(short, long)]
    quiet: bool,
    /// Show every row of long outputs
    #[arg(long)]
    all_rows: bool,
    #[command(flatten)]
    limit: TimeoutFlag,
}

impl Arguments {
    /// In `--png a.case`, the flag has no folder.
    fn with_cases_in_place(mut self) -> Outcome<Self> {
        let is_case = |path: &mut PathBuf| {
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case("case")) && !path.is_dir()
        };
        if let Some(case) = self.png.take_if(is_case) {
            self.paths.insert(0, case);
            self.png = Some(".".into());
        }
        if self.paths.is_empty() {
            let advice = "name the cases too; what follows --png is the folder for the pictures";
            return Err(Failure::Usage(advice.into()));
        }
        Ok(self)
    }
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    /// By reason.
    skipped: BTreeMap<String, usize>,
}

struct Runner<'a> {
    arguments: &'a Arguments,
    output: OutputFile,
    pictures: Option<Pictures<'a>>,
    executors: Executors,
    tallies: BTreeMap<Executor, Tally>,
}

pub fn run(arguments: Arguments) -> Outcome {
    if Parent::exists() {
        return Parent::serve(run_worker::serve).map_err(Failure::new);
    }
    let arguments = arguments.with_cases_in_place()?;
    let files = case_files(&arguments.paths)?;
    let output = OutputFile::standard_output()?;
    let mut pictures = arguments.png.as_deref().map(Pictures::new).transpose()?;
    let parse = |bytes: &[u8]| {
        let text = decode_text(bytes).into_owned();
        Ok((Script::parse(&text)?, text))
    };
    let mut cases = files.iter().map(|path| (path, io::parse(path, parse)));
    let mut read_early = Vec::new();
    if let Some(pictures) = &mut pictures {
        // Only the cases tell which pictures there will be.
        read_early.extend(&mut cases);
        let executors = match arguments.only {
            None => &Executor::ALL[..],
            Some(Only::Interpreter) => &[Executor::Interpreter],
            Some(Only::Vulkan) => &[Executor::Vulkan],
        };
        for (path, case) in &read_early {
            case.iter().try_for_each(|(case, _)| pictures.claim(path, case, executors))?;
        }
        pictures.make_folder()?;
    }
    let uses_vulkan = arguments.only != Some(Only::Interpreter);
    let (executors, greeting) = Executors::start(uses_vulkan, arguments.limit.timeout)?;
    let mut runner =
        Runner { arguments: &arguments, output, pictures, executors, tallies: BTreeMap::new() };
    let mut is_clean = true;
    let mut report = |failure: Failure| {
        failure.report();
        is_clean = false;
    };
    if arguments.only != Some(Only::Vulkan) {
        runner.tallies.insert(Executor::Interpreter, Tally::default());
    }
    match greeting {
        Some(Ok((device, is_validating))) => runner.add_vulkan(&device, is_validating)?,
        Some(Err(reason)) => report(Failure::new(format_args!(
            "{reason}; {HOW_TO_GET_VULKAN}; --only interpreter does without"
        ))),
        None => {}
    }
    for (path, case) in read_early.into_iter().chain(cases) {
        // A bad case leaves the others to run, but a failure to write ends it all.
        match case {
            Ok((case, text)) => {
                runner.executors.begin_case(name_of(path), text);
                let mut numbers = 0..;
                case.try_for_each_run(|run| {
                    runner.run_once(path, numbers.next().unwrap_or(0), run)
                })?;
            }
            Err(failure) => report(failure),
        }
    }
    runner.print(&runner.summary())?;
    let is_clean = is_clean && runner.tallies.values().all(|tally| tally.failed == 0);
    if is_clean { Ok(()) } else { Err(Failure::Reported) }
}

fn case_files(paths: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        files.extend(files_with_extension(path, "case").map_err(Failure::new)?);
        if files.len() == before {
            return Err(Failure::about(path, "it holds no *.case file"));
        }
    }
    Ok(files)
}

impl<'a> Runner<'a> {
    fn print(&self, text: &str) -> Outcome {
        self.output.write(&*printable_lines(text))
    }

    fn add_vulkan(&mut self, device: &str, is_validating: bool) -> Outcome {
        let validation = if is_validating { "on" } else { "off" };
        self.tallies.insert(Executor::Vulkan, Tally::default());
        self.print(&format!("Vulkan device: {device}; validation {validation}\n"))
    }

    fn run_once(&mut self, path: &'a Path, number: usize, run: &Run) -> Outcome {
        let place = format!("{}:{}", name_of(path), run.line);
        let (mut results, mut words, mut has_failed) = (Vec::new(), Vec::new(), false);
        for (&executor, tally) in self.tallies.iter_mut().filter(|(it, _)| run.is_for(**it)) {
            let (judgement, result) = self.executors.execute((number, run), executor)?;
            let name = executor.name();
            match judgement {
                Judgement::Passed => {
                    tally.passed += 1;
                    words.push(format!("{name} passed"));
                }
                Judgement::Skipped(reason) => {
                    words.push(format!("{name} skipped ({reason})"));
                    *tally.skipped.entry(reason).or_default() += 1;
                }
                Judgement::Failed(reason) => {
                    (tally.failed, has_failed) = (tally.failed + 1, true);
                    words.push(format!("{name} FAILED"));
                    tell(format_args!("error: {place}: {name}: {reason}"));
                }
            }
            results.extend(result.map(|outcome| (executor, outcome)));
        }
        let outcomes: Vec<_> = results.iter().map(|(executor, it)| (*executor, it)).collect();
        if let Some(pictures) = &mut self.pictures {
            pictures.save(path, run, &outcomes)?;
        }
        if words.is_empty() || self.arguments.quiet && !has_failed {
            return Ok(());
        }
        let mut text = format!("{place}: {}\n", words.join(", "));
        for expectation in run.expectations.iter().filter(|_| !outcomes.is_empty()) {
            let is_complete = self.arguments.all_rows;
            let _ = write!(text, "{}", Report { expectation, outcomes: &outcomes, is_complete });
        }
        self.print(&text)
    }

    fn summary(&self) -> String {
        let mut text = String::new();
        for (executor, Tally { passed, failed, skipped }) in &self.tallies {
            let (name, all) = (executor.name(), skipped.values().sum::<usize>());
            let _ = writeln!(text, "{name}: {passed} passed, {failed} failed, {all} skipped");
            for (reason, count) in skipped {
                let _ = writeln!(text, "  {count:4} {reason}");
            }
        }
        text
    }
}
