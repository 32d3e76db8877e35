//! `dxspv_shader` and `dxspv_module`. Reflection takes its C form only when it is asked for.

use std::ffi::{CString, c_char, c_void};
use std::ptr::NonNull;

use super::records::{
    BindingRecord, LimitRecord, PushConstantBlockRecord, PushConstantRecord, StageRecord,
    VaryingRecord,
};
use super::{
    Lazy, Status, container, create, lend, lend_text, or_default, required, run, write_digest,
};
use crate::capi::{c_string, with_scratch};
use crate::{Binding, Limit, Options, Reflection, Shader, Translation, Varying};

pub struct Module {
    words: Vec<u32>,
    pub(super) reflection: Reflection,
    lists: Lazy<Lists>,
    limits: Lazy<Vec<(LimitRecord, CString)>>,
    json: Lazy<CString>,
}

struct Lists {
    info: StageRecord,
    addressed_buffers: Vec<(BindingRecord, Option<CString>)>,
    push_constants: Vec<PushConstantRecord>,
    push_constant_block: Option<PushConstantBlockRecord>,
    /// Each with the string that its record points to.
    bindings: Vec<(BindingRecord, Option<CString>)>,
    inputs: Vec<(VaryingRecord, CString)>,
    outputs: Vec<(VaryingRecord, CString)>,
    features: Vec<CString>,
    extensions: Vec<CString>,
    warnings: Vec<CString>,
}

fn varying(varying: &Varying) -> (VaryingRecord, CString) {
    let semantic = c_string(varying.semantic());
    (VaryingRecord::new(varying, semantic.as_ptr()), semantic)
}

fn binding(binding: &Binding, stage_flags: u32) -> (BindingRecord, Option<CString>) {
    let name = binding.name().map(c_string);
    (BindingRecord::of_module(binding, stage_flags, lend_text(name.as_ref())), name)
}

fn limit((limit, value): (Limit, i64)) -> (LimitRecord, CString) {
    let name = c_string(limit.name());
    (LimitRecord { name: name.as_ptr(), value }, name)
}

impl Module {
    pub(super) fn new((words, reflection): (Vec<u32>, Reflection)) -> Self {
        Self { words, reflection, lists: Lazy::new(), limits: Lazy::new(), json: Lazy::new() }
    }

    fn lists(&self) -> Option<&Lists> {
        let (all, stage) = (&self.reflection, self.reflection.stage().vulkan_flag());
        self.lists.get(|| Lists {
            info: all.into(),
            bindings: all.bindings().iter().map(|each| binding(each, stage)).collect(),
            addressed_buffers: all
                .addressed_buffers()
                .iter()
                .map(|it| binding(it, stage))
                .collect(),
            push_constants: (all.push_constants().iter())
                .map(|each| PushConstantRecord::of_module(each, stage))
                .collect(),
            push_constant_block: all.push_constant_block().map(Into::into),
            inputs: all.inputs().iter().map(varying).collect(),
            outputs: all.outputs().iter().map(varying).collect(),
            features: all.features().iter().map(|feature| c_string(feature.name())).collect(),
            extensions: all.extensions().into_iter().map(c_string).collect(),
            warnings: all.warnings().map(c_string).collect(),
        })
    }
}

