//! `dxspv_options`.

use std::ffi::c_char;
use std::ptr::NonNull;

use super::records::RegisterRecord;
use super::root_signature::Signature;
use super::{Out, Status, create, invalid, or_default, required, run, text};
use crate::{BindingRule, Options, PushConstantRule, Shader, Target};

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_create(base: Option<&Options>, out: Out<Options>) -> Status {
    create(out, || Ok(or_default(base, Options::clone)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_fingerprint(
    options: Option<&Options>,
    out: Option<NonNull<[u8; 16]>>,
) -> Status {
    run(|| {
        required(out, "fingerprint")?.write(or_default(options, Options::fingerprint));
        Ok(())
    })
}

/// Declares functions that change options. Each checks its arguments, and then says how to apply
/// them, so that a failure changes nothing.
macro_rules! setters {
    ($($name:ident($($argument:ident: $type:ty),*) { let $checked:ident = $check:expr; => |$options:ident| $change:expr })*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(options: Option<&mut Options>, $($argument: $type),*) -> Status {
            run(|| {
                let slot = required(options, "options")?;
                let $checked = $check;
                let $options = std::mem::take(slot);
                *slot = $change;
                Ok(())
            })
        }
    )*};
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_options_apply_json(
    options: Option<&mut Options>,
    json: *const c_char,
) -> Status {
    run(|| {
        let options = required(options, "options")?;
        *options = options.clone().with_json(&*text(json, "json")?)?;
        Ok(())
    })
}

setters! {
    dxspv_options_set_vulkan_minor_version(minor: u32) {
        let target = Target::from_number(minor).ok_or_else(|| invalid(format!("there is no target Vulkan 1.{minor}")))?;
        => |options| options.with_target(target)
    }
    dxspv_options_set_feature(name: *const c_char, present: bool) {
        let feature = text(name, "name")?.parse()?;
        => |options| {
            let others = options.features().without(feature);
            options.with_features(if present { others.with(feature) } else { others })
        }
    }
    dxspv_options_add_binding(source: RegisterRecord, set: u32, binding: u32) {
        let rule = BindingRule::new(source.register()?, set, binding);
        => |options| options.with_binding(rule)
    }
    dxspv_options_add_push_constants(source: RegisterRecord, offset: u32, size: u32) {
        let rule = PushConstantRule::new(source.register()?, offset, size);
        => |options| options.with_push_constants(rule)
    }
    dxspv_options_set_root_signature(signature: Option<&Signature>) {
        let signature = required(signature, "signature")?;
        => |options| options.with_root_signature(&signature.model)
    }
    dxspv_options_set_sample_count(texture: RegisterRecord, count: u32) {
        let texture = texture.register()?;
        => |options| options.with_sample_count(texture, count)
    }
    dxspv_options_set_vertex_location(semantic: *const c_char, index: u32, location: u32) {
        let semantic = text(semantic, "semantic")?;
        => |options| options.with_vertex_location(&semantic, index, location)
    }
    dxspv_options_set_previous_stage(shader: Option<&Shader>) {
        let outputs = required(shader, "shader")?.output_signature();
        => |options| options.with_previous_stage(outputs)
    }
    dxspv_options_set_next_stage(shader: Option<&Shader>) {
        let inputs = required(shader, "shader")?.input_signature();
        => |options| options.with_next_stage(inputs)
    }
}
