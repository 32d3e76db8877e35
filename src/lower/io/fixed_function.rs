//! The outputs that options add or change: clip distances from planes, the point size, routed
//! outputs, fog and the alpha test.

use spirv::{GlslStd450Op as Glsl, Op};

use super::File;
use crate::error::invariant;
use crate::interface::{BuiltIn, ComponentType, Varying, special_register};
use crate::lower::Lowering;
use crate::lower::alu::saturate;
use crate::options::{Comparison, Fog, FogMode, HostValue, VertexState};
use crate::spv::{Scalar, Type};
use crate::ssa::{Lane, Lanes, Value};

impl Lowering<'_> {
    /// What an output takes in place of its register, if anything.
    #[cold]
    pub(super) fn substitute(&mut self, output: &Varying) -> Option<[Lane; 4]> {
        if let Some(cap) = self.plan.late_cap(output) {
            return Some(self.capped_factor(output, cap));
        }
        if let Some(source) = self.plan.source_of(output) {
            let mut register = [Lane::ZERO; 4];
            if source.mask != 0 {
                let lanes =
                    Lanes::masked(&self.registers.read(self.f, source.register), source.mask);
                let places = register[usize::from(output.first_lane)..].iter_mut();
                places.zip(lanes.iter()).for_each(|(place, &lane)| *place = lane);
            }
            return Some(register);
        }
        let state = self.plan.fixed_function?;
        match usize::from(output.register) {
            special_register::CLIP_PLANES => {
                Some(self.clip_distances(&state.clip_planes[output.element.into()..]))
            }
            special_register::POINT_SIZE => state.point_size.map(|it| [self.point_size(it); 4]),
            0 => state.fog.map(|fog| self.fogged_color(fog)),
            _ => None,
        }
    }

    pub(super) fn host_float(&mut self, value: HostValue, preset: f32) -> Value {
        let lane = self.resources.host_value(self.f, value, preset.to_bits());
        self.f.join_one(lane, Scalar::Float)
    }

    fn clip_distances(&mut self, planes: &[[HostValue; 4]]) -> [Lane; 4] {
        let position = self.plan.reflection.output_of(BuiltIn::Position);
        let position =
            self.registers.read(self.f, invariant!(position.map(|it| it.register)).into());
        let position = self.f.join(&Lanes::masked(&position, 0xf), Scalar::Float);
        let mut distances = [Lane::ZERO; 4];
        for (distance, plane) in distances.iter_mut().zip(planes) {
            let plane = plane.map(|value| self.resources.host_value(self.f, value, 0));
            let plane = self.f.join(&Lanes::masked(&plane, 0xf), Scalar::Float);
            *distance = self.f.op(Op::Dot, Type::FLOAT, [position, plane]).lane();
        }
        distances
    }

    fn point_size(&mut self, state: &VertexState) -> Lane {
        let mut size = self.host_float(state.point_size.unwrap_or(HostValue::float(1.0)), 1.0);
        let limits =
            [(Glsl::NMax, state.min_point_size, 0.0), (Glsl::NMin, state.max_point_size, f32::MAX)];
        for (function, limit, preset) in limits {
            if let Some(limit) = limit {
                let limit = self.host_float(limit, preset);
                size = self.f.op(function, Type::FLOAT, [size, limit]);
            }
        }
        size.lane()
    }

    fn fogged_color(&mut self, fog: &Fog) -> [Lane; 4] {
        let (register, lane) = self.plan.fog_input;
        let input = self.io.read_register(self.f, File::Inputs, register, 1 << lane, None);
        let mut distance = self.f.join_one(input[lane], Scalar::Float);
        if fog.mode == FogMode::Linear {
            let end = self.host_float(fog.end, 1.0);
            distance = self.f.op(Op::FSub, Type::FLOAT, [end, distance]);
        }
        let scale = self.host_float(fog.scale, 1.0);
        let fog_color = fog.color.map(|value| self.resources.host_value(self.f, value, 0));
        let mut color = self.registers.read(self.f, 0);
        let f = &mut *self.f;
        let mut share = f.op(Op::FMul, Type::FLOAT, [distance, scale]);
        if fog.mode == FogMode::Exp2 {
            share = f.op(Op::FMul, Type::FLOAT, [share, share]);
        }
        if fog.mode != FogMode::Linear {
            let exponent = f.op(Op::FNegate, Type::FLOAT, [share]);
            share = f.op(Glsl::Exp2, Type::FLOAT, [exponent]);
        }
        let share = Lanes::repeat(saturate(f, share).lane(), 3);
        let operands = [fog_color.into_iter().collect(), Lanes::masked(&color, 0b111), share];
        let operands = operands.map(|lanes| f.join(&lanes, Scalar::Float));
        f.op(Glsl::FMix, Scalar::Float.times(3), operands).lanes().spread(&mut color, 0b111);
        color
    }

    /// Whether the pixel fails the alpha test, if there is one. NaN passes only as unequal.
    #[cold]
    pub(in crate::lower) fn fails_alpha_test(&mut self) -> Option<Value> {
        use {Comparison::*, Op::*};
        let (function, reference) = self.plan.alpha_test()?;
        let component_type = self.plan.reflection.first_color()?.component_type;
        let [float, signed, unsigned] = match function {
            Never | Always => return Some(self.f.splat(Type::BOOL, (function == Never).into())),
            Less => [FUnordGreaterThanEqual, SGreaterThanEqual, UGreaterThanEqual],
            Equal => [FUnordNotEqual, INotEqual, INotEqual],
            LessEqual => [FUnordGreaterThan, SGreaterThan, UGreaterThan],
            Greater => [FUnordLessThanEqual, SLessThanEqual, ULessThanEqual],
            NotEqual => [FOrdEqual, IEqual, IEqual],
            GreaterEqual => [FUnordLessThan, SLessThan, ULessThan],
        };
        let (fails, scalar) = match component_type {
            ComponentType::Float => (float, Scalar::Float),
            ComponentType::Int => (signed, Scalar::Uint),
            ComponentType::Uint => (unsigned, Scalar::Uint),
        };
        let reference = self.resources.host_value(self.f, reference, 0);
        let operands = [self.registers.read(self.f, 0)[3], reference];
        let operands = operands.map(|lane| self.f.join_one(lane, scalar));
        Some(self.f.op(fails, Type::BOOL, operands))
    }
}
