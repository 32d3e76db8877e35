//! The options as bytes that are the same on every machine and in every release, and their hash.
//!
//! Packs and manifests store the hash, so nothing here may change what existing options encode to.
//! A setting at its default is left out; any other is its tag and then its value. A new setting, or
//! a new field of a rule, takes a new tag at the end of [`Options::encode`].
//!
//! | Value | Bytes |
//! |---|---|
//! | `bool`, `u8`, an enumeration with Direct3D's or Vulkan's numbers | One |
//! | `u32` | Four, lowest first |
//! | `i64` | Eight, lowest first |
//! | Text | UTF-8, then 0xff |
//! | List, array, map or set | The length in eight, then the items |
//! | `Option` and other enumerations | The variant's number in eight, then its fields |

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use md5::{Digest, Md5};
use smol_str::SmolStr;

use super::{
    BindingLayout, BindingRule, BindingShifts, BufferKind, ClassInstance, Comparison, Fog, FogMode,
    FogSource, HostValue, Options, Overrides, PixelState, PushConstantRule, StreamOutput,
    StreamOutputEntry, Swizzle, VertexState, ViewKind,
};
use crate::interface::{
    AddressPlace, BindingSource, ComponentType, Dimension, Driver, Features, ImageFormat,
    Indirection, Limit, Name, Register, RegisterClass, SignatureElement, Stage, Target,
    TessPartitioning, TessPrimitive,
};

impl Options {
    /// A hash of the options that is the same in every release. Options that give different
    /// modules have different fingerprints. To key a cache, take [`crate::Shader::cache_key`].
    ///
    /// [`Options::with_ignore_checksum`] changes no module, and doesn't count.
    pub fn fingerprint(&self) -> [u8; 16] {
        let mut hasher = Md5::new();
        self.encode(&mut hasher);
        hasher.finalize().into()
    }
}

impl Encode for Options {
    fn encode(&self, out: &mut impl Digest) {
        let defaults = Self::default();
        macro_rules! settings {
            ($($field:ident $tag:literal,)*) => {
                // Naming every field here makes a forgotten one a compile error.
                let Self { ignore_checksum: _, $($field),* } = self;
                $(if *$field != defaults.$field {
                    ($tag, $field).encode(out);
                })*
            };
        }
        settings! {
            target "target",
            debug_names "debug_names",
            entry_point "entry_point",
            missing_features "missing_features",
            combined_samplers "combined_samplers",
            layout "layout",
            rules "rules",
            push_constants "push_constants",
            raw_resources "raw_resources",
            raw_uavs "raw_uavs",
            counters "counters",
            sample_counts "sample_counts",
            uav_formats "uav_formats",
            unbound "unbound",
            comparisons "comparisons",
            immediate_constants_buffer "immediate_constants_buffer",
            class_instances "class_instances",
            rasterizer_samples "rasterizer_samples",
            output_swizzles "output_swizzles",
            output_types "output_types",
            dual_source_blending "dual_source_blending",
            flat_inputs "flat_inputs",
            stream_output "stream_output",
            tessellator "tessellator",
            max_tess_factor "max_tess_factor",
            max_tess_fraction "max_tess_fraction",
            point_size "point_size",
            flip_y "flip_y",
            vertex_locations "vertex_locations",
            previous_stage "previous_stage",
            next_stage "next_stage",
            workarounds "workarounds",
            max_lods "max_lods",
            added_features "added_features",
            driver "driver",
            limits "limits",
            next_stage_reads "next_stage_reads",
            vertex_state "vertex_state",
            pixel_state "pixel_state",
            links_by_semantic "links_by_semantic",
            overrides "overrides",
            next_stage_interpolation "next_stage_interpolation",
            pushed_buffer "pushed_buffer",
            heap_sizes "heap_sizes",
            storage_constant_buffers "storage_constant_buffers",
        }
        for (number, rule) in (0u64..).zip(&self.rules) {
            if rule.indirection != Indirection::default() {
                ("indirection", (number, rule.indirection)).encode(out);
            }
        }
    }
}

/// Feeds a value to a hash. No two values of a type give the same bytes, or one the start of another's.
pub(crate) trait Encode {
    fn encode(&self, out: &mut impl Digest);
}

impl Encode for u32 {
    fn encode(&self, out: &mut impl Digest) {
        out.update(self.to_le_bytes());
    }
}

impl Encode for u64 {
    fn encode(&self, out: &mut impl Digest) {
        out.update(self.to_le_bytes());
    }
}

impl Encode for i64 {
    fn encode(&self, out: &mut impl Digest) {
        out.update(self.to_le_bytes());
    }
}

impl<T: Encode> Encode for Arc<T> {
    fn encode(&self, out: &mut impl Digest) {
        T::encode(self, out);
    }
}

impl Encode for str {
    fn encode(&self, out: &mut impl Digest) {
        out.update(self);
        out.update([0xff]);
    }
}

