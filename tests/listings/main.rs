//! Listings: the assembler, the disassembler, and the tests that build their shaders with them.

#[cfg(feature = "exec")]
mod bad_input;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "exec")]
mod coverage;
mod encoding;
#[cfg(feature = "exec")]
mod faults;
mod generate;
#[cfg(feature = "cli")]
mod headers;
#[cfg(feature = "exec")]
mod layouts;
mod lengths;
mod mistakes;
mod outside;
mod properties;
#[cfg(feature = "exec")]
#[path = "../../src/bin/dxspv/batch/check/reduce.rs"]
mod reduce;
mod signatures;
mod slips;
mod support;
mod syntax;
