//! Writes random, well-formed listings from the opcode table. A seed always gives the same one.

mod flow;
mod instructions;
pub mod options;
mod resources;
mod stages;

use dxspv::Stage;
use fastrand::Rng;

pub use resources::Slot;

pub const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

/// A listing, and what a host would need to know of it.
pub struct Generated {
    pub listing: String,
    pub slots: Vec<Slot>,
    /// For each interface slot, the function tables that it can take.
    pub interface_slots: Vec<Vec<u32>>,
}

/// A register that can be read or written. In `name`, `?` stands for any index register.
#[derive(Clone)]
struct Port {
    name: String,
    /// 0 for a register that is written without components.
    mask: u8,
}

struct Generator {
    rng: Rng,
    stage: Stage,
    /// 0x41 for 4.1.
    model: u8,
    lines: Vec<String>,
    slots: Vec<Slot>,
    /// Constants, which every phase can read.
    constants: Vec<Port>,
    inputs: Vec<Port>,
    /// The pixel shader inputs that `eval_*` can take.
    interpolants: Vec<Port>,
    outputs: Vec<Port>,
    arrays: Vec<Port>,
    temps: u32,
    streams: u32,
    /// The registers of the pixel shader inputs that can't be integers.
    interpolated: u32,
    has_doubles: bool,
    has_min_precision: bool,
    /// The subroutines that can be called from here without recursion.
    callable: std::ops::Range<u32>,
    /// Each `fcall` operand that can stand here.
    call_sites: Vec<String>,
    /// The interface slot of the method being written.
    this: Option<u32>,
}

pub fn generate(stage: Stage, seed: u64) -> Generated {
    let mut rng = Rng::with_seed(seed << 3 | stage as u64);
    let is_tessellation = matches!(stage, Stage::Hull | Stage::Domain);
    let models: &[u8] =
        if is_tessellation { &[0x50, 0x51] } else { &[0x40, 0x41, 0x50, 0x50, 0x50, 0x51, 0x51] };
    let model = models[rng.usize(..models.len())];
    let mut generator = Generator {
        has_doubles: model >= 0x50 && rng.bool(),
        has_min_precision: rng.u8(..5) == 0,
        rng,
        stage,
        model,
        lines: vec![format!("{}_{}_{}", stage.name(), model >> 4, model & 0xf)],
        slots: Vec::new(),
        constants: Vec::new(),
        inputs: Vec::new(),
        interpolants: Vec::new(),
        outputs: Vec::new(),
        arrays: Vec::new(),
        temps: 0,
        streams: 0,
        interpolated: 0,
        callable: 0..0,
        call_sites: Vec::new(),
        this: None,
    };
    let interface_slots = generator.shader();
    let code = generator.lines.join("\n") + "\n";
    let listing = generator.signature_tables(&code) + &code;
    Generated { listing, slots: generator.slots, interface_slots }
}

fn letters(mask: u8) -> String {
    "xyzw".char_indices().filter(|(at, _)| mask >> at & 1 != 0).map(|(_, it)| it).collect()
}

impl Generator {
    fn line(&mut self, text: impl Into<String>) {
        self.lines.push(text.into());
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())].clone()
    }

    /// `text` one time in `count`, and else nothing.
    fn sometimes(&mut self, count: u32, text: &'static str) -> &'static str {
        if self.one_in(count) { text } else { "" }
    }

    /// One of the components of `mask`.
    fn component(&mut self, mask: u8) -> char {
        self.rng.choice(letters(mask).chars().collect::<Vec<_>>()).unwrap()
    }

    /// Some, and at least one, of the components of `mask`.
    fn part_of(&mut self, mask: u8) -> u8 {
        match self.rng.u8(..16) & mask {
            0 => mask,
            part => part,
        }
    }

    fn temp(&mut self) -> String {
        format!("r{}", self.rng.u32(..self.temps))
    }

    fn temp_component(&mut self) -> String {
        format!("{}.{}", self.temp(), self.component(0xf))
    }

    /// `name` with a register for each `?`.
    fn indexed(&mut self, name: &str) -> String {
        let mut name = name.to_owned();
        while name.contains('?') {
            let mut register = self.temp_component();
            // fxc nests an element of an indexable temp in an index.
            if let Some(array) = self.rng.choice(&self.arrays).cloned().filter(|_| self.one_in(12))
            {
                register = array.name.replace('?', &register) + ".x";
            }
            name = name.replacen('?', &register, 1);
        }
        name
    }

    /// Tables that give some varyings integer types, and pack two into one register.
    fn signature_tables(&mut self, code: &str) -> String {
        if self.rng.bool() {
            return String::new();
        }
        let listing =
            dxspv::disassemble(&crate::support::decoded(&crate::support::assembled(code)));
        let mut tables = String::new();
        let mut is_input = false;
        for line in listing.lines().take_while(|line| line.starts_with("//")) {
            let words: Vec<_> = line.split_whitespace().collect();
            is_input = if line.ends_with("signature:") { words[1] == "Input" } else { is_input };
            let [_, name, index, mask, register, kind @ ("NONE" | "TARGET"), "float", ..] =
                words[..]
            else {
                tables += &format!("{line}\n");
                continue;
            };
            let number: u32 = register.parse().unwrap();
            let is_interpolated = is_input && self.interpolated >> number & 1 != 0;
            // A hull shader that passes its control points through has them twice.
            let mut rng = Rng::with_seed(code.len() as u64 + u64::from(number));
            let splits = kind == "NONE" && !(is_input && self.stage == Stage::Vertex);
            let (first, second) = mask.split_at(if splits { rng.usize(..mask.len()) } else { 0 });
            for (suffix, mask) in [("_PACKED", first), ("", second)] {
                let formats = ["float", "float", "uint", "int"];
                let format = formats[if is_interpolated { 0 } else { rng.usize(..4) }];
                if !mask.is_empty() {
                    tables += &format!(
                        "// {name}{suffix} {index} {mask} {register} {kind} {format} {mask}\n"
                    );
                }
            }
        }
        tables
    }
}
