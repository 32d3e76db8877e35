//! A slot of fiber local storage, whose callback runs for a thread's end and for the slot's own.

use std::ffi::c_void;
use std::sync::OnceLock;

use windows_sys::Win32::System::Threading::{
    FLS_OUT_OF_INDEXES, FlsAlloc, FlsFree, FlsGetValue, FlsSetValue,
};

static SLOT: OnceLock<u32> = OnceLock::new();

fn slot() -> Option<u32> {
    SLOT.get().copied().filter(|&slot| slot != FLS_OUT_OF_INDEXES)
}

#[inline]
pub fn get() -> *mut c_void {
    // SAFETY: the slot stays valid until the library is unloaded.
    slot().map_or(std::ptr::null_mut(), |slot| unsafe { FlsGetValue(slot) })
}

/// Returns whether it worked.
pub unsafe fn set(state: *mut c_void) -> bool {
    unsafe extern "system" fn end(state: *const c_void) {
        if !state.is_null() {
            super::destroy(state.cast_mut());
        }
    }

    // A linker takes from an archive only what something refers to.
    std::hint::black_box(&ON_EVENT);
    SLOT.get_or_init(|| FlsAlloc(Some(end)));
    slot().is_some_and(|slot| FlsSetValue(slot, state) != 0)
}

/// The loader calls the functions in these sections as it calls `DllMain`.
#[used]
#[unsafe(link_section = ".CRT$XLC")]
static ON_EVENT: unsafe extern "system" fn(*mut c_void, u32, *mut c_void) = unload;

/// When the process exits, its other threads have ended before this.
unsafe extern "system" fn unload(_: *mut c_void, event: u32, _: *mut c_void) {
    const PROCESS_DETACH: u32 = 0;
    if let Some(slot) = slot().filter(|_| event == PROCESS_DETACH) {
        FlsFree(slot);
    }
}
