//! The variables behind descriptors, and the index of an operand within a descriptor array.

use spirv::{Capability, Decoration, Op, StorageClass};

use super::Resources;
use super::buffer::element_of;
use crate::analysis::RangeInfo;
use crate::dxbc::uav_flags;
use crate::interface::{Binding, BindingSource, DescriptorType, RegisterClass, Use};
use crate::lower::Lowering;
use crate::lower::operands::Resource;
use crate::options::Workaround;
use crate::reflect::{Placement, Plan};
use crate::spv::{Scalar, Type, TypeId, VariableId};
use crate::ssa::{DescriptorKey, Function, IntOp, Lane, Memo, Uniformity, Value};

/// One descriptor, as an instruction names it.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    pub binding: &'a Binding,
    pub key: DescriptorKey,
    pub ty: TypeId,
}

impl Descriptor<'_> {
    /// Marks a pointer or handle that came from a non-uniform index.
    pub fn marked(&self, f: &mut Function, value: Value) -> Value {
        if self.key.is_non_uniform() {
            f.module().decorate(value.id(), Decoration::NonUniform, &[]);
        }
        value
    }

    /// The pointer to the image, sampler or block.
    pub fn pointer(&self, f: &mut Function) -> Value {
        let class = storage_class(f, self.binding);
        let pointer = f.access(class, self.ty, self.key.variable, self.key.index.as_slice());
        self.marked(f, pointer)
    }

    /// The image, sampler or sampled image.
    #[inline(always)]
    pub fn handle(&self, f: &mut Function) -> Value {
        f.remember(Memo::Handle(self.key), |f| {
            let pointer = self.pointer(f);
            let handle = f.opaque(Op::Load, self.ty, [pointer]);
            self.marked(f, handle)
        })
    }

    /// The pointer to an element of the array in a uniform or storage buffer or, with a second
    /// index, to a component of one.
    #[inline(always)]
    pub fn element_pointer(&self, f: &mut Function, pointee: Type, indices: &[Value]) -> Value {
        let (class, member) = (storage_class(f, self.binding), f.uint(0));
        let path =
            [self.key.index.unwrap_or(member), member, indices[0], indices[indices.len() - 1]];
        let path = &path[usize::from(self.key.index.is_none())..2 + indices.len()];
        let pointer = f.access(class, pointee, self.key.variable, path);
        self.marked(f, pointer)
    }
}

fn storage_class(f: &Function, binding: &Binding) -> StorageClass {
    match binding.descriptor_type {
        DescriptorType::UniformBuffer => StorageClass::Uniform,
        DescriptorType::StorageBuffer => f.written().storage_class(),
        _ => StorageClass::UniformConstant,
    }
}

/// The type of a constant buffer's vectors, which is the one that most reads want.
pub fn vector_type(range: Option<&RangeInfo>) -> Type {
    let is_float = range.is_some_and(|range| range.float_majority >= 0);
    if is_float { Scalar::Float } else { Scalar::Uint }.times(4)
}

impl<'a> Lowering<'a> {
    /// The descriptor that an operand names, unless it has none.
    #[inline(always)]
    pub(super) fn descriptor(&mut self, resource: Resource) -> Option<Descriptor<'a>> {
        match self.resources.placement(resource.range()) {
            Placement::Descriptor(binding) => Some(self.descriptor_in(binding, resource)),
            Placement::Address(_) | Placement::Pushed(_) | Placement::Nowhere => None,
        }
    }

    /// The descriptor for an operand within its range's binding, or within that of its counters.
    #[inline(always)]
    pub(super) fn descriptor_in(&mut self, binding: usize, resource: Resource) -> Descriptor<'a> {
        let info = &self.plan.analysis.ranges.all[resource.range()];
        if !self.plan.reflection.bindings[binding].is_array {
            return self.resources.first_descriptor(self.f, binding, Some(info));
        }
        self.descriptor_in_array(binding, resource)
    }

    #[inline(never)]
    fn descriptor_in_array(&mut self, binding: usize, resource: Resource) -> Descriptor<'a> {
        let info = &self.plan.analysis.ranges.all[resource.range()];
        let offset = self.register_offset(resource);
        let mut descriptor = self.resources.descriptor(self.f, binding, Some(info), offset);
        if resource.register(self.plan).is_none() {
            let (dynamic, non_uniform) = descriptor.binding.descriptor_type.indexing_features();
            self.f.module().require_feature(dynamic);
            if resource.is_non_uniform() {
                descriptor.key.indexing = Uniformity::Divergent;
                self.f.module().require(Capability::ShaderNonUniform);
                self.f.module().require_feature(non_uniform);
            }
        }
        descriptor
    }
}

