//! What the chosen physical device has.

use ash::{ext, vk};

use super::Result;
use super::description::describe;
use super::features::{Extensions, Flag, Flags, name_of};
use super::image::FORMATS;
use super::instance::Instance;
use crate::exec::Failure;
use crate::interface::{Device, Feature, Features, Target};

pub struct Support {
    pub physical: vk::PhysicalDevice,
    /// `None` for a device that only compiles.
    pub queue_family: Option<u32>,
    /// The device and its driver.
    pub name: String,
    pub description: Device,
    pub features: Features,
    pub extensions: Extensions,
    pub flags: Flags,
    pub limits: vk::PhysicalDeviceLimits,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    buffer_features: [(vk::Format, vk::FormatFeatureFlags2); FORMATS.len()],
}

impl Support {
    /// Of the device that `DXSPV_DEVICE` names, or else the best.
    pub fn of_chosen_device(instance: &Instance, runs_jobs: bool) -> Result<Self> {
        let candidates = instance.candidates(runs_jobs)?;
        let wanted = std::env::var("DXSPV_DEVICE").unwrap_or_default().to_lowercase();
        let chosen = candidates.iter().find(|(.., name)| name.to_lowercase().contains(&wanted));
        let Some(&(physical, queue_family, ref name)) = chosen else {
            let names: Vec<_> = candidates.iter().map(|(.., name)| name).collect();
            return Err(Failure::Failed(match names.as_slice() {
                [] => "there is no Vulkan 1.3 device".to_owned(),
                _ => format!("DXSPV_DEVICE names none of {names:?}"),
            }));
        };
        let (api, mut flags) = (&instance.api, Flags::default());
        // SAFETY: the device is of this instance, and the chains hold only structures that it knows.
        let (extensions, limits, memory) = unsafe {
            let offers = api.enumerate_device_extension_properties(physical)?;
            let names = offers.iter().filter_map(|offer| offer.extension_name_as_c_str().ok());
            let extensions: Extensions = names.map(name_of).collect();
            let mut features = flags.feature_chain(&extensions);
            api.get_physical_device_features2(physical, &mut features);
            flags.core = features.features;
            let mut properties = flags.property_chain(&extensions);
            api.get_physical_device_properties2(physical, &mut properties);
            let limits = properties.properties.limits;
            (extensions, limits, api.get_physical_device_memory_properties(physical))
        };
        let buffer_features = FORMATS.map(|(format, _)| {
            let mut features = vk::FormatProperties3::default();
            let mut properties = vk::FormatProperties2::default().push_next(&mut features);
            // SAFETY: as above.
            unsafe {
                api.get_physical_device_format_properties2(physical, format, &mut properties)
            };
            (format, features.buffer_features)
        });
        let has = |&feature: &Feature| {
            // Modules for Vulkan 1.0 and 1.1 name a capability that only this extension has.
            let is_layer = matches!(feature, Feature::OutputLayer | Feature::OutputViewportIndex);
            let extension =
                feature.extension(if is_layer { Target::Vulkan1_0 } else { Target::Vulkan1_3 });
            let (Flag::Switch(&mut flag) | Flag::Property(flag)) = flags.flag(feature);
            flag == vk::TRUE && extension.is_none_or(|name| extensions.contains(name))
        };
        let reported: Features = Feature::ALL.iter().copied().filter(has).collect();
        let description = describe(reported.iter(), &flags, &limits);
        let driver = flags.v12_properties.driver_info_as_c_str().unwrap_or_default();
        let name = match driver.to_string_lossy().as_ref() {
            "" => name.clone(),
            driver => format!("{name}, {driver}"),
        };
        Ok(Self {
            physical,
            queue_family,
            name,
            features: description.features(),
            description,
            extensions,
            flags,
            limits,
            memory,
            buffer_features,
        })
    }

    pub fn buffer_features(&self, format: vk::Format) -> vk::FormatFeatureFlags2 {
        let found = self.buffer_features.iter().find(|it| it.0 == format);
        found.map(|it| it.1).unwrap_or_default()
    }

    pub fn is_lavapipe(&self) -> bool {
        self.flags.v12_properties.driver_id == vk::DriverId::MESA_LLVMPIPE
    }

    pub fn has_conservative_rasterization(&self) -> bool {
        self.extensions.contains(&name_of(ext::conservative_rasterization::NAME))
    }

    /// With `maintenance5`, points need no size.
    pub fn has_default_point_size(&self) -> bool {
        self.flags.maintenance5.maintenance5 == vk::TRUE
    }

    pub fn rasterizes_any_stream(&self) -> bool {
        self.flags.streams.transform_feedback_rasterization_stream_select == vk::TRUE
    }

    pub fn has_streams_of_lines_and_triangles(&self) -> bool {
        self.flags.streams.transform_feedback_streams_lines_triangles == vk::TRUE
    }
}
