//! Input, output and patch constant signatures. A list and its names share one allocation.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::NonNull;

use super::abi::*;
use super::{Failure, Outcome, answer, container, memory, required};
use crate::SignatureElement;
use crate::container::{Part, signature};

/// The system values that containers state by semantic alone.
const PIXEL_OUTPUTS: [(&str, u32); 6] = [
    ("SV_Target", 0x40),
    ("SV_Depth", 0x41),
    ("SV_Coverage", 0x42),
    ("SV_DepthGreaterEqual", 0x43),
    ("SV_DepthLessEqual", 0x44),
    ("SV_StencilRef", 0x45),
];

fn pack(elements: &[(Element, &[u8])]) -> Outcome<List<Element>> {
    if elements.is_empty() {
        return Ok(List::EMPTY);
    }
    let name_bytes = elements.iter().map(|(_, name)| name.len() + 1).sum();
    let items = memory::allocate::<Element>(elements.len(), name_bytes)?;
    // SAFETY: the allocation has room for the elements, and then for each name and its zero.
    unsafe {
        let mut next_name = items.add(elements.len()).cast::<u8>();
        for (index, (element, name)) in elements.iter().enumerate() {
            items.add(index).write(Element { semantic: next_name.cast(), ..*element });
            next_name.copy_from_nonoverlapping(name.as_ptr(), name.len());
            next_name.add(name.len()).write(0);
            next_name = next_name.add(name.len() + 1);
        }
    }
    Ok(List { items, count: elements.len() as u32 })
}

unsafe fn name_of<'a>(element: &Element) -> &'a [u8] {
    if element.semantic.is_null() { &[] } else { CStr::from_ptr(element.semantic).to_bytes() }
}

pub unsafe fn copy(elements: &[Element]) -> Outcome<List<Element>> {
    pack(&elements.iter().map(|element| (*element, name_of(element))).collect::<Vec<_>>())
}

/// Of outputs, containers list the components that are never written.
pub fn export(elements: &[SignatureElement], are_outputs: bool) -> Outcome<List<Element>> {
    let convert = |element: &SignatureElement| {
        let named =
            PIXEL_OUTPUTS.iter().find(|(name, _)| element.semantic.eq_ignore_ascii_case(name));
        let used =
            if are_outputs { element.mask & !element.usage_mask } else { element.usage_mask };
        Element {
            semantic: std::ptr::null(),
            semantic_index: element.semantic_index,
            stream: element.stream,
            system_value: named
                .filter(|_| are_outputs)
                .map_or(element.system_value, |found| found.1),
            component_type: element.component_type,
            register: element.register,
            mask: element.mask.into(),
            used_mask: used.into(),
            min_precision: element.min_precision,
        }
    };
    pack(&elements.iter().map(|each| (convert(each), each.semantic.as_bytes())).collect::<Vec<_>>())
}

unsafe fn position(list: &List<Element>, name: &[u8], index: u32, stream: u32) -> Option<usize> {
    list.as_slice().iter().position(|element| {
        (element.semantic_index, element.stream) == (index, stream)
            && name_of(element).eq_ignore_ascii_case(name)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_parse_input_signature(
    code: Option<&Code>,
    out: Option<NonNull<List<Element>>>,
    messages: *mut *mut c_char,
) -> c_int {
    answer(messages, || {
        let out = required(out)?;
        out.write(List::EMPTY);
        let mut elements = Vec::new();
        let container = container::checked(required(code)?.as_slice(), true)?;
        if let Some(chunk) = container.part(Part::InputSignature) {
            signature::read(&chunk, &mut elements).map_err(Failure::argument)?;
        }
        out.write(export(&elements, false)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_find_signature_element(
    list: Option<&List<Element>>,
    name: *const c_char,
    index: u32,
    stream: u32,
) -> *const Element {
    let found = list.filter(|_| !name.is_null()).and_then(|list| {
        Some(list.items.add(position(list, CStr::from_ptr(name).to_bytes(), index, stream)?))
    });
    found.unwrap_or(std::ptr::null())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_shader_signature(list: Option<&mut List<Element>>) {
    list.into_iter().for_each(|list| memory::release(list));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_scan_signature_info(info: Option<&mut ScanSignatures>) {
    info.into_iter().flat_map(|info| &mut info.lists).for_each(|list| memory::release(list));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_build_varying_map(
    outputs: &List<Element>,
    inputs: &List<Element>,
    count: *mut u32,
    links: *mut VaryingLink,
) {
    // System values don't travel by location.
    let varyings = inputs.as_slice().iter().filter(|input| input.system_value == 0);
    count.write(0);
    for (index, input) in varyings.enumerate() {
        let found = position(outputs, name_of(input), input.semantic_index, 0);
        links.add(index).write(VaryingLink {
            output_element: found.map_or(outputs.count, |found| found as u32),
            input_register: input.register,
            input_mask: input.mask,
        });
        count.write(index as u32 + 1);
    }
}
