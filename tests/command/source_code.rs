//! Containers that are spelt out in text, and listings under any name.

use serde_json::json;

use crate::archives::{extracts, manifest_lines};
use crate::builders::*;
use crate::sandbox::*;

fn wrapped(text: &str, width: usize, between: &str) -> String {
    let lines = text.as_bytes().chunks(width).map(|line| str::from_utf8(line).unwrap());
    lines.collect::<Vec<_>>().join(between)
}

/// Texts that hold shader 0, and call it `blit`.
fn spellings() -> Vec<String> {
    let code = shader(0);
    let escaped = spelt(&code, |byte| format!("\\x{byte:02X}"));
    let (octal, hex) =
        (spelt(&code, |it| format!("\\{it:o}")), spelt(&code, |it| format!("{it:02x}")));
    let longs =
        code.chunks(8).map(|bytes| bytes.iter().rfold(0, |all, &it| all << 8 | u64::from(it)));
    let longs: String = longs.map(|long| format!("{long:#x}ull,\n")).collect();
    let list = |bytes: &[u8]| spelt(bytes, |byte| format!("{byte},"));
    let base64 = base64(&code);
    vec![
        format!("const char blit[] = // a = b;\n\"{}\";", wrapped(&escaped, 64, "\" /* c */\n \"")),
        format!("static char blit[SIZE] = \"{octal}\";"),
        format!("const blit: &[u8] = b\"{}\";", code.escape_ascii()),
        format!("const blit: &[u8] = b\"\\\n    {}\";", wrapped(&escaped, 64, "\\\n    ")),
        format!("blit = (b'{}')", wrapped(&escaped, 64, "'\n  b'")),
        format!("{{\"blit\": \"{}\"}}", spelt(&code, |byte| format!("\\u{byte:04x}"))),
        format!("var blit = \"{}\";", wrapped(&base64, 70, "\" +\n  \"")),
        format!("{{\"blit\": \"{}\"}}", wrapped(&base64, 76, "\\n").replace('/', "\\/")),
        format!(
            "<data name=\"blit\" type=\"Byte[]\"><value>\n{}\n</value>",
            wrapped(&base64, 76, "\n")
        ),
        format!("blit = \"{}\"", crate::builders::base64(&gzip(&code))),
        format!("other: 1\nblit: {hex}\nlast: 2"),
        format!("blit = '{}'", wrapped(&hex.to_uppercase(), 2, " ")),
        format!("const uint64_t blit[] = {{{longs}}};"),
        format!("pub static blit: [u8; 9] = [{}];", spelt(&code, |it| format!("{it:#x}_u8, "))),
        format!("std::array<char, 9> ns::blit = {{{}}};", list(&code)),
        format!("byte[] blit = new byte[] {{{}}};", list(&gzip(&code))),
    ]
}

#[test]
fn each_spelling_gives_the_shader_and_its_name_however_it_was_saved() {
    for text in spellings() {
        let (sandbox, forms) = (Sandbox::new(), saved_forms(&text));
        (0..).zip(&forms).for_each(|(index, form)| sandbox.write(format!("in/{index}"), &form.1));
        sandbox.run(0, "convert in -o out");
        assert!(sandbox.contents("out", "spv") == [module(&shader(0), &<_>::default())], "{text}");
        assert_eq!(
            manifest_lines(&sandbox, &["name"]),
            json!(vec![["blit"]; forms.len()]),
            "{text}"
        );
    }
}

#[test]
fn go_strings_mix_escapes_with_utf8() {
    // Go's `\u00e9` and `é` are both the bytes c3 a9.
    let code = container_of(b"RTS0", b"\xc3\xa9\xc3\xa9\x08'\"\\");
    let header = code[..44].escape_ascii();
    let sandbox = Sandbox::new();
    sandbox.write("a.go", format!(r#"var s = "{header}\u00e9é\b'" + "\"\\""#));
    sandbox.run(0, "extract a.go -o out --ignore-checksum");
    assert_eq!(sandbox.contents("out", "dxbc"), [code]);
}

#[test]
fn base64_has_containers_at_any_alignment_and_across_lines() {
    let data = (0..6).flat_map(|number| [vec![0xee; number as usize], shader(number)].concat());
    let text = base64(&data.collect::<Vec<_>>());
    for width in [3, 64, 76] {
        extracts(wrapped(&text, width, "\r\n").as_bytes(), 0, 0..6);
    }
    // The search goes by blocks of 128 KiB.
    for before in 131_060..131_074 {
        extracts(format!("{}{}", " ".repeat(before), base64(&shader(0))).as_bytes(), 0, [0]);
    }
}

#[test]
fn a_string_that_breaks_off_is_a_failure() {
    let text = format!("a = \"{}\";\nb = \"{}\";", &base64(&shader(0))[..200], base64(&shader(1)));
    extracts(text.as_bytes(), 1, [1]).says("file@0x5: byte 0x96: the container is cut off");
}

#[test]
fn listings_count_under_any_name_but_quotations_do_not() {
    let sandbox = Sandbox::new();
    for (index, (_, bytes)) in
        saved_forms(&format!("// A mod\n\n{}", listing(0))).iter().enumerate()
    {
        sandbox.write(format!("in/{index}-ps.txt"), bytes);
    }
    sandbox.write("in/mod.zip", zip(&[("ShaderFixes/1-ps.txt", listing(1).as_bytes())]));
    sandbox.write("in/2-ps_replace.txt", format!("void main() {{}}\n/*\n{}*/", listing(2)));
    sandbox.write("in/README.md", format!("For example:\n{}", listing(3)));
    sandbox.write("in/old.txt", "ps_3_0\nmov oC0, c0\n");
    sandbox.write("in/4.dxbc", shader(4));
    sandbox.write("in/4.asm", listing(5));
    let ended = sandbox.run(0, "extract in -o found --json");
    ended.counts(&[("containers", 1), ("listings", 11)]);
    assert_eq!(ended.json()["out_of_scope"], json!({"no shader": 2, "SM1-3": 1}));
    assert_eq!(sandbox.contents("found", "dxbc"), sorted([0, 1, 4].map(shader)));
    sandbox.run(0, "convert in -o out --json").counts(&[("shaders", 12), ("modules", 3)]);
    sandbox.run(0, "check in --no-validate --json").counts(&[("passed", 12)]);
    extracts(listing(0).replace("add ", "sum ").as_bytes(), 1, []).says("line 8");
}
