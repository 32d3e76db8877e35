//! The undamaged inputs: the repository's own files, and the shaders in `DXSPV_CORPUS`.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use dxspv::unstable::exec::Case;
use walkdir::WalkDir;

/// The contents of the files with this extension, in the order of their paths. A relative `folder`
/// starts at the repository's root.
pub fn files(folder: impl AsRef<Path>, extension: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let entries = WalkDir::new(folder).sort_by_file_name().follow_links(true).into_iter();
    entries
        .map(|entry| entry.expect("a corpus folder can't be read").into_path())
        .filter(|path| path.extension().is_some_and(|found| found == extension))
        .map(|path| fs::read(path).expect("a corpus file can't be read"))
        .collect()
}

/// The containers of the listings and cases in `corpus/`.
pub fn own_shaders() -> Vec<Vec<u8>> {
    let texts = |extension| {
        files("corpus", extension).into_iter().map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let listings = texts("asm").map(|text| dxspv::assemble(&text).unwrap());
    let cases = texts("case").flat_map(|text| Case::parse(&text).unwrap().listings);
    let distinct: BTreeSet<_> = listings.chain(cases.map(|listing| listing.container)).collect();
    distinct.into_iter().collect()
}

/// The `.dxbc` files in the folders that `DXSPV_CORPUS` lists, if it is set.
pub fn outside_shaders() -> Vec<Vec<u8>> {
    let folders = env::var_os("DXSPV_CORPUS").unwrap_or_default();
    let folders = env::split_paths(&folders).filter_map(|folder| std::path::absolute(folder).ok());
    folders.flat_map(|folder| files(folder, "dxbc")).collect()
}

/// Our own shaders, and the outside ones.
pub fn shaders() -> Vec<Vec<u8>> {
    [own_shaders(), outside_shaders()].concat()
}
