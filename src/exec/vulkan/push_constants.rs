//! The `vkCmdPushConstants` calls that the embedding guide describes.

use ash::vk;

use super::Result;
use super::stages::{Module, require_that};
use super::support::Support;
use crate::exec::{Job, UNWRITTEN};
use crate::interface::{PushConstantBlock, PushConstantSource};

pub struct Push {
    pub stages: vk::ShaderStageFlags,
    pub offset: u32,
    pub bytes: Vec<u8>,
}

/// What is pushed as the descriptor offset at a byte offset. It is not 0, and differs from its
/// neighbours, so that a module that reads the wrong one shows.
pub fn descriptor_offset(byte_offset: u32) -> u32 {
    1 + byte_offset / 4 % 7
}

/// The whole block first, with words that show if a module reads a gap, and then each part.
pub fn pushes(
    job: &Job,
    modules: &[Module],
    block: Option<PushConstantBlock>,
    support: &Support,
) -> Result<Vec<Push>> {
    let Some(block) = block else { return Ok(Vec::new()) };
    let fits = block.offset() + block.size() <= support.limits.max_push_constants_size;
    require_that(fits, "room for so many push constants")?;
    let push = |offset, size: u32, words: &[u32], padding| {
        let words = words.iter().copied().chain(std::iter::repeat(padding));
        let bytes = words.flat_map(u32::to_ne_bytes).take(size as usize).collect();
        Push { stages: vk::ShaderStageFlags::from_raw(block.stage_flags()), offset, bytes }
    };
    let mut pushes = vec![push(block.offset(), block.size(), &[], UNWRITTEN)];
    for part in modules.iter().flat_map(|module| module.reflection.push_constants()) {
        let words: &[u32] = match part.source() {
            PushConstantSource::ConstantBuffer(register) => {
                job.buffer(register).map_or(&[], |buffer| &buffer.words)
            }
            PushConstantSource::DescriptorOffset => &[descriptor_offset(part.offset())],
            PushConstantSource::RasterizerSamples => &[job.draw.targets.samples],
            PushConstantSource::HostValue => {
                job.host_values.get(part.offset() as usize / 4..).unwrap_or_default()
            }
        };
        pushes.push(push(part.offset(), part.size(), words, 0));
    }
    Ok(pushes)
}
