//! The verdict on shaders: do they translate, are the modules valid, and what does a driver find.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, PoisonError};

use dxspv::unstable::pack::Digest;
use dxspv::unstable::{Complaint, Validator};
use dxspv::{Error, Shader, Target, Translation};
use rayon::prelude::*;

use super::driver::{Driver, Findings};
use super::fault::Fault;
use super::sample::Sample;
use crate::batch::error::{Result, error};
use crate::batch::formats::baseline::Outcome;
use crate::batch::panics::with_translator;
use crate::batch::set_subject;

#[derive(Default)]
pub struct Verdict {
    /// With its hash.
    pub module: Option<(Translation, Digest)>,
    /// By Direct3D's numbers.
    pub opcodes: BTreeSet<u16>,
    pub findings: Findings,
}

impl From<Fault> for Verdict {
    fn from(fault: Fault) -> Self {
        Self { findings: Findings { fault: Some(fault), ..Findings::default() }, ..Self::default() }
    }
}

pub struct Judge {
    validator: Option<Validator>,
    driver: Option<Driver>,
    /// The modules that passed already.
    valid: Mutex<HashSet<(Digest, Target)>>,
}

impl Judge {
    pub fn new(validator: Option<Validator>, driver: Option<Driver>) -> Self {
        Self { validator, driver, valid: Mutex::default() }
    }

    /// An error is a tool that doesn't run.
    pub fn judge(&self, samples: &[&Sample]) -> Result<Vec<Verdict>> {
        let mut verdicts: Vec<_> = samples.iter().map(|sample| translate(sample)).collect();
        if let Some(validator) = &self.validator {
            self.validate(validator, samples, &mut verdicts)?;
        }
        if let Some(driver) = &self.driver {
            let pairs = verdicts.par_iter_mut().zip(samples).with_max_len(1);
            // What a driver does with an invalid module says nothing more.
            pairs.filter(|(verdict, _)| verdict.findings.fault.is_none()).try_for_each(
                |(verdict, sample)| driver.examine(sample).map(|found| verdict.findings = found),
            )?;
        }
        Ok(verdicts)
    }

    fn validate(
        &self,
        validator: &Validator,
        samples: &[&Sample],
        verdicts: &mut [Verdict],
    ) -> Result<()> {
        let valid = || self.valid.lock().unwrap_or_else(PoisonError::into_inner);
        let mut unknown = BTreeMap::<Target, BTreeMap<Digest, &[u32]>>::new();
        for (verdict, sample) in verdicts.iter().zip(samples) {
            let target = sample.options.target();
            if let Some((module, hash)) = &verdict.module
                && !valid().contains(&(*hash, target))
            {
                unknown.entry(target).or_default().insert(*hash, module.words());
            }
        }
        let mut complaints = HashMap::new();
        for (target, modules) in unknown {
            let words = Vec::from_iter(modules.values().copied());
            let found = validator.validate_all(&words, target).map_err(no_validator)?;
            for (hash, result) in modules.into_keys().zip(found) {
                match result {
                    Ok(()) => drop(valid().insert((hash, target))),
                    Err(complaint) => drop(complaints.insert((hash, target), complaint)),
                }
            }
        }
        for (verdict, sample) in verdicts.iter_mut().zip(samples) {
            let key = verdict.module.as_ref().map(|(_, hash)| (*hash, sample.options.target()));
            if let Some(complaint) = key.and_then(|key| complaints.get(&key)) {
                verdict.findings.fault = Some(match complaint {
                    Complaint::Invalid(text) => Fault::new(Outcome::Invalid, text.clone()),
                    Complaint::TimedOut(_) => {
                        Fault::verbatim(Outcome::Timeout, complaint.to_string())
                    }
                });
            }
        }
        Ok(())
    }
}

pub fn no_validator(obstacle: std::io::Error) -> Error {
    error!(Io, "{obstacle}; --no-validate does without")
}

fn translate(Sample { place, container, options, .. }: &Sample) -> Verdict {
    set_subject(place.clone());
    let translated = with_translator(|translator| {
        let shader = Shader::decode(container, options)?;
        let statements = shader.program().declarations().chain(shader.program().instructions());
        let opcodes = statements.map(|one| one.opcode() as u16).collect();
        Ok((translator.translate(container, options)?, opcodes))
    });
    match translated {
        Err(panic) => Fault::new(Outcome::Crashed, panic).into(),
        Ok(Err(error)) => Fault::refusal(&error).into(),
        Ok(Ok((module, opcodes))) => {
            let hash = Digest::of(&module.to_bytes());
            Verdict { module: Some((module, hash)), opcodes, findings: Findings::default() }
        }
    }
}
