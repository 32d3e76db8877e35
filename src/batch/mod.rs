//! Work on files and folders: what the `dxspv` command does beyond one call of the library.

#![allow(missing_docs, reason = "only the command uses it")]

mod arrays;
mod check;
mod convert;
mod extract;
mod files;
mod folder;
mod guard;
mod header;
mod inputs;
mod scan;
mod subject;
mod summary;
mod tally;

pub use crate::pack::{Digest, PackWriter};
pub use crate::spirv_text::spirv_text;
pub use check::{Baseline, Check, Report};
pub use convert::{Conversion, Destination, Manifest, Shard, merge};
pub use extract::extract;
pub use files::{printable, read_whole, write_output};
pub use guard::explain;
pub use header::container_in_header;
pub use subject::{current_subject, set_subject};
pub use summary::Summary;
