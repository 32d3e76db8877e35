//! Finds the one shader in a file that a command is given.

use std::path::Path;

use dxspv::Error;
use dxspv::unstable::{decode_text, looks_like_listing, place_in_listing};

use crate::failure::Outcome;
use crate::io::parse;

/// What `work` makes of the container in a file, or of the one that its listing assembles to.
pub fn with_shader<T>(path: &Path, work: impl FnOnce(&[u8]) -> Result<T, Error>) -> Outcome<T> {
    let is_named_so = path.extension().is_some_and(|found| found.eq_ignore_ascii_case("asm"));
    parse(path, |bytes| {
        if !bytes.starts_with(b"DXBC") && (is_named_so || looks_like_listing(&decode_text(bytes))) {
            let result = work(&dxspv::assemble(bytes)?);
            return result.map_err(|error| place_in_listing(&error, bytes).unwrap_or(error));
        }
        work(bytes)
    })
}
