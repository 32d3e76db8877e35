//! What a program declares, and how it reads its inputs and writes its outputs.
//!
//! | Register | In a vertex shader | In a pixel shader |
//! |---|---|---|
//! | `v0`; `v1` | The vertex's number; integers | The position; integers |
//! | `v2` to `v4`; `v5` | Floats | Floats; the sample's number |
//! | `o0`; `o1` | A hash; the position | A hash; floats |
//! | `o2` to `o4`; `o5` | Floats; clip distances | |

use dxspv::Stage;
use fastrand::Rng;

use super::textures::DIMENSIONS;
use super::{Class, Generator, INDEXABLE_VECTORS, VECTORS, line};
use crate::tree::Node;

/// Of a dispatch, and of a draw without a pixel shader.
const INVOCATIONS: u32 = 8;

#[derive(Clone, Copy)]
pub struct Interface {
    pub stage: Stage,
    pub has_doubles: bool,
    pub has_textures: bool,
    pub has_uavs: bool,
    /// The float inputs, and a vertex shader's float outputs, may be indexed.
    pub has_ranges: bool,
    pub discards: bool,
    pub evaluates: bool,
    pub target_size: [u32; 2],
    pub samples: u32,
    is_per_sample: bool,
    /// The UAVs are rasterizer-ordered views.
    is_ordered: bool,
    /// Whether there is a depth and a coverage mask, or else clip distances.
    has_system_outputs: bool,
    interpolation: &'static str,
    /// The components of the float outputs.
    output_mask: &'static str,
}

impl Interface {
    pub fn new(stage: Stage, rng: &mut Rng) -> Self {
        let is_pixel = stage == Stage::Pixel;
        let mut chance = |one_in| stage != Stage::Compute && rng.u32(0..one_in) == 0;
        let samples = if is_pixel && chance(5) { 4 } else { 1 };
        let is_per_sample = samples > 1 && chance(2);
        Self {
            stage,
            has_doubles: chance(if is_pixel { 3 } else { 2 }),
            has_textures: chance(if is_pixel { 2 } else { 4 }),
            has_uavs: chance(if is_pixel { 2 } else { 4 }),
            has_ranges: chance(2),
            discards: is_pixel && chance(2),
            evaluates: is_pixel && chance(3),
            // In a single row, half of each quad are helpers.
            target_size: if chance(4) { [8, 1] } else { [4, if chance(2) { 4 } else { 2 }] },
            samples,
            is_per_sample,
            is_ordered: is_pixel && chance(5),
            has_system_outputs: chance(3),
            interpolation: match (is_per_sample && chance(2), chance(3), chance(3)) {
                (true, ..) => "linear sample",
                (_, true, _) => "linear noperspective",
                (.., true) if !is_per_sample => "linear centroid",
                _ => "linear",
            },
            output_mask: match (chance(2), chance(2)) {
                (false, _) => "xyzw",
                (_, false) => "xyz",
                _ => "xy",
            },
        }
    }

    /// Vulkan may put a centroid anywhere in a covered pixel, and Direct3D at its centre (3.5.5).
    /// Lavapipe keeps to the centre unless single samples are discarded.
    pub fn has_centroid(&self) -> bool {
        !self.is_per_sample
    }

    /// With the helpers of a pixel shader, whose writes must not show.
    pub fn invocations(&self) -> u32 {
        let [width, height] = self.target_size;
        let samples = if self.is_per_sample { self.samples } else { 1 };
        if self.stage == Stage::Pixel { width * height.max(2) * samples } else { INVOCATIONS }
    }

