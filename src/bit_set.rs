//! Sets of an enumeration's values.

/// Declares a set in which bit n stands for the value with number n.
macro_rules! bit_set {
    ($(#[$meta:meta])* $name:ident($bits:ty) of $member:ty) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
        pub struct $name(pub(crate) $bits);

        #[allow(dead_code, reason = "no set needs every operation")]
        impl $name {
            /// The empty set.
            pub const fn none() -> Self {
                Self(0)
            }

            /// This set and `member`.
            #[must_use]
            pub const fn with(self, member: $member) -> Self {
                Self(self.0 | 1 << member as u32)
            }

            /// This set less `member`.
            #[must_use]
            pub const fn without(self, member: $member) -> Self {
                Self(self.0 & !(1 << member as u32))
            }

            /// Whether `member` is in the set.
            pub const fn contains(self, member: $member) -> bool {
                self.0 >> member as u32 & 1 != 0
            }

            pub(crate) fn insert(&mut self, member: $member) {
                *self = self.with(member);
            }

            pub(crate) fn unite(&mut self, other: Self) {
                self.0 |= other.0;
            }

            pub(crate) const fn minus(self, other: Self) -> Self {
                Self(self.0 & !other.0)
            }

            pub(crate) fn is_empty(self) -> bool {
                self.0 == 0
            }
        }
    };
}
pub(crate) use bit_set;
