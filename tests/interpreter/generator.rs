//! Random compute shaders that stress the construction of SSA form.
//!
//! Each register has a class, which keeps results exact: float arithmetic reads only registers that
//! hold ordinary floats, though those are also read and written as integers. Loops count their
//! iterations, and each thread has its own inputs and outputs.

use fastrand::Rng;

use crate::tree::Node;

pub const THREADS: u32 = 8;
/// The vectors in `cb0`, of which even ones hold integers and odd ones floats. Each thread has as
/// many words in `u0`, and one in `t0`.
pub const VECTORS: u32 = 8;
const MAX_DEPTH: u32 = 4;
const INDEXABLE_VECTORS: u32 = 4;
/// One program in so many has a loop with dozens of exits and live registers.
const WIDE_PERIOD: u64 = 200;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Any,
    Float,
    /// 0 or all ones.
    Mask,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    depth: u32,
    can_break: bool,
    can_continue: bool,
    /// Labels from this one on may be called, which rules out recursion.
    first_callable: u32,
}

struct Generator {
    rng: Rng,
    classes: Vec<Class>,
    /// Counters and addresses get the registers from this one on.
    next_register: usize,
    labels: u32,
    has_array: bool,
    statements_left: u32,
}

fn line(text: String) -> Node {
    Node::Line(text)
}

