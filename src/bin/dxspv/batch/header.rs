//! Takes the one shader out of a C header, such as `fxc /Fh` writes. Its byte array counts, because
//! the listing above that has its floats rounded.

use dxspv::unstable::{BuildError, Container, MAGIC, decode_text, looks_like_listing};
use dxspv::{Error, ErrorKind};

use super::error::{Result, error};
use super::scan::{self, ArrayReader};

/// An array that starts as a container does.
struct Array {
    bytes: Vec<u8>,
    /// Where its last element stands in the text.
    end: usize,
}

/// The container of a text that should be a listing, but may be a whole header.
pub fn container_of_text(bytes: &[u8]) -> Result<Vec<u8>> {
    let text = decode_text(bytes);
    container_in_header(&text)?.map_or_else(|| dxspv::assemble(&*text), Ok)
}

/// The container that `text` has as an array. `None` means that it is no header.
pub fn container_in_header(text: &str) -> Result<Option<Vec<u8>>> {
    // A plain listing, which may be long, need not be searched.
    if !text.contains("#endif") && !text.contains("};") && looks_like_listing(text) {
        return Ok(None);
    }
    let (mut first, mut refusal) = (None::<Array>, None);
    let mut visit = |array: &scan::Array| {
        let bytes = &array.bytes[..];
        if refusal.is_some() || first.as_ref().is_some_and(|first| first.bytes == bytes) {
            return;
        }
        let objection = if bytes.starts_with(MAGIC) && first.is_none() {
            let end = array.offset_of(bytes.len() as u64) as usize;
            first = Some(Array { bytes: bytes.to_vec(), end });
            None
        } else {
            objection_to(bytes)
        };
        refusal = objection.map(|error| error.in_text(text, array.offset_of(0) as usize));
    };
    let mut reader = ArrayReader::default();
    reader.feed(text.as_bytes(), 0, 0, &mut visit);
    reader.finish(&mut visit);
    if let Some(array) = &first {
        check_length(array).map_err(|error| error.in_text(text, array.end))?;
    }
    match (refusal, first, promised_array(text)) {
        (Some(refusal), ..) => Err(refusal),
        (None, Some(array), _) => Ok(Some(array.bytes)),
        (None, None, None) => Ok(None),
        (None, None, Some(offset)) => {
            let error = error!(
                Malformed,
                "the header's byte array is damaged: it doesn't start as a container does; to read \
                 the listing instead, whose floats are rounded, delete the array"
            );
            Err(error.in_text(text, offset))
        }
    }
}

/// Why a further array stops the reading. Those that hold no shader don't.
fn objection_to(bytes: &[u8]) -> Option<Error> {
    let advice =
        "`dxspv extract` writes each container to a file, and `dxspv convert` translates all";
    match memchr::memmem::find(bytes, MAGIC) {
        Some(0) => Some(error!(Unsupported, "the header holds several containers; {advice}")),
        Some(_) => {
            Some(error!(Unsupported, "this array has a container amid other data; {advice}"))
        }
        None => Container::parse(bytes).err().filter(|it| it.kind() == ErrorKind::LegacyBytecode),
    }
}

fn check_length(array: &Array) -> Result<()> {
    let stated = array.bytes.get(24..).and_then(<[u8]>::first_chunk);
    match stated.map(|size| u32::from_le_bytes(*size) as usize) {
        Some(size) if size > array.bytes.len() => Err(error!(
            Malformed,
            "the header's byte array is damaged: it breaks off here, after {} of {size} bytes",
            array.bytes.len()
        )),
        _ => Ok(()),
    }
}

/// Where an array is declared after a listing that ends in `#endif`.
fn promised_array(text: &str) -> Option<usize> {
    let (before, after) = text.split_once("#endif")?;
    let mut offset = text.len() - after.len();
    if !before.contains("#if 0") || !looks_like_listing(before) {
        return None;
    }
    after.split_inclusive('\n').find_map(|line| {
        let start = offset;
        offset += line.len();
        line.split("//").next()?.contains(['[', '{']).then_some(start)
    })
}
