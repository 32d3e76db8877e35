//! How a host places Direct3D's registers in Vulkan's descriptor sets and push constants.

use crate::interface::{AddressPlace, BindingSource, Indirection, Register, RegisterClass, Stage};
use crate::names::{Names, named_enum};

/// Where the descriptors go that no [`BindingRule`] places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BindingLayout {
    /// Set = space, and binding = 48 × register + 8 × stage + kind, so stages never collide.
    ///
    /// Stages count ps, vs, gs, hs, ds, cs from 0. Kinds count b, s, t, u, counter, combined pair,
    /// dxspv's own buffers and class linkage tables from 0. Pairs take register numbers from 0 in
    /// the order of texture, then sampler.
    #[default]
    PerStage,
    /// Set = space, and binding = register + the shift of its class, as DXC's `-fvk-t-shift`.
    Shifted(BindingShifts),
    /// Nowhere: a register without a rule is an error.
    RulesOnly,
}

/// What [`BindingLayout::Shifted`] adds to register numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BindingShifts {
    pub(crate) classes: [u32; 4],
    pub(crate) counters: Option<u32>,
    pub(crate) combined: Option<u32>,
}

impl BindingShifts {
    /// No shifts.
    pub fn new() -> Self {
        Self::default()
    }

    /// The shift for one class.
    #[must_use]
    pub fn with_class(mut self, class: RegisterClass, shift: u32) -> Self {
        self.classes[class as usize] = shift;
        self
    }

    /// The shift for UAV counters. Without it, each counter needs a rule.
    #[must_use]
    pub fn with_counters(mut self, shift: u32) -> Self {
        self.counters = Some(shift);
        self
    }

    /// The binding of the first combined pair; the others follow. Without it, a pair takes its
    /// texture's binding, and a texture's second pair needs a rule.
    #[must_use]
    pub fn with_combined(mut self, first_binding: u32) -> Self {
        self.combined = Some(first_binding);
        self
    }
}

named_enum! {
    /// The kind of descriptor behind a raw buffer, a structured buffer or a UAV counter.
    BufferKind "buffer kind" as Display {
        0 Storage "storage",
        1 Texel "texel",
    }
}

/// Restricts a [`BindingRule`] to one kind of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ViewKind {
    /// Typed, raw and structured buffers.
    Buffer,
    /// Textures.
    Image,
    /// The buffers that become texel buffers.
    TexelBuffer,
    /// The buffers that become storage buffers.
    StorageBuffer,
}

impl Names for ViewKind {
    const WHAT: &str = "kind of view";
    const VALUES: &[Self] = &[Self::Buffer, Self::Image, Self::TexelBuffer, Self::StorageBuffer];

    fn full_name(self) -> &'static str {
        ["buffer", "image", "texel_buffer", "storage_buffer"][self as usize]
    }
}

/// Places one register, or a run of them, at a set and binding. The first rule that fits counts.
///
/// ```
/// use dxspv::{BindingRule, Options, Register, Stage};
///
/// let dxbc = dxspv::assemble(
///     "ps_5_0
///      dcl_constantbuffer cb2[1], immediateIndexed
///      dcl_output o0.xyzw
///      mov o0.xyzw, cb2[0].xyzw
///      ret",
/// )?;
/// let b2: Register = "b2".parse()?;
/// let options = Options::new()
///     .with_binding(BindingRule::new(b2, 0, 5).with_stage(Stage::Vertex))
///     .with_binding(BindingRule::new(b2, 1, 7));
///
/// // A pixel shader doesn't fit the first rule.
/// let reflection = dxspv::reflect(&dxbc, &options)?;
/// let binding = &reflection.bindings()[0];
/// assert_eq!((binding.set(), binding.binding()), (1, 7));
/// # Ok::<(), dxspv::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BindingRule {
    pub(crate) source: BindingSource,
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) count: Option<u32>,
    pub(crate) stage: Option<Stage>,
    pub(crate) view_kind: Option<ViewKind>,
    pub(crate) array_offset: Option<u32>,
    pub(crate) pushed_offset: Option<u32>,
    pub(crate) counter_word: u32,
    pub(crate) indirection: Indirection,
}

impl BindingRule {
    /// One descriptor, for every stage.
    pub fn new(source: impl Into<BindingSource>, set: u32, binding: u32) -> Self {
        Self {
            source: source.into(),
            set,
            binding,
            count: Some(1),
            stage: None,
            view_kind: None,
            array_offset: None,
            pushed_offset: None,
            counter_word: 0,
            indirection: Indirection::default(),
        }
    }

