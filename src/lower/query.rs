//! Questions about resources: `resinfo`, `bufinfo`, `sampleinfo`, `samplepos` and `lod`.

use spirv::{Capability, Op};

use super::float::reciprocal;
use super::image::{FULLY_MAPPED, Image};
use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::dxbc::{Dimension, Opcode, Operand, OperandKind, first_components};
use crate::options::HostValue;
use crate::reflect::ImageDim;
use crate::spv::{Id, Scalar, Type};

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

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn query(&mut self, step: &Step) {
        let opcode = step.statement.opcode;
        let resource = &step.operands[opcode.resource_position()];
        let answer = match opcode {
            Opcode::ResInfo => self.resource_info(step, resource),
            Opcode::BufInfo => self.buffer_size(resource).map(|size| Lanes::repeat(size, 4)),
            Opcode::Lod => self.lod(step),
            Opcode::SamplePos => self.sample_position(resource, &step.operands[2]),
            _ => self.sample_count(resource).map(|count| {
                match step.statement.controls() & SAMPLEINFO_UINT {
                    0 => self.floats_of(&count.into()),
                    _ => count.into(),
                }
            }),
        };
        self.write_texel(step, &answer.unwrap_or(Lanes::EMPTY).padded(), FULLY_MAPPED);
    }

    fn ask<const N: usize>(&mut self, op: Op, ty: Type, operands: [Id; N]) -> Lanes {
        self.spv.require(Capability::ImageQuery);
        Lanes::of(self.pure(op, ty, operands), ty)
    }

    pub(super) fn floats_of(&mut self, numbers: &Lanes) -> Lanes {
        let (ty, id) = (Scalar::Float.times(numbers.width()), self.gather(numbers, Scalar::Uint));
        Lanes::of(self.pure(Op::ConvertUToF, ty, [id]), ty)
    }

    /// The size along each axis, and the layers.
    fn image_size(&mut self, image: &Image, level: Lane) -> Lanes {
        let axes = if image.ty.dim == ImageDim::Cube { 2 } else { image.ty.axes() };
        let ty = Scalar::Uint.times(axes + u8::from(image.ty.arrayed));
        let handle = self.plain_image(image);
        if !image.ty.has_mips() {
            return self.ask(Op::ImageQuerySize, ty, [handle]);
        }
        let level = self.gather_one(level, Scalar::Uint);
        self.ask(Op::ImageQuerySizeLod, ty, [handle, level])
    }

    /// 1, or 0 for a null descriptor.
    fn one_if_bound(&mut self, image: &Image) -> Lane {
        let width = self.image_size(image, Lane::ZERO).first();
        self.scalar_int(IntOp::Min, width, 1)
    }

    pub(super) fn mip_count(&mut self, image: &Image) -> Lane {
        if !image.ty.has_mips() || image.descriptor.binding.is_demoted() {
            return self.one_if_bound(image);
        }
        let handle = self.plain_image(image);
        self.ask(Op::ImageQueryLevels, Type::UINT, [handle]).first()
    }

    /// A level out of range zeroes the sizes, but not the mip count (22.4.14).
    fn resource_info(&mut self, step: &Step, resource: &Operand) -> Option<Lanes> {
        let (wanted, return_type) =
            (resource.components(step.live()), step.statement.controls() & 3);
        let Some(image) = self.image(resource, None) else {
            // An empty slot's sizes are 0, and their reciprocals infinite.
            let dimension = self.analysis.ranges.all[self.range_of(resource)].view()?.dimension;
            let axes = if dimension.is_cube() { 2 } else { dimension.axes() };
            let infinities = Lanes::repeat(Lane::literal(f32::INFINITY.to_bits()), axes);
            return (return_type == RESINFO_RECIPROCAL).then_some(infinities);
        };
        let mut answer = [Lane::ZERO; 4];
        if wanted & 0b0111 != 0 {
            let level = self.integer_source(&step.operands[1], 1);
            let mut sizes = if level.single_literal() == Some(0) {
                self.image_size(&image, Lane::ZERO)
            } else {
                let levels = self.mip_count(&image);
                let exists = self.compare(Op::ULessThan, &level, &levels.into());
                let level = if image.ty.has_mips() {
                    self.choose(&exists, &level, &level.filled(0))
                } else {
                    level
                };
                let sizes = self.image_size(&image, level.first());
                self.choose(&exists, &sizes, &sizes.filled(0))
            };
            if return_type != RESINFO_UINT {
                sizes = self.floats_of(&sizes);
            }
            answer = sizes.padded();
            if return_type == RESINFO_RECIPROCAL {
                let ty = Scalar::Float.times(sizes.width());
                let reciprocals = Lanes::of(reciprocal(self.spv, ty, sizes.first().id()), ty);
                let axes = sizes.len() - usize::from(image.ty.arrayed);
                answer[..axes].copy_from_slice(&reciprocals[..axes]);
            }
        }
        if wanted & 0b1000 != 0 {
            let levels = self.mip_count(&image);
            answer[3] = if return_type == RESINFO_UINT {
                levels
            } else {
                self.floats_of(&levels.into()).first()
            };
        }
        Some(answer.into_iter().collect())
    }

    /// Bytes of a raw buffer, structures of a structured one, and else elements (22.4.1).
    fn buffer_size(&mut self, resource: &Operand) -> Option<Lane> {
        let range = self.range_of(resource);
        let descriptor =
            self.range_descriptor(self.descriptors.ranges[range].own?, range, resource);
        let elements = match &descriptor.binding.image {
            Some(ty) => self.image_size(&Image { descriptor, ty }, Lane::ZERO).first(),
            None => self.buffer_words(&descriptor),
        };
        Some(match descriptor.binding.stride {
            Some(stride) => {
                let operands = [elements.id(), self.spv.uint(stride / 4)];
                Lanes::of(self.pure(Op::UDiv, Type::UINT, operands), Type::UINT).first()
            }
            None if descriptor.binding.dimension == Some(Dimension::RawBuffer) => {
                self.scalar_int(IntOp::Mul, elements, 4)
            }
            None => elements,
        })
    }

    fn sample_count(&mut self, resource: &Operand) -> Option<Lane> {
        if resource.kind == OperandKind::Rasterizer {
            return Some(self.rasterizer_samples());
        }
        let image = self.image(resource, None)?;
        if !image.ty.multisampled {
            return Some(self.one_if_bound(&image));
        }
        let handle = self.plain_image(&image);
        Some(self.ask(Op::ImageQuerySamples, Type::UINT, [handle]).first())
    }

    fn rasterizer_samples(&mut self) -> Lane {
        match self.options.rasterizer_samples {
            HostValue::Constant(count) => Lane::literal(count),
            HostValue::PushConstant(offset) => self.push_constant(offset),
            HostValue::Specialization(id) => {
                if self.globals.singles.rasterizer_samples == 0 {
                    self.globals.singles.rasterizer_samples =
                        self.spv.specialization_constant(id, 1);
                }
                Lanes::of(self.globals.singles.rasterizer_samples, Type::UINT).first()
            }
        }
    }

    /// A bad index, no resource or a single sample all give the centre (22.4.22).
    fn sample_position(&mut self, resource: &Operand, index: &Operand) -> Option<Lanes> {
        if resource.kind != OperandKind::Rasterizer && !self.image(resource, None)?.ty.multisampled
        {
            return None;
        }
        let count: Lanes = self.sample_count(resource)?.into();
        let index = self.integer_source(index, 1);
        let exists = self.compare(Op::ULessThan, &index, &count);
        let entry = self.int(IntOp::Add, &count, &index);
        let entry = self.choose(&exists, &entry, &entry.filled(0)).first();
        let ty = Scalar::Float.times(2);
        if self.globals.singles.sample_positions == 0 {
            let words = |[x, y]: [i8; 2]| {
                [x, y, 0, 0].map(|sixteenths| (f32::from(sixteenths) / 16.0).to_bits())
            };
            self.globals.singles.sample_positions =
                self.constant_table(ty, SAMPLE_POSITIONS.into_iter().map(words));
        }
        let path = [
            self.globals.singles.sample_positions,
            self.clamped_index(entry, SAMPLE_POSITIONS.len() as u32),
        ];
        Some(Lanes::of(self.load_once(spirv::StorageClass::Private, ty, &path), ty))
    }

    /// The clamped and the unclamped level (22.5.6).
    fn lod(&mut self, step: &Step) -> Option<Lanes> {
        let [address, texture, sampler] = [1, 2, 3].map(|at| &step.operands[at]);
        let ask = |this: &mut Self| {
            let image = this.image(texture, Some(sampler))?;
            let coordinates = this.float_source(address, first_components(image.ty.axes()));
            let sampled_image = this.sampled_image(&image, sampler);
            Some(this.ask(Op::ImageQueryLod, Scalar::Float.times(2), [sampled_image, coordinates]))
        };
        let is_static = texture.relative == 0 && sampler.relative == 0;
        if is_static && self.needs_hoisting(address) { self.in_prologue(ask) } else { ask(self) }
    }
}