/// Decodes once, to translate for each variant of the options.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_decode(
    dxbc: *const c_void,
    size: usize,
    options: Option<&Options>,
    shader: *mut *mut Shader,
) -> Status {
    create(shader, || {
        or_default(options, |options| Ok(Shader::decode(container(dxbc, size)?, options)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_shader_destroy(shader: Option<Box<Shader>>) {
    drop(shader);
}

/// cbindgen:ptrs-as-arrays=[[checksum; 16]]
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_checksum(shader: Option<&Shader>, checksum: *mut u8) -> Status {
    run(|| write_digest(checksum, "checksum", required(shader, "shader")?.checksum()))
}

/// A hash of all that a module depends on: the shader, the options and this build of dxspv.
/// cbindgen:ptrs-as-arrays=[[key; 32]]
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_cache_key(
    shader: Option<&Shader>,
    options: Option<&Options>,
    key: *mut u8,
) -> Status {
    run(|| {
        let shader = required(shader, "shader")?;
        write_digest(key, "key", or_default(options, |options| shader.cache_key(options)))
    })
}

/// Makes a module with this thread's translator.
unsafe fn create_module(
    out: *mut *mut Module,
    options: Option<&Options>,
    make: impl FnOnce(&mut crate::Translator, &Options) -> super::Outcome<(Vec<u32>, Reflection)>,
) -> Status {
    create(out, || {
        or_default(options, |options| {
            with_scratch(|scratch| make(&mut scratch.translator, options))
        })
        .map(Module::new)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_translate(
    shader: Option<&Shader>,
    options: Option<&Options>,
    module: *mut *mut Module,
) -> Status {
    create_module(module, options, |translator, options| {
        Ok(translator.translate_shader(required(shader, "shader")?, options)?.into_parts())
    })
}

/// The module that translating would give, but without its words.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_reflect(
    shader: Option<&Shader>,
    options: Option<&Options>,
    module: *mut *mut Module,
) -> Status {
    create_module(module, options, |translator, options| {
        Ok((Vec::new(), translator.reflect(required(shader, "shader")?, options)?))
    })
}

/// Decodes and translates in one call.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_translate(
    dxbc: *const c_void,
    size: usize,
    options: Option<&Options>,
    module: *mut *mut Module,
) -> Status {
    create_module(module, options, |translator, options| {
        Ok(translator.translate(container(dxbc, size)?, options).map(Translation::into_parts)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_destroy(module: Option<Box<Module>>) {
    drop(module);
}

/// For VkShaderModuleCreateInfo, so `size` is in bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_module_code(
    module: Option<&Module>,
    size: Option<NonNull<usize>>,
) -> *const u32 {
    lend(module.map(|module| &module.words[..]), size)
}

/// The content for `DXSPV_SOURCE_IMMEDIATE_CONSTANTS`; `size` is in bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_module_immediate_constants(
    module: Option<&Module>,
    size: Option<NonNull<usize>>,
) -> *const u32 {
    lend(module.map(|module| module.reflection.immediate_constants()), size)
}

/// A VkShaderStageFlagBits.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_stage(module: Option<&Module>) -> u32 {
    module.map_or(0, |module| module.reflection.stage().vulkan_flag())
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_stage_info(module: Option<&Module>) -> Option<&StageRecord> {
    Some(&module?.lists()?.info)
}

/// x, y and z of a compute shader, or NULL.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_thread_group_size(module: Option<&Module>) -> *const u32 {
    let size = module.and_then(|module| module.reflection.info.thread_group_size.as_ref());
    size.map_or(std::ptr::null(), |size| size.as_ptr())
}

/// Whether the pipeline must have alphaToCoverageEnable off, whatever the blend state says.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_disables_alpha_to_coverage(module: Option<&Module>) -> bool {
    module.is_some_and(|module| module.reflection.disables_alpha_to_coverage())
}

/// All of the reflection, as `dxspv reflect --json` prints it.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_json(module: Option<&Module>) -> *const c_char {
    lend_text(module.and_then(|module| module.json.get(|| c_string(&module.reflection.to_json()))))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_binding(
    module: Option<&Module>,
    index: usize,
) -> Option<&BindingRecord> {
    module?.lists()?.bindings.get(index).map(|(record, _)| record)
}

/// The buffers that go by device address, and so take no descriptors.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_addressed_buffer(
    module: Option<&Module>,
    index: usize,
) -> Option<&BindingRecord> {
    module?.lists()?.addressed_buffers.get(index).map(|(record, _)| record)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_push_constants(
    module: Option<&Module>,
    index: usize,
) -> Option<&PushConstantRecord> {
    module?.lists()?.push_constants.get(index)
}

/// NULL if the module reads no push constants.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_push_constant_block(
    module: Option<&Module>,
) -> Option<&PushConstantBlockRecord> {
    module?.lists()?.push_constant_block.as_ref()
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_input(module: Option<&Module>, index: usize) -> Option<&VaryingRecord> {
    module?.lists()?.inputs.get(index).map(|(record, _)| record)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_output(module: Option<&Module>, index: usize) -> Option<&VaryingRecord> {
    module?.lists()?.outputs.get(index).map(|(record, _)| record)
}

/// A device feature to enable, by its name in Vulkan.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_feature(module: Option<&Module>, index: usize) -> *const c_char {
    lend_text(module.and_then(|module| module.lists()?.features.get(index)))
}

/// A device extension to enable.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_extension(module: Option<&Module>, index: usize) -> *const c_char {
    lend_text(module.and_then(|module| module.lists()?.extensions.get(index)))
}

/// A limit that the module needs.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_limit(module: Option<&Module>, index: usize) -> Option<&LimitRecord> {
    let Module { limits, reflection, .. } = module?;
    let all = limits.get(|| reflection.limits().into_iter().map(limit).collect())?;
    all.get(index).map(|(record, _)| record)
}

/// Where the module departs from Direct3D's behaviour.
#[unsafe(no_mangle)]
extern "C" fn dxspv_module_warning(module: Option<&Module>, index: usize) -> *const c_char {
    lend_text(module.and_then(|module| module.lists()?.warnings.get(index)))
}
