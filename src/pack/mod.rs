//! Packs: many modules and their reflection in one indexed file. `docs/offline.md` has the layout.
//!
//! Every byte is under a hash that is checked before the byte is believed.

mod digest;
mod layout;
mod verify;
mod writer;

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use crate::container::Container;
use crate::error::{Error, Result, bail, error};
use crate::interface::Reflection;
use crate::json::{ReflectionFile, check_version};
use crate::options::Options;
use crate::translator::Translation;
pub use digest::Digest;
pub use layout::MAGIC;
use layout::{ENTRY_BYTES, Entry, HEADER_BYTES, Span, TRAILER_BYTES, Trailer, VERSION};
pub use writer::PackWriter;

/// What packs and manifests record as the maker of their modules.
pub const TRANSLATOR: &str = crate::VERSION;

/// What a pack knows a shader by: the hash of its container, and the options' fingerprint.
pub fn lookup_key(shader: Digest, options: Digest) -> Digest {
    Digest::of_parts(&[&shader.0, &options.0])
}

/// A file that `dxspv convert --pack` wrote. A look-up reads a few index entries and one module.
///
/// Any number of threads can share it.
///
/// ```no_run
/// # let (dxbc, options) = (Vec::new(), dxspv::Options::new());
/// let pack = dxspv::Pack::open("shaders.pack")?;
/// let translation = match pack.get(&dxbc, &options)? {
///     Some(stored) => stored,
///     None => dxspv::translate(&dxbc, &options)?,
/// };
/// # Ok::<(), dxspv::Error>(())
/// ```
#[derive(Debug)]
pub struct Pack<R = File> {
    reader: Mutex<R>,
    translator: String,
    trailer: Trailer,
}

impl Pack {
    /// Opens the pack at `path`.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if the file can't be opened, and those of [`Pack::new`].
    #[allow(clippy::disallowed_methods, reason = "the host reads it, not the command")]
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::new(File::open(path).map_err(|cause| error!(Io, "{}: {cause}", path.display()))?)
    }
}

impl<R: Read + Seek> Pack<R> {
    /// Opens the pack that is all of `reader`, such as a [`std::io::Cursor`] over a mapped file.
    ///
    /// # Errors
    ///
    /// [`Malformed`](crate::ErrorKind::Malformed) if it is no pack or is cut off,
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if its format is newer than this dxspv, and
    /// [`Io`](crate::ErrorKind::Io) if reading fails.
    pub fn new(mut reader: R) -> Result<Self, Error> {
        let length = reader.seek(SeekFrom::End(0)).map_err(unreadable)?;
        let mut header = [0; HEADER_BYTES];
        let present = length.min(HEADER_BYTES as u64) as usize;
        read_at(&mut reader, 0, &mut header[..present])?;
        if !header.starts_with(MAGIC) {
            bail!(Malformed, "this is no dxspv pack");
        }
        let (version, translator) = layout::read_header(&header);
        let cut_off = || damaged("it is cut off, or its start or end has changed");
        let end = length.checked_sub(TRAILER_BYTES as u64).filter(|_| present == HEADER_BYTES);
        let end = end.ok_or_else(cut_off)?;
        check_version(version, "a pack", VERSION)?;
        let mut trailer = [0; TRAILER_BYTES];
        read_at(&mut reader, end, &mut trailer)?;
        let trailer = Trailer::read(&trailer, &header, end).ok_or_else(cut_off)?;
        Ok(Self { reader: Mutex::new(reader), translator, trailer })
    }

    /// The number of modules.
    pub fn len(&self) -> u64 {
        self.trailer.entries
    }

    /// Whether it has no module.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The build of dxspv that made the modules.
    pub fn translator(&self) -> &str {
        &self.translator
    }

    /// Whether this build of dxspv would make the same modules. Those of another build are found
    /// all the same, but lack whatever has been fixed since.
    pub fn is_current(&self) -> bool {
        self.translator == TRANSLATOR
    }

    /// The stored translation of a container with exactly these options, if there is one.
    /// Bytes that are no container have none.
    ///
    /// # Errors
    ///
    /// [`Malformed`](crate::ErrorKind::Malformed) for damage to the parts that it reads, and
    /// [`Io`](crate::ErrorKind::Io) if reading fails.
    pub fn get(&self, dxbc: &[u8], options: &Options) -> Result<Option<Translation>, Error> {
        let Ok(container) = Container::parse(dxbc) else { return Ok(None) };
        let key = lookup_key(Digest::of(container.bytes()), Digest(options.fingerprint()));
        let mut candidates = 0..self.len();
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            let entry = self.entry(middle)?;
            match entry.key.cmp(&key) {
                Ordering::Less => candidates.start = middle + 1,
                Ordering::Greater => candidates.end = middle,
                Ordering::Equal => return self.load(&entry).map(Some),
            }
        }
        Ok(None)
    }

    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        // Each read seeks first, so a panic in an earlier one leaves nothing to mind.
        read_at(&mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner), offset, bytes)
    }

    fn entry(&self, number: u64) -> Result<Entry> {
        let mut bytes = [0; ENTRY_BYTES];
        self.read(self.trailer.index_offset + number * ENTRY_BYTES as u64, &mut bytes)?;
        Entry::read(&bytes, number).ok_or_else(|| damaged("an entry of its index has changed"))
    }

    fn span(&self, Span { offset, length }: Span) -> Result<Vec<u8>> {
        if offset.saturating_add(length.into()) > self.trailer.index_offset {
            return Err(damaged("its index points outside it"));
        }
        // A span can be more than a 32-bit host has room for.
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length as usize).map_err(|cause| unreadable(cause.into()))?;
        bytes.resize(length as usize, 0);
        self.read(offset, &mut bytes).map(|()| bytes)
    }

    /// An entry's module, once it and the entry's `reflection` have proved intact.
    fn module(&self, entry: &Entry, reflection: &[u8]) -> Result<Vec<u32>> {
        let module = self.span(entry.module)?;
        if Digest::of_parts(&[&module, reflection]) != entry.content {
            return Err(damaged("a module or its reflection has changed"));
        }
        let (words, []) = module.as_chunks() else {
            return Err(damaged("a module ends within a word"));
        };
        Ok(words.iter().copied().map(u32::from_le_bytes).collect())
    }

    fn load(&self, entry: &Entry) -> Result<Translation> {
        let reflection = self.span(entry.reflection)?;
        let words = self.module(entry, &reflection)?;
        Ok(Translation::from_parts(words, parse_reflection(&reflection)?))
    }
}

/// All that a pack holds, each with its [`lookup_key`].
pub fn entries<R: Read + Seek>(
    pack: &Pack<R>,
) -> impl Iterator<Item = Result<(Digest, Translation)>> {
    (0..pack.len()).map(|number| pack.entry(number).and_then(|it| Ok((it.key, pack.load(&it)?))))
}

fn parse_reflection(json: &[u8]) -> Result<Reflection> {
    let file: ReflectionFile =
        serde_json::from_slice(json).map_err(|cause| damaged(&cause.to_string()))?;
    file.try_into()
}

fn read_at(reader: &mut (impl Read + Seek), offset: u64, bytes: &mut [u8]) -> Result<()> {
    reader.seek(SeekFrom::Start(offset)).and_then(|_| reader.read_exact(bytes)).map_err(unreadable)
}

fn unreadable(cause: io::Error) -> Error {
    error!(Io, "cannot read the pack: {cause}")
}

fn damaged(how: &str) -> Error {
    error!(Malformed, "the pack is damaged: {how}")
}
