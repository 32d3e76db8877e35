//! Questions about resources: `resinfo`, `bufinfo`, `sampleinfo`, `samplepos` and `lod`.

use spirv::{Capability, Op};

use super::buffer::{Store, buffer_length};
use super::image::Image;
use crate::components::first_components;
use crate::dxbc::OperandKind;
use crate::interface::{Dimension, ImageDim};
use crate::lower::alu::{convert_integers, reciprocal};
use crate::lower::operands::Access;
use crate::lower::{Lowering, Step};
use crate::options::HostValue;
use crate::spv::{Real, Scalar, Type};
use crate::ssa::{Function, IntOp, Lane, Lanes, Value};

/// The return types in the controls of `resinfo` and `sampleinfo`.
const RESINFO_RECIPROCAL: u32 = 1;
const RESINFO_UINT: u32 = 2;
const SAMPLEINFO_UINT: u32 = 1;

/// The standard patterns (19.2.4), in sixteenths of a pixel from its centre. Sample i of n is
/// entry n + i.
#[rustfmt::skip]
const SAMPLE_POSITIONS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

fn ask<const N: usize>(f: &mut Function, op: Op, ty: Type, operands: [Value; N]) -> Lanes {
    f.module().require(Capability::ImageQuery);
    f.pure(op, ty, operands).lanes()
}

pub fn floats_of(f: &mut Function, numbers: &Lanes) -> Value {
    let value = f.join(numbers, Scalar::Uint);
    f.pure(Op::ConvertUToF, numbers.type_as(Scalar::Float), [value])
}

impl Image<'_> {
    /// The size along each axis, and the layers.
    fn size(&self, f: &mut Function, level: Lane) -> Lanes {
        let axes = if self.ty.dim == ImageDim::Cube { 2 } else { self.ty.axes() };
        let (ty, handle) = (Scalar::Uint.times(axes + u8::from(self.ty.arrayed)), self.alone(f));
        if !self.ty.has_mips() {
            return ask(f, Op::ImageQuerySize, ty, [handle]);
        }
        let level = f.join_one(level, Scalar::Uint);
        ask(f, Op::ImageQuerySizeLod, ty, [handle, level])
    }

    /// The size of a level, or zeros if there is no such level.
    fn checked_size(&self, f: &mut Function, level: Lanes, is_for_webgpu: bool) -> Lanes {
        let size = |f: &mut Function, level| match self.size(f, level) {
            size if is_for_webgpu => self.size_without_layers(f, size.first().value()),
            size => size,
        };
        if level.single_literal() == Some(0) {
            return size(f, Lane::ZERO);
        }
        let levels = self.mip_count(f);
        let exists = f.compare(Op::ULessThan, &level, &levels.into());
        let level =
            if self.ty.has_mips() { f.choose(&exists, &level, &level.filled(0)) } else { level };
        let sizes = size(f, level.first());
        f.choose(&exists, &sizes, &sizes.filled(0))
    }

    /// The answer to a query that the image's type allows, and else 1, or 0 for a null descriptor.
    fn count(&self, f: &mut Function, query: Op, is_allowed: bool) -> Lane {
        if is_allowed {
            let handle = self.alone(f);
            return ask(f, query, Type::UINT, [handle]).first();
        }
        let width = self.size(f, Lane::ZERO).first();
        f.int_lane(IntOp::Min, width, 1)
    }

    pub fn mip_count(&self, f: &mut Function) -> Lane {
        self.count(
            f,
            Op::ImageQueryLevels,
            self.ty.has_mips() && !self.descriptor.binding.is_demoted(),
        )
    }
}

