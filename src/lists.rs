//! Ways to fill a `Vec` that cost less than the usual ones.

/// Appends an item, and lends it. `Vec::push` would build a large one on the stack and copy it.
#[inline(always)]
pub fn push_with<T>(list: &mut Vec<T>, make: impl FnOnce() -> T) -> &mut T {
    let index = list.len();
    list.extend(std::iter::once_with(make));
    &mut list[index]
}
