//! Instructions that compute: moves, float, double and integer arithmetic, conversions, derivatives.

mod convert;
mod derivative;
mod double;
mod float;
mod half;
mod idioms;
pub mod integer;

use spirv::{GlslStd450Op, Op};

use super::operands::Source;
use super::{Lowering, Step};
use crate::dxbc::Opcode;
use crate::interface::Feature;
use crate::reflect::Plan;
use crate::spv::{FunctionId, Real, Scalar, Type};
use crate::ssa::{Exactness, Function, Lane, Lanes, Value};
pub use convert::convert_integers;
pub use float::reciprocal;

/// An opcode at one type and exactness.
type Expansion = (Opcode, Type, Exactness);

#[derive(Default)]
pub struct Buffers {
    /// An instruction that takes many in SPIR-V, and that a shader repeats, becomes a function.
    /// Drivers inline it.
    expansions: Vec<(Expansion, FunctionId)>,
    deferred_derivatives: Vec<derivative::Deferred>,
}

pub struct Alu<'a> {
    lists: &'a mut Buffers,
    /// How a precise result is marked, and how any other.
    precise: Exactness,
    usual: Exactness,
    /// Whether a `mul` leaves its [`crate::ssa::Origin`], for an `add` to fuse with.
    notes_products: bool,
    /// Whether an `add` may find an origin that it has a use for.
    looks_through_sums: bool,
    pub computes_halves: bool,
}

impl<'a> Alu<'a> {
    pub fn new(plan: &Plan, lists: &'a mut Buffers) -> Self {
        lists.expansions.clear();
        lists.deferred_derivatives.clear();
        let (precise, usual) = match (plan.uses(Feature::FloatControls2), plan.is_wholly_precise())
        {
            (true, true) => (Exactness::Unmarked, Exactness::Unmarked),
            (true, false) => (Exactness::NoFastMath, Exactness::Unmarked),
            (false, true) => (Exactness::NoContraction, Exactness::NoContraction),
            (false, false) => (Exactness::NoContraction, Exactness::Unmarked),
        };
        let notes_products = plan.fuses_products() && plan.analysis.counts.repeats(Opcode::Add, 1);
        Self {
            lists,
            precise,
            usual,
            notes_products,
            looks_through_sums: notes_products,
            computes_halves: plan.computes_halves(),
        }
    }

    #[inline]
    pub fn exactness(&self, step: &Step) -> Exactness {
        if step.statement.precise_mask() == 0 { self.usual } else { self.precise }
    }

    /// Calls the function for an instruction, which `body` writes at the first call.
    fn call_expansion<const N: usize>(
        &mut self,
        f: &mut Function,
        step: &Step,
        result: Type,
        arguments: [Value; N],
        body: impl FnOnce(&mut Function, [Value; N]) -> Value,
    ) -> Value {
        let what = (step.opcode(), arguments[0].ty(), self.exactness(step));
        let known = self.lists.expansions.iter().find(|known| known.0 == what).map(|known| known.1);
        let function = known.unwrap_or_else(|| {
            let function =
                f.define(Some(result), [what.1; N], 0, |f, values| Some(body(f, values)));
            self.lists.expansions.push((what, function));
            function
        });
        f.call(function, result, arguments)
    }
}

/// Moves keep every bit unless they have a modifier, and a `mov` writes no code.
impl Lowering<'_> {
    #[inline(always)]
    pub(super) fn mov(&mut self, step: &Step) {
        let [source] = step.sources();
        if let Some(lanes) = self.quick_lanes(source, step.live()) {
            return self.write(step, &lanes);
        }
        let lanes = self.floats(source, step.live());
        self.write(step, &lanes);
    }

    pub(super) fn conditional_move(&mut self, step: &Step) {
        let lanes = self.choose(step.sources(), step.live());
        self.write(step, &lanes);
    }

    /// True puts the second value in the first destination (22.9.3).
    pub(super) fn conditional_swap(&mut self, step: &Step) {
        let [condition, a, b] = step.sources();
        let results = [(0, b, a), (1, a, b)].map(|(which, if_true, if_false)| {
            match step.facts.live_mask(which) {
                0 => Lanes::EMPTY,
                mask => self.choose([condition, if_true, if_false], mask),
            }
        });
        self.write_both(step, results);
    }

    fn choose(&mut self, [condition, if_true, if_false]: [Source; 3], mask: u8) -> Lanes {
        let condition = self.integers(condition, mask);
        let [if_true, if_false] = [self.floats(if_true, mask), self.floats(if_false, mask)];
        idioms::choose(self.f, &condition, &if_true, &if_false)
    }
}

/// Takes the absolute value, and then negates it. Integers count as signed. Literals stay
/// literals, which the analysis counts on for offsets.
#[inline(never)]
pub fn modify(
    f: &mut Function,
    lanes: &Lanes,
    scalar: Scalar,
    absolute: bool,
    negate: bool,
) -> Lanes {
    if scalar == Scalar::Uint {
        let lanes = if !absolute {
            *lanes
        } else if lanes.are_literals() {
            lanes.map(|lane| Lane::literal((lane.code() as i32).unsigned_abs()))
        } else {
            let value = f.join(lanes, scalar);
            f.pure(GlslStd450Op::SAbs, value.ty(), [value]).lanes()
        };
        return if negate { f.negate(&lanes) } else { lanes };
    }
    if scalar == Scalar::Float && lanes.are_literals() {
        let [cleared, flipped] = [absolute, negate].map(|on| u32::from(on) << 31);
        return lanes.map(|lane| Lane::literal(lane.code() & !cleared ^ flipped));
    }
    let (ty, mut value) = (lanes.type_as(scalar), f.join(lanes, scalar));
    if absolute {
        value = f.pure(GlslStd450Op::FAbs, ty, [value]);
    }
    if negate { f.pure(Op::FNegate, ty, [value]) } else { value }.lanes()
}

/// Clamps to 0..1. NaN becomes 0.
pub fn saturate(f: &mut Function, value: Value) -> Value {
    let ty = value.ty();
    let [low, high] = [Real::ZERO, Real::ONE].map(|limit| f.real(ty, limit));
    f.op(GlslStd450Op::NClamp, ty, [value, low, high])
}
