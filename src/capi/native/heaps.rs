//! The options for hosts that keep descriptors in heaps. docs/binding-models.md explains them.

use super::inputs::HostValueRecord;
use super::numbers::NONE;
use super::options::change;
use super::root_signature::Signature;
use super::{Status, required};
use crate::{HeapLayout, Options};

/// Tables become offsets into heaps, and root descriptors device addresses.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_root_signature_in_heaps(
    options: Option<&mut Options>,
    signature: Option<&Signature>,
    mutable_descriptors: bool,
    offset_table: bool,
) -> Status {
    let heaps = HeapLayout::new()
        .with_mutable_descriptors(mutable_descriptors)
        .with_offset_table(offset_table);
    let signature = || Ok(&required(signature, "signature")?.model);
    change(options, signature, |options, it| options.with_root_signature_in_heaps(it, heaps))
}

/// The byte of the push constants where that call puts a root parameter. For the number of
/// parameters it is where they end, and past that `DXSPV_NONE`.
#[unsafe(no_mangle)]
extern "C" fn dxspv_root_signature_argument_offset(
    signature: Option<&Signature>,
    parameter: usize,
) -> u32 {
    signature.and_then(|it| it.model.argument_offsets().get(parameter).copied()).unwrap_or(NONE)
}

/// An index past its heap becomes the heap's size, where the host keeps a null descriptor.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_heap_sizes(
    options: Option<&mut Options>,
    resources: HostValueRecord,
    samplers: HostValueRecord,
) -> Status {
    let sizes = || Ok((resources.value()?, samplers.value()?));
    change(options, sizes, |options, sizes| options.with_heap_sizes(sizes.0, sizes.1))
}

/// All that would be push constants is in this uniform buffer, at the same offsets.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_pushed_buffer(
    options: Option<&mut Options>,
    set: u32,
    binding: u32,
) -> Status {
    change(options, || Ok(()), |options, ()| options.with_pushed_buffer(set, binding))
}

/// Makes constant buffers storage buffers.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_storage_constant_buffers(
    options: Option<&mut Options>,
    storage: bool,
) -> Status {
    change(options, || Ok(storage), Options::with_storage_constant_buffers)
}
