//! The name by which a host knows a resource: class, space and number.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, error};
use crate::names::named_enum;

named_enum! {
    /// One of the four kinds of slot that a host binds, named by its letter in HLSL.
    RegisterClass {
        0 ConstantBuffer "b",
        1 Sampler "s",
        2 Resource "t",
        3 Uav "u",
    }
}

/// A slot that a host binds. As text it is `t3`, or `t3:space1` outside space 0.
///
/// Parsing also takes `t3, space1`, `cb` for `b`, and capitals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Register {
    pub(crate) class: RegisterClass,
    pub(crate) space: u32,
    pub(crate) index: u32,
}

impl Register {
    /// Register `index` of `class` in `space`. Before Shader Model 5.1 the space is 0.
    pub const fn new(class: RegisterClass, space: u32, index: u32) -> Self {
        Self { class, space, index }
    }

    /// The kind of slot.
    pub fn class(self) -> RegisterClass {
        self.class
    }

    /// The register space.
    pub fn space(self) -> u32 {
        self.space
    }

    /// The number after the class's letter.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many registers this one lies after `first`, if they share class and space.
    #[inline]
    pub(crate) fn offset_from(self, first: Self) -> Option<u32> {
        let related = self.class == first.class && self.space == first.space;
        self.index.checked_sub(first.index).filter(|_| related)
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.name(), self.index)?;
        if self.space != 0 {
            write!(f, ":space{}", self.space)?;
        }
        Ok(())
    }
}

impl FromStr for Register {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let lower = text.trim().to_ascii_lowercase();
        let (name, space) = lower.split_once([':', ',']).unwrap_or((&lower, "0"));
        let name = if name.starts_with("cb") { &name[1..] } else { name };
        let space = space.trim();
        let register = RegisterClass::ALL.iter().find_map(|&class| {
            let index = name.strip_prefix(class.name())?.trim_end().parse().ok()?;
            let space = space.strip_prefix("space").unwrap_or(space).parse().ok()?;
            Some(Self::new(class, space, index))
        });
        register.ok_or_else(|| {
            error!(InvalidOptions, "{text:?} is no register; write b0, s1, t3 or u2:space1")
        })
    }
}