    /// Each input and output: its declaration, and its row in a signature.
    fn ports(&self) -> [Vec<(String, String)>; 2] {
        let port = |declaration: &str, row: &str| (declaration.to_owned(), row.to_owned());
        let floats = |declare: &str, file: char, mask: &str| {
            [2, 3, 4].map(|at| {
                let row = format!("TEXCOORD {at} {mask} {at} NONE float {mask}");
                (format!("{declare} {file}{at}.{mask}"), row)
            })
        };
        let (mask, integers) = (self.output_mask, "TEXCOORD 1 xyzw 1 NONE uint xyzw");
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        if self.stage == Stage::Vertex {
            inputs.push(port("dcl_input_sgv v0.x, vertex_id", "SV_VertexID 0 x 0 VERTID uint x"));
            inputs.push(port("dcl_input v1.xyzw", integers));
            inputs.extend(floats("dcl_input", 'v', "xyzw"));
            outputs.push(port("dcl_output o0.xyzw", "HASH 0 xyzw 0 NONE uint xyzw"));
            let position = "SV_Position 0 xyzw 1 POS float xyzw";
            outputs.push(port("dcl_output_siv o1.xyzw, position", position));
            outputs.extend(floats("dcl_output", 'o', mask));
            let distances = "SV_ClipDistance 0 xy 5 CLIPDST float xy";
            let distances = port("dcl_output_siv o5.xy, clip_distance", distances);
            outputs.extend(self.has_system_outputs.then_some(distances));
            return [inputs, outputs];
        }
        let position = "dcl_input_ps_siv linear noperspective v0.xyzw, position";
        inputs.push(port(position, "SV_Position 0 xyzw 0 POS float xyzw"));
        inputs.push(port("dcl_input_ps constant v1.xyzw", integers));
        inputs.extend(floats(&format!("dcl_input_ps {}", self.interpolation), 'v', "xyzw"));
        let sample = "SV_SampleIndex 0 x 5 SAMPLE uint x";
        let sample = port("dcl_input_ps_sgv constant v5.x, sampleIndex", sample);
        inputs.extend(self.is_per_sample.then_some(sample));
        outputs.push(port("dcl_output o0.xyzw", "SV_Target 0 xyzw 0 TARGET uint xyzw"));
        let row = format!("SV_Target 1 {mask} 1 TARGET float {mask}");
        outputs.push((format!("dcl_output o1.{mask}"), row));
        if self.has_system_outputs {
            outputs.push(port("dcl_output oDepth", "SV_Depth 0 N/A oDepth DEPTH float YES"));
            outputs.push(port("dcl_output oMask", "SV_Coverage 0 N/A oMask COVERAGE uint YES"));
        }
        [inputs, outputs]
    }

    /// All that comes before the code.
    pub fn declarations(&self, allows_refactoring: bool, temps: usize) -> String {
        let flags = [
            (allows_refactoring, "refactoringAllowed"),
            (self.has_doubles, "enableDoublePrecisionFloatOps | enable11_1DoubleExtensions"),
        ];
        let flags: Vec<_> =
            flags.into_iter().filter_map(|(is_set, it)| is_set.then_some(it)).collect();
        let mut tables = String::new();
        let mut lines = vec![format!("{}_5_0", self.stage)];
        lines.extend((!flags.is_empty()).then(|| format!("dcl_globalFlags {}", flags.join(" | "))));
        lines.push(format!("dcl_constantbuffer cb0[{VECTORS}], dynamicIndexed"));
        lines.push("dcl_resource_structured t0, 4".into());
        if self.stage == Stage::Compute {
            lines.push(format!("dcl_uav_structured u0, {}\ndcl_input vThreadID.x", 4 * VECTORS));
            lines.push(format!("dcl_thread_group {INVOCATIONS}, 1, 1"));
        } else {
            lines.extend(self.graphics_resources());
            for (title, ports) in ["Input", "Output"].into_iter().zip(self.ports()) {
                let (declarations, rows): (Vec<_>, Vec<_>) = ports.into_iter().unzip();
                tables += &format!("// {title} signature:\n// {}\n//\n", rows.join("\n// "));
                lines.extend(declarations);
            }
        }
        lines.extend(self.has_ranges.then(|| "dcl_indexrange v2.xyzw 3".into()));
        if self.has_ranges && self.stage == Stage::Vertex {
            lines.push(format!("dcl_indexrange o2.{} 3", self.output_mask));
        }
        lines.push(format!("dcl_temps {temps}\ndcl_indexableTemp x0[{INDEXABLE_VECTORS}], 4\n"));
        tables + &lines.join("\n")
    }

    fn graphics_resources(&self) -> Vec<String> {
        let mut lines = vec![
            "dcl_immediateConstantBuffer { { 3, 1, 4, 15 }, { 9, 2, 6, 53 } }".to_owned(),
            "dcl_constantbuffer cb1[4], immediateIndexed".to_owned(),
        ];
        if self.has_textures {
            for (number, mode) in ["default", "default", "comparison", "default"].iter().enumerate()
            {
                lines.push(format!("dcl_sampler s{number}, mode_{mode}"));
            }
            for (number, dimension) in (1..).zip(DIMENSIONS) {
                lines.push(format!("dcl_resource_{dimension} (float,float,float,float) t{number}"));
            }
        }
        if self.has_uavs {
            let order = if self.is_ordered { "_rov" } else { "" };
            lines.push(format!("dcl_uav_structured{order} u2, {}", 4 * VECTORS));
            lines.push(format!("dcl_uav_typed_buffer{order} (uint,uint,uint,uint) u3"));
        }
        lines
    }
}

