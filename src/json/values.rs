//! The values that the formats share. Each is checked as it is read, so errors have a place.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde::{Serialize, Serializer};

use crate::interface::{BindingSource, Register, RegisterClass};
use crate::names::Names;
use crate::options::Swizzle;
use crate::root_signature::{RootSignature, RootSignatureVersion};
use crate::text::{components, mask_letters, mask_of};

/// A value that is written as a string.
pub trait Word: Sized {
    const WHAT: &str;

    fn parse(text: &str) -> Result<Self, String>;
}

/// Reads and writes a [`Word`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Named<T>(pub T);

impl<'de, T: Word> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader<T>(PhantomData<T>);

        impl<T: Word> Visitor<'_> for Reader<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                write!(f, "a string for the {}", T::WHAT)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
                T::parse(text).map_err(E::custom)
            }
        }
        deserializer.deserialize_str(Reader(PhantomData)).map(Named)
    }
}

impl<T: Names> Word for T {
    const WHAT: &str = <T as Names>::WHAT;

    fn parse(text: &str) -> Result<Self, String> {
        T::from_name(text).map_err(|error| error.to_string())
    }
}

impl<T: Names> Serialize for Named<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.short_name())
    }
}

impl Word for RootSignature {
    const WHAT: &str = "root signature";

    fn parse(text: &str) -> Result<Self, String> {
        Self::from_text(text, RootSignatureVersion::V1_2)
            .map_err(|error| format!("in the root signature, {error}"))
    }
}

/// A register whose class has one of `letters`.
fn register_of(letters: &str, text: &str) -> Result<Register, String> {
    let register: Register = text.parse().map_err(|error| format!("{error}"))?;
    if letters.contains(register.class().name()) {
        return Ok(register);
    }
    let classes: Vec<_> = letters.chars().map(|letter| format!("{letter}#")).collect();
    Err(format!("{register} can't stand here, only {}", classes.join(" or ")))
}

/// Declares words for the registers of some classes.
macro_rules! registers {
    ($($name:ident $letters:literal,)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name(pub Register);

        impl Word for $name {
            const WHAT: &str = "register";

            fn parse(text: &str) -> Result<Self, String> {
                register_of($letters, text).map(Self)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

registers! {
    ConstantBuffer "b",
    Sampler "s",
    Texture "t",
    Uav "u",
    BufferOrTexture "btu",
}

impl Word for BindingSource {
    const WHAT: &str = "source";

    /// Reads what its `Display` writes.
    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim().to_ascii_lowercase();
        let tables = [Self::ConstantBufferTable, Self::SamplerTable];
        let mut fixed = [Self::ClassInstances, Self::ImmediateConstants, Self::HostValues]
            .into_iter()
            .chain([Self::AddressTable, Self::OffsetTable, Self::PushedValues])
            .chain(tables);
        if !text.ends_with(|last: char| last.is_ascii_digit())
            && let Some(source) = fixed.find(|source| source.to_string() == text)
        {
            return Ok(source);
        }
        if let Some((dimension, component)) =
            text.strip_prefix("t[].").and_then(|rest| rest.split_once('.'))
        {
            return Ok(Self::ResourceTable(Word::parse(dimension)?, Word::parse(component)?));
        }
        if let Some(uav) = text.strip_suffix(".counter") {
            return register_of(RegisterClass::Uav.name(), uav).map(Self::Counter);
        }
        match text.split_once('+') {
            Some((texture, sampler)) => {
                Ok(Self::Combined(register_of("t", texture)?, register_of("s", sampler)?))
            }
            None => register_of("bstu", &text).map(Self::Register),
        }
    }
}

impl Serialize for Named<BindingSource> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl Word for [Swizzle; 4] {
    const WHAT: &str = "swizzle";

    fn parse(text: &str) -> Result<Self, String> {
        let channel = |sign: char| match sign {
            '0' => Some(Swizzle::Zero),
            '1' => Some(Swizzle::One),
            _ => Some(Swizzle::ALL[usize::from(*components(&sign.to_string())?.first()?)]),
        };
        let channels: Option<Vec<_>> = text.chars().map(channel).collect();
        channels.and_then(|all| all.try_into().ok()).ok_or_else(|| {
            format!("{text:?} is no swizzle; write four letters, zeros or ones, as \"zyx1\"")
        })
    }
}

/// Components of a register, as `xy`. Bit 0 is x.
#[derive(Clone, Copy)]
pub struct Mask(pub u8);

impl Word for Mask {
    const WHAT: &str = "mask";

    fn parse(text: &str) -> Result<Self, String> {
        mask_of(text).map(Self).ok_or_else(|| format!("{text:?} is no mask; write it as \"xyz\""))
    }
}

impl Serialize for Named<Mask> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&mask_letters(self.0.0))
    }
}

