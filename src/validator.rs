//! Runs the `spirv-val` program: the one on `PATH`, or the one that `DXSPV_SPIRV_VAL` names.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use spirv::{Capability, Op};

use crate::interface::{Feature, Target};
use crate::options::Options;

const WHERE_TO_GET_IT: &str = "`apt install spirv-tools` (Debian 12's is too old for the default \
    options), `conda install -c conda-forge spirv-tools`, or the Vulkan SDK";

/// Why a module didn't pass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Complaint {
    /// In the validator's words.
    #[error("{0}")]
    Invalid(String),
    /// The validator was stopped after this time.
    #[error("spirv-val took longer than {} s", .0.as_secs_f64())]
    TimedOut(Duration),
}

/// An `io::Error` of any method is a validator that can't judge, and says what to install.
pub struct Validator {
    program: OsString,
    timeout: Duration,
}

impl Default for Validator {
    fn default() -> Self {
        let program = std::env::var_os("DXSPV_SPIRV_VAL").unwrap_or_else(|| "spirv-val".into());
        Self { program, timeout: Duration::MAX }
    }
}

impl Validator {
    /// About so many modules make starting the program a small part of [`Self::validate_all`].
    pub const BATCH: usize = 256;

    /// Limits the time for one module.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// As `SPIRV-Tools v2023.1`.
    pub fn name(&self) -> io::Result<String> {
        let mut command = Command::new(&self.program);
        let output = command.arg("--version").stdin(Stdio::null()).output().map_err(absent)?;
        let text = String::from_utf8_lossy(&output.stdout);
        Ok(match text.split_whitespace().collect::<Vec<_>>()[..] {
            [suite @ "SPIRV-Tools", version, ..] => format!("{suite} {version}"),
            _ => self.program.to_string_lossy().into_owned(),
        })
    }

    /// Refuses a validator that is older than what `options` let modules use, since it would call
    /// good ones invalid.
    pub fn require(&self, options: &Options) -> io::Result<()> {
        let accepts = |target, with_float_controls| {
            Ok::<_, io::Error>(self.validate(&probe(with_float_controls), target)?.is_ok())
        };
        let (target, feature) = (options.target(), Feature::FloatControls2);
        // One that accepts nothing isn't old, and its complaints will tell what it is.
        if accepts(target, options.features().contains(feature))?
            || !accepts(Target::Vulkan1_0, false)?
        {
            return Ok(());
        }
        let (unknown, flag) = match accepts(target, false)? {
            true => (feature.name(), format!("--without-feature {feature}")),
            false => (target.name(), "an older --target".to_owned()),
        };
        let release = if target >= Target::Vulkan1_4 { "2025.1" } else { "2024.1" };
        Err(io::Error::other(format!(
            "spirv-val ({}) is too old for {unknown}; pass {flag}, or install SPIRV-Tools \
             {release} or later: {WHERE_TO_GET_IT}",
            self.name()?
        )))
    }

    /// The verdict on one module.
    pub fn validate(&self, words: &[u32], target: Target) -> io::Result<Result<(), Complaint>> {
        self.run("-".as_ref(), bytes_of(words), target)
    }

    /// The verdicts of [`Self::validate`], in far less time: starting the program takes about ten
    /// times as long as a module.
    pub fn validate_all(
        &self,
        modules: &[&[u32]],
        target: Target,
    ) -> io::Result<Vec<Result<(), Complaint>>> {
        let mut verdicts = vec![Ok(()); modules.len()];
        let mut open: Vec<_> = modules.iter().copied().enumerate().collect();
        while !open.is_empty() {
            let blamed = match open.len() {
                1 => HashSet::new(),
                _ => match self.blame(&open, target)? {
                    Some(blamed) => blamed,
                    None => break,
                },
            };
            // A validator that crashes, or is too old to read a folder, blames none.
            let is_suspect = |(index, _): &mut _| blamed.is_empty() || blamed.contains(index);
            for (index, words) in open.extract_if(.., is_suspect) {
                verdicts[index] = self.validate(words, target)?;
            }
        }
        Ok(verdicts)
    }

