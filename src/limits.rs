//! Every limit on shaders and texts, with its source. A count is checked before it sizes an allocation.

use crate::error::{Error, Result, error};

/// Bytes in a container. Ours: debug chunks take a few megabytes at most.
pub const CONTAINER_BYTES: u32 = 64 << 20;
/// Chunks in a container. Ours: compilers write about ten.
pub const CHUNKS: u32 = 256;
/// Words in a program. Ours: over 40 for each of 200,000 instructions.
pub const PROGRAM_WORDS: u32 = 8 << 20;
/// Instructions and declarations in a program. Ours.
pub const STATEMENTS: u32 = 1 << 19;
/// The same once a driver has inlined every call and every instance of a phase. Ours.
pub const INLINED_STATEMENTS: u32 = 1 << 20;
/// Direct3D 11's temporary register count.
pub const TEMPS: u32 = 4096;
/// Vectors in one `x#`. Direct3D 11 has 4,096 for all temps together; fxc emits more.
pub const INDEXABLE_TEMP_VECTORS: u32 = 1 << 16;
/// The `x#` arrays. In Direct3D 11 each takes at least one of the temps.
pub const INDEXABLE_TEMPS: u32 = 4096;
/// Direct3D 11's flow-control depth is 64, and drivers take more. SPIR-V's limit is 1,023.
pub const NESTING: usize = 255;
/// Calls within calls. Direct3D 11 has 32.
pub const CALL_DEPTH: u32 = 255;
/// Direct3D 11's input, output and patch constant register count.
pub const IO_REGISTERS: u32 = 32;
/// Direct3D 11's clip and cull distances together.
pub const CLIP_AND_CULL_DISTANCES: u32 = 8;
/// Direct3D 11's constant buffer size.
pub const CONSTANT_BUFFER_VECTORS: u32 = 4096;
/// Direct3D 11's constant buffer slots.
pub const CONSTANT_BUFFER_SLOTS: u32 = 14;
/// Direct3D 11's shader resource slots.
pub const RESOURCE_SLOTS: u32 = 128;
/// Direct3D 11's sampler slots.
pub const SAMPLER_SLOTS: u32 = 16;
/// Direct3D 11's interface slots.
pub const INTERFACE_SLOTS: u32 = 253;
/// Direct3D 11's geometry shader streams.
pub const STREAMS: u32 = 4;
/// Direct3D 11's geometry shader instances.
pub const GS_INSTANCES: u32 = 32;
/// Direct3D 11's geometry shader output vertices.
pub const GS_OUTPUT_VERTICES: u32 = 1024;
/// Direct3D 11's components of all those vertices together, and the least that Vulkan promises.
pub const GS_OUTPUT_COMPONENTS: u32 = 1024;
/// Direct3D 11's control points in a patch.
pub const CONTROL_POINTS: u32 = 32;
/// A fork or join instance writes at least one of the 128 patch constant components.
pub const PHASE_INSTANCES: u32 = 128;
/// Phases of a hull shader. Ours: twice its patch constant components.
pub const PHASES: u32 = 256;
/// Direct3D 11's threads in a group.
pub const GROUP_THREADS: u32 = 1024;
/// The `g#` arrays. In Direct3D 11 each takes at least one of 8,192 words.
pub const SHARED_MEMORIES: u32 = 8192;
/// Bytes in all `g#` together. Direct3D 11 has 32 KiB; the device's limit is the host's to check.
pub const SHARED_MEMORY_BYTES: u32 = 1 << 20;
/// Direct3D 11's structure stride is 2,048 bytes, but Direct3D 12 drivers take more.
pub const STRUCTURE_STRIDE: u32 = 1 << 20;
/// The number that names a range, a label or a function table. Ours: tables are indexed by it.
pub const IDENTIFIER: u32 = 0xffff;
/// Structures within structures in a constant buffer. Ours: they are read by recursion.
pub const STRUCTURE_DEPTH: u32 = 32;
/// Memory for the layouts of constant buffers, besides [`LAYOUT_EXPANSION`] times the size of their
/// chunk. Ours: each use of a structure is a copy of its members.
pub const LAYOUT_BYTES: usize = 4 << 20;
/// Ours: with no structure used twice, layouts take at most about ten times their chunk.
pub const LAYOUT_EXPANSION: usize = 16;
/// Ranges declared in one shader. Ours: SPIR-V lists them all in one instruction.
pub const RESOURCES: usize = 8192;
/// Kinds of resource that class instances index, by dimension, type and stride. Ours.
pub const RESOURCE_TABLES: u32 = 64;
/// SPIR-V's limit on the cases of one `OpSwitch`.
pub const SWITCH_CASES: usize = 16383;
/// Indices within indices. Direct3D allows one level, and fxc emits two. Ours: it bounds recursion.
pub const RELATIVE_DEPTH: u32 = 4;
/// Elements in one signature: 128 components for each of four streams, and the special registers.
pub const SIGNATURE_ELEMENTS: u32 = 1024;
/// Bytes in a semantic or resource name, with its final zero. Ours: many elements may share one string.
pub const NAME_BYTES: usize = 1024;
/// SPIR-V's limit on the ids of a module.
pub const SPIRV_IDS: u32 = 4_194_303;
/// Global variables. SPIR-V has 65,535 words for them, the entry point's name and its header.
pub const SPIRV_VARIABLES: u32 = 65_000;
/// Words in a module's functions. Ours: a 32-bit host has little room for more.
pub const SPIRV_CODE_WORDS: u32 = 16 << 20;

/// Characters in a listing. Ours: over 300 for each of 200,000 instructions.
pub const LISTING_CHARACTERS: usize = 64 << 20;
/// Warnings that one listing gets; the rest are counted. Ours.
pub const LISTING_WARNINGS: usize = 100;
/// Characters in an options file, or in the text or HLSL file of a root signature. Ours.
pub const TEXT_CHARACTERS: usize = 4 << 20;
/// Characters in the names and strings that a root signature's macros expand to. Ours.
pub const MACRO_EXPANSION: usize = 1 << 20;
/// Macros within macros. Ours: it bounds recursion.
pub const MACRO_DEPTH: usize = 64;
/// Parameters, ranges and static samplers together. Direct3D 12 has 64 parameters and 2,032
/// samplers. Tables may share their ranges, so a chunk's size doesn't bound them.
pub const ROOT_ENTRIES: usize = 8192;

/// Returns `value` if it is at most `limit`.
#[inline(always)]
pub fn at_most(value: u32, limit: u32, what: &str) -> Result<u32> {
    #[cold]
    fn exceeded(value: u32, limit: u32, what: &str) -> Error {
        error!(LimitExceeded, "{what} is {value}, but the limit is {limit}")
    }
    if value > limit { Err(exceeded(value, limit, what)) } else { Ok(value) }
}
