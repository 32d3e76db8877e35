//! Time and memory for each instruction, from 1,000 to 100,000 of them, in the shapes that make
//! translators quadratic. `tools/bench --scaling` runs it.

use std::fmt::Write;
use std::time::Instant;

use dxspv::{Options, Shader, Translator};

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
/// The sizes take turns, and each is timed over as many instructions as the largest has. Timed
/// alone, a short program would find quiet moments on a busy machine that a long one can't.
const ROUNDS: usize = 100;

/// Appends one repeat of a shape. The first argument counts repeats; the second is the size wanted.
type Shape = fn(&mut String, usize, usize);

macro_rules! line {
    ($text:expr, $($format:tt)*) => { writeln!($text, $($format)*).expect("a string takes anything") };
}

fn straight(text: &mut String, repeat: usize, _: usize) {
    let [a, b, c] = [0, 3, 5].map(|offset| (repeat + offset) % 8);
    line!(text, "mad r{a}.xyz, r{b}.yzxx, cb0[{}].xyzx, r{a}.xyzx", repeat % 64);
    line!(text, "iadd r{b}.w, r{c}.x, r{b}.w");
}

/// A running sum goes through all 4,096 temps, whatever the length.
fn many_temps(text: &mut String, repeat: usize, _: usize) {
    let [from, to] = [repeat, repeat + 1].map(|step| step * 1031 % 4096);
    line!(text, "mad r{to}.xyzw, r{from}.xyzw, cb0[1].xyzw, r{to}.yzwx");
    line!(text, "add r0.xyzw, r0.xyzw, r{to}.xyzw");
}

fn deep_nests(text: &mut String, _: usize, _: usize) {
    for depth in 0..64 {
        let temp = depth % 8;
        line!(text, "{} r{temp}.x", if depth % 4 == 0 { "loop\nbreakc_z" } else { "if_nz" });
        line!(text, "iadd r{temp}.xy, r{temp}.xyxx, r{}.yxxx", (depth + 1) % 8);
    }
    for depth in (0..64).rev() {
        line!(text, "{}", if depth % 4 == 0 { "endloop" } else { "endif" });
    }
}

fn small_branches(text: &mut String, repeat: usize, _: usize) {
    let [a, b] = [0, 1].map(|offset| (repeat + offset) % 8);
    line!(text, "lt r8.x, r{a}.x, cb0[{}].x\nif_nz r8.x", repeat % 64);
    line!(text, "add r{b}.xy, r{b}.xyxx, r{a}.yxxx\nelse\nmul r{b}.x, r{b}.x, r{a}.y\nendif");
}

/// 4,096 cases take 12,288 instructions, so shorter programs have one switch of fewer.
fn large_switches(text: &mut String, _: usize, size: usize) {
    line!(text, "switch r0.x");
    for case in 0..4096.min(size / 3) {
        line!(text, "case l({case})\niadd r{0}.x, r{0}.x, r{1}.x\nbreak", case % 4, 4 + case % 3);
    }
    line!(text, "endswitch");
}

/// One loop, with an exit after every write, and as many live temps as fit.
fn many_exits(text: &mut String, _: usize, size: usize) {
    let temps = 4096.min(size / 5);
    line!(text, "loop");
    for exit in 0..(size - temps) / 2 {
        line!(text, "iadd r{0}.x, r{0}.x, cb0[0].x\nbreakc_z r{0}.x", exit % temps);
    }
    line!(text, "endloop");
    (1..temps).for_each(|temp| line!(text, "iadd r0.x, r0.x, r{temp}.x"));
}

fn program(shape: Shape, size: usize) -> Vec<u8> {
    let mut text = "cs_5_0\ndcl_globalFlags refactoringAllowed\ndcl_constantbuffer cb0[64], immediateIndexed\n\
                    dcl_uav_raw u0\ndcl_temps 4096\ndcl_thread_group 1, 1, 1\n"
        .to_owned();
    (0..8).for_each(|temp| line!(text, "mov r{temp}.xyzw, cb0[{temp}].xyzw"));
    let mut instructions = 0;
    for repeat in 0.. {
        let start = text.len();
        shape(&mut text, repeat, size);
        instructions += text[start..].lines().count();
        if instructions * 100 >= size * 95 {
            break;
        }
    }
    (0..8).for_each(|temp| line!(text, "store_raw u0.xyzw, l({}), r{temp}.xyzw", 16 * temp));
    dxspv::assemble(&text).expect("the shape assembles")
}

/// One size of one shape.
struct Subject {
    dxbc: Vec<u8>,
    instructions: usize,
    translator: Translator,
}

impl Subject {
    fn new(dxbc: Vec<u8>) -> Self {
        let shader = Shader::decode(&dxbc, &Options::new()).expect("it decodes");
        Self {
            instructions: shader.program().instructions().count(),
            dxbc,
            translator: Translator::new(),
        }
    }

    /// Returns the nanoseconds for each instruction.
    fn translate(&mut self, times: usize) -> f64 {
        let (options, start) = (Options::new(), Instant::now());
        for _ in 0..times {
            self.translator.translate(&self.dxbc, &options).expect("it translates");
        }
        start.elapsed().as_secs_f64() * 1e9 / (times * self.instructions) as f64
    }
}

/// For each size: nanoseconds on a warm translator, and the peak bytes of a new one, for each
/// instruction.
fn measure(shape: Shape) -> [[f64; 2]; SIZES.len()] {
    let mut subjects = SIZES.map(|size| Subject::new(program(shape, size)));
    let mut results = subjects.each_mut().map(|subject| {
        let peak = allocation_counter::measure(|| _ = subject.translate(1)).bytes_max;
        [f64::INFINITY, peak as f64 / subject.instructions as f64]
    });
    let [.., most] = subjects.each_ref().map(|subject| subject.instructions);
    for _ in 0..ROUNDS {
        for (subject, [best, _]) in subjects.iter_mut().zip(&mut results) {
            *best = best.min(subject.translate(most / subject.instructions));
        }
    }
    results
}

fn main() {
    let shapes: [(&str, Shape); 6] = [
        ("straight code", straight),
        ("4,096 temps", many_temps),
        ("nests 64 deep", deep_nests),
        ("small branches", small_branches),
        ("large switches", large_switches),
        ("many exits", many_exits),
    ];
    println!("For each instruction, at {SIZES:?} instructions, and the most over the first:");
    for (name, shape) in shapes {
        let results = measure(shape);
        print!("{name:<16}");
        for (which, unit) in ["ns", "bytes"].into_iter().enumerate() {
            let [small, medium, large] = results.map(|result| result[which]);
            print!(
                "{small:>7.0}{medium:>6.0}{large:>6.0} {unit} {:>5.2}x",
                medium.max(large) / small
            );
        }
        println!();
    }
}
