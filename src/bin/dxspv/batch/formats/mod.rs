//! The files that one run leaves for the next, as text in memory.
//!
//! The fuzzer and the tests compile this folder too, each through its `batch.rs`. So of the
//! command it uses only `error` and `printable`.

pub mod baseline;
pub mod manifest;
