//! Checks all of a pack, in time proportional to its size however its entries share their bytes.

use std::io::{Read, Seek};

use super::layout::{ENTRY_BYTES, Entry, PACK_SHARING, Span};
use super::{Pack, damaged, parse_reflection};
use crate::error::{Error, Result, bail};

impl<R: Read + Seek> Pack<R> {
    /// Reads all of the pack, to find damage anywhere in it.
    ///
    /// # Errors
    ///
    /// Those of [`Pack::get`], and [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if entries
    /// share so much that checking them would take too long.
    pub fn verify(&self) -> Result<(), Error> {
        let mut entries = (0..self.len()).map(|it| self.entry(it)).collect::<Result<Vec<_>>>()?;
        if !entries.is_sorted_by_key(|entry| entry.key) {
            return Err(damaged("its index is out of order"));
        }
        let content = |entry: &Entry| (entry.reflection, entry.module, entry.content);
        entries.sort_unstable_by_key(content);
        entries.dedup_by_key(|entry| content(entry));
        self.require_proportion(&entries)?;
        for sharers in entries.chunk_by(|a, b| a.reflection == b.reflection) {
            let reflection = self.span(sharers[0].reflection)?;
            sharers.iter().try_for_each(|entry| self.module(entry, &reflection).map(drop))?;
            parse_reflection(&reflection)?;
        }
        Ok(())
    }

    /// `entries` are distinct, and sorted by their reflections.
    fn require_proportion(&self, entries: &[Entry]) -> Result<()> {
        let bytes = |span: Span| u128::from(span.length);
        let groups = entries.chunk_by(|a, b| a.reflection == b.reflection);
        let modules: u128 = entries.iter().map(|entry| bytes(entry.module)).sum();
        let reflections: u128 = groups.map(|sharers| bytes(sharers[0].reflection)).sum();
        let data = u128::from(self.trailer.index_offset);
        if modules + reflections > data {
            return Err(damaged("its entries overlap, or point outside it"));
        }
        // An entry's hash covers its module and then its reflection, so a shared one is hashed anew.
        let hashed: u128 = entries.iter().map(|entry| bytes(entry.reflection)).sum();
        let size = data + u128::from(self.len()) * ENTRY_BYTES as u128;
        if hashed > size * u128::from(PACK_SHARING) {
            let what = "the reflections of the pack's entries add up to more than the limit";
            bail!(LimitExceeded, "{what} of {PACK_SHARING} times its size");
        }
        Ok(())
    }
}
