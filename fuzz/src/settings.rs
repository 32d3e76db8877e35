//! Options, from the bytes that follow a container. Each four choose one setting and its values.

use dxspv::{
    BindingLayout, BindingRule, BindingShifts, BindingSource, BufferKind, ClassInstance,
    ComponentType, Device, Driver, Features, Fog, FogMode, HostValue, Limit, Options,
    PushConstantRule, Register, RegisterClass, Shader, SignatureElement, StreamOutput,
    StreamOutputEntry, Swizzle, Target, TessPartitioning, TessPrimitive, Translator, ViewKind,
    Workaround,
};
use fastrand::Rng;

use crate::bytes::{awkward_number, span, usually_below};

const MOST_SETTINGS: usize = 32;
const CLASSES: [RegisterClass; 4] = {
    use RegisterClass::*;
    [ConstantBuffer, Sampler, Resource, Uav]
};
const TYPES: [ComponentType; 3] = [ComponentType::Float, ComponentType::Int, ComponentType::Uint];

/// Adds, replaces or removes a setting.
pub fn damage(settings: &mut Vec<u8>, rng: &mut Rng) {
    let place = span(settings.len() / 4, 1, rng);
    let end = if rng.bool() { place.start } else { place.end };
    let new = rng.u32(..).to_le_bytes();
    settings.splice(4 * place.start..4 * end, new.into_iter().take(4 * rng.usize(..4)));
}

/// The number of each setting, and where its values come from.
pub fn each(settings: &[u8]) -> impl Iterator<Item = (u8, Rng)> {
    let settings = settings.as_chunks().0.iter().take(MOST_SETTINGS);
    settings.map(|setting| (setting[0], Rng::with_seed(u32::from_le_bytes(*setting).into())))
}

/// The options that `settings` stand for. Most of them name something that `shader` has.
pub fn options(settings: &[u8], shader: &Shader) -> Options {
    if settings.is_empty() {
        return Options::new();
    }
    let reflection = Translator::new().reflect(shader, &Options::new());
    let bindings = reflection.iter().flat_map(|it| it.bindings());
    let sources: Vec<_> = bindings.map(|binding| binding.source()).collect();
    each(settings).fold(Options::new(), |options, (setting, rng)| {
        Chooser { rng, shader, sources: &sources }.apply(setting, options)
    })
}

/// The fields that differ from the default, one to a line.
pub fn describe(options: &Options) -> Vec<String> {
    let fields = |options: &Options| {
        let mut fields = Vec::<String>::new();
        for line in format!("{options:#?}").lines() {
            let starts_field =
                line.strip_prefix("    ").is_some_and(|it| it.starts_with(char::is_alphabetic));
            match fields.last_mut() {
                Some(field) if !starts_field => *field += line.trim(),
                _ => fields.push(line.trim().to_owned()),
            }
        }
        fields
    };
    let usual = fields(&Options::new());
    fields(options).into_iter().filter(|field| !usual.contains(field)).collect()
}

struct Chooser<'a> {
    rng: Rng,
    shader: &'a Shader,
    sources: &'a [BindingSource],
}

