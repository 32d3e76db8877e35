//! Results in the memory of the caller's `malloc`. vkd3d wraps some in blobs that it releases with
//! `free`.

use std::ffi::c_char;

use super::abi::{Code, List, OUT_OF_MEMORY};
use super::platform::heap;
use super::{Failure, Outcome};
use crate::spv::Builder;

/// Room for `count` items and `extra` bytes after them.
pub fn allocate<T>(count: usize, extra: usize) -> Outcome<*mut T> {
    let bytes = size_of::<T>().saturating_mul(count).saturating_add(extra).max(1);
    // SAFETY: `malloc` takes any size.
    let pointer = unsafe { (heap().malloc)(bytes) };
    if pointer.is_null() {
        return Err(Failure::new(OUT_OF_MEMORY, "out of memory"));
    }
    Ok(pointer.cast())
}

pub unsafe fn free<T>(pointer: *const T) {
    (heap().free)(pointer.cast_mut().cast());
}

pub fn list<T: Copy>(items: &[T]) -> Outcome<List<T>> {
    if items.is_empty() {
        return Ok(List::EMPTY);
    }
    let copy = allocate::<T>(items.len(), 0)?;
    // SAFETY: `copy` is fresh, and has room for the items.
    unsafe { copy.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    Ok(List { items: copy, count: items.len() as u32 })
}

/// Frees a list, and leaves it empty.
pub unsafe fn release<T>(list: &mut List<T>) {
    free(std::mem::replace(list, List::EMPTY).items);
}

pub fn code<T: Copy>(items: &[T]) -> Outcome<Code> {
    Ok(Code { bytes: list(items)?.items.cast(), size: size_of_val(items) })
}

/// Bytes with a final zero that their size leaves out.
pub fn text(bytes: &[u8]) -> Outcome<Code> {
    let copy = allocate::<u8>(bytes.len(), 1)?;
    // SAFETY: `copy` is fresh, and has room for the bytes and the zero.
    unsafe {
        copy.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        copy.add(bytes.len()).write(0);
    }
    Ok(Code { bytes: copy, size: bytes.len() })
}

/// A finished module, copied straight from its builder.
pub fn module(builder: &Builder) -> Outcome<Code> {
    let (count, mut written) = (builder.word_count(), 0);
    let words = allocate::<u32>(count, 0)?;
    builder.for_each_part(|part| {
        assert!(part.len() <= count - written, "the parts outgrow the module");
        // SAFETY: `words` is fresh, and the part was just seen to fit.
        unsafe { words.add(written).copy_from_nonoverlapping(part.as_ptr(), part.len()) };
        written += part.len();
    });
    Ok(Code { bytes: words.cast_const().cast(), size: 4 * written })
}

/// A C string, or null if there is no memory for it.
pub fn string(text: &str) -> *mut c_char {
    let copy = list(crate::capi::c_string(text).as_bytes_with_nul());
    copy.map_or(std::ptr::null_mut(), |copy| copy.items.cast_mut().cast())
}
