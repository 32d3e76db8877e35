//! Constant buffers, the immediate constant buffer and class instances. Reads out of range give 0.

use spirv::{GlslStd450Op, StorageClass};

use super::Resources;
use super::descriptors::{Descriptor, vector_type};
use crate::components::component_count;
use crate::interface::{DescriptorType, Promise};
use crate::lower::Lowering;
use crate::lower::operands::Resource;
use crate::reflect::Placement;
use crate::spv::{Id, Scalar, Type, VariableId};
use crate::ssa::{DescriptorKey, Function, IntOp, Lane, Lanes, Memo, Uniformity, Value};
use crate::{fast_paths, limits};

/// A uniform buffer that is in no array, and has been read before. Until then it has no vectors.
#[derive(Clone, Copy)]
pub struct LoneBuffer {
    variable: VariableId,
    ty: Type,
    vectors: u32,
}

impl Default for LoneBuffer {
    fn default() -> Self {
        Self { variable: VariableId::default(), ty: Type::UINT, vectors: 0 }
    }
}

impl Lowering<'_> {
    /// Vector `base + offset` of a constant buffer. It is right at these positions of the operand's
    /// swizzle.
    pub(in crate::lower) fn read_constants(
        &mut self,
        buffer: Resource,
        base: Lane,
        offset: u32,
        positions: u8,
    ) -> [Lane; 4] {
        let range = buffer.range();
        match self.resources.placement(range) {
            Placement::Descriptor(binding)
                if self.plan.reflection.bindings[binding].descriptor_type
                    == DescriptorType::UniformBuffer =>
            {
                let descriptor = self.descriptor_in(binding, buffer);
                let ty = vector_type(Some(&self.plan.analysis.ranges.all[range]));
                if let Some(size) = descriptor.binding.size.filter(|_| !descriptor.binding.is_array)
                    && let Some(known) = self.resources.lone_buffers.get_mut(buffer.number())
                    && fast_paths::are_on()
                    && !buffer.is_indexed()
                    && !self.plan.has_names()
                {
                    *known =
                        LoneBuffer { variable: descriptor.key.variable, ty, vectors: size / 16 };
                }
                let vector = if self.plan.relies_on(Promise::ChecksByteOffsets)
                    && !base.is_literal()
                    && offset < limits::CONSTANT_BUFFER_VECTORS
                {
                    load_unchecked(self.f, &descriptor, ty, base, offset)
                } else {
                    let index = self.f.int_lane(IntOp::Add, base, offset);
                    load_vector(self.f, &descriptor, ty, index)
                };
                if self.plan.has_names() {
                    self.name_constants(vector, range, base, offset);
                }
                vector.lanes().to_register()
            }
            Placement::Descriptor(_) | Placement::Address(_) => {
                let index = self.f.int_lane(IntOp::Add, base, offset);
                self.read_stored_constants(buffer, index)
            }
            Placement::Pushed(rule) => {
                let index = self.f.int_lane(IntOp::Add, base, offset);
                self.resources.read_pushed(self.f, range, rule, index, buffer.components(positions))
            }
            Placement::Nowhere => [Lane::ZERO; 4],
        }
    }

    /// Names a loaded vector after the members that it holds.
    #[cold]
    fn name_constants(&mut self, vector: Value, range: usize, base: Lane, offset: u32) {
        // Ids only grow, so a load that is used again has had its turn.
        let id = vector.id().number();
        if id <= self.resources.last_named {
            return;
        }
        self.resources.last_named = id;
        let register = self.plan.analysis.ranges.all[range].range.first;
        let index = offset.wrapping_add(base.as_literal().unwrap_or(0));
        let names = self.plan.descriptors.constant_names.as_ref();
        if let Some(name) = names.and_then(|names| names.find(register, index, base.is_literal())) {
            self.f.module().name(vector.id(), &name);
        }
    }
}

/// Robustness gives 0 past the bound range, but past the array's type nothing is defined.
#[inline(always)]
fn load_vector(f: &mut Function, descriptor: &Descriptor, ty: Type, index: Lane) -> Value {
    f.remember(Memo::Element(descriptor.key, index), |f| {
        let vectors = crate::error::invariant!(descriptor.binding.size, else 16) / 16;
        let element = f.clamped_index(index, vectors - 1);
        let pointer = descriptor.element_pointer(f, ty, &[element]);
        let vector = f.load(ty, pointer, Uniformity::Uniform);
        f.zero_from(index, vectors, vector)
    })
}

/// Leaves an index past the buffer to the driver's robustness. Its byte offset must not wrap around
/// into the buffer, so `base` is kept small, on either side of 0. All reads from one base share that.
fn load_unchecked(
    f: &mut Function,
    descriptor: &Descriptor,
    ty: Type,
    mut base: Lane,
    offset: u32,
) -> Value {
    const FAR: u32 = limits::CONSTANT_BUFFER_VECTORS;
    if base.bound() >= u32::MAX / 32 {
        let operands = [f.join_one(base, Scalar::Uint), f.uint(FAR.wrapping_neg()), f.uint(FAR)];
        base = f.pure(GlslStd450Op::SClamp, Type::UINT, operands).lane();
    }
    let index = f.int_lane(IntOp::Add, base, offset);
    f.remember(Memo::Element(descriptor.key, index), |f| {
        let index = f.join_one(index, Scalar::Uint);
        let pointer = descriptor.element_pointer(f, ty, &[index]);
        f.load(ty, pointer, Uniformity::Uniform)
    })
}

