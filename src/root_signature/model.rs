//! What a root signature says, whatever its version.
//!
//! Version 1.0 has no descriptor flags, but promises nothing about descriptors or data. The model
//! holds the flags that say so, which makes a change to a later version a change of number alone.

use std::fmt;
use std::str::FromStr;

use super::StaticSampler;
use crate::error::{Error, Result, bail, error};
use crate::interface::{Register, RegisterClass, Stage};
use crate::limits;
use crate::names::named_enum;

/// The flags of root descriptors and descriptor ranges.
pub(crate) mod descriptor_flags {
    pub const DESCRIPTORS_VOLATILE: u32 = 0x1;
    pub const DATA_VOLATILE: u32 = 0x2;
    pub const DATA_STATIC_WHILE_SET: u32 = 0x4;
    pub const DATA_STATIC: u32 = 0x8;
    pub const DESCRIPTORS_STATIC_KEEPING_CHECKS: u32 = 0x1_0000;
    pub const DATA: u32 = DATA_VOLATILE | DATA_STATIC_WHILE_SET | DATA_STATIC;
}

/// An unbounded count, or an offset that appends.
pub(crate) const OPEN: u32 = u32::MAX;

/// Refuses too many parameters, ranges and static samplers.
pub(super) fn check_entry_count(entries: usize) -> Result<()> {
    if entries > limits::ROOT_ENTRIES {
        let limit = limits::ROOT_ENTRIES;
        bail!(LimitExceeded, "the limit of parameters, ranges and static samplers is {limit}");
    }
    Ok(())
}

/// The register classes by `D3D12_DESCRIPTOR_RANGE_TYPE`.
pub(crate) const RANGE_TYPES: [RegisterClass; 4] = [
    RegisterClass::Resource,
    RegisterClass::Uav,
    RegisterClass::ConstantBuffer,
    RegisterClass::Sampler,
];

/// The `D3D12_DESCRIPTOR_RANGE_TYPE` of a class.
pub(crate) fn range_type(class: RegisterClass) -> u32 {
    RANGE_TYPES.iter().take_while(|&&other| other != class).count() as u32
}

named_enum! {
    /// A `D3D_ROOT_SIGNATURE_VERSION`, with its number.
    RootSignatureVersion {
        1 V1_0 "1.0",
        2 V1_1 "1.1",
        3 V1_2 "1.2",
    }
}

impl fmt::Display for RootSignatureVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for RootSignatureVersion {
    type Err = Error;

    /// Reads `1.1`, and also `1_1` and DXC's `rootsig_1_1`.
    fn from_str(text: &str) -> Result<Self> {
        let number = text.to_ascii_lowercase().trim_start_matches("rootsig_").replace('_', ".");
        Self::ALL.iter().copied().find(|version| version.name() == number).ok_or_else(|| {
            error!(
                InvalidOptions,
                "unknown root signature version {text:?}; choose from 1.0, 1.1, 1.2"
            )
        })
    }
}

named_enum! {
    /// A `D3D12_SHADER_VISIBILITY`, with its number. Compute shaders see only [`Self::All`].
    Visibility {
        0 All "SHADER_VISIBILITY_ALL",
        1 Vertex "SHADER_VISIBILITY_VERTEX",
        2 Hull "SHADER_VISIBILITY_HULL",
        3 Domain "SHADER_VISIBILITY_DOMAIN",
        4 Geometry "SHADER_VISIBILITY_GEOMETRY",
        5 Pixel "SHADER_VISIBILITY_PIXEL",
        6 Amplification "SHADER_VISIBILITY_AMPLIFICATION",
        7 Mesh "SHADER_VISIBILITY_MESH",
    }
}

impl Visibility {
    /// The narrowest visibility that includes `stage`.
    pub(crate) fn of_stage(stage: Stage) -> Self {
        match stage {
            Stage::Vertex => Self::Vertex,
            Stage::Hull => Self::Hull,
            Stage::Domain => Self::Domain,
            Stage::Geometry => Self::Geometry,
            Stage::Pixel => Self::Pixel,
            Stage::Compute => Self::All,
        }
    }
}

/// Consecutive registers in a descriptor table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorRange {
    pub(crate) first: Register,
    pub(crate) count: u32,
    pub(crate) flags: u32,
    pub(crate) offset: u32,
}

impl DescriptorRange {
    /// The first register.
    pub fn first(&self) -> Register {
        self.first
    }

    /// The number of registers. `None` is unbounded.
    pub fn count(&self) -> Option<u32> {
        (self.count != OPEN).then_some(self.count)
    }

    /// The `D3D12_DESCRIPTOR_RANGE_FLAGS`. Version 1.0 has the volatile ones.
    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// The descriptors from the start of the table. `None` follows the range before.
    pub fn offset(&self) -> Option<u32> {
        (self.offset != OPEN).then_some(self.offset)
    }

    /// The flags that a range of `class` has in version 1.0.
    pub(crate) fn volatile_flags(class: RegisterClass) -> u32 {
        match class {
            RegisterClass::Sampler => descriptor_flags::DESCRIPTORS_VOLATILE,
            _ => descriptor_flags::DESCRIPTORS_VOLATILE | descriptor_flags::DATA_VOLATILE,
        }
    }
}

