//! Hides constants from WGSL's compile-time evaluation. There an infinity, a NaN or an overflow is
//! an error, and a denormal, which is most often an integer's bits, may be flushed. The same
//! means cuts long chains of operations, which naga would write as one nested expression.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{Op, StorageClass};

use super::{Instruction, Types, instructions, retain};
use crate::spv::{Builder, Id, Scalar, Type, ValueId, VariableId};

/// Browsers refuse an expression that nests about twice as deep.
const MOST_DEPTH: u32 = 24;

/// The places of the operands that can be numbers. The others are literals, pointers or labels.
fn number_operands(instruction: Instruction) -> impl Iterator<Item = usize> + use<> {
    use Op::*;
    let end = instruction.0.len();
    let (places, mask) = match instruction.op() {
        ExtInst => (5..end, 0),
        CompositeExtract => (3..4, 0),
        CompositeInsert | VectorShuffle => (3..5, 0),
        ImageSampleImplicitLod | ImageSampleExplicitLod | ImageFetch | ImageRead => (3..end, 5),
        ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageGather | ImageDrefGather => {
            (3..end, 6)
        }
        ImageWrite => (2..4, 0),
        Store => (2..3, 0),
        ReturnValue => (1..2, 0),
        Load | ArrayLength | Function | Switch | LoopMerge | BranchConditional => (0..0, 0),
        _ => (3..end, 0),
    };
    places.filter(move |&at| at != mask)
}

fn is_unwritable(float: u32) -> bool {
    let exponent = float >> 23 & 0xff;
    exponent == 0xff || exponent == 0 && float << 1 != 0
}

/// By type, the variable through which values pass.
#[derive(Default)]
struct Detours(BTreeMap<usize, VariableId>);

impl Detours {
    /// The same value, but known only at run time. Drivers see through this.
    fn hide(&mut self, module: &mut Builder, ty: Type, value: ValueId) -> ValueId {
        let known = self.0.entry(ty.index());
        let variable = *known.or_insert_with(|| module.variable(StorageClass::Private, ty, None));
        module.statement(Op::Store, [variable.pointer(), value]);
        module.compute(Op::Load, ty, [variable.pointer()])
    }
}

impl Builder {
    /// Takes the float constants out that WGSL has no literal for, and returns their bits.
    fn take_unwritable_floats(&mut self) -> BTreeMap<u32, (Type, [u32; 4])> {
        let (mut scalars, mut taken) = (BTreeMap::new(), BTreeMap::new());
        for instruction in instructions(&self.globals) {
            let ty = self.result_type_of(instruction).filter(|ty| ty.scalar == Scalar::Float);
            let (Some(ty), [_, _, id, operands @ ..]) = (ty, instruction.0) else { continue };
            let bits = match instruction.op() {
                Op::Constant => [*scalars.entry(*id).or_insert(operands[0]); 4],
                Op::ConstantComposite => [0, 1, 2, 3]
                    .map(|at| operands.get(at).and_then(|it| scalars.get(it)).map_or(0, |it| *it)),
                _ => continue,
            };
            if bits.into_iter().any(is_unwritable) {
                taken.insert(*id, (ty, bits));
            }
        }
        retain(&mut self.globals, |it| {
            !(matches!(it.op(), Op::Constant | Op::ConstantComposite)
                && taken.contains_key(&it.0[2]))
        });
        taken
    }

    /// No float constant may be asked for after this.
    pub(super) fn hide_constants(&mut self) {
        let code = self.code.take();
        let (types, unwritable) = (self.types_of_values(&code), self.take_unwritable_floats());
        let is_constant = |it: &Instruction| {
            matches!(it.op(), Op::Constant | Op::ConstantComposite | Op::ConstantNull)
                || matches!(it.op(), Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstant)
        };
        let mut constants =
            instructions(&self.globals).filter(is_constant).map(|it| it.0[2]).collect();
        let (mut detours, mut made) = (Detours::default(), BTreeMap::new());
        let (mut rest, mut awaits_body) = (instructions(&code), false);
        while let Some(instruction) = rest.next() {
            let mut words = instruction.0.to_vec();
            for at in number_operands(instruction) {
                words[at] = made.get(&words[at]).map_or(words[at], |it: &ValueId| it.number());
            }
            self.stop_evaluation(&mut words, &types, &mut constants, &mut detours);
            self.keep(Instruction(&words));
            awaits_body |= instruction.op() == Op::Function;
            if instruction.op() != Op::Label || !std::mem::take(&mut awaits_body) {
                continue;
            }
            made.clear();
            let body = rest.clone().take_while(|it| it.op() != Op::FunctionEnd);
            for id in body.flat_map(|it| number_operands(it).map(move |at| it.0[at])) {
                let Some(&(ty, bits)) = unwritable.get(&id) else { continue };
                made.entry(id).or_insert_with(|| {
                    let bits = self.constant(ty.of(Scalar::Uint), bits);
                    let bits = detours.hide(self, ty.of(Scalar::Uint), bits);
                    self.compute(Op::Bitcast, ty, [bits])
                });
            }
        }
    }

    /// Passes a value through a variable wherever it ends a long chain.
    pub(super) fn cut_chains(&mut self) {
        let (code, mut detours) = (self.code.take(), Detours::default());
        let mut depths = BTreeMap::new();
        for instruction in instructions(&code) {
            // naga gives the results of these a name.
            let is_named = matches!(instruction.op(), Op::Phi | Op::FunctionCall);
            let operands =
                number_operands(instruction).filter_map(|at| depths.get(&instruction.0[at]));
            let depth = operands.max().map_or(1, |depth| depth + 1);
            match self.result_type_of(instruction).filter(|_| !is_named) {
                Some(ty) if depth > MOST_DEPTH => {
                    let value = self.repeat(instruction, ty, &instruction.0[3..]);
                    let value = detours.hide(self, ty, value);
                    self.define(instruction, value);
                }
                ty => {
                    depths.extend(ty.map(|_| (instruction.0[2], depth)));
                    self.keep(instruction);
                }
            }
        }
    }

    /// Hides an operand of an instruction that computes with constants alone.
    fn stop_evaluation(
        &mut self,
        words: &mut [u32],
        types: &Types,
        constants: &mut BTreeSet<u32>,
        detours: &mut Detours,
    ) {
        use Op::*;
        let instruction = Instruction(words);
        let Some(first) = number_operands(instruction).next() else { return };
        if self.result_type_of(instruction).is_none()
            || !number_operands(instruction).all(|at| constants.contains(&words[at]))
        {
            return;
        }
        if matches!(
            instruction.op(),
            CompositeExtract | CompositeInsert | CompositeConstruct | VectorShuffle | CopyObject
        ) {
            constants.insert(words[2]);
        } else {
            let operand = instruction.value(first);
            words[first] = detours.hide(self, types.of(operand), operand).number();
        }
    }
}
