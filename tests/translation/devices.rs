//! Described devices, and the limits that modules need of them.

use dxspv::Limit::*;
use dxspv::{
    BindingRule, Device, Driver, ErrorKind, Feature, Features, Limit, Options, PushConstantRule,
    Register, StreamOutput, StreamOutputEntry, Target,
};

use crate::module::{compute, try_translate};

const HIGH_SPACE: &str = "cs_5_1; dcl_uav_raw U0[0:0], space=40; dcl_thread_group 1, 1, 1
    store_raw U0[0].x, l(0), l(1)";

fn small() -> Device {
    Device::from_vulkaninfo(include_str!("../devices/small.json")).unwrap()
}

fn radv() -> Options {
    Options::new().with_device(&"radv".parse().unwrap())
}

fn register(name: &str) -> Register {
    name.parse().unwrap()
}

/// Each limit is listed with this need. A device that just has it takes the shader, and one that
/// has one less refuses it by that name.
#[track_caller]
fn needs(listing: &str, options: &Options, expected: &[(Limit, i64)]) {
    let listed = try_translate(listing, options).unwrap().reflection().limits();
    for &(limit, need) in expected {
        assert!(listed.contains(&(limit, need)), "{limit} of {need} is not in {listed:?}");
        let with = |value| try_translate(listing, &options.clone().with_limit(limit, value));
        with(need).unwrap();
        let error = with(need - need.signum()).map(drop).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::LimitExceeded);
        assert!(error.message().contains(&format!("{limit} of {need}")), "{error}");
    }
}

#[test]
fn vulkaninfo_gives_version_features_limits_and_driver() {
    use Feature::*;
    let device = small();
    assert_eq!((device.target(), device.driver()), (Target::Vulkan1_2, Driver::Radv));
    // `nullDescriptor` lacks its extension, and flushing can't be had for 32 bits alone.
    let features = [TessellationShader, SignedZeroInfNanPreserveFloat32, StencilExport, Float16];
    assert_eq!(device.features(), features.into_iter().collect());
    let limits = [MaxComputeWorkGroupSizeZ, MinTexelGatherOffset, MaxClipDistances];
    assert_eq!(limits.map(|limit| device.limit(limit)), [Some(64), Some(-8), None]);
}

#[test]
fn other_texts_describe_no_device() {
    for text in ["", "==========\nVULKANINFO", "{}", r#"{"capabilities": []}"#] {
        let error = Device::from_vulkaninfo(text).unwrap_err();
        assert!(error.message().contains("vulkaninfo --json"), "{text}: {error}");
    }
}

#[test]
fn a_version_gives_the_newest_target_within_it() {
    let target = |major: u32, minor: u32| Device::new(major << 22 | minor << 12 | 99).target();
    assert_eq!([target(1, 0), target(1, 3)], [Target::Vulkan1_0, Target::Vulkan1_3]);
    assert_eq!([target(1, 4), target(1, 9), target(2, 0)], [Target::Vulkan1_4; 3]);
}

#[test]
fn later_features_are_off_until_they_are_named() {
    assert!(radv().features().contains(Feature::Float16));
    assert!(!Features::all().contains(Feature::Float16));
    assert_eq!(Options::new().features(), Features::all());
    assert_eq!(Options::new().with_target(Target::Vulkan1_4).features(), Features::all());
}

#[test]
fn vulkan_1_4_has_float_controls_2_in_core() {
    let shader = compute("dcl_temps 1; add r0.x, cb0[0].x, cb0[0].y; store_raw u0.x, l(0), r0.x");
    for (target, is_extension) in [(Target::Vulkan1_3, true), (Target::Vulkan1_4, false)] {
        let translation = try_translate(&shader, &Options::new().with_target(target)).unwrap();
        let reflection = translation.reflection();
        assert_eq!(translation.words()[1], 0x0001_0600);
        assert!(reflection.features().contains(Feature::FloatControls2));
        let extensions = reflection.extensions();
        assert_eq!(extensions.contains(&"VK_KHR_shader_float_controls2"), is_extension);
    }
}

#[test]
fn a_device_replaces_the_one_before_and_a_file_goes_over_its_own() {
    let flipped = |options: Options| options.with_flip_y(true);
    assert_eq!(
        flipped(radv()).with_device(&small()),
        flipped(Options::new().with_device(&small()))
    );
    let file = r#"{"target": "vulkan1.1", "limits": {"maxClipDistances": 4}, "driver": "unknown",
        "without_features": ["shaderFloat16"], "device": "radv"}"#;
    let expected = (radv().with_features(radv().features().without(Feature::Float16)))
        .with_target(Target::Vulkan1_1)
        .with_limit(MaxClipDistances, 4)
        .with_driver(Driver::Unknown);
    assert_eq!(Options::from_json(file).unwrap(), expected);
    let file = format!(r#"{{"device": {}}}"#, include_str!("../devices/small.json"));
    assert_eq!(Options::from_json(file).unwrap(), Options::new().with_device(&small()));
}

#[test]
fn a_high_space_needs_its_sets_unless_a_rule_places_it() {
    needs(HIGH_SPACE, &Options::new(), &[(MaxBoundDescriptorSets, 41)]);
    let error = try_translate(HIGH_SPACE, &radv()).map(drop).unwrap_err();
    assert!(error.message().contains("maxBoundDescriptorSets of 41, but the device has 32"));
    let placed = radv().with_binding(BindingRule::new(register("u0:space40"), 2, 0));
    needs(HIGH_SPACE, &placed, &[(MaxBoundDescriptorSets, 3)]);
}

