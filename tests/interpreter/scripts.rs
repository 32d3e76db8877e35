//! What it costs to read a case.

use dxspv::ErrorKind;
use dxspv::unstable::exec::{Executor, Judgement, Outcome, Output, Report, Script, interpret};

const HEAD: &str = "dxspv case 1\nshader\n  cs_5_0\n  dcl_uav_raw u0\n  dcl_thread_group 1, 1, 1\n  \
                    store_raw u0.x, l(0), l(1)\n  ret\nu0 = 0\n";

/// The bytes that are allocated in all to read a case and to go through its runs.
fn bytes_for(directives: &str) -> u64 {
    let text = format!("{HEAD}{directives}");
    let read = || Script::parse(&text).unwrap().try_for_each_run(|_| Ok::<_, ()>(())).unwrap();
    allocation_counter::measure(read).bytes_total
}

#[test]
fn a_run_copies_no_input() {
    let registers: Vec<_> = (0..1000).map(|number| format!("t{number}")).collect();
    let inputs = [
        "t0 = 0*1000000".to_owned(),
        "t0 texture2d float4 512x512 unmapped".to_owned(),
        "v0 = 0*200000".to_owned(),
        "instance 0\n".repeat(1000),
        registers.join(" = 0\n") + " = 0",
        format!("options {{\"unbound\": {registers:?}}}"),
        format!("shader\n  cs_5_0\n  dcl_thread_group 1, 1, 1\n{}", "  nop\n".repeat(1000)),
    ];
    for input in inputs {
        let with_runs =
            |count| bytes_for(&format!("{input}\n{}", "u0 = 0; expect u0 = 1\n".repeat(count)));
        let each = (with_runs(201) - with_runs(1)) / 200;
        assert!(each < 6000, "a run takes {each} bytes after {input:.40}");
    }
}

#[test]
fn expected_and_dropped_values_are_not_written_out() {
    let plain = bytes_for("expect u0 = 1");
    for text in ["expect u0 = (0..4000 _)*4000", "u0 = (0*16000000)*0 1; expect u0 = 1"] {
        assert!(bytes_for(text) < plain + 10_000, "{text}");
    }
}

#[test]
fn runs_know_their_lines_and_keep_the_inputs_before_them() {
    let text = format!("{HEAD}t0 = 7\nexpect u0 = 1\n\nu0 = 0 5 # a; b\n  6; expect u0 = 1 5 6\n");
    let mut lines = Vec::new();
    let ran = Script::parse(&text).unwrap().try_for_each_run(|run| {
        lines.push(run.line);
        assert_eq!(run.job.buffer("t0".parse().unwrap()).unwrap().words, [7]);
        match run.judge(&interpret(&run.job)) {
            Judgement::Passed => Ok(()),
            other => Err(other),
        }
    });
    assert_eq!((ran, lines), (Ok(()), vec![10, 13]));
}

#[test]
fn inputs_past_the_limit_are_refused() {
    let largest = "t0 texture2d float1 4096x4096 unmapped\n";
    let parse = |count| Script::parse(&format!("{HEAD}{}expect u0 = 1", largest.repeat(count)));
    assert!(parse(15).is_ok());
    let error = parse(16).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
    assert_eq!(error.text_position().unwrap().line(), 24);
    assert_eq!(error.message(), "a case's inputs hold at most 268435456 words together");
}

#[test]
fn the_interpreter_skips_uavs_past_its_limit() {
    let text = format!("{HEAD}u1 = 0*16777216; u2 = 0*16777216; expect u0 = 1");
    let script = Script::parse(&text).unwrap();
    let failure = script.try_for_each_run(|run| interpret(&run.job).map(drop)).unwrap_err();
    assert_eq!(failure.to_string(), "the interpreter holds at most 33554432 words of UAVs");
}

#[test]
fn long_outputs_are_judged_and_shown_without_a_cost_for_each_row() {
    let output = Output::Uav("u0".parse().unwrap());
    let outcome = Outcome::from([(output, (0..50_000).rev().collect())]);
    for (expected, is_met) in [
        ("= 0..50000", false),
        ("unordered=1 = 0..50000", true),
        ("unordered=1 = 0..49999 0", false),
        ("distinct=1 = 0..50000 0", true),
        ("distinct=1 = 0..49999", false),
    ] {
        let script = Script::parse(&format!("{HEAD}expect u0 {expected}")).unwrap();
        let shown = script.try_for_each_run(|run| {
            let (expectation, outcomes) =
                (&run.expectations[0], &[(Executor::Interpreter, &outcome)]);
            assert_eq!(expectation.is_met_by(&outcome), is_met, "{expected}");
            Err(Report { expectation, outcomes, is_complete: false }.to_string())
        });
        let shown = shown.unwrap_err();
        assert_eq!(shown.matches('!').count(), if is_met { 0 } else { 16 }, "{shown}");
        assert_eq!(shown.lines().count(), 18, "{shown}");
    }
}

#[test]
#[cfg(feature = "cli")]
fn a_slip_in_a_listing_is_reported_once_at_its_line_of_the_case() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slip.case");
    std::fs::write(&path, HEAD.replace("l(1)", "l(1);") + "expect u0 = 1").unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_dxspv"));
    let output = command.args(["run", "--only", "interpreter"]).arg(path).output().unwrap();
    let warnings = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success() && warnings.lines().count() == 1, "{warnings}");
    assert!(warnings.contains("line 6: the `;`"), "{warnings}");
}
