//! Slips that ship in working mods are read as meant, with a warning that names the line.

use std::cell::RefCell;

use crate::support::*;

thread_local! {
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Keeps each test's warnings apart, by its thread.
struct Recorder;

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

fn warnings_of(listing: &str) -> Vec<String> {
    // Another test may have been first.
    let _ = log::set_logger(&Recorder);
    log::set_max_level(log::LevelFilter::Warn);
    WARNINGS.take();
    assembled(listing);
    WARNINGS.take()
}

/// A listing with `line` as its line 7.
fn around(line: &str) -> String {
    format!(
        "// A comment.\r\nps_5_0\n\ndcl_resource_texture2d (float) t0\n\
         dcl_resource_texture2darray (float) t1\ndcl_uav_structured u0, 16\n{line}\nret\n"
    )
}

#[track_caller]
fn read_as(slip: &str, meant: &str, warning: &str) {
    assert_eq!(assembled(&around(slip)), assembled(&around(meant)), "{slip}");
    assert_eq!(warnings_of(&around(meant)), [""; 0], "{meant}");
    let warnings = warnings_of(&around(slip));
    let is_right = |only: &String| only.starts_with("line 7: ") && only.contains(warning);
    assert!(matches!(&warnings[..], [only] if is_right(only)), "{slip}: {warnings:?}");
}

#[test]
fn punctuation_may_end_a_line() {
    for meant in [
        "mov r0.x, l(7)",
        "mov r0.xyzw, r1.wzyx",
        "endif",
        "dcl_temps 2",
        "dcl_sampler s0",
        "dcl_globalFlags",
        "dcl_immediateConstantBuffer { { 1, 2, 3, 4} }",
        "printf \"a;\", r0.x",
        "",
    ] {
        read_as(&format!("{meant};"), meant, "`;`");
        read_as(&format!("{meant} ;; // edited"), meant, "`;`");
        read_as(&format!("{meant},"), meant, "`,`");
    }
    read_as("~~~~~~~~*/", "", "left from a comment");
}

#[test]
fn a_short_immediate_repeats_its_last_value() {
    read_as("iadd r0.xyz, r1, l(1, 2, 3)", "iadd r0.xyz, r1, l(1, 2, 3, 3)", "l(1, 2, 3, 3)");
    read_as("ieq r0.yzw, r1, l(9, 9, 9)", "ieq r0.yzw, r1, l(9, 9, 9, 9)", "3 of four values");
    read_as("mov r0.xy, l(0.5, 2.0)", "mov r0.xy, l(0.5, 2.0, 2.0, 2.0)", "2 of four values");
}

#[test]
fn a_mask_may_end_in_repeats() {
    read_as("mov r0.xyzx, r1", "mov r0.xyz, r1", "read as .xyz");
    read_as("mov r0.zwzz, r1", "mov r0.zw, r1", "read as .zw");
    read_as("dcl_output o0.xxxx", "dcl_output o0.x", "read as .x");
}

#[test]
fn a_short_swizzle_is_warned_of_where_3dmigoto_runs_it_otherwise() {
    for (statement, short, long) in [
        ("mov r0.yz, r1.@", "yz", "yzzz"),
        ("mov r0.xyz, -|r1.@|", "xy", "xyyy"),
        ("dp3 r0.x, r1.@, r2.xyzw", "xy", "xyyy"),
        ("sincos null, r0.w, r1.@", "xyz", "xyzz"),
        ("sample r0, r1.@, t1, s0", "xy", "xyyy"),
        ("sample r0.xy, r1, t0.@, s0", "zw", "zwww"),
        ("ld r0, r1.@, t0", "xyz", "xyzz"),
        ("store_structured u0.xyz, l(0), l(0), r1.@", "xy", "xyyy"),
        ("mov r0.x, cb0[r1.@].x", "yz", "yzzz"),
        ("dtof r0.xy, r1.@", "xy", "xyyy"),
    ] {
        let warning = format!("read as .{long}, but 3Dmigoto runs it as .xyzw");
        read_as(&statement.replace('@', short), &statement.replace('@', long), &warning);
    }
}

#[test]
fn a_short_swizzle_gets_no_warning_where_both_use_the_same_components() {
    for statement in [
        "mov r0.xy, r1.xy",
        "mov r0.z, r1.yz",
        "mov r0.zw, r1.y",
        "dp3 r0.w, r1.xyz, r2.xyz",
        "sample r0.xyz, r1.xy, t0.xyz, s0",
        "sample_d r0, r1.xyz, t1, s0, r2.xy, r3.xy",
        "sample_l_s r0.x, r2.w, r1.xy, t0.xy, s0, l(0)",
        "atomic_iadd u0, r1.xy, l(1)",
        "mov r0.x, cb0[r1.xy].x",
        "dtof r0.w, r1.xy",
        "ftod r0.xy, r1.xz",
        // The source is a mask here, as in a binary that 3Dmigoto assembled.
        "mov r0.yz, r1.yz // @tokens 0x05000036 0x00100062 0x0 0x00100062 0x1",
    ] {
        assert_eq!(warnings_of(&around(statement)), [""; 0], "{statement}");
    }
}

#[test]
fn warnings_come_in_order_and_past_a_hundred_are_counted() {
    let warnings = warnings_of(&format!("ps_5_0\n{}", "mov r0.xyx, r1.zw;\n".repeat(50)));
    assert_eq!(warnings.len(), 101);
    for (index, warning) in warnings[..100].iter().enumerate() {
        assert!(warning.starts_with(&format!("line {}: ", 2 + index / 3)), "{warning}");
    }
    assert_eq!(warnings[100], "50 more warnings are not shown");
}

#[test]
fn the_listing_of_a_header_is_read_with_a_warning() {
    let warnings = warnings_of("#if 0\nps_5_0\nret\n#endif\nconst BYTE g_main[] = { 68, 88 };");
    assert!(warnings.concat().starts_with("line 4: the header's listing is read"), "{warnings:?}");
    assert_eq!(warnings_of("#if 0\nps_5_0\nret\n#endif\n"), [""; 0]);
}
