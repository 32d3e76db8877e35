//! Pointers, loads and stores, and the instructions on images.

use spirv::{Capability, ImageOperands, Op, StorageClass};

use super::Function;
use super::instructions::Kind;
use super::lanes::{Lane, Uniformity, Value};
use crate::spv::{AsType, Id, Type, TypeId, VariableId};

/// Tells one descriptor from all others.
#[derive(Clone, Copy)]
pub struct DescriptorKey {
    pub variable: VariableId,
    /// Its place in an array of descriptors.
    pub index: Option<Value>,
    /// What the shader declares of the index.
    pub indexing: Uniformity,
}

impl DescriptorKey {
    pub fn is_non_uniform(self) -> bool {
        self.indexing == Uniformity::Divergent
    }
}

/// Something of a descriptor that never changes, and so can be remembered.
#[derive(Clone, Copy)]
pub enum Memo {
    /// An element of a uniform buffer.
    Element(DescriptorKey, Lane),
    /// The length of a storage buffer.
    Length(DescriptorKey),
    /// The image, sampler or sampled image.
    Handle(DescriptorKey),
    /// The image within a sampled image.
    Image(Value),
    /// An image joined with a sampler.
    SampledImage(Value, Value),
    /// A device address as a pointer of this type.
    Pointer(Value, TypeId),
    /// An element of the constants that such a pointer leads to.
    Pointee(Value, Value),
}

/// The optional operands of an image instruction.
#[derive(Clone, Copy, Default)]
pub struct ImageOptions {
    pub bias: Option<Value>,
    pub lod: Option<Value>,
    pub gradients: Option<[Value; 2]>,
    pub literal_offset: Option<Value>,
    pub offset: Option<Value>,
    pub sample: Option<Value>,
    pub min_lod: Option<Value>,
    /// Whether the instruction also says if all that it read is resident.
    pub reports_residency: bool,
}

impl Function {
    #[inline(always)]
    pub fn remember(&mut self, memo: Memo, make: impl FnOnce(&mut Self) -> Value) -> Value {
        let number = |value: Value| value.id().number();
        let words = |key: DescriptorKey, more| {
            let variable = key.variable.number() << 1 | u32::from(key.is_non_uniform());
            [variable, key.index.map_or(0, number), more]
        };
        let key = match memo {
            Memo::Element(buffer, at) => {
                Kind::Element.key(at.is_literal().into(), words(buffer, at.code()))
            }
            Memo::Handle(descriptor) => Kind::Handle.key(0, words(descriptor, 0)),
            Memo::Image(pair) => Kind::Handle.key(1, [number(pair)]),
            Memo::SampledImage(image, sampler) => {
                // SPIR-V wants it made in the block that uses it.
                let block = self.block.filter(|_| !self.cache.is_outermost_only());
                Kind::Handle.key(2, [number(image), number(sampler), block.map_or(0, Id::number)])
            }
            Memo::Pointer(address, ty) => Kind::Handle.key(4, [number(address), ty.number()]),
            Memo::Pointee(pointer, at) => Kind::Handle.key(5, [number(pointer), number(at)]),
            Memo::Length(buffer) => Kind::Handle.key(3, words(buffer, 0)),
        };
        self.cached(key, make)
    }

    /// An instruction whose result is no number: a pointer, an image or a sampler.
    #[inline]
    pub fn opaque<const N: usize>(&mut self, op: Op, ty: TypeId, operands: [Value; N]) -> Value {
        let uniformity = Uniformity::of(&operands) | Uniformity::Uniform;
        Value::opaque(self.spv.op(op, ty, operands.map(Value::id), N), uniformity)
    }

    /// The pointer to what up to four indices select in a variable.
    #[inline(always)]
    pub fn access(
        &mut self,
        class: StorageClass,
        pointee: impl AsType,
        variable: VariableId,
        indices: &[Value],
    ) -> Value {
        if indices.is_empty() {
            return variable.into();
        }
        let ty = self.spv.pointer_type(class, pointee);
        let index = |at: usize| indices.get(at).map_or(variable.pointer(), |index| index.id());
        let path = [variable.pointer(), index(0), index(1), index(2), index(3)];
        let id = self.spv.op(Op::AccessChain, ty, path, 1 + indices.len());
        Value::opaque(id, Uniformity::of(indices))
    }

    /// `contents` says whether one pointer may give invocations different values.
    #[inline(always)]
    pub fn load(&mut self, ty: Type, pointer: Value, contents: Uniformity) -> Value {
        let id = self.spv.op(Op::Load, ty, [pointer.id()], 1);
        Value::new(id, ty, pointer.uniformity() | contents)
    }

    /// Loads a variable of the invocation's own.
    #[inline]
    pub fn load_own(&mut self, ty: Type, variable: VariableId) -> Value {
        self.load(ty, variable.into(), Uniformity::Divergent)
    }

    pub fn load_volatile(&mut self, ty: Type, pointer: Value) -> Value {
        Value::new(self.spv.volatile_load(ty, pointer.id()), ty, Uniformity::Divergent)
    }

