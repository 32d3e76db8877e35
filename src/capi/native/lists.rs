//! The names that a host may ask its device about. They lie in static memory, not on the heap,
//! which unloading the library would leave behind.

use std::ffi::c_char;
use std::sync::OnceLock;

use crate::{Feature, Limit, Target, Workaround};

type Name = [u8; 64];

/// The name with this index in `all`, unless it has none.
fn name_in<T: Copy, const N: usize>(
    names: &'static OnceLock<[Name; N]>,
    all: &[T],
    name: fn(T) -> Option<&'static str>,
    index: usize,
) -> *const c_char {
    let padded = |at: usize| {
        let text = name(all[at]).unwrap_or_default().as_bytes();
        debug_assert!(text.len() < size_of::<Name>());
        let mut padded = [0; _];
        padded[..size_of::<Name>() - 1].iter_mut().zip(text).for_each(|(to, &from)| *to = from);
        padded
    };
    let found = names.get_or_init(|| std::array::from_fn(padded)).get(index);
    found.filter(|name| name[0] != 0).map_or(std::ptr::null(), |name| name.as_ptr().cast())
}

/// Every feature that a module can need, by its name in Vulkan.
#[unsafe(no_mangle)]
extern "C" fn dxspv_feature_name(index: usize) -> *const c_char {
    static NAMES: OnceLock<[Name; Feature::ALL.len()]> = OnceLock::new();
    name_in(&NAMES, Feature::ALL, |feature| Some(feature.name()), index)
}

/// The device extension that brings that feature to Vulkan 1.`minor`, or NULL if it needs none.
#[unsafe(no_mangle)]
extern "C" fn dxspv_feature_extension(index: usize, minor: u32) -> *const c_char {
    static NAMES: OnceLock<[Name; Feature::ALL.len()]> = OnceLock::new();
    let target = Target::from_number(minor).unwrap_or(Target::Vulkan1_4);
    match Feature::ALL.get(index).and_then(|feature| feature.extension(target)) {
        Some(_) => name_in(&NAMES, Feature::ALL, |it| it.extension(Target::Vulkan1_0), index),
        None => std::ptr::null(),
    }
}

/// Every limit that dxspv checks, by its name in Vulkan.
#[unsafe(no_mangle)]
extern "C" fn dxspv_limit_name(index: usize) -> *const c_char {
    static NAMES: OnceLock<[Name; Limit::ALL.len()]> = OnceLock::new();
    name_in(&NAMES, Limit::ALL, |limit| Some(limit.name()), index)
}

/// Every workaround. docs/support.md says what each does.
#[unsafe(no_mangle)]
extern "C" fn dxspv_workaround_name(index: usize) -> *const c_char {
    static NAMES: OnceLock<[Name; Workaround::ALL.len()]> = OnceLock::new();
    name_in(&NAMES, Workaround::ALL, |workaround| Some(workaround.name()), index)
}
