//! A place in a listing, and the tokens that can stand there. Every method passes over leading
//! blanks, but none but [`Cursor::next_line`] and [`Cursor::skip_lines`] leaves its line.

use nom::Parser;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_until, take_while1};
use nom::character::complete::{digit1, hex_digit1};
use nom::sequence::{delimited, preceded};

use super::joined;
use crate::error::{Error, ErrorKind};
use crate::limits;

/// What is wrong, and where.
#[derive(Debug)]
pub struct Mistake {
    kind: ErrorKind,
    /// Of a byte of the text. A cursor may hold any part of that, so it knows no offset.
    address: usize,
    message: String,
}

impl Mistake {
    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn offset_in(&self, text: &str) -> usize {
        self.address - text.as_ptr().addr()
    }

    pub fn into_error(self, text: &str) -> Error {
        Error::new(self.kind, &self.message).in_text(text, self.offset_in(text))
    }
}

pub type Parsed<T> = Result<T, Mistake>;

fn is_line_break(character: char) -> bool {
    character == '\n'
}

/// Joined files have zeros and byte order marks inside, and web pages give zero-width spaces.
pub fn is_blank(character: char) -> bool {
    matches!(character, '\0' | '\u{feff}' | '\u{200b}')
        || (character.is_whitespace() && !is_line_break(character))
}

