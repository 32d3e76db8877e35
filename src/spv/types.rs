//! Types, each declared once, at its first use.

use std::collections::BTreeMap;

use spirv::{Capability, Decoration, Op, StorageClass};

use super::{Builder, Id, TypeId, append, append_some, first_of, first_word};
use crate::interface::{ComponentType, ImageDim, ImageType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Uint,
    Int,
    Bool,
    Double,
    /// A 16-bit float. It takes a lane, but no register holds one.
    Half,
}

impl From<ComponentType> for Scalar {
    fn from(component: ComponentType) -> Self {
        match component {
            ComponentType::Float => Self::Float,
            ComponentType::Uint => Self::Uint,
            ComponentType::Int => Self::Int,
        }
    }
}

impl Scalar {
    /// The vector of `width` of these, or the scalar itself for 1.
    #[inline]
    pub const fn times(self, width: u8) -> Type {
        Type { scalar: self, width }
    }
}

/// A scalar or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub scalar: Scalar,
    pub width: u8,
}

impl Type {
    pub const BOOL: Self = Scalar::Bool.times(1);
    pub const FLOAT: Self = Scalar::Float.times(1);
    pub const UINT: Self = Scalar::Uint.times(1);

    /// The same width of another scalar.
    #[inline]
    pub const fn of(self, scalar: Scalar) -> Self {
        scalar.times(self.width)
    }

    /// A number below [`NUMERIC_TYPES`].
    #[inline]
    pub fn index(self) -> usize {
        4 * self.scalar as usize + (usize::from(self.width).wrapping_sub(1) & 3)
    }
}

const NUMERIC_TYPES: usize = 24;
const LISTED_TYPES: usize = 128;

/// What can stand as an instruction's type.
pub trait AsType: Copy {
    fn declare(self, builder: &mut Builder) -> TypeId;

    /// Where the pointers to it are kept, if it is a scalar or vector.
    fn numeric_index(self) -> Option<usize>;
}

impl AsType for TypeId {
    #[inline(always)]
    fn declare(self, _: &mut Builder) -> TypeId {
        self
    }

    fn numeric_index(self) -> Option<usize> {
        None
    }
}

impl AsType for Type {
    #[inline(always)]
    fn declare(self, builder: &mut Builder) -> TypeId {
        builder.types.numeric[self.index()].unwrap_or_else(|| builder.declare_numeric(self))
    }

    fn numeric_index(self) -> Option<usize> {
        Some(self.index())
    }
}

/// An instruction's opcode, and what else sets its type apart.
type Description = (Op, [u32; 3]);

/// One number is quicker to search for.
fn packed((op, [a, b, c]): Description) -> u128 {
    [a, b, c].into_iter().fold(op as u128, |all, word| all << 32 | u128::from(word))
}

#[derive(Default)]
pub struct Interned {
    numeric: [Option<TypeId>; NUMERIC_TYPES],
    /// The pointers to each of those, in the most common storage classes.
    pointers: [[Option<TypeId>; NUMERIC_TYPES]; 4],
    /// The first few others are searched in order, and the rest in a tree.
    others: Vec<(u128, TypeId)>,
    overflow: BTreeMap<u128, TypeId>,
}

impl Interned {
    fn find(&self, key: u128) -> Option<TypeId> {
        let listed = self.others.iter().find(|(known, _)| *known == key);
        listed.map(|(_, id)| id).or_else(|| self.overflow.get(&key)).copied()
    }

    #[inline(always)]
    fn insert(&mut self, key: u128, id: TypeId) -> TypeId {
        if self.others.len() < LISTED_TYPES {
            self.others.push((key, id));
        } else {
            self.insert_overflow(key, id);
        }
        id
    }

    #[cold]
    fn insert_overflow(&mut self, key: u128, id: TypeId) {
        self.overflow.insert(key, id);
    }

    pub fn reset(&mut self) {
        self.numeric = Default::default();
        self.pointers = Default::default();
        if self.others.len() == LISTED_TYPES {
            self.overflow.clear();
        }
        self.others.clear();
    }
}

impl Builder {
    #[inline(always)]
    fn declare_type<const N: usize>(&mut self, op: Op, operands: [u32; N]) -> TypeId {
        let id = self.new_id::<TypeId>();
        append_some(&mut self.globals, op, [id.number()], operands, N);
        id
    }

