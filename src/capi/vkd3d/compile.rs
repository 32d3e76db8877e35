//! The functions that take a `vkd3d_shader_compile_info`.

use std::ffi::{CStr, c_char, c_int};

use super::abi::*;
use super::environment::{self, Level};
use super::options::Settings;
use super::scan::Usage;
use super::{Failure, Outcome, answer_with, container, memory, original, required, scan};
use crate::capi::{Scratch, with_scratch};
use crate::container::TYPED_UAV_LOAD_ADDITIONAL_FORMATS;
use crate::spirv_text::spirv_text;
use crate::{ErrorKind, Options, Reflection, Shader};

/// What a thread keeps between calls, so that a call allocates only its result.
#[derive(Default)]
pub struct Buffers {
    usage: Usage,
    options: Options,
}

/// The shader's name in messages: the caller's, or else its checksum.
unsafe fn name_of(info: &CompileInfo) -> String {
    if info.source_name.is_null() {
        return environment::checksum_name(info.source.as_slice());
    }
    CStr::from_ptr(info.source_name).to_string_lossy().into_owned()
}

unsafe fn answer(
    info: Option<&CompileInfo>,
    messages: *mut *mut c_char,
    work: impl FnOnce(&CompileInfo) -> Outcome,
) -> c_int {
    let describe = |message: &str| {
        let info = info?;
        let text = format!("{}: {message}\n", name_of(info));
        let is_wanted = info.log_level >= LOG_ERROR && !messages.is_null();
        // Runtimes ask for no messages, and would leave their user with an error code alone.
        if !is_wanted {
            environment::log(Level::Error, || text.trim_end().to_owned());
        }
        is_wanted.then_some(text)
    };
    answer_with(messages, describe, || work(required(info)?))
}

/// Decodes the caller's shader, or the edited one that stands in for it.
fn decode(source: &[u8], names: bool, shader: &mut Shader) -> Outcome {
    let edited =
        if environment::has_folders() { environment::edited_shader(source)? } else { None };
    let source = edited.as_deref().unwrap_or(source);
    shader.reload(source, edited.is_some(), names).map_err(|error| {
        let has_code = container::checked(source, true).is_ok_and(|found| found.code().is_ok());
        if has_code { error.into() } else { Failure::argument(error) }
    })
}

unsafe fn compile(
    info: &CompileInfo,
    messages: *mut *mut c_char,
    scratch: &mut Scratch,
) -> Outcome<Code> {
    let Scratch { translator, shader, drop_in: Buffers { usage, options } } = scratch;
    if !(TARGET_SPIRV..=TARGET_LISTING).contains(&info.target_type) {
        return Err(Failure::argument(format!("DXBC has no target type {}", info.target_type)));
    }
    let (source, settings) = (info.source.as_slice(), Settings::read(info));
    let has_folders = environment::has_folders();
    if has_folders {
        environment::dump_source(source);
    }
    decode(source, settings.debug_names, shader)?;
    usage.read(shader)?;
    if settings.reads_r32() && info.target_type != TARGET_LISTING {
        shader.feature_flags &= !TYPED_UAV_LOAD_ADDITIONAL_FORMATS;
    }
    let code = if info.target_type == TARGET_LISTING {
        text_code(&crate::disassemble(shader))?
    } else if has_folders && let Some(words) = environment::edited_module(source)? {
        module_code(&words, info.target_type)?
    } else {
        settings.apply(options, info, shader, usage)?;
        let (module, reflection) = translator.translate_in_place(shader, options)?;
        pass_on_warnings(info, reflection, messages);
        environment::log(Level::Info, || {
            format!("translated {}", environment::checksum_name(source))
        });
        if has_folders {
            environment::dump_module(source, &module.to_words());
        }
        match info.target_type {
            TARGET_SPIRV => memory::module(module)?,
            target => module_code(&module.to_words(), target)?,
        }
    };
    scan::fill(info, shader, usage, &settings).inspect_err(|_| memory::free(code.bytes))?;
    Ok(code)
}

unsafe fn pass_on_warnings(
    info: &CompileInfo,
    reflection: &Reflection,
    messages: *mut *mut c_char,
) {
    let line = |warning| format!("{}: warning: {warning}", name_of(info));
    for warning in reflection.warnings() {
        environment::log(Level::Warning, || line(warning));
    }
    if info.log_level >= LOG_WARNING
        && !messages.is_null()
        && reflection.warnings().next().is_some()
    {
        let lines: String = reflection.warnings().map(|warning| line(warning) + "\n").collect();
        messages.write(memory::string(&lines));
    }
}

fn module_code(words: &[u32], target: u32) -> Outcome<Code> {
    if target == TARGET_SPIRV {
        return memory::code(words);
    }
    text_code(&spirv_text(words).map_err(|reason| Failure::new(ERROR, reason))?)
}

/// A text with a final zero that its size leaves out.
fn text_code(text: &str) -> Outcome<Code> {
    Ok(Code { size: text.len(), ..memory::code(&[text.as_bytes(), &[0]].concat())? })
}

#[unsafe(no_mangle)]
pub(super) unsafe extern "C" fn dxspv_vkd3d_compile(
    info: Option<&CompileInfo>,
    out: *mut Code,
    messages: *mut *mut c_char,
) -> c_int {
    if let Some(info) = info.filter(|info| info.source_type != SOURCE_DXBC)
        && let Ok(original) = original::library()
    {
        return original.with_signatures(info, || (original.compile)(info, out, messages));
    }
    answer(info, messages, |info| {
        let out = required(std::ptr::NonNull::new(out))?;
        out.write(Code::EMPTY);
        require_dxbc(info)?;
        out.write(with_scratch(|scratch| compile(info, messages, scratch))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_scan(
    info: Option<&CompileInfo>,
    messages: *mut *mut c_char,
) -> c_int {
    if let Some(info) = info.filter(|info| info.source_type != SOURCE_DXBC)
        && let Ok(original) = original::library()
    {
        return original.with_signatures(info, || (original.scan)(info, messages));
    }
    answer(info, messages, |info| {
        require_dxbc(info)?;
        with_scratch(|Scratch { translator, shader, drop_in: Buffers { usage, .. } }| {
            decode(info.source.as_slice(), false, shader)?;
            // Only faults of the shader itself count, since a scan knows nothing of the device.
            match translator.reflect(shader, &Options::new()) {
                Err(error) if error.kind() == ErrorKind::Malformed => Err(error.into()),
                _ => {
                    usage.read(shader)?;
                    scan::fill(info, shader, usage, &Settings::read(info))
                }
            }
        })
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_preprocess(
    info: Option<&CompileInfo>,
    out: *mut Code,
    messages: *mut *mut c_char,
) -> c_int {
    let preprocess = original::library().and_then(|original| {
        original.preprocess.ok_or("the original library is too old to preprocess")
    });
    match (info, preprocess) {
        (Some(info), Ok(preprocess)) => preprocess(info, out, messages),
        _ => answer(info, messages, |_| Err(foreign_source(preprocess.err()))),
    }
}

fn require_dxbc(info: &CompileInfo) -> Outcome {
    match info.source_type {
        _ if info.link.kind != CompileInfo::KIND => {
            Err(Failure::argument("this is no compile info"))
        }
        SOURCE_DXBC => Ok(()),
        _ => Err(foreign_source(original::library().err())),
    }
}

fn foreign_source(reason: Option<&str>) -> Failure {
    Failure::argument(format!("dxspv reads only DXBC, and {}", reason.unwrap_or_default()))
}
