//! Direct3D's rules for a root signature. A fault names its place in the model, which the text
//! parser turns into a line and column.

use std::fmt;

use super::descriptor_flags::*;
use super::names::{self, Names};
use super::sampler::{NON_NORMALIZED_COORDINATES, UINT_BORDER_COLOR};
use super::{
    DescriptorRange, RootContent, RootSignature, RootSignatureVersion, StaticSampler, Visibility,
    with_offsets,
};
use crate::error::{Error, error};
use crate::interface::{Register, RegisterClass};

const FIRST_RESERVED_SPACE: u32 = 0xffff_fff0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Flags,
    Parameter(usize),
    Range(usize, usize),
    Sampler(usize),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flags => f.write_str("the root flags"),
            Self::Parameter(index) => write!(f, "parameter {index}"),
            Self::Range(index, range) => write!(f, "range {range} of parameter {index}"),
            Self::Sampler(index) => write!(f, "static sampler {index}"),
        }
    }
}

pub struct Fault {
    pub place: Place,
    /// What it collides with.
    pub other: Option<Place>,
    /// The parameter at fault, as the text names it. The register has no name.
    pub key: &'static str,
    pub message: String,
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        error!(Malformed, "{}: {}", fault.place, fault.message)
    }
}

type Checked = Result<(), Fault>;

/// `require!(place, "key", condition, "message")` returns a fault unless the condition holds.
macro_rules! require {
    ($place:expr, $key:expr, $condition:expr, $($message:tt)*) => {
        let holds = $condition;
        if !holds {
            return Err(Fault { place: $place, other: None, key: $key, message: format!($($message)*) });
        }
    };
}

/// The registers that a parameter, a range or a sampler binds.
struct Span {
    first: Register,
    /// `None` is unbounded.
    count: Option<u32>,
    visibility: Visibility,
    place: Place,
}

impl RootSignature {
    /// Checks the rules by which Direct3D refuses a root signature: overlapping registers, flags
    /// that contradict one another, and values out of range. A parsed text has passed them.
    ///
    /// # Errors
    ///
    /// [`Malformed`](crate::ErrorKind::Malformed), for the first rule that is broken.
    pub fn validate(&self) -> Result<(), Error> {
        Ok(self.check()?)
    }

    /// Whether every number has a name.
    pub(super) fn check_values(&self) -> Checked {
        let flags = |place, names: Names, flags: u32| {
            require!(place, "flags", names.flag_names(flags).is_some(), "unknown flags {flags:#x}");
            Ok(())
        };
        flags(Place::Flags, names::ROOT_FLAGS, self.flags)?;
        for (index, parameter) in self.parameters.iter().enumerate() {
            match &parameter.content {
                RootContent::Table(ranges) => {
                    for (number, range) in ranges.iter().enumerate() {
                        flags(Place::Range(index, number), names::DESCRIPTOR_FLAGS, range.flags)?;
                    }
                }
                &RootContent::Descriptor { flags: found, .. } => {
                    flags(Place::Parameter(index), names::DESCRIPTOR_FLAGS, found)?;
                }
                RootContent::Constants { .. } => {}
            }
        }
        for (index, sampler) in self.samplers.iter().enumerate() {
            let place = Place::Sampler(index);
            flags(place, names::SAMPLER_FLAGS, sampler.flags)?;
            for (key, names, value) in sampler.named_values() {
                require!(place, key, names.name(value).is_some(), "unknown {key} {value:#x}");
            }
            for (key, value) in sampler.float_values() {
                require!(place, key, !value.is_nan(), "{key} is not a number");
            }
        }
        Ok(())
    }

    /// The rules within each descriptor table, which Direct3D checks as it serializes.
    pub(crate) fn check_tables(&self) -> Checked {
        for (index, parameter) in self.parameters.iter().enumerate() {
            let RootContent::Table(ranges) = &parameter.content else { continue };
            let holds_samplers =
                |range: &DescriptorRange| range.first.class == RegisterClass::Sampler;
            for (number, range) in ranges.iter().enumerate() {
                let alike = holds_samplers(range) == holds_samplers(&ranges[0]);
                let message = "a table can't hold samplers together with CBVs, SRVs or UAVs";
                require!(Place::Range(index, number), "", alike, "{message}");
            }
        }
        Ok(())
    }