    /// Loads through a device address.
    pub fn load_aligned(
        &mut self,
        ty: Type,
        (pointer, alignment): (Value, u32),
        contents: Uniformity,
        is_volatile: bool,
    ) -> Value {
        let id = self.spv.aligned_load(ty, pointer.id(), alignment, is_volatile);
        Value::new(id, ty, pointer.uniformity() | contents)
    }

    /// Loads from a variable that doesn't change while the function runs.
    pub fn load_once(
        &mut self,
        class: StorageClass,
        ty: Type,
        (variable, indices): (VariableId, &[Value]),
        contents: Uniformity,
    ) -> Value {
        let index = |at: usize| indices.get(at).map_or(0, |index| index.id().number());
        self.cached(Kind::Loaded.key(0, [variable.number(), index(0), index(1), index(2)]), |f| {
            let pointer = f.access(class, ty, variable, indices);
            f.load(ty, pointer, contents)
        })
    }

    #[inline]
    pub fn store(
        &mut self,
        class: StorageClass,
        variable: VariableId,
        indices: &[Value],
        value: Value,
    ) {
        let pointer = self.access(class, value.ty(), variable, indices);
        self.statement(Op::Store, [pointer, value]);
    }

    /// A private variable that starts as 0, which `known` holds from its first use on.
    pub fn zeroed_variable(&mut self, ty: Type, known: &mut Option<VariableId>) -> VariableId {
        *known.get_or_insert_with(|| {
            let zero = self.spv.constant(ty, [0; 4]);
            self.spv.variable(StorageClass::Private, ty, Some(zero))
        })
    }

    /// The length of the array that is a block's first member.
    pub fn array_length(&mut self, block: Value) -> Value {
        Value::new(
            self.spv.array_length(block.id()),
            Type::UINT,
            block.uniformity() | Uniformity::Uniform,
        )
    }

    /// Writes any sample, gather, fetch or read. Returns its result, and whether all was resident if
    /// that is asked for.
    #[inline(always)]
    pub fn image_op(
        &mut self,
        op: Op,
        ty: Type,
        fixed: &[Value],
        options: &ImageOptions,
    ) -> (Value, Option<Value>) {
        let optional = [
            (ImageOperands::BIAS, options.bias),
            (ImageOperands::LOD, options.lod),
            (ImageOperands::GRAD, options.gradients.map(|[x, _]| x)),
            (ImageOperands::GRAD, options.gradients.map(|[_, y]| y)),
            (ImageOperands::CONST_OFFSET, options.literal_offset),
            (ImageOperands::OFFSET, options.offset),
            (ImageOperands::SAMPLE, options.sample),
            (ImageOperands::MIN_LOD, options.min_lod),
        ];
        // Other invocations may write to a storage image.
        let texels = if op == Op::ImageRead { Uniformity::Divergent } else { Uniformity::Uniform };
        let mut uniformity = texels | Uniformity::of(fixed);
        let optional = optional.into_iter().filter_map(|(flag, value)| {
            uniformity = uniformity | value?.uniformity();
            Some((flag, value?.id()))
        });
        if options.offset.is_some() {
            self.spv.require(Capability::ImageGatherExtended);
        }
        if options.min_lod.is_some() {
            self.spv.require(Capability::MinLod);
        }
        let (op, result) = match options.reports_residency {
            true => (sparse_form(op), self.spv.pair_type(Type::UINT, ty)),
            false => (op, ty.declare(&mut self.spv)),
        };
        let id = self.spv.image_op(op, result, fixed.iter().map(|it| it.id()), optional);
        if !options.reports_residency {
            return (Value::new(id, ty, uniformity), None);
        }
        self.spv.require(Capability::SparseResidency);
        let code = Value::new(self.spv.extract(Type::UINT, id, 0), Type::UINT, uniformity);
        let is_resident = self.op(Op::ImageSparseTexelsResident, Type::BOOL, [code]);
        (Value::new(self.spv.extract(ty, id, 1), ty, uniformity), Some(is_resident))
    }
}

fn sparse_form(op: Op) -> Op {
    let sparse = match op {
        Op::ImageSampleImplicitLod => Some(Op::ImageSparseSampleImplicitLod),
        Op::ImageSampleExplicitLod => Some(Op::ImageSparseSampleExplicitLod),
        Op::ImageSampleDrefImplicitLod => Some(Op::ImageSparseSampleDrefImplicitLod),
        Op::ImageSampleDrefExplicitLod => Some(Op::ImageSparseSampleDrefExplicitLod),
        Op::ImageGather => Some(Op::ImageSparseGather),
        Op::ImageDrefGather => Some(Op::ImageSparseDrefGather),
        Op::ImageRead => Some(Op::ImageSparseRead),
        Op::ImageFetch => Some(Op::ImageSparseFetch),
        _ => None,
    };
    crate::error::invariant!(sparse, else op)
}
