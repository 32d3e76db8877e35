//! The original library, which takes the sources that aren't DXBC if the user names it.

use std::ffi::{c_char, c_int, c_void};
use std::sync::OnceLock;

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::abi::*;
use super::{environment, signature};

const VARIABLE: &str = "DXSPV_VKD3D_ORIGINAL";
/// Without it, the original's calls to its own exported functions would land in ours.
pub const RTLD_DEEPBIND: c_int = if cfg!(target_env = "gnu") { 8 } else { 0 };

type Compile = unsafe extern "C" fn(*const CompileInfo, *mut Code, *mut *mut c_char) -> c_int;

pub struct Original {
    pub compile: Compile,
    pub scan: unsafe extern "C" fn(*const CompileInfo, *mut *mut c_char) -> c_int,
    pub source_types: unsafe extern "C" fn(*mut u32) -> *const u32,
    pub target_types: unsafe extern "C" fn(u32, *mut u32) -> *const u32,
    pub preprocess: Option<Compile>,
    free_signatures: Option<unsafe extern "C" fn(*mut ScanSignatures)>,
    set_log_callback: Option<unsafe extern "C" fn(*const c_void)>,
    _library: Library,
}

static LOADED: OnceLock<Result<Original, String>> = OnceLock::new();

/// The library, loaded at its first use, or why there is none.
pub fn library() -> Result<&'static Original, &'static str> {
    // SAFETY: the user vouches that the variable names a libvkd3d-shader.
    let loaded = LOADED.get_or_init(|| unsafe { load() });
    loaded.as_ref().map_err(String::as_str)
}

unsafe fn load() -> Result<Original, String> {
    let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) else {
        return Err(format!("{VARIABLE} names no libvkd3d-shader for other sources"));
    };
    let failed = |error: libloading::Error| {
        let cause =
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        format!("{VARIABLE} can't be loaded: {cause}")
    };
    let library =
        Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND).map_err(failed)?;
    let version: unsafe extern "C" fn(*mut u32, *mut u32) -> *const c_char =
        *library.get("vkd3d_shader_get_version").map_err(failed)?;
    if std::ffi::CStr::from_ptr(version(&mut 0, &mut 0)).to_string_lossy().contains("dxspv") {
        return Err(format!("{VARIABLE} leads back to dxspv; give the original's full path"));
    }
    let original = Original {
        compile: *library.get("vkd3d_shader_compile").map_err(failed)?,
        scan: *library.get("vkd3d_shader_scan").map_err(failed)?,
        source_types: *library.get("vkd3d_shader_get_supported_source_types").map_err(failed)?,
        target_types: *library.get("vkd3d_shader_get_supported_target_types").map_err(failed)?,
        preprocess: library.get("vkd3d_shader_preprocess").ok().map(|found| *found),
        free_signatures: library
            .get("vkd3d_shader_free_scan_signature_info")
            .ok()
            .map(|found| *found),
        set_log_callback: library.get("vkd3d_shader_set_log_callback").ok().map(|found| *found),
        _library: library,
    };
    original.share_log_callback();
    Ok(original)
}

/// Tells the original, if it is loaded, of a new log callback.
pub fn share_log_callback() {
    LOADED.get().into_iter().flatten().for_each(Original::share_log_callback);
}

impl Original {
    fn share_log_callback(&self) {
        if let Some(set) = self.set_log_callback {
            // SAFETY: the callback is null, or one that the caller gave for this purpose.
            unsafe { set(environment::log_callback()) };
        }
    }

    /// Makes a call, and moves the signatures that it returns to memory that we know how to free.
    pub unsafe fn with_signatures(
        &self,
        info: &CompileInfo,
        call: impl FnOnce() -> c_int,
    ) -> c_int {
        let code = call();
        let found = info.find_mut::<ScanSignatures>();
        let Some(free) = self.free_signatures.filter(|_| code >= OK && !found.is_null()) else {
            return code;
        };
        let mut theirs = *found;
        (*found).lists =
            theirs.lists.map(|list| signature::copy(list.as_slice()).unwrap_or(List::EMPTY));
        free(&mut theirs);
        code
    }
}
