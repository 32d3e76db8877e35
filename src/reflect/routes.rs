//! Outputs whose location doesn't follow from their register: those that are linked by semantic,
//! and a fog coordinate that the options add.

use super::fixed_function::is_fog;
use super::slices::{RegisterSlice, built_in, for_each_slice};
use super::{Analyzed, Reflector};
use crate::analysis::IoFile;
use crate::components::component_count;
use crate::container::signature::SignatureKind;
use crate::dxbc::SystemValue;
use crate::error::{Result, bail};
use crate::interface::{SignatureElement, Stage, Varying};
use crate::limits;
use crate::options::FogSource;

/// Some components of an output register. With no components, it is all zeros.
#[derive(Clone, Copy, Default)]
pub struct Source {
    pub register: usize,
    pub mask: u8,
}

/// The output at a location and component takes the source's components in order, and then zeros.
pub struct Route {
    place: (Option<u32>, u8),
    source: Source,
}

pub fn source_of(routes: &[Route], output: &Varying) -> Option<Source> {
    // What stream output captures is never routed, but may get a location that a route gave up.
    let place = Some((output.location, output.component)).filter(|_| output.capture.is_none())?;
    routes.iter().rev().find(|route| route.place == place).map(|route| route.source)
}

impl Analyzed<'_> {
    pub(super) fn links_by_semantic(self) -> bool {
        self.context.options.links_by_semantic && self.context.stage != Stage::Hull
    }

    /// The first of this shader's outputs that fits.
    fn output_where(self, stream: usize, fits: impl Fn(&RegisterSlice) -> bool) -> Option<Source> {
        let (file, mut found) = (&self.analysis.io.outputs[stream], None);
        // Listing the outputs reports what is wrong with them.
        let _ = for_each_slice(file, self.shader.signature(SignatureKind::Output), stream, |it| {
            if fits(&it) {
                found.get_or_insert(Source { register: it.register, mask: it.mask });
            }
            Ok(())
        });
        found
    }

    /// The output for an input of the next stage. One without a semantic goes by its register.
    pub(super) fn output_for(self, input: &SignatureElement, stream: usize) -> Option<Source> {
        if input.semantic.is_empty() {
            let register = input.register as usize;
            return (input.register < limits::IO_REGISTERS)
                .then_some(Source { register, mask: input.mask });
        }
        self.output_where(stream, |it| it.has_semantic(&input.semantic, input.semantic_index))
    }

    /// What the options put out as the fog coordinate, and the register that they name for it.
    pub(super) fn fog_output(self, stream: usize) -> Option<(Source, Option<u32>)> {
        let state = self.context.options.vertex_state.as_ref();
        let (source, register) = state.filter(|_| self.context.stage != Stage::Hull)?.fog_source?;
        let is_position = |it: &RegisterSlice| it.system_value == Some(SystemValue::Position);
        let component = |mask: u8, fits: &dyn Fn(&RegisterSlice) -> bool| {
            let found = self.output_where(stream, |it| fits(it) && it.mask & mask != 0);
            found.map(|it| Source { mask, ..it })
        };
        let source = match source {
            FogSource::Output => self.output_where(stream, |it| it.has_semantic("FOG", 0)),
            FogSource::SpecularAlpha => component(0b1000, &|it| it.has_semantic("COLOR", 1)),
            FogSource::PositionZ => component(0b0100, &is_position),
            FogSource::PositionW => component(0b1000, &is_position),
        };
        Some((source.unwrap_or_default(), register))
    }
}

impl Reflector {
    /// Feeds the output with this index from `source`, and tells the host so.
    fn route(&mut self, index: usize, source: Source) {
        let output = &mut self.reflection.varyings[index];
        self.routes.push(Route { place: (output.location, output.component), source });
        if component_count(source.mask) >= output.components {
            output.register = source.register as u8;
            output.first_lane = source.mask.trailing_zeros() as u8;
        }
    }

    /// Replaces the outputs in locations with the next stage's inputs.
    #[cold]
    pub(super) fn link_by_semantic(
        &mut self,
        analyzed: Analyzed,
        next: &[SignatureElement],
        stream: usize,
    ) -> Result<()> {
        let own = self.reflection.first_output..self.reflection.varyings.len();
        for_each_slice(&IoFile::default(), next, 0, |slice| {
            let is_copy = |it: &Varying| {
                it.location.is_some() && slice.has_semantic(&it.semantic, it.semantic_index)
            };
            if built_in(&slice, Stage::Pixel, true, false).is_none()
                || self.reflection.varyings[own.clone()].iter().any(is_copy)
            {
                self.reflection.add_located(&slice).stream = stream as u8;
                let source = slice.element.and_then(|input| analyzed.output_for(input, stream));
                self.route(self.reflection.varyings.len() - 1, source.unwrap_or_default());
            }
            Ok(())
        })?;
        self.reflection.varyings.extract_if(own, |it| it.location.is_some()).for_each(drop);
        Ok(())
    }

    #[cold]
    pub(super) fn route_fog(&mut self, analyzed: Analyzed, stream: usize) -> Result<()> {
        let Some((source, register)) = analyzed.fog_output(stream) else { return Ok(()) };
        let (first, next) = (self.reflection.first_output, &analyzed.context.options.next_stage);
        let outputs = self.reflection.outputs();
        let is_named = |it: &Varying| {
            it.location.is_some()
                && it.semantic_index == 0
                && it.semantic.eq_ignore_ascii_case("FOG")
        };
        let Some(register) = register else {
            match outputs.iter().position(is_named) {
                Some(index) => self.route(first + index, source),
                None if next.as_ref().is_some_and(|next| !next.iter().any(is_fog)) => {}
                None => bail!(InvalidOptions, "a fog source needs an output FOG0, or a register"),
            }
            return Ok(());
        };
        // A next stage that reads the coordinate has it among its inputs, without a name.
        let is_free = |it: &Varying| {
            it.component == 0 && (is_named(it) || next.is_some() && it.semantic.is_empty())
        };
        let taken = outputs.iter().position(|it| it.location == Some(register));
        if register >= limits::IO_REGISTERS || taken.is_some_and(|at| !is_free(&outputs[at])) {
            bail!(InvalidOptions, "o{register} is not free for the fog coordinate");
        }
        let index = first + taken.unwrap_or(outputs.len());
        if taken.is_none() {
            let added =
                self.reflection.add_located(&RegisterSlice::new(register as usize, 1, None));
            (added.semantic, added.stream) = ("FOG".into(), stream as u8);
        }
        self.route(index, source);
        Ok(())
    }
}
