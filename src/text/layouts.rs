//! The comment that fxc calls "Buffer Definitions".

use super::cursor::Cursor;
use super::signature_row::{escaped_name, parse_name};
use super::{looked_up, put};
use crate::interface::{
    BASE_TYPES, ConstantBuffer, ConstantBufferKind, INTERFACE_POINTER, Member, MemberClass,
    VECTOR_BYTES,
};
use crate::limits;

pub const TITLE: &str = "Buffer Definitions:";
const HEADINGS: &[(ConstantBufferKind, &str)] = &[
    (ConstantBufferKind::Constants, "cbuffer"),
    (ConstantBufferKind::TextureBuffer, "tbuffer"),
    (ConstantBufferKind::Interfaces, "interfaces"),
    (ConstantBufferKind::Structure, "Resource bind info for"),
];
/// The column of a member's comment, after the line's own `// `.
const DECLARATION_WIDTH: usize = 37;

pub fn print(out: &mut String, buffers: &[ConstantBuffer]) {
    if buffers.is_empty() {
        return;
    }
    put!(out, "//\n// {TITLE} \n//\n");
    for buffer in buffers {
        let (heading, name) =
            (HEADINGS[buffer.kind as usize].1, escaped_name(&buffer.name, b"[]:"));
        put!(out, "// {heading} {name}\n// {{\n//\n");
        print_members(out, &buffer.members, 0, 2);
        *out += "//\n// }\n//\n";
    }
}

/// fxc counts all offsets from the buffer's start.
fn print_members(out: &mut String, members: &[Member], start: u32, indent: usize) {
    let margin = " ".repeat(indent);
    for (index, member) in members.iter().enumerate() {
        let offset = start.wrapping_add(member.offset);
        let named = |word: &str| match &member.declared_type {
            Some(name) => format!("{word} {}", escaped_name(name, b"<>:")),
            None => word.to_owned(),
        };
        let before_name = match member.class {
            _ if member.is_structure() => {
                if index > 0 {
                    put!(out, "// {margin}\n");
                }
                put!(out, "// {margin}{}\n// {margin}{{\n// {margin}    \n", named("struct"));
                print_members(out, &member.members, offset, indent + 4);
                *out += "//\n";
                "}".to_owned()
            }
            MemberClass::Interface => named("interface"),
            MemberClass::RowMajorMatrix => format!("row_major {}", member.type_name()),
            _ => member.type_name().to_string(),
        };
        // fxc shows no array of one element.
        let length =
            if member.elements <= 1 { "".into() } else { format!("[{}]", member.elements) };
        let name = escaped_name(&member.name, b":");
        let declaration = format!("{margin}{before_name} {name}{length};");
        put!(out, "// {declaration:DECLARATION_WIDTH$}// Offset: {offset:4}");
        if let Some(size) = member.size {
            put!(out, " Size: {size:5}{}", if member.is_used { "" } else { " [unused]" });
        }
        out.push('\n');
        for (row, words) in member.default_value.as_chunks().0.chunks(4).enumerate() {
            put!(out, "//      {} ", if row == 0 { '=' } else { ' ' });
            words.iter().for_each(|&word| put!(out, "{:#010x} ", u32::from_le_bytes(word)));
            out.push('\n');
        }
    }
}

/// Reads the comment line by line. Layouts don't change what a shader does, so a buffer with a
/// line of an unknown form is left out.
#[derive(Default)]
pub struct LayoutReader {
    pub buffers: Vec<ConstantBuffer>,
    open: Option<ConstantBuffer>,
    /// The structures that are open, the outermost first.
    structures: Vec<Member>,
}

impl LayoutReader {
    pub fn read_line(&mut self, line: &str) {
        let line = line.trim();
        let heading = line.rsplit_once(' ').and_then(|(heading, name)| {
            Some((looked_up(HEADINGS, heading.trim_end())?, name_in(name)?))
        });
        if let Some((kind, name)) = heading {
            let members = Vec::new();
            self.open = Some(ConstantBuffer { name, kind, size: 0, register: None, members });
            self.structures.clear();
        } else if self.in_buffer(line).is_none() {
            self.open = None;
        }
    }

