//! Modules take the forms that a GPU's compiler likes, and only where those are right. The cases
//! in `corpus/` check their values.

use dxspv::{Feature, Options, Workaround};
use rspirv::spirv::{Capability, Decoration, Op};

use crate::module::{Module, compute};

fn radv() -> Options {
    Options::new().with_device(&"radv".parse().unwrap())
}

/// The module of a shader that stores what `body` leaves in r0.x.
fn stored(body: &str, options: &Options) -> Module {
    Module::with(&compute(&format!("{body}; store_raw u0.x, l(0), r0.x")), options)
}

#[test]
fn a_conversion_is_guarded_unless_its_range_or_the_driver_is_known() {
    let is_guarded = |body, options| stored(body, &options).count(Op::Select) > 0;
    assert!(is_guarded("ftoi r0.x, cb0[0].x", Options::new()));
    assert!(!is_guarded("ftoi r0.x, cb0[0].x", radv()));
    let scaled = "mul_sat r0.x, cb0[0].x, cb0[0].y; mul r0.x, r0.x, l(255.0); ftoi r0.x, r0.x";
    assert!(!is_guarded(scaled, Options::new()));
    // The driver would work this one out on the processor, which doesn't saturate.
    assert!(is_guarded("ftoi r0.x, l(1e20)", radv()));
}

#[test]
fn halves_are_native_only_with_the_modes_that_make_them_exact() {
    let packed = "f32tof16 r0.xy, cb0[0].xyxx; imad r0.x, r0.y, l(0x10000), r0.x";
    let native = stored(packed, &radv());
    assert_eq!(native.count(Op::IMul), 0);
    let needed =
        [Feature::Float16, Feature::DenormPreserveFloat16, Feature::RoundingModeRtzFloat16];
    for feature in needed {
        assert!(native.translation.reflection().features().contains(feature));
        let lacking = radv().with_features(radv().features().without(feature));
        assert_eq!(stored(packed, &lacking).count(Op::FConvert), 0);
    }
    assert!(!stored(packed, &Options::new()).capabilities().contains(&Capability::Float16));
}

#[test]
fn minimum_precision_runs_at_16_bits_only_if_the_host_asks() {
    let listing = "cs_5_0; dcl_globalFlags refactoringAllowed | enableMinimumPrecision
        dcl_constantbuffer cb0[1], immediateIndexed; dcl_uav_raw u0; dcl_thread_group 1, 1, 1
        mul r0.x {min16f}, cb0[0].x, cb0[0].y; rsq r0.x {min16f}, r0.x {min16f}
        mov r0.y, r0.x {min16f}; store_raw u0.x, l(0), r0.y; ret";
    let uses_halves =
        |options| Module::with(listing, &options).capabilities().contains(&Capability::Float16);
    assert!(uses_halves(radv()));
    assert!(!uses_halves(radv().with_workaround(Workaround::FullPrecision, true)));
    assert!(!uses_halves(Options::new()));
}

#[test]
fn a_structure_of_whole_vectors_is_loaded_as_one() {
    let loads = |stride| {
        let body = format!(
            "dcl_resource_structured t0, {stride}; dcl_input vThreadID.x
             ld_structured r0.xyzw, vThreadID.x, l(0), t0.xyzw; store_raw u0.xyzw, l(0), r0.xyzw"
        );
        // One load is the thread's ID.
        Module::new(&compute(&body)).count(Op::Load) - 1
    };
    assert_eq!([16, 24, 20].map(loads), [1, 2, 4]);
}

#[test]
fn a_uav_is_coherent_only_if_a_thread_can_rely_on_another() {
    let coherent = |between| {
        let body = format!("store_raw u0.x, l(4), l(1); {between}; ld_raw r0.x, l(8), u0.xxxx");
        stored(&body, &Options::new()).decorations(Decoration::Coherent)
    };
    assert_eq!(["nop", "sync_g_t", "sync_ugroup_t", "sync_uglobal"].map(coherent), [0, 0, 1, 1]);
}