    /// A constant, raw or structured buffer or a UAV counter whose 64-bit device address is the push
    /// constant at `byte_offset`. The addresses of a run of registers follow one another.
    ///
    /// As with Direct3D 12's root descriptors, no bounds are checked and the size reads as 0, unless
    /// the rule has [an offset table](Self::with_offset_table). A counter at address 0 does nothing.
    pub fn pushed_address(source: impl Into<BindingSource>, byte_offset: u32) -> Self {
        Self::new(source, 0, 0).with_address(AddressPlace::Pushed(byte_offset))
    }

    /// As [`Self::pushed_address`], with the addresses in a storage buffer at this set and binding.
    /// That table is indexed as a descriptor array would be.
    pub fn address_table(source: impl Into<BindingSource>, set: u32, binding: u32) -> Self {
        Self::new(source, set, binding).with_address(AddressPlace::Table)
    }

    fn with_address(mut self, place: AddressPlace) -> Self {
        self.indirection.address = Some(place);
        self
    }

    /// A view is a part of its buffer. A storage buffer at this set and binding, which is indexed as
    /// the descriptor array is, has two words for each: its offset and its size. They count texels
    /// in a texel buffer, and else bytes. Images, samplers, counters and uniform buffers stay whole.
    #[must_use]
    pub fn with_offset_table(mut self, set: u32, binding: u32) -> Self {
        self.indirection.offset_table = Some((set, binding));
        self
    }

    /// Covers `count` registers with a descriptor array. `None` is unbounded.
    #[must_use]
    pub fn with_count(self, count: Option<u32>) -> Self {
        Self { count, ..self }
    }

    /// Applies to one stage only.
    #[must_use]
    pub fn with_stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }

    /// Applies to one kind of `t#` or `u#` only.
    #[must_use]
    pub fn with_view_kind(self, kind: ViewKind) -> Self {
        Self { view_kind: Some(kind), ..self }
    }

    /// The first register is element `offset` of a descriptor array.
    #[must_use]
    pub fn with_array_offset(self, offset: u32) -> Self {
        Self { array_offset: Some(offset), ..self }
    }

    /// The 32-bit push constant at `byte_offset` is added to the index in the descriptor array.
    #[must_use]
    pub fn with_pushed_offset(mut self, byte_offset: u32) -> Self {
        self.indirection.has_short_offset = false;
        Self { pushed_offset: Some(byte_offset), ..self }
    }

    /// As [`Self::with_pushed_offset`], with 16 bits at an even `byte_offset`.
    #[must_use]
    pub fn with_short_pushed_offset(mut self, byte_offset: u32) -> Self {
        self.indirection.has_short_offset = true;
        Self { pushed_offset: Some(byte_offset), ..self }
    }

    /// A counter is word number `word` of its buffer.
    #[must_use]
    pub fn with_counter_word(self, word: u32) -> Self {
        Self { counter_word: word, ..self }
    }
}

/// Places a constant buffer in the push constants. Reads past its size give 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PushConstantRule {
    pub(crate) register: Register,
    pub(crate) offset: u32,
    pub(crate) size: u32,
    pub(crate) stage: Option<Stage>,
}

impl PushConstantRule {
    /// `size` bytes at byte `offset`, for every stage. Both are multiples of 4.
    pub fn new(register: Register, offset: u32, size: u32) -> Self {
        Self { register, offset, size, stage: None }
    }

    /// Applies to one stage only.
    #[must_use]
    pub fn with_stage(self, stage: Stage) -> Self {
        Self { stage: Some(stage), ..self }
    }
}

impl super::Options {
    /// Each part that a module may read under these options: its stage flags, offset and size.
    pub(crate) fn push_constant_parts(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        let flags = |stage: Option<Stage>| stage.map_or(Stage::ALL_FLAGS, Stage::vulkan_flag);
        let buffers =
            self.push_constants.iter().map(move |it| (flags(it.stage), it.offset, it.size));
        let offsets = self.rules.iter().filter_map(move |it| {
            let half = if it.indirection.has_short_offset { 2 } else { 0 };
            Some((flags(it.stage), it.pushed_offset? & !half, 4))
        });
        let addresses = self.rules.iter().filter_map(move |it| match it.indirection.address? {
            AddressPlace::Pushed(offset) => {
                Some((flags(it.stage), offset, it.count?.saturating_mul(8)))
            }
            AddressPlace::Table => None,
        });
        let values = self.heap_sizes.into_iter().flatten().chain(self.host_values());
        let values = values.filter_map(|value| match value {
            super::HostValue::PushConstant(offset) => Some((Stage::ALL_FLAGS, offset, 4)),
            _ => None,
        });
        // No module reads a part that isn't whole words: such a shader is refused.
        let parts = buffers.chain(offsets).chain(addresses).chain(values);
        parts.filter(|(_, offset, size)| (offset | size).is_multiple_of(4))
    }
}
