//! `dxspv_options`.

use std::ffi::c_char;

use super::inputs::{RuleRecord, ShiftsRecord, stage};
use super::numbers::{Flag, LayoutKind};
use super::records::RegisterRecord;
use super::root_signature::Signature;
use super::{
    Outcome, Status, create, invalid, numbered, or_default, required, run, text, write_digest,
};
use crate::{
    BindingLayout, BindingRule, BufferKind, Device, Options, PushConstantRule, Shader, Target,
};

/// Applies a value that has passed its checks, so that a failure changes nothing.
pub(super) fn change<T>(
    options: Option<&mut Options>,
    check: impl FnOnce() -> Outcome<T>,
    apply: impl FnOnce(Options, T) -> Options,
) -> Status {
    run(|| {
        let (options, value) = (required(options, "options")?, check()?);
        *options = apply(std::mem::take(options), value);
        Ok(())
    })
}

/// A copy of `base`.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_create(
    base: Option<&Options>,
    options: *mut *mut Options,
) -> Status {
    create(options, || Ok(or_default(base, Options::clone)))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_options_destroy(options: Option<Box<Options>>) {
    drop(options);
}

/// Sets the keys of an options file. Each also has a function of its own.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_apply_json(
    options: Option<&mut Options>,
    json: *const c_char,
) -> Status {
    run(|| {
        let options = required(options, "options")?;
        *options = options.clone().with_json(text(json, "json")?.to_bytes())?;
        Ok(())
    })
}

/// Replaces the Vulkan version, the features, the limits and the driver.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_device(
    options: Option<&mut Options>,
    device: Option<&Device>,
) -> Status {
    change(options, || required(device, "device"), Options::with_device)
}

/// 0 to 4, for Vulkan 1.0 to 1.4.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_vulkan_minor_version(
    options: Option<&mut Options>,
    minor: u32,
) -> Status {
    let unknown = || invalid(format!("there is no target Vulkan 1.{minor}"));
    change(options, || Target::from_number(minor).ok_or_else(unknown), Options::with_target)
}

/// By its name in Vulkan, such as "shaderFloat64". docs/devices.md says which are on by default.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_feature(
    options: Option<&mut Options>,
    name: *const c_char,
    present: bool,
) -> Status {
    let feature = || Ok(text(name, "name")?.to_string_lossy().parse()?);
    change(options, feature, |options, feature| {
        let others = options.features().without(feature);
        options.with_features(if present { others.with(feature) } else { others })
    })
}

/// Whether the device is taken to have the feature with this name.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_has_feature(
    options: Option<&Options>,
    name: *const c_char,
) -> bool {
    let feature = text(name, "name").ok().and_then(|name| name.to_str().ok()?.parse().ok());
    feature.is_some_and(|it| or_default(options, |options| options.features().contains(it)))
}

/// By its name in Vulkan, such as "maxBoundDescriptorSets". A module that passes it is an error.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_limit(
    options: Option<&mut Options>,
    name: *const c_char,
    value: i64,
) -> Status {
    let limit = || Ok(text(name, "name")?.to_string_lossy().parse()?);
    change(options, limit, |options, limit| options.with_limit(limit, value))
}

/// Such as "radv", or "unknown".
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_driver(
    options: Option<&mut Options>,
    name: *const c_char,
) -> Status {
    change(options, || Ok(text(name, "name")?.to_string_lossy().parse()?), Options::with_driver)
}

/// By a name from `dxspv_workaround_name`.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_workaround(
    options: Option<&mut Options>,
    name: *const c_char,
    on: bool,
) -> Status {
    let workaround = || Ok(text(name, "name")?.to_string_lossy().parse()?);
    change(options, workaround, |options, it| options.with_workaround(it, on))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_entry_point(
    options: Option<&mut Options>,
    name: *const c_char,
) -> Status {
    let name = || Ok(text(name, "name")?.to_string_lossy());
    change(options, name, |options, name| options.with_entry_point(&name))
}

/// Turns a `dxspv_flag` on or off.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_flag(options: Option<&mut Options>, flag: u32, on: bool) -> Status {
    use Flag::*;
    type Setter = fn(Options, bool) -> Options;
    const KINDS: [BufferKind; 2] = [BufferKind::Storage, BufferKind::Texel];
    let setters: &[(Flag, Setter)] = &[
        (DXSPV_FLAG_IGNORE_CHECKSUM, Options::with_ignore_checksum),
        (DXSPV_FLAG_DEBUG_NAMES, Options::with_debug_names),
        (DXSPV_FLAG_COMBINED_SAMPLERS, Options::with_combined_samplers),
        (DXSPV_FLAG_TEXEL_RAW_RESOURCES, |it, on| it.with_raw_resources(KINDS[usize::from(on)])),
        (DXSPV_FLAG_TEXEL_RAW_UAVS, |it, on| it.with_raw_uavs(KINDS[usize::from(on)])),
        (DXSPV_FLAG_TEXEL_COUNTERS, |it, on| it.with_counters(KINDS[usize::from(on)])),
        (DXSPV_FLAG_DUAL_SOURCE_BLENDING, Options::with_dual_source_blending),
        (DXSPV_FLAG_POINT_SIZE, Options::with_point_size),
        (DXSPV_FLAG_FLIP_Y, Options::with_flip_y),
        (DXSPV_FLAG_POINT_SPRITES, Options::with_point_sprites),
        (DXSPV_FLAG_LINK_BY_SEMANTIC, Options::with_link_by_semantic),
        (DXSPV_FLAG_FORCED_SAMPLE_SHADING, Options::with_forced_sample_shading),
    ];
    let find = |flag| setters.iter().find(|it| it.0 as u32 == flag).map(|it| it.1);
    change(options, || numbered("flag", flag, find), |options, set| set(options, on))
}

