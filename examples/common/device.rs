//! Creates a Vulkan 1.3 device with the features that reflection lists, and no others.
//!
//! The `unsafe` blocks are sound because nothing is destroyed before the end of the process.

use std::ffi::{CStr, CString, c_void};
use std::sync::Mutex;

use ash::{ext, vk};
use dxspv::{Feature, Reflection};

use crate::gpu::Result;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

type Errors = Mutex<Vec<String>>;

pub struct Device {
    pub api: ash::Device,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub queue_family: u32,
    errors: &'static Errors,
}

unsafe extern "system" fn keep_error(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    errors: *mut c_void,
) -> vk::Bool32 {
    let (data, errors) = unsafe { (&*data, &*errors.cast::<Errors>()) };
    let message = unsafe { data.message_as_c_str() }.unwrap_or_default();
    errors.lock().unwrap().push(message.to_string_lossy().into_owned());
    // This keeps the invalid call from the driver.
    vk::TRUE
}

/// If the validation layer is installed, its errors go to `errors`.
fn create_instance(errors: &'static Errors) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    unsafe {
        let entry = Box::leak(Box::new(ash::Entry::load()?));
        let layers = entry.enumerate_instance_layer_properties()?;
        if !layers.iter().any(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)) {
            return Ok(entry.create_instance(&info, None)?);
        }
        let (layers, extensions) = ([VALIDATION_LAYER.as_ptr()], [ext::debug_utils::NAME.as_ptr()]);
        let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        let instance = entry.create_instance(&info, None)?;
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(keep_error))
            .user_data(std::ptr::from_ref(errors).cast_mut().cast());
        ext::debug_utils::Instance::new(entry, &instance)
            .create_debug_utils_messenger(&info, None)?;
        Ok(instance)
    }
}

impl Device {
    pub fn for_shaders(shaders: &[Reflection]) -> Result<Self> {
        let needs = |feature| shaders.iter().any(|shader| shader.features().contains(feature));
        let mut v11 = vk::PhysicalDeviceVulkan11Features::default()
            .shader_draw_parameters(needs(Feature::DrawParameters));
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(needs(Feature::BufferDeviceAddress))
            .runtime_descriptor_array(needs(Feature::RuntimeDescriptorArray))
            // A runtime that has heaps leaves gaps in them.
            .descriptor_binding_partially_bound(needs(Feature::RuntimeDescriptorArray));
        let core = vk::PhysicalDeviceFeatures::default()
            .shader_storage_buffer_array_dynamic_indexing(needs(
                Feature::StorageBufferArrayDynamicIndexing,
            ))
            .shader_storage_image_array_dynamic_indexing(needs(
                Feature::StorageImageArrayDynamicIndexing,
            ));
        let names = shaders.iter().flat_map(Reflection::extensions).flat_map(CString::new);
        let names: std::collections::BTreeSet<_> = names.collect();
        let extensions: Vec<_> = names.iter().map(|name| name.as_ptr()).collect();
        // The runtime's own commands need these.
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true);

        let errors = Box::leak(Box::default());
        let instance = create_instance(errors)?;
        unsafe {
            let physical = *instance.enumerate_physical_devices()?.first().ok_or("no device")?;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let draws =
                |it: &vk::QueueFamilyProperties| it.queue_flags.contains(vk::QueueFlags::GRAPHICS);
            let queue_family = families.iter().position(draws).ok_or("no graphics queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(queue_family)
                .queue_priorities(&[1.0])];
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .enabled_features(&core)
                .push_next(&mut v11)
                .push_next(&mut v12)
                .push_next(&mut v13);
            let api = instance.create_device(physical, &info, None)?;
            let memory = instance.get_physical_device_memory_properties(physical);
            Ok(Self { api, memory, queue_family, errors })
        }
    }

    /// Fails with the validation layer's first error.
    pub fn check(&self) -> Result<()> {
        self.errors.lock().unwrap().first().map_or(Ok(()), |error| Err(error.as_str().into()))
    }
}
