//! The pipeline state that a host learns late, and the workarounds that it can ask for.

use smol_str::SmolStr;

use crate::bit_set::bit_set;
use crate::names::named_enum;

/// How a number reaches the shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HostValue {
    /// It is known at translation.
    Constant(u32),
    /// It is the specialization constant with this id.
    Specialization(u32),
    /// It is the push constant at this byte offset.
    PushConstant(u32),
    /// It is in a uniform buffer, which reflection lists as [`crate::BindingSource::HostValues`].
    Buffer {
        /// The buffer's descriptor set.
        set: u32,
        /// The buffer's binding.
        binding: u32,
        /// The number's offset in bytes.
        offset: u32,
    },
}

impl HostValue {
    /// A float that is known at translation.
    pub const fn float(value: f32) -> Self {
        Self::Constant(value.to_bits())
    }

    /// This number and those after it, for a vector: the next ids, or the next words. A constant
    /// is repeated.
    pub fn consecutive<const N: usize>(self) -> [Self; N] {
        std::array::from_fn(|index| {
            let (ids, bytes) = (index as u32, 4 * index as u32);
            match self {
                Self::Constant(_) => self,
                Self::Specialization(id) => Self::Specialization(id.wrapping_add(ids)),
                Self::PushConstant(offset) => Self::PushConstant(offset.saturating_add(bytes)),
                Self::Buffer { set, binding, offset } => {
                    Self::Buffer { set, binding, offset: offset.saturating_add(bytes) }
                }
            }
        })
    }
}

named_enum! {
    /// A sampler's comparison of the reference with a texel. The numbers are Direct3D's.
    Comparison "comparison" as Display {
        1 Never "never",
        2 Less "less",
        3 Equal "equal",
        4 LessEqual "less_equal",
        5 Greater "greater",
        6 NotEqual "not_equal",
        7 GreaterEqual "greater_equal",
        8 Always "always",
    }
}

named_enum! {
    /// A component of a pixel shader's output register, or a constant of the render target's type.
    Swizzle "component" as Display {
        0 X "x",
        1 Y "y",
        2 Z "z",
        3 W "w",
        4 Zero "0",
        5 One "1",
    }
}

named_enum! {
    /// A departure from the default translation, for a game or a driver that needs it.
    /// `docs/support.md` says what each does and costs.
    Workaround "workaround" as Display {
        0 ZeroSharedMemory "zero-shared-memory",
        1 ZeroIndexableTemps "zero-indexable-temps",
        2 SharedMemoryBarriers "shared-memory-barriers",
        3 ZeroNanOutputs "zero-nan-outputs",
        4 StrictFrc "strict-frc",
        5 ReduceSinCosRange "reduce-sincos-range",
        6 DivergentDerivatives "divergent-derivatives",
        7 RelaxedPrecision "relaxed-precision",
        8 UavBarriers "uav-barriers",
        9 FullPrecision "full-precision",
    }
}

bit_set! {
    #[derive(Debug)]
    Workarounds(u32) of Workaround
}

/// The class instance in one interface slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ClassInstance {
    /// What `this[slot]` reads.
    pub(crate) this: [u32; 4],
    pub(crate) function_table: u32,
}

impl ClassInstance {
    /// An instance of the class whose methods are table `ft#` number `function_table`.
    pub fn new(function_table: u32) -> Self {
        Self { function_table, this: [0; 4] }
    }

    /// Its data starts at vector `offset` of constant buffer `slot`.
    #[must_use]
    pub fn with_data(mut self, slot: u32, offset: u32) -> Self {
        [self.this[0], self.this[1]] = [slot, offset];
        self
    }

    /// Its textures and samplers start at these slots.
    #[must_use]
    pub fn with_resources(mut self, first_texture: u32, first_sampler: u32) -> Self {
        [self.this[2], self.this[3]] = [first_texture, first_sampler];
        self
    }

    /// The 32 bytes of its slot in the buffer of [`crate::BindingSource::ClassInstances`].
    pub fn to_words(self) -> [u32; 8] {
        let [slot, offset, texture, sampler] = self.this;
        [slot, offset, texture, sampler, self.function_table, 0, 0, 0]
    }
}

/// Some components of an output that go to a stream output buffer, or a gap in that buffer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StreamOutputEntry {
    /// `None` is a gap.
    pub(crate) semantic: Option<(SmolStr, u32)>,
    pub(crate) stream: u32,
    pub(crate) buffer: u32,
    pub(crate) first_component: u32,
    pub(crate) components: u32,
}

impl StreamOutputEntry {
    /// The first `components` components of an output of stream 0.
    pub fn new(buffer: u32, semantic: &str, semantic_index: u32, components: u32) -> Self {
        Self { semantic: Some((semantic.into(), semantic_index)), ..Self::gap(buffer, components) }
    }

    /// Leaves `components` words of `buffer` as they are.
    pub fn gap(buffer: u32, components: u32) -> Self {
        Self { semantic: None, stream: 0, buffer, first_component: 0, components }
    }

    /// Takes the output from another stream.
    #[must_use]
    pub fn with_stream(self, stream: u32) -> Self {
        Self { stream, ..self }
    }

    /// Starts at a later component, counted from the output's own first.
    #[must_use]
    pub fn with_first_component(self, first_component: u32) -> Self {
        Self { first_component, ..self }
    }
}

/// The stream output of the last stage before the rasterizer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StreamOutput {
    pub(crate) entries: Vec<StreamOutputEntry>,
    pub(crate) strides: Vec<u32>,
    pub(crate) rasterized_stream: Option<u32>,
}

impl StreamOutput {
    /// Each buffer's entries follow one another. Stream 0 is rasterized.
    pub fn new(entries: impl IntoIterator<Item = StreamOutputEntry>) -> Self {
        let entries = entries.into_iter().collect();
        Self { entries, strides: Vec::new(), rasterized_stream: Some(0) }
    }

    /// The bytes for each vertex, by buffer. A missing or zero stride is the size of the entries.
    #[must_use]
    pub fn with_strides(self, strides: impl IntoIterator<Item = u32>) -> Self {
        Self { strides: strides.into_iter().collect(), ..self }
    }

    /// The stream that is also rasterized, if any.
    #[must_use]
    pub fn with_rasterized_stream(self, rasterized_stream: Option<u32>) -> Self {
        Self { rasterized_stream, ..self }
    }
}
