//! Containers that are spelt as a string literal, in base64 or in hex.
//!
//! Each is found by how its magic is spelt, so nothing needs to be known of the file around it.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::batch::scan::marks::finder_of;
use crate::batch::scan::window::Window;

/// How far a mark may stretch, with line breaks and indentation in it.
pub const REACH: usize = 512;

#[derive(Clone, Copy)]
pub enum Spelling {
    /// With the escapes of C, Go, Rust, Python and their like.
    Literal,
    /// With the letters that make the mark's start a whole group, and the bytes that those add.
    Base64(&'static [u8], usize),
    Hex,
    /// Hex with the digits `a` to `p`, as in the shaders of Unity before 5.3.
    UnityHex,
}

const MARKS: [(&str, Spelling); 10] = [
    ("DXBC", Spelling::Literal),
    (r"\x44\x58", Spelling::Literal),
    (r"\104\130", Spelling::Literal),
    (r"\u0044\u0058", Spelling::Literal),
    ("RFhCQ", Spelling::Base64(b"", 0)),
    ("RYQk", Spelling::Base64(b"AE", 1)),
    ("EWEJD", Spelling::Base64(b"AAB", 2)),
    ("44584243", Spelling::Hex),
    ("44-58-42-43", Spelling::Hex),
    ("eefieced", Spelling::UnityHex),
];

/// How gzip, zip, zstd, LZ4 and xz start in base64.
const ARCHIVE_MARKS: [&str; 5] = ["H4sIA", "UEsDB", "KLUv/", "BCJNG", "/Td6WF"];

static FINDER: LazyLock<AhoCorasick> =
    LazyLock::new(|| finder_of(MARKS.map(|mark| mark.0).into_iter().chain(ARCHIVE_MARKS)));

pub enum Spelt {
    Container(Spelling),
    Archive(Spelling),
}

/// Line breaks may fall anywhere, with the quotes and operators that join the lines. Zeros are
/// those of UTF-16.
fn is_filler(letter: u8) -> bool {
    (letter <= b' ') | (letter == b'"') | (letter == b'\'') | (letter == b'+')
}

/// The marks in a text, with their offsets.
pub fn find(text: &[u8]) -> Vec<(usize, Spelt)> {
    let (mut squeezed, mut length) = (vec![0; text.len() + 1], 0);
    for &letter in text {
        squeezed[length] = letter;
        length += usize::from(!is_filler(letter));
    }
    let mut offsets = (0..text.len()).filter(|&at| !is_filler(text[at]));
    let mut passed = 0;
    let marks = FINDER.find_iter(&squeezed[..length]).filter_map(|mark| {
        let offset = offsets.nth(mark.start() - passed)?;
        passed = mark.start() + 1;
        let spelt = match MARKS.get(mark.pattern().as_usize()) {
            Some(&(_, spelling)) => Spelt::Container(spelling),
            None => Spelt::Archive(Spelling::Base64(b"", 0)),
        };
        Some((offset, spelt))
    });
    marks.collect()
}

impl Spelling {
    /// About `length` bytes from a mark on, or fewer if the data ends, and where their text ends.
    pub fn decode(self, window: &mut Window, offset: u64, length: usize) -> (Vec<u8>, u64) {
        let mut letters = Letters { window, position: offset };
        let bytes = match self {
            Self::Literal => literal(&mut letters, length),
            Self::Base64(prefix, skipped) => {
                let mut bytes = base64(&mut letters, prefix, skipped + length);
                bytes.split_off(skipped.min(bytes.len()))
            }
            Self::Hex => hex(&mut letters, length, |letter| digit(letter, 16)),
            Self::UnityHex => {
                hex(&mut letters, length, |it| it.checked_sub(b'a').filter(|&digit| digit < 16))
            }
        };
        (bytes, letters.position)
    }
}

fn digit(letter: u8, radix: u32) -> Option<u8> {
    char::from(letter).to_digit(radix).map(|digit| digit as u8)
}

struct Letters<'w, 'a> {
    window: &'w mut Window<'a>,
    position: u64,
}

impl Letters<'_, '_> {
    fn next(&mut self) -> Option<u8> {
        // A character of UTF-32 has three zeros.
        let ahead = self.window.get(self.position, 4);
        let at = ahead.iter().position(|&letter| letter != 0)?;
        self.position += at as u64 + 1;
        Some(ahead[at])
    }

    fn next_as<T>(&mut self, read: impl FnOnce(u8) -> Option<T>) -> Option<T> {
        let before = self.position;
        self.next().and_then(read).or_else(|| {
            self.position = before;
            None
        })
    }

    fn eat(&mut self, wanted: u8) -> bool {
        self.next_as(|letter| (letter == wanted).then_some(())).is_some()
    }

    /// One of up to `most` digits.
    fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digits = (0..most).map_while(|_| self.next_as(|letter| digit(letter, radix)));
        digits.map(u32::from).reduce(|number, digit| number * radix + digit)
    }

