//! The variables behind descriptors, and the index of an operand within a descriptor array.

use spirv::{Capability, Decoration, Op, StorageClass};

use super::Lowering;
use super::integer_math::IntOp;
use super::lanes::Lane;
use super::values::Made;
use crate::analysis::RangeInfo;
use crate::dxbc::{Operand, Register, RegisterClass, uav_flags};
use crate::options::BindingSource;
use crate::reflect::{Binding, DescriptorType, Use};
use crate::spv::{AsType, Id, Scalar, Type, TypeId};

#[derive(Clone, Copy, Default)]
pub struct Variable(Option<(Id, TypeId)>);

/// One descriptor, as an instruction names it.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    pub binding: &'a Binding,
    /// The variable, and its index if it is an array.
    path: [Id; 2],
    pub ty: TypeId,
    pub is_non_uniform: bool,
}

impl Descriptor<'_> {
    pub fn path(&self) -> &[Id] {
        &self.path[..1 + usize::from(self.binding.is_array)]
    }

    /// Sets apart what is remembered of this descriptor.
    pub fn identity(&self) -> [u32; 2] {
        let [variable, _] = Self::identity_of(self.path[0]);
        [variable | u32::from(self.is_non_uniform), self.path[1]]
    }

    /// The identity of a descriptor that is no array.
    #[inline(always)]
    pub fn identity_of(variable: Id) -> [u32; 2] {
        [variable << 1, 0]
    }
}

/// The type of a constant buffer's vectors, which is the one that most reads want.
pub fn vector_type(range: Option<&RangeInfo>) -> Type {
    let is_float = range.is_some_and(|range| range.float_majority >= 0);
    if is_float { Scalar::Float } else { Scalar::Uint }.times(4)
}

impl<'a> Lowering<'a> {
    /// The index of the range that an operand of the current statement names.
    #[inline]
    pub(super) fn range_of(&self, operand: &Operand) -> usize {
        let statement = &self.program.statements[self.statement];
        self.analysis.ranges.find(self.program, statement, operand).unwrap_or(0)
    }

    pub(super) fn literal_register(&self, operand: &Operand) -> Option<Register> {
        self.analysis.ranges.all[self.range_of(operand)].literal_register(operand)
    }

