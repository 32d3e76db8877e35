//! The shape of the text form, without its meaning: lists of `a | b`, `key = a | b` and `Name(…)`.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_till, take_until, take_while1};
use nom::character::complete::{line_ending, space0};
use nom::combinator::recognize;
use nom::multi::many0_count;
use nom::{IResult, Parser};

use crate::error::ErrorKind;

/// A table holds ranges, and nothing lies deeper.
const MAX_DEPTH: usize = 2;

/// A mistake at a byte of the text.
pub struct Mistake {
    pub kind: ErrorKind,
    pub at: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, Mistake>;

/// Returns a [`Mistake`] from the enclosing function. Its kind is `Syntax`, unless one is given.
macro_rules! refuse {
    ($kind:ident: $at:expr, $($message:tt)*) => {
        return Err($crate::root_signature::syntax::Mistake {
            kind: $crate::error::ErrorKind::$kind,
            at: $at,
            message: format!($($message)*),
        })
    };
    ($at:expr, $($message:tt)*) => { refuse!(Syntax: $at, $($message)*) };
}
pub(super) use refuse;

/// A name or a number.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl Word<'_> {
    pub fn is(self, name: &str) -> bool {
        self.text.eq_ignore_ascii_case(name)
    }
}

pub enum Body<'a> {
    /// The words after the first in `a | b`.
    Bare(Vec<Word<'a>>),
    /// The words after `=`.
    Assigned(Vec<Word<'a>>),
    Call(Vec<Item<'a>>),
}

pub struct Item<'a> {
    pub head: Word<'a>,
    pub body: Body<'a>,
}

/// A comment or a continued line, which count as a space.
pub fn comment(input: &str) -> IResult<&str, &str, ()> {
    alt((
        recognize((tag("//"), take_till(|c| c == '\n'))),
        recognize((tag("/*"), take_until("*/"), tag("*/"))),
        continuation,
    ))
    .parse(input)
}

/// Compilers pass over spaces between the backslash and the end of the line.
pub fn continuation(input: &str) -> IResult<&str, &str, ()> {
    recognize((tag("\\"), space0, line_ending)).parse(input)
}

pub fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

pub fn parse(text: &str) -> Parsed<Vec<Item<'_>>> {
    let mut cursor = Cursor { text, rest: text };
    cursor.advance(0);
    cursor.list(0)
}

/// It always rests on a token or at the end.
struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    fn at(&self) -> usize {
        self.text.len() - self.rest.len()
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
        if let Ok((rest, _)) = many0_count(alt((take_while1(is_space), comment))).parse(self.rest) {
            self.rest = rest;
        }
    }

    fn eat(&mut self, symbol: char) -> bool {
        let found = self.rest.starts_with(symbol);
        if found {
            self.advance(1);
        }
        found
    }

    fn next_word(&self) -> Option<&'a str> {
        let in_word = |c: char| c.is_ascii_alphanumeric() || "_.+-".contains(c);
        take_while1::<_, _, ()>(in_word).parse(self.rest).ok().map(|(_, word)| word)
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        match (self.next_word(), self.rest.chars().next()) {
            _ if self.rest.starts_with("/*") => refuse!(self.at(), "this comment doesn't end"),
            (Some(word), _) => refuse!(self.at(), "expected {what}, but found `{word:.60}`"),
            (_, Some(symbol)) => refuse!(self.at(), "expected {what}, but found {symbol:?}"),
            _ => refuse!(self.text.trim_end().len(), "expected {what}, but the text ends"),
        }
    }

    fn word(&mut self, what: &str) -> Parsed<Word<'a>> {
        let Some(text) = self.next_word() else { return self.expected(what) };
        let word = Word { text, at: self.at() };
        self.advance(text.len());
        Ok(word)
    }

    fn alternatives(&mut self, mut words: Vec<Word<'a>>) -> Parsed<Vec<Word<'a>>> {
        while self.eat('|') {
            words.push(self.word("a flag")?);
        }
        Ok(words)
    }

    /// Reads items up to the end of the text or, within a call, past its `)`.
    fn list(&mut self, depth: usize) -> Parsed<Vec<Item<'a>>> {
        let mut items = Vec::new();
        let mut separated = true;
        while !(if depth == 0 { self.rest.is_empty() } else { self.eat(')') }) {
            if !separated {
                return self.expected(if depth == 0 { "`,`" } else { "`,` or `)`" });
            }
            items.push(self.item(depth)?);
            separated = self.eat(',');
        }
        Ok(items)
    }

    fn item(&mut self, depth: usize) -> Parsed<Item<'a>> {
        let head = self.word(if depth == 0 { "a root element" } else { "a parameter or `)`" })?;
        let body = if depth < MAX_DEPTH && self.eat('(') {
            Body::Call(self.list(depth + 1)?)
        } else if !self.eat('=') {
            Body::Bare(self.alternatives(Vec::new())?)
        } else if head.is("flags") && self.rest.starts_with([',', ')']) {
            Body::Assigned(Vec::new())
        } else {
            let first = self.word("a value")?;
            Body::Assigned(self.alternatives(vec![first])?)
        };
        Ok(Item { head, body })
    }
}
