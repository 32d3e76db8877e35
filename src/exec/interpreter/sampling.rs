//! The instructions that take a sampler (functional specification 7.18.10, 7.18.11, 22.4, 22.5.6).

use super::code::Step;
use super::float::{self, ONE, Relation};
use super::machine::Machine;
use super::pixel::Gradients;
use super::texture::{
    FIXED_POINT_STEP, Footprint, blend, hull, is_fixed_point, missing_channels, onto_face,
    with_breakpoints,
};
use super::thread::Thread;
use super::value::{Span, UNDEFINED, Value, Vector, ZERO};
use crate::dxbc::{Opcode, Role, opcode_flags};
use crate::exec::{Filter, Sampler, Texture};
use crate::interface::ComponentType;
use crate::options::Comparison;

/// How far a level of detail from derivatives may be off. Both interfaces allow approximations.
const LOD_TOLERANCE: f64 = 0.1;

/// Whether `value` passes a comparison with `stored`, if that is certain.
pub fn passes(comparison: Comparison, value: Value, stored: Value) -> Option<bool> {
    let mask = match comparison {
        Comparison::Never => ZERO,
        Comparison::Less => Relation::Less.of(value, stored),
        Comparison::Equal => Relation::Equal.of(value, stored),
        Comparison::LessEqual => Relation::GreaterEqual.of(stored, value),
        Comparison::Greater => Relation::Less.of(stored, value),
        Comparison::NotEqual => Relation::NotEqual.of(value, stored),
        Comparison::GreaterEqual => Relation::GreaterEqual.of(value, stored),
        Comparison::Always => ONE,
    };
    mask.is_nonzero()
}

fn compare(sampler: &Sampler, reference: Value, texel: Value) -> Value {
    passes(sampler.comparison, reference, texel)
        .map_or(Value::Between(0.0, 1.0), |pass| if pass { ONE } else { ZERO })
}

fn clamp(span: Span, low: f64, high: f64) -> Span {
    Span { low: span.low.min(high).max(low), high: span.high.min(high).max(low) }
}

fn sum(a: Span, b: Span) -> Option<Span> {
    Some(Span { low: a.low + b.low, high: a.high + b.high }).filter(|span| span.low <= span.high)
}

/// The level of detail for the derivatives of the coordinates in x and y.
fn level_of_detail(
    footprint: &Footprint,
    coordinates: &Vector,
    derivatives: [Vector; 2],
) -> Option<Span> {
    let texture = footprint.texture;
    let (mut least, mut greatest, mut tolerance) = (0f64, [[0.0; 3]; 2], LOD_TOLERANCE);
    for (mut derivative, greatest) in derivatives.into_iter().zip(&mut greatest) {
        let mut axes = usize::from(texture.dimension.axes());
        if texture.dimension.is_cube() {
            let [normal, u, v] = onto_face(footprint.face(), coordinates);
            let [dn, du, dv] = onto_face(footprint.face(), &derivative);
            // A device may project the pixels first, and take their differences then.
            let tilt = dn.span()?.magnitude() / normal.span()?.least_magnitude();
            tolerance -= (1.0 - tilt).max(0.0).log2();
            let project = |minor, change| {
                let drift = float::multiply(float::divide(minor, normal, false), dn, false);
                float::divide(
                    float::subtract(change, drift),
                    float::add(normal, normal, false),
                    false,
                )
            };
            (derivative, axes) = ([project(u, du), project(v, dv), ZERO, ZERO], 2);
        }
        for axis in 0..axes {
            let (span, size) = (derivative[axis].span()?, f64::from(texture.size[axis]));
            least = least.max(span.least_magnitude() * size);
            greatest[axis] = span.magnitude() * size;
        }
    }
    // From the longest component up to the major axis of the ellipse.
    let [x, y] = greatest;
    let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
    let major =
        ((dot(x, x) + dot(y, y) + (dot(x, x) - dot(y, y)).hypot(2.0 * dot(x, y))) / 2.0).sqrt();

    (major + tolerance)
        .is_finite()
        .then(|| Span { low: least.log2(), high: major.log2() }.widen(tolerance))
}