pub fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The rest of the text. Copy it to look ahead, or to blame this place later.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    fn skip_blanks(&mut self) {
        // Most tokens follow no blank.
        while !self.rest.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric) {
            self.rest = self.rest.trim_start_matches(is_blank);
            if !self.rest.starts_with("/*")
                || self.adjacent(delimited(tag("/*"), take_until("*/"), tag("*/"))).is_none()
            {
                return;
            }
        }
    }

    /// Runs `parser` without passing over blanks.
    pub fn adjacent<P: Parser<&'a str, Error = ()>>(&mut self, mut parser: P) -> Option<P::Output> {
        let (rest, output) = parser.parse(self.rest).ok()?;
        self.rest = rest;
        Some(output)
    }

    pub fn take<P: Parser<&'a str, Error = ()>>(&mut self, parser: P) -> Option<P::Output> {
        self.skip_blanks();
        self.adjacent(parser)
    }

    pub fn peek(&mut self) -> Option<char> {
        self.skip_blanks();
        self.rest.chars().next()
    }

    /// Takes the ASCII `symbol` if it is next.
    pub fn eat(&mut self, symbol: char) -> bool {
        let found = self.peek() == Some(symbol);
        if found {
            self.rest = &self.rest[1..];
        }
        found
    }

    pub fn expect(&mut self, symbol: char) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn word(&mut self) -> Option<&'a str> {
        self.take(take_while1(is_word_character))
    }

    /// Takes the next word if `recognize` does.
    pub fn word_as<T>(&mut self, recognize: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let value = recognize(ahead.word()?)?;
        *self = ahead;
        Some(value)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.word_as(|found| found.eq_ignore_ascii_case(word).then_some(())).is_some()
    }

    /// The name of one of `all`. Underscores don't count, for the specification's `line_adj`.
    pub fn keyword<T: Copy>(&mut self, all: &[T], name_of: fn(T) -> &'static str) -> Parsed<T> {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
        }
        let find = |word| all.iter().copied().find(|&it| letters(name_of(it)).eq(letters(word)));
        self.word_as(find).ok_or_else(|| {
            self.expected(&format!("one of {}", joined(all.iter().map(|&it| name_of(it)), ", ")))
        })
    }

    /// A decimal or hexadecimal number up to `limit`.
    pub fn number_to(&mut self, limit: u32) -> Parsed<u32> {
        let start = *self;
        let parsed = match self.take(preceded(tag_no_case("0x"), hex_digit1)) {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => self.take(digit1).ok_or_else(|| self.expected("a number"))?.parse(),
        };
        let number = parsed.ok().filter(|&number| number <= limit);
        number.ok_or_else(|| start.mistake(format!("this number can be at most {limit}")))
    }

    pub fn number(&mut self) -> Parsed<u32> {
        self.number_to(u32::MAX)
    }

    pub fn at_number(&mut self) -> bool {
        self.peek().is_some_and(|next| next.is_ascii_digit())
    }

    /// As many numbers as follow, with blanks between them.
    pub fn numbers(&mut self) -> Parsed<Vec<u32>> {
        let mut numbers = Vec::new();
        while self.at_number() {
            numbers.push(self.number()?);
            self.check_length(numbers.len())?;
        }
        Ok(numbers)
    }

    /// Stops here if so many words can't be in a program.
    pub fn check_length(self, words: usize) -> Parsed<()> {
        let what = "the program's length in words, up to here,";
        let checked = limits::at_most(words as u32, limits::PROGRAM_WORDS, what);
        checked.map(drop).map_err(|error| self.blame(&error))
    }

    /// A number after a prefix, as in `fb3`.
    pub fn numbered(&mut self, prefix: &'static str) -> Parsed<u32> {
        match self.take(tag_no_case(prefix)) {
            Some(_) => self.number(),
            None => Err(self.expected(&format!("`{prefix}` and a number"))),
        }
    }

    pub fn bracketed_number(&mut self, limit: u32) -> Parsed<u32> {
        self.expect('[')?;
        let number = self.number_to(limit)?;
        self.expect(']')?;
        Ok(number)
    }

    /// Items in braces, with commas between them, on any number of lines.
    pub fn braced<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        self.skip_lines();
        self.expect('{')?;
        self.skip_lines();
        while !self.eat('}') {
            items.push(item(self)?);
            self.check_length(items.len() * size_of::<T>() / size_of::<u32>())?;
            self.skip_lines();
            if !self.eat(',') && self.peek() != Some('}') {
                return Err(self.expected("`,` or `}`"));
            }
            self.skip_lines();
        }
        Ok(items)
    }

    /// Takes a `//` comment, and returns its text. That ends with the line, so no search in it,
    /// as for the end of a `/*`, can go further.
    pub fn comment(&mut self) -> Option<Self> {
        let slashes = (tag("/"), take_while1(|next| next == '/'));
        self.take(preceded(slashes, take_till(is_line_break))).map(Self::new)
    }

    /// Whether a `/*` that has no end is next.
    pub fn at_open_comment(&mut self) -> bool {
        self.skip_blanks();
        self.rest.starts_with("/*")
    }

    /// Takes `@name`.
    pub fn eat_annotation(&mut self, name: &str) -> bool {
        // This is inside a comment, where `/*` starts none.
        let mut ahead = Self::new(self.rest.trim_start_matches(is_blank));
        let found = ahead.adjacent(tag("@")).is_some() && ahead.eat_word(name);
        if found {
            *self = ahead;
        }
        found
    }

    /// Whether only a comment, if anything, is left on the line.
    pub fn at_line_end(&mut self) -> bool {
        self.peek().is_none_or(is_line_break) || self.rest.starts_with("//")
    }

    /// Whether the line ends after any commas and semicolons.
    pub fn at_statement_end(&self) -> bool {
        let mut ahead = *self;
        while ahead.eat(';') || ahead.eat(',') {}
        ahead.at_line_end()
    }

    pub fn expect_line_end(&mut self) -> Parsed<()> {
        if self.at_line_end() { Ok(()) } else { Err(self.expected("the end of the line")) }
    }

    pub fn rest(self) -> &'a str {
        self.rest
    }

    pub fn rest_of_line(mut self) -> &'a str {
        self.adjacent(take_till(is_line_break)).unwrap_or_default()
    }

    /// Goes to the start of the next line, if there is one.
    pub fn next_line(&mut self) -> bool {
        self.adjacent(take_till(is_line_break));
        self.adjacent(take_while1(is_line_break)).is_some()
    }

    /// Passes over blanks, comments and line breaks.
    pub fn skip_lines(&mut self) {
        while self.at_line_end() && self.next_line() {}
    }

    pub fn mistake(self, message: impl Into<String>) -> Mistake {
        self.refusal(ErrorKind::Syntax, message)
    }

    pub fn refusal(mut self, kind: ErrorKind, message: impl Into<String>) -> Mistake {
        self.skip_blanks();
        Mistake { kind, address: self.rest.as_ptr().addr(), message: message.into() }
    }

    /// Puts an error of the encoder or decoder here.
    pub fn blame(self, error: &Error) -> Mistake {
        let is_limit = error.kind() == ErrorKind::LimitExceeded;
        self.refusal(if is_limit { error.kind() } else { ErrorKind::Syntax }, error.message())
    }

    pub fn expected(mut self, what: &str) -> Mistake {
        if self.at_open_comment() {
            return self.mistake("this comment doesn't end");
        }
        let found = if self.at_line_end() {
            "the end of the line".to_owned()
        } else {
            let length = { self }.word().map_or(1, |word| word.len().min(40));
            let token: String = self.rest.chars().take(length).collect();
            format!("`{}`", if token == "\"" { token } else { token.escape_debug().to_string() })
        };
        self.mistake(format!("expected {what}, found {found}"))
    }
}