    /// The descriptor of a binding that belongs to a range, or to the range's counters.
    #[inline]
    pub(super) fn range_descriptor(
        &mut self,
        binding: usize,
        range: usize,
        operand: &Operand,
    ) -> Descriptor<'a> {
        let info = &self.analysis.ranges.all[range];
        if !self.reflection.bindings[binding].is_array {
            return self.descriptor(binding, Some(info), Lane::ZERO);
        }
        let at = info.register_index();
        let mut offset = *operand;
        offset.values[at] = operand.values[at].wrapping_sub(info.range.first.index);
        let offset = self.index(&offset, at);
        let mut descriptor = self.descriptor(binding, Some(info), offset);
        if operand.is_relative(at) {
            descriptor.is_non_uniform = operand.is_non_uniform();
            self.require_indexing(&descriptor);
        }
        descriptor
    }

    /// The descriptor `offset` registers into a binding.
    #[inline]
    pub(super) fn descriptor(
        &mut self,
        index: usize,
        range: Option<&RangeInfo>,
        offset: Lane,
    ) -> Descriptor<'a> {
        let binding = &self.reflection.bindings[index];
        let (variable, ty) = match self.globals.descriptors[index] {
            Variable(Some(declared)) => declared,
            Variable(None) => *self.declare_descriptor(index, range),
        };
        let mut descriptor = Descriptor { binding, path: [variable, 0], ty, is_non_uniform: false };
        if binding.is_array {
            let mut element = self.scalar_int(IntOp::Add, offset, binding.first_element);
            if let Some(byte_offset) = binding.pushed_offset {
                let pushed = self.push_constant(byte_offset);
                element = self.int(IntOp::Add, &pushed.into(), &element.into()).first();
                self.require_indexing(&descriptor);
            }
            // A relative index may have turned out to be a literal that is out of range.
            if let Some(count) = binding.descriptor_count.filter(|_| element.is_literal()) {
                element = self.scalar_int(IntOp::Min, element, count - 1);
            }
            descriptor.path[1] = self.gather_one(element, Scalar::Uint);
        }
        descriptor
    }

    fn require_indexing(&mut self, descriptor: &Descriptor) {
        use {Capability::*, DescriptorType as Kind};
        let (dynamic, non_uniform) = match descriptor.binding.descriptor_type {
            Kind::Sampler | Kind::CombinedImageSampler | Kind::SampledImage => {
                (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing)
            }
            Kind::StorageImage => {
                (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing)
            }
            Kind::UniformTexelBuffer => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            Kind::StorageTexelBuffer => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            Kind::UniformBuffer => {
                (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing)
            }
            Kind::StorageBuffer => {
                (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing)
            }
        };
        self.spv.require(dynamic);
        if descriptor.is_non_uniform {
            self.spv.require(ShaderNonUniform);
            self.spv.require(non_uniform);
        }
    }

    pub(super) fn storage_class(&self, binding: &Binding) -> StorageClass {
        match binding.descriptor_type {
            DescriptorType::UniformBuffer => StorageClass::Uniform,
            DescriptorType::StorageBuffer => self.spv.storage_class(),
            _ => StorageClass::UniformConstant,
        }
    }

    #[inline(never)]
    fn declare_descriptor(&mut self, index: usize, range: Option<&RangeInfo>) -> &(Id, TypeId) {
        let binding = &self.reflection.bindings[index];
        let ty = match (binding.descriptor_type, &binding.image) {
            (DescriptorType::CombinedImageSampler, Some(image)) => {
                let image = self.spv.image_type(image);
                self.spv.sampled_image_type(image)
            }
            (_, Some(image)) => self.spv.image_type(image),
            (DescriptorType::Sampler, _) => self.spv.sampler_type(),
            (DescriptorType::StorageBuffer, _) => self.spv.block_type(Type::UINT, None),
            _ => self.spv.block_type(vector_type(range), binding.size.map(|bytes| bytes / 16)),
        };
        if binding.descriptor_count.is_none() {
            self.spv.require(Capability::RuntimeDescriptorArray);
        }
        let whole =
            if binding.is_array { self.spv.array_type(ty, binding.descriptor_count) } else { ty };
        let variable = self.spv.variable(self.storage_class(binding), whole, None);
        self.spv.decorate(variable, Decoration::DescriptorSet, &[binding.set]);
        self.spv.decorate(variable, Decoration::Binding, &[binding.binding]);
        self.decorate_access(variable, binding, range);
        if self.options.debug_names {
            let name = match (&binding.name, binding.source) {
                (Some(name), _) => name.to_string(),
                (None, source) => source.to_string(),
            };
            self.spv.name(variable, &name);
        }
        self.globals.descriptors[index].0.insert((variable, ty))
    }

    fn decorate_access(&mut self, variable: Id, binding: &Binding, range: Option<&RangeInfo>) {
        let is_uav =
            matches!(binding.source, BindingSource::Register(it) if it.class == RegisterClass::Uav);
        if !is_uav && binding.descriptor_type != DescriptorType::StorageBuffer {
            return;
        }
        let uses = binding.uses;
        let flags = range.and_then(RangeInfo::view).map_or(0, |view| view.flags);
        let is_shared = flags & (uav_flags::GLOBALLY_COHERENT | uav_flags::RASTERIZER_ORDERED) != 0;
        let decorations = [
            (Decoration::NonWritable, !uses.writes()),
            (Decoration::NonReadable, !uses.reads() && binding.image.is_some()),
            // Within a group, Direct3D's UAVs are always coherent (7.14.4).
            (
                Decoration::Coherent,
                is_uav
                    && (is_shared
                        || uses.has(Use::Read) && uses.writes()
                        || uses.has(Use::Write) && uses.reads()),
            ),
            (Decoration::Volatile, uses.has(Use::Precise) && binding.image.is_some()),
        ];
        for (decoration, _) in decorations.into_iter().filter(|(_, applies)| *applies) {
            self.spv.decorate(variable, decoration, &[]);
        }
    }

    /// Marks a pointer or handle that came from a non-uniform index.
    #[inline]
    pub(super) fn non_uniform_if(&mut self, is_non_uniform: bool, id: Id) -> Id {
        if is_non_uniform {
            self.spv.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// The pointer to the image, sampler or block.
    pub(super) fn descriptor_pointer(&mut self, descriptor: &Descriptor) -> Id {
        let class = self.storage_class(descriptor.binding);
        let pointer = self.spv.access(class, descriptor.ty, descriptor.path());
        self.non_uniform_if(descriptor.is_non_uniform, pointer)
    }

    /// The image, sampler or sampled image.
    pub(super) fn handle(&mut self, descriptor: &Descriptor) -> Id {
        let [variable, index] = descriptor.identity();
        self.remember(Made::Handle.key(0, [variable, index, 0, 0]), |this| {
            let pointer = this.descriptor_pointer(descriptor);
            let handle = this.spv.op(Op::Load, descriptor.ty, [pointer]);
            this.non_uniform_if(descriptor.is_non_uniform, handle)
        })
    }

    /// The pointer to an element of the array in a uniform or storage buffer.
    #[inline]
    pub(super) fn element_pointer(
        &mut self,
        descriptor: &Descriptor,
        element: impl AsType,
        index: Id,
    ) -> Id {
        let (class, member) = (self.storage_class(descriptor.binding), self.spv.uint(0));
        let pointer = match *descriptor.path() {
            [variable, which] => self.spv.access(class, element, &[variable, which, member, index]),
            _ => self.spv.access(class, element, &[descriptor.path[0], member, index]),
        };
        self.non_uniform_if(descriptor.is_non_uniform, pointer)
    }
}
