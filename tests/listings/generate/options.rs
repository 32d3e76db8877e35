//! Random options that fit a generated shader.

use dxspv::*;
use fastrand::Rng;

use super::{Generated, Slot};
use crate::common::models::Model;

const WORKAROUNDS: [Workaround; 9] = [
    Workaround::ZeroSharedMemory,
    Workaround::ZeroIndexableTemps,
    Workaround::SharedMemoryBarriers,
    Workaround::ZeroNanOutputs,
    Workaround::StrictFrc,
    Workaround::ReduceSinCosRange,
    Workaround::DivergentDerivatives,
    Workaround::RelaxedPrecision,
    Workaround::UavBarriers,
];
const TYPES: [ComponentType; 3] = [ComponentType::Float, ComponentType::Uint, ComponentType::Int];

/// No generated shader has this register.
const FOG_REGISTER: u32 = 21;

struct Chooser {
    rng: Rng,
    options: Options,
}

impl Chooser {
    /// Makes a change one time in four.
    fn maybe(&mut self, change: impl FnOnce(Options, &mut Rng) -> Options) {
        if self.rng.u8(..4) == 0 {
            self.options = change(std::mem::take(&mut self.options), &mut self.rng);
        }
    }
}

fn any<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

pub fn random_options(generated: &Generated, shader: &Shader, seed: u64) -> Options {
    let mut rng = Rng::with_seed(!seed);
    let targets = [Target::Vulkan1_0, Target::Vulkan1_1, Target::Vulkan1_2, Target::Vulkan1_3];
    let options = Options::new()
        .with_target(any(&mut rng, &targets))
        .with_combined_samplers(rng.bool())
        .with_debug_names(rng.bool());
    let mut chooser = Chooser { rng, options };
    // Without its limits, which a generated shader may pass.
    chooser.maybe(|options, _| {
        let device: Device = "radv".parse().unwrap();
        options.with_features(device.features()).with_driver(device.driver())
    });
    for workaround in WORKAROUNDS {
        chooser.maybe(|options, _| options.with_workaround(workaround, true));
    }
    chooser.maybe(|options, _| options.with_raw_resources(BufferKind::Texel));
    chooser.maybe(|options, _| options.with_raw_uavs(BufferKind::Texel));
    chooser.maybe(|options, _| options.with_counters(BufferKind::Texel));
    chooser.maybe(|options, _| options.with_immediate_constants_buffer(2));
    if !generated.interface_slots.is_empty() && chooser.rng.bool() {
        let instance = |tables: &Vec<u32>| ClassInstance::new(any(&mut chooser.rng, tables));
        let instances: Vec<_> = generated.interface_slots.iter().map(instance).collect();
        let instances: Vec<_> =
            instances.iter().map(|it| it.with_data(5, 3).with_resources(20, 8)).collect();
        chooser.options = chooser.options.with_class_instances(&instances);
    }
    for (number, slot) in (0..).zip(&generated.slots) {
        choose_for_slot(&mut chooser, slot, number);
    }
    choose_pipeline_state(&mut chooser, shader);
    chooser.maybe(|options, _| options.with_pushed_buffer(6, 2));
    chooser.maybe(|options, _| options.with_storage_constant_buffers(true));
    chooser.maybe(|options, rng| options.with_heap_sizes(host_value(rng), host_value(rng)));
    if chooser.options.target() > Target::Vulkan1_0 {
        chooser.maybe(|options, rng| {
            any(rng, &Model::ALL).options(std::slice::from_ref(shader), &options)
        });
    }
    chooser.options
}

/// `options` on a device that lacks about one feature in six.
pub fn with_fewer_features(options: &Options, seed: u64) -> Options {
    let mut rng = Rng::with_seed(seed);
    options.clone().with_features(options.features().iter().filter(|_| rng.u8(..6) != 0).collect())
}

fn choose_for_slot(chooser: &mut Chooser, slot: &Slot, number: u32) {
    use {Comparison::*, ImageFormat::*};
    let Some(register) = slot.register else {
        return;
    };
    chooser.maybe(|options, rng| {
        let rule = BindingRule::new(register, 7, number).with_count(slot.count);
        options.with_binding(match rng.u8(..3) {
            0 => rule.with_count(None).with_array_offset(3),
            1 => rule.with_count(None).with_pushed_offset(4 * rng.u32(..4)),
            _ => rule,
        })
    });
    chooser.maybe(|options, rng| match (register.class(), slot.dimension) {
        (RegisterClass::Sampler, _) => {
            let all = [Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always];
            options.with_comparison(register, any(rng, &all))
        }
        _ if slot.count == Some(1) && rng.u8(..3) == 0 => options.with_unbound(register),
        (RegisterClass::ConstantBuffer, _) if slot.count == Some(1) => {
            let size = any(rng, &[4, 16, 24, 32]);
            options.with_push_constants(PushConstantRule::new(register, 32 + 32 * slot.id, size))
        }
        (_, Some(Dimension::Texture2dMs | Dimension::Texture2dMsArray)) => {
            options.with_sample_count(register, any(rng, &[0, 1, 4]))
        }
        (RegisterClass::Uav, _) => match slot.content {
            "mixed" => options,
            "uint" => options.with_uav_format(register, R32ui),
            "sint" => options.with_uav_format(register, R32i),
            _ => options.with_uav_format(register, any(rng, &[R32f, Rgba8, Rg16Snorm])),
        },
        _ => options,
    });
}

