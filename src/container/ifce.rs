//! The `IFCE` chunk: a shader's classes, their instances, and the classes that fit each interface slot.
//!
//! Its header counts the three kinds of record and says where each table starts. Most numbers in the
//! records are halves of words.

use byteorder::{ByteOrder, LittleEndian};

use super::Chunk;
use super::rdef::words_at;
use crate::error::{Error, Result, error};
use crate::interface::{Class, ClassLinkage, ClassVariable, Interface};
use crate::limits;

/// Stands for a slot or an offset that an instance doesn't have.
const NO_PLACE: u32 = 0xffff;
/// What is read may be this many times the chunk's size. fxc shares no name or list between records.
const EXPANSION: usize = 8;

/// The interfaces have no names here.
pub fn read(chunk: Chunk) -> Result<ClassLinkage> {
    let mut reader = Reader { chunk, room: EXPANSION * chunk.data.len() };
    let [variables, classes, interfaces, _slots, variables_at, classes_at, interfaces_at] =
        words_at(&chunk, 0).ok_or_else(|| reader.damaged("has no header", 0))?;
    let mut linkage = ClassLinkage::default();
    for index in 0..classes {
        let [name, size, resources] = reader.record(classes_at, index)?;
        let ([_, vectors], [textures, samplers]) = (halves(size), halves(resources));
        linkage.classes.push(Class { name: reader.name(name)?, vectors, textures, samplers });
    }
    for index in 0..variables {
        let [name, shape, data, resources] = reader.record(variables_at, index)?;
        let [class, elements] = halves(shape);
        let places = |word| halves(word).map(|it| (it != NO_PLACE).then_some(it));
        let ([constant_buffer, offset], [first_texture, first_sampler]) =
            (places(data), places(resources));
        linkage.variables.push(ClassVariable {
            name: reader.name(name)?,
            class: reader.class(class, classes, variables_at)?,
            elements: elements.max(1),
            constant_buffer,
            offset,
            first_texture,
            first_sampler,
        });
    }
    let mut first_slot = 0u32;
    for index in 0..interfaces {
        let [slots, count, fitting_at, tables_at] = reader.record(interfaces_at, index)?;
        let end = first_slot.saturating_add(slots);
        limits::at_most(end, limits::INTERFACE_SLOTS, "the number of interface slots")?;
        let (fitting, tables) =
            (reader.list::<2>(fitting_at, count)?, reader.list::<4>(tables_at, count)?);
        let entry = |(class, table): (&[u8; 2], &[u8; 4])| {
            let class = reader.class(LittleEndian::read_u16(class).into(), classes, fitting_at)?;
            Ok((class, LittleEndian::read_u32(table)))
        };
        let tables = fitting.iter().zip(tables).map(entry).collect::<Result<_>>()?;
        linkage.interfaces.push(Interface { name: None, slots: first_slot..end, tables });
        first_slot = end;
    }
    Ok(linkage)
}

fn halves(word: u32) -> [u32; 2] {
    [word & 0xffff, word >> 16]
}

struct Reader<'a> {
    chunk: Chunk<'a>,
    /// The bytes of names and lists that may still be read.
    room: usize,
}

impl<'a> Reader<'a> {
    fn damaged(&self, what: &str, offset: u32) -> Error {
        let offset = self.chunk.data.len().min(offset as usize);
        error!(Malformed, "the IFCE chunk {what}").at_byte(self.chunk.offset + offset)
    }

    fn take_room(&mut self, bytes: usize, offset: u32) -> Result<()> {
        let room = self.room.checked_sub(bytes);
        self.room = room.ok_or_else(|| self.damaged("has records that overlap", offset))?;
        Ok(())
    }

    fn record<const N: usize>(&self, table: u32, index: u32) -> Result<[u32; N]> {
        let offset = (table as usize).saturating_add((index as usize).saturating_mul(4 * N));
        words_at(&self.chunk, offset).ok_or_else(|| self.damaged("ends within a record", table))
    }

    fn list<const N: usize>(&mut self, offset: u32, count: u32) -> Result<&'a [[u8; N]]> {
        let rest = self.chunk.data.get(offset as usize..).unwrap_or_default();
        let list = rest.as_chunks().0.get(..count as usize);
        let list = list.ok_or_else(|| self.damaged("ends within a list", offset))?;
        self.take_room(size_of_val(list), offset).map(|()| list)
    }

    fn name(&mut self, offset: u32) -> Result<String> {
        let name = self.chunk.string_at(offset).map(|name| name.into_owned());
        let name = name.ok_or_else(|| self.damaged("has a name that doesn't end", offset))?;
        self.take_room(name.len(), offset).map(|()| name)
    }

    fn class(&self, index: u32, count: u32, offset: u32) -> Result<usize> {
        let unknown = || self.damaged(&format!("names class {index}, but has {count}"), offset);
        (index < count).then_some(index as usize).ok_or_else(unknown)
    }
}
