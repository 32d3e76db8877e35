//! `dxspv check`: a regression run over a corpus.

use std::path::{Path, PathBuf};

use clap::Args;

use crate::batch::worker::Parent;
use crate::batch::{
    Baseline, Check, OptionSet, Report, ReportFiles, Shard, Steps, Threshold, serve_check,
};
use crate::failure::{Failure, Outcome, name_of, tell};
use crate::flags::{OptionFlags, SelectionFlags, ThreadFlag};
use crate::io;
use crate::overrides::OverrideFlags;
use crate::timeout::TimeoutFlag;

const EXAMPLES: &str = "\
Examples:
  dxspv check shaders --target vulkan1.0 --reduce
  dxspv check shaders --baseline baseline.txt --bless --modules before
  dxspv check shaders --baseline baseline.txt --modules before --html report.html
  dxspv check shaders --baseline baseline.txt --stats --threshold 0.5
  dxspv check shaders --execute --json | jq .mismatched
  dxspv check shaders --execute --shard 2/3 --save part2.json
  dxspv check --merge part1.json part2.json part3.json --html report.html";

/// The flags that bear on the work, which is done when results are merged.
const OF_THE_WORK: [&str; 9] = [
    "modules",
    "execute",
    "stats",
    "no_validate",
    "reduce",
    "shard",
    "timeout",
    "include",
    "exclude",
];

/// Translate and validate a corpus, and compare it with a baseline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files and folders with containers, *.asm listings and *.case files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Compare with this file; only broken, changed and missing shaders then fail
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the baseline instead of comparing with it
    #[arg(long, requires = "baseline")]
    bless: bool,
    /// With --bless, keep the modules in this folder; without, show diffs against them
    #[arg(long, value_name = "DIR", requires = "baseline")]
    modules: Option<PathBuf>,
    /// Also run each shader on the interpreter and on Vulkan, and compare
    #[arg(long)]
    execute: bool,
    /// Also ask the driver for each module's instructions, registers and so on
    #[arg(long)]
    stats: bool,
    /// Let modules change, unless the total of instructions, or of NAME, gets worse by more than this
    #[arg(long, value_name = "[NAME=]PERCENT", requires = "baseline", conflicts_with_all = ["bless", "shard"])]
    threshold: Vec<Threshold>,
    #[command(flatten)]
    limit: TimeoutFlag,
    /// Check only part K of N, counted from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Write the results to a file, for --merge
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Report on the files that the shards of a run have saved, named in place of PATH
    #[arg(long, conflicts_with_all = OF_THE_WORK)]
    merge: bool,
    /// Don't run spirv-val
    #[arg(long)]
    no_validate: bool,
    /// Shrink the smallest example of each failure to a short listing
    #[arg(long)]
    reduce: bool,
    /// Do so, and also write those listings into a folder
    #[arg(long, value_name = "DIR")]
    reduce_into: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write a JUnit XML report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a report as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// How many shaders the page shows in full
    #[arg(long, value_name = "N", default_value_t = 200)]
    html_shaders: usize,
    /// Name every failed and changed shader, and show every diff
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    threads: ThreadFlag,
    #[command(flatten)]
    overrides: OverrideFlags,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    if Parent::exists() {
        let read_options = move |files| {
            io::replay(files);
            arguments.options().ok()
        };
        return Parent::serve(|parent| serve_check(parent, read_options)).map_err(Failure::new);
    }
    if arguments.merge && !translation_flags().is_empty() {
        return Err(Failure::Usage(
            "--merge translates nothing, so it takes no flags for that".into(),
        ));
    }
    if !arguments.threshold.is_empty() && !arguments.stats && !arguments.merge {
        return Err(Failure::Usage("--threshold needs --stats".into()));
    }
    arguments.threads.start()?;
    let files = claim_outputs(&arguments).map_err(Failure::new)?;
    let compared_with = arguments.baseline.as_deref().filter(|_| !arguments.bless);
    let baseline = compared_with.map(read_baseline).transpose()?;
    let mut report = match arguments.merge {
        true => merge(&arguments.paths, baseline.as_ref())?,
        false => check(&arguments, baseline.as_ref(), &files)?,
    };
    report.apply(&arguments.threshold).map_err(Failure::new)?;
    tell(report.text(arguments.verbose));
    files.write(&report, arguments.html_shaders).map_err(Failure::new)?;
    if arguments.bless || report.passed() { Ok(()) } else { Err(Failure::Reported) }
}

