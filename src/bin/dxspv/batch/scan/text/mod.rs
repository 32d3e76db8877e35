//! Containers in source code and resource files, and listings.

mod arrays;
mod declaration;
mod spellings;

use dxspv::ErrorKind;
use dxspv::unstable::{
    CONTAINER_BYTES, Container, LISTING_CHARACTERS, decode_text, starts_as_listing,
};

use super::containers::{Candidate, JUDGED_BYTES, Overlap, in_memory};
use super::window::Window;
use super::{Found, OutOfScope, Search, classify};
use crate::batch::error::error;
use crate::batch::header::container_of_text;
use crate::batch::limits::ARRAY_BYTES;
pub use arrays::{Array, ArrayReader};
use spellings::{Spelling, Spelt};

/// How far before some data its name may stand.
pub const DECLARATION_BYTES: u64 = 2048;
/// How far into a listing its version may stand.
const PREAMBLE_BYTES: usize = 1 << 20;

/// Whether a stream that starts so is text, in one of the encodings that people save it in.
pub fn is_text(start: &[u8]) -> bool {
    let is_utf16 = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    let zeros = |parity| start.iter().skip(parity).step_by(2).take(32).all(|&byte| byte == 0);
    // `D3DDisassemble` ends its text with a zero.
    let body = start.strip_suffix(b"\0").unwrap_or(start);
    !body.contains(&0) || is_utf16 || zeros(0) != zeros(1)
}

/// The shader of a text whose first statement is a version, such as `ps_5_0`. HLSL and prose that
/// only quote a listing are none.
pub fn listing(window: &mut Window) -> Option<Found> {
    if !starts_as_listing(&decode_text(window.get(0, PREAMBLE_BYTES))) {
        return None;
    }
    let text = window.get(0, LISTING_CHARACTERS + 1);
    if text.len() > LISTING_CHARACTERS {
        let limit = LISTING_CHARACTERS >> 20;
        return Some(Found::Damaged(error!(
            LimitExceeded,
            "the limit of a listing is {limit} MiB"
        )));
    }
    let container = container_of_text(text);
    match container.and_then(|bytes| Container::parse(&bytes).map(|parsed| classify(&parsed))) {
        Ok(found) => found,
        Err(error) => Some(match error.kind() {
            ErrorKind::LegacyBytecode => Found::Foreign(OutOfScope::Legacy),
            ErrorKind::Dxil => Found::Foreign(OutOfScope::Dxil),
            _ => Found::Damaged(error),
        }),
    }
}

/// The search of one text.
#[derive(Default)]
pub struct Text {
    arrays: ArrayReader,
    overlap: Overlap,
    /// The end of the last archive in base64.
    unpacked_until: u64,
}

impl Text {
    /// Looks at `length` bytes from `position`.
    pub fn block(
        &mut self,
        search: &mut Search,
        window: &mut Window,
        position: u64,
        length: usize,
    ) {
        let before = window.before(position, DECLARATION_BYTES).len();
        let text = window.get(position - before as u64, before + length);
        self.arrays.feed(text, before, position, &mut |array| search_array(search, array));
        for (at, spelt) in spellings::find(window.get(position, length + spellings::REACH)) {
            let offset = position + at as u64;
            match spelt {
                _ if at >= length || search.budget.exhaustion().is_some() => break,
                Spelt::Container(spelling) => {
                    self.spelt_container(search, window, offset, spelling)
                }
                Spelt::Archive(spelling) => self.spelt_archive(search, window, offset, spelling),
            }
        }
    }

    pub fn finish(&mut self, search: &mut Search) {
        self.arrays.finish(&mut |array| search_array(search, array));
    }

    fn spelt_archive(
        &mut self,
        search: &mut Search,
        window: &mut Window,
        offset: u64,
        spelling: Spelling,
    ) {
        let before = window.before(offset, 4).iter().rfind(|&&letter| letter != 0);
        if offset < self.unpacked_until || before.is_some_and(u8::is_ascii_alphanumeric) {
            return;
        }
        let name = declaration::name_before(window.before(offset, DECLARATION_BYTES));
        let (bytes, end) = spelling.decode(window, offset, CONTAINER_BYTES as usize);
        // Prose may quote the mark.
        if bytes.len() < JUDGED_BYTES {
            return;
        }
        self.unpacked_until = end;
        search.named(name.as_deref(), |search| {
            search.in_part(format_args!("base64@{offset:#x}"), |search| {
                let _held = search.budget.hold(bytes.len())?;
                search.stream(&mut &*bytes)
            });
        });
    }

    fn spelt_container(
        &mut self,
        search: &mut Search,
        window: &mut Window,
        offset: u64,
        spelling: Spelling,
    ) {
        let (header, _) = spelling.decode(window, offset, JUDGED_BYTES);
        let Some(candidate) = Candidate::of(&header, false) else { return };
        let bytes = candidate.length(offset, &mut self.overlap).map(|length| {
            let (bytes, end) = spelling.decode(window, offset, length);
            self.overlap.add(end);
            bytes
        });
        if let Some(found) = candidate.judge(bytes.as_deref().map_err(Clone::clone)) {
            let name = declaration::name_before(window.before(offset, DECLARATION_BYTES));
            search.named(name.as_deref(), |search| search.found(offset, found));
        }
    }
}

fn search_array(search: &mut Search, array: &Array) {
    if array.is_too_long {
        let refusal = error!(LimitExceeded, "the limit of an array is {} MiB", ARRAY_BYTES >> 20);
        return search.found(array.offset_of(0), Found::Damaged(refusal));
    }
    let start = array.offset_of(0);
    search.named(array.name.as_deref(), |search| {
        if array.is_compressed() {
            return search.in_part(format_args!("array@{start:#x}"), |search| {
                search.stream(&mut &*array.bytes)
            });
        }
        // A container's place is that of its first element in the text.
        in_memory(&array.bytes, &mut |at, found| search.found(array.offset_of(at), found));
    });
}
