//! Finds the root signature in an HLSL file, and remembers where each piece of it came from.
//!
//! This is as much of a preprocessor as such files need: macros without parameters, joined string
//! literals, and conditions on whether a macro is defined.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::names::ELEMENTS;
use super::syntax::{Parsed, comment, continuation, is_space, refuse};
use crate::limits::{MACRO_DEPTH, MACRO_EXPANSION, NAME_BYTES};

const NAMES_SHOWN: usize = 20;

/// Root signature text, joined from pieces of a source.
#[derive(Default)]
pub struct Text {
    joined: String,
    /// Where each piece starts: in `joined`, and in the source.
    starts: Vec<(usize, usize)>,
    /// The length of all the names and literals that went into it.
    expanded: usize,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.joined
    }

    /// The place in the source of byte `at`.
    pub fn origin(&self, at: usize) -> usize {
        let piece = self.starts.iter().rfind(|(start, _)| *start <= at);
        piece.map_or(0, |(start, origin)| origin + at - start)
    }

    fn push(&mut self, piece: &str, origin: usize) {
        self.starts.push((self.joined.len(), origin));
        self.joined.push_str(piece);
    }

    /// Adds the content of a string literal, without its escapes for white space.
    fn push_literal(&mut self, literal: Token) {
        let end = literal.at + literal.text.len() - 1;
        let mut rest = &literal.text[1..literal.text.len() - 1];
        while let Some(backslash) = rest.find('\\') {
            let (before, escape) = rest.split_at(backslash);
            self.push(before, end - rest.len());
            let (replacement, after) = match continuation(escape) {
                Ok((after, _)) => ("", after),
                Err(_) if escape[1..].starts_with(['n', 'r', 't']) => (" ", &escape[2..]),
                Err(_) => escape.split_at(1),
            };
            self.push(replacement, end - escape.len());
            rest = after;
        }
        self.push(rest, end - rest.len());
    }
}

/// A string literal with its quotes, a word, or a symbol.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    at: usize,
}

impl Token<'_> {
    fn is_literal(self) -> bool {
        self.text.len() > 1 && self.text.starts_with('"')
    }
}

/// The tokens, with those that end a line. A quote that isn't closed is a symbol.
fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let last_comment_end = source.rfind("*/").unwrap_or(0);
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut rest = source;
    std::iter::from_fn(move || {
        loop {
            let (at, first) = (source.len() - rest.len(), rest.chars().next()?);
            // Looking for the end of each of many open comments would be quadratic.
            let is_open = at + 2 > last_comment_end && rest.starts_with("/*");
            if let Some((after, _)) = (!is_open).then(|| comment(rest).ok()).flatten() {
                rest = after;
                continue;
            }
            let length = match first {
                '"' => literal_length(rest).unwrap_or(1),
                _ if in_word(first) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            let text;
            (text, rest) = rest.split_at(length);
            if first == '\n' || !is_space(first) {
                return Some(Token { text, at });
            }
        }
    })
}

fn literal_length(text: &str) -> Option<usize> {
    let mut at = 1;
    loop {
        at += text[at..].find(['"', '\n', '\\'])?;
        match text.as_bytes()[at] {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            _ => at += continuation(&text[at..]).map_or(1, |(_, skipped)| skipped.len()),
        }
    }
}

struct Macro<'a> {
    name: Token<'a>,
    body: Vec<Token<'a>>,
    /// The place of a condition around it that we can't evaluate.
    doubt: Option<usize>,
    lead: Lead<'a>,
}

/// How a macro's body starts. It is found once, because any number of macros may start with this one.
#[derive(Clone, Copy)]
struct Lead<'a> {
    /// The first token, unless it is a string.
    name: Option<&'a str>,
    /// Unless `name` is a macro: whether it may be a root signature, which starts with an element,
    /// or a name and `(`.
    starts_signature: bool,
}