    fn in_buffer(&mut self, line: &str) -> Option<()> {
        let buffer = self.open.as_mut()?;
        if let Some((declaration, place)) = line.split_once(';') {
            return self.member(declaration, place);
        }
        let mut words = line.split_whitespace();
        match words.next() {
            None | Some("{") => {}
            Some("}") => self.close_buffer()?,
            Some("struct") if self.structures.len() < limits::STRUCTURE_DEPTH as usize => {
                let declared_type = words.next().and_then(name_in);
                self.structures.push(Member { declared_type, ..of_class(MemberClass::Struct) });
            }
            Some(_) => {
                let value = &mut buffer.members.last_mut()?.default_value;
                for word in line.trim_start_matches('=').split_whitespace() {
                    let word = u32::from_str_radix(word.strip_prefix("0x")?, 16).ok()?;
                    value.extend(word.to_le_bytes());
                }
            }
        }
        Some(())
    }

    fn close_buffer(&mut self) -> Option<()> {
        let mut buffer = self.open.take().filter(|_| self.structures.is_empty())?;
        for member in &mut buffer.members {
            let size = member.size?;
            if member.default_value.len() != size as usize {
                member.default_value.clear();
            }
            // An interface that is not used has no slot, and -1 for its offset.
            buffer.size = buffer.size.max(member.offset.checked_add(size).unwrap_or(0));
        }
        if buffer.kind != ConstantBufferKind::Structure {
            buffer.size = buffer.size.checked_next_multiple_of(VECTOR_BYTES)?;
        }
        self.buffers.push(buffer);
        Some(())
    }

    fn member(&mut self, declaration: &str, place: &str) -> Option<()> {
        let (before_name, declarator) = declaration.rsplit_once(' ')?;
        let mut member = match before_name.split_whitespace().take(3).collect::<Vec<_>>()[..] {
            ["}"] => self.structures.pop()?,
            ["interface", ref name @ ..] => Member {
                declared_type: name.first().and_then(|name| name_in(name)),
                base_type: INTERFACE_POINTER,
                ..of_class(MemberClass::Interface)
            },
            ["row_major", name] => Member { class: MemberClass::RowMajorMatrix, ..of_type(name)? },
            [name] => of_type(name)?,
            _ => return None,
        };
        let (name, length) = declarator.split_once('[').unwrap_or((declarator, "0]"));
        (member.name, member.elements) = (name_in(name)?, length.strip_suffix(']')?.parse().ok()?);
        let number_after = |label| place.split_once(label)?.1.split_whitespace().next();
        member.offset = number_after("Offset:").and_then(offset_in)?;
        member.is_used = !place.contains("[unused]");
        if member.is_structure() {
            for field in &mut member.members {
                field.offset = field.offset.wrapping_sub(member.offset);
                let components = field.rows.saturating_mul(field.columns);
                let components = components.saturating_mul(field.elements.max(1));
                member.columns = member.columns.saturating_add(components);
            }
        }
        match self.structures.last_mut() {
            Some(outer) if outer.members.len() == usize::from(u16::MAX) => return None,
            Some(outer) => outer.members.push(member),
            None => {
                member.size = number_after("Size:").and_then(offset_in);
                self.open.as_mut()?.members.push(member);
            }
        }
        Some(())
    }
}

fn offset_in(word: &str) -> Option<u32> {
    if word == "N/A" { Some(u32::MAX) } else { word.parse().ok() }
}

fn name_in(word: &str) -> Option<String> {
    parse_name(&mut Cursor::new(word)).ok().map(Into::into)
}

fn of_class(class: MemberClass) -> Member {
    Member {
        name: String::new(),
        offset: 0,
        size: None,
        is_used: true,
        default_value: Vec::new(),
        class,
        base_type: 0,
        rows: 1,
        columns: 0,
        elements: 0,
        declared_type: None,
        members: Vec::new(),
    }
}

/// From a name such as `float4x3`.
fn of_type(name: &str) -> Option<Member> {
    let shaped = |&(base_type, base): &(u16, &str)| {
        let shape = name.strip_prefix(base)?;
        let (class, rows, columns) = match shape.split_once('x') {
            _ if shape.is_empty() && base.starts_with(char::is_uppercase) => {
                (MemberClass::Object, 1, 1)
            }
            _ if shape.is_empty() => (MemberClass::Scalar, 1, 1),
            None => (MemberClass::Vector, 1, shape.parse().ok()?),
            Some((rows, columns)) => {
                (MemberClass::ColumnMajorMatrix, rows.parse().ok()?, columns.parse().ok()?)
            }
        };
        Some(Member { base_type, rows, columns, ..of_class(class) })
    };
    BASE_TYPES.iter().find_map(shaped)
}
