//! The `RTS0` chunk: a header, and tables of words at offsets from the chunk's start.

use nom::Parser;
use nom::multi::fill;
use nom::number::complete::le_u32;

use super::{
    DescriptorRange, RANGE_TYPES, RootContent, RootParameter, RootSignature, RootSignatureVersion,
    StaticSampler, Visibility, check_entry_count, range_type,
};
use crate::container::{self, Chunk, Container, Tag};
use crate::error::{Error, Result, bail, error};
use crate::interface::{Register, RegisterClass};
use crate::options::Options;

const TAG: Tag = *b"RTS0";
const HEADER_WORDS: usize = 6;

impl RootSignature {
    /// Reads a container with an `RTS0` chunk: a serialized root signature, or a shader that has one.
    ///
    /// Of the options, only [`Options::with_ignore_checksum`] counts. Every value must have a
    /// meaning; [`Self::validate`] checks Direct3D's further rules.
    ///
    /// # Errors
    ///
    /// [`Malformed`](crate::ErrorKind::Malformed) if the chunk is missing or damaged. A container
    /// that can't be read or has a wrong checksum is refused as by [`translate`](crate::translate).
    pub fn from_bytes(bytes: &[u8], options: &Options) -> Result<Self> {
        let container = Container::parse(bytes)?;
        if !options.ignore_checksum {
            container.verify_checksum()?;
        }
        let (signature, offset) = Self::read(&container)?;
        signature.check_values().map_err(|fault| Error::from(fault).at_byte(offset))?;
        Ok(signature)
    }

    /// The signature, with flags and sampler values as they stand, and the offset of its chunk.
    pub(crate) fn read(container: &Container) -> Result<(Self, usize)> {
        let Some(chunk) = container.chunk(&TAG) else {
            bail!(Malformed, "the container has no root signature (RTS0 chunk)");
        };
        let mut reader = Reader { chunk, version: RootSignatureVersion::V1_0, at: 0, entries: 0 };
        Ok((reader.signature()?, chunk.offset))
    }

    /// A signed container, as `D3D12SerializeVersionedRootSignature` makes it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let has_flags = self.version >= RootSignatureVersion::V1_1;
        let next = |words: &[u32], skipped: usize| 4 * (words.len() + skipped) as u32;
        let mut words = vec![0; HEADER_WORDS + 3 * self.parameters.len()];
        for (index, parameter) in self.parameters.iter().enumerate() {
            let row =
                [parameter.content.type_number(), parameter.visibility as u32, next(&words, 0)];
            words[HEADER_WORDS + 3 * index..][..3].copy_from_slice(&row);
            match &parameter.content {
                RootContent::Table(ranges) => {
                    words.extend([ranges.len() as u32, next(&words, 2)]);
                    ranges.iter().for_each(|range| range.write(has_flags, &mut words));
                }
                &RootContent::Constants { register, words: count } => {
                    words.extend([register.index, register.space, count]);
                }
                &RootContent::Descriptor { register, flags } => {
                    words.extend([register.index, register.space]);
                    words.extend(has_flags.then_some(flags));
                }
            }
        }
        let header = [
            self.version as u32,
            self.parameters.len() as u32,
            next(&[], HEADER_WORDS),
            self.samplers.len() as u32,
            next(&words, 0),
            self.flags,
        ];
        words[..HEADER_WORDS].copy_from_slice(&header);
        for sampler in &self.samplers {
            words.extend(sampler.to_words());
            words.extend((self.version >= RootSignatureVersion::V1_2).then_some(sampler.flags));
        }
        let chunk: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        container::write(&[(TAG, &chunk)])
    }
}

fn visibility(number: u32) -> Result<Visibility> {
    Visibility::from_number(number).ok_or_else(|| error!(Malformed, "unknown visibility {number}"))
}

impl StaticSampler {
    /// A `D3D12_STATIC_SAMPLER_DESC`.
    pub(crate) fn to_words(self) -> [u32; 13] {
        [
            self.filter,
            self.address[0],
            self.address[1],
            self.address[2],
            self.mip_lod_bias.to_bits(),
            self.max_anisotropy,
            self.comparison,
            self.border_color,
            self.min_lod.to_bits(),
            self.max_lod.to_bits(),
            self.register.index,
            self.register.space,
            self.visibility as u32,
        ]
    }

    pub(crate) fn from_words(words: [u32; 13]) -> Result<Self> {
        Ok(Self {
            filter: words[0],
            address: [words[1], words[2], words[3]],
            mip_lod_bias: f32::from_bits(words[4]),
            max_anisotropy: words[5],
            comparison: words[6],
            border_color: words[7],
            min_lod: f32::from_bits(words[8]),
            max_lod: f32::from_bits(words[9]),
            register: Register::new(RegisterClass::Sampler, words[11], words[10]),
            visibility: visibility(words[12])?,
            flags: 0,
        })
    }
}

