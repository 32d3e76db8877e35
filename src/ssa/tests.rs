//! Lanes against plain arrays, and what a function knows of its values against real arithmetic.

use std::collections::HashMap;

use proptest::array::uniform4;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use spirv::Op;

use super::{Function, IntOp, Lane, Lanes, Origin, Reuse, Uniformity, Value};
use crate::interface::Target;
use crate::spv::{Scalar, Type};

fn begin(f: &mut Function) {
    f.begin_module(Target::Vulkan1_3, 32);
    f.follow_addresses();
    let id = f.module().new_id();
    f.begin(id, 32);
}

fn function() -> Function {
    let mut f = Function::default();
    begin(&mut f);
    f
}

/// A value that no instruction made.
fn input(f: &mut Function, ty: Type, is_divergent: bool) -> Value {
    let uniformity = if is_divergent { Uniformity::Divergent } else { Uniformity::Uniform };
    Value::new(f.module().new_id(), ty, uniformity)
}

fn literals(numbers: &[u32]) -> Lanes {
    numbers.iter().copied().map(Lane::literal).collect()
}

fn numbers(lanes: &[Lane]) -> Vec<u32> {
    lanes.iter().map(|lane| lane.as_literal().unwrap()).collect()
}

fn positions(mask: u8) -> impl Iterator<Item = usize> {
    (0..4).filter(move |at| mask >> at & 1 != 0)
}

/// Numbers of every length, and often those at which a bound or a shortcut changes.
fn number() -> impl Strategy<Value = u32> + Clone {
    prop_oneof![
        0..3u32,
        (any::<u32>(), 0..32u32).prop_map(|(bits, shift)| bits >> shift),
        (0..32u32, 0..2u32).prop_map(|(shift, more)| (u32::MAX >> shift).wrapping_add(more)),
    ]
}

/// An operation, and what a device computes for it.
type Arithmetic = (IntOp, fn(u32, u32) -> u32);

const ARITHMETIC: &[Arithmetic] = &[
    (IntOp::Add, u32::wrapping_add),
    (IntOp::Sub, u32::wrapping_sub),
    (IntOp::Mul, u32::wrapping_mul),
    (IntOp::And, |a, b| a & b),
    (IntOp::Or, |a, b| a | b),
    (IntOp::Xor, |a, b| a ^ b),
    (IntOp::ShiftLeft, |a, b| a << b),
    (IntOp::ShiftRight, |a, b| a >> b),
    (IntOp::ShiftRightSigned, |a, b| (a as i32 >> b) as u32),
    (IntOp::Min, u32::min),
    (IntOp::Max, u32::max),
];

/// A bound, and a number within it.
fn bounded_number() -> impl Strategy<Value = (u32, u32)> {
    number().prop_flat_map(|bound| (Just(bound), prop_oneof![Just(bound), Just(0), 0..=bound]))
}

/// Literals, or inputs and earlier results.
fn operand() -> impl Strategy<Value = [Result<Index, u32>; 4]> {
    let (earlier, literal) = (any::<Index>().prop_map(Ok), number().prop_map(Err));
    prop_oneof![
        3 => uniform4(earlier.clone()),
        1 => literal.clone().prop_map(|it| [it; 4]),
        1 => uniform4(literal.clone()),
        1 => uniform4(prop_oneof![earlier, literal]),
    ]
}

