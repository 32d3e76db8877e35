//! Rules of Vulkan that real drivers hold a module to, and that running it on one device can't show.

use dxspv::{BuiltIn, ComponentType, ErrorKind, Feature, Features, Options, Target};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, Decoration, ExecutionMode, FPFastMathMode, Op};

use crate::module::{Module, compute, try_translate};

fn json(text: &str) -> Options {
    Options::from_json(text).unwrap()
}

fn without(features: &[Feature]) -> Options {
    Options::new().with_features(features.iter().copied().fold(Features::all(), Features::without))
}

impl Module {
    fn needs(&self, feature: Feature) -> bool {
        self.translation.reflection().features().contains(feature)
    }

    fn mode(&self, mode: ExecutionMode) -> Option<&[Operand]> {
        let mut all = self.all(Op::ExecutionMode).into_iter().chain(self.all(Op::ExecutionModeId));
        all.find(|it| it.operands[1] == Operand::ExecutionMode(mode)).map(|it| &it.operands[2..])
    }
}

#[test]
fn no_add_may_fuse_with_a_precise_product() {
    let may_contract = |precise: &str| {
        let module = Module::new(&compute(&format!(
            "mul {precise} r0.x, cb0[0].x, cb0[0].y; mov r0.y, -r0.x; add r0.x, r0.y, cb0[0].z
             store_raw u0.x, l(0), r0.x"
        )));
        let flags = module.constant(&module.mode(ExecutionMode::FPFastMathDefault).unwrap()[1]);
        flags & FPFastMathMode::ALLOW_CONTRACT.bits() != 0
    };
    assert!(may_contract(""));
    assert!(!may_contract("[precise(x)]"));
}

#[test]
fn float_controls_2_is_used_only_in_widths_that_keep_special_values() {
    use Feature::*;
    let floats = compute("add r0.x, cb0[0].x, l(1.0); store_raw u0.x, l(0), r0.x");
    let doubles = compute("dadd r0.xy, cb0[0].xyxy, cb0[0].zwzw; store_raw u0.xy, l(0), r0.xyxx");
    let widths = [SignedZeroInfNanPreserveFloat32, SignedZeroInfNanPreserveFloat64];
    let used = |listing: &str, missing: &[Feature]| {
        let module = Module::with(listing, &without(missing));
        let has_defaults = module.mode(ExecutionMode::FPFastMathDefault).is_some();
        assert_eq!(module.needs(FloatControls2), has_defaults);
        assert_ne!(module.mode(ExecutionMode::SignedZeroInfNanPreserve).is_some(), has_defaults);
        (has_defaults, widths.map(|width| module.needs(width)))
    };
    assert_eq!(used(&floats, &widths[1..]), (true, [true, false]));
    assert_eq!(used(&doubles, &[]), (true, [true, true]));
    assert_eq!(used(&doubles, &widths[..1]), (false, [false, true]));
    assert_eq!(used(&doubles, &widths[1..]), (false, [true, false]));
}

#[test]
fn vulkan_1_3_takes_images_without_a_format_on_any_device() {
    let listing = "// Note: shader requires additional functionality:
        //       Typed UAV Load Additional Formats
        cs_5_0; dcl_uav_typed_texture2d (unorm,unorm,unorm,unorm) u0; dcl_thread_group 1, 1, 1
        ld_uav_typed r0.xyzw, l(0), u0.xyzw; store_uav_typed u0.xyzw, l(1), r0.xyzw";
    let both = [Feature::StorageImageReadWithoutFormat, Feature::StorageImageWriteWithoutFormat];
    let module = Module::with(listing, &without(&both));
    assert!(module.capabilities().contains(&Capability::StorageImageReadWithoutFormat));
    assert_eq!(both.map(|feature| module.needs(feature)), [false; 2]);
    assert_eq!(both.map(|feature| Module::new(listing).needs(feature)), [true; 2]);
    let older = try_translate(listing, &without(&both).with_target(Target::Vulkan1_2));
    assert_eq!(older.unwrap_err().kind(), ErrorKind::MissingFeature);
}

