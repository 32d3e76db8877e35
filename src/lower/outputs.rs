//! Hands the output registers to their variables, at each return or emit.

use spirv::{Op, StorageClass};

use super::Lowering;
use super::lanes::{Lane, Lanes};
use crate::analysis::{Home, slot};
use crate::dxbc::{ComponentType, Stage};
use crate::options::Workaround;
use crate::reflect::{BuiltIn, Varying};
use crate::spv::{Id, Scalar, Type};

impl Lowering<'_> {
    /// Stores the outputs that `is_due` picks. A hull shader's go to one `vertex`.
    pub(super) fn store_outputs(&mut self, vertex: Option<Id>, is_due: impl Fn(&Varying) -> bool) {
        let options = self.options;
        // Most need nothing of `store_output` but a store. What `output_lanes` changes is listed here.
        let may_alter = options.flip_y
            || !options.output_swizzles.is_empty()
            || options.uses(Workaround::ZeroNanOutputs);
        for (index, output) in self.outputs.iter().enumerate().filter(|(_, it)| is_due(it)) {
            let first_slot = if output.is_patch { slot::PATCH_CONSTANTS } else { 0 };
            let slot = first_slot + usize::from(output.register);
            let is_whole = output.built_in.is_none()
                | (output.built_in == Some(BuiltIn::Position)) & (output.components == 4);
            if is_whole && !may_alter && vertex.is_none() && self.homes[slot] == Home::Ssa {
                let lanes = Lanes::masked(&self.registers.lanes[slot], output.mask());
                let value = self.gather(&lanes, output.component_type.into());
                let variable = self.varying_variable(StorageClass::Output, index);
                self.spv.statement(Op::Store, [variable, value]);
            } else {
                let register = self.read_slot(slot);
                self.store_output(index, vertex, register);
            }
        }
    }

    #[inline(never)]
    pub(super) fn store_output(&mut self, index: usize, vertex: Option<Id>, register: [Lane; 4]) {
        let output = &self.outputs[index];
        let lanes = self.output_lanes(output, register);
        let mut path = [self.varying_variable(StorageClass::Output, index), vertex.unwrap_or(0), 0];
        let depth = 1 + usize::from(vertex.is_some());
        let ty = output.value_type();
        if !output.is_piecewise() {
            let value = self.gather(&lanes, ty.scalar);
            return self.spv.store(StorageClass::Output, ty, &path[..depth], value);
        }
        for (element, &lane) in (u32::from(output.element)..).zip(lanes.iter()) {
            path[depth] = self.spv.uint(element);
            let value = self.gather_one(lane, ty.scalar);
            self.spv.store(StorageClass::Output, ty.scalar.times(1), &path[..=depth], value);
        }
    }

    /// What an output's variable takes from its register.
    fn output_lanes(&mut self, output: &Varying, mut register: [Lane; 4]) -> Lanes {
        let options = self.options;
        let value = |this: &mut Self| {
            this.gather_one(register[usize::from(output.first_lane)], Scalar::Float)
        };
        match output.built_in {
            Some(BuiltIn::PointSize) => return Lane::literal(1f32.to_bits()).into(),
            Some(BuiltIn::Position) if options.flip_y && self.stage != Stage::Hull => {
                register[1] = self.modify(&register[1].into(), Scalar::Float, false, true).first();
            }
            // The host clamps to the viewport's range, which lies within this one (17.10).
            Some(BuiltIn::FragDepth) => {
                let depth = value(self);
                return Lanes::of(self.saturate(depth, Type::FLOAT), Type::FLOAT);
            }
            Some(BuiltIn::TessLevelOuter | BuiltIn::TessLevelInner) => {
                if let Some(cap) = options.max_tess_factor {
                    // Not a minimum, which would turn the NaN that culls a patch into the cap.
                    // Up to 2^24 a float is exact, so the caller's rounding mode has no say.
                    let cap = (cap.clamp(1, 1 << 24) as f32).to_bits();
                    let (factor, cap) = (value(self), self.spv.splat(Type::FLOAT, cap));
                    let is_over = self.spv.op(Op::FOrdGreaterThan, Type::BOOL, [factor, cap]);
                    return Lanes::of(
                        self.spv.op(Op::Select, Type::FLOAT, [is_over, cap, factor]),
                        Type::FLOAT,
                    );
                }
            }
            None if self.stage == Stage::Pixel => {
                return self.render_target_lanes(output, register);
            }
            _ => {}
        }
        Lanes::masked(&register, output.mask())
    }

    fn render_target_lanes(&mut self, output: &Varying, mut register: [Lane; 4]) -> Lanes {
        if let Some(swizzle) = self.options.output_swizzles.get(&output.location.unwrap_or(0)) {
            register = swizzle.map(|component| register[component as usize]);
        }
        let lanes = Lanes::masked(&register, output.mask());
        if output.component_type != ComponentType::Float
            || !self.options.uses(Workaround::ZeroNanOutputs)
        {
            return lanes;
        }
        let (bools, colour) =
            (Scalar::Bool.times(lanes.width()), self.gather(&lanes, Scalar::Float));
        let is_nan = Lanes::of(self.spv.op(Op::IsNan, bools, [colour]), bools);
        self.choose(&is_nan, &lanes.filled(0), &lanes)
    }
}
