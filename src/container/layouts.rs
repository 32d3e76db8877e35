//! The layouts of constant buffers in the `RDEF` chunk.
//!
//! Its records point to each other by their offsets in the chunk. Shader Model 5 adds fields at the
//! end of variables and types.

use std::collections::HashMap;

use smol_str::SmolStr;

use super::Chunk;
use super::rdef::words_at;
use crate::error::{Result, bail, error};
use crate::interface::{
    ConstantBuffer, ConstantBufferKind, Member, MemberClass, Register, RegisterClass,
};
use crate::limits;

const BUFFER_BYTES: usize = 24;
const FIELD_BYTES: usize = 12;
/// In Shader Model 4, and from 5 on.
const VARIABLE_BYTES: [usize; 2] = [24, 40];
const USED: u32 = 2;
const INTERFACE_POINTER: u32 = 4;
/// What stands in a slot for textures or samplers that a variable doesn't have.
const NO_SLOT: u32 = u32::MAX;

/// `names` are those of the bound resources, by which a buffer is given its register.
pub fn read(data: &[u8], names: &[(Register, SmolStr)]) -> Result<Vec<ConstantBuffer>> {
    if data.is_empty() {
        return Ok(Vec::new());
    }
    let chunk = Chunk { tag: *b"RDEF", data, offset: 0, onward: data };
    let room = limits::LAYOUT_BYTES + limits::LAYOUT_EXPANSION * data.len();
    let mut reader = Reader { chunk, is_extended: false, room };
    let [count, table, _, _, target] = reader.words(0)?;
    reader.is_extended = target & 0xffff >= 0x0500;
    let is_constants = |register: &Register| register.class == RegisterClass::ConstantBuffer;
    let registers: HashMap<_, _> =
        names.iter().rev().map(|(at, name)| ((name.as_str(), is_constants(at)), *at)).collect();
    let buffer = |index| {
        let mut buffer = reader.buffer(record(table, index, BUFFER_BYTES))?;
        let key = (&*buffer.name, buffer.kind == ConstantBufferKind::Constants);
        buffer.register = registers.get(&key).copied();
        Ok(buffer)
    };
    (0..count).map(buffer).collect()
}

fn record(table: u32, index: u32, bytes: usize) -> usize {
    (table as usize).saturating_add((index as usize).saturating_mul(bytes))
}

struct Reader<'a> {
    chunk: Chunk<'a>,
    is_extended: bool,
    /// The memory that is left. Records may be shared, and each use of one is a copy.
    room: usize,
}

impl Reader<'_> {
    fn words<const N: usize>(&self, offset: usize) -> Result<[u32; N]> {
        words_at(&self.chunk, offset).ok_or_else(|| damaged("a record"))
    }

    fn take_room(&mut self, bytes: usize) -> Result<()> {
        let Some(room) = self.room.checked_sub(bytes) else {
            let (base, times) = (limits::LAYOUT_BYTES >> 20, limits::LAYOUT_EXPANSION);
            bail!(
                LimitExceeded,
                "the layouts take more than the limit of {base} MiB and {times} times RDEF's size"
            );
        };
        self.room = room;
        Ok(())
    }

    fn name(&mut self, offset: u32) -> Result<String> {
        let name = self.chunk.string_at(offset).ok_or_else(|| damaged("a name"))?.into_owned();
        self.take_room(size_of::<Member>() + name.len()).map(|()| name)
    }

    fn buffer(&mut self, offset: usize) -> Result<ConstantBuffer> {
        let [name, count, table, size, _flags, kind] = self.words(offset)?;
        let Some(kind) = ConstantBufferKind::from_number(kind) else {
            bail!(Malformed, "the RDEF chunk has a buffer of the unknown kind {kind}");
        };
        let (name, stride) = (self.name(name)?, VARIABLE_BYTES[usize::from(self.is_extended)]);
        let members = (0..count).map(|index| self.variable(record(table, index, stride)));
        let members = members.collect::<Result<_>>()?;
        Ok(ConstantBuffer { name, kind, size, register: None, members })
    }

    fn variable(&mut self, at: usize) -> Result<Member> {
        let [name, offset, size, flags, type_record, default] = self.words(at)?;
        let mut member = self.member([name, type_record, offset], flags & USED != 0, 0)?;
        member.size = Some(size);
        if default != 0 {
            let rest = self.chunk.data.get(default as usize..);
            let bytes = rest.and_then(|rest| rest.get(..size as usize));
            let bytes = bytes.ok_or_else(|| damaged("a default value"))?;
            self.take_room(bytes.len())?;
            member.default_value = bytes.to_vec();
        }
        Ok(member)
    }

    fn member(
        &mut self,
        [name, at, offset]: [u32; 3],
        is_used: bool,
        depth: u32,
    ) -> Result<Member> {
        limits::at_most(depth, limits::STRUCTURE_DEPTH, "the nesting of structures")?;
        let name = self.name(name)?;
        let [kind, shape, counts, table] = self.words(at as usize)?;
        let [[class, base_type], [rows, columns], [elements, count]] =
            [kind, shape, counts].map(|word| [word as u16, (word >> 16) as u16]);
        let Some(class) = MemberClass::from_number(class.into()) else {
            bail!(Malformed, "the RDEF chunk has a type of the unknown class {class}");
        };
        let type_name = if self.is_extended { self.words::<9>(at as usize)?[8] } else { 0 };
        let declared_type = (type_name != 0).then(|| self.name(type_name)).transpose()?;
        let members = (0..count.into()).map(|index| {
            let field = self.words(record(table, index, FIELD_BYTES))?;
            self.member(field, is_used, depth + 1)
        });
        Ok(Member {
            name,
            offset,
            size: None,
            is_used,
            default_value: Vec::new(),
            class,
            base_type,
            rows,
            columns,
            elements,
            declared_type: declared_type.filter(|_| class >= MemberClass::Struct),
            members: members.collect::<Result<_>>()?,
        })
    }
}

