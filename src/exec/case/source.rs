//! The text of a case: its directives, and the places of its mistakes.

use std::cell::Cell;

use super::fields;
use crate::error::{Error, Result, error};
use crate::exec::limits::CASE_WORDS;

const VERSION: u32 = 1;

/// The whole text. Parsers pass slices of it, so that each mistake knows its place.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub text: &'a str,
    /// What its inputs have expanded to so far.
    pub words_spent: &'a Cell<usize>,
}

/// The first directive of a block and the rest, if a `;` parts them. Comments, listings and options
/// keep theirs.
fn split_at_semicolon(block: &str) -> Option<(&str, &str)> {
    let is_named = |name| {
        let rest = block.trim_start().strip_prefix(name);
        rest.is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
    };
    if is_named("shader") || is_named("options") {
        return None;
    }
    let mut at = block.find([';', '#'])?;
    while block[at..].starts_with('#') {
        at += block[at..].find('\n')?;
        at += block[at..].find([';', '#'])?;
    }
    Some((&block[..at], &block[at + 1..]))
}

impl<'a> Source<'a> {
    pub fn offset(self, part: &str) -> usize {
        (part.as_ptr() as usize).saturating_sub(self.text.as_ptr() as usize)
    }

    pub fn mistake(self, part: &str, message: impl std::fmt::Display) -> Error {
        error!(Syntax, "{message}").in_text(self.text, self.offset(part))
    }

    /// Counts the words that `part` is about to expand to.
    pub fn spend(self, part: &str, words: usize) -> Result<()> {
        self.words_spent.set(self.words_spent.get().saturating_add(words));
        if self.words_spent.get() <= CASE_WORDS {
            return Ok(());
        }
        let error =
            error!(LimitExceeded, "a case's inputs hold at most {CASE_WORDS} words together");
        Err(error.in_text(self.text, self.offset(part)))
    }

    /// Moves an error from the parser of an embedded text to its place in the whole.
    pub fn relocate(self, part: &str, error: &Error) -> Error {
        let within = error.text_position().map_or(0, |position| {
            let mut lines = part.split_inclusive('\n');
            let before: usize = lines.by_ref().take(position.line() - 1).map(str::len).sum();
            let column = lines.next().and_then(|it| it.char_indices().nth(position.column() - 1));
            before + column.map_or(0, |(at, _)| at)
        });
        self.mistake(&part[within..], error.message())
    }

    /// A directive starts in the first column or after a `;`, and takes in the indented lines below.
    pub fn directives(self) -> Vec<&'a str> {
        let mut blocks: Vec<&str> = Vec::new();
        for line in self.text.trim_start_matches('\u{feff}').split_inclusive('\n') {
            if line.trim().is_empty() || line.trim_start().starts_with('#') {
                continue;
            }
            match blocks.last_mut().filter(|_| line.starts_with([' ', '\t'])) {
                Some(block) => {
                    *block = &self.text[self.offset(block)..self.offset(line) + line.len()]
                }
                None => blocks.push(line),
            }
        }
        let mut directives = Vec::new();
        for mut block in blocks {
            while let Some((directive, rest)) = split_at_semicolon(block) {
                directives.push(directive);
                block = rest;
            }
            directives.push(block);
        }
        directives.retain(|directive| fields::words(directive).next().is_some());
        directives
    }

    pub fn check_header(self, header: &str) -> Result<()> {
        match fields::words(header).collect::<Vec<_>>()[..] {
            ["dxspv", "case", version] if version.parse() == Ok(VERSION) => Ok(()),
            ["dxspv", "case", version] => {
                let message = format!("this dxspv reads cases of version {VERSION}, not {version}");
                Err(self.mistake(version, message))
            }
            _ => Err(self.mistake(header, format!("a case starts with `dxspv case {VERSION}`"))),
        }
    }
}
