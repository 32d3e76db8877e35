//! The options file. `docs/options-file.md` describes every key.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::binding_rules::{HeapSizes, Heaps, Place, Rule};
use super::device::Described;
use super::fixed_function::{AlphaTest, Float, Floats, FogKeys, FogOutput, Limits, Number};
use super::sample_positions::SamplePositions;
use super::values::{
    Below, BufferOrTexture, ConstantBuffer, Entries, Mask, Named, Sampler, Semantic, StreamOrNone,
    Texture, Uav,
};
use crate::error::Error;
use crate::interface::{
    ComponentType, Driver, Feature, Features, ImageFormat, Limit, NO_REGISTER, RegisterClass,
    SignatureElement, Stage, Target, TessPartitioning, TessPrimitive,
};
use crate::limits::{IO_REGISTERS, STREAMS};
use crate::options::{
    BindingLayout, BindingShifts, BufferKind, ClassInstance, Comparison, Options, PushConstantRule,
    StreamOutput, StreamOutputEntry, Swizzle, Workaround,
};
use crate::root_signature::RootSignature;

const VERSION: u32 = 1;

type RenderTarget = Below<8>;
type OutputBuffer = Below<4>;

impl Options {
    /// Reads an options file: a string, or bytes in UTF-8 or UTF-16.
    ///
    /// ```
    /// let options = dxspv::Options::from_json(r#"{"version": 1, "target": "vulkan1.1"}"#)?;
    /// assert_eq!(options.target(), dxspv::Target::Vulkan1_1);
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Syntax`](crate::ErrorKind::Syntax), with its [place](Error::text_position), for an unknown
    /// key or a bad value. [`Unsupported`](crate::ErrorKind::Unsupported) if the file is of a newer
    /// version.
    pub fn from_json(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::new().with_json(text)
    }

    /// Applies an options file over these options. What the file doesn't name stays, and its
    /// binding rules go before the earlier ones.
    ///
    /// ```
    /// use dxspv::{Options, Target};
    ///
    /// let device = Options::new().with_target(Target::Vulkan1_1);
    /// let options = device.clone().with_json(r#"{"flip_y": true}"#)?;
    /// assert_eq!(options, device.with_flip_y(true));
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Self::from_json`].
    pub fn with_json(self, text: impl AsRef<[u8]>) -> Result<Self, Error> {
        Ok(super::parse::<File>(text.as_ref(), "an options file", VERSION)?.apply(self))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    device: Option<Described>,
    target: Option<Named<Target>>,
    ignore_checksum: Option<bool>,
    debug_names: Option<bool>,
    entry_point: Option<String>,
    features: Option<Vec<Named<Feature>>>,
    with_features: Vec<Named<Feature>>,
    without_features: Vec<Named<Feature>>,
    limits: Entries<Named<Limit>, i64>,
    driver: Option<Named<Driver>>,
    workarounds: Entries<Named<Workaround>, bool>,

    combined_samplers: Option<bool>,
    layout: Option<Layout>,
    bindings: Vec<Rule>,
    push_constants: Vec<PushedBuffer>,
    root_signature: Option<Named<RootSignature>>,
    heaps: Option<Heaps>,
    heap_sizes: Option<HeapSizes>,
    pushed_buffer: Option<Place>,
    storage_constant_buffers: Option<bool>,
    raw_resources: Option<Named<BufferKind>>,
    raw_uavs: Option<Named<BufferKind>>,
    counters: Option<Named<BufferKind>>,
    immediate_constants_buffer: Option<u32>,

    sample_counts: Entries<Named<Texture>, u32>,
    uav_formats: Entries<Named<Uav>, Named<ImageFormat>>,
    unbound: Vec<Named<BufferOrTexture>>,
    comparisons: Entries<Named<Sampler>, Named<Comparison>>,
    max_lods: Entries<Named<Sampler>, f32>,
    class_instances: Option<Vec<Instance>>,
    rasterizer_samples: Option<Number>,

    output_swizzles: Entries<RenderTarget, Named<[Swizzle; 4]>>,
    output_types: Entries<RenderTarget, Named<ComponentType>>,
    dual_source_blending: Option<bool>,
    flat_inputs: Option<Vec<Below<IO_REGISTERS>>>,
    stream_output: Option<Captures>,
    tessellator: Option<Tessellator>,
    max_tess_factor: Option<TessFactor>,
    max_tess_factor_value: Option<Float>,
    forced_sample_shading: Option<bool>,
    sample_positions: Option<SamplePositions>,
    point_size: Option<bool>,
    flip_y: Option<bool>,
    vertex_locations: Entries<Named<Semantic>, u32>,
    previous_stage: Option<Vec<Element>>,
    next_stage: Option<Vec<Element>>,
    link_by_semantic: Option<bool>,

    clip_planes: Option<Vec<Floats<4>>>,
    point_size_value: Option<Float>,
    point_size_limits: Option<Limits>,
    point_sprites: Option<bool>,
    alpha_test: Option<AlphaTest>,
    fog: Option<FogKeys>,
    fog_source: Option<FogOutput>,
}

impl File {
    fn apply(self, mut options: Options) -> Options {
        // Each line calls a setter for every value that the file has.
        macro_rules! set {
            ($($pattern:pat in $values:expr => $setter:ident($($argument:expr),*);)*) => {$(
                IntoIterator::into_iter($values).for_each(|$pattern| {
                    options = std::mem::take(&mut options).$setter($($argument),*);
                });
            )*};
        }
        let earlier_rules = std::mem::take(&mut options.rules);
        let earlier_pushed = std::mem::take(&mut options.push_constants);
        if let Some(Described(device)) = &self.device {
            options = options.with_device(device);
        }
        // A rule with an address names its feature, but not against the file's own word.
        let decides_addresses = self.features.is_some()
            || self.without_features.iter().any(|it| it.0 == Feature::BufferDeviceAddress);
        let features = self.features.map(|all| all.into_iter().map(|feature| feature.0).collect());
        let features = features.unwrap_or(options.features());
        let features = self.with_features.iter().map(|it| it.0).fold(features, Features::with);
        let without = self.without_features.into_iter();
        options = options.with_features(without.fold(features, |all, one| all.without(one.0)));
        let named_features = options.features();
        set! {
            Named(target) in self.target => with_target(target);
            (Named(limit), value) in self.limits.0 => with_limit(limit, value);
            Named(driver) in self.driver => with_driver(driver);
            ignore in self.ignore_checksum => with_ignore_checksum(ignore);
            names in self.debug_names => with_debug_names(names);
            name in self.entry_point => with_entry_point(&name);
            (Named(workaround), on) in self.workarounds.0 => with_workaround(workaround, on);
            combined in self.combined_samplers => with_combined_samplers(combined);
            rule in self.bindings => with_binding(rule.0);
            rule in self.push_constants => with_push_constants(rule.into());
            Named(signature) in self.root_signature.iter().filter(|_| self.heaps.is_none()) =>
                with_root_signature(signature);
            (Named(signature), heaps) in self.root_signature.zip(self.heaps) =>
                with_root_signature_in_heaps(&signature, heaps.into());
            it in self.heap_sizes => with_heap_sizes(it.resources.0, it.samplers.0);
            it in self.pushed_buffer => with_pushed_buffer(it.set, it.binding);
            on in self.storage_constant_buffers => with_storage_constant_buffers(on);
            layout in self.layout => with_layout(layout.0);
            rule in earlier_pushed => with_push_constants(rule);
            Named(kind) in self.raw_resources => with_raw_resources(kind);
            Named(kind) in self.raw_uavs => with_raw_uavs(kind);
            Named(kind) in self.counters => with_counters(kind);
            vectors in self.immediate_constants_buffer => with_immediate_constants_buffer(vectors);
            (Named(texture), count) in self.sample_counts.0 => with_sample_count(texture.0, count);
            (Named(uav), Named(format)) in self.uav_formats.0 => with_uav_format(uav.0, format);
            Named(register) in self.unbound => with_unbound(register.0);
            (Named(sampler), Named(test)) in self.comparisons.0 => with_comparison(sampler.0, test);
            (Named(sampler), lod) in self.max_lods.0 => with_max_lod(sampler.0, lod);
            instances in self.class_instances => with_class_instances(&convert(instances));
            count in self.rasterizer_samples => with_rasterizer_samples(count.0);
            (target, Named(order)) in self.output_swizzles.0 => with_output_swizzle(target.0, order);
            (target, Named(kind)) in self.output_types.0 => with_output_type(target.0, kind);
            dual in self.dual_source_blending => with_dual_source_blending(dual);
            inputs in self.flat_inputs =>
                with_flat_inputs(inputs.iter().fold(0, |mask, input| mask | 1 << input.0));
            captures in self.stream_output => with_stream_output(captures.into());
            state in self.tessellator => with_tessellator(state.partitioning.0, state.primitive.0);
            factor in self.max_tess_factor => with_max_tess_factor(factor.0 as u32);
            factor in self.max_tess_factor.filter(|it| it.0.fract() != 0.0) =>
                with_fractional_max_tess_factor(factor.0 as f32);
            cap in self.max_tess_factor_value => with_max_tess_factor_value(Some(cap.value()));
            on in self.forced_sample_shading => with_forced_sample_shading(on);
            words in self.sample_positions => with_sample_positions(Some(words.0));
            write in self.point_size => with_point_size(write);
            flip in self.flip_y => with_flip_y(flip);
            (Named(semantic), location) in self.vertex_locations.0 =>
                with_vertex_location(&semantic.name, semantic.index, location);
            outputs in self.previous_stage => with_previous_stage(&convert(outputs));
            inputs in self.next_stage => with_next_stage(&convert(inputs));
            on in self.link_by_semantic => with_link_by_semantic(on);
            planes in self.clip_planes =>
                with_clip_planes(&Vec::from_iter(planes.into_iter().map(|plane| plane.0)));
            size in self.point_size_value => with_point_size_value(Some(size.value()));
            Limits { min, max } in self.point_size_limits =>
                with_point_size_limits(min.map(Float::value), max.map(Float::value));
            on in self.point_sprites => with_point_sprites(on);
            test in self.alpha_test => with_alpha_test(test.function.0, test.reference.value());
            fog in self.fog => with_fog(Some(fog.into()));
            it in self.fog_source => with_fog_source(it.from.0, it.register.map(|it| it.0));
        }
        options.rules.extend(earlier_rules);
        if decides_addresses { options.with_features(named_features) } else { options }
    }
}

fn convert<T: Into<U>, U>(values: Vec<T>) -> Vec<U> {
    values.into_iter().map(Into::into).collect()
}

#[derive(Clone, Copy)]
struct TessFactor(f64);

impl<'de> Deserialize<'de> for TessFactor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_f64(TessFactorReader).map(Self)
    }
}

/// Only a reader's own error gets the number's place.
struct TessFactorReader;

impl Visitor<'_> for TessFactorReader {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number from 0 up")
    }

    fn visit_u64<E: de::Error>(self, factor: u64) -> Result<f64, E> {
        Ok(factor as f64)
    }

    fn visit_f64<E: de::Error>(self, factor: f64) -> Result<f64, E> {
        let negative = || E::invalid_value(de::Unexpected::Float(factor), &self);
        if factor >= 0.0 { Ok(factor) } else { Err(negative()) }
    }
}

/// A word, or an object of shifts. An enumeration would take the word in small letters only.
struct Layout(BindingLayout);

impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LayoutReader).map(Self)
    }
}

struct LayoutReader;

impl<'de> Visitor<'de> for LayoutReader {
    type Value = BindingLayout;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#""per_stage", "rules_only" or {"shifted": {…}}"#)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<BindingLayout, E> {
        match &*text.to_ascii_lowercase() {
            "per_stage" => Ok(BindingLayout::PerStage),
            "rules_only" => Ok(BindingLayout::RulesOnly),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<BindingLayout, A::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            shifted: Shifts,
        }

        let Keys { shifted } = Keys::deserialize(de::value::MapAccessDeserializer::new(map))?;
        Ok(BindingLayout::Shifted(shifted.into()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object of shifts")]
struct Shifts {
    b: u32,
    s: u32,
    t: u32,
    u: u32,
    counters: Option<u32>,
    combined: Option<u32>,
}

impl From<Shifts> for BindingShifts {
    fn from(Shifts { b, s, t, u, counters, combined }: Shifts) -> Self {
        Self { counters, combined, ..Self::new() }
            .with_class(RegisterClass::ConstantBuffer, b)
            .with_class(RegisterClass::Sampler, s)
            .with_class(RegisterClass::Resource, t)
            .with_class(RegisterClass::Uav, u)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with register, offset and size")]
struct PushedBuffer {
    register: Named<ConstantBuffer>,
    offset: u32,
    size: u32,
    stage: Option<Named<Stage>>,
}

impl From<PushedBuffer> for PushConstantRule {
    fn from(buffer: PushedBuffer) -> Self {
        let rule = Self::new(buffer.register.0.0, buffer.offset, buffer.size);
        buffer.stage.map_or(rule, |stage| rule.with_stage(stage.0))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object for a class instance")]
struct Instance {
    function_table: u32,
    constant_buffer: u32,
    offset: u32,
    first_texture: u32,
    first_sampler: u32,
}

impl From<Instance> for ClassInstance {
    fn from(instance: Instance) -> Self {
        Self::new(instance.function_table)
            .with_data(instance.constant_buffer, instance.offset)
            .with_resources(instance.first_texture, instance.first_sampler)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with entries")]
struct Captures {
    entries: Vec<Captured>,
    #[serde(default)]
    strides: Vec<u32>,
    rasterized_stream: Option<StreamOrNone>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with semantic and components")]
struct Captured {
    semantic: Option<Named<Semantic>>,
    components: u32,
    #[serde(default)]
    buffer: OutputBuffer,
    #[serde(default)]
    stream: Below<STREAMS>,
    #[serde(default)]
    first_component: Below<4>,
}

impl From<Captured> for StreamOutputEntry {
    fn from(entry: Captured) -> Self {
        let Captured { buffer: Below(buffer), components, .. } = entry;
        match entry.semantic {
            Some(Named(semantic)) => Self::new(buffer, &semantic.name, semantic.index, components),
            None => Self::gap(buffer, components),
        }
        .with_stream(entry.stream.0)
        .with_first_component(entry.first_component.0)
    }
}

impl From<Captures> for StreamOutput {
    fn from(captures: Captures) -> Self {
        Self::new(convert(captures.entries))
            .with_strides(captures.strides)
            .with_rasterized_stream(captures.rasterized_stream.map_or(Some(0), |stream| stream.0))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with partitioning and primitive")]
struct Tessellator {
    partitioning: Named<TessPartitioning>,
    primitive: Named<TessPrimitive>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with semantic, register and mask")]
struct Element {
    semantic: Named<Semantic>,
    register: Option<Below<IO_REGISTERS>>,
    mask: Named<Mask>,
    r#type: Option<Named<ComponentType>>,
    #[serde(default)]
    system_value: u32,
    #[serde(default)]
    stream: Below<STREAMS>,
}

impl From<Element> for SignatureElement {
    fn from(element: Element) -> Self {
        let Named(Semantic { name, index }) = element.semantic;
        let register = element.register.map_or(NO_REGISTER, |register| register.0);
        let component_type = element.r#type.map_or(ComponentType::Float, |named| named.0);
        Self {
            system_value: element.system_value,
            stream: element.stream.0,
            ..Self::new(&name, index, register, element.mask.0.0, component_type)
        }
    }
}
