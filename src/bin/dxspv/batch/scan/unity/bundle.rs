//! `UnityFS` bundles: a table, and blocks that unpack to one stream of files. Numbers are big-endian.

use std::cell::{Cell, RefCell};
use std::io::{self, Cursor, Read, SeekFrom};
use std::iter;

use byteorder::{BE, ReadBytesExt};

use crate::batch::printable::bytes_text;
use crate::batch::scan::budget::Budget;
use crate::batch::scan::codecs::{Lzma, lz4_block};
use crate::batch::scan::window::Window;
use crate::batch::scan::{Search, Seekable, damaged, take, take_terminated};

pub const BUNDLE: &[u8] = b"UnityFS\0";
/// The forms before Unity 5.3.
const OLDER_BUNDLES: [&[u8]; 2] = [b"UnityWeb\0", b"UnityRaw\0"];

const HEADER_BYTES: usize = 256;
const ALIGNMENT: u64 = 16;
const COMPRESSION: u32 = 0x3f;
const TABLE_AT_END: u32 = 0x80;
/// Before Unity gave the bit this meaning, its Chinese edition marked encryption with it.
const BLOCKS_ALIGNED: u32 = 0x200;
const ENCRYPTED: u32 = 0x1400;
/// What follows the header of an encrypted bundle: a word, and two sets of keys.
const KEYS_BYTES: u64 = 70;
const BLOCK_ENTRY_BYTES: usize = 10;

struct Header {
    version: u32,
    size: u64,
    table: Block,
    flags: u32,
    end: u64,
}

#[derive(Clone, Copy)]
struct Block {
    packed: u32,
    size: u32,
    compression: u32,
}

struct Node<'a> {
    offset: u64,
    size: u64,
    name: &'a [u8],
}

impl Header {
    fn read(start: &[u8]) -> io::Result<Self> {
        let rest = &mut &*start;
        take(rest, BUNDLE.len())?;
        let version = rest.read_u32::<BE>()?;
        take_terminated(rest).and_then(|_| take_terminated(rest))?;
        let size = rest.read_u64::<BE>()?;
        let (packed, table_size) = (rest.read_u32::<BE>()?, rest.read_u32::<BE>()?);
        let flags = rest.read_u32::<BE>()?;
        let table = Block { packed, size: table_size, compression: flags & COMPRESSION };
        Ok(Self { version, size, table, flags, end: (start.len() - rest.len()) as u64 })
    }
}

pub fn bundle(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    let start = window.get(0, HEADER_BYTES);
    if OLDER_BUNDLES.iter().any(|magic| start.starts_with(magic)) {
        search.cannot_open(0, "a Unity bundle from before version 5.3, which dxspv can't unpack");
        return Some(Ok(()));
    }
    let header = start.starts_with(BUNDLE).then(|| Header::read(start))?;
    Some(header.and_then(|header| search_bundle(search, &header, &RefCell::new(window.whole()?))))
}

/// One that starts at the cursor, as in games that join their bundles or put bytes before them.
pub fn embedded_bundle(search: &mut Search, window: &mut Window) -> io::Result<()> {
    let header = Header::read(window.get(window.cursor, HEADER_BYTES))?;
    // Unity's own programs have the magic among their strings.
    if !(6..0x100).contains(&header.version) || header.size <= u64::from(header.table.packed) {
        return Err(damaged("this is no bundle"));
    }
    if let Err(cause) = search.stream(&mut window.take(header.size)) {
        search.fail(&cause);
    }
    Ok(())
}

type File<'a> = RefCell<Box<dyn Seekable + 'a>>;

