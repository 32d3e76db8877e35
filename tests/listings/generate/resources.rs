//! Declares constant buffers, samplers, views and shared memory, and names them in operands.

use dxspv::Dimension::{self, *};
use dxspv::{Register, RegisterClass, Stage};

use super::{Generator, Port};

const UAV_DIMENSIONS: [Dimension; 8] = [
    RawBuffer,
    StructuredBuffer,
    Buffer,
    Texture1d,
    Texture1dArray,
    Texture2d,
    Texture2dArray,
    Texture3d,
];
const TEXTURE_DIMENSIONS: [Dimension; 4] =
    [Texture2dMs, Texture2dMsArray, TextureCube, TextureCubeArray];

/// A declared register, or a range of them.
#[derive(Clone)]
pub struct Slot {
    /// `None` is shared memory.
    pub register: Option<Register>,
    pub id: u32,
    /// `None` is unbounded.
    pub count: Option<u32>,
    pub dimension: Option<Dimension>,
    /// A view's return type, or a sampler's mode.
    pub content: &'static str,
    pub stride: u32,
}

impl Slot {
    pub fn class(&self) -> Option<RegisterClass> {
        self.register.map(Register::class)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.content, "uint" | "sint")
    }
}

fn prefix(class: RegisterClass) -> &'static str {
    if class == RegisterClass::ConstantBuffer { "cb" } else { class.name() }
}

impl Generator {
    pub fn declare_resources(&mut self) {
        if self.one_in(3) {
            let count = self.rng.u32(1..6);
            let vectors: Vec<_> = (0..count).map(|_| format!("{{{}}}", self.any_words())).collect();
            self.line(format!("dcl_immediateConstantBuffer {{ {} }}", vectors.join(", ")));
            for name in ["icb[? + 0]".into(), format!("icb[{}]", count - 1)] {
                self.constants.push(Port { name, mask: 0xf });
            }
        }
        for id in 0..self.rng.u32(1..4) {
            self.declare_constant_buffer(id);
        }
        for id in 0..self.rng.u32(2..5) {
            let content = if id % 2 == 1 { "mode_comparison" } else { "mode_default" };
            let (slot, name, space) = self.new_slot(RegisterClass::Sampler, id);
            self.line(format!("dcl_sampler {name}, {content}{space}"));
            self.slots.push(Slot { content, ..slot });
        }
        for id in 0..self.rng.u32(3..10) {
            self.declare_view(RegisterClass::Resource, id);
        }
        let uavs = match (self.model, self.stage) {
            (0x50.., _) => self.rng.u32(..6),
            (_, Stage::Compute) => 1,
            _ => 0,
        };
        for id in 0..uavs {
            self.declare_view(RegisterClass::Uav, id);
        }
    }

    /// The slot, its name in a declaration, and the end of that declaration.
    fn new_slot(&mut self, class: RegisterClass, id: u32) -> (Slot, String, String) {
        let name = format!("{}{id}", prefix(class));
        let register = Some(Register::new(class, 0, id));
        let slot = Slot { register, id, count: Some(1), dimension: None, content: "", stride: 0 };
        if self.model < 0x51 {
            return (slot, name, String::new());
        }
        let count = self.pick(&[Some(1), Some(1), Some(2), Some(5), None]);
        let space = if count.is_none() || self.one_in(4) { id + 1 } else { 0 };
        let first = 8 * id + self.rng.u32(..3);
        let last = count.map_or("*".into(), |count| (first + count - 1).to_string());
        let slot = Slot { register: Some(Register::new(class, space, first)), count, ..slot };
        (slot, format!("{name}[{first}:{last}]"), format!(", space={space}"))
    }

    fn declare_constant_buffer(&mut self, id: u32) {
        let (slot, name, space) = self.new_slot(RegisterClass::ConstantBuffer, id);
        let size = self.pick(&[1, 2, 7, 40, 4096]);
        let is_dynamic = self.rng.bool();
        let access = if is_dynamic { "dynamicIndexed" } else { "immediateIndexed" };
        self.line(format!("dcl_constantbuffer {name}[{size}], {access}{space}"));
        for _ in 0..3 {
            let (buffer, _) = self.slot_name(&slot);
            let register = if is_dynamic { self.sometimes(2, "? + ") } else { "" };
            let name = format!("{buffer}[{register}{}]", self.rng.u32(..size));
            self.constants.push(Port { name, mask: 0xf });
        }
        self.slots.push(slot);
    }

