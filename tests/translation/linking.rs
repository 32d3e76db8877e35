//! What linking removes, and what it refuses. `corpus/interface` checks what is left on Vulkan.

use std::collections::BTreeSet;

use dxspv::{
    BuiltIn, ComponentType, ErrorKind, Options, Reflection, Shader, SignatureElement, StreamOutput,
    StreamOutputEntry, TessPartitioning, TessPrimitive, Translation, Translator,
};
use rspirv::spirv::Op;

use crate::module::Module;

const PIXEL: &str =
    "ps_5_0; dcl_input_ps linear v1.xyzw; dcl_input_ps linear v2.xyzw; dcl_output o0.x
     mov o0.x, v1.x; ret";
const GEOMETRY: &str = "gs_5_0; dcl_input_siv v[3][0].xyzw, position; dcl_input v[3][1].xyzw
    dcl_input v[3][2].xyzw; dcl_inputprimitive triangle; dcl_outputtopology pointlist
    dcl_output_siv o0.xyzw, position; dcl_output o1.xyzw; dcl_output o2.xyzw; dcl_maxout 1
    mov o0.xyzw, v[0][0].xyzw; mov o1.xyzw, v[0][2].yxzw; mov o2.xyzw, v[0][1].xyzw; emit; ret";
const HULL: &str = "hs_5_0; hs_decls; dcl_input_control_point_count 1
    dcl_output_control_point_count 1; dcl_tessellator_domain domain_tri
    dcl_tessellator_partitioning partitioning_fractional_odd
    dcl_tessellator_output_primitive output_triangle_ccw
    hs_control_point_phase; dcl_input v[1][1].xyzw; dcl_input v[1][2].xyzw; dcl_output o1.xyzw
    dcl_output o2.xyzw; mov o1.xyzw, v[0][1].xyzw; mov o2.xyzw, v[0][2].xyzw; ret";
const DOMAIN: &str = "ds_5_0; dcl_input_control_point_count 1; dcl_tessellator_domain domain_tri
    dcl_input vicp[1][1].xyzw; dcl_input vicp[1][2].xyzw; dcl_output_siv o0.xyzw, position
    dcl_output o1.xyzw; dcl_output o2.xyzw; mov o0.xyzw, l(0, 0, 0, 1.0)
    mov o1.xyzw, vicp[0][1].xyzw; mov o2.xyzw, vicp[0][2].xyzw; ret";

/// The position comes from `v0`, and `body` writes `o1` and `o2`.
fn vertex(body: &str) -> String {
    format!(
        "vs_5_0; dcl_constantbuffer cb0[1], immediateIndexed; dcl_resource_raw t0; dcl_uav_raw u0
         dcl_input v0.xyzw; dcl_input v1.xyzw; dcl_input v2.xyzw; dcl_output_siv o0.xyzw, position
         dcl_output o1.xyzw; dcl_output o2.xyzw; dcl_indexableTemp x0[2], 4; dcl_temps 2
         mov o0.xyzw, v0.xyzw; {body}; ret"
    )
}

/// The inputs and the bindings.
fn uses(reflection: &Reflection) -> String {
    let inputs: BTreeSet<_> = reflection.inputs().iter().map(|it| it.register().unwrap()).collect();
    let inputs = inputs.iter().map(|register| format!("v{register}"));
    let bindings = reflection.bindings().iter().map(|it| it.source().to_string());
    inputs.chain(bindings).collect::<Vec<_>>().join(" ")
}

fn taking_o1_xy() -> Options {
    Options::new().with_next_stage(&[SignatureElement::new("A", 0, 1, 0b11, ComponentType::Float)])
}

fn pipeline(stages: &[(&str, &Options)]) -> Result<Vec<Translation>, dxspv::Error> {
    let shaders: Vec<_> = stages.iter().map(|(listing, _)| shader(listing)).collect();
    let stages: Vec<_> = shaders.iter().zip(stages).map(|(it, stage)| (it, stage.1)).collect();
    Translator::new().translate_pipeline(&stages)
}

fn plain_pipeline(listings: &[&str]) -> Result<Vec<Translation>, dxspv::Error> {
    let options = Options::new();
    pipeline(&listings.iter().map(|&listing| (listing, &options)).collect::<Vec<_>>())
}

fn shader(listing: &str) -> Shader {
    Shader::decode(&dxspv::assemble(listing.replace(';', "\n")).unwrap(), &Options::new()).unwrap()
}

const SUMS_LIGHTS: &str = "mov r0.xyzw, l(0, 0, 0, 0); loop; ige r1.x, r0.w, cb0[0].x
    breakc_nz r1.x; ld_raw r1.x, r0.w, t0.xxxx; mad r0.x, r1.x, v2.x, r0.x; iadd r0.w, r0.w, l(4)
    endloop";