#[test]
fn limits_of_a_compute_shader() {
    let shader = "cs_5_0; dcl_constantbuffer cb0[5], dynamicIndexed
        dcl_constantbuffer cb1[1], immediateIndexed; dcl_uav_raw u0; dcl_uav_raw u1
        dcl_tgsm_raw g0, 256; dcl_temps 1; dcl_thread_group 8, 4, 2
        mov r0.x, cb1[0].x; store_raw g0.x, r0.x, cb0[r0.x].x; sync_g_t
        ld_raw r0.x, l(0), g0.xxxx; store_raw u0.x, l(0), r0.x";
    let options = Options::new().with_push_constants(PushConstantRule::new(register("b1"), 32, 16));
    let expected = [
        (MaxBoundDescriptorSets, 1),
        (MaxPerStageDescriptorUniformBuffers, 1),
        (MaxPerStageDescriptorStorageBuffers, 1),
        (MaxPerStageResources, 2),
        (MaxUniformBufferRange, 80),
        (MaxPushConstantsSize, 48),
        (MaxComputeSharedMemorySize, 256),
        (MaxComputeWorkGroupInvocations, 64),
        (MaxComputeWorkGroupSizeX, 8),
        (MaxComputeWorkGroupSizeY, 4),
        (MaxComputeWorkGroupSizeZ, 2),
    ];
    needs(shader, &options, &expected);
    assert_eq!(try_translate(shader, &options).unwrap().reflection().limits(), expected);
}

#[test]
fn limits_of_a_pixel_shader() {
    let shader = "ps_5_0; dcl_sampler s0, mode_default
        dcl_resource_texture2d (float,float,float,float) t0
        dcl_uav_typed_texture2d (float,float,float,float) u4
        dcl_input_ps linear v5.xy; dcl_output o2.xyzw
        gather4_po o2.xyzw, v5.xyxx, l(-20, 9, 0, 0), t0.xyzw, s0.x
        store_uav_typed u4.xyzw, l(0, 0, 0, 0), l(1.0, 1.0, 1.0, 1.0)";
    let expected = [
        (MaxPerStageDescriptorSamplers, 1),
        (MaxPerStageDescriptorSampledImages, 1),
        (MaxPerStageDescriptorStorageImages, 1),
        // Samplers don't count, and colour attachments do.
        (MaxPerStageResources, 3),
        (MaxFragmentCombinedOutputResources, 2),
        (MaxFragmentInputComponents, 24),
        (MaxFragmentOutputAttachments, 3),
        (MinTexelGatherOffset, -20),
        (MaxTexelGatherOffset, 9),
    ];
    needs(shader, &Options::new(), &expected);
}

#[test]
fn limits_of_vertex_and_geometry_shaders() {
    let vertex = "vs_5_0; dcl_input v6.xyzw; dcl_output_siv o1.xyz, clip_distance
        dcl_output_siv o2.xy, cull_distance; dcl_output o9.x
        mov o1.xyz, v6.xyzx; mov o2.xy, v6.xyxx; mov o9.x, v6.w";
    let expected = [
        (MaxVertexInputAttributes, 7),
        (MaxVertexOutputComponents, 40),
        (MaxClipDistances, 3),
        (MaxCullDistances, 2),
        (MaxCombinedClipAndCullDistances, 5),
    ];
    needs(vertex, &Options::new(), &expected);

    let geometry = "gs_5_0; dcl_input v[1][2].xyzw; dcl_inputprimitive point; dcl_gsinstances 3
        dcl_outputtopology pointlist; dcl_output o0.xyzw; dcl_output o1.xyzw; dcl_maxout 10
        mov o0.xyzw, v[0][2].xyzw; mov o1.xyzw, v[0][2].xyzw; emit";
    let expected = [
        (MaxGeometryShaderInvocations, 3),
        (MaxGeometryInputComponents, 12),
        (MaxGeometryOutputComponents, 8),
        (MaxGeometryOutputVertices, 10),
        (MaxGeometryTotalOutputComponents, 80),
    ];
    needs(geometry, &Options::new(), &expected);
    let entries = [StreamOutputEntry::gap(0, 1), StreamOutputEntry::new(0, "TEXCOORD", 1, 4)];
    let options = Options::new().with_stream_output(StreamOutput::new(entries).with_strides([32]));
    let expected = [
        (MaxTransformFeedbackBufferDataSize, 20),
        (MaxTransformFeedbackStreamDataSize, 20),
        (MaxTransformFeedbackBufferDataStride, 32),
    ];
    needs(geometry, &options, &expected);
}

#[test]
fn patch_constants_lie_within_the_locations_that_the_device_has() {
    let domain = |register: u32| {
        format!(
            "ds_5_0; dcl_input_control_point_count 3; dcl_tessellator_domain domain_tri
             dcl_input vpc{register}.xyzw; dcl_output o0.xyzw; mov o0.xyzw, vpc{register}.xyzw"
        )
    };
    // It has 64 components, and so 16 locations.
    let options = Options::new().with_device(&small());
    let location = |register| {
        let translation = try_translate(&domain(register), &options).unwrap();
        translation.reflection().inputs()[0].location().unwrap()
    };
    assert!(std::collections::BTreeSet::from_iter((0..16).map(location)).into_iter().eq(0..16));
    let error = try_translate(&domain(16), &options).map(drop).unwrap_err();
    assert!(error.message().contains("maxTessellationEvaluationInputComponents"), "{error}");
}
