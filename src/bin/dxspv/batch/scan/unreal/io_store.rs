//! The tables of Unreal's I/O store, `.utoc`. The shaders are in the `.ucas` file beside one, which
//! has no header, so only the table can say why they can't be read.

use std::io;

use crate::batch::scan::window::Window;
use crate::batch::scan::{Search, word_at};

const MAGIC: &[u8] = b"-==--==--==--==-";
const FLAGS: usize = 80;
const ENCRYPTED: u8 = 2;
/// The last byte of a chunk's id is its type. These are a shader library and shader code.
const SHADER_CHUNKS: [u8; 2] = [8, 9];
const CHUNK_ID_BYTES: usize = 12;

pub fn io_store(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    let header = Some(window.get(0, FLAGS + 1)).filter(|header| header.starts_with(MAGIC))?;
    let (header_bytes, chunks) = (word_at(header, 20)?, word_at(header, 24)?);
    let is_encrypted = header.get(FLAGS)? & ENCRYPTED != 0;
    let mut position = u64::from(header_bytes);
    let mut types = (0..chunks).map_while(|_| {
        let id = window.advance_to(position, CHUNK_ID_BYTES).ok()?;
        position += CHUNK_ID_BYTES as u64;
        id.last().copied()
    });
    if types.any(|kind| SHADER_CHUNKS.contains(&kind)) {
        let how = match is_encrypted {
            true => "encrypted",
            false if names_oodle(window, position) => "compressed with Oodle",
            false => "packed in a way of their own",
        };
        let obstacle = format_args!(
            "the table of an Unreal I/O store, whose shaders are {how}; dxspv can't unpack them"
        );
        search.cannot_open(0, obstacle);
    }
    Some(Ok(()))
}

/// The names of the codecs follow tables whose number changes with the version.
fn names_oodle(window: &mut Window, mut position: u64) -> bool {
    const NAME: &[u8] = b"Oodle\0\0\0";
    const STEP: usize = 64 << 10;
    loop {
        window.forget_before(position);
        let block = window.get(position, STEP + NAME.len());
        let is_there = memchr::memmem::find(block, NAME).is_some();
        if is_there || block.len() <= STEP {
            return is_there;
        }
        position += STEP as u64;
    }
}
