//! Serialized files, such as `resources.assets`: a big-endian header, then tables of types and of
//! objects. They have no magic.

use std::io;

use byteorder::{BE, LE, ReadBytesExt};

use super::shader;
use crate::batch::scan::marks::Marks;
use crate::batch::scan::window::Window;
use crate::batch::scan::{Search, damaged, take, take_terminated};

const SHADER: i32 = 48;
const COMPUTE_SHADER: i32 = 72;
const SCRIPT: i32 = 114;
/// That of Unity 5.0. Earlier ones compress no shader.
const FIRST_VERSION: u32 = 14;
const HEADER_BYTES: usize = 128;

struct Header {
    version: u32,
    /// Where the tables start and end, and where the objects' offsets count from.
    tables: u64,
    tables_bytes: usize,
    data: u64,
}

struct Object {
    id: i64,
    class: i32,
    offset: u64,
    size: u32,
}

impl Header {
    fn read(start: &[u8]) -> io::Result<Option<Self>> {
        let rest = &mut &*start;
        let (mut tables_bytes, mut size) = (rest.read_u32::<BE>()?, rest.read_u32::<BE>()?.into());
        let (version, mut data) = (rest.read_u32::<BE>()?, rest.read_u32::<BE>()?.into());
        let is_little_endian = rest.read_u32::<BE>()? == 0;
        if !(FIRST_VERSION..0x40).contains(&version) || !is_little_endian {
            return Ok(None);
        }
        if version >= 22 {
            tables_bytes = rest.read_u32::<BE>()?;
            (size, data) = (rest.read_u64::<BE>()?, rest.read_u64::<BE>()?);
            take(rest, 8)?;
        }
        let tables = (start.len() - rest.len()) as u64;
        let engine = take_terminated(rest)?;
        let names_engine = engine.first().is_some_and(u8::is_ascii_digit) && engine.contains(&b'.');
        let fits = tables + u64::from(tables_bytes) <= data && data <= size;
        let header = Self { version, tables, tables_bytes: tables_bytes as usize, data };
        Ok((names_engine && fits).then_some(header))
    }

    /// The shaders, in the order of the file.
    fn shaders(&self, tables: &[u8]) -> io::Result<Vec<Object>> {
        let (version, rest) = (self.version, &mut &*tables);
        take_terminated(rest)?;
        let (_platform, has_type_trees) = (rest.read_u32::<LE>()?, rest.read_u8()? != 0);
        let mut classes = Vec::new();
        for _ in 0..rest.read_u32::<LE>()? {
            classes.push(self.class_of_type(rest, has_type_trees)?);
        }
        let mut shaders = Vec::new();
        for _ in 0..rest.read_u32::<LE>()? {
            // The header's size is a multiple of four too.
            take(rest, (tables.len() - rest.len()).wrapping_neg() % 4)?;
            let id = rest.read_i64::<LE>()?;
            let offset = rest.read_uint::<LE>(if version >= 22 { 8 } else { 4 })?;
            let (size, kind) = (rest.read_u32::<LE>()?, rest.read_u32::<LE>()?);
            let class = match version {
                ..16 => rest.read_u16::<LE>()?.into(),
                _ => *classes.get(kind as usize).ok_or_else(|| damaged("an object has no type"))?,
            };
            // A script's index, and whether the object is stripped.
            take(rest, if version < 17 { 2 + usize::from(version >= 15) } else { 0 })?;
            if matches!(class, SHADER | COMPUTE_SHADER) {
                let offset = self.data.saturating_add(offset).min(i64::MAX as u64);
                shaders.push(Object { id, class, offset, size });
            }
        }
        shaders.sort_by_key(|object| object.offset);
        Ok(shaders)
    }

    fn class_of_type(&self, rest: &mut &[u8], has_type_trees: bool) -> io::Result<i32> {
        let (version, class) = (self.version, rest.read_i32::<LE>()?);
        take(rest, usize::from(version >= 16) + 2 * usize::from(version >= 17))?;
        let is_script = if version < 16 { class < 0 } else { class == SCRIPT };
        let _hashes = take(rest, if is_script { 32 } else { 16 })?;
        if has_type_trees {
            let (nodes, strings) = (rest.read_u32::<LE>()?, rest.read_u32::<LE>()?);
            take(rest, (nodes as usize).saturating_mul(if version >= 19 { 32 } else { 24 }))?;
            take(rest, strings as usize)?;
            if version >= 21 {
                let dependencies = rest.read_u32::<LE>()? as usize;
                take(rest, dependencies.saturating_mul(4))?;
            }
        }
        Ok(class)
    }
}

pub fn serialized_file(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    let header = Header::read(window.get(0, HEADER_BYTES)).ok()??;
    let tables = window.advance_to(header.tables, header.tables_bytes);
    let shaders = match tables.and_then(|tables| header.shaders(tables)) {
        Ok(shaders) => shaders,
        Err(cause) => {
            Marks::default().amid_scraps().search(search, window, header.tables..);
            let (version, kind) = (header.version, cause.kind());
            return Some(Err(match kind {
                io::ErrorKind::QuotaExceeded => cause,
                _ => damaged(format_args!(
                    "the tables of this Unity file are damaged, or new in its version {version}"
                )),
            }));
        }
    };
    // Other objects may hold containers as they are, as a `TextAsset` does.
    let (mut marks, mut position) = (Marks::default(), header.data);
    for object in shaders {
        marks.search(search, window, position..object.offset);
        position = position.max(object.offset);
        if window.advance_to(object.offset, 1).is_err() && object.offset >= window.earliest() {
            return Some(Err(io::ErrorKind::UnexpectedEof.into()));
        }
        let end = object.offset + u64::from(object.size);
        if object.class == COMPUTE_SHADER {
            let name = shader::leading_name(window.get(object.offset, shader::NAMES_BYTES));
            let name = name.map(str::to_owned);
            search.named(name.as_deref(), |search| marks.search(search, window, position..end));
        } else {
            search.in_part(format_args!("object {}", object.id), |search| {
                if object.offset < position {
                    return Err(damaged("it overlaps another object"));
                }
                shader::search_object(search, window.advance_to(position, object.size as usize)?)
            });
        }
        position = position.max(end);
    }
    marks.search(search, window, position..);
    Some(Ok(()))
}
