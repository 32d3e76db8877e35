//! The original library, which does all but translate DXBC to SPIR-V.
//!
//! What it returns is copied and handed straight back to it, so each side frees only its own memory.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use libloading::Library;

use super::abi::*;
use super::{Outcome, environment, memory, platform, signature};

const VARIABLE: &str = "DXSPV_VKD3D_ORIGINAL";

type Version = unsafe extern "C" fn(*mut u32, *mut u32) -> *const c_char;
type Compile = unsafe extern "C" fn(*const CompileInfo, *mut Code, *mut *mut c_char) -> c_int;
type Free<T> = unsafe extern "C" fn(*mut T);

pub struct Original {
    /// Its version, or ours if that is older.
    pub version: [u32; 2],
    /// The same as a C string that also names dxspv.
    pub version_text: [u8; 80],
    pub compile: Compile,
    pub scan: unsafe extern "C" fn(*const CompileInfo, *mut *mut c_char) -> c_int,
    pub source_types: unsafe extern "C" fn(*mut u32) -> *const u32,
    pub target_types: unsafe extern "C" fn(u32, *mut u32) -> *const u32,
    pub preprocess: Option<Compile>,
    free_code: Free<Code>,
    free_messages: Free<c_char>,
    free_descriptors: Free<ScanDescriptors>,
    free_pairs: Option<Free<ScanPairs>>,
    free_signatures: Option<Free<ScanSignatures>>,
    set_log_callback: Option<unsafe extern "C" fn(*const c_void)>,
    _library: Library,
}

static LOADED: OnceLock<Original> = OnceLock::new();

/// The library, loaded at its first use, or why there is none.
pub fn library() -> Result<&'static Original, String> {
    if let Some(loaded) = LOADED.get() {
        return Ok(loaded);
    }
    // Outside the lock, since the file may turn out to be this library, and be asked its version.
    // SAFETY: the user vouches that the file is a libvkd3d-shader.
    let original = unsafe { find()? };
    let original = LOADED.get_or_init(|| original);
    original.share_log_callback();
    Ok(original)
}

/// Never a bare name of ours, which the loader would look for in folders that others can write to.
unsafe fn find() -> Result<Original, String> {
    if let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) {
        return load(path.into());
    }
    let beside = platform::own_path().unwrap_or_default().with_file_name(platform::ORIGINAL_NAME);
    if beside.is_absolute() && beside.exists() {
        return load(beside);
    }
    platform::system_path().and_then(|path| load(path).ok()).ok_or_else(|| {
        format!("{} is missing, and {VARIABLE} names no libvkd3d-shader", beside.display())
    })
}

unsafe fn load(path: PathBuf) -> Result<Original, String> {
    let name = path.display();
    let failed = |error: libloading::Error| {
        let cause =
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
        format!("{name} can't be loaded: {cause}")
    };
    let library = platform::open(path.as_os_str()).map_err(failed)?;
    let get_version: Version = *library.get("vkd3d_shader_get_version").map_err(failed)?;
    let mut version = [0; 2];
    if get_version as usize == super::dxspv_vkd3d_get_version as *const () as usize
        || CStr::from_ptr(get_version(&mut version[0], &mut version[1]))
            .to_string_lossy()
            .contains("dxspv")
    {
        return Err(format!("{name} leads back to dxspv instead of the original"));
    }
    let version @ [major, minor] = version.min(VERSION);
    let mut version_text = [0; 80];
    let own = env!("CARGO_PKG_VERSION");
    let _ = write!(&mut version_text[..79], "vkd3d-shader {major}.{minor} (dxspv {own})");
    macro_rules! function {
        ($name:literal) => {
            library.get(concat!("vkd3d_shader_", $name)).map(|found| *found).map_err(failed)
        };
    }
    Ok(Original {
        version,
        version_text,
        compile: function!("compile")?,
        scan: function!("scan")?,
        source_types: function!("get_supported_source_types")?,
        target_types: function!("get_supported_target_types")?,
        preprocess: function!("preprocess").ok(),
        free_code: function!("free_shader_code")?,
        free_messages: function!("free_messages")?,
        free_descriptors: function!("free_scan_descriptor_info")?,
        free_pairs: function!("free_scan_combined_resource_sampler_info").ok(),
        free_signatures: function!("free_scan_signature_info").ok(),
        set_log_callback: function!("set_log_callback").ok(),
        _library: library,
    })
}