/// The sampler's bias and clamps, and then the mips that exist.
fn clamp_level(footprint: &Footprint, sampler: &Sampler, lod: Option<Span>, least: Span) -> Span {
    let biased = lod.and_then(|lod| sum(lod, Span::point(sampler.lod_bias.into())));
    let lod = biased.unwrap_or(Span { low: f64::NEG_INFINITY, high: f64::INFINITY });
    let mut lod = clamp(lod, sampler.min_lod.into(), sampler.max_lod.into());
    lod = Span { low: lod.low.max(least.low), high: lod.high.max(least.high) };
    if !is_fixed_point(lod) {
        lod = lod.widen(FIXED_POINT_STEP);
    }
    clamp(lod, 0.0, footprint.texture.mips.saturating_sub(1).into())
}

/// The greatest clamp from a shader that leaves a mip. Even a fraction past the last mip leaves
/// none (5.8.5). A clamp of 0 stands for no clamp, whatever the sampler says.
fn coarsest_level(texture: &Texture, sampler: &Sampler) -> f64 {
    f64::from(sampler.max_lod).clamp(0.0, texture.mips.saturating_sub(1).into())
}

fn either(a: Vector, b: Vector) -> Vector {
    std::array::from_fn(|channel| a[channel].join(b[channel]))
}

fn filter_mips(
    footprint: &Footprint,
    sampler: &Sampler,
    lod: Span,
    prepare: &dyn Fn(Vector) -> Vector,
) -> Option<[Span; 4]> {
    let mip = |level: f64| footprint.filter(level as u32, sampler.filter, prepare);
    let results: Option<Vec<_>> = if sampler.mip_filter == Filter::Point {
        // Halfway, Direct3D rounds up and Vulkan may round down.
        let levels = Span { low: (lod.low - 0.5).ceil(), high: (lod.high + 0.5).floor() };
        with_breakpoints(levels).map(mip).collect()
    } else {
        let between = |lod: f64| match lod.fract() {
            0.0 => mip(lod),
            weight => blend(&[(mip(lod)?, 1.0 - weight), (mip(lod + 1.0)?, weight)]),
        };
        with_breakpoints(lod).map(between).collect()
    };
    hull(results?)
}

/// What an instruction with a sampler works on. Without a footprint the texture is unbound.
struct Lookup<'a> {
    footprint: Option<Footprint<'a>>,
    sampler: Sampler,
    coordinates: Vector,
}

