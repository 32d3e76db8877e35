//! `dxspv check`: a regression run over a corpus.

use std::path::{Path, PathBuf};

use crate::batch::{Baseline, Check, ReportFiles};
use crate::failure::{Failure, Outcome, tell};
use crate::flags::{OptionFlags, SelectionFlags, ThreadFlag};
use crate::io;

const EXAMPLES: &str = "\
Examples:
  dxspv check shaders --target vulkan1.0 --reduce
  dxspv check shaders --baseline baseline.txt --bless --modules before
  dxspv check shaders --baseline baseline.txt --modules before --html report.html
  dxspv check shaders --execute --json | jq .mismatched";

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
    /// Don't run spirv-val
    #[arg(long, conflicts_with = "execute")]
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
    #[arg(long, value_name = "N", default_value_t = 200, requires = "html")]
    html_shaders: usize,
    /// Name every failed and changed shader, and show every diff
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    selection: SelectionFlags,
    #[command(flatten)]
    threads: ThreadFlag,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    arguments.threads.start()?;
    let Arguments { bless, .. } = arguments;
    let files = claim_outputs(&arguments).map_err(Failure::new)?;
    let compared_with = arguments.baseline.as_deref().filter(|_| !bless);
    let check = Check {
        paths: arguments.paths,
        selection: arguments.selection.into(),
        options: arguments.flags.options()?,
        validate: !arguments.no_validate,
        execute: arguments.execute,
        reduce: arguments.reduce || arguments.reduce_into.is_some(),
        baseline: compared_with.map(read_baseline).transpose()?,
        earlier_modules: arguments.modules.filter(|_| !bless),
        files,
        keep_shaders: arguments.html.is_some(),
    };
    let report = check.run().map_err(Failure::new)?;
    tell(format_args!("{}{}", report.details(arguments.verbose), report.summary()));
    check.files.write(&report).map_err(Failure::new)?;
    if bless || report.passed() { Ok(()) } else { Err(Failure::Reported) }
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
        files.claim_html(path, arguments.html_shaders)?;
    }
    if arguments.json {
        files.claim_json()?;
    }
    Ok(files)
}
