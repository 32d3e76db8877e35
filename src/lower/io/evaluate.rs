//! `eval_centroid`, `eval_sample_index` and `eval_snapped`: inputs at other places in the pixel.

use spirv::{Capability, GlslStd450Op, Op};

use crate::dxbc::Interpolation;
use crate::lower::alu::convert_integers;
use crate::lower::operands::Source;
use crate::lower::{Lowering, Step};
use crate::spv::{Real, Scalar};
use crate::ssa::{IntOp, Reuse, Value};

impl Lowering<'_> {
    pub(in crate::lower) fn evaluate(&mut self, step: &Step, function: GlslStd450Op) {
        let (source, place) = match (function, step.sources()) {
            (GlslStd450Op::InterpolateAtCentroid, [_, source]) => (source, None),
            (GlslStd450Op::InterpolateAtSample, [source, sample]) => {
                (source, Some(self.uint(sample, 1)))
            }
            (_, [source, offset]) => (source, Some(self.snapped_offset(offset))),
        };
        let lanes = self.evaluated(source, step.live(), |io, f, index| {
            let input = &io.varyings[index];
            if input.built_in.is_some() || io.plan.interpolation(input) == Interpolation::Constant {
                return io.input_value(f, index);
            }
            f.module().require(Capability::InterpolationFunction);
            let variable = Value::from(io.known.variables[index]).divergent();
            io.read_located(input, |ty| match place {
                Some(place) => f.op(function, ty, [variable, place]),
                None => f.op(function, ty, [variable]),
            })
        });
        self.write(step, &lanes);
    }

    /// Four signed bits of each component count sixteenths of a pixel (22.4.25).
    fn snapped_offset(&mut self, source: Source) -> Value {
        let (offset, f) = (self.integers(source, 0b11), &mut *self.f);
        let at_top = f.int(IntOp::ShiftLeft, &offset, &offset.filled(28), Reuse::Remember);
        let sixteenths =
            f.int(IntOp::ShiftRightSigned, &at_top, &offset.filled(28), Reuse::Remember);
        let sixteenths = convert_integers(f, &sixteenths, Scalar::Int, Scalar::Float);
        let step = f.real(sixteenths.ty(), const { Real::new(1.0 / 16.0) });
        f.op(Op::FMul, sixteenths.ty(), [sixteenths, step])
    }
}
