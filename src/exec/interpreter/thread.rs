//! The registers of one invocation, and how operands read and write them.

use std::collections::BTreeMap;

use super::code::Code;
use super::identity::Identity;
use super::machine::Machine;
use super::value::{UNDEFINED, Value, Vector, ZERO};
use super::{double, float};
use crate::dxbc::{DataType, Operand, OperandKind};
use crate::options::Workaround;

const PORTS: usize = 32;

pub struct Thread {
    /// Distinct among the invocations of a group, or of a draw.
    pub id: u32,
    /// The next instruction, unless the invocation has ended.
    pub next: Option<usize>,
    /// Each running `loop` with its iteration, and each running call. With `next` they order
    /// invocations by progress.
    pub frames: Vec<(usize, u64)>,
    /// Whether its effects count, if that is known. A helper or discarded pixel runs without any.
    pub alive: Option<bool>,
    /// Where a pixel's centre is.
    pub centre: [f32; 2],
    pub inputs: Vec<Vector>,
    pub outputs: Vec<Vector>,
    /// The registers without a number, such as `vThreadID` and `oDepth`.
    pub named: BTreeMap<OperandKind, Vector>,
    /// Of each temp component.
    pub identities: Vec<[Identity; 4]>,
    writes: u64,
    temps: Vec<Vector>,
    indexable_temps: BTreeMap<u32, Vec<Vector>>,
}

impl Thread {
    pub fn new(machine: &Machine, id: u32) -> Self {
        let Code { temps, indexable_temps, .. } = machine.code;
        let zeroed = machine.job.options.uses(Workaround::ZeroIndexableTemps);
        let array = |length| vec![if zeroed { [ZERO; 4] } else { UNDEFINED }; length];
        Self {
            id,
            next: Some(0),
            frames: Vec::new(),
            alive: Some(true),
            centre: [0.0; 2],
            inputs: Vec::new(),
            outputs: vec![UNDEFINED; PORTS],
            named: BTreeMap::new(),
            identities: vec![Default::default(); *temps],
            writes: 0,
            temps: vec![UNDEFINED; *temps],
            indexable_temps: indexable_temps
                .iter()
                .map(|(&id, &length)| (id, array(length)))
                .collect(),
        }
    }

    /// Sets the components of an input that its declaration names.
    pub fn set_input(&mut self, declared: &Operand, values: Vector) {
        if declared.kind != OperandKind::Input {
            self.named.insert(declared.kind, values);
            return;
        }
        self.inputs.resize(PORTS, UNDEFINED);
        if let Some(input) = self.inputs.get_mut(declared.values[0] as usize) {
            assign(input, declared.mask, values);
        }
    }

    /// The registers that a destination may be one of, and which of its indices picks it.
    fn file(&mut self, operand: &Operand) -> (&mut [Vector], Option<usize>) {
        match operand.kind {
            OperandKind::Temp => (&mut self.temps, Some(0)),
            OperandKind::Output => (&mut self.outputs, Some(0)),
            OperandKind::IndexableTemp => {
                let array = self.indexable_temps.get_mut(&operand.values[0]);
                (array.map(Vec::as_mut_slice).unwrap_or_default(), Some(1))
            }
            kind => (std::slice::from_mut(self.named.entry(kind).or_insert(UNDEFINED)), None),
        }
    }

    /// Writes the components that a destination names, in the register that [`Machine::locate`]
    /// found. If that is unknown or out of range, any register of the file may have changed.
    pub fn write(&mut self, operand: &Operand, register: Option<u32>, values: Vector) {
        self.writes += 1;
        let write = self.writes;
        self.identify(operand, |component| Some(Identity::new(write, component)));
        let (file, _) = self.file(operand);
        match register.and_then(|index| file.get_mut(index as usize)) {
            Some(target) => assign(target, operand.mask, values),
            None => file.iter_mut().for_each(|target| assign(target, operand.mask, UNDEFINED)),
        }
    }

    /// Changes the identities of the components that a destination names, if it is a temp.
    pub fn identify(&mut self, operand: &Operand, identity: impl Fn(usize) -> Option<Identity>) {
        let register = self.identities.get_mut(operand.values[0] as usize);
        let Some(register) = register.filter(|_| operand.kind == OperandKind::Temp) else { return };
        for component in (0..4).filter(|component| operand.mask >> component & 1 != 0) {
            register[component] = identity(component).unwrap_or(register[component]);
        }
    }

