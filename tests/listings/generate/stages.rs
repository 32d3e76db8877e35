//! Declares the inputs, the outputs and the state of each stage.

use dxspv::Stage;

use super::flow::Linkage;
use super::{Generator, Port, letters};

const INTERPOLATIONS: &[&str] = &[
    "constant",
    "linear",
    "linear centroid",
    "linear noperspective",
    "linear noperspective centroid",
    "linear sample",
    "linear noperspective sample",
];

/// A tessellator domain: its name, its coordinates, and its factors by register.
type Domain = (&'static str, u8, &'static [&'static str]);

const DOMAINS: [Domain; 3] = [
    ("isoline", 0b11, &["LineDensity", "LineDetail"]),
    ("tri", 0b111, &["TriUeq0Edge", "TriVeq0Edge", "TriWeq0Edge", "TriInside"]),
    (
        "quad",
        0b11,
        &[
            "QuadUeq0Edge",
            "QuadVeq0Edge",
            "QuadUeq1Edge",
            "QuadVeq1Edge",
            "QuadUInside",
            "QuadVInside",
        ],
    ),
];

/// Registers that follow one another and have the same components.
#[derive(Clone, Copy)]
struct Run {
    first: u32,
    count: u32,
    mask: u8,
    is_indexed: bool,
}

impl Run {
    fn one(register: u32, mask: u8) -> Self {
        Self { first: register, count: 1, mask, is_indexed: false }
    }
}

/// A register file: `v` or `o`, or `vicp` with its number of vertices.
#[derive(Clone, Copy)]
struct File(&'static str, Option<u32>);

const OUTPUTS: File = File("o", None);

impl File {
    fn declared(self, register: u32, mask: u8) -> String {
        match self {
            Self(name, Some(vertices)) => {
                format!("{name}[{vertices}][{register}].{}", letters(mask))
            }
            Self(name, None) => format!("{name}{register}.{}", letters(mask)),
        }
    }
}

impl Generator {
    /// Writes all after the version, and returns the interface slots.
    pub fn shader(&mut self) -> Vec<Vec<u32>> {
        if self.stage == Stage::Hull {
            self.line("hs_decls");
        }
        self.global_flags();
        self.declare_resources();
        let linkage = self.declare_linkage();
        match self.stage {
            Stage::Vertex => self.vertex_shader(),
            Stage::Hull => {
                self.hull_shader();
                return Vec::new();
            }
            Stage::Domain => self.domain_shader(),
            Stage::Geometry => self.geometry_shader(),
            Stage::Pixel => self.pixel_shader(),
            _ => self.compute_shader(),
        }
        self.code(&linkage);
        linkage.slots
    }

    fn global_flags(&mut self) {
        let is_early = self.stage == Stage::Pixel && self.model >= 0x50 && self.one_in(6);
        let flags = [
            (!self.one_in(4), "refactoringAllowed"),
            (self.has_doubles, "enableDoublePrecisionFloatOps | enable11_1DoubleExtensions"),
            (self.has_min_precision, "enableMinimumPrecision"),
            (self.model >= 0x50, "enable11_1ShaderExtensions"),
            (self.model < 0x50 && self.stage == Stage::Compute, "enableRawAndStructuredBuffers"),
            (is_early, "forceEarlyDepthStencil"),
        ];
        let flags: Vec<_> = flags.iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
        if !flags.is_empty() {
            self.line(format!("dcl_globalFlags {}", flags.join(" | ")));
        }
    }

    /// Some runs from register `first` on, and the register after them.
    fn runs(&mut self, mut first: u32) -> (Vec<Run>, u32) {
        let mut runs = Vec::new();
        for _ in 0..self.rng.u32(..3) {
            let count = self.rng.u32(1..4);
            let mask = self.pick(&[0xf, 0xf, 0b111, 0b11, 1, 0b110, 0b1100]);
            runs.push(Run { first, count, mask, is_indexed: count > 1 && self.one_in(3) });
            first += count + u32::from(self.one_in(4));
        }
        (runs, first)
    }

    /// Declares a run with `dcl_input` or `dcl_output` and `middle`, and `end` after the register.
    fn declare(&mut self, middle: &str, file: File, run: Run, end: &str) {
        let is_output = file.0 == OUTPUTS.0;
        let direction = if is_output { "output" } else { "input" };
        let mut indices = Vec::new();
        for register in run.first..run.first + run.count {
            self.line(format!(
                "dcl_{direction}{middle} {}{end}",
                file.declared(register, run.mask)
            ));
            indices.push(register.to_string());
        }
        if run.is_indexed {
            let first = file.declared(run.first, run.mask);
            self.line(format!("dcl_indexrange {first} {}", run.count));
            indices.push(format!("? + {}", run.first));
        }
        for index in indices {
            let vertex = match file.1 {
                Some(_) if self.one_in(3) => "[?]".into(),
                Some(vertices) => format!("[{}]", self.rng.u32(..vertices)),
                None => String::new(),
            };
            let port = Port { name: format!("{}{vertex}[{index}]", file.0), mask: run.mask };
            if is_output { self.outputs.push(port) } else { self.inputs.push(port) }
        }
    }

    fn declare_runs(&mut self, file: File, runs: &[Run]) {
        runs.iter().for_each(|&run| self.declare("", file, run, ""));
    }

    /// Declares an input with a register of its own, half the time.
    fn maybe_input(&mut self, name: &str, mask: u8) {
        if self.rng.bool() {
            let components = if mask == 0 { String::new() } else { format!(".{}", letters(mask)) };
            self.line(format!("dcl_input {name}{components}"));
            self.inputs.push(Port { name: name.into(), mask });
        }
    }

    /// Declares some of `values`, each in a component of its own.
    fn scalars(&mut self, file: File, register: u32, values: &[(&str, &str)]) {
        for (component, (middle, name)) in values.iter().enumerate() {
            if self.one_in(3) {
                self.declare(
                    middle,
                    file,
                    Run::one(register, 1 << component),
                    &format!(", {name}"),
                );
            }
        }
    }

    /// Clip and cull distances in two registers from `first` on.
    fn distances(&mut self, middle: &str, file: File, first: u32) {
        let layouts: [&[(u32, u8, &str)]; 5] = [
            &[(0, 1, "clip")],
            &[(0, 0b11, "cull")],
            &[(0, 0b11, "clip"), (0, 0b100, "cull")],
            &[(0, 0xf, "clip"), (1, 0b11, "clip"), (1, 0b1100, "cull")],
            &[(0, 0b111, "cull"), (1, 0xf, "cull")],
        ];
        if self.one_in(3) {
            for (register, mask, kind) in self.pick(&layouts) {
                let run = Run::one(first + register, *mask);
                self.declare(middle, file, run, &format!(", {kind}_distance"));
            }
        }
    }

    /// The vertex that one stage hands to the next. Returns the register after it.
    fn vertex(&mut self, file: File) -> u32 {
        if !self.one_in(6) {
            self.declare("_siv", file, Run::one(0, 0xf), ", position");
        }
        let (runs, next) = self.runs(1);
        self.declare_runs(file, &runs);
        self.distances("_siv", file, next);
        next + 2
    }

    fn rasterized_outputs(&mut self) {
        let next = self.vertex(OUTPUTS);
        let values = [
            ("_siv", "rendertarget_array_index"),
            ("_siv", "viewport_array_index"),
            ("_sgv", "primitive_id"),
            ("_sgv", "is_front_face"),
        ];
        match (self.stage, self.model) {
            (Stage::Geometry, _) => self.scalars(OUTPUTS, next, &values),
            (_, 0x50..) => self.scalars(OUTPUTS, next, &values[..2]),
            _ => {}
        }
    }

    fn vertex_shader(&mut self) {
        let file = File("v", None);
        let (runs, next) = self.runs(0);
        self.declare_runs(file, &runs);
        self.scalars(file, next, &[("_sgv", "vertex_id")]);
        self.scalars(file, next + 1, &[("_sgv", "instance_id")]);
        self.rasterized_outputs();
    }

    fn pixel_shader(&mut self) {
        let file = File("v", None);
        let modes = &INTERPOLATIONS[..if self.model == 0x40 { 5 } else { 7 }];
        if self.rng.bool() {
            let mode = self.pick(&modes[3..]).replace("linear sample", "linear noperspective");
            let run = Run::one(0, self.part_of(0xf));
            self.declare(&format!("_ps_siv {mode}"), file, run, ", position");
        }
        let (runs, next) = self.runs(1);
        for run in runs {
            let (mode, known) = (self.pick(modes), self.inputs.len());
            self.declare(&format!("_ps {mode}"), file, run, "");
            if mode != "constant" {
                self.interpolated |= ((1 << run.count) - 1) << run.first;
                self.interpolants.extend_from_slice(&self.inputs[known..]);
            }
        }
        self.distances("_ps_siv linear", file, next);
        let values = [
            ("_ps_siv constant", "rendertarget_array_index"),
            ("_ps_siv constant", "viewport_array_index"),
            ("_ps_sgv constant", "primitive_id"),
            ("_ps_sgv constant", "is_front_face"),
        ];
        self.scalars(file, next + 2, &values);
        let mut special = vec![self.pick(&["oDepth", "", ""])];
        if self.model >= 0x41 {
            self.scalars(file, next + 3, &[("_ps_sgv constant", "sampleIndex")]);
            special.push(self.sometimes(4, "oMask"));
        }
        if self.model >= 0x50 {
            let coverage = self.pick(&["vCoverage", "vCoverage", "vInnerCoverage"]);
            self.maybe_input(coverage, 0);
            special[0] = self.pick(&["oDepth", "oDepthGE", "oDepthLE", "", "", ""]);
            special.push(self.sometimes(5, "oStencilRef"));
        }
        for name in special.into_iter().filter(|name| !name.is_empty()) {
            self.line(format!("dcl_output {name}"));
            self.outputs.push(Port { name: name.into(), mask: 0 });
        }
        for target in [0, 1, 2, 7] {
            if self.one_in(target + 1) {
                let mask = self.pick(&[0xf, 0xf, 0b111, 0b11, 1]);
                self.declare("", OUTPUTS, Run::one(target, mask), "");
            }
        }
    }

    fn compute_shader(&mut self) {
        for name in ["vThreadID", "vThreadGroupID", "vThreadIDInGroup"] {
            let mask = self.part_of(0b111);
            self.maybe_input(name, mask);
        }
        self.maybe_input("vThreadIDInGroupFlattened", 0);
        self.declare_shared_memory();
        let size = self.pick(&["1, 1, 1", "64, 1, 1", "8, 8, 1", "3, 5, 1"]);
        self.line(format!("dcl_thread_group {size}"));
    }

    fn geometry_shader(&mut self) {
        let primitives = [
            ("point", 1),
            ("line", 2),
            ("triangle", 3),
            ("lineadj", 4),
            ("triangleadj", 6),
            ("patch3", 3),
        ];
        let (primitive, vertices) =
            self.pick(&primitives[..if self.model >= 0x50 { 6 } else { 5 }]);
        self.vertex(File("v", Some(vertices)));
        self.maybe_input("vPrim", 0);
        self.line(format!("dcl_inputprimitive {primitive}"));
        if self.model >= 0x50 {
            self.streams = self.pick(&[1, 1, 1, 2, 4]);
            if self.one_in(3) {
                let instances = self.rng.u32(1..=32);
                self.line(format!("dcl_gsinstances {instances}"));
                self.maybe_input("vGSInstanceID", 0);
            }
        }
        let topologies = ["pointlist", "linestrip", "trianglestrip"];
        let topology = self.pick(&topologies[..if self.streams > 1 { 1 } else { 3 }]);
        for stream in 0..self.streams.max(1) {
            if self.streams > 0 {
                self.line(format!("dcl_stream m{stream}"));
            }
            self.line(format!("dcl_outputtopology {topology}"));
            if stream == 0 {
                self.rasterized_outputs();
            } else {
                // Index ranges hold for all streams, so only the first has any.
                let runs = self.runs(0).0.into_iter().map(|run| Run { is_indexed: false, ..run });
                self.declare_runs(OUTPUTS, &runs.collect::<Vec<_>>());
            }
        }
        let vertices = self.rng.u32(1..12);
        self.line(format!("dcl_maxout {vertices}"));
    }

    fn domain_shader(&mut self) {
        let (domain, coordinates, factors) = self.pick(&DOMAINS);
        let points = self.pick(&[1, 3, 4, 16, 32]);
        self.line(format!("dcl_input_control_point_count {points}"));
        self.line(format!("dcl_tessellator_domain domain_{domain}"));
        let coordinates = self.part_of(coordinates);
        self.maybe_input("vDomain", coordinates);
        self.maybe_input("vPrim", 0);
        let runs = self.runs(0).0;
        self.declare_runs(File("vicp", Some(points)), &runs);
        let constants = File("vpc", None);
        for (register, factor) in (0..).zip(factors) {
            self.scalars(constants, register, &[("_siv", &format!("final{factor}TessFactor"))]);
        }
        let runs = self.runs(factors.len() as u32).0;
        self.declare_runs(constants, &runs);
        self.rasterized_outputs();
    }

    fn hull_shader(&mut self) {
        let (domain, _, factors) = self.pick(&DOMAINS);
        let passes_through = self.one_in(3);
        let points_in = self.pick(&[1, 3, 4, 16, 32]);
        let points_out = if passes_through { points_in } else { self.pick(&[1, 3, 4, 32]) };
        let partitioning = self.pick(&["integer", "pow2", "fractional_odd", "fractional_even"]);
        let primitives: &[_] = if domain == "isoline" {
            &["point", "line"]
        } else {
            &["point", "triangle_cw", "triangle_ccw"]
        };
        let primitive = self.pick(primitives);
        self.line(format!("dcl_input_control_point_count {points_in}"));
        self.line(format!("dcl_output_control_point_count {points_out}"));
        self.line(format!("dcl_tessellator_domain domain_{domain}"));
        self.line(format!("dcl_tessellator_partitioning partitioning_{partitioning}"));
        self.line(format!("dcl_tessellator_output_primitive output_{primitive}"));
        if self.rng.bool() {
            self.line("dcl_hs_max_tessfactor l(15.0)");
        }

        let runs_in = self.runs(0).0;
        let runs_out = if passes_through { runs_in.clone() } else { self.runs(0).0 };
        if !passes_through {
            self.start_phase("control_point");
            self.maybe_input("vOutputControlPointID", 0);
            self.declare_runs(File("v", Some(points_in)), &runs_in);
            self.declare_runs(OUTPUTS, &runs_out);
            self.code(&Linkage::default());
        }

        // Each phase writes some factors, or a run of other constants.
        let edges = factors.iter().filter(|factor| !factor.ends_with("Inside")).count() as u32;
        let insides = factors.len() as u32 - edges;
        let is_indexed = self.rng.bool();
        let mut parts = vec![Run { first: 0, count: edges, mask: 1, is_indexed }];
        parts.extend((0..insides).map(|inside| Run::one(edges + inside, 1)));
        parts.extend(self.runs(factors.len() as u32).0);
        if self.one_in(3) {
            parts.push(Run::one(0, 0b1110));
        }
        self.rng.shuffle(&mut parts);
        let forks = self.rng.usize(1..=parts.len());
        for (number, &part) in parts.iter().enumerate() {
            let (phase, id) = if number < forks { ("fork", "Fork") } else { ("join", "Join") };
            self.start_phase(phase);
            if part.is_indexed {
                self.line(format!("dcl_hs_{phase}_phase_instance_count {}", part.count));
            }
            self.maybe_input(&format!("v{id}InstanceID"), 0);
            for (file, runs) in [
                (File("vicp", Some(points_in)), &runs_in[..]),
                (File("vocp", Some(points_out)), &runs_out),
                (File("vpc", None), if number < forks { &[] } else { &parts[..forks] }),
            ] {
                if self.rng.bool() {
                    self.declare_runs(file, runs);
                }
            }
            self.patch_constants(part, factors);
            self.code(&Linkage::default());
        }
    }

    fn start_phase(&mut self, name: &str) {
        self.line(format!("hs_{name}_phase"));
        self.inputs.clear();
        self.outputs.clear();
        self.arrays.clear();
        self.maybe_input("vPrim", 0);
    }

    fn patch_constants(&mut self, run: Run, factors: &[&str]) {
        if run.mask != 1 || run.first as usize >= factors.len() {
            return self.declare("", OUTPUTS, run, "");
        }
        for register in run.first..run.first + run.count {
            let name = format!(", final{}TessFactor", factors[register as usize]);
            self.declare("_siv", OUTPUTS, Run::one(register, 1), &name);
        }
        if run.is_indexed {
            self.line(format!("dcl_indexrange o0.x {}", run.count));
            self.outputs.push(Port { name: "o[?]".into(), mask: 1 });
        }
    }
}
