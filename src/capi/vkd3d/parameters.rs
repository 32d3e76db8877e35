//! Turns the caller's shader parameters and varying map into [`Options`].

use super::abi::*;
use super::{Failure, Outcome};
use crate::capi::array;
use crate::container::signature::SignatureKind;
use crate::reflect::is_fog;
use crate::{
    Comparison, ComponentType, Fog, FogMode, FogSource, HostValue, Options, Shader,
    SignatureElement, Stage, limits,
};

// Those left out are for Direct3D 9 bytecode alone, flat interpolation among them.
const RASTERIZER_SAMPLE_COUNT: u32 = 1;
const ALPHA_TEST_FUNC: u32 = 2;
const ALPHA_TEST_REF: u32 = 3;
const CLIP_PLANE_MASK: u32 = 5;
const CLIP_PLANE_0: u32 = 6;
const CLIP_PLANES: u32 = 8;
const POINT_SIZE: u32 = 14;
const POINT_SIZE_MIN: u32 = 15;
const POINT_SIZE_MAX: u32 = 16;
const POINT_SPRITE: u32 = 17;
const FOG_FRAGMENT_MODE: u32 = 18;
const FOG_COLOUR: u32 = 19;
const FOG_END: u32 = 20;
const FOG_SCALE: u32 = 21;
const FOG_SOURCE: u32 = 22;

const IMMEDIATE: u32 = 1;
const SPECIALIZATION: u32 = 2;
const BUFFER: u32 = 3;

/// The caller's list, in the newer structure or else in the older.
#[derive(Clone, Copy)]
pub struct ParameterList<'a> {
    wide: &'a [WideParameter],
    narrow: &'a [Parameter],
}

impl<'a> ParameterList<'a> {
    /// `None` if it is empty.
    pub unsafe fn read(info: &'a CompileInfo) -> Option<Self> {
        let (wide, narrow) = match info.find::<Parameters>() {
            Some(parameters) => (parameters.list.as_slice(), &[][..]),
            None => {
                let target = info.find::<SpirvTarget>()?;
                (&[][..], array(target.parameters, target.parameter_count as usize))
            }
        };
        (wide.len() + narrow.len() > 0).then_some(Self { wide, narrow })
    }

    /// A parameter of `N` numbers. Only the words that its type has are read.
    fn values<const N: usize>(self, name: u32) -> Outcome<Option<[HostValue; N]>> {
        let wide = self.wide.iter().find(|it| it.name == name);
        let narrow = self.narrow.iter().find(|it| it.name == name);
        let (source, words, room) = match (wide, narrow) {
            (Some(found), _) => (found.source, (&raw const found.value).cast::<u32>(), 4),
            (_, Some(found)) => (found.source, &raw const found.value, 1),
            _ => return Ok(None),
        };
        // SAFETY: each arm below stays within `room`, and within what the type says is set.
        let word = |index: usize| unsafe { words.add(index).read() };
        Ok(Some(match source {
            IMMEDIATE if N <= room => std::array::from_fn(|at| HostValue::Constant(word(at))),
            SPECIALIZATION => HostValue::Specialization(word(0)).consecutive(),
            BUFFER if room >= 3 => {
                HostValue::Buffer { set: word(0), binding: word(1), offset: word(2) }.consecutive()
            }
            _ => {
                return Err(Failure::argument(format!(
                    "parameter {name} can't have type {source}"
                )));
            }
        }))
    }

    fn value(self, name: u32) -> Outcome<Option<HostValue>> {
        Ok(self.values(name)?.map(|[value]| value))
    }

    /// A parameter that decides which code is written.
    fn switch(self, name: u32, default: u32) -> Outcome<u32> {
        match self.value(name)? {
            None => Ok(default),
            Some(HostValue::Constant(value)) => Ok(value),
            Some(_) => Err(Failure::unsupported(&format!("parameter {name} but as a constant"))),
        }
    }

    fn fog_mode(self) -> Outcome<Option<FogMode>> {
        match self.switch(FOG_FRAGMENT_MODE, 0)? {
            0 => Ok(None),
            mode => FogMode::from_number(mode).map(Some).ok_or_else(|| unknown("fog mode", mode)),
        }
    }

    /// The specular alpha serves only a shader that has it, and no fog output.
    fn fog_source(self, outputs: &[SignatureElement]) -> Outcome<FogSource> {
        let number = self.switch(FOG_SOURCE, 0)?;
        let source = FogSource::from_number(number).ok_or_else(|| unknown("fog source", number))?;
        let is_specular = |it: &SignatureElement| it.has_semantic("COLOR", 1) && it.mask & 8 != 0;
        let is_idle = source == FogSource::SpecularAlpha
            && (outputs.iter().any(is_fog) || !outputs.iter().any(is_specular));
        Ok(if is_idle { FogSource::Output } else { source })
    }

