//! Feeds dxspv damaged input. `docs/testing.md` says how to run it.

pub mod bytes;
pub mod corpus;
#[cfg(feature = "targets")]
pub mod targets;
