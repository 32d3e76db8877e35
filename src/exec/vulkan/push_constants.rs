//! The `vkCmdPushConstants` calls that the embedding guide describes.

use ash::vk;

use super::Result;
use super::indirect::Tables;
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
    1 + (byte_offset / 4 + byte_offset % 4) % 7
}

/// All that is pushed, in whole vectors from byte 0. The gaps have words that show if they are read.
pub fn pushed_words(job: &Job, modules: &[Module], tables: &Tables) -> Vec<u32> {
    let mut all = Vec::new();
    for part in modules.iter().flat_map(|module| module.reflection.push_constants()) {
        let (start, length) = (part.offset() as usize / 4, part.size().div_ceil(4) as usize);
        all.resize(all.len().max((start + length).next_multiple_of(4)), UNWRITTEN);
        let words: &[u32] = match part.source() {
            PushConstantSource::ConstantBuffer(register) => {
                job.buffer(register).map_or(&[], |buffer| &buffer.words)
            }
            PushConstantSource::DescriptorOffset if part.size() == 2 => {
                let shift = part.offset() % 4 * 8;
                &[all[start] & !(0xffff << shift) | descriptor_offset(part.offset()) << shift]
            }
            PushConstantSource::DescriptorOffset => &[descriptor_offset(part.offset())],
            PushConstantSource::Address(_) => {
                tables.pushed_addresses.get(&part.offset()).unwrap_or(&[0; 2])
            }
            PushConstantSource::RasterizerSamples => &[job.draw.targets.samples],
            PushConstantSource::HostValue | PushConstantSource::HeapSize => {
                job.host_values.get(start..).unwrap_or_default()
            }
        };
        for (at, word) in all[start..][..length].iter_mut().enumerate() {
            *word = words.get(at).copied().unwrap_or(0);
        }
    }
    all
}

/// The whole block first, with none of its values, and then the words of each part.
pub fn pushes(
    pushed: &[u32],
    modules: &[Module],
    block: Option<PushConstantBlock>,
    support: &Support,
) -> Result<Vec<Push>> {
    let Some(block) = block else { return Ok(Vec::new()) };
    let fits = block.offset() + block.size() <= support.limits.max_push_constants_size;
    require_that(fits, "room for so many push constants")?;
    let push = |offset, words: &[u32]| {
        let bytes = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        Push { stages: vk::ShaderStageFlags::from_raw(block.stage_flags()), offset, bytes }
    };
    let mut pushes = vec![push(block.offset(), &vec![UNWRITTEN; block.size() as usize / 4])];
    for part in modules.iter().flat_map(|module| module.reflection.push_constants()) {
        let words = &pushed[part.offset() as usize / 4..][..part.size().div_ceil(4) as usize];
        pushes.push(push(part.offset() & !3, words));
    }
    Ok(pushes)
}
