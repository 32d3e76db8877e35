//! Runs jobs on a Vulkan 1.3 device, binding everything from [`crate::Reflection`] as a host would.
//!
//! Every image stays in the general layout, and a full barrier follows every command.

#![allow(unsafe_code)]

mod descriptors;
mod device;
mod draw;
mod features;
mod helpers;
mod image;
mod lavapipe;
mod objects;
mod pipeline;
mod recording;
mod stages;

use std::time::Duration;

use ash::vk;

use super::{Failure, Job, Outcome};
use crate::options::Features;
use crate::reflect::DescriptorType;
use device::Gpu;
use pipeline::Pipelines;
use recording::Recording;

type Result<T> = std::result::Result<T, Failure>;

impl From<vk::Result> for Failure {
    fn from(result: vk::Result) -> Self {
        Self::Failed(format!("Vulkan reports {result:?}"))
    }
}

/// One device, for any number of jobs. `DXSPV_DEVICE` picks it by a part of its name; otherwise a
/// real GPU comes first.
pub struct Vulkan {
    gpu: Gpu,
    pipelines: Pipelines,
}

impl Vulkan {
    /// Validates if the layer is installed.
    pub fn new() -> Result<Self> {
        Self::open(true)
    }

    /// Fails without the validation layer, unless `DXSPV_VALIDATION=0` turns that off.
    pub fn validating() -> Result<Self> {
        let vulkan = Self::new()?;
        if !vulkan.is_validating() && !device::validation_is_turned_off() {
            let advice = "tools/test installs it, and DXSPV_VALIDATION=0 does without";
            return Err(Failure::Failed(format!("the validation layer is missing; {advice}")));
        }
        Ok(vulkan)
    }

    pub fn without_validation() -> Result<Self> {
        Self::open(false)
    }

    fn open(validate: bool) -> Result<Self> {
        Ok(Self { gpu: Gpu::open(validate)?, pipelines: Pipelines::default() })
    }

    /// The device and its driver.
    pub fn name(&self) -> &str {
        &self.gpu.name
    }

    pub fn features(&self) -> Features {
        self.gpu.support.features
    }

    pub fn is_validating(&self) -> bool {
        self.gpu.instance.is_validating()
    }

    /// Translates and runs a job. Any message of the validation layer fails it.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        job.check()?;
        if self.gpu.is_lost.get() {
            *self = Self::open(self.is_validating())?;
        }
        self.pipelines.trim(&self.gpu);
        let outcome = Recording::begin(&self.gpu, &mut self.pipelines).and_then(|it| it.run(job));
        self.gpu.instance.take_complaints().and(outcome)
    }

    /// The time that the driver takes to create a module and a compute pipeline from `words`.
    /// A binding is (set, binding, type, count), and the entry point is `main`.
    pub fn time_compute_pipeline(
        &mut self,
        words: &[u32],
        bindings: &[(u32, u32, DescriptorType, u32)],
    ) -> Result<Duration> {
        pipeline::time_compute(&self.gpu, words, bindings)
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        self.pipelines.clear(&self.gpu);
    }
}
