//! Writes one instruction that is no flow control, with operands for the roles of its table row.

use dxspv::Dimension::*;
use dxspv::unstable::vocabulary::{DataType, Group, Reads, Role, opcode_flags, row};
use dxspv::{Opcode, RegisterClass, Stage};

use super::{Generator, Port, Slot, letters};

const INTEGERS: &[&str] =
    &["0", "0", "1", "2", "3", "4", "8", "16", "31", "32", "33", "255", "-1", "0x80000000"];
const FLOATS: &[&str] =
    &["0.0", "-0.0", "1.0", "-1.0", "0.5", "2.0", "3.14159", "1e-7", "1e30", "inf", "nan", "0x1"];

fn has(opcode: Opcode, flag: u8) -> bool {
    row(opcode).flags & flag != 0
}

/// Whether `opcode` can take `slot` as its resource or memory.
fn fits(opcode: Opcode, slot: &Slot) -> bool {
    use Opcode::*;
    let Some(dimension) = slot.dimension else {
        return false;
    };
    let is_resource = slot.class() == Some(RegisterClass::Resource);
    let is_uav = slot.class() == Some(RegisterClass::Uav);
    let is_typed = !matches!(dimension, RawBuffer | StructuredBuffer);
    let is_texture = is_typed && dimension != Buffer;
    let is_multisampled = matches!(dimension, Texture2dMs | Texture2dMsArray);
    let is_cube = matches!(dimension, TextureCube | TextureCubeArray);
    let is_filtered = is_resource && is_texture && !is_multisampled && !slot.is_integer();
    let compares = has(opcode, opcode_flags::COMPARES);
    if has(opcode, opcode_flags::FEEDBACK) && slot.register.is_none() {
        return false;
    }
    match (opcode, row(opcode).group) {
        (Lod, _) | (_, Group::Sample) => is_filtered && !(compares && dimension == Texture3d),
        (_, Group::Gather) => {
            let has_offsets = opcode.mnemonic().contains("_po");
            let is_flat = matches!(dimension, Texture2d | Texture2dArray);
            is_resource && (is_flat || is_cube && !has_offsets) && !(compares && slot.is_integer())
        }
        (Ld | LdS, _) => is_resource && is_typed && !is_multisampled && !is_cube,
        (LdMs | LdMsS | SampleInfo | SamplePos, _) => is_multisampled,
        (LdUavTyped | LdUavTypedS | StoreUavTyped, _) => is_uav && is_typed,
        (LdRaw | LdRawS, _) => dimension == RawBuffer,
        (LdStructured | LdStructuredS, _) => dimension == StructuredBuffer,
        (StoreRaw, _) => !is_resource && dimension == RawBuffer,
        (StoreStructured, _) => !is_resource && dimension == StructuredBuffer,
        (ResInfo, _) => is_texture,
        (BufInfo, _) => !is_texture && slot.register.is_some(),
        (_, Group::Counter) => is_uav && dimension == StructuredBuffer,
        _ => !is_resource && (!is_typed || slot.is_integer()),
    }
}

impl Generator {
    pub fn instruction(&mut self) {
        loop {
            let opcode = self.pick(Opcode::ALL);
            let (major, minor) = opcode.first_shader_model();
            let is_allowed = opcode.is_allowed_in(self.stage) && major << 4 | minor <= self.model;
            if let Some(line) = is_allowed.then(|| self.try_instruction(opcode)).flatten() {
                let line = self.indexed(&line);
                return self.line(line);
            }
        }
    }