/// Each question gives `None` for an answer of zeros.
impl Lowering<'_> {
    pub(in crate::lower) fn query(
        &mut self,
        step: &Step,
        question: fn(&mut Self, &Step, &Access) -> Option<Lanes>,
    ) {
        let access = &step.access(self.plan);
        let answer = question(self, step, access).unwrap_or(Lanes::EMPTY);
        self.write_texel(step, access, &answer.padded(), None);
    }

    /// A level out of range zeroes the sizes, but not the mip count (22.4.14).
    pub(in crate::lower) fn resource_info(
        &mut self,
        step: &Step,
        access: &Access,
    ) -> Option<Lanes> {
        let wanted = access.resource.components(step.live());
        let return_type = step.statement.controls() & 3;
        let Some(image) = self.image(access) else {
            // An empty slot's sizes are 0, and their reciprocals infinite.
            let dimension =
                self.plan.analysis.ranges.all[access.resource.range()].view()?.dimension;
            let axes = if dimension.is_cube() { 2 } else { dimension.axes() };
            return (return_type == RESINFO_RECIPROCAL)
                .then(|| Lanes::repeat(f32::INFINITY.to_bits().into(), axes));
        };
        let typed = |f: &mut Function, it: Lanes| {
            if return_type == RESINFO_UINT { it } else { floats_of(f, &it).lanes() }
        };
        let mut answer = [Lane::ZERO; 4];
        if wanted & 0b0111 != 0 {
            let level = self.integers(access.address(), 1);
            let sizes = image.checked_size(self.f, level, self.plan.is_for_webgpu());
            let sizes = typed(self.f, sizes);
            answer = sizes.padded();
            if return_type == RESINFO_RECIPROCAL {
                let reciprocals =
                    reciprocal(self.f, self.alu.exactness(step), sizes.first().value()).lanes();
                let axes = sizes.len() - usize::from(image.ty.arrayed);
                answer[..axes].copy_from_slice(&reciprocals[..axes]);
            }
        }
        if wanted & 0b1000 != 0 {
            let levels = image.mip_count(self.f);
            answer[3] = typed(self.f, levels.into()).first();
        }
        Some(Lanes::masked(&answer, 0xf))
    }

    /// Bytes of a raw buffer, structures of a structured one, and else elements (22.4.1).
    pub(in crate::lower) fn buffer_size(&mut self, _: &Step, access: &Access) -> Option<Lanes> {
        let (memory, f) = (self.memory(access.resource)?, &mut *self.f);
        let elements = match (memory.part, memory.store) {
            (Some(part), _) => part.length,
            (None, Store::Texels(image)) => image.size(f, Lane::ZERO).first(),
            (None, Store::Buffer(descriptor)) => buffer_length(f, &descriptor).lane(),
            (None, Store::Shared { .. } | Store::Addressed(_)) => return None,
        };
        let size = match memory.stride {
            Some(stride) => {
                let operands = [
                    f.join_one(elements, Scalar::Uint),
                    f.uint(stride / 4 / u32::from(memory.element.width)),
                ];
                f.pure(Op::UDiv, Type::UINT, operands).lane()
            }
            None if memory.binding?.dimension == Some(Dimension::RawBuffer) => {
                f.int_lane(IntOp::Mul, elements, 4)
            }
            None => elements,
        };
        Some(Lanes::repeat(size, 4))
    }

    pub(in crate::lower) fn sample_info(&mut self, step: &Step, access: &Access) -> Option<Lanes> {
        let count = self.sample_count(access)?.into();
        Some(if step.statement.controls() & SAMPLEINFO_UINT != 0 {
            count
        } else {
            floats_of(self.f, &count).lanes()
        })
    }

    fn sample_count(&mut self, access: &Access) -> Option<Lane> {
        if access.resource.kind() != OperandKind::Rasterizer {
            let image = self.image(access)?;
            return Some(image.count(self.f, Op::ImageQuerySamples, image.ty.multisampled));
        }
        Some(self.resources.host_value(self.f, self.plan.rasterizer_samples(), 1))
    }

    /// A bad index, no resource or a single sample all give the centre (22.4.22).
    pub(in crate::lower) fn sample_position(&mut self, _: &Step, access: &Access) -> Option<Lanes> {
        if access.resource.kind() != OperandKind::Rasterizer && !self.image(access)?.ty.multisampled
        {
            return None;
        }
        let (count, [index]) = (self.sample_count(access)?, access.arguments());
        let index = self.integer(index);
        if let Some(words) = self.plan.sample_positions()
            && access.resource.kind() == OperandKind::Rasterizer
        {
            return Some(self.host_sample_position(words, count, index));
        }
        let f = &mut *self.f;
        let exists = f.compare(Op::ULessThan, &index.into(), &count.into());
        let entry = f.int_lane(IntOp::Add, count, index);
        let entry = f.choose(&exists, &entry.into(), &Lane::ZERO.into()).first();
        // These quotients are exact, so the caller's rounding mode has no say.
        let words = |[x, y]: [i8; 2]| {
            [x, y, 0, 0].map(|sixteenths| (f32::from(sixteenths) / 16.0).to_bits())
        };
        let positions = SAMPLE_POSITIONS.into_iter().map(words);
        let ty = Scalar::Float.times(2);
        Some(self.resources.look_up(f, |it| &mut it.sample_positions, ty, positions, entry))
    }

    /// Each sample has a byte of the words, with x and then y as signed sixteenths.
    #[cold]
    fn host_sample_position(&mut self, words: [HostValue; 4], count: Lane, index: Lane) -> Lanes {
        let words = words.map(|word| self.resources.host_value(self.f, word, 0));
        let f = &mut *self.f;
        let mut word = Lanes::from(Lane::ZERO);
        for (end, candidate) in [4, 8, 12, 16].into_iter().zip(words).rev() {
            let end = f.int_lane(IntOp::Min, count, end);
            let is_before = f.compare(Op::ULessThan, &index.into(), &end.into());
            word = f.choose(&is_before, &candidate.into(), &word);
        }
        let byte = f.int_lane(IntOp::And, index, 3);
        let first_bit = f.int_lane(IntOp::Mul, byte, 8);
        let bits = f.int_lane(IntOp::ShiftRight, word.first(), first_bit);
        let sixteenths = [28, 24].map(|to_top| {
            let at_top = f.int_lane(IntOp::ShiftLeft, bits, to_top);
            f.int_lane(IntOp::ShiftRightSigned, at_top, 28)
        });
        let sixteenths = sixteenths.into_iter().collect();
        let sixteenths = convert_integers(f, &sixteenths, Scalar::Int, Scalar::Float);
        let step = f.real(sixteenths.ty(), const { Real::new(1.0 / 16.0) });
        f.op(Op::FMul, sixteenths.ty(), [sixteenths, step]).lanes()
    }

    /// The clamped and the unclamped level (22.5.6).
    pub(in crate::lower) fn lod(&mut self, _: &Step, access: &Access) -> Option<Lanes> {
        let question = |this: &mut Self| {
            let image = this.image(access)?;
            let coordinates = this.float(access.address(), first_components(image.ty.axes()));
            let operands = [this.sampled_image(&image, access), coordinates];
            Some(ask(this.f, Op::ImageQueryLod, Scalar::Float.times(2), operands))
        };
        let is_static =
            !access.resource.is_indexed() && !access.sampler.is_some_and(|it| it.is_indexed());
        if is_static && self.hoistable(access.address()).is_some() {
            self.in_prologue(question)
        } else {
            question(self)
        }
    }
}
