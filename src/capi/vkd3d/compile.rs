//! The functions that take a `vkd3d_shader_compile_info`.

use std::ffi::{CStr, c_char, c_int};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, Ordering};

use super::abi::*;
use super::environment::{self, Level};
use super::options::Settings;
use super::parameters::ParameterList;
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
    let (source, settings) = (info.source.as_slice(), Settings::read(info));
    let has_folders = environment::has_folders();
    if has_folders {
        environment::dump_source(source);
    }
    decode(source, settings.debug_names, shader)?;
    let parameters = ParameterList::read(info).filter(|_| info.target_type != TARGET_LISTING);
    let fog_source = parameters.map(|it| it.add_fog_varying(shader)).transpose()?;
    usage.read(shader)?;
    if settings.reads_r32() && info.target_type != TARGET_LISTING {
        shader.feature_flags &= !TYPED_UAV_LOAD_ADDITIONAL_FORMATS;
    }
    let code = if info.target_type == TARGET_LISTING {
        memory::text(crate::disassemble(shader).as_bytes())?
    } else if has_folders && let Some(words) = environment::edited_module(source)? {
        module_code(&words, info.target_type)?
    } else {
        settings.apply(options, info, shader, usage)?;
        if let (Some(parameters), Some(fog_source), Some(stage)) =
            (parameters, fog_source, shader.program.stage())
        {
            parameters.apply(options, stage, fog_source)?;
        }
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
    memory::text(spirv_text(words).map_err(|reason| Failure::new(ERROR, reason))?.as_bytes())
}

/// What only the original can do with a call to scan or compile, if anything.
#[inline]
unsafe fn foreign_source(info: &CompileInfo) -> Option<Failure> {
    if info.source_type != SOURCE_DXBC {
        return Some(Failure::argument("dxspv reads only DXBC"));
    }
    let kind = info.unknown_kind()?;
    Some(Failure::unsupported(&format!("the chained structure of type {kind}")))
}

#[inline]
unsafe fn foreign_target(info: &CompileInfo) -> Option<Failure> {
    if !(TARGET_SPIRV..=TARGET_LISTING).contains(&info.target_type) {
        return Some(Failure::argument(format!("dxspv has no target type {}", info.target_type)));
    }
    let is_opengl = info.find::<SpirvTarget>()?.environment == ENVIRONMENT_OPENGL;
    (is_opengl && info.target_type != TARGET_LISTING)
        .then(|| Failure::unsupported("SPIR-V for OpenGL"))
}

/// Hands a call to the original. Without one it fails with `refusal`, which is logged the first
/// time whether or not the caller takes the message: wined3d drops it, and then draws wrongly.
#[cold]
unsafe fn forward(
    info: &CompileInfo,
    out: *mut Code,
    messages: *mut *mut c_char,
    refusal: Failure,
    call: impl FnOnce(&original::Original) -> Option<c_int>,
) -> c_int {
    static IS_LOGGED: AtomicBool = AtomicBool::new(false);
    let reason = match original::library() {
        Ok(original) => match original.forward(info, out, messages, || call(original)) {
            Some(code) => return code,
            None => "that is too old".to_owned(),
        },
        Err(reason) => reason,
    };
    out.as_mut().into_iter().for_each(|out| *out = Code::EMPTY);
    let message = format!("{}. The original library must do this, but {reason}", refusal.message);
    if !IS_LOGGED.swap(true, Ordering::Relaxed) {
        environment::log(Level::Error, || message.clone());
    }
    let describe = |text: &str| (info.log_level >= LOG_ERROR).then(|| format!("{text}\n"));
    answer_with(messages, describe, || Err(Failure { message, ..refusal }))
}

#[unsafe(no_mangle)]
pub(super) unsafe extern "C" fn dxspv_vkd3d_compile(
    info: Option<&CompileInfo>,
    out: *mut Code,
    messages: *mut *mut c_char,
) -> c_int {
    if let Some(info) = info.filter(|info| info.link.kind == CompileInfo::KIND && !out.is_null()) {
        let compile = |original: &original::Original| Some((original.compile)(info, out, messages));
        if let Some(refusal) = foreign_source(info).or_else(|| foreign_target(info)) {
            return forward(info, out, messages, refusal, compile);
        }
        // Callers parse the original's listings. Ours serves only where there is no other.
        if info.target_type == TARGET_LISTING
            && let Ok(original) = original::library()
            && original.writes_listings()
        {
            return original.forward(info, out, messages, || compile(original)).unwrap_or(ERROR);
        }
    }
    answer(info, messages, |info| {
        let out = required(std::ptr::NonNull::new(out))?;
        out.write(Code::EMPTY);
        require_compile_info(info)?;
        out.write(with_scratch(|scratch| compile(info, messages, scratch))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_scan(
    info: Option<&CompileInfo>,
    messages: *mut *mut c_char,
) -> c_int {
    if let Some(info) = info.filter(|info| info.link.kind == CompileInfo::KIND)
        && let Some(refusal) = foreign_source(info)
    {
        return forward(info, null_mut(), messages, refusal, |it| Some((it.scan)(info, messages)));
    }
    answer(info, messages, |info| {
        require_compile_info(info)?;
        with_scratch(|Scratch { translator, shader, drop_in: Buffers { usage, .. } }| {
            decode(info.source.as_slice(), false, shader)?;
            // Only faults of the shader itself count, since a scan knows nothing of the device.
            match translator.reflect(shader, &Options::new()) {
                Err(error) if error.kind() == ErrorKind::Malformed => Err(error.into()),
                _ => {
                    ParameterList::read(info).map(|it| it.add_fog_varying(shader)).transpose()?;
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
    let Some(info) = info.filter(|_| !out.is_null()) else {
        return answer(info, messages, |_| required(None));
    };
    let refusal = Failure::argument("dxspv has no preprocessor");
    forward(info, out, messages, refusal, |it| Some(it.preprocess?(info, out, messages)))
}

fn require_compile_info(info: &CompileInfo) -> Outcome {
    let is_one = info.link.kind == CompileInfo::KIND;
    is_one.then_some(()).ok_or_else(|| Failure::argument("this is no compile info"))
}
