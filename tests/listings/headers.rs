//! The command takes the byte array of a header from `fxc /Fh`, and not its rounded listing.

use std::fs;
use std::process::{Command, Output};

use crate::support::*;

/// Six decimals can't carry its constant.
const EXACT: &str = "ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1e-7)\nret\n";

fn array(name: &str, bytes: &[u8]) -> String {
    let row = |row: &[u8]| row.iter().map(|byte| format!("{byte:3}, ")).collect::<String>();
    let rows: Vec<_> = bytes.chunks(6).map(row).collect();
    format!("const BYTE {name}[] =\n{{\n    {}\n}};\n", rows.join("\n    "))
}

/// Its array starts on line 10.
fn header_of(bytes: &[u8]) -> String {
    format!("#if 0\n{}#endif\n\n{}", EXACT.replace("1e-7", "0.000000"), array("g_main", bytes))
}

fn run(arguments: &str, name: &str, content: impl AsRef<[u8]>) -> Output {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxspv"));
    command.args(arguments.split(' ')).arg(name).current_dir(&folder);
    command.env_remove("DXSPV_LOG").env_remove("RUST_LOG").output().unwrap()
}

#[track_caller]
fn printed(arguments: &str, name: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    let output = run(arguments, name, content);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[track_caller]
fn refused(header: &str, parts: &[&str]) {
    for arguments in ["translate -o -", "disasm", "asm -o -"] {
        let output = run(arguments, "a.h", header);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
        assert!(parts.iter().all(|part| message.contains(part)), "{arguments}: {message}");
    }
}

#[test]
fn each_command_takes_the_array() {
    let container = assembled(EXACT);
    // The listing can't be what is read, since it has a further output.
    let header = header_of(&container).replace("ret\n", "dcl_output o1.x\nmov o1.x, l(0)\nret\n");
    for arguments in ["translate -o -", "disasm", "reflect --json"] {
        for name in ["a.h", "a.asm", "a"] {
            assert_eq!(printed(arguments, name, &header), printed(arguments, name, &container));
        }
    }
    let output = run("asm -o -", "a.h", &header);
    assert_eq!(output.stdout, container);
    assert!(String::from_utf8_lossy(&output.stderr).contains("its byte array is taken"));
}

#[test]
fn check_takes_the_array_of_a_header_that_is_named_as_a_listing() {
    let header = header_of(&assembled(EXACT)).replace("mov ", "unknown ");
    let report = printed("check --no-validate --json", "a.asm", header);
    let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
    assert_eq!([&report["shaders"], &report["failed"]], [1, 0], "{report:#}");
}

#[test]
fn a_header_may_be_saved_or_trimmed_in_any_way() {
    let container = assembled(EXACT);
    let header = header_of(&container);
    let windows = format!("\u{feff}{}", header.replace('\n', "\r\n"));
    let hexadecimal: Vec<_> = words(&container).iter().map(|word| format!("{word:#x}u")).collect();
    for form in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into_bytes(),
        [b"// \xa9 Caf\xe9\n", header.as_bytes()].concat(),
        format!("#ifndef A_H\n#define A_H\nnamespace a {{\n{header}}}\n#endif\n").into(),
        format!("{header}{}", array("g_table", &[7; 64])).into(),
        header.repeat(2).into(),
        header.replace("#if 0", "/*").replace("#endif", "*/").into(),
        array("g_main", &container).into(),
        format!("uint32_t code[] = {{ {} }};", hexadecimal.join(", ")).into(),
    ] {
        assert_eq!(printed("asm -o -", "a.inc", &form), container, "{}", form.escape_ascii());
    }
}

#[test]
fn a_header_without_its_array_is_a_listing() {
    assert_eq!(printed("asm -o -", "a.h", format!("#if 0\n{EXACT}#endif\n")), assembled(EXACT));
}

#[test]
fn several_shaders_are_refused() {
    let [first, second] = [EXACT, "vs_5_0\nret"].map(assembled);
    refused(&(header_of(&first) + &header_of(&second)), &["several containers", "dxspv extract"]);
}

#[test]
fn a_shader_amid_other_data_is_taken_except_by_asm() {
    let container = assembled(EXACT);
    let header = array("g_pack", &[&[1, 2, 3], &container[..]].concat());
    for arguments in ["translate -o -", "disasm", "reflect --json"] {
        assert_eq!(printed(arguments, "a.h", &header), printed(arguments, "a.h", &container));
    }
    let output = run("asm -o -", "a.h", &header);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("amid other data"));
}

#[test]
fn a_damaged_array_never_gives_way_to_the_listing() {
    let container = assembled(EXACT);
    let header = header_of(&container);
    let broken_off = format!("after 60 of {} bytes", container.len());
    refused(&header_of(&container[..60]), &[&broken_off, "a.h:19:"]);
    refused(&header[..header.len() - 100], &["breaks off"]);
    refused(&header_of(&container[..12]), &["array is damaged", "a.h:8:"]);
    refused(&header_of(&container[1..]), &["array is damaged", "a.h:8:"]);
    refused(header.split('{').next().unwrap(), &["array is damaged"]);

    let mut changed = container.clone();
    changed[container.len() - 6] ^= 1;
    refused(&header_of(&changed), &["checksum"]);
    let module = dxspv::translate(&changed, &lenient()).unwrap().to_bytes();
    assert_eq!(printed("translate --ignore-checksum -o -", "a.h", header_of(&changed)), module);
}

#[test]
fn the_header_of_a_direct3d_9_shader_is_named_as_such() {
    let bytecode = [&[0, 2, 0xff, 0xff], &[0; 40][..]].concat();
    refused(&header_of(&bytecode).replace("ps_5_0", "ps_2_0"), &["Direct3D 9"]);
}
