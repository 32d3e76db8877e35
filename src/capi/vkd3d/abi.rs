//! The structures and numbers of libvkd3d-shader's binary interface, as of version 2.0.
//!
//! Enumerations are plain words, because a caller may pass any value.

#![allow(missing_docs, reason = "`vkd3d_shader.h` describes them")]

use std::ffi::{c_char, c_int, c_void};

pub const VERSION: [u32; 2] = [2, 0];
/// The number of the last chained structure of that version.
const LAST_KIND: u32 = ScanDenormals::KIND;

pub const OK: c_int = 0;
pub const ERROR: c_int = -1;
pub const OUT_OF_MEMORY: c_int = -2;
pub const INVALID_ARGUMENT: c_int = -3;
pub const INVALID_SHADER: c_int = -4;
pub const NOT_IMPLEMENTED: c_int = -5;

pub const SOURCE_DXBC: u32 = 1;
pub const TARGET_SPIRV: u32 = 1;
pub const TARGET_SPIRV_TEXT: u32 = 2;
pub const TARGET_LISTING: u32 = 3;

pub const ENVIRONMENT_OPENGL: u32 = 1;
pub const ENVIRONMENT_VULKAN_1_1: u32 = 3;

pub const LOG_ERROR: u32 = 1;
pub const LOG_WARNING: u32 = 2;

pub const BINDING_BUFFER: u32 = 1;
pub const BINDING_IMAGE: u32 = 2;
pub const VISIBILITY_COMPUTE: u32 = 1_000_000_000;
/// The sampler of a texture that is read without one.
pub const NO_SAMPLER: u32 = u32::MAX;

/// A structure that can hang in the chain of a [`CompileInfo`].
pub trait Chained {
    const KIND: u32;
}

/// The start of every chained structure.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Link {
    pub kind: u32,
    pub next: *mut Link,
}

/// Declares C structures. Those with a number are chained, and start with a [`Link`].
macro_rules! structures {
    ($($name:ident $(= $kind:literal)? { $($field:ident: $type:ty),* $(,)? })*) => {$(
        structures!(@one $name $($kind)? { $($field: $type),* });
    )*};
    (@one $name:ident $kind:literal { $($field:ident: $type:ty),* }) => {
        structures!(@one $name { link: Link, $($field: $type),* });
        impl Chained for $name {
            const KIND: u32 = $kind;
        }
    };
    (@one $name:ident { $($field:ident: $type:ty),* }) => {
        #[repr(C)]
        #[derive(Clone, Copy)]
        pub struct $name { $(pub $field: $type),* }
    };
}