    fn try_instruction(&mut self, opcode: Opcode) -> Option<String> {
        let (mnemonic, roles) = (opcode.mnemonic(), row(opcode).roles);
        match row(opcode).group {
            Group::Declaration | Group::Section | Group::Flow | Group::Call => return None,
            Group::Double if !self.has_doubles => return None,
            Group::Interpolate if self.interpolants.is_empty() => return None,
            Group::Barrier => return self.fence(),
            Group::Emit if roles.is_empty() => return (self.streams == 0).then(|| mnemonic.into()),
            Group::Emit => {
                return Some(format!("{mnemonic} m{}", self.rng.choice(0..self.streams)?));
            }
            Group::Inert if self.one_in(4) => return Some("printf \"%u \"a\"\\n\", ?".into()),
            _ => {}
        }
        let takes_slot = roles.iter().any(|role| matches!(role, Role::Resource | Role::Memory));
        let slot = if takes_slot { Some(self.find_slot(|slot| fits(opcode, slot))?) } else { None };
        let suffixes = self.suffixes(opcode, slot.as_ref());
        let operands: Vec<_> =
            (0..roles.len()).map(|at| self.operand(opcode, at, slot.as_ref())).collect();
        Some(format!("{mnemonic}{suffixes} {}", operands.join(", ")))
    }

    /// Stores to the UAVs, since a compute shader has no outputs.
    pub fn store_temps(&mut self) {
        for opcode in [Opcode::StoreRaw, Opcode::StoreStructured, Opcode::StoreUavTyped].repeat(2) {
            let line = self.try_instruction(opcode).map(|line| self.indexed(&line));
            self.lines.extend(line);
        }
    }

    /// A barrier that waits for no other thread.
    fn fence(&mut self) -> Option<String> {
        let flags = match (self.stage, self.model) {
            (Stage::Compute, _) => self.pick(&["_g", "_ugroup", "_uglobal", "_uglobal_g"]),
            (_, 0x50..) => "_uglobal",
            _ => return None,
        };
        Some(format!("sync{flags}"))
    }

    fn suffixes(&mut self, opcode: Opcode, slot: Option<&Slot>) -> String {
        let mut text = String::new();
        if has(opcode, opcode_flags::TESTS) {
            text += self.pick(&["_z", "_nz"]);
        }
        if let Some(slot) = slot.filter(|_| row(opcode).roles.contains(&Role::Resource)) {
            text += &self.extensions(opcode, slot);
        }
        let own = match opcode {
            Opcode::ResInfo => self.pick(&["", "_uint", "_rcpFloat"]),
            Opcode::SampleInfo => self.sometimes(2, "_uint"),
            _ => "",
        };
        text += own;
        if has(opcode, opcode_flags::SATURATES)
            && own != "_uint"
            && !slot.is_some_and(Slot::is_integer)
        {
            text += self.sometimes(6, "_sat");
        }
        let has_result = matches!(row(opcode).roles, [Role::Destination(_), ..]);
        if has_result && self.model >= 0x50 && self.one_in(10) {
            text += &format!(" [precise({})]", letters(self.part_of(0xf)));
        }
        text
    }

    fn extensions(&mut self, opcode: Opcode, slot: &Slot) -> String {
        let dimension = slot.dimension.unwrap();
        let axes = match dimension {
            Texture1d | Texture1dArray => 1,
            Texture2d | Texture2dArray | Texture2dMs | Texture2dMsArray => 2,
            Texture3d => 3,
            _ => 0,
        };
        let takes_offset = matches!(row(opcode).group, Group::Sample | Group::Gather | Group::Load)
            && slot.class() == Some(RegisterClass::Resource)
            && !opcode.mnemonic().contains("_po");
        let mut text = String::new();
        if takes_offset && axes > 0 && self.one_in(3) {
            let [u, v, w] = [0, 1, 2].map(|axis| if axis < axes { self.rng.i8(-8..8) } else { 0 });
            text += &format!("_aoffimmi({u},{v},{w})");
        }
        if self.model == 0x50 && slot.register.is_some() {
            let stride = if dimension == StructuredBuffer { slot.stride } else { 0 };
            text += &format!("_indexable({}, stride={stride})({})", dimension.name(), slot.content);
        }
        text
    }

