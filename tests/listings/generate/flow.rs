//! Writes nested flow control, subroutines and class linkage.

use dxspv::Stage;
use dxspv::unstable::vocabulary::DataType;

use super::{Generator, Port};

const DEEPEST: u32 = 5;

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u32,
    can_break: bool,
    can_continue: bool,
}

/// The declared interfaces.
#[derive(Default)]
pub struct Linkage {
    /// For each interface slot, the function tables that it can take.
    pub slots: Vec<Vec<u32>>,
    /// For each function body, an interface slot that calls it.
    bodies: Vec<u32>,
    call_sites: Vec<String>,
}

impl Generator {
    pub fn declare_linkage(&mut self) -> Linkage {
        let mut linkage = Linkage::default();
        if self.model != 0x50 || self.stage == Stage::Hull || !self.one_in(3) {
            return linkage;
        }
        let (mut tables, mut interfaces) = (Vec::new(), Vec::new());
        for _ in 0..self.rng.u32(1..3) {
            let first_slot = linkage.slots.len() as u32;
            let [slots, sites, classes] = [(); 3].map(|()| self.rng.u32(1..3));
            let ids: Vec<_> = (0..classes).map(|class| tables.len() as u32 + class).collect();
            for id in &ids {
                let bodies =
                    (0..sites).map(|site| format!("fb{}", linkage.bodies.len() as u32 + site));
                let bodies = bodies.collect::<Vec<_>>().join(", ");
                tables.push(format!("dcl_function_table ft{id} = {{{bodies}}}"));
                linkage.bodies.extend((0..sites).map(|_| first_slot));
            }
            let dynamic = if slots > 1 { self.sometimes(2, "_dynamicindexed") } else { "" };
            let names = ids.iter().map(|id| format!("ft{id}")).collect::<Vec<_>>().join(", ");
            interfaces.push(format!(
                "dcl_interface{dynamic} fp{first_slot}[{slots}][{sites}] = {{{names}}}"
            ));
            for site in 0..sites {
                let index = if dynamic.is_empty() { (slots - 1).to_string() } else { "?".into() };
                linkage.call_sites.push(format!("fp{first_slot}[{index}][{site}]"));
            }
            linkage.slots.extend((0..slots).map(|_| ids.clone()));
        }
        self.lines.extend((0..linkage.bodies.len()).map(|id| format!("dcl_function_body fb{id}")));
        self.lines.extend(tables.into_iter().chain(interfaces));
        linkage
    }

    /// Declares temps, and writes the code of a shader or a phase with its subroutines.
    pub fn code(&mut self, linkage: &Linkage) {
        self.declare_temps();
        for temp in 0..self.temps {
            if !self.one_in(6) {
                let source = self.source(DataType::Bits, false, false);
                let source = self.indexed(&source);
                self.line(format!("mov r{temp}.xyzw, {source}"));
            }
        }
        let first = self.callable.end;
        let subroutines = first..first + self.pick(&[0, 0, 0, 1, 3]);
        self.callable = subroutines.clone();
        self.call_sites = linkage.call_sites.clone();
        for _ in 0..self.rng.u32(1..4) {
            self.block(Nesting::default(), 12);
            if self.stage == Stage::Compute && self.rng.bool() {
                let flags = self.pick(&["_g_t", "_ugroup_t", "_uglobal_g_t"]);
                self.line(format!("sync{flags}"));
            }
        }
        if self.one_in(10) {
            self.many_exits();
        }
        self.keep_results();
        self.line("ret");

        self.call_sites.clear();
        for (body, &slot) in linkage.bodies.iter().enumerate() {
            self.this = Some(slot);
            self.subroutine(&format!("fb{body}"));
        }
        self.this = None;
        for label in subroutines {
            self.callable.start = label + 1;
            self.subroutine(&format!("l{label}"));
        }
    }

    fn declare_temps(&mut self) {
        self.temps = self.pick(&[1, 2, 3, 4, 6, 12, 40]);
        self.line(format!("dcl_temps {}", self.temps));
        for id in 0..self.pick(&[0, 0, 1, 2]) {
            let (size, components) = (self.rng.u32(1..9), self.pick(&[4, 4, 1, 2, 3]));
            self.line(format!("dcl_indexableTemp x{id}[{size}], {components}"));
            for index in ["? + 0".into(), self.rng.u32(..size).to_string()] {
                self.arrays
                    .push(Port { name: format!("x{id}[{index}]"), mask: (1 << components) - 1 });
            }
        }
    }

