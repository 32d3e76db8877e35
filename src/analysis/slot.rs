//! One numbering for the registers that hold values from one instruction to the next: their
//! *slots*. The `o#` come first, then the special outputs, the patch constants and the temps.

use super::Phase;
use crate::dxbc::{Operand, OperandKind};
use crate::interface::special_register::{COVERAGE, DEPTH, STENCIL_REF};

/// A hull shader's patch constants. Everything before them is an output.
pub const PATCH_CONSTANTS: usize = 36;
pub const TEMPS: usize = 68;
/// Most shaders have no more slots than this.
pub const USUAL: usize = 96;

/// The slot of `o0` in a phase.
#[inline]
pub fn outputs(phase: Phase) -> usize {
    if phase == Phase::PatchConstant { PATCH_CONSTANTS } else { 0 }
}

/// The slot of a temp or an output, without regard to a relative index.
#[inline]
pub fn of(operand: &Operand, phase: Phase) -> Option<usize> {
    use OperandKind::*;
    let index = operand.number() as usize;
    match operand.kind {
        Temp => Some(TEMPS.wrapping_add(index)),
        Output => Some(outputs(phase).wrapping_add(index)),
        Depth | DepthGreaterEqual | DepthLessEqual => Some(DEPTH),
        OutputCoverage => Some(COVERAGE),
        StencilRef => Some(STENCIL_REF),
        _ => None,
    }
}
