//! The instructions that WGSL can't express, or not exactly.

use crate::analysis::Facts;
use crate::dxbc::{Access, Group, Instruction, Opcode, sync_flags};
use crate::error::{Result, bail, error};
use crate::interface::{Binding, ComponentType, Dimension};
use crate::reflect::needs::add_warning;
use crate::reflect::{Analyzed, Placement, Reflector};

pub(super) fn check(reflector: &mut Reflector, analyzed: Analyzed) -> Result<()> {
    let (program, analysis) = (analyzed.context.program, analyzed.analysis);
    let (mut fences_alone, mut rounds_level) = (false, false);
    for (index, (statement, &facts)) in program.statements.iter().zip(&analysis.facts).enumerate() {
        if facts.is_dead {
            continue;
        }
        let texture = texture_of(reflector, analyzed, statement);
        check_instruction(statement.opcode)
            .and(texture.map_or(Ok(()), |it| check_texture(statement.opcode, facts, it)))
            .map_err(|error| program.locate(error, index))?;
        fences_alone |=
            statement.opcode == Opcode::Sync && statement.controls() & sync_flags::THREADS == 0;
        rounds_level |= statement.opcode == Opcode::SampleL
            && texture.is_some_and(|(it, _)| it.image.is_some_and(|it| it.depth));
    }
    let is_live = |start: usize| !analysis.facts[start].is_dead;
    if let Some(switch) =
        analysis.constructs.iter().find(|it| it.falls_through && is_live(it.start))
    {
        let error = error!(Unsupported, "naga can't write a case that falls through as WGSL");
        return Err(program.locate(error, switch.start));
    }
    let occurs = |opcode| analysis.counts.repeats(opcode, 1);
    let warnings = [
        (
            analysis.usage.has(Group::Float) || analysis.usage.modifies_moves,
            "WGSL may reorder even precise arithmetic, and need not keep NaN, infinity or -0",
        ),
        (
            fences_alone,
            "WGSL has no fence that doesn't wait: a sync without _t waits where the whole group \
             reaches it, and is left out elsewhere",
        ),
        (rounds_level, "in WGSL, sample_l on a depth texture takes the whole part of its level"),
        (
            occurs(Opcode::AtomicCmpStore) || occurs(Opcode::ImmAtomicCmpExch),
            "in WGSL, an atomic comparison may fail to store although the values are equal",
        ),
    ];
    for (_, warning) in warnings.into_iter().filter(|it| it.0) {
        add_warning(&mut reflector.reflection.warnings, warning);
    }
    Ok(())
}

/// The binding that an instruction samples or asks about, if it has one.
fn texture_of<'a>(
    reflector: &'a Reflector,
    analyzed: Analyzed<'a>,
    statement: &Instruction,
) -> Option<(&'a Binding, Access<'a>)> {
    let (program, opcode) = (analyzed.context.program, statement.opcode);
    if !matches!(opcode.group(), Group::Sample | Group::Gather | Group::Query) {
        return None;
    }
    let access = Access::of(opcode, program.operands(statement));
    let range = analyzed.analysis.ranges.find(program, Some(statement), access.resource)?;
    match reflector.descriptors.ranges[range].placement {
        Placement::Descriptor(binding) => Some((&reflector.reflection.bindings[binding], access)),
        _ => None,
    }
}

fn check_instruction(opcode: Opcode) -> Result<()> {
    use Opcode::*;
    match opcode {
        Lod => bail!(MissingFeature, "WebGPU lacks a query for the level of detail"),
        EvalCentroid | EvalSampleIndex | EvalSnapped => {
            bail!(MissingFeature, "WebGPU lacks the evaluation of inputs at other places")
        }
        AtomicIMin | AtomicIMax | ImmAtomicIMin | ImmAtomicIMax => {
            bail!(Unsupported, "WGSL has no signed atomics on memory of unsigned words")
        }
        _ => Ok(()),
    }
}

fn check_texture(
    opcode: Opcode,
    facts: Facts,
    (binding, access): (&Binding, Access),
) -> Result<()> {
    use Opcode::*;
    let Some(image) = binding.image else { return Ok(()) };
    if opcode.group() == Group::Sample && image.sampled_type != ComponentType::Float {
        bail!(MissingFeature, "WebGPU lacks the sampling of integers");
    }
    if image.depth && matches!(opcode, SampleB | SampleBClS | SampleD | SampleDClS) {
        bail!(MissingFeature, "WebGPU lacks a bias and gradients for depth textures");
    }
    if image.depth && matches!(opcode, Gather4 | Gather4Po | Gather4S | Gather4PoS) {
        bail!(Unsupported, "naga can't read a gather from a depth texture without a comparison");
    }
    let layers = if binding.dimension == Some(Dimension::Texture1dArray) { 0b010 } else { 0b100 };
    let wanted = access.resource.components(facts.live_mask(0));
    if opcode == ResInfo && image.arrayed && wanted & layers != 0 {
        bail!(Unsupported, "naga can't read a query for a texture's layers from SPIR-V");
    }
    Ok(())
}
