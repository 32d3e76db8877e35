//! Running a pixel shader in quads, with its inputs, derivatives and targets (functional
//! specification 16 and 22.5).

use std::collections::BTreeMap;

use super::code::Step;
use super::float::{self, ONE, ULP};
use super::machine::Machine;
use super::query::sample_position;
use super::sampling::passes;
use super::stages::{leaving, output_registers};
use super::thread::{Thread, modify, swizzle};
use super::value::{Span, UNDEFINED, Value, Vector, ZERO};
use super::{Prediction, skipped};
use crate::dxbc::{
    DataType, Interpolation, IoDeclaration, Opcode, OperandKind, SystemValue, opcode_flags,
};
use crate::exec::{Draw, Failure, Output};
use crate::options::Comparison;

/// A value in each pixel of a quad, row by row, as seen from one of them.
pub struct Gradients {
    values: [Vector; 4],
    lane: usize,
}

impl Gradients {
    /// The difference along an axis, 0 or 1, in the row or column of `lane`.
    fn fine(&self, axis: usize, lane: usize) -> Vector {
        let (from, to) = (self.values[lane & !(1 << axis)], self.values[lane | 1 << axis]);
        std::array::from_fn(|component| float::subtract(to[component], from[component]))
    }

    /// The derivatives in x and y, for which a device may take either row and either column.
    pub fn coarse(&self) -> [Vector; 2] {
        [0, 1].map(|axis| {
            let (first, last) = (self.fine(axis, 0), self.fine(axis, 3));
            std::array::from_fn(|component| first[component].join(last[component]))
        })
    }

    pub fn for_instruction(&self, opcode: Opcode) -> Vector {
        match opcode {
            Opcode::DerivRtxFine => self.fine(0, self.lane),
            Opcode::DerivRtyFine => self.fine(1, self.lane),
            Opcode::DerivRtx | Opcode::DerivRtxCoarse => self.coarse()[0],
            _ => self.coarse()[1],
        }
    }
}

fn is_power_of_two(number: f32) -> bool {
    number.is_normal() && number.to_bits() << 9 == 0
}

/// An input that is no system value, at a position.
fn interpolate(draw: &Draw, io: &IoDeclaration, [x, y]: [f32; 2]) -> Vector {
    let plane = draw.cover.planes.get(&io.operand.values[0]).copied().unwrap_or_default();
    let [width, height] = draw.targets.size.map(|size| size as f32);
    let weights_are_exact = [width, height, draw.cover.w].into_iter().all(is_power_of_two);
    std::array::from_fn(|component| {
        let origin = Value::Exact(plane.origin[component]);
        let [dx, dy] = [plane.dx[component], plane.dy[component]];
        let at = |x, y| {
            let terms = [
                (origin, ONE),
                (Value::float(dx), Value::float(x)),
                (Value::float(dy), Value::float(y)),
            ];
            float::sum_of_products(&terms, false)
        };
        // A position finer than any sample's, beyond the far corners.
        let never_rounds = at(2.0 * width + 1.0 / 16.0, 2.0 * height + 1.0 / 16.0)
            .span()
            .is_some_and(|span| span.low == span.high);
        let size = f32::from_bits(plane.origin[component]).abs()
            + 2.0 * (dx.abs() * width + dy.abs() * height);
        match io.interpolation {
            None | Some(Interpolation::Constant) => origin,
            _ if weights_are_exact && never_rounds => at(x, y),
            _ => at(x, y).span().map_or(Value::Undefined, |span| {
                Value::within(span.widen(8.0 * ULP * f64::from(size)))
            }),
        }
    })
}

fn is_per_sample(io: &IoDeclaration) -> bool {
    matches!(
        io.interpolation,
        Some(Interpolation::LinearSample | Interpolation::NoPerspectiveSample)
    ) || io.system_value == Some(SystemValue::SampleIndex)
}

fn moved(centre: [f32; 2], offset: [f32; 2]) -> [f32; 2] {
    [centre[0] + offset[0], centre[1] + offset[1]]
}

