//! What the HLSL source calls each vector of a constant buffer, for debug names.

use std::collections::HashMap;

use crate::interface::{ConstantBufferKind, Member, Register, VECTOR_BYTES};
use crate::shader::Shader;

/// Each load carries its name, so a longer one is cut off.
const LONGEST_NAME: usize = 200;

/// A member, by the vectors that it lies in.
struct Span {
    name: String,
    /// From the start of its buffer or structure.
    first: u32,
    per_element: u32,
    /// 0 is no array.
    elements: u32,
    /// Sorted.
    members: Vec<Span>,
}

#[derive(Default)]
pub struct ConstantNames(HashMap<Register, Vec<Span>>);

impl ConstantNames {
    /// Damaged layouts give no names.
    pub fn of(shader: &Shader) -> Self {
        let buffers = shader.constant_buffers().unwrap_or_default();
        let buffers = buffers.iter().filter(|buffer| buffer.kind == ConstantBufferKind::Constants);
        Self(buffers.filter_map(|it| Some((it.register?, spans(&it.members)))).collect())
    }

    /// As `world[2]`, `lights[1].color` or, where members share the vector, `time,scale`. If the
    /// index is only known to start from `vector`, the name has no subscripts.
    pub fn find(&self, buffer: Register, vector: u32, is_exact: bool) -> Option<String> {
        let mut names = Vec::new();
        collect(self.0.get(&buffer)?, vector, is_exact, "", &mut names);
        Some(names.join(",").chars().take(LONGEST_NAME).collect()).filter(|_| !names.is_empty())
    }
}

fn spans(members: &[Member]) -> Vec<Span> {
    let span = |member: &Member| Span {
        name: member.name.chars().take(LONGEST_NAME).collect(),
        first: member.offset / VECTOR_BYTES,
        per_element: member.vectors_per_element(),
        elements: member.elements.into(),
        members: spans(&member.members),
    };
    let mut members: Vec<_> = members.iter().filter(|member| member.is_used).collect();
    members.sort_by_key(|member| member.offset);
    members.into_iter().map(span).collect()
}

fn collect(spans: &[Span], vector: u32, is_exact: bool, prefix: &str, names: &mut Vec<String>) {
    // At most four members have a part in a vector.
    let end = spans.partition_point(|span| span.first <= vector);
    let mut has_descended = false;
    for span in &spans[end.saturating_sub(4)..end] {
        let within = vector - span.first;
        let (element, row) = (within / span.per_element, within % span.per_element);
        if element >= span.elements.max(1) {
            continue;
        }
        let subscript =
            |index, applies| if applies && is_exact { format!("[{index}]") } else { "".into() };
        let name = format!("{prefix}{}{}", span.name, subscript(element, span.elements > 1));
        if span.members.is_empty() {
            names.push(name + &subscript(row, span.per_element > 1));
        } else if !std::mem::replace(&mut has_descended, true) {
            // Each structure starts a vector, so only one can be here.
            collect(&span.members, row, is_exact, &(name + "."), names);
        }
    }
}
