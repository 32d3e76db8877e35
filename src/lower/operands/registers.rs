//! Where registers keep their values: in the function's slots, or in variables.

use spirv::{Op, StorageClass};

use crate::analysis::{Phase, Section, Storage, slot};
use crate::components::{component_count, set_bits};
use crate::dxbc::{Operand, OperandKind};
use crate::lists::refill;
use crate::options::Workaround;
use crate::reflect::Plan;
use crate::spv::{Scalar, Type, TypeId, ValueId, VariableId};
use crate::ssa::{Function, Lane, Lanes, Uniformity, Value};
use crate::{fast_paths, limits};

const WORDS: Type = Scalar::Uint.times(4);
/// Larger `x#` are not cleared, which would slow the GPU for a value that Direct3D leaves undefined.
const MOST_CLEARED_VECTORS: u32 = 16;
/// No register's number leads from here to a slot.
const ELSEWHERE: usize = usize::MAX / 2;

/// Each variable is declared at its first use.
#[derive(Default)]
pub struct Buffers {
    /// By slot.
    registers: Vec<Option<VariableId>>,
    indexable_temps: Vec<Option<VariableId>>,
}

pub struct Registers<'a> {
    plan: &'a Plan<'a>,
    variables: &'a mut Buffers,
    /// That of the function being written, which says what an `o#` is.
    pub(super) phase: Phase,
    /// By the number of an [`OperandKind`] below 4: the slot of register 0, if all registers of
    /// that kind are in slots, or else [`ELSEWHERE`].
    first_slots: [usize; 4],
}

impl<'a> Registers<'a> {
    pub fn new(plan: &'a Plan<'a>, variables: &'a mut Buffers) -> Self {
        variables.registers.clear();
        refill(&mut variables.indexable_temps, plan.analysis.arrays.indexable_temps.len());
        Self { plan, variables, phase: Phase::Main, first_slots: [ELSEWHERE; 4] }
    }

    /// Makes the slots of a function. Returns where those for the `v#` start.
    pub fn begin_section(&mut self, f: &mut Function, section: &Section) -> usize {
        let analysis = self.plan.analysis;
        let (outputs, inputs) = (slot::outputs(section.phase), analysis.storage.len());
        (self.phase, self.first_slots) = (section.phase, [ELSEWHERE; 4]);
        // A subroutine's registers are all in variables.
        if !section.is_subroutine {
            f.make_slots(inputs + limits::IO_REGISTERS as usize);
            f.clear_slots(0..slot::PATCH_CONSTANTS);
            f.clear_slots(slot::TEMPS..inputs);
        }
        if !analysis.has_spills && !analysis.usage.has_calls {
            self.first_slots[OperandKind::Temp as usize] = slot::TEMPS;
            if analysis.storage[outputs] == Storage::Ssa {
                self.first_slots[OperandKind::Output as usize] = outputs;
            }
        }
        inputs
    }

    pub fn note_loaded_inputs(&mut self, first_slot: usize) {
        self.first_slots[OperandKind::Input as usize] = first_slot;
    }

    /// A fast path: the slot of most `r#`, `v#` and `o#`, without a branch on their kind.
    #[inline(always)]
    pub(super) fn quick_slot(&self, f: &Function, operand: &Operand) -> Option<usize> {
        let slot = self.first_slots[operand.low_kind()?].wrapping_add(operand.number() as usize);
        (slot < f.slots().len() && fast_paths::are_on()).then_some(slot)
    }

    #[inline]
    pub fn read(&mut self, f: &mut Function, slot: usize) -> [Lane; 4] {
        if self.plan.analysis.storage[slot] == Storage::Ssa {
            return f.slots()[slot];
        }
        let variable = self.slot_variable(f, slot);
        f.load(WORDS, variable.into(), Uniformity::Counted).lanes().padded()
    }

    pub(super) fn write(&mut self, f: &mut Function, slot: usize, mask: u8, lanes: &Lanes) {
        if self.plan.analysis.storage[slot] == Storage::Ssa {
            return f.write_slot(slot, mask, lanes);
        }
        let variable = self.slot_variable(f, slot);
        store_words(f, variable, None, mask, lanes);
    }