impl Machine<'_> {
    /// The `eval_*` instructions. All samples are covered, so the centroid is the centre.
    pub fn evaluate_input(&self, thread: &Thread, step: &Step) -> Option<Vector> {
        let draw = &self.job.draw;
        let source = &step.operands[1];
        let offset = match step.instruction.opcode {
            Opcode::EvalSampleIndex => {
                sample_position(draw.targets.samples, self.scalar(thread, &step.operands[2])?)?
            }
            Opcode::EvalSnapped => {
                let [u, v, ..] = self.integers(thread, &step.operands[2]);
                [u?, v?].map(|bits| ((bits << 28) as i32 >> 28) as f32 / 16.0)
            }
            _ => [0.0; 2],
        };
        let register =
            self.index(thread, source, 0).filter(|_| source.kind == OperandKind::Input)?;
        let io = self.code.inputs.iter().find(|io| {
            io.operand.kind == OperandKind::Input
                && io.operand.values[0] == register
                && io.system_value.is_none()
        })?;
        let values = interpolate(draw, io, moved(thread.centre, offset));
        Some(modify(source, swizzle(source, values), DataType::Float))
    }

    /// An invocation for a pixel, or for one of its samples.
    fn start_pixel(&self, id: u32, [x, y]: [u32; 2], sample: Option<u32>) -> Thread {
        let draw = &self.job.draw;
        let mut thread = Thread::new(self, id);
        let is_drawn = x < draw.targets.size[0] && y < draw.targets.size[1];
        thread.alive = Some(is_drawn);
        thread.centre = [x as f32 + 0.5, y as f32 + 0.5];
        let offset = sample
            .and_then(|sample| sample_position(draw.targets.samples, sample))
            .unwrap_or_default();
        let divided = |number: f32| match is_power_of_two(draw.cover.w) {
            true => Value::float(number),
            false => {
                Value::within(Span::point(number.into()).widen_by(|bound| 8.0 * ULP * bound.abs()))
            }
        };
        for io in &self.code.inputs {
            let position = moved(thread.centre, if is_per_sample(io) { offset } else { [0.0; 2] });
            let values = match (io.operand.kind, io.system_value) {
                (OperandKind::InputCoverage, _) if is_drawn => {
                    [Value::Exact(!u32::MAX.checked_shl(draw.targets.samples).unwrap_or(0)); 4]
                }
                (OperandKind::PrimitiveId, _) => [ZERO; 4],
                (kind, _) if kind != OperandKind::Input => UNDEFINED,
                (_, Some(SystemValue::Position)) => {
                    let [x, y] = position.map(Value::float);
                    [x, y, divided(draw.cover.z), divided(draw.cover.w)]
                }
                (_, Some(SystemValue::IsFrontFace)) => [Value::mask(true); 4],
                (_, Some(SystemValue::SampleIndex)) => [Value::Exact(sample.unwrap_or(0)); 4],
                (_, None | Some(SystemValue::ClipDistance | SystemValue::CullDistance)) => {
                    interpolate(draw, io, position)
                }
                _ => [ZERO; 4],
            };
            thread.set_input(io.operand, values);
        }
        thread
    }

    /// Runs four invocations. Each waits at a derivative for those that have yet to come to it.
    fn run_quad(&mut self, quad: &mut [Thread; 4]) -> Result<(), Failure> {
        loop {
            for thread in quad.iter_mut() {
                self.advance(thread, |step| {
                    step.instruction.opcode.has(opcode_flags::DIFFERENTIATES)
                })?;
            }
            let progress = quad
                .each_ref()
                .map(|thread| Some([thread.frames.as_slice(), &[(thread.next?, 0)]].concat()));
            let Some(slowest) = progress.iter().flatten().min() else { return Ok(()) };
            let present = progress.each_ref().map(|progress| progress.as_ref() == Some(slowest));
            let (at, _) = slowest[slowest.len() - 1];
            let Some(source) = self.code.steps[at].sources().next() else { return Ok(()) };
            // Inputs and constants have derivatives even in divergent flow (16.8.2).
            let is_fixed = source.relative == 0
                && !matches!(source.kind, OperandKind::Temp | OperandKind::IndexableTemp);
            let values = match is_fixed || present == [true; 4] {
                true => quad.each_ref().map(|thread| self.floats(thread, source)),
                false => [UNDEFINED; 4],
            };
            for (lane, thread) in quad.iter_mut().enumerate().filter(|&(lane, _)| present[lane]) {
                self.execute(thread, at, Some(&Gradients { values, lane }))?;
            }
        }
    }

    /// Writes what an invocation leaves for one sample, which is number `index` in the targets.
    fn merge(&self, thread: &Thread, sample: u32, index: usize, prediction: &mut Prediction) {
        let Draw { cover, targets, .. } = &self.job.draw;
        let declared = |kinds: &[OperandKind]| {
            let io = self.code.outputs.iter().find(|io| kinds.contains(&io.operand.kind))?;
            let written = thread.named.get(&io.operand.kind).filter(|_| thread.alive.is_some());
            Some(written.map_or(Value::Undefined, |value| value[0]))
        };
        let early = self.code.early_depth;
        let exported = declared(&[
            OperandKind::Depth,
            OperandKind::DepthGreaterEqual,
            OperandKind::DepthLessEqual,
        ]);
        let depth = match exported.filter(|_| !early) {
            Some(Value::Undefined) => Value::Undefined,
            Some(depth) => float::saturate(depth),
            None if is_power_of_two(cover.w) => Value::float(cover.z),
            None => Value::within(Span::point(cover.z.into()).widen(4.0 * ULP)),
        };
        let stencil = declared(&[OperandKind::StencilRef])
            .filter(|_| !early)
            .unwrap_or(Value::Exact(targets.stencil_reference));
        let stencil = stencil.exact().map_or(Value::Undefined, |bits| Value::Exact(bits & 0xff));
        let covered = declared(&[OperandKind::OutputCoverage])
            .map_or(Some(true), |mask| Some(mask.exact()? >> (sample & 31) & 1 != 0));
        let tests = [
            thread.alive,
            covered,
            passes(targets.depth_test, depth, Value::Exact(targets.clear_depth)),
        ];
        let is_written = if tests.contains(&Some(false)) {
            Some(false)
        } else {
            tests.into_iter().try_fold(true, |_, test| test)
        };
        let signature = self.code.shader.output_signature();
        for (output, values) in prediction {
            let (new, is_written) = match *output {
                Output::Target(register) => (
                    leaving(signature, register, thread, targets.clear.map(Value::Exact)).to_vec(),
                    is_written,
                ),
                Output::Depth => (vec![depth], if early { Some(true) } else { is_written }),
                _ => (vec![stencil], if early { Some(true) } else { is_written }),
            };
            for (old, &new) in values[index * new.len()..].iter_mut().zip(&new) {
                match is_written {
                    Some(true) => *old = new,
                    Some(false) => {}
                    None => *old = Value::Undefined,
                }
            }
        }
    }
}

