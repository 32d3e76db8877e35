//! The instructions that go through a sampler: `sample*` and `gather4*`.

use spirv::{Decoration, GlslStd450Op, Op};

use super::image::Image;
use crate::components::first_components;
use crate::dxbc::{gather_offset, opcode_flags};
use crate::interface::{Feature, ImageDim, Stage};
use crate::lower::operands::{Access, Source};
use crate::lower::{Lowering, Step};
use crate::options::Comparison;
use crate::spv::{Real, Scalar, Type};
use crate::ssa::{ImageOptions, IntOp, Lane, Lanes, Memo, Value};

/// What chooses the mip level.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    /// The derivatives of the coordinates.
    Implicit,
    /// Those, and a bias.
    Biased,
    Gradients,
    Given,
    Zero,
}

impl Lowering<'_> {
    pub(super) fn sampled_image(&mut self, image: &Image, access: &Access) -> Value {
        let handle = image.descriptor.handle(self.f);
        let sampler =
            access.sampler.filter(|_| !image.is_combined()).and_then(|it| self.descriptor(it));
        let Some(descriptor) = sampler else { return handle };
        let sampler = descriptor.handle(self.f);
        self.f.remember(Memo::SampledImage(handle, sampler), |f| {
            let ty = f.module().sampled_image_type(image.descriptor.ty);
            let joined = f.opaque(Op::SampledImage, ty, [handle, sampler]);
            if image.descriptor.key.is_non_uniform() || descriptor.key.is_non_uniform() {
                f.module().decorate(joined.id(), Decoration::NonUniform, &[]);
            }
            joined
        })
    }

    /// Coordinates may be a longer vector than the image needs, which saves a shuffle.
    fn coordinates(&mut self, source: Source, image: &Image) -> Value {
        if self.plan.is_for_webgpu() {
            return self.webgpu_coordinates(source, image);
        }
        let lanes = self.floats(source, first_components(image.ty.coordinates()));
        if lanes.first().is(Scalar::Float) && lanes.start_a_value() {
            return lanes.first().value();
        }
        self.f.join(&lanes, Scalar::Float)
    }

    pub(in crate::lower) fn sample(&mut self, step: &Step, level: Level) {
        let access = &step.access(self.plan);
        let compares = step.opcode().has(opcode_flags::COMPARES);
        let Some(image) = self.image(access) else { return self.write_zeros(step, access) };
        // Direct3D leaves a comparison on a volume undefined, and SPIR-V forbids it.
        if compares && image.ty.dim == ImageDim::D3 {
            return self.write_zeros(step, access);
        }
        let coordinates = self.coordinates(access.address(), &image);
        let reference = access.argument(0).filter(|_| compares).map(|it| self.float(it, 1));
        let least_lod = access.least_lod.map(|it| self.float(it, 1));
        let mut options = ImageOptions {
            min_lod: least_lod,
            reports_residency: step.reports_status(),
            ..Default::default()
        };
        self.choose_level(access, level, &image, &mut options);
        options.literal_offset = self.literal_offset(step, &image);
        let op = match (compares, options.lod.is_some() || options.gradients.is_some()) {
            (false, false) => Op::ImageSampleImplicitLod,
            (false, true) => Op::ImageSampleExplicitLod,
            (true, false) => Op::ImageSampleDrefImplicitLod,
            (true, true) => Op::ImageSampleDrefExplicitLod,
        };
        let ty = if compares { Type::FLOAT } else { image.texel_type() };
        let fixed =
            [self.sampled_image(&image, access), coordinates, reference.unwrap_or_default()];
        let (texel, is_resident) =
            self.f.image_op(op, ty, &fixed[..2 + usize::from(compares)], &options);
        let mut texel = texel.lanes();
        if let Some(least_lod) = least_lod {
            let is_empty = self.leaves_no_mip(&image, access, least_lod);
            let reads_alpha = !compares && access.resource.components(step.live()) & 0b1000 != 0;
            let outside =
                if reads_alpha { self.texel_out_of_bounds(&image) } else { texel.filled(0) };
            texel = self.f.choose(&is_empty.lanes().widened(texel.width()), &outside, &texel);
        }
        self.write_texel(step, access, &self.channels(&image, texel), is_resident);
    }

    fn choose_level(
        &mut self,
        access: &Access,
        level: Level,
        image: &Image,
        options: &mut ImageOptions,
    ) {
        let axes = first_components(image.ty.axes());
        let bias = access.argument(0).filter(|_| level == Level::Biased);
        match level {
            Level::Given => options.lod = access.argument(0).map(|lod| self.float(lod, 1)),
            Level::Gradients if image.is_one_row() => {
                options.gradients = Some(access.arguments().map(|it| {
                    let gradient = image.with_row(self.floats(it, 1), Lane::ZERO);
                    self.f.join(&gradient, Scalar::Float)
                }))
            }
            Level::Gradients => {
                options.gradients = Some(access.arguments().map(|it| self.float(it, axes)))
            }
            Level::Implicit | Level::Biased if self.plan.stage == Stage::Pixel => {
                // WGSL takes no gradients for a depth texture.
                let takes_gradients =
                    |_: &_| !(image.ty.depth && self.plan.is_for_webgpu() || image.is_one_row());
                let Some(address) = self.hoistable(access.address()).filter(takes_gradients) else {
                    return options.bias = bias.map(|bias| self.float(bias, 1));
                };
                let mut gradients =
                    [Op::DPdx, Op::DPdy].map(|op| self.hoisted_derivative(op, address, axes));
                if let Some(bias) = bias.map(|bias| self.float(bias, 1)) {
                    let scale = self.f.op(GlslStd450Op::Exp2, Type::FLOAT, [bias]);
                    let op = if image.ty.axes() > 1 { Op::VectorTimesScalar } else { Op::FMul };
                    gradients =
                        gradients.map(|gradient| self.f.op(op, gradient.ty(), [gradient, scale]));
                }
                options.gradients = Some(gradients);
            }
            Level::Implicit | Level::Biased | Level::Zero => {
                options.lod = Some(
                    options.min_lod.take().unwrap_or_else(|| self.f.real(Type::FLOAT, Real::ZERO)),
                );
            }
        }
    }

    /// Whether a least LOD lies past the last mip (5.8.5) or the sampler's range (5.9.4.5.4). Such a
    /// sample is out of bounds, where Vulkan would take the last mip or leave it undefined.
    fn leaves_no_mip(&mut self, image: &Image, access: &Access, least_lod: Value) -> Value {
        let (f, plan) = (&mut *self.f, self.plan);
        let levels = image.mip_count(f);
        let last_level = f.int_lane(IntOp::Sub, levels, 1);
        let mut most_lod = super::query::floats_of(f, &last_level.into());
        if let Some(bits) = access.sampler.and_then(|it| plan.max_lod(it.register(plan)?)) {
            let operands = [most_lod, f.splat(Type::FLOAT, bits)];
            most_lod = f.pure(GlslStd450Op::NMin, Type::FLOAT, operands);
        }
        f.pure(Op::FOrdGreaterThan, Type::BOOL, [least_lod, most_lod])
    }

    /// Zeros, but for the alpha of 1 that a format without alpha has. Only a load outside the image
    /// tells which, and a cube can't be loaded from.
    fn texel_out_of_bounds(&mut self, image: &Image) -> Lanes {
        if !self.plan.uses(Feature::RobustImageAccess2) || image.ty.dim == ImageDim::Cube {
            return Lanes::repeat(Lane::ZERO, 4);
        }
        let outside = self.f.splat(Scalar::Uint.times(image.ty.coordinates()), u32::MAX);
        let options = ImageOptions { lod: Some(self.f.uint(0)), ..Default::default() };
        image.read(self.f, outside, &options).0.lanes()
    }

    pub(in crate::lower) fn gather(&mut self, step: &Step) {
        let access = &step.access(self.plan);
        let (Some(image), Some(sampler)) = (self.image(access), access.sampler) else {
            return self.write_zeros(step, access);
        };
        let coordinates = self.coordinates(access.address(), &image);
        let mut options =
            ImageOptions { reports_residency: step.reports_status(), ..Default::default() };
        match access.offset.filter(|_| image.ty.dim != ImageDim::Cube) {
            Some(offset) => self.programmable_offset(offset, &mut options),
            None => options.literal_offset = self.literal_offset(step, &image),
        }
        let reference = access.argument(0);
        let emulated = self.plan.emulated_comparison(sampler.register(self.plan));
        let (op, selector) = match reference.filter(|_| emulated.is_none()) {
            Some(reference) => (Op::ImageDrefGather, self.float(reference, 1)),
            None => (Op::ImageGather, self.f.uint(sampler.channel())),
        };
        let fixed = [self.sampled_image(&image, access), coordinates, selector];
        let (texels, is_resident) = self.f.image_op(op, image.texel_type(), &fixed, &options);
        let texels = match reference.zip(emulated) {
            Some((reference, function)) => self.compare_texels(function, reference, texels),
            None => texels.lanes(),
        };
        self.write_texel(step, access, &texels.to_register(), is_resident);
    }

    /// The offset of `gather4_po`, cut as [`gather_offset`] cuts a literal.
    fn programmable_offset(&mut self, source: Source, options: &mut ImageOptions) {
        let (ty, offset) = (Scalar::Int.times(2), self.integers(source, 0b11));
        if offset.are_literals() {
            let words = offset.codes().0.map(|bits| gather_offset(bits) as u32);
            return options.literal_offset = Some(self.f.constant(ty, words));
        }
        let operands = [self.f.join(&offset, Scalar::Int), self.f.uint(0), self.f.uint(6)];
        options.offset = Some(self.f.pure(Op::BitFieldSExtract, ty, operands));
    }

    /// What a comparing sampler does, for the channels that Vulkan can't compare.
    fn compare_texels(&mut self, function: Comparison, reference: Source, texels: Value) -> Lanes {
        let [passed, failed] =
            [1.0f32, 0.0].map(|result| Lanes::repeat(result.to_bits().into(), 4));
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
        let references = self.floats(reference, 1).widened(4);
        let operands = [self.f.join(&references, Scalar::Float), texels];
        let passes = self.f.op(op, Scalar::Bool.times(4), operands);
        self.f.choose(&passes.lanes(), &passed, &failed)
    }
}
