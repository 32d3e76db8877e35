//! The options file says what the setters say.

use dxspv::*;

fn register(name: &str) -> Register {
    name.parse().unwrap()
}

#[test]
fn version_1_covers_every_setter() {
    use Swizzle::*;
    let classes = [
        RegisterClass::ConstantBuffer,
        RegisterClass::Sampler,
        RegisterClass::Resource,
        RegisterClass::Uav,
    ];
    let shifts = BindingShifts::new().with_counters(5).with_combined(6);
    let shifts = classes.into_iter().zip(1..).fold(shifts, |all, one| all.with_class(one.0, one.1));
    let table = BindingSource::ResourceTable(Dimension::Texture2d, ComponentType::Float);
    let rules = [
        BindingRule::new(register("t2:space1"), 1, 2)
            .with_count(None)
            .with_stage(Stage::Pixel)
            .with_view_kind(ViewKind::Image)
            .with_array_offset(3)
            .with_pushed_offset(8),
        BindingRule::new(BindingSource::Counter(register("u1")), 3, 4)
            .with_count(Some(2))
            .with_counter_word(7),
        BindingRule::new(BindingSource::Combined(register("t0"), register("s1")), 5, 6),
        BindingRule::new(BindingSource::ImmediateConstants, 7, 8),
        BindingRule::new(table, 9, 10),
    ];
    let captured =
        StreamOutputEntry::new(1, "TEXCOORD", 12, 2).with_stream(3).with_first_component(1);
    let captures = StreamOutput::new([captured, StreamOutputEntry::gap(0, 3)]);
    let expected = (rules.into_iter().fold(Options::new(), Options::with_binding))
        .with_target(Target::Vulkan1_1)
        .with_ignore_checksum(true)
        .with_debug_names(true)
        .with_entry_point("start")
        .with_features(Features::none().with(Feature::GeometryShader).with(Feature::NullDescriptor))
        .with_workaround(Workaround::StrictFrc, true)
        .with_combined_samplers(true)
        .with_push_constants(
            PushConstantRule::new(register("b1"), 16, 32).with_stage(Stage::Vertex),
        )
        .with_root_signature(
            &RootSignature::from_text("CBV(b7)", RootSignatureVersion::V1_2).unwrap(),
        )
        .with_layout(BindingLayout::Shifted(shifts))
        .with_raw_resources(BufferKind::Texel)
        .with_raw_uavs(BufferKind::Texel)
        .with_counters(BufferKind::Texel)
        .with_immediate_constants_buffer(64)
        .with_sample_count(register("t3"), 4)
        .with_uav_format(register("u2"), ImageFormat::Rgba16f)
        .with_unbound(register("t9"))
        .with_comparison(register("s1"), Comparison::LessEqual)
        .with_class_instances(&[ClassInstance::new(1).with_data(2, 3).with_resources(4, 5)])
        .with_rasterizer_samples(HostValue::PushConstant(12))
        .with_output_swizzle(1, [Z, Y, X, W])
        .with_output_type(2, ComponentType::Uint)
        .with_dual_source_blending(true)
        .with_flat_inputs(0x8000_0001)
        .with_stream_output(captures.with_strides([12, 16]).with_rasterized_stream(None))
        .with_tessellator(TessPartitioning::FractionalOdd, TessPrimitive::TriangleCcw)
        .with_max_tess_factor(16)
        .with_point_size(true)
        .with_flip_y(true)
        .with_vertex_location("POSITION", 0, 2)
        .with_vertex_location("COLOR", 1, 5)
        .with_previous_stage(&[SignatureElement::new("COLOR", 1, 2, 0b0110, ComponentType::Int)])
        .with_next_stage(&[SignatureElement::new("FOG", 0, 3, 0b1000, ComponentType::Float)]);
    assert_eq!(Options::from_json(include_str!("../stored/options-1.json")).unwrap(), expected);
}

#[test]
fn a_file_goes_over_earlier_options() {
    let rule = |binding| BindingRule::new(register("t0"), 0, binding);
    let base = Options::new().with_flip_y(true).with_sample_count(register("t1"), 4);
    let earlier = base.clone().with_point_size(true).with_binding(rule(1));
    assert_eq!(earlier.clone().with_json("\u{feff}{}").unwrap(), earlier);
    let file = r#"{"point_size": false, "bindings": [{"source": "t0", "set": 0, "binding": 2}]}"#;
    assert_eq!(earlier.with_json(file).unwrap(), base.with_binding(rule(2)).with_binding(rule(1)));
}

#[test]
fn mistakes_have_their_place() {
    // The column is that of the `^`.
    let mistakes = [
        (r#"^"tagret": "vulkan1.0""#, "unknown field `tagret`"),
        (r#""target": ^"vulkan9""#, "choose from vulkan1.0"),
        (r#""flip_y": ^"yes""#, "expected a boolean"),
        (r#""max_tess_factor": ^-10"#, "`-10`, expected a number from 0"),
        (r#""sample_counts": {^"u0": 1}"#, "only t#"),
        (r#""sample_counts": {"t0": 1, ^"T0": 2}"#, "t0 is given twice"),
        (r#""flat_inputs": [1, ^32]"#, "from 0 to 31"),
        (r#""output_swizzles": {"0": ^"xyz"}"#, "four letters"),
        (r#""bindings": [{"source": "t0", "set": 0^}]"#, "missing field `binding`"),
        (r#""entry_point": "é", "root_signature": ^"CBV(t0)""#, "in the root signature"),
        (r#"/* é */ "FLIP_Y": ^1"#, "expected a boolean"),
        (r#""layout": ^"shifted""#, "\"rules_only\""),
        ("^# no", "starts with `//`"),
        ("^/* no", "comment doesn't end"),
        (r#"^"flip_y: true"#, "string doesn't end"),
        ("^“flip_y”: true", "plain `\"` quotes"),
        (r#""unbound": [^,]"#, "expected a value"),
    ];
    for (line, message) in mistakes {
        let text = format!("{{\r\n{}\r\n}}", line.replace('^', ""));
        let error = Options::from_json(&text).unwrap_err();
        let position = error.text_position().unwrap();
        let column = line.chars().position(|letter| letter == '^').unwrap() + 1;
        assert_eq!((position.line(), position.column()), (2, column), "{line}: {error}");
        assert!(error.message().contains(message), "{line}: {error}");
    }
    for text in ["", "[]", "{", "{} x"] {
        assert_eq!(Options::from_json(text).unwrap_err().kind(), ErrorKind::Syntax, "{text}");
    }
}

#[test]
fn a_newer_version_is_refused_before_its_keys() {
    let error = Options::from_json(r#"{"novelty": 1, "version": 2}"#).unwrap_err();
    assert!(error.message().contains("version 2"), "{error}");
}

#[test]
fn a_cap_on_tessellation_may_have_a_fraction() {
    let read = |cap| Options::from_json(format!(r#"{{"max_tess_factor": {cap}}}"#)).unwrap();
    let case = dxspv::unstable::exec::Case::parse(include_str!(
        "../../corpus/tessellation/triangles.case"
    ));
    let hull =
        case.unwrap().listings.into_iter().find(|it| it.stage == dxspv::Stage::Hull).unwrap();
    let module = dxspv::translate(&hull.container, &read("7.5")).unwrap();
    assert!(module.words().contains(&7.5_f32.to_bits()));
    assert_ne!(read("7.5").fingerprint(), read("7").fingerprint());
    assert_eq!(read("7.0"), Options::new().with_max_tess_factor(7));
}
