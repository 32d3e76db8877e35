//! Logical devices: one for each distinct [`Request`], of which the latest are kept.

use std::cell::Cell;
use std::ffi::CString;
use std::sync::Arc;

use ash::{ext, vk};

use super::Result;
use super::instance::Instance;
use super::pipeline::Pipelines;
use super::request::Request;
use super::support::Support;

/// A GPU's driver takes a tenth of a second to create one, and allows a process only a few dozen.
const KEPT_DEVICES: usize = 8;

pub struct Gpu {
    pub instance: Arc<Instance>,
    pub support: Arc<Support>,
    pub enabled: Request,
    pub device: ash::Device,
    pub transform_feedback: ext::transform_feedback::Device,
    /// Null on a device that only compiles.
    pub queue: vk::Queue,
    pub queue_family: u32,
    /// It may still be running a job, so none of its objects may be destroyed.
    pub is_lost: Cell<bool>,
}

impl Gpu {
    fn create(instance: &Arc<Instance>, support: &Arc<Support>, request: &Request) -> Result<Self> {
        let mut flags = request.flags(support);
        Self::with_features(instance, support, request, flags.feature_chain(&request.extensions))
    }

    pub fn with_features(
        instance: &Arc<Instance>,
        support: &Arc<Support>,
        request: &Request,
        mut features: vk::PhysicalDeviceFeatures2,
    ) -> Result<Self> {
        let names: Vec<_> = request.extensions.iter().flat_map(|it| CString::new(&**it)).collect();
        let names: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        let family = support.queue_family;
        let queue = vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0]);
        let queue = family.map(|family| queue.queue_family_index(family));
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(queue.as_slice())
            .enabled_extension_names(&names)
            .push_next(&mut features);
        // SAFETY: the structures live through the call, and ask only for what the device has.
        let created = unsafe { instance.api.create_device(support.physical, &info, None) };
        let device = created.or_else(|error| instance.take_complaints().and(Err(error.into())))?;
        Ok(Self {
            instance: instance.clone(),
            support: support.clone(),
            enabled: request.clone(),
            transform_feedback: ext::transform_feedback::Device::new(&instance.api, &device),
            // SAFETY: the device was created with this queue.
            queue: family.map(|it| unsafe { device.get_device_queue(it, 0) }).unwrap_or_default(),
            queue_family: family.unwrap_or_default(),
            is_lost: Cell::new(false),
            device,
        })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if self.is_lost.get() {
            return std::mem::forget(self.instance.clone());
        }
        // SAFETY: every job has been waited for, and has destroyed its objects.
        unsafe { self.device.destroy_device(None) };
    }
}

pub struct Device {
    pub gpu: Gpu,
    pub pipelines: Pipelines,
}

impl Drop for Device {
    fn drop(&mut self) {
        self.pipelines.clear(&self.gpu);
    }
}

pub struct Devices {
    pub instance: Arc<Instance>,
    pub support: Arc<Support>,
    /// The one that was used last is last.
    kept: Vec<Device>,
    pub created: usize,
}

impl Devices {
    pub fn open(validate: bool) -> Result<Self> {
        let instance = Arc::new(Instance::new(validate)?);
        let support = Arc::new(Support::of_chosen_device(&instance, true)?);
        // What the layer says of its own settings concerns no job.
        let _ = instance.take_complaints();
        Ok(Self { instance, support, kept: Vec::new(), created: 0 })
    }

    pub fn is_lost(&self) -> bool {
        self.kept.last().is_some_and(|device| device.gpu.is_lost.get())
    }

    pub fn get(&mut self, request: &Request) -> Result<&mut Device> {
        let device = match self.kept.iter().position(|it| it.gpu.enabled == *request) {
            Some(index) => self.kept.remove(index),
            None => Device { gpu: self.create(request)?, pipelines: Pipelines::default() },
        };
        let last = self.kept.len();
        self.kept.push(device);
        Ok(&mut self.kept[last])
    }

    fn create(&mut self, request: &Request) -> Result<Gpu> {
        if self.kept.len() == KEPT_DEVICES {
            self.kept.remove(0);
        }
        self.created += 1;
        Gpu::create(&self.instance, &self.support, request).or_else(|_| {
            // Other threads may have used up the devices that the driver allows.
            self.kept.clear();
            Gpu::create(&self.instance, &self.support, request)
        })
    }
}