#[test]
fn every_offset_of_a_gather_is_reported() {
    let range = |gather: &str| {
        let listing = format!(
            "ps_5_0; dcl_sampler s0, mode_default; dcl_resource_texture2d (float) t0
             dcl_output o0.xyzw; {gather}, t0.xyzw, s0.x"
        );
        Module::new(&listing).translation.reflection().gather_offset_range()
    };
    assert_eq!(range("gather4 o0.xyzw, l(0.5)"), None);
    assert_eq!(range("gather4_aoffimmi(-8,7,0) o0.xyzw, l(0.5)"), Some((-8, 7)));
    assert_eq!(range("gather4_po o0.xyzw, l(0.5), l(3, 63, 9, 9)"), Some((-1, 3)));
}

#[test]
fn a_pixel_shader_reads_primitive_and_layer_without_geometry_shaders() {
    use {Capability as C, Feature::*};
    let primitive = "ps_5_0; dcl_input_ps_sgv constant v1.x, primitive_id; utof o0.x, v1.x";
    let layer = "ps_5_0; dcl_input_ps_siv constant v1.x, rendertarget_array_index; utof o0.x, v1.x";
    for (listing, target, feature, capability) in [
        (primitive, Target::Vulkan1_3, TessellationShader, C::Tessellation),
        (
            "ps_5_0; dcl_input vPrim; utof o0.x, vPrim",
            Target::Vulkan1_0,
            TessellationShader,
            C::Tessellation,
        ),
        (layer, Target::Vulkan1_2, OutputLayer, C::ShaderLayer),
        (layer, Target::Vulkan1_1, OutputLayer, C::ShaderViewportIndexLayerEXT),
    ] {
        let module = Module::with(listing, &without(&[GeometryShader]).with_target(target));
        assert!(module.needs(feature) && module.capabilities().contains(&capability), "{listing}");
        assert!(!module.capabilities().contains(&C::Geometry));
        assert!(!Module::new(listing).needs(feature));
        let error = try_translate(listing, &without(&[GeometryShader, feature])).unwrap_err();
        assert!(error.message().contains("geometryShader"), "{error}");
    }
}

#[test]
fn reflection_says_when_alpha_to_coverage_must_be_off() {
    let masked = Module::new("ps_5_0; dcl_output oMask; mov oMask, l(1)").translation;
    assert!(masked.reflection().disables_alpha_to_coverage());
    assert!(masked.reflection().to_json().contains("\"disables_alpha_to_coverage\": true"));
    let reading = Module::new("ps_5_0; dcl_input vCoverage; mov o0.x, vCoverage").translation;
    assert!(!reading.reflection().disables_alpha_to_coverage());
}

const PUSHED: &str = r#"{"push_constants": [{"register": "b0", "offset": 16, "size": 64}]}"#;

#[test]
fn an_aligned_vector_of_push_constants_is_one_load() {
    let listing = "ps_5_0; dcl_constantbuffer cb0[2], immediateIndexed; mov o0.xyzw, cb0[1].xyzw";
    let code = Module::with(listing, &json(PUSHED)).code();
    assert_eq!(code, [Op::AccessChain, Op::Load, Op::Bitcast, Op::Store]);
}

#[test]
fn push_constants_are_indexed_only_by_what_all_invocations_share() {
    let has_dynamic_index = |index: &str| {
        let listing = format!(
            "vs_5_0; dcl_constantbuffer cb0[4], dynamicIndexed; dcl_input_sgv v0.x, vertex_id
             mov r0.x, {index}; mov o0.xyzw, cb0[r0.x + 0].xyzw"
        );
        let module = Module::with(&listing, &json(PUSHED));
        let mut indices = module.all(Op::AccessChain).into_iter().flat_map(|it| &it.operands[1..]);
        indices.any(|index| module.definition(index).class.opcode != Op::Constant)
    };
    assert!(has_dynamic_index("cb0[0].x"));
    assert!(!has_dynamic_index("v0.x"));
}

#[test]
fn both_blend_sources_follow_target_0() {
    let options = json(
        r#"{"dual_source_blending": true, "output_swizzles": {"0": "wzyx"},
            "output_types": {"0": "uint", "1": "int"}}"#,
    );
    let listing = "ps_5_0; mov o0.xyz, l(1, 2, 3, 0); mov o1.xyz, l(5, 6, 7, 0)";
    let module = Module::with(listing, &options);
    for output in module.translation.reflection().outputs() {
        assert_eq!((output.components(), output.component_type()), (4, ComponentType::Uint));
    }
    let second = &module.definition(&module.all(Op::Store)[1].operands[1]).operands;
    assert_eq!(second.iter().map(|part| module.constant(part)).collect::<Vec<_>>(), [0, 7, 6, 5]);
}

