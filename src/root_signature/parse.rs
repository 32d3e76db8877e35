//! The meaning of the text form. Parameters come in any order and any letter case.

use std::collections::BTreeMap;

use super::descriptor_flags::DATA_VOLATILE;
use super::names::{self, Names};
use super::source;
use super::syntax::{self, Body, Item, Mistake, Parsed, Word, refuse};
use super::validate::Place;
use super::{
    DescriptorRange, OPEN, RootContent, RootParameter, RootSignature, RootSignatureVersion,
    StaticSampler, Visibility, check_entry_count,
};
use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Register, RegisterClass};
use crate::limits;
use crate::text::decode_within;

const CONSTANTS_KEYS: &[&str] = &["num32BitConstants", "space", "visibility"];
const DESCRIPTOR_KEYS: &[&str] = &["space", "visibility", "flags"];
const RANGE_KEYS: &[&str] = &["numDescriptors", "space", "offset", "flags"];
const SAMPLER_KEYS: &[&str] = &[
    "filter",
    "addressU",
    "addressV",
    "addressW",
    "mipLODBias",
    "maxAnisotropy",
    "comparisonFunc",
    "borderColor",
    "minLOD",
    "maxLOD",
    "space",
    "visibility",
    "flags",
];

impl RootSignature {
    /// Reads HLSL's root signature text: bare, in string literals, or as the one root signature
    /// that an HLSL file has in a `#define` or a `[RootSignature(…)]` attribute.
    ///
    /// The text is a string, or the bytes of a file in UTF-8 or UTF-16.
    ///
    /// # Errors
    ///
    /// [`Syntax`](crate::ErrorKind::Syntax), with its [place](Error::text_position), for a mistake
    /// or a broken rule of Direct3D. [`LimitExceeded`](crate::ErrorKind::LimitExceeded) if the text
    /// or its macros are too large.
    pub fn from_text(text: impl AsRef<[u8]>, version: RootSignatureVersion) -> Result<Self> {
        Self::from_source(text.as_ref(), None, version)
    }

