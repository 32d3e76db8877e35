//! Finds the shaders, and those among them that both sides translate.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dxspv::Options;
use dxspv::unstable::{MAGIC, Vkd3dClient};

use crate::Result;

/// The mode of the child process that tries the peer, which crashes on some shaders.
pub const PROBE: &str = "--probe";
/// So many paths fit on a command line.
const PROBED_AT_ONCE: usize = 500;

pub struct Sample {
    pub path: PathBuf,
    pub dxbc: Vec<u8>,
}

impl Sample {
    /// From a container or a listing.
    pub fn load(path: PathBuf) -> Result<Self> {
        let load = || -> Result<Vec<u8>> {
            let bytes = fs::read(&path)?;
            Ok(if bytes.starts_with(MAGIC) { bytes } else { dxspv::assemble(bytes)? })
        };
        Ok(Self { dxbc: load().map_err(|error| format!("{}: {error}", path.display()))?, path })
    }
}

pub fn words(module: &[u8]) -> Vec<u32> {
    module.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect()
}

/// The path that an argument names, and that file or the `.dxbc` files under it. `PATH:N` takes
/// every Nth.
pub fn files(argument: &OsString) -> Result<(&Path, Vec<PathBuf>)> {
    let thinned = argument.to_str().and_then(|text| {
        let (path, step) = text.rsplit_once(':')?;
        Some((Path::new(path), step.parse().ok().filter(|&step| step > 0)?))
    });
    let (path, step) = thinned.unwrap_or((Path::new(argument), 1));
    if path.is_file() {
        return Ok((path, vec![path.to_owned()]));
    }
    let mut files = Vec::new();
    find(path, &mut files).map_err(|error| format!("{}: {error}", path.display()))?;
    files.sort();
    Ok((path, files.into_iter().step_by(step).collect()))
}

/// The shaders that dxspv translates.
pub fn read(paths: &[OsString]) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for argument in paths {
        samples.extend(files(argument)?.1.into_iter().filter_map(|it| Sample::load(it).ok()));
    }
    samples.retain(|sample| dxspv::translate(&sample.dxbc, &Options::new()).is_ok());
    if samples.is_empty() {
        return Err("found no .dxbc file that dxspv translates".into());
    }
    Ok(samples)
}

fn find(path: &Path, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if fs::metadata(path)?.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| find(&entry?.path(), files));
    }
    files.extend(path.extension().filter(|it| *it == "dxbc").map(|_| path.to_owned()));
    Ok(())
}

/// Prints a line for each file: whether the peer translates it.
pub fn answer_probe(files: &[OsString], peer: &Vkd3dClient) -> Result<()> {
    for file in files {
        println!("{}", peer.compile(&Sample::load(file.into())?.dxbc, |_| ()).is_some());
    }
    Ok(())
}

/// Whether the peer translates each sample, and survives.
pub fn probe(samples: &[Sample]) -> Result<Vec<bool>> {
    let mut verdicts: Vec<bool> = Vec::new();
    while verdicts.len() < samples.len() {
        let files = samples[verdicts.len()..].iter().take(PROBED_AT_ONCE).map(|it| &it.path);
        let mut probe = Command::new(std::env::current_exe()?);
        let output = probe.arg(PROBE).args(files).stderr(Stdio::piped()).output()?;
        verdicts.extend(String::from_utf8(output.stdout)?.lines().map(|line| line == "true"));
        match output.status.code() {
            Some(0) => {}
            Some(_) => return Err(String::from_utf8_lossy(&output.stderr).into()),
            None => verdicts.push(false),
        }
    }
    Ok(verdicts)
}

pub fn translated_by_both(samples: Vec<Sample>, drop_in: &Vkd3dClient) -> Result<Vec<Sample>> {
    let (all, verdicts) = (samples.len(), probe(&samples)?);
    let by_peer = samples.into_iter().zip(verdicts).filter(|it| it.1).map(|it| it.0);
    let both: Vec<_> = by_peer.filter(|it| drop_in.compile(&it.dxbc, |_| ()).is_some()).collect();
    let bytes: usize = both.iter().map(|sample| sample.dxbc.len()).sum();
    println!(
        "dxspv translates {all} shaders; the peer and the drop-in, {} of them ({bytes} bytes)\n",
        both.len()
    );
    if both.is_empty() { Err("there is nothing to compare".into()) } else { Ok(both) }
}
