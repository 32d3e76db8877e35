//! A closed pipe ends each command quietly, and a full disk with a plain message.

#![cfg(target_os = "linux")]

use std::fs::File;
use std::process::{Command, Stdio};

use crate::sandbox::*;

/// Each prints something.
const PRINTING: [&str; 17] = [
    "--help",
    "--version",
    "translate in/0.dxbc -o -",
    "translate in/0.dxbc -o /dev/stdout --emit spirv-text",
    "disasm in/0.dxbc",
    "asm shader.asm -o -",
    "reflect in/0.dxbc",
    "rootsig signature.txt",
    "extract in -o out --json",
    "convert in -o out --json",
    "convert in -o out --pack -",
    "merge part -o out --json",
    "check in --no-validate --json",
    "check in --no-validate --html -",
    "check in --no-validate --bless --baseline -",
    "run one.case one.case --only interpreter",
    "completions bash",
];

/// Each writes the file `kept` or `kept.pack`, or new files in `out`.
const WRITING: [&str; 11] = [
    "translate in/0.dxbc -o kept",
    "disasm in/0.dxbc -o kept",
    "asm shader.asm -o kept",
    "rootsig signature.txt -o kept",
    "extract in -o out",
    "convert in -o out --pack kept.pack",
    "merge part -o out",
    "check in --no-validate --bless --baseline kept",
    "check in --no-validate --bless --baseline kept --modules out",
    "check in --no-validate --junit kept",
    "check in --no-validate --html kept",
];

fn prepared() -> Sandbox {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.write("shader.asm", listing(0));
    sandbox.write("signature.txt", "CBV(b0)");
    sandbox.write("one.case", include_str!("../stored/case-1.case"));
    sandbox.run(0, "convert in -o part --shard 1/1");
    sandbox
}

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

fn full_disk() -> Stdio {
    File::options().write(true).open("/dev/full").unwrap().into()
}

/// The command, after a line of the shell.
fn after(line: &str, sandbox: &Sandbox, arguments: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{line}; exec \"$0\" {arguments}"), env!("CARGO_BIN_EXE_dxspv")]);
    shell.current_dir(sandbox.path("")).stdin(Stdio::piped()).stderr(Stdio::piped());
    shell
}

#[track_caller]
fn assert_one_error(ended: &Ended, cause: &str) {
    let errors: Vec<_> = ended.stderr.lines().filter(|line| line.starts_with("error:")).collect();
    assert!(matches!(errors[..], [error] if error.contains(cause)), "{}", ended.stderr);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = prepared();
    for arguments in PRINTING {
        let ended = finish(sandbox.command(arguments).stdout(closed_pipe()), b"", 0);
        assert!(!ended.stderr.contains("error"), "{arguments}: {}", ended.stderr);
        finish(
            &mut after("exec >&- 2>&-", &sandbox, &arguments.replace("/dev/stdout", "-")),
            b"",
            0,
        );
    }
}

#[test]
fn a_full_standard_output_is_one_error() {
    let sandbox = prepared();
    for arguments in PRINTING {
        let ended = finish(sandbox.command(arguments).stdout(full_disk()), b"", 1);
        assert_one_error(&ended, "No space left on device");
    }
}

#[test]
fn the_status_is_the_same_without_standard_error() {
    let sandbox = prepared();
    sandbox.write("empty.txt", "");
    let others = [(0, "rootsig empty.txt"), (1, "disasm empty.txt"), (2, "disasm")];
    for (status, arguments) in PRINTING.map(|arguments| (0, arguments)).into_iter().chain(others) {
        for stderr in [closed_pipe(), full_disk()] {
            finish(sandbox.command(arguments).stderr(stderr), b"", status);
        }
    }
}

#[test]
fn a_file_size_limit_is_one_error_and_leaves_every_file_as_it_was() {
    let sandbox = prepared();
    sandbox.write("kept", "earlier");
    sandbox.write("kept.pack", include_bytes!("../stored/pack-1.bin"));
    sandbox.write("out/.dxspv-lock", "");
    let before = sandbox.tree("");
    for arguments in WRITING {
        let ended = finish(&mut after("ulimit -f 0", &sandbox, arguments), b"", 1);
        assert_one_error(&ended, "File too large");
        assert_eq!(sandbox.tree(""), before, "{arguments}");
    }
}