impl<T: Encode + ?Sized> Encode for &T {
    fn encode(&self, out: &mut impl Digest) {
        (**self).encode(out);
    }
}

impl<A: Encode, B: Encode> Encode for (A, B) {
    fn encode(&self, out: &mut impl Digest) {
        self.0.encode(out);
        self.1.encode(out);
    }
}

impl<T: Encode> Encode for Option<T> {
    fn encode(&self, out: &mut impl Digest) {
        match self {
            None => 0u64.encode(out),
            Some(value) => (1u64, value).encode(out),
        }
    }
}

macro_rules! as_one_byte {
    ($($type:ty),*) => {$(
        impl Encode for $type {
            fn encode(&self, out: &mut impl Digest) {
                out.update([*self as u8]);
            }
        }
    )*};
}

as_one_byte!(bool, u8, BufferKind, Comparison, ComponentType, Dimension, Driver, ImageFormat);
as_one_byte!(Limit, RegisterClass, Stage, Swizzle, Target, TessPartitioning, TessPrimitive);
as_one_byte!(FogMode, FogSource);

macro_rules! as_text {
    ($($type:ty),*) => {$(
        impl Encode for $type {
            fn encode(&self, out: &mut impl Digest) {
                str::encode(self, out);
            }
        }
    )*};
}

as_text!(SmolStr, Name);

macro_rules! as_list {
    ($(<$($parameter:ident),*> $type:ty;)*) => {$(
        impl<$($parameter: Encode),*> Encode for $type {
            fn encode(&self, out: &mut impl Digest) {
                (self.len() as u64).encode(out);
                self.iter().for_each(|item| item.encode(out));
            }
        }
    )*};
}

as_list! {
    <T> Vec<T>;
    <T> [T; 2];
    <T> [T; 3];
    <T> [T; 4];
    <T> BTreeSet<T>;
    <K, V> BTreeMap<K, V>;
}

/// Encodes the fields in the order given here, whatever their order in the structure. One after a
/// semicolon came later, and has a tag of its own.
macro_rules! as_fields {
    ($($type:ident { $($field:ident)* $(; $later:ident)? })*) => {$(
        impl Encode for $type {
            fn encode(&self, out: &mut impl Digest) {
                let Self { $($field,)* $($later: _)? } = self;
                $($field.encode(out);)*
            }
        }
    )*};
}

as_fields! {
    Register { class space index }
    BindingShifts { classes counters combined }
    BindingRule { source set binding count stage view_kind array_offset pushed_offset counter_word; indirection }
    Indirection { address offset_table has_short_offset }
    PushConstantRule { register offset size stage }
    ClassInstance { this function_table }
    StreamOutputEntry { semantic stream buffer first_component components }
    VertexState { clip_planes point_size min_point_size max_point_size fog_source }
    PixelState { point_sprites alpha_test fog }
    Overrides { max_tess_factor forces_sample_shading sample_positions }
    Fog { mode color scale end register }
    StreamOutput { entries strides rasterized_stream }
    SignatureElement {
        semantic semantic_index system_value component_type register stream min_precision mask
        usage_mask
    }
}

/// Encodes each variant as the number given here, whatever its place in the enumeration.
macro_rules! as_variants {
    ($($type:ident {
        $($number:literal $variant:ident $(($($field:ident),*))? $({ $($named:ident)* })?,)*
    })*) => {$(
        impl Encode for $type {
            fn encode(&self, out: &mut impl Digest) {
                match self {$(
                    Self::$variant $(($($field),*))? $({ $($named),* })? => {
                        u64::encode(&$number, out);
                        $($($field.encode(out);)*)?
                        $($($named.encode(out);)*)?
                    }
                )*}
            }
        }
    )*};
}

as_variants! {
    BindingLayout { 0 PerStage, 1 Shifted(shifts), 2 RulesOnly, }
    HostValue {
        0 Constant(value),
        1 Specialization(id),
        2 PushConstant(offset),
        3 Buffer { set binding offset },
    }
    AddressPlace { 0 Pushed(offset), 1 Table, }
    ViewKind { 0 Buffer, 1 Image, 2 TexelBuffer, 3 StorageBuffer, }
    BindingSource {
        0 Register(register),
        1 Counter(uav),
        2 Combined(texture, sampler),
        3 ClassInstances,
        4 ImmediateConstants,
        5 ConstantBufferTable,
        6 SamplerTable,
        7 ResourceTable(dimension, component),
        8 HostValues,
        9 AddressTable,
        10 OffsetTable,
        11 PushedValues,
    }
}

impl Encode for Features {
    fn encode(&self, out: &mut impl Digest) {
        self.0.encode(out);
    }
}

impl Encode for super::Workarounds {
    fn encode(&self, out: &mut impl Digest) {
        self.0.encode(out);
    }
}
