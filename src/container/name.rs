//! A semantic name. Nearly all are short, and those are read and copied as one number.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use smol_str::SmolStr;

const SHORT_BYTES: usize = 16;

/// Aligned, so that it is written and copied in the same pieces.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(align(8))]
pub struct Bytes([u8; SHORT_BYTES]);

/// Invariant: a name that can be `Short` is, so equal names have equal forms.
#[derive(Clone, PartialEq, Eq)]
pub enum Name {
    /// ASCII, with at least one zero after it.
    Short(Bytes),
    Other(SmolStr),
}

impl Name {
    /// The zero-terminated name that starts `bytes`, if it is ASCII and ends within `room` of them.
    #[inline]
    pub fn short(bytes: [u8; SHORT_BYTES], room: usize) -> Option<Self> {
        const ONES: u128 = u128::MAX / 0xff;
        const HIGH_BITS: u128 = ONES << 7;
        let word = u128::from_le_bytes(bytes);
        // The first byte that is zero or past ASCII is the lowest to get its high bit set.
        let stops = (word.wrapping_sub(ONES) | word) & HIGH_BITS;
        let name = word & (stops ^ stops.wrapping_sub(1));
        let length = stops.trailing_zeros() as usize / 8;
        (length < room.min(SHORT_BYTES) && name & HIGH_BITS == 0)
            .then(|| Self::Short(Bytes(name.to_le_bytes())))
    }

    pub fn as_str(&self) -> &str {
        match self {
            Self::Short(Bytes(bytes)) => {
                str::from_utf8(bytes).unwrap_or_default().trim_end_matches('\0')
            }
            Self::Other(name) => name,
        }
    }
}

impl Default for Name {
    fn default() -> Self {
        Self::Short(Bytes::default())
    }
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        if name.len() >= SHORT_BYTES || !name.is_ascii() || name.contains('\0') {
            return Self::Other(name.into());
        }
        let mut bytes = [0; SHORT_BYTES];
        bytes[..name.len()].copy_from_slice(name.as_bytes());
        Self::Short(Bytes(bytes))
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

    #[test]
    fn a_short_name_ends_at_its_zero_whatever_follows() {
        for length in 0..SHORT_BYTES {
            for filler in [0, 1, b'x', 0x80, 0xab] {
                let text = &"SV_ClipDistance"[..length];
                let mut bytes = [filler; SHORT_BYTES];
                bytes[..length].copy_from_slice(text.as_bytes());
                bytes[length] = 0;
                assert_eq!(Name::short(bytes, length + 1), Some(text.into()));
                assert_eq!(Name::short(bytes, length), None);
                assert_eq!(Name::from(text).as_str(), text);
            }
        }
    }

    #[test]
    fn longer_names_and_other_letters_are_not_short() {
        assert_eq!(Name::short(*b"SV_DomainLocatio", 99), None);
        assert_eq!(Name::short(*b"Gr\xc3\xb6\xc3\x9fe\0\0\0\0\0\0\0\0\0", 99), None);
        assert_eq!(Name::from("Größe").as_str(), "Größe");
    }
}
