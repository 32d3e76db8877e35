//! Reads an options file of which a flag replaces a part.

use dxspv::Options;
use dxspv::unstable::parse_json;
use serde_json::{Map, Value};

use super::error::Result;

/// The options of a file, as if it had no `root_signature`. Putting another signature's rules
/// first would not do: these would still place the registers that the other lacks.
pub fn options_without_root_signature(file: &[u8]) -> Result<Options> {
    // This finds any mistake at its place, and any version that is too new.
    let whole = Options::from_json(file)?;
    let mut keys: Map<String, Value> = parse_json(file, "an options file", u32::MAX)?;
    match keys.remove("root_signature") {
        Some(_) => Options::from_json(Value::Object(keys).to_string()),
        None => Ok(whole),
    }
}
