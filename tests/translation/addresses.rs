//! What reflection says of buffers that go by address, and what can't go that way.

use dxspv::{
    BindingRule, BindingSource, ErrorKind, Feature, HeapLayout, Limit, Options, PushConstantSource,
    Reflection, Register, RootSignature, RootSignatureVersion, Target,
};

const SHADER: &str = "cs_5_1
    dcl_constantbuffer CB0[0:0][2], immediateIndexed, space=0
    dcl_resource_buffer (uint,uint,uint,uint) T0[0:0], space=0
    dcl_resource_raw T1[1:4], space=0
    dcl_uav_raw U0[0:0], space=0
    dcl_temps 1
    dcl_thread_group 1, 1, 1
    ld r0.x, CB0[0][1].xxxx, T0[0].xxxx
    ld_raw r0.x, l(0), T1[r0.x + 1].xxxx
    bufinfo r0.y, U0[0].xxxx
    store_raw U0[0].xy, l(0), r0.xyxx
    ret";

fn register(name: &str) -> Register {
    name.parse().unwrap()
}

fn reflect(options: &Options) -> Result<Reflection, dxspv::Error> {
    dxspv::reflect(&dxspv::assemble(SHADER).unwrap(), options)
}

fn pushed(name: &str, offset: u32) -> BindingRule {
    BindingRule::pushed_address(register(name), offset)
}

#[test]
fn an_address_takes_a_push_constant_and_a_feature_but_no_descriptor() {
    let options = Options::new().with_binding(pushed("b0", 16)).with_binding(pushed("u0", 4));
    let reflection = reflect(&options).unwrap();
    assert!(reflection.features().contains(Feature::BufferDeviceAddress));
    let descriptors = reflection.bindings().iter().map(|it| it.source().to_string());
    assert_eq!(Vec::from_iter(descriptors), ["t0", "t1"]);
    let addresses = reflection.addressed_buffers().iter().map(|it| it.pushed_address());
    assert_eq!(Vec::from_iter(addresses), [Some(16), Some(4)]);
    let parts = reflection.push_constants().iter().map(|it| (it.source(), it.offset(), it.size()));
    let address = |name| PushConstantSource::Address(register(name).into());
    assert_eq!(Vec::from_iter(parts), [(address("u0"), 4, 8), (address("b0"), 16, 8)]);
    assert!(reflection.limits().iter().all(|it| it.0 != Limit::MaxUniformBufferRange));
    assert!(reflection.warnings().any(|it| it.contains("size reads as 0")));

    let buffered = reflect(&options.with_pushed_buffer(3, 4)).unwrap();
    assert_eq!(buffered.push_constant_block(), None);
    assert_eq!(buffered.push_constants(), reflection.push_constants());
    let last = buffered.bindings().last().unwrap();
    assert_eq!(
        (last.source(), last.set(), last.binding(), last.size()),
        (BindingSource::PushedValues, 3, 4, Some(32))
    );
}

#[test]
fn what_can_have_no_address_is_named() {
    let with = |rule| Options::new().with_binding(rule);
    let b0 = with(pushed("b0", 0));
    for (options, kind, text) in [
        (with(pushed("t0", 0)), ErrorKind::InvalidOptions, "t0 can't go by address"),
        (with(pushed("t1", 0).with_count(Some(4))), ErrorKind::InvalidOptions, "address table"),
        (with(pushed("b0", 2)), ErrorKind::InvalidOptions, "offset 2"),
        (b0.clone().with_target(Target::Vulkan1_0), ErrorKind::MissingFeature, "Vulkan 1.1"),
        (
            b0.with_features(Options::new().features()),
            ErrorKind::MissingFeature,
            "bufferDeviceAddress",
        ),
    ] {
        let error = reflect(&options).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(text), "{error}");
    }
}

#[test]
fn a_root_signature_in_heaps_follows_direct3ds_count_of_words() {
    let text = "RootConstants(num32BitConstants=3, b0), UAV(u0), DescriptorTable(SRV(t0), SRV(t1, numDescriptors=4, offset=10))";
    let signature = RootSignature::from_text(text, RootSignatureVersion::V1_1).unwrap();
    assert_eq!(signature.argument_offsets(), [0, 12, 20, 24]);
    let places = |heaps| {
        let reflection =
            reflect(&Options::new().with_root_signature_in_heaps(&signature, heaps)).unwrap();
        assert_eq!(reflection.addressed_buffers()[0].pushed_address(), Some(12));
        let bindings = reflection.bindings().iter();
        Vec::from_iter(bindings.map(|it| (it.binding(), it.first_element(), it.pushed_offset())))
    };
    assert_eq!(places(HeapLayout::new()), [(4, 0, Some(20)), (7, 10, Some(20))]);
    let heaps = HeapLayout::new().with_mutable_descriptors(true).with_offset_table(true);
    assert_eq!(places(heaps), [(2, 0, Some(20)), (2, 10, Some(20)), (0, 0, None)]);
}

#[test]
fn each_way_to_a_buffer_has_a_fingerprint_of_its_own() {
    let (b0, plain) = (register("b0"), BindingRule::new(register("b0"), 0, 0));
    let rules = [
        plain,
        pushed("b0", 0),
        pushed("b0", 8),
        BindingRule::address_table(b0, 0, 0),
        plain.with_offset_table(0, 0),
        plain.with_pushed_offset(0),
        plain.with_short_pushed_offset(0),
    ];
    let features = Options::new().features();
    let fingerprints =
        rules.map(|it| Options::new().with_binding(it).with_features(features).fingerprint());
    assert_eq!(std::collections::BTreeSet::from(fingerprints).len(), rules.len());
}
