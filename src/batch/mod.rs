//! Work on files and folders: what the `dxspv` command does beyond one call of the library.

#![allow(missing_docs, reason = "only the command uses it")]

mod arrays;
mod check;
mod convert;
mod extract;
pub mod guard;
mod header;
mod inputs;
mod options_file;
mod panics;
mod printable;
mod scan;
mod subject;
mod summary;
mod tally;

pub use crate::pack::{Digest, PackWriter};
pub use crate::spirv_text::spirv_text;
pub use check::{Baseline, Check, Report, ReportFiles};
pub use convert::{Conversion, Destination, Manifest, Shard, merge};
pub use extract::extract;
pub use header::container_in_header;
pub use inputs::files_with_extension;
pub use options_file::options_without_root_signature;
pub use panics::explain;
pub use printable::{name_of, printable, printable_json, printable_lines};
pub use subject::{current_subject, set_subject};
pub use summary::Summary;
