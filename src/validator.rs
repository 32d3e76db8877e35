//! Runs the `spirv-val` program.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use crate::interface::Target;

/// Validates a module with the `spirv-val` on `PATH`, or the one that `DXSPV_SPIRV_VAL` names.
///
/// The outer error is a validator that didn't run. The inner one is its complaint.
pub fn validate(words: &[u32], target: Target) -> io::Result<Result<(), String>> {
    let program = std::env::var_os("DXSPV_SPIRV_VAL").unwrap_or_else(|| "spirv-val".into());
    let mut child = Command::new(program)
        .args(["--target-env", target.name(), "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let written = child.stdin.take().map_or(Ok(()), |mut input| input.write_all(&bytes));
    let output = child.wait_with_output()?;
    if output.status.success() {
        return written.map(Ok);
    }
    if output.status.code().is_none() {
        return Ok(Err(format!("spirv-val ended with {}", output.status)));
    }
    Ok(Err(String::from_utf8_lossy(&output.stderr).trim().to_owned()))
}
