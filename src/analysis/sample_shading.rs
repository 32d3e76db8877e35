//! Forced sample shading: a pixel shader is taken as if it declared its inputs `sample`.

use super::{Analysis, Context};
use crate::components::set_bits;
use crate::dxbc::{Interpolation, OperandKind, SystemValue};

impl Analysis {
    #[cold]
    pub(super) fn force_sample_shading(&mut self, context: Context) {
        // Such a shader would count each sample as a pixel, or see only its own sample covered.
        if self.usage.writes_uavs || self.io.has(OperandKind::InputCoverage) {
            return;
        }
        let inputs = &mut self.io.inputs;
        for register in set_bits(inputs.present & !context.options.flat_inputs) {
            // Shaders find their pixel in other images by the position, so it stays the centre's.
            // Distances are built-ins, which the stage before would have to write otherwise.
            let is_rasterizers = inputs.system_values[register].iter().any(|value| {
                use SystemValue::*;
                matches!(value, Some(Position | ClipDistance | CullDistance))
            });
            if inputs.used[register] == 0 || is_rasterizers {
                continue;
            }
            use Interpolation::*;
            inputs.interpolation[register] = Some(match inputs.interpolation[register] {
                Some(Constant) => continue,
                None | Some(Linear | LinearCentroid | LinearSample) => LinearSample,
                Some(_) => NoPerspectiveSample,
            });
            self.io.runs_per_sample = true;
        }
    }
}
