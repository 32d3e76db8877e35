//! Cuts a file of registers into slices, by its signature and declarations, and says which built-in
//! carries each.

use crate::analysis::IoFile;
use crate::components::{component_count, set_bits};
use crate::dxbc::SystemValue;
use crate::error::Result;
use crate::interface::{BuiltIn, SignatureElement, Stage, Varying};
use crate::limits;

const REGISTERS: usize = limits::IO_REGISTERS as usize;

/// Lanes of one register that belong together.
#[derive(Clone, Copy)]
pub(super) struct RegisterSlice<'a> {
    pub register: usize,
    /// Without gaps.
    pub mask: u8,
    pub system_value: Option<SystemValue>,
    pub element: Option<&'a SignatureElement>,
    /// How many clip or cull distances of its kind come before it.
    pub earlier_distances: u8,
}

impl<'a> RegisterSlice<'a> {
    /// One that is no system value.
    pub fn new(register: usize, mask: u8, element: Option<&'a SignatureElement>) -> Self {
        Self { register, mask, system_value: None, element, earlier_distances: 0 }
    }

    /// One that the signature lacks has an empty name, and the number of its first lane as index.
    pub fn has_semantic(&self, name: &str, index: u32) -> bool {
        match self.element {
            Some(element) => element.has_semantic(name, index),
            None => name.is_empty() && index == self.first_lane_number(),
        }
    }

    fn first_lane_number(&self) -> u32 {
        4 * self.register as u32 + self.mask.trailing_zeros()
    }
}

/// Elements for the slices of a register file that its signature lacks.
pub fn unlisted_elements(
    file: &IoFile,
    signature: &[SignatureElement],
    stream: usize,
) -> Vec<SignatureElement> {
    let mut elements = Vec::new();
    // The translation reports what is wrong with the slices.
    let _ = for_each_slice(file, signature, stream, |slice| {
        if slice.element.is_none() {
            let (index, register) = (slice.first_lane_number(), slice.register as u32);
            let ty = Varying::located(&slice).component_type;
            let element = SignatureElement::new("", index, register, slice.mask, ty);
            let system_value = slice.system_value.map_or(0, |value| value as u32);
            elements.push(element.with_system_value(system_value).with_stream(stream as u32));
        }
        Ok(())
    });
    elements
}

/// Visits the slices of a register file and its signature, in the order of their registers.
pub(super) fn for_each_slice<'a>(
    file: &IoFile,
    signature: &'a [SignatureElement],
    stream: usize,
    mut visit: impl FnMut(RegisterSlice<'a>) -> Result<()>,
) -> Result<()> {
    // For each lane, 16 bits: one more than the index of the first element that covers it.
    let mut owners = [0u64; REGISTERS];
    let mut covered = [0u8; REGISTERS];
    let mut present = file.present;
    for (index, element) in signature.iter().enumerate() {
        let register = element.register as usize;
        if register < REGISTERS && element.stream as usize == stream {
            present |= 1 << register;
            owners[register] |= spaced(element.mask & !covered[register]) * (index as u64 + 1);
            covered[register] |= element.mask;
        }
    }
    let mut distances = [0; 2];
    for register in set_bits(present) {
        let declared = &file.system_values[register];
        let mut remaining =
            (covered[register] | file.declared[register] | file.used[register]) & 0xf;
        while remaining != 0 {
            let first = remaining.trailing_zeros() as usize & 3;
            let owner = usize::from((owners[register] >> (16 * first)) as u16);
            let element = signature.get(owner.wrapping_sub(1));
            let implied = element.and_then(system_value);
            let system_value = declared[first].or(implied);
            let mut mask = remaining & element.map_or(!covered[register], |element| element.mask);
            if *declared != [None; 4] {
                let differs = |&lane: &usize| declared[lane].or(implied) != system_value;
                mask = (0..4).filter(differs).fold(mask, |mask, lane| mask & !(1 << lane));
            }
            // The carry runs up to the first gap.
            mask &= !(mask + (1 << first));
            remaining &= !mask;
            let mut earlier_distances = 0;
            if is_distance(system_value) {
                let counter =
                    &mut distances[usize::from(system_value == Some(SystemValue::CullDistance))];
                earlier_distances = std::mem::replace(counter, *counter + component_count(mask));
            }
            visit(RegisterSlice { register, mask, system_value, element, earlier_distances })?;
        }
    }
    let total = u32::from(distances[0] + distances[1]);
    limits::at_most(
        total,
        limits::CLIP_AND_CULL_DISTANCES,
        "the number of clip and cull distances",
    )?;
    Ok(())
}

