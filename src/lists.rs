//! Ways to fill the lists that a translator keeps between calls.

/// Appends an item, and lends it. `Vec::push` would build a large one on the stack and copy it.
#[inline(always)]
pub fn push_with<T>(list: &mut Vec<T>, make: impl FnOnce() -> T) -> &mut T {
    let index = list.len();
    list.extend(std::iter::once_with(make));
    &mut list[index]
}

/// Makes a list `length` defaults.
pub fn refill<T: Clone + Default>(list: &mut Vec<T>, length: usize) {
    list.clear();
    list.resize(length, T::default());
}

/// Makes a list `length` copies of `value`. Up to `SHORT` are written as that many and cut, which
/// is quicker than a call for a length that isn't known.
#[inline(always)]
pub fn refill_short<const SHORT: usize, T: Copy>(list: &mut Vec<T>, length: usize, value: T) {
    list.clear();
    if length > SHORT {
        return list.resize(length, value);
    }
    list.extend_from_slice(&[value; SHORT]);
    list.truncate(length);
}

/// Buffers that have served a program or module of more words than this are given back before one
/// of `words` words. Those of any real shader stay, so that a warm translator allocates nothing.
#[inline]
pub fn kept_words_before(words: usize) -> usize {
    words.saturating_mul(8).max(1 << 17)
}
