//! `dxspv_pack`.

use std::ffi::{CStr, c_char, c_void};
use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use std::ptr::{NonNull, null_mut};

use super::module::Module;
use super::{Outcome, Status, container, create, list, or_default, required, run, text};
use crate::error::error;
use crate::{Options, Pack};

trait Reader: Read + Seek + Send {}

impl<T: Read + Seek + Send> Reader for T {}

pub struct OpenPack(Pack<Box<dyn Reader>>);

impl OpenPack {
    fn new(reader: impl Reader + 'static) -> Outcome<Self> {
        Ok(Self(Pack::new(Box::new(reader) as Box<dyn Reader>)?))
    }
}

#[cfg(unix)]
fn as_path(name: &CStr) -> Outcome<&Path> {
    Ok(Path::new(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name.to_bytes())))
}

#[cfg(not(unix))]
fn as_path(name: &CStr) -> Outcome<&Path> {
    name.to_str().map(Path::new).map_err(|_| super::invalid("path is not UTF-8".into()))
}

/// Opens a file that `dxspv convert --pack` wrote. On Windows, `path` is in UTF-8.
#[unsafe(no_mangle)]
#[allow(clippy::disallowed_methods, reason = "the host reads it, not the command")]
unsafe extern "C" fn dxspv_pack_open(path: *const c_char, pack: *mut *mut OpenPack) -> Status {
    create(pack, || {
        let path = as_path(text(path, "path")?)?;
        OpenPack::new(File::open(path).map_err(|cause| error!(Io, "{}: {cause}", path.display()))?)
    })
}

/// Opens a pack in memory. Unlike other inputs, it is not copied, and must outlive `pack`.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_pack_open_memory(
    bytes: *const c_void,
    size: usize,
    pack: *mut *mut OpenPack,
) -> Status {
    create(pack, || OpenPack::new(Cursor::new(list(bytes.cast::<u8>(), size, "bytes")?)))
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_pack_destroy(pack: Option<Box<OpenPack>>) {
    drop(pack);
}

/// The number of modules.
#[unsafe(no_mangle)]
extern "C" fn dxspv_pack_count(pack: Option<&OpenPack>) -> u64 {
    pack.map_or(0, |pack| pack.0.len())
}

/// Whether this build of dxspv would make the same modules. Those of another are found all the same.
#[unsafe(no_mangle)]
extern "C" fn dxspv_pack_is_current(pack: Option<&OpenPack>) -> bool {
    pack.is_some_and(|pack| pack.0.is_current())
}

/// The stored module of a container with exactly these options. If there is none, the call
/// succeeds, and `module` is NULL.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_pack_get(
    pack: Option<&OpenPack>,
    dxbc: *const c_void,
    size: usize,
    options: Option<&Options>,
    module: *mut *mut Module,
) -> Status {
    run(|| {
        let out = required(NonNull::new(module), "the pointer for the result")?;
        out.write(null_mut());
        let (pack, dxbc) = (required(pack, "pack")?, container(dxbc, size)?);
        if let Some(stored) = or_default(options, |options| pack.0.get(dxbc, options))? {
            out.write(Box::into_raw(Box::new(Module::new(stored.into_parts()))));
        }
        Ok(())
    })
}