fn search_bundle(search: &mut Search, header: &Header, file: &File) -> io::Result<()> {
    let budget = search.budget;
    let read_table = |start: u64| {
        let packed = u64::from(header.table.packed);
        let at_end = header.flags & TABLE_AT_END != 0;
        let offset = if at_end { header.size.saturating_sub(packed) } else { start };
        let mut table = Vec::new();
        let mut reader = header.table.open(file, offset, budget)?.take(header.table.size.into());
        budget.spend(reader.read_to_end(&mut table)? as u64, 0)?;
        let end = if at_end { start } else { start + packed };
        parse_table(&table).map(drop).map(|()| (table, end))
    };
    // Each node takes up to twice its bytes again.
    let _held = budget.hold((header.table.size as usize).saturating_mul(4))?;
    let aligned = header.end.next_multiple_of(ALIGNMENT);
    // Late releases of 2019.4 align too, and may still say version 6.
    let padding = Section { file, offset: header.end }.read_u16::<BE>()?;
    let is_aligned = header.version >= 7 || padding == 0 && header.table.compression != 0;
    let table = read_table(if is_aligned { aligned } else { header.end });
    let has_keys = || read_table((header.end + KEYS_BYTES).next_multiple_of(ALIGNMENT)).is_ok();
    if header.flags & ENCRYPTED != 0
        || header.flags & BLOCKS_ALIGNED != 0 && table.is_err() && has_keys()
    {
        search.cannot_open(0, "an encrypted Unity bundle, which dxspv can't unpack");
        return Ok(());
    }
    let (table, mut offset) = table?;
    if header.flags & BLOCKS_ALIGNED != 0 {
        offset = offset.next_multiple_of(ALIGNMENT);
    }
    let (blocks, mut nodes) = parse_table(&table)?;
    nodes.sort_by_key(|node| node.offset);

    let (lost, cause) = (Cell::new(0), RefCell::new(None));
    let mut readers = blocks.map(|block| {
        let start = offset;
        offset += u64::from(block.packed);
        budget.open_stream()?;
        match block.open(file, start, budget) {
            // Zeros in its place keep the offsets of all that follows.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                lost.set(lost.get() + 1);
                cause.borrow_mut().get_or_insert(error);
                Ok(Box::new(io::repeat(0).take(block.size.into())) as Box<dyn Read>)
            }
            opened => opened,
        }
    });
    let mut joined = Joined { current: Box::new(io::empty()), readers: &mut readers };
    search.through_window(&mut joined, |search, window| {
        for node in nodes.iter().filter(|node| node.size > 0) {
            search.in_entry(&bytes_text(node.name), |search| {
                window.advance_to(node.offset, 1)?;
                search.stream(&mut window.take(node.size))
            });
        }
        Ok(())
    })?;
    cause.take().map_or(Ok(()), |cause| {
        Err(damaged(format_args!("{} of the bundle's blocks are lost: {cause}", lost.get())))
    })
}

fn parse_table(mut table: &[u8]) -> io::Result<(impl Iterator<Item = Block>, Vec<Node<'_>>)> {
    let rest = &mut table;
    let _hash = take(rest, 16)?;
    let count = rest.read_u32::<BE>()? as usize;
    let entries = take(rest, count.saturating_mul(BLOCK_ENTRY_BYTES))?;
    let blocks = entries.as_chunks::<BLOCK_ENTRY_BYTES>().0.iter().map(|entry| {
        let [a, b, c, d, e, f, g, h, _, flags] = *entry;
        let (size, packed) = (u32::from_be_bytes([a, b, c, d]), u32::from_be_bytes([e, f, g, h]));
        Block { packed, size, compression: u32::from(flags) & COMPRESSION }
    });
    let count = rest.read_u32::<BE>()? as usize;
    let node = || {
        let (offset, size) = (rest.read_u64::<BE>()?, rest.read_u64::<BE>()?);
        let _flags = rest.read_u32::<BE>()?;
        Ok(Node { offset, size, name: take_terminated(rest)? })
    };
    Ok((blocks, iter::repeat_with(node).take(count).collect::<io::Result<_>>()?))
}

impl Block {
    fn open<'a>(
        self,
        file: &'a File,
        offset: u64,
        budget: &'a Budget,
    ) -> io::Result<Box<dyn Read + 'a>> {
        let mut packed = Section { file, offset }.take(self.packed.into());
        Ok(match self.compression {
            0 => Box::new(packed),
            1 => Box::new(Lzma::new(packed, self.size.into(), budget)?),
            2 | 3 => {
                let (_held, mut bytes) = (budget.hold(self.packed as usize)?, Vec::new());
                packed.read_to_end(&mut bytes)?;
                Box::new(Cursor::new(lz4_block(&bytes, self.size as usize, budget)?))
            }
            other => {
                let message = format!("it has compression {other}, which is none of Unity's own");
                return Err(io::Error::new(io::ErrorKind::Unsupported, message));
            }
        })
    }
}

/// Bytes of the file that the table promises, so their end is an error.
struct Section<'a, 'f> {
    file: &'a File<'f>,
    offset: u64,
}

impl Read for Section<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(self.offset))?;
        let read = file.read(into)?;
        self.offset += read as u64;
        if read == 0 && !into.is_empty() {
            Err(io::ErrorKind::UnexpectedEof.into())
        } else {
            Ok(read)
        }
    }
}

struct Joined<'a, 'r> {
    current: Box<dyn Read + 'r>,
    readers: &'a mut dyn Iterator<Item = io::Result<Box<dyn Read + 'r>>>,
}

impl Read for Joined<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.current.read(into)?;
            if read > 0 || into.is_empty() {
                return Ok(read);
            }
            self.current = Box::new(io::empty());
            let Some(next) = self.readers.next() else { return Ok(0) };
            self.current = next?;
        }
    }
}
