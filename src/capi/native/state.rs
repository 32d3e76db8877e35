//! The options that a host sets for each pipeline: what is bound, and the fixed state around the
//! shaders.

use super::inputs::{
    CaptureRecord, ElementRecord, FogRecord, HostValueRecord, InstanceRecord, optional, values,
};
use super::options::change;
use super::records::RegisterRecord;
use super::{Outcome, Status, list, numbered};
use crate::{
    ClassInstance, Comparison, ComponentType, FogSource, ImageFormat, Options, SignatureElement,
    StreamOutput, Swizzle, TessPartitioning, TessPrimitive,
};

/// `format` is a SpvImageFormat, such as 2 for rgba16f.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_uav_format(
    options: Option<&mut Options>,
    uav: RegisterRecord,
    format: u32,
) -> Status {
    let check =
        || Ok((uav.register()?, numbered("image format", format, ImageFormat::from_number)?));
    change(options, check, |options, (uav, format)| options.with_uav_format(uav, format))
}

/// Nothing is bound to this buffer or texture: it reads as 0, and takes no descriptor.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_unbound(
    options: Option<&mut Options>,
    source: RegisterRecord,
) -> Status {
    change(options, || source.register(), Options::with_unbound)
}

/// `function` is a `dxspv_comparison`.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_comparison(
    options: Option<&mut Options>,
    sampler: RegisterRecord,
    function: u32,
) -> Status {
    let check = || Ok((sampler.register()?, comparison(function)?));
    change(options, check, |options, (sampler, function)| {
        options.with_comparison(sampler, function)
    })
}

fn comparison(number: u32) -> Outcome<Comparison> {
    numbered("comparison", number, Comparison::from_number)
}

/// A sampler's MaxLOD, or its MinLOD if that is higher.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_max_lod(
    options: Option<&mut Options>,
    sampler: RegisterRecord,
    lod: f32,
) -> Status {
    change(options, || sampler.register(), |options, sampler| options.with_max_lod(sampler, lod))
}

/// By interface slot.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_class_instances(
    options: Option<&mut Options>,
    instances: *const InstanceRecord,
    count: usize,
) -> Status {
    let check = || Ok(list(instances, count, "instances")?.iter().map(Into::into).collect());
    change(options, check, |options, all: Vec<ClassInstance>| options.with_class_instances(&all))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_rasterizer_samples(
    options: Option<&mut Options>,
    count: HostValueRecord,
) -> Status {
    change(options, || count.value(), Options::with_rasterizer_samples)
}

/// The component of the output, from 0 for x, that goes to each channel of a render target.
/// 4 stands for the constant 0, and 5 for 1.
/// cbindgen:ptrs-as-arrays=[[components; 4]]
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_output_swizzle(
    options: Option<&mut Options>,
    target: u32,
    components: *const u32,
) -> Status {
    let check = || {
        let mut swizzle = [Swizzle::X; 4];
        for (channel, &number) in swizzle.iter_mut().zip(list(components, 4, "components")?) {
            *channel = numbered("component", number, Swizzle::from_number)?;
        }
        Ok(swizzle)
    };
    change(options, check, |options, swizzle| options.with_output_swizzle(target, swizzle))
}

/// The `dxspv_component_type` of a render target, where it differs from the shader's.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_output_type(
    options: Option<&mut Options>,
    target: u32,
    component_type: u32,
) -> Status {
    let check = || numbered("component type", component_type, ComponentType::from_number);
    change(options, check, |options, it| options.with_output_type(target, it))
}

/// Pixel shader inputs that are not interpolated. Bit n stands for register n.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_flat_inputs(
    options: Option<&mut Options>,
    registers: u32,
) -> Status {
    change(options, || Ok(registers), Options::with_flat_inputs)
}

