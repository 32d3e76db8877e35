//! Refuses a module that passes a limit of the described device.

use crate::error::{Result, bail};
use crate::interface::{Limit, Reflection};
use crate::options::Options;

#[inline(never)]
pub(super) fn check(reflection: &Reflection, options: &Options) -> Result<()> {
    let (mut passed, mut advice) = (Vec::new(), "");
    reflection.for_each_limit(|limit, need| {
        if let Some(value) = options.limit(limit).filter(|&value| !limit.allows(need, value)) {
            passed.push(format!("{limit} of {need}, but the device has {value}"));
            if limit == Limit::MaxBoundDescriptorSets {
                advice = "; binding rules or a root signature can choose lower sets";
            }
        }
    });
    if !passed.is_empty() {
        bail!(LimitExceeded, "the shader needs {}{advice}", passed.join(", and "));
    }
    Ok(())
}
