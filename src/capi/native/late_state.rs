//! The host's overrides, pass-through shaders, and the UAVs whose writes commute.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::inputs::{ElementRecord, HostValueRecord, values};
use super::module::Module;
use super::options::change;
use super::records::RegisterRecord;
use super::state::signature;
use super::{
    Outcome, Status, container, create, invalid, list, numbered, or_default, required, run,
};
use crate::{CommutingWrite, HostValue, Options, Primitive, Shader};

/// The one way in which a shader changes a UAV. Take any number that you don't know as the first.
#[allow(non_camel_case_types, reason = "these are the names in C")]
#[repr(u32)]
pub enum CommutingNumber {
    DXSPV_COMMUTING_NONE = 0,
    DXSPV_COMMUTING_ADD = 1,
    DXSPV_COMMUTING_AND = 2,
    DXSPV_COMMUTING_OR = 3,
    DXSPV_COMMUTING_XOR = 4,
    DXSPV_COMMUTING_SIGNED_MIN = 5,
    DXSPV_COMMUTING_SIGNED_MAX = 6,
    DXSPV_COMMUTING_UNSIGNED_MIN = 7,
    DXSPV_COMMUTING_UNSIGNED_MAX = 8,
    DXSPV_COMMUTING_STORE = 9,
}

/// Caps a hull shader's tessellation factors at a float, which may be one that the host gives later.
/// NULL removes that cap.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_max_tess_factor_value(
    options: Option<&mut Options>,
    cap: Option<&HostValueRecord>,
) -> Status {
    let check = || cap.map(HostValueRecord::value).transpose();
    change(options, check, Options::with_max_tess_factor_value)
}

/// Four values that hold the rasterizer's sample positions, or NULL for the standard patterns.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_sample_positions(
    options: Option<&mut Options>,
    words: *const HostValueRecord,
) -> Status {
    let check = || words.cast::<[HostValueRecord; 4]>().as_ref().map(values).transpose();
    change(options, check, Options::with_sample_positions)
}

/// Makes the content of those four values. `positions` has x and y for each of up to 16 samples, from
/// -8 to 7, so it may be an array of D3D12_SAMPLE_POSITION.
/// cbindgen:ptrs-as-arrays=[[words; 4]]
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_pack_sample_positions(
    positions: *const i8,
    sample_count: usize,
    words: *mut u32,
) -> Status {
    run(|| {
        let packed =
            HostValue::pack_sample_positions(list(positions.cast(), sample_count, "positions")?);
        let refusal = || invalid("give up to 16 positions, with x and y from -8 to 7".into());
        *required(words.cast::<[u32; 4]>().as_mut(), "words")? = packed.ok_or_else(refusal)?;
        Ok(())
    })
}

fn primitive(number: u32) -> Outcome<Primitive> {
    numbered("primitive", number, Primitive::from_number)
}

/// A geometry shader that only hands on the outputs of a vertex or domain shader, for stream output.
/// The container may hold just the output signature. `input_primitive` is a D3D_PRIMITIVE, but no patch.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_decode_pass_through(
    dxbc: *const c_void,
    size: usize,
    input_primitive: u32,
    options: Option<&Options>,
    shader: *mut *mut Shader,
) -> Status {
    create(shader, || {
        let (dxbc, primitive) = (container(dxbc, size)?, primitive(input_primitive)?);
        or_default(options, |options| Ok(Shader::decode_pass_through(dxbc, primitive, options)?))
    })
}

/// The same for a host that has the outputs as a list.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_create_pass_through(
    elements: *const ElementRecord,
    count: usize,
    input_primitive: u32,
    shader: *mut *mut Shader,
) -> Status {
    create(shader, || {
        Ok(Shader::pass_through(&signature(elements, count)?, primitive(input_primitive)?)?)
    })
}

/// Two shaders need no barrier between them for a UAV if both give the same answer, other than
/// `DXSPV_COMMUTING_NONE`, and their views have the same format. `stored` may be NULL. It gets the bits
/// of a `DXSPV_COMMUTING_STORE`, which must be the same too, and otherwise 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_module_commuting_write(
    module: Option<&Module>,
    uav: RegisterRecord,
    stored: Option<NonNull<u32>>,
) -> CommutingNumber {
    use {CommutingNumber::*, CommutingWrite::*};
    let write = module.and_then(|it| it.reflection.commuting_write(uav.register().ok()?));
    if let Some(stored) = stored {
        stored.write(if let Some(Store(bits)) = write { bits } else { 0 });
    }
    match write {
        None => DXSPV_COMMUTING_NONE,
        Some(Add) => DXSPV_COMMUTING_ADD,
        Some(And) => DXSPV_COMMUTING_AND,
        Some(Or) => DXSPV_COMMUTING_OR,
        Some(Xor) => DXSPV_COMMUTING_XOR,
        Some(SignedMin) => DXSPV_COMMUTING_SIGNED_MIN,
        Some(SignedMax) => DXSPV_COMMUTING_SIGNED_MAX,
        Some(UnsignedMin) => DXSPV_COMMUTING_UNSIGNED_MIN,
        Some(UnsignedMax) => DXSPV_COMMUTING_UNSIGNED_MAX,
        Some(Store(_)) => DXSPV_COMMUTING_STORE,
    }
}