impl Generator {
    pub fn float_input(&mut self) -> String {
        format!("v{}", self.rng.u8(2..=4))
    }

    /// An instruction that makes an index, and a source that uses it.
    pub fn indexed_input(&mut self) -> (String, String) {
        let first = self.rng.u32(2..=3);
        let (setup, index) = self.index_below(5 - first);
        (setup, format!("v[{index} + {first}].{}", self.components(4)))
    }

    pub fn indexed_read(&mut self) -> String {
        let (setup, source) = self.indexed_input();
        let pattern = self.pick(&["mov %F, SOURCE", "add %F, -SOURCE, %f", "lt %M, %f, |SOURCE|"]);
        self.fill(&format!("{setup}\n{}", pattern.replace("SOURCE", &source)))
    }

    /// The outputs that hold floats, each with its components.
    fn float_outputs(&self) -> Vec<(&'static str, &'static str)> {
        let Interface { output_mask: mask, has_system_outputs, .. } = self.interface;
        if self.is(Stage::Pixel) {
            return vec![("o1", mask)];
        }
        let mut outputs = vec![("o1", "xyzw"), ("o2", mask), ("o3", mask), ("o4", mask)];
        outputs.extend(has_system_outputs.then_some(("o5", "xy")));
        outputs
    }

    pub fn output_write(&mut self) -> Node {
        let (mut register, mut declared) = self.pick(&self.float_outputs());
        let indexed;
        let mut text = String::new();
        if self.is(Stage::Vertex) && self.interface.has_ranges && !self.chance(3) {
            let first = self.rng.u32(2..=3);
            let (setup, index) = self.index_below(5 - first);
            (text, indexed) = (setup + "\n", format!("o[{index} + {first}]"));
            (register, declared) = (&indexed, self.interface.output_mask);
        }
        let mask: String = self.mask().chars().filter(|&lane| declared.contains(lane)).collect();
        let has_depth = self.is(Stage::Pixel) && self.interface.has_system_outputs;
        text += &match self.rng.u8(0..6) {
            0 if has_depth => format!("mul oDepth, {}, l(0.25)", self.scalar(Class::Float)),
            1 | 4 if has_depth => format!("not oMask, {}", self.scalar(Class::Any)),
            kind if kind == 2 || mask.is_empty() => format!("mov o0.xyzw, {}.xyzw", self.hash()),
            3 => format!("add_sat {register}.{mask}, %f, %f"),
            _ => format!("mov {register}.{mask}, %f"),
        };
        line(self.fill(&text))
    }

    /// Sets the reserved registers, and every output, since the program may return at any place.
    pub fn prologue(&mut self) -> Vec<Node> {
        if self.is(Stage::Compute) {
            return Vec::new();
        }
        let (place, Interface { target_size: [width, _], samples, .. }) =
            (self.place(), self.interface);
        let mut lines = vec![match self.interface.stage {
            Stage::Vertex => format!("mov {place}.x, v0.x"),
            _ => format!(
                "ftou {place}.xy, v0.xyxx\nimad {place}.x, {place}.y, l({width}), {place}.x"
            ),
        }];
        if self.interface.is_per_sample {
            lines.push(format!("imad {place}.x, {place}.x, l({samples}), v5.x"));
        }
        lines.push(format!("mov {place}.y, l(0)\nmov {}.xyzw, l(0)", self.loaded()));
        lines.push(format!("mov {}.xyzw, v1.xyzw\nmov o0.xyzw, v1.wzyx", self.hash()));
        for (register, mask) in self.float_outputs() {
            lines.push(format!(
                "mov {register}.{mask}, {}.{}",
                self.float_input(),
                self.components(4)
            ));
        }
        if self.is(Stage::Pixel) && self.interface.has_system_outputs {
            lines.push("mov oDepth, l(0.75)\nmov oMask, l(15)".into());
        }
        lines.into_iter().map(line).collect()
    }

    /// Puts out `r0`, which holds a hash of the other registers.
    pub fn epilogue(&mut self) -> Vec<Node> {
        let lines = if self.is(Stage::Compute) {
            [
                "imad r0.xy, r0.xyxx, l(1000003), r0.zwzz".into(),
                "store_structured u0.xy, vThreadID.x, l(0), r0.xyxx".into(),
            ]
        } else {
            [
                format!("imad r0.xyzw, r0.xyzw, l(31), {}.xyzw", self.loaded()),
                format!("imad o0.xyzw, r0.xyzw, l(1000003), {}.xyzw", self.hash()),
            ]
        };
        lines.map(line).into()
    }
}
