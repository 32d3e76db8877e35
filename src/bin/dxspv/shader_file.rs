//! Finds the one shader in a file that a command is given.

use std::path::Path;

use dxspv::unstable::{
    Container, decode_text, looks_like_listing, place_in_listing, starts_as_listing,
};
use dxspv::{Error, ErrorKind};

use crate::batch::{container_in_header, only_shader};
use crate::failure::Outcome;
use crate::io::{is_text, parse};

/// What `work` makes of the container that a file is, holds, or has the listing of.
pub fn with_shader<T>(path: &Path, work: impl FnOnce(&[u8]) -> Result<T, Error>) -> Outcome<T> {
    let is_named_so = path.extension().is_some_and(|found| found.eq_ignore_ascii_case("asm"));
    parse(path, |bytes| {
        if bytes.starts_with(b"DXBC") {
            let is_all = |it: Container| it.code().is_ok() && it.bytes().len() == bytes.len();
            return match Container::parse(bytes) {
                Ok(container) if !is_all(container) => {
                    work(only_shader(path, bytes)?.as_deref().unwrap_or(bytes))
                }
                _ => work(bytes),
            };
        }
        // A tar file of listings would pass for one.
        let text = if is_text(bytes) { decode_text(bytes) } else { "".into() };
        match container_in_header(&text) {
            Ok(Some(container)) if starts_as_listing(&text) => work(&container),
            Err(error) if error.kind() != ErrorKind::Unsupported => Err(error),
            Ok(None) if is_named_so || starts_as_listing(&text) => of_listing(bytes, work),
            header => match only_shader(path, bytes)?.or(header.ok().flatten()) {
                Some(container) => work(&container),
                None if looks_like_listing(&text) => of_listing(bytes, work),
                None => work(bytes),
            },
        }
    })
}

fn of_listing<T>(bytes: &[u8], work: impl FnOnce(&[u8]) -> Result<T, Error>) -> Result<T, Error> {
    let result = work(&dxspv::assemble(bytes)?);
    result.map_err(|error| place_in_listing(&error, bytes).unwrap_or(error))
}