    fn operand(&mut self, opcode: Opcode, at: usize, slot: Option<&Slot>) -> String {
        use Opcode::*;
        let roles = row(opcode).roles;
        match (roles[at], row(opcode).group) {
            (Role::Destination(_), _) => self.result(opcode, at),
            (Role::Source(..), Group::Interpolate) if at == 1 => {
                let input = self.rng.choice(&self.interpolants).unwrap().clone();
                self.swizzled(&input, false)
            }
            // A structure's byte offset.
            (Role::Source(_, Reads::First(1)), Group::LoadWords | Group::Store)
                if matches!(roles[at - 1], Role::Source(..)) && !self.one_in(4) =>
            {
                format!("l({})", 4 * self.rng.u32(..slot.unwrap().stride / 4))
            }
            (Role::Source(..), _) if opcode == LdMs && at == 3 && self.model == 0x40 => {
                "l(0)".into()
            }
            (Role::Source(data_type, reads), _) => {
                let modifies = match data_type {
                    DataType::Bits => matches!(opcode, Mov | MovC),
                    DataType::Int => matches!(opcode, IAdd | IMad | IMul | IMin | IMax | IEq | ILt),
                    _ => data_type != DataType::Uint,
                };
                self.source(data_type, reads == Reads::First(1), modifies)
            }
            (Role::Resource, _)
                if matches!(opcode, SampleInfo | SamplePos)
                    && self.stage == Stage::Pixel
                    && self.one_in(3) =>
            {
                "rasterizer.xyxy".into()
            }
            (Role::Resource, _) => {
                let (name, end) = self.slot_operand(slot.unwrap());
                self.swizzled(&Port { name, mask: 0xf }, false) + end
            }
            (Role::Memory, group) => {
                let mask = match (opcode, group) {
                    (StoreUavTyped, _) => ".xyzw",
                    (_, Group::Store) => self.pick(&[".x", ".xy", ".xyz", ".xyzw"]),
                    _ => "",
                };
                let (name, end) = self.slot_operand(slot.unwrap());
                name + mask + end
            }
            (Role::Sampler, group) => {
                let compares = has(opcode, opcode_flags::COMPARES);
                let mode = if compares { "mode_comparison" } else { "mode_default" };
                let sampler = self.find_slot(|slot| slot.content == mode).unwrap();
                let (name, end) = self.slot_operand(&sampler);
                let channels = if self.model >= 0x50 { 0xf } else { 1 };
                match group {
                    Group::Gather => format!("{name}.{}{end}", self.component(channels)),
                    _ => name + end,
                }
            }
            (Role::Name, _) => unreachable!("calls and streams are written elsewhere"),
        }
    }

    /// A method may take the textures and samplers of its class instance.
    fn slot_operand(&mut self, slot: &Slot) -> (String, &'static str) {
        let is_typed = slot.content != "mixed";
        let (prefix, component) = match slot.class() {
            Some(RegisterClass::Resource) if is_typed => ('t', 'z'),
            Some(RegisterClass::Sampler) => ('s', 'w'),
            _ => return self.slot_name(slot),
        };
        match self.this.filter(|_| self.rng.bool()) {
            Some(this) => {
                self.line(format!("mov r0.{component}, this[{this}].{component}"));
                (format!("{prefix}[r0.{component} + {}]", self.rng.u32(..2)), "")
            }
            None => self.slot_name(slot),
        }
    }

