//! Calls any libvkd3d-shader as a runtime would, for the benchmark to time it.

use std::ffi::{OsStr, c_char, c_int};
use std::ptr;

use libloading::Library;

use super::abi::*;
use super::platform;

const STRIP_DEBUG: CompileOption = CompileOption { name: 1, value: 1 };

/// A loaded libvkd3d-shader: the original, or our drop-in.
pub struct Client {
    compile: unsafe extern "C" fn(*const CompileInfo, *mut Code, *mut *mut c_char) -> c_int,
    free_code: unsafe extern "C" fn(*mut Code),
    _library: Option<Library>,
}

impl Client {
    /// Loads the library at `path`, which the caller trusts to be a libvkd3d-shader.
    pub fn load(path: &OsStr) -> Result<Self, libloading::Error> {
        // SAFETY: the two functions have these types in every version of the library.
        unsafe {
            let library = platform::open(path)?;
            Ok(Self {
                compile: *library.get("vkd3d_shader_compile")?,
                free_code: *library.get("vkd3d_shader_free_shader_code")?,
                _library: Some(library),
            })
        }
    }

    /// The drop-in's code in this build, which saves linking a library where speed doesn't count.
    pub fn built_in() -> Self {
        unsafe extern "C" fn compile(
            info: *const CompileInfo,
            out: *mut Code,
            messages: *mut *mut c_char,
        ) -> c_int {
            super::compile::dxspv_vkd3d_compile(info.as_ref(), out, messages)
        }
        unsafe extern "C" fn free_code(code: *mut Code) {
            super::dxspv_vkd3d_free_shader_code(code.as_ref())
        }
        Self { compile, free_code, _library: None }
    }

    /// Translates without debug names, and lends the module to `read`.
    pub fn compile<T>(&self, dxbc: &[u8], read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let info = CompileInfo {
            link: Link { kind: CompileInfo::KIND, next: ptr::null_mut() },
            source: Code { bytes: dxbc.as_ptr().cast(), size: dxbc.len() },
            source_type: SOURCE_DXBC,
            target_type: TARGET_SPIRV,
            options: &STRIP_DEBUG,
            option_count: 1,
            log_level: 0,
            source_name: ptr::null(),
        };
        let mut module = Code::EMPTY;
        // SAFETY: all pointers outlive the call, and the module is read before it is freed.
        unsafe {
            ((self.compile)(&info, &mut module, ptr::null_mut()) >= OK).then(|| {
                let result = read(crate::capi::array(module.bytes.cast(), module.size));
                (self.free_code)(&mut module);
                result
            })
        }
    }
}
