//! What hosts see: the words in which they describe a device, and what they learn of a module.
//!
//! It imports no other folder, so that each of them can use it.

mod binding;
mod class_linkage;
mod commuting;
mod constant_buffer;
mod device;
mod device_limits;
mod driver;
mod enums;
mod features;
mod image;
mod name;
mod needed_limits;
mod push_constants;
mod reflection;
mod register;
mod signature;
mod statistic;
mod varying;

pub use binding::{AddressPlace, Binding, BindingSource, DescriptorType, Indirection, Use, Uses};
pub use class_linkage::{Class, ClassLinkage, ClassVariable, Interface};
pub use commuting::CommutingWrite;
pub use constant_buffer::{
    BASE_TYPES, ConstantBuffer, ConstantBufferKind, INTERFACE_POINTER, Member, MemberClass,
    VECTOR_BYTES,
};
pub use device::Device;
#[cfg(feature = "json")]
pub use device::{MOLTENVK_ID, NO_INDEPENDENCE, RADV_ID};
pub use device_limits::Limit;
pub use driver::Driver;
pub(crate) use driver::Promise;
pub use enums::{
    ComponentType, Dimension, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive,
    Topology,
};
pub use features::{Feature, Features, Target};
pub use image::{ImageDim, ImageFormat, ImageType};
pub use name::Name;
pub use push_constants::{PushConstantBlock, PushConstantRange, PushConstantSource};
pub use reflection::{Reflection, StageInfo};
pub use register::{Register, RegisterClass};
pub use signature::{NO_REGISTER, SignatureElement};
pub use statistic::Statistic;
pub use varying::{BuiltIn, Capture, Varying, special_register};

/// Declares methods that return a copy of the field of the same name.
macro_rules! getters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $type {
            self.$name
        }
    )*};
}
use getters;