impl<'a> Machine<'a> {
    fn lookup(&self, thread: &Thread, step: &Step, offset: [i32; 3]) -> Option<Lookup<'a>> {
        let sampler = self.job.sampler(self.binding(thread, step.find(Role::Sampler)?)?);
        let coordinates = self.floats(thread, step.sources().next()?);
        let footprint = match self.texture(self.binding(thread, step.find(Role::Resource)?)?) {
            Some(texture) => Some(Footprint::new(texture, sampler.address, &coordinates, offset)?),
            None => None,
        };
        Some(Lookup { footprint, sampler, coordinates })
    }

    pub fn sample(
        &self,
        thread: &Thread,
        step: &Step,
        gradients: Option<&Gradients>,
    ) -> Option<Vector> {
        use Opcode::*;
        let opcode = step.instruction.opcode;
        let Lookup { footprint, sampler, coordinates } =
            self.lookup(thread, step, self.code.program.texel_offset(step.instruction))?;
        let Some(footprint) = footprint else { return Some([ZERO; 4]) };
        let mut extras = step.sources().skip(1).map(|source| self.floats(thread, source));
        let mut next = || extras.next().unwrap_or(UNDEFINED);
        let reference = opcode.has(opcode_flags::COMPARES).then(|| next()[0]);
        let from = |derivatives| level_of_detail(&footprint, &coordinates, derivatives);
        let implicit = || from(gradients?.coarse());
        let lod = match opcode {
            SampleCLz | SampleCLzS => Some(Span::point(0.0)),
            SampleL | SampleLS => next()[0].span(),
            SampleD | SampleDClS => from([next(), next()]),
            SampleB | SampleBClS => {
                let bias = next()[0].span().filter(|bias| bias.magnitude() <= 15.0);
                bias.and_then(|bias| sum(implicit()?, bias))
            }
            _ => implicit(),
        };
        let least = if opcode.has(opcode_flags::CLAMPS) {
            next()[0].span()?
        } else {
            Span::point(f64::NEG_INFINITY)
        };
        let texture = footprint.texture;
        if texture.format.component != ComponentType::Float
            || reference.is_some() && texture.size[2] > 1
        {
            return None;
        }
        let prepare = |texel: Vector| {
            reference.map_or(texel, |reference| [compare(&sampler, reference, texel[0]); 4])
        };
        let filtered = || {
            let lod = clamp_level(&footprint, &sampler, lod, least);
            Some(filter_mips(&footprint, &sampler, lod, &prepare)?.map(Value::within))
        };
        let coarsest = coarsest_level(texture, &sampler);
        if least.high <= coarsest {
            return filtered();
        }
        // A clamp that leaves no mip reads as an access out of bounds (5.9.4.5.4). Whether a
        // comparison then gives that 0, or compares with it as a gather does (5.8.6.3), is left open.
        let outside = missing_channels(texture.format);
        let outside =
            if reference.is_some() { either([ZERO; 4], prepare(outside)) } else { outside };
        Some(if least.low > coarsest { outside } else { either(filtered()?, outside) })
    }

    pub fn gather(&self, thread: &Thread, step: &Step) -> Option<Vector> {
        use Opcode::*;
        let opcode = step.instruction.opcode;
        let mut offset = self.code.program.texel_offset(step.instruction);
        if matches!(opcode, Gather4Po | Gather4PoC | Gather4PoS | Gather4PoCS) {
            let [u, v, ..] = self.integers(thread, step.sources().nth(1)?);
            offset = [u?, v?, 0].map(|bits| (bits << 26) as i32 >> 26);
        }
        let Lookup { footprint, sampler, .. } = self.lookup(thread, step, offset)?;
        let Some(footprint) = footprint else { return Some([ZERO; 4]) };
        let selector = step.find(Role::Sampler)?;
        let channel = selector.component(0);
        let mut reference = None;
        if opcode.has(opcode_flags::COMPARES) {
            let function_is_known =
                self.job.options.comparisons.contains_key(&self.binding(thread, selector)?);
            reference = Some(self.floats(thread, step.sources().last()?)[0]);
            if channel != 0 && !function_is_known {
                return None;
            }
        }
        let [us, vs] = [0, 1].map(|axis| footprint.candidates(axis, 0, Filter::Linear));
        let (us, vs) = (us?, vs?);
        // Counterclockwise from the lower left.
        Some([(0, 1), (1, 1), (1, 0), (0, 0)].map(|(right, down)| {
            let positions =
                us.iter().flat_map(|u| vs.iter().map(move |v| [u[right].0, v[down].0, 0]));
            let values = positions.map(|position| {
                let value = footprint
                    .texel(0, position, Filter::Linear)
                    .map_or(Value::Undefined, |texel| texel[channel]);
                reference.map_or(value, |reference| compare(&sampler, reference, value))
            });
            values.reduce(Value::join).unwrap_or(Value::Undefined)
        }))
    }

    /// The `lod` instruction. Its address has no array layer.
    pub fn query_lod(&self, thread: &Thread, step: &Step, gradients: &Gradients) -> Option<Vector> {
        let sampler = self.job.sampler(self.binding(thread, step.find(Role::Sampler)?)?);
        let Some(texture) = self.texture(self.binding(thread, step.find(Role::Resource)?)?) else {
            return Some([ZERO; 4]);
        };
        let mut coordinates = self.floats(thread, step.sources().next()?);
        coordinates[usize::from(texture.dimension.axes())] = ZERO;
        let footprint = Footprint::new(texture, sampler.address, &coordinates, [0; 3])?;
        let lod = level_of_detail(&footprint, &coordinates, gradients.coarse());
        let mut clamped = clamp_level(&footprint, &sampler, lod, Span::point(f64::NEG_INFINITY));
        if sampler.mip_filter == Filter::Point {
            // Vulkan reports the mip that would be read.
            clamped = clamped.join(Span {
                low: (clamped.low - 0.5).ceil().abs(),
                high: (clamped.high + 0.5).floor(),
            });
        }
        let unclamped = lod
            .filter(|lod| lod.magnitude() < 16.0)
            .and_then(|lod| sum(lod, Span::point(sampler.lod_bias.into())));
        Some([
            Value::within(clamped),
            unclamped.map_or(Value::Undefined, Value::within),
            ZERO,
            ZERO,
        ])
    }
}
