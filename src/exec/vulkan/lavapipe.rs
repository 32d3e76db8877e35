//! Two faults of lavapipe 26.2, each seen with a module of one sparse instruction.

use super::Result;
use super::stages::require_that;
use super::support::Support;
use crate::dxbc::{Opcode, OperandKind};
use crate::exec::{Job, Texture};
use crate::interface::{Binding, DescriptorType, Use};

/// Lavapipe reads a null residency table, and crashes, if a sparse instruction reads a `t#` that is
/// not sparse. So it gets a sparse resource with every tile mapped.
pub fn needs_tiles(support: &Support, binding: &Binding) -> bool {
    use DescriptorType::{StorageImage, StorageTexelBuffer};
    support.is_lavapipe()
        && binding.has_use(Use::Feedback)
        && !matches!(binding.descriptor_type(), StorageImage | StorageTexelBuffer)
}

/// Lavapipe's sparse samples with a comparison find no tile mapped, though its gathers do.
pub fn check_comparison(
    support: &Support,
    job: &Job,
    binding: &Binding,
    texture: &Texture,
) -> Result<()> {
    let has_status = |shader: &crate::Shader| {
        let program = shader.program();
        program.instructions().any(|it| {
            matches!(it.opcode(), Opcode::SampleCClS | Opcode::SampleCLzS)
                && program.operands(it)[1].kind != OperandKind::Null
        })
    };
    let is_affected =
        needs_tiles(support, binding) && !texture.unmapped && job.shaders.iter().any(has_status);
    require_that(!is_affected, "a true status for comparing samples")
}