    #[inline(never)]
    fn declare_numeric(&mut self, ty: Type) -> TypeId {
        let id = match ty.scalar {
            _ if ty.width > 1 => {
                let scalar = ty.scalar.times(1).declare(self);
                self.declare_type(Op::TypeVector, [scalar.number(), ty.width.into()])
            }
            Scalar::Float => self.declare_type(Op::TypeFloat, [32]),
            Scalar::Uint => self.declare_type(Op::TypeInt, [32, 0]),
            Scalar::Int => self.declare_type(Op::TypeInt, [32, 1]),
            Scalar::Bool => self.declare_type(Op::TypeBool, []),
            Scalar::Double => {
                self.require(Capability::Float64);
                self.declare_type(Op::TypeFloat, [64])
            }
            Scalar::Half => {
                self.require(Capability::Float16);
                self.declare_type(Op::TypeFloat, [16])
            }
        };
        self.types.numeric[ty.index()] = Some(id);
        id
    }

    /// The scalar or vector type that has this id, if any.
    pub(super) fn numeric_type(&self, id: u32) -> Option<Type> {
        use Scalar::*;
        let index = self.types.numeric.iter().position(|it| it.map(Id::number) == Some(id))?;
        Some([Float, Uint, Int, Bool, Double, Half][index / 4].times(index as u8 % 4 + 1))
    }

    #[inline]
    fn intern(&mut self, key: Description, declare: impl FnOnce(&mut Self) -> TypeId) -> TypeId {
        self.types.find(packed(key)).unwrap_or_else(|| {
            let id = declare(self);
            self.types.insert(packed(key), id)
        })
    }

    /// Interns a type that its operands describe in full.
    fn simple_type<const N: usize>(&mut self, op: Op, operands: [u32; N]) -> TypeId {
        self.intern((op, first_of(&operands)), |builder| builder.declare_type(op, operands))
    }

    /// What a function returns. `None` is `void`.
    pub fn result_type(&mut self, ty: Option<Type>) -> TypeId {
        match ty {
            Some(ty) => ty.declare(self),
            None => self.simple_type(Op::TypeVoid, []),
        }
    }

    pub fn sampler_type(&mut self) -> TypeId {
        self.simple_type(Op::TypeSampler, [])
    }

    pub fn sampled_image_type(&mut self, image: TypeId) -> TypeId {
        self.simple_type(Op::TypeSampledImage, [image.number()])
    }

    /// A function of up to two parameters.
    pub(super) fn function_type(&mut self, result: TypeId, parameters: &[TypeId]) -> TypeId {
        match *parameters {
            [] => self.simple_type(Op::TypeFunction, [result.number()]),
            [a] => self.simple_type(Op::TypeFunction, [result.number(), a.number()]),
            [a, b, ..] => {
                self.simple_type(Op::TypeFunction, [result.number(), a.number(), b.number()])
            }
        }
    }

    /// The structure that instructions with two results return.
    pub fn pair_type(&mut self, first: Type, second: Type) -> TypeId {
        let members = [first.declare(self).number(), second.declare(self).number()];
        self.simple_type(Op::TypeStruct, members)
    }

    #[inline(always)]
    pub fn pointer_type(&mut self, class: StorageClass, pointee: impl AsType) -> TypeId {
        // UniformConstant, which is class 0, never points to a number.
        let row = if class == StorageClass::StorageBuffer { 0 } else { class as usize };
        let Some(index) = pointee.numeric_index().filter(|_| row < self.types.pointers.len())
        else {
            let pointee = pointee.declare(self);
            return self.simple_type(Op::TypePointer, [class as u32, pointee.number()]);
        };
        self.types.pointers[row][index].unwrap_or_else(|| {
            let id = self.declare_pointer(class, pointee);
            *self.types.pointers[row][index].insert(id)
        })
    }

    #[inline(never)]
    fn declare_pointer(&mut self, class: StorageClass, pointee: impl AsType) -> TypeId {
        let pointee = pointee.declare(self);
        self.declare_type(Op::TypePointer, [class as u32, pointee.number()])
    }

    /// An array without a layout. A length of `None` is known at run time.
    pub fn array_type(&mut self, element: impl AsType, length: Option<u32>) -> TypeId {
        let element = element.declare(self);
        let key = (Op::TypeArray, [element.number(), length.unwrap_or(0), 0]);
        self.intern(key, |builder| builder.declare_array(element, length))
    }