/// A semantic and its index, as `TEXCOORD3`. No index is 0.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Semantic {
    /// In capitals.
    pub name: String,
    pub index: u32,
}

impl Word for Semantic {
    const WHAT: &str = "semantic";

    fn parse(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let name = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let digits = &text[name.len()..];
        match if digits.is_empty() { Ok(0) } else { digits.parse() } {
            Ok(index) if !name.is_empty() && !name.contains(char::is_whitespace) => {
                Ok(Self { name: name.to_ascii_uppercase(), index })
            }
            _ => Err(format!("{text:?} is no semantic; write it as \"TEXCOORD3\"")),
        }
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.name, self.index)
    }
}

/// A number below `LIMIT`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Below<const LIMIT: u32>(pub u32);

impl<'de, const LIMIT: u32> Deserialize<'de> for Below<LIMIT> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let reader = NumberReader { most: LIMIT - 1, word: None };
        deserializer.deserialize_u32(reader).map(|number| Self(number.unwrap_or_default()))
    }
}

/// Declares a number that one word can replace. The word reads as `None`.
macro_rules! number_or_word {
    ($($name:ident: $most:expr, $word:literal;)*) => {$(
        #[derive(Clone, Copy)]
        pub struct $name(pub Option<u32>);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let reader = NumberReader { most: $most, word: Some($word) };
                deserializer.deserialize_any(reader).map(Self)
            }
        }
    )*};
}

number_or_word! {
    Count: u32::MAX, "unbounded";
    StreamOrNone: crate::limits::STREAMS - 1, "none";
}

struct NumberReader {
    most: u32,
    word: Option<&'static str>,
}

impl Visitor<'_> for NumberReader {
    type Value = Option<u32>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a number from 0 to {}", self.most)?;
        self.word.map_or(Ok(()), |word| write!(f, ", or {word:?}"))
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        if number > self.most.into() {
            return Err(E::invalid_value(de::Unexpected::Unsigned(number), &self));
        }
        Ok(Some(number as u32))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        if !self.word.is_some_and(|word| word.eq_ignore_ascii_case(text)) {
            return Err(E::invalid_value(de::Unexpected::Str(text), &self));
        }
        Ok(None)
    }
}

impl<const LIMIT: u32> fmt::Display for Below<LIMIT> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<T: fmt::Display> fmt::Display for Named<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An object in which no key may come twice.
pub struct Entries<K, V>(pub std::collections::BTreeMap<K, V>);

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(Default::default())
    }
}

impl<'de, K, V> Deserialize<'de> for Entries<K, V>
where
    K: Deserialize<'de> + Ord + fmt::Display,
    V: Deserialize<'de>,
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, K, V> Visitor<'de> for Entries<K, V>
where
    K: Deserialize<'de> + Ord + fmt::Display,
    V: Deserialize<'de>,
{
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key()? {
            if self.0.contains_key(&key) {
                return Err(de::Error::custom(format_args!("{key} is given twice")));
            }
            self.0.insert(key, map.next_value()?);
        }
        Ok(self)
    }
}
