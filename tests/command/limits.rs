//! The limits of texts, root signatures and files, at each limit and one past it. The numbers are
//! those of `docs/limits.md`.

use std::fmt::Debug;

use dxspv::RootSignatureVersion::V1_1;
use dxspv::unstable::write_container;
use dxspv::{Error, ErrorKind, Options, RootSignature, Shader, assemble};

use crate::sandbox::*;

/// `read` must take `limit`, and refuse one more with a message that has `named` in it.
#[track_caller]
fn assert_limit<T: Debug>(
    limit: usize,
    named: usize,
    read: impl Fn(usize) -> Result<T, Error> + Sync,
) {
    let refusal = on_small_stack(|| {
        read(limit).unwrap();
        read(limit + 1).map(drop).unwrap_err()
    });
    assert_eq!(refusal.kind(), ErrorKind::LimitExceeded, "{refusal}");
    assert!(refusal.message().contains(&named.to_string()), "{refusal}");
}

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

fn padded(text: &str, length: usize) -> String {
    text.to_owned() + &" ".repeat(length - text.len())
}

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

fn root_signature(text: impl AsRef<[u8]>) -> Result<RootSignature, Error> {
    RootSignature::from_text(text, V1_1)
}

#[test]
fn the_length_of_texts() {
    assert_limit(64 << 20, 64 << 20, |length| assemble(padded("ps_5_0\n#endif\n", length)));
    let limit = 4 << 20;
    assert_limit(limit, limit, |length| root_signature(padded("CBV(b0) //", length)));
    assert_limit(limit, limit, |length| Options::from_json(padded("{} //", length)));
    assert_limit(limit, limit, |length| {
        Options::from_json(utf16(&padded("{} //", length), u16::to_le_bytes))
    });
}

#[test]
fn a_listing_of_200_000_instructions_is_taken() {
    let listing = format!("ps_5_0\n{}", "mov r0.x, r1.x\n".repeat(200_000));
    let dxbc = on_small_stack(|| assemble(&listing)).unwrap();
    let shader = Shader::decode(&dxbc, &Options::new()).unwrap();
    assert_eq!(shader.program().instructions().count(), 200_000);
}

#[test]
fn indices_names_and_signatures_in_listings() {
    assert_limit(4, 4, |depth| {
        assemble(format!("ps_5_0\nmov r0, {}r0.x{}", "x0[".repeat(depth), "].x".repeat(depth)))
    });
    let table = |rows: String| assemble(format!("// Input signature:\n{rows}vs_5_0"));
    assert_limit(1023, 1024, |length| {
        table(format!("// {} 0 x 0 NONE float\n", "A".repeat(length)))
    });
    assert_limit(1024, 1024, |rows| table("// A 0 x 0 NONE float\n".repeat(rows)));
}

#[test]
fn the_entries_of_a_root_signature() {
    assert_limit(8192, 8192, |entries| {
        let ranges = numbered(entries - 2, |number| format!("SRV(t{number}),"));
        root_signature(format!("RootFlags(0), StaticSampler(s0), DescriptorTable({ranges})"))
    });
    // Two tables share 4,095 ranges, and a third is one entry too many.
    assert_limit(2, 8192, |tables| {
        let table_at = 24 + 12 * tables as u32;
        let mut words = vec![1, tables as u32, 24, 0, 0, 0];
        words.extend([0, 0, table_at].repeat(tables));
        words.extend([4095, table_at + 8]);
        words.extend([0, 1, 0, 0, 0].repeat(4095));
        let chunk: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        RootSignature::from_bytes(&write_container(&[(*b"RTS0", &chunk)]), &Options::new())
    });
}

#[test]
fn the_macros_of_a_root_signature() {
    assert_limit(64, 64, |depth| {
        let chain = numbered(depth - 1, |number| format!("#define M{} M{number}\n", number + 1));
        root_signature(format!("#define M0 \"CBV(b0)\"\n{chain}"))
    });
    // The macro's name and the quotes count.
    assert_limit(1 << 20, 1 << 20, |length| {
        root_signature(format!("#define M \"{}\"", padded("CBV(b0) //", length - 3)))
    });
    assert_limit(1023, 1024, |length| {
        root_signature(format!("#define {} \"CBV(b0)\"", "M".repeat(length)))
    });
    let doubling = numbered(60, |n| format!("#define M{} M{n} M{n}\n", n + 1));
    let error = root_signature(format!("#define M0 \" \"\n{doubling}")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

#[test]
fn deep_nesting_is_a_mistake() {
    let errors = on_small_stack(|| {
        let deep = |opening: &str| opening.repeat(100_000);
        [
            root_signature(deep("DescriptorTable(")).unwrap_err(),
            root_signature(deep("#if 1\n")).unwrap_err(),
            Options::from_json(deep("{\"layout\":")).unwrap_err(),
            Options::from_json(format!("{{\"bindings\":{}{}}}", deep("["), deep("]"))).unwrap_err(),
            assemble(format!("ps_5_0\ndcl_immediateConstantBuffer {}", deep("{"))).unwrap_err(),
        ]
    });
    assert_eq!(errors.map(|error| error.kind()), [ErrorKind::Syntax; 5]);
}

/// A search from each line to the end of the text would take hours here.
#[test]
fn texts_that_repeat_an_opening_are_read() {
    let many = |line: &str| line.repeat(100_000);
    assemble(format!("// Resource Bindings:\n{}ps_5_0", many("// /* texture t0\n"))).unwrap();
    assemble(format!("ps_5_0\n{}", many("// @/*\n"))).unwrap();
    assemble(format!("ps_2_0\n{}ps_4_0", many("/*\n"))).unwrap_err();
    root_signature(format!("#define M \"CBV(b0)\"\n{}", many("/* "))).unwrap();
    let users = numbered(100_000, |number| format!("#define M{number} EMPTY\n"));
    root_signature(format!("#define EMPTY {}\n{users}", many("\"\""))).unwrap_err();
}

#[test]
fn the_size_of_a_file() {
    let sandbox = Sandbox::with_shaders(1);
    let file = std::fs::File::options().write(true).open(sandbox.path("in/0.dxbc")).unwrap();
    file.set_len(256 << 20).unwrap();
    sandbox.run(0, "disasm in/0.dxbc");
    file.set_len((256 << 20) + 1).unwrap();
    sandbox.run(1, "disasm in/0.dxbc").says("limit of 256 MiB");
}

#[test]
fn the_size_of_a_container_in_a_searched_file() {
    let sandbox = Sandbox::new();
    for (size, message) in [(64u32 << 20, "is cut off"), ((64 << 20) + 1, "limit is 67108864")] {
        let mut container = shader(0);
        container[24..28].copy_from_slice(&size.to_le_bytes());
        sandbox.write("in", container);
        sandbox.run(1, "extract in -o out").says(message);
    }
}

#[test]
fn shaders_within_shaders() {
    let sandbox = Sandbox::new();
    let nested = |depth| (0..depth).fold(vec![], |inner, _| write_container(&[(*b"SHEX", &inner)]));
    sandbox.write("eight", [nested(8), nested(8)].concat());
    sandbox.run(0, "extract eight -o out --json").counts(&[("containers", 16)]);
    sandbox.write("nine", nested(9));
    let ended = sandbox.run(1, "extract nine -o out --json");
    ended.says("limit of overlapping shaders is 8").counts(&[("containers", 8)]);
}
