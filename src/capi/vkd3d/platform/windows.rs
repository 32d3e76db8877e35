use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::{null, null_mut};
use std::sync::OnceLock;

use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
    GetModuleFileNameW, GetModuleHandleA, GetModuleHandleExW,
};
use windows_sys::Win32::System::SystemInformation::GetSystemDirectoryW;

use super::{Heap, OWN_HEAP};

pub const ORIGINAL_NAME: &str = "libvkd3d-shader-1.original.dll";

pub unsafe fn open(path: &OsStr) -> Result<libloading::Library, libloading::Error> {
    Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH).map(Into::into)
}

/// The path that `write` puts into a buffer. It returns the length, or 0.
fn read_path(write: impl FnOnce(*mut u16, u32) -> u32) -> Option<PathBuf> {
    const LONGEST_PATH: u32 = 1 << 15;
    let mut path = vec![0; LONGEST_PATH as usize];
    let length = write(path.as_mut_ptr(), LONGEST_PATH);
    Some(OsString::from_wide(path.get(..length as usize).filter(|it| !it.is_empty())?).into())
}

/// The file that holds this code.
pub fn own_path() -> Option<PathBuf> {
    let flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    let mut module = null_mut();
    // SAFETY: both calls write only to the places that they are given.
    unsafe {
        (GetModuleHandleExW(flags, own_path as *const _, &mut module) != 0)
            .then(|| read_path(|path, room| GetModuleFileNameW(module, path, room)))?
    }
}

/// Where Proton keeps the original. A drop-in in a game's folder hides it without replacing it.
pub fn system_path() -> Option<PathBuf> {
    // SAFETY: the call writes only within the room that it is given.
    let folder = read_path(|path, room| unsafe { GetSystemDirectoryW(path, room) })?;
    Some(folder.join("libvkd3d-shader-1.dll"))
}

/// Each C runtime of a process may have a heap of its own, and vkd3d releases some of our results
/// with its own `free`. So they come from the runtime of the module that holds vkd3d: a DLL of its
/// own in Proton, wined3d in other builds of Wine, or else the program.
pub fn heap() -> Heap {
    static CALLERS: OnceLock<Heap> = OnceLock::new();
    let names = [c"libvkd3d-1.dll".as_ptr(), c"wined3d.dll".as_ptr(), null()];
    // SAFETY: a module's handle is the address of its image, which the loader has checked.
    let find = |name: *const c_char| unsafe {
        let module = GetModuleHandleA(name.cast::<u8>());
        (!module.is_null()).then(|| imported_heap(module))?
    };
    CALLERS.get().copied().unwrap_or_else(|| {
        // Outside our lock: this takes the loader's, whose holder may be about to call us.
        let found = names.into_iter().find_map(find).unwrap_or(OWN_HEAP);
        *CALLERS.get_or_init(|| found)
    })
}

/// That of the first DLL among a module's imports that has one. The offsets are the PE format's.
unsafe fn imported_heap(module: *const c_void) -> Option<Heap> {
    const HEADER_OFFSET: usize = 0x3c;
    const IMPORT_DIRECTORY: usize = if cfg!(target_pointer_width = "64") { 144 } else { 128 };
    const ENTRY_BYTES: usize = 20;
    const NAME: usize = 12;
    let word = |offset: usize| module.byte_add(offset).cast::<u32>().read_unaligned() as usize;
    let table = Some(word(word(HEADER_OFFSET) + IMPORT_DIRECTORY)).filter(|&at| at != 0)?;
    let names = (table..).step_by(ENTRY_BYTES).map(|entry| word(entry + NAME));
    names.take_while(|&name| name != 0).find_map(|name| {
        let name = CStr::from_ptr(module.byte_add(name).cast()).to_str().ok()?;
        let runtime = Library::open_already_loaded(name).ok()?;
        let heap = Heap { malloc: *runtime.get("malloc").ok()?, free: *runtime.get("free").ok()? };
        // The functions must outlive the module that led to them.
        runtime.into_raw();
        Some(heap)
    })
}
