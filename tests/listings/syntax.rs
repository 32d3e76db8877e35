//! The forms in which fxc and people write the same listing.

use dxspv::unstable::looks_like_listing;
use dxspv::{Opcode, disassemble};

use crate::support::*;

const PLAIN: &str = "\
// Output signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_Target                0   xyzw        0   TARGET    uint   x z
//
ps_4_0
dcl_immediateConstantBuffer { { 1, 2, 3, 4},
                              { 5, 6, 7, 8} }
dcl_output o0.xz
mov o0.xz, icb[1].xxyx
ret
";

#[track_caller]
fn same_container(variant: &str) {
    assert_eq!(assembled(variant), assembled(PLAIN), "{variant:?}");
    assert!(looks_like_listing(variant));
}

#[test]
fn editors_may_change_blanks_and_line_ends() {
    same_container(&PLAIN.replace('\n', "\r\n"));
    same_container(&PLAIN.replace('\n', "\r"));
    same_container(&PLAIN.replace('\n', " \t\n\n"));
    same_container(&PLAIN.replace(' ', "\t"));
    same_container(&PLAIN.replace(' ', "\u{a0}"));
    same_container(&PLAIN.replace(", ", ","));
    same_container(&PLAIN.to_uppercase().replace("SV_TARGET", "SV_Target"));
    same_container(&format!("\u{feff}{}\0", PLAIN.trim_end()));
    same_container(&PLAIN.replace("mov ", "/* two\nlines */ mov ").replace("4},", "4}, // first"));
}

#[test]
fn fxc_may_add_numbers_offsets_and_source_lines() {
    for prefix in ["  0: ", "0x00000058: ", "  0  0x00000058: ", "#line 7 \"C:\\a b.hlsl\"\n"] {
        same_container(&PLAIN.replace("mov", &format!("{prefix}mov")));
    }
    same_container(&PLAIN.replace("ps_4_0", "      0x00000000: ps_4_0"));
    same_container(&format!("#if 0\n{PLAIN}#endif\n\nconst BYTE g_main[] =\n{{\n 68, 88\n}};\n"));
    let level_9 = "// Level9 shader bytecode:\n    ps_2_x\n    mov oC0, c0\n\nps_4_0\n";
    same_container(&PLAIN.replace("ps_4_0\n", level_9));
    let function = assembled("    lib_4_0_ps_2_x\n    mov oC0, c0\nlib_4_0\nret");
    assert_eq!(function, assembled("lib_4_0\nret"));
}

#[test]
fn precise_stands_before_the_parentheses() {
    let types = "(float,float,float,float)";
    for (microsoft, first_release, operands) in [
        (
            format!("sample_indexable [precise](texture2d){types}"),
            format!("sample_indexable(texture2d){types} [precise]"),
            "r0.xyzw, r1.xyxx, t0.xyzw, s0",
        ),
        (
            format!("ld_aoffimmi_indexable [precise(xz)](1,-2,0)(texture2d){types}"),
            format!("ld_aoffimmi_indexable(1,-2,0)(texture2d){types} [precise(xz)]"),
            "r0.xz, r1.xyzw, t0.xyzw",
        ),
        (
            format!("resinfo_indexable [precise(y)](texture2d){types}_uint"),
            format!("resinfo_indexable(texture2d){types}_uint [precise(y)]"),
            "r0.y, l(0), t0.xyzw",
        ),
        (
            format!("sample_sat_indexable [precise](texture2d){types}"),
            format!("sample_indexable(texture2d){types}_sat [precise]"),
            "r0.xyzw, r1.xyzw, t0.xyzw, s0",
        ),
    ] {
        let listing = format!("ps_5_0\n{microsoft} {operands}\n");
        assert_ne!(tokens(&listing)[0] >> 19 & 0xf, 0, "{microsoft}");
        assert_eq!(tokens(&listing), tokens(&format!("ps_5_0\n{first_release} {operands}")));
        assert!(disassemble(&decoded(&assembled(&listing))).ends_with(&listing), "{microsoft}");
    }
}

#[test]
fn undecipherable_custom_data_is_kept_only_with_its_words() {
    same_container(&PLAIN.replace("ps_4_0\n", "ps_4_0\nundecipherable custom data\n"));
    same_container(&format!("{PLAIN}undecipherable custom data // last"));
    let words = tokens("ps_4_0\nundecipherable custom data 00001035 00000003 deadbeef\nret");
    assert_eq!(words, [0x1035, 3, 0xdead_beef, 0x0100_003e]);
}

