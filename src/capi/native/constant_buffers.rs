//! `dxspv_constant_buffers`, and a shader's statistics.

use std::collections::VecDeque;
use std::ffi::{CString, c_char, c_void};
use std::ptr::null;

use super::numbers::NONE;
use super::records::RegisterRecord;
use super::{Status, create, required, text};
use crate::capi::c_string;
use crate::{ConstantBuffer, Member, Shader, Statistic};

/// A constant buffer, a texture buffer, or the element of a structured buffer.
#[repr(C)]
pub struct ConstantBufferRecord {
    name: *const c_char,
    /// A D3D_CBUFFER_TYPE.
    kind: u32,
    size: u32,
    /// Whether a resource has the same name. `bound_at` is then its register.
    is_bound: bool,
    bound_at: RegisterRecord,
    /// Its variables are this many from this index of dxspv_constant_buffers_member.
    first_member: usize,
    member_count: usize,
}

/// A variable of a buffer, or a member of a structure.
#[repr(C)]
pub struct MemberRecord {
    name: *const c_char,
    /// As "float4x4", or the name of a structure.
    type_name: *const c_char,
    /// In bytes, from the start of its buffer or structure.
    offset: u32,
    /// `DXSPV_NONE` for a member of a structure.
    size: u32,
    /// A D3D_SHADER_VARIABLE_CLASS.
    variable_class: u32,
    /// A D3D_SHADER_VARIABLE_TYPE.
    base_type: u32,
    rows: u32,
    columns: u32,
    /// 0 is no array.
    elements: u32,
    is_used: bool,
    /// `size` bytes, or NULL.
    default_value: *const c_void,
    /// A structure's members, as in dxspv_constant_buffer.
    first_member: usize,
    member_count: usize,
}

#[derive(Default)]
pub struct ConstantBuffers {
    buffers: Vec<ConstantBufferRecord>,
    members: Vec<MemberRecord>,
    /// What the records point to.
    names: Vec<CString>,
    _layouts: Vec<ConstantBuffer>,
}

impl ConstantBuffers {
    fn new(layouts: Vec<ConstantBuffer>) -> Self {
        let (mut all, mut waiting) = (Self::default(), VecDeque::<&Member>::new());
        for buffer in &layouts {
            let record = ConstantBufferRecord {
                name: all.keep(buffer.name()),
                kind: buffer.kind() as u32,
                size: buffer.size(),
                is_bound: buffer.register().is_some(),
                bound_at: buffer.register().map(Into::into).unwrap_or_default(),
                first_member: waiting.len(),
                member_count: buffer.members().len(),
            };
            all.buffers.push(record);
            waiting.extend(buffer.members());
        }
        // Going level by level keeps the members of each structure together.
        while let Some(member) = waiting.pop_front() {
            let default_value = Some(member.default_value()).filter(|bytes| !bytes.is_empty());
            let record = MemberRecord {
                name: all.keep(member.name()),
                type_name: all.keep(&member.type_name().to_string()),
                offset: member.offset(),
                size: member.size().unwrap_or(NONE),
                variable_class: member.class() as u32,
                base_type: member.base_type().into(),
                rows: member.rows().into(),
                columns: member.columns().into(),
                elements: member.elements().into(),
                is_used: member.is_used(),
                default_value: default_value.map_or(null(), |it| it.as_ptr().cast()),
                first_member: all.members.len() + 1 + waiting.len(),
                member_count: member.members().len(),
            };
            all.members.push(record);
            waiting.extend(member.members());
        }
        Self { _layouts: layouts, ..all }
    }

    fn keep(&mut self, name: &str) -> *const c_char {
        self.names.push(c_string(name));
        self.names[self.names.len() - 1].as_ptr()
    }
}

/// The layouts that the HLSL compiler recorded, as D3DReflect gives them. A shader whose reflection
/// data was stripped has none. The result doesn't need the shader any more.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_constant_buffers_create(
    shader: Option<&Shader>,
    buffers: *mut *mut ConstantBuffers,
) -> Status {
    create(buffers, || Ok(ConstantBuffers::new(required(shader, "shader")?.constant_buffers()?)))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_constant_buffers_destroy(buffers: Option<Box<ConstantBuffers>>) {
    drop(buffers);
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_constant_buffers_buffer(
    buffers: Option<&ConstantBuffers>,
    index: usize,
) -> Option<&ConstantBufferRecord> {
    buffers?.buffers.get(index)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_constant_buffers_member(
    buffers: Option<&ConstantBuffers>,
    index: usize,
) -> Option<&MemberRecord> {
    buffers?.members.get(index)
}

/// One of the HLSL compiler's counts, by its key in `dxspv reflect --json`, such as "instructions".
/// `DXSPV_NONE` if the shader doesn't have it.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_statistic(shader: Option<&Shader>, name: *const c_char) -> u32 {
    let count = || {
        let wanted: Statistic = text(name, "name").ok()?.to_str().ok()?.parse().ok()?;
        shader?.statistics().find(|(what, _)| *what == wanted)
    };
    count().map_or(NONE, |(_, count)| count)
}