impl<'a> Resources<'a> {
    /// The descriptor `offset` registers into a binding.
    #[inline(never)]
    pub(super) fn descriptor(
        &mut self,
        f: &mut Function,
        index: usize,
        range: Option<&RangeInfo>,
        offset: Lane,
    ) -> Descriptor<'a> {
        let mut descriptor = self.first_descriptor(f, index, range);
        let binding = descriptor.binding;
        if binding.is_array {
            let element = self.element(f, binding, offset);
            if binding.pushed_offset.is_some() {
                f.module().require_feature(binding.descriptor_type.indexing_features().0);
            }
            descriptor.key.index = Some(f.join_one(element, Scalar::Uint));
        }
        descriptor
    }

    /// The index in a descriptor array, and in any table, of the register `offset` into a binding.
    pub(super) fn element(&mut self, f: &mut Function, binding: &Binding, offset: Lane) -> Lane {
        let element = f.int_lane(IntOp::Add, offset, binding.first_element);
        let Some(byte_offset) = binding.pushed_offset else {
            // A relative index may have turned out to be a literal that is out of range.
            let count = binding.descriptor_count.filter(|_| element.is_literal());
            return count.map_or(element, |count| f.int_lane(IntOp::Min, element, count - 1));
        };
        let mut pushed = self.push_constant(f, byte_offset & !3);
        if binding.indirection.has_short_offset {
            pushed = match byte_offset % 4 {
                0 => f.int_lane(IntOp::And, pushed, 0xffff),
                _ => f.int_lane(IntOp::ShiftRight, pushed, 16),
            };
        }
        let element = f.int_lane(IntOp::Add, pushed, element);
        self.plan.heap_size(binding).map_or(element, |size| {
            let size = self.host_value(f, size, 0);
            f.int_lane(IntOp::Min, element, size)
        })
    }

    /// A binding's descriptor, if it is no array.
    #[inline(always)]
    fn first_descriptor(
        &mut self,
        f: &mut Function,
        index: usize,
        range: Option<&RangeInfo>,
    ) -> Descriptor<'a> {
        let (variable, ty) =
            self.known.descriptors[index].unwrap_or_else(|| self.declare(f, index, range));
        let key = DescriptorKey { variable, index: None, indexing: Uniformity::Uniform };
        Descriptor { binding: &self.plan.reflection.bindings[index], key, ty }
    }

    #[inline(never)]
    fn declare(
        &mut self,
        f: &mut Function,
        index: usize,
        range: Option<&RangeInfo>,
    ) -> (VariableId, TypeId) {
        let binding = &self.plan.reflection.bindings[index];
        let (class, module) = (storage_class(f, binding), f.module());
        let ty = match (binding.descriptor_type, &binding.image) {
            (DescriptorType::CombinedImageSampler, Some(image)) => {
                let image = module.image_type(image);
                module.sampled_image_type(image)
            }
            (_, Some(image)) => module.image_type(image),
            (DescriptorType::Sampler, _) => module.sampler_type(),
            (DescriptorType::StorageBuffer, _) => {
                module.block_type(element_of(binding, range), None)
            }
            _ => module.block_type(vector_type(range), binding.size.map(|bytes| bytes / 16)),
        };
        if binding.descriptor_count.is_none() {
            module.require(Capability::RuntimeDescriptorArray);
        }
        let whole =
            if binding.is_array { module.array_type(ty, binding.descriptor_count) } else { ty };
        let variable = module.variable(class, whole, None);
        module.decorate(variable, Decoration::DescriptorSet, &[binding.set]);
        module.decorate(variable, Decoration::Binding, &[binding.binding]);
        access_decorations(self.plan, binding, range)
            .for_each(|it| module.decorate(variable, it, &[]));
        if self.plan.has_names() {
            let name = binding.name().map_or_else(|| binding.source.to_string(), Into::into);
            module.name(variable, &name);
        }
        *self.known.descriptors[index].insert((variable, ty))
    }
}

pub(super) fn access_decorations(
    plan: &Plan,
    binding: &Binding,
    range: Option<&RangeInfo>,
) -> impl Iterator<Item = Decoration> + use<> {
    let is_uav =
        matches!(binding.source, BindingSource::Register(it) if it.class == RegisterClass::Uav);
    let is_storage = is_uav || binding.descriptor_type == DescriptorType::StorageBuffer;
    let (uses, is_image) = (binding.uses, binding.image.is_some());
    let flags = range.and_then(RangeInfo::view).map_or(0, |view| view.flags);
    let is_exchanged =
        uses.contains(Use::Read) && uses.writes() || uses.contains(Use::Write) && uses.reads();
    // Within a group, Direct3D's UAVs are always coherent (7.14.4), but a thread can only rely on
    // another's writes after a fence. A coherent access bypasses the GPU's nearest cache.
    let is_fenced = plan.analysis.usage.fences_uavs || plan.works_around(Workaround::UavBarriers);
    let is_coherent = flags & (uav_flags::GLOBALLY_COHERENT | uav_flags::RASTERIZER_ORDERED) != 0
        || is_exchanged && is_fenced;
    let decorations = [
        (Decoration::NonWritable, !uses.writes()),
        (Decoration::NonReadable, !uses.reads() && is_image),
        (Decoration::Coherent, is_uav && is_coherent),
        (Decoration::Volatile, uses.contains(Use::Precise) && is_image),
    ];
    decorations.into_iter().filter(move |(_, applies)| is_storage && *applies).map(|it| it.0)
}
