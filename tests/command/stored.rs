//! The files in `tests/stored` were written by a released dxspv, and every later one must open them.
//!
//! The options file is read in `options_file.rs`, and the case in `tests/cases`.

use std::fs;
use std::path::{Path, PathBuf};

use dxspv::{Options, Pack};
use serde_json::Value;

use crate::batch::formats::baseline::Baseline;
use crate::sandbox::*;

const SHADERS: [&str; 4] = ["compute", "geometry", "hull", "pixel"];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

fn read(name: &str) -> Vec<u8> {
    fs::read(path(name)).unwrap()
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

/// Later releases may add keys, but keep the others and their values.
#[track_caller]
fn assert_keeps(stored: &Value, now: &Value) {
    match (stored, now) {
        (Value::Object(keys), _) => keys.iter().for_each(|(key, old)| assert_keeps(old, &now[key])),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).for_each(|(old, new)| assert_keeps(old, new));
        }
        _ => assert_eq!(stored, now),
    }
}

#[test]
fn the_pack_gives_back_its_modules_and_all_of_their_reflection() {
    let pack = Pack::open(path("pack-1.bin")).unwrap();
    assert_eq!((pack.len(), pack.verify()), (4, Ok(())));
    let manifest = json(&read("cache-1/manifest-1-of-1.json"));
    for name in SHADERS {
        let mut sources = manifest["sources"].as_array().unwrap().iter();
        let source = sources.find(|source| source["path"] == format!("game/{name}.cso")).unwrap();
        let output = |key: &str| read(&format!("cache-1/{}", source[key].as_str().unwrap()));
        let options = Options::from_json(read("sources/host.json")).unwrap();
        let shader = dxspv::assemble(read(&format!("sources/{name}.asm"))).unwrap();
        let found = pack.get(&shader, &options.with_debug_names(name == "geometry"));
        let translation = found.unwrap().expect("the key of a shader or of options has changed");
        assert_eq!(translation.to_bytes(), output("module"));
        let reflection = translation.reflection().to_json();
        assert_keeps(&json(&output("reflection")), &json(reflection.as_bytes()));
    }
}

#[test]
fn the_cache_merges_with_all_that_its_manifest_says_however_that_was_saved() {
    let manifest = String::from_utf8(read("cache-1/manifest-1-of-1.json")).unwrap();
    let mut expected = json(manifest.as_bytes());
    expected.as_object_mut().unwrap().remove("shard");
    for (how, bytes) in saved_forms(&manifest) {
        let sandbox = Sandbox::new();
        for (name, content) in tree_of(&path("cache-1")) {
            sandbox.write(Path::new("old").join(name), content);
        }
        sandbox.write("old/manifest-1-of-1.json", bytes);
        // One of its shaders was refused.
        let ended = sandbox.run(1, "merge old -o new --json");
        ended.counts(&[("shaders", 6), ("modules", 4), ("failed", 1)]);
        assert_keeps(&expected, &json(&sandbox.read("new/manifest.json")));
        assert_eq!(sandbox.contents("new", "spv"), sandbox.contents("old", "spv"), "{how}");
    }
}

#[test]
fn the_baseline_keeps_every_record_however_it_was_saved() {
    for name in ["baseline-1.txt", "baseline-2.txt"] {
        let stored = String::from_utf8(read(name)).unwrap();
        for (how, bytes) in saved_forms(&stored) {
            let now = Baseline::parse(&bytes).unwrap().to_string();
            assert!(now.lines().eq(stored.lines()), "{name}, {how}:\n{now}");
        }
    }
}

#[test]
fn saved_results_keep_all_that_they_hold_however_they_were_saved() {
    let (sandbox, stored) = (Sandbox::new(), read("results-1.json"));
    for (how, bytes) in saved_forms(str::from_utf8(&stored).unwrap()) {
        sandbox.write("old.json", bytes);
        sandbox.run(1, "check --merge old.json --save new.json").says("helped: ");
        let [old, new] = [&stored, &sandbox.read("new.json")]
            .map(|file| serde_json::from_slice::<serde_json::Value>(file).unwrap());
        assert_eq!(old["report"], new["report"], "{how}");
    }
}

#[test]
fn the_case_passes_however_it_was_saved() {
    let sandbox = Sandbox::new();
    for (how, bytes) in saved_forms(str::from_utf8(&read("case-1.case")).unwrap()) {
        sandbox.write("saved.case", bytes);
        let ended = sandbox.run(0, "run saved.case --only interpreter");
        assert!(ended.text().contains("interpreter: 2 passed"), "{how}: {}", ended.text());
        sandbox.run(0, "check saved.case --no-validate --json").counts(&[("passed", 1)]);
    }
}

#[test]
fn a_conversion_goes_on_in_the_cache_and_renews_the_pack() {
    let sandbox = Sandbox::with_shaders(2);
    for (name, content) in tree_of(&path("cache-1")) {
        sandbox.write(Path::new("in/old").join(name), content);
    }
    sandbox.write("in/old.pack", read("pack-1.bin"));
    let ended = sandbox.run(0, "convert in -o in/old --pack in/old.pack --prune --json");
    // Four modules, four reflections and the shard's manifest.
    ended.counts(&[("files", 2), ("modules", 2), ("pruned", 9)]);
    assert_eq!(Pack::open(sandbox.path("in/old.pack")).unwrap().len(), 2);
}
