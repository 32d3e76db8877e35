//! Feeds dxspv damaged input. `docs/testing.md` says how to run it.

pub mod bytes;
pub mod corpus;
pub mod exercise;
pub mod mutator;
pub mod settings;
#[cfg(feature = "targets")]
pub mod targets;
pub mod validator;
