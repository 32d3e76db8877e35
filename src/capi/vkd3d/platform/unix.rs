use std::ffi::{CStr, OsStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::{Heap, OWN_HEAP};

pub const ORIGINAL_NAME: &str = "libvkd3d-shader.original.so.1";

/// Without it, the original's calls to its own exported functions would land in ours.
const RTLD_DEEPBIND: c_int = if cfg!(target_env = "gnu") { 8 } else { 0 };

pub unsafe fn open(path: &OsStr) -> Result<libloading::Library, libloading::Error> {
    Library::open(Some(path), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND).map(Into::into)
}

/// The file that holds this code.
pub fn own_path() -> Option<PathBuf> {
    // SAFETY: zeros are a valid `Dl_info`, and the name lives as long as this library.
    let name = unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(own_path as *const _, &mut found);
        (!found.dli_fname.is_null()).then(|| CStr::from_ptr(found.dli_fname))?
    };
    std::path::absolute(OsStr::from_bytes(name.to_bytes())).ok()
}

/// Only the loader knows where a distribution keeps the original.
pub fn system_path() -> Option<PathBuf> {
    None
}

/// A process has only one.
#[inline]
pub fn heap() -> Heap {
    OWN_HEAP
}
