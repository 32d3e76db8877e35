//! Loads, stores and atomics (functional specification 22.4.6 to 22.4.13 and 22.17).

use super::alu;
use super::code::Step;
use super::machine::Machine;
use super::memory::Area;
use super::texture::{missing_channels, texel_address};
use super::thread::Thread;
use super::value::{UNDEFINED, Value, Vector, ZERO};
use crate::dxbc::{Content, DataType, Opcode, Operand, OperandKind, Role};
use crate::exec::Format;
use crate::interface::{ComponentType, Register, RegisterClass};

/// What an address leads to.
#[derive(Clone, Copy)]
enum Place {
    /// A word that may lie past the end of its buffer.
    Word(Area, usize),
    /// Outside a view, where reads give 0 and writes do nothing.
    Outside,
    /// Anywhere in this area, or in any UAV.
    Unknown(Option<Area>),
}

impl Machine<'_> {
    /// The stride of a `t#`, `u#` or `g#`, if it is structured.
    pub fn stride(&self, step: &Step, operand: &Operand) -> Option<u32> {
        let id = operand.values[0];
        let Some(class) = operand.kind.register_class() else {
            return self.code.shared.get(&id)?.0;
        };
        let stride = match self.code.ranges.get(&(class, id)) {
            Some((_, Content::View(view))) if !operand.is_relative(0) => view.stride,
            _ => self.code.program.stated_dimension(step.instruction)?.1,
        };
        (stride != 0).then_some(stride)
    }

    /// The word `skip` words after an address in raw or structured memory.
    fn word_place(
        &self,
        thread: &Thread,
        step: &Step,
        memory: &Operand,
        address: [Option<u32>; 2],
        skip: usize,
    ) -> Place {
        let place = self.find_word(thread, step, memory, address, skip);
        if let Some(register) = self.binding(thread, memory) {
            let words = self.buffer(register).map_or(0, |buffer| buffer.words.len());
            if !matches!(place, Place::Word(_, word) if word < words) {
                self.addressed.note_outside(register);
            }
        }
        place
    }

    fn find_word(
        &self,
        thread: &Thread,
        step: &Step,
        memory: &Operand,
        address: [Option<u32>; 2],
        skip: usize,
    ) -> Place {
        let area = match self.binding(thread, memory) {
            Some(register) => Area::Uav(register),
            None if memory.kind == OperandKind::SharedMemory => Area::Shared(memory.values[0]),
            None => return Place::Unknown(None),
        };
        let (start, offset, room) = match (self.stride(step, memory), address) {
            (None, [Some(offset), _]) => (0, offset, u64::from(u32::MAX)),
            (Some(stride), [Some(index), Some(offset)]) => {
                (u64::from(index) * u64::from(stride), offset, stride.into())
            }
            _ => return Place::Unknown(Some(area)),
        };
        let offset = u64::from(offset) + 4 * skip as u64;
        if offset >= room || !offset.is_multiple_of(4) {
            return Place::Unknown(Some(area));
        }
        let word = usize::try_from((start + offset) / 4).unwrap_or(usize::MAX);
        match area {
            Area::Shared(id)
                if self.code.shared.get(&id).is_none_or(|&(_, words)| word >= words) =>
            {
                Place::Unknown(Some(area))
            }
            Area::Uav(register) if self.buffer(register).is_none() => Place::Outside,
            _ => Place::Word(area, word),
        }
    }

    /// The first channel of a texel in a typed buffer or a texture, and the format if one is bound.
    fn texel_place(
        &self,
        thread: &Thread,
        step: &Step,
        resource: &Operand,
    ) -> (Place, Option<Format>) {
        let Some(register) = self.binding(thread, resource) else {
            return (Place::Unknown(None), None);
        };
        let area = Area::Uav(register);
        let mut sources = step.sources().map(|source| self.integers(thread, source));
        let address = sources.next().unwrap_or_default();
        let (word, format) = if let Some(texture) = self.texture(register) {
            let (mip, sample) = match step.instruction.opcode {
                Opcode::Ld | Opcode::LdS if !texture.dimension.is_multisampled() => {
                    (address[3], Some(0))
                }
                Opcode::LdMs | Opcode::LdMsS => {
                    (Some(0), sources.next().and_then(|index| index[0]))
                }
                _ => (Some(0), Some(0)),
            };
            let offset = self.code.program.texel_offset(step.instruction);
            (texel_address(texture, address, offset, mip, sample), texture.format)
        } else if let Some((buffer, format)) =
            self.buffer(register).and_then(|buffer| Some((buffer, buffer.format?)))
        {
            let word =
                address[0].map(|index| (index as usize).checked_mul(format.channels as usize));
            (word.map(|word| word.filter(|&word| word < buffer.words.len())), format)
        } else {
            return (Place::Outside, None);
        };
        let place = match word {
            Some(Some(word)) => Place::Word(area, word),
            Some(None) => Place::Outside,
            None => Place::Unknown(Some(area)),
        };
        (place, Some(format))
    }

    /// Whether a load certainly names a texel that exists. Vulkan gives no status for others.
    pub fn is_within_view(&self, thread: &Thread, step: &Step, resource: &Operand) -> bool {
        let is_unmapped = |register| self.texture(register).is_some_and(|texture| texture.unmapped);
        matches!(self.texel_place(thread, step, resource).0, Place::Word(..))
            || self.binding(thread, resource).is_some_and(is_unmapped)
    }

    fn read_only_word(&self, register: Register, word: usize) -> Option<Value> {
        let words = self
            .buffer(register)
            .map(|buffer| &buffer.words)
            .or_else(|| Some(&self.texture(register)?.words));
        words?.get(word).copied().map(Value::Exact)
    }

    fn read(&mut self, thread: &Thread, place: Place) -> Value {
        match place {
            Place::Word(Area::Uav(register), word)
                if register.class() == RegisterClass::Resource =>
            {
                self.read_only_word(register, word).unwrap_or(ZERO)
            }
            Place::Word(area, word) => self.memory.read(thread.id, area, word).unwrap_or(ZERO),
            Place::Outside => ZERO,
            Place::Unknown(_) => Value::Undefined,
        }
    }

    /// Changes a word if the invocation is alive, and says whether it did.
    fn change(
        &mut self,
        thread: &Thread,
        place: Place,
        commutative: Option<Opcode>,
        change: impl FnOnce(Value) -> Value,
    ) -> bool {
        match (place, thread.alive) {
            (Place::Outside, _) | (_, Some(false)) => false,
            (Place::Word(area, word), Some(true)) => {
                self.memory.update(thread.id, (area, word), commutative, change)
            }
            (Place::Word(area, word), None) => {
                self.memory.update(thread.id, (area, word), None, |_| Value::Undefined);
                false
            }
            (Place::Unknown(target), _) => {
                self.memory.spoil(thread.id, |area| match (target, area) {
                    (Some(Area::Shared(_)), Area::Shared(_))
                    | (None, Area::Uav(_) | Area::Counter(_)) => true,
                    _ => target == Some(area),
                });
                false
            }
        }
    }

    fn word_address(&self, thread: &Thread, step: &Step) -> [Option<u32>; 2] {
        let mut sources = step.sources().map(|source| self.scalar(thread, source));
        [sources.next().flatten(), sources.next().flatten()]
    }

    pub fn load_words(&mut self, thread: &Thread, step: &Step) -> Option<Vector> {
        let resource = step.find(Role::Resource)?;
        let address = self.word_address(thread, step);
        let used = resource.components(step.operands[0].mask);
        let mut words = UNDEFINED;
        for skip in (0..4).filter(|skip| used >> skip & 1 != 0) {
            let place = self.word_place(thread, step, resource, address, skip);
            if matches!(place, Place::Unknown(Some(Area::Uav(_)))) {
                return None;
            }
            words[skip] = self.read(thread, place);
        }
        Some(words)
    }

    pub fn load_texel(&mut self, thread: &Thread, step: &Step) -> Option<Vector> {
        let (place, format) = self.texel_place(thread, step, step.find(Role::Resource)?);
        let Some(format) = format else { return Some([self.read(thread, place); 4]) };
        let mut texel = missing_channels(format);
        for (channel, value) in texel.iter_mut().enumerate().take(format.channels as usize) {
            *value = self.read(thread, place.after(channel));
        }
        Some(texel)
    }

    pub fn store(&mut self, thread: &Thread, step: &Step) {
        let [memory, .., data] = step.operands else { return };
        let values = self.source(thread, data, DataType::Bits);
        if step.instruction.opcode == Opcode::StoreUavTyped {
            let (place, format) = self.texel_place(thread, step, memory);
            let is_float = format.is_some_and(|format| format.component == ComponentType::Float);
            for (channel, value) in values
                .into_iter()
                .enumerate()
                .take(format.map_or(1, |format| format.channels as usize))
            {
                let value = if is_float { value.through_float_format() } else { value };
                self.change(thread, place.after(channel), None, |_| value);
            }
            return;
        }
        let address = self.word_address(thread, step);
        for skip in (0..4).filter(|skip| memory.mask >> skip & 1 != 0) {
            let place = self.word_place(thread, step, memory, address, skip);
            self.change(thread, place, None, |_| values[skip]);
        }
    }

    fn atomic_place(&self, thread: &Thread, step: &Step, memory: &Operand) -> Place {
        let register = self.binding(thread, memory);
        let is_typed = |register| {
            self.buffer(register).is_none_or(|buffer| buffer.format.is_some())
                && !self.addressed.is_unchecked(register)
        };
        match step.sources().next() {
            None => register
                .map_or(Place::Unknown(None), |register| Place::Word(Area::Counter(register), 0)),
            Some(_) if register.is_some_and(is_typed) => self.texel_place(thread, step, memory).0,
            Some(address) => {
                let [first, second, ..] = self.integers(thread, address);
                self.word_place(thread, step, memory, [first, second], 0)
            }
        }
    }

    /// Runs an atomic or a counter instruction, and gives what it returns.
    pub fn atomic(&mut self, thread: &Thread, step: &Step) -> Value {
        let opcode = step.instruction.opcode;
        let Some(memory) = step.find(Role::Memory) else { return Value::Undefined };
        let place = self.atomic_place(thread, step, memory);
        let data_type =
            if opcode == Opcode::ImmAtomicExch { DataType::Bits } else { DataType::Int };
        let mut sources =
            step.sources().skip(1).map(|source| self.source(thread, source, data_type)[0]);
        let step_by = Value::Exact(if opcode == Opcode::ImmAtomicConsume { u32::MAX } else { 1 });
        let first = sources.next().unwrap_or(step_by);
        let last = sources.last().unwrap_or(first);
        let apply = |old| alu::atomic(opcode, old, first, last);
        let commutative = alu::commutative_operation(opcode);
        let is_read = commutative.is_none() || step.destinations().next().is_some();
        let old = if is_read { self.read(thread, place) } else { Value::Undefined };
        let done = self.change(thread, place, commutative, |stored| {
            apply(if commutative.is_some() { stored } else { old })
        });
        match opcode {
            _ if !done => Value::Undefined,
            Opcode::ImmAtomicConsume => apply(old),
            _ => old,
        }
    }
}

impl Place {
    fn after(self, words: usize) -> Self {
        match self {
            Self::Word(area, word) => Self::Word(area, word + words),
            other => other,
        }
    }
}
