//! Where a discard ends its pixel. `corpus/pixel` checks what the neighbours then get.

use dxspv::{Feature, Options, Workaround};
use rspirv::spirv::Op;

use crate::module::Module;

const DISCARD: &str = "discard_nz v1.z";
const SAMPLE: &str = "sample r0.xyzw, r0.xyxx, t0.xyzw, s0";
const HOISTED: &str = "sample r1.xyzw, v1.xyxx, t0.xyzw, s0; add r0.xyzw, r0.xyzw, r1.xyzw";

/// In `body`, `D` discards, `S` samples at a temp, and `H` at an input.
fn module(body: &str, options: &Options) -> Module {
    let (main, subroutines) = body.split_once('|').unwrap_or((body, ""));
    let code = format!("mov r0.xyzw, v1.xyzw; {main}; mov o0.xyzw, r0.xyzw; ret; {subroutines}");
    let code = code.replace('D', DISCARD).replace('S', SAMPLE).replace('H', HOISTED);
    let declarations = "ps_5_0; dcl_constantbuffer cb0[1], immediateIndexed
        dcl_sampler s0, mode_default; dcl_resource_texture2d (float,float,float,float) t0
        dcl_uav_raw_rov u1; dcl_input_ps linear v1.xyzw; dcl_output o0.xyzw; dcl_temps 2";
    Module::with(&format!("{declarations}; {code}"), options)
}

fn without_demotion() -> Options {
    let features = Options::new().features().without(Feature::DemoteToHelperInvocation);
    Options::new().with_features(features)
}

/// Whether the module notes a discard for later, which is its only use of `true`.
fn waits(body: &str, options: &Options) -> bool {
    let module = module(body, options);
    assert!(module.count(Op::Kill) > 0, "{body}");
    module.count(Op::ConstantTrue) > 0
}

#[test]
fn without_demotion_a_pixel_waits_only_if_a_derivative_or_an_interlock_can_follow() {
    for (body, expected) in [
        ("S; D", false),
        ("D; S", true),
        ("D; H", true),
        ("D; eval_snapped r0.x, v1.x, l(1, 1, 0, 0)", true),
        ("D; sample r1.xyzw, r0.xyxx, t0.xyzw, s0", false),
        ("if_nz cb0[0].x; D; else; S; endif", false),
        ("if_nz cb0[0].x; D; endif; S", true),
        ("D; if_nz cb0[0].x; nop; else; S; endif", true),
        ("if_nz cb0[0].x; D; ret; endif; S", false),
        ("if_nz cb0[0].x; D; retc_nz v1.w; endif; S", true),
        ("switch cb0[0].x; case l(0); D; break; default; S; break; endswitch", false),
        ("switch cb0[0].x; case l(0); D; default; S; break; endswitch", true),
        ("switch cb0[0].x; case l(0); D; break; default; break; endswitch; S", true),
        ("S; loop; D; breakc_nz r0.x; endloop", false),
        ("loop; S; D; breakc_nz r0.x; endloop", true),
        ("loop; S; loop; D; break; endloop; breakc_nz r0.x; endloop", true),
        ("loop; H; D; breakc_nz r0.x; endloop", false),
        ("call l0; D | label l0; S; ret", false),
        ("D; call l0 | label l0; S; ret", true),
        ("S; call l0 | label l0; D; ret", false),
        ("call l0; S | label l0; D; ret", true),
        ("call l0; call l0 | label l0; S; D; ret", true),
        ("call l0 | label l1; D; ret; label l0; call l1; S; ret", true),
        ("store_raw u1.x, l(0), l(1); D", false),
        ("D; store_raw u1.x, l(0), l(1)", true),
        ("if_nz v1.w; store_raw u1.x, l(0), l(1); D; endif", true),
        ("retc_nz v1.w; store_raw u1.x, l(0), l(1); D", true),
    ] {
        assert_eq!(waits(body, &without_demotion()), expected, "{body}");
    }
}

#[test]
fn a_derivative_counts_unless_it_really_is_hoisted() {
    let body = "loop; H; D; breakc_nz r0.x; endloop";
    let code = module(body, &without_demotion()).code();
    let at = |op| code.iter().position(|&it| it == op).unwrap();
    assert!(at(Op::DPdx) < at(Op::LoopMerge) && !code.contains(&Op::ImageSampleImplicitLod));
    let options = without_demotion().with_workaround(Workaround::DivergentDerivatives, true);
    assert!(waits(body, &options));
}

#[test]
fn a_pixel_that_waits_ends_after_the_last_derivative() {
    let code = module("D; S; sqrt r0.x, r0.x", &without_demotion()).code();
    let marks = [Op::ImageSampleImplicitLod, Op::Kill, Op::ExtInst];
    assert!(code.iter().filter(|op| marks.contains(op)).eq(&marks), "{code:?}");
    assert!(!code.contains(&Op::FunctionCall));
}

#[test]
fn with_demotion_a_pixel_that_nothing_needs_enters_no_loop() {
    for (body, kills) in [
        ("S; D", false),
        ("loop; breakc_nz r0.x; endloop; D", false),
        ("S; loop; D; breakc_nz r0.x; endloop", true),
        ("D; loop; breakc_nz r0.x; endloop", true),
        ("loop; D; breakc_nz r0.x; endloop; S", false),
        ("loop; call l0; breakc_nz r0.x; endloop | label l0; D; ret", true),
    ] {
        let module = module(body, &Options::new());
        let counts = [Op::Kill, Op::DemoteToHelperInvocation].map(|op| module.count(op));
        assert_eq!(counts, [usize::from(kills), usize::from(!kills)], "{body}");
    }
}
