//! What the driver pays: creating compute pipelines from our modules and from the peer's.

use std::time::Duration;

use dxspv::unstable::exec::Vulkan;
use dxspv::unstable::{ParsedModule, Vkd3dClient, validate};
use dxspv::{DescriptorType, Options, Stage, Target};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, Op, StorageClass};

use crate::Result;
use crate::corpus::Sample;

const PASSES: usize = 3;

/// A set, a binding, its type and its count.
type Slot = (u32, u32, DescriptorType, u32);

pub fn report(samples: &[Sample], peer: &Vkd3dClient) -> Result<()> {
    let mut vulkan = Vulkan::without_validation()?;
    let options = Options::new().with_features(vulkan.features());
    let mut times = Vec::new();
    for sample in samples {
        let Ok(ours) = dxspv::translate(&sample.dxbc, &options) else { continue };
        let words =
            |bytes: &[u8]| bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect();
        let theirs: Vec<u32> = peer.compile(&sample.dxbc, words).unwrap_or_default();
        // An invalid module may crash the driver.
        if ours.reflection().stage() != Stage::Compute
            || validate(&theirs, Target::Vulkan1_0)?.is_err()
        {
            continue;
        }
        let modules = [&theirs[..], ours.words()];
        let [Some(their_slots), Some(our_slots)] = modules.map(slots) else { continue };
        let mut best = [Duration::MAX; 2];
        for _ in 0..PASSES {
            for (side, slots) in [&their_slots, &our_slots].into_iter().enumerate() {
                best[side] = best[side].min(vulkan.time_compute_pipeline(modules[side], slots)?);
            }
        }
        times.push(best.map(|time| time.as_secs_f64() * 1e3));
    }
    let [theirs, ours] = [0, 1].map(|side| times.iter().map(|it| it[side]).sum::<f64>());
    let geomean =
        (times.iter().map(|it| (it[1] / it[0]).ln()).sum::<f64>() / times.len() as f64).exp();
    println!(
        "{} compute pipelines: {theirs:.0} ms from the peer's modules, {ours:.0} ms from ours",
        times.len()
    );
    println!(
        "our time over theirs: {:.2} in total, {geomean:.2} as a geometric mean",
        ours / theirs
    );
    Ok(())
}

/// The descriptors that a module declares, unless it has arrays of them.
fn slots(words: &[u32]) -> Option<Vec<Slot>> {
    let module = ParsedModule::parse(words).ok()?;
    let placed = module.instructions.iter().filter_map(|variable| {
        let number = |decoration| {
            decorated(&module, variable, decoration)?.get(2).map(Operand::unwrap_literal_bit32)
        };
        Some((variable, number(Decoration::DescriptorSet)?, number(Decoration::Binding)?))
    });
    placed
        .map(|(variable, set, binding)| {
            Some((set, binding, descriptor_type(&module, variable)?, 1))
        })
        .collect()
}

fn decorated<'a>(
    module: &'a ParsedModule,
    target: &Instruction,
    decoration: Decoration,
) -> Option<&'a [Operand]> {
    let start = [Operand::IdRef(target.result_id?), Operand::Decoration(decoration)];
    module
        .instructions
        .iter()
        .map(|it| &it.operands[..])
        .find(|operands| operands.starts_with(&start))
}

fn descriptor_type(module: &ParsedModule, variable: &Instruction) -> Option<DescriptorType> {
    let definition = |id| module.instructions.iter().find(|it| it.result_id == id);
    let pointer = definition(variable.result_type)?;
    let ty = definition(pointer.operands[1].id_ref_any())?;
    Some(match ty.class.opcode {
        Op::TypeSampler => DescriptorType::Sampler,
        Op::TypeStruct => {
            let is_storage = pointer.operands[0].unwrap_storage_class()
                == StorageClass::StorageBuffer
                || decorated(module, ty, Decoration::BufferBlock).is_some();
            if is_storage { DescriptorType::StorageBuffer } else { DescriptorType::UniformBuffer }
        }
        Op::TypeImage => match (ty.operands[1].unwrap_dim(), ty.operands[5].unwrap_literal_bit32())
        {
            (Dim::DimBuffer, 2) => DescriptorType::StorageTexelBuffer,
            (Dim::DimBuffer, _) => DescriptorType::UniformTexelBuffer,
            (_, 2) => DescriptorType::StorageImage,
            _ => DescriptorType::SampledImage,
        },
        _ => return None,
    })
}
