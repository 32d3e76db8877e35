//! Goes through the directives of a case, with one job that they change.

use std::cell::Cell;
use std::mem::take;
use std::ops::ControlFlow;

use super::directive::State;
use super::{Expectation, Listing, Run, Source, fields};
use crate::error::Result;

/// A case that has no mistakes. Its runs are made one at a time, so that their number costs no memory.
#[derive(Clone, Debug)]
pub struct Script {
    text: String,
    pub listings: Vec<Listing>,
}

impl Script {
    pub fn parse(text: &str) -> Result<Self> {
        let listings = play(text, Reading::First, |_| ControlFlow::Continue(()))?;
        Ok(Self { text: text.to_owned(), listings })
    }

    /// Shows each run to `visit`, until that fails.
    pub fn try_for_each_run<E>(
        &self,
        mut visit: impl FnMut(&Run) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut result = Ok(());
        let played = play(&self.text, Reading::Repeated, |run| {
            result = visit(run);
            if result.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        played.expect("the same text has parsed before");
        result
    }
}

/// Only the first reading warns of slips in listings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    First,
    Repeated,
}

/// Lends each run to `visit`, and returns the listings.
pub fn play(
    text: &str,
    reading: Reading,
    mut visit: impl FnMut(&Run) -> ControlFlow<()>,
) -> Result<Vec<Listing>> {
    let source = Source { text, words_spent: &Cell::new(0) };
    let mut directives = source.directives().into_iter().peekable();
    source.check_header(directives.next().unwrap_or(text))?;
    let (mut state, mut listings) = (State::default(), Vec::new());
    let (mut line, mut line_offset) = (1, 0);
    loop {
        let Some(directive) = directives.peek() else {
            return Err(source.mistake(&text[text.len()..], "a case must end with an `expect`"));
        };
        let (name, rest) = fields::first_word(directive);
        line += text[line_offset..source.offset(name)].matches('\n').count();
        line_offset = source.offset(name);
        if name != "expect" {
            state.apply(source, name, rest, (reading == Reading::First).then_some(line))?;
            directives.next();
            continue;
        }
        // Each resource was checked by its own directive.
        state.job.check_work().map_err(|failure| source.mistake(name, failure))?;
        let (mut expectations, mut error) = (Vec::new(), None);
        while let Some(directive) = directives.next_if(|it| fields::first_word(it).0 == "expect") {
            let (name, rest) = fields::first_word(directive);
            if let ("error", part) = fields::first_word(rest) {
                error = Some(part.trim().to_owned());
                continue;
            }
            expectations.push(Expectation::parse(source, rest)?);
            for listing in state.take_listings() {
                // Each listing keeps a copy of the options, whose printed length bounds their size.
                source.spend(name, format!("{:?}", listing.options).len())?;
                listings.push(listing);
            }
        }
        let run = Run { line, job: take(&mut state.job), only: state.only, expectations, error };
        if visit(&run).is_break() || directives.peek().is_none() {
            return Ok(listings);
        }
        state.job = run.job;
    }
}
