//! Ways in which fxc writes things, that take more than one instruction to see.

use spirv::{GlslStd450Op as Glsl, Op};

use super::modify;
use crate::components::first_components;
use crate::lower::operands::Source;
use crate::lower::{Lowering, Step};
use crate::spv::{Scalar, Type};
use crate::ssa::{Function, IntOp, Lane, Lanes, Origin, Reuse, Value};

const ONE: u32 = 1f32.to_bits();

/// [`Function::choose`], which also notes a result that is 0 or 1.
pub fn choose(f: &mut Function, condition: &Lanes, if_true: &Lanes, if_false: &Lanes) -> Lanes {
    let chosen = f.choose(condition, if_true, if_false);
    let when_set = match (if_true.single_literal(), if_false.single_literal()) {
        _ if condition.single_literal().is_some() => return chosen,
        (Some(ONE), Some(0)) => true,
        (Some(0), Some(ONE)) => false,
        _ => return chosen,
    };
    let conditions = condition.to_register();
    f.note_origins(&chosen, |at| Origin::Mask { condition: conditions[at], when_set })
}

impl Lowering<'_> {
    /// A dot product of masks and ones counts the masks. As integers, it leaves no float for each
    /// that a driver would keep in a register until the masks' next use. Returns whether it was one.
    #[inline]
    pub(super) fn count_masks(&mut self, step: &Step, width: u8) -> bool {
        let [masks, ones] = step.sources();
        ones.is_literal() && self.count_with_literal(step, [masks, ones], first_components(width))
    }

    #[inline(never)]
    fn count_with_literal(&mut self, step: &Step, sources: [Source; 2], positions: u8) -> bool {
        if self.floats(sources[1], positions).single_literal() != Some(ONE) {
            return false;
        }
        let (masks, f) = (self.floats(sources[0], positions), &mut *self.f);
        let origins = masks.to_register().map(|lane| f.origin(lane));
        if !origins.iter().all(|origin| matches!(origin, Some(Origin::Mask { .. }))) {
            return false;
        }
        let mut count = Lanes::from(Lane::ZERO);
        for origin in &origins[..masks.len()] {
            if let Some(Origin::Mask { condition, when_set }) = *origin {
                let [yes, no] = [when_set, !when_set].map(|it| Lane::literal(it.into()).into());
                let one = f.choose(&condition.into(), &yes, &no);
                count = f.int(IntOp::Add, &count, &one, Reuse::Once);
            }
        }
        self.write_count(step, count[0], masks.len() as u32);
        true
    }

    fn write_count(&mut self, step: &Step, count: Lane, most: u32) {
        let integer = self.f.join_one(count, Scalar::Uint);
        let sum = self.f.op(Op::ConvertUToF, Type::FLOAT, [integer]);
        let sum = self.f.note_origin(sum.lane(), Origin::Count { count, most });
        self.alu.looks_through_sums = true;
        self.write(step, &sum.into());
    }

    /// Writes an `add` in a better way, and returns whether there was one.
    #[inline(never)]
    pub(super) fn add_by_origins(&mut self, step: &Step) -> bool {
        self.add_counts(step) || self.alu.notes_products && self.add_product(step)
    }

    /// Counts add up as integers too, which leaves one conversion for all of them.
    fn add_counts(&mut self, step: &Step) -> bool {
        let sources = step.sources::<2>();
        let is_plain = |it: &Source| it.is_register() && !it.is_absolute() && !it.is_negated();
        if !step.live().is_power_of_two() || !sources.iter().all(is_plain) {
            return false;
        }
        let lanes = sources.map(|it| self.bits(it, step.live())[0]);
        let [Some(Origin::Count { count, most }), Some(Origin::Count { count: more, most: also })] =
            lanes.map(|lane| self.f.origin(lane))
        else {
            return false;
        };
        // Larger floats would round.
        if most + also > 1 << f32::MANTISSA_DIGITS {
            return false;
        }
        let sum = self.f.int_lane(IntOp::Add, count, more);
        self.write_count(step, sum, most + also);
        true
    }

    #[inline(never)]
    pub(super) fn write_product(&mut self, step: &Step, product: Value, factors: [Value; 2]) {
        let mut lanes = product.lanes();
        if step.statement.precise_mask() == 0 {
            let [a, b] = factors.map(|it| it.lanes().to_register());
            lanes = self.f.note_origins(&lanes, |at| Origin::Product(a[at], b[at]));
        }
        self.write(step, &lanes);
    }

    /// Writes an `add` as the `mad` that fxc might have, and returns whether it did.
    ///
    /// Each component is fused if it adds a product, whatever else uses that. Of two products it
    /// takes the later, as a `mad` does.
    fn add_product(&mut self, step: &Step) -> bool {
        let sources = step.sources::<2>();
        let is_product = |source: Source| source.is_register() && !source.is_absolute();
        if step.statement.precise_mask() != 0 {
            return false;
        }
        let lanes = sources.map(|it| match is_product(it) {
            true => self.bits(it, step.live()).to_register(),
            false => [Lane::ZERO; 4],
        });
        let factors = |side: usize, at: usize| match self.f.origin(lanes[side][at])? {
            Origin::Product(a, b) => Some((lanes[side][at].code(), side, [a, b])),
            _ => None,
        };
        let fused = [0, 1, 2, 3].map(|at| {
            [0, 1].into_iter().filter_map(|side| factors(side, at)).max_by_key(|it| it.0)
        });
        if fused.iter().all(Option::is_none) {
            return false;
        }
        let width = step.live().count_ones() as usize;
        let mut columns = [[Lane::ZERO; 4]; 3];
        let mut terms = [None; 2];
        let mut term = |this: &mut Self, side: usize, at: usize| {
            terms[side].get_or_insert_with(|| this.floats(sources[side], step.live()))[at]
        };
        for (at, fused) in fused.into_iter().enumerate().take(width) {
            // Times 1, a component that adds no product stays a plain sum.
            let (side, [mut a, b]) = match fused {
                Some((_, side, factors)) => (side, factors),
                None => (0, [term(self, 0, at), ONE.into()]),
            };
            if fused.is_some() && sources[side].is_negated() {
                a = modify(self.f, &a.value().lanes(), Scalar::Float, false, true)
                    [a.index() as usize];
            }
            [columns[0][at], columns[1][at], columns[2][at]] = [a, b, term(self, 1 - side, at)];
        }
        let mask = first_components(width as u8);
        let operands = columns.map(|it| self.f.join(&Lanes::masked(&it, mask), Scalar::Float));
        let sum =
            self.f.arithmetic(Glsl::Fma, self.alu.exactness(step), operands[0].ty(), operands);
        self.write_value(step, sum);
        true
    }
}
