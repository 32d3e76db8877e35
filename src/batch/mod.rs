//! Work on files and folders: what the `dxspv` command does beyond one call of the library.

#![allow(missing_docs, reason = "only the command uses it")]

mod arrays;
mod check;
mod files;
mod guard;
mod inputs;
mod scan;
mod spirv_text;
mod subject;
mod tally;

pub use check::{Baseline, Check, Report};
pub use files::{decode_text, printable, write_output};
pub use guard::explain;
pub use spirv_text::spirv_text;
pub use subject::{current_subject, set_subject};
