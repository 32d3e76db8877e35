//! `dxspv_shader` and `dxspv_module`. Reflection takes its C form only when it is asked for.

use std::ffi::{CString, c_char, c_void};
use std::ptr::NonNull;
use std::sync::OnceLock;

use super::records::{BindingRecord, NONE, PushConstantRecord, VaryingRecord};
use super::{Out, Status, bytes, create, lend, lend_text, or_default, required, run};
use crate::capi::{c_string, contain, with_scratch};
use crate::root_signature::stage_flag;
use crate::{Options, Reflection, Shader, Translation, Varying};

pub struct Module {
    words: Vec<u32>,
    reflection: Reflection,
    lists: OnceLock<Lists>,
    json: OnceLock<Option<CString>>,
}

struct Lists {
    bindings: Vec<BindingRecord>,
    push_constants: Vec<PushConstantRecord>,
    /// Each with the string that its record points to.
    inputs: Vec<(VaryingRecord, CString)>,
    outputs: Vec<(VaryingRecord, CString)>,
    features: Vec<CString>,
    extensions: Vec<CString>,
    warnings: Vec<CString>,
}

fn varying(varying: &Varying) -> (VaryingRecord, CString) {
    let semantic = c_string(varying.semantic());
    let record = VaryingRecord {
        semantic: semantic.as_ptr(),
        semantic_index: varying.semantic_index(),
        location: varying.location().unwrap_or(NONE),
        first_component: varying.component(),
        components: varying.components(),
        component_type: varying.component_type() as u32,
    };
    (record, semantic)
}

impl Module {
    fn new((words, reflection): (Vec<u32>, Reflection)) -> Self {
        Self { words, reflection, lists: OnceLock::new(), json: OnceLock::new() }
    }

    fn lists(&self) -> &Lists {
        let (all, stage) = (&self.reflection, stage_flag(self.reflection.stage()));
        self.lists.get_or_init(|| Lists {
            bindings: all
                .bindings()
                .iter()
                .map(|each| BindingRecord::of_module(each, stage))
                .collect(),
            push_constants: (all.push_constants().iter())
                .map(|each| PushConstantRecord::of_module(each, stage))
                .collect(),
            inputs: all.inputs().iter().map(varying).collect(),
            outputs: all.outputs().iter().map(varying).collect(),
            features: all.features().iter().map(|feature| c_string(feature.name())).collect(),
            extensions: all.extensions().into_iter().map(c_string).collect(),
            warnings: all.warnings().map(c_string).collect(),
        })
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_decode(
    dxbc: *const c_void,
    size: usize,
    options: Option<&Options>,
    out: Out<Shader>,
) -> Status {
    create(out, || or_default(options, |options| Ok(Shader::decode(bytes(dxbc, size)?, options)?)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_checksum(
    shader: Option<&Shader>,
    out: Option<NonNull<[u8; 16]>>,
) -> Status {
    run(|| {
        required(out, "checksum")?.write(required(shader, "shader")?.checksum());
        Ok(())
    })
}

/// Makes a module with this thread's translator.
unsafe fn create_module(
    out: Out<Module>,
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
    out: Out<Module>,
) -> Status {
    create_module(out, options, |translator, options| {
        Ok(translator.translate_shader(required(shader, "shader")?, options)?.into_parts())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_shader_reflect(
    shader: Option<&Shader>,
    options: Option<&Options>,
    out: Out<Module>,
) -> Status {
    create_module(out, options, |translator, options| {
        Ok((Vec::new(), translator.reflect(required(shader, "shader")?, options)?))
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_translate(
    dxbc: *const c_void,
    size: usize,
    options: Option<&Options>,
    out: Out<Module>,
) -> Status {
    create_module(out, options, |translator, options| {
        Ok(translator.translate(bytes(dxbc, size)?, options).map(Translation::into_parts)?)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_module_code(
    module: Option<&Module>,
    size: Option<NonNull<usize>>,
) -> *const u32 {
    lend(module.map(|module| &module.words[..]), size)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_module_immediate_constants(
    module: Option<&Module>,
    size: Option<NonNull<usize>>,
) -> *const u32 {
    lend(module.map(|module| module.reflection.immediate_constants()), size)
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_stage(module: Option<&Module>) -> u32 {
    module.map_or(0, |module| stage_flag(module.reflection.stage()))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_thread_group_size(module: Option<&Module>) -> Option<&[u32; 3]> {
    module?.reflection.info.thread_group_size.as_ref()
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_module_json(module: Option<&Module>) -> *const c_char {
    lend_text(module.and_then(|module| {
        module.json.get_or_init(|| contain(|| c_string(&module.reflection.to_json())).ok()).as_ref()
    }))
}

/// Declares the functions that return one entry of a list.
macro_rules! entries {
    ($($name:ident: $list:ident => $type:ty, $lend:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(module: Option<&Module>, index: usize) -> *const $type {
            module.and_then(|module| module.lists().$list.get(index)).map_or(std::ptr::null(), $lend)
        }
    )*};
}

entries! {
    dxspv_module_binding: bindings => BindingRecord, |record| record;
    dxspv_module_push_constants: push_constants => PushConstantRecord, |record| record;
    dxspv_module_input: inputs => VaryingRecord, |(record, _)| record;
    dxspv_module_output: outputs => VaryingRecord, |(record, _)| record;
    dxspv_module_feature: features => c_char, |name| name.as_ptr();
    dxspv_module_extension: extensions => c_char, |name| name.as_ptr();
    dxspv_module_warning: warnings => c_char, |text| text.as_ptr();
}
