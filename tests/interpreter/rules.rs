//! What the interpreter allows and rules out. The cases in `corpus/` check its exact results.

use dxspv::unstable::exec::{
    Buffer, Failure, Job, Outcome, Output, Resource, Value, differences, predict,
};

const U: Value = Value::Undefined;
const fn exact(bits: u32) -> Value {
    Value::Exact(bits)
}

/// The four words of `u0` after two groups, or one, of `threads` threads have run `code`.
fn run(groups: u32, threads: u32, code: &str) -> Result<Vec<Value>, Failure> {
    let listing = format!(
        "cs_5_0\ndcl_uav_raw u0\ndcl_input vThreadID.x\ndcl_temps 2\ndcl_tgsm_raw g0, 16\n\
         dcl_thread_group {threads}, 1, 1\n{}\nret",
        code.replace("; ", "\n")
    );
    let mut job = Job::new(crate::shader(&listing).unwrap());
    job.dispatch.groups[0] = groups;
    let register = "u0".parse().unwrap();
    job.resources
        .insert(register, Resource::Buffer(Buffer { words: vec![0; 4], ..Buffer::default() }));
    Ok(predict(&job, 1000)?.remove(&Output::Uav(register)).unwrap())
}

/// What `code` leaves in `r0.x`.
fn result(code: &str) -> Value {
    run(1, 1, &format!("{code}; store_raw u0.x, l(0), r0.x")).unwrap()[0]
}

#[test]
fn tolerances_allow_the_specified_error_and_little_more() {
    let third = 1f32 / 3.0;
    let rows: [(&str, &[f32], &[f32]); 9] = [
        ("add r0.x, l(1.0), l(1e-9)", &[1.0], &[1f32.next_up(), 1f32.next_down()]),
        ("div r0.x, l(1.0), l(3.0)", &[third, third.next_up().next_up()], &[0.333_334, 0.333_333]),
        ("rsq r0.x, l(4.0)", &[0.5, 0.500_000_2], &[0.500_001]),
        ("exp r0.x, l(3.0)", &[8.0, 8.000_003], &[8.000_1]),
        ("log r0.x, l(1.0)", &[0.0, 4e-7, -4e-7], &[1e-6]),
        ("sincos r0.x, null, l(0.0)", &[0.000_79, -0.000_79], &[0.000_81]),
        // Fused, and split.
        ("mad r0.x, l(0x3f800800), l(0x3f800800), l(0xbf801000)", &[5.960_464_5e-8, 0.0], &[1e-6]),
        ("dp3 r0.x, l(1.0, 2.0, 3.0, 4.0), l(0.5, 0.25, 2.0, 1.0)", &[7.0], &[7f32.next_up()]),
        // Flushed, and not.
        ("mul r0.x, l(0x00000001), l(1.0)", &[0.0, 1e-45], &[3e-45, -1e-45]),
    ];
    for (code, allowed, refused) in rows {
        let value = result(code);
        assert!(allowed.iter().all(|number| value.admits(number.to_bits())), "{code}: {value}");
        assert!(!refused.iter().any(|number| value.admits(number.to_bits())), "{code}: {value}");
    }
}

