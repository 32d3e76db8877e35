//! A module holds nothing that it doesn't need.

use dxspv::{Feature, Features, Options, Target, Workaround};
use rspirv::spirv::{Capability, Decoration, Op};

use crate::module::{Module, compute};

/// The instructions that `body` adds to a shader that stores `cb0[0].x`, which it leaves in r0.x.
fn added_by(body: &str) -> Vec<Op> {
    let with = |body| {
        Module::new(&compute(&format!("mov r0.x, cb0[0].x; {body}; store_raw u0.x, l(0), r0.x")))
            .code()
    };
    let mut added = with(body);
    for op in with("iadd r0.x, r0.x, l(1)").into_iter().filter(|&op| op != Op::IAdd) {
        added.iter().position(|&other| other == op).map(|at| added.remove(at));
    }
    added
}

#[test]
fn moves_and_dead_code_write_nothing() {
    assert_eq!(added_by("mov r1.zw, r0.xxxx; mov r0.xy, r1.wzzz; not r0.x, r0.y"), [Op::Not]);
    assert_eq!(added_by("sqrt r1.x, r0.x; udiv r0.y, null, r1.x, r0.x; not r0.x, r0.x"), [Op::Not]);
}

#[test]
fn only_live_components_are_computed() {
    let module = Module::new(&compute("not r0.xyzw, cb0[0].xyzw; store_raw u0.x, l(0), r0.z"));
    let result_type = rspirv::dr::Operand::IdRef(module.only(Op::Not).result_type.unwrap());
    assert_eq!(module.definition(&result_type).class.opcode, Op::TypeInt);
}

#[test]
fn unused_declarations_are_gone() {
    let module = Module::new(
        "ps_5_0; dcl_constantbuffer cb0[1], immediateIndexed; dcl_sampler s0, mode_default
         dcl_resource_texture2d (float,float,float,float) t0; dcl_input_ps linear v0.xy
         dcl_output o0.x; dcl_indexableTemp x0[4], 4; sample r0.xyzw, v0.xyxx, t0.xyzw, s0
         mov o0.x, l(1.0); ret",
    );
    assert_eq!(module.count(Op::Variable), 1);
    assert_eq!(module.capabilities(), [Capability::Shader]);
    assert_eq!(module.translation.reflection().features(), Features::none());
}

#[test]
fn a_constant_is_loaded_once_where_that_dominates() {
    let loads = |body: &str| Module::new(&compute(body)).count(Op::Load);
    let store = "store_raw u0.x, l(0), cb0[1].y";
    assert_eq!(loads(&format!("{store}; if_nz cb0[1].x; {store}; endif; {store}")), 1);
    assert_eq!(loads(&format!("if_nz cb0[0].x; {store}; else; {store}; endif")), 3);
}

#[test]
fn a_guard_goes_where_a_literal_or_a_bound_makes_it_idle() {
    assert_eq!(added_by("ishl r0.x, r0.x, l(35)"), [Op::ShiftLeftLogical]);
    assert_eq!(added_by("ishl r0.x, l(1), r0.x"), [Op::BitwiseAnd, Op::ShiftLeftLogical]);
    assert_eq!(
        added_by("ushr r0.x, r0.x, l(27); ishl r0.x, l(1), r0.x"),
        [Op::ShiftRightLogical, Op::ShiftLeftLogical]
    );
    assert_eq!(added_by("udiv r0.x, null, r0.x, l(3)"), [Op::UDiv]);
    assert_eq!(added_by("ubfe r0.x, l(4), l(30), r0.x"), [Op::BitFieldUExtract]);

    let guards = |narrow: &str| {
        added_by(&format!("{narrow}; mov r0.x, cb0[r0.x + 0].x")).contains(&Op::Select)
    };
    for (narrow, is_guarded) in [
        ("and r0.x, r0.x, l(4095)", false),
        ("and r0.x, r0.x, l(4096)", true),
        ("umin r0.x, r0.x, l(100); imul null, r0.x, r0.x, l(32)", false),
        ("umin r0.x, r0.x, l(100); imul null, r0.x, r0.x, l(64)", true),
        ("and r0.x, r0.x, l(255); ishl r0.x, r0.x, l(4); or r0.x, r0.x, l(15)", false),
        ("and r0.x, r0.x, l(255); ishl r0.x, r0.x, l(5)", true),
        ("and r0.x, r0.x, l(255); xor r0.x, r0.x, l(4096)", true),
        ("ubfe r0.x, l(12), l(3), r0.x", false),
        ("ubfe r0.x, l(13), l(3), r0.x", true),
        ("bfi r0.x, l(4), l(8), r0.x, l(1)", false),
        ("bfi r0.x, l(4), l(9), r0.x, l(1)", true),
        ("udiv null, r0.x, r0.x, l(4096)", false),
        ("udiv null, r0.x, r0.x, l(4097)", true),
    ] {
        assert_eq!(guards(narrow), is_guarded, "{narrow}");
    }
}