/// Each range with its offset from the start of the table, if that fits and can be known.
pub(crate) fn with_offsets(
    ranges: &[DescriptorRange],
) -> impl Iterator<Item = (&DescriptorRange, Option<u32>)> {
    ranges.iter().scan(Some(0u32), |next, range| {
        let offset = range.offset().or(*next);
        *next = offset.zip(range.count()).and_then(|(offset, count)| offset.checked_add(count));
        Some((range, offset))
    })
}

/// What a root parameter holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RootContent {
    /// A descriptor table.
    Table(Vec<DescriptorRange>),
    /// A constant buffer whose values lie in the root itself.
    #[non_exhaustive]
    Constants {
        /// The `b#`.
        register: Register,
        /// The number of 32-bit values.
        words: u32,
    },
    /// The address of a buffer.
    #[non_exhaustive]
    Descriptor {
        /// The `b#`, `t#` or `u#`.
        register: Register,
        /// The `D3D12_ROOT_DESCRIPTOR_FLAGS`. Version 1.0 has `DATA_VOLATILE`.
        flags: u32,
    },
}

impl RootContent {
    /// The classes of root descriptors, from `D3D12_ROOT_PARAMETER_TYPE` 2 on.
    const DESCRIPTOR_TYPES: [RegisterClass; 3] =
        [RegisterClass::ConstantBuffer, RegisterClass::Resource, RegisterClass::Uav];

    /// The `D3D12_ROOT_PARAMETER_TYPE`.
    pub(crate) fn type_number(&self) -> u32 {
        match self {
            Self::Table(_) => 0,
            Self::Constants { .. } => 1,
            Self::Descriptor { register, .. } => {
                let earlier = Self::DESCRIPTOR_TYPES.iter().take_while(|&&c| c != register.class);
                2 + earlier.count() as u32
            }
        }
    }

    /// The class of the root descriptor with this `D3D12_ROOT_PARAMETER_TYPE`.
    pub(crate) fn descriptor_class(type_number: u32) -> Option<RegisterClass> {
        Self::DESCRIPTOR_TYPES.get(type_number.checked_sub(2)? as usize).copied()
    }
}

/// One slot of the root, which the application sets by its index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RootParameter {
    pub(crate) content: RootContent,
    pub(crate) visibility: Visibility,
}

impl RootParameter {
    /// What it holds.
    pub fn content(&self) -> &RootContent {
        &self.content
    }

    /// The stages that see it.
    pub fn visibility(&self) -> Visibility {
        self.visibility
    }
}

/// A Direct3D 12 root signature. It prints as HLSL's root signature text.
///
/// ```
/// use dxspv::{Options, RootSignature, RootSignatureVersion};
///
/// let text = "CBV(b0), DescriptorTable(SRV(t0, numDescriptors = 4)), StaticSampler(s0)";
/// let signature = RootSignature::from_text(text, RootSignatureVersion::V1_1)?;
/// assert_eq!(RootSignature::from_bytes(&signature.to_bytes(), &Options::new())?, signature);
/// # Ok::<(), dxspv::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RootSignature {
    pub(crate) version: RootSignatureVersion,
    pub(crate) flags: u32,
    pub(crate) parameters: Vec<RootParameter>,
    pub(crate) samplers: Vec<StaticSampler>,
}

impl RootSignature {
    /// The version that [`Self::to_bytes`] writes.
    pub fn version(&self) -> RootSignatureVersion {
        self.version
    }

    /// The `D3D12_ROOT_SIGNATURE_FLAGS`.
    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// The parameters, by index.
    pub fn parameters(&self) -> &[RootParameter] {
        &self.parameters
    }

    /// The static samplers.
    pub fn static_samplers(&self) -> &[StaticSampler] {
        &self.samplers
    }

    /// The same signature in another version. Version 1.0 drops the promises about descriptors
    /// and data.
    ///
    /// # Errors
    ///
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if a static sampler has flags and `version`
    /// is before 1.2. Those can't be dropped.
    pub fn convert(mut self, version: RootSignatureVersion) -> Result<Self> {
        let flagged = self.samplers.iter().find(|sampler| sampler.flags != 0);
        if let Some(sampler) = flagged.filter(|_| version < RootSignatureVersion::V1_2) {
            let register = sampler.register;
            bail!(
                Unsupported,
                "static sampler {register} has flags, which version {version} lacks"
            );
        }
        self.version = version;
        if version == RootSignatureVersion::V1_0 {
            self.make_volatile();
        }
        Ok(self)
    }

    pub(crate) fn make_volatile(&mut self) {
        for parameter in &mut self.parameters {
            match &mut parameter.content {
                RootContent::Table(ranges) => {
                    for range in ranges {
                        range.flags = DescriptorRange::volatile_flags(range.first.class);
                    }
                }
                RootContent::Descriptor { flags, .. } => *flags = descriptor_flags::DATA_VOLATILE,
                RootContent::Constants { .. } => {}
            }
        }
    }
}
