//! Room for what a run needs only while it lasts.

use std::io::{Read, Seek, Write};

const IN_MEMORY_BYTES: usize = 4 << 20;

/// It moves from memory to a temporary file as it grows. That file has no name, so it replaces
/// nothing, and is gone however the process ends.
pub fn scratch_file() -> impl Read + Write + Seek + 'static {
    tempfile::spooled_tempfile(IN_MEMORY_BYTES)
}

/// A new folder, which is removed with all in it when this is dropped.
pub fn scratch_folder() -> std::io::Result<tempfile::TempDir> {
    tempfile::Builder::new().prefix("dxspv-").tempdir()
}
