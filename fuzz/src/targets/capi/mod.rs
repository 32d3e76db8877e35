//! The functions of `dxspv.h` and of the drop-in, with valid pointers to arbitrary contents.
//!
//! An input is a container and what follows it, which serves both as a text and as settings.

#![allow(unsafe_op_in_unsafe_fn, reason = "every pointer is as the C headers ask")]

mod native;
mod vkd3d;

use std::ffi::{CStr, CString, c_char};
use std::hint::black_box;

use dxspv::unstable::Container;
use dxspv::{RootSignature, RootSignatureVersion};

use super::Target;
use crate::{corpus, mutator};

pub const TARGET: Target =
    Target { mutator: Some(mutator::damage_shader), ..Target::new("capi", run, seeds) };

fn seeds() -> Vec<Vec<u8>> {
    let signatures = corpus::files("tests/capi", "hlsl");
    let binaries = signatures.iter().map(|text| {
        RootSignature::from_define(text, "SIGNATURE", RootSignatureVersion::V1_1)
            .unwrap()
            .to_bytes()
    });
    let texts = [signatures.clone(), corpus::files("tests/stored", "json")].concat();
    let listings = corpus::files("corpus/capi", "asm");
    let shaders = listings.iter().map(|listing| dxspv::assemble(listing).unwrap());
    let with_texts = shaders.flat_map(|it| texts.iter().map(move |text| [&it[..], text].concat()));
    corpus::shaders().into_iter().chain(binaries).chain(with_texts).collect()
}

fn run(input: &[u8]) -> bool {
    let mut input = input.to_vec();
    mutator::sign(&mut input);
    let split = Container::parse(&input).map(|container| input.split_at(container.bytes().len()));
    let (container, rest) = split.unwrap_or((&input, &input));
    let text = CString::new(rest.split(|&byte| byte == 0).next().unwrap_or_default()).unwrap();
    // In an allocation of its own, so that a memory checker sees a read past its end.
    let container = container.to_vec();
    // SAFETY: see the module's comment.
    unsafe { native::run(&container, &text, rest) | vkd3d::run(&container, &text, rest) }
}

/// Reads a text that may be null.
unsafe fn read_text(text: *const c_char) {
    if !text.is_null() {
        black_box(CStr::from_ptr(text).to_string_lossy());
    }
}
