//! Hands the output registers to their variables, at each return or emit.

use spirv::{Op, StorageClass};

use super::{Io, is_piecewise};
use crate::analysis::slot;
use crate::interface::Varying;
use crate::lower::Lowering;
use crate::lower::alu::{modify, saturate};
use crate::reflect::Adjustment;
use crate::spv::{Scalar, Type};
use crate::ssa::{Function, Lane, Lanes, Value};

impl Lowering<'_> {
    /// Stores the outputs that `is_due` picks. A hull shader's go to one `vertex`.
    pub(in crate::lower) fn store_outputs(
        &mut self,
        vertex: Option<Value>,
        is_due: impl Fn(&Varying) -> bool,
    ) {
        let substitutes = self.plan.substitutes_outputs();
        for (index, output) in self.io.outputs().filter(|(_, output)| is_due(output)) {
            let first_slot = if output.is_patch { slot::PATCH_CONSTANTS } else { 0 };
            let substitute = if substitutes { self.substitute(output) } else { None };
            let register = substitute.unwrap_or_else(|| {
                self.registers.read(self.f, first_slot + usize::from(output.register))
            });
            self.io.store_output(self.f, index, vertex, register);
        }
    }
}

impl Io<'_> {
    #[inline]
    pub fn store_output(
        &self,
        f: &mut Function,
        index: usize,
        vertex: Option<Value>,
        register: [Lane; 4],
    ) {
        let (output, variable) = (&self.varyings[index], self.known.variables[index]);
        let scalar = output.component_type.into();
        let lanes = match self.plan.adjustment(output) {
            Some(adjustment) => adjusted(f, adjustment, output, register),
            None => Lanes::masked(&register, output.mask()),
        };
        if !is_piecewise(output) {
            let value = f.join(&lanes, scalar);
            return f.store(StorageClass::Output, variable, vertex.as_slice(), value);
        }
        for (element, &lane) in (u32::from(output.element)..).zip(lanes.iter()) {
            let (element, value) = (f.uint(element), f.join_one(lane, scalar));
            let indices = [vertex.unwrap_or(element), element];
            let indices = &indices[usize::from(vertex.is_none())..];
            f.store(StorageClass::Output, variable, indices, value);
        }
    }
}

/// What an output's variable takes from its register.
#[inline(never)]
fn adjusted(
    f: &mut Function,
    adjustment: Adjustment,
    output: &Varying,
    mut register: [Lane; 4],
) -> Lanes {
    let first = &mut register[usize::from(output.first_lane)];
    match adjustment {
        Adjustment::One => *first = 1f32.to_bits().into(),
        Adjustment::FlipY => {
            register[1] = modify(f, &register[1].into(), Scalar::Float, false, true).first()
        }
        Adjustment::Saturate => {
            let value = f.join_one(*first, Scalar::Float);
            *first = saturate(f, value).lane();
        }
        Adjustment::Cap(cap) => {
            let (factor, cap) = (f.join_one(*first, Scalar::Float), f.splat(Type::FLOAT, cap));
            // Not a minimum, which would turn the NaN that culls a patch into the cap.
            let is_over = f.op(Op::FOrdGreaterThan, Type::BOOL, [factor, cap]);
            *first = f.op(Op::Select, Type::FLOAT, [is_over, cap, factor]).lane();
        }
        Adjustment::RenderTarget { swizzle, zeroes_nan } => {
            register = swizzle.map_or(register, |swizzle| swizzle.map(|it| register[it as usize]));
            if zeroes_nan {
                let lanes = Lanes::masked(&register, output.mask());
                let colour = f.join(&lanes, Scalar::Float);
                let is_nan = f.op(Op::IsNan, lanes.type_as(Scalar::Bool), [colour]);
                return f.choose(&is_nan.lanes(), &lanes.filled(0), &lanes);
            }
        }
    }
    Lanes::masked(&register, output.mask())
}