fn damaged(what: &str) -> crate::error::Error {
    error!(Malformed, "the RDEF chunk is damaged: {what} lies outside it")
}

/// Adds buffers to a chunk that has none.
pub fn append(chunk: &mut Vec<u8>, buffers: &[ConstantBuffer], is_extended: bool) {
    if buffers.is_empty() {
        return;
    }
    let mut writer = Writer { chunk, is_extended };
    let records: Vec<_> = buffers.iter().flat_map(|buffer| writer.buffer(buffer)).collect();
    let header = [buffers.len() as u32, writer.words(&records)];
    chunk[..8].copy_from_slice(header.map(u32::to_le_bytes).as_flattened());
}

/// Each method first writes all that its record points to.
struct Writer<'a> {
    chunk: &'a mut Vec<u8>,
    is_extended: bool,
}

impl Writer<'_> {
    /// Returns where they are.
    fn bytes(&mut self, bytes: impl IntoIterator<Item = u8>) -> u32 {
        let offset = self.chunk.len() as u32;
        self.chunk.extend(bytes);
        self.chunk.resize(self.chunk.len().next_multiple_of(4), 0xab);
        offset
    }

    fn words(&mut self, words: &[u32]) -> u32 {
        self.bytes(words.iter().flat_map(|word| word.to_le_bytes()))
    }

    fn name(&mut self, name: &str) -> u32 {
        self.bytes(name.bytes().chain([0]))
    }

    fn buffer(&mut self, buffer: &ConstantBuffer) -> [u32; 6] {
        let variables: Vec<_> = buffer.members.iter().flat_map(|it| self.variable(it)).collect();
        let (name, table) = (self.name(&buffer.name), self.words(&variables));
        [name, buffer.members.len() as u32, table, buffer.size, 0, buffer.kind as u32]
    }

    fn variable(&mut self, member: &Member) -> Vec<u32> {
        let [name, type_record, offset] = self.member(member);
        let default = match &member.default_value[..] {
            [] => 0,
            bytes => self.bytes(bytes.iter().copied()),
        };
        let flags = (USED * u32::from(member.is_used))
            | (INTERFACE_POINTER * u32::from(member.class == MemberClass::Interface));
        let mut words = vec![name, offset, member.size.unwrap_or(0), flags, type_record, default];
        words.extend([NO_SLOT, 0, NO_SLOT, 0].iter().filter(|_| self.is_extended));
        words
    }

    fn member(&mut self, member: &Member) -> [u32; 3] {
        let fields: Vec<_> = member.members.iter().flat_map(|field| self.member(field)).collect();
        let halves = [
            [member.class as u16, member.base_type],
            [member.rows, member.columns],
            [member.elements, member.members.len() as u16],
        ];
        let mut words = Vec::from(halves.map(|[low, high]| u32::from(high) << 16 | u32::from(low)));
        words.push(if fields.is_empty() { 0 } else { self.words(&fields) });
        if self.is_extended {
            let type_name = member.declared_type.as_ref().map_or(0, |name| self.name(name));
            words.extend([0, 0, 0, 0, type_name]);
        }
        [self.name(&member.name), self.words(&words), member.offset]
    }
}
