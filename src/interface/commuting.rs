//! Which UAVs a shader changes in a way whose order doesn't matter.

use super::{Reflection, Register};

/// The one way in which a shader changes a UAV, where any order of such changes leaves the same
/// content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CommutingWrite {
    /// `atomic_iadd`.
    Add,
    /// `atomic_and`.
    And,
    /// `atomic_or`.
    Or,
    /// `atomic_xor`.
    Xor,
    /// `atomic_imin`.
    SignedMin,
    /// `atomic_imax`.
    SignedMax,
    /// `atomic_umin`.
    UnsignedMin,
    /// `atomic_umax`.
    UnsignedMax,
    /// Stores of these bits, in every component.
    Store(u32),
}

impl CommutingWrite {
    /// The name in JSON, such as `"unsigned_min"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::And => "and",
            Self::Or => "or",
            Self::Xor => "xor",
            Self::SignedMin => "signed_min",
            Self::SignedMax => "signed_max",
            Self::UnsignedMin => "unsigned_min",
            Self::UnsignedMax => "unsigned_max",
            Self::Store(_) => "store",
        }
    }
}

impl Reflection {
    /// How the shader changes a UAV, if it does so in one commuting way and never looks at the
    /// content. A range goes by its first register, and a UAV's counter doesn't count.
    ///
    /// Two draws or dispatches with equal answers need no barrier between them for that memory,
    /// if their views also have the same format.
    ///
    /// ```
    /// use dxspv::{CommutingWrite, Options};
    ///
    /// let dxbc = dxspv::assemble(
    ///     "cs_5_0\n dcl_uav_raw u0\n dcl_thread_group 8, 1, 1\n atomic_or u0, l(0), l(4)\n ret",
    /// )?;
    /// let reflection = dxspv::reflect(&dxbc, &Options::new())?;
    /// assert_eq!(reflection.commuting_write("u0".parse()?), Some(CommutingWrite::Or));
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    pub fn commuting_write(&self, uav: Register) -> Option<CommutingWrite> {
        self.commuting_writes.iter().find(|it| it.0 == uav).map(|it| it.1)
    }
}
