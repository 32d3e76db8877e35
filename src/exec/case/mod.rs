//! The text format of test cases, which `docs/testing.md` describes.

mod directive;
mod expectation;
mod fields;
mod list;
mod report;
mod script;
mod source;
mod values;

use std::ops::ControlFlow;

use super::{Failure, Job, Outcome};
use crate::error::Result;
use crate::interface::{Driver, Stage};
use crate::options::{BindingLayout, Options};
pub use expectation::Expectation;
pub use report::Report;
pub use script::Script;
use source::Source;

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

impl Listing {
    /// Its options, with those of a whole check that suit any shader.
    pub fn options_under(&self, check: &Options) -> Options {
        let mut own = self.options.clone();
        let mut features = own.features().minus(check.missing_features);
        features.unite(check.added_features);
        if own.driver == Driver::Unknown {
            own.driver = check.driver;
        }
        own.limits = own.limits.or_else(|| check.limits.clone());
        own.target = own.target.min(check.target);
        own.debug_names |= check.debug_names;
        own.workarounds.unite(check.workarounds);
        own.combined_samplers |= check.combined_samplers && own.layout == BindingLayout::PerStage;
        own.with_features(features)
    }
}

/// A case with all its runs at hand. Each has its own copy of the inputs, so a user's file, which may
/// have any number of runs, is read as a [`Script`] instead.
#[derive(Clone, Debug)]
pub struct Case {
    pub runs: Vec<Run>,
    pub listings: Vec<Listing>,
}

impl Case {
    pub fn parse(text: &str) -> Result<Self> {
        let mut runs = Vec::new();
        let listings = script::play(text, script::Reading::First, |run| {
            runs.push(run.clone());
            ControlFlow::Continue(())
        })?;
        Ok(Self { runs, listings })
    }
}
