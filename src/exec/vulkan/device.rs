//! Loads Vulkan, picks a device, and collects what the validation layer says.

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::{ext, vk};

use super::Result;
use super::features::{self, Support};
use crate::exec::Failure;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

type Complaints = Mutex<Vec<String>>;

pub fn validation_is_turned_off() -> bool {
    std::env::var_os("DXSPV_VALIDATION").is_some_and(|value| value == "0")
}

unsafe extern "system" fn collect_complaint(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    complaints: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the user pointer is the box in `Instance`, which
    // outlives the messenger.
    let (message, complaints) =
        unsafe { ((*data).message_as_c_str(), &*complaints.cast::<Complaints>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    complaints.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    // This keeps an invalid call from the driver, which might crash on it.
    (severity == vk::DebugUtilsMessageSeverityFlagsEXT::ERROR).into()
}

pub struct Instance {
    pub api: ash::Instance,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    complaints: Box<Complaints>,
}

impl Instance {
    fn new(validate: bool) -> Result<Self> {
        // SAFETY: the loader is the system's. It is never unloaded, since driver threads may
        // outlive the instance.
        let entry = unsafe { ash::Entry::load() }
            .map_err(|error| Failure::Failed(format!("there is no Vulkan loader ({error})")))?;
        std::mem::forget(entry.clone());
        // SAFETY: the structures and what they point to live through each call.
        unsafe {
            let layers = entry.enumerate_instance_layer_properties()?;
            let validate = validate
                && !validation_is_turned_off()
                && layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let (layers, extensions) =
                ([VALIDATION_LAYER.as_ptr()], [ext::debug_utils::NAME.as_ptr()]);
            let mut info = vk::InstanceCreateInfo::default().application_info(&application);
            if validate {
                info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
            }
            let api = entry.create_instance(&info, None).map_err(|error| {
                Failure::Failed(format!("there is no Vulkan driver or layer to load ({error:?})"))
            })?;
            let mut instance = Self { api, messenger: None, complaints: Box::default() };
            if validate {
                use vk::DebugUtilsMessageSeverityFlagsEXT as Severity;
                let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                    .message_severity(Severity::WARNING | Severity::ERROR)
                    .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
                    .pfn_user_callback(Some(collect_complaint))
                    .user_data((&raw const *instance.complaints).cast_mut().cast());
                let utils = ext::debug_utils::Instance::new(&entry, &instance.api);
                let messenger = utils.create_debug_utils_messenger(&info, None)?;
                instance.messenger = Some((utils, messenger));
            }
            Ok(instance)
        }
    }

    pub fn is_validating(&self) -> bool {
        self.messenger.is_some()
    }

    /// Fails with the first message that the validation layer has given since the last call.
    pub fn take_complaints(&self) -> Result<()> {
        let mut complaints = self.complaints.lock().unwrap_or_else(PoisonError::into_inner);
        let first = complaints.drain(..).next();
        first.map_or(Ok(()), |message| Err(Failure::Failed(format!("validation: {message}"))))
    }

    /// The devices that can run jobs, each with its queue family, the best first.
    fn candidates(&self) -> Result<Vec<(vk::PhysicalDevice, u32, String)>> {
        let mut found = Vec::new();
        // SAFETY: the instance is alive, and the devices are its own.
        unsafe {
            for device in self.api.enumerate_physical_devices()? {
                let properties = self.api.get_physical_device_properties(device);
                let families = self.api.get_physical_device_queue_family_properties(device);
                let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
                let family = families.iter().position(|it| it.queue_flags.contains(needed));
                let Some(family) = family.filter(|_| properties.api_version >= vk::API_VERSION_1_3)
                else {
                    continue;
                };
                let rank = match properties.device_type {
                    vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                    vk::PhysicalDeviceType::CPU => 2,
                    _ => 1,
                };
                let name = properties.device_name_as_c_str().unwrap_or_default();
                found.push((rank, (device, family as u32, name.to_string_lossy().into_owned())));
            }
        }
        found.sort_by_key(|&(rank, _)| rank);
        Ok(found.into_iter().map(|(_, candidate)| candidate).collect())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: `Gpu` has destroyed the device, the only other child.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.api.destroy_instance(None);
        }
    }
}

pub struct Gpu {
    pub instance: std::mem::ManuallyDrop<Instance>,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub transform_feedback: ext::transform_feedback::Device,
    pub queue: vk::Queue,
    pub queue_family: u32,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub name: String,
    pub support: Support,
    /// It may still be running a job, so none of its objects may be destroyed.
    pub is_lost: Cell<bool>,
}

impl Gpu {
    pub fn open(validate: bool) -> Result<Self> {
        let instance = Instance::new(validate)?;
        let candidates = instance.candidates()?;
        let wanted = std::env::var("DXSPV_DEVICE").unwrap_or_default().to_lowercase();
        let chosen = candidates.iter().find(|(.., name)| name.to_lowercase().contains(&wanted));
        let Some(&(physical, queue_family, ref name)) = chosen else {
            let names: Vec<_> = candidates.iter().map(|(.., name)| name).collect();
            return Err(Failure::Failed(match names.as_slice() {
                [] => "there is no Vulkan 1.3 device".to_owned(),
                _ => format!("DXSPV_DEVICE names none of {names:?}"),
            }));
        };
        let (device, support) = features::create_device(&instance.api, physical, queue_family)?;
        // SAFETY: the device has this queue, and both handles are of this instance.
        let (queue, memory) = unsafe {
            let memory = instance.api.get_physical_device_memory_properties(physical);
            (device.get_device_queue(queue_family, 0), memory)
        };
        // What the layer says of its own settings concerns no job.
        let _ = instance.take_complaints();
        Ok(Self {
            transform_feedback: ext::transform_feedback::Device::new(&instance.api, &device),
            instance: std::mem::ManuallyDrop::new(instance),
            name: format!("{name}, {}", support.driver),
            is_lost: Cell::new(false),
            physical,
            device,
            queue,
            queue_family,
            memory,
            support,
        })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        if !self.is_lost.get() {
            // SAFETY: every job has been waited for, and has destroyed its objects.
            unsafe {
                self.device.destroy_device(None);
                std::mem::ManuallyDrop::drop(&mut self.instance);
            }
        }
    }
}
