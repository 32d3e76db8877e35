//! Constant buffers and the immediate constant buffer. Reads out of range give 0.

use spirv::{Op, StorageClass};

use super::Lowering;
use super::descriptors::{Descriptor, vector_type};
use super::lanes::{Lane, Lanes};
use super::values::Made;
use crate::dxbc::{Operand, component_count};
use crate::spv::{Id, Key, Scalar, Type};

/// A constant buffer with a descriptor of its own, once it has been read.
#[derive(Clone, Copy, Default)]
pub struct PlainBuffer {
    variable: Id,
    /// 0 for any other buffer.
    vectors: u16,
    /// Which of an operand's indices is the vector.
    vector_index: u8,
    is_float: bool,
}

/// By the number that operands name. Direct3D 11 has 14.
pub type PlainBuffers = [PlainBuffer; 16];

#[inline(always)]
fn vector_key([variable, which]: [u32; 2], index: Lane) -> Key {
    Made::Constants.key(index.is_literal().into(), [variable, which, index.code(), 0])
}

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn read_constants(&mut self, operand: &Operand, positions: u8) -> [Lane; 4] {
        match self.plain_constants(operand) {
            Some((id, ty)) => Lanes::of(id, ty).to_register(),
            None => self.read_any_constants(operand, positions),
        }
    }

    /// The vector at a literal index within a [`PlainBuffer`].
    #[inline(always)]
    pub(super) fn plain_constants(&mut self, operand: &Operand) -> Option<(Id, Type)> {
        let buffer = *self.globals.singles.plain_buffers.get(operand.values[0] as usize)?;
        let index = operand.values[usize::from(buffer.vector_index & 3)];
        if operand.relative != 0 || index >= buffer.vectors.into() {
            return None;
        }
        let ty = if buffer.is_float { Scalar::Float } else { Scalar::Uint }.times(4);
        let key = vector_key(Descriptor::identity_of(buffer.variable), Lane::literal(index));
        Some((
            self.remember(key, move |this| this.load_plain_vector(buffer.variable, ty, index)),
            ty,
        ))
    }

    #[inline(never)]
    fn load_plain_vector(&mut self, variable: Id, ty: Type, index: u32) -> Id {
        let path = [variable, self.spv.uint(0), self.spv.uint(index)];
        self.spv.load(StorageClass::Uniform, ty, &path)
    }

    #[inline(never)]
    fn read_any_constants(&mut self, operand: &Operand, positions: u8) -> [Lane; 4] {
        let range = self.range_of(operand);
        let info = &self.analysis.ranges.all[range];
        let descriptors = &self.descriptors.ranges[range];
        let vector_index = info.register_index() + 1;
        let index = self.index(operand, vector_index);
        match (descriptors.own, descriptors.pushed) {
            (Some(binding), _) => {
                let descriptor = self.range_descriptor(binding, range, operand);
                let ty = vector_type(Some(info));
                let plain = self.globals.singles.plain_buffers.get_mut(operand.values[0] as usize);
                if let (Some(plain), &[variable], false) = (plain, descriptor.path(), info.is_table)
                {
                    *plain = PlainBuffer {
                        variable,
                        vectors: (descriptor.binding.size.unwrap_or(0) / 16) as u16,
                        vector_index: vector_index as u8,
                        is_float: ty.scalar == Scalar::Float,
                    };
                }
                self.load_vector(&descriptor, ty, index).to_register()
            }
            (_, Some(rule)) => self.read_pushed(range, rule, index, operand.components(positions)),
            _ => [Lane::ZERO; 4],
        }
    }

    /// Robustness gives 0 past the bound range, but past the array's type nothing is defined.
    #[inline(always)]
    fn load_vector(&mut self, descriptor: &Descriptor, ty: Type, index: Lane) -> Lanes {
        let key = vector_key(descriptor.identity(), index);
        let id = self.remember(key, |this| this.load_vector_anew(descriptor, ty, index));
        Lanes::of(id, ty)
    }

    #[inline(never)]
    fn load_vector_anew(&mut self, descriptor: &Descriptor, ty: Type, index: Lane) -> Id {
        let vectors = descriptor.binding.size.unwrap_or(0) / 16;
        let element = self.clamped_index(index, vectors - 1);
        let pointer = self.element_pointer(descriptor, ty, element);
        let vector = self.spv.op(Op::Load, ty, [pointer]);
        self.zero_from(index, vectors, vector, ty)
    }

    /// A vector of one of the uniform buffers that stand for no register.
    pub(super) fn load_own_buffer(&mut self, binding: usize, index: Lane) -> Lanes {
        let descriptor = self.descriptor(binding, None, Lane::ZERO);
        self.load_vector(&descriptor, vector_type(None), index)
    }

    /// Loads from memory that doesn't change. `path` has at most four entries.
    pub(super) fn load_once(&mut self, class: StorageClass, ty: Type, path: &[Id]) -> Id {
        let key = Made::Loaded.key(0, std::array::from_fn(|at| path.get(at).copied().unwrap_or(0)));
        self.remember(key, |this| this.spv.load(class, ty, path))
    }

    pub(super) fn read_immediate_constants(&mut self, operand: &Operand) -> [Lane; 4] {
        let arrays = &self.analysis.arrays;
        let (vectors, _) = self.program.tokens[arrays.immediate_constants.clone()].as_chunks::<4>();
        let index = self.index(operand, 0);
        if let Some(index) = index.as_literal() {
            return vectors.get(index as usize).unwrap_or(&[0; 4]).map(Lane::literal);
        }
        if let Some(binding) = self.descriptors.immediate_constants {
            return self.load_own_buffer(binding, index).padded();
        }
        // The table leaves out the components that nothing reads.
        let mask = arrays.indexed_constant_mask.max(1);
        let ty = Scalar::Uint.times(component_count(mask));
        if self.globals.singles.immediate_constants == 0 {
            let narrow =
                |vector: &[u32; 4]| Lanes::masked(&vector.map(Lane::literal), mask).codes().0;
            self.globals.singles.immediate_constants =
                self.constant_table(ty, vectors.iter().map(narrow));
        }
        let path = [
            self.globals.singles.immediate_constants,
            self.clamped_index(index, vectors.len() as u32),
        ];
        let mut register = [Lane::ZERO; 4];
        Lanes::of(self.load_once(StorageClass::Private, ty, &path), ty).spread(&mut register, mask);
        register
    }

    /// A private array of these values and a last one of zeros, for indices out of range.
    pub(super) fn constant_table(
        &mut self,
        ty: Type,
        values: impl Iterator<Item = [u32; 4]>,
    ) -> Id {
        let entries = &mut self.globals.table_entries;
        entries.clear();
        entries.extend(values.chain([[0; 4]]).map(|words| self.spv.constant(ty, words)));
        let array = self.spv.array_type(ty, Some(entries.len() as u32));
        let content = self.spv.composite(array, entries);
        self.spv.variable(StorageClass::Private, array, Some(content))
    }
}
