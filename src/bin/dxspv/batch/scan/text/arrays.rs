//! Reads the arrays in source code, such as fxc's `/Fh` writes, piece by piece.
//!
//! An array is any run of integers with commas between them, so the declaration around it doesn't
//! matter. Its elements are bytes, or words of 32 or 64 bits if the first is too large for less.

use dxspv::unstable::{HEADER_BYTES, MAGIC};

use super::DECLARATION_BYTES;
use super::declaration::name_before;
use crate::batch::limits::ARRAY_BYTES;
use crate::batch::scan::archives::ZIP_ENTRY;
use crate::batch::scan::codecs::Codec;

pub type Sink<'a> = dyn FnMut(&Array) + 'a;

/// More than the longest spelling of a 64-bit number.
const WORD_BYTES: usize = 40;

#[derive(Default)]
pub struct Array {
    pub bytes: Vec<u8>,
    /// Known only if it starts as a container or a compressed stream does.
    pub name: Option<String>,
    /// Whether `bytes` stops at the limit.
    pub is_too_long: bool,
    /// The first element, those that start a container, and at the array's length the last one:
    /// offset in `bytes`, and in the text.
    starts: Vec<(u64, u64)>,
}

impl Array {
    /// From an offset in the bytes to one in the text.
    pub fn offset_of(&self, at: u64) -> u64 {
        self.starts[self.starts.partition_point(|start| start.0 <= at) - 1].1
    }

    pub fn is_compressed(&self) -> bool {
        let is_zlib = self.bytes.first() == Some(&0x78) && Codec::Zlib.starts(&self.bytes);
        let others = [Codec::Gzip, Codec::Zstd, Codec::Lz4, Codec::Xz];
        is_zlib
            || others.iter().any(|codec| codec.starts(&self.bytes))
            || self.bytes.starts_with(ZIP_ENTRY)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Code,
    Slash,
    LineComment,
    BlockComment,
    BlockCommentStar,
}

#[derive(Default)]
pub struct ArrayReader {
    within: Within,
    /// The word so far, if it may be a number.
    word: Vec<u8>,
    /// Whether the word so far is none.
    is_in_name: bool,
    word_start: u64,
    /// Where the last elements start in the text, the latest first.
    element_starts: [u64; MAGIC.len()],
    awaits_comma: bool,
    element_bytes: usize,
    array: Array,
}

/// A piece of the text, for names to be looked up in.
#[derive(Clone, Copy, Default)]
struct Piece<'a> {
    text: &'a [u8],
    start: u64,
}

impl ArrayReader {
    /// Reads `text[from..]`, which stands at `position`. What is before it was read earlier.
    pub fn feed(&mut self, text: &[u8], from: usize, position: u64, sink: &mut Sink) {
        use Within::*;
        let piece = Piece { text, start: position - from as u64 };
        for (position, &letter) in (position..).zip(&text[from..]) {
            self.within = match (self.within, letter) {
                // Passing over zeros reads UTF-16 too.
                (within, 0) => within,
                (Code | Slash, _) if IS_IN_WORD[usize::from(letter)] => {
                    if !self.is_in_name {
                        self.add_to_word(letter, position);
                    }
                    Code
                }
                (Slash, b'/') => LineComment,
                (Slash, b'*') => BlockComment,
                (Code | Slash, _) => self.between_words(letter, piece, sink),
                (LineComment, b'\n' | b'\r') | (BlockCommentStar, b'/') => Code,
                (LineComment, _) => LineComment,
                (BlockComment | BlockCommentStar, b'*') => BlockCommentStar,
                (BlockComment | BlockCommentStar, _) => BlockComment,
            };
        }
    }

    pub fn finish(&mut self, sink: &mut Sink) {
        self.end_word(Piece::default(), sink);
        self.end_array(sink);
    }

    fn add_to_word(&mut self, letter: u8, position: u64) {
        if self.word.is_empty() {
            self.word_start = position;
            self.is_in_name = !letter.is_ascii_digit() && letter != b'-';
        }
        self.is_in_name |= self.word.len() == WORD_BYTES;
        if !self.is_in_name {
            self.word.push(letter);
        }
    }

