//! Stream output: which outputs are captured, and where.

use super::routes::source_of;
use super::slices::for_each_slice;
use super::{Analyzed, Reflector};
use crate::container::signature::SignatureKind;
use crate::error::{Result, bail};
use crate::interface::{BuiltIn, Capture, Stage, Varying};
use crate::limits;
use crate::options::{StreamOutput, StreamOutputEntry};

const BUFFERS: usize = 4;
/// Direct3D 11's limit on the bytes of a vertex in one buffer.
const MOST_STRIDE: u32 = 2048;

impl Analyzed<'_> {
    pub(super) fn rasterized_stream(self) -> Option<usize> {
        let layout = self.context.options.stream_output.as_ref();
        let stream = layout.map_or(Some(0), |layout| layout.rasterized_stream);
        match self.context.stage {
            Stage::Geometry | Stage::Pixel => {
                stream.filter(|&stream| stream < limits::STREAMS).map(|it| it as usize)
            }
            _ => Some(0),
        }
    }
}

impl Reflector {
    /// A stream that is neither captured nor rasterized has no outputs.
    pub(super) fn add_captures(&mut self, analyzed: Analyzed) -> Result<()> {
        match &analyzed.context.options.stream_output {
            Some(layout) if analyzed.context.stage != Stage::Hull => self.capture(analyzed, layout),
            _ => Ok(()),
        }
    }

    #[inline(never)]
    fn capture(&mut self, analyzed: Analyzed, layout: &StreamOutput) -> Result<()> {
        let strides = strides(layout)?;
        let mut offsets = [0; BUFFERS];
        for entry in &layout.entries {
            let buffer = entry.buffer as usize;
            let capture =
                Capture { buffer: entry.buffer, offset: offsets[buffer], stride: strides[buffer] };
            offsets[buffer] += 4 * entry.components;
            let Some(varying) = captured_varying(analyzed, entry)? else { continue };
            // Only a whole variable can be captured, and only once. Anything else gets a copy.
            let is_same = |other: &&mut Varying| {
                (other.stream, other.register, other.mask())
                    == (varying.stream, varying.register, varying.mask())
                    && other.capture.is_none()
                    && source_of(&self.routes, other).is_none()
                    && other.built_in.is_none_or(|it| {
                        it == BuiltIn::Position
                            && other.components == 4
                            && !analyzed.context.options.flip_y
                    })
            };
            match self.reflection.varyings[self.reflection.first_output..].iter_mut().find(is_same)
            {
                Some(existing) => existing.capture = Some(capture),
                None => self.reflection.varyings.push(Varying {
                    capture: Some(capture),
                    location: None,
                    ..varying
                }),
            }
        }
        self.reflection.place_copies()
    }
}

/// Checks the layout, and returns each buffer's stride.
fn strides(layout: &StreamOutput) -> Result<[u32; BUFFERS]> {
    let mut sizes = [0u32; BUFFERS];
    let mut streams = [None; BUFFERS];
    for entry in &layout.entries {
        let buffer = entry.buffer as usize;
        let Some(size) = sizes.get_mut(buffer) else {
            bail!(InvalidOptions, "there is no stream output buffer {buffer}");
        };
        *size = size.saturating_add(entry.components.saturating_mul(4));
        if entry.semantic.is_some() && *streams[buffer].get_or_insert(entry.stream) != entry.stream
        {
            bail!(InvalidOptions, "stream output buffer {buffer} takes more than one stream");
        }
    }
    for (buffer, size) in sizes.iter_mut().enumerate() {
        let stride =
            layout.strides.get(buffer).copied().filter(|&stride| stride != 0).unwrap_or(*size);
        if !(*size..=MOST_STRIDE).contains(&stride) || !stride.is_multiple_of(4) {
            bail!(
                InvalidOptions,
                "stream output buffer {buffer} can't hold {size} bytes at a stride of {stride}"
            );
        }
        *size = stride;
    }
    Ok(sizes)
}

/// The components that an entry names, or `None` for a gap.
pub(super) fn captured_varying(
    analyzed: Analyzed,
    entry: &StreamOutputEntry,
) -> Result<Option<Varying>> {
    let Some((semantic, index)) = &entry.semantic else { return Ok(None) };
    let stream = entry.stream as usize;
    let mut found = None;
    let has_stream = stream == 0 || analyzed.context.stage == Stage::Geometry;
    if let Some(file) = analyzed.analysis.io.outputs.get(stream).filter(|_| has_stream) {
        for_each_slice(file, analyzed.shader.signature(SignatureKind::Output), stream, |slice| {
            if slice.has_semantic(semantic, *index) {
                found.get_or_insert_with(|| Varying::located(&slice));
            }
            Ok(())
        })?;
    }
    let Some(whole) = found else {
        bail!(InvalidOptions, "stream output names {semantic}{index}, which stream {stream} lacks");
    };
    let end = entry.first_component.saturating_add(entry.components);
    if entry.components == 0 || end > whole.components.into() {
        bail!(InvalidOptions, "stream output takes components that {semantic}{index} lacks");
    }
    Ok(Some(Varying {
        first_lane: whole.first_lane + entry.first_component as u8,
        components: entry.components as u8,
        stream: stream as u8,
        ..whole
    }))
}