    fn result(&mut self, opcode: Opcode, at: usize) -> String {
        use Opcode::*;
        let info = row(opcode);
        let is_status = at == 1 && has(opcode, opcode_flags::FEEDBACK);
        let has_two_results =
            matches!(info.roles, [Role::Destination(_), Role::Destination(_), ..]);
        if has_two_results && self.one_in(4) {
            return "null".into();
        }
        if is_status || matches!(info.group, Group::Atomic | Group::Counter) {
            return self.temp_component();
        }
        if info.group == Group::Double {
            let masks = match info.roles[0] {
                Role::Destination(DataType::Double) => &["xy", "zw", "xyzw"][..],
                _ => &["x", "y", "w", "xy", "zw", "xz"],
            };
            return format!("{}.{}", self.temp(), self.pick(masks));
        }
        let temp = Port { name: self.temp(), mask: 0xf };
        let port = match self.rng.u8(..8) {
            0..3 => self.rng.choice(&self.outputs).unwrap_or(&temp).clone(),
            3 => self.rng.choice(&self.arrays).unwrap_or(&temp).clone(),
            _ => temp,
        };
        let mask = match opcode {
            _ if port.mask == 0 => return port.name,
            CheckAccessFullyMapped => self.component(port.mask).into(),
            _ => letters(self.part_of(port.mask)),
        };
        let precision = match info.roles[at] {
            Role::Destination(data_type) if port.name.starts_with('r') => self.precision(data_type),
            _ => "",
        };
        format!("{}.{mask}{precision}", port.name)
    }

    fn precision(&mut self, data_type: DataType) -> &'static str {
        match data_type {
            _ if !self.has_min_precision || !self.one_in(3) => "",
            DataType::Float | DataType::Bits => self.pick(&[" {min16f}", " {min2_8f}"]),
            DataType::Int => " {min16i}",
            DataType::Uint => " {min16u}",
            DataType::Double => "",
        }
    }

    fn swizzled(&mut self, port: &Port, is_scalar: bool) -> String {
        let count = if is_scalar || self.one_in(5) { 1 } else { 4 };
        match port.mask {
            0 => port.name.clone(),
            0xf if count == 4 && self.one_in(3) => format!("{}.xyzw", port.name),
            mask => {
                let swizzle: String = (0..count).map(|_| self.component(mask)).collect();
                format!("{}.{swizzle}", port.name)
            }
        }
    }

    fn word(&mut self, data_type: DataType) -> String {
        match data_type {
            _ if self.one_in(8) => format!("{:#x}", self.rng.u32(..)),
            DataType::Float => self.pick(FLOATS).into(),
            DataType::Bits if self.rng.bool() => self.pick(FLOATS).into(),
            _ => self.pick(INTEGERS).into(),
        }
    }

    pub fn any_words(&mut self) -> String {
        [(); 4].map(|()| self.word(DataType::Bits)).join(", ")
    }

    pub fn source(&mut self, data_type: DataType, is_scalar: bool, modifies: bool) -> String {
        let is_double = data_type == DataType::Double;
        let temp = Port { name: self.temp(), mask: 0xf };
        let port = match self.rng.u8(..12) {
            0 | 1 if is_double => {
                return format!("d({}, {})", self.pick(FLOATS), self.pick(FLOATS));
            }
            0 | 1 if is_scalar || self.one_in(4) => return format!("l({})", self.word(data_type)),
            0 | 1 => return format!("l({})", [(); 4].map(|()| self.word(data_type)).join(", ")),
            2 | 3 if !is_double => self.rng.choice(&self.inputs).unwrap_or(&temp).clone(),
            4 if !is_double => self.rng.choice(&self.arrays).unwrap_or(&temp).clone(),
            5 => self.rng.choice(&self.constants).unwrap().clone(),
            6 if self.this.is_some() => {
                self.line(format!("mov r0.xy, this[{}].xyxx", self.this.unwrap()));
                Port { name: "cb[r0.x + 0][r0.y + 1]".into(), mask: 0xf }
            }
            _ => temp,
        };
        let text = match is_double {
            true => format!("{}.{}", port.name, self.pick(&["xyzw", "xyxy", "zwxy", "zwzw"])),
            false => self.swizzled(&port, is_scalar),
        };
        let text = match self.rng.u8(..12) {
            0 | 1 if modifies => format!("-{text}"),
            2 if modifies && data_type != DataType::Int => format!("|{text}|"),
            3 if modifies && data_type != DataType::Int => format!("-|{text}|"),
            _ => text,
        };
        text + if port.name.starts_with('r') { self.precision(data_type) } else { "" }
    }
}
