//! Samples, gathers and loads, at places and levels of detail that leave one result.

use super::flow::Scope;
use super::pixel::without_zeros;
use super::{Class, Generator};

/// What the declarations and the inputs agree on: `t1` to `t5`. `t4` is for comparisons.
pub const DIMENSIONS: [&str; 5] =
    ["texture2d", "texture2darray", "texture1d", "texture2d", "texture3d"];

impl Generator {
    fn offset(&mut self) -> String {
        let [u, v] = [(); 2].map(|()| self.rng.i8(-8..=7));
        if self.chance(3) { format!("_aoffimmi({u},{v},0)") } else { String::new() }
    }

    /// What a texel is compared with. Most floats lie outside the texels' range, so half are literals.
    fn reference(&mut self) -> String {
        if self.rng.bool() { self.scalar(Class::Float) } else { "l(0.5)".into() }
    }

    /// A whole number of mips, which may be past the last, and the instructions that make it.
    fn level(&mut self, may_vary: bool) -> (String, String) {
        if !may_vary || self.rng.bool() {
            return (String::new(), format!("l({}.0)", self.rng.u8(0..5)));
        }
        let (setup, level) = self.index_below(5);
        (format!("{setup}\nutof {level}, {level}\n"), level)
    }

    /// An instruction with `s0`, which takes one texel, or with `s1`, which filters. A filtered
    /// result is rounded, to make it exact.
    fn lookup(&mut self, mnemonic: &str, address: &str, texture: u32, rest: &str) -> String {
        let (register, mask) = self.float_destination();
        let status = if mnemonic.ends_with("_s") { "null, " } else { "" };
        let (offset, filters) = (self.offset(), self.chance(4));
        let (swizzle, sampler) = match texture {
            4 => ("xxxx".into(), 2),
            _ => (self.components(4), u8::from(filters)),
        };
        let result = format!("{register}.{mask}");
        let mut text = format!(
            "{mnemonic}{offset} {result}, {status}{address}, t{texture}.{swizzle}, s{sampler}{rest}"
        );
        if sampler == 1 {
            text += &format!(
                "\nmad {result}, {register}.xyzw, l(2.0), l(0.00007)\nround_ni {result}, {register}.xyzw"
            );
        }
        text
    }

    /// An address whose u and v change along different axes of the screen, by a power of two.
    fn screen_address(&mut self, scope: Scope) -> (String, String) {
        let (across, down) = (self.pick(&["x", "z"]), self.pick(&["y", "w"]));
        let [u, v] = if self.rng.bool() { [across, down] } else { [down, across] };
        let input = format!("{}.{u}{v}{}", self.float_input(), self.components(2));
        if self.is_uniform(scope) && self.rng.bool() {
            let (temp, scale) = (self.fresh_register(), self.pick(&["0.5", "2.0", "-1.0"]));
            let setup = format!("mad {temp}.xyzw, {input}, l({scale}), cb0[7].xyzw\n");
            return (setup, format!("{temp}.xyzw"));
        }
        (String::new(), if self.chance(5) { format!("-{input}") } else { input })
    }

    /// An instruction that takes its level of detail from the quad.
    pub fn implicit_sample(&mut self, scope: Scope) -> String {
        let (mut setup, address) = self.screen_address(scope);
        let texture = self.rng.u32(1..=3);
        let bias = self.pick(&["l(1.0)", "l(-1.0)", "l(2.0)", "cb1[3].x"]);
        let kind = self.rng.u8(0..11);
        // Without a bias, lavapipe takes one pixel's clamp for the whole quad.
        let (clamp_setup, clamp) = self.level(kind == 1);
        setup += &clamp_setup;
        let instruction = match kind {
            0 => self.lookup("sample_cl_s", &address, texture, &format!(", {clamp}")),
            1 => self.lookup("sample_b_cl_s", &address, texture, &format!(", {bias}, {clamp}")),
            2 => self.lookup("sample_c_cl_s", &address, 4, &format!(", l(0.4), {clamp}")),
            3 | 4 => self.lookup("sample_b", &address, texture, &format!(", {bias}")),
            5 | 7 => {
                let reference = format!(", {}", self.reference());
                self.lookup("sample_c", &address, 4, &reference)
            }
            // docs/support.md leaves it undefined in a subroutine's divergent flow.
            6 if !scope.is_in_subroutine() => {
                let ((register, mask), swizzle) = (self.float_destination(), self.components(4));
                format!(
                    "lod {register}.{mask}, {address}, t{texture}.{swizzle}, s3\n\
                     round_ne {register}.{mask}, {register}.xyzw\n{}",
                    without_zeros(&register, &mask)
                )
            }
            _ => self.lookup("sample", &address, texture, ""),
        };
        setup + &instruction
    }

    /// An instruction that needs no derivatives, at any place.
    pub fn explicit_sample(&mut self) -> String {
        let (temp, texture) = (self.fresh_register(), self.pick(&[1, 2, 3, 5]));
        let address = format!("{temp}.xyzw");
        // The sum keeps it off the boundaries of texels.
        let setup = self.fill(&format!("mad {address}, %f, l(0.5), l(0.00390625)\n"));
        let (offset, swizzle) = (self.offset(), self.components(4));
        let instruction = match self.rng.u8(0..11) {
            0..3 => {
                let (setup, level) = self.level(true);
                setup + &self.lookup("sample_l", &address, texture, &format!(", {level}"))
            }
            3 | 4 => {
                let [x, y] = [(); 2].map(|()| self.pick(&["0.0625", "-0.125", "0.25", "0.5"]));
                let gradients = format!(", l({x}, 0.0, 0.0, 0.0), l(0.0, {y}, 0.0, 0.0)");
                if self.rng.bool() {
                    self.lookup("sample_d", &address, texture, &gradients)
                } else {
                    let (setup, clamp) = self.level(true);
                    let rest = format!("{gradients}, {clamp}");
                    setup + &self.lookup("sample_d_cl_s", &address, texture, &rest)
                }
            }
            5 => {
                let reference = format!(", {}", self.reference());
                self.lookup("sample_c_lz", &address, 4, &reference)
            }
            6 | 7 => {
                let (texture, channel) = (self.rng.u8(1..=2), self.components(1));
                self.fill(&format!(
                    "gather4{offset} %F, {address}, t{texture}.{swizzle}, s0.{channel}"
                ))
            }
            8 => {
                let reference = self.reference();
                self.fill(&format!("gather4_c %F, {address}, t4.{swizzle}, s2.x, {reference}"))
            }
            9 => {
                // Every device reaches from -8 to 7.
                let shift = format!("{}.xyzw", self.fresh_register());
                self.fill(&format!(
                    "ibfe {shift}, l(4), l(0), %u\ngather4_po %F, {address}, {shift}, t1.{swizzle}, s0.y"
                ))
            }
            _ => self.fill(&format!(
                "and {address}, %u, l(7, 3, 1, 1)\nld{offset} %F, {address}, t{texture}.{swizzle}"
            )),
        };
        setup + &instruction
    }
}