    #[inline(never)]
    fn slot_variable(&mut self, f: &mut Function, slot: usize) -> VariableId {
        self.variables.registers.resize(self.plan.analysis.storage.len(), None);
        f.zeroed_variable(WORDS, &mut self.variables.registers[slot])
    }

    /// The variable of an `x#`. It has a spare vector after the last, which nothing writes.
    fn array(&mut self, f: &mut Function, array: usize) -> VariableId {
        let variable = self.variables.indexable_temps[array].unwrap_or_else(|| {
            let (ty, zeros) =
                self.array_and_zeros(f, self.plan.analysis.arrays.indexable_temps[array]);
            f.module().variable(StorageClass::Private, ty, zeros)
        });
        *self.variables.indexable_temps[array].insert(variable)
    }

    fn is_cleared(&self, vectors: u32) -> bool {
        vectors <= MOST_CLEARED_VECTORS || self.plan.works_around(Workaround::ZeroIndexableTemps)
    }

    /// The type of an `x#`, and the value that it starts with if it is cleared.
    fn array_and_zeros(&self, f: &mut Function, vectors: u32) -> (TypeId, Option<ValueId>) {
        let ty = f.module().array_type(WORDS, Some(vectors + 1));
        (ty, self.is_cleared(vectors).then(|| f.module().null(ty)))
    }

    pub(super) fn read_element(
        &mut self,
        f: &mut Function,
        array: usize,
        index: Lane,
    ) -> [Lane; 4] {
        let vectors = self.plan.analysis.arrays.indexable_temps[array];
        let (variable, element) = (self.array(f, array), f.clamped_index(index, vectors));
        let pointer = f.access(StorageClass::Private, WORDS, variable, &[element]);
        let vector = f.load(WORDS, pointer, Uniformity::Counted);
        if self.is_cleared(vectors) { vector } else { f.zero_from(index, vectors, vector) }
            .lanes()
            .padded()
    }

    pub(super) fn write_element(
        &mut self,
        f: &mut Function,
        array: usize,
        index: Lane,
        mask: u8,
        lanes: &Lanes,
    ) {
        let vectors = self.plan.analysis.arrays.indexable_temps[array];
        if index.as_literal().is_some_and(|index| index >= vectors) {
            return;
        }
        let (variable, is_inside) = (self.array(f, array), f.is_below(index, vectors));
        let element = f.join_one(index, Scalar::Uint);
        f.when(is_inside, |f| store_words(f, variable, Some(element), mask, lanes));
    }

    pub fn has_temp_variables(&self) -> bool {
        let Buffers { registers, indexable_temps } = &*self.variables;
        registers.iter().skip(slot::TEMPS).chain(indexable_temps).any(Option::is_some)
    }

    /// Gives the variables of all `r#` and `x#` the values that they started with.
    pub fn clear_temp_variables(&self, f: &mut Function) {
        for &variable in self.variables.registers.iter().skip(slot::TEMPS).flatten() {
            let zeros = f.splat(WORDS, 0);
            f.store(StorageClass::Private, variable, &[], zeros);
        }
        for (variable, &vectors) in
            self.variables.indexable_temps.iter().zip(&self.plan.analysis.arrays.indexable_temps)
        {
            if let Some(variable) = variable
                && let (_, Some(zeros)) = self.array_and_zeros(f, vectors)
            {
                f.module().statement(Op::Store, [variable.pointer(), zeros]);
            }
        }
    }
}

/// Stores to some components of a private vector, or of one element of an array of them.
#[inline(never)]
fn store_words(
    f: &mut Function,
    variable: VariableId,
    element: Option<Value>,
    mask: u8,
    lanes: &Lanes,
) {
    let lanes = lanes.widened(component_count(mask));
    if mask == 0xf {
        let value = f.join(&lanes, Scalar::Uint);
        return f.store(StorageClass::Private, variable, element.as_slice(), value);
    }
    for (component, &lane) in set_bits(mask).zip(lanes.iter()) {
        let (value, component) = (f.join_one(lane, Scalar::Uint), f.uint(component as u32));
        let indices = [element.unwrap_or(component), component];
        f.store(StorageClass::Private, variable, &indices[usize::from(element.is_none())..], value);
    }
}
