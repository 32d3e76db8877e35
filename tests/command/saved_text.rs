//! Text as people save it gives what the clean file gives, in the library and in the command.

use dxspv::RootSignatureVersion::V1_1;
use dxspv::{Error, Options, RootSignature};

use crate::sandbox::*;

const LISTING: &str = "\
// Output signature:
// m0:SV_Target 0 xyzw 0 TARGET int xyzw
// m0:SV_Depth 0 N/A oDepth DEPTH float YES
ps_4_0_level_9_1
dcl_resource_texture2d (int) t1
dcl_output o0.xyzw
dcl_output oDepth
ld o0.xyzw, l(0x1f), t1.xyzw
mov oDepth, l(1.#INF00)
ret
";

/// [`LISTING`], as `fxc /Ni /No /Lx` prints it on standard output.
const FROM_FXC: &str = "\
Microsoft (R) Direct3D Shader Compiler 10.1
Copyright (C) 2013 Microsoft. All rights reserved.

//
// Output signature:
//
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
// SV_Target                0   xyzw        0   TARGET     int   xyzw
// SV_Depth                 0    N/A   oDepth    DEPTH   float    YES
//
      0x00000000: ps_4_0
      0x00000008: dcl_resource_texture2d (sint,sint,sint,sint) t1
      0x00000018: dcl_output o0.xyzw
      0x00000024: dcl_output oDepth
   0  0x0000002C: ld o0.xyzw, l(0x0000001f), t1.xyzw
   1  0x00000048: mov oDepth, l(0x7f800000)
   2  0x00000058: ret
// Approximately 3 instruction slots used
";

const ROOT_SIGNATURE: &str = "\
#define MAIN \"DescriptorTable(SRV(t0, numDescriptors = unbounded, offset = 0x10)), \" \\
    \"StaticSampler(s0, filter = FILTER_MIN_MAG_MIP_POINT, maxLOD = inf)\"
";

const OPTIONS: &str = r#"{
    "target": "vulkan1.1",
    "layout": "rules_only",
    "flip_y": true,
    "tessellator": { "partitioning": "partitioning_pow2", "primitive": "line" },
    "bindings": [{ "source": "t0", "set": 1, "binding": 2, "count": "unbounded" }]
}
"#;

/// Each way to save it, and to type it.
fn forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    // Semantics keep their letters.
    let recased = |text: String| {
        let semantics = ["SV_Target", "SV_Depth"].into_iter();
        semantics.fold(text, |text, name| {
            text.replace(&name.to_uppercase(), name).replace(&name.to_lowercase(), name)
        })
    };
    let typed = [
        ("capitals", recased(text.to_uppercase()).into()),
        ("small letters", recased(text.to_lowercase()).into()),
        ("tabs", text.replace(' ', "\t").into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("comments", format!("// \"é\n/* a\n * b */\n{text}/**/ // /*").into()),
        ("a comment in Windows-1252", [b"// caf\xe9\n", text.as_bytes()].concat()),
    ];
    saved_forms(text).into_iter().chain(typed).collect()
}

/// `arguments` reads `-`, and prints a result that depends on all of it.
#[track_caller]
fn assert_all_alike<T: PartialEq + std::fmt::Debug>(
    clean: &str,
    more: &[&str],
    parse: fn(&[u8]) -> Result<T, Error>,
    arguments: &str,
) {
    let sandbox = Sandbox::new();
    sandbox.write("shader.asm", LISTING);
    let printed = |bytes: &[u8]| finish(&mut sandbox.command(arguments), bytes, 0).stdout;
    let expected = (Ok(parse(clean.as_bytes()).unwrap()), printed(clean.as_bytes()));
    for (how, bytes) in [clean].iter().chain(more).flat_map(|text| forms(text)) {
        assert_eq!(parse(&bytes), expected.0, "{how}");
        assert_eq!(printed(&bytes), expected.1, "{how}");
    }
}

#[test]
fn listings() {
    assert_all_alike(LISTING, &[FROM_FXC], |text| dxspv::assemble(text), "disasm -");
}

#[test]
fn root_signatures() {
    let bare = ROOT_SIGNATURE.replace("#define MAIN", "").replace(['"', '\\'], "");
    let parse = |text: &[u8]| RootSignature::from_text(text, V1_1);
    assert_all_alike(ROOT_SIGNATURE, &[&bare], parse, "rootsig -");
    assert_all_alike(&bare, &[], parse, "reflect shader.asm --root-signature -");
}

#[test]
fn options_files() {
    let final_commas = OPTIONS.replace(" }]", ", }, /* more */ ],");
    let arguments = "reflect shader.asm --json --options -";
    assert_all_alike(OPTIONS, &[&final_commas], |text| Options::from_json(text), arguments);
}

#[test]
fn the_strings_of_an_options_file_stay_as_they_are() {
    let options = Options::from_json(r#"{"entry_point": "A\"//B /*C*/,]"}"#);
    assert_eq!(options, Ok(Options::new().with_entry_point("A\"//B /*C*/,]")));
}

type Parser = fn(&[u8]) -> Option<Error>;

const MISTAKES: [(&str, Parser); 3] = [
    ("ps_5_0\n\n/* é */ ?\n", |text| dxspv::assemble(text).err()),
    ("CBV(b0),\n\n/* é */ ?\n", |text| RootSignature::from_text(text, V1_1).err()),
    ("{\n\n/* é */ ?\n}", |text| Options::from_json(text).err()),
];

#[test]
fn a_mistake_is_where_an_editor_shows_it() {
    for (text, parse) in MISTAKES {
        for (how, bytes) in saved_forms(text) {
            let error = parse(&bytes).unwrap();
            let place = error.text_position().unwrap();
            let found = (place.line(), place.column(), place.source_line());
            assert_eq!(found, (3, 9, "/* é */ ?"), "{how}: {error}");
        }
    }
}

#[test]
fn a_refused_instruction_is_shown_on_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("shader.asm", FROM_FXC.replace("t1.xyzw", "t9.xyzw"));
    for command in ["translate -o -", "reflect"] {
        let ended = sandbox.run(1, &format!("{command} shader.asm"));
        ended.says("t9 is not declared").says("shader.asm:16:19").says("ld o0.xyzw");
    }
}
