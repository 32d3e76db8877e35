//! Finds the shaders in a file: at any offset, in source code, and inside archives.
//!
//! A file is a stream, and so is each thing that is unpacked from it. A stream whose start shows
//! its format goes to that format's module, which hands its parts back as streams. All others are
//! searched for [`marks`].
//!
//! The fuzzer compiles this folder too, through `fuzz/src/batch.rs`.

mod archives;
mod budget;
mod codecs;
mod containers;
mod found;
mod marks;
mod source2;
mod text;
mod unity;
mod unreal;
mod window;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Read};
use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::error::error;
use super::limits::{NAME_BYTES, NESTING};
use budget::{Budget, is_past_limit, past_limit};
pub use containers::{classify, profile, stage_name};
pub use found::{Found, OutOfScope, Place};
use marks::Marks;
pub use text::{Array, ArrayReader};
pub use window::Seekable;
use window::{Input, Window};

/// Calls `report` for all that a file holds, and so at least once. An error is one in reading the
/// file itself. `path` only names shaders, and `file` need not be able to seek.
pub fn scan(
    path: &Path,
    file: &mut dyn Seekable,
    report: &mut dyn FnMut(Place, Found),
) -> io::Result<()> {
    let budget = Budget::default();
    let mut search = Search {
        path,
        budget: &budget,
        report,
        place: Place::default(),
        findings: 0,
        unopened: BTreeMap::new(),
    };
    let mut window = Window::new(Input::File(file), &budget);
    let result = search.by_format(&mut window);
    let failure = match window.into_failure() {
        Some(cause) if !is_past_limit(&cause) => return Err(cause),
        failure => budget.exhaustion().or(failure).or(result.err()),
    };
    let Search { report, findings, unopened, .. } = search;
    if findings == 0 && failure.is_none() {
        report(Place::default(), Found::Foreign(OutOfScope::NoShader));
    }
    for (obstacle, (place, parts)) in unopened {
        let others = match parts {
            1 => String::new(),
            _ => format!(" ({parts} parts of the file are so)"),
        };
        report(place, Found::Damaged(error!(Unsupported, "it is {obstacle}{others}")));
    }
    failure.iter().for_each(|cause| report(Place::default(), failure_of(cause)));
    Ok(())
}

/// The search of one file.
struct Search<'a> {
    path: &'a Path,
    budget: &'a Budget,
    report: &'a mut dyn FnMut(Place, Found),
    /// The start of the stream that is being searched.
    place: Place,
    findings: u64,
    /// What dxspv can't open, with the first place and the number of places.
    unopened: BTreeMap<String, (Place, usize)>,
}

