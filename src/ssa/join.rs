//! Joins lanes into the one value that a use needs, with the fewest shuffles and casts.

use spirv::Op;

use super::Function;
use super::instructions::Kind;
use super::lanes::{Lane, Lanes, Value};
use crate::components::first_components;
use crate::spv::{Id, Scalar, Type};

impl Function {
    /// One value with the bits of these lanes. As bools, lanes are true unless all bits are 0.
    #[inline(always)]
    pub fn join(&mut self, lanes: &Lanes, scalar: Scalar) -> Value {
        debug_assert!(!lanes.is_empty());
        if lanes.width() == 1 {
            self.join_one(lanes.first(), scalar)
        } else if lanes.are_a_value_of(scalar) {
            lanes.first().value()
        } else if scalar != Scalar::Double && lanes.first().is(scalar) && lanes.share_a_value() {
            self.swizzle(lanes.first().value(), lanes.indices(), scalar.times(lanes.width()))
        } else if lanes.are_literals() {
            self.constant(lanes.type_as(scalar), lanes.codes().0)
        } else {
            self.join_anew(&{ *lanes }, scalar)
        }
    }

    #[inline(always)]
    pub fn join_one(&mut self, lane: Lane, scalar: Scalar) -> Value {
        match lane.as_literal() {
            _ if lane.is_whole(scalar) => lane.value(),
            Some(bits) if scalar == Scalar::Uint => self.uint(bits),
            Some(bits) => self.constant(scalar.times(1), [bits; 4]),
            None => self.join_part(lane, scalar),
        }
    }

    /// Two or more lanes of a value of the right type. Each index takes a byte.
    #[inline(never)]
    fn swizzle(&mut self, value: Value, indices: u32, ty: Type) -> Value {
        self.cached(Kind::Swizzled.key(ty.width.into(), [value.id().number(), indices]), |f| {
            f.pick(value, indices, ty)
        })
    }

    /// A lane that is part of a value, or needs a cast.
    #[inline(never)]
    fn join_part(&mut self, lane: Lane, scalar: Scalar) -> Value {
        let ty = scalar.times(1);
        self.cached(Kind::Joined.key(ty.index() as u32, [lane.code()]), |f| match lane.is(scalar) {
            true => f.pick(lane.value(), lane.index(), ty),
            false => f.assemble(&lane.into(), ty),
        })
    }

    /// Two or more lanes that need a cast, or come from several values.
    #[inline(never)]
    fn join_anew(&mut self, lanes: &Lanes, scalar: Scalar) -> Value {
        let ((codes, values), ty) = (lanes.codes(), scalar.times(lanes.width()));
        self.cached(Kind::Joined.key(values << 8 | ty.index() as u32, codes), |f| {
            f.assemble(lanes, ty)
        })
    }

    /// Some lanes of one value of the right type.
    #[inline(always)]
    fn pick(&mut self, value: Value, indices: u32, ty: Type) -> Value {
        if ty.width == 1 {
            Value::new(self.spv.extract(ty, value.id(), indices & 3), ty, value.uniformity())
        } else if value.lane().words() == 1 {
            self.construct(ty, [value; 4], ty.width.into())
        } else {
            self.shuffle(ty, [value; 2], indices.to_le_bytes().map(u32::from))
        }
    }

