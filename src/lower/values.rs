//! Turns lanes into the value that a use needs, and remembers what was made.
//!
//! Invariant: a remembered value dominates the open block. Each branch has a scope of its own in
//! the cache, and the outermost scope is the prologue of the function's first block.

use spirv::{GlslStd450Op, Op};

use super::Lowering;
use super::lanes::{Lane, Lanes};
use crate::spv::{Id, Key, Scalar, Type};

/// The kinds of remembered thing. A key's last word holds its kind above 24 bits of detail.
#[derive(Clone, Copy)]
pub enum Made {
    Gathered,
    Computed,
    Extended,
    Loaded,
    Constants,
    Handle,
    Derivative,
}

impl Made {
    #[inline]
    pub fn key(self, detail: u32, [a, b, c, d]: [u32; 4]) -> Key {
        [a, b, c, d, (self as u32) << 24 | detail]
    }
}

impl Lowering<'_> {
    #[inline(always)]
    pub(super) fn remember(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Id) -> Id {
        if let Some(id) = self.cache.get(&key) {
            return id;
        }
        let id = make(self);
        self.cache.insert(key, id)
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
    #[inline]
    pub(super) fn gather(&mut self, lanes: &Lanes, scalar: Scalar) -> Id {
        let first = lanes.first();
        if first.scalar == scalar && lanes.are_a_value() {
            return first.id;
        }
        self.gather_anew(lanes, scalar)
    }

    #[inline]
    pub(super) fn gather_one(&mut self, lane: Lane, scalar: Scalar) -> Id {
        self.gather(&lane.into(), scalar)
    }

    #[inline(never)]
    fn gather_anew(&mut self, lanes: &Lanes, scalar: Scalar) -> Id {
        let (mut words, mut literals) = ([0; 4], 0);
        for (at, (word, lane)) in words.iter_mut().zip(lanes.iter()).enumerate() {
            *word = if lane.is_literal() { lane.id } else { lane.id << 2 | u32::from(lane.index) };
            literals |= u32::from(lane.is_literal()) << at;
        }
        let ty = scalar.times(lanes.width());
        if literals + 1 == 1 << lanes.len() {
            return self.literal(ty, words);
        }
        let key = Made::Gathered.key(literals << 8 | ty.index() as u32, words);
        self.remember(key, |this| match scalar {
            Scalar::Double => this.assemble_doubles(lanes),
            _ => this.assemble(lanes, ty),
        })
    }

    /// `ty` counts words, even for doubles.
    fn literal(&mut self, ty: Type, words: [u32; 4]) -> Id {
        match ty.scalar {
            Scalar::Bool => self.spv.constant(ty, words.map(|word| u32::from(word != 0))),
            Scalar::Double => self.spv.constant(Scalar::Double.times(ty.width / 2), words),
            _ => self.spv.constant(ty, words),
        }
    }

    fn assemble(&mut self, lanes: &Lanes, ty: Type) -> Id {
        let first = lanes.first();
        if lanes.are_a_value() {
            return self.convert(first.id, first.scalar, ty);
        }
        if lanes.len() == 1 {
            let whole = self.whole_value(first, ty.scalar);
            return self.spv.op(Op::CompositeExtract, ty, [whole, first.index.into()]);
        }
        let other = lanes.iter().copied().find(|lane| !lane.shares_value(first));
        // One cast of the finished vector is less than one for each part.
        let is_of_one_type =
            lanes.iter().all(|lane| lane.scalar == first.scalar && !lane.is_literal());
        let is_other_type = first.scalar != ty.scalar && first.scalar != Scalar::Double;
        if other.is_some() && is_of_one_type && is_other_type {
            let vector = self.gather(lanes, first.scalar);
            return self.convert(vector, first.scalar, ty);
        }
        let second = other.unwrap_or(first);
        let has_two_vectors = first.words != 1
            && second.words != 1
            && lanes.iter().all(|lane| lane.shares_value(first) || lane.shares_value(second));
        let starts_whole = first.words > 1
            && lanes.iter().copied().take(first.words.into()).collect::<Lanes>().are_a_value();
        if has_two_vectors
            && !(starts_whole && usize::from(first.words) + 1 == lanes.len() && other.is_some())
        {
            return self.shuffle(lanes, [first, second], ty);
        }
        let (mut parts, mut count) = ([0; 4], 0);
        for run in lanes.chunk_by(|a, b| a.words > 1 && a.shares_value(*b)) {
            parts[count] = self.gather(&run.iter().copied().collect(), ty.scalar);
            count += 1;
        }
        self.spv.op_list(Op::CompositeConstruct, ty, &parts[..count])
    }

    /// Picks from two vectors, of which the literals among the lanes may be one.
    fn shuffle(&mut self, lanes: &Lanes, sources: [Lane; 2], ty: Type) -> Id {
        let mut operands = [0; 6];
        for (operand, source) in operands.iter_mut().zip(sources) {
            *operand = match source.is_literal() {
                true => self.literal(ty, lanes.padded().map(|lane| lane.as_literal().unwrap_or(0))),
                false => self.whole_value(source, ty.scalar),
            };
        }
        let first_width = if sources[0].is_literal() { ty.width } else { sources[0].words };
        for (at, lane) in lanes.iter().enumerate() {
            let index = if lane.is_literal() { at as u8 } else { lane.index };
            let start = if lane.shares_value(sources[0]) { 0 } else { first_width };
            operands[2 + at] = (start + index).into();
        }
        self.spv.op_list(Op::VectorShuffle, ty, &operands[..2 + lanes.len()])
    }

    /// The value that a lane is part of, cast as a whole so that all its lanes share the cast.
    #[inline]
    fn whole_value(&mut self, lane: Lane, scalar: Scalar) -> Id {
        if lane.scalar == scalar {
            return lane.id;
        }
        let width = if lane.scalar == Scalar::Double { lane.words / 2 } else { lane.words };
        self.gather_anew(&Lanes::of(lane.id, lane.scalar.times(width)), scalar)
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
            && low.scalar == Scalar::Double
            && low.shares_value(high)
            && matches!((low.index, high.index), (0, 1) | (2, 3))
        {
            return self.spv.op(Op::CompositeExtract, ty, [low.id, u32::from(low.index / 2)]);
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
