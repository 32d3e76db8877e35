//! The drivers that are known to do more than Vulkan promises.

use crate::names::named_enum;

named_enum! {
    /// A Vulkan driver. A module for a known one leaves out the guards that the driver makes idle,
    /// and so may give wrong values on another.
    Driver "driver" as Display {
        0 Unknown "unknown",
        1 Radv "radv",
    }
}