#[test]
fn what_feeds_only_unread_outputs_goes_with_its_inputs_and_bindings() {
    for (body, expected) in [
        ("mov o1.xyzw, v1.xyzw; mul o2.xyzw, v2.xyzw, cb0[0].xyzw", "v0 v1"),
        ("mov r0.xy, v1.xyxx; ld_raw r0.zw, v2.x, t0.xxxy; mov o1.xyzw, r0.xyzw", "v0 v1"),
        ("if_nz cb0[0].x; mov o2.x, v2.x; endif", "v0"),
        ("if_nz cb0[0].x; mov o2.x, v2.x; else; mov o1.x, v1.x; endif", "v0 v1 b0"),
        ("switch cb0[0].x; case l(0); mov o2.x, v2.x; break; default; break; endswitch", "v0"),
        ("switch v1.x; default; breakc_nz cb0[0].x; mov o1.x, l(1); break; endswitch", "v0 v1 b0"),
        (&format!("{SUMS_LIGHTS}; mov o2.x, r0.x"), "v0"),
        (&format!("{SUMS_LIGHTS}; mov o2.x, r0.x; mov o1.x, r0.w"), "v0 b0"),
        (&format!("{SUMS_LIGHTS}; mov o1.x, r0.x"), "v0 v2 b0 t0"),
        ("mov x0[v1.x + 0].x, v2.x; mov o2.x, x0[0].x", "v0"),
        ("mov x0[v1.x + 0].x, v2.x; mov x0[1].y, cb0[0].x; mov o1.x, x0[0].x", "v0 v1 v2"),
        ("call l0; mov o2.x, r0.x; ret; label l0; mov r0.x, cb0[0].x; mov o1.x, v1.x", "v0 v1"),
        ("mov o2.x, v2.x; mov o2.y, cb0[0].x; mov o1.x, o2.x", "v0 v2"),
        ("dcl_indexrange o1.xyzw, 2; mov o[v1.x + 1].x, v2.x", "v0 v1 v2"),
        ("dcl_indexrange o1.xyzw, 2; mov o[v1.x + 1].z, v2.x", "v0"),
        ("if_nz v1.x; imm_atomic_iadd o2.x, u0, l(0), v2.x; endif", "v0 v1 v2 u0"),
        ("dcl_output_siv o3.x, clip_distance; mov o3.x, v2.x", "v0 v2"),
    ] {
        let module = Module::with(&vertex(body), &taking_o1_xy());
        assert_eq!(uses(module.translation.reflection()), expected, "{body}");
    }
    let module = Module::with(&vertex(&format!("{SUMS_LIGHTS}; mov o2.x, r0.x")), &taking_o1_xy());
    assert_eq!(module.count(Op::LoopMerge), 0);
}

#[test]
fn a_chain_too_long_to_follow_stays_whole() {
    let chain: String = (1..40).map(|at| format!("mov r{}.x, r{at}.x; ", at - 1)).collect();
    let body = format!("loop; breakc_nz v1.x; {chain} mov r39.x, v2.x; endloop; mov o1.x, r0.x");
    let module = Module::with(&vertex(&body), &taking_o1_xy());
    assert_eq!(uses(module.translation.reflection()), "v0 v1 v2");
}

#[test]
fn what_stream_output_captures_stays() {
    let entry = StreamOutputEntry::new(0, "TEXCOORD", 2, 1).with_first_component(1);
    let options = taking_o1_xy().with_stream_output(StreamOutput::new([entry]));
    let module = Module::with(&vertex("mov o2.x, v1.x; mov o2.y, v2.x"), &options);
    assert_eq!(uses(module.translation.reflection()), "v0 v2");
}

#[test]
fn a_stream_that_goes_nowhere_is_not_computed() {
    let listing = "gs_5_0; dcl_input v[1][0].x; dcl_input v[1][1].x; dcl_inputprimitive point
        dcl_stream m0; dcl_outputtopology pointlist; dcl_output o0.x
        dcl_stream m1; dcl_outputtopology pointlist; dcl_output o0.x; dcl_maxout 2
        mov o0.x, v[0][0].x; emit_stream m0; mov o0.x, v[0][1].x; emit_stream m1; ret";
    let entry = StreamOutputEntry::new(0, "TEXCOORD", 0, 1).with_stream(1);
    let layout = StreamOutput::new([entry]).with_rasterized_stream(None);
    let module = Module::with(listing, &Options::new().with_stream_output(layout));
    assert_eq!(uses(module.translation.reflection()), "v1");
}

#[test]
fn dual_source_blending_drops_the_code_of_later_targets() {
    let listing = "ps_5_0; dcl_constantbuffer cb0[1], immediateIndexed; dcl_input_ps linear v1.x
        dcl_input_ps linear v2.x; dcl_output o1.x; dcl_output o2.x; dcl_output oDepth
        mov o1.x, v1.x; mov o2.x, cb0[0].x; mov oDepth, v2.x; ret";
    let module = Module::with(listing, &Options::new().with_dual_source_blending(true));
    assert_eq!(uses(module.translation.reflection()), "v1 v2");
}

