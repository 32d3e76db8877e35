//! Helpers that the integration tests share.

#![allow(dead_code, reason = "each test program uses a part")]

pub mod models;

use std::fs;
use std::path::{Path, PathBuf};

/// The files with this extension under `folder`, sorted.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display())) {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// The containers in the folders that `DXSPV_CORPUS` lists, separated as in `PATH`.
pub fn outside_shaders() -> Vec<PathBuf> {
    let folders = std::env::var_os("DXSPV_CORPUS").expect("DXSPV_CORPUS names no shader folder");
    let files: Vec<_> =
        std::env::split_paths(&folders).flat_map(|folder| files_under(&folder, "dxbc")).collect();
    assert!(!files.is_empty(), "DXSPV_CORPUS holds no .dxbc file");
    files
}

/// `spirv-val`'s verdict. A missing validator fails the test.
#[cfg(feature = "exec")]
pub fn validate(words: &[u32], target: dxspv::Target) -> Result<(), String> {
    dxspv::unstable::validate(words, target).expect("spirv-val didn't run; tools/test installs it")
}