/// A mask's bits, 16 bits apart.
#[inline(always)]
fn spaced(mask: u8) -> u64 {
    (u64::from(mask & 0xf) * 0x0000_2000_4000_8001) & 0x0001_0001_0001_0001
}

pub(super) fn is_distance(value: Option<SystemValue>) -> bool {
    matches!(value, Some(SystemValue::ClipDistance | SystemValue::CullDistance))
}

/// A signature numbers tessellation factors by kind, and tells them apart by semantic index.
pub(super) fn system_value(element: &SignatureElement) -> Option<SystemValue> {
    let (first, count) = match element.system_value {
        0 => return None,
        number @ ..=10 => return SystemValue::from_number(number),
        11 => (SystemValue::QuadU0Edge, 4),
        12 => (SystemValue::QuadUInside, 2),
        13 => (SystemValue::TriU0Edge, 3),
        14 => (SystemValue::TriInside, 1),
        15 => return Some(SystemValue::LineDetail),
        16 => return Some(SystemValue::LineDensity),
        _ => return None,
    };
    SystemValue::from_number(first as u32 + element.semantic_index.min(count - 1))
}

/// The built-in for a slice, and its first element there. Others travel in a location.
pub(super) fn built_in(
    slice: &RegisterSlice,
    stage: Stage,
    is_input: bool,
    is_patch: bool,
) -> Option<(BuiltIn, u8)> {
    use {Stage::*, SystemValue::*};
    let value = slice.system_value?;
    let after = |first: SystemValue| value as u8 - first as u8;
    let is_pixel_input = stage == Pixel && is_input;
    let feeds_rasterizer = !is_input && stage != Hull;
    Some(match value {
        _ if is_patch != (value >= QuadU0Edge) => return None,
        VertexId if stage == Vertex && is_input => (BuiltIn::VertexIndex, 0),
        InstanceId if stage == Vertex && is_input => (BuiltIn::InstanceIndex, 0),
        _ if stage == Vertex && is_input => return None,
        Position if is_pixel_input => (BuiltIn::FragCoord, slice.mask.trailing_zeros() as u8),
        Position => (BuiltIn::Position, slice.mask.trailing_zeros() as u8),
        ClipDistance => (BuiltIn::ClipDistance, slice.earlier_distances),
        CullDistance => (BuiltIn::CullDistance, slice.earlier_distances),
        RenderTargetArrayIndex if is_pixel_input || feeds_rasterizer => (BuiltIn::Layer, 0),
        ViewportArrayIndex if is_pixel_input || feeds_rasterizer => (BuiltIn::ViewportIndex, 0),
        PrimitiveId if is_pixel_input || stage == Geometry && !is_input => {
            (BuiltIn::PrimitiveId, 0)
        }
        IsFrontFace if is_pixel_input => (BuiltIn::FrontFacing, 0),
        SampleIndex if is_pixel_input => (BuiltIn::SampleId, 0),
        QuadU0Edge | QuadV0Edge | QuadU1Edge | QuadV1Edge => {
            (BuiltIn::TessLevelOuter, after(QuadU0Edge))
        }
        QuadUInside | QuadVInside => (BuiltIn::TessLevelInner, after(QuadUInside)),
        TriU0Edge | TriV0Edge | TriW0Edge => (BuiltIn::TessLevelOuter, after(TriU0Edge)),
        TriInside => (BuiltIn::TessLevelInner, 0),
        LineDensity => (BuiltIn::TessLevelOuter, 0),
        LineDetail => (BuiltIn::TessLevelOuter, 1),
        _ => return None,
    })
}
