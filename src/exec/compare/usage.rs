//! Guesses how a shader takes the words of its buffers, so that counts and indices get small
//! integers and all else gets floats. A wrong guess costs coverage, never correctness.

use std::collections::{BTreeMap, BTreeSet};

use crate::dxbc::{
    DataType, Group, Instruction, Opcode, Operand, OperandKind, Program, Reads, Role, opcode_flags,
};
use crate::interface::RegisterClass;

/// A declared range, by class and ID.
pub type Name = (RegisterClass, u32);

/// Words of a buffer: a vector of constants or a structure's start, if known, and a word after it.
type Origin = (Name, Option<u32>, u32);

#[derive(Default)]
pub struct Usage {
    types: BTreeMap<Origin, DataType>,
    /// The buffer word that each temp component was last copied from, in listing order.
    copies: BTreeMap<(u32, usize), Origin>,
    pub compared: BTreeSet<Name>,
    pub sampled: BTreeSet<Name>,
    pub loaded: BTreeSet<Name>,
    pub atomic: BTreeSet<Name>,
}

fn name(operand: &Operand) -> Option<Name> {
    Some((operand.kind.register_class()?, operand.values[0]))
}

impl Usage {
    pub fn of(program: &Program) -> Self {
        let mut usage = Self::default();
        for instruction in program.instructions() {
            usage.note_reads(program, instruction);
            usage.note_writes(program, instruction);
        }
        usage
    }

    /// The type of word `offset` of a constant buffer's vector, or of any structure.
    pub fn data_type(&self, name: Name, vector: Option<u32>, offset: u32) -> DataType {
        let found =
            [vector, None].into_iter().find_map(|vector| self.types.get(&(name, vector, offset)));
        found.copied().unwrap_or(DataType::Float)
    }

    fn origin(&self, operand: &Operand, position: usize) -> Option<Origin> {
        let component = operand.component(position);
        match operand.kind {
            OperandKind::Temp => self.copies.get(&(operand.values[0], component)).copied(),
            OperandKind::ConstantBuffer => {
                let last = operand.indices().len().checked_sub(1)?;
                Some((
                    name(operand)?,
                    (!operand.is_relative(last)).then_some(operand.values[last]),
                    component as u32,
                ))
            }
            _ => None,
        }
    }

    fn note(&mut self, operand: &Operand, positions: u8, data_type: DataType) {
        for position in (0..4).filter(|position| positions >> position & 1 != 0) {
            if let Some(origin) = self.origin(operand, position) {
                self.types.entry(origin).or_insert(data_type);
            }
        }
    }

    fn note_reads(&mut self, program: &Program, instruction: &Instruction) {
        let opcode = instruction.opcode;
        let operands = program.operands(instruction);
        let destinations = opcode.roles().iter().zip(operands).filter(|(role, operand)| {
            matches!(role, Role::Destination(_) | Role::Memory) && operand.kind != OperandKind::Null
        });
        let written = destinations.fold(0, |mask, (_, operand)| mask | operand.mask);
        // Without a literal, `and` most likely selects a float with a mask.
        let may_select =
            opcode == Opcode::And && operands.iter().all(|operand| operand.immediate().is_none());
        for (role, operand) in opcode.roles().iter().zip(operands) {
            for relative in program.relative_indices(operand) {
                self.note(relative, 1, DataType::Uint);
            }
            let set = match *role {
                Role::Source(data_type, reads) if data_type != DataType::Bits && !may_select => {
                    let positions = match reads {
                        Reads::PerComponent => written,
                        Reads::First(count) => (1 << count) - 1,
                        _ => 0xf,
                    };
                    self.note(operand, positions, data_type);
                    continue;
                }
                Role::Resource if opcode.has(opcode_flags::COMPARES) => &mut self.compared,
                Role::Resource if opcode.roles().contains(&Role::Sampler) => &mut self.sampled,
                Role::Resource if opcode.group() == Group::Load => &mut self.loaded,
                Role::Memory if opcode.group() == Group::Atomic => &mut self.atomic,
                _ => continue,
            };
            set.extend(name(operand));
        }
    }

    fn note_writes(&mut self, program: &Program, instruction: &Instruction) {
        let operands = program.operands(instruction);
        let (
            Some(Role::Destination(_)),
            [destination, .., offset, last] | [destination @ offset, last],
        ) = (instruction.opcode.roles().first(), operands)
        else {
            return;
        };
        let origin = |position| match instruction.opcode {
            Opcode::Mov | Opcode::MovC => self.origin(last, position),
            Opcode::LdRaw | Opcode::LdRawS => Some((name(last)?, None, 0)),
            Opcode::LdStructured | Opcode::LdStructuredS => Some((
                name(last)?,
                None,
                offset.immediate()?[0] / 4 + last.component(position) as u32,
            )),
            _ => None,
        };
        for (position, origin) in [0, 1, 2, 3].map(origin).into_iter().enumerate() {
            let component = (destination.values[0], position);
            match origin {
                _ if destination.kind != OperandKind::Temp
                    || destination.mask >> position & 1 == 0 =>
                {
                    None
                }
                Some(origin) => self.copies.insert(component, origin),
                None => self.copies.remove(&component),
            };
        }
    }
}
