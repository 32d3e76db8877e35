//! Bindings, names and the other things that a host builds on.

use dxspv::{BindingLayout, BindingShifts, Options, RegisterClass, Target};
use rspirv::spirv::Op;

use crate::module::{Module, compute};

const TWO_PAIRS: &str = "ps_5_1; dcl_constantbuffer CB0[2:2][1], immediateIndexed, space=0
    dcl_sampler S0[1:2], mode_default, space=0
    dcl_resource_texture2d (float,float,float,float) T0[3:3], space=5
    dcl_uav_structured U0[4:4], 4, space=0; dcl_output o0.xyzw
    sample r0.xyzw, CB0[2][0].xyxx, T0[3].xyzw, S0[2]; sample o0.xyzw, r0.xyxx, T0[3].xyzw, S0[1]
    imm_atomic_alloc r0.x, U0[4]; store_structured U0[4].x, r0.x, l(0), l(1); ret";

fn places(listing: &str, options: &Options) -> Vec<String> {
    let module = Module::with(listing, options);
    let bindings = module.translation.reflection().bindings().iter();
    bindings.map(|it| format!("{} {}/{}", it.source(), it.set(), it.binding())).collect()
}

#[test]
fn the_default_binding_is_48_times_the_register_plus_8_times_the_stage_plus_the_kind() {
    let options = Options::new();
    assert_eq!(
        places(TWO_PAIRS, &options),
        ["b2 0/96", "s1 0/49", "t3:space5 5/146", "u4.counter 0/196", "u4 0/195"]
    );
    assert_eq!(
        places(&compute("store_raw u0.x, l(0), cb0[0].x"), &options),
        ["b0 0/40", "u0 0/43"]
    );
    let combined = places(TWO_PAIRS, &options.with_combined_samplers(true));
    assert_eq!(combined[3..], ["t3:space5+s1 5/5", "t3:space5+s2 5/53"]);
}

#[test]
fn shifts_add_to_the_register() {
    let shifts = BindingShifts::new()
        .with_class(RegisterClass::Resource, 10)
        .with_class(RegisterClass::Uav, 20);
    let options = Options::new().with_layout(BindingLayout::Shifted(shifts.with_counters(30)));
    assert_eq!(
        places(TWO_PAIRS, &options),
        ["b2 0/2", "s1 0/1", "t3:space5 5/13", "u4.counter 0/34", "u4 0/24"]
    );
}

#[test]
fn a_pair_that_is_indexed_at_run_time_stays_separate() {
    let listing = TWO_PAIRS.replace("S0[1]", "S0[r0.x + 1]");
    let module = Module::with(&listing, &Options::new().with_combined_samplers(true));
    let bindings = module.translation.reflection().bindings().iter();
    let kinds: Vec<_> = bindings
        .map(|it| (it.descriptor_type().name(), it.has_use(dxspv::Use::DynamicIndex)))
        .collect();
    assert_eq!(kinds[1..3], [("sampler", true), ("sampled_image", false)]);
    assert_eq!(kinds[5..], [("combined_image_sampler", false)]);
    assert_eq!(module.count(Op::SampledImage), 1);
}

#[test]
fn each_target_gets_its_spirv_version() {
    use Target::*;
    let version =
        |target| Module::with("ps_4_0", &Options::new().with_target(target)).translation.words()[1];
    assert_eq!(
        [Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3].map(version),
        [0x10000, 0x10300, 0x10500, 0x10600]
    );
}

#[test]
fn names_are_optional() {
    let listing = include_str!("../../corpus/listings/textured.asm");
    let names = |options: &Options| -> Vec<String> {
        let module = Module::with(listing, options);
        module
            .all(Op::Name)
            .iter()
            .map(|it| it.operands[1].unwrap_literal_string().to_owned())
            .collect()
    };
    assert_eq!(names(&Options::new()), [""; 0]);
    let named = names(&Options::new().with_debug_names(true));
    assert!(
        ["main", "TEXCOORD1", "SV_Target0"].iter().all(|name| named.iter().any(|it| it == name)),
        "{named:?}"
    );
}

#[test]
fn a_literal_past_the_end_of_its_range_lengthens_the_array() {
    let module = Module::new(&TWO_PAIRS.replace("S0[2]", "S0[4]"));
    assert_eq!(module.translation.reflection().bindings()[1].descriptor_count(), Some(4));
}

#[test]
fn what_has_no_equivalent_is_warned_of() {
    let warnings = |listing: &str| {
        Module::new(listing).translation.reflection().warnings().collect::<Vec<_>>().join("\n")
    };
    assert_eq!(warnings(TWO_PAIRS), "");
    assert!(warnings("ps_5_0; abort; ret").contains("abort"));
    assert!(warnings("ps_5_0; printf \"x\"; ret").contains("printf"));
    assert!(warnings(&TWO_PAIRS.replace("ps_5_1", "vs_5_1")).contains("mip level 0"));
    let gather = "gather4_c o0.xyzw, r0.xyxx, T0[3].xyzw, S0[1].y, l(0.5)";
    assert!(
        warnings(&TWO_PAIRS.replace("sample o0.xyzw, r0.xyxx, T0[3].xyzw, S0[1]", gather))
            .contains("compares red")
    );
}

#[test]
fn the_fingerprint_tells_options_apart_and_stays_the_same() {
    // MD5 of nothing, and of "target", a 0xff byte, and the target's number.
    let hex = |options: Options| format!("{:032x}", u128::from_be_bytes(options.fingerprint()));
    assert_eq!(hex(Options::new().with_ignore_checksum(true)), "d41d8cd98f00b204e9800998ecf8427e");
    assert_eq!(
        hex(Options::new().with_target(Target::Vulkan1_1)),
        "6cfa5e623c45d191e861a6875e7e2982"
    );
    assert_ne!(hex(Options::new().with_flip_y(true)), hex(Options::new().with_point_size(true)));
}
