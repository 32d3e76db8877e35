//! What this process reads, and what it means to write.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use dxspv::Error;

use super::identity::FileId;
use crate::batch::error::{Result, error};
use crate::batch::printable::name_of;

/// How a file came to be an input.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// It lies in a folder that the user named.
    Found,
    Named,
}

/// What writing an output does to the file that is there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Replaces something that may be anything.
    Replaces,
    /// Replaces an empty file, or an earlier output of its format. A search of folders skips it.
    Renews,
    /// Adds to a file that the shell opened, such as a log among the inputs.
    Appends,
    /// Fills a pipe, or a file that the shell has just emptied.
    Fills,
}

impl Effect {
    fn may_be_input(self, origin: Origin) -> bool {
        self == Self::Fills || self == Self::Appends && origin == Origin::Found
    }
}

/// Whether a path below a folder is one that the folder's command may write.
pub type IsReserved = fn(&Path) -> bool;

#[derive(Default)]
pub struct Ledger {
    pub standard_input_is_taken: bool,
    inputs: HashMap<FileId, Origin>,
    /// The outputs that exist, with their names.
    files: HashMap<FileId, (String, Effect)>,
    /// All outputs but streams, with their names.
    places: HashMap<PathBuf, String>,
    folders: Vec<(PathBuf, String, IsReserved)>,
}

pub fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(Mutex::default);
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ledger {
    pub fn is_input(&self, id: FileId) -> bool {
        self.inputs.contains_key(&id)
    }

    /// Refuses to lose the file with this name if it is an input.
    pub fn spare_input(&self, id: Option<FileId>, name: &str) -> Result<()> {
        if id.is_some_and(|id| self.is_input(id)) { Err(input_clash(name, name)) } else { Ok(()) }
    }

    /// Says whether the file is an input, and not an earlier output.
    pub fn add_input(&mut self, id: FileId, path: &Path, origin: Origin) -> Result<bool> {
        let output = self.files.get(&id).filter(|(_, effect)| !effect.may_be_input(origin));
        if matches!((output, origin), (Some((_, Effect::Renews)), Origin::Found)) {
            return Ok(false);
        }
        // It is recorded even if refused, so that a caller who goes on still can't replace it.
        let recorded = self.inputs.entry(id).or_insert(origin);
        *recorded = origin.max(*recorded);
        output.map_or(Ok(true), |(name, _)| Err(input_clash(name, &name_of(path))))
    }

    /// Records an output that exists.
    pub fn add_file(&mut self, id: FileId, name: &str, effect: Effect) -> Result<()> {
        if self.inputs.get(&id).is_some_and(|&origin| !effect.may_be_input(origin)) {
            return Err(input_clash(name, name));
        }
        if let Some((other, _)) = self.files.get(&id) {
            return Err(output_clash(name, other));
        }
        self.files.insert(id, (name.to_owned(), effect));
        Ok(())
    }

    /// The system may give the number of a replaced file to a new one.
    pub fn forget_file(&mut self, id: FileId) {
        self.files.remove(&id);
    }

    /// Records where an output will be.
    pub fn add_place(&mut self, place: PathBuf, name: &str) -> Result<()> {
        self.places
            .insert(place, name.to_owned())
            .map_or(Ok(()), |other| Err(output_clash(name, &other)))
    }

    /// Refuses a file that the user named where an output folder, or a file of one, will be.
    pub fn spare_folders(&self, place: &Path, name: &str) -> Result<()> {
        match self.folder_that_needs(place) {
            Some(folder) => Err(error!(Io, "{name}: the output folder {folder} needs this name")),
            None => Ok(()),
        }
    }

    pub fn add_folder(
        &mut self,
        place: PathBuf,
        name: String,
        is_reserved: IsReserved,
    ) -> Result<()> {
        self.folders.push((place, name, is_reserved));
        self.places.iter().try_for_each(|(place, name)| self.spare_folders(place, name))
    }

    /// The name of the output folder that may make something at this place.
    pub fn folder_that_needs(&self, place: &Path) -> Option<&str> {
        let needs_it = |(folder, _, is_reserved): &&(PathBuf, _, IsReserved)| {
            folder.starts_with(place) || place.strip_prefix(folder).is_ok_and(is_reserved)
        };
        self.folders.iter().find(needs_it).map(|(_, name, _)| name.as_str())
    }
}

fn input_clash(output: &str, input: &str) -> Error {
    let input = if output == input { "an input".into() } else { format!("the input {input}") };
    error!(Io, "{output}: it is also {input}, and no output replaces an input")
}

fn output_clash(name: &str, other: &str) -> Error {
    let alias = if name == other { String::new() } else { format!(", once as {other}") };
    error!(Io, "{name}: two outputs go there{alias}")
}