    /// Joins lanes that need a cast, or come from several values. `ty` counts lanes, even for doubles.
    #[inline(never)]
    fn assemble(&mut self, lanes: &Lanes, ty: Type) -> Value {
        let first = lanes.first();
        if ty.width > 1 && lanes.all(|lane| lane.is_whole(ty.scalar)) {
            return self.construct(ty, lanes.to_register().map(Lane::value), ty.width.into());
        }
        match first.scalar() {
            _ if ty.scalar == Scalar::Double => return self.assemble_doubles(lanes),
            Some(from) if lanes.are_a_value_of(from) => return self.cast(first.value(), ty),
            Some(_) if lanes.share_a_value() => {
                let whole = self.whole_value(first, ty.scalar);
                return self.pick(whole, lanes.indices(), ty);
            }
            // One cast of the finished vector is less than one for each part.
            Some(from)
                if from != ty.scalar
                    && from != Scalar::Double
                    && lanes.all(|lane| lane.is(from)) =>
            {
                let vector = self.join(lanes, from);
                return self.cast(vector, ty);
            }
            _ => {}
        }
        let second = lanes.iter().copied().find(|lane| !lane.shares_value(first)).unwrap_or(first);
        let has_two_vectors = first.words() != 1
            && second.words() != 1
            && lanes.all(|lane| lane.shares_value(first) | lane.shares_value(second));
        let extends_first = || {
            first.words() + 1 == ty.width
                && Lanes::masked(&lanes.to_register(), first_components(first.words()))
                    .start_a_value()
        };
        if has_two_vectors && !extends_first() {
            return self.pick_from_two(lanes, [first, second], ty);
        }
        let (mut parts, mut count, mut start) = ([Value::default(); 4], 0, 0);
        for run in lanes.chunk_by(|a, b| a.words() > 1 && a.shares_value(*b)) {
            let mask = first_components(run.len() as u8) << start;
            parts[count] = self.join(&Lanes::masked(&lanes.to_register(), mask), ty.scalar);
            (count, start) = (count + 1, start + run.len());
        }
        self.construct(ty, parts, count)
    }

    /// Picks from two vectors, of which the literals among the lanes may be one.
    fn pick_from_two(&mut self, lanes: &Lanes, sources: [Lane; 2], ty: Type) -> Value {
        let register = lanes.to_register();
        let vectors = sources.map(|source| match source.is_literal() {
            true => self.constant(ty, register.map(|lane| lane.as_literal().unwrap_or(0))),
            false => self.whole_value(source, ty.scalar),
        });
        let indices = std::array::from_fn(|at| {
            let index = if register[at].is_literal() { at as u32 } else { register[at].index() };
            let is_from_first = register[at].shares_value(sources[0]);
            if is_from_first { index } else { index + u32::from(vectors[0].ty().width) }
        });
        self.shuffle(ty, vectors, indices)
    }

    /// The value that a lane is part of, cast as a whole so that all its lanes share the cast.
    fn whole_value(&mut self, lane: Lane, scalar: Scalar) -> Value {
        self.join(&lane.value().lanes(), scalar)
    }

    fn cast(&mut self, value: Value, to: Type) -> Value {
        match (value.ty().scalar, to.scalar) {
            (Scalar::Bool, Scalar::Float) => {
                // As a float constant, ~0 would be a NaN, whose bits a driver may change.
                let bits = self.join(&value.lanes(), Scalar::Uint);
                self.op(Op::Bitcast, to, [bits])
            }
            (Scalar::Bool, _) => {
                let [ones, zeros] = [u32::MAX, 0].map(|bits| self.splat(to, bits));
                self.op(Op::Select, to, [value, ones, zeros])
            }
            (_, Scalar::Bool) => {
                let operands =
                    [self.join(&value.lanes(), Scalar::Uint), self.splat(to.of(Scalar::Uint), 0)];
                self.op(Op::INotEqual, to, operands)
            }
            _ => self.op(Op::Bitcast, to, [value]),
        }
    }

    fn assemble_doubles(&mut self, lanes: &Lanes) -> Value {
        if let [low, high] = **lanes
            && low.is(Scalar::Double)
            && low.shares_value(high)
            && matches!((low.index(), high.index()), (0, 1) | (2, 3))
        {
            return self.extract(low.value(), low.index() / 2);
        }
        let words = self.join(lanes, Scalar::Uint);
        self.op(Op::Bitcast, lanes.type_as(Scalar::Double), [words])
    }
}