impl DescriptorRange {
    /// Appends a `D3D12_DESCRIPTOR_RANGE`, or with flags a `D3D12_DESCRIPTOR_RANGE1`.
    pub(crate) fn write(&self, has_flags: bool, words: &mut Vec<u32>) {
        words.extend([
            range_type(self.first.class),
            self.count,
            self.first.index,
            self.first.space,
        ]);
        words.extend(has_flags.then_some(self.flags));
        words.push(self.offset);
    }

    /// From a range type, count, register and space.
    pub(crate) fn from_words(words: [u32; 4], flags: u32, offset: u32) -> Result<Self> {
        let [kind, count, index, space] = words;
        let Some(&class) = RANGE_TYPES.get(kind as usize) else {
            bail!(Malformed, "unknown descriptor range type {kind}");
        };
        Ok(Self { first: Register::new(class, space, index), count, flags, offset })
    }
}

struct Reader<'a> {
    chunk: Chunk<'a>,
    version: RootSignatureVersion,
    at: usize,
    /// The parameters, ranges and samplers so far.
    entries: usize,
}

impl Reader<'_> {
    fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let mut words = [0; N];
        let rest = self.chunk.data.get(self.at..).unwrap_or_default();
        if fill(le_u32::<_, ()>, &mut words).parse(rest).is_err() {
            bail!(Malformed, "the root signature reaches past the end of its chunk");
        }
        self.at += 4 * N;
        Ok(words)
    }

    /// The flags word of versions from `since` on.
    fn flags(&mut self, since: RootSignatureVersion) -> Result<u32> {
        Ok(if self.version >= since { self.words::<1>()?[0] } else { 0 })
    }

    /// Reads a record at `offset`, and comes back.
    fn at<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let back = std::mem::replace(&mut self.at, offset);
        let place = self.chunk.offset + offset.min(self.chunk.data.len());
        let record = read(self).map_err(|error| error.at_byte(place));
        self.at = back;
        record
    }

    /// The list grows only as records are found, so a false count allocates nothing.
    fn list<T>(&mut self, count: u32, at: u32, read: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (mut records, mut next) = (Vec::new(), at as usize);
        for _ in 0..count {
            self.entries += 1;
            let (record, end) = self.at(next, |reader| {
                check_entry_count(reader.entries)?;
                Ok((read(reader)?, reader.at))
            })?;
            records.push(record);
            next = end;
        }
        Ok(records)
    }

    fn signature(&mut self) -> Result<RootSignature> {
        let [version, parameters, parameters_at, samplers, samplers_at, flags] =
            self.at(0, Self::words)?;
        self.version = RootSignatureVersion::from_number(version).ok_or_else(|| {
            error!(Malformed, "unknown root signature version {version}").at_byte(self.chunk.offset)
        })?;
        let mut signature = RootSignature {
            version: self.version,
            flags,
            parameters: self.list(parameters, parameters_at, Self::parameter)?,
            samplers: self.list(samplers, samplers_at, Self::sampler)?,
        };
        if self.version == RootSignatureVersion::V1_0 {
            signature.make_volatile();
        }
        Ok(signature)
    }

    fn parameter(&mut self) -> Result<RootParameter> {
        let [kind, seen_by, offset] = self.words()?;
        let content = match (kind, RootContent::descriptor_class(kind)) {
            (0, _) => {
                let [count, ranges_at] = self.at(offset as usize, Self::words)?;
                RootContent::Table(self.list(count, ranges_at, Self::range)?)
            }
            (1, _) => {
                let [index, space, words] = self.at(offset as usize, Self::words)?;
                let register = Register::new(RegisterClass::ConstantBuffer, space, index);
                RootContent::Constants { register, words }
            }
            (_, Some(class)) => self.at(offset as usize, |reader| {
                let [index, space] = reader.words()?;
                let flags = reader.flags(RootSignatureVersion::V1_1)?;
                Ok(RootContent::Descriptor { register: Register::new(class, space, index), flags })
            })?,
            _ => bail!(Malformed, "unknown root parameter type {kind}"),
        };
        Ok(RootParameter { content, visibility: visibility(seen_by)? })
    }

    fn range(&mut self) -> Result<DescriptorRange> {
        let (words, flags) = (self.words()?, self.flags(RootSignatureVersion::V1_1)?);
        DescriptorRange::from_words(words, flags, self.words::<1>()?[0])
    }

    fn sampler(&mut self) -> Result<StaticSampler> {
        let sampler = StaticSampler::from_words(self.words()?)?;
        Ok(StaticSampler { flags: self.flags(RootSignatureVersion::V1_2)?, ..sampler })
    }
}
