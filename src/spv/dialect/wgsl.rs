//! For naga, on the way to WGSL.

use std::collections::BTreeMap;

use spirv::{Decoration, ExecutionMode, GlslStd450Op as Glsl, Op};

use super::{Instruction, Types, instructions, retain};
use crate::spv::{AsType, Builder, FunctionId, Id, Scalar, Type, ValueId, append};

const INFINITY: u32 = 0x7f80_0000;

/// Where an instruction's signed operands start, and how many there are. SPIR-V takes the sign from
/// the opcode, but WGSL from the type, and naga doesn't always convert.
fn signed_operands(instruction: Instruction) -> Option<(usize, usize)> {
    match instruction.op() {
        Op::ShiftRightArithmetic | Op::BitFieldSExtract | Op::SNegate | Op::ConvertSToF => {
            Some((3, 1))
        }
        Op::ConvertFToS => Some((3, 0)),
        Op::ExtInst => match Glsl::from_u32(instruction.0[4])? {
            Glsl::SAbs | Glsl::SMin | Glsl::SMax | Glsl::SClamp | Glsl::FindSMsb => {
                Some((5, instruction.0.len() - 5))
            }
            _ => None,
        },
        _ => None,
    }
}

/// naga takes every comparison as one that fails for NaN.
fn ordered_opposite(op: Op) -> Option<Op> {
    Some(match op {
        Op::FUnordNotEqual => Op::FOrdEqual,
        Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
        Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
        Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
        Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
        _ => return None,
    })
}

impl Builder {
    /// Leaves only what naga reads, and reads rightly.
    #[cold]
    pub fn rewrite_for_wgsl(&mut self) {
        use {Decoration::*, ExecutionMode::*};
        // The reflection has refused or warned of the shaders in which these matter.
        let hints = [NoContraction, RelaxedPrecision, Coherent, Volatile].map(|it| it as u32);
        retain(&mut self.decorations, |it| it.op() != Op::Decorate || !hints.contains(&it.0[2]));
        let hints = [EarlyFragmentTests, DepthGreater, DepthLess].map(|it| it as u32);
        retain(&mut self.execution_modes, |it| !hints.contains(&it.0[2]));
        if instructions(&self.globals).any(|it| it.op() == Op::TypeImage) {
            // naga panics unless it finds the type of a texel's coordinates without their layer.
            for width in [2, 3] {
                Scalar::Uint.times(width).declare(self);
            }
        }
        self.replace_instructions();
        self.hide_constants();
        self.cut_chains();
    }

    fn replace_instructions(&mut self) {
        let code = self.code.take();
        let types = self.types_of_values(&code);
        let has_loops = instructions(&code).any(|it| it.op() == Op::LoopMerge);
        let (mut high_products, mut discard) = (BTreeMap::new(), None::<FunctionId>);
        let mut returns_value = false;
        for instruction in instructions(&code) {
            let words = instruction.0;
            match instruction.op() {
                Op::Function => {
                    returns_value = self.result_type_of(instruction).is_some();
                    self.keep(instruction);
                }
                Op::IsNan => {
                    let is_nan = self.is_nan(&types, instruction.value(3));
                    self.define(instruction, is_nan);
                }
                // A compiler that assumes no NaN would fold this test for one.
                op @ (Op::FOrdEqual | Op::FUnordNotEqual) if words[3] == words[4] => {
                    let mut result = self.is_nan(&types, instruction.value(3));
                    if op == Op::FOrdEqual {
                        let ty = types.of(instruction.value(2));
                        result = self.compute(Op::LogicalNot, ty, [result]);
                    }
                    self.define(instruction, result);
                }
                // WGSL's `&&` and `||` take no vectors.
                op @ (Op::LogicalAnd | Op::LogicalOr)
                    if types.of(instruction.value(2)).width > 1 =>
                {
                    let [a, b] = [3, 4].map(|at| instruction.value(at));
                    let operands = if op == Op::LogicalAnd { [a, b, a] } else { [a, a, b] };
                    let result = self.compute(Op::Select, types.of(a), operands);
                    self.define(instruction, result);
                }
                op @ (Op::UMulExtended | Op::SMulExtended) => {
                    let factors = [3, 4].map(|at| instruction.value(at));
                    let high = self.high_product(types.of(factors[0]), factors, op);
                    high_products.insert(words[2], high);
                }
                // Only the high half is ever taken.
                Op::CompositeExtract if high_products.contains_key(&words[3]) => {
                    self.define(instruction, high_products[&words[3]]);
                }
                // naga would give a case that shares the default's block no code.
                Op::Switch => {
                    let cases = words[3..].chunks(2).filter(|case| case[1] != words[2]);
                    let cases = Vec::from_iter(cases.flatten().copied());
                    append(self.code.end(), Op::Switch, [words[1], words[2]], &cases);
                }
                // It takes a case that ends so for one that falls through.
                Op::Unreachable if !returns_value => self.statement(Op::Return, []),
                // WGSL's discarded pixel runs on, and might never leave its loop.
                Op::Kill if has_loops => {
                    let function = *discard.get_or_insert_with(|| self.new_id());
                    let void = self.result_type(None);
                    self.call(function, void, []);
                    self.statement(Op::Return, []);
                }
                op => match (signed_operands(instruction), ordered_opposite(op)) {
                    (Some(operands), _) => self.repeat_as_signed(instruction, &types, operands),
                    (_, Some(opposite)) => {
                        let [result, a, b] = [2, 3, 4].map(|at| instruction.value(at));
                        let holds = self.compute(opposite, types.of(result), [a, b]);
                        let fails = self.compute(Op::LogicalNot, types.of(result), [holds]);
                        self.define(instruction, fails);
                    }
                    _ => self.keep(instruction),
                },
            }
        }
        if let Some(function) = discard {
            self.begin_function(function, None, []);
            self.statement(Op::Kill, []);
            self.statement(Op::FunctionEnd, []);
        }
    }

