//! What the library's modules and reflection look like. `tests/cases` checks what they compute.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
mod demotion;
mod economy;
mod interface;
mod limits;
mod module;
mod refusals;
mod reuse;
