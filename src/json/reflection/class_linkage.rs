//! The key `class_linkage` of `dxspv reflect --json`.

use serde::Serialize;

use crate::interface::ClassLinkage;

#[derive(Serialize)]
pub struct LinkageRecord<'a> {
    classes: Vec<ClassRecord<'a>>,
    variables: Vec<VariableRecord<'a>>,
    interfaces: Vec<InterfaceRecord<'a>>,
}

#[derive(Serialize)]
struct ClassRecord<'a> {
    name: &'a str,
    vectors: u32,
    textures: u32,
    samplers: u32,
}

#[derive(Serialize)]
struct VariableRecord<'a> {
    name: &'a str,
    class: usize,
    elements: u32,
    constant_buffer: Option<u32>,
    offset: Option<u32>,
    first_texture: Option<u32>,
    first_sampler: Option<u32>,
}

#[derive(Serialize)]
struct InterfaceRecord<'a> {
    name: Option<&'a str>,
    first_slot: u32,
    slots: usize,
    function_tables: Vec<TableRecord>,
}

#[derive(Serialize)]
struct TableRecord {
    class: usize,
    function_table: u32,
}

impl<'a> From<&'a ClassLinkage> for LinkageRecord<'a> {
    fn from(linkage: &'a ClassLinkage) -> Self {
        let classes = linkage.classes.iter().map(|it| ClassRecord {
            name: &it.name,
            vectors: it.vectors,
            textures: it.textures,
            samplers: it.samplers,
        });
        let variables = linkage.variables.iter().map(|it| VariableRecord {
            name: &it.name,
            class: it.class,
            elements: it.elements,
            constant_buffer: it.constant_buffer,
            offset: it.offset,
            first_texture: it.first_texture,
            first_sampler: it.first_sampler,
        });
        let table = |&(class, function_table)| TableRecord { class, function_table };
        let interfaces = linkage.interfaces.iter().map(|it| InterfaceRecord {
            name: it.name(),
            first_slot: it.slots.start,
            slots: it.slots.len(),
            function_tables: it.tables.iter().map(table).collect(),
        });
        Self {
            classes: classes.collect(),
            variables: variables.collect(),
            interfaces: interfaces.collect(),
        }
    }
}
