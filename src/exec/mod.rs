//! Runs shaders: a [`Job`] goes to the reference interpreter or to Vulkan, and an [`Outcome`] comes back.

#![allow(missing_docs, reason = "reached only through `unstable`")]

mod interpreter;
mod job;
mod outcome;
mod resource;

pub use interpreter::{Prediction, Value, interpret, predict};
pub use job::*;
pub use outcome::*;
pub use resource::*;
