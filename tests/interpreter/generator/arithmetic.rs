//! Instructions that need nothing but their sources.

use super::operands::letters;
use super::{Class, Generator, line};
use crate::tree::Node;

impl Generator {
    pub fn assignment(&mut self) -> Node {
        #[rustfmt::skip]
        const PATTERNS: [(&[&str], &str); 25] = [
            (&["mov"], "%U, %u"),
            (&["mov", "mov", "mov_sat"], "%F, %f"),
            (&["mov", "not"], "%M, %m"),
            (&["movc"], "%U, %u, %u, %u"),
            (&["movc", "movc", "movc_sat"], "%F, %m, %f, %f"),
            (&["movc"], "%M, %u, %m, %m"),
            (&["iadd", "iadd", "imin", "imax"], "%U, %i, %i"),
            (&["and", "or", "xor", "xor", "umin", "umax"], "%U, %u, %u"),
            (&["ishl", "ishr", "ushr"], "%U, %u, %u"),
            (&["imad"], "%U, %i, %i, %i"),
            (&["ubfe", "ibfe", "umad"], "%U, %u, %u, %u"),
            (&["ineg", "not", "countbits", "bfrev", "firstbit_hi", "firstbit_lo"], "%U, %u"),
            (&["ieq", "ine", "ilt", "ige", "ult", "uge"], "%M, %u, %u"),
            (&["eq", "ne", "lt", "ge"], "%M, %f, %f"),
            (&["and", "or", "xor", "ieq", "ine"], "%M, %m, %m"),
            (&["and"], "%F, %m, %g"),
            (&["iadd", "and"], "%U, %u, %m"),
            (&["add", "add", "add_sat", "mul", "mul_sat", "min", "max"], "%F, %f, %f"),
            (&["add"], "%F, %f, %f"),
            (&["mad", "mad_sat"], "%F, %f, l(0.5, 2.0, -1.0, 1.0), %f"),
            (&["dp2", "dp3", "dp4"], "%F, %f, l(1.0, -1.0, 0.5, 2.0)"),
            (&["round_ni", "round_ne", "frc"], "%F, %f"),
            (&["ftoi", "ftou"], "%U, %f"),
            (&["itof"], "%F, %m"),
            // A float made by an integer instruction.
            (&["bfi"], "%F, l(3), l(21), %u, l(0x3f800000)"),
        ];
        let (mnemonics, operands) = self.pick(&PATTERNS);
        let pattern = format!("{} {operands}", self.pick(mnemonics));
        line(self.fill(&pattern))
    }

    /// An instruction with two destinations, which may share a register but no component.
    pub fn pair(&mut self) -> Node {
        let (mnemonic, sources) = self.pick(&[
            ("udiv", "%u, %u"),
            ("umul", "%u, %u"),
            ("imul", "%i, %i"),
            ("uaddc", "%u, %u"),
            ("usubb", "%u, %u"),
            ("swapc", "%m, %u, %u"),
        ]);
        let masks = self.pick(&[["x", "y"], ["zw", "xy"], ["yw", "xz"], ["w", "xyz"]]);
        let mut destinations =
            masks.map(|mask| format!("{}.{mask}", self.register(|held| held == Class::Any)));
        if mnemonic != "swapc" && self.chance(3) {
            destinations[self.rng.usize(0..2)] = "null".into();
        }
        line(self.fill(&format!("{mnemonic} {}, {sources}", destinations.join(", "))))
    }

    pub fn double_instruction(&mut self) -> String {
        #[rustfmt::skip]
        const WIDE: [(&[&str], &str); 11] = [
            (&["dadd", "dadd", "dadd_sat", "dmul", "dmul_sat"], "%D, %d, %d"),
            (&["dmin", "dmax"], "%D, %d, %d"),
            (&["dmov", "dmov", "dmov_sat"], "%D, %d"),
            (&["dmovc", "dmovc", "dmovc_sat"], "%D, %m, %d, %d"),
            (&["dfma"], "%D, %d, d(0.5l, -2.0l), %d"),
            (&["ddiv"], "%D, %d, d(4.0l, -0.5l)"),
            (&["drcp"], "%D, cb1[2].SWIZZLE"),
            (&["ftod"], "%D, %g"),
            (&["itod"], "%D, %i"),
            (&["utod"], "%D, %u"),
            // Doubles also move as pairs of words.
            (&["mov"], "%D, cb1[0].SWIZZLE"),
        ];
        const NARROW: [(&[&str], Class, &str); 4] = [
            (&["deq", "dne"], Class::Mask, "%d, %d"),
            (&["dlt", "dge"], Class::Mask, "%d, %d"),
            (&["dtof"], Class::Float, "%d"),
            (&["dtoi", "dtou"], Class::Any, "%d"),
        ];
        let pattern = if self.chance(3) {
            let (mnemonics, class, sources) = self.pick(&NARROW);
            // One or two components, which take the results in order.
            let mask = letters(self.pick(&[1, 2, 4, 8, 3, 5, 9, 6, 10, 12]));
            let register = self.register(|held| held == class);
            format!("{} {register}.{mask}, {sources}", self.pick(mnemonics))
        } else {
            let (mnemonics, operands) = self.pick(&WIDE);
            let swizzle = self.pick(&["xyzw", "xyxy", "zwxy", "zwzw"]);
            format!("{} {}", self.pick(mnemonics), operands.replace("SWIZZLE", swizzle))
        };
        self.fill(&pattern)
    }
}
