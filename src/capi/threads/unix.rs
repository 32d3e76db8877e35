//! A key of POSIX threads, and a list of its values, since deleting a key frees none of them.

use std::collections::BTreeSet;
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// The addresses of all threads' states.
fn states() -> MutexGuard<'static, BTreeSet<usize>> {
    static STATES: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());
    STATES.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub fn get() -> *mut c_void {
    // SAFETY: the key stays valid until the library is unloaded.
    let value = |key| unsafe { libc::pthread_getspecific(key) };
    KEY.get().copied().flatten().map_or(std::ptr::null_mut(), value)
}

/// Returns whether it worked.
pub unsafe fn set(state: *mut c_void) -> bool {
    let Some(key) = *KEY.get_or_init(|| create_key()) else { return false };
    let earlier = libc::pthread_getspecific(key);
    if libc::pthread_setspecific(key, state) != 0 {
        return false;
    }
    let mut all = states();
    all.remove(&(earlier as usize));
    all.extend((!state.is_null()).then_some(state as usize));
    true
}

unsafe fn create_key() -> Option<libc::pthread_key_t> {
    unsafe extern "C" fn end_thread(state: *mut c_void) {
        if states().remove(&(state as usize)) {
            super::destroy(state);
        }
    }

    extern "C" fn note_exit() {
        IS_EXITING.store(true, Ordering::Relaxed);
    }

    // A linker takes from an archive only what something refers to.
    std::hint::black_box(&ON_UNLOAD);
    libc::atexit(note_exit);
    let mut key = 0;
    (libc::pthread_key_create(&mut key, Some(end_thread)) == 0).then_some(key)
}

#[used]
#[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_term_func"))]
#[cfg_attr(not(target_vendor = "apple"), unsafe(link_section = ".fini_array"))]
static ON_UNLOAD: unsafe extern "C" fn() = unload;

/// This also runs when the process exits, and other threads may then still be in a call. `exit`
/// runs the `atexit` functions before it, and `dlclose` after it, which tells the two apart.
unsafe extern "C" fn unload() {
    if let Some(&Some(key)) = KEY.get().filter(|_| !IS_EXITING.load(Ordering::Relaxed)) {
        libc::pthread_key_delete(key);
        std::mem::take(&mut *states()).into_iter().for_each(|it| super::destroy(it as *mut _));
    }
}