    /// Makes undefined whatever a destination could name.
    pub fn spoil(&mut self, operand: &Operand) {
        let (_, index) = self.file(operand);
        let register = index.map_or(0, |index| operand.values[index]);
        self.write(operand, (operand.relative == 0).then_some(register), UNDEFINED);
    }
}

fn assign(target: &mut Vector, mask: u8, values: Vector) {
    for component in 0..4 {
        if mask >> component & 1 != 0 {
            target[component] = values[component];
        }
    }
}

pub fn swizzle(operand: &Operand, values: Vector) -> Vector {
    let pick = |position| values[operand.component(position)];
    [pick(0), pick(1), pick(2), pick(3)]
}

/// Vector number `index` of a constant buffer. Past its end it is 0.
fn constant(words: &[u32], index: u32) -> Vector {
    let word = |at| words.get(4 * index as usize + at).map_or(ZERO, |&bits| Value::Exact(bits));
    [word(0), word(1), word(2), word(3)]
}

impl Machine<'_> {
    /// Index number `position` of an operand, if it is known.
    pub fn index(&self, thread: &Thread, operand: &Operand, position: usize) -> Option<u32> {
        let base = operand.values[position];
        match self.code.program.relative_index(operand, position) {
            Some(relative) => Some(base.wrapping_add(self.scalar(thread, relative)?)),
            None => Some(base),
        }
    }

    /// The register that a destination names within its file.
    pub fn locate(&self, thread: &mut Thread, operand: &Operand) -> Option<u32> {
        let (_, position) = thread.file(operand);
        position.map_or(Some(0), |position| self.index(thread, operand, position))
    }

    fn register(&self, thread: &Thread, operand: &Operand) -> Option<Vector> {
        let index = |position| self.index(thread, operand, position);
        let element = |file: &[Vector], position| file.get(index(position)? as usize).copied();
        match operand.kind {
            OperandKind::Temp => element(&thread.temps, 0),
            OperandKind::Immediate32 | OperandKind::Immediate64 => {
                Some(operand.values.map(Value::Exact))
            }
            OperandKind::Input => element(&thread.inputs, 0),
            OperandKind::Output => element(&thread.outputs, 0),
            OperandKind::IndexableTemp => {
                element(thread.indexable_temps.get(&operand.values[0])?, 1)
            }
            OperandKind::ImmediateConstantBuffer => {
                Some(constant(self.code.immediate_constants, index(0)?))
            }
            OperandKind::ConstantBuffer => {
                let buffer = self.buffer(self.binding(thread, operand)?);
                let vector = index(operand.indices().len().checked_sub(1)?)?;
                Some(constant(buffer.map_or(&[], |buffer| &buffer.words), vector))
            }
            OperandKind::This => Some(self.class_instance(index(0)?)?.this.map(Value::Exact)),
            kind => thread.named.get(&kind).copied(),
        }
    }

    /// A source, swizzled and with its modifiers applied as `data_type` has them.
    pub fn source(&self, thread: &Thread, operand: &Operand, data_type: DataType) -> Vector {
        modify(
            operand,
            swizzle(operand, self.register(thread, operand).unwrap_or(UNDEFINED)),
            data_type,
        )
    }

    pub fn floats(&self, thread: &Thread, operand: &Operand) -> Vector {
        self.source(thread, operand, DataType::Float)
    }

    pub fn integers(&self, thread: &Thread, operand: &Operand) -> [Option<u32>; 4] {
        self.source(thread, operand, DataType::Int).map(Value::exact)
    }

    pub fn scalar(&self, thread: &Thread, operand: &Operand) -> Option<u32> {
        self.source(thread, operand, DataType::Int)[0].exact()
    }
}

pub fn modify(operand: &Operand, values: Vector, data_type: DataType) -> Vector {
    if !operand.has_modifier() {
        return values;
    }
    let apply = |absolute: fn(Value) -> Value, negate: fn(Value) -> Value| {
        let values = if operand.is_absolute() { values.map(absolute) } else { values };
        if operand.is_negated() { values.map(negate) } else { values }
    };
    fn integer(value: Value, function: fn(i32) -> i32) -> Value {
        value.exact().map_or(Value::Undefined, |bits| Value::Exact(function(bits as i32) as u32))
    }
    match data_type {
        DataType::Float | DataType::Bits => apply(float::absolute, float::negate),
        DataType::Int | DataType::Uint => apply(
            |value| integer(value, i32::wrapping_abs),
            |value| integer(value, i32::wrapping_neg),
        ),
        DataType::Double => double::modify(&values, operand),
    }
}
