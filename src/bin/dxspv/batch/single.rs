//! The one shader of a file that might hold any number.

use std::collections::HashSet;
use std::io::Cursor;
use std::path::Path;

use dxspv::Error;
use dxspv::unstable::BuildError;
use dxspv::unstable::pack::Digest;

use super::error::{Result, bail, error};
use super::scan::{Found, OutOfScope, Place, scan};
use super::tally::compression_advice;

/// `None` if the file has nothing that the library's own message wouldn't name. Copies of one
/// shader count as one.
pub fn only_shader(path: &Path, bytes: &[u8]) -> Result<Option<Vec<u8>>> {
    let (mut first, mut distinct, mut failure) = (None, HashSet::new(), None);
    let mut note = |place: Place, found| match found {
        Found::Shader(container) => {
            distinct.insert(Digest::of(&container));
            first.get_or_insert(container);
        }
        Found::Damaged(error) if place.suffix().is_empty() => drop(failure.get_or_insert(error)),
        Found::Damaged(error) => drop(failure.get_or_insert_with(|| at(&place, &error))),
        Found::Foreign(OutOfScope::Compressed(format)) => {
            failure.get_or_insert_with(|| error!(Unsupported, "{}", compression_advice(format)));
        }
        Found::Other(..) | Found::Foreign(_) => {}
    };
    scan(path, &mut Cursor::new(bytes), &mut note).map_err(|cause| error!(Io, "{cause}"))?;
    if distinct.len() > 1 {
        bail!(
            Unsupported,
            "it holds several containers ({}); `dxspv extract` writes each to a file, and \
             `dxspv convert` translates all",
            distinct.len()
        );
    }
    // What could not be read might be a second shader.
    failure.map_or(Ok(first), Err)
}

fn at(place: &Place, error: &Error) -> Error {
    let place = place.suffix();
    Error::new(error.kind(), format_args!("in {}: {error}", place.trim_start_matches('!')))
}
