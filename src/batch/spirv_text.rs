//! Prints modules.

use rspirv::binary::Disassemble;

/// The disassembly of a module, or why it has none.
pub fn spirv_text(words: &[u32]) -> Result<String, String> {
    let module = rspirv::dr::load_words(words)
        .map_err(|reason| format!("the module cannot be printed: {reason}"))?;
    Ok(module.disassemble() + "\n")
}
