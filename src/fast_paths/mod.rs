//! A switch for the fast paths, so that a test can compare each with the general path beside it.

/// Always true outside the crate's own tests.
#[cfg(not(test))]
#[inline(always)]
pub const fn are_on() -> bool {
    true
}

#[cfg(test)]
pub use tests::are_on;

#[cfg(test)]
mod tests;
