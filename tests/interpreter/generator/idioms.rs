//! Runs of instructions that the translator looks through: ranges of floats, halves, counted masks
//! and scaled addresses.

use dxspv::Stage;

use super::{Generator, VECTORS, line};
use crate::tree::Node;

impl Generator {
    /// `T` stands for a register of the idiom's own.
    pub fn idiom(&mut self) -> Node {
        let pattern = match self.rng.u8(0..if self.is(Stage::Compute) { 8 } else { 6 }) {
            0 | 1 => {
                let start = self.pick(&[
                    "mov_sat T.xyzw, %f",
                    "max T.xyzw, %f, l(0.0)\nmin T.xyzw, T.xyzw, l(3.0)",
                    "min T.xyzw, %f, l(2.0)",
                    "and T.xyzw, %u, l(0xff, 3, 0x80000000, 0x40000000)\nutof T.xyzw, T.xyzw",
                    "ushr T.xyzw, %u, l(24)\nitof T.xyzw, T.xyzw",
                ]);
                let scale = self.pick(&["4.0", "-256.0", "536870912.0", "4294967296.0"]);
                let (conversion, sign) = (self.pick(&["ftoi", "ftou"]), self.pick(&["", "", "-"]));
                let swizzle = self.components(4);
                format!(
                    "{start}\nmul T.xyzw, T.xyzw, l({scale})\n{conversion} %U, {sign}T.{swizzle}"
                )
            }
            2 => {
                let scale = self.pick(&["1.0", "0x35800000", "0x47000000"]);
                let pack = self.pick(&[
                    "imad %U, T.yzwx, l(0x10000), T.xyzw",
                    "bfi %U, l(16), l(16), T.wzyx, T.xyzw",
                    "xor %U, T.xyzw, %u",
                ]);
                format!("mul T.xyzw, %f, l({scale})\nf32tof16 T.xyzw, T.xyzw\n{pack}")
            }
            // With one bit of its exponent clear, a half is finite.
            3 => "imul null, T.xyzw, %u, l(0x9e3779b9)\nand T.xyzw, T.xyzw, l(0xffffbfff)\n\
                  f16tof32 T.xyzw, T.xyzw\nxor %U, T.xyzw, %u"
                .into(),
            4 => {
                let floats =
                    self.pick(&["and T.xyzw, %m, l(1.0)", "movc T.xyzw, %u, l(0), l(1.0)"]);
                let (width, swizzle) = (self.rng.u8(2..5), self.components(4));
                if self.rng.bool() {
                    format!("{floats}\ndp{width} %F, T.{swizzle}, l(1.0)")
                } else {
                    format!(
                        "{floats}\ndp{width} T.x, T.{swizzle}, l(1.0)\ndp2 T.y, T.zwzz, l(1.0)\n\
                         add T.z, T.x, T.y\nadd %F, T.zzzz, T.xxxx"
                    )
                }
            }
            5 => {
                let sum = self.pick(&["T.xyzw, %f", "%f, -T.wzyx", "T.xxyy, T.zwzw"]);
                format!("mul T.xyzw, %f, l(0.5, 2.0, -1.0, 4.0)\nadd %F, {sum}")
            }
            6 => {
                let mask = self.pick(&["x", "xy", "xyz", "xyzw"]);
                let offset = 4 * self.rng.u32(0..=VECTORS - mask.len() as u32);
                format!("store_structured u0.{mask}, vThreadID.x, l({offset}), %u")
            }
            _ => {
                let (offset, swizzle) = (4 * self.rng.u32(0..=VECTORS - 4), self.components(4));
                format!(
                    "ld_structured %U, vThreadID.x, l({offset}), u0.{swizzle}\n\
                     ishl T.x, vThreadID.x, l({})\niadd T.x, T.x, l({})\n\
                     ld_structured T.x, T.x, l(0), t0.xxxx\nxor %U, T.xxxx, %u",
                    self.pick(&[1, 2, 30]),
                    self.rng.u8(0..5)
                )
            }
        };
        let own = self.fresh_register() + ".";
        line(self.fill(&pattern.replace("T.", &own)))
    }
}
