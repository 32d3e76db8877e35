//! The verdict on one shader: does it translate, is the module valid, and does it compute the same.

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::sync::Mutex;

use dxspv::unstable::exec::{self, Vulkan};
use dxspv::unstable::pack::Digest;
use dxspv::unstable::validate;
use dxspv::{Error, ErrorKind, Opcode, Options, Shader, Target, Translation};

use crate::batch::error::{Result, error};
use crate::batch::formats::baseline::Outcome;
use crate::batch::panics::{explain, guarded, with_translator};

const DISAGREEMENT: &str = "Vulkan and the interpreter disagree";

pub struct Fault {
    pub outcome: Outcome,
    /// The message, less what differs between shaders that fail for one reason.
    pub cause: String,
    pub message: String,
}

impl Fault {
    pub fn new(outcome: Outcome, message: String) -> Self {
        let cause = match outcome {
            Outcome::Crashed => message.split(": ").next().unwrap_or_default().to_owned(),
            _ => {
                let line = message.lines().next().unwrap_or_default();
                // spirv-val starts with "error: line 12: ".
                let rest = line.strip_prefix("error: ").unwrap_or(line);
                let rest = rest.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
                generalize(rest.map_or(line, |(_, rest)| rest))
            }
        };
        Self { outcome, cause, message }
    }

    /// The first line names the inputs; then come wrong words, or why the run failed.
    fn mismatch(message: String) -> Self {
        let line = message.lines().nth(1).unwrap_or(&message);
        let cause =
            if line.contains(": expected ") { DISAGREEMENT.into() } else { generalize(line) };
        Self { outcome: Outcome::Mismatched, cause, message }
    }

    pub fn refusal(error: &Error) -> Self {
        let cause = match error.kind() {
            ErrorKind::Checksum => "the checksum is wrong".to_owned(),
            _ => generalize(error.message()),
        };
        Self { outcome: Outcome::Refused, cause, message: explain(error) }
    }
}

/// Replaces numbers with `#`, and drops the names that spirv-val gives ids, as in `12[%color]`.
fn generalize(message: &str) -> String {
    let mut general = String::new();
    let mut rest = message;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (before, number) = rest.split_at(start);
        rest = match number.strip_prefix("0x") {
            Some(digits) => digits.trim_start_matches(|letter: char| letter.is_ascii_hexdigit()),
            None => number.trim_start_matches(|letter: char| letter.is_ascii_digit()),
        };
        // The digits of Float64 or VUID-Foo-04680 name something; those of t3 or cb0 only count.
        let word = before.rsplit(|letter: char| !letter.is_alphabetic() && letter != '-').next();
        let is_name = word.is_some_and(|word| word.len() > 2 && word != "space");
        general += before;
        general += if is_name { &number[..number.len() - rest.len()] } else { "#" };
        rest =
            rest.strip_prefix("[%").and_then(|name| name.split_once(']')).map_or(rest, |at| at.1);
    }
    general + rest
}

pub enum Execution {
    Compared,
    NotCompared(String),
}

#[derive(Default)]
pub struct Verdict {
    pub translation: Option<Translation>,
    pub fault: Option<Fault>,
    pub execution: Option<Execution>,
    pub opcodes: BTreeSet<Opcode>,
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }
}

pub struct Judge {
    /// The modules that passed already, if modules are validated. Validating takes the most time.
    valid: Option<Mutex<HashSet<(Digest, Target)>>>,
    execute: bool,
}

impl Judge {
    pub fn new(validate: bool, execute: bool) -> Self {
        Self { valid: validate.then(Mutex::default), execute }
    }

    /// An error is a tool that doesn't run.
    pub fn judge(&self, container: &[u8], options: &Options) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        let translated = with_translator(|translator| {
            let shader = Shader::decode(container, options)?;
            let statements = shader.program().declarations().chain(shader.program().instructions());
            verdict.opcodes.extend(statements.map(|one| one.opcode()));
            Ok((translator.translate(container, options)?, shader))
        });
        match translated {
            Err(panic) => verdict.fault = Some(Fault::new(Outcome::Crashed, panic)),
            Ok(Err(error)) => verdict.fault = Some(Fault::refusal(&error)),
            Ok(Ok((translation, shader))) => {
                verdict.fault = self.validate(&translation, options.target())?;
                verdict.translation = Some(translation);
                // An invalid module may crash the driver.
                if self.execute && verdict.fault.is_none() {
                    execute(&shader, options, &mut verdict)?;
                }
            }
        }
        Ok(verdict)
    }

    fn validate(&self, translation: &Translation, target: Target) -> Result<Option<Fault>> {
        let Some(valid) = &self.valid else { return Ok(None) };
        let key = (Digest::of(&translation.to_bytes()), target);
        if valid.lock().unwrap().contains(&key) {
            return Ok(None);
        }
        let verdict = validate(translation.words(), target).map_err(|cause| {
            let advice = "install SPIRV-Tools, name it in DXSPV_SPIRV_VAL, or pass --no-validate";
            error!(Io, "spirv-val didn't run: {cause}; {advice}")
        })?;
        if verdict.is_ok() {
            valid.lock().unwrap().insert(key);
        }
        Ok(verdict.err().map(|complaint| Fault::new(Outcome::Invalid, complaint)))
    }
}

fn execute(shader: &Shader, options: &Options, verdict: &mut Verdict) -> Result<()> {
    thread_local! {
        static DEVICE: Cell<Option<Vulkan>> = const { Cell::new(None) };
    }
    let opened = DEVICE.take().map_or_else(Vulkan::new, Ok);
    let mut device = opened.map_err(|failure| error!(Io, "--execute needs Vulkan: {failure}"))?;
    match guarded(|| exec::compare(&mut device, shader, options)) {
        Ok(exec::Verdict::Compared { .. }) => verdict.execution = Some(Execution::Compared),
        Ok(exec::Verdict::NotCompared(reason)) => {
            verdict.execution = Some(Execution::NotCompared(reason));
        }
        Ok(exec::Verdict::Mismatched(how)) => {
            verdict.execution = Some(Execution::Compared);
            verdict.fault = Some(Fault::mismatch(how));
        }
        Err(panic) => verdict.fault = Some(Fault::new(Outcome::Crashed, panic)),
    }
    // A device that failed may be lost, and mustn't take the next shaders with it.
    let is_sound = verdict.fault.as_ref().is_none_or(|fault| fault.cause == DISAGREEMENT);
    DEVICE.set(is_sound.then_some(device));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::generalize;

    #[test]
    fn causes_lose_counts_and_keep_names() {
        assert_eq!(generalize("t12:space3 is not declared"), "t#:space# is not declared");
        assert_eq!(generalize("ID '41[%uv0]' at 0x1f is bad"), "ID '#' at # is bad");
        let named = "[VUID-StandaloneSpirv-None-04633] needs Float64";
        assert_eq!(generalize(named), named);
    }
}
