//! Buffers and indexable temps.

use dxspv::Stage;

use super::{Class, Generator, INDEXABLE_VECTORS, VECTORS, line};
use crate::tree::Node;

impl Generator {
    pub fn access(&mut self) -> Node {
        let vector = self.rng.u32(0..VECTORS);
        let kind = self.rng.u8(0..if self.has_array { 11 } else { 4 });
        let swizzle = self.components(4);
        let pattern = match kind {
            0..=2 if !self.is(Stage::Compute) => return self.immediate_constant(),
            0 | 1 => format!("store_structured u0.x, vThreadID.x, l({}), %u", 4 * vector),
            2 => format!("ld_structured %U, vThreadID.x, l({}), u0.xxxx", 4 * vector),
            4 => format!("mov x0[{}].{}, %u", vector % INDEXABLE_VECTORS, self.mask()),
            _ => {
                let (index, seed) = (self.fresh_register(), self.scalar(Class::Any));
                let access = match kind {
                    3 => format!("iadd %U, %i, cb0[{index}.x + 2].y"),
                    5 | 6 => format!("iadd x0[{index}.x + 0].{}, %i, %i", self.mask()),
                    _ => format!("xor %U, %u, x0[{index}.x + 0].{swizzle}"),
                };
                format!("and {index}.x, {seed}, l({})\n{access}", INDEXABLE_VECTORS - 1)
            }
        };
        line(self.fill(&pattern))
    }

    /// The buffer has two vectors, so the third reads 0.
    fn immediate_constant(&mut self) -> Node {
        let ((setup, index), swizzle) = (self.index_below(3), self.components(4));
        line(self.fill(&format!("{setup}\nxor %U, %u, icb[{index} + 0].{swizzle}")))
    }

    /// An access of a vertex or pixel shader to the invocation's own words.
    pub fn uav_access(&mut self) -> Node {
        let (place, loaded, offset) =
            (self.place(), self.loaded(), 4 * self.rng.u32(0..VECTORS - 1));
        let (lane, value) = (self.components(1), self.scalar(Class::Any));
        // A vertex shader may run more than once for a vertex, so it only stores.
        let pattern = match self.rng.u8(0..if self.is(Stage::Pixel) { 9 } else { 3 }) {
            0 | 1 => {
                let mask = self.pick(&["x", "xy"]);
                format!("store_structured u2.{mask}, {place}.x, l({offset}), %u")
            }
            2 => format!("store_uav_typed u3.xyzw, {place}.xxxx, %u"),
            3 => format!("ld_structured {loaded}.{lane}, {place}.x, l(0), u2.xxxx"),
            4 => format!("ld_uav_typed {loaded}.{lane}, {place}.xxxx, u3.xxxx"),
            5 => {
                let operation = self.pick(&["iadd", "xor", "umax"]);
                format!("atomic_{operation} u2, {place}.xyxx, {value}")
            }
            6 => {
                let operation = self.pick(&["iadd", "exch", "or"]);
                format!("imm_atomic_{operation} {loaded}.{lane}, u3, {place}.x, {value}")
            }
            7 => format!("atomic_iadd u3, {place}.x, {value}"),
            // Only the count is certain, not who gets which number.
            _ => format!("imm_atomic_alloc {}.x, u2", self.fresh_register()),
        };
        line(self.fill(&pattern))
    }
}
