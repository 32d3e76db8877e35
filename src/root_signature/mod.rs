//! Direct3D 12 root signatures: one model, with the `RTS0` chunk and the HLSL text around it.

mod binary;
mod heaps;
mod layout;
mod model;
mod names;
mod parse;
mod print;
mod sampler;
mod source;
mod syntax;
mod validate;

pub use heaps::HeapLayout;
pub use layout::{RootBinding, RootConstants};
pub use model::*;
pub use sampler::{SamplerState, StaticSampler};