#[test]
fn group_memory_is_guarded_only_where_a_thread_can_miss_it() {
    let branches = |count: u32| {
        let store = "store_structured g0.xyz, vThreadIDInGroup.x, l(0), cb0[0].xyzx";
        Module::new(&compute(&format!("dcl_tgsm_structured g0, 12, {count}; {store}")))
            .count(Op::BranchConditional)
    };
    assert_eq!([64, 63].map(branches), [0, 1]);
}

#[test]
fn comparisons_stay_bools_and_casts_cancel() {
    let code = added_by(
        "ult r0.y, r0.x, l(5); ine r0.z, r0.x, l(2); and r0.y, r0.y, r0.z; movc r0.x, r0.y, l(3), l(9)",
    );
    assert_eq!(code, [Op::ULessThan, Op::INotEqual, Op::LogicalAnd, Op::Select]);
    let module = Module::new(&compute(
        "utof r0.x, cb0[0].x; mov r1.x, r0.x; sqrt r0.x, r1.x; store_raw u0.x, l(0), r0.x",
    ));
    assert_eq!(module.count(Op::Bitcast), 1);
}

#[test]
fn lanes_of_two_vectors_take_one_shuffle() {
    let module = Module::new(
        "vs_5_0; dcl_input v0.xyzw; dcl_input v1.xyzw; dcl_output o0.xyzw
         mov o0.xz, v0.yyww; mov o0.yw, v1.xxzz; ret",
    );
    assert_eq!(module.code(), [Op::Load, Op::Load, Op::VectorShuffle, Op::Store]);
}

#[test]
fn phis_are_for_live_lanes_that_differ() {
    let phis = |after: &str| {
        let branch = "mov r0.xyzw, cb0[0].xyzw; if_nz cb0[1].x; not r0.xyz, r0.xyzx; not r1.x, r0.x; mov r0.w, r0.w; endif";
        Module::new(&compute(&format!("{branch}; {after}"))).count(Op::Phi)
    };
    assert_eq!(phis("store_raw u0.x, l(0), r0.w"), 0);
    assert_eq!(phis("store_raw u0.xyzw, l(0), r0.xyzw"), 1);
    assert_eq!(phis("store_raw u0.xyzw, l(0), r0.xyzw; store_raw u0.x, l(16), r1.x"), 2);
}

#[test]
fn only_a_loops_own_exits_go_without_a_selection() {
    let selections = |body| Module::new(&compute(body)).count(Op::SelectionMerge);
    assert_eq!(selections("loop; breakc_nz cb0[0].x; continuec_z cb0[0].y; endloop"), 0);
    assert_eq!(selections("switch cb0[0].x; default; breakc_nz cb0[0].y; endswitch"), 2);
}

#[test]
fn many_exits_with_many_live_temps_grow_linearly() {
    let words = |temps: usize| {
        let exits: String =
            (0..temps).map(|at| format!("not r{at}.x, r{at}.x; breakc_z r{at}.x;")).collect();
        let reads: String =
            (0..temps).map(|at| format!("store_raw u0.x, l(0), r{at}.x;")).collect();
        Module::new(&compute(&format!("loop; {exits} endloop; {reads} nop")))
            .translation
            .words()
            .len()
    };
    assert!(words(400) < 5 * words(100));
}

