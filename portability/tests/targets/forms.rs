//! What the translated text must say, and what the host must be told.

use dxspv::{ErrorKind, ImageDim, ImageFormat, Options, Shader, Translation, Translator};

use crate::options_for;
use crate::tools::{to_metal, to_wgsl};

fn translate(listing: &str, options: &Options) -> Result<Translation, dxspv::Error> {
    dxspv::translate(&dxspv::assemble(listing).unwrap(), options)
}

fn metal(listing: &str) -> String {
    to_metal(&translate(listing, &options_for("moltenvk")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs spirv-cross; run tools/test"]
fn a_patch_constant_beside_a_tessellation_factor_becomes_metal() {
    let text = metal(
        "// Patch Constant signature:
         // SV_TessFactor 0 x 0 TRIEDGE float
         // CENTRE 0 yzw 0 NONE float yzw
         //
         ds_5_0
         dcl_input_control_point_count 3
         dcl_tessellator_domain domain_tri
         dcl_input vpc0.yzw
         dcl_output_siv o0.xyzw, position
         mov o0.xyzw, vpc0.yzww",
    );
    assert!(text.contains("[[ patch(triangle") && text.contains(".yzww"), "{text}");
}

#[test]
#[ignore = "needs spirv-cross; run tools/test"]
fn exact_arithmetic_is_not_kept_from_metals_optimizer() {
    let text = metal(
        "vs_4_0\n dcl_input v0.xyzw\n dcl_output_siv o0.xyzw, position\n dcl_temps 1
         mul r0.xyzw, v0.xyzw, v0.wwww\n add r0.xyzw, r0.xyzw, -v0.yxzw
         add [precise] o0.xyzw, r0.xyzw, v0.zzxx",
    );
    assert!(!text.contains("optnone") && text.contains("invariant"), "{text}");
    // Direct3D allows this shader no fused product, and Metal would fuse one that is written `*`.
    assert!(text.matches("fma(").count() == 3 && !text.contains(" * "), "{text}");
}

#[test]
fn what_a_device_lacks_is_named() {
    let pixel = |code: &str| {
        format!(
            "ps_5_0\n dcl_sampler s0\n dcl_input_ps linear v0.xyzw\n dcl_output o0.xyzw\n{code}"
        )
    };
    let texture =
        |shape: &str, code: &str| pixel(&format!("dcl_resource_{shape} (float) t0\n{code}"));
    let compute = |code: &str| format!("cs_5_0\n dcl_thread_group 1, 1, 1\n{code}");
    let domain = "ds_5_0\n dcl_input_control_point_count 2\n dcl_tessellator_domain domain_isoline";
    #[rustfmt::skip]
    let rows = [
        ("moltenvk", domain.to_owned(), "isolines"),
        ("webgpu", domain.to_owned(), "tessellation"),
        ("webgpu", "vs_5_0\n ret".to_owned(), "SV_Position"),
        ("webgpu", texture("buffer", "ld o0, l(0), t0"), "texel buffers, which t0"),
        ("webgpu", texture("texture2dmsarray(4)", "ldms o0, l(0), t0, l(0)"), "multisampled texture arrays"),
        ("webgpu", texture("texture2d", "lod o0, v0, t0, s0"), "level of detail"),
        ("webgpu", texture("texture2darray", "resinfo o0, l(0), t0"), "layers"),
        ("webgpu", pixel("eval_centroid o0, v0"), "evaluation"),
        ("webgpu", pixel("dcl_output oMask\n mov oMask, l(1)"), "SV_Coverage"),
        ("webgpu", pixel("dcl_globalFlags forceEarlyDepthStencil\n discard_z v0.x"), "early depth"),
        ("webgpu", compute("dcl_uav_raw u0\n atomic_imin u0, l(0), l(-1)"), "signed atomics"),
        ("webgpu", compute("dcl_uav_typed_texture2d (uint) u0\n atomic_or u0, l(0), l(1)"), "atomics on textures"),
    ];
    for (device, listing, part) in rows {
        assert!(translate(&listing, &Options::new()).is_ok(), "{listing}");
        let error = translate(&listing, &options_for(device)).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::MissingFeature | ErrorKind::Unsupported));
        assert!(error.message().contains(part), "{error}");
    }
}

#[test]
fn reflection_tells_webgpus_host_what_to_bind() {
    let listing = "cs_5_0\n dcl_thread_group 1, 1, 1\n dcl_uav_typed_texture1d (float) u0
                   store_uav_typed u0.xyzw, l(3), l(1.0)";
    let named = options_for("webgpu").with_uav_format("u0".parse().unwrap(), ImageFormat::Rgba8);
    for (options, format, in_wgsl) in [
        (options_for("webgpu"), ImageFormat::Rgba32f, "texture_storage_2d<rgba32float,write>"),
        (named, ImageFormat::Rgba8, "texture_storage_2d<rgba8unorm,write>"),
    ] {
        let module = translate(listing, &options).unwrap();
        let image = module.reflection().bindings()[0].image().unwrap();
        assert_eq!((image.dim(), image.format()), (ImageDim::D2, Some(format)));
        let warns = module.reflection().warnings().any(|it| it.contains("format of u0"));
        assert_eq!(warns, format == ImageFormat::Rgba32f);
        let text = to_wgsl(module.words()).unwrap().0;
        assert!(text.contains(in_wgsl), "{text}");
    }
}

/// WebGPU links two stages only if their locations agree in type and in interpolation.
#[test]
fn a_pipelines_stages_agree_in_wgsl() {
    let options = options_for("webgpu");
    let decode = |listing| Shader::decode(&dxspv::assemble(listing).unwrap(), &options).unwrap();
    let vertex = decode(
        "vs_5_0\n dcl_input v0.xyzw\n dcl_output_siv o0.xyzw, position
         dcl_output o1.xy\n dcl_output o1.zw\n dcl_output o2.x\n dcl_output o3.xyz
         mov o0, v0\n mov o1, v0\n mov o2.x, v0.x\n mov o3.xyz, v0.xyzx",
    );
    let pixel = decode(
        "ps_5_0\n dcl_input_ps linear noperspective centroid v1.zw\n dcl_input_ps constant v2.x
         dcl_input_ps linear noperspective sample v3.xy\n dcl_output o0.xyzw
         mad o0, v1.zwzw, v2.xxxx, v3.xyxy",
    );
    let stages = Translator::new().translate_pipeline(&[(&vertex, &options), (&pixel, &options)]);
    let [vertex, pixel] = [0, 1].map(|at| to_wgsl(stages.as_ref().unwrap()[at].words()).unwrap().0);
    for attributes in [
        "@location(1) @interpolate(linear, centroid) ",
        "@location(2) @interpolate(flat) ",
        "@location(3) @interpolate(linear, sample) ",
    ] {
        for text in [&vertex, &pixel] {
            let (_, member) = text.split_once(attributes).unwrap_or_else(|| panic!("{text}"));
            assert!(member.split_once(": ").unwrap().1.starts_with("vec4<f32>"), "{text}");
        }
    }
}

/// WGSL's limit on nested braces is 127, and browsers hold expressions to about that too.
#[test]
fn a_long_chain_nests_no_deeper_than_a_browser_reads() {
    let chain = "mad r0.x, r0.x, v0.y, v0.z\n".repeat(500);
    let listing = format!(
        "ps_5_0\n dcl_input_ps linear v0.xyz\n dcl_output o0.x\n dcl_temps 1
         mov r0.x, v0.x\n {chain} mov o0.x, r0.x"
    );
    let text = to_wgsl(translate(&listing, &options_for("webgpu")).unwrap().words()).unwrap().0;
    assert_eq!(text.matches("fma(").count(), 500);
    assert!(text.lines().all(|line| line.matches("fma(").count() < 32), "{text}");
}