    fn declare_array(&mut self, element: TypeId, length: Option<u32>) -> TypeId {
        match length.map(|length| self.uint(length)) {
            Some(length) => self.declare_type(Op::TypeArray, [element.number(), length.number()]),
            None => self.declare_type(Op::TypeRuntimeArray, [element.number()]),
        }
    }

    /// A new array type without gaps between its elements, for a block.
    pub fn packed_array_type(&mut self, element: Type, length: Option<u32>) -> TypeId {
        let element_id = element.declare(self);
        let array = self.declare_array(element_id, length);
        self.decorate(array, Decoration::ArrayStride, &[4 * u32::from(element.width)]);
        array
    }

    /// A new block of members at these byte offsets.
    pub fn block_of(&mut self, members: &[(TypeId, u32)], kind: Decoration) -> TypeId {
        let block = self.new_id::<TypeId>();
        self.globals.extend([first_word(Op::TypeStruct, 1 + members.len()), block.number()]);
        self.globals.extend(members.iter().map(|(ty, _)| ty.number()));
        self.decorate(block, kind, &[]);
        for (index, &(_, offset)) in (0..).zip(members) {
            let member = [block.number(), index, Decoration::Offset as u32, offset];
            append(&mut self.decorations, Op::MemberDecorate, member, &[]);
        }
        block
    }

    /// A block whose one member is a packed array. Without a length it is a storage buffer.
    pub fn block_type(&mut self, element: Type, length: Option<u32>) -> TypeId {
        // A pair has the same opcode, and no third word.
        const IS_BLOCK: u32 = 1;
        let key = (Op::TypeStruct, [element.index() as u32, length.unwrap_or(0), IS_BLOCK]);
        self.intern(key, |builder| {
            let array = builder.packed_array_type(element, length);
            let is_old_storage =
                length.is_none() && builder.storage_class() == StorageClass::Uniform;
            let kind = if is_old_storage { Decoration::BufferBlock } else { Decoration::Block };
            builder.block_of(&[(array, 0)], kind)
        })
    }

    /// The pointer that a device address becomes: to a block with a packed array of any length.
    pub fn address_type(&mut self, element: Type, access: Option<Decoration>) -> TypeId {
        const IS_ADDRESSED: u32 = 2;
        let key = (
            Op::TypeStruct,
            [element.index() as u32, access.map_or(0, |it| it as u32), IS_ADDRESSED],
        );
        let block = self.intern(key, |builder| {
            builder.require(Capability::PhysicalStorageBufferAddresses);
            let array = builder.packed_array_type(element, None);
            let block = builder.block_of(&[(array, 0)], Decoration::Block);
            if let Some(access) = access {
                let member = [block.number(), 0, access as u32];
                append(&mut builder.decorations, Op::MemberDecorate, member, &[]);
            }
            block
        });
        self.pointer_type(StorageClass::PhysicalStorageBuffer, block)
    }

    /// The storage class of storage buffers.
    #[inline]
    pub fn storage_class(&self) -> StorageClass {
        if self.is_at_least(3) { StorageClass::StorageBuffer } else { StorageClass::Uniform }
    }

    pub fn image_type(&mut self, image: &ImageType) -> TypeId {
        let sampled_type = Scalar::from(image.sampled_type).times(1).declare(self);
        let [dim, format] = [image.dim as u32, image.format.map_or(0, |format| format as u32)];
        let [depth, arrayed, multisampled, storage] =
            [image.depth, image.arrayed, image.multisampled, image.storage].map(u32::from);
        let shape = dim << 4 | depth << 3 | arrayed << 2 | multisampled << 1 | storage;
        self.intern((Op::TypeImage, [sampled_type.number(), shape, format]), |builder| {
            match (image.dim, image.storage) {
                (ImageDim::D1, false) => builder.require(Capability::Sampled1D),
                (ImageDim::D1, true) => builder.require(Capability::Image1D),
                (ImageDim::Buffer, false) => builder.require(Capability::SampledBuffer),
                (ImageDim::Buffer, true) => builder.require(Capability::ImageBuffer),
                (ImageDim::Cube, _) if image.arrayed => {
                    builder.require(Capability::SampledCubeArray)
                }
                _ => {}
            }
            if image.format.is_some_and(|format| format.is_extended()) {
                builder.require(Capability::StorageImageExtendedFormats);
            }
            let operands =
                [sampled_type.number(), dim, depth, arrayed, multisampled, 1 + storage, format];
            builder.declare_type(Op::TypeImage, operands)
        })
    }
}
