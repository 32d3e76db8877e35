//! What all image instructions share, and the loads and stores of single texels.

use spirv::{Capability, ImageOperands, Op};

use super::descriptors::Descriptor;
use super::lanes::{Lane, Lanes};
use super::values::Made;
use super::{Lowering, Step};
use crate::dxbc::opcode_flags::FEEDBACK;
use crate::dxbc::{Opcode, Operand, first_components};
use crate::reflect::{DescriptorType, ImageDim, ImageType};
use crate::spv::{Id, Scalar, Type};

/// The status of an access that found everything mapped. A status is ours to define (5.9.4.5.2).
pub const FULLY_MAPPED: Lane = Lane::literal(u32::MAX);

#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub descriptor: Descriptor<'a>,
    pub ty: &'a ImageType,
}

impl Image<'_> {
    pub fn texel_type(&self) -> Type {
        Scalar::from(self.ty.sampled_type).times(4)
    }
}

/// The optional operands of an image instruction.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub bias: Option<Id>,
    pub lod: Option<Id>,
    pub gradients: Option<[Id; 2]>,
    pub literal_offset: Option<Id>,
    pub offset: Option<Id>,
    pub sample: Option<Id>,
    pub min_lod: Option<Id>,
}

impl<'a> Lowering<'a> {
    /// The image that a `t#` or `u#` names, unless nothing is bound there. With combined samplers
    /// that is its pair with `sampler` or, without one, its first pair.
    pub(super) fn image(
        &mut self,
        operand: &Operand,
        sampler: Option<&Operand>,
    ) -> Option<Image<'a>> {
        let range = self.range_of(operand);
        let descriptor = match self.pair_of(range, operand, sampler) {
            Some(pair) => self.descriptor(self.descriptors.first_pair + pair, None, Lane::ZERO),
            None => self.range_descriptor(self.descriptors.ranges[range].own?, range, operand),
        };
        Some(Image { descriptor, ty: descriptor.binding.image.as_ref()? })
    }

    fn pair_of(&self, range: usize, texture: &Operand, sampler: Option<&Operand>) -> Option<usize> {
        if self.analysis.ranges.pairs.is_empty() {
            return None;
        }
        let sampler = match sampler {
            Some(sampler) => Some(self.literal_register(sampler)?),
            None => None,
        };
        self.analysis.ranges.find_pair(range, self.literal_register(texture)?, sampler)
    }

    /// The image alone, taken out of its pair if it is in one.
    pub(super) fn plain_image(&mut self, image: &Image) -> Id {
        let handle = self.handle(&image.descriptor);
        if image.descriptor.binding.descriptor_type != DescriptorType::CombinedImageSampler {
            return handle;
        }
        self.remember(Made::Handle.key(1, [handle, 0, 0, 0]), |this| {
            let ty = this.spv.image_type(image.ty);
            this.spv.op(Op::Image, ty, [handle])
        })
    }

    /// The instruction's immediate offset. It skips the layer, and cubes and buffers have none.
    pub(super) fn literal_offset(&mut self, step: &Step, image: &ImageType) -> Option<Id> {
        let offset = self.program.texel_offset(step.statement);
        let words = [0, 1, 2, 3]
            .map(|axis| if axis < image.axes() { offset[usize::from(axis) % 3] as u32 } else { 0 });
        let has_offset = words != [0; 4] && !matches!(image.dim, ImageDim::Cube | ImageDim::Buffer);
        has_offset.then(|| self.spv.constant(Scalar::Int.times(image.axes()), words))
    }

    /// Writes any sample, gather, fetch or read, with its extras in the order of their mask.
    /// Returns the result and, in the sparse form, the status.
    pub(super) fn image_op(
        &mut self,
        op: Op,
        ty: Type,
        fixed: &[Id],
        extras: Extras,
        reports: bool,
    ) -> (Id, Lane) {
        let Extras { bias, lod, gradients, literal_offset, offset, sample, min_lod } = extras;
        let optional = [
            (ImageOperands::BIAS, bias),
            (ImageOperands::LOD, lod),
            (ImageOperands::GRAD, gradients.map(|[x, _]| x)),
            (ImageOperands::GRAD, gradients.map(|[_, y]| y)),
            (ImageOperands::CONST_OFFSET, literal_offset),
            (ImageOperands::OFFSET, offset),
            (ImageOperands::SAMPLE, sample),
            (ImageOperands::MIN_LOD, min_lod),
        ];
        let mut operands = [0; 12];
        operands[..3].copy_from_slice(&[fixed[0], fixed[1], fixed.get(2).copied().unwrap_or(0)]);
        let mut count = fixed.len();
        for (flag, id) in optional {
            if let Some(id) = id {
                count = count.max(fixed.len() + 1) + 1;
                operands[fixed.len()] |= flag.bits();
                operands[count - 1] = id;
            }
        }
        if offset.is_some() {
            self.spv.require(Capability::ImageGatherExtended);
        }
        if min_lod.is_some() {
            self.spv.require(Capability::MinLod);
        }
        if !reports {
            return (self.spv.op_some(op, ty, operands, count), FULLY_MAPPED);
        }
        self.spv.require(Capability::SparseResidency);
        let pair = self.spv.pair_type(Type::UINT, ty);
        let both = self.spv.op_some(sparse_form(op), pair, operands, count);
        let code = self.spv.op(Op::CompositeExtract, Type::UINT, [both, 0]);
        let is_mapped = self.spv.op(Op::ImageSparseTexelsResident, Type::BOOL, [code]);
        (self.spv.op(Op::CompositeExtract, ty, [both, 1]), Lanes::of(is_mapped, Type::BOOL).first())
    }

    /// Writes a result in the order of the resource's swizzle, and the status if there is one.
    pub(super) fn write_texel(&mut self, step: &Step, texel: &[Lane; 4], status: Lane) {
        let opcode = step.statement.opcode;
        let lanes =
            Lanes::select(texel, step.operands[opcode.resource_position()].swizzle, step.live());
        if opcode.has(FEEDBACK) {
            return self.write_both(step, [lanes, status.into()]);
        }
        self.write(step, &lanes);
    }

    /// What an unbound resource gives.
    pub(super) fn write_zeros(&mut self, step: &Step) {
        self.write_texel(step, &[Lane::ZERO; 4], FULLY_MAPPED);
    }

    pub(super) fn read_texel(
        &mut self,
        image: &Image,
        address: Id,
        extras: Extras,
        reports: bool,
    ) -> (Lanes, Lane) {
        if image.ty.storage && image.ty.format.is_none() {
            self.spv.require(Capability::StorageImageReadWithoutFormat);
        }
        self.reads_varying |= image.ty.storage;
        let op = if image.ty.storage { Op::ImageRead } else { Op::ImageFetch };
        let fixed = [self.plain_image(image), address];
        let (texel, status) = self.image_op(op, image.texel_type(), &fixed, extras, reports);
        (Lanes::of(texel, image.texel_type()), status)
    }

    /// `ld`, `ldms` and `ld_uav_typed`. The image's type decides which operands count.
    #[inline(never)]
    pub(super) fn load_texel(&mut self, step: &Step) {
        let opcode = step.statement.opcode;
        let at = opcode.resource_position();
        let Some(image) = self.image(&step.operands[at], None) else {
            return self.write_zeros(step);
        };
        let address = &step.operands[at - 1];
        let coordinates = self.uint_source(address, first_components(image.ty.coordinates()));
        let mut extras = Extras::default();
        if !image.ty.storage {
            extras.literal_offset = self.literal_offset(step, image.ty);
        }
        // A demoted image has one level and one sample, whatever the operands say.
        let has_mip =
            matches!(opcode, Opcode::Ld | Opcode::LdS) && !image.descriptor.binding.is_demoted();
        if image.ty.multisampled {
            extras.sample = Some(match step.operands.get(at + 1) {
                Some(sample) => self.uint_source(sample, 1),
                None => self.spv.uint(0),
            });
        } else if image.ty.has_mips() {
            extras.lod =
                Some(if has_mip { self.uint_source(address, 0b1000) } else { self.spv.uint(0) });
        }
        let (texel, status) = self.read_texel(&image, coordinates, extras, step.reports_status());
        self.write_texel(step, &texel.padded(), status);
    }

    pub(super) fn store_texel(&mut self, step: &Step) {
        let Some(image) = self.image(&step.operands[0], None) else { return };
        let coordinates =
            self.uint_source(&step.operands[1], first_components(image.ty.coordinates()));
        let texel = self.float_lanes(&step.operands[2], 0xf);
        let may_write = self.may_write();
        self.when(may_write, |this| this.write_image(&image, coordinates, &texel));
    }

    pub(super) fn write_image(&mut self, image: &Image, coordinates: Id, texel: &Lanes) {
        if image.ty.format.is_none() {
            self.spv.require(Capability::StorageImageWriteWithoutFormat);
        }
        let texel = self.gather(texel, image.texel_type().scalar);
        let handle = self.plain_image(image);
        self.spv.statement(Op::ImageWrite, [handle, coordinates, texel]);
    }
}

impl Step<'_> {
    /// Whether the instruction has a status that something reads.
    pub(super) fn reports_status(&self) -> bool {
        self.note.live_mask(1) != 0
    }
}

fn sparse_form(op: Op) -> Op {
    match op {
        Op::ImageSampleImplicitLod => Op::ImageSparseSampleImplicitLod,
        Op::ImageSampleExplicitLod => Op::ImageSparseSampleExplicitLod,
        Op::ImageSampleDrefImplicitLod => Op::ImageSparseSampleDrefImplicitLod,
        Op::ImageSampleDrefExplicitLod => Op::ImageSparseSampleDrefExplicitLod,
        Op::ImageGather => Op::ImageSparseGather,
        Op::ImageDrefGather => Op::ImageSparseDrefGather,
        Op::ImageRead => Op::ImageSparseRead,
        _ => Op::ImageSparseFetch,
    }
}
