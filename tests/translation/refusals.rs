//! What can't be translated is an error with its cause and place.

use dxspv::unstable::write_container;
use dxspv::{BindingLayout, ErrorKind, Feature, Features, Options};

use crate::module::{compute, try_translate};

#[test]
fn other_kinds_of_input_are_named() {
    let dxil = write_container(&[(*b"DXIL", &[0; 24])]);
    let utf16: Vec<u8> =
        "float4 main() { return 1; }".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inputs: [(&[u8], ErrorKind, &str); 7] = [
        (&dxil, ErrorKind::Dxil, "DXIL"),
        (&[0, 3, 0xff, 0xff, 0xff, 0xff, 0, 0], ErrorKind::LegacyBytecode, "ps_3_0"),
        (&[1, 1, 0xfe, 0xff], ErrorKind::LegacyBytecode, "vs_1_1"),
        (b"float4 main() : SV_Target { return 1; }", ErrorKind::HlslSource, "HLSL"),
        (&utf16, ErrorKind::HlslSource, "HLSL"),
        (b"a shopping list", ErrorKind::NotDxbc, "no DXBC"),
        (b"", ErrorKind::NotDxbc, "empty"),
    ];
    for (input, kind, words) in inputs {
        let error = dxspv::translate(input, &Options::new()).unwrap_err();
        assert!(error.kind() == kind && error.message().contains(words), "{error}");
    }
}

#[test]
fn a_wrong_checksum_is_refused_and_trailing_bytes_are_not() {
    let mut dxbc = dxspv::assemble("ps_4_0\nret").unwrap();
    dxbc.extend(b"trailing");
    let module = dxspv::translate(&dxbc, &Options::new()).unwrap();
    dxbc[4] ^= 1;
    assert_eq!(dxspv::translate(&dxbc, &Options::new()).unwrap_err().kind(), ErrorKind::Checksum);
    assert_eq!(dxspv::translate(&dxbc, &Options::new().with_ignore_checksum(true)), Ok(module));
}

#[test]
fn a_declaration_of_temps_needs_its_count() {
    let translate = |declaration: &[u32]| {
        let words = [&[0x50, 2 + declaration.len() as u32], declaration].concat();
        let code: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        dxspv::translate(&write_container(&[(*b"SHEX", &code)]), &Options::new())
    };
    translate(&[0x0200_0068, 1]).unwrap();
    assert_eq!(translate(&[0x0100_0068]).unwrap_err().message(), "the declaration is too short");
}

#[test]
fn a_fault_in_the_code_names_its_instruction() {
    use ErrorKind::{LimitExceeded, Malformed};
    let deep = "if_nz r0.x;".repeat(256);
    for (body, kind, mnemonic, words) in [
        ("ld_raw r0.x, l(0), t9.xxxx", Malformed, "ld_raw", "t9 is not declared"),
        ("mov r0.x, cb3[0].x", Malformed, "mov", "cb3 is not declared"),
        ("store_raw u0.x, l(0), x1[0].x", Malformed, "store_raw", "x1 is not declared"),
        ("store_raw g0.x, l(0), l(0)", Malformed, "store_raw", "g0 is not declared"),
        ("store_structured u0.x, l(0), l(0), l(0)", Malformed, "store_structured", "raw_buffer"),
        ("store_raw u0.x, l(0), v0.x", Malformed, "store_raw", "no v register"),
        ("mov cb0[0].x, l(0)", Malformed, "mov", "can't be written"),
        ("discard_nz r0.x", Malformed, "discard", "cs shader"),
        ("endif", Malformed, "endif", "no if"),
        ("loop; if_nz r0.x; endloop", Malformed, "endloop", "no loop"),
        ("if_nz r0.x; else; else; endif", Malformed, "else", "already has one"),
        ("loop", Malformed, "loop", "never closed"),
        ("switch r0.x; default; continue; endswitch", Malformed, "continue", "outside any loop"),
        (
            "switch r0.x; case l(2); case l(2); break; endswitch",
            Malformed,
            "endswitch",
            "case 2 twice",
        ),
        ("call l1", Malformed, "call", "label 1 is not defined"),
        ("call l0; ret; label l0; call l1; ret; label l1; call l0", Malformed, "call", "recursive"),
        ("mov r4096.x, l(0)", LimitExceeded, "mov", "4095"),
        (&deep, LimitExceeded, "if", "deeper than 255"),
    ] {
        let error = try_translate(&compute(body), &Options::new()).unwrap_err();
        assert_eq!(
            (error.kind(), error.instruction().map(|it| it.1)),
            (kind, Some(mnemonic)),
            "{error}"
        );
        assert!(error.message().contains(words) && error.byte_offset().is_some(), "{error}");
    }
}

