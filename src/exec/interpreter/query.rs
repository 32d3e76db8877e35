//! The instructions that ask about a resource (functional specification 22.4.1, 22.4.14, 22.4.21
//! and 22.4.22).

use super::code::Step;
use super::float;
use super::machine::Machine;
use super::pixel::Gradients;
use super::thread::Thread;
use super::value::{Value, Vector, ZERO};
use crate::dxbc::{Content, Opcode, Operand, OperandKind, Role};
use crate::interface::Dimension;

/// The standard sample patterns (19.2.4), in sixteenths of a pixel from its centre.
#[rustfmt::skip]
const PATTERNS: [&[[i8; 2]]; 5] = [
    &[[0, 0]],
    &[[4, 4], [-4, -4]],
    &[[-2, -6], [6, -2], [-6, 2], [2, 6]],
    &[[1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7]],
    &[[1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
      [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8]],
];

/// Where a sample lies relative to its pixel's centre, if there is such a sample.
pub fn sample_position(count: u32, index: u32) -> Option<[f32; 2]> {
    let pattern = PATTERNS.iter().find(|pattern| pattern.len() == count as usize)?;
    Some(pattern.get(index as usize)?.map(|sixteenths| f32::from(sixteenths) / 16.0))
}

impl Machine<'_> {
    pub fn query(
        &self,
        thread: &Thread,
        step: &Step,
        gradients: Option<&Gradients>,
    ) -> Option<Vector> {
        let resource = step.find(Role::Resource)?;
        let argument = || self.scalar(thread, step.sources().next()?);
        match step.instruction.opcode {
            Opcode::Lod => self.query_lod(thread, step, gradients?),
            Opcode::ResInfo => {
                self.texture_size(thread, resource, argument()?, step.instruction.controls() & 3)
            }
            Opcode::SampleInfo => {
                let count = self.sample_count(thread, resource)?;
                let as_integer = step.instruction.controls() & 1 != 0;
                Some([
                    if as_integer { Value::Exact(count) } else { Value::float(count as f32) },
                    ZERO,
                    ZERO,
                    ZERO,
                ])
            }
            Opcode::SamplePos => {
                let position = sample_position(self.sample_count(thread, resource)?, argument()?);
                let [x, y] = position.unwrap_or_default().map(Value::float);
                Some([x, y, ZERO, ZERO])
            }
            _ => {
                let Some(buffer) = self.buffer(self.binding(thread, resource)?) else {
                    return Some([ZERO; 4]);
                };
                let unit =
                    buffer.format.map(|format| 4 * format.channels).or(self.stride(step, resource));
                Some(
                    [Value::Exact((4 * buffer.words.len() as u32).checked_div(unit.unwrap_or(1))?);
                        4],
                )
            }
        }
    }

    fn sample_count(&self, thread: &Thread, resource: &Operand) -> Option<u32> {
        if resource.kind == OperandKind::Rasterizer {
            return Some(self.job.draw.targets.samples);
        }
        Some(self.texture(self.binding(thread, resource)?).map_or(0, |texture| texture.samples))
    }

    /// `resinfo`, whose `mode` is 0 for floats, 1 for reciprocals and 2 for integers.
    fn texture_size(
        &self,
        thread: &Thread,
        resource: &Operand,
        mip: u32,
        mode: u32,
    ) -> Option<Vector> {
        let texture = self.texture(self.binding(thread, resource)?);
        let declared = self.code.ranges.get(&(resource.kind.register_class()?, resource.values[0]));
        let dimension = match (texture, declared) {
            (Some(texture), _) => texture.dimension,
            (None, Some((_, Content::View(view)))) => view.dimension,
            _ => return None,
        };
        let axes = if dimension.is_cube() { 2 } else { usize::from(dimension.axes()) };
        let mut numbers = [0, 0, 0, texture.map_or(0, |texture| texture.mips)];
        if let Some(texture) = texture.filter(|texture| mip < texture.mips) {
            numbers[..axes].copy_from_slice(&texture.mip_size(mip)[..axes]);
            if dimension.is_array() {
                numbers[axes] = texture.layers;
            }
        }
        Some(std::array::from_fn(|at| match mode {
            _ if at == 2 && dimension == Dimension::TextureCubeArray => Value::Undefined,
            2 => Value::Exact(numbers[at]),
            1 if at < axes => float::divide(float::ONE, Value::float(numbers[at] as f32), true),
            _ => Value::float(numbers[at] as f32),
        }))
    }
}