/// Tells the original, if it is loaded, of a new log callback.
pub fn share_log_callback() {
    LOADED.get().into_iter().for_each(Original::share_log_callback);
}

impl Original {
    fn share_log_callback(&self) {
        if let Some(set) = self.set_log_callback {
            // SAFETY: the callback is null, or one that the caller gave for this purpose.
            unsafe { set(environment::log_callback()) };
        }
    }

    /// Version 1.2 can't.
    pub fn writes_listings(&self) -> bool {
        let mut count = 0;
        // SAFETY: the function returns a list that lives as long as the library, and its length.
        unsafe {
            let types = (self.target_types)(SOURCE_DXBC, &mut count);
            crate::capi::array(types, count as usize).contains(&TARGET_LISTING)
        }
    }

    /// Makes a call that may fill `out`, `messages` and the scan structures of `info`. It is `None`
    /// if this version lacks the function.
    pub unsafe fn forward(
        &self,
        info: &CompileInfo,
        out: *mut Code,
        messages: *mut *mut c_char,
        call: impl FnOnce() -> Option<c_int>,
    ) -> Option<c_int> {
        // A call need not fill all that it is given.
        out.as_mut().into_iter().for_each(|out| *out = Code::EMPTY);
        messages.as_mut().into_iter().for_each(|text| *text = std::ptr::null_mut());
        super::scan::empty_lists(info);
        let code = call()?;
        if let Some(text) = messages.as_mut().filter(|text| !text.is_null()) {
            let copy = memory::list(CStr::from_ptr(*text).to_bytes_with_nul());
            let copy = copy.unwrap_or(List::EMPTY).items.cast_mut().cast();
            (self.free_messages)(std::mem::replace(text, copy));
        }
        if code < OK {
            return Some(code);
        }
        let copied = [
            adopt(
                out,
                Some(self.free_code),
                |it| *it = Code::EMPTY,
                |ours, theirs| memory::text(theirs.as_slice()).map(|code| *ours = code),
            ),
            self.adopt_lists(info),
        ];
        Some(copied.into_iter().find_map(Result::err).map_or(code, |failure| failure.code))
    }

    unsafe fn adopt_lists(&self, info: &CompileInfo) -> Outcome {
        let descriptors = adopt(
            info.find_mut::<ScanDescriptors>(),
            Some(self.free_descriptors),
            |it| it.list = List::EMPTY,
            |ours, theirs| memory::list(theirs.list.as_slice()).map(|list| ours.list = list),
        );
        let pairs = adopt(
            info.find_mut::<ScanPairs>(),
            self.free_pairs,
            |it| it.list = List::EMPTY,
            |ours, theirs| memory::list(theirs.list.as_slice()).map(|list| ours.list = list),
        );
        let signatures = adopt(
            info.find_mut::<ScanSignatures>(),
            self.free_signatures,
            |it| it.lists = [List::EMPTY; 3],
            |ours, theirs| {
                let mut lists = ours.lists.iter_mut().zip(&theirs.lists);
                lists.try_for_each(|(to, from)| signature::copy(from.as_slice()).map(|it| *to = it))
            },
        );
        descriptors.and(pairs).and(signatures)
    }
}

/// Replaces a result of the original with a copy, or leaves it empty if there is no memory for one.
unsafe fn adopt<T: Copy>(
    result: *mut T,
    free: Option<Free<T>>,
    empty: fn(&mut T),
    copy: impl FnOnce(&mut T, &T) -> Outcome,
) -> Outcome {
    let (Some(ours), Some(free)) = (result.as_mut(), free) else { return Ok(()) };
    let mut theirs = *ours;
    empty(ours);
    let outcome = copy(ours, &theirs);
    free(&mut theirs);
    outcome
}
