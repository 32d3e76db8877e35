//! Signatures, feature flags and names: from comment tables, or else from declarations.

use dxspv::{SignatureElement, disassemble};

use crate::support::*;

/// Stream, semantic, index, register, mask, `D3D_NAME` and type of each element of each signature.
fn described(listing: &str) -> [Vec<String>; 3] {
    let describe = |it: &SignatureElement| {
        let register = it.register().map_or("-".into(), |register| register.to_string());
        let (name, index, mask) = (it.semantic(), it.semantic_index(), it.mask());
        let (stream, value, format) = (it.stream(), it.system_value(), it.component_type().name());
        format!("m{stream} {name}{index} {register}.{mask:04b} {value} {format}")
    };
    let shader = decoded(&assembled(&listing.replace(" ; ", "\n")));
    signatures(&shader).map(|elements| elements.iter().map(describe).collect())
}

#[test]
fn pixel_shaders_derive_targets_and_system_values() {
    let [inputs, outputs, _] = described(
        "ps_5_0 ; dcl_input_ps_siv linear noperspective v0.x, position ; dcl_input_ps linear v3.zw \
         ; dcl_input_ps linear v3.x ; dcl_input_ps_sgv constant v4.y, is_front_face \
         ; dcl_input_ps constant v4.x ; dcl_input vCoverage ; dcl_output oMask ; dcl_output oDepth \
         ; dcl_output o2.y",
    );
    let expected = [
        "m0 SV_Position0 0.1111 1 float",
        "m0 TEXCOORD3 3.1111 0 float",
        "m0 TEXCOORD4 4.0001 0 float",
        "m0 SV_IsFrontFace0 4.0010 9 uint",
    ];
    assert_eq!(inputs, expected);
    let expected = [
        "m0 SV_Target2 2.0011 0 float",
        "m0 SV_Depth0 -.0001 0 float",
        "m0 SV_Coverage0 -.0001 0 uint",
    ];
    assert_eq!(outputs, expected);
}

#[test]
fn geometry_shaders_derive_streams_and_distances() {
    let [inputs, outputs, _] = described(
        "gs_5_0 ; dcl_input v[3][1].xy ; dcl_input vPrim ; dcl_stream m0 \
         ; dcl_output_siv o0.xyzw, clip_distance ; dcl_output_siv o1.x, clip_distance \
         ; dcl_stream m2 ; dcl_output o0.x {min16i}",
    );
    assert_eq!(inputs, ["m0 TEXCOORD1 1.0011 0 float", "m0 SV_PrimitiveID0 -.0001 7 uint"]);
    let expected = [
        "m0 SV_ClipDistance0 0.1111 2 float",
        "m0 SV_ClipDistance1 1.0001 2 float",
        "m2 TEXCOORD0 0.0001 0 int",
    ];
    assert_eq!(outputs, expected);
}

#[test]
fn hull_and_domain_shaders_derive_the_same_patch() {
    let [inputs, outputs, constants] = described(
        "hs_5_0 ; hs_decls ; hs_fork_phase ; dcl_input vicp[3][0].xy ; dcl_input vocp[3][1].x \
         ; dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor ; hs_join_phase ; dcl_output o4.xyz",
    );
    assert_eq!(inputs, ["m0 TEXCOORD0 0.0011 0 float", "m0 TEXCOORD1 1.0001 0 float"]);
    assert_eq!(outputs, inputs, "without a control point phase, the points pass through");
    assert_eq!(constants, ["m0 SV_TessFactor1 1.0001 13 float", "m0 PATCH4 4.0111 0 float"]);
    let domain = described(
        "ds_5_0 ; dcl_input vicp[3][0].xy ; dcl_input vicp[3][1].x ; dcl_input vpc4.xyz \
         ; dcl_input_siv vpc1.x, finalTriVeq0EdgeTessFactor",
    );
    assert_eq!(domain, [outputs, Vec::new(), constants]);
}

#[test]
fn a_table_replaces_the_declarations_of_its_signature_alone() {
    let [inputs, outputs, _] = described(
        "// Output signature: ; // m1:COLOR 2 y w 5 NONE uint y ; gs_5_0 ; dcl_input v[1][0].x \
         ; dcl_output o0.xyzw",
    );
    assert_eq!(inputs, ["m0 TEXCOORD0 0.0001 0 float"]);
    assert_eq!(outputs, ["m1 COLOR2 5.1010 0 uint"]);
    let [inputs, ..] = described("// Input signature: ; // no Input ; vs_4_0 ; dcl_input v0.x");
    assert!(inputs.is_empty());
}

#[test]
fn odd_elements_keep_every_field() {
    let listing = "// Output signature:\n\
                   // A%20B 3 x 0 NONE float x @element 0x40 0x9 0xf0 0x7 0x3 0xfc\nvs_4_0";
    let dxbc = assembled(listing);
    let (_, chunk) = find_chunk(&dxbc, &["OSG1"]).unwrap();
    let name = u32::from_le_bytes(*b"A B\0");
    assert_eq!(words(&dxbc[chunk]), [1, 8, 0, 40, 3, 0x40, 9, 7, 0xfc03, 0xf0, name]);
    round_trip(&dxbc).unwrap();
}

#[test]
fn feature_flags_come_from_the_note() {
    let dxbc = assembled(
        "// Note: shader requires additional functionality:\n//   Early depth-stencil\n\
         //   Tiled resources\n//   Typed UAV Load Additional Formats\n//   @feature 32\n//\nps_5_0",
    );
    let (_, chunk) = find_chunk(&dxbc, &["SFI0"]).unwrap();
    assert_eq!(words(&dxbc[chunk]), [0x900, 1]);
    assert_eq!(round_trip(&dxbc).unwrap().1, dxbc);
}

#[test]
fn names_come_from_each_form_of_the_binding_table() {
    for (version, row, expected) in [
        ("ps_4_0", "$Globals cbuffer NA NA 2 1", "$Globals cbuffer cb2"),
        ("ps_5_0", "shadow sampler_c NA NA s3 1", "shadow sampler s3"),
        ("ps_5_1", "all[0] UAV struct r/w+cnt U0 u4,space7 unbounded", "all[0] UAV u4,space7"),
    ] {
        let dxbc = assembled(&format!("// Resource Bindings:\n//\n// {row}\n//\n{version}"));
        let listing = disassemble(&decoded(&dxbc));
        let words = listing.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(words.contains(&format!("// {expected} //")), "{listing}");
        assert_eq!(assembled(&listing), dxbc);
    }
}
