//! What each thread keeps between calls.
//!
//! It is freed when the thread ends, when the thread asks for that, or when the library is unloaded.
//! `thread_local!` can't do the last: it keeps a shared object loaded for as long as any such thread
//! lives, and on Windows it forgets the other threads' memory.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::cell::Cell;
use std::ffi::{CString, c_char, c_void};

use super::vkd3d;
use crate::{Shader, Translator};

/// The buffers of a call.
#[derive(Default)]
pub struct Scratch {
    pub translator: Translator,
    pub shader: Shader,
    pub drop_in: vkd3d::Buffers,
}

#[derive(Default)]
struct State {
    scratch: Cell<Option<Box<Scratch>>>,
    last_error: Cell<Option<CString>>,
}

/// Frees a state that its thread has no more use for.
unsafe fn destroy(state: *mut c_void) {
    drop(Box::from_raw(state.cast::<State>()));
}

/// This thread's state, unless the system has no room for one. The reference must not outlive a
/// call into the library, nor be held over [`release`].
#[inline]
fn state<'a>() -> Option<&'a State> {
    // SAFETY: only this thread reaches its state while it is in a call.
    unsafe { system::get().cast::<State>().as_ref().or_else(|| create()) }
}

#[cold]
unsafe fn create<'a>() -> Option<&'a State> {
    let state = Box::into_raw(Box::<State>::default());
    if !system::set(state.cast()) {
        destroy(state.cast());
        return None;
    }
    Some(&*state)
}

/// Lends this thread's buffers. A panic drops them, so that no later call sees them half changed.
pub fn with_scratch<T>(work: impl FnOnce(&mut Scratch) -> T) -> T {
    let mut scratch = state().and_then(|state| state.scratch.take()).unwrap_or_default();
    let result = work(&mut scratch);
    if let Some(state) = state() {
        state.scratch.set(Some(scratch));
    }
    result
}

pub fn set_last_error(message: CString) {
    if let Some(state) = state() {
        state.last_error.set(Some(message));
    }
}

/// It lives until the thread sets another, or gives its memory back.
pub fn last_error() -> *const c_char {
    // SAFETY: as in `state`, and nothing changes the message while it is looked at.
    let message = unsafe {
        system::get().cast::<State>().as_ref().and_then(|it| (*it.last_error.as_ptr()).as_deref())
    };
    message.unwrap_or_default().as_ptr()
}

pub fn release() {
    let state = system::get();
    // SAFETY: the state is this thread's, and the system has just forgotten it.
    unsafe {
        if !state.is_null() && system::set(std::ptr::null_mut()) {
            destroy(state);
        }
    }
}
