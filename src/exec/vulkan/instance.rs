//! Loads Vulkan, lists its devices, and collects what the validation layer says.

use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};

use ash::{ext, vk};

use super::Result;
use crate::exec::Failure;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// The layer would fall silent about a rule after ten messages, so that the eleventh job passes.
/// And it would read and write a file in the user's cache with each device.
const TURNED_OFF: [&CStr; 2] = [c"enable_message_limit", c"check_shaders_caching"];

/// Layer 1.4.341 adds up the ends of all captured outputs, where the rule takes each buffer's last.
/// The runner checks this limit itself.
const MISJUDGED_RULE: &CStr = c"VUID-RuntimeSpirv-XfbBuffer-06309";

type Candidate = (vk::PhysicalDevice, Option<u32>, String);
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
    let (rule, message, complaints) = unsafe {
        (
            (*data).message_id_name_as_c_str(),
            (*data).message_as_c_str(),
            &*complaints.cast::<Complaints>(),
        )
    };
    if rule == Some(MISJUDGED_RULE) {
        return vk::FALSE;
    }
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
    pub fn new(validate: bool) -> Result<Self> {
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
            let settings = TURNED_OFF.map(|name| vk::LayerSettingEXT {
                value_count: 1,
                p_values: std::ptr::from_ref(&vk::FALSE).cast(),
                ..vk::LayerSettingEXT::default()
                    .layer_name(VALIDATION_LAYER)
                    .setting_name(name)
                    .ty(vk::LayerSettingTypeEXT::BOOL32)
            });
            let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
            let mut info = vk::InstanceCreateInfo::default().application_info(&application);
            if validate {
                info = info
                    .enabled_layer_names(&layers)
                    .enabled_extension_names(&extensions)
                    .push_next(&mut settings);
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

    /// The devices that can run jobs or at least compile, each with its queue family, the best first.
    pub fn candidates(&self, runs_jobs: bool) -> Result<Vec<Candidate>> {
        let mut found = Vec::new();
        // SAFETY: the instance is alive, and the devices are its own.
        unsafe {
            for device in self.api.enumerate_physical_devices()? {
                let properties = self.api.get_physical_device_properties(device);
                let families = self.api.get_physical_device_queue_family_properties(device);
                let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
                let family = families.iter().position(|it| it.queue_flags.contains(needed));
                if properties.api_version < vk::API_VERSION_1_3 || runs_jobs && family.is_none() {
                    continue;
                }
                let family = family.map(|index| index as u32);
                let rank = match properties.device_type {
                    vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                    vk::PhysicalDeviceType::CPU => 2,
                    _ => 1,
                };
                let name = properties.device_name_as_c_str().unwrap_or_default();
                found.push((rank, (device, family, name.to_string_lossy().into_owned())));
            }
        }
        found.sort_by_key(|&(rank, _)| rank);
        Ok(found.into_iter().map(|(_, candidate)| candidate).collect())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: its only other children are devices, and each keeps it alive.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.api.destroy_instance(None);
        }
    }
}
