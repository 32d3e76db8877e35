//! zip, tar and compressed streams.

use serde_json::{Value, json};

use crate::builders::*;
use crate::sandbox::*;

/// The manifest's lines in `out`, with only these keys.
pub fn manifest_lines(sandbox: &Sandbox, keys: &[&str]) -> Value {
    let manifest: Value = serde_json::from_slice(&sandbox.read("out/manifest.json")).unwrap();
    let line = |source: &Value| keys.iter().map(|&key| source[key].clone()).collect::<Value>();
    manifest["sources"].as_array().unwrap().iter().map(line).collect()
}

/// Asserts that `extract` gets exactly these shaders out of a file, and ends with this status.
#[track_caller]
pub fn extracts(file: &[u8], status: i32, numbers: impl IntoIterator<Item = u32>) -> Ended {
    let sandbox = Sandbox::new();
    sandbox.write("file", file);
    let ended = sandbox.run(status, "extract file -o out --json");
    let expected = sorted(numbers.into_iter().map(shader));
    assert!(sandbox.contents("out", "dxbc") == expected, "{}", ended.stderr);
    ended
}

fn noise(length: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..length).map(|_| rng.u8(..)).collect()
}

#[test]
fn each_codec_opens_alone_in_pieces_and_amid_other_data() {
    for (_, codec) in CODECS {
        extracts(&codec(&shader(0)), 0, [0]);
        let whole = [shader(0), shader(1)].concat();
        extracts(&whole.chunks(150).flat_map(codec).collect::<Vec<_>>(), 0, [0, 1]);
        let parts = [noise(131_071), codec(&shader(0)), noise(3), codec(&shader(1)), shader(2)];
        extracts(&parts.concat(), 0, 0..3);
    }
}

#[test]
fn chance_marks_are_no_failure_and_hide_no_container() {
    let marks: [&[u8]; 5] =
        [b"x\x9c\x73", b"\x1f\x8b\x08\x04\xff", b"PK\x03\x04", b"\xfd7zXZ\0", b"UnityFS\0"];
    let parts = (0..)
        .zip(marks)
        .map(|(number, mark)| [&[0; 3][..], mark, &[0x55; 600], &shader(number)].concat());
    extracts(&[noise(1 << 20), parts.collect::<Vec<_>>().concat()].concat(), 0, 0..5);
}

#[test]
fn all_three_commands_see_into_nested_archives_and_tell_the_place() {
    let sandbox = Sandbox::new();
    let pack = [vec![0; 16], shader(1)].concat();
    let inner = gzip(&tar(&[("a/b.pak", &pack), ("notes.txt", b"none")]));
    let outer = zip(&[("x.cso", &shader(0)), ("inner.tgz", &inner), ("empty", b"")]);
    sandbox.write("in/mod.zip", &outer);
    sandbox.write("in/readme.txt", "none");
    let ended = sandbox.run(0, "convert in -o out --json");
    assert_eq!(ended.json()["out_of_scope"], json!({"no shader": 1}));
    assert_eq!(
        manifest_lines(&sandbox, &["path", "inside", "offset", "name", "stage"]),
        json!([
            ["in/mod.zip", ["inner.tgz", "gzip", "a/b.pak"], 16, "a/b.pak", "ps"],
            ["in/mod.zip", ["x.cso"], 0, "x.cso", "ps"],
        ])
    );
    finish(&mut sandbox.command("extract - -o found"), &outer, 0);
    assert!(sandbox.text("found/sources.tsv").contains("\t16\t./-!inner.tgz!gzip!a/b.pak\n"));
    sandbox.run(0, "check in --no-validate --baseline baseline.txt --bless");
    assert!(sandbox.text("baseline.txt").contains("\nmod.zip!inner.tgz!gzip!a/b.pak@0x10\tok\t"));
}

#[test]
fn shards_of_archives_merge_to_what_one_run_gives() {
    let sandbox = Sandbox::new();
    let (cut, shaders) = (&shader(9)[..99], [0, 1, 2, 3].map(shader).concat());
    sandbox.write("in/a.zip", zip(&[("a", &shaders), ("b", cut), ("c", cut), ("d", &shaders)]));
    sandbox.write("in/readme.txt", "none");
    sandbox.run(1, "convert in -o whole");
    sandbox.run(1, "convert in -o part1 --shard 1/2");
    sandbox.run(0, "convert in -o part2 --shard 2/2");
    let ended = sandbox.run(1, "merge part1 part2 -o merged --json");
    assert_eq!(ended.counts(&[("failed", 2)]).json()["out_of_scope"], json!({"no shader": 1}));
    assert_eq!(sandbox.text("merged/manifest.json"), sandbox.text("whole/manifest.json"));
}

#[test]
fn a_damaged_entry_costs_only_itself() {
    let [a, b, c] = [0, 1, 2].map(shader);
    let entries: Entries = &[("first", &a), ("second", &b), ("third", &c)];
    let name_in = |file: &[u8]| file.windows(6).position(|it| it == b"second").unwrap();

    let mut file = zip(entries);
    let data = name_in(&file) + 6;
    file[data..data + 8].fill(0xff);
    extracts(&file, 1, [0, 2]).says("file!second: cannot unpack it").counts(&[("failed", 1)]);

    let mut file = tar(entries);
    let header = name_in(&file);
    file[header] = b'S';
    extracts(&file, 1, [0, 2]).says("checksum").counts(&[("failed", 1)]);
}

