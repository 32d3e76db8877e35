//! The keys of an options file that place registers: binding rules and heaps.

use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::fixed_function::Number;
use super::values::{Count, Named};
use crate::interface::{BindingSource, Stage};
use crate::options::{BindingRule, ViewKind};
use crate::root_signature::HeapLayout;

#[derive(Clone, Copy, serde::Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with set and binding")]
pub struct Place {
    pub set: u32,
    pub binding: u32,
}

pub struct Rule(pub BindingRule);

/// Not `#[serde(try_from)]`, whose errors point at whatever follows the rule.
impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Reader;

        impl<'de> Visitor<'de> for Reader {
            type Value = Rule;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object with source, set and binding")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Rule, A::Error> {
                let keys = RuleKeys::deserialize(de::value::MapAccessDeserializer::new(map))?;
                keys.try_into().map_err(de::Error::custom)
            }
        }
        deserializer.deserialize_map(Reader)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleKeys {
    source: Named<BindingSource>,
    set: Option<u32>,
    binding: Option<u32>,
    pushed_address: Option<u32>,
    address_table: Option<Place>,
    offset_table: Option<Place>,
    count: Option<Count>,
    stage: Option<Named<Stage>>,
    view_kind: Option<Named<ViewKind>>,
    array_offset: Option<u32>,
    pushed_offset: Option<u32>,
    short_pushed_offset: Option<u32>,
    #[serde(default)]
    counter_word: u32,
}

impl TryFrom<RuleKeys> for Rule {
    type Error = &'static str;

    fn try_from(keys: RuleKeys) -> Result<Self, Self::Error> {
        let source = keys.source.0;
        let rule = match (keys.set, keys.binding, keys.pushed_address, keys.address_table) {
            (Some(set), Some(binding), None, None) => BindingRule::new(source, set, binding),
            (None, None, Some(offset), None) => BindingRule::pushed_address(source, offset),
            (None, None, None, Some(it)) => BindingRule::address_table(source, it.set, it.binding),
            (Some(_), None, None, None) => return Err("missing field `binding`"),
            (None, _, None, None) => return Err("missing field `set`"),
            _ => return Err("give `set` and `binding`, or `pushed_address`, or `address_table`"),
        };
        let mut rule = BindingRule {
            stage: keys.stage.map(|stage| stage.0),
            view_kind: keys.view_kind.map(|kind| kind.0),
            array_offset: keys.array_offset,
            pushed_offset: keys.pushed_offset,
            ..rule
        };
        if let Some(offset) = keys.short_pushed_offset {
            if keys.pushed_offset.is_some() {
                return Err("give one of `pushed_offset` and `short_pushed_offset`");
            }
            rule = rule.with_short_pushed_offset(offset);
        }
        rule.indirection.offset_table = keys.offset_table.map(|it| (it.set, it.binding));
        let count = keys.count.map_or(Some(1), |count| count.0);
        Ok(Self(rule.with_count(count).with_counter_word(keys.counter_word)))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with resources and samplers")]
pub struct HeapSizes {
    pub resources: Number,
    pub samplers: Number,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object such as {\"offset_table\": true}")]
pub struct Heaps {
    mutable_descriptors: bool,
    offset_table: bool,
}

impl From<Heaps> for HeapLayout {
    fn from(keys: Heaps) -> Self {
        Self::new()
            .with_mutable_descriptors(keys.mutable_descriptors)
            .with_offset_table(keys.offset_table)
    }
}