    /// `None` if all pass as one folder, or else the numbers of those that the complaint names.
    fn blame(
        &self,
        modules: &[(usize, &[u32])],
        target: Target,
    ) -> io::Result<Option<HashSet<usize>>> {
        const MARK: &str = "dxspv-module-";
        let store = || {
            // Both get names that nothing had, so they replace no file.
            let folder = tempfile::Builder::new().prefix("dxspv-validate-").tempdir()?;
            for (index, words) in modules {
                let (prefix, mut builder) = (format!("{MARK}{index}-"), tempfile::Builder::new());
                builder.prefix(&prefix).suffix(".spv").disable_cleanup(true);
                builder.tempfile_in(&folder)?.write_all(&bytes_of(words))?;
            }
            Ok(folder)
        };
        let folder = store().map_err(|cause: io::Error| {
            io::Error::other(format!("cannot write temporary files for spirv-val: {cause}"))
        })?;
        Ok(self.run(folder.path().as_os_str(), Vec::new(), target)?.err().map(|complaint| {
            let text = complaint.to_string();
            let numbers = text.split(MARK).filter_map(|rest| rest.split_once('-')?.0.parse().ok());
            numbers
                .filter(|number| modules.binary_search_by_key(number, |it| it.0).is_ok())
                .collect()
        }))
    }

    fn run(
        &self,
        path: &OsStr,
        input: Vec<u8>,
        target: Target,
    ) -> io::Result<Result<(), Complaint>> {
        let mut child = Command::new(&self.program)
            .args(["--target-env", target.name()])
            .arg(path)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(absent)?;
        let ((sender, receiver), pipes) =
            (mpsc::channel(), (child.stdin.take(), child.stderr.take()));
        std::thread::Builder::new().spawn(move || {
            let mut errors = Vec::new();
            // The status tells if it stopped reading for a reason.
            let _ = pipes.0.map(|mut pipe| pipe.write_all(&input));
            let _ = pipes.1.map(|mut pipe| pipe.read_to_end(&mut errors));
            sender.send(errors)
        })?;
        let Ok(errors) = receiver.recv_timeout(self.timeout) else {
            child.kill().and_then(|()| child.wait())?;
            return Ok(Err(Complaint::TimedOut(self.timeout)));
        };
        let (status, errors) = (child.wait()?, String::from_utf8_lossy(&errors).trim().to_owned());
        match status.code() {
            Some(0) => Ok(Ok(())),
            // A shell or the system's loader couldn't start it.
            Some(126 | 127) => Err(absent(io::Error::other(errors))),
            Some(_) => Ok(Err(Complaint::Invalid(errors))),
            None => Ok(Err(Complaint::Invalid(format!("spirv-val ended with {status}")))),
        }
    }
}

/// [`Validator::validate`] with no time limit.
pub fn validate(words: &[u32], target: Target) -> io::Result<Result<(), String>> {
    Ok(Validator::default().validate(words, target)?.map_err(|complaint| complaint.to_string()))
}

fn absent(cause: io::Error) -> io::Error {
    io::Error::other(format!(
        "spirv-val didn't run: {cause}; name it in DXSPV_SPIRV_VAL, or install SPIRV-Tools: \
         {WHERE_TO_GET_IT}"
    ))
}

fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// An empty compute shader. It is written out here, so that no fault of the translator's can pass
/// for the validator's age.
fn probe(with_float_controls: bool) -> Vec<u32> {
    let text = |text: &str| -> Vec<u32> {
        let padded = [text.as_bytes(), &[0; 4]].concat();
        padded.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    };
    let [main, void, signature, label, bound] = [1, 2, 3, 4, 5];
    let mut words = vec![spirv::MAGIC_NUMBER, 0x1_0000, 0, bound, 0];
    let mut put = |op: Op, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | op as u32);
        words.extend(operands);
    };
    put(Op::Capability, &[Capability::Shader as u32]);
    if with_float_controls {
        put(Op::Capability, &[Capability::FloatControls2 as u32]);
        put(Op::Extension, &text("SPV_KHR_float_controls2"));
    }
    put(Op::MemoryModel, &[0, spirv::MemoryModel::GLSL450 as u32]);
    let entry_point = [spirv::ExecutionModel::GLCompute as u32, main];
    put(Op::EntryPoint, &[&entry_point[..], &text("main")].concat());
    put(Op::ExecutionMode, &[main, spirv::ExecutionMode::LocalSize as u32, 1, 1, 1]);
    put(Op::TypeVoid, &[void]);
    put(Op::TypeFunction, &[signature, void]);
    put(Op::Function, &[void, main, 0, signature]);
    put(Op::Label, &[label]);
    put(Op::Return, &[]);
    put(Op::FunctionEnd, &[]);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs spirv-val; run tools/test"]
    fn a_batch_gets_the_verdicts_that_its_modules_get_alone() {
        let (validator, good) = (Validator::default(), probe(false));
        let modules = [&good[..], &good[..good.len() - 1], &good, &[], &good];
        let alone = modules.map(|words| validator.validate(words, Target::Vulkan1_1).unwrap());
        assert_eq!(alone.each_ref().map(Result::is_ok), [true, false, true, false, true]);
        assert_eq!(validator.validate_all(&modules, Target::Vulkan1_1).unwrap(), alone);
    }
}
