//! Chooses among the statements that only vertex and pixel shaders get.

use dxspv::Stage;

use super::flow::Scope;
use super::{Generator, line};
use crate::tree::Node;

#[derive(Clone, Copy)]
enum Kind {
    Doubles,
    Derivative,
    ImplicitSample,
    ExplicitSample,
    Discard,
    Evaluation,
    Uav,
    IndexedRead,
    Output,
}

impl Generator {
    /// How often a kind comes in this program.
    fn weight(&self, kind: Kind) -> usize {
        let (has, is_pixel) = (self.interface, self.is(Stage::Pixel));
        let (is_possible, weight) = match kind {
            Kind::Doubles => (has.has_doubles, 5),
            Kind::Derivative => (is_pixel, 4),
            Kind::ImplicitSample => (is_pixel && has.has_textures, 5),
            Kind::ExplicitSample => (has.has_textures, if is_pixel { 2 } else { 6 }),
            Kind::Discard => (has.discards, 2),
            Kind::Evaluation => (has.evaluates, 2),
            Kind::Uav => (has.has_uavs, 2),
            Kind::IndexedRead => (has.has_ranges, 2),
            Kind::Output => (true, 3),
        };
        if is_possible { weight } else { 0 }
    }

    pub fn graphics_statement(&mut self, scope: Scope) -> Node {
        use Kind::*;
        #[rustfmt::skip]
        const ALL: [Kind; 9] = [
            Doubles, Derivative, ImplicitSample, ExplicitSample, Discard, Evaluation, Uav,
            IndexedRead, Output,
        ];
        let weighted = ALL.map(|kind| vec![kind; self.weight(kind)]).concat();
        let kinds = match self.pick(&weighted) {
            // They are quick to compile, and have many forms.
            Doubles => vec![Doubles; 3],
            // What `discard` must let stand, prevent, and keep defined.
            Discard if self.rng.bool() => vec![Uav, Discard, Uav, Derivative],
            kind @ (Derivative | ImplicitSample) if self.chance(4) => {
                let inner = scope.parted();
                return self.for_some_pixels(|this| this.of_kind(kind, inner));
            }
            kind => vec![kind],
        };
        let mut block = Vec::new();
        for kind in kinds {
            block.extend(if self.weight(kind) > 0 {
                self.of_kind(kind, scope)
            } else {
                Vec::new()
            });
        }
        Node::Nest(vec![(String::new(), block)])
    }

    fn of_kind(&mut self, kind: Kind, scope: Scope) -> Vec<Node> {
        let text = match kind {
            Kind::Discard => return vec![self.discard()],
            Kind::Uav => return vec![self.uav_access()],
            Kind::Output => return vec![self.output_write()],
            Kind::Doubles => self.double_instruction(),
            Kind::Derivative => self.derivative(scope),
            Kind::ImplicitSample => self.implicit_sample(scope),
            Kind::ExplicitSample => self.explicit_sample(),
            Kind::Evaluation => self.evaluation(),
            Kind::IndexedRead => self.indexed_read(),
        };
        // The last instruction's destination is the result, which mostly goes into the hash.
        let last = text.lines().last().unwrap();
        let (hash, result) = (self.hash(), last.split([' ', '.']).nth(1).unwrap());
        let mix = line(format!("imad {hash}.xyzw, {hash}.xyzw, l(31), {result}.xyzw"));
        [line(text)].into_iter().chain((!self.chance(4)).then_some(mix)).collect()
    }
}
