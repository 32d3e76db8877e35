//! What only pixel shaders do: `discard`, derivatives, and evaluating inputs.

use super::flow::Scope;
use super::{Class, Generator, line};
use crate::tree::Node;

impl Generator {
    pub fn discard(&mut self) -> Node {
        if self.chance(4) {
            return line(self.conditional("discard"));
        }
        // Most leave some pixels of a quad alive, to show what the others do to their derivatives.
        let (bits, lane) = (self.fresh_register(), self.components(1));
        line(format!("and {bits}.x, r0.{lane}, l(3)\ndiscard_z {bits}.x"))
    }

    /// A branch that parts most quads.
    pub fn for_some_pixels(&mut self, block: impl FnOnce(&mut Self) -> Vec<Node>) -> Node {
        let (bit, place) = (self.fresh_register(), self.place());
        let test = format!("and {bit}.x, {place}.x, l({})\nif_nz {bit}.x", self.pick(&[1, 4, 5]));
        Node::Nest(vec![(test, block(self)), ("endif".into(), Vec::new())])
    }

    pub fn derivative(&mut self, scope: Scope) -> String {
        let (register, mask) = self.float_destination();
        let axis = self.pick(&["rtx", "rty"]);
        let input = format!("{}.{}", self.float_input(), self.components(4));
        // In divergent flow, only inputs and constants have derivatives (16.8.2). A coarse one is
        // certain only if both rows and columns agree, as they do for a plane.
        let kind = self.rng.u8(0..if self.is_uniform(scope) { 12 } else { 4 });
        let (setup, source, is_planar) = match kind {
            0 | 1 => (String::new(), input, true),
            2 => (String::new(), format!("-{input}"), true),
            3 if self.chance(3) => (String::new(), "cb0[1].xyzw".into(), true),
            3 => (String::new(), format!("|{input}|"), false),
            4 | 5 => {
                let temp = self.fresh_register();
                let setup = format!("mad {temp}.xyzw, {input}, cb0[3].xyzw, cb0[5].xyzw\n");
                (setup, format!("{temp}.xyzw"), true)
            }
            6 if self.interface.has_ranges => {
                let (setup, source) = self.indexed_input();
                (setup + "\n", source, false)
            }
            _ => {
                let temp = self.register(|held| held == Class::Float);
                (String::new(), format!("{temp}.{}", self.components(4)), false)
            }
        };
        let form = if is_planar { self.pick(&["_coarse", "_fine", ""]) } else { "_fine" };
        let saturation = if self.chance(8) { "_sat" } else { "" };
        format!(
            "{setup}deriv_{axis}{form}{saturation} {register}.{mask}, {source}\n{}",
            without_zeros(&register, &mask)
        )
    }

    pub fn evaluation(&mut self) -> String {
        let (setup, source) = match self.interface.has_ranges && self.chance(3) {
            true => self.indexed_input(),
            false => (String::new(), format!("{}.{}", self.float_input(), self.components(4))),
        };
        let (mnemonic, place) = match self.rng.u8(0..3) {
            0 if self.interface.has_centroid() => ("centroid", String::new()),
            1 => ("snapped", ", %u".into()),
            _ => ("sample_index", format!(", l({})", self.rng.u32(0..self.interface.samples))),
        };
        self.fill(&format!("{setup}\neval_{mnemonic} %F, {source}{place}"))
    }
}

/// Adds a little, since a zero of either sign would spoil the hash.
pub fn without_zeros(register: &str, mask: &str) -> String {
    format!("add {register}.{mask}, {register}.xyzw, l(0.046875)")
}
