//! Reads an options file of which flags replace some keys.

use dxspv::Options;
use dxspv::unstable::parse_json;
use serde_json::{Map, Value};

use super::error::Result;

/// Applies a file over `base`, as if it had none of the keys `replaced`. Applying the flags later
/// would not do: the file's root signature would still place the registers that another lacks.
pub fn options_without_keys(base: Options, file: &[u8], replaced: &[&str]) -> Result<Options> {
    // This finds any mistake at its place, and any version that is too new.
    let whole = base.clone().with_json(file)?;
    let mut keys: Map<String, Value> = parse_json(file, "an options file", u32::MAX)?;
    if !replaced.iter().any(|&key| keys.contains_key(key)) {
        return Ok(whole);
    }
    keys.retain(|key, _| !replaced.contains(&&**key));
    base.with_json(Value::Object(keys).to_string())
}
