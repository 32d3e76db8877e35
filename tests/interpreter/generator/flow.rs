//! Branches, loops, switches and subroutines.

use dxspv::Stage;

use super::{Class, Generator, line};
use crate::tree::Node;

const MAX_DEPTH: u32 = 4;

#[derive(Clone, Copy, Default)]
pub struct Scope {
    depth: u32,
    can_break: bool,
    can_continue: bool,
    /// Labels from this one on may be called, which rules out recursion.
    first_callable: u32,
    /// No construct around it parts the pixels of a quad.
    is_uniform: bool,
    /// Then pixels must not return one by one, since the next iteration needs them all.
    is_in_uniform_loop: bool,
}

impl Scope {
    pub fn main(is_uniform: bool) -> Self {
        Self { is_uniform, ..Self::default() }
    }

    /// Within a construct that parts the pixels. A jump out of it would part them further out too.
    pub fn parted(self) -> Self {
        Self { is_uniform: false, can_break: false, can_continue: false, ..self }
    }

    pub fn is_in_subroutine(self) -> bool {
        self.first_callable > 0
    }
}

impl Generator {
    /// A conditional instruction, after the comparison that it may need.
    pub fn conditional(&mut self, mnemonic: &str) -> String {
        let test = self.pick(&["z", "nz"]);
        let condition = self.scalar(Class::Mask);
        match self.rng.u8(0..12) {
            0 => format!("{mnemonic}_{test} {}", self.scalar(Class::Any)),
            1 => format!(
                "{mnemonic}_{test} {}",
                self.pick(&["l(0)", "l(1)", "cb0[0].x", "cb0[2].y"])
            ),
            2..6 => format!("{mnemonic}_{test} {condition}"),
            6..9 => self.fill(&format!("lt {condition}, %f, %f\n{mnemonic}_{test} {condition}")),
            _ => self.fill(&format!("ilt {condition}, %i, %i\n{mnemonic}_{test} {condition}")),
        }
    }

    /// A conditional instruction that all pixels of a quad take alike, if `is_uniform`.
    fn conditional_if(&mut self, is_uniform: bool, mnemonic: &str) -> String {
        if !is_uniform {
            return self.conditional(mnemonic);
        }
        let (bit, test) = (self.fresh_register(), self.pick(&["z", "nz"]));
        format!("and {bit}.x, {}, l(1)\n{mnemonic}_{test} {bit}.x", self.uniform_scalar())
    }

    fn uniform_scalar(&mut self) -> String {
        let register = self.pick(&["cb0[0]", "cb0[2]", "cb0[4]", "v1"]);
        format!("{register}.{}", self.components(1))
    }

    /// Whether all pixels of a quad are here together (16.8.1).
    pub fn is_uniform(&self, scope: Scope) -> bool {
        scope.is_uniform && !self.has_parted
    }

    /// The scope in a construct, which may or may not part the pixels of a quad.
    fn enter(&mut self, scope: Scope) -> Scope {
        let inner = Scope { depth: scope.depth + 1, ..scope };
        if !scope.is_uniform || self.is_uniform(scope) && self.rng.bool() {
            return inner;
        }
        inner.parted()
    }

    /// In a pixel shader, the first subroutine is called only by whole quads.
    fn is_uniform_label(&self, label: u32) -> bool {
        self.is(Stage::Pixel) && label == 0
    }

    pub fn subroutine(&mut self, label: u32) -> Vec<Node> {
        (self.statements_left, self.has_parted) = (5, false);
        let main = Scope::main(self.is_uniform_label(label));
        self.block(Scope { depth: 2, first_callable: label + 1, ..main })
    }

    fn call(&mut self, scope: Scope) -> Node {
        let label = self.rng.u32(scope.first_callable..self.labels);
        let is_uniform = self.is_uniform_label(label);
        if is_uniform && !self.is_uniform(scope) {
            return self.assignment();
        }
        line(if self.rng.bool() {
            format!("call l{label}")
        } else {
            format!("{}, l{label}", self.conditional_if(is_uniform, "callc"))
        })
    }

    pub fn wide_loop(&mut self) -> Node {
        let scope =
            Scope { depth: MAX_DEPTH - 1, can_break: true, can_continue: true, ..Scope::default() };
        let body = (0..40).flat_map(|_| [self.assignment(), self.rare_exit()]).collect();
        self.counted_loop(scope, body)
    }

    fn rare_exit(&mut self) -> Node {
        let (bits, seed) = (self.fresh_register(), self.scalar(Class::Any));
        let (exit, value) = (self.pick(&["breakc", "continuec"]), self.rng.u32(1..32));
        line(format!(
            "and {bits}.x, {seed}, l(31)\nine {bits}.x, {bits}.x, l({value})\n{exit}_z {bits}.x"
        ))
    }

