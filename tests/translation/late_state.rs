//! What the host's overrides and pass-through shaders show in reflection.

use dxspv::unstable::Container;
use dxspv::{
    ComponentType, ErrorKind, Feature, HostValue, Options, Primitive, Shader, SignatureElement,
    Translation, Translator,
};

fn translate(listing: &str, options: &Options) -> Translation {
    dxspv::translate(&dxspv::assemble(listing.replace(';', "\n")).unwrap(), options).unwrap()
}

fn pixel(input: &str) -> String {
    format!("ps_5_0; {input}; dcl_output o0.x; mov o0.x, v1.x; ret")
}

#[test]
fn only_an_interpolated_input_is_worth_forced_sample_shading() {
    let forced = Options::new().with_forced_sample_shading(true);
    let smooth = pixel("dcl_input_ps linear v1.x");
    let module = translate(&smooth, &forced);
    assert!(module.reflection().runs_per_sample());
    assert!(module.reflection().features().contains(Feature::SampleRateShading));
    assert_eq!(module, translate(&pixel("dcl_input_ps linear sample v1.x"), &Options::new()));

    assert!(
        !translate(&smooth, &forced.clone().with_flat_inputs(2)).reflection().runs_per_sample()
    );
    for listing in [
        pixel("dcl_input_ps constant v1.x"),
        pixel("dcl_input_ps_siv linear noperspective v1.x, position"),
        pixel("dcl_input_ps_siv linear v1.x, cull_distance"),
        "vs_5_0; dcl_input v1.x; dcl_output o0.x; mov o0.x, v1.x; ret".into(),
    ] {
        assert_eq!(translate(&listing, &forced), translate(&listing, &Options::new()), "{listing}");
    }
}

#[test]
fn a_module_that_reads_no_override_is_as_without_it() {
    let options = Options::new()
        .with_max_tess_factor_value(Some(HostValue::PushConstant(0)))
        .with_sample_positions(Some(HostValue::PushConstant(16).consecutive()));
    let counts = "ps_5_0; dcl_output o0.x; sampleinfo o0.x, rasterizer.x; ret";
    assert_eq!(translate(counts, &options), translate(counts, &Options::new()));

    let places = "ps_5_0; dcl_output o0.x; samplepos o0.x, rasterizer.x, l(1); ret";
    let block = translate(places, &options).reflection().push_constant_block().unwrap();
    assert_eq!((block.offset(), block.size()), (16, 16));
}

#[test]
fn a_pattern_that_does_not_fit_is_refused() {
    for pattern in ["[[8, 0]]".into(), "[[0, -9]]".into(), format!("{:?}", [[0, 0]; 17])] {
        let error =
            Options::from_json(format!(r#"{{"sample_positions": {pattern}}}"#)).unwrap_err();
        assert!(error.message().contains("up to 16 positions"), "{error}");
    }
}

#[test]
fn a_signature_alone_makes_a_pass_through_shader() {
    let listing = "vs_5_0\n dcl_output_siv o0.xyzw, position\n dcl_output o1.xy\n ret";
    let (dxbc, options) = (dxspv::assemble(listing).unwrap(), Options::new());
    let only = |tag: &[u8; 4]| {
        let chunk = Container::parse(&dxbc).unwrap().chunk(tag).unwrap();
        dxspv::unstable::write_container(&[(*tag, chunk.data)])
    };
    let made = |bytes: &[u8]| Shader::decode_pass_through(bytes, Primitive::Line, &options);
    let shader = made(&only(b"OSGN")).unwrap();
    assert_eq!(shader.cache_key(&options), made(&dxbc).unwrap().cache_key(&options));
    let semantics: Vec<_> = shader.output_signature().iter().map(|it| it.semantic()).collect();
    assert_eq!(semantics, ["SV_Position", "TEXCOORD", "SV_PrimitiveID"]);

    assert!(made(&only(b"ISGN")).unwrap_err().message().contains("no output signature"));
    let mut damaged = only(b"OSGN");
    damaged[4] ^= 1;
    assert_eq!(made(&damaged).unwrap_err().kind(), ErrorKind::Checksum);
}

#[test]
fn a_pass_through_shader_takes_all_registers_and_no_more() {
    let element = |at| SignatureElement::new("DATA", at, at, 0xf, ComponentType::Float);
    let elements: Vec<_> = (0..33).map(element).collect();
    let shader = Shader::pass_through(&elements[..32], Primitive::TriangleAdjacency).unwrap();
    let module = Translator::new().translate_shader(&shader, &Options::new()).unwrap();
    assert_eq!(module.reflection().outputs().len(), 32);
    let error = Shader::pass_through(&elements, Primitive::Point).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}
