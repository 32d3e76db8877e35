//! Reads the arrays in C source, such as fxc's `/Fh` writes, piece by piece.
//!
//! An array is any run of integers with commas between them, so the declaration around it doesn't
//! matter. Its elements are bytes, or 32-bit words if the first is too large for a byte.

use dxspv::unstable::{HEADER_BYTES, MAGIC};

/// Takes an array's bytes, and a function from an offset in them to that element's in the text.
/// It knows the first element, those that may start a container, and, at the array's length, the last.
pub type Sink<'a> = dyn FnMut(&[u8], &dyn Fn(u64) -> u64) + 'a;

/// More than the longest spelling of a 32-bit number.
const WORD_BYTES: usize = 40;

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
    position: u64,
    within: Within,
    word: Vec<u8>,
    word_start: u64,
    last_element_start: u64,
    awaits_comma: bool,
    has_words: bool,
    bytes: Vec<u8>,
    /// The first element and those that may start a container: offset in `bytes`, and in the text.
    starts: Vec<(u64, u64)>,
}

impl ArrayReader {
    pub fn feed(&mut self, text: &[u8], is_last: bool, sink: &mut Sink) {
        for &letter in text {
            // Passing over zeros reads UTF-16 too.
            if letter != 0 {
                self.step(letter, sink);
            }
            self.position += 1;
        }
        if is_last {
            self.end_word(sink);
            self.end_array(sink);
        }
    }

    fn step(&mut self, letter: u8, sink: &mut Sink) {
        use Within::*;
        self.within = match (self.within, letter) {
            (Slash, b'/') => LineComment,
            (Slash, b'*') => BlockComment,
            (Code | Slash, _) => self.step_in_code(letter, sink),
            (LineComment, b'\n' | b'\r') | (BlockCommentStar, b'/') => Code,
            (LineComment, _) => LineComment,
            (BlockComment | BlockCommentStar, b'*') => BlockCommentStar,
            (BlockComment | BlockCommentStar, _) => BlockComment,
        };
    }

    fn step_in_code(&mut self, letter: u8, sink: &mut Sink) -> Within {
        if letter.is_ascii_alphanumeric() || matches!(letter, b'_' | b'-' | b'.') {
            if self.word.is_empty() {
                self.word_start = self.position;
            }
            if self.word.len() < WORD_BYTES {
                self.word.push(letter);
            }
            return Within::Code;
        }
        self.end_word(sink);
        match letter {
            b'/' => return Within::Slash,
            b',' => self.awaits_comma = false,
            // Bytes past ASCII are the no-break spaces that text picks up from a browser.
            b' ' | b'\t'..=b'\r' | b'\\' | 0x80.. => {}
            _ => self.end_array(sink),
        }
        Within::Code
    }

    fn end_word(&mut self, sink: &mut Sink) {
        if self.word.is_empty() {
            return;
        }
        let number = parse_integer(&self.word);
        self.word.clear();
        let starts_words = !self.has_words && number == Some(u32::from_le_bytes(*MAGIC).into());
        if number.is_none() || self.awaits_comma || starts_words {
            self.end_array(sink);
        }
        let Some(number) = number else { return };
        if self.bytes.is_empty() {
            self.has_words = !(-128..=255).contains(&number);
        }
        if self.bytes.is_empty() || number as u8 == MAGIC[0] {
            self.starts.push((self.bytes.len() as u64, self.word_start));
        }
        self.bytes.extend(&number.to_le_bytes()[..if self.has_words { 4 } else { 1 }]);
        (self.awaits_comma, self.last_element_start) = (true, self.word_start);
    }

    fn end_array(&mut self, sink: &mut Sink) {
        if self.bytes.len() >= HEADER_BYTES {
            self.starts.push((self.bytes.len() as u64, self.last_element_start));
            let starts = &self.starts;
            sink(&self.bytes, &|at| starts[starts.partition_point(|start| start.0 <= at) - 1].1);
        }
        self.bytes.clear();
        self.starts.clear();
        (self.awaits_comma, self.has_words) = (false, false);
    }
}

fn parse_integer(word: &[u8]) -> Option<i64> {
    let word = str::from_utf8(word).ok()?.trim_end_matches(['u', 'U', 'l', 'L']);
    match word.strip_prefix("0x").or_else(|| word.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}
