//! The modules of small listings as text, so that a review shows what a change did to them.
//! They record what the translator writes; `tests/cases` checks that it is right.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod readable;

use std::path::{Path, PathBuf};
use std::{fs, panic};

use dxspv::{Options, Translation};

fn files(extension: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/snapshots/shaders");
    let files = common::files_under(&folder, extension);
    assert!(!files.is_empty());
    files
}

/// Each `// options: {…}` line of the listing is a layer of an options file.
fn translate(path: &Path) -> (Translation, Options) {
    let listing = fs::read_to_string(path).unwrap();
    let translate = || {
        let mut layers = listing.lines().filter_map(|line| line.strip_prefix("// options:"));
        let options = layers.try_fold(Options::new(), Options::with_json)?;
        Ok((dxspv::translate(&dxspv::assemble(&listing)?, &options)?, options))
    };
    translate().unwrap_or_else(|error: dxspv::Error| panic!("{}: {error}", path.display()))
}

#[test]
fn modules_match_their_snapshots() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("shaders");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let mut changed = Vec::new();
    for path in files("asm") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let text = readable::text(translate(&path).0.words());
        // One run reports every snapshot that differs.
        let compare = || settings.bind(|| insta::assert_snapshot!(name, text));
        if panic::catch_unwind(panic::AssertUnwindSafe(compare)).is_err() {
            changed.push(name.to_owned());
        }
    }
    assert!(changed.is_empty(), "{changed:?} differ; docs/testing.md says how to accept them");
}

#[test]
fn every_snapshot_has_its_listing() {
    for path in files("snap") {
        assert!(path.with_extension("asm").exists(), "{} has no listing", path.display());
    }
}

#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn the_modules_are_valid() {
    for path in files("asm") {
        let (translation, options) = translate(&path);
        let verdict = common::validate(translation.words(), options.target());
        assert_eq!(verdict, Ok(()), "{}", path.display());
    }
}
