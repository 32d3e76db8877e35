//! Enumerations whose values have names, in listings, options and JSON.

use crate::error::{Result, error};

/// An enumeration that can be read from text.
pub trait Names: Copy + 'static {
    /// What messages call it.
    const WHAT: &str;
    /// What all names start with in listings. It may be left out, and JSON does.
    const PREFIX: &str = "";
    const VALUES: &[Self];

    fn full_name(self) -> &'static str;

    fn short_name(self) -> &'static str {
        self.full_name().trim_start_matches(Self::PREFIX)
    }

    fn find(text: &str) -> Option<Self> {
        let is_it = |value: &Self| {
            [value.short_name(), value.full_name()].iter().any(|it| it.eq_ignore_ascii_case(text))
        };
        Self::VALUES.iter().copied().find(is_it)
    }

    fn from_name(text: &str) -> Result<Self> {
        Self::find(text).ok_or_else(|| {
            let names: Vec<_> = Self::VALUES.iter().map(|value| value.short_name()).collect();
            error!(
                InvalidOptions,
                "unknown {} {text:?}; choose from {}",
                Self::WHAT,
                names.join(", ")
            )
        })
    }
}

/// Declares an enumeration with a number and a name for each value. After its own name may come
/// the [`Names::WHAT`], the [`Names::PREFIX`], and `as Display` for `Display` and `FromStr`.
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident $($what:literal $(less $prefix:literal)?)? $(as $display:ident)? {
        $($number:literal $variant:ident $text:literal,)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant = $number,)*
        }

        #[allow(dead_code, reason = "not every enumeration is both listed and decoded")]
        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            #[inline]
            pub(crate) fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The name in listings and messages.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }

        $crate::names::named_enum!(@traits $name $($what $(less $prefix)?)? $(as $display)?);
    };
    (@traits $name:ident) => {};
    (@traits $name:ident $what:literal $(less $prefix:literal)? $(as $display:ident)?) => {
        impl $crate::names::Names for $name {
            const WHAT: &str = $what;
            $(const PREFIX: &str = $prefix;)?
            const VALUES: &[Self] = Self::ALL;

            fn full_name(self) -> &'static str {
                self.name()
            }
        }
        $(
            impl std::fmt::$display for $name {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.pad(self.name())
                }
            }

            impl std::str::FromStr for $name {
                type Err = $crate::error::Error;

                fn from_str(text: &str) -> Result<Self, Self::Err> {
                    $crate::names::Names::from_name(text)
                }
            }
        )?
    };
}
pub(crate) use named_enum;
