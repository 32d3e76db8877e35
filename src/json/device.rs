//! Reads what `vulkaninfo --json` writes.
//!
//! A feature's structure depends on the versions of the tool and the device, but its name doesn't.
//! So every structure is read alike.

use serde::de::{self, Deserialize, Deserializer};
use serde_json::Value;

use crate::error::{Error, Result, error};
use crate::interface::{Device, MOLTENVK_ID, NO_INDEPENDENCE, RADV_ID};
use crate::limits::TEXT_CHARACTERS;
use crate::text::decode_within;

const WHAT: &str = "a device's description";

impl Device {
    /// Reads what `vulkaninfo --json` writes: a string, or bytes in UTF-8 or UTF-16.
    ///
    /// # Errors
    ///
    /// [`Syntax`](crate::ErrorKind::Syntax) if the text is anything else.
    pub fn from_vulkaninfo(text: impl AsRef<[u8]>) -> Result<Self, Error> {
        // Most often it is the tool's plain report, or the empty file that `--json > FILE` leaves.
        let content = decode_within(text.as_ref(), TEXT_CHARACTERS, WHAT)?;
        if !content.trim_start().starts_with(['{', '/']) {
            return Err(something_else());
        }
        read(&super::parse(text.as_ref(), WHAT, u32::MAX)?)
    }
}

fn something_else() -> Error {
    error!(Syntax, "this describes no Vulkan device; `vulkaninfo --json -o FILE` writes what does")
}

/// The options file's `device`: a built-in name, or vulkaninfo's object.
pub struct Described(pub Device);

impl<'de> Deserialize<'de> for Described {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let device = match Value::deserialize(deserializer)? {
            Value::String(name) => name.parse(),
            file => read(&file),
        };
        device.map(Self).map_err(de::Error::custom)
    }
}

/// The keys are in small letters by now.
fn read(file: &Value) -> Result<Device> {
    let all = &file["capabilities"]["device"];
    let general = &all["properties"]["vkphysicaldeviceproperties"];
    let version = general["apiversion"].as_u64().and_then(|it| u32::try_from(it).ok());
    let mut device = Device::new(version.ok_or_else(something_else)?);
    let extensions = &all["extensions"];
    for (name, _) in members(extensions) {
        device = device.with_feature(name);
    }
    let structures = members(&all["features"]).chain(members(&all["properties"]));
    let structures = structures.map(|(_, structure)| structure).chain([&general["limits"]]);
    for (name, value) in structures.flat_map(members) {
        for (index, element) in value.as_array().into_iter().flatten().enumerate() {
            device = with_member(device, &format!("{name}[{index}]"), element);
        }
        device = with_member(device, name, value);
    }
    // Reflection must name no extension that the device lacks.
    for feature in device.features().iter() {
        let extension = feature.extension(device.target());
        if extension.is_some_and(|name| extensions.get(name.to_ascii_lowercase()).is_none()) {
            device = device.with_property(feature.name(), 0);
        }
    }
    Ok(device)
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn with_member(device: Device, name: &str, value: &Value) -> Device {
    let number = match value {
        Value::Bool(flag) => Some(i64::from(*flag)),
        Value::String(word) if word.ends_with("DRIVER_ID_MESA_RADV") => Some(RADV_ID),
        Value::String(word) if word.ends_with("DRIVER_ID_MOLTENVK") => Some(MOLTENVK_ID),
        Value::String(word) if word.ends_with("INDEPENDENCE_NONE") => Some(NO_INDEPENDENCE),
        _ => value.as_i64(),
    };
    match number {
        Some(number) => device.with_property(name, number),
        None => device,
    }
}
