//! The two C interfaces: `dxspv.h`, and that of libvkd3d-shader. `tools/build-capi` links them.
//!
//! Every exported function has one safety contract: its pointers are as its C header describes.

#![allow(unsafe_code)]
#![allow(unsafe_op_in_unsafe_fn, reason = "each use rests on the contract above")]

mod float_mode;
mod native;
#[cfg(unix)]
pub mod vkd3d;

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Translator;

/// The buffers that a thread keeps between calls.
#[derive(Default)]
struct Scratch {
    translator: Translator,
    #[cfg(unix)]
    shader: crate::Shader,
    #[cfg(unix)]
    drop_in: vkd3d::Buffers,
}

/// Lends this thread's buffers. A panic drops them, so that no later call sees them half changed.
fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    thread_local!(static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) });
    // While a thread ends there is no slot, and the buffers serve one call.
    let mut scratch = SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let result = work(&mut scratch);
    let _ = SCRATCH.try_with(|slot| slot.set(Some(scratch)));
    result
}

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

#[cfg(all(test, unix))]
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
