//! The search of a file, which `extract`, `convert` and `check` share. One entry reaches all of its
//! parsers, so the targets differ only in their seeds.

use std::io::Cursor;
use std::path::Path;

use dxspv::unstable::Container;

use super::Target;
use crate::archives::*;
use crate::batch::scan::{Found, scan};

pub const TARGETS: &[Target] = &[
    Target::new("archives", search, archives),
    Target::new("unity", search, unity_files),
    Target::new("unreal", search, unreal_files),
    Target::new("source2", search, source2_files),
    Target::new("source-code", search, source_code),
];

const LISTING: &str = "cs_5_0\ndcl_thread_group 1, 1, 1\nret\n";

fn search(input: &[u8]) -> bool {
    let (mut findings, mut shaders) = (0, 0);
    let mut count = |_, found| {
        findings += 1;
        if let Found::Shader(bytes) = found {
            Container::parse(&bytes).expect("what is found as a shader is a container");
            shaders += 1;
        }
    };
    scan(Path::new("input"), &mut Cursor::new(input), &mut count).expect("memory can be read");
    assert!(findings > 0, "nothing is said of the file");
    shaders > 0
}

fn shader() -> Vec<u8> {
    dxspv::assemble(LISTING).unwrap()
}

fn archives() -> Vec<Vec<u8>> {
    let (shader, long_name) = (shader(), "folder/".repeat(16));
    let inner = gzip(&shader);
    let entries: Entries = &[("a.cso", &shader), (&(long_name + "b.gz"), &inner)];
    let mut seeds = vec![zip(entries), [b"MZ".into(), zip(entries)].concat(), tar(entries)];
    seeds[2].truncate(3072);
    seeds.push(zip(&[("inner.zip", &seeds[0])]));
    for (_, codec) in CODECS {
        seeds.extend([codec(&shader), [vec![0; 5], codec(&inner), codec(&shader)].concat()]);
    }
    seeds
}

fn unity_files() -> Vec<Vec<u8>> {
    let shader = shader();
    let compute = [unity_array(b"Blur"), shader.clone()].concat();
    let files = [(15, 2016), (17, 2018), (21, 2020), (22, 2022)].map(|(version, year)| {
        let object = unity_shader(year, "Hidden/Blit", &[&shader, &shader]);
        unity_file(version, version != 17, &[(48, object), (72, compute.clone())])
    });
    let bundles =
        [(6, 0, 0), (7, 0x243, 3), (8, 0xc0, 1), (7, 0x41, 2)].map(|(version, flags, kind)| {
            unity_bundle(version, flags, kind, &[("CAB", &files[3]), ("CAB.resS", &shader)])
        });
    let joined = [&[1, 2, 3][..], &bundles[0]].concat();
    files.into_iter().chain(bundles).chain([joined]).collect()
}

fn unreal_files() -> Vec<Vec<u8>> {
    let shader = shader();
    let (two, named): (&[&[u8]], Entries) =
        (&[&shader, &shader], &[("A", &shader), ("B", &shader)]);
    let codecs: [Codec; 4] = [zlib, raw_lz4, oodle, <[u8]>::to_vec];
    let mut seeds = vec![unreal_io_store(9, 1), unreal_pak(None, 0, two), unreal_pak(None, 1, two)];
    seeds.push([words([shader.len(), zlib(&shader).len()]), zlib(&shader)].concat());
    for codec in codecs {
        seeds.extend([unreal_archive(1, codec, two), unreal_archive(2, codec, two)]);
        seeds.extend([unreal_global_cache(codec, named), unreal_pak(Some(codec), 0, two)]);
    }
    seeds
}

fn source2_files() -> Vec<Vec<u8>> {
    let (shader, block) = (shader(), source2_dictionary_block());
    let file = source2(&[&shader, &shader]);
    vec![[&file[..], &block, &zstd(&shader)].concat(), [&block[..], &file].concat(), file]
}

fn source_code() -> Vec<Vec<u8>> {
    let shader = shader();
    let array = |bytes: &[u8]| spelt(bytes, |byte| format!("{byte},"));
    let wide = |word: &[u8; 8]| format!("{:#x}_u64, ", u64::from_le_bytes(*word));
    let texts = [
        format!("const BYTE g_main[] = // x\n{{ {} /* y */ }};", array(&shader)),
        format!("var packed = []byte{{{}}}", array(&gzip(&shader))),
        format!(
            "const S: &[u64] = &[{}];",
            String::from_iter(shader.as_chunks().0.iter().map(wide))
        ),
        format!("s = b\"{}\"", shader.escape_ascii()),
        format!("char s[] = {};", spelt(&shader, |byte| format!("\"\\{byte:o}\" "))),
        format!("{{\"code\": \"{}\"}}", spelt(&shader, |byte| format!("\\u{byte:04x}"))),
        format!("<data name=\"S\"><value>{}</value></data>", base64(&shader)),
        format!("s = '{}' +\n''", base64(&[&[1][..], &shader, &[2], &shader].concat())),
        format!("code: {}", spelt(&shader, |byte| format!("{byte:02x}"))),
        format!("s = \"{}\"", base64(&gzip(&shader))),
        LISTING.to_owned(),
    ];
    let utf16 = texts[3].encode_utf16().flat_map(u16::to_le_bytes).collect();
    texts.map(String::into_bytes).into_iter().chain([utf16]).collect()
}
