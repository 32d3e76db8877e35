//! Statements and their tokens. The words are worked out from the token format's header.

use dxspv::disassemble;

use crate::support::*;

/// Checks both directions: `line` assembles to `words`, and they print as `line`.
#[track_caller]
fn pin(version: &str, line: &str, words: &[u32]) {
    let listing = format!("{version}\n{line}\n");
    assert_eq!(format!("{:x?}", tokens(&listing)), format!("{words:x?}"), "{line}");
    let printed = disassemble(&decoded(&assembled(&listing)));
    assert!(printed.ends_with(&listing), "{printed}");
}

#[test]
fn operands() {
    let mov = |source, words: &[u32]| {
        let head = [0x36 | (3 + words.len() as u32) << 24, 0x0010_0012, 0];
        pin("ps_5_0", &format!("mov r0.x, {source}"), &[&head, words].concat());
    };
    mov("r1.y", &[0x0010_001a, 1]);
    mov("-|v2.wzyx|", &[0x8010_11b6, 0xc1, 2]);
    mov("cb1[r2.z + 3].x", &[0x0620_800a, 1, 3, 0x0010_002a, 2]);
    mov("icb[r2.z + 0].x", &[0x0090_900a, 0x0010_002a, 2]);
    mov("x1[x0[r0.x + 0].y + -1].x", &[0x0620_300a, 1, !0, 0x0420_301a, 0, 0x0010_000a, 0]);
    mov("this[2].w", &[0x0011_d03a, 2]);
    mov("vPrim", &[0x0000_b001]);
    mov("r1.x {min16u as def32}", &[0x8010_000a, 0x0001_4001, 1]);
    mov("l(-1)", &[0x4001, !0]);
    mov("l(1.000000,0,-0.000000,0x7fc00001)", &[0x4002, 0x3f80_0000, 0, 1 << 31, 0x7fc0_0001]);
}

#[test]
fn floats_keep_every_bit() {
    let sqrt = |text, bits| {
        pin(
            "ps_4_0",
            &format!("sqrt r0.x, l({text})"),
            &[0x0500_004b, 0x0010_0012, 0, 0x4001, bits],
        );
    };
    sqrt("0.100000", 0x3dcc_cccd);
    sqrt("1.0000001", 0x3f80_0001);
    sqrt("0.003921569", 0x3b80_8081);
    sqrt("0x00000001", 1);
    sqrt("0xff800000", 0xff80_0000);
    let words = [0x0800_00c7, 0x0010_00f2, 0, 0x5002, 0, 0x3ff0_0000, 1, 0xc000_0000];
    pin("cs_5_0", "dmov r0.xyzw, d(1.000000l, -2.0000000000000004l)", &words);
}

#[test]
fn controls_and_extended_tokens() {
    let (r0, r1) = ([0x0010_0012, 0], [0x0010_000a, 1]);
    pin("ps_5_0", "rcp_sat [precise(x)] r0.x, r1.x", &[&[0x0508_2081][..], &r0, &r1].concat());
    pin("ps_4_0", "callc_nz r1.x, l3", &[0x0504_0005, r1[0], r1[1], 0x0010_a000, 3]);
    pin("cs_5_0", "sync_ugroup_g_t", &[0x0100_38be]);
    pin("ps_5_0", "fcall fp2[1][3]", &[0x0500_0078, 3, 0x0021_3000, 2, 1]);
    pin(
        "ps_5_0",
        "ld_aoffimmi_indexable(-1,2,0)(texture2d)(uint,uint,uint,uint) r0.x, r1.x, t3.xyzw",
        &[&[0x8a00_002d, 0x8000_5e01, 0x8000_00c2, 0x0011_1103][..], &r0, &r1, &[0x0010_7e46, 3]]
            .concat(),
    );
    pin(
        "ps_5_1",
        "bufinfo r0.x, T1[r1.x + 4].xyzw { nonuniform }",
        &[&[0x0900_0079][..], &r0, &[0x8620_7e46, 0x0002_0001, 1, 4], &r1].concat(),
    );
}

#[test]
fn declarations() {
    let ms = "dcl_resource_texture2dms(4) (float,float,sint,unorm) t2";
    pin("ps_4_0", ms, &[0x0404_2058, 0x0010_7000, 2, 0x1355]);
    pin("cs_5_0", "dcl_uav_structured_glc_opc u1, 8", &[0x0481_009e, 0x0011_e000, 1, 8]);
    let range = "dcl_constantbuffer CB1[2:*][7], dynamicIndexed, space=3";
    pin("ps_5_1", range, &[0x0700_0859, 0x0030_8e46, 1, 2, !0, 7, 3]);
    let position = "dcl_input_ps_siv linear noperspective v0.xy, position";
    pin("ps_4_0", position, &[0x0400_2064, 0x0010_1032, 0, 1]);
    pin("gs_5_0", "dcl_inputprimitive patch32", &[0x0101_385d]);
    let interface = "dcl_interface_dynamicindexed fp1[3][2] = {ft4, ft5}";
    pin("ps_5_0", interface, &[0x0600_0892, 1, 2, 0x0003_0002, 4, 5]);
    pin("lib_5_0", "dcl_immediateConstantBuffer { { 1, 2, 3, 4} }", &[0x1835, 6, 1, 2, 3, 4]);
    let message = [0x2035, 11, 0x0020_0103, 1, 4, 1, 2, 0x0010_000a, 1, 0x0a22_6122, 0];
    pin("cs_5_0", r#"errorf ""a"\n", r1.x"#, &message);
}

#[test]
fn a_long_function_table_has_a_length_word() {
    let bodies: Vec<_> = (0..200).map(|id| format!("fb{id}")).collect();
    let words: Vec<_> = [0x8000_0091, 204, 0, 200].into_iter().chain(0..200).collect();
    pin("ps_5_0", &format!("dcl_function_table ft0 = {{{}}}", bodies.join(", ")), &words);
}

#[test]
fn comments_keep_what_the_syntax_lacks() {
    pin("ps_4_0", "ret // @pad 0x00000000", &[0x0200_003e, 0]);
    let masked = "if_z r0.xy // @tokens 0x0300001f 0x00100032 0x00000000";
    pin("ps_4_0", masked, &[0x0300_001f, 0x0010_0032, 0]);
    pin("ps_4_0", "// @tokens 0x00000835 0x00000002 // customdata", &[0x835, 2]);

    let listing = "vs_5_0 // @tokens 0x00010150\n// @chunk SHDR\n// @tail 0x01 0xff\n";
    let dxbc = assembled(listing);
    assert_eq!(code_chunk(&dxbc), Some((&b"SHDR"[..], &[0x50, 1, 1, 0, 2, 0, 0, 0, 1, 0xff][..])));
    assert!(disassemble(&decoded(&dxbc)).ends_with(listing));
}

#[test]
fn the_code_chunk_has_the_tag_that_fxc_gives_it() {
    for (listing, tag) in [
        ("ps_4_1\ndcl_globalFlags refactoringAllowed", b"SHDR"),
        ("ps_4_0\ndcl_globalFlags enableRawAndStructuredBuffers", b"SHEX"),
        ("cs_4_0", b"SHEX"),
        ("vs_5_0", b"SHEX"),
    ] {
        assert_eq!(code_chunk(&assembled(listing)).unwrap().0, tag, "{listing}");
    }
}
