//! The instructions that go through a sampler: `sample*` and `gather4*`.

use spirv::{GlslStd450Op, Op};

use super::image::{Extras, Image};
use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::values::Made;
use super::{Lowering, Step};
use crate::dxbc::opcode_flags::{CLAMPS, COMPARES, DIFFERENTIATES};
use crate::dxbc::{Opcode, Operand, Stage, first_components, gather_offset};
use crate::options::{Comparison, Feature};
use crate::reflect::{DescriptorType, ImageDim, ImageType};
use crate::spv::{Id, Real, Scalar, Type};

impl Lowering<'_> {
    pub(super) fn sampled_image(&mut self, image: &Image, sampler: &Operand) -> Id {
        let handle = self.handle(&image.descriptor);
        let range = self.range_of(sampler);
        let is_combined =
            image.descriptor.binding.descriptor_type == DescriptorType::CombinedImageSampler;
        let Some(binding) = self.descriptors.ranges[range].own.filter(|_| !is_combined) else {
            return handle;
        };
        let descriptor = self.range_descriptor(binding, range, sampler);
        let sampler = self.handle(&descriptor);
        // SPIR-V wants it made in the block that uses it.
        let block = if self.cache.is_outermost_only() { 0 } else { self.block };
        self.remember(Made::Handle.key(2, [handle, sampler, block, 0]), |this| {
            let ty = this.spv.sampled_image_type(image.descriptor.ty);
            let joined = this.spv.op(Op::SampledImage, ty, [handle, sampler]);
            this.non_uniform_if(
                image.descriptor.is_non_uniform || descriptor.is_non_uniform,
                joined,
            )
        })
    }

    /// Coordinates may be a longer vector than the image needs, which saves a shuffle.
    fn coordinates(&mut self, source: &Operand, image: &ImageType) -> Id {
        let lanes = self.float_lanes(source, first_components(image.coordinates()));
        if lanes.first().is(Scalar::Float) && lanes.start_a_value() {
            return lanes.first().id();
        }
        self.gather(&lanes, Scalar::Float)
    }

    #[inline(never)]
    pub(super) fn sample(&mut self, step: &Step) {
        let opcode = step.statement.opcode;
        let (at, compares) = (opcode.resource_position(), opcode.has(COMPARES));
        let [address, texture, sampler] = [at - 1, at, at + 1].map(|at| &step.operands[at]);
        // Direct3D leaves a comparison on a volume undefined, and SPIR-V forbids it.
        let image = self
            .image(texture, Some(sampler))
            .filter(|image| !compares || image.ty.dim != ImageDim::D3);
        let Some(image) = image else { return self.write_zeros(step) };
        let coordinates = self.coordinates(address, image.ty);
        let reference = if compares { self.float_source(&step.operands[at + 2], 1) } else { 0 };
        // fxc passes a clamp of 0 where the source has none.
        let clamp = step.operands.last().filter(|clamp| opcode.has(CLAMPS) && !clamp.is_zero());
        let least_lod = clamp.map(|clamp| self.float_source(clamp, 1));
        let mut extras = self.level_of_detail(step, at, image.ty, least_lod);
        extras.literal_offset = self.literal_offset(step, image.ty);
        let op = match (compares, extras.lod.is_some() || extras.gradients.is_some()) {
            (false, false) => Op::ImageSampleImplicitLod,
            (false, true) => Op::ImageSampleExplicitLod,
            (true, false) => Op::ImageSampleDrefImplicitLod,
            (true, true) => Op::ImageSampleDrefExplicitLod,
        };
        let ty = if compares { Type::FLOAT } else { image.texel_type() };
        let fixed = [self.sampled_image(&image, sampler), coordinates, reference];
        let fixed = &fixed[..2 + usize::from(compares)];
        let (texel, status) = self.image_op(op, ty, fixed, extras, step.reports_status());
        let mut texel = Lanes::of(texel, ty);
        if let Some(least_lod) = least_lod {
            let is_empty = self.leaves_no_mip(&image, sampler, least_lod);
            let reads_alpha = !compares && texture.components(step.live()) & 0b1000 != 0;
            let outside =
                if reads_alpha { self.texel_out_of_bounds(&image) } else { texel.filled(0) };
            texel = self.choose(&is_empty.widened(texel.width()), &outside, &texel);
        }
        self.write_texel(step, &texel.widened(4).padded(), status);
    }

    /// Whether a least LOD lies past the last mip (5.8.5) or the sampler's range (5.9.4.5.4). Such a
    /// sample is out of bounds, where Vulkan would take the last mip or leave it undefined.
    fn leaves_no_mip(&mut self, image: &Image, sampler: &Operand, least_lod: Id) -> Lanes {
        let levels = self.mip_count(image);
        let last_level = self.scalar_int(IntOp::Sub, levels, 1);
        let mut most_lod = self.floats_of(&last_level.into()).first().id();
        let max_lod = self.literal_register(sampler).and_then(|it| self.options.max_lods.get(&it));
        if let Some(&bits) = max_lod {
            let operands = [most_lod, self.spv.splat(Type::FLOAT, bits)];
            most_lod = self.pure_glsl(GlslStd450Op::NMin, Type::FLOAT, operands);
        }
        Lanes::of(self.pure(Op::FOrdGreaterThan, Type::BOOL, [least_lod, most_lod]), Type::BOOL)
    }

    /// Zeros, but for the alpha of 1 that a format without alpha has. Only a load outside the image
    /// tells which, and a cube can't be loaded from.
    fn texel_out_of_bounds(&mut self, image: &Image) -> Lanes {
        let is_robust = self.reflection.features.contains(Feature::RobustImageAccess2);
        if !is_robust || image.ty.dim == ImageDim::Cube {
            return Lanes::repeat(Lane::ZERO, 4);
        }
        let outside = self.spv.splat(Scalar::Uint.times(image.ty.coordinates()), u32::MAX);
        let extras = Extras { lod: Some(self.spv.uint(0)), ..Extras::default() };
        self.read_texel(image, outside, extras, false).0
    }

    /// The operands that choose the mip level. `at` is the resource's position.
    fn level_of_detail(
        &mut self,
        step: &Step,
        at: usize,
        image: &ImageType,
        min_lod: Option<Id>,
    ) -> Extras {
        use Opcode::*;
        let (opcode, rest) = (step.statement.opcode, &step.operands[at + 2..]);
        let axes = first_components(image.axes());
        let mut extras = Extras { min_lod, ..Extras::default() };
        let has_bias = matches!(opcode, SampleB | SampleBClS);
        match opcode {
            SampleL | SampleLS => extras.lod = Some(self.float_source(&rest[0], 1)),
            SampleD | SampleDClS => {
                extras.gradients = Some([0, 1].map(|at| self.float_source(&rest[at], axes)))
            }
            _ if !opcode.has(DIFFERENTIATES) || self.stage != Stage::Pixel => {
                extras.lod = Some(
                    extras.min_lod.take().unwrap_or_else(|| self.spv.real(Type::FLOAT, Real::ZERO)),
                );
            }
            _ if self.needs_hoisting(&step.operands[at - 1]) => {
                let mut gradients =
                    [Op::DPdx, Op::DPdy].map(|op| self.hoisted_derivative(op, at - 1, axes));
                if has_bias {
                    let ty = Scalar::Float.times(image.axes());
                    let bias = self.float_source(&rest[0], 1);
                    let scale = self.spv.glsl(GlslStd450Op::Exp2, Type::FLOAT, [bias]);
                    let op = if ty.width > 1 { Op::VectorTimesScalar } else { Op::FMul };
                    gradients = gradients.map(|gradient| self.spv.op(op, ty, [gradient, scale]));
                }
                extras.gradients = Some(gradients);
            }
            _ => extras.bias = has_bias.then(|| self.float_source(&rest[0], 1)),
        }
        extras
    }

    #[inline(never)]
    pub(super) fn gather_texels(&mut self, step: &Step) {
        let opcode = step.statement.opcode;
        let at = opcode.resource_position();
        let sampler = &step.operands[at + 1];
        let Some(image) = self.image(&step.operands[at], Some(sampler)) else {
            return self.write_zeros(step);
        };
        let address = &step.operands[at - 1 - usize::from(opcode.gathers_at_offset())];
        let coordinates = self.coordinates(address, image.ty);
        let extras = if opcode.gathers_at_offset() && image.ty.dim != ImageDim::Cube {
            self.programmable_offset(&step.operands[at - 1])
        } else {
            Extras { literal_offset: self.literal_offset(step, image.ty), ..Extras::default() }
        };
        let reference = step.operands.get(at + 2);
        let emulated =
            self.analysis.usage.emulated_comparison(self.options, self.literal_register(sampler));
        let (op, selector) = match reference.filter(|_| emulated.is_none()) {
            Some(reference) => (Op::ImageDrefGather, self.float_source(reference, 1)),
            None => (Op::ImageGather, self.spv.uint(sampler.component(0) as u32)),
        };
        let ty = image.texel_type();
        let fixed = [self.sampled_image(&image, sampler), coordinates, selector];
        let (id, status) = self.image_op(op, ty, &fixed, extras, step.reports_status());
        let mut texels = Lanes::of(id, ty);
        if let Some((reference, function)) = reference.zip(emulated) {
            texels = self.compare_texels(function, reference, id);
        }
        self.write_texel(step, &texels.padded(), status);
    }

    /// The offset of `gather4_po`, cut as [`gather_offset`] cuts a literal.
    fn programmable_offset(&mut self, source: &Operand) -> Extras {
        let ty = Scalar::Int.times(2);
        let offset = self.integer_source(source, 0b11);
        if offset.are_literals() {
            let words = offset.codes().0.map(|bits| gather_offset(bits) as u32);
            return Extras {
                literal_offset: Some(self.spv.constant(ty, words)),
                ..Extras::default()
            };
        }
        let operands = [self.gather(&offset, Scalar::Int), self.spv.uint(0), self.spv.uint(6)];
        Extras { offset: Some(self.pure(Op::BitFieldSExtract, ty, operands)), ..Extras::default() }
    }

    /// What a comparing sampler does, for the channels that Vulkan can't compare.
    fn compare_texels(&mut self, function: Comparison, reference: &Operand, texels: Id) -> Lanes {
        let [passed, failed] =
            [1.0f32, 0.0].map(|result| Lanes::repeat(Lane::literal(result.to_bits()), 4));
        let op = match function {
            Comparison::Never => return failed,
            Comparison::Always => return passed,
            Comparison::Less => Op::FOrdLessThan,
            Comparison::Equal => Op::FOrdEqual,
            Comparison::LessEqual => Op::FOrdLessThanEqual,
            Comparison::Greater => Op::FOrdGreaterThan,
            Comparison::NotEqual => Op::FUnordNotEqual,
            Comparison::GreaterEqual => Op::FOrdGreaterThanEqual,
        };
        let references = self.float_lanes(reference, 1).widened(4);
        let (references, ty) = (self.gather(&references, Scalar::Float), Scalar::Bool.times(4));
        let passes = Lanes::of(self.spv.op(op, ty, [references, texels]), ty);
        self.choose(&passes, &passed, &failed)
    }
}
