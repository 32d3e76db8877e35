//! Unreal Engine's files.

mod archive;
mod global;
mod io_store;
mod pak;

pub use archive::{lone_shader, shader_archive};
pub use global::global_cache;
pub use io_store::io_store;
pub use pak::pak;
