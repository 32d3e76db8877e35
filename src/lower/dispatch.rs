//! What each opcode means. The match has no wildcard, so a new opcode must be given a meaning here.

use spirv::{GlslStd450Op as Glsl, Op};

use super::alu::integer::{self as int, binary};
use super::resources::Level;
use super::{Lowering, Step};
use crate::dxbc::Opcode::*;
use crate::fast_paths::are_on;
use crate::spv::Scalar;
use crate::ssa::{IntOp, Jump};

impl Lowering<'_> {
    /// A fast path: a processor predicts these few tests better than one jump to any handler.
    #[inline(always)]
    pub(super) fn instruction(&mut self, step: &Step) {
        match step.opcode() {
            Mad if are_on() => self.multiply_add(step),
            Mul if are_on() => self.multiply(step),
            Add if are_on() => self.add(step),
            Mov if are_on() => self.mov(step),
            Dp3 if are_on() => self.dot(step, 3),
            Dp4 if are_on() => self.dot(step, 4),
            _ => self.any_instruction(step),
        }
    }

    /// [`Self::instruction`] in the few shaders that need more around it.
    #[inline(never)]
    pub(super) fn hooked_instruction(&mut self, step: &Step) {
        if self.has_statement_hooks() {
            self.before_statement(step);
        }
        if self.alu.computes_halves && step.is_half_arithmetic() {
            return self.half_arithmetic(step);
        }
        self.any_instruction(step);
    }

    #[inline(never)]
    #[rustfmt::skip]
    #[deny(clippy::wildcard_enum_match_arm)]
    fn any_instruction(&mut self, step: &Step) {
        match step.opcode() {
            Mov => self.mov(step),
            MovC => self.conditional_move(step),
            SwapC => self.conditional_swap(step),

            Add => self.add(step),
            Mul => self.multiply(step),
            Mad => self.multiply_add(step),
            Div => self.divide(step),
            Dp2 => self.dot(step, 2),
            Dp3 => self.dot(step, 3),
            Dp4 => self.dot(step, 4),
            Rcp => self.reciprocal(step),
            Frc => self.fraction(step),
            SinCos => self.sine_and_cosine(step),
            // Unlike FMin and FMax, these return the operand that is not NaN (22.10.10).
            Min => self.float_function::<2>(step, Glsl::NMin),
            Max => self.float_function::<2>(step, Glsl::NMax),
            Exp => self.float_function::<1>(step, Glsl::Exp2),
            Log => self.float_function::<1>(step, Glsl::Log2),
            Sqrt => self.float_function::<1>(step, Glsl::Sqrt),
            Rsq => self.float_function::<1>(step, Glsl::InverseSqrt),
            RoundNe => self.float_function::<1>(step, Glsl::RoundEven),
            RoundNi => self.float_function::<1>(step, Glsl::Floor),
            RoundPi => self.float_function::<1>(step, Glsl::Ceil),
            RoundZ => self.float_function::<1>(step, Glsl::Trunc),
            // Only inequality holds for NaN (22.6.8).
            Eq => self.compare_floats(step, Op::FOrdEqual),
            Ne => self.compare_floats(step, Op::FUnordNotEqual),
            Lt => self.compare_floats(step, Op::FOrdLessThan),
            Ge => self.compare_floats(step, Op::FOrdGreaterThanEqual),
            DerivRtx | DerivRtxCoarse => self.derivative(step, Op::DPdxCoarse),
            DerivRty | DerivRtyCoarse => self.derivative(step, Op::DPdyCoarse),
            DerivRtxFine => self.derivative(step, Op::DPdxFine),
            DerivRtyFine => self.derivative(step, Op::DPdyFine),

            IAdd => self.add_integers(step),
            IMad | UMad => self.on_integers(step, int::multiply_add),
            INeg => self.on_integers(step, |f, [a]| f.negate(a)),
            And => self.on_integers(step, |f, both| int::bitwise(f, IntOp::And, Op::LogicalAnd, both)),
            Or => self.on_integers(step, |f, both| int::bitwise(f, IntOp::Or, Op::LogicalOr, both)),
            Xor => self.on_integers(step, |f, both| int::bitwise(f, IntOp::Xor, Op::LogicalNotEqual, both)),
            Not => self.on_integers(step, int::not),
            IShl => self.on_integers(step, |f, both| int::shift(f, IntOp::ShiftLeft, both)),
            IShr => self.on_integers(step, |f, both| int::shift(f, IntOp::ShiftRightSigned, both)),
            UShr => self.on_integers(step, |f, both| int::shift(f, IntOp::ShiftRight, both)),
            IEq => self.on_integers(step, |f, [a, b]| f.compare(Op::IEqual, a, b)),
            INe => self.on_integers(step, |f, [a, b]| f.compare(Op::INotEqual, a, b)),
            ILt => self.on_integers(step, |f, [a, b]| f.compare(Op::SLessThan, a, b)),
            IGe => self.on_integers(step, |f, [a, b]| f.compare(Op::SGreaterThanEqual, a, b)),
            ULt => self.on_integers(step, |f, [a, b]| f.compare(Op::ULessThan, a, b)),
            UGe => self.on_integers(step, |f, [a, b]| f.compare(Op::UGreaterThanEqual, a, b)),
            UMin => self.on_integers(step, |f, [a, b]| binary(f, IntOp::Min, a, b)),
            UMax => self.on_integers(step, |f, [a, b]| binary(f, IntOp::Max, a, b)),
            IMin => self.on_integers(step, |f, both| int::signed_extreme(f, Glsl::SMin, i32::min, both)),
            IMax => self.on_integers(step, |f, both| int::signed_extreme(f, Glsl::SMax, i32::max, both)),
            CountBits => self.on_integers(step, |f, [a]| int::apply(f, Op::BitCount, [a]).bounded(32)),
            BfRev => self.on_integers(step, |f, [a]| int::apply(f, Op::BitReverse, [a])),
            FirstBitLo => self.on_integers(step, |f, [a]| int::apply(f, Glsl::FindILsb, [a])),
            FirstBitHi => self.on_integers(step, |f, [a]| int::first_bit_from_top(f, Glsl::FindUMsb, a)),
            FirstBitShi => self.on_integers(step, |f, [a]| int::first_bit_from_top(f, Glsl::FindSMsb, a)),
            UBfe => self.on_integers(step, |f, all| int::extract_field(f, false, all)),
            IBfe => self.on_integers(step, |f, all| int::extract_field(f, true, all)),
            Bfi => self.on_integers(step, int::insert_field),
            Msad => self.on_integers(step, int::masked_differences),
            IMul => self.two_results(step, [|f, both| int::high_product(f, Op::SMulExtended, both), int::low_product]),
            UMul => self.two_results(step, [|f, both| int::high_product(f, Op::UMulExtended, both), int::low_product]),
            UDiv => self.two_results(step, [|f, both| int::divide(f, Op::UDiv, both), |f, both| int::divide(f, Op::UMod, both)]),
            UAddC => self.two_results(step, [|f, [a, b]| binary(f, IntOp::Add, a, b), int::carry]),
            USubB => self.two_results(step, [|f, [a, b]| binary(f, IntOp::Sub, a, b), int::borrow]),
            CheckAccessFullyMapped => self.check_status(step),

            ItoF => self.convert_integers(step, Scalar::Int, Scalar::Float),
            UtoF => self.convert_integers(step, Scalar::Uint, Scalar::Float),
            FtoI => self.truncate_floats(step, Scalar::Int),
            FtoU => self.truncate_floats(step, Scalar::Uint),
            F32toF16 => self.pack_halves(step),
            F16toF32 => self.unpack_halves(step),

            DMov => self.move_doubles(step),
            DMovC => self.choose_doubles(step),
            DAdd => self.double_arithmetic(step, Op::FAdd),
            DMul => self.double_arithmetic(step, Op::FMul),
            DDiv => self.double_arithmetic(step, Op::FDiv),
            DMin => self.double_extreme(step, Glsl::NMin),
            DMax => self.double_extreme(step, Glsl::NMax),
            DFma => self.fused_doubles(step),
            DRcp => self.double_reciprocal(step),
            DEq => self.compare_doubles(step, Op::FOrdEqual),
            DNe => self.compare_doubles(step, Op::FUnordNotEqual),
            DLt => self.compare_doubles(step, Op::FOrdLessThan),
            DGe => self.compare_doubles(step, Op::FOrdGreaterThanEqual),
            DtoF => self.narrow_doubles(step, Scalar::Float),
            DtoI => self.narrow_doubles(step, Scalar::Int),
            DtoU => self.narrow_doubles(step, Scalar::Uint),
            FtoD => self.widen_floats(step),
            ItoD => self.convert_integers(step, Scalar::Int, Scalar::Double),
            UtoD => self.convert_integers(step, Scalar::Uint, Scalar::Double),

            Sample | SampleClS | SampleC | SampleCClS => self.sample(step, Level::Implicit),
            SampleB | SampleBClS => self.sample(step, Level::Biased),
            SampleL | SampleLS => self.sample(step, Level::Given),
            SampleD | SampleDClS => self.sample(step, Level::Gradients),
            SampleCLz | SampleCLzS => self.sample(step, Level::Zero),
            Gather4 | Gather4C | Gather4Po | Gather4PoC | Gather4S | Gather4CS | Gather4PoS | Gather4PoCS => self.gather(step),
            Ld | LdS => self.load_texel(step, Level::Given),
            LdMs | LdMsS | LdUavTyped | LdUavTypedS => self.load_texel(step, Level::Zero),
            StoreUavTyped => self.store_texel(step),
            LdRaw | LdRawS | LdStructured | LdStructuredS => self.load_words(step),
            StoreRaw | StoreStructured => self.store_words(step),
            ResInfo => self.query(step, Self::resource_info),
            BufInfo => self.query(step, Self::buffer_size),
            SampleInfo => self.query(step, Self::sample_info),
            SamplePos => self.query(step, Self::sample_position),
            Lod => self.query(step, Self::lod),
            AtomicAnd | ImmAtomicAnd => self.atomic(step, Op::AtomicAnd),
            AtomicOr | ImmAtomicOr => self.atomic(step, Op::AtomicOr),
            AtomicXor | ImmAtomicXor => self.atomic(step, Op::AtomicXor),
            AtomicIAdd | ImmAtomicIAdd => self.atomic(step, Op::AtomicIAdd),
            AtomicIMax | ImmAtomicIMax => self.atomic(step, Op::AtomicSMax),
            AtomicIMin | ImmAtomicIMin => self.atomic(step, Op::AtomicSMin),
            AtomicUMax | ImmAtomicUMax => self.atomic(step, Op::AtomicUMax),
            AtomicUMin | ImmAtomicUMin => self.atomic(step, Op::AtomicUMin),
            AtomicCmpStore | ImmAtomicCmpExch => self.atomic(step, Op::AtomicCompareExchange),
            ImmAtomicExch => self.atomic(step, Op::AtomicExchange),
            ImmAtomicAlloc => self.step_counter(step, Op::AtomicIIncrement),
            ImmAtomicConsume => self.step_counter(step, Op::AtomicIDecrement),

            EvalCentroid => self.evaluate(step, Glsl::InterpolateAtCentroid),
            EvalSampleIndex => self.evaluate(step, Glsl::InterpolateAtSample),
            EvalSnapped => self.evaluate(step, Glsl::InterpolateAtOffset),

            If => self.open_if(step),
            Else => self.f.open_else(),
            Loop => self.open_loop(step),
            Switch => self.open_switch(step),
            Case | Default => self.f.open_case(step.number(), self.plan.program.follows_case_label(step.index)),
            EndIf | EndLoop | EndSwitch => self.f.close(),
            Break | BreakC => self.jump(step, Jump::Break),
            Continue | ContinueC => self.jump(step, Jump::Continue),
            Ret | RetC => self.ret(step),
            Call | CallC => self.call(step),
            FCall => self.call_method(step),
            Discard => self.discard(step),
            Sync => self.sync(step.statement.controls()),
            Emit | EmitStream => self.emit(step, false),
            EmitThenCut | EmitThenCutStream => self.emit(step, true),
            Cut | CutStream => self.cut(step),
            Nop | Abort | DebugBreak => {}

            Label | HsDecls | HsControlPointPhase | HsForkPhase | HsJoinPhase | CustomData | DclResource
            | DclConstantBuffer | DclSampler | DclIndexRange | DclOutputTopology | DclInputPrimitive | DclMaxOut
            | DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv | DclOutput
            | DclOutputSgv | DclOutputSiv | DclTemps | DclIndexableTemp | DclGlobalFlags | DclStream
            | DclFunctionBody | DclFunctionTable | DclInterface | DclInputControlPointCount
            | DclOutputControlPointCount | DclTessDomain | DclTessPartitioning | DclTessOutputPrimitive
            | DclHsMaxTessFactor | DclHsForkPhaseInstanceCount | DclHsJoinPhaseInstanceCount | DclThreadGroup
            | DclUavTyped | DclUavRaw | DclUavStructured | DclTgsmRaw | DclTgsmStructured | DclResourceRaw
            | DclResourceStructured | DclGsInstances => debug_assert!(step.facts.is_dead),
        }
    }
}
