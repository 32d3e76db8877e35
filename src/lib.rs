//! Recompiles Direct3D bytecode (DXBC, Shader Model 4.0 to 5.1) to Vulkan SPIR-V.
//!
//! ```
//! let dxbc = dxspv::assemble("ps_5_0\n dcl_output o0.xyzw\n mov o0.xyzw, l(1.0)\n ret")?;
//! let translation = dxspv::translate(&dxbc, &dxspv::Options::new())?;
//! assert_eq!(translation.words()[0], 0x0723_0203);
//! assert_eq!(translation.reflection().outputs()[0].location(), Some(0));
//! # Ok::<(), dxspv::Error>(())
//! ```
//!
//! A runtime keeps a [`Translator`] for each thread, decodes each [`Shader`] once, and translates it
//! for each variant of its [`Options`]. [`Reflection`] has what a pipeline layout needs.
//!
//! With default features off, the library has no `unsafe`, no I/O and no global state.

#![deny(clippy::disallowed_methods)]

mod analysis;
mod bit_set;
mod cache_key;
#[cfg(feature = "capi")]
mod capi;
mod class_linkage;
mod components;
mod container;
mod dxbc;
mod error;
#[cfg(feature = "exec")]
mod exec;
mod fast_paths;
mod interface;
#[cfg(feature = "json")]
mod json;
mod limits;
mod linking;
mod lists;
mod lower;
mod names;
mod options;
#[cfg(feature = "pack")]
mod pack;
mod pass_through;
mod pipeline;
mod reflect;
mod root_signature;
mod shader;
#[cfg(any(feature = "exec", feature = "capi"))]
mod spirv_text;
mod spv;
mod ssa;
mod text;
mod translator;
#[doc(hidden)]
pub mod unstable;
#[cfg(feature = "exec")]
mod validator;

pub use cache_key::VERSION;
pub use dxbc::{Instruction, Opcode, Operand, OperandKind, Program};
pub use error::{Error, ErrorKind, TextPosition};
pub use interface::{
    Binding, BindingSource, BuiltIn, Capture, Class, ClassLinkage, ClassVariable, CommutingWrite,
    ComponentType, ConstantBuffer, ConstantBufferKind, DescriptorType, Device, Dimension, Driver,
    Feature, Features, ImageDim, ImageFormat, ImageType, Interface, Limit, Member, MemberClass,
    Primitive, PushConstantBlock, PushConstantRange, PushConstantSource, Reflection, Register,
    RegisterClass, SignatureElement, Stage, Statistic, Target, TessDomain, TessPartitioning,
    TessPrimitive, Topology, Use, Varying,
};
pub use options::{
    BindingLayout, BindingRule, BindingShifts, BufferKind, ClassInstance, Comparison, Fog, FogMode,
    FogSource, HostValue, Options, PushConstantRule, StreamOutput, StreamOutputEntry, Swizzle,
    ViewKind, Workaround,
};
#[cfg(feature = "pack")]
pub use pack::Pack;
pub use root_signature::{
    DescriptorRange, HeapLayout, RootBinding, RootConstants, RootContent, RootParameter,
    RootSignature, RootSignatureVersion, SamplerState, StaticSampler, Visibility,
};
pub use shader::Shader;
pub use text::{assemble, disassemble};
pub use translator::{Translation, Translator};

/// Translates one DXBC container. For many, a [`Translator`] is faster.
///
/// ```
/// use dxspv::{ErrorKind, Options, Target};
///
/// let dxbc = dxspv::assemble("cs_5_0\n dcl_thread_group 8, 8, 1\n ret")?;
/// let options = Options::new().with_target(Target::Vulkan1_1);
/// let (words, reflection) = dxspv::translate(&dxbc, &options)?.into_parts();
/// assert_eq!(words[1], 0x0001_0300); // SPIR-V 1.3
/// assert!(reflection.bindings().is_empty());
///
/// let error = dxspv::translate(&dxbc[..40], &options).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Malformed);
/// # Ok::<(), dxspv::Error>(())
/// ```
///
/// # Errors
///
/// Any bytes give a module or an error, whose [`ErrorKind`] tells the cause. Other options can
/// mend [`MissingFeature`](ErrorKind::MissingFeature), [`InvalidOptions`](ErrorKind::InvalidOptions)
/// and [`Checksum`](ErrorKind::Checksum).
pub fn translate(dxbc: &[u8], options: &Options) -> Result<Translation, Error> {
    Translator::new().translate(dxbc, options)
}

/// The reflection that [`translate`] would give, without writing a module.
///
/// # Errors
///
/// Those of [`translate`], except for the limits on the size of a module.
pub fn reflect(dxbc: &[u8], options: &Options) -> Result<Reflection, Error> {
    Translator::new().reflect(&Shader::decode(dxbc, options)?, options)
}

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/fixed-function.md")]
struct FixedFunctionGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/late-state.md")]
struct LateStateGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/class-linkage.md")]
struct ClassLinkageGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/binding-models.md")]
struct BindingModelsGuide;
