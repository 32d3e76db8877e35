//! Which of the host's overrides a module reads, and where their values are.

use super::{Analyzed, Reflector};
use crate::error::Result;
use crate::interface::{BuiltIn, PushConstantSource, Stage, Varying};
use crate::options::Overrides;

impl Varying {
    pub(super) fn is_tess_factor(&self) -> bool {
        matches!(self.built_in, Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner))
    }
}

impl Reflector {
    #[cold]
    pub(super) fn add_override_values(
        &mut self,
        analyzed: Analyzed,
        overrides: &Overrides,
    ) -> Result<()> {
        let writes_factors = analyzed.context.stage == Stage::Hull
            && self.reflection.outputs().iter().any(Varying::is_tess_factor);
        let cap = overrides.max_tess_factor.filter(|_| writes_factors);
        let reads_positions = analyzed.analysis.usage.reads_rasterizer_positions;
        let positions = overrides.sample_positions.filter(|_| reads_positions);
        for value in positions.into_iter().flatten().chain(cap) {
            self.add_value(value, PushConstantSource::HostValue)?;
        }
        self.sort_push_constants();
        Ok(())
    }
}
