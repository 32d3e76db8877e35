//! Hands the output registers to their variables, at each return or emit.

use spirv::{GlslStd450Op, Op, StorageClass};

use super::{Io, is_piecewise};
use crate::analysis::slot;
use crate::interface::{ComponentType, Varying};
use crate::lower::Lowering;
use crate::lower::alu::{modify, saturate};
use crate::options::{HostValue, Swizzle};
use crate::reflect::Adjustment;
use crate::spv::{Real, Scalar, Type};
use crate::ssa::{Function, Lane, Lanes, Value};

/// Direct3D's own limit.
const MAX_TESS_FACTOR: f32 = 64.0;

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

    /// The register of a tessellation factor, under a cap from the host.
    pub(super) fn capped_factor(&mut self, output: &Varying, cap: HostValue) -> [Lane; 4] {
        let slot = slot::PATCH_CONSTANTS + usize::from(output.register);
        let factor = self.registers.read(self.f, slot)[usize::from(output.first_lane)];
        // A cap of 0 would cull every patch.
        let operands = [self.host_float(cap, MAX_TESS_FACTOR), self.f.real(Type::FLOAT, Real::ONE)];
        let cap = self.f.pure(GlslStd450Op::NMax, Type::FLOAT, operands);
        let factor = self.f.join_one(factor, Scalar::Float);
        [capped(self.f, factor, cap); 4]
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
        if self.takes_whole_location(output, StorageClass::Output) && output.components < 4 {
            return super::whole_locations::store_part(f, (output, variable), vertex, &lanes);
        }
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
            *first = capped(f, factor, cap);
        }
        Adjustment::RenderTarget { swizzle, zeroes_nan } => {
            let is_float = output.component_type == ComponentType::Float;
            let channel = |source| match source {
                Swizzle::Zero => Lane::ZERO,
                Swizzle::One => Lane::literal(if is_float { 1f32.to_bits() } else { 1 }),
                component => register[component as usize],
            };
            register = swizzle.map_or(register, |swizzle| swizzle.map(channel));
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

/// Not a minimum, which would turn the NaN that culls a patch into the cap.
fn capped(f: &mut Function, factor: Value, cap: Value) -> Lane {
    let is_over = f.op(Op::FOrdGreaterThan, Type::BOOL, [factor, cap]);
    f.op(Op::Select, Type::FLOAT, [is_over, cap, factor]).lane()
}
