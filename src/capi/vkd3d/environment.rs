//! What the user controls from outside the runtime: the log, dumped shaders and edited ones.
//! The variables are read once, so a call costs nothing when they aren't set.

use std::ffi::{c_char, c_void};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::abi::ERROR;
use super::{Failure, Outcome, dump_file, original};
use crate::{Options, Shader};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Level {
    Off,
    Error,
    Warning,
    Info,
}

struct Variables {
    level: Level,
    dump: Option<PathBuf>,
    edited: Option<PathBuf>,
}

static VARIABLES: LazyLock<Variables> = LazyLock::new(|| {
    let first =
        |names: &[&str]| names.iter().filter_map(std::env::var_os).find(|value| !value.is_empty());
    let level =
        first(&["DXSPV_LOG", "VKD3D_SHADER_DEBUG"]).unwrap_or_default().to_ascii_lowercase();
    Variables {
        level: match level.to_str() {
            Some("off" | "none") => Level::Off,
            Some("warn") => Level::Warning,
            Some("info" | "debug" | "trace") => Level::Info,
            _ => Level::Error,
        },
        dump: first(&["DXSPV_DUMP_PATH", "VKD3D_SHADER_DUMP_PATH"]).map(PathBuf::from),
        edited: first(&["DXSPV_READ_PATH"]).map(PathBuf::from),
    }
});

/// Hands a line to a `printf`-like callback, which only C can do.
type Relay = unsafe extern "C" fn(callback: *const c_void, line: *const c_char);

/// The relay, and the address of the caller's callback.
static CALLBACK: Mutex<Option<(Relay, usize)>> = Mutex::new(None);

fn callback() -> Option<(Relay, usize)> {
    *CALLBACK.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn log_callback() -> *const c_void {
    callback().map_or(0, |(_, address)| address) as _
}

/// `log_callback.c` calls this for `vkd3d_shader_set_log_callback`.
#[unsafe(no_mangle)]
extern "C" fn dxspv_vkd3d_set_log_relay(relay: Relay, callback: *const c_void) {
    *CALLBACK.lock().unwrap_or_else(PoisonError::into_inner) =
        (!callback.is_null()).then_some((relay, callback as usize));
    original::share_log_callback();
}

pub fn log(level: Level, message: impl FnOnce() -> String) {
    if level > VARIABLES.level {
        return;
    }
    let line = format!("dxspv: {}\n", message());
    match callback() {
        // SAFETY: the relay and the callback were given for this.
        Some((relay, address)) => unsafe {
            relay(address as _, crate::capi::c_string(&line).as_ptr())
        },
        None => drop(std::io::stderr().write_all(line.as_bytes())),
    }
}

/// The checksum in a container's header, as 32 hexadecimal digits in the order of its bytes.
pub fn checksum_name(source: &[u8]) -> String {
    let checksum = source.strip_prefix(b"DXBC").and_then(<[u8]>::first_chunk);
    checksum.map_or("<anonymous>".into(), |&bytes| format!("{:032x}", u128::from_be_bytes(bytes)))
}

fn path(folder: &Option<PathBuf>, source: &[u8], extension: &str) -> Option<PathBuf> {
    let folder = folder.as_ref().filter(|_| source.starts_with(b"DXBC"))?;
    Some(folder.join(checksum_name(source)).with_extension(extension))
}

/// Whether shaders are dumped, or may have stand-ins.
pub fn has_folders() -> bool {
    VARIABLES.dump.is_some() || VARIABLES.edited.is_some()
}

fn dump(source: &[u8], extension: &str, content: impl FnOnce() -> Option<Vec<u8>>) {
    let Some(path) = path(&VARIABLES.dump, source, extension) else { return };
    let Some(content) = content() else { return };
    // A module depends on the pipeline. The other files would come out the same, unless edited.
    let may_replace = extension == "spv";
    if let Err(error) = dump_file::write(&path, &content, may_replace, VARIABLES.edited.as_deref())
    {
        log(Level::Error, || format!("cannot write {}: {error}", path.display()));
    }
}

pub fn dump_source(source: &[u8]) {
    dump(source, "dxbc", || Some(source.to_vec()));
    dump(source, "asm", || {
        Some(crate::disassemble(&Shader::decode(source, &Options::new()).ok()?).into_bytes())
    });
}

pub fn dump_module(source: &[u8], words: &[u32]) {
    dump(source, "spv", || Some(words.iter().flat_map(|word| word.to_le_bytes()).collect()));
}

/// What `convert` makes of the edited file with this extension, if there is one.
fn edited<T>(
    source: &[u8],
    extension: &str,
    convert: impl FnOnce(Vec<u8>) -> Result<T, String>,
) -> Outcome<Option<T>> {
    let Some(path) = path(&VARIABLES.edited, source, extension) else { return Ok(None) };
    #[allow(clippy::disallowed_methods, reason = "`dump_file` keeps out of this folder")]
    let content = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|error| error.to_string()).and_then(convert),
    };
    log(Level::Info, || format!("using {}", path.display()));
    content.map(Some).map_err(|reason| Failure::new(ERROR, format!("{}: {reason}", path.display())))
}

/// The container that stands in for `source`.
pub fn edited_shader(source: &[u8]) -> Outcome<Option<Vec<u8>>> {
    let assemble = |text: Vec<u8>| crate::assemble(text).map_err(|e| e.to_string());
    match edited(source, "asm", assemble)? {
        None => edited(source, "dxbc", Ok),
        assembled => Ok(assembled),
    }
}

/// The module that stands in for the translation of `source`.
pub fn edited_module(source: &[u8]) -> Outcome<Option<Vec<u32>>> {
    edited(source, "spv", |bytes| match bytes.as_chunks() {
        (words @ [magic, ..], []) if u32::from_le_bytes(*magic) == spirv::MAGIC_NUMBER => {
            Ok(words.iter().copied().map(u32::from_le_bytes).collect())
        }
        _ => Err("this is no SPIR-V module".into()),
    })
}
