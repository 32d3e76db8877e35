//! `dxspv_class_linkage`.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{NonNull, null};

use super::inputs::InstanceRecord;
use super::numbers::NONE;
use super::{Outcome, Status, container, create, required, run, text};
use crate::capi::c_string;
use crate::{ClassInstance, ClassLinkage, Error};

/// A class, with the vectors of a constant buffer and the slots that each of its instances takes.
#[repr(C)]
pub struct ClassRecord {
    name: *const c_char,
    vectors: u32,
    textures: u32,
    samplers: u32,
}

/// An instance that the source declares, or an array of them. A place that it lacks is `DXSPV_NONE`.
#[repr(C)]
pub struct ClassVariableRecord {
    name: *const c_char,
    /// For dxspv_class_linkage_class.
    class_index: usize,
    elements: u32,
    constant_buffer: u32,
    /// In vectors.
    offset: u32,
    first_texture: u32,
    first_sampler: u32,
}

/// A variable of an interface type. An array takes one slot for each element.
#[repr(C)]
pub struct InterfaceRecord {
    /// NULL if the shader's reflection data was stripped.
    name: *const c_char,
    first_slot: u32,
    slot_count: u32,
}

pub struct Linkage {
    whole: ClassLinkage,
    classes: Vec<ClassRecord>,
    variables: Vec<ClassVariableRecord>,
    interfaces: Vec<InterfaceRecord>,
    /// What the records point to.
    _names: Vec<CString>,
}

impl Linkage {
    fn new(whole: ClassLinkage) -> Self {
        let mut names = Vec::new();
        let mut keep = |name: &str| {
            names.push(c_string(name));
            names[names.len() - 1].as_ptr()
        };
        let classes = Vec::from_iter(whole.classes.iter().map(|it| ClassRecord {
            name: keep(&it.name),
            vectors: it.vectors,
            textures: it.textures,
            samplers: it.samplers,
        }));
        let variables = Vec::from_iter(whole.variables.iter().map(|it| ClassVariableRecord {
            name: keep(&it.name),
            class_index: it.class,
            elements: it.elements,
            constant_buffer: it.constant_buffer.unwrap_or(NONE),
            offset: it.offset.unwrap_or(NONE),
            first_texture: it.first_texture.unwrap_or(NONE),
            first_sampler: it.first_sampler.unwrap_or(NONE),
        }));
        let interfaces = Vec::from_iter(whole.interfaces.iter().map(|it| InterfaceRecord {
            name: it.name().map_or(null(), &mut keep),
            first_slot: it.slots.start,
            slot_count: it.slots.end - it.slots.start,
        }));
        Self { whole, classes, variables, interfaces, _names: names }
    }
}

/// A shader's classes, instances and interfaces, for ID3D11ClassLinkage. Most shaders have none.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_class_linkage_decode(
    dxbc: *const c_void,
    size: usize,
    linkage: *mut *mut Linkage,
) -> Status {
    create(linkage, || Ok(Linkage::new(ClassLinkage::decode(container(dxbc, size)?)?)))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_class_linkage_destroy(linkage: Option<Box<Linkage>>) {
    drop(linkage);
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_class_linkage_class(
    linkage: Option<&Linkage>,
    index: usize,
) -> Option<&ClassRecord> {
    linkage?.classes.get(index)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_class_linkage_variable(
    linkage: Option<&Linkage>,
    index: usize,
) -> Option<&ClassVariableRecord> {
    linkage?.variables.get(index)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_class_linkage_interface(
    linkage: Option<&Linkage>,
    index: usize,
) -> Option<&InterfaceRecord> {
    linkage?.interfaces.get(index)
}

unsafe fn find(
    linkage: Option<&Linkage>,
    name: *const c_char,
    out: *mut InstanceRecord,
    look_up: impl FnOnce(&ClassLinkage, &str) -> Result<ClassInstance, Error>,
) -> Outcome {
    let out = required(NonNull::new(out), "instance")?;
    let name = text(name, "the name")?.to_string_lossy();
    out.write(look_up(&required(linkage, "linkage")?.whole, &name)?.into());
    Ok(())
}

/// What an interface slot takes for the result of GetClassInstance. It fails if the shader has no such
/// instance, or its class doesn't fit the slot.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_class_linkage_instance_named(
    linkage: Option<&Linkage>,
    slot: u32,
    name: *const c_char,
    element: u32,
    instance: *mut InstanceRecord,
) -> Status {
    run(|| find(linkage, name, instance, |it, name| it.instance_named(slot, name, element)))
}

/// The same for CreateClassInstance. It sets the function table, and zeros for the caller to replace.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_class_linkage_instance_of_class(
    linkage: Option<&Linkage>,
    slot: u32,
    class_name: *const c_char,
    instance: *mut InstanceRecord,
) -> Status {
    run(|| find(linkage, class_name, instance, |it, name| it.instance_of_class(slot, name)))
}
