//! The functions of `dxspv.h`. A handle is a `Box`, and a pointer that may be null an `Option`.

mod module;
mod options;
mod records;
mod root_signature;

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{NonNull, null};

use super::{array, c_string, contain};
use crate::{Error, ErrorKind, Options};

#[derive(Clone, Copy)]
#[repr(u32)]
enum Status {
    Ok,
    InvalidArgument,
    InternalError,
    NotDxbc,
    Checksum,
    Malformed,
    Unsupported,
    MissingFeature,
    LimitExceeded,
    InvalidOptions,
}

struct Failure(Status, String);

type Outcome<T = ()> = Result<T, Failure>;

/// Where a new handle goes.
type Out<T> = Option<NonNull<Option<Box<T>>>>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use ErrorKind::*;
        let status = match error.kind() {
            NotDxbc | Dxil | LegacyBytecode | HlslSource => Status::NotDxbc,
            Checksum => Status::Checksum,
            Malformed | Syntax => Status::Malformed,
            NoEntryPoint | Unsupported => Status::Unsupported,
            MissingFeature => Status::MissingFeature,
            LimitExceeded => Status::LimitExceeded,
            InvalidOptions => Status::InvalidOptions,
            Io => Status::InternalError,
        };
        Self(status, error.to_string())
    }
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Runs the body of a function that returns a status.
fn run(work: impl FnOnce() -> Outcome) -> Status {
    let outcome = contain(work).unwrap_or_else(|panic| Err(Failure(Status::InternalError, panic)));
    let Err(Failure(status, message)) = outcome else { return Status::Ok };
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
    status
}

/// Runs the body of a function that makes a handle.
unsafe fn create<T>(out: Out<T>, make: impl FnOnce() -> Outcome<T>) -> Status {
    run(|| {
        let out = required(out, "the pointer for the result")?;
        out.write(None);
        out.write(Some(Box::new(make()?)));
        Ok(())
    })
}

fn invalid(message: String) -> Failure {
    Failure(Status::InvalidArgument, message)
}

fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| invalid(format!("{name} is NULL")))
}

unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<std::borrow::Cow<'a, str>> {
    Ok(CStr::from_ptr(required(pointer.as_ref(), name).map(|_| pointer)?).to_string_lossy())
}

unsafe fn bytes<'a>(pointer: *const c_void, size: usize) -> Outcome<&'a [u8]> {
    required((!pointer.is_null()).then(|| array(pointer.cast(), size)), "the container")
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

/// Declares the functions that destroy handles.
macro_rules! destructors {
    ($($name:ident: $type:ty,)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(_handle: Option<Box<$type>>) {}
    )*};
}

destructors! {
    dxspv_options_destroy: Options,
    dxspv_shader_destroy: crate::Shader,
    dxspv_module_destroy: module::Module,
    dxspv_root_signature_destroy: root_signature::Signature,
    dxspv_layout_destroy: root_signature::Layout,
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}
