//! The one `VkPushConstantRange` that hosts are given. `tests/cases` runs such layouts on Vulkan.

use dxspv::{
    BindingRule, HostValue, Options, PushConstantBlock, PushConstantRule, PushConstantSource,
    Reflection, Register, RootSignature, RootSignatureVersion,
};

const VERTEX: u32 = 0x1;
const FRAGMENT: u32 = 0x10;
const COMPUTE: u32 = 0x20;
const ALL: u32 = 0x3f;

const ADDS_B0_AND_B2: &str = "cs_5_0
    dcl_constantbuffer cb0[1], immediateIndexed
    dcl_constantbuffer cb2[1], immediateIndexed
    dcl_uav_raw u0
    dcl_temps 1
    dcl_thread_group 1, 1, 1
    iadd r0.x, cb0[0].x, cb2[0].x
    store_raw u0.x, l(0), r0.x";

fn register(name: &str) -> Register {
    name.parse().unwrap()
}

fn signature(text: &str) -> RootSignature {
    RootSignature::from_text(text, RootSignatureVersion::V1_1).unwrap()
}

fn reflect(listing: &str, options: &Options) -> Reflection {
    dxspv::reflect(&dxspv::assemble(listing).unwrap(), options).unwrap()
}

/// The stage flags, offset and size.
fn range(block: Option<PushConstantBlock>) -> Option<(u32, u32, u32)> {
    block.map(|block| (block.stage_flags(), block.offset(), block.size()))
}

#[test]
fn a_stage_has_one_block_around_its_parts() {
    let signature = signature(
        "RootConstants(num32BitConstants=4, b0), RootConstants(num32BitConstants=4, b1),
         RootConstants(num32BitConstants=4, b2), UAV(u0)",
    );
    let options = Options::new().with_root_signature(&signature);
    let reflection = reflect(ADDS_B0_AND_B2, &options);
    assert_eq!(range(reflection.push_constant_block()), Some((COMPUTE, 0, 48)));
    assert_eq!(range(signature.push_constant_block(&options)), Some((ALL, 0, 48)));
    let parts = reflection.push_constants().iter().map(|it| (it.source(), it.offset(), it.size()));
    let buffer = |name| PushConstantSource::ConstantBuffer(register(name));
    assert_eq!(Vec::from_iter(parts), [(buffer("b0"), 0, 16), (buffer("b2"), 32, 16)]);
    #[cfg(feature = "json")]
    {
        let json: String = reflection.to_json().split_whitespace().collect();
        assert!(json.contains(r#""push_constant_block":{"offset":0,"size":48}"#), "{json}");
    }
}

#[test]
fn parts_may_overlap_or_be_empty() {
    let block = |b0: [u32; 2], b2: [u32; 2]| {
        let options = Options::new()
            .with_push_constants(PushConstantRule::new(register("b0"), b0[0], b0[1]))
            .with_push_constants(PushConstantRule::new(register("b2"), b2[0], b2[1]));
        range(reflect(ADDS_B0_AND_B2, &options).push_constant_block())
    };
    assert_eq!(block([16, 64], [32, 8]), Some((COMPUTE, 16, 64)));
    assert_eq!(block([0, 0], [32, 8]), Some((COMPUTE, 32, 8)));
    assert_eq!(block([0, 0], [32, 0]), None);
}

#[test]
fn stages_join_their_blocks() {
    let block = |stage: &str, offset| {
        let listing = format!(
            "{stage}_5_0
             dcl_constantbuffer cb0[1], immediateIndexed
             dcl_output o0.xyzw
             mov o0.xyzw, cb0[0].xyzw"
        );
        let rule = PushConstantRule::new(register("b0"), offset, 16);
        reflect(&listing, &Options::new().with_push_constants(rule)).push_constant_block().unwrap()
    };
    let joined = block("vs", 48).join(block("ps", 16));
    assert_eq!(range(Some(joined)), Some((VERTEX | FRAGMENT, 16, 48)));
}

#[test]
fn a_root_signature_has_one_block_that_is_never_empty() {
    let block = |text: &str| range(signature(text).push_constant_block(&Options::new()));
    let constants = |register, words, visibility| {
        format!(
            "RootConstants({register}, num32BitConstants={words},
                 visibility=SHADER_VISIBILITY_{visibility}),"
        )
    };
    let interleaved =
        constants("b0", 4, "VERTEX") + &constants("b0", 2, "PIXEL") + &constants("b1", 1, "VERTEX");
    assert_eq!(block(&interleaved), Some((VERTEX | FRAGMENT, 0, 28)));
    // The application may still set the constants that no stage sees.
    let denied = "RootFlags(DENY_VERTEX_SHADER_ROOT_ACCESS),";
    assert_eq!(block(&format!("{denied}{interleaved}")), Some((FRAGMENT, 0, 28)));
    assert_eq!(block(&format!("{denied}{}", constants("b0", 4, "VERTEX"))), None);
    assert_eq!(block(&constants("b0", 0, "ALL")), None);
    assert_eq!(block("CBV(b0)"), None);
}

#[test]
fn a_root_signatures_block_spans_what_the_options_push() {
    let signature =
        signature("RootConstants(b0, num32BitConstants=4, visibility=SHADER_VISIBILITY_VERTEX)");
    let block = |options: Options| {
        range(signature.push_constant_block(&options.with_root_signature(&signature)))
    };
    assert_eq!(block(Options::new()), Some((VERTEX, 0, 16)));
    let samples = Options::new().with_rasterizer_samples(HostValue::PushConstant(16));
    assert_eq!(block(samples), Some((ALL, 0, 20)));
    let words = HostValue::PushConstant(16).consecutive();
    assert_eq!(block(Options::new().with_sample_positions(Some(words))), Some((ALL, 0, 32)));
    assert_eq!(block(Options::new().with_clip_planes(&[words])), Some((ALL, 0, 32)));
    let heap = BindingRule::new(register("t0"), 1, 0).with_pushed_offset(24);
    assert_eq!(block(Options::new().with_binding(heap)), Some((ALL, 0, 28)));
    let own = PushConstantRule::new(register("b9"), 32, 8).with_stage(dxspv::Stage::Pixel);
    assert_eq!(block(Options::new().with_push_constants(own)), Some((VERTEX | FRAGMENT, 0, 40)));
}
