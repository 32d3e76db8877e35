//! `dxspv_root_signature` and `dxspv_layout`.

use std::ffi::{CString, c_char, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;

use super::records::{BindingRecord, PushConstantRecord, SamplerRecord};
use super::{
    Out, Outcome, Status, bytes, create, invalid, lend, lend_text, or_default, required, text,
};
use crate::capi::c_string;
use crate::{Options, RootSignature, RootSignatureVersion};

pub struct Signature {
    pub model: RootSignature,
    bytes: OnceLock<Vec<u8>>,
    text: OnceLock<CString>,
}

impl From<RootSignature> for Signature {
    fn from(model: RootSignature) -> Self {
        Self { model, bytes: OnceLock::new(), text: OnceLock::new() }
    }
}

pub struct Layout {
    bindings: Vec<BindingRecord>,
    push_constants: Vec<PushConstantRecord>,
    /// What the bindings point to.
    _samplers: Vec<SamplerRecord>,
}

fn version(number: u32) -> Outcome<RootSignatureVersion> {
    RootSignatureVersion::from_number(number)
        .ok_or_else(|| invalid(format!("unknown root signature version {number}")))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_decode(
    container: *const c_void,
    size: usize,
    options: Option<&Options>,
    out: Out<Signature>,
) -> Status {
    create(out, || {
        let container = bytes(container, size)?;
        Ok(or_default(options, |options| RootSignature::from_bytes(container, options))?.into())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_parse(
    source: *const c_char,
    define: *const c_char,
    number: u32,
    out: Out<Signature>,
) -> Status {
    create(out, || {
        let (source, version) = (text(source, "text")?, version(number)?);
        let model = match text(define, "define") {
            Ok(name) => RootSignature::from_define(&*source, &name, version),
            Err(_) => RootSignature::from_text(&*source, version),
        };
        Ok(model?.into())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_convert(
    signature: Option<&Signature>,
    number: u32,
    out: Out<Signature>,
) -> Status {
    create(out, || {
        Ok(required(signature, "signature")?.model.clone().convert(version(number)?)?.into())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_bytes(
    signature: Option<&Signature>,
    size: Option<NonNull<usize>>,
) -> *const u8 {
    lend(signature.map(|found| &found.bytes.get_or_init(|| found.model.to_bytes())[..]), size)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_root_signature_text(signature: Option<&Signature>) -> *const c_char {
    lend_text(signature.map(|found| found.text.get_or_init(|| c_string(&found.model.to_string()))))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_layout_create(
    signature: Option<&Signature>,
    options: Option<&Options>,
    out: Out<Layout>,
) -> Status {
    create(out, || {
        let model = &required(signature, "signature")?.model;
        let samplers: Vec<_> =
            model.static_samplers().iter().map(|each| each.vulkan_state().into()).collect();
        let bindings = or_default(options, |options| model.bindings(options));
        Ok(Layout {
            bindings: bindings
                .iter()
                .map(|each| BindingRecord::of_layout(each, &samplers))
                .collect(),
            push_constants: model
                .push_constants()
                .into_iter()
                .map(PushConstantRecord::of_layout)
                .collect(),
            _samplers: samplers,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_layout_binding(
    layout: Option<&Layout>,
    index: usize,
) -> Option<&BindingRecord> {
    layout?.bindings.get(index)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_layout_push_constants(
    layout: Option<&Layout>,
    index: usize,
) -> Option<&PushConstantRecord> {
    layout?.push_constants.get(index)
}
