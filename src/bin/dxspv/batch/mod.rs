//! Work on files and folders: what the `dxspv` command does beyond one call of the library.

mod check;
mod convert;
mod error;
mod extract;
mod formats;
pub mod guard;
mod header;
mod inputs;
mod limits;
mod options_file;
mod panics;
mod printable;
mod scan;
mod selection;
mod single;
mod subject;
mod summary;
mod tally;
mod tree;
pub mod worker;

pub use check::{Check, OptionSet, Report, ReportFiles, Steps, Threshold, serve_check};
pub use convert::{Conversion, Destination, merge};
pub use extract::extract;
pub use formats::baseline::Baseline;
pub use formats::manifest::Shard;
pub use header::container_in_header;
pub use inputs::files_with_extension;
pub use options_file::options_without_keys;
pub use panics::explain;
pub use printable::{name_of, path_text, printable, printable_json, printable_lines};
pub use selection::{Pattern, Selection};
pub use single::only_shader;
pub use subject::{current_subject, is_repeated, set_subject};
pub use summary::Summary;
pub use tree::{Tree, TreeItem};
