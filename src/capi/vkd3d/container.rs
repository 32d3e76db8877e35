//! Taking a container apart into its chunks, and putting one together.

use std::ffi::{c_char, c_int};
use std::ptr::NonNull;

use super::abi::*;
use super::{Failure, Outcome, answer, memory, required};
use crate::capi::array;
use crate::container::{self, Container};

const IGNORE_CHECKSUM: u32 = 1;

pub fn checked(bytes: &[u8], verify: bool) -> Outcome<Container<'_>> {
    let container = Container::parse(bytes).map_err(Failure::argument)?;
    if verify {
        container.verify_checksum().map_err(Failure::argument)?;
    }
    Ok(container)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_parse_dxbc(
    code: Option<&Code>,
    flags: u32,
    out: Option<NonNull<ContainerParts>>,
    messages: *mut *mut c_char,
) -> c_int {
    answer(messages, || {
        let out = required(out)?;
        let container = checked(required(code)?.as_slice(), flags & IGNORE_CHECKSUM == 0)?;
        let sections = container.chunks().map(|chunk| Section {
            tag: chunk.tag,
            data: Code { bytes: chunk.data.as_ptr(), size: chunk.data.len() },
        });
        let sections = memory::list(&sections.collect::<Vec<_>>())?;
        out.write(ContainerParts {
            tag: *container::MAGIC,
            checksum: container.stored_checksum(),
            version: 1,
            size: container.bytes().len(),
            section_count: sections.count as usize,
            sections: sections.items,
        });
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_dxbc(parts: Option<&ContainerParts>) {
    parts.into_iter().for_each(|parts| memory::free(parts.sections));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_serialize_dxbc(
    count: usize,
    sections: *const Section,
    out: Option<NonNull<Code>>,
    messages: *mut *mut c_char,
) -> c_int {
    answer(messages, || {
        let chunks: Vec<_> =
            array(sections, count).iter().map(|s| (s.tag, s.data.as_slice())).collect();
        required(out)?.write(memory::code(&container::write(&chunks))?);
        Ok(())
    })
}