    /// Goes from the end of a string into the next, if only `joiners` and comments lie between
    /// them. Returns its quote.
    fn reopen(&mut self, joiners: &[u8]) -> Option<u8> {
        let limit = self.position + 4 * REACH as u64;
        while self.position < limit {
            match self.next()? {
                quote @ (b'"' | b'\'') => return Some(quote),
                b'/' if self.eat(b'/') => {
                    while self.position < limit && !matches!(self.next()?, b'\n' | b'\r') {}
                }
                b'/' if self.eat(b'*') => {
                    while self.position < limit && !(self.next()? == b'*' && self.eat(b'/')) {}
                }
                letter if letter.is_ascii_whitespace() || joiners.contains(&letter) => {}
                _ => return None,
            }
        }
        None
    }

    /// The next letter of base64 or hex, over the ends of lines and of strings.
    fn next_of_data(&mut self) -> Option<u8> {
        let limit = self.position + 4 * REACH as u64;
        while self.position < limit {
            match self.next()? {
                b'"' | b'\'' => drop(self.reopen(b"+\\,&_")?),
                // JSON may escape a slash, and any string the end of a line.
                b'\\' if self.eat(b'/') => return Some(b'/'),
                b'\\' => drop(self.eat(b'n') || self.eat(b'r')),
                letter if letter.is_ascii_whitespace() => {}
                letter => return Some(letter),
            }
        }
        None
    }
}

fn base64(letters: &mut Letters, prefix: &[u8], length: usize) -> Vec<u8> {
    let standard = |letter: u8| match letter {
        b'+' | b'-' => Some(b'+'),
        b'/' | b'_' => Some(b'/'),
        _ => letter.is_ascii_alphanumeric().then_some(letter),
    };
    let data = std::iter::from_fn(|| standard(letters.next_of_data()?));
    let mut text: Vec<_> =
        prefix.iter().copied().chain(data).take((4 * length).div_ceil(3)).collect();
    // The last group may be cut anywhere, since more data may follow the container.
    let whole_bytes = 3 * text.len() / 4;
    text.resize(text.len().next_multiple_of(4), b'A');
    let mut bytes = STANDARD.decode(text).expect("these are whole groups of the alphabet");
    bytes.truncate(whole_bytes);
    bytes
}

fn hex(letters: &mut Letters, length: usize, digit: impl Fn(u8) -> Option<u8>) -> Vec<u8> {
    let byte = || {
        letters.eat(b'-');
        Some(digit(letters.next_of_data()?)? << 4 | digit(letters.next_of_data()?)?)
    };
    std::iter::from_fn(byte).take(length).collect()
}

fn literal(letters: &mut Letters, length: usize) -> Vec<u8> {
    let line = letters.window.before(letters.position, REACH as u64);
    let mut line = line.iter().rev().take_while(|&&letter| letter != b'\n').filter(|&&it| it != 0);
    let is_quote = |letter: &&u8| matches!(letter, b'"' | b'\'');
    let adjacent = line.clone().next().filter(is_quote);
    let mut quote = *adjacent.or_else(|| line.by_ref().filter(is_quote).last()).unwrap_or(&b'"');
    // In Go, `\u00e9` is two bytes of UTF-8. Where even zeros are spelt so, a character is a byte.
    let start = letters.position;
    let header: Vec<_> = (0..256).map_while(|_| letters.next()).collect();
    let has_wide_bytes = memchr::memmem::find(&header, br"\u0000").is_some();
    letters.position = start;

    let mut bytes = Vec::new();
    let mut step = |bytes: &mut Vec<u8>| {
        match letters.next()? {
            b'\n' | b'\r' => return None,
            b'\\' => match escape(letters)? {
                Escape::Byte(byte) => bytes.push(byte),
                Escape::Character(letter) if has_wide_bytes => bytes.push(letter as u8),
                Escape::Character(letter) => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
                Escape::Nothing => {}
            },
            letter if letter == quote => quote = letters.reopen(b"+\\.b")?,
            lead @ (0xc2 | 0xc3) if has_wide_bytes => {
                bytes.push(lead << 6 | letters.next()? & 0x3f)
            }
            letter => bytes.push(letter),
        }
        Some(())
    };
    while bytes.len() < length && step(&mut bytes).is_some() {}
    bytes
}

enum Escape {
    Byte(u8),
    Character(char),
    Nothing,
}

/// What follows a backslash.
fn escape(letters: &mut Letters) -> Option<Escape> {
    if let Some(octal) = letters.number(8, 3) {
        return Some(Escape::Byte(octal as u8));
    }
    Some(Escape::Byte(match letters.next()? {
        b'x' => letters.number(16, 2)? as u8,
        b'u' => return char::from_u32(letters.number(16, 4)?).map(Escape::Character),
        b'U' => return char::from_u32(letters.number(16, 8)?).map(Escape::Character),
        b'\n' | b'\r' => {
            // Rust passes over the next line's indentation too.
            while letters.next_as(|letter| letter.is_ascii_whitespace().then_some(())).is_some() {}
            return Some(Escape::Nothing);
        }
        b'a' => 0x07,
        b'b' => 0x08,
        b'e' => 0x1b,
        b'f' => 0x0c,
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'v' => 0x0b,
        letter => letter,
    }))
}
