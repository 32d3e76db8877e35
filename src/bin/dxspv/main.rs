//! The `dxspv` command. Each subcommand has a file with its `Arguments` and its `run`.

#![deny(clippy::disallowed_methods)]

mod asm;
mod batch;
mod check;
mod convert;
mod disasm;
mod extract;
mod failure;
mod flags;
mod io;
mod list;
mod merge;
mod overrides;
mod pictures;
mod reflect;
mod rootsig;
mod run;
mod run_worker;
mod shader_file;
mod timeout;
mod translate;

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use log::LevelFilter;

use batch::{printable, printable_lines};
use failure::{Outcome, tell};

const EXAMPLES: &str = "\
Examples:
  dxspv translate shader.cso -o shader.spv
  dxspv disasm shader.cso
  dxspv convert game/shaders -o cache
  dxspv check corpus --baseline corpus/baseline.txt

`-` stands for standard input or output. DXSPV_LOG=debug shows more, DXSPV_LOG=error less.
Exit status: 0 done, 1 bad input or a failed check, 2 wrong usage.";

/// Recompiles Direct3D bytecode (DXBC, Shader Model 4.0 to 5.1) to Vulkan SPIR-V
#[derive(Parser)]
#[command(name = "dxspv", version, after_help = EXAMPLES)]
struct CommandLine {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Translate(translate::Arguments),
    Disasm(disasm::Arguments),
    Asm(asm::Arguments),
    Reflect(reflect::Arguments),
    Rootsig(rootsig::Arguments),
    Extract(extract::Arguments),
    Convert(convert::Arguments),
    Merge(merge::Arguments),
    List(list::Arguments),
    Check(check::Arguments),
    Run(run::Arguments),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(dxspv completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    survive_file_size_limit();
    let outcome = match CommandLine::try_parse() {
        Ok(CommandLine { command }) => run(command),
        Err(usage) if usage.use_stderr() => return report_usage(&usage),
        Err(help) => print_help(&help),
    };
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn run(command: Command) -> Outcome {
    start_logging(matches!(command, Command::Extract(_) | Command::Convert(_) | Command::Check(_)));
    match command {
        Command::Translate(arguments) => translate::run(arguments),
        Command::Disasm(arguments) => disasm::run(arguments),
        Command::Asm(arguments) => asm::run(arguments),
        Command::Extract(arguments) => extract::run(arguments),
        Command::Convert(arguments) => convert::run(arguments),
        Command::Merge(arguments) => merge::run(arguments),
        Command::List(arguments) => list::run(arguments),
        Command::Check(arguments) => check::run(arguments),
        Command::Reflect(arguments) => reflect::run(arguments),
        Command::Rootsig(arguments) => rootsig::run(arguments),
        Command::Run(arguments) => run::run(arguments),
        Command::Completions { shell } => print_completions(shell),
    }
}

/// A write past `ulimit -f` then fails as on a full disk, and leaves no unfinished file.
fn survive_file_size_limit() {
    #[cfg(unix)]
    {
        let ignored = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
        let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, ignored);
    }
}

/// `clap` repeats an argument as it is, and a shell's `*` makes an argument of any file's name.
fn report_usage(usage: &clap::Error) -> ExitCode {
    let is_plain = |text: &str| printable(text) == text;
    if std::env::args_os().all(|argument| is_plain(&argument.to_string_lossy())) {
        usage.exit();
    }
    tell(usage.to_string().trim_end());
    ExitCode::from(2)
}

/// `clap` would end with status 0 even if the help or the version couldn't be written.
fn print_help(help: &clap::Error) -> Outcome {
    if std::io::stdout().is_terminal() {
        help.exit();
    }
    io::print(help.to_string())
}

/// Over many shaders, each one's warnings would bury the summary. They stay in its reflection.
fn start_logging(is_batch: bool) {
    let filter = std::env::var("DXSPV_LOG").or_else(|_| std::env::var("RUST_LOG"));
    env_logger::Builder::new()
        .filter_level(if is_batch { LevelFilter::Error } else { LevelFilter::Warn })
        .filter_module("dxspv::batch", LevelFilter::Warn)
        .parse_filters(&filter.unwrap_or_default())
        .format(|out, record| {
            let level = match record.level() {
                log::Level::Warn => "warning".to_owned(),
                other => other.as_str().to_lowercase(),
            };
            let file = batch::current_subject().map(|name| name + ": ");
            let message = record.args().to_string();
            if batch::is_repeated(&message) {
                return Ok(());
            }
            writeln!(out, "{level}: {}{}", file.unwrap_or_default(), printable_lines(&message))
        })
        .init();
}

fn print_completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "dxspv", &mut script);
    io::print(script)
}
