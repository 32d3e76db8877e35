//! Turns lanes into the value that a use needs, and remembers what was made.
//!
//! Invariant: a remembered value dominates the open block. Each branch has a scope of its own in
//! the cache, and the outermost scope is the prologue of the function's first block.

use spirv::{GlslStd450Op, Op};

use super::Lowering;
use super::lanes::{Lane, Lanes};
use crate::dxbc::first_components;
use crate::spv::{Id, Key, Scalar, Type};

/// The kinds of remembered thing. A key holds its kind above 24 bits of detail.
#[derive(Clone, Copy)]
pub enum Made {
    Gathered,
    Swizzled,
    Computed,
    Extended,
    Loaded,
    Constants,
    Handle,
    Derivative,
}

impl Made {
    #[inline]
    pub fn key(self, detail: u32, words: [u32; 4]) -> Key {
        Key::new((self as u32) << 24 | detail, words)
    }
}

impl Lowering<'_> {
    #[inline(always)]
    pub(super) fn remember(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Id) -> Id {
        match self.cache.find(key) {
            Ok(id) => id,
            Err(vacancy) => {
                let id = make(self);
                self.cache.insert(vacancy, key, id)
            }
        }
    }

    /// An instruction whose result depends on its operands alone.
    #[inline]
    pub(super) fn pure<const N: usize>(&mut self, op: Op, ty: Type, operands: [Id; N]) -> Id {
        let key = Made::Computed.key((op as u32) << 8 | ty.index() as u32, pad(operands));
        self.remember(key, |this| this.spv.op(op, ty, operands))
    }

    pub(super) fn pure_glsl<const N: usize>(
        &mut self,
        op: GlslStd450Op,
        ty: Type,
        operands: [Id; N],
    ) -> Id {
        let key = Made::Extended.key(op as u32, pad(operands));
        self.remember(key, |this| this.spv.glsl(op, ty, operands))
    }

    /// Runs `make` at the start of the function, so that its result serves everywhere.
    pub(super) fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.spv.position();
        let was_in_prologue = self.cache.set_outermost_only(true);
        let result = make(self);
        if !was_in_prologue {
            self.cache.set_outermost_only(false);
            self.spv.move_code(start, self.prologue);
        }
        result
    }

    /// One value with the bits of these lanes. As bools, lanes are true unless all bits are 0.
    #[inline(always)]
    pub(super) fn gather(&mut self, lanes: &Lanes, scalar: Scalar) -> Id {
        if lanes.width() == 1 {
            self.gather_one(lanes.first(), scalar)
        } else {
            self.gather_vector(lanes, scalar)
        }
    }

    #[inline(always)]
    pub(super) fn gather_vector(&mut self, lanes: &Lanes, scalar: Scalar) -> Id {
        if lanes.share_a_value_of(scalar) {
            self.gather_parts(lanes, scalar)
        } else {
            self.gather_anew(lanes, scalar)
        }
    }

    /// Two or more lanes of one value of the right type.
    #[inline(always)]
    pub(super) fn gather_parts(&mut self, lanes: &Lanes, scalar: Scalar) -> Id {
        if lanes.are_a_value_of(scalar) {
            lanes.first().id()
        } else if scalar == Scalar::Double {
            self.gather_anew(lanes, scalar)
        } else {
            self.swizzle(lanes.first(), lanes.indices(), scalar.times(lanes.width()))
        }
    }

    /// Two or more lanes of the value that `source` is part of, which has the right type.
    #[inline(never)]
    pub(super) fn swizzle(&mut self, source: Lane, indices: u32, ty: Type) -> Id {
        self.remember(Made::Swizzled.key(ty.width.into(), [source.id(), indices, 0, 0]), |this| {
            this.pick(source.id(), source.words(), indices.to_le_bytes().map(u32::from), ty)
        })
    }

    #[inline(always)]
    pub(super) fn gather_one(&mut self, lane: Lane, scalar: Scalar) -> Id {
        match lane.as_literal() {
            _ if lane.is_whole(scalar) => lane.id(),
            Some(bits) if scalar == Scalar::Uint => self.spv.uint(bits),
            Some(bits) => self.spv.scalar_constant(scalar, bits),
            None => self.extract(lane, scalar),
        }
    }

    /// A lane that is part of a value, or needs a cast.
    #[inline(never)]
    fn extract(&mut self, lane: Lane, scalar: Scalar) -> Id {
        let ty = scalar.times(1);
        self.remember(Made::Gathered.key(ty.index() as u32, [lane.code(), 0, 0, 0]), |this| {
            if !lane.is(scalar) {
                return this.assemble(&lane.into(), ty);
            }
            this.spv.op(Op::CompositeExtract, ty, [lane.id(), lane.index()])
        })
    }

    /// Two or more lanes that are literals, need a cast, or come from several values.
    #[inline(never)]
    fn gather_anew(&mut self, lanes: &Lanes, scalar: Scalar) -> Id {
        let ((codes, values), ty) = (lanes.codes(), scalar.times(lanes.width()));
        if values == 0 {
            return self.literal(ty, codes);
        }
        let key = Made::Gathered.key(values << 8 | ty.index() as u32, codes);
        self.remember(key, |this| this.assemble(lanes, ty))
    }

    /// `ty` counts words, even for doubles.
    #[inline(always)]
    fn literal(&mut self, ty: Type, words: [u32; 4]) -> Id {
        let ty = if ty.scalar == Scalar::Double { ty.scalar.times(ty.width / 2) } else { ty };
        self.spv.constant(ty, words)
    }

    /// Some lanes of one value, which has `words` of them and the right type.
    #[inline(always)]
    fn pick(&mut self, value: Id, words: u8, codes: [u32; 4], ty: Type) -> Id {
        let ([x, y, z, w], width) = (codes, usize::from(ty.width));
        match (words, width) {
            (_, 1) => self.spv.op(Op::CompositeExtract, ty, [value, x & 3]),
            (1, _) => self.spv.op_some(Op::CompositeConstruct, ty, [value; 4], width),
            _ => self.spv.op_some(
                Op::VectorShuffle,
                ty,
                [value, value, x & 3, y & 3, z & 3, w & 3],
                2 + width,
            ),
        }
    }

    /// Gathers lanes that need a cast, or come from several values.
    #[inline(never)]
    fn assemble(&mut self, lanes: &Lanes, ty: Type) -> Id {
        let first = lanes.first();
        if ty.width > 1 && lanes.all(|lane| lane.is_whole(ty.scalar)) {
            let parts = lanes.to_register().map(Lane::id);
            return self.spv.op_some(Op::CompositeConstruct, ty, parts, ty.width.into());
        }
        match first.scalar() {
            _ if ty.scalar == Scalar::Double => return self.assemble_doubles(lanes),
            Some(from) if lanes.are_a_value_of(from) => return self.convert(first.id(), from, ty),
            Some(_) if lanes.share_a_value() => {
                let whole = self.whole_value(first, ty.scalar);
                return self.pick(whole, first.words(), lanes.codes().0, ty);
            }
            // One cast of the finished vector is less than one for each part.
            Some(from)
                if from != ty.scalar
                    && from != Scalar::Double
                    && lanes.all(|lane| lane.is(from)) =>
            {
                let vector = self.gather(lanes, from);
                return self.convert(vector, from, ty);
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
            return self.shuffle(lanes, [first, second], ty);
        }
        let (mut parts, mut count, mut start) = ([0; 4], 0, 0);
        for run in lanes.chunk_by(|a, b| a.words() > 1 && a.shares_value(*b)) {
            let mask = first_components(run.len() as u8) << start;
            parts[count] = self.gather(&Lanes::masked(&lanes.to_register(), mask), ty.scalar);
            (count, start) = (count + 1, start + run.len());
        }
        self.spv.op_some(Op::CompositeConstruct, ty, parts, count)
    }

    /// Picks from two vectors, of which the literals among the lanes may be one.
    fn shuffle(&mut self, lanes: &Lanes, sources: [Lane; 2], ty: Type) -> Id {
        let mut operands = [0; 6];
        for (operand, source) in operands.iter_mut().zip(sources) {
            *operand = match source.is_literal() {
                true => {
                    self.literal(ty, lanes.to_register().map(|lane| lane.as_literal().unwrap_or(0)))
                }
                false => self.whole_value(source, ty.scalar),
            };
        }
        let first_width = if sources[0].is_literal() { ty.width } else { sources[0].words() };
        for (at, lane) in lanes.to_register().into_iter().enumerate() {
            let index = if lane.is_literal() { at as u32 } else { lane.index() };
            operands[2 + at] =
                index + if lane.shares_value(sources[0]) { 0 } else { first_width.into() };
        }
        self.spv.op_some(Op::VectorShuffle, ty, operands, 2 + lanes.len())
    }

    /// The value that a lane is part of, cast as a whole so that all its lanes share the cast.
    #[inline]
    fn whole_value(&mut self, lane: Lane, scalar: Scalar) -> Id {
        let Some(from) = lane.scalar().filter(|&from| from != scalar) else { return lane.id() };
        let width = if from == Scalar::Double { lane.words() / 2 } else { lane.words() };
        self.gather(&Lanes::of(lane.id(), from.times(width)), scalar)
    }

    fn convert(&mut self, id: Id, from: Scalar, to: Type) -> Id {
        match (from, to.scalar) {
            (Scalar::Bool, Scalar::Float) => {
                // As a float constant, ~0 would be a NaN, whose bits a driver may change.
                let bits = self.gather(&Lanes::of(id, to.of(from)), Scalar::Uint);
                self.spv.op(Op::Bitcast, to, [bits])
            }
            (Scalar::Bool, _) => {
                let [ones, zeros] = [u32::MAX, 0].map(|bits| self.spv.splat(to, bits));
                self.spv.op(Op::Select, to, [id, ones, zeros])
            }
            (_, Scalar::Bool) => {
                let width = if from == Scalar::Double { to.width / 2 } else { to.width };
                let bits = self.gather(&Lanes::of(id, from.times(width)), Scalar::Uint);
                let zeros = self.spv.splat(to.of(Scalar::Uint), 0);
                self.spv.op(Op::INotEqual, to, [bits, zeros])
            }
            _ => self.spv.op(Op::Bitcast, to, [id]),
        }
    }

    fn assemble_doubles(&mut self, lanes: &Lanes) -> Id {
        let ty = Scalar::Double.times(lanes.width() / 2);
        if let [low, high] = **lanes
            && low.is(Scalar::Double)
            && low.shares_value(high)
            && matches!((low.index(), high.index()), (0, 1) | (2, 3))
        {
            return self.spv.op(Op::CompositeExtract, ty, [low.id(), low.index() / 2]);
        }
        let words = self.gather(lanes, Scalar::Uint);
        self.spv.op(Op::Bitcast, ty, [words])
    }
}

#[inline(always)]
fn pad<const N: usize>(operands: [Id; N]) -> [u32; 4] {
    let mut words = [0; 4];
    words[..N].copy_from_slice(&operands);
    words
}
