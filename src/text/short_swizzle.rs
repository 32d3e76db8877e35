//! Finds the swizzles of two or three letters that mean something else to 3Dmigoto.
//!
//! Here the last letter repeats. 3Dmigoto encodes such letters as a mask, which drivers read as
//! `.xyzw`. Mostly the instruction uses only positions where the two agree.

use std::collections::BTreeMap;

use super::components::LETTERS;
use super::cursor::Cursor;
use super::slips::Slips;
use crate::components::first_components;
use crate::dxbc::encode::{OperandDraft, StatementDraft};
use crate::dxbc::{DataType, Group, Opcode, OperandKind, Reads, Role, Selection, opcode_flags};
use crate::interface::Dimension;

/// Warns if one of the `positions` of this short swizzle doesn't hold its own component.
pub fn check(selection: Selection, positions: u8, place: Cursor, slips: &mut Slips) {
    let Selection::Swizzle(swizzle) = selection else { return };
    let component = |at: usize| usize::from(swizzle >> (2 * at) & 3);
    if (0..4).any(|at| positions >> at & 1 != 0 && component(at) != at) {
        let letters: String = (0..4).map(|at| LETTERS[component(at)]).collect();
        let advice = "write four letters";
        let message = format_args!(
            "this short swizzle is read as .{letters}, but 3Dmigoto runs it as .xyzw; {advice}"
        );
        slips.note(place, message);
    }
}

/// What each `t#`, `u#` and `g#` was declared as. That tells how many coordinates it takes.
#[derive(Default)]
pub struct Dimensions(BTreeMap<(OperandKind, u32), Dimension>);

fn key(operand: &OperandDraft) -> Option<(OperandKind, u32)> {
    Some((operand.kind, operand.indices.first()?.constant))
}

impl Dimensions {
    pub fn declare(&mut self, declaration: &StatementDraft) {
        use Opcode::*;
        let dimension = match declaration.opcode {
            DclResource | DclUavTyped => Dimension::from_number(declaration.controls & 0x1f),
            DclResourceRaw | DclUavRaw | DclTgsmRaw => Some(Dimension::RawBuffer),
            DclResourceStructured | DclUavStructured | DclTgsmStructured => {
                Some(Dimension::StructuredBuffer)
            }
            _ => None,
        };
        self.0.extend(declaration.operands.first().and_then(key).zip(dimension));
    }

    /// The positions of its swizzle that an instruction uses of its operand number `at`.
    pub fn positions_used(&self, instruction: &StatementDraft, at: usize) -> u8 {
        let opcode = instruction.opcode;
        let written = written_components(instruction);
        let resource = instruction.operands.get(opcode.resource_position());
        let declared = resource.and_then(key).and_then(|key| self.0.get(&key).copied());
        // Of an undeclared resource, any coordinate may count.
        let (axes, layers) = declared.map_or((4, 0), |it| (it.axes(), u8::from(it.is_array())));
        let converts_doubles = opcode.group() == Group::Double;
        match opcode.roles()[at] {
            Role::Source(DataType::Double, Reads::First(_)) => {
                first_components((2 * written.count_ones() as u8).min(4))
            }
            Role::Source(_, Reads::First(_)) if converts_doubles => {
                u8::from(written & 0b0011 != 0) | u8::from(written & 0b1100 != 0) << 1
            }
            Role::Source(_, Reads::First(count)) => first_components(count),
            Role::Source(_, Reads::Axes) => first_components(axes),
            Role::Source(_, Reads::Coordinates) => first_components(axes + layers),
            Role::Source(_, Reads::CoordinatesAndMip) => first_components(axes + layers) | 0b1000,
            Role::Source(_, Reads::PerComponent) | Role::Resource => written,
            Role::Destination(_) | Role::Memory | Role::Sampler | Role::Name => 0,
        }
    }
}

/// The masks of its destinations together, without that of a tiled resource's status.
fn written_components(instruction: &StatementDraft) -> u8 {
    let opcode = instruction.opcode;
    let results = if opcode.has(opcode_flags::FEEDBACK) { 1 } else { 2 };
    let operands = instruction.operands.iter().zip(opcode.roles()).take(results);
    let masks = operands.map(|(operand, role)| match (role, operand.selection) {
        (Role::Destination(_) | Role::Memory, Selection::Mask(mask)) => mask,
        (Role::Destination(_), Selection::Scalar) => 1,
        _ => 0,
    });
    masks.fold(0, |all, mask| all | mask)
}
