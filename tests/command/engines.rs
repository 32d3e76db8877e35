//! The caches of Unity, Unreal and Source 2.

use serde_json::{Value, json};

use crate::archives::{extracts, manifest_lines};
use crate::builders::*;
use crate::sandbox::*;

fn converted(name: &str, file: &[u8]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write(name, file);
    sandbox.run(0, &format!("convert {name} -o out"));
    manifest_lines(&sandbox, &["inside", "name"])
}

/// Shaders 0 and 1 as variants, 2 as a compute shader's code, and 3 in a text asset.
fn assets(version: usize, has_type_trees: bool, year: u32) -> Vec<u8> {
    let objects = [
        (49, [unity_array(b"Text"), unity_array(&shader(3))].concat()),
        (48, unity_shader(year, "Hidden/Blit", &[&shader(0), &shader(1)])),
        (72, [unity_array(b"Blur"), unity_array(&shader(2))].concat()),
    ];
    unity_file(version, has_type_trees, &objects)
}

#[test]
fn unity_files_of_each_version_give_their_shaders_with_names() {
    for (version, year) in [(15, 2016), (17, 2018), (19, 2019), (21, 2020), (22, 2023)] {
        for has_type_trees in [false, true] {
            let file = assets(version, has_type_trees, year);
            extracts(&file, 0, 0..4);
            let second = if year == 2016 { "blob 0" } else { "blob 1" };
            let expected = json!([
                [null, null],
                [null, "Blur"],
                [["object 2", "blob 0"], "Hidden/Blit"],
                [["object 2", second], "Hidden/Blit"],
            ]);
            assert_eq!(converted("a.assets", &file), expected, "version {version}");
        }
    }
}

#[test]
fn unity_before_5_3_has_its_shaders_as_text() {
    let letter = |digit: u8| char::from(b'a' + digit);
    let code = spelt(&shader(0), |byte| format!("{}{}", letter(byte >> 4), letter(byte & 15)));
    let script = format!("Shader \"Old\" {{\n\"ps_4_0\n{}\n{}\"\n}}", &code[..64], &code[64..]);
    let object = [&b"Old"[..], script.as_bytes(), b""].map(unity_array).concat();
    extracts(&unity_file(15, false, &[(48, object)]), 0, [0]);
}

#[test]
fn unity_bundles_open_with_each_compression_and_place_of_the_table() {
    let files: Entries = &[("level0.resS", &[9; 700]), ("CAB-1", &assets(22, true, 2023))];
    for (version, flags, compression) in [(6, 0x40, 0), (6, 0x43, 1), (7, 0xc1, 2), (8, 0x243, 3)] {
        let bundle = unity_bundle(version, flags, compression, files);
        extracts(&bundle, 0, 0..4);
        extracts(&zip(&[("data.unity3d", &bundle)]), 0, 0..4);
        extracts(&[&[1, 2, 3][..], &bundle].concat(), 0, 0..4);
        let lines = converted("data.unity3d", &bundle);
        assert_eq!(lines[3], json!([["CAB-1", "object 2", "blob 1"], "Hidden/Blit"]));
    }
}

#[test]
fn damage_in_a_unity_file_costs_only_its_blob_or_block() {
    let mut file = assets(22, false, 2023);
    let blob = file.windows(4).enumerate().filter(|it| it.1 == b"DXBC").nth(1).unwrap().0;
    file[blob - 5..blob].fill(0xff);
    extracts(&file, 1, 1..4).says("file!object 2!blob 0: ").counts(&[("failed", 1)]);

    let files: Entries = &[("a", &[9; 256]), ("b", &assets(22, false, 2023))];
    let mut bundle = unity_bundle(7, 0xc0, 2, files);
    bundle[64..68].fill(0xff);
    extracts(&bundle, 1, 0..4).says("1 of the bundle's blocks").counts(&[("failed", 1)]);

    let bundle = unity_bundle(7, 0x43, 2, files);
    extracts(&bundle[..bundle.len() - 1], 1, [0, 1, 3]).says("cut off").counts(&[("failed", 1)]);
}