    fn declare_view(&mut self, class: RegisterClass, id: u32) {
        let is_uav = class == RegisterClass::Uav;
        let mut dimensions = UAV_DIMENSIONS.to_vec();
        if !is_uav {
            dimensions.extend(TEXTURE_DIMENSIONS.into_iter().chain([Texture2d, Texture2dArray]));
        }
        dimensions.retain(|dimension| match dimension {
            RawBuffer | StructuredBuffer => self.model >= 0x50 || self.stage == Stage::Compute,
            TextureCubeArray => self.model >= 0x41,
            _ => !is_uav || self.model >= 0x50,
        });
        let dimension = self.pick(&dimensions);
        let (slot, name, space) = self.new_slot(class, id);
        let mut flags = String::new();
        if is_uav && self.model >= 0x50 {
            flags += self.sometimes(4, "_glc");
            flags += if self.stage == Stage::Pixel { self.sometimes(8, "_rov") } else { "" };
        }
        let kind = if is_uav { "uav" } else { "resource" };
        let stride = self.pick(&[4, 8, 12, 16, 20, 64]);
        let mut content = "mixed";
        let declaration = match dimension {
            RawBuffer => format!("dcl_{kind}_raw{flags} {name}"),
            StructuredBuffer => {
                flags += if is_uav && self.model >= 0x50 { self.sometimes(4, "_opc") } else { "" };
                format!("dcl_{kind}_structured{flags} {name}, {stride}")
            }
            _ => {
                content = self.pick(&["float", "float", "float", "unorm", "snorm", "uint", "sint"]);
                if matches!(dimension, Texture2dMs | Texture2dMsArray) {
                    let fewest = usize::from(self.model == 0x40);
                    flags = format!("({})", self.pick(&[0, 1, 1, 2, 4, 8][fewest..]));
                }
                let typed = if is_uav { "_typed" } else { "" };
                format!("dcl_{kind}{typed}_{}{flags} ({content}) {name}", dimension.name())
            }
        };
        self.line(declaration + &space);
        self.slots.push(Slot { dimension: Some(dimension), content, stride, ..slot });
    }

    pub fn declare_shared_memory(&mut self) {
        for id in 0..self.rng.u32(..3) {
            let (stride, count) = (4 * self.rng.u32(1..6), self.rng.u32(1..40));
            let dimension = if self.model >= 0x50 && self.rng.bool() {
                self.line(format!("dcl_tgsm_raw g{id}, {}", stride * count));
                Some(RawBuffer)
            } else {
                self.line(format!("dcl_tgsm_structured g{id}, {stride}, {count}"));
                Some(StructuredBuffer)
            };
            let count = Some(1);
            self.slots.push(Slot {
                register: None,
                id,
                count,
                dimension,
                content: "mixed",
                stride,
            });
        }
    }

    /// The slot in an operand, and what follows the operand's components.
    pub fn slot_name(&mut self, slot: &Slot) -> (String, &'static str) {
        let Some(register) = slot.register else {
            return (format!("g{}", slot.id), "");
        };
        let name = format!("{}{}", prefix(register.class()), slot.id);
        if self.model < 0x51 {
            (name, "")
        } else if slot.count != Some(1) && self.rng.bool() {
            (format!("{name}[? + {}]", register.index()), self.sometimes(2, " {nonuniform}"))
        } else {
            (format!("{name}[{}]", register.index() + self.rng.u32(..slot.count.unwrap_or(99))), "")
        }
    }

    pub fn find_slot(&mut self, fits: impl Fn(&Slot) -> bool) -> Option<Slot> {
        self.rng.choice(self.slots.iter().filter(|slot| fits(slot)).collect::<Vec<_>>()).cloned()
    }
}
