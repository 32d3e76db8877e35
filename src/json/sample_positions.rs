//! The key `sample_positions` of an options file.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use super::fixed_function::Number;
use crate::options::HostValue;

/// A list of positions, or an object that says where the first of the four packed words is.
pub struct SamplePositions(pub [HostValue; 4]);

impl<'de> Deserialize<'de> for SamplePositions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Reader).map(Self)
    }
}

struct Reader;

impl<'de> Visitor<'de> for Reader {
    type Value = [HostValue; 4];

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(
            "a list such as [[4, 4], [-4, -4]], or an object such as {\"push_constant\": 16}",
        )
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        let positions = Vec::deserialize(de::value::SeqAccessDeserializer::new(list))?;
        let words = HostValue::pack_sample_positions(&positions)
            .ok_or_else(|| de::Error::custom("give up to 16 positions, with x and y from -8 to 7"));
        Ok(words?.map(HostValue::Constant))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Ok(Number::deserialize(de::value::MapAccessDeserializer::new(map))?.0.consecutive())
    }
}
