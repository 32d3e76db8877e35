//! Asks a driver what it makes of a module. Nothing runs, so a device without queues will do.

mod interface;
mod library;

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::Arc;
use std::time::Duration;

use ash::{ext, khr, vk};

use super::Result;
use super::device::Gpu;
use super::features::name_of;
use super::instance::Instance;
use super::layout::{Layout, create_layout};
use super::objects::Objects;
use super::pipeline::stage_flag;
use super::request::Request;
use super::stages::require_that;
use super::support::Support;
use crate::exec::Failure;
use crate::interface::{PushConstantBlock, Stage};
use interface::Interface;

/// A driver's whole numbers for one module, by its own names, such as `Instructions`.
pub type Statistics = BTreeMap<String, u64>;

/// Compiles each module alone, on a device with all its features, in a layout that is read from the
/// module. `DXSPV_DEVICE` picks the device. An invalid module may crash its driver.
pub struct Compiler {
    gpu: Gpu,
    has_libraries: bool,
    executables: Option<khr::pipeline_executable_properties::Device>,
}

impl Compiler {
    /// With `validate`, any message of the validation layer fails a call, if that is installed.
    pub fn open(validate: bool) -> Result<Self> {
        let instance = Arc::new(Instance::new(validate)?);
        let support = Arc::new(Support::of_chosen_device(&instance, false)?);
        let mut request = Request::everything(&support);
        let mut enable = |extension| {
            let is_offered = support.extensions.contains(&name_of(extension));
            request.extensions.extend(is_offered.then(|| name_of(extension)));
            is_offered
        };
        let has_libraries =
            enable(khr::pipeline_library::NAME) && enable(ext::graphics_pipeline_library::NAME);
        let has_statistics = enable(khr::pipeline_executable_properties::NAME);

        // A device with one of these extensions has its feature.
        let mut libraries = vk::PhysicalDeviceGraphicsPipelineLibraryFeaturesEXT::default()
            .graphics_pipeline_library(true);
        let mut statistics = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let mut flags = support.flags;
        let mut features = flags.feature_chain(&request.extensions);
        if has_libraries {
            features = features.push_next(&mut libraries);
        }
        if has_statistics {
            features = features.push_next(&mut statistics);
        }
        // What the layer says of its own settings concerns no module.
        let _ = instance.take_complaints();
        let gpu = Gpu::with_features(&instance, &support, &request, features)?;
        let executables = has_statistics
            .then(|| khr::pipeline_executable_properties::Device::new(&instance.api, &gpu.device));
        Ok(Self { gpu, has_libraries, executables })
    }

    /// The device and its driver.
    pub fn name(&self) -> &str {
        &self.gpu.support.name
    }

    pub fn features(&self) -> crate::Features {
        self.gpu.support.features
    }

    pub fn has_statistics(&self) -> bool {
        self.executables.is_some()
    }

    /// Skips a stage that can't be compiled alone, and a driver that reports nothing.
    pub fn statistics(&self, words: &[u32]) -> Result<Statistics> {
        let Some(api) = &self.executables else {
            let extension = name_of(khr::pipeline_executable_properties::NAME);
            return Err(Failure::Skipped(format!("the device lacks {extension}")));
        };
        let flags = vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        self.compile(words, flags, Duration::default, |pipeline, _| {
            let executable = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline);
            // SAFETY: the pipeline was created for this, and its one stage is its first executable.
            let found = unsafe { api.get_pipeline_executable_statistics(&executable)? };
            let whole = |it: &vk::PipelineExecutableStatisticKHR| {
                if it.format != vk::PipelineExecutableStatisticFormatKHR::UINT64 {
                    return None;
                }
                // SAFETY: the format says which field holds the value.
                let value = unsafe { it.value.u64 };
                Some((name_of(it.name_as_c_str().ok()?), value))
            };
            Ok(found.iter().filter_map(whole).collect())
        })
    }

    /// How far `clock` goes on while the driver creates the module and its pipeline.
    pub fn time(&self, words: &[u32], clock: impl Fn() -> Duration) -> Result<Duration> {
        self.compile(words, vk::PipelineCreateFlags::empty(), clock, |_, time| Ok(time))
    }

    /// Lends the pipeline, and the time that it took, to `read`.
    fn compile<T>(
        &self,
        words: &[u32],
        flags: vk::PipelineCreateFlags,
        clock: impl Fn() -> Duration,
        read: impl FnOnce(vk::Pipeline, Duration) -> Result<T>,
    ) -> Result<T> {
        let (gpu, interface) = (&self.gpu, Interface::read(words)?);
        require_that(
            interface.stage == Stage::Compute || self.has_libraries,
            "pipeline libraries",
        )?;
        let name = CString::new(interface.entry_point.as_str()).unwrap_or_default();
        let mut objects = Objects::default();
        let result =
            create_layout(gpu, &self.layout(&interface), &mut objects).and_then(|layouts| {
                // An empty cache keeps the driver from using the one that it has in memory.
                // SAFETY: here and below, the structures and what they point to live through the call.
                let cache = unsafe { gpu.device.create_pipeline_cache(&Default::default(), None)? };
                objects.own(cache);
                let (code, start) = (vk::ShaderModuleCreateInfo::default().code(words), clock());
                let module = objects.own(unsafe { gpu.device.create_shader_module(&code, None)? });
                let stage = vk::PipelineShaderStageCreateInfo::default()
                    .stage(stage_flag(interface.stage))
                    .module(module)
                    .name(&name);
                let pipeline = if interface.stage == Stage::Compute {
                    let info = vk::ComputePipelineCreateInfo::default().flags(flags);
                    let info = [info.stage(stage).layout(layouts.0)];
                    unsafe { gpu.device.create_compute_pipelines(cache, &info, None) }
                        .map_err(|(_, error)| error)?[0]
                } else {
                    library::create(gpu, &interface, stage, layouts.0, flags, cache)?
                };
                read(objects.own(pipeline), clock().saturating_sub(start))
            });
        objects.destroy(gpu);
        gpu.instance.take_complaints().and(result)
    }

    fn layout(&self, interface: &Interface) -> Layout {
        let stages = vk::ShaderStageFlags::ALL;
        let bindings = interface.bindings.iter();
        let bindings = bindings.map(|(&(set, at), &(kind, count))| (set, at, kind, count, stages));
        let all_bytes = (stages.as_raw(), 0, self.gpu.support.limits.max_push_constants_size);
        let pushed = interface.has_push_constants.then_some(all_bytes);
        Layout {
            bindings: bindings.collect(),
            push_constants: PushConstantBlock::around(pushed.into_iter()),
        }
    }
}
