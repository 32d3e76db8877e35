//! Runs jobs on a Vulkan 1.3 device, binding everything from [`crate::Reflection`] as a host would.
//!
//! Every image stays in the general layout, and a full barrier follows every command.

#![allow(unsafe_code)]

mod compiler;
mod description;
mod descriptors;
mod device;
mod draw;
mod features;
mod helpers;
mod image;
mod indirect;
mod instance;
mod lavapipe;
mod layout;
mod objects;
mod pipeline;
mod push_constants;
mod recording;
mod request;
mod stages;
mod support;

use ash::vk;

use super::{Failure, Job, Outcome};
use crate::interface::{Feature, Features};
pub use compiler::{Compiler, Statistics};
use device::{Device, Devices};
use recording::Recording;
pub use request::Needs;
use request::Request;
use stages::Module;

type Result<T> = std::result::Result<T, Failure>;

impl From<vk::Result> for Failure {
    fn from(result: vk::Result) -> Self {
        Self::Failed(format!("Vulkan reports {result:?}"))
    }
}

/// One physical device, for any number of jobs. `DXSPV_DEVICE` picks it by a part of its name; otherwise a
/// real GPU comes first.
pub struct Vulkan {
    devices: Devices,
    is_described: bool,
}

impl Vulkan {
    /// Validates if the layer is installed.
    pub fn new() -> Result<Self> {
        Self::open(true)
    }

    /// Fails without the validation layer, unless `DXSPV_VALIDATION=0` turns that off.
    pub fn validating() -> Result<Self> {
        let vulkan = Self::new()?;
        if !vulkan.is_validating() && !instance::validation_is_turned_off() {
            let advice = "tools/test installs it, and DXSPV_VALIDATION=0 does without";
            return Err(Failure::Failed(format!("the validation layer is missing; {advice}")));
        }
        Ok(vulkan)
    }

    pub fn without_validation() -> Result<Self> {
        Self::open(false)
    }

    fn open(validate: bool) -> Result<Self> {
        let is_described = std::env::var_os("DXSPV_DESCRIBED").is_some_and(|value| value == "1");
        Ok(Self { devices: Devices::open(validate)?, is_described })
    }

    /// Translates every job as a host would that has described this device: with its later
    /// features, its limits and its driver. `DXSPV_DESCRIBED=1` does the same.
    #[must_use]
    pub fn described(self) -> Self {
        Self { is_described: true, ..self }
    }

    /// Whether minimum precision may be 16 bits, though a job's options don't ask for that.
    pub(super) fn adds_halves(&self) -> bool {
        self.is_described && self.features().contains(Feature::Float16)
    }

    /// The device and its driver.
    pub fn name(&self) -> &str {
        &self.devices.support.name
    }

    pub fn features(&self) -> Features {
        self.devices.support.features
    }

    /// The device, for [`crate::Options::with_device`].
    pub fn device(&self) -> &crate::Device {
        &self.devices.support.description
    }

    pub fn is_validating(&self) -> bool {
        self.devices.instance.is_validating()
    }

    /// How many logical devices the jobs so far have taken.
    pub fn devices_created(&self) -> usize {
        self.devices.created
    }

    /// Translates and runs a job. Any message of the validation layer fails it.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        self.run_with(job, |_| {})
    }

    /// Runs a job as a host would that takes other needs than reflection gives. An invalid call
    /// reaches the driver unless the validation layer is on.
    pub fn run_with(&mut self, job: &Job, change: impl FnOnce(&mut Needs)) -> Result<Outcome> {
        let passes = self.translate(job)?;
        let mut needs = Needs::of(passes.iter().flatten());
        change(&mut needs);
        self.execute(job, passes, &needs)
    }

    /// Runs a job with `words` in place of its last shader's module. They must have that module's
    /// interface, and need no other features.
    pub fn run_module(&mut self, job: &Job, words: Vec<u32>) -> Result<Outcome> {
        let mut passes = self.translate(job)?;
        for module in passes.iter_mut().filter_map(|modules| modules.last_mut()) {
            module.words.clone_from(&words);
        }
        let needs = Needs::of(passes.iter().flatten());
        self.execute(job, passes, &needs)
    }

    /// Runs a job with each module as `rewrite` leaves it, under the same terms. The device has
    /// `more` features than reflection lists.
    pub fn run_rewritten(
        &mut self,
        job: &Job,
        more: Features,
        rewrite: impl Fn(&[u32], &crate::Reflection) -> Result<Vec<u32>>,
    ) -> Result<Outcome> {
        let mut passes = self.translate(job)?;
        for module in passes.iter_mut().flatten() {
            module.words = rewrite(&module.words, &module.reflection)?;
            module.reflection.features.unite(more);
        }
        let needs = Needs::of(passes.iter().flatten());
        self.execute(job, passes, &needs)
    }

    fn translate(&self, job: &Job) -> Result<Vec<Vec<Module>>> {
        job.check()?;
        stages::translate(job, &self.devices.support, self.is_described)
    }

    fn execute(&mut self, job: &Job, passes: Vec<Vec<Module>>, needs: &Needs) -> Result<Outcome> {
        if self.devices.is_lost() {
            self.devices = Devices::open(self.is_validating())?;
        }
        let mut outcome = Outcome::new();
        for modules in passes {
            let request = Request::for_job(job, &modules, needs, &self.devices.support)?;
            let Device { gpu, pipelines } = self.devices.get(&request)?;
            pipelines.trim(gpu);
            let part = Recording::begin(gpu, pipelines)
                .and_then(|recording| recording.run(job, modules, needs.push_constants));
            outcome.extend(gpu.instance.take_complaints().and(part)?);
        }
        Ok(outcome)
    }

    /// What reflection lists for the job on this device.
    pub fn needs(&self, job: &Job) -> Result<Needs> {
        Ok(Needs::of(self.translate(job)?.iter().flatten()))
    }
}