/// A stride that is missing or 0 is the size of its buffer's entries. `rasterized_stream` may be
/// `DXSPV_NONE`.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_stream_output(
    options: Option<&mut Options>,
    entries: *const CaptureRecord,
    entry_count: usize,
    strides: *const u32,
    stride_count: usize,
    rasterized_stream: u32,
) -> Status {
    let layout = || {
        let entries = list(entries, entry_count, "entries")?.iter().map(|it| it.entry());
        Ok(StreamOutput::new(entries)
            .with_strides(list(strides, stride_count, "strides")?.iter().copied())
            .with_rasterized_stream(optional(rasterized_stream)))
    };
    change(options, layout, Options::with_stream_output)
}

/// Repeats the hull shader's state in a domain shader, by the numbers of `dxspv_stage_info`.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_tessellator(
    options: Option<&mut Options>,
    partitioning: u32,
    primitive: u32,
) -> Status {
    let check = || {
        let partitioning = numbered("partitioning", partitioning, TessPartitioning::from_number)?;
        Ok((partitioning, numbered("tessellator output", primitive, TessPrimitive::from_number)?))
    };
    change(options, check, |options, state| options.with_tessellator(state.0, state.1))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_max_tess_factor(
    options: Option<&mut Options>,
    factor: u32,
) -> Status {
    change(options, || Ok(factor), Options::with_max_tess_factor)
}

pub(super) unsafe fn signature(
    elements: *const ElementRecord,
    count: usize,
) -> Outcome<Vec<SignatureElement>> {
    list(elements, count, "elements")?.iter().map(|it| it.element()).collect()
}

/// As `dxspv_options_set_previous_stage`, for a host that has only that stage's outputs.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_previous_signature(
    options: Option<&mut Options>,
    elements: *const ElementRecord,
    count: usize,
) -> Status {
    change(options, || signature(elements, count), |options, it| options.with_previous_stage(&it))
}

/// As `dxspv_options_set_next_stage`, for a host that has only that stage's inputs.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_next_signature(
    options: Option<&mut Options>,
    elements: *const ElementRecord,
    count: usize,
) -> Status {
    change(options, || signature(elements, count), |options, it| options.with_next_stage(&it))
}

/// `components` has x, y, z and w for each of up to eight planes in clip space.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_clip_planes(
    options: Option<&mut Options>,
    components: *const HostValueRecord,
    plane_count: usize,
) -> Status {
    let planes =
        || list(components.cast(), plane_count, "components")?.iter().map(values).collect();
    change(options, planes, |options, planes: Vec<_>| options.with_clip_planes(&planes))
}

/// The point size to write, and its limits. Each may be NULL.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_point_size(
    options: Option<&mut Options>,
    size: Option<&HostValueRecord>,
    min: Option<&HostValueRecord>,
    max: Option<&HostValueRecord>,
) -> Status {
    let value = |record: Option<&HostValueRecord>| record.map(HostValueRecord::value).transpose();
    change(
        options,
        || Ok([value(size)?, value(min)?, value(max)?]),
        |options, [size, min, max]| {
            options.with_point_size_value(size).with_point_size_limits(min, max)
        },
    )
}

/// Discards a pixel unless the w of o0 passes this `dxspv_comparison`.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_alpha_test(
    options: Option<&mut Options>,
    function: u32,
    reference: HostValueRecord,
) -> Status {
    let check = || Ok((comparison(function)?, reference.value()?));
    change(options, check, |options, test| options.with_alpha_test(test.0, test.1))
}

/// NULL turns fog off.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_fog(
    options: Option<&mut Options>,
    fog: Option<&FogRecord>,
) -> Status {
    change(options, || fog.map(FogRecord::fog).transpose(), Options::with_fog)
}

/// Puts a `dxspv_fog_source` out in x of a free register, or with `DXSPV_NONE` in FOG0.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_fog_source(
    options: Option<&mut Options>,
    source: u32,
    output_register: u32,
) -> Status {
    let check = || numbered("fog source", source, FogSource::from_number);
    change(options, check, |options, it| options.with_fog_source(it, optional(output_register)))
}