fn choose_pipeline_state(chooser: &mut Chooser, shader: &Shader) {
    use Swizzle::*;
    let (inputs, outputs) = (shader.input_signature(), shader.output_signature());
    match shader.program().stage().unwrap() {
        Stage::Compute => return,
        Stage::Pixel => {
            let counts = [HostValue::Constant(4), HostValue::PushConstant(16)];
            chooser.maybe(|options, rng| options.with_rasterizer_samples(any(rng, &counts)));
            chooser.maybe(|options, rng| {
                options.with_output_swizzle(0, any(rng, &[[Z, Y, X, W], [W, Zero, X, One]]))
            });
            chooser.maybe(|options, _| options.with_forced_sample_shading(true));
            chooser.maybe(|options, rng| {
                options.with_sample_positions(Some(host_value(rng).consecutive()))
            });
            chooser.maybe(|options, rng| options.with_output_type(rng.u32(..2), any(rng, &TYPES)));
            chooser.maybe(|options, _| options.with_dual_source_blending(true));
            chooser.maybe(|options, rng| options.with_flat_inputs(rng.u32(..)));
            chooser.maybe(|options, rng| {
                let function = any(rng, &[Comparison::Never, Comparison::Less, Comparison::Equal]);
                options.with_alpha_test(function, host_value(rng))
            });
            chooser.maybe(|options, rng| {
                let mode = any(rng, &[FogMode::Exp, FogMode::Exp2, FogMode::Linear]);
                let fog = Fog::new(mode, host_value(rng).consecutive()).with_scale(host_value(rng));
                options.with_fog(Some(fog.with_register(FOG_REGISTER)))
            });
            chooser.maybe(|options, _| options.with_point_sprites(true));
        }
        Stage::Hull => {
            chooser.maybe(|options, _| options.with_max_tess_factor(8));
            chooser.maybe(|options, rng| options.with_max_tess_factor_value(Some(host_value(rng))));
            chooser.maybe(|options, rng| options.with_next_stage(&neighbour(outputs, rng)));
        }
        _ => {
            chooser.maybe(|options, _| options.with_point_size(true));
            chooser.maybe(|options, _| options.with_flip_y(true));
            chooser.maybe(|options, _| options.with_link_by_semantic(true));
            chooser.maybe(|options, rng| {
                let options = options.with_point_size_value(Some(host_value(rng)));
                options.with_point_size_limits(Some(host_value(rng)), Some(host_value(rng)))
            });
            chooser.maybe(|options, rng| {
                let source = any(rng, &[FogSource::Output, FogSource::PositionZ]);
                options.with_fog_source(source, Some(FOG_REGISTER))
            });
            // The system values 2 and 3 are the clip and cull distances.
            if !outputs.iter().any(|output| matches!(output.system_value(), 2 | 3)) {
                chooser.maybe(|options, rng| {
                    options.with_clip_planes(&vec![host_value(rng).consecutive(); rng.usize(1..=8)])
                });
            }
            chooser.maybe(|options, rng| options.with_stream_output(stream_output(outputs, rng)));
            chooser.maybe(|options, rng| options.with_next_stage(&neighbour(outputs, rng)));
            chooser.maybe(|options, _| {
                options.with_tessellator(TessPartitioning::FractionalOdd, TessPrimitive::Point)
            });
        }
    }
    match shader.program().stage() {
        Some(Stage::Vertex) => {
            chooser.maybe(|options, _| options.with_vertex_location("TEXCOORD", 0, 5));
        }
        _ => chooser.maybe(|options, rng| options.with_previous_stage(&neighbour(inputs, rng))),
    }
}

fn host_value(rng: &mut Rng) -> HostValue {
    let in_buffer = HostValue::Buffer { set: 6, binding: rng.u32(..2), offset: 4 * rng.u32(..9) };
    let specialized = HostValue::Specialization(rng.u32(..3));
    any(rng, &[HostValue::float(0.5), specialized, HostValue::PushConstant(0), in_buffer])
}

/// A signature like `own`, with some elements missing or of another type, and one more.
fn neighbour(own: &[SignatureElement], rng: &mut Rng) -> Vec<SignatureElement> {
    let mut elements = vec![SignatureElement::new("EXTRA", 0, 20, 0b111, any(rng, &TYPES))];
    for element in own.iter().filter(|element| element.stream() == 0) {
        match (rng.u8(..5), element.register()) {
            (0, _) => {}
            (1, Some(register)) if element.system_value() == 0 => {
                let (semantic, index) = (element.semantic(), element.semantic_index());
                let component = any(rng, &TYPES);
                elements.push(SignatureElement::new(
                    semantic,
                    index,
                    register,
                    element.mask(),
                    component,
                ));
            }
            _ => elements.push(element.clone()),
        }
    }
    elements
}

/// Each stream goes to the buffer with its number.
fn stream_output(outputs: &[SignatureElement], rng: &mut Rng) -> StreamOutput {
    let mut entries = Vec::new();
    for output in outputs {
        let (stream, size) = (output.stream(), output.mask().count_ones());
        let first = rng.u32(..size);
        let (semantic, index) = (output.semantic(), output.semantic_index());
        let entry = match rng.u8(..4) {
            0 => StreamOutputEntry::gap(stream, size),
            1 => StreamOutputEntry::new(stream, semantic, index, size - first)
                .with_first_component(first),
            2 => StreamOutputEntry::new(stream, semantic, index, size),
            _ => continue,
        };
        entries.push(entry.with_stream(stream));
    }
    StreamOutput::new(entries).with_rasterized_stream(rng.bool().then_some(0))
}
