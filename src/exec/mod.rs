//! Runs shaders: a [`Job`] goes to the reference interpreter or to Vulkan, and an [`Outcome`] comes back.

#![allow(missing_docs, reason = "reached only through `unstable`")]

mod case;
mod check;
mod compare;
mod interpreter;
mod job;
mod limits;
mod outcome;
mod picture;
mod resource;
mod staging;
mod vulkan;

pub use case::{Case, Executor, Judgement, Listing, Report, Run, Script};
pub use compare::{Verdict, compare, compare_with, count_written, differences};
pub use interpreter::{Prediction, Value, interpret, predict};
pub use job::*;
pub use outcome::*;
pub use picture::target_to_png;
pub use resource::*;
pub use vulkan::{Compiler, Needs, Statistics, Vulkan};