impl Chooser<'_> {
    fn one<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn rarely(&mut self) -> bool {
        self.rng.u8(..8) == 0
    }

    /// Mostly below `usual`.
    fn number(&mut self, usual: u32) -> u32 {
        usually_below(usual, &mut self.rng)
    }

    fn offset(&mut self) -> u32 {
        if self.rarely() { awkward_number(&mut self.rng) } else { 4 * self.number(8).min(1 << 29) }
    }

    fn register(&mut self, class: RegisterClass) -> Register {
        let registers = self.sources.iter().filter_map(|source| source.register());
        let used: Vec<_> = registers.filter(|register| register.class() == class).collect();
        self.rng.choice(used).unwrap_or_else(|| Register::new(class, 0, self.number(2)))
    }

    fn apply(&mut self, setting: u8, options: Options) -> Options {
        use RegisterClass::*;
        let shader = self.shader;
        match setting % 42 {
            0..=2 => options.with_target(self.one(&[
                Target::Vulkan1_0,
                Target::Vulkan1_1,
                Target::Vulkan1_2,
            ])),
            3 | 4 => options.with_combined_samplers(true),
            5 => options.with_debug_names(true),
            6 => options.with_features(Features::all().iter().filter(|_| !self.rarely()).collect()),
            7 => options.with_layout(BindingLayout::Shifted(self.shifts())),
            8 => options.with_binding(self.rule()),
            9 => self.binding_model(options),
            10 => {
                let register = self.register(ConstantBuffer);
                options.with_push_constants(PushConstantRule::new(
                    register,
                    self.offset(),
                    self.offset(),
                ))
            }
            11 => options.with_raw_resources(BufferKind::Texel),
            12 => options.with_raw_uavs(BufferKind::Texel),
            13 => options.with_counters(BufferKind::Texel),
            14 => options.with_immediate_constants_buffer(self.number(4)),
            15 => options.with_sample_count(self.register(Resource), self.number(3)),
            16 => {
                let format =
                    self.one(&["rgba32f", "r32f", "rg16", "r32i", "r8i", "r32ui", "rgba8ui"]);
                options.with_uav_format(self.register(Uav), format.parse().unwrap())
            }
            17 => {
                let class = self.one(&CLASSES);
                options.with_unbound(self.register(class))
            }
            18 => {
                let function = self.one(&["never", "less", "equal", "greater_equal", "always"]);
                let options =
                    options.with_max_lod(self.register(Sampler), self.one(&[1.5, f32::NAN]));
                options.with_comparison(self.register(Sampler), function.parse().unwrap())
            }
            19 => {
                let instances: Vec<_> = (0..self.rng.u8(..6)).map(|_| self.instance()).collect();
                options.with_class_instances(&instances)
            }
            20 => self.sampling(options),
            21 => {
                use Swizzle::*;
                let swizzle = [(); 4].map(|()| self.one(&[X, Y, Z, W, Zero, One]));
                options.with_output_swizzle(self.number(2), swizzle)
            }
            22 => options.with_output_type(self.number(2), self.one(&TYPES)),
            23 => options.with_dual_source_blending(true).with_flat_inputs(self.number(16)),
            24 | 25 => options.with_stream_output(self.stream_output()),
            26 => {
                let primitive = self.one(&[
                    TessPrimitive::Point,
                    TessPrimitive::Line,
                    TessPrimitive::TriangleCw,
                ]);
                options
                    .with_tessellator(TessPartitioning::FractionalOdd, primitive)
                    .with_max_tess_factor(self.number(65))
                    .with_max_tess_factor_value(self.rng.bool().then(|| self.host_value()))
            }
            27 => options.with_point_size(self.rng.bool()).with_flip_y(self.rng.bool()),
            28 => self.neighbour(shader.input_signature()).iter().fold(options, |options, it| {
                options.with_vertex_location(it.semantic(), it.semantic_index(), self.number(32))
            }),
            29 => options.with_previous_stage(&self.neighbour(shader.input_signature())),
            30 => options.with_next_stage(&self.neighbour(shader.output_signature())),
            31 if self.rarely() => {
                let long = "long".repeat(1 << 16);
                options.with_entry_point(self.one(&["", "a\0b", "é", &long]))
            }
            34 => options.with_device(&self.one(&["radv", "moltenvk", "webgpu"]).parse().unwrap()),
            35 => options.with_device(&self.device()),
            36 => options.with_target(Target::Vulkan1_4).with_driver(self.one(&[
                Driver::Radv,
                Driver::MoltenVk,
                Driver::WebGpu,
            ])),
            37 => {
                let limit = self.limit(&options);
                limit.into_iter().fold(options, |all, (limit, value)| all.with_limit(limit, value))
            }
            38..=40 => self.fixed_function(options),
            41 => options
                .with_next_stage(&self.neighbour(shader.output_signature()))
                .with_link_by_semantic(true),
            _ => {
                use Workaround::*;
                [
                    ZeroSharedMemory,
                    ZeroIndexableTemps,
                    SharedMemoryBarriers,
                    ZeroNanOutputs,
                    StrictFrc,
                    ReduceSinCosRange,
                    DivergentDerivatives,
                    RelaxedPrecision,
                    UavBarriers,
                ]
                .into_iter()
                .fold(options, |options, it| options.with_workaround(it, self.rng.bool()))
            }
        }
    }

    /// Addresses, tables and heaps.
    fn binding_model(&mut self, options: Options) -> Options {
        let source = self.rng.choice(self.sources).copied().unwrap_or(BindingSource::OffsetTable);
        let mut rule = match self.rng.u8(..7) {
            0 => return options.with_pushed_buffer(self.number(3), self.number(3)),
            1 => return options.with_heap_sizes(self.host_value(), self.host_value()),
            2 => return options.with_storage_constant_buffers(true),
            3 => BindingRule::pushed_address(source, self.offset()),
            4 => BindingRule::address_table(source, self.number(3), self.number(3)),
            _ => self.rule(),
        };
        if self.rng.bool() {
            rule = rule.with_offset_table(self.number(3), self.number(3));
        }
        if self.rng.bool() {
            rule = rule.with_count(None).with_short_pushed_offset(self.offset() / 2);
        }
        options.with_binding(rule)
    }

    fn host_value(&mut self) -> HostValue {
        let in_buffer = |offset| HostValue::Buffer { set: 1, binding: offset % 3, offset };
        let forms =
            [HostValue::Constant, HostValue::Specialization, HostValue::PushConstant, in_buffer];
        self.one(&forms)(self.offset())
    }

    fn sampling(&mut self, options: Options) -> Options {
        options
            .with_rasterizer_samples(self.host_value())
            .with_sample_positions(self.rng.bool().then(|| self.host_value().consecutive()))
            .with_forced_sample_shading(self.rng.bool())
    }

    fn fixed_function(&mut self, options: Options) -> Options {
        let (value, other) = (self.host_value(), self.rng.bool().then(|| self.host_value()));
        let register = (!self.rarely()).then(|| self.number(32));
        match self.rng.u8(..6) {
            0 => options.with_clip_planes(&vec![value.consecutive(); self.rng.usize(..10)]),
            1 => options.with_point_size_value(Some(value)).with_point_size_limits(other, other),
            2 => options.with_point_sprites(true),
            3 => {
                let function = self.one(&["never", "less", "not_equal", "greater_equal"]);
                options.with_alpha_test(function.parse().unwrap(), value)
            }
            4 => {
                let mode = self.one(&[FogMode::Exp, FogMode::Exp2, FogMode::Linear]);
                let fog = Fog::new(mode, value.consecutive()).with_end(self.host_value());
                options.with_fog(Some(register.map_or(fog, |it| fog.with_register(it))))
            }
            _ => {
                let source = self.one(&["output", "specular_alpha", "position_z", "position_w"]);
                options.with_fog_source(source.parse().unwrap(), register)
            }
        }
    }

    /// Of any version, with most of the features that RADV has.
    fn device(&mut self) -> Device {
        let features = "radv".parse::<Device>().unwrap().features();
        let mut device = Device::new(1 << 22 | self.rng.u32(..6) << 12);
        for feature in features.iter() {
            device = device.with_property(feature.name(), (!self.rarely()).into());
        }
        for name in ["driverID", "denormBehaviorIndependence", "roundingModeIndependence"] {
            device = device.with_property(name, self.rng.i64(0..4));
        }
        device
    }

    /// A limit that the shader needs, mostly with a value close to that need.
    fn limit(&mut self, options: &Options) -> Option<(Limit, i64)> {
        let needs = Translator::new().reflect(self.shader, options).ok()?.limits();
        let (limit, need) = self.rng.choice(needs)?;
        let values = [need - 1, need, need, need + 1, need / 2, 0, i64::MIN, i64::MAX];
        Some((limit, self.one(&values)))
    }

    fn shifts(&mut self) -> BindingShifts {
        let shifts = BindingShifts::new().with_counters(self.number(999));
        let shifts = if self.rng.bool() { shifts.with_combined(self.number(999)) } else { shifts };
        CLASSES.into_iter().fold(shifts, |shifts, class| shifts.with_class(class, self.number(999)))
    }

    fn rule(&mut self) -> BindingRule {
        let source =
            self.rng.choice(self.sources).copied().unwrap_or(BindingSource::ImmediateConstants);
        let mut rule = BindingRule::new(source, self.number(4), self.number(99));
        for _ in 0..self.rng.u8(..4) {
            rule = match self.rng.u8(..6) {
                0 => rule.with_count(None),
                1 => rule.with_count(Some(self.number(200))),
                2 => rule.with_array_offset(self.number(4)),
                3 => rule.with_pushed_offset(self.offset()),
                4 => rule.with_counter_word(self.number(4)),
                _ => rule.with_view_kind(self.one(&[
                    ViewKind::Buffer,
                    ViewKind::Image,
                    ViewKind::TexelBuffer,
                ])),
            };
        }
        rule
    }

    fn instance(&mut self) -> ClassInstance {
        let instance = ClassInstance::new(self.number(3)).with_data(self.number(4), self.number(4));
        instance.with_resources(self.number(4), self.number(4))
    }

    fn stream_output(&mut self) -> StreamOutput {
        let entries: Vec<_> = (0..self.rng.u8(..4))
            .map(|_| match self.rng.choice(self.shader.output_signature()) {
                Some(it) if !self.rarely() => {
                    let components = self.number(it.mask().count_ones().max(1)).wrapping_add(1);
                    StreamOutputEntry::new(
                        self.number(4),
                        it.semantic(),
                        it.semantic_index(),
                        components,
                    )
                    .with_stream(it.stream())
                    .with_first_component(self.number(1))
                }
                _ => StreamOutputEntry::gap(self.number(4), self.number(5)),
            })
            .collect();
        let strides: Vec<_> = (0..self.rng.u8(..2)).map(|_| self.offset()).collect();
        let rasterized = self.rng.bool().then(|| self.number(2));
        StreamOutput::new(entries).with_strides(strides).with_rasterized_stream(rasterized)
    }

    /// The signature of a stage that nearly fits `own`.
    fn neighbour(&mut self, own: &[SignatureElement]) -> Vec<SignatureElement> {
        let mut elements = own.to_vec();
        for _ in 0..self.rng.u8(..4) {
            let place = span(elements.len(), 1, &mut self.rng);
            let (semantic, index) = match own.get(place.start) {
                Some(it) if !self.rarely() => (it.semantic(), it.semantic_index()),
                _ => ("OTHER", self.number(2)),
            };
            let (register, mask) = (self.number(6), self.rng.u8(..16));
            let new = SignatureElement::new(semantic, index, register, mask, self.one(&TYPES));
            let end = if self.rng.bool() { place.start } else { place.end };
            elements.splice(place.start..end, self.rng.bool().then_some(new));
        }
        elements
    }
}
