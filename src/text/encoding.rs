//! Text as people save it. Every text format is read through here, so its parser sees only UTF-8
//! whose lines end in `\n`, with the line and column numbers that an editor shows.

use std::borrow::Cow;

use crate::error::{Result, bail};

/// How a file spells its characters.
#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16(fn([u8; 2]) -> u16),
    Utf32(fn([u8; 4]) -> u32),
}

/// The encoding, and what follows its byte order mark.
fn detect(bytes: &[u8]) -> (Encoding, &[u8]) {
    let [little, big] = [Encoding::Utf16(u16::from_le_bytes), Encoding::Utf16(u16::from_be_bytes)];
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => (Encoding::Utf8, rest),
        [0xff, 0xfe, 0, 0, rest @ ..] => (Encoding::Utf32(u32::from_le_bytes), rest),
        [0, 0, 0xfe, 0xff, rest @ ..] => (Encoding::Utf32(u32::from_be_bytes), rest),
        [0xff, 0xfe, rest @ ..] => (little, rest),
        [0xfe, 0xff, rest @ ..] => (big, rest),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => (little, bytes),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => (big, bytes),
        _ => (Encoding::Utf8, bytes),
    }
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, or UTF-32 with one. Bytes of other
/// encodings, which can only stand in comments and names, become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    // `D3DDisassemble` ends its text with a zero, and `copy` with Ctrl-Z.
    fn bare(text: &str) -> &str {
        text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}'])
    }
    let owned = match detect(bytes) {
        (Encoding::Utf8, body) => match str::from_utf8(body) {
            Ok(text) if !text.contains('\r') => return bare(text).into(),
            _ => String::from_utf8_lossy(body),
        },
        (Encoding::Utf16(unit), body) => {
            let units = char::decode_utf16(body.as_chunks().0.iter().copied().map(unit));
            units.map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        }
        (Encoding::Utf32(unit), body) => {
            let units = body.as_chunks().0.iter().copied().map(unit).map(char::from_u32);
            units.map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
        }
    };
    bare(&owned).replace("\r\n", "\n").replace('\r', "\n").into()
}

/// As [`decode_text`], for a format whose texts have at most `limit` code units.
pub fn decode_within<'a>(bytes: &'a [u8], limit: usize, what: &str) -> Result<Cow<'a, str>> {
    let length = match detect(bytes) {
        (Encoding::Utf8, body) => body.len(),
        (Encoding::Utf16(_), body) => body.len() / 2,
        (Encoding::Utf32(_), body) => body.len() / 4,
    };
    if length > limit {
        bail!(LimitExceeded, "{what} has {length} characters, but the limit is {limit}");
    }
    Ok(decode_text(bytes))
}