impl<'a> Lead<'a> {
    fn of(body: &[Token<'a>]) -> Self {
        let first = body.iter().map(|token| token.text).find(|&text| text != "\"\"");
        let Some(content) = first.and_then(|text| text.strip_prefix('"')) else {
            let has_text = body.iter().any(|token| token.is_literal());
            let starts_signature = has_text && first.is_some_and(|text| text != "(");
            return Self { name: first, starts_signature };
        };
        let word = content.trim_start().split([' ', '\t', '"']).next().unwrap_or_default();
        let is_element = ELEMENTS.iter().any(|element| element.eq_ignore_ascii_case(word));
        Self { name: None, starts_signature: is_element || word.contains('(') || word.is_empty() }
    }
}

/// An open `#if`.
struct Condition {
    /// Whether this or an earlier branch held.
    taken: bool,
    /// Whether lines count here, with the conditions around it.
    active: bool,
    doubt: Option<usize>,
    outer_doubt: Option<usize>,
}

#[derive(Default)]
struct File<'a> {
    macros: BTreeMap<&'a str, Macro<'a>>,
    /// The tokens outside directives.
    code: Vec<Token<'a>>,
    conditions: Vec<Condition>,
}

impl<'a> File<'a> {
    fn read(source: &'a str) -> Parsed<Self> {
        let (mut file, mut line, mut follows_define) = (Self::default(), Vec::new(), false);
        for token in tokens(source).chain([Token { text: "\n", at: source.len() }]) {
            if token.text.len() >= NAME_BYTES && !token.is_literal() {
                refuse!(LimitExceeded: token.at, "a name must have under {NAME_BYTES} bytes");
            }
            if follows_define && line.is_empty() && token.is_literal() {
                refuse!(token.at, "this string belongs to no macro; the line before needs a `\\`");
            }
            if token.text != "\n" {
                line.push(token);
            } else if !line.is_empty() {
                follows_define = matches!(
                    line[..],
                    [Token { text: "#", .. }, word, ..] if word.text.eq_ignore_ascii_case("define")
                );
                file.read_line(&line);
                line.clear();
            }
        }
        Ok(file)
    }