    fn repeat_as_signed(
        &mut self,
        instruction: Instruction,
        types: &Types,
        (first, count): (usize, usize),
    ) {
        let mut words = instruction.0.to_vec();
        for (at, word) in words.iter_mut().enumerate().skip(first).take(count) {
            let (operand, ty) = (instruction.value(at), types.of(instruction.value(at)));
            if ty.scalar == Scalar::Uint {
                *word = self.compute(Op::Bitcast, ty.of(Scalar::Int), [operand]).number();
            }
        }
        let ty = types.of(instruction.value(2));
        if ty.scalar != Scalar::Uint {
            return self.keep(Instruction(&words));
        }
        let signed = self.repeat(instruction, ty.of(Scalar::Int), &words[3..]);
        let result = self.compute(Op::Bitcast, ty, [signed]);
        self.define(instruction, result);
    }

    /// An operation with the same literal for each component of its second operand.
    fn with_literal(&mut self, op: Op, ty: Type, value: ValueId, literal: u32) -> ValueId {
        let literal = self.constant(ty.of(Scalar::Uint), [literal; 4]);
        self.compute(op, ty, [value, literal])
    }

    fn is_nan(&mut self, types: &Types, mut value: ValueId) -> ValueId {
        let ty = types.of(value);
        if ty.scalar != Scalar::Float {
            value = self.compute(Op::FConvert, ty.of(Scalar::Float), [value]);
        }
        let bits = self.compute(Op::Bitcast, ty.of(Scalar::Uint), [value]);
        let magnitude = self.with_literal(Op::BitwiseAnd, ty.of(Scalar::Uint), bits, !(1 << 31));
        self.with_literal(Op::UGreaterThan, ty.of(Scalar::Bool), magnitude, INFINITY)
    }

    /// The upper 32 bits of a product, by long multiplication with digits of 16 bits.
    fn high_product(&mut self, ty: Type, [a, b]: [ValueId; 2], op: Op) -> ValueId {
        let digits = |module: &mut Self, value| {
            [(Op::BitwiseAnd, 0xffff), (Op::ShiftRightLogical, 16)]
                .map(|(op, literal)| module.with_literal(op, ty, value, literal))
        };
        let step = |module: &mut Self, factors, carry| {
            let product = module.compute(Op::IMul, ty, factors);
            module.compute(Op::IAdd, ty, [product, carry])
        };
        let ([a0, a1], [b0, b1]) = (digits(self, a), digits(self, b));
        let lowest = self.compute(Op::IMul, ty, [a0, b0]);
        let carry = self.with_literal(Op::ShiftRightLogical, ty, lowest, 16);
        let first_row = step(self, [a1, b0], carry);
        let [middle, carry] = digits(self, first_row);
        let second_row = step(self, [a0, b1], middle);
        let second_carry = self.with_literal(Op::ShiftRightLogical, ty, second_row, 16);
        let high = step(self, [a1, b1], carry);
        let mut high = self.compute(Op::IAdd, ty, [high, second_carry]);
        if op == Op::SMulExtended {
            // Taken as unsigned, a negative factor is too large by 2^32.
            for (factor, other) in [(a, b), (b, a)] {
                let is_negative = self.with_literal(Op::ShiftRightLogical, ty, factor, 31);
                let excess = self.compute(Op::IMul, ty, [is_negative, other]);
                high = self.compute(Op::ISub, ty, [high, excess]);
            }
        }
        high
    }
}
