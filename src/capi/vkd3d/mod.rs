//! The drop-in for libvkd3d-shader.
//!
//! `vkd3d_shader_x` is exported as `dxspv_vkd3d_x`, so that `libdxspv.a` can be linked beside the
//! original. `tools/build-capi` gives it its real name, for each name in `exports.map`.

pub mod abi;
mod bindings;
pub mod client;
mod compile;
mod container;
mod dump_file;
mod environment;
mod memory;
mod options;
mod original;
mod parameters;
mod platform;
mod root_signature;
mod scan;
mod signature;

use std::ffi::{c_char, c_int};

use crate::{Error, ErrorKind};
use abi::*;
pub(super) use compile::Buffers;

/// An error code, and the message that goes with it.
struct Failure {
    code: c_int,
    message: String,
}

type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    fn new(code: c_int, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    /// The original blames the argument for all that is wrong outside a shader's code.
    fn argument(message: impl ToString) -> Self {
        Self::new(INVALID_ARGUMENT, message)
    }

    fn unsupported(what: &str) -> Self {
        Self::new(NOT_IMPLEMENTED, format!("dxspv does not support {what}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let is_unsupported = error.kind() == ErrorKind::Unsupported;
        Self::new(if is_unsupported { NOT_IMPLEMENTED } else { INVALID_SHADER }, error)
    }
}

fn required<T>(pointer: Option<T>) -> Outcome<T> {
    pointer.ok_or_else(|| Failure::argument("a required pointer is null"))
}

/// Runs the body of an exported function. `describe` words a failure for `messages`.
unsafe fn answer_with(
    messages: *mut *mut c_char,
    describe: impl FnOnce(&str) -> Option<String>,
    work: impl FnOnce() -> Outcome,
) -> c_int {
    if !messages.is_null() {
        messages.write(std::ptr::null_mut());
    }
    let outcome = super::contain(work).unwrap_or_else(|panic| Err(Failure::new(ERROR, panic)));
    let Err(Failure { code, message }) = outcome else { return OK };
    if let Some(text) = describe(&message).filter(|_| !messages.is_null()) {
        // Warnings may have come first.
        memory::free(messages.replace(memory::string(&text)));
    }
    code
}

unsafe fn answer(messages: *mut *mut c_char, work: impl FnOnce() -> Outcome) -> c_int {
    answer_with(messages, |message| Some(format!("{message}\n")), work)
}

/// With an older original, that one's version: all but DXBC depends on it.
#[unsafe(no_mangle)]
extern "C" fn dxspv_vkd3d_get_version(
    major: Option<&mut u32>,
    minor: Option<&mut u32>,
) -> *const c_char {
    const OWN: &str = concat!("vkd3d-shader 2.0 (dxspv ", env!("CARGO_PKG_VERSION"), ")\0");
    let (version, text) = original::library()
        .map_or((VERSION, OWN.as_bytes()), |original| (original.version, &original.version_text));
    major.into_iter().for_each(|major| *major = version[0]);
    minor.into_iter().for_each(|minor| *minor = version[1]);
    text.as_ptr().cast()
}

unsafe fn type_list(types: &'static [u32], count: *mut u32) -> *const u32 {
    if !count.is_null() {
        count.write(types.len() as u32);
    }
    if types.is_empty() { std::ptr::null() } else { types.as_ptr() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_get_supported_source_types(count: *mut u32) -> *const u32 {
    match original::library() {
        Ok(original) => (original.source_types)(count),
        Err(_) => type_list(&[SOURCE_DXBC], count),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_get_supported_target_types(
    source: u32,
    count: *mut u32,
) -> *const u32 {
    match original::library() {
        Ok(original) if source != SOURCE_DXBC || original.writes_listings() => {
            (original.target_types)(source, count)
        }
        _ if source == SOURCE_DXBC => {
            type_list(&[TARGET_SPIRV, TARGET_SPIRV_TEXT, TARGET_LISTING], count)
        }
        _ => type_list(&[], count),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_messages(messages: *mut c_char) {
    memory::free(messages);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_shader_code(code: Option<&Code>) {
    code.into_iter().for_each(|code| memory::free(code.bytes));
}