    fn read_line(&mut self, line: &[Token<'a>]) {
        let active = self.conditions.last().is_none_or(|condition| condition.active);
        let doubt = self.conditions.last().and_then(|c| c.doubt.or(c.outer_doubt));
        let [Token { text: "#", at }, directive, rest @ ..] = line else {
            return self.code.extend(if active { line } else { &[] });
        };
        let directive = &*directive.text.to_ascii_lowercase();
        match (directive, rest) {
            ("define", &[name, ref body @ ..]) if active => {
                let lead = Lead::of(body);
                self.macros.insert(name.text, Macro { name, body: body.to_vec(), doubt, lead });
            }
            ("undef", [name]) if active => drop(self.macros.remove(name.text)),
            ("endif", _) => drop(self.conditions.pop()),
            ("if" | "ifdef" | "ifndef" | "elif" | "else", _) => {
                let before = directive.starts_with("el").then(|| self.conditions.pop()).flatten();
                let (taken, doubt, outer_doubt) =
                    before.map_or((false, None, doubt), |c| (c.taken, c.doubt, c.outer_doubt));
                let value = self.evaluate(directive, rest);
                let doubt = doubt.or((value.is_none() && !taken).then_some(*at));
                let holds = doubt.is_some() || !taken && value == Some(true);
                let active = holds && self.conditions.last().is_none_or(|outer| outer.active);
                let taken = taken || holds;
                self.conditions.push(Condition { taken, active, doubt, outer_doubt });
            }
            _ => {}
        }
    }

    fn evaluate(&self, directive: &str, tokens: &[Token]) -> Option<bool> {
        let words: Vec<_> = tokens.iter().map(|token| token.text).collect();
        let defined = |name: &str| self.macros.contains_key(name);
        let (negated, words) = words.strip_prefix(&["!"]).map_or((false, &*words), |w| (true, w));
        let value = match (directive, words) {
            ("else", _) => true,
            ("ifndef", [name]) => !defined(name),
            ("ifdef", [name]) | (_, ["defined", name] | ["defined", "(", name, ")"]) => {
                defined(name)
            }
            (_, [word]) => match self.macros.get(word).map(|found| &found.body[..]) {
                Some([value]) => value.text.parse::<u64>().ok()? != 0,
                Some(_) => return None,
                None => word.parse::<u64>().is_ok_and(|value| value != 0),
            },
            _ => return None,
        };
        Some(value != negated)
    }

    fn expand(&self, tokens: &[Token], depth: usize, text: &mut Text) -> Parsed<()> {
        for &token in tokens {
            text.expanded += token.text.len();
            if text.expanded > MACRO_EXPANSION {
                refuse!(LimitExceeded: token.at, "the macros expand past the limit of {MACRO_EXPANSION} characters");
            }
            if depth > MACRO_DEPTH {
                refuse!(LimitExceeded: token.at, "the macros nest past the limit of {MACRO_DEPTH}");
            }
            match self.macros.get(token.text) {
                Some(Macro { doubt: Some(at), .. }) => {
                    refuse!(
                        *at,
                        "{} depends on this condition; run a preprocessor first",
                        token.text
                    );
                }
                Some(found) => {
                    text.push("", token.at);
                    self.expand(&found.body, depth + 1, text)?;
                }
                None if token.is_literal() => text.push_literal(token),
                None if token.text == "\"" => {
                    refuse!(token.at, "the string isn't closed on its line")
                }
                None => refuse!(
                    token.at,
                    "expected a string, or a macro without parameters from this file, but found `{}`",
                    token.text
                ),
            }
        }
        Ok(())
    }

    fn starts_signature(&self, definition: &Macro<'a>) -> bool {
        let inner = |lead: &Lead| Some(self.macros.get(lead.name?)?.lead);
        let leads = std::iter::successors(Some(definition.lead), inner);
        leads.take(MACRO_DEPTH + 1).last().is_some_and(|lead| lead.starts_signature)
    }

    /// The ranges of `code` that are the arguments of `[RootSignature(…)]` attributes.
    fn attributes(&self) -> Vec<Range<usize>> {
        let (mut found, mut start) = (Vec::new(), None);
        for (index, token) in self.code.iter().enumerate() {
            match (token.text, &self.code[..index]) {
                ("(", [.., Token { text: "[", .. }, name])
                    if name.text.eq_ignore_ascii_case("RootSignature") =>
                {
                    start = Some(index + 1);
                }
                (")", _) => found.extend(start.take().map(|start| start..index)),
                _ => {}
            }
        }
        found
    }

    /// The tokens of the file's only root signature.
    fn only_signature(&self) -> Parsed<&[Token<'a>]> {
        let mut found: Vec<&[Token]> =
            self.attributes().into_iter().map(|at| &self.code[at]).collect();
        found.dedup_by(|a, b| a.iter().map(|t| t.text).eq(b.iter().map(|t| t.text)));
        if found.is_empty() {
            if self.code.first().is_some_and(|token| token.text.starts_with('"')) {
                return Ok(&self.code);
            }
            let parts: BTreeSet<_> =
                self.macros.values().flat_map(|m| &m.body).map(|t| t.text).collect();
            let whole = self.macros.values().filter(|m| !parts.contains(m.name.text));
            found.extend(
                whole.filter(|m| self.starts_signature(m)).map(|m| std::slice::from_ref(&m.name)),
            );
        }
        found.sort_by_key(|tokens| tokens.first().map(|token| token.at));
        match found[..] {
            [only] => Ok(only),
            [] => refuse!(0, "found no root signature in a #define or a [RootSignature] attribute"),
            [_, second, ..] => {
                let names = found.iter().filter_map(|t| Some(t.first()?.text));
                let mut names: Vec<_> = names.take(NAMES_SHOWN + 1).collect();
                names.iter_mut().skip(NAMES_SHOWN).for_each(|name| *name = "…");
                let at = second.first().map_or(0, |token| token.at);
                refuse!(at, "there are several root signatures; name one of {}", names.join(", "));
            }
        }
    }
}

/// The root signature text in `source`, or in its macro `name`.
pub fn extract(source: &str, name: Option<&str>) -> Parsed<Text> {
    let mut text = Text::default();
    let is_hlsl = tokens(source).any(|token| token.text.starts_with(['"', '#']));
    if !is_hlsl && name.is_none() {
        text.push(source, 0);
        return Ok(text);
    }
    let file = File::read(source)?;
    let tokens = match name.map(|name| (name, file.macros.get(name))) {
        Some((_, Some(found))) => std::slice::from_ref(&found.name),
        Some((name, None)) => refuse!(0, "the file has no #define {name}"),
        None => file.only_signature()?,
    };
    file.expand(tokens, 0, &mut text)?;
    Ok(text)
}