impl Arguments {
    fn options(&self) -> Outcome<OptionSet> {
        let options = self.flags.options()?;
        Ok(OptionSet { overrides: self.overrides.over(&options)?, options })
    }
}

fn check(
    arguments: &Arguments,
    baseline: Option<&Baseline>,
    files: &ReportFiles,
) -> Outcome<Report> {
    let (options, option_files) = io::record(|| arguments.options());
    let may_make_page = arguments.html.is_some() || arguments.save.is_some();
    let check = Check {
        paths: arguments.paths.clone(),
        selection: arguments.selection.clone().into(),
        options: options?,
        option_files,
        flags: translation_flags(),
        steps: Steps {
            validates: !arguments.no_validate,
            executes: arguments.execute,
            measures: arguments.stats,
        },
        timeout: arguments.limit.timeout,
        shard: arguments.shard,
        reduce: arguments.reduce || arguments.reduce_into.is_some(),
        baseline,
        earlier_modules: arguments.modules.clone().filter(|_| !arguments.bless),
        files,
        shaders_shown: if may_make_page { arguments.html_shaders } else { 0 },
    };
    check.run().map_err(Failure::new)
}

fn merge(paths: &[PathBuf], baseline: Option<&Baseline>) -> Outcome<Report> {
    let read = |path: &PathBuf| Ok((name_of(path), io::parse(path, Report::parse_saved)?));
    let parts = paths.iter().map(read).collect::<Outcome<_>>()?;
    let mut report = Report::merge(parts).map_err(Failure::new)?;
    baseline.inspect(|baseline| report.compare_with(baseline));
    Ok(report)
}

/// The flags of this run that bear on its modules, with their values as they were typed.
fn translation_flags() -> String {
    let command = || clap::Command::new("check");
    let typed =
        Arguments::augment_args(command()).try_get_matches_from(std::env::args_os().skip(1));
    let Ok(typed) = typed else { return String::new() };
    let mut words = Vec::new();
    for flag in OverrideFlags::augment_args(OptionFlags::augment_args(command())).get_arguments() {
        let (id, name) = (flag.get_id().as_str(), flag.get_long().unwrap_or_default());
        if typed.value_source(id) != Some(clap::parser::ValueSource::CommandLine) {
            continue;
        }
        for value in typed.get_raw(id).into_iter().flatten() {
            words.push(format!("--{name}"));
            words.extend(flag.get_action().takes_values().then(|| value.to_string_lossy().into()));
        }
    }
    words.join(" ")
}

fn read_baseline(path: &Path) -> Outcome<Baseline> {
    if path != Path::new("-") && !path.exists() {
        return Err(Failure::about(path, "there is no such baseline; --bless writes it"));
    }
    io::parse(path, Baseline::parse)
}

fn claim_outputs(arguments: &Arguments) -> Result<ReportFiles, dxspv::Error> {
    let mut files = ReportFiles::default();
    if let Some(folder) = arguments.modules.as_ref().filter(|_| arguments.bless) {
        files.claim_modules(folder)?;
    }
    if let Some(folder) = &arguments.reduce_into {
        files.claim_reduced(folder)?;
    }
    if let Some(path) = arguments.baseline.as_ref().filter(|_| arguments.bless) {
        files.claim_baseline(path)?;
    }
    if let Some(path) = &arguments.junit {
        files.claim_junit(path)?;
    }
    if let Some(path) = &arguments.html {
        files.claim_html(path)?;
    }
    if let Some(path) = &arguments.save {
        files.claim_saved(path)?;
    }
    if arguments.json {
        files.claim_json()?;
    }
    Ok(files)
}