    fn exit(&mut self, scope: Scope) -> Option<&'static str> {
        let can_return = self.chance(4) && (scope.is_uniform || !scope.is_in_uniform_loop);
        let exits =
            [("break", scope.can_break), ("continue", scope.can_continue), ("ret", can_return)];
        let allowed: Vec<_> =
            exits.into_iter().filter_map(|(exit, allowed)| allowed.then_some(exit)).collect();
        self.rng.choice(allowed)
    }

    fn conditional_exit(&mut self, scope: Scope, exit: &str) -> Node {
        let returns = exit == "ret";
        let is_uniform = scope.is_uniform && (scope.is_in_uniform_loop || !returns);
        self.has_parted |= returns && !is_uniform;
        line(self.conditional_if(is_uniform, &format!("{exit}c")))
    }

    fn block(&mut self, scope: Scope) -> Vec<Node> {
        let length = self.rng.u32(0..5).min(self.statements_left + 1);
        let mut block: Vec<_> = (0..length).map(|_| self.statement(scope)).collect();
        if let Some(exit) = self.exit(scope).filter(|_| self.chance(4)) {
            // Sometimes with dead code after it.
            let at = if self.chance(5) { self.rng.usize(0..=block.len()) } else { block.len() };
            block.insert(at, line(exit.into()));
            self.has_parted |= exit == "ret" && !scope.is_uniform;
        }
        block
    }

    fn counted_loop(&mut self, scope: Scope, body: Vec<Node>) -> Node {
        let counter = self.fresh_register();
        let limit = self.rng.u32(2..=4);
        let before_the_test = self.block(Scope { can_continue: false, depth: MAX_DEPTH, ..scope });
        let test = format!(
            "iadd {counter}.x, {counter}.x, l(1)\nult {counter}.y, {counter}.x, l({limit})"
        );
        let test = match self.rng.bool() {
            true => format!("{test}\nbreakc_z {counter}.y"),
            false => format!("{test}\nif_z {counter}.y\nbreak\nendif"),
        };
        Node::Nest(vec![
            (
                format!("mov {counter}.x, l(0)\nloop"),
                if self.rng.bool() { before_the_test } else { Vec::new() },
            ),
            (test, body),
            ("endloop".into(), Vec::new()),
        ])
    }

    fn switch(&mut self, scope: Scope) -> Node {
        let selector = self.fresh_register();
        let seed = if scope.is_uniform { self.uniform_scalar() } else { self.scalar(Class::Any) };
        let mut labels = ["case l(0)", "case l(1)", "case l(2)", "case l(3)", "default"];
        self.rng.shuffle(&mut labels);
        let mut parts =
            vec![(format!("and {selector}.x, {seed}, l(3)\nswitch {selector}.x"), Vec::new())];
        for label in &labels[..self.rng.usize(1..=4)] {
            let mut block = if self.chance(5) {
                Vec::new()
            } else {
                self.block(Scope { can_break: true, ..scope })
            };
            block.extend(self.rng.bool().then(|| line("break".into())));
            parts.push((label.to_string(), block));
        }
        parts.push(("endswitch".into(), Vec::new()));
        Node::Nest(parts)
    }

    pub fn statement(&mut self, scope: Scope) -> Node {
        self.statements_left = self.statements_left.saturating_sub(1);
        let can_nest = scope.depth < MAX_DEPTH && self.statements_left > 0;
        if !self.is(Stage::Compute) && self.rng.u8(0..6) < 2 + u8::from(scope.depth > 0) {
            return self.graphics_statement(scope);
        }
        let inner = self.enter(scope);
        match self.rng.u8(0..24) {
            0..3 if can_nest => {
                let test = self.conditional_if(inner.is_uniform, "if");
                let mut parts = vec![(test, self.block(inner))];
                parts.extend(self.rng.bool().then(|| ("else".into(), self.block(inner))));
                parts.push(("endif".into(), Vec::new()));
                Node::Nest(parts)
            }
            3..6 if can_nest => {
                let is_in_uniform_loop = inner.is_uniform || inner.is_in_uniform_loop;
                let inner =
                    Scope { can_break: true, can_continue: true, is_in_uniform_loop, ..inner };
                let body = self.block(inner);
                self.counted_loop(inner, body)
            }
            6 | 7 if can_nest => self.switch(inner),
            8 | 9 => match self.exit(scope) {
                Some(exit) => self.conditional_exit(scope, exit),
                None => self.assignment(),
            },
            10..13 if scope.first_callable < self.labels => self.call(scope),
            13 | 14 => self.access(),
            15 => self.pair(),
            16 | 17 => self.idiom(),
            _ => self.assignment(),
        }
    }
}