#[test]
fn short_forms_mean_the_long_ones() {
    for (short, long) in [
        ("mov r0, v1", "mov r0.xyzw, v1.xyzw"),
        ("mov r0.rg, r1.bg", "mov r0.xy, r1.zyyy"),
        ("mov r0.x, cb0[2 + r1.x].x", "mov r0.x, cb0[r1.x + 2].x"),
        ("mov r0.x, x0[r1.x].x", "mov r0.x, x0[r1.x + 0].x"),
        ("mov r0.x, x0[r1.x - 1].x", "mov r0.x, x0[r1.x + 4294967295].x"),
        ("mov r0.x, vCoverage", "mov r0.x, vCoverage.x"),
        ("mov r0.x, |r1.x {min16f}|", "mov r0.x, |r1.x| {min16f as def32}"),
        (
            "dmov r0, d(0x00000001, 0xfff00000, 0x0, 0x3ff00000)",
            "dmov r0, d(0xfff0000000000001, 1)",
        ),
        ("dmov r0, d(-1.#INF00l, 1.5l)", "dmov r0, d(-inf, 1.5)"),
        ("printf /* \" */ \"a\", r0.x", "printf \"a\", r0.x"),
        ("sync_sat_ugroup_t", "sync_ugroup_t"),
        ("sync_sat_uglobal", "sync_uglobal_ugroup"),
        ("dcl_globalFlags none", "dcl_globalFlags"),
        ("discard r0.x", "discard_nz r0.x"),
        ("ld2dms r0, r1, t0, l(0)", "ldms r0.xyzw, r1.xyzw, t0.xyzw, l(0)"),
        ("sample(1,-2) r0, r1, t0, s0", "sample_aoffimmi(1,-2,0) r0, r1, t0, s0"),
        (
            "resinfo_uint_indexable(texture2d)(float) r0, l(0), t0",
            "resinfo_indexable(texture2d)(float,float,float,float)_uint r0, l(0), t0",
        ),
        ("dcl_constantbuffer cb0[1]", "dcl_constantbuffer CB0[1], immediateIndexed"),
        ("dcl_sampler s0", "dcl_sampler s0, mode_default"),
        ("dcl_indexableTemp x0[2]", "dcl_indexableTemp x0[2], 4"),
        ("dcl_indexRange v1.xy, 2", "dcl_indexrange v1.xy 2"),
        ("dcl_input_ps centroid v1", "dcl_input_ps linear centroid v1.xyzw"),
        ("dcl_input_sgv v0.x, vertexID", "dcl_input_sgv v0.x, vertex_id"),
        ("dcl_inputPrimitive triangle_adj", "dcl_inputprimitive triangleadj"),
        (
            "dcl_resource_texture2dms (int) t0",
            "dcl_resource_texture2dms(0) (sint,sint,sint,sint) t0",
        ),
    ] {
        assert_eq!(
            tokens(&format!("ps_5_0\n{short}")),
            tokens(&format!("ps_5_0\n{long}")),
            "{short}"
        );
    }
}

#[test]
fn a_number_has_the_type_that_its_instruction_takes() {
    for (instruction, number, bits) in [
        ("sqrt", "2", 0x4000_0000),
        ("sqrt", "0x2", 2),
        ("sqrt", "-.5f", 0xbf00_0000),
        ("sqrt", "-1.#INF00", 0xff80_0000),
        ("sqrt", "1.#QNAN0", 0x7fc0_0000),
        ("sqrt", "-nan(ind)", 0xffc0_0000),
        ("mov", "2", 2),
        ("mov", "2e0", 0x4000_0000),
        ("not", "1.0", 0x3f80_0000),
        ("not", "4294967295", u32::MAX),
        ("ineg", "-2147483648", 1 << 31),
    ] {
        let words = tokens(&format!("ps_4_0\n{instruction} r0.x, l({number})"));
        assert_eq!(words.last(), Some(&bits), "{instruction} {number}");
    }
}

#[test]
fn every_mnemonic_is_told_from_those_that_start_it() {
    for &opcode in Opcode::ALL.iter().filter(|opcode| !opcode.is_declaration()) {
        let operands =
            vec!["r0.x"; dxspv::unstable::vocabulary::row(opcode).roles.len()].join(", ");
        let operands = if opcode == Opcode::FCall { "fp0[0][0]" } else { &operands };
        let words = tokens(&format!("ps_5_0\n{} {operands}", opcode.mnemonic()));
        assert_eq!(words[0] & 0x7ff, opcode as u32);
    }
}

#[test]
fn blocks_are_indented() {
    let code = "ps_4_0\nloop\n  if_z r0.x\n    break\n  else\n    nop\n  endif\nendloop\nret\n";
    assert!(disassemble(&decoded(&assembled(code))).ends_with(code));
}

#[test]
fn a_library_function_has_no_signatures() {
    let listing = "lib_4_0\ndcl_input v0.x\ndcl_output o0.x\nmov o0.x, v0.x\nret\n";
    let dxbc = assembled(listing);
    assert_eq!(words(code_chunk(&dxbc).unwrap().1)[0], 0xfff0_0040);
    assert_eq!(disassemble(&decoded(&dxbc)), listing);
}

#[test]
fn an_empty_table_adds_no_signature_that_the_stage_lacks() {
    assert_eq!(assembled("// Input signature:\nlib_5_0"), assembled("lib_5_0"));
    assert_eq!(assembled("// Patch Constant signature:\nps_5_0"), assembled("ps_5_0"));
}

#[test]
fn other_text_is_no_listing() {
    for text in [
        "",
        "// ps_5_0",
        "float4 main() { return 0; }",
        "SetPixelShader(CompileShader(\nps_4_0, f()));",
    ] {
        assert!(!looks_like_listing(text), "{text}");
    }
}
