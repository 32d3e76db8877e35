//! The text format of test cases, which `docs/testing.md` describes.

mod directive;
mod expectation;
mod fields;
mod values;

use super::{Failure, Job, Outcome};
use crate::dxbc::Stage;
use crate::error::{Error, Result, error};
use crate::options::Options;
use directive::State;
pub use expectation::{Expectation, Report};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Executor {
    Interpreter,
    Vulkan,
}

impl Executor {
    pub const ALL: [Self; 2] = [Self::Interpreter, Self::Vulkan];

    pub fn name(self) -> &'static str {
        match self {
            Self::Interpreter => "interpreter",
            Self::Vulkan => "vulkan",
        }
    }
}

/// One execution, and what should come of it.
#[derive(Clone, Debug)]
pub struct Run {
    /// Of its first `expect`.
    pub line: usize,
    pub job: Job,
    /// The one executor that it is meant for.
    pub only: Option<Executor>,
    pub expectations: Vec<Expectation>,
    /// A part of the message with which it must fail.
    pub error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    Passed,
    Skipped(String),
    Failed(String),
}

impl Run {
    /// Refusals are the translator's, so the interpreter has no part in them.
    pub fn is_for(&self, executor: Executor) -> bool {
        let only = if self.error.is_some() { Some(Executor::Vulkan) } else { self.only };
        only.is_none_or(|only| only == executor)
    }

    pub fn judge(&self, result: &Result<Outcome, Failure>) -> Judgement {
        match (result, &self.error) {
            (Err(Failure::Skipped(reason)), _) => Judgement::Skipped(reason.clone()),
            (Err(failure), Some(part)) if failure.to_string().contains(part) => Judgement::Passed,
            (Err(failure), _) => Judgement::Failed(failure.to_string()),
            (Ok(_), Some(part)) => Judgement::Failed(format!("it ran, without the error {part:?}")),
            (Ok(outcome), None) => {
                let unmet = self.expectations.iter().filter(|it| !it.is_met_by(outcome));
                let names: Vec<_> = unmet.map(|it| it.output.to_string()).collect();
                if names.is_empty() {
                    return Judgement::Passed;
                }
                Judgement::Failed(format!("wrong values in {}", names.join(", ")))
            }
        }
    }
}

/// A shader of a case, with the options of the first run that should translate it.
#[derive(Clone, Debug)]
pub struct Listing {
    pub stage: Stage,
    pub container: Vec<u8>,
    pub options: Options,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub runs: Vec<Run>,
    pub listings: Vec<Listing>,
}

impl Case {
    pub fn parse(text: &str) -> Result<Self> {
        let source = Source(text);
        let mut directives = source.directives().into_iter();
        source.check_header(directives.next().unwrap_or(text))?;
        let (mut state, mut runs) = (State::default(), Vec::<Run>::new());
        let (mut listings, mut is_expecting) = (Vec::new(), false);
        for directive in directives {
            let (name, rest) = fields::first_word(directive);
            if name != "expect" {
                state.apply(source, name, rest)?;
                is_expecting = false;
                continue;
            }
            if !is_expecting {
                state.job.check().map_err(|failure| source.mistake(name, failure))?;
                let line = text[..source.offset(name)].matches('\n').count() + 1;
                let (job, only) = (state.job.clone(), state.only);
                runs.push(Run { line, job, only, expectations: Vec::new(), error: None });
                is_expecting = true;
            }
            let last = runs.len() - 1;
            match fields::first_word(rest) {
                ("error", part) => runs[last].error = Some(part.trim().to_owned()),
                _ => {
                    runs[last].expectations.push(Expectation::parse(source, rest)?);
                    listings.extend(state.take_listings());
                }
            }
        }
        if !is_expecting {
            return Err(source.mistake(&text[text.len()..], "a case must end with an `expect`"));
        }
        Ok(Self { runs, listings })
    }
}

/// The whole text. Parsers pass slices of it, so that each mistake knows its place.
#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl<'a> Source<'a> {
    fn offset(self, part: &str) -> usize {
        (part.as_ptr() as usize).saturating_sub(self.0.as_ptr() as usize)
    }

    fn mistake(self, part: &str, message: impl std::fmt::Display) -> Error {
        error!(Syntax, "{message}").in_text(self.0, self.offset(part))
    }

    /// Moves an error from the parser of an embedded text to its place in the whole.
    fn relocate(self, part: &str, error: &Error) -> Error {
        let within = error.text_position().map_or(0, |position| {
            let mut lines = part.split_inclusive('\n');
            let before: usize = lines.by_ref().take(position.line() - 1).map(str::len).sum();
            let column = lines.next().and_then(|it| it.char_indices().nth(position.column() - 1));
            before + column.map_or(0, |(at, _)| at)
        });
        self.mistake(&part[within..], error.message())
    }

    /// A directive starts in the first column or after a `;`, and takes in the indented lines below.
    fn directives(self) -> Vec<&'a str> {
        let mut blocks: Vec<&str> = Vec::new();
        for line in self.0.trim_start_matches('\u{feff}').split_inclusive('\n') {
            if line.trim().is_empty() || line.trim_start().starts_with('#') {
                continue;
            }
            match blocks.last_mut().filter(|_| line.starts_with([' ', '\t'])) {
                Some(block) => *block = &self.0[self.offset(block)..self.offset(line) + line.len()],
                None => blocks.push(line),
            }
        }
        let mut directives = Vec::new();
        for mut block in blocks {
            while !matches!(fields::first_word(block).0, "shader" | "options") {
                let mut code = block.split_inclusive('\n').map(fields::without_comment);
                let Some(end) = code.find_map(|line| Some(self.offset(line) + line.find(';')?))
                else {
                    break;
                };
                let (directive, rest) = block.split_at(end - self.offset(block));
                directives.push(directive);
                block = &rest[1..];
            }
            directives.push(block);
        }
        directives.retain(|directive| fields::words(directive).next().is_some());
        directives
    }

    fn check_header(self, header: &str) -> Result<()> {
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
