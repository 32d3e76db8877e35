//! The two C interfaces: `dxspv.h`, and that of libvkd3d-shader. `tools/build-capi` links them.
//!
//! Every exported function has one safety contract: its pointers are as its C header describes.

#![allow(unsafe_code)]
#![allow(unsafe_op_in_unsafe_fn, reason = "each use rests on the contract above")]

mod float_mode;
mod native;
mod threads;
pub mod vkd3d;

use std::panic::{AssertUnwindSafe, catch_unwind};

use threads::{Scratch, with_scratch};

/// Keeps the caller's float mode out, and stops a panic at the boundary and returns its message.
fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let _mode = float_mode::DefaultFloatMode::enter();
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        format!("internal error in dxspv: {text}")
    })
}

/// A C array. A null pointer is an empty one.
unsafe fn array<'a, T>(items: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for `count` items behind a pointer that isn't null.
    if items.is_null() { &[] } else { std::slice::from_raw_parts(items, count) }
}

/// A C string for a text that may hold zeros.
fn c_string(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_stops_at_the_boundary_and_spoils_no_later_call() {
        let caught = contain(|| {
            with_scratch(|scratch| {
                scratch.shader.feature_flags = 1;
                panic!("fault {}", scratch.shader.feature_flags);
            })
        });
        assert_eq!(caught, Err::<(), _>("internal error in dxspv: fault 1".into()));
        assert_eq!(with_scratch(|scratch| scratch.shader.feature_flags), 0);
    }
}