// A list that is followed by another field is spelled out, since a `List` would add padding.
structures! {
    Code { bytes: *const u8, size: usize }
    CompileOption { name: u32, value: u32 }
    CompileInfo = 0 {
        source: Code,
        source_type: u32,
        target_type: u32,
        options: *const CompileOption,
        option_count: u32,
        log_level: u32,
        source_name: *const c_char,
    }

    Place { set: u32, binding: u32, count: u32 }
    ResourceBinding { class: u32, space: u32, index: u32, visibility: u32, flags: u32, place: Place }
    PairBinding { pair: Pair, visibility: u32, flags: u32, place: Place }
    CounterBinding { space: u32, index: u32, visibility: u32, place: Place, opengl_offset: u32 }
    PushConstants { space: u32, index: u32, visibility: u32, offset: u32, size: u32 }
    Interface = 1 {
        bindings: List<ResourceBinding>,
        push_constants: List<PushConstants>,
        pairs: List<PairBinding>,
        counters: List<CounterBinding>,
    }
    Offset { fixed: u32, pushed_index: u32 }
    Offsets = 8 { table_offset: u32, table_count: u32, bindings: *const Offset, counters: *const Offset }

    Parameter { name: u32, source: u32, data_type: u32, value: u32 }
    WideParameter { name: u32, source: u32, data_type: u32, value: WideValue }
    Parameters = 12 { list: List<WideParameter> }
    SpirvTarget = 4 {
        entry_point: *const c_char,
        environment: u32,
        extensions: List<u32>,
        parameters: *const Parameter,
        parameter_count: u32,
        dual_source_blending: u8,
        output_swizzles: List<u32>,
    }
    DomainTarget = 3 { primitive: u32, partitioning: u32 }
    FeedbackElement {
        stream: u32,
        semantic: *const c_char,
        semantic_index: u32,
        first_component: u8,
        components: u8,
        buffer: u8,
    }
    Feedback = 5 { elements: List<FeedbackElement>, strides: List<u32> }
    VaryingLink { output_element: u32, input_register: u32, input_mask: u32 }
    VaryingMap = 10 { links: List<VaryingLink> }

    Descriptor { class: u32, space: u32, index: u32, dimension: u32, data_type: u32, flags: u32, count: u32 }
    ScanDescriptors = 2 { list: List<Descriptor> }
    Pair { texture_space: u32, texture: u32, sampler_space: u32, sampler: u32 }
    ScanPairs = 11 { list: List<Pair> }
    ScanTessellator = 13 { primitive: u32, partitioning: u32 }
    ScanThreadGroup = 14 { size: [u32; 3] }
    ScanDenormals = 16 { half: u32, float: u32, double: u32 }
    Element {
        semantic: *const c_char,
        semantic_index: u32,
        stream: u32,
        system_value: u32,
        component_type: u32,
        register: u32,
        mask: u32,
        used_mask: u32,
        min_precision: u32,
    }
    ScanSignatures = 9 { lists: [List<Element>; 3] }

    Section { tag: [u8; 4], data: Code }
    ContainerParts {
        tag: [u8; 4],
        checksum: [u8; 16],
        version: u32,
        size: usize,
        section_count: usize,
        sections: *const Section,
    }

    RootTable { count: u32, ranges: *const u32 }
    RootSlot { kind: u32, content: RootSlotContent, visibility: u32 }
    RootDescription {
        parameter_count: u32,
        parameters: *const RootSlot,
        sampler_count: u32,
        samplers: *const [u32; 13],
        flags: u32,
    }
    VersionedRoot { version: u32, description: RootDescription }
}

/// The two versions differ only in how many words a range and a root descriptor have.
#[repr(C)]
#[derive(Clone, Copy)]
pub union RootSlotContent {
    pub table: RootTable,
    /// The register, the space, and a count or flags.
    pub words: [u32; 3],
    /// A root descriptor of version 1.0, whose third word isn't initialized.
    pub register: [u32; 2],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union WideValue {
    pub words: [u32; 4],
    alignment: *const c_void,
}

/// A pointer and a count.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct List<T> {
    pub items: *const T,
    pub count: u32,
}

impl<T> List<T> {
    pub const EMPTY: Self = Self { items: std::ptr::null(), count: 0 };

    pub(super) unsafe fn as_slice<'a>(&self) -> &'a [T] {
        crate::capi::array(self.items, self.count as usize)
    }
}

impl Code {
    pub const EMPTY: Self = Self { bytes: std::ptr::null(), size: 0 };

    pub(super) unsafe fn as_slice<'a>(&self) -> &'a [u8] {
        crate::capi::array(self.bytes, self.size)
    }
}

impl CompileInfo {
    /// The first structure of a kind in the chain, or null.
    pub(super) unsafe fn find_mut<T: Chained>(&self) -> *mut T {
        let mut link = self.link.next;
        while !link.is_null() && (*link).kind != T::KIND {
            link = (*link).next;
        }
        link.cast()
    }

    /// The number of a structure in the chain that a later version has added.
    pub(super) unsafe fn unknown_kind(&self) -> Option<u32> {
        let links = std::iter::successors(self.link.next.as_ref(), |link| link.next.as_ref());
        links.map(|link| link.kind).find(|&kind| kind > LAST_KIND)
    }

    pub(super) unsafe fn find<T: Chained>(&self) -> Option<&T> {
        self.find_mut::<T>().as_ref()
    }
}
