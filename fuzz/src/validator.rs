//! `spirv-val`'s verdict, at a fuzzer's pace.
//!
//! Starting the program takes far longer than validating, so this calls the library that the
//! program wraps. Where that can't be loaded, it runs the program.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::hash::{BuildHasher, RandomState};
use std::ptr;

use dxspv::Target;

/// Bounds the memory of a long run.
const MOST_REMEMBERED: usize = 1 << 22;

/// Panics with the complaint about an invalid module.
pub fn assert_valid(words: &[u32], target: Target) {
    thread_local!(static VALIDATOR: RefCell<Validator> = RefCell::new(Validator::new()));
    let verdict = VALIDATOR.with_borrow_mut(|validator| validator.check(words, target));
    verdict.unwrap_or_else(|complaint| panic!("the module is invalid: {complaint}"));
}

#[derive(Default)]
pub struct Validator {
    library: Option<Library>,
    hasher: RandomState,
    /// The hashes of the valid modules so far.
    seen: HashSet<u64>,
}

impl Validator {
    pub fn new() -> Self {
        Self { library: Library::load().ok(), ..Self::default() }
    }

    /// Returns whether the module is a new one, or the complaint about it.
    pub fn check(&mut self, words: &[u32], target: Target) -> Result<bool, String> {
        let hash = self.hasher.hash_one((words, target));
        if self.seen.contains(&hash) {
            return Ok(false);
        }
        match &self.library {
            Some(library) => library.validate(words, target)?,
            None => dxspv::unstable::validate(words, target).expect("spirv-val didn't run")?,
        }
        if self.seen.len() == MOST_REMEMBERED {
            self.seen.clear();
        }
        Ok(self.seen.insert(hash))
    }
}

/// `spv_diagnostic_t`.
#[repr(C)]
struct Diagnostic {
    position: [usize; 3],
    error: *const c_char,
}

type Validate = unsafe extern "C" fn(*mut c_void, *const u32, usize, *mut *mut Diagnostic) -> c_int;

/// Functions of `libspirv.h`.
struct Library {
    create_context: unsafe extern "C" fn(c_int) -> *mut c_void,
    destroy_context: unsafe extern "C" fn(*mut c_void),
    validate: Validate,
    destroy_diagnostic: unsafe extern "C" fn(*mut Diagnostic),
    _library: libloading::Library,
}

impl Library {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: the types are those of the header, and the library lives as long as they do.
        unsafe {
            let library =
                libloading::Library::new(libloading::library_filename("SPIRV-Tools-shared"))?;
            Ok(Self {
                create_context: *library.get("spvContextCreate")?,
                destroy_context: *library.get("spvContextDestroy")?,
                validate: *library.get("spvValidateBinary")?,
                destroy_diagnostic: *library.get("spvDiagnosticDestroy")?,
                _library: library,
            })
        }
    }

    fn validate(&self, words: &[u32], target: Target) -> Result<(), String> {
        let environment = match target {
            Target::Vulkan1_0 => 1,
            Target::Vulkan1_1 => 18,
            Target::Vulkan1_2 => 23,
            Target::Vulkan1_3 => 25,
            Target::Vulkan1_4 => 26,
            other => panic!("the spv_target_env of {other} is not known"),
        };
        let mut diagnostic = ptr::null_mut();
        // SAFETY: each object is used between its creation and its destruction.
        unsafe {
            let context = (self.create_context)(environment);
            let status = (self.validate)(context, words.as_ptr(), words.len(), &mut diagnostic);
            let message = diagnostic
                .as_ref()
                .map(|it| CStr::from_ptr(it.error).to_string_lossy().into_owned());
            (self.destroy_diagnostic)(diagnostic);
            (self.destroy_context)(context);
            if status == 0 { Ok(()) } else { Err(message.unwrap_or_default()) }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs spirv-val; run tools/test"]
    fn the_library_judges_as_the_program_does() {
        let library = Library::load().expect("tools/env.sh provides SPIRV-Tools");
        let shader = dxspv::assemble("ps_5_0\ndcl_output o0.x\nmov o0.x, l(1.0)\nret").unwrap();
        use Target::*;
        let targets = [Vulkan1_0, Vulkan1_1, Vulkan1_2, Vulkan1_3, Vulkan1_4];
        for written_for in targets {
            let options = dxspv::Options::new().with_target(written_for);
            let (mut words, _) = dxspv::translate(&shader, &options).unwrap().into_parts();
            for target in targets {
                let expected = dxspv::unstable::validate(&words, target).unwrap().is_ok();
                assert_eq!(library.validate(&words, target).is_ok(), expected);
                assert_eq!(expected, written_for.min(Vulkan1_3) <= target);
            }
            // `OpExecutionMode %main OriginUpperLeft` becomes the lower left, which only Vulkan forbids.
            let at = words.windows(3).position(|it| (it[0], it[2]) == (0x3_0010, 7)).unwrap();
            words[at + 2] = 8;
            assert!(library.validate(&words, written_for).unwrap_err().contains("OriginLowerLeft"));
        }
    }
}