/// A geometry shader with so many whole registers in each of two streams, the first a position.
fn two_streams(registers: usize) -> String {
    let outputs: String = (1..registers).map(|at| format!("dcl_output o{at}.xyzw;")).collect();
    let stream =
        format!("dcl_outputtopology pointlist; dcl_output_siv o0.xyzw, position; {outputs}");
    format!(
        "gs_5_0; dcl_inputprimitive point; dcl_stream m0; {stream} dcl_stream m1; {stream}
         dcl_maxout 2; emit_stream m0; emit_stream m1"
    )
}

#[test]
fn outputs_stay_within_32_locations() {
    let listing = two_streams(20);
    let highest = |options: &Options| {
        let translation = try_translate(&listing, options)?;
        Ok(translation.reflection().outputs().iter().filter_map(|it| it.location()).max())
    };
    assert_eq!(highest(&Options::new()), Ok::<_, dxspv::Error>(Some(19)));
    let shader = dxspv::Shader::decode(
        &dxspv::assemble(listing.replace(';', "\n")).unwrap(),
        &Options::new(),
    );
    let capture = |components| {
        let second =
            shader.as_ref().unwrap().output_signature().iter().filter(|it| it.stream() == 1);
        dxspv::StreamOutput::new(second.map(|it| {
            dxspv::StreamOutputEntry::new(0, it.semantic(), it.semantic_index(), components)
                .with_stream(1)
        }))
    };
    // Twenty halves share ten of the thirteen free locations, and twenty vectors don't fit.
    assert_eq!(highest(&Options::new().with_stream_output(capture(2))), Ok(Some(28)));
    let error = highest(&Options::new().with_stream_output(capture(4))).unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.message().contains("32 locations"));
    let unrasterized = capture(4).with_rasterized_stream(None);
    assert_eq!(highest(&Options::new().with_stream_output(unrasterized)), Ok(Some(19)));
}

#[test]
fn a_geometry_shader_stays_within_1024_components() {
    let vertices = |body: &str, options: &str| {
        let listing = format!(
            "gs_4_0; dcl_inputprimitive point; dcl_outputtopology linestrip; dcl_maxout 128
             dcl_output_siv o0.xyzw, position; dcl_output o1.xyzw; {body}"
        );
        let module = Module::with(&listing, &json(options));
        let count = module.mode(ExecutionMode::OutputVertices).unwrap()[0].unwrap_literal_bit32();
        let reflection = module.translation.reflection();
        assert!(count * reflection.outputs().iter().map(|it| it.components()).sum::<u32>() <= 1024);
        (count, reflection.warnings().count())
    };
    let copy = r#"{"stream_output": {"entries": [{"semantic": "SV_Position", "components": 3}]}}"#;
    assert_eq!(vertices("emit; emit", "{}"), (128, 0));
    assert_eq!(vertices("emit; emit", copy), (2, 0));
    assert_eq!(vertices("loop; emit; endloop", r#"{"point_size": true}"#), (128, 0));
    assert_eq!(vertices("loop; emit; endloop", copy), (1024 / 11, 1));
}

#[test]
fn every_vertex_has_a_point_size_whatever_is_rasterized() {
    for stream in ["0", "1", "\"none\""] {
        let layout = format!(r#"{{"entries": [], "rasterized_stream": {stream}}}"#);
        let options = json(&format!(r#"{{"point_size": true, "stream_output": {layout}}}"#));
        let module = Module::with(&two_streams(1), &options);
        let is_point_size = Operand::BuiltIn(rspirv::spirv::BuiltIn::PointSize);
        let decorations = module.all(Op::Decorate);
        let variable = decorations.iter().find(|it| it.operands.last() == Some(&is_point_size));
        let variable = &variable.unwrap().operands[0];
        assert_eq!(
            module.all(Op::Store).iter().filter(|it| it.operands[0] == *variable).count(),
            2
        );
        let outputs = module.translation.reflection().outputs();
        assert!(outputs.iter().any(|it| it.built_in() == Some(BuiltIn::PointSize)));
        assert_eq!(module.decorations(Decoration::Stream) > 0, stream == "1");
    }
}