#[test]
fn a_repeated_expansion_becomes_one_function() {
    let functions = |repeats: usize| {
        let body = "dp4 r0.x, r0.xxxx, cb0[1].xyzw;".repeat(repeats);
        let module = Module::new(&compute(&format!(
            "mov r0.x, cb0[0].x; {body} store_raw u0.x, l(0), r0.x"
        )));
        [Op::Function, Op::FunctionCall, Op::FMul, Op::Dot].map(|op| module.count(op))
    };
    assert_eq!([1, 5].map(functions), [[1, 0, 1, 0], [2, 5, 1, 0]]);
}

#[test]
fn derivatives_are_hoisted_only_where_pixels_may_have_parted() {
    let has_gradients = |before: &str, after: &str, options: &Options| {
        let listing = format!(
            "ps_5_0; dcl_constantbuffer cb0[1], immediateIndexed; dcl_sampler s0, mode_default
             dcl_resource_texture2d (float,float,float,float) t0; dcl_input_ps linear v0.xyz; dcl_output o0.xyzw
             {before}; sample o0.xyzw, v0.xyxx, t0.xyzw, s0; {after}; ret"
        );
        Module::with(&listing, options).count(Op::ImageSampleExplicitLod) == 1
    };
    for (before, after, expected) in [
        ("nop", "nop", false),
        ("if_nz v0.z", "endif", true),
        ("lt r0.x, cb0[0].x, l(1.0); if_nz r0.x", "endif", false),
        ("lt r0.x, v0.z, l(1.0); if_nz r0.x; endif", "nop", false),
        ("mul r0.x, v0.z, cb0[0].x; if_nz cb0[0].y; if_nz r0.x", "endif; endif", true),
        ("retc_nz v0.z", "nop", true),
        ("retc_nz cb0[0].x", "nop", false),
        ("if_nz v0.z; ret; endif", "nop", true),
        ("switch cb0[0].x; default; if_nz v0.z; break; endif", "break; endswitch", true),
        ("switch cb0[0].x; default; breakc_nz v0.z; break; endswitch", "nop", false),
        ("discard_nz v0.z", "nop", false),
    ] {
        assert_eq!(has_gradients(before, after, &Options::new()), expected, "{before}");
    }
    let options = Options::new().with_workaround(Workaround::DivergentDerivatives, true);
    assert!(!has_gradients("if_nz v0.z", "endif", &options));
}

#[test]
fn range_reduction_counts_whole_turns() {
    // Any whole number of turns gives the same sine, so no case can tell a wrong count.
    let body = compute("sincos r0.x, null, cb0[0].x; store_raw u0.x, l(0), r0.x");
    let module =
        Module::with(&body, &Options::new().with_workaround(Workaround::ReduceSinCosRange, true));
    let per_turn = f32::from_bits(module.constant(&module.only(Op::FMul).operands[1]));
    assert!((per_turn * std::f32::consts::TAU - 1.0).abs() < 1e-6);
    assert_eq!(Module::new(&body).count(Op::FMul), 0);
}

#[test]
fn precision_is_marked_only_where_the_default_lacks_it() {
    let marks = |flags: &str, stage: &str, options: &Options| {
        let input = if stage == "ps" { "dcl_input_ps linear" } else { "dcl_input" };
        let listing = format!(
            "{stage}_5_0; {flags}; {input} v0.xy; dcl_output o0.xy
             mul [precise(x)] o0.x, v0.x, v0.y; add o0.y, v0.x, v0.y; ret"
        );
        let module = Module::with(&listing, options);
        [Decoration::FPFastMathMode, Decoration::NoContraction].map(|it| module.decorations(it))
    };
    let loose = "dcl_globalFlags refactoringAllowed";
    let new = Options::new();
    assert_eq!(marks(loose, "ps", &new), [1, 0]);
    assert_eq!(marks("nop", "ps", &new), [0, 0]);
    assert_eq!(marks(loose, "vs", &new), [0, 0]);
    let lacking = Options::new().with_features(Features::all().without(Feature::FloatControls2));
    for old in [lacking, Options::new().with_target(Target::Vulkan1_0)] {
        assert_eq!(marks(loose, "ps", &old), [0, 1]);
        assert_eq!(marks("nop", "ps", &old), [0, 2]);
        assert_eq!(marks(loose, "vs", &old), [0, 2]);
    }
}