#[test]
fn a_register_that_only_the_code_has_stays_unless_the_whole_pipeline_is_known() {
    let listing = format!(
        "// Output signature:; // SV_Position 0 xyzw 0 POS float xyzw; //; {}",
        vertex("mov o2.xyzw, v2.xyzw")
    );
    assert_eq!(uses(Module::with(&listing, &taking_o1_xy()).translation.reflection()), "v0 v2");
    let stages = plain_pipeline(&[&listing, PIXEL]).unwrap();
    assert_eq!(uses(stages[0].reflection()), "v0");
    assert!(stages[0].reflection().outputs().iter().all(|it| it.register() != Some(2)));
}

#[test]
fn removal_goes_back_through_all_stages() {
    let vertex = vertex("mov o1.xyzw, v1.xyzw; mov o2.xzw, cb0[0].xxzw; mov o2.y, v2.x");
    let stages = plain_pipeline(&[PIXEL, DOMAIN, &vertex, GEOMETRY, HULL]).unwrap();
    let all: Vec<_> = stages.iter().map(|it| uses(it.reflection())).collect();
    assert_eq!(all, ["v1", "v2", "v0 v2", "v0 v2", "v2"]);
    // Without a pixel shader, only the position is left.
    assert_eq!(uses(plain_pipeline(&[&vertex, GEOMETRY]).unwrap()[0].reflection()), "v0");
}

#[test]
fn the_domain_shader_gets_the_tessellators_state() {
    let stale = Options::new().with_tessellator(TessPartitioning::Integer, TessPrimitive::Point);
    let stages = pipeline(&[(&vertex("nop"), &stale), (HULL, &stale), (DOMAIN, &stale)]).unwrap();
    let modes = |words: &[u32]| {
        let module = dxspv::unstable::ParsedModule::parse(words).unwrap().instructions;
        let modes = module.iter().filter(|it| it.class.opcode == Op::ExecutionMode);
        modes.map(|it| format!("{:?}", it.operands[1])).collect::<String>()
    };
    let domain = modes(stages[2].words());
    assert!(domain.contains("SpacingFractionalOdd") && !domain.contains("PointMode"), "{domain}");
}

#[test]
fn only_the_last_stage_before_the_rasterizer_flips_sizes_and_captures() {
    let captures = StreamOutput::new([StreamOutputEntry::new(0, "TEXCOORD", 1, 4)]);
    let (plain, vertex) = (Options::new(), vertex("nop"));
    let state = plain.clone().with_flip_y(true).with_point_size(true).with_stream_output(captures);
    let stages = pipeline(&[(&vertex, &state), (GEOMETRY, &plain), (PIXEL, &plain)]).unwrap();
    assert_eq!(
        stages,
        pipeline(&[(&vertex, &state), (GEOMETRY, &state), (PIXEL, &state)]).unwrap()
    );
    for (stage, expected) in stages.iter().zip([false, true, false]) {
        let outputs = stage.reflection().outputs();
        assert_eq!(outputs.iter().any(|it| it.capture().is_some()), expected);
        assert_eq!(outputs.iter().any(|it| it.built_in() == Some(BuiltIn::PointSize)), expected);
    }
    let unflipped = state.with_flip_y(false);
    let others = pipeline(&[(&vertex, &unflipped), (GEOMETRY, &plain), (PIXEL, &plain)]).unwrap();
    assert!(stages[0] == others[0] && stages[1] != others[1] && stages[2] == others[2]);
}

#[test]
fn shaders_that_make_no_pipeline_are_refused() {
    let (vertex, compute) = (&*vertex("nop"), "cs_5_0; dcl_thread_group 1, 1, 1; ret");
    assert_eq!(plain_pipeline(&[compute]).unwrap().len(), 1);
    for (listings, text) in [
        (&[][..], "no vertex shader"),
        (&[PIXEL], "no vertex shader"),
        (&[vertex, PIXEL, PIXEL], "two pixel shaders"),
        (&[vertex, compute], "compute shader"),
        (&[vertex, HULL], "both a hull and a domain"),
        (&[vertex, HULL, &DOMAIN.replace("domain_tri", "domain_quad")], "tessellator domain"),
        (&[vertex, HULL, &DOMAIN.replace("count 1", "count 2")], "more control points"),
        (&[vertex, HULL, &DOMAIN.replace("l(0, 0, 0, 1.0)", "vpc5.xyzw")], "vpc5"),
        (&[vertex, &HULL.replace("triangle_ccw", "point"), DOMAIN, GEOMETRY], "other primitives"),
    ] {
        let error = plain_pipeline(listings).unwrap_err();
        assert!(
            error.kind() == ErrorKind::InvalidOptions && error.message().contains(text),
            "{error}"
        );
    }
    let capturing = |index| {
        let entry = StreamOutputEntry::new(0, "TEXCOORD", index, 1);
        Options::new().with_stream_output(StreamOutput::new([entry]))
    };
    let error = pipeline(&[(vertex, &capturing(1)), (PIXEL, &capturing(2))]).unwrap_err();
    assert!(error.message().contains("differ in their stream output"), "{error}");
    let error = pipeline(&[(vertex, &capturing(9))]).unwrap_err();
    assert!(error.message().starts_with("vertex shader: "), "{error}");
}
