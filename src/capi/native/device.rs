//! `dxspv_device`.

use std::ffi::{c_char, c_void};

use super::{Status, array, create, required, run, text};
use crate::Device;

/// A device with this apiVersion, no features, no known limits and an unknown driver.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_device_create(api_version: u32, device: *mut *mut Device) -> Status {
    create(device, || Ok(Device::new(api_version)))
}

/// A built-in device: "radv", "moltenvk" or "webgpu".
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_device_named(name: *const c_char, device: *mut *mut Device) -> Status {
    create(device, || Ok(text(name, "name")?.to_string_lossy().parse()?))
}

/// Reads the bytes of a file from `vulkaninfo --json`.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_device_parse(
    json: *const c_void,
    size: usize,
    device: *mut *mut Device,
) -> Status {
    create(device, || {
        let bytes = required((!json.is_null()).then(|| array(json.cast::<u8>(), size)), "json")?;
        Ok(Device::from_vulkaninfo(bytes)?)
    })
}

#[unsafe(no_mangle)]
extern "C" fn dxspv_device_destroy(device: Option<Box<Device>>) {
    drop(device);
}

/// Sets a feature, property or limit by its name in Vulkan, such as "shaderFloat16", "driverID" or
/// "maxComputeWorkGroupSize[0]". An extension takes 1. A name that dxspv has no use for is no error.
#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_device_set(
    device: Option<&mut Device>,
    name: *const c_char,
    value: i64,
) -> Status {
    run(|| {
        let (device, name) = (required(device, "device")?, text(name, "name")?.to_string_lossy());
        *device = std::mem::replace(device, Device::new(0)).with_property(&name, value);
        Ok(())
    })
}