#[test]
fn unreal_archives_open_with_each_codec() {
    let [a, b] = [0, 1].map(shader);
    let codecs: [Codec; 4] = [zlib, raw_lz4, zstd, <[u8]>::to_vec];
    for (version, codec) in [1, 2].into_iter().flat_map(|version| codecs.map(|it| (version, it))) {
        let archive = unreal_archive(version, codec, &[&a, &b]);
        extracts(&archive, 0, [0, 1]);
        extracts(&unreal_pak(None, 0, &[b"other", &archive]), 0, [0, 1]);
        extracts(&unreal_pak(Some(zlib), 0, &[&archive, &shader(2)]), 0, 0..3);
    }
    let archive = unreal_archive(2, raw_lz4, &[&a, &b]);
    assert_eq!(converted("a", &archive), json!([[["entry 0"], null], [["entry 1"], null]]));
    extracts(&[words([a.len(), zlib(&a).len()]), zlib(&a)].concat(), 0, [0]);
}

#[test]
fn damage_in_an_unreal_archive_costs_only_its_entry() {
    let shaders = [0, 1, 2, 3].map(shader);
    let mut archive = unreal_archive(2, raw_lz4, &shaders.each_ref().map(Vec::as_slice));
    let ended = extracts(&archive[..archive.len() - 300], 1, [0, 1]);
    ended.says("lacks 2 of 4 shaders").counts(&[("failed", 1)]);
    let first = archive.windows(4).position(|it| it == b"DXBC").unwrap();
    archive[first - 8..first].fill(0xff);
    extracts(&archive, 1, 1..4).says("file!entry 0: ").counts(&[("failed", 1)]);
}

#[test]
fn unreal_global_caches_name_their_shaders() {
    for codec in [zlib as Codec, <[u8]>::to_vec] {
        let file =
            unreal_global_cache(codec, &[("FClearPS", &shader(0)), ("TBlur<2>", &shader(1))]);
        extracts(&file, 0, [0, 1]);
        let lines = converted("GlobalShaderCache.bin", &file);
        let mut names = [&lines[0][1], &lines[1][1]].map(|name| name.as_str().unwrap());
        names.sort();
        assert_eq!(names, ["FClearPS", "TBlur<2>"]);
    }
}

#[test]
fn source2_files_are_named_after_themselves() {
    let file = source2(&[&[shader(0), shader(1)].concat(), &shader(2)]);
    extracts(&file, 0, 0..3);
    assert_eq!(converted("fog_pc_40_ps.vcs", &file)[0], json!([["LZMA@0x18"], "fog_pc_40_ps"]));
    extracts(&file[..file.len() - 99], 1, [0, 1]).says("cut off").counts(&[("failed", 1)]);
}

#[test]
fn what_cannot_be_opened_is_one_failure_that_names_it() {
    let (code, blocks) = (shader(0), source2_dictionary_block().repeat(3));
    let three: &[&[u8]] = &[&code, &code, &code];
    let cases = [
        (unreal_archive(2, oodle, three), "Oodle"),
        (unreal_pak(Some(oodle), 0, three), "Oodle"),
        (unreal_pak(Some(zlib), 1, three), "encrypted"),
        (unreal_io_store(9, 1), "Oodle"),
        (unreal_io_store(9, 3), "encrypted"),
        ([source2(&[]), blocks.clone()].concat(), "Valve's zstd dictionary"),
        ([vec![0; 9], blocks].concat(), "Valve's zstd dictionary"),
        (unity_bundle(7, 0x443, 3, &[("a", &code)]), "encrypted Unity bundle"),
        (b"UnityWeb\0\0\0\0\x03".into(), "Unity bundle from before version 5.3"),
    ];
    for (file, name) in cases {
        extracts(&file, 1, []).says(name).counts(&[("failed", 1)]);
    }
    extracts(&unreal_io_store(2, 3), 0, []);
}
