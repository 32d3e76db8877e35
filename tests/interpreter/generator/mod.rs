//! Random compute, vertex and pixel shaders.
//!
//! Each register has a class, which keeps results exact: float arithmetic reads only registers that
//! hold ordinary floats, though those are also read and written as integers. Loops count their
//! iterations, and each invocation has its own inputs and outputs.

mod arithmetic;
mod flow;
mod graphics;
mod idioms;
mod interface;
mod memory;
mod operands;
mod pixel;
mod textures;

use dxspv::Stage;
use fastrand::Rng;

use crate::tree::{Node, listing};
use flow::Scope;
pub use interface::Interface;

/// The vectors in `cb0`, of which even ones hold integers and odd ones floats. Each invocation has
/// as many words in the structured UAV, and one in `t0`.
pub const VECTORS: u32 = 8;
const INDEXABLE_VECTORS: u32 = 4;
/// One compute shader in so many has a loop with dozens of exits and live registers.
const WIDE_PERIOD: u64 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Any,
    Float,
    /// 0 or all ones.
    Mask,
    Double,
}

pub struct Program {
    pub interface: Interface,
    pub declarations: String,
    pub code: Vec<Node>,
}

impl Program {
    pub fn listing(&self) -> String {
        format!("{}{}", self.declarations, listing(&self.code))
    }
}

struct Generator {
    rng: Rng,
    interface: Interface,
    classes: Vec<Class>,
    /// Counters and addresses get the registers from this one on.
    next_register: usize,
    labels: u32,
    has_array: bool,
    statements_left: u32,
    /// Some pixels of a quad may have returned from the main program or subroutine at hand.
    has_parted: bool,
}

fn line(text: String) -> Node {
    Node::Line(text)
}

pub fn program(stage: Stage, seed: u64, attempt: u64) -> Program {
    let mut rng = Rng::with_seed(seed ^ attempt << 48);
    let is_compute = stage == Stage::Compute;
    let is_wide = is_compute && seed.is_multiple_of(WIDE_PERIOD);
    let interface = Interface::new(stage, &mut rng);
    let mut classes = vec![Class::Any, Class::Float, Class::Mask];
    let extra = if is_wide { 28 } else { rng.usize(0..3) };
    classes.extend((0..extra).map(|_| if rng.bool() { Class::Any } else { Class::Float }));
    classes.extend([Class::Double; 2].into_iter().filter(|_| interface.has_doubles));
    let mut generator = Generator {
        next_register: classes.len() + if is_compute { 0 } else { RESERVED_REGISTERS },
        interface,
        classes,
        labels: if is_compute { rng.u32(0..8).saturating_sub(5) } else { rng.u32(0..3) },
        has_array: rng.u8(0..6) == 0,
        statements_left: rng.u32(8..28) + if is_compute { 0 } else { 8 },
        has_parted: false,
        rng,
    };
    let code = generator.code(is_wide);
    let allows_refactoring = generator.chance(4);
    let declarations = interface.declarations(allows_refactoring, generator.next_register);
    Program { interface, declarations, code }
}

/// Those of [`Generator::place`], [`Generator::hash`] and [`Generator::loaded`].
const RESERVED_REGISTERS: usize = 3;

impl Generator {
    fn chance(&mut self, one_in: u32) -> bool {
        self.rng.u32(0..one_in) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(0..choices.len())]
    }

    fn fresh_register(&mut self) -> String {
        self.next_register += 1;
        format!("r{}", self.next_register - 1)
    }

    fn is(&self, stage: Stage) -> bool {
        self.interface.stage == stage
    }

    /// Its x is the invocation's number. Outside compute shaders, its y is 0.
    fn place(&self) -> String {
        if self.is(Stage::Compute) {
            "vThreadID".into()
        } else {
            format!("r{}", self.classes.len())
        }
    }

    /// Where vertex and pixel shaders collect values that later code may overwrite.
    fn hash(&self) -> String {
        format!("r{}", self.classes.len() + 1)
    }

    /// What a pixel shader has read from UAVs, which must feed no derivative (16.13).
    fn loaded(&self) -> String {
        format!("r{}", self.classes.len() + 2)
    }

    fn code(&mut self, is_wide: bool) -> Vec<Node> {
        let mut code = self.prologue();
        code.extend((0..self.classes.len()).map(|register| self.start_value(register)));
        for vector in (0..INDEXABLE_VECTORS).filter(|_| self.has_array) {
            code.push(line(format!("mov x0[{vector}].xyzw, cb0[{vector}].wzyx")));
        }
        code.extend(is_wide.then(|| self.wide_loop()));
        while self.statements_left > 0 {
            code.push(self.statement(Scope::main(self.is(Stage::Pixel))));
        }
        // A hash of most registers is stored, since each access to memory is slow to compile.
        for register in 1..self.classes.len() {
            let mix = format!("imad r0.xyzw, r0.xyzw, l(31), r{register}.xyzw");
            code.extend((!self.chance(5)).then(|| line(mix)));
        }
        code.extend(self.epilogue());
        let mut parts = vec![(String::new(), code)];
        for label in 0..self.labels {
            parts.push((format!("ret\nlabel l{label}"), self.subroutine(label)));
        }
        parts.push(("ret".into(), Vec::new()));
        vec![Node::Nest(parts)]
    }

    fn start_value(&mut self, register: usize) -> Node {
        let class = self.classes[register];
        let (name, vector) = (format!("r{register}.xyzw"), self.input_vector(class));
        line(match class {
            _ if register == 0 => format!(
                "ld_structured r0.x, {}.x, l(0), t0.xxxx\n\
                 ubfe r0.xyzw, l(4), l(0, 4, 8, 12), r0.xxxx",
                self.place()
            ),
            Class::Mask => format!("ult {name}, r0.wxzy, l(4, 7, 9, 12)"),
            _ if self.chance(3) => format!("mov {name}, {}", self.literal(class)),
            Class::Any => format!("iadd {name}, r0.{}, cb0[{vector}].xyzw", self.components(4)),
            Class::Double => format!(
                "utod {name}, r0.{}\ndadd {name}, {name}, {}",
                self.components(4),
                self.literal(class)
            ),
            Class::Float => format!(
                "utof {name}, r0.{}\nmad {name}, {name}, l(0.25), cb0[{vector}].xyzw",
                self.components(4)
            ),
        })
    }
}