#[test]
fn a_library_function_has_no_entry_point() {
    let error = try_translate("lib_5_0; ret", &Options::new()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::NoEntryPoint && error.message().contains("lib_5_0"),
        "{error}"
    );
}

#[test]
fn a_missing_feature_is_named() {
    for (listing, feature) in [
        (&*compute("ftod r0.xy, cb0[0].x; store_raw u0.xy, l(0), r0.xyxx"), Feature::Float64),
        (
            "vs_5_0; dcl_input_sgv v0.x, vertex_id; dcl_output o0.x; mov o0.x, v0.x",
            Feature::DrawParameters,
        ),
        ("vs_5_0; dcl_output_siv o0.x, cull_distance", Feature::CullDistance),
        ("ps_5_0; dcl_output oStencilRef", Feature::StencilExport),
        ("ps_5_0; dcl_uav_raw_rov u0; store_raw u0.x, l(0), l(0)", Feature::PixelInterlock),
    ] {
        assert!(
            try_translate(listing, &Options::new())
                .unwrap()
                .reflection()
                .features()
                .contains(feature)
        );
        let error =
            try_translate(listing, &Options::new().with_features(Features::all().without(feature)))
                .unwrap_err();
        assert!(
            error.kind() == ErrorKind::MissingFeature && error.message().contains(feature.name()),
            "{error}"
        );
    }
}

#[test]
fn a_register_without_a_binding_is_named() {
    let options = Options::new().with_layout(BindingLayout::RulesOnly);
    let error = try_translate(&compute("store_raw u0.x, l(0), l(0)"), &options).unwrap_err();
    assert!(error.kind() == ErrorKind::InvalidOptions && error.message().contains("u0"), "{error}");
}

#[test]
fn two_attributes_cannot_share_a_location() {
    let listing =
        "vs_4_0; dcl_input v2.xyzw; dcl_input v3.xyzw; dcl_output o0.xyzw; add o0, v2, v3";
    let shader = dxspv::Shader::decode(
        &dxspv::assemble(listing.replace(';', "\n")).unwrap(),
        &Options::new(),
    );
    let options =
        shader.unwrap().input_signature().iter().fold(Options::new(), |options, input| {
            options.with_vertex_location(input.semantic(), input.semantic_index(), 7)
        });
    let error = try_translate(listing, &options).unwrap_err();
    assert!(
        error.kind() == ErrorKind::InvalidOptions && error.message().contains("location 7"),
        "{error}"
    );
}

#[test]
fn a_subroutine_serves_both_kinds_of_phase_only_if_it_names_no_output() {
    let hull = |body: &str| {
        let listing = format!(
            "hs_5_0; hs_decls; dcl_input_control_point_count 1; dcl_output_control_point_count 1
             dcl_tessellator_domain domain_tri; hs_control_point_phase; call l0; ret
             hs_fork_phase; call l0; ret; label l0; call l1; ret; label l1; {body}; ret"
        );
        try_translate(&listing, &Options::new()).map(drop).map_err(|error| error.kind())
    };
    assert_eq!(hull("mov r0.x, l(1.0)"), Ok(()));
    assert_eq!(hull("mov o0.x, l(1.0)"), Err(ErrorKind::Unsupported));
}
