//! Feeds dxspv damaged input. `docs/testing.md` says how to run it.

#[cfg(feature = "targets")]
#[path = "../../tests/common/archives.rs"]
mod archives;
#[cfg(feature = "targets")]
mod batch;
pub mod bytes;
pub mod corpus;
pub mod exercise;
pub mod mutator;
pub mod settings;
#[cfg(feature = "targets")]
pub mod targets;
pub mod validator;
