//! What all image instructions share, and the loads and stores of single texels.

use spirv::{Capability, Op, StorageClass};

use super::Level;
use super::descriptors::Descriptor;
use crate::components::first_components;
use crate::interface::{DescriptorType, ImageDim, ImageType};
use crate::lower::operands::{Access, Resource};
use crate::lower::{Lowering, Step};
use crate::spv::{Scalar, Type};
use crate::ssa::{Function, ImageOptions, Lane, Lanes, Memo, Value};

#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub descriptor: Descriptor<'a>,
    pub ty: &'a ImageType,
}

impl<'a> Image<'a> {
    pub fn of(descriptor: Descriptor<'a>) -> Option<Self> {
        descriptor.binding.image.as_ref().map(|ty| Self { descriptor, ty })
    }

    pub fn texel_type(&self) -> Type {
        Scalar::from(self.ty.sampled_type).times(4)
    }

    pub fn is_combined(&self) -> bool {
        self.descriptor.binding.descriptor_type == DescriptorType::CombinedImageSampler
    }

    /// The image, taken out of its pair with a sampler if it is in one.
    pub fn alone(&self, f: &mut Function) -> Value {
        let handle = self.descriptor.handle(f);
        if !self.is_combined() {
            return handle;
        }
        f.remember(Memo::Image(handle), |f| {
            let ty = f.module().image_type(self.ty);
            f.opaque(Op::Image, ty, [handle])
        })
    }

    pub fn texel_pointer(&self, f: &mut Function, coordinates: Value) -> Value {
        let ty = f.module().pointer_type(StorageClass::Image, self.texel_type().scalar.times(1));
        let operands = [self.descriptor.pointer(f), coordinates, f.uint(0)];
        let pointer = f.opaque(Op::ImageTexelPointer, ty, operands);
        self.descriptor.marked(f, pointer)
    }

    /// A texel, and whether it was resident if that is asked for.
    pub fn read(
        &self,
        f: &mut Function,
        coordinates: Value,
        options: &ImageOptions,
    ) -> (Value, Option<Value>) {
        if self.ty.storage && self.ty.format.is_none() {
            f.module().require(Capability::StorageImageReadWithoutFormat);
        }
        let fixed = [self.alone(f), coordinates];
        let op = if self.ty.storage { Op::ImageRead } else { Op::ImageFetch };
        f.image_op(op, self.texel_type(), &fixed, options)
    }

    pub fn write(&self, f: &mut Function, coordinates: Value, texel: &Lanes) {
        if self.ty.format.is_none() {
            f.module().require(Capability::StorageImageWriteWithoutFormat);
        }
        let (texel, handle) = (f.join(texel, self.texel_type().scalar), self.alone(f));
        f.statement(Op::ImageWrite, [handle, coordinates, texel]);
    }
}

impl<'a> Lowering<'a> {
    /// The image that a `t#` or `u#` names, unless nothing is bound there. With combined samplers
    /// that is its pair with the sampler or, without one, its first pair.
    #[inline(always)]
    pub(super) fn image(&mut self, access: &Access) -> Option<Image<'a>> {
        let descriptor = match self.pair_of(access.resource, access.sampler) {
            Some(pair) => {
                let binding = self.plan.descriptors.first_pair + pair;
                self.resources.descriptor(self.f, binding, None, Lane::ZERO)
            }
            None => self.descriptor(access.resource)?,
        };
        Image::of(descriptor)
    }

    fn pair_of(&self, texture: Resource, sampler: Option<Resource>) -> Option<usize> {
        let ranges = Some(&self.plan.analysis.ranges).filter(|ranges| !ranges.pairs.is_empty())?;
        let sampler = match sampler {
            Some(sampler) => Some(sampler.register(self.plan)?),
            None => None,
        };
        ranges.find_pair(texture.range(), texture.register(self.plan)?, sampler)
    }

    /// The instruction's immediate offset. It skips the layer.
    #[inline]
    pub(super) fn texel_offset(&self, step: &Step, image: &Image) -> [u32; 4] {
        let offset = self.plan.program.texel_offset(step.statement);
        let axes = image.ty.axes() - u8::from(offset[1] != 0 && image.is_one_row());
        [0, 1, 2, 3].map(|axis| if axis < axes { offset[usize::from(axis) % 3] as u32 } else { 0 })
    }

    /// That offset as an operand. Cubes and buffers have none.
    pub(super) fn literal_offset(&mut self, step: &Step, image: &Image) -> Option<Value> {
        let (words, ty) = (self.texel_offset(step, image), image.ty);
        let has_offset = words != [0; 4] && !matches!(ty.dim, ImageDim::Cube | ImageDim::Buffer);
        has_offset.then(|| self.f.constant(Scalar::Int.times(ty.axes()), words))
    }

    fn texel_coordinates(&mut self, step: &Step, access: &Access, image: &Image) -> Value {
        if self.plan.is_for_webgpu() {
            return self.webgpu_texel(step, access.address(), image);
        }
        let coordinates = self.uint(access.address(), first_components(image.ty.coordinates()));
        if image.descriptor.binding.offset_table().is_none() {
            return coordinates;
        }
        let part = self.part_of(image.descriptor.binding, access.resource, Type::UINT);
        part.place_or_outside(self.f, coordinates, Type::UINT)
    }

    /// What an unbound resource gives.
    pub(super) fn write_zeros(&mut self, step: &Step, access: &Access) {
        self.write_texel(step, access, &[Lane::ZERO; 4], None);
    }

    /// `ld`, `ldms` and `ld_uav_typed`. The image's type decides which operands count.
    pub(in crate::lower) fn load_texel(&mut self, step: &Step, level: Level) {
        let access = &step.access(self.plan);
        let Some(image) = self.image(access) else { return self.write_zeros(step, access) };
        let coordinates = self.texel_coordinates(step, access, &image);
        let mut options =
            ImageOptions { reports_residency: step.reports_status(), ..Default::default() };
        if !image.ty.storage && !self.plan.is_for_webgpu() {
            options.literal_offset = self.literal_offset(step, &image);
        }
        // A demoted image has one level and one sample, whatever the operands say.
        let has_level = level == Level::Given && !image.descriptor.binding.is_demoted();
        if image.ty.multisampled {
            let sample = access.argument(0).map(|sample| self.uint(sample, 1));
            options.sample = Some(sample.unwrap_or_else(|| self.f.uint(0)));
        } else if image.ty.has_mips() {
            options.lod =
                Some(if has_level { self.uint(access.address(), 0b1000) } else { self.f.uint(0) });
        }
        let (texel, is_resident) = image.read(self.f, coordinates, &options);
        self.write_texel(step, access, &self.channels(&image, texel.lanes()), is_resident);
    }

    pub(in crate::lower) fn store_texel(&mut self, step: &Step) {
        let access = &step.access(self.plan);
        let Some(image) = self.image(access) else { return };
        let coordinates = self.texel_coordinates(step, access, &image);
        let [texel] = access.arguments();
        let (texel, may_write) = (self.floats(texel, 0xf), self.may_write());
        self.f.when(may_write, |f| image.write(f, coordinates, &texel));
    }
}
