//! Doubles. Each takes the lanes xy or zw, low word first.

use spirv::{GlslStd450Op as Glsl, Op};

use super::float::{comparison, reciprocal};
use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::dxbc::{Opcode, Operand, component_count, first_components};
use crate::spv::{Id, Scalar};

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn double_instruction(&mut self, step: &Step) {
        use Opcode::*;
        let (opcode, mask) = (step.statement.opcode, step.live());
        let sources = &step.operands[1..];
        let ty = Scalar::Double.times(component_count(mask) / 2);
        let lanes = match opcode {
            DEq | DNe | DLt | DGe | DtoF | DtoI | DtoU => self.narrow(step),
            FtoD | ItoD | UtoD => self.widen(step),
            DMov => self.double_lanes(&sources[0], mask),
            DMovC => {
                // The conditions are x and y, for the first and the second double.
                let conditions = self.integer_source(&sources[0], 0b11);
                let conditions = Lanes::masked(&[0, 0, 1, 1].map(|at| conditions[at]), mask);
                let [if_true, if_false] = [1, 2].map(|at| self.double_lanes(&sources[at], mask));
                self.choose(&conditions, &if_true, &if_false)
            }
            _ => {
                let [a, b, c] = self.double_sources(sources, mask);
                let id = match opcode {
                    DAdd => self.spv.arithmetic(Op::FAdd, ty, [a, b]),
                    DMul => self.spv.arithmetic(Op::FMul, ty, [a, b]),
                    DDiv => self.spv.arithmetic(Op::FDiv, ty, [a, b]),
                    DMin => self.spv.glsl(Glsl::NMin, ty, [a, b]),
                    DMax => self.spv.glsl(Glsl::NMax, ty, [a, b]),
                    DFma => {
                        self.spv.set_exactness(self.exactness[0]);
                        self.spv.fma(ty, [a, b, c])
                    }
                    _ => reciprocal(self.spv, ty, a),
                };
                Lanes::of(id, ty)
            }
        };
        self.write(step, &lanes);
    }

    fn double_lanes(&mut self, source: &Operand, positions: u8) -> Lanes {
        let lanes = self.plain_lanes(source, positions);
        self.with_modifiers(source, lanes, Scalar::Double)
    }

    fn double_sources(&mut self, sources: &[Operand], positions: u8) -> [Id; 3] {
        let mut ids = [0; 3];
        for (id, source) in ids.iter_mut().zip(sources) {
            let lanes = self.double_lanes(source, positions);
            *id = self.gather(&lanes, Scalar::Double);
        }
        ids
    }

    /// Doubles and 32-bit components pair up by order, not by position (22.17.1).
    fn narrow(&mut self, step: &Step) -> Lanes {
        let (opcode, written) = (step.statement.opcode, step.operands[0].mask);
        let doubles = Scalar::Double.times(written.count_ones().min(2) as u8);
        let [a, b, _] =
            self.double_sources(&step.operands[1..], first_components(2 * doubles.width));
        let (id, scalar) = match opcode {
            Opcode::DtoF => {
                (self.spv.op(Op::FConvert, doubles.of(Scalar::Float), [a]), Scalar::Float)
            }
            Opcode::DtoI | Opcode::DtoU => (self.clamped_integer(opcode, doubles, a), Scalar::Uint),
            _ => (self.spv.op(comparison(opcode), doubles.of(Scalar::Bool), [a, b]), Scalar::Bool),
        };
        live_part(&Lanes::of(id, doubles.of(scalar)), written, step.live())
    }

    fn widen(&mut self, step: &Step) -> Lanes {
        // The double in xy comes from the source's x, and that in zw from its y (22.17.2).
        let (live, source) = (step.live(), &step.operands[1]);
        let positions = live & 1 | live >> 1 & 0b10;
        let ty = Scalar::Double.times(component_count(positions));
        let (op, value) = match step.statement.opcode {
            Opcode::FtoD => (Op::FConvert, self.float_source(source, positions)),
            Opcode::ItoD => {
                let lanes = self.integer_source(source, positions);
                (Op::ConvertSToF, self.signed_operand(&lanes))
            }
            _ => (Op::ConvertUToF, self.uint_source(source, positions)),
        };
        Lanes::of(self.spv.op(op, ty, [value]), ty)
    }
}

/// Of results for the `written` components, those for the `live` ones.
fn live_part(results: &Lanes, written: u8, live: u8) -> Lanes {
    let mut register = [Lane::ZERO; 4];
    results.spread(&mut register, written);
    Lanes::masked(&register, live)
}
