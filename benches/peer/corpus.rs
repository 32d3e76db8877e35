//! Finds the shaders, and those among them that both sides translate.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dxspv::Options;
use dxspv::unstable::Vkd3dClient;

use crate::Result;

/// The mode of the child process that tries the peer, which crashes on some shaders.
pub const PROBE: &str = "--probe";
const PROBE_START: &str = "DXSPV_PROBE_START";

pub struct Sample {
    pub path: PathBuf,
    pub dxbc: Vec<u8>,
}

/// The `.dxbc` files that dxspv translates. `PATH:N` takes every Nth file under PATH.
pub fn read(paths: &[OsString]) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for argument in paths {
        let thinned = argument.to_str().and_then(|text| {
            let (path, step) = text.rsplit_once(':')?;
            Some((Path::new(path), step.parse().ok().filter(|&step| step > 0)?))
        });
        let (path, step) = thinned.unwrap_or((Path::new(argument), 1));
        let mut files = Vec::new();
        find(path, &mut files).map_err(|error| format!("{}: {error}", path.display()))?;
        files.sort();
        for path in files.into_iter().step_by(step) {
            samples.push(Sample { dxbc: fs::read(&path)?, path });
        }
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

/// Prints a line for each sample: whether both libraries translate it.
pub fn answer_probe(samples: &[Sample], libraries: [Vkd3dClient; 2]) -> Result<()> {
    for sample in &samples[std::env::var(PROBE_START)?.parse()?..] {
        println!("{}", libraries.iter().all(|it| it.compile(&sample.dxbc, |_| ()).is_some()));
    }
    Ok(())
}

pub fn translated_by_both(samples: Vec<Sample>, paths: &[OsString]) -> Result<Vec<Sample>> {
    let mut verdicts: Vec<bool> = Vec::new();
    while verdicts.len() < samples.len() {
        let mut probe = Command::new(std::env::current_exe()?);
        probe.arg(PROBE).args(paths).env(PROBE_START, verdicts.len().to_string());
        let output = probe.stderr(Stdio::piped()).output()?;
        verdicts.extend(String::from_utf8(output.stdout)?.lines().map(|line| line == "true"));
        match output.status.code() {
            Some(0) => {}
            Some(_) => return Err(String::from_utf8_lossy(&output.stderr).into()),
            None => verdicts.push(false),
        }
    }
    let all = samples.len();
    let both: Vec<_> = samples.into_iter().zip(verdicts).filter(|it| it.1).map(|it| it.0).collect();
    let bytes: usize = both.iter().map(|sample| sample.dxbc.len()).sum();
    println!(
        "dxspv translates {all} shaders; the peer and the drop-in, {} of them ({bytes} bytes)\n",
        both.len()
    );
    if both.is_empty() { Err("there is nothing to compare".into()) } else { Ok(both) }
}