    /// Reads the root signature that `#define name` gives in the HLSL file `source`.
    ///
    /// ```
    /// use dxspv::{RootSignature, RootSignatureVersion};
    ///
    /// let hlsl = "#define Blit \"SRV(t0), UAV(u0)\"\n#define Clear \"UAV(u0)\"";
    /// let blit = RootSignature::from_define(hlsl, "Blit", RootSignatureVersion::V1_1)?;
    /// assert_eq!(blit.parameters().len(), 2);
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Self::from_text`]. It is also a mistake if there is no such macro.
    pub fn from_define(
        source: impl AsRef<[u8]>,
        name: &str,
        version: RootSignatureVersion,
    ) -> Result<Self> {
        Self::from_source(source.as_ref(), Some(name), version)
    }

    fn from_source(file: &[u8], name: Option<&str>, version: RootSignatureVersion) -> Result<Self> {
        let source = &*decode_within(file, limits::TEXT_CHARACTERS, "the root signature's text")?;
        let parsed = source::extract(source, name).and_then(|text| {
            let signature =
                syntax::parse(text.as_str()).and_then(|items| interpret(&items, version));
            signature.map_err(|mistake| Mistake { at: text.origin(mistake.at), ..mistake })
        });
        parsed
            .map_err(|Mistake { kind, at, message }| Error::new(kind, message).in_text(source, at))
    }
}

fn interpret(items: &[Item], version: RootSignatureVersion) -> Parsed<RootSignature> {
    let mut signature = RootSignature { version, flags: 0, parameters: vec![], samplers: vec![] };
    let mut places = BTreeMap::new();
    for item in items {
        let Word { text: name, at } = item.head;
        if !names::ELEMENTS.iter().any(|element| item.head.is(element)) {
            refuse!(
                at,
                "unknown root element `{name}`; expected one of {}",
                names::ELEMENTS.join(", ")
            );
        }
        if item.head.is("RootFlags") {
            if places.insert(Place::Flags, item).is_some() {
                refuse!(at, "RootFlags is repeated");
            }
            signature.flags = root_flags(item)?;
        } else if item.head.is("StaticSampler") {
            places.insert(Place::Sampler(signature.samplers.len()), item);
            signature.samplers.push(sampler(item)?);
        } else {
            let index = signature.parameters.len();
            signature.parameters.push(parameter(item, version)?);
            places.insert(Place::Parameter(index), item);
            let ranges = arguments(item)?.iter().filter(|item| is_call(item)).enumerate();
            places.extend(ranges.map(|(number, range)| (Place::Range(index, number), range)));
        }
        let entries = places.len() - usize::from(places.contains_key(&Place::Flags));
        if let Err(error) = check_entry_count(entries) {
            refuse!(LimitExceeded: at, "{}", error.message());
        }
    }
    signature.check().map_err(|fault| {
        let items = [Some(fault.place), fault.other].into_iter().filter_map(|p| places.get(&p?));
        let at = items.map(|item| position_of(item, fault.key)).max().unwrap_or(0);
        Mistake { kind: ErrorKind::Syntax, at, message: fault.message }
    })?;
    Ok(signature)
}

/// Where the value of `key` stands in a call; without a key, the register; else the call itself.
fn position_of(call: &Item, key: &str) -> usize {
    let found = arguments(call).unwrap_or_default().iter().find_map(|item| match &item.body {
        Body::Assigned(words) if item.head.is(key) => Some(words.first().unwrap_or(&item.head).at),
        Body::Bare(_) if key.is_empty() => Some(item.head.at),
        _ => None,
    });
    found.unwrap_or(call.head.at)
}

fn is_call(item: &Item) -> bool {
    matches!(item.body, Body::Call(_))
}

fn arguments<'a>(item: &'a Item<'a>) -> Parsed<&'a [Item<'a>]> {
    match &item.body {
        Body::Call(arguments) => Ok(arguments),
        _ => refuse!(item.head.at + item.head.text.len(), "expected `(` after {}", item.head.text),
    }
}

fn class_of(clause: Word) -> Option<RegisterClass> {
    RegisterClass::ALL.iter().copied().find(|&class| clause.is(names::clause(class)))
}

fn root_flags(item: &Item) -> Parsed<u32> {
    match arguments(item)? {
        [] => Ok(0),
        [Item { head, body: Body::Bare(more) }] => {
            Ok(flags(&[*head], names::ROOT_FLAGS)? | flags(more, names::ROOT_FLAGS)?)
        }
        [.., last] => refuse!(last.head.at, "RootFlags takes flags that are joined with `|`"),
    }
}

fn parameter(item: &Item, version: RootSignatureVersion) -> Parsed<RootParameter> {
    let (content, given) = if item.head.is("DescriptorTable") {
        let items = arguments(item)?.iter();
        let ranges = items.clone().filter(|item| is_call(item)).map(|item| range(item, version));
        let given = Given::new(item.head, items.filter(|item| !is_call(item)), &["visibility"])?;
        if let Some(Word { text, at }) = given.register {
            refuse!(
                at,
                "expected CBV(…), SRV(…), UAV(…), Sampler(…) or visibility, but found `{text}`"
            );
        }
        (RootContent::Table(ranges.collect::<Parsed<_>>()?), given)
    } else if let Some(class) = class_of(item.head) {
        let given = Given::of(item, DESCRIPTOR_KEYS)?;
        let flags = given.flags(names::DESCRIPTOR_FLAGS, unstated(version, DATA_VOLATILE))?;
        (RootContent::Descriptor { register: given.register(class)?, flags }, given)
    } else {
        let given = Given::of(item, CONSTANTS_KEYS)?;
        let register = given.register(RegisterClass::ConstantBuffer)?;
        let Some(words) = given.word("num32BitConstants")? else {
            refuse!(item.head.at, "RootConstants needs num32BitConstants");
        };
        (RootContent::Constants { register, words: integer(words)? }, given)
    };
    Ok(RootParameter { content, visibility: given.visibility()? })
}

/// As in fxc and DXC, flags that aren't stated are 0, which leaves the choice to Direct3D.
fn unstated(version: RootSignatureVersion, volatile: u32) -> u32 {
    if version == RootSignatureVersion::V1_0 { volatile } else { 0 }
}

fn range(item: &Item, version: RootSignatureVersion) -> Parsed<DescriptorRange> {
    let Some(class) = class_of(item.head) else {
        refuse!(
            item.head.at,
            "unknown range `{}`; expected CBV, SRV, UAV or Sampler",
            item.head.text
        );
    };
    let given = Given::of(item, RANGE_KEYS)?;
    let number_or = |key, open: &str, default| {
        given
            .word(key)?
            .map_or(Ok(default), |word| if word.is(open) { Ok(OPEN) } else { integer(word) })
    };
    let default_flags = unstated(version, DescriptorRange::volatile_flags(class));
    Ok(DescriptorRange {
        first: given.register(class)?,
        count: number_or("numDescriptors", "unbounded", 1)?,
        offset: number_or("offset", "DESCRIPTOR_RANGE_OFFSET_APPEND", OPEN)?,
        flags: given.flags(names::DESCRIPTOR_FLAGS, default_flags)?,
    })
}

fn sampler(item: &Item) -> Parsed<StaticSampler> {
    let given = Given::of(item, SAMPLER_KEYS)?;
    let default = StaticSampler::new(given.register(RegisterClass::Sampler)?);
    let [filter, u, v, w, comparison, border_color] =
        default.named_values().map(|(key, names, default)| given.named(key, names, default));
    let [bias, min_lod, max_lod] =
        default.float_values().map(|(key, default)| given.word(key)?.map_or(Ok(default), float));
    // The grammar lets this count be written as a float.
    let whole = |word| match float(word) {
        Ok(value) if value >= 0.0 && value.fract() == 0.0 => Ok(value as u32),
        _ => integer(word),
    };
    Ok(StaticSampler {
        filter: filter?,
        address: [u?, v?, w?],
        mip_lod_bias: bias?,
        max_anisotropy: given.word("maxAnisotropy")?.map_or(Ok(default.max_anisotropy), whole)?,
        comparison: comparison?,
        border_color: border_color?,
        min_lod: min_lod?,
        max_lod: max_lod?,
        register: default.register,
        visibility: given.visibility()?,
        flags: given.flags(names::SAMPLER_FLAGS, 0)?,
    })
}

/// The arguments of a call: a register, and values for known keys, each at most once.
struct Given<'a> {
    call: Word<'a>,
    register: Option<Word<'a>>,
    values: BTreeMap<&'static str, &'a [Word<'a>]>,
}

impl<'a> Given<'a> {
    fn of(call: &'a Item<'a>, keys: &[&'static str]) -> Parsed<Self> {
        Self::new(call.head, arguments(call)?.iter(), keys)
    }

    fn new(
        call: Word<'a>,
        items: impl Iterator<Item = &'a Item<'a>>,
        keys: &[&'static str],
    ) -> Parsed<Self> {
        let mut given = Self { call, register: None, values: BTreeMap::new() };
        for Item { head, body } in items {
            let Word { text, at } = *head;
            let is_register =
                text.get(1..2).is_some_and(|rest| rest.as_bytes()[0].is_ascii_digit());
            match (body, keys.iter().find(|key| head.is(key))) {
                (Body::Assigned(words), Some(key)) => {
                    if given.values.insert(key, words).is_some() {
                        refuse!(at, "{key} is repeated");
                    }
                }
                (_, Some(key)) => refuse!(at + text.len(), "expected `=` after {key}"),
                (Body::Bare(more), _) if is_register && more.is_empty() => {
                    if given.register.replace(*head).is_some() {
                        refuse!(at, "the register is repeated: {} takes one", call.text);
                    }
                }
                _ => refuse!(
                    at,
                    "unknown parameter `{text}`; {} takes {}",
                    call.text,
                    keys.join(", ")
                ),
            }
        }
        Ok(given)
    }

    fn word(&self, key: &str) -> Parsed<Option<Word<'a>>> {
        match self.values.get(key) {
            Some([_, second, ..]) => refuse!(second.at, "{key} takes one value"),
            words => Ok(words.and_then(|words| words.first().copied())),
        }
    }

    fn register(&self, class: RegisterClass) -> Parsed<Register> {
        let (call, letter) = (self.call.text, class.name());
        let Some(Word { text, at }) = self.register else {
            refuse!(self.call.at, "{call} needs a register, such as {letter}0");
        };
        if !text[..1].eq_ignore_ascii_case(letter) {
            refuse!(at, "{call} takes a {letter} register, not `{text}`");
        }
        let Ok(index) = text[1..].parse() else { refuse!(at, "`{text}` is no register") };
        Ok(Register::new(class, self.word("space")?.map_or(Ok(0), integer)?, index))
    }

    fn named(&self, key: &str, names: Names, default: u32) -> Parsed<u32> {
        self.word(key)?.map_or(Ok(default), |word| named(word, key, names))
    }

    fn visibility(&self) -> Parsed<Visibility> {
        let number = self.named("visibility", Names::Visibilities, 0)?;
        Ok(Visibility::from_number(number).unwrap_or(Visibility::All))
    }

    fn flags(&self, names: Names, default: u32) -> Parsed<u32> {
        self.values.get("flags").map_or(Ok(default), |words| flags(words, names))
    }
}

fn named(Word { text, at }: Word, what: &str, names: Names) -> Parsed<u32> {
    match names.value(text) {
        Some(value) => Ok(value),
        None => refuse!(at, "unknown {what} `{text}`; expected {}", names.choices()),
    }
}

fn flags(words: &[Word], names: Names) -> Parsed<u32> {
    let mut flags = words.iter().filter(|word| word.text != "0");
    flags.try_fold(0, |all, &word| Ok(all | named(word, "flag", names)?))
}

fn integer(Word { text, at }: Word) -> Parsed<u32> {
    let hex = text.strip_prefix("0x").or(text.strip_prefix("0X"));
    match hex.map_or(text.parse(), |digits| u32::from_str_radix(digits, 16)) {
        Ok(value) => Ok(value),
        Err(_) => refuse!(at, "expected a whole number from 0 to {}, but found `{text}`", u32::MAX),
    }
}

fn float(Word { text, at }: Word) -> Parsed<f32> {
    // HLSL can't spell infinity, but a serialized signature can hold it.
    let is_infinity = ["inf", "-inf"].iter().any(|word| word.eq_ignore_ascii_case(text));
    let number = text.strip_suffix(['f', 'F']).filter(|_| !is_infinity).unwrap_or(text);
    match number.parse::<f32>() {
        Ok(value) if value.is_finite() || is_infinity => Ok(value),
        _ => refuse!(at, "expected a number that fits a float, but found `{text}`"),
    }
}
