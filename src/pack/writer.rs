//! Writes a pack front to back, holding only its index.

use std::collections::HashMap;
use std::io::{self, Write};

use super::Digest;
use super::layout::{self, ENTRY_BYTES, Entry, HEADER_BYTES, PACK_SHARING, Span, Trailer};

/// A pack that is being written.
pub struct PackWriter<W> {
    output: W,
    header: [u8; HEADER_BYTES],
    position: u64,
    entries: Vec<Entry>,
    /// Many shaders have the same reflection, which is stored once.
    reflections: HashMap<Digest, Span>,
}

impl<W: Write> PackWriter<W> {
    /// Writes the header.
    pub fn new(mut output: W, translator: &str) -> io::Result<Self> {
        let header = layout::header(translator);
        output.write_all(&header)?;
        let (entries, reflections) = Default::default();
        Ok(Self { output, header, position: HEADER_BYTES as u64, entries, reflections })
    }

    /// `key` is a [`super::lookup_key`] that wasn't added before.
    pub fn add(&mut self, key: Digest, module: &[u8], reflection: &[u8]) -> io::Result<()> {
        let content = Digest::of_parts(&[module, reflection]);
        let (module, name) = (self.append(module)?, Digest::of(reflection));
        // Sharing more would make a pack that `verify` refuses.
        let may_share = reflection.len() as u64
            <= PACK_SHARING * (u64::from(module.length) + ENTRY_BYTES as u64);
        let reflection = match self.reflections.get(&name).filter(|_| may_share) {
            Some(&stored) => stored,
            None => self.append(reflection)?,
        };
        self.reflections.insert(name, reflection);
        self.entries.push(Entry { key, content, module, reflection });
        Ok(())
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Span> {
        let length = bytes.len().try_into().map_err(io::Error::other)?;
        let span = Span { offset: self.position, length };
        self.output.write_all(bytes)?;
        self.position += u64::from(length);
        Ok(span)
    }

    /// Writes the index and the trailer.
    pub fn finish(mut self) -> io::Result<()> {
        self.entries.sort_by_key(|entry| entry.key);
        for (entry, number) in self.entries.iter().zip(0..) {
            self.output.write_all(&entry.to_bytes(number))?;
        }
        let trailer = Trailer { index_offset: self.position, entries: self.entries.len() as u64 };
        self.output.write_all(&trailer.to_bytes(&self.header))
    }
}
