//! Takes a directive apart: `WORD… KEY=VALUE… = VALUES`.

use std::collections::VecDeque;
use std::str::FromStr;

use super::Source;
use crate::error::Result;

pub fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or(line)
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(without_comment).flat_map(str::split_whitespace)
}

pub fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()))
}

/// What follows a directive's name. Each part is taken once, and none may be left over.
pub struct Fields<'a> {
    source: Source<'a>,
    text: &'a str,
    words: VecDeque<&'a str>,
    settings: VecDeque<&'a str>,
    values: Option<&'a str>,
}

impl<'a> Fields<'a> {
    pub fn new(source: Source<'a>, text: &'a str) -> Self {
        let equals = words(text).find(|&word| word == "=");
        let at = equals.map(|word| source.offset(word) - source.offset(text));
        let head = &text[..at.unwrap_or(text.len())];
        let (settings, words) = words(head).partition(|word| word.contains('='));
        Self { source, text, words, settings, values: at.map(|at| &text[at + 1..]) }
    }

    /// The next word that is no setting.
    pub fn optional_word(&mut self) -> Option<&'a str> {
        self.words.pop_front()
    }

    pub fn word(&mut self, what: &str) -> Result<&'a str> {
        self.optional_word()
            .ok_or_else(|| self.source.mistake(self.text, format!("{what} is missing")))
    }

    pub fn flag(&mut self, name: &str) -> bool {
        let at = self.words.iter().position(|&word| word == name);
        at.and_then(|at| self.words.remove(at)).is_some()
    }

    pub fn setting(&mut self, key: &str) -> Option<&'a str> {
        let value = |word: &'a str| word.strip_prefix(key)?.strip_prefix('=');
        let at = self.settings.iter().position(|&word| value(word).is_some())?;
        value(self.settings.remove(at)?)
    }

    pub fn parse<T: FromStr<Err: std::fmt::Display>>(&self, word: &str) -> Result<T> {
        word.parse().map_err(|error| self.source.mistake(word, format!("{word:?}: {error}")))
    }

    /// Sets `value` if the directive has `key`.
    pub fn set<T: FromStr<Err: std::fmt::Display>>(
        &mut self,
        key: &str,
        value: &mut T,
    ) -> Result<()> {
        if let Some(word) = self.setting(key) {
            *value = self.parse(word)?;
        }
        Ok(())
    }

    pub fn choose<T: Copy>(
        &self,
        word: &str,
        choices: impl IntoIterator<Item = (&'static str, T)>,
    ) -> Result<T> {
        let (names, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
        let at = names.iter().position(|&name| name == word).ok_or_else(|| {
            self.source.mistake(word, format!("{word:?} is none of {}", names.join(", ")))
        })?;
        Ok(values[at])
    }

    /// Up to `N` numbers with `separator` between them; the rest are `missing`.
    pub fn numbers<const N: usize>(
        &self,
        word: &str,
        separator: char,
        missing: u32,
    ) -> Result<[u32; N]> {
        let mut numbers = [missing; N];
        for (number, part) in numbers.iter_mut().zip(word.splitn(N, separator)) {
            *number = self.parse(part)?;
        }
        Ok(numbers)
    }

    pub fn values(&mut self) -> Result<&'a str> {
        let missing = || self.source.mistake(self.text, "` = ` and the values are missing");
        self.values.take().ok_or_else(missing)
    }

    pub fn finish(self) -> Result<()> {
        let left = self.words.iter().chain(&self.settings).copied();
        let first = left.min_by_key(|word| self.source.offset(word));
        match first.or(self.values.map(|values| first_word(values).0)) {
            Some(word) => Err(self.source.mistake(word, format!("{word:?} has no meaning here"))),
            None => Ok(()),
        }
    }
}