/// The declarations, and the code.
pub fn program(seed: u64, attempt: u64) -> (String, Vec<Node>) {
    let mut rng = Rng::with_seed(seed ^ attempt << 48);
    let is_wide = seed.is_multiple_of(WIDE_PERIOD);
    let mut classes = vec![Class::Any, Class::Float, Class::Mask];
    let extra = if is_wide { 28 } else { rng.usize(0..3) };
    classes.extend((0..extra).map(|_| if rng.bool() { Class::Any } else { Class::Float }));
    let mut generator = Generator {
        next_register: classes.len(),
        classes,
        labels: rng.u32(0..8).saturating_sub(5),
        has_array: rng.u8(0..6) == 0,
        statements_left: rng.u32(8..28),
        rng,
    };
    let code = generator.code(is_wide);
    let stride = 4 * VECTORS;
    let flags = if generator.chance(4) { "dcl_globalFlags refactoringAllowed\n" } else { "" };
    let declarations = format!(
        "cs_5_0\n{flags}dcl_constantbuffer cb0[{VECTORS}], dynamicIndexed\n\
         dcl_resource_structured t0, 4\ndcl_uav_structured u0, {stride}\n\
         dcl_input vThreadID.x\ndcl_temps {}\ndcl_indexableTemp x0[{INDEXABLE_VECTORS}], 4\n\
         dcl_thread_group {THREADS}, 1, 1\n",
        generator.next_register
    );
    (declarations, code)
}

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

    fn code(&mut self, is_wide: bool) -> Vec<Node> {
        let mut code: Vec<_> =
            (0..self.classes.len()).map(|register| self.start_value(register)).collect();
        for vector in (0..INDEXABLE_VECTORS).filter(|_| self.has_array) {
            code.push(line(format!("mov x0[{vector}].xyzw, cb0[{vector}].wzyx")));
        }
        let labels = self.labels;
        if is_wide {
            let scope = Scope {
                depth: MAX_DEPTH - 1,
                can_break: true,
                can_continue: true,
                first_callable: 0,
            };
            let body = (0..40).flat_map(|_| [self.assignment(), self.rare_exit()]).collect();
            code.push(self.counted_loop(scope, body));
        }
        while self.statements_left > 0 {
            code.push(self.statement(Scope::default()));
        }
        // A hash of most registers is stored, since each access to memory is slow to compile.
        for register in 1..self.classes.len() {
            let mix = format!("imad r0.xyzw, r0.xyzw, l(31), r{register}.xyzw");
            code.extend((!self.chance(5)).then(|| line(mix)));
        }
        code.push(line("imad r0.xy, r0.xyxx, l(1000003), r0.zwzz".into()));
        code.push(line("store_structured u0.xy, vThreadID.x, l(0), r0.xyxx".into()));
        let mut parts = vec![(String::new(), code)];
        for label in 0..labels {
            self.statements_left = 5;
            let scope = Scope { depth: 2, first_callable: label + 1, ..Scope::default() };
            parts.push((format!("ret\nlabel l{label}"), self.block(scope)));
        }
        parts.push(("ret".into(), Vec::new()));
        vec![Node::Nest(parts)]
    }

    fn start_value(&mut self, register: usize) -> Node {
        let class = self.classes[register];
        let (name, vector) = (format!("r{register}.xyzw"), self.input_vector(class));
        line(match class {
            _ if register == 0 => "ld_structured r0.x, vThreadID.x, l(0), t0.xxxx\n\
                                   ubfe r0.xyzw, l(4), l(0, 4, 8, 12), r0.xxxx"
                .into(),
            Class::Mask => format!("ult {name}, r0.wxzy, l(4, 7, 9, 12)"),
            _ if self.chance(3) => format!("mov {name}, {}", self.literal(class)),
            Class::Any => format!("iadd {name}, r0.{}, cb0[{vector}].xyzw", self.components(4)),
            Class::Float => format!(
                "utof {name}, r0.{}\nmad {name}, {name}, l(0.25), cb0[{vector}].xyzw",
                self.components(4)
            ),
        })
    }

    fn input_vector(&mut self, class: Class) -> u32 {
        2 * self.rng.u32(0..VECTORS / 2) + u32::from(class == Class::Float)
    }

    fn number(&mut self, class: Class) -> String {
        match class {
            Class::Float => format!("{:?}", self.rng.i32(-8..=12) as f32 / 4.0),
            Class::Mask => self.pick(&["0", "-1"]).into(),
            Class::Any if self.chance(4) => self
                .pick(&["-1", "31", "32", "33", "255", "0x7fffffff", "0x80000000", "0x3f800000"])
                .into(),
            Class::Any => self.rng.u32(0..8).to_string(),
        }
    }

    fn literal(&mut self, class: Class) -> String {
        let numbers = [(); 4].map(|()| self.number(class));
        if self.chance(3) {
            format!("l({})", numbers[0])
        } else {
            format!("l({})", numbers.join(", "))
        }
    }

    fn components(&mut self, count: usize) -> String {
        (0..count).map(|_| self.pick(&['x', 'y', 'z', 'w'])).collect()
    }

    fn mask(&mut self) -> String {
        let bits = if self.chance(3) { 1 << self.rng.u8(0..4) } else { self.rng.u8(1..16) };
        "xyzw"
            .chars()
            .enumerate()
            .filter(|(at, _)| bits >> at & 1 != 0)
            .map(|(_, name)| name)
            .collect()
    }

    fn register(&mut self, fits: impl Fn(Class) -> bool) -> String {
        let fitting: Vec<_> =
            (0..self.classes.len()).filter(|&at| fits(self.classes[at])).collect();
        format!("r{}", self.pick(&fitting))
    }

    /// A register that can be read as `class`.
    fn readable(&mut self, class: Class) -> String {
        let is_strict = class != Class::Any || self.rng.bool();
        self.register(|held| held == class || !is_strict)
    }

    fn scalar(&mut self, class: Class) -> String {
        format!("{}.{}", self.readable(class), self.components(1))
    }

    fn source(&mut self, class: Class) -> String {
        let swizzle = if self.chance(3) { "xyzw".into() } else { self.components(4) };
        match self.rng.u8(0..10) {
            0 | 1 => self.literal(class),
            2 if class != Class::Mask => format!("cb0[{}].{swizzle}", self.input_vector(class)),
            _ => format!("{}.{swizzle}", self.readable(class)),
        }
    }

    /// An operand for a letter of an instruction's pattern. Capitals are destinations.
    fn operand(&mut self, letter: char) -> String {
        let class = match letter.to_ascii_lowercase() {
            'f' | 'g' => Class::Float,
            'm' => Class::Mask,
            _ => Class::Any,
        };
        if letter.is_ascii_uppercase() {
            let is_strict = !self.chance(4);
            let register = self.register(|held| held == class || held == Class::Any && !is_strict);
            return format!("{register}.{}", self.mask());
        }
        let source = self.source(class);
        match (letter, self.rng.u8(0..12)) {
            _ if source.starts_with('l') => source,
            ('f' | 'i', 0 | 1) => format!("-{source}"),
            ('f', 2) => format!("|{source}|"),
            ('f', 3) => format!("-|{source}|"),
            _ => source,
        }
    }

    /// Fills in a pattern, where `%i` and `%f` take modifiers, and `%u` and `%g` do not.
    fn fill(&mut self, pattern: &str) -> String {
        let mut pieces = pattern.split('%');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            text += &self.operand(piece.chars().next().unwrap());
            text += &piece[1..];
        }
        text
    }

    fn assignment(&mut self) -> Node {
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
    fn pair(&mut self) -> Node {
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

    fn access(&mut self) -> Node {
        let vector = self.rng.u32(0..VECTORS);
        let kind = self.rng.u8(0..if self.has_array { 9 } else { 4 });
        let swizzle = self.components(4);
        let pattern = match kind {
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

    /// A conditional instruction, after the comparison that it may need.
    fn conditional(&mut self, mnemonic: &str) -> String {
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

    fn rare_exit(&mut self) -> Node {
        let (bits, seed) = (self.fresh_register(), self.scalar(Class::Any));
        let (exit, value) = (self.pick(&["breakc", "continuec"]), self.rng.u32(1..32));
        line(format!(
            "and {bits}.x, {seed}, l(31)\nine {bits}.x, {bits}.x, l({value})\n{exit}_z {bits}.x"
        ))
    }

    fn exit(&mut self, scope: Scope) -> Option<&'static str> {
        let exits =
            [("break", scope.can_break), ("continue", scope.can_continue), ("ret", self.chance(4))];
        let allowed: Vec<_> =
            exits.into_iter().filter_map(|(exit, allowed)| allowed.then_some(exit)).collect();
        self.rng.choice(allowed)
    }

    fn block(&mut self, scope: Scope) -> Vec<Node> {
        let length = self.rng.u32(0..5).min(self.statements_left + 1);
        let mut block: Vec<_> = (0..length).map(|_| self.statement(scope)).collect();
        if let Some(exit) = self.exit(scope).filter(|_| self.chance(4)) {
            // Sometimes with dead code after it.
            let at = if self.chance(5) { self.rng.usize(0..=block.len()) } else { block.len() };
            block.insert(at, line(exit.into()));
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
        let (selector, seed) = (self.fresh_register(), self.scalar(Class::Any));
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

    fn statement(&mut self, scope: Scope) -> Node {
        self.statements_left = self.statements_left.saturating_sub(1);
        let can_nest = scope.depth < MAX_DEPTH && self.statements_left > 0;
        let inner = Scope { depth: scope.depth + 1, ..scope };
        match self.rng.u8(0..24) {
            0..3 if can_nest => {
                let mut parts = vec![(self.conditional("if"), self.block(inner))];
                parts.extend(self.rng.bool().then(|| ("else".into(), self.block(inner))));
                parts.push(("endif".into(), Vec::new()));
                Node::Nest(parts)
            }
            3..6 if can_nest => {
                let inner = Scope { can_break: true, can_continue: true, ..inner };
                let body = self.block(inner);
                self.counted_loop(inner, body)
            }
            6 | 7 if can_nest => self.switch(inner),
            8 | 9 => match self.exit(scope) {
                Some(exit) => line(self.conditional(&format!("{exit}c"))),
                None => self.assignment(),
            },
            10..13 if scope.first_callable < self.labels => {
                let label = self.rng.u32(scope.first_callable..self.labels);
                line(if self.rng.bool() {
                    format!("call l{label}")
                } else {
                    format!("{}, l{label}", self.conditional("callc"))
                })
            }
            13 | 14 => self.access(),
            15 => self.pair(),
            _ => self.assignment(),
        }
    }
}