    pub(super) fn check(&self) -> Checked {
        self.check_tables()?;
        let mut spans = Vec::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            let (place, visibility) = (Place::Parameter(index), parameter.visibility);
            let mut bind =
                |first, count, place| spans.push(Span { first, count, visibility, place });
            match parameter.content {
                RootContent::Table(ref ranges) => {
                    for (number, (range, offset)) in with_offsets(ranges).enumerate() {
                        let place = Place::Range(index, number);
                        self.check_range(place, range, offset)?;
                        bind(range.first, range.count(), place);
                    }
                }
                RootContent::Constants { register, .. } => bind(register, Some(1), place),
                RootContent::Descriptor { register, flags } => {
                    let message = "a root descriptor takes only the DATA flags";
                    require!(place, "flags", flags & !DATA == 0, "{message}");
                    self.check_flags(place, flags, DATA_VOLATILE)?;
                    bind(register, Some(1), place);
                }
            }
        }
        for (index, sampler) in self.samplers.iter().enumerate() {
            let (place, visibility) = (Place::Sampler(index), sampler.visibility);
            self.check_sampler(place, sampler)?;
            spans.push(Span { first: sampler.register, count: Some(1), visibility, place });
        }
        check_spans(spans)
    }

    fn check_flags(&self, place: Place, flags: u32, volatile: u32) -> Checked {
        let allowed = self.version > RootSignatureVersion::V1_0 || flags == volatile;
        require!(place, "flags", allowed, "these flags need root signature version 1.1");
        require!(place, "flags", (flags & DATA).count_ones() <= 1, "only one DATA flag can be set");
        let clashes = DESCRIPTORS_STATIC_KEEPING_CHECKS | DATA_STATIC;
        let consistent = flags & DESCRIPTORS_VOLATILE == 0 || flags & clashes == 0;
        let message = "DESCRIPTORS_VOLATILE rules out DATA_STATIC and static descriptors";
        require!(place, "flags", consistent, "{message}");
        Ok(())
    }

    fn check_range(&self, place: Place, range: &DescriptorRange, offset: Option<u32>) -> Checked {
        require!(
            place,
            "numDescriptors",
            range.count != 0,
            "a range needs at least one descriptor"
        );
        let message = "a range can't be appended to one that is unbounded or fills the table";
        require!(place, "offset", offset.is_some(), "{message}");
        let last = offset.and_then(|offset| offset.checked_add(range.count().unwrap_or(1) - 1));
        require!(place, "offset", last.is_some(), "the range ends past the largest offset");
        let class = range.first.class;
        let has_data = class != RegisterClass::Sampler;
        require!(place, "flags", has_data || range.flags & DATA == 0, "samplers take no DATA flag");
        self.check_flags(place, range.flags, DescriptorRange::volatile_flags(class))
    }

    fn check_sampler(&self, place: Place, sampler: &StaticSampler) -> Checked {
        let &StaticSampler { mip_lod_bias: bias, max_anisotropy, flags, .. } = sampler;
        let in_range = (-16.0..=15.99).contains(&bias);
        require!(place, "mipLODBias", in_range, "mipLODBias is {bias}, outside -16 to 15.99");
        let message = format_args!("maxAnisotropy is {max_anisotropy}, but the limit is 16");
        require!(place, "maxAnisotropy", max_anisotropy <= 16, "{message}");
        let allowed = flags == 0 || self.version >= RootSignatureVersion::V1_2;
        require!(place, "flags", allowed, "a sampler's flags need root signature version 1.2");
        let fits = match sampler.border_color {
            0 => true,
            color => (color >= 3) == (flags & UINT_BORDER_COLOR != 0),
        };
        let message = "an opaque borderColor is _UINT if and only if flags has SAMPLER_FLAG_UINT_BORDER_COLOR";
        require!(place, "borderColor", fits, "{message}");
        if flags & NON_NORMALIZED_COORDINATES != 0 {
            let needs = "SAMPLER_FLAG_NON_NORMALIZED_COORDINATES needs";
            let plain = matches!(sampler.filter, 0 | 0x14 | 0x100 | 0x114 | 0x180 | 0x194);
            let filters = "MIN_MAG_MIP_POINT or MIN_MAG_LINEAR_MIP_POINT, without a comparison";
            require!(place, "filter", plain, "{needs} the filter {filters}");
            for (key, lod) in [("minLOD", sampler.min_lod), ("maxLOD", sampler.max_lod)] {
                require!(place, key, lod == 0.0, "{needs} {key} = 0");
            }
            for (key, mode) in ["addressU", "addressV"].into_iter().zip(sampler.address) {
                require!(
                    place,
                    key,
                    matches!(mode, 3 | 4),
                    "{needs} {key} to clamp or use the border"
                );
            }
        }
        Ok(())
    }
}

fn check_spans(mut spans: Vec<Span>) -> Checked {
    for &Span { first, count, place, .. } in &spans {
        let message = format_args!("spaces from {FIRST_RESERVED_SPACE} on are reserved");
        require!(place, "space", first.space < FIRST_RESERVED_SPACE, "{message}");
        let fits = first.index.checked_add(count.unwrap_or(1)).is_some();
        require!(place, "", fits, "the last register is number {}", u32::MAX - 1);
    }
    // In register order, any overlap shows between neighbours that one stage sees.
    spans.sort_by_key(|span| span.first);
    for &stage in Visibility::ALL {
        let seen = spans.iter().filter(|span| [Visibility::All, stage].contains(&span.visibility));
        for (before, span) in seen.clone().zip(seen.skip(1)) {
            let distance = span.first.offset_from(before.first);
            if distance.is_some_and(|distance| before.count.is_none_or(|count| distance < count)) {
                let (one, two) = (before.place.min(span.place), before.place.max(span.place));
                let message =
                    format!("registers overlap: {one} and {two} both bind {}", span.first);
                return Err(Fault { place: two, other: Some(one), key: "", message });
            }
        }
    }
    Ok(())
}