impl Search<'_> {
    /// Searches a stream that was unpacked.
    fn stream(&mut self, reader: &mut dyn Read) -> io::Result<()> {
        self.through_window(reader, Self::by_format)
    }

    /// Lends `work` a window on a stream that was unpacked.
    fn through_window(
        &mut self,
        reader: &mut dyn Read,
        work: impl FnOnce(&mut Self, &mut Window) -> io::Result<()>,
    ) -> io::Result<()> {
        self.budget.open_stream()?;
        let mut window = Window::new(Input::Unpacked(reader), self.budget);
        if window.depth() > NESTING && !window.get(0, 1).is_empty() {
            return Err(past_limit(format_args!("the limit of nested archives is {NESTING}")));
        }
        let result = work(self, &mut window);
        // If the stream broke off, whatever else went wrong follows from that.
        window.into_failure().map_or(result, Err)
    }

    fn by_format(&mut self, window: &mut Window) -> io::Result<()> {
        type Opener = fn(&mut Search, &mut Window) -> Option<io::Result<()>>;
        const FORMATS: [Opener; 10] = [
            archives::zip,
            archives::tar,
            unity::bundle,
            unity::serialized_file,
            unreal::shader_archive,
            unreal::lone_shader,
            unreal::global_cache,
            unreal::io_store,
            unreal::pak,
            source2::shader_file,
        ];
        let opened = match window.get(0, 4) == dxspv::unstable::MAGIC {
            true => None,
            false => FORMATS.iter().find_map(|open| open(self, window)),
        };
        opened.unwrap_or_else(|| {
            self.of_no_format(window);
            Ok(())
        })
    }

    fn of_no_format(&mut self, window: &mut Window) {
        let start = window.get(0, 1024);
        let mut marks = if text::is_text(start) { Marks::in_text() } else { Marks::default() };
        if let Some(format) = codecs::unsupported_format(start) {
            self.found(0, Found::Foreign(OutOfScope::Compressed(format)));
            marks = Marks::default().amid_scraps();
        }
        let listing = marks.is_in_text().then(|| text::listing(window)).flatten();
        let findings = self.findings;
        marks.search(self, window, ..);
        // A header from `fxc /Fh` has the shader twice, and its array is the exact one.
        if let Some(listing) = listing.filter(|_| self.findings == findings) {
            let place = Place { is_listing: true, ..self.place.clone() };
            self.found_at(place, listing);
        }
    }

    /// Does `work` on one part of the stream. If it fails, that is reported, and costs nothing else.
    fn in_part(&mut self, part: impl Display, work: impl FnOnce(&mut Self) -> io::Result<()>) {
        if self.budget.exhaustion().is_some() {
            return;
        }
        self.place.inside.push(kept_name(&part.to_string()));
        if let Err(cause) = work(self) {
            self.fail(&cause);
        }
        self.place.inside.pop();
    }

    /// As [`Self::in_part`], for a file in an archive, whose name is that of its shaders.
    fn in_entry(&mut self, name: &str, work: impl FnOnce(&mut Self) -> io::Result<()>) {
        self.named(Some(name), |search| search.in_part(name, work));
    }

    /// Gives a name, if there is one, to all that `work` finds.
    fn named<T>(&mut self, name: Option<&str>, work: impl FnOnce(&mut Self) -> T) -> T {
        let name = name.filter(|name| !name.is_empty()).map(kept_name).or(self.place.name.clone());
        let outer = mem::replace(&mut self.place.name, name);
        let result = work(self);
        self.place.name = outer;
        result
    }

    fn found(&mut self, offset: u64, found: Found) {
        self.found_at(Place { offset, ..self.place.clone() }, found);
    }

    fn found_at(&mut self, place: Place, found: Found) {
        self.findings += 1;
        if self.budget.admit_finding(&place) {
            (self.report)(place, found);
        }
    }

    /// Reports a failure of the part at hand, unless a stream around it will report the cause.
    fn fail(&mut self, cause: &io::Error) {
        if self.budget.is_cut_short() {
            self.findings += 1;
        } else {
            self.found(0, failure_of(cause));
        }
    }

    /// Notes a known format that dxspv can't open. `obstacle` goes after "it is". A file gets one
    /// failure for each obstacle, however many of its parts have it.
    fn cannot_open(&mut self, offset: u64, obstacle: impl Display) {
        self.findings += 1;
        let first = || (Place { offset, ..self.place.clone() }, 0);
        self.unopened.entry(obstacle.to_string()).or_insert_with(first).1 += 1;
    }
}

fn failure_of(cause: &io::Error) -> Found {
    Found::Damaged(match cause.kind() {
        _ if is_past_limit(cause) => error!(LimitExceeded, "{cause}"),
        io::ErrorKind::UnexpectedEof => error!(Malformed, "cannot unpack it: it is cut off"),
        _ => error!(Malformed, "cannot unpack it: {cause}"),
    })
}

fn kept_name(name: &str) -> Arc<str> {
    let end = (0..=name.len().min(NAME_BYTES)).rfind(|&end| name.is_char_boundary(end));
    name[..end.unwrap_or(0)].into()
}

/// What is wrong with a file of a known format.
fn damaged(message: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message.to_string())
}

/// Takes `length` bytes off the front.
fn take<'a>(bytes: &mut &'a [u8], length: usize) -> io::Result<&'a [u8]> {
    bytes.split_off(..length).ok_or_else(|| io::ErrorKind::UnexpectedEof.into())
}

/// Takes a string and its final zero off the front.
fn take_terminated<'a>(bytes: &mut &'a [u8]) -> io::Result<&'a [u8]> {
    let length = memchr::memchr(0, bytes).ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok(&take(bytes, length + 1)?[..length])
}

/// The little-endian word at an offset.
fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}
