//! `dxspv_options`.

use std::ffi::c_char;

use super::records::RegisterRecord;
use super::root_signature::Signature;
use super::{Outcome, Status, create, invalid, or_default, required, run, text, write_digest};
use crate::{BindingRule, Device, Options, PushConstantRule, Shader, Target};

/// Applies a value that has passed its checks, so that a failure changes nothing.
fn change<T>(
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

/// Sets the keys of an options file, which has every option. The functions below are shortcuts.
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
    let rule = || Ok(PushConstantRule::new(source.register()?, offset, size));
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

/// With the shader's checksum and `dxspv_version`, a key for caches.
/// cbindgen:ptrs-as-arrays=[[fingerprint; 16]]
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_fingerprint(
    options: Option<&Options>,
    fingerprint: *mut u8,
) -> Status {
    run(|| write_digest(fingerprint, "fingerprint", or_default(options, Options::fingerprint)))
}