proptest! {
    #[test]
    fn lanes_follow_swizzles_and_masks(register: [u32; 4], swizzle: u8, mask in 1..16u8) {
        let lanes = register.map(Lane::literal);
        let component = |at: usize| register[usize::from(swizzle >> (2 * at) & 3)];
        let expected = Vec::from_iter(positions(mask).map(component));
        let selected = Lanes::select(&lanes, swizzle, mask);
        prop_assert_eq!(&numbers(&selected), &expected);
        // Components that were left out don't count.
        prop_assert_eq!(Some(&selected.bound()), expected.iter().max());
        prop_assert_eq!(selected.is_splat(), expected.iter().all(|it| *it == expected[0]));
        let expected = Vec::from_iter(positions(mask).map(|at| register[at]));
        prop_assert_eq!(numbers(&Lanes::masked(&lanes, mask)), expected);
    }

    #[test]
    fn lanes_spread_to_a_mask_alone(old: [u32; 4], new: [u32; 4], mask in 1..16u8, single: bool) {
        let width = mask.count_ones() as usize;
        let lanes = literals(&new[..if single { 1 } else { width }]);
        let wide = if single { vec![new[0]; width] } else { new[..width].to_vec() };
        prop_assert_eq!(&numbers(&lanes.widened(width as u8)), &wide);

        let (mut register, mut expected) = (old.map(Lane::literal), old);
        lanes.spread(&mut register, mask);
        positions(mask).zip(wide).for_each(|(at, number)| expected[at] = number);
        prop_assert_eq!(numbers(&register), expected);
    }

    #[test]
    fn a_bound_is_rounded_up_to_whole_bits_and_changes_nothing_else(
        scalar in select(&[Scalar::Float, Scalar::Uint, Scalar::Int, Scalar::Bool][..]),
        width in 1..=4u8,
        is_divergent: bool,
        bound in number(),
    ) {
        let value = input(&mut function(), scalar.times(width), is_divergent);
        prop_assert_eq!(value.ty(), scalar.times(width));
        prop_assert_eq!(value.lanes().bound(), u32::MAX);
        let lanes = value.lanes().bounded(bound);
        prop_assert_eq!(u64::from(lanes.bound()), (u64::from(bound) + 1).next_power_of_two() - 1);
        prop_assert!(lanes.width() == width && lanes.are_a_value_of(scalar));
        for (index, lane) in (0..).zip(lanes.iter()) {
            prop_assert_eq!((lane.value(), lane.index()), (value, index));
            prop_assert_eq!((lane.as_literal(), lane.is_divergent()), (None, is_divergent));
        }
    }

    #[test]
    fn bounds_origins_folds_and_shortcuts_agree_with_real_arithmetic(
        inputs in vec(bounded_number(), 1..5),
        steps in vec((select(ARITHMETIC), 1..=4usize, operand(), operand(), any::<bool>()), 1..24),
    ) {
        let f = &mut function();
        // Each lane so far, with what it holds when the inputs are these.
        let mut pool = Vec::new();
        for (bound, real) in inputs {
            pool.push((input(f, Type::UINT, false).lane().bounded(bound), real));
        }
        let mut held: HashMap<_, _> = pool.iter().map(|(lane, real)| (lane.code(), *real)).collect();
        for ((op, compute), width, a, b, remember) in steps {
            let reuse = if remember { Reuse::Remember } else { Reuse::Once };
            let [(a, real_a), (mut b, mut real_b)] = [a, b].map(|picks| {
                let picked = picks.map(|pick| match pick {
                    Ok(index) => *index.get(&pool),
                    Err(bits) => (Lane::literal(bits), bits),
                });
                (Lanes::from_iter(picked[..width].iter().map(|it| it.0)), picked.map(|it| it.1))
            });
            if matches!(op, IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightSigned) {
                b = f.int(IntOp::And, &b, &b.filled(31), reuse);
                real_b = real_b.map(|count| count & 31);
            }
            let result = f.int(op, &a, &b, reuse);
            prop_assert_eq!(result.len(), width);
            prop_assert!(result.are_literals() || !(a.are_literals() && b.are_literals()));
            for (at, &lane) in result.iter().enumerate() {
                let real = compute(real_a[at], real_b[at]);
                prop_assert!(real <= lane.bound(), "{op:?}: {real} is above {}", lane.bound());
                prop_assert!(real.trailing_zeros() >= lane.low_zeros(), "{op:?}: {real}");
                match f.origin(lane) {
                    Some(Origin::Offset(from, more)) => {
                        prop_assert_eq!(held[&from.code()].wrapping_add(more), real);
                    }
                    Some(Origin::Multiple(from, scale)) => {
                        prop_assert_eq!(held[&from.code()].wrapping_mul(scale), real);
                    }
                    other => prop_assert!(other.is_none()),
                }
                // A dropped or remembered operation gives an old lane, which must hold the same.
                let known = lane.as_literal().unwrap_or_else(|| *held.entry(lane.code()).or_insert(real));
                prop_assert_eq!(known, real, "{:?}", op);
                pool.push((lane, real));
            }
        }
    }

    #[test]
    fn a_result_diverges_if_and_only_if_an_operand_does(
        steps in vec((0..7, any::<[Index; 3]>()), 1..12),
        inputs in vec(prop::bool::weighted(0.25), 1..8),
    ) {
        let (f, ty) = (&mut function(), Scalar::Uint.times(2));
        let mut pool = Vec::from_iter(inputs.into_iter().map(|it| (input(f, ty, it), it)));
        for (kind, picks) in steps {
            let picked = picks.map(|pick| *pick.get(&pool));
            let [a, b, c] = picked.map(|it| it.0);
            let (lanes, operands) = match kind {
                0 => (f.negate(&a.lanes()), 1),
                1 => (f.int(IntOp::Add, &a.lanes(), &b.lanes(), Reuse::Remember), 2),
                2 => (f.compare(Op::IEqual, &a.lanes(), &b.lanes()), 2),
                3 => (f.shuffle(ty, [a, b], [0, 3, 0, 0]).lanes(), 2),
                4 => (Lanes::from_iter([a.lanes()[1], b.lane()]), 2),
                5 => {
                    let part = f.extract(b, 0);
                    (f.insert(a, 1, part).lanes(), 2)
                }
                _ => (f.choose(&a.lanes(), &b.lanes(), &c.lanes()), 3),
            };
            let result = f.join(&lanes, Scalar::Uint);
            let expected = picked[..operands].iter().any(|it| it.1);
            prop_assert_eq!(result.uniformity() == Uniformity::Divergent, expected, "{}", kind);
            pool.push((result, expected));
        }
    }
}