    fn between_words(&mut self, letter: u8, piece: Piece, sink: &mut Sink) -> Within {
        self.end_word(piece, sink);
        match letter {
            b'/' => return Within::Slash,
            b',' => self.awaits_comma = false,
            // Bytes past ASCII are the no-break spaces that text picks up from a browser.
            b' ' | b'\t'..=b'\r' | b'\\' | 0x80.. => {}
            _ => self.end_array(sink),
        }
        Within::Code
    }

    #[inline]
    fn end_word(&mut self, piece: Piece, sink: &mut Sink) {
        if std::mem::take(&mut self.is_in_name) {
            self.end_array(sink);
        } else if !self.word.is_empty() {
            match parse_integer(&self.word) {
                Some(number) => self.add_element(number, piece, sink),
                None => self.end_array(sink),
            }
        }
        self.word.clear();
    }

    fn add_element(&mut self, number: i128, piece: Piece, sink: &mut Sink) {
        let needed = match number {
            -0x80..=0xff => 1,
            -0x8000_0000..=0xffff_ffff => 4,
            _ => 8,
        };
        let starts_words = needed > self.element_bytes && (number as u32).to_le_bytes() == *MAGIC;
        if self.awaits_comma || starts_words {
            self.end_array(sink);
        }
        let (before, array) = (self.array.bytes.len(), &mut self.array);
        if before == 0 {
            self.element_bytes = needed;
            array.starts.push((0, self.word_start));
        }
        self.awaits_comma = true;
        let [a, b, c, _] = self.element_starts;
        self.element_starts = [self.word_start, a, b, c];
        if before + size_of_val(&*array.starts) >= ARRAY_BYTES {
            array.is_too_long = true;
            return;
        }
        let last_elements = if self.element_bytes == 1 {
            array.bytes.push(number as u8);
            array.bytes.len().checked_sub(MAGIC.len()).map(|at| (at, c))
        } else {
            array.bytes.extend(&number.to_le_bytes()[..self.element_bytes]);
            Some((before, self.word_start))
        };
        if let Some((at, start)) = last_elements.filter(|it| array.bytes[it.0..].starts_with(MAGIC))
        {
            array.starts.push((at as u64, start));
        }
        if array.bytes.len() == 8 && (array.bytes.starts_with(MAGIC) || array.is_compressed()) {
            let end = array.starts[0].1.saturating_sub(piece.start) as usize;
            let declaration = piece.text.get(end.saturating_sub(DECLARATION_BYTES as usize)..end);
            array.name = declaration.and_then(name_before);
        }
    }

    #[inline]
    fn end_array(&mut self, sink: &mut Sink) {
        let array = &mut self.array;
        if array.bytes.is_empty() {
            return;
        }
        if array.bytes.len() >= HEADER_BYTES {
            array.starts.push((array.bytes.len() as u64, self.element_starts[0]));
            sink(array);
        }
        array.bytes.clear();
        array.starts.clear();
        (array.name, array.is_too_long, self.awaits_comma) = (None, false, false);
    }
}

const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut letter) = ([false; 256], 0u8);
    while letter < 0x80 {
        table[letter as usize] =
            letter.is_ascii_alphanumeric() || matches!(letter, b'_' | b'-' | b'.');
        letter += 1;
    }
    table
};

/// With the suffixes of C and of Rust, as in `0x44_u8` and `1ull`.
fn parse_integer(word: &[u8]) -> Option<i128> {
    let (sign, word) = word.strip_prefix(b"-").map_or((1, word), |rest| (-1, rest));
    let (radix, word) = match word {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        _ => (10, word),
    };
    let (mut number, mut length) = (None::<u64>, 0);
    for &letter in word {
        match char::from(letter).to_digit(radix) {
            Some(digit) => {
                let shifted = number.unwrap_or(0).checked_mul(radix.into())?;
                number = Some(shifted.checked_add(digit.into())?);
            }
            None if letter == b'_' => {}
            None => break,
        }
        length += 1;
    }
    let has_suffix = match &word[length..] {
        [b'u' | b'i', b'8'] | [b'u' | b'i', b'3', b'2'] | [b'u' | b'i', b'6', b'4'] => true,
        suffix => suffix.iter().all(|letter| b"uUlL".contains(letter)),
    };
    has_suffix.then_some(sign * i128::from(number?))
}
