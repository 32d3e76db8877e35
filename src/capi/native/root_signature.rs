//! `dxspv_root_signature` and `dxspv_layout`.

use std::ffi::{CString, c_char, c_void};
use std::ptr::NonNull;

use super::records::{BindingRecord, PushConstantBlockRecord, PushConstantRecord, SamplerRecord};
use super::{
    Lazy, Outcome, Status, container, create, lend, lend_text, numbered, or_default, required,
};
use crate::capi::c_string;
use crate::{Options, RootSignature, RootSignatureVersion};

pub struct Signature {
    pub model: RootSignature,
    bytes: Lazy<Vec<u8>>,
    text: Lazy<CString>,
}

impl From<RootSignature> for Signature {
    fn from(model: RootSignature) -> Self {
        Self { model, bytes: Lazy::new(), text: Lazy::new() }
    }
}

pub struct Layout {
    bindings: Vec<BindingRecord>,
    push_constants: Vec<PushConstantRecord>,
    push_constant_block: Option<PushConstantBlockRecord>,
    /// What the bindings point to.
    _samplers: Vec<SamplerRecord>,
}

fn known_version(number: u32) -> Outcome<RootSignatureVersion> {
    numbered("root signature version", number, RootSignatureVersion::from_number)
}

/// From a serialized root signature, or from a shader that holds one.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_decode(
    bytes: *const c_void,
    size: usize,
    options: Option<&Options>,
    signature: *mut *mut Signature,
) -> Status {
    create(signature, || {
        let container = container(bytes, size)?;
        Ok(or_default(options, |options| RootSignature::from_bytes(container, options))?.into())
    })
}

/// From HLSL's text. `define` names a macro in an HLSL file, or is NULL.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_parse(
    text: *const c_char,
    define: *const c_char,
    version: u32,
    signature: *mut *mut Signature,
) -> Status {
    create(signature, || {
        let (text, version) = (super::text(text, "text")?.to_bytes(), known_version(version)?);
        let model = match super::text(define, "define") {
            Ok(name) => RootSignature::from_define(text, &name.to_string_lossy(), version),
            Err(_) => RootSignature::from_text(text, version),
        };
        Ok(model?.into())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_convert(
    signature: Option<&Signature>,
    version: u32,
    converted: *mut *mut Signature,
) -> Status {
    create(converted, || {
        Ok(required(signature, "signature")?.model.clone().convert(known_version(version)?)?.into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_root_signature_destroy(signature: Option<Box<Signature>>) {
    drop(signature);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_root_signature_bytes(
    signature: Option<&Signature>,
    size: Option<NonNull<usize>>,
) -> *const c_void {
    let bytes = signature.and_then(|it| it.bytes.get(|| it.model.to_bytes()));
    lend(bytes.map(Vec::as_slice), size).cast()
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_root_signature_text(signature: Option<&Signature>) -> *const c_char {
    lend_text(signature.and_then(|it| it.text.get(|| c_string(&it.model.to_string()))))
}

/// The pipeline layout for shaders that are translated with this signature and these options.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_layout_create(
    signature: Option<&Signature>,
    options: Option<&Options>,
    layout: *mut *mut Layout,
) -> Status {
    create(layout, || {
        let model = &required(signature, "signature")?.model;
        let samplers: Vec<_> =
            model.static_samplers().iter().map(|each| each.vulkan_state().into()).collect();
        let bindings = or_default(options, |options| model.bindings(options));
        let block = or_default(options, |options| model.push_constant_block(options));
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
            push_constant_block: block.map(Into::into),
            _samplers: samplers,
        })
    })
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_layout_destroy(layout: Option<Box<Layout>>) {
    drop(layout);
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

/// NULL if no stage sees any push constant.
#[unsafe(no_mangle)]
extern "C" fn dxspv_layout_push_constant_block(
    layout: Option<&Layout>,
) -> Option<&PushConstantBlockRecord> {
    layout?.push_constant_block.as_ref()
}
