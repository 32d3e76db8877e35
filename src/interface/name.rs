//! A semantic name. Nearly all are short, and those are read and copied as one number.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// Enough for every system value.
const INLINE_BYTES: usize = 32;

/// Invariant: a name that can be inline is, so equal names have equal forms.
#[derive(Clone, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Name {
    /// Padded with zeros.
    inline: [[u8; INLINE_BYTES / 2]; 2],
    long: Option<Arc<String>>,
}

impl Name {
    /// Turns an empty name into the zero-terminated one that starts `bytes`, if that is ASCII and
    /// ends within `room` of them.
    #[inline(always)]
    pub fn fill_short(&mut self, bytes: &[u8; 16], room: usize) -> bool {
        const ONES: u128 = u128::MAX / 0xff;
        const HIGH_BITS: u128 = ONES << 7;
        let word = u128::from_le_bytes(*bytes);
        // The first byte that is zero or past ASCII is the lowest to get its high bit set.
        let stops = (word.wrapping_sub(ONES) | word) & HIGH_BITS;
        let name = word & (stops ^ stops.wrapping_sub(1));
        let length = stops.trailing_zeros() as usize / 8;
        let is_short = length < room.min(bytes.len()) && name & HIGH_BITS == 0;
        if is_short {
            self.inline[0] = name.to_le_bytes();
        }
        is_short
    }

    pub fn as_str(&self) -> &str {
        match &self.long {
            Some(long) => long,
            None => str::from_utf8(self.inline.as_flattened())
                .unwrap_or_default()
                .trim_end_matches('\0'),
        }
    }
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        let mut name = Self::default();
        match name.inline.as_flattened_mut().get_mut(..text.len()) {
            Some(start) if !text.ends_with('\0') => start.copy_from_slice(text.as_bytes()),
            _ => name.long = Some(Arc::new(text.to_owned())),
        }
        name
    }
}

impl From<String> for Name {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_str().hash(hasher);
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn short(bytes: &[u8; 16], room: usize) -> Option<Name> {
        let mut name = Name::default();
        name.fill_short(bytes, room).then_some(name)
    }

    #[test]
    fn a_short_name_ends_at_its_zero_whatever_follows() {
        for length in 0..16 {
            for filler in [0, 1, b'x', 0x80, 0xab] {
                let text = &"SV_ClipDistance"[..length];
                let mut bytes = [filler; 16];
                bytes[..length].copy_from_slice(text.as_bytes());
                bytes[length] = 0;
                assert_eq!(short(&bytes, length + 1), Some(text.into()));
                assert_eq!(short(&bytes, length), None);
                assert_eq!(Name::from(text).as_str(), text);
            }
        }
    }

    #[test]
    fn longer_names_and_other_letters_are_not_short() {
        assert_eq!(short(b"SV_DomainLocatio", 99), None);
        assert_eq!(short(b"Gr\xc3\xb6\xc3\x9fe\0\0\0\0\0\0\0\0\0", 99), None);
        for text in ["Größe", "SV_RenderTargetArrayIndex", &"x".repeat(32), &"x".repeat(33), "a\0"]
        {
            assert_eq!(Name::from(text).as_str(), text);
        }
    }
}
