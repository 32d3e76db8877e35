//! All that the lowering is told. It never sees the options, so it can't decide a thing otherwise
//! than the reflection that the host gets.

use super::routes::{self, Route, Source};
use super::{Descriptors, FixedFunction};
use crate::analysis::{Analysis, Context};
use crate::dxbc::{Group, Interpolation, Program};
use crate::interface::{
    Binding, BuiltIn, ComponentType, Driver, Feature, Promise, Reflection, Register, Stage,
    TessPartitioning, TessPrimitive, Varying,
};
use crate::options::{ClassInstance, Comparison, HostValue, Options, Swizzle, Workaround};

pub struct Plan<'a> {
    pub program: &'a Program,
    pub stage: Stage,
    pub analysis: &'a Analysis,
    pub reflection: &'a Reflection,
    pub descriptors: &'a Descriptors,
    pub fixed_function: Option<FixedFunction<'a>>,
    pub fog_input: (usize, usize),
    routes: &'a [Route],
    options: &'a Options,
}

/// What happens to an output between its register and its variable.
pub enum Adjustment {
    /// It has no register, and is 1.0.
    One,
    FlipY,
    /// It is clamped to 0..1.
    Saturate,
    /// It is at most the float with these bits.
    Cap(u32),
    RenderTarget {
        swizzle: Option<[Swizzle; 4]>,
        zeroes_nan: bool,
    },
}

impl<'a> Plan<'a> {
    pub fn new(
        context: Context<'a>,
        analysis: &'a Analysis,
        reflector: &'a super::Reflector,
    ) -> Self {
        let Context { program, options, stage } = context;
        let super::Reflector { reflection, descriptors, fog_input, routes } = reflector;
        let (fixed_function, fog_input) = (FixedFunction::new(options, reflection), *fog_input);
        Self {
            program,
            stage,
            analysis,
            reflection,
            descriptors,
            fixed_function,
            fog_input,
            routes,
            options,
        }
    }

    /// Whether some output may take something else than its register.
    pub fn substitutes_outputs(&self) -> bool {
        self.fixed_function.is_some() || !self.routes.is_empty() || self.options.overrides.is_some()
    }

    /// Where a routed output comes from.
    pub fn source_of(&self, output: &Varying) -> Option<Source> {
        routes::source_of(self.routes, output)
    }

    pub fn alpha_test(&self) -> Option<(Comparison, HostValue)> {
        self.fixed_function?.alpha_test.copied()
    }

    /// Whether the host is told to enable a feature.
    pub fn uses(&self, feature: Feature) -> bool {
        self.reflection.features.contains(feature)
    }

    pub fn works_around(&self, workaround: Workaround) -> bool {
        self.options.uses(workaround)
    }

    pub fn relies_on(&self, promise: Promise) -> bool {
        let is_checked = !matches!(promise, Promise::ChecksByteOffsets)
            || self.options.has_feature(Feature::RobustBufferAccess2);
        self.options.driver.keeps(promise) && is_checked
    }

    pub fn is_for_webgpu(&self) -> bool {
        self.options.driver == Driver::WebGpu
    }

    /// Whether each location is one variable of four components.
    pub fn has_whole_locations(&self) -> bool {
        self.options.driver.translates_modules()
    }

    /// Whether Metal compiles the module in its safe math mode, which reorders nothing. MoltenVK
    /// chooses that for a module that preserves signed zeros.
    pub fn has_safe_metal_math(&self) -> bool {
        self.options.driver == Driver::MoltenVk
            && self.uses(Feature::SignedZeroInfNanPreserveFloat32)
    }

    /// How WebGPU is told that a vertex shader's output is interpolated. It must be as in the pixel
    /// shader, which only a whole pipeline knows.
    pub fn output_interpolation(&self, output: &Varying) -> Interpolation {
        let mut known = self.options.next_stage_interpolation.iter();
        match known.find(|it| Some(it.0) == output.location) {
            _ if output.component_type != ComponentType::Float => Interpolation::Constant,
            known => known
                .and_then(|it| Interpolation::from_number(it.1))
                .unwrap_or(Interpolation::Linear),
        }
    }

    /// Whether minimum precision runs at 16 bits.
    pub fn computes_halves(&self) -> bool {
        let Self { program, options, stage, .. } = *self;
        self.uses(Feature::Float16)
            && self.analysis.has_half_arithmetic(Context { program, options, stage })
    }

    /// Whether the shader may load or store raw or structured memory.
    pub fn accesses_words(&self) -> bool {
        self.analysis.usage.has(Group::LoadWords) || self.analysis.usage.has(Group::Store)
    }

