//! Work on files and folders: what the `dxspv` command does beyond one call of the library.

mod files;
mod spirv_text;
mod subject;

pub use files::{decode_text, printable, write_output};
pub use spirv_text::spirv_text;
pub use subject::{current_subject, set_subject};