#[test]
fn an_archive_that_is_cut_off_gives_what_it_has_and_one_failure() {
    let (first, last) = (shader(0), [noise(300_000), shader(1)].concat());
    let entries: Entries = &[("first", &first), ("last", &last)];
    for file in [zip(entries), tar(entries), gzip(&tar(entries)), xz(&tar(entries))] {
        let ended = extracts(&file[..file.len() * 2 / 3], 1, [0]);
        ended.says("cut off").counts(&[("failed", 1)]);
    }
}

#[test]
fn encrypted_entries_are_one_failure_that_says_so() {
    let [a, b] = [0, 1].map(shader);
    let mut file = zip(&[("open", &a), ("locked1", &b), ("locked2", &b)]);
    for at in (0..file.len())
        .filter(|&at| file[at..].starts_with(b"PK\x01\x02"))
        .skip(1)
        .collect::<Vec<_>>()
    {
        file[at + 8] |= 1;
    }
    let ended = extracts(&file, 1, [0]);
    ended.says("file!locked1: it is encrypted").says("2 parts").counts(&[("failed", 1)]);
    assert_eq!(ended.json()["errors"][0]["inside"], json!(["locked1"]));
}

#[test]
fn a_zip_file_is_found_after_a_program() {
    let entries: Entries = &[("a", &shader(0)), ("b", &shader(1))];
    extracts(&[b"MZ\0".into(), zip(entries)].concat(), 0, [0, 1]);
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| (0..depth).fold(shader(0), |inner, _| zip(&[("z", &inner)]));
    extracts(&nested(16), 0, [0]);
    extracts(&nested(17), 1, []).says("the limit of nested archives is 16");
    let nested = (0..300).fold(shader(0), |inner, _| gzip(&inner));
    extracts(&nested, 1, []).says("the limit of nested archives is 16").counts(&[("failed", 1)]);
}

/// RFC 8878: a frame whose blocks each repeat a zero 128 KiB times, in four bytes.
fn zstd_of_zeros(mebibytes: usize) -> Vec<u8> {
    let blocks = [2, 0, 0x10, 0].repeat(8 * mebibytes);
    [&b"\x28\xb5\x2f\xfd\0\x38"[..], &blocks, &[1, 0, 0]].concat()
}

#[test]
fn expansion_has_a_limit_that_spares_the_next_entry() {
    let file = zip(&[("bomb", &zstd_of_zeros(100_000)), ("good", &shader(0))]);
    let ended = extracts(&file, 1, [0]);
    ended.says("file!bomb!zstd: it unpacks to more than the limit of 256 MiB and 256 times");
}

#[test]
fn the_number_of_findings_has_a_limit() {
    let legacy = b"\x00\x03\xff\xff\xfe\xff\x01\x00CTAB".repeat(1000);
    let file = gzip(&gzip(&legacy).repeat(200));
    extracts(&file, 1, []).says("more shaders than the limit of 100000").counts(&[("failed", 1)]);
}

#[test]
fn a_dictionary_past_the_limit_of_memory_is_refused() {
    let mut file = zstd_of_zeros(1);
    file[5] = 20 << 3;
    extracts(&file, 1, []).says("more memory than the limit of 384 MiB");
}

#[test]
fn a_run_that_finds_nothing_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.zip", zip(&[("notes.txt", b"none")]));
    for command in ["extract", "convert"] {
        sandbox.run(0, &format!("{command} in -o {command}")).says("found no shader");
    }
}

#[test]
fn patterns_choose_the_files() {
    let sandbox = Sandbox::new();
    let names = ["a.cso", "old/b.CSO", "new/old/c.bin", "new/d.bin"];
    (0..).zip(names).for_each(|(n, name)| sandbox.write(format!("game/{name}"), shader(n)));
    for (index, (flags, numbers)) in [
        ("--include *.cso", &[0, 1][..]),
        ("--exclude old", &[0, 3]),
        ("--exclude game/old/", &[0, 2, 3]),
        ("--exclude game", &[0, 1, 2, 3]),
        ("--include new/*.bin --include a.*", &[0, 3]),
        ("--include new --exclude d.bin", &[2]),
    ]
    .into_iter()
    .enumerate()
    {
        sandbox.run(0, &format!("extract game -o out{index} {flags}"));
        let expected = sorted(numbers.iter().copied().map(shader));
        assert!(sandbox.contents(&format!("out{index}"), "dxbc") == expected, "{flags}");
        for command in ["convert game -o cache", "check game --no-validate"] {
            let ended = sandbox.run(0, &format!("{command} --json {flags}"));
            ended.counts(&[("shaders", numbers.len() as u64)]);
        }
    }
    sandbox.run(2, "extract game -o out --include [a").says("unclosed");
}