    fn feeds_rasterizer(&self) -> bool {
        !matches!(self.stage, Stage::Pixel | Stage::Compute)
    }

    /// Whether the driver may refactor nothing. Before the rasterizer it never may, whatever the
    /// flags say, so that equal code gives equal positions.
    pub fn is_wholly_precise(&self) -> bool {
        self.feeds_rasterizer() || !self.analysis.allows_refactoring()
    }

    /// Whether the lowering itself turns each `add` of a product into a `mad`. fxc writes one sum
    /// either way, and games count on both giving the same position.
    pub fn fuses_products(&self) -> bool {
        self.feeds_rasterizer() && self.analysis.allows_refactoring()
    }

    pub fn interpolation(&self, input: &Varying) -> Interpolation {
        interpolation_of(input, self.analysis, self.options)
    }

    #[inline(always)]
    pub fn adjustment(&self, output: &Varying) -> Option<Adjustment> {
        let (options, stage) = (self.options, self.stage);
        let Some(built_in) = output.built_in else {
            let target = output.location.filter(|_| stage == Stage::Pixel)?;
            let swizzle = options.output_swizzles.get(&target).copied();
            let zeroes_nan = output.component_type == ComponentType::Float
                && options.uses(Workaround::ZeroNanOutputs);
            let adjustment = Adjustment::RenderTarget { swizzle, zeroes_nan };
            return (swizzle.is_some() || zeroes_nan).then_some(adjustment);
        };
        use BuiltIn::*;
        match built_in {
            PointSize if options.vertex_state.is_none() => Some(Adjustment::One),
            Position if options.flip_y && stage != Stage::Hull => Some(Adjustment::FlipY),
            // The host clamps to the viewport's range, which lies within this one (17.10).
            FragDepth => Some(Adjustment::Saturate),
            TessLevelOuter | TessLevelInner => options.max_tess_factor.map(|whole| {
                // The sum is exact, so the caller's rounding mode has no say.
                let fraction = f32::from_bits(options.max_tess_fraction);
                Adjustment::Cap((whole.clamp(1, 1 << 24) as f32 + fraction).to_bits())
            }),
            _ => None,
        }
    }

    /// The function with which gathers through `sampler` compare in the shader, if they do.
    pub fn emulated_comparison(&self, sampler: Option<Register>) -> Option<Comparison> {
        self.analysis.usage.emulated_comparison(self.options, sampler)
    }

    /// The bits of a float.
    pub fn max_lod(&self, sampler: Register) -> Option<u32> {
        self.options.max_lods.get(&sampler).copied()
    }

    /// Those that the module holds, unless it reads them from a buffer.
    pub fn class_instances(&self) -> &'a [ClassInstance] {
        self.options.class_instances.as_deref().unwrap_or_default()
    }

    /// The size to check a binding's index against.
    pub fn heap_size(&self, binding: &Binding) -> Option<HostValue> {
        Some(self.options.heap_sizes?[binding.heap()])
    }

    pub fn rasterizer_samples(&self) -> HostValue {
        self.options.rasterizer_samples
    }

    /// The host's own pattern for the rasterizer, as four packed words.
    pub fn sample_positions(&self) -> Option<[HostValue; 4]> {
        self.options.overrides.as_ref()?.sample_positions
    }

    /// The host's value that caps this output, if it is a tessellation factor.
    pub fn late_cap(&self, output: &Varying) -> Option<HostValue> {
        self.options.overrides.as_ref()?.max_tess_factor.filter(|_| output.is_tess_factor())
    }

    pub fn tessellator(&self) -> (Option<TessPartitioning>, Option<TessPrimitive>) {
        match self.stage {
            Stage::Hull => {
                (self.reflection.info.tess_partitioning, self.reflection.info.tess_primitive)
            }
            _ => self.options.tessellator.unzip(),
        }
    }

    pub fn has_names(&self) -> bool {
        self.options.debug_names
    }

    pub fn entry_point(&self) -> &'a str {
        &self.options.entry_point
    }
}

/// How a pixel shader's input is interpolated.
#[inline]
pub fn interpolation_of(input: &Varying, analysis: &Analysis, options: &Options) -> Interpolation {
    let is_flat = input.component_type != ComponentType::Float
        || options.flat_inputs >> input.register & 1 != 0;
    let declared = analysis.io.inputs.interpolation[usize::from(input.register)];
    if is_flat { Interpolation::Constant } else { declared.unwrap_or(Interpolation::Linear) }
}
