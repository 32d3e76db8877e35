//! The keys of an options file that hold numbers from the host, and fixed-function state.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::values::{Below, Named};
use crate::limits::IO_REGISTERS;
use crate::options::{Comparison, Fog, FogMode, FogSource, HostValue};

/// An enumeration would do, but says "expected value" of a bare number.
#[derive(Deserialize)]
#[serde(try_from = "NumberKeys")]
pub struct Number(pub HostValue);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"constant\": 4}")]
struct NumberKeys {
    constant: Option<u32>,
    specialization: Option<u32>,
    push_constant: Option<u32>,
    buffer: Option<Place>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with set, binding and offset")]
struct Place {
    set: u32,
    binding: u32,
    offset: u32,
}

impl TryFrom<NumberKeys> for Number {
    type Error = &'static str;

    fn try_from(keys: NumberKeys) -> Result<Self, Self::Error> {
        let in_buffer = |Place { set, binding, offset }| HostValue::Buffer { set, binding, offset };
        let given = [
            keys.constant.map(HostValue::Constant),
            keys.specialization.map(HostValue::Specialization),
            keys.push_constant.map(HostValue::PushConstant),
            keys.buffer.map(in_buffer),
        ];
        let mut given = given.into_iter().flatten();
        match (given.next(), given.next()) {
            (Some(value), None) => Ok(Self(value)),
            _ => Err("give one of `constant`, `specialization`, `push_constant` and `buffer`"),
        }
    }
}

/// `N` floats: a list of them, or an object that says where the first of a run is. One float
/// needs no list.
pub struct Floats<const N: usize>(pub [HostValue; N]);

pub type Float = Floats<1>;

impl Float {
    pub fn value(self) -> HostValue {
        self.0[0]
    }
}

impl<'de, const N: usize> Deserialize<'de> for Floats<N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FloatsReader).map(Self)
    }
}

struct FloatsReader<const N: usize>;

impl<'de, const N: usize> Visitor<'de> for FloatsReader<N> {
    type Value = [HostValue; N];

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let numbers = if N == 1 { "a number".to_owned() } else { format!("{N} numbers") };
        write!(f, "{numbers}, or an object such as {{\"push_constant\": 16}}")
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Self::Value, E> {
        if N != 1 {
            return Err(E::invalid_type(de::Unexpected::Float(number), &self));
        }
        Ok([HostValue::float(number as f32); N])
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        let floats = Vec::<Float>::deserialize(de::value::SeqAccessDeserializer::new(list))?;
        let values: Vec<_> = floats.into_iter().map(Float::value).collect();
        values.try_into().map_err(|all: Vec<_>| de::Error::invalid_length(all.len(), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(Number::deserialize(de::value::MapAccessDeserializer::new(map))?.0.consecutive())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with min, max or both")]
pub struct Limits {
    pub min: Option<Float>,
    pub max: Option<Float>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with function and reference")]
pub struct AlphaTest {
    pub function: Named<Comparison>,
    pub reference: Float,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with from, and perhaps register")]
pub struct FogOutput {
    pub from: Named<FogSource>,
    pub register: Option<Below<IO_REGISTERS>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with mode and color")]
pub struct FogKeys {
    mode: Named<FogMode>,
    color: Floats<3>,
    scale: Option<Float>,
    end: Option<Float>,
    register: Option<Below<IO_REGISTERS>>,
}

impl From<FogKeys> for Fog {
    fn from(keys: FogKeys) -> Self {
        let fog = Self::new(keys.mode.0, keys.color.0);
        Self {
            scale: keys.scale.map_or(fog.scale, Float::value),
            end: keys.end.map_or(fog.end, Float::value),
            register: keys.register.map(|register| register.0),
            ..fog
        }
    }
}
