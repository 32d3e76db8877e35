//! What differs between systems: where this library lies, how to load another, and whose `malloc`
//! the caller expects.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::ffi::c_void;

pub use system::{ORIGINAL_NAME, heap, open, own_path, system_path};

/// The functions of a C runtime.
#[derive(Clone, Copy)]
pub struct Heap {
    pub malloc: unsafe extern "C" fn(usize) -> *mut c_void,
    pub free: unsafe extern "C" fn(*mut c_void),
}

/// That of the C runtime that this library is linked with.
const OWN_HEAP: Heap = Heap { malloc: libc::malloc, free: libc::free };
