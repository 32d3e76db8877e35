//! Hashes the sources that decide what a translation is, so that cache keys change with them even
//! between two releases. The hash depends on neither features, machine nor line endings.

use std::path::Path;
use std::{fs, io};

/// Whatever else is under `src` counts.
const NOT_TRANSLATING: [&str; 7] =
    ["bin", "capi", "exec", "pack", "text", "unstable.rs", "validator.rs"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let mut hash = 0xcbf2_9ce4_8422_2325;
    for name in
        names_in(Path::new("src"))?.iter().filter(|name| !NOT_TRANSLATING.contains(&&***name))
    {
        println!("cargo::rerun-if-changed=src/{name}");
        add(&mut hash, &Path::new("src").join(name))?;
    }
    println!("cargo::rustc-env=DXSPV_SOURCE_HASH={hash:016x}");
    Ok(())
}

/// Sorted, and without what editors and file managers leave behind.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') && (name.ends_with(".rs") || entry.path().is_dir()) {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

/// FNV-1a, which needs no build dependency. Nobody chooses these sources to collide.
fn add(hash: &mut u64, path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return names_in(path)?.iter().try_for_each(|name| add(hash, &path.join(name)));
    }
    for byte in fs::read(path)?.into_iter().filter(|&byte| byte != b'\r') {
        *hash = (*hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    }
    Ok(())
}
