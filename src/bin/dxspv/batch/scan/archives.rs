//! zip and tar. The names of their entries are only ever text.

use std::cell::Cell;
use std::io::{self, BufReader, Read, Seek};

use zip::read::{ZipFile, read_zipfile_from_stream};
use zip::result::ZipError;
use zip::{CompressionMethod, ZipArchive};

use super::marks::Marks;
use super::window::Window;
use super::{Search, damaged, is_past_limit, past_limit};
use crate::batch::printable::bytes_text;

pub const ZIP_ENTRY: &[u8] = b"PK\x03\x04";
/// The mark of an archive that might have been split, and wasn't.
const ZIP_SPANNED: &[u8] = b"PK\x07\x08";
/// The memory that the `zip` crate takes for one entry, besides its name.
const ZIP_ENTRY_MEMORY: usize = 512;
const ZIP_DIRECTORY_ENTRY: &[u8] = b"PK\x01\x02";
const TAR_BLOCK_BYTES: usize = 512;
/// The headers before an entry of a tar file, which the `tar` crate reads whole.
const TAR_HEADERS_BYTES: u64 = 1 << 20;

pub fn zip(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    [ZIP_ENTRY, ZIP_SPANNED].contains(&window.get(0, 4)).then(|| {
        let mut file = BufReader::new(window.whole()?);
        let Err(cause) = zip_by_directory(search, &mut file) else { return Ok(()) };
        if is_past_limit(&cause) {
            return Err(cause);
        }
        // A download that broke off has no directory, but its entries have headers of their own.
        file.rewind()?;
        search.through_window(&mut file, |search, window| {
            Marks::default().amid_scraps().search(search, window, ..);
            Err(damaged(format_args!("this zip file is damaged or cut off: {cause}")))
        })
    })
}

fn zip_by_directory(search: &mut Search, file: &mut (impl Read + Seek)) -> io::Result<()> {
    // The crate keeps all of the directory, and searches for another if one is damaged.
    let (budget, is_opening) = (search.budget, Cell::new(true));
    let (mut held, mut memory) = (budget.hold_nothing(), 0);
    let file = Watched(file, |bytes: &[u8]| {
        if !is_opening.get() {
            return Ok(());
        }
        memory += if bytes.starts_with(ZIP_DIRECTORY_ENTRY) { ZIP_ENTRY_MEMORY } else { 0 };
        held.resize(memory)?;
        budget.spend(bytes.len() as u64, 0)
    });
    let mut archive = ZipArchive::new(file)?;
    is_opening.set(false);
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index)?;
        let name = entry.name().map_or_else(|_| bytes_text(entry.name_raw()), Into::into);
        let (is_encrypted, method) = (entry.encrypted(), entry.compression());
        if entry.is_dir() && entry.size() == 0 {
            continue;
        }
        search.in_entry(&name, |search| match method {
            _ if is_encrypted => {
                search.cannot_open(0, "encrypted; unpack it with its password first");
                Ok(())
            }
            // Their streams are known by their start.
            CompressionMethod::ZSTD | CompressionMethod::XZ => {
                search.stream(&mut archive.by_index_raw(index)?)
            }
            _ => match archive.by_index(index) {
                Err(ZipError::CompressionMethodNotSupported(number)) => {
                    let method = zip_method_name(number);
                    search
                        .cannot_open(0, format_args!("compressed with {method}; unpack it first"));
                    Ok(())
                }
                entry => search.stream(&mut entry?),
            },
        });
    }
    Ok(())
}

fn zip_method_name(number: u16) -> &'static str {
    match number {
        12 => "bzip2",
        14 => "zip's LZMA",
        98 => "PPMd",
        _ => "a rare method of zip",
    }
}

/// One entry by its own header, as in a program that unpacks itself.
pub fn zip_entry(search: &mut Search, window: &mut Window) -> io::Result<()> {
    let start = window.cursor;
    let searched = |search: &mut Search, mut entry: ZipFile<_>| {
        let name = bytes_text(entry.name_raw());
        search.named(Some(&name), |search| search.stream(&mut entry))
    };
    search.budget.open_stream()?;
    let result = match read_zipfile_from_stream(window) {
        Ok(entry) => entry.map_or(Ok(()), |entry| searched(search, entry)),
        Err(cause) => Err(cause.into()),
    };
    if result.is_err() {
        search.budget.spend(window.cursor - start, 0)?;
        window.cursor = start;
    }
    result
}

pub fn tar(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    starts_tar_header(window, 0).then(|| {
        // A damaged header costs its entry: the next good one is at some later block. So is an
        // archive that was appended.
        let mut next = Some(0);
        while let Some(start) = next.filter(|_| search.budget.exhaustion().is_none()) {
            window.cursor = start;
            let result = tar_entries(search, window);
            let after = window.cursor.max(start + 1).next_multiple_of(TAR_BLOCK_BYTES as u64);
            next = next_tar_header(window, after);
            match result {
                Err(cause) if next.is_some() => search.fail(&cause),
                result => result?,
            }
        }
        Ok(())
    })
}

fn next_tar_header(window: &mut Window, mut offset: u64) -> Option<u64> {
    loop {
        window.forget_before(offset);
        window.get(offset, 1).first()?;
        if starts_tar_header(window, offset) {
            return Some(offset);
        }
        offset += TAR_BLOCK_BYTES as u64;
    }
}

/// The oldest form has no magic, so this goes by the checksum.
fn starts_tar_header(window: &mut Window, offset: u64) -> bool {
    let block = window.get(offset, TAR_BLOCK_BYTES);
    block.len() == TAR_BLOCK_BYTES && has_tar_checksum(tar::Header::from_byte_slice(block))
}

fn has_tar_checksum(header: &tar::Header) -> bool {
    let stated = &header.as_old().cksum;
    matches!(stated[0], b'0'..=b'7' | b' ') && {
        let mut summed = header.clone();
        summed.set_cksum();
        header.cksum().is_ok_and(|stated| summed.cksum().is_ok_and(|sum| sum == stated))
    }
}

fn tar_entries(search: &mut Search, window: &mut Window) -> io::Result<()> {
    let room = Cell::new(None::<u64>);
    let mut archive = tar::Archive::new(Watched(window, |bytes: &[u8]| {
        let Some(left) = room.get() else { return Ok(()) };
        room.set(left.checked_sub(bytes.len() as u64));
        let limit = TAR_HEADERS_BYTES >> 20;
        let refusal = || past_limit(format_args!("the limit of a tar header is {limit} MiB"));
        room.get().map(drop).ok_or_else(refusal)
    }));
    let mut entries = archive.entries()?;
    while search.budget.exhaustion().is_none() {
        room.set(Some(TAR_HEADERS_BYTES));
        let Some(mut entry) = entries.next().transpose()? else { break };
        room.set(None);
        let (name, size) = (bytes_text(&entry.path_bytes()), entry.size());
        let mut entry = entry.by_ref().take(size);
        if size > 0 {
            search.in_entry(&name, |search| search.stream(&mut entry));
        }
        // The holes of a sparse file are in no stream that would count them.
        search.budget.spend(entry.limit(), 0)?;
        io::copy(&mut entry, &mut io::sink())?;
        if entry.limit() > 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(())
}

/// A reader whose every read is shown to a function that may refuse it.
struct Watched<R, F>(R, F);

impl<R: Read, F: FnMut(&[u8]) -> io::Result<()>> Read for Watched<R, F> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.0.read(into)?;
        self.1(&into[..read]).map(|()| read)
    }
}

impl<R: Seek, F> Seek for Watched<R, F> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}
