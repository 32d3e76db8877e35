//! What differs for a device that translates modules again, to Metal or to WGSL.

mod locations;
mod webgpu_code;
mod webgpu_interface;

use super::{Analyzed, Reflector};
use crate::error::{Result, bail};
use crate::interface::{Driver, Reflection, TessDomain, TessPrimitive};

impl Reflector {
    #[cold]
    pub(super) fn adapt_to_translator(&mut self, analyzed: Analyzed) -> Result<()> {
        if analyzed.context.options.driver == Driver::WebGpu {
            webgpu_interface::adapt(&mut self.reflection, analyzed)?;
            webgpu_code::check(self, analyzed)?;
        } else {
            check_for_metal(&self.reflection)?;
        }
        locations::give_each_one_type(&mut self.reflection, analyzed);
        Ok(())
    }
}

/// MoltenVK reports these in `VK_KHR_portability_subset`.
fn check_for_metal(reflection: &Reflection) -> Result<()> {
    if reflection.info.tess_domain == Some(TessDomain::Isoline) {
        bail!(MissingFeature, "Metal lacks the tessellation of isolines");
    }
    if reflection.info.tess_primitive == Some(TessPrimitive::Point) {
        bail!(MissingFeature, "Metal lacks tessellation into points");
    }
    Ok(())
}