impl Resources<'_> {
    /// A fast path: a vector within the [`LoneBuffer`] that operands name by this number.
    #[inline(always)]
    pub fn quick_constants(&self, f: &mut Function, number: u32, index: u32) -> Option<Value> {
        let buffer = self.lone_buffers.get(number as usize).filter(|it| index < it.vectors)?;
        let key =
            DescriptorKey { variable: buffer.variable, index: None, indexing: Uniformity::Uniform };
        Some(f.remember(Memo::Element(key, index.into()), |f| {
            let (element, member) = (f.uint(index), f.uint(0));
            let pointer =
                f.access(StorageClass::Uniform, buffer.ty, key.variable, &[member, element]);
            f.load(buffer.ty, pointer, Uniformity::Uniform)
        }))
    }

    /// A vector of one of the uniform buffers that stand for no register.
    pub(super) fn load_own_buffer(
        &mut self,
        f: &mut Function,
        binding: usize,
        index: Lane,
    ) -> [Lane; 4] {
        let descriptor = self.descriptor(f, binding, None, Lane::ZERO);
        load_vector(f, &descriptor, vector_type(None), index).lanes().padded()
    }

    pub fn immediate_constants(&mut self, f: &mut Function, index: Lane) -> [Lane; 4] {
        let arrays = &self.plan.analysis.arrays;
        let (vectors, _) =
            self.plan.program.tokens[arrays.immediate_constants.clone()].as_chunks::<4>();
        if let Some(index) = index.as_literal() {
            return vectors.get(index as usize).unwrap_or(&[0; 4]).map(Lane::literal);
        }
        if let Some(binding) = self.plan.descriptors.immediate_constants {
            return self.load_own_buffer(f, binding, index);
        }
        // The table leaves out the components that nothing reads.
        let mask = arrays.indexed_constant_mask.max(1);
        let ty = Scalar::Uint.times(component_count(mask));
        let narrow = |vector: &[u32; 4]| Lanes::masked(&vector.map(Lane::literal), mask).codes().0;
        self.look_up(f, |it| &mut it.immediate_constants, ty, vectors.iter().map(narrow), index)
            .spread_over_zeros(mask)
    }

    /// `this[slot]`.
    pub fn instance_data(&mut self, f: &mut Function, slot: Lane) -> [Lane; 4] {
        self.instance_vector(f, slot, 0)
    }

    /// The number of the function table of the instance in a slot.
    pub fn instance_table(&mut self, f: &mut Function, slot: Lane) -> Lane {
        self.instance_vector(f, slot, 1)[0]
    }

    /// One of the two vectors of [`crate::ClassInstance::to_words`].
    fn instance_vector(&mut self, f: &mut Function, slot: Lane, which: u32) -> [Lane; 4] {
        let slot = f.int_lane(IntOp::Min, slot, limits::INTERFACE_SLOTS - 1);
        let first = f.int_lane(IntOp::Mul, slot, 2);
        let index = f.int_lane(IntOp::Add, first, which);
        if let Some(binding) = self.plan.descriptors.class_instances {
            return self.load_own_buffer(f, binding, index);
        }
        let instances = self.plan.class_instances();
        let vector = |index: usize| {
            let words = instances.get(index / 2).copied().unwrap_or_default().to_words();
            words.as_chunks::<4>().0[index % 2]
        };
        if let Some(index) = index.as_literal() {
            return vector(index as usize).map(Lane::literal);
        }
        let vectors = (0..2 * instances.len().min(limits::INTERFACE_SLOTS as usize)).map(vector);
        self.look_up(f, |it| &mut it.class_instances, Scalar::Uint.times(4), vectors, index)
            .padded()
    }

    /// An entry of a private table, which is declared at its first use. A last entry of zeros serves
    /// indices out of range.
    pub(super) fn look_up(
        &mut self,
        f: &mut Function,
        table: fn(&mut Self) -> &mut Option<VariableId>,
        ty: Type,
        entries: impl ExactSizeIterator<Item = [u32; 4]>,
        index: Lane,
    ) -> Lanes {
        let count = entries.len() as u32;
        let variable = table(self).unwrap_or_else(|| {
            let (ids, module) = (&mut self.known.table_entries, f.module());
            ids.clear();
            ids.extend(entries.chain([[0; 4]]).map(|words| module.constant(ty, words)));
            let array = module.array_type(ty, Some(count + 1));
            let content = module.composite(array, ids);
            module.variable(StorageClass::Private, array, Some(content))
        });
        *table(self) = Some(variable);
        let index = f.clamped_index(index, count);
        f.load_once(StorageClass::Private, ty, (variable, &[index]), Uniformity::Constant).lanes()
    }
}
