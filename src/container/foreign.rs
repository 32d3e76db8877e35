//! Names the inputs that people mistake for DXBC shaders.

use super::Container;
use crate::error::{Error, error};

const DXIL: &str = "this is DXIL (Shader Model 6); dxspv reads Shader Model 4.0 to 5.1";
const LLVM_BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";
const HLSL_WORDS: [&str; 16] = [
    "float2",
    "float3",
    "float4",
    "float4x4",
    "half4",
    "uint3",
    "cbuffer",
    "numthreads",
    "Texture2D",
    "SamplerState",
    "RWStructuredBuffer",
    "RWByteAddressBuffer",
    "technique",
    "struct",
    "void",
    "return",
];

/// Explains bytes that don't start with the container's magic.
#[cold]
pub fn identify(bytes: &[u8]) -> Error {
    match *bytes {
        [] => error!(NotDxbc, "the input is empty"),
        [minor @ (0..=4 | 0xff), major @ 1..=3, stage @ (0xfe | 0xff), 0xff, ..] => {
            let stage = if stage == 0xfe { "vs" } else { "ps" };
            error!(
                LegacyBytecode,
                "this is Direct3D 9 bytecode ({stage}_{major}_{minor}, Shader Model 1 to 3); \
                 dxspv reads Shader Model 4.0 to 5.1"
            )
        }
        _ if bytes.starts_with(LLVM_BITCODE_MAGIC) => error!(Dxil, "{DXIL}"),
        _ if looks_like_hlsl(bytes) => error!(
            HlslSource,
            "this is HLSL source; compile it to DXBC first, with fxc or D3DCompile"
        ),
        _ => {
            error!(NotDxbc, "this is no DXBC container: it doesn't start with \"DXBC\"").at_byte(0)
        }
    }
}

fn looks_like_hlsl(bytes: &[u8]) -> bool {
    // Dropping zeros also reads the UTF-16 that Visual Studio saves.
    let start: Vec<u8> = bytes.iter().take(1 << 16).copied().filter(|&byte| byte != 0).collect();
    let is_text = start.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace());
    let mut words = start.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    is_text
        && start.contains(&b'{')
        && start.contains(&b'(')
        && words.any(|word| HLSL_WORDS.iter().any(|known| known.as_bytes() == word))
}

/// Explains a container that has no code chunk.
#[cold]
pub fn identify_codeless(container: &Container) -> Error {
    let has = |tag| container.chunk(tag).is_some();
    if has(b"DXIL") || has(b"ILDB") {
        error!(Dxil, "{DXIL}")
    } else if has(b"LIBF") || has(b"LIBH") {
        error!(NoEntryPoint, "this is a library, which has no entry point; link it first")
    } else if has(b"FX10") {
        error!(NoEntryPoint, "this is a compiled effect; `dxspv extract` finds the shaders in it")
    } else if has(b"RTS0") {
        error!(NoEntryPoint, "this is a root signature, not a shader; see `dxspv rootsig`")
    } else {
        error!(NoEntryPoint, "the container has no code chunk (SHDR or SHEX)")
    }
}
