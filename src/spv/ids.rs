//! A type for each kind of id, so that one can't stand in for another.

use std::num::NonZeroU32;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($number:ty),)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name($number);

        impl From<NonZeroU32> for $name {
            fn from(number: NonZeroU32) -> Self {
                Self(number.into())
            }
        }

        /// An id that no module has, so a validator finds it if it is ever written.
        impl Default for $name {
            fn default() -> Self {
                NonZeroU32::MAX.into()
            }
        }

        impl Id for $name {
            fn number(self) -> u32 {
                self.0.into()
            }
        }
    )*};
}

/// Any kind of id.
pub trait Id: Copy + From<NonZeroU32> {
    fn number(self) -> u32;
}

ids! {
    /// A constant, or the result of an instruction.
    ValueId(u32),
    /// A block.
    LabelId(NonZeroU32),
    VariableId(NonZeroU32),
    FunctionId(NonZeroU32),
    TypeId(NonZeroU32),
}

impl ValueId {
    /// The id whose [`Id::number`] this was.
    pub fn unpacked(number: u32) -> Self {
        Self(number)
    }
}

impl VariableId {
    pub fn pointer(self) -> ValueId {
        ValueId(self.0.get())
    }
}
