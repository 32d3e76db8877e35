//! Keeps the outputs within Direct3D's limits, which are also those of Vulkan devices. The module
//! may have more outputs than the shader: copies for stream output, and a point size.

use super::Analyzed;
use super::needs::add_warning;
use crate::components::first_components;
use crate::error::{Result, bail};
use crate::interface::{BuiltIn, ComponentType, Reflection, Topology, Varying};
use crate::limits;

const LOCATIONS: usize = limits::IO_REGISTERS as usize;

/// The components of one location that are taken, and what they have to share.
#[derive(Clone, Copy, Default)]
struct Location {
    mask: u8,
    kind: Option<(u8, ComponentType)>,
}

impl Location {
    fn take(&mut self, varying: &Varying) {
        self.mask |= first_components(varying.components) << varying.component;
        self.kind = Some((varying.stream, varying.component_type));
    }

    fn room_for(self, varying: &Varying) -> Option<u8> {
        let is_free = |&first: &u8| self.mask & first_components(varying.components) << first == 0;
        let is_alike = self.kind.is_none_or(|it| it == (varying.stream, varying.component_type));
        (0..=4 - varying.components).find(is_free).filter(|_| is_alike)
    }
}

impl Varying {
    fn lacks_place(&self) -> bool {
        self.location.is_none() && self.built_in.is_none()
    }
}

impl Reflection {
    /// Gives locations to the outputs that have none: one each, or shared ones if those run out.
    pub(super) fn place_copies(&mut self) -> Result<()> {
        if self.try_to_place_copies() {
            return Ok(());
        }
        // Without a position nothing is rasterized, so only what is captured counts.
        if !self.outputs().iter().any(|output| output.built_in == Some(BuiltIn::Position)) {
            let is_idle = |it: &mut Varying| it.location.is_some() && it.capture.is_none();
            self.varyings.extract_if(self.first_output.., is_idle).for_each(drop);
            if self.try_to_place_copies() {
                return Ok(());
            }
        }
        bail!(
            Unsupported,
            "what is rasterized and what stream output captures need over {LOCATIONS} locations; \
             rasterize no stream, or name the next stage"
        )
    }

    fn try_to_place_copies(&mut self) -> bool {
        let outputs = &mut self.varyings[self.first_output..];
        let mut locations = [Location::default(); LOCATIONS];
        for output in outputs.iter() {
            output.location.into_iter().for_each(|at| locations[at as usize].take(output));
        }
        let free = locations.iter().filter(|location| location.mask == 0).count();
        let shares = outputs.iter().filter(|output| output.lacks_place()).count() > free;
        // The first round only finds out whether all fit.
        for is_final in [false, true] {
            let mut locations = locations;
            for width in (1..=4).rev() {
                for copy in
                    outputs.iter_mut().filter(|it| it.lacks_place() && it.components == width)
                {
                    let room = locations.iter().enumerate().find_map(|(at, location)| {
                        Some((
                            at,
                            location.room_for(copy).filter(|_| shares || location.mask == 0)?,
                        ))
                    });
                    let Some((at, component)) = room else { return false };
                    copy.component = component;
                    locations[at].take(copy);
                    copy.location = is_final.then_some(at as u32);
                }
            }
        }
        true
    }

    /// Lowers a geometry shader's vertex count, if its added outputs would pass the limit on the
    /// components of all vertices together.
    #[inline(never)]
    pub(super) fn fit_vertex_count(&mut self, analyzed: Analyzed) {
        let declared = self.info.max_output_vertices.unwrap_or(0);
        if declared <= self.affordable_vertices() {
            return;
        }
        let needed = analyzed.analysis.usage.vertices_to_run_through();
        let needed = needed.map_or(declared, |needed| needed.min(declared));
        // A point size that nothing draws with gives way before a vertex does.
        let has_points = self.info.output_topology == Some(Topology::PointList);
        let draws_points = has_points && analyzed.rasterized_stream().is_some();
        if needed > self.affordable_vertices()
            && !draws_points
            && self.varyings.extract_if(.., |it| it.built_in == Some(BuiltIn::PointSize)).count()
                > 0
            && has_points
        {
            let warning =
                "a point size doesn't fit beside the outputs; enable maintenance5 instead";
            add_warning(&mut self.warnings, warning);
        }
        let own_components = analyzed
            .analysis
            .io
            .outputs
            .iter()
            .map(|file| file.declared.iter().map(|mask| mask.count_ones()).sum::<u32>());
        // A shader that itself passes the limit gets what it asks for.
        let is_legal = own_components.max() <= Some(limits::GS_OUTPUT_COMPONENTS / declared);
        let granted = if is_legal { needed.min(self.affordable_vertices()) } else { needed };
        self.info.max_output_vertices = Some(granted);
        if granted < needed {
            let warning = format!(
                "with the added outputs, only {granted} of {declared} vertices fit into {} components",
                limits::GS_OUTPUT_COMPONENTS
            );
            add_warning(&mut self.warnings, &warning);
        }
    }

    fn affordable_vertices(&self) -> u32 {
        let mut components = [0; limits::STREAMS as usize];
        for output in self.outputs() {
            components[usize::from(output.stream)] += u32::from(output.components);
        }
        limits::GS_OUTPUT_COMPONENTS / components.into_iter().fold(1, u32::max)
    }
}