    /// Adds the `FOG0` that fog needs to the shader's signature, after the last register. Callers
    /// link the stages by what a scan tells them of it. Returns a vertex shader's fog source.
    pub fn add_fog_varying(self, shader: &mut Shader) -> Outcome<FogSource> {
        let (kind, source) = match shader.program.stage() {
            Some(Stage::Pixel) if self.fog_mode()?.is_some() => {
                (SignatureKind::Input, FogSource::Output)
            }
            Some(Stage::Vertex) => {
                match self.fog_source(shader.signature(SignatureKind::Output))? {
                    FogSource::Output => return Ok(FogSource::Output),
                    source => (SignatureKind::Output, source),
                }
            }
            _ => return Ok(FogSource::Output),
        };
        let signature = &mut shader.signatures[kind as usize];
        if !signature.iter().any(is_fog) {
            let registers = signature.iter().map(|it| it.register);
            let last = registers.filter(|&register| register < limits::IO_REGISTERS).max();
            let register = last.map_or(0, |last| last + 1);
            let element = SignatureElement::new("FOG", 0, register, 1, ComponentType::Float);
            let usage_mask = (kind == SignatureKind::Input).into();
            signature.push(SignatureElement { usage_mask, ..element });
        }
        Ok(source)
    }

    pub fn apply(self, options: &mut Options, stage: Stage, fog_source: FogSource) -> Outcome {
        if let Some(count) = self.value(RASTERIZER_SAMPLE_COUNT)? {
            options.rasterizer_samples = count;
        }
        match stage {
            Stage::Pixel => self.apply_to_pixels(options),
            Stage::Vertex | Stage::Domain | Stage::Geometry => {
                self.apply_to_vertices(options, stage, fog_source)
            }
            _ => Ok(()),
        }
    }

    fn apply_to_vertices(self, options: &mut Options, stage: Stage, fog: FogSource) -> Outcome {
        if let size @ Some(_) = self.value(POINT_SIZE)? {
            let (min, max) = (self.value(POINT_SIZE_MIN)?, self.value(POINT_SIZE_MAX)?);
            edit(options, |it| it.with_point_size_value(size).with_point_size_limits(min, max));
        }
        let mask = if stage == Stage::Vertex { self.switch(CLIP_PLANE_MASK, 0)? } else { 0 };
        if mask != 0 {
            let enabled = (0..CLIP_PLANES).filter(|plane| mask >> plane & 1 != 0);
            let plane = |plane| Ok(self.values(CLIP_PLANE_0 + plane)?.unwrap_or([ZERO; 4]));
            let planes = enabled.map(plane).collect::<Outcome<Vec<_>>>()?;
            edit(options, |it| it.with_clip_planes(&planes));
        }
        if fog != FogSource::Output {
            edit(options, |it| it.with_fog_source(fog, None));
        }
        Ok(())
    }

    fn apply_to_pixels(self, options: &mut Options) -> Outcome {
        let number = self.switch(ALPHA_TEST_FUNC, Comparison::Always as u32)?;
        let function =
            Comparison::from_number(number).ok_or_else(|| unknown("alpha test", number))?;
        if function != Comparison::Always {
            let reference = self.value(ALPHA_TEST_REF)?.unwrap_or(ZERO);
            edit(options, |it| it.with_alpha_test(function, reference));
        }
        if self.switch(POINT_SPRITE, 0)? != 0 {
            edit(options, |it| it.with_point_sprites(true));
        }
        if let Some(mode) = self.fog_mode()? {
            let mut fog = Fog::new(mode, self.values(FOG_COLOUR)?.unwrap_or([ZERO; 3]));
            fog.end = self.value(FOG_END)?.unwrap_or(fog.end);
            fog.scale = self.value(FOG_SCALE)?.unwrap_or(fog.scale);
            edit(options, |it| it.with_fog(Some(fog)));
        }
        Ok(())
    }
}

const ZERO: HostValue = HostValue::Constant(0);

fn edit(options: &mut Options, change: impl FnOnce(Options) -> Options) {
    *options = change(std::mem::take(options));
}

fn unknown(what: &str, number: u32) -> Failure {
    Failure::argument(format!("there is no {what} {number}"))
}

/// Sets the inputs of the next stage. Where an output has to move, they take their outputs' names.
pub unsafe fn link(options: &mut Options, map: &VaryingMap, shader: &Shader) {
    let (links, outputs) = (map.links.as_slice(), shader.signature(SignatureKind::Output));
    let output = |link: &VaryingLink| outputs.get(link.output_element as usize);
    let moves = links.iter().any(|link| {
        output(link).is_some_and(|output| {
            output.register != link.input_register || output.mask & link.input_mask as u8 == 0
        })
    });
    let input = |link: &VaryingLink| {
        let (register, mut mask) = (link.input_register, link.input_mask as u8 & 0xf);
        let Some(output) = output(link) else {
            let name = if moves { "no output" } else { "" };
            return SignatureElement::new(name, 0, register, mask, ComponentType::Float);
        };
        // Some later components of an output keep their places, so the earlier ones go along.
        if moves && mask != 0 && mask & !output.mask == 0 {
            mask |= output.mask & (mask - 1);
        }
        SignatureElement { register, mask, ..output.clone() }
    };
    (options.next_stage, options.links_by_semantic) =
        (Some(links.iter().map(input).collect()), moves);
}