#[test]
fn doubt_spreads_only_to_what_depends_on_it() {
    let about_one = "mov r0.x, l(7); sincos null, r1.x, l(0.0); ge r1.y, r1.x, l(1.0)";
    let after = |code: &str| result(&format!("{about_one}; {code}"));
    assert_eq!(after("mov r0.x, r1.y"), U);
    assert_eq!(after("ftoi r0.x, r1.x"), U);
    assert_eq!(after("lt r0.x, r1.x, l(2.0)"), exact(u32::MAX));
    assert_eq!(after("and r0.x, r1.y, l(0)"), exact(0));
    assert_eq!(after("max r1.z, l(0.5), |r1.x|; eq r0.x, |r1.x|, r1.z"), exact(u32::MAX));
    assert_eq!(after("max r1.z, l(1.0), r1.x; eq r0.x, r1.x, r1.z"), U);
    assert_eq!(after("sincos null, r1.z, l(0.0001); eq r0.x, r1.x, r1.z"), U);
    assert_eq!(after("mov r1.z, -r1.x; eq r0.x, r1.x, r1.z"), exact(0));
    assert_eq!(after("movc r0.x, r1.y, l(2.0), l(3.0)"), Value::Between(2.0, 3.0));
    assert_eq!(after("if_nz r1.y; mov r0.x, l(1); endif"), U);
    assert_eq!(after("if_nz r1.y; mov r0.y, l(1); endif"), exact(7));
    let skipped =
        |code: &str| matches!(run(1, 1, &format!("{about_one}; {code}")), Err(Failure::Skipped(_)));
    assert!(skipped("loop; breakc_nz r1.y; endloop"));
    assert!(skipped("if_nz r1.y; store_raw u0.x, l(0), l(1); endif"));
    assert_eq!(run(1, 1, &format!("{about_one}; store_raw u0.x, r1.y, l(1)")).unwrap(), [U; 4]);
}

#[test]
fn races_are_undefined_and_barriers_end_them() {
    let swap = |barrier: &str| {
        let code = format!(
            "ishl r0.x, vThreadID.x, l(2); store_raw g0.x, r0.x, l(0); sync_g_t; store_raw g0.x, r0.x, l(9); \
             {barrier}; xor r0.y, r0.x, l(4); ld_raw r0.y, r0.y, g0.xxxx; store_raw u0.x, r0.x, r0.y"
        );
        run(1, 2, &code).unwrap()[..2].to_vec()
    };
    assert_eq!(swap("sync_g_t"), [exact(9); 2]);
    for too_weak in ["nop", "sync_g", "sync_uglobal_t"] {
        assert_eq!(swap(too_weak), [U; 2], "{too_weak}");
    }
    assert_eq!(run(2, 1, "store_raw u0.x, l(0), vThreadID.x").unwrap()[0], U);
    assert_eq!(run(2, 2, "store_raw u0.x, l(0), l(5)").unwrap()[0], exact(5));
    let tickets = "imm_atomic_iadd r0.x, u0, l(12), l(3); ishl r0.y, vThreadID.x, l(2); store_raw u0.x, r0.y, r0.x";
    assert_eq!(run(2, 1, tickets).unwrap(), [U, U, exact(0), exact(6)]);
    assert_eq!(run(1, 2, "atomic_iadd u0, l(0), l(3); atomic_xor u0, l(0), l(1)").unwrap()[0], U);
}

#[test]
fn endless_and_malformed_code_is_stopped() {
    assert_eq!(
        run(1, 1, "loop; endloop"),
        Err(Failure::Skipped("it runs past the step limit".into()))
    );
    assert!(matches!(run(65535, 1, "nop"), Err(Failure::Skipped(_))));
    assert!(matches!(run(1, 2, "if_nz vThreadID.x; sync_g_t; endif"), Err(Failure::Skipped(_))));
    for code in ["break", "loop; endif", "if_nz l(1)", "else"] {
        assert!(matches!(run(1, 1, code), Err(Failure::Translation(_))), "{code}");
    }
}

#[test]
fn differences_name_the_words_that_are_not_allowed() {
    let prediction = [(Output::Depth, vec![exact(1), Value::Between(1.0, 2.0), U])].into();
    let outcome = |words: &[u32]| Outcome::from([(Output::Depth, words.to_vec())]);
    assert_eq!(differences(&prediction, &outcome(&[1, 1.5f32.to_bits(), 99])), None);
    assert_eq!(
        differences(&prediction, &outcome(&[1, 2.5f32.to_bits(), 99])).unwrap(),
        "depth word 1: expected 1.0 to 2.0, got 0x40200000 (2.5)"
    );
    assert_eq!(differences(&prediction, &outcome(&[1])).unwrap(), "depth has 1 words, not 3");
}
