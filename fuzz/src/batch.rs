//! The command's parsers, compiled from its sources, since a program can't be imported.
//! They expect this module to be `crate::batch`.

#![allow(dead_code, unused_macros, unused_imports, reason = "the command uses the rest")]

#[path = "../../src/bin/dxspv/batch/error.rs"]
mod error;
#[path = "../../src/bin/dxspv/batch/formats/mod.rs"]
pub mod formats;
#[path = "../../src/bin/dxspv/batch/guard/scratch.rs"]
mod guard;
#[path = "../../src/bin/dxspv/batch/header.rs"]
mod header;
#[path = "../../src/bin/dxspv/batch/limits.rs"]
mod limits;
#[path = "../../src/bin/dxspv/batch/printable.rs"]
mod printable;
#[path = "../../src/bin/dxspv/batch/scan/mod.rs"]
pub mod scan;
