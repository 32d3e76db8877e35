//! Runs shaders: a [`Job`] goes to the reference interpreter or to Vulkan, and an [`Outcome`] comes back.

#![allow(missing_docs, reason = "reached only through `unstable`")]

mod job;
mod outcome;
mod resource;

pub use job::*;
pub use outcome::*;
pub use resource::*;
