//! Root signatures as C structures, in versions 1.0 and 1.1.

use std::ffi::{c_char, c_int};
use std::ptr::{NonNull, null, null_mut};

use super::abi::*;
use super::{Failure, Outcome, answer, container, memory, required};
use crate::capi::array;
use crate::root_signature::descriptor_flags::DATA_VOLATILE;
use crate::{
    DescriptorRange, Error, Register, RegisterClass, RootContent, RootParameter, RootSignature,
    RootSignatureVersion, StaticSampler, Visibility,
};

const TABLE: u32 = 0;
const CONSTANTS: u32 = 1;

const EMPTY: VersionedRoot = VersionedRoot {
    version: 0,
    description: RootDescription {
        parameter_count: 0,
        parameters: null(),
        sampler_count: 0,
        samplers: null(),
        flags: 0,
    },
};

fn version(number: u32) -> Outcome<RootSignatureVersion> {
    RootSignatureVersion::from_number(number)
        .filter(|&version| version <= RootSignatureVersion::V1_1)
        .ok_or_else(|| Failure::argument(format!("unknown root signature version {number}")))
}

unsafe fn import(root: &VersionedRoot) -> Outcome<RootSignature> {
    let (version, description) = (version(root.version)?, &root.description);
    let has_flags = version > RootSignatureVersion::V1_0;
    let slots = array(description.parameters, description.parameter_count as usize).iter();
    let samplers = array(description.samplers, description.sampler_count as usize).iter();
    let samplers =
        samplers.map(|&words| StaticSampler::from_words(words).map_err(Failure::argument));
    let signature = RootSignature {
        version,
        flags: description.flags,
        parameters: slots.map(|slot| import_slot(slot, has_flags)).collect::<Outcome<_>>()?,
        samplers: samplers.collect::<Outcome<_>>()?,
    };
    Ok(signature.convert(version)?)
}

unsafe fn import_slot(slot: &RootSlot, has_flags: bool) -> Outcome<RootParameter> {
    let register = |class| Register::new(class, slot.content.register[1], slot.content.register[0]);
    let content = match (slot.kind, RootContent::descriptor_class(slot.kind)) {
        (TABLE, _) => {
            let (table, width) = (slot.content.table, 5 + usize::from(has_flags));
            let ranges =
                array(table.ranges, table.count as usize * width).chunks(width).map(|words| {
                    let flags = if has_flags { words[4] } else { 0 };
                    DescriptorRange::from_words(
                        std::array::from_fn(|at| words[at]),
                        flags,
                        words[width - 1],
                    )
                });
            RootContent::Table(ranges.collect::<Result<_, _>>().map_err(Failure::argument)?)
        }
        (CONSTANTS, _) => RootContent::Constants {
            register: register(RegisterClass::ConstantBuffer),
            words: slot.content.words[2],
        },
        (_, Some(class)) => RootContent::Descriptor {
            register: register(class),
            flags: if has_flags { slot.content.words[2] } else { 0 },
        },
        (kind, _) => return Err(Failure::argument(format!("unknown root parameter type {kind}"))),
    };
    let visibility = Visibility::from_number(slot.visibility)
        .ok_or_else(|| Failure::argument(format!("unknown visibility {}", slot.visibility)))?;
    Ok(RootParameter { content, visibility })
}

/// The parameters, their ranges and the samplers share one allocation.
fn export(signature: &RootSignature) -> Outcome<VersionedRoot> {
    let has_flags = signature.version > RootSignatureVersion::V1_0;
    let mut words: Vec<u32> =
        signature.samplers.iter().flat_map(|sampler| sampler.to_words()).collect();
    let mut starts = Vec::new();
    for parameter in &signature.parameters {
        starts.push(words.len());
        if let RootContent::Table(ranges) = &parameter.content {
            ranges.iter().for_each(|range| range.write(has_flags, &mut words));
        }
    }
    let slots = memory::allocate::<RootSlot>(starts.len(), size_of_val(&words[..]))?;
    // SAFETY: the allocation has room for a slot for each parameter, and then for the words.
    unsafe {
        let tail = slots.add(starts.len()).cast::<u32>();
        tail.copy_from_nonoverlapping(words.as_ptr(), words.len());
        for (index, RootParameter { content, visibility }) in
            signature.parameters.iter().enumerate()
        {
            let (kind, visibility) = (content.type_number(), *visibility as u32);
            let content = match *content {
                RootContent::Table(ref ranges) => RootSlotContent {
                    table: RootTable {
                        count: ranges.len() as u32,
                        ranges: tail.add(starts[index]),
                    },
                },
                RootContent::Constants { register, words: third }
                | RootContent::Descriptor { register, flags: third } => {
                    RootSlotContent { words: [register.index, register.space, third] }
                }
            };
            slots.add(index).write(RootSlot { kind, content, visibility });
        }
        let description = RootDescription {
            parameter_count: starts.len() as u32,
            parameters: if starts.is_empty() { null() } else { slots },
            sampler_count: signature.samplers.len() as u32,
            samplers: if signature.samplers.is_empty() { null() } else { tail.cast() },
            flags: signature.flags,
        };
        if starts.is_empty() && words.is_empty() {
            memory::free(slots);
        }
        Ok(VersionedRoot { version: signature.version as u32, description })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_root_signature(root: Option<&mut VersionedRoot>) {
    let Some(root) = root else { return };
    let RootDescription { parameters, samplers, .. } = std::mem::replace(root, EMPTY).description;
    // Without parameters, the samplers start the allocation.
    if parameters.is_null() { memory::free(samplers) } else { memory::free(parameters) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_parse_root_signature(
    code: Option<&Code>,
    out: Option<NonNull<VersionedRoot>>,
    messages: *mut *mut c_char,
) -> c_int {
    answer(messages, || {
        let out = required(out)?;
        out.write(EMPTY);
        let container = container::checked(required(code)?.as_slice(), true)?;
        let (signature, _) = RootSignature::read(&container).map_err(Failure::argument)?;
        let version = signature.version.min(RootSignatureVersion::V1_1);
        out.write(export(&signature.convert(version)?)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_serialize_root_signature(
    root: Option<&VersionedRoot>,
    out: Option<NonNull<Code>>,
    messages: *mut *mut c_char,
) -> c_int {
    answer(messages, || {
        let out = required(out)?;
        out.write(Code::EMPTY);
        let signature = import(required(root)?)?;
        signature.check_tables().map_err(|fault| Failure::argument(Error::from(fault)))?;
        out.write(memory::code(&signature.to_bytes())?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_convert_root_signature(
    out: Option<NonNull<VersionedRoot>>,
    number: u32,
    root: Option<&VersionedRoot>,
) -> c_int {
    answer(null_mut(), || {
        let signature = import(required(root)?)?;
        if signature.version == version(number)? {
            return Err(Failure::argument("the root signature already has this version"));
        }
        let mut converted = signature.convert(version(number)?)?;
        // The original calls the data of every range volatile, although samplers have none.
        for parameter in &mut converted.parameters {
            if let RootContent::Table(ranges) = &mut parameter.content {
                ranges.iter_mut().for_each(|range| range.flags |= DATA_VOLATILE);
            }
        }
        required(out)?.write(export(&converted)?);
        Ok(())
    })
}
