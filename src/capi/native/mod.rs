//! The functions of `dxspv.h`. A handle is a `Box`, and a pointer that may be null an `Option`.
//!
//! The header is made from these sources and their comments, by a tool that expands no macros.

mod class_linkage;
mod constant_buffers;
mod device;
mod heaps;
mod inputs;
mod late_state;
mod lists;
mod module;
mod numbers;
mod options;
mod pack;
mod pipeline;
mod records;
mod root_signature;
mod state;

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{NonNull, null, null_mut};
use std::sync::OnceLock;

use super::{array, c_string, contain, threads};
use crate::{Error, Options};
use numbers::Status;

struct Failure(Status, String);

type Outcome<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error.kind().into(), error.to_string())
    }
}

/// Runs the body of a function that returns a status.
fn run(work: impl FnOnce() -> Outcome) -> Status {
    let outcome = contain(work).map_err(|panic| Failure(Status::DXSPV_INTERNAL_ERROR, panic));
    let Err(Failure(status, message)) = outcome.flatten() else { return Status::DXSPV_OK };
    threads::set_last_error(c_string(&message));
    status
}

/// Runs the body of a function that makes a handle.
unsafe fn create<T>(out: *mut *mut T, make: impl FnOnce() -> Outcome<T>) -> Status {
    run(|| {
        let out = required(NonNull::new(out), "the pointer for the result")?;
        out.write(null_mut());
        out.write(Box::into_raw(Box::new(make()?)));
        Ok(())
    })
}

/// What an accessor makes at its first call. After a panic the accessor has nothing to return.
struct Lazy<T>(OnceLock<Option<T>>);

impl<T> Lazy<T> {
    fn new() -> Self {
        Self(OnceLock::new())
    }

    fn get(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.0.get_or_init(|| contain(make).ok()).as_ref()
    }
}

fn invalid(message: String) -> Failure {
    Failure(Status::DXSPV_INVALID_ARGUMENT, message)
}

fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| invalid(format!("{name} is NULL")))
}

unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a CStr> {
    required((!pointer.is_null()).then(|| CStr::from_ptr(pointer)), name)
}

/// The member of an enumeration that has this number.
fn numbered<T>(what: &str, number: u32, find: impl FnOnce(u32) -> Option<T>) -> Outcome<T> {
    find(number).ok_or_else(|| invalid(format!("unknown {what} {number}")))
}

/// An array that may be null only if it is empty.
unsafe fn list<'a, T>(items: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    required((count == 0 || !items.is_null()).then(|| array(items, count)), name)
}

unsafe fn container<'a>(pointer: *const c_void, size: usize) -> Outcome<&'a [u8]> {
    required((!pointer.is_null()).then(|| array(pointer.cast(), size)), "the container")
}

/// Hands over a checksum, a fingerprint or a key.
unsafe fn write_digest<const N: usize>(out: *mut u8, name: &str, digest: [u8; N]) -> Outcome {
    required(NonNull::new(out), name).map(|out| out.cast().write(digest))
}

fn or_default<T>(options: Option<&Options>, work: impl FnOnce(&Options) -> T) -> T {
    match options {
        Some(options) => work(options),
        None => work(&Options::new()),
    }
}

/// Lends items to C: their address, and their size in bytes.
unsafe fn lend<T>(items: Option<&[T]>, size: Option<NonNull<usize>>) -> *const T {
    size.into_iter().for_each(|size| size.write(items.map_or(0, size_of_val)));
    items.filter(|items| !items.is_empty()).map_or(null(), <[T]>::as_ptr)
}

fn lend_text(text: Option<&CString>) -> *const c_char {
    text.map_or(null(), |text| text.as_ptr())
}

/// The release, such as "0.1.0".
#[unsafe(no_mangle)]
extern "C" fn dxspv_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The message of this thread's last failure, or "". It lives until the thread's next failure.
#[unsafe(no_mangle)]
extern "C" fn dxspv_last_error() -> *const c_char {
    threads::last_error()
}

/// Frees this thread's buffers and its last message. A later call makes new ones. They are also
/// freed when the thread ends, and when the library is unloaded.
#[unsafe(no_mangle)]
extern "C" fn dxspv_release_thread_memory() {
    threads::release();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_or_an_empty_answer() {
        let mut handle = NonNull::<u8>::dangling().as_ptr();
        // SAFETY: the result has a place, and the message is read before the next failure.
        unsafe {
            let status = create(&mut handle, || panic!("a fault"));
            assert!(matches!(status, Status::DXSPV_INTERNAL_ERROR) && handle.is_null());
            assert_eq!(CStr::from_ptr(dxspv_last_error()), c"internal error in dxspv: a fault");
        }
        assert_eq!(Lazy::<u8>::new().get(|| panic!("a fault")), None);
    }
}
