//! Keeps the time and memory for one file in proportion to its size, whatever it unpacks to.

use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::io;

use super::Place;
use crate::batch::limits::{BYTES_PER_FINDING, EXPANSION, FINDINGS, HELD_BYTES, UNPACKED_BYTES};

/// Setting up a decoder takes about as long as unpacking this much.
const STREAM_COST: u64 = 2048;
/// A finding takes about this much memory besides its names.
const FINDING_BYTES: usize = 256;

pub fn past_limit(message: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::QuotaExceeded, message.to_string())
}

pub fn is_past_limit(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::QuotaExceeded
}

#[derive(Default)]
pub struct Budget {
    /// Bytes of the file. Going by these and not by its size refuses a large file as soon as a
    /// small one.
    read: Cell<u64>,
    unpacked: Cell<u64>,
    findings: Cell<u64>,
    held: Cell<usize>,
    /// The limit that has ended the search.
    exhaustion: OnceCell<String>,
    /// The streams that are open, each within the one before.
    pub(super) depth: Cell<usize>,
    /// Those of them that have broken off under their reader.
    pub(super) broken: Cell<usize>,
}

impl Budget {
    /// Notes how much of the file has been read by now.
    pub fn has_read(&self, bytes: u64) {
        self.read.set(self.read.get().max(bytes));
    }

    /// Counts newly unpacked bytes of a stream that has `total` with them.
    pub fn spend(&self, bytes: u64, total: u64) -> io::Result<()> {
        self.unpacked.set(self.unpacked.get().saturating_add(bytes));
        let allowed = UNPACKED_BYTES + EXPANSION * self.read.get();
        let limit = |times: u64| {
            format!(
                "it unpacks to more than the limit of {} MiB and {} times the file's size",
                (times * UNPACKED_BYTES) >> 20,
                times * EXPANSION
            )
        };
        if self.unpacked.get() > 2 * allowed {
            self.exhaustion.get_or_init(|| limit(2));
        }
        let refusal = self.exhaustion().or_else(|| (total > allowed).then(|| past_limit(limit(1))));
        refusal.map_or(Ok(()), Err)
    }

    pub fn open_stream(&self) -> io::Result<()> {
        self.spend(STREAM_COST, 0)
    }

    /// Whether there is room for one more. One with long names counts as several.
    pub fn admit_finding(&self, place: &Place) -> bool {
        let names: usize = place.inside.iter().chain(&place.name).map(|name| name.len()).sum();
        self.findings.set(self.findings.get() + 1 + (names / FINDING_BYTES) as u64);
        if self.findings.get() > FINDINGS + self.read.get() / BYTES_PER_FINDING {
            self.exhaustion.get_or_init(|| {
                format!(
                    "it holds more shaders than the limit of {FINDINGS} and one for each \
                     {BYTES_PER_FINDING} bytes"
                )
            });
        }
        self.exhaustion.get().is_none()
    }

    pub fn exhaustion(&self) -> Option<io::Error> {
        self.exhaustion.get().map(past_limit)
    }

    /// Whether a failure now may be no more than an effect of one further out.
    pub fn is_cut_short(&self) -> bool {
        self.broken.get() > 0 || self.exhaustion.get().is_some()
    }

    /// The right to this much memory.
    pub fn hold(&self, bytes: usize) -> io::Result<Held<'_>> {
        let mut held = self.hold_nothing();
        held.resize(bytes).map(|()| held)
    }

    pub fn hold_nothing(&self) -> Held<'_> {
        Held { budget: self, bytes: 0 }
    }
}

pub struct Held<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Held<'_> {
    pub fn resize(&mut self, bytes: usize) -> io::Result<()> {
        let total = (self.budget.held.get() - self.bytes).saturating_add(bytes);
        if total > HELD_BYTES {
            let limit = HELD_BYTES >> 20;
            return Err(past_limit(format_args!(
                "unpacking it takes more memory than the limit of {limit} MiB"
            )));
        }
        self.budget.held.set(total);
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.budget.held.set(self.budget.held.get() - self.bytes);
    }
}
