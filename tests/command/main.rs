//! The `dxspv` command as users run it, and the files that it reads and writes.

#![cfg(feature = "cli")]

mod check;
#[path = "../common/mod.rs"]
mod common;
mod convert;
mod extract;
mod limits;
mod options_file;
mod pack;
mod sandbox;
mod saved_text;
mod single;
mod stored;
mod streams;