/// The `dxspv_layout_kind` for descriptors without a rule. Only the shifted one reads `shifts`.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_layout(
    options: Option<&mut Options>,
    kind: u32,
    shifts: Option<&ShiftsRecord>,
) -> Status {
    use LayoutKind::*;
    let layout = || match kind {
        _ if kind == DXSPV_LAYOUT_PER_STAGE as u32 => Ok(BindingLayout::PerStage),
        _ if kind == DXSPV_LAYOUT_RULES_ONLY as u32 => Ok(BindingLayout::RulesOnly),
        _ if kind == DXSPV_LAYOUT_SHIFTED as u32 => {
            Ok(BindingLayout::Shifted(required(shifts, "shifts")?.into()))
        }
        _ => numbered("layout", kind, |_| None),
    };
    change(options, layout, Options::with_layout)
}

/// Puts an immediate constant buffer of at least so many vectors in a uniform buffer.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_immediate_constants_buffer(
    options: Option<&mut Options>,
    vectors: u32,
) -> Status {
    change(options, || Ok(vectors), Options::with_immediate_constants_buffer)
}

/// The first rule that fits counts. One that can fit nothing leaves a warning in each module.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_add_rule(
    options: Option<&mut Options>,
    rule: Option<&RuleRecord>,
) -> Status {
    change(options, || required(rule, "rule")?.rule(), Options::with_binding)
}

/// A rule for one register.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_add_binding(
    options: Option<&mut Options>,
    source: RegisterRecord,
    set: u32,
    binding: u32,
) -> Status {
    let rule = || Ok(BindingRule::new(source.register()?, set, binding));
    change(options, rule, Options::with_binding)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_options_add_push_constants(
    options: Option<&mut Options>,
    source: RegisterRecord,
    offset: u32,
    size: u32,
) -> Status {
    dxspv_options_add_stage_push_constants(options, source, offset, size, 0)
}

/// For one VkShaderStageFlagBits, or with 0 for every stage.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_add_stage_push_constants(
    options: Option<&mut Options>,
    source: RegisterRecord,
    offset: u32,
    size: u32,
    stage_flag: u32,
) -> Status {
    let rule = || {
        let rule = PushConstantRule::new(source.register()?, offset, size);
        Ok(PushConstantRule { stage: stage(stage_flag)?, ..rule })
    };
    change(options, rule, Options::with_push_constants)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_root_signature(
    options: Option<&mut Options>,
    signature: Option<&Signature>,
) -> Status {
    change(options, || Ok(&required(signature, "signature")?.model), Options::with_root_signature)
}

/// With 1, a multisampled texture becomes a plain 2D image.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_sample_count(
    options: Option<&mut Options>,
    texture: RegisterRecord,
    count: u32,
) -> Status {
    change(options, || texture.register(), |options, it| options.with_sample_count(it, count))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_set_vertex_location(
    options: Option<&mut Options>,
    semantic: *const c_char,
    semantic_index: u32,
    location: u32,
) -> Status {
    let semantic = || Ok(text(semantic, "semantic")?.to_string_lossy());
    change(options, semantic, |options, it| {
        options.with_vertex_location(&it, semantic_index, location)
    })
}

/// Links to the outputs of the stage before.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_previous_stage(
    options: Option<&mut Options>,
    shader: Option<&Shader>,
) -> Status {
    let outputs = || Ok(required(shader, "shader")?.output_signature());
    change(options, outputs, Options::with_previous_stage)
}

/// Links to the inputs of the stage after.
#[unsafe(no_mangle)]
extern "C" fn dxspv_options_set_next_stage(
    options: Option<&mut Options>,
    shader: Option<&Shader>,
) -> Status {
    let inputs = || Ok(required(shader, "shader")?.input_signature());
    change(options, inputs, Options::with_next_stage)
}

/// A hash of the options that is the same in every release. Caches take `dxspv_shader_cache_key`.
/// cbindgen:ptrs-as-arrays=[[fingerprint; 16]]
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_fingerprint(
    options: Option<&Options>,
    fingerprint: *mut u8,
) -> Status {
    run(|| write_digest(fingerprint, "fingerprint", or_default(options, Options::fingerprint)))
}