    /// Lets the temps reach the outside, so that the code before is not all dead.
    fn keep_results(&mut self) {
        for output in self.outputs.clone() {
            if !self.one_in(4) {
                let mask = if output.mask == 0 {
                    String::new()
                } else {
                    format!(".{}", super::letters(output.mask))
                };
                let line = format!("mov {}{mask}, {}.xyzw", output.name, self.temp());
                let line = self.indexed(&line);
                self.line(line);
            }
        }
        match (self.stage, self.streams) {
            (Stage::Geometry, 0) => self.line("emit"),
            (Stage::Geometry, _) => self.line("emit_stream m0"),
            (Stage::Compute, _) => self.store_temps(),
            _ => {}
        }
    }

    fn subroutine(&mut self, label: &str) {
        self.line(format!("label {label}"));
        self.block(Nesting { depth: DEEPEST - 2, ..Nesting::default() }, 6);
        self.line("ret");
    }

    fn conditional(&mut self, mnemonic: &str, rest: &str) {
        let test = self.pick(&["_z", "_nz"]);
        let condition = self.source(DataType::Uint, true, false);
        let line = self.indexed(&format!("{mnemonic}{test} {condition}{rest}"));
        self.line(line);
    }

    fn block(&mut self, nesting: Nesting, longest: u32) {
        let inner = Nesting { depth: nesting.depth + 1, ..nesting };
        let nests = nesting.depth < DEEPEST;
        for _ in 0..self.rng.u32(..=longest) {
            match self.rng.u8(..30) {
                0..3 if nests => self.branch(inner),
                3 | 4 if nests => self.repetition(inner),
                5 if nests => self.selection(inner),
                6 | 7 if nesting.can_break => self.conditional("breakc", ""),
                8 if nesting.can_continue => self.conditional("continuec", ""),
                9 if self.one_in(3) => self.conditional("retc", ""),
                10 | 11 if !self.callable.is_empty() => {
                    let label = self.rng.u32(self.callable.clone());
                    match self.rng.bool() {
                        true => self.line(format!("call l{label}")),
                        false => self.conditional("callc", &format!(", l{label}")),
                    }
                }
                12..15 if !self.call_sites.is_empty() => {
                    let site = self.rng.choice(&self.call_sites).unwrap().clone();
                    let site = self.indexed(&site);
                    self.line(format!("fcall {site}"));
                }
                _ => self.instruction(),
            }
        }
    }

    /// A block that may end in a jump.
    fn arm(&mut self, nesting: Nesting) {
        self.block(nesting, 4);
        match self.rng.u8(..12) {
            0 | 1 if nesting.can_break => self.line("break"),
            2 if nesting.can_continue => self.line("continue"),
            3 => self.line("ret"),
            _ => {}
        }
    }

    /// A loop that is left at many places, with many components alive at each.
    fn many_exits(&mut self) {
        let nesting = Nesting { depth: DEEPEST - 1, can_break: true, can_continue: true };
        self.line("loop");
        for _ in 0..self.pick(&[20, 80]) {
            let [sum, term] = [self.temp(), self.temp()];
            let mnemonic = self.pick(&["add", "iadd", "lt"]);
            self.line(format!("{mnemonic} {sum}.xyzw, {sum}.yzwx, {term}.xyzw"));
            self.block(nesting, 1);
            let jump = self.pick(&["breakc", "breakc", "continuec"]);
            self.conditional(jump, "");
        }
        self.line("endloop");
    }

    fn branch(&mut self, nesting: Nesting) {
        self.conditional("if", "");
        self.arm(nesting);
        if self.rng.bool() {
            self.line("else");
            self.arm(nesting);
        }
        self.line("endif");
    }

    fn repetition(&mut self, nesting: Nesting) {
        let nesting = Nesting { can_break: true, can_continue: true, ..nesting };
        self.line("loop");
        self.block(nesting, 3);
        if !self.one_in(8) {
            self.conditional("breakc", "");
        }
        self.arm(nesting);
        self.line("endloop");
    }

    fn selection(&mut self, nesting: Nesting) {
        let nesting = Nesting { can_break: true, ..nesting };
        let selector = self.source(DataType::Uint, true, false);
        let selector = self.indexed(&selector);
        self.line(format!("switch {selector}"));
        let values = -1..self.rng.i32(-1..4);
        let mut labels: Vec<_> = values.map(|value| format!("case l({value})")).collect();
        labels.extend((!self.one_in(3)).then(|| "default".into()));
        self.rng.shuffle(&mut labels);
        while let Some(label) = labels.pop() {
            self.line(label);
            // Only an empty case may fall through.
            if labels.is_empty() || !self.one_in(4) {
                self.arm(nesting);
                let end = self.pick(&["break", "break", "break", "break", "ret"]);
                self.line(end);
            }
        }
        self.line("endswitch");
    }
}
