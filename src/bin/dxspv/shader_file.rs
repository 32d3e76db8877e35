//! Finds the one shader in a file that a command is given.

use std::path::Path;

use dxspv::Error;
use dxspv::unstable::{decode_text, looks_like_listing, place_in_listing};

use crate::batch::container_in_header;
use crate::failure::Outcome;
use crate::io::parse;

/// What `work` makes of the container that a file is, has as a C array, or has the listing of.
pub fn with_shader<T>(path: &Path, work: impl FnOnce(&[u8]) -> Result<T, Error>) -> Outcome<T> {
    let is_named_so = path.extension().is_some_and(|found| found.eq_ignore_ascii_case("asm"));
    parse(path, |bytes| {
        if bytes.starts_with(b"DXBC") {
            return work(bytes);
        }
        let text = decode_text(bytes);
        if let Some(container) = container_in_header(&text)? {
            work(&container)
        } else if is_named_so || looks_like_listing(&text) {
            let result = work(&dxspv::assemble(&*text)?);
            result.map_err(|error| place_in_listing(&error, text.as_bytes()).unwrap_or(error))
        } else {
            work(bytes)
        }
    })
}
