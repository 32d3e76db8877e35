//! Running the invocations of a dispatch, and those of a vertex shader.

use super::code::Step;
use super::machine::Machine;
use super::thread::Thread;
use super::value::{UNDEFINED, Value, Vector, ZERO};
use super::{Prediction, skipped};
use crate::dxbc::{Opcode, OperandKind, SystemValue, sync_flags};
use crate::exec::{Failure, Output};
use crate::interface::{ComponentType, SignatureElement, Topology};

/// The points of a box, with x running fastest.
fn grid([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

fn waits_for_the_group(step: &Step) -> bool {
    step.instruction.opcode == Opcode::Sync
        && step.instruction.controls() & sync_flags::THREADS != 0
}

pub fn compute(machine: &mut Machine) -> Result<Prediction, Failure> {
    let size = machine.code.thread_group;
    let vector =
        |[x, y, z]: [u32; 3]| [Value::Exact(x), Value::Exact(y), Value::Exact(z), Value::Undefined];
    for (number, group) in (0..).zip(grid(machine.job.dispatch.groups)) {
        machine.memory.start_group(number);
        let start = |(index, local): (u32, [u32; 3])| {
            let mut thread = Thread::new(machine, index);
            let global = [0, 1, 2]
                .map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]));
            thread.named.extend([
                (OperandKind::ThreadId, vector(global)),
                (OperandKind::ThreadGroupId, vector(group)),
                (OperandKind::ThreadIdInGroup, vector(local)),
                (OperandKind::ThreadIndexInGroup, [Value::Exact(index); 4]),
            ]);
            thread
        };
        let mut threads: Vec<_> = (0..).zip(grid(size)).map(start).collect();
        if threads.is_empty() {
            return Err(Failure::Failed("a thread group has no threads".into()));
        }
        run_group(machine, &mut threads)?;
    }
    Ok(Prediction::new())
}

fn run_group(machine: &mut Machine, threads: &mut [Thread]) -> Result<(), Failure> {
    loop {
        threads.iter_mut().try_for_each(|thread| machine.advance(thread, waits_for_the_group))?;
        let first = &threads[0];
        if threads.iter().any(|thread| (thread.next, &thread.frames) != (first.next, &first.frames))
        {
            return skipped("a barrier is in divergent flow");
        }
        let Some(at) = first.next else { return Ok(()) };
        machine.memory.pass_barrier(machine.code.steps[at].instruction.controls());
        threads.iter_mut().for_each(|thread| thread.next = Some(at + 1));
    }
}

/// The components of `o#` that a signature has, as they leave the stage, and `rest` for the others.
pub fn leaving(
    signature: &[SignatureElement],
    register: u32,
    thread: &Thread,
    rest: Vector,
) -> Vector {
    let written = thread
        .outputs
        .get(register as usize)
        .filter(|_| thread.alive.is_some())
        .unwrap_or(&UNDEFINED);
    std::array::from_fn(|component| {
        let holds = |element: &&SignatureElement| {
            element.register() == Some(register) && element.mask() >> component & 1 != 0
        };
        match signature.iter().find(holds).map(SignatureElement::component_type) {
            Some(ComponentType::Float) => written[component].through_float_format(),
            Some(_) => written[component],
            None => rest[component],
        }
    })
}

pub fn output_registers(signature: &[SignatureElement]) -> Vec<u32> {
    let mut registers: Vec<_> = signature.iter().filter_map(SignatureElement::register).collect();
    registers.sort_unstable();
    registers.dedup();
    registers
}

pub fn vertex(machine: &mut Machine) -> Result<Prediction, Failure> {
    let vertices = &machine.job.draw.vertices;
    let corners = match vertices.topology {
        Topology::PointList => 1,
        Topology::LineList => 2,
        Topology::TriangleList => 3,
        _ => return skipped("the interpreter draws only lists"),
    };
    let signature = machine.code.shader.output_signature();
    let registers = output_registers(signature);
    let mut prediction = Prediction::new();
    for (id, [vertex, instance, _]) in
        (0..).zip(grid([vertices.count / corners * corners, vertices.instances, 1]))
    {
        let mut thread = Thread::new(machine, id);
        for io in &machine.code.inputs {
            let attribute = vertices
                .attributes
                .get(&io.operand.values[0])
                .and_then(|all| all.get(vertex as usize));
            let words = match io.system_value {
                Some(SystemValue::VertexId) => [vertex; 4],
                Some(SystemValue::InstanceId) => [instance; 4],
                _ if io.operand.kind != OperandKind::Input => continue,
                _ => attribute.copied().unwrap_or_default(),
            };
            thread.set_input(io.operand, words.map(Value::Exact));
        }
        machine.advance(&mut thread, |_| false)?;
        for &register in &registers {
            let values = prediction.entry(Output::Vertices { stream: 0, register }).or_default();
            values.extend(leaving(signature, register, &thread, [ZERO; 4]));
        }
    }
    Ok(prediction)
}
