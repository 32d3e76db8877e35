//! The keys that `dxspv reflect --json` has besides those of a [`Reflection`].

use std::collections::BTreeMap;

use serde::Serialize;

use super::ReflectionFile;
use super::class_linkage::LinkageRecord;
use crate::interface::{ClassLinkage, ConstantBuffer, Member, Reflection, Statistic};

#[derive(Serialize)]
struct File<'a> {
    #[serde(flatten)]
    reflection: ReflectionFile,
    constant_buffers: Vec<BufferRecord<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    statistics: BTreeMap<&'static str, u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    class_linkage: Option<LinkageRecord<'a>>,
}

#[derive(Serialize)]
struct BufferRecord<'a> {
    name: &'a str,
    kind: &'static str,
    size: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<String>,
    members: Vec<MemberRecord<'a>>,
}

#[derive(Serialize)]
struct MemberRecord<'a> {
    name: &'a str,
    offset: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u32>,
    r#type: String,
    class: &'static str,
    rows: u16,
    columns: u16,
    elements: u16,
    used: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    default: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<MemberRecord<'a>>,
}

fn member_record(member: &Member) -> MemberRecord<'_> {
    let default = member.default_value.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    MemberRecord {
        name: &member.name,
        offset: member.offset,
        size: member.size,
        r#type: member.type_name().to_string(),
        class: member.class.name(),
        rows: member.rows,
        columns: member.columns,
        elements: member.elements,
        used: member.is_used,
        default: default.collect(),
        members: member.members.iter().map(member_record).collect(),
    }
}

/// [`Reflection::to_json`], with what the HLSL compiler recorded of the shader.
pub fn json_with_layouts(
    reflection: &Reflection,
    buffers: &[ConstantBuffer],
    statistics: &[(Statistic, u32)],
    linkage: &ClassLinkage,
) -> String {
    let buffers = buffers.iter().map(|buffer| BufferRecord {
        name: &buffer.name,
        kind: buffer.kind.name(),
        size: buffer.size,
        source: buffer.register.map(|register| register.to_string()),
        members: buffer.members.iter().map(member_record).collect(),
    });
    let file = File {
        reflection: reflection.into(),
        constant_buffers: buffers.collect(),
        statistics: statistics.iter().map(|&(what, count)| (what.name(), count)).collect(),
        class_linkage: (*linkage != ClassLinkage::default()).then(|| linkage.into()),
    };
    serde_json::to_string_pretty(&file).expect("the structures hold only strings and numbers")
}