pub fn draw(machine: &mut Machine) -> Result<Prediction, Failure> {
    let targets = &machine.job.draw.targets;
    let [width, height] = targets.size;
    let count =
        (width as usize).saturating_mul(height as usize).saturating_mul(targets.samples as usize);
    let is_plain =
        targets.layers == 1 && targets.viewports == 1 && !targets.conservative && count <= 1 << 20;
    if !is_plain || machine.code.early_depth && targets.depth_test != Comparison::Always {
        return skipped("the interpreter does not model this rasterizer state");
    }
    let mut prediction = BTreeMap::from([
        (Output::Depth, vec![Value::Exact(targets.clear_depth); count]),
        (Output::Stencil, vec![ZERO; count]),
    ]);
    for register in output_registers(machine.code.shader.output_signature()) {
        prediction.insert(Output::Target(register), targets.clear.map(Value::Exact).repeat(count));
    }
    let per_sample = machine.code.inputs.iter().any(is_per_sample);
    let shaded: Vec<_> =
        if per_sample { (0..targets.samples).map(Some).collect() } else { vec![None] };
    let quads = (0..height).step_by(2).flat_map(|y| (0..width).step_by(2).map(move |x| (x, y)));
    for (number, ((x, y), sample)) in
        (0..).zip(quads.flat_map(|quad| shaded.iter().map(move |&sample| (quad, sample))))
    {
        let pixels = [[x, y], [x + 1, y], [x, y + 1], [x + 1, y + 1]];
        let mut quad = [0, 1, 2, 3]
            .map(|lane| machine.start_pixel(4 * number + lane, pixels[lane as usize], sample));
        machine.run_quad(&mut quad)?;
        for (thread, [x, y]) in
            quad.iter().zip(pixels).filter(|&(_, [x, y])| x < width && y < height)
        {
            for sample in sample.map_or(0..targets.samples, |sample| sample..sample + 1) {
                machine.merge(
                    thread,
                    sample,
                    ((y * width + x) * targets.samples + sample) as usize,
                    &mut prediction,
                );
            }
        }
    }
    Ok(prediction)
}
