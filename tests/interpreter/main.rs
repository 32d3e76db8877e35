//! The reference interpreter's own rules, and its comparison with Vulkan on random and real shaders.

#![cfg(feature = "exec")]

#[path = "../common/mod.rs"]
mod common;
mod generator;
mod inputs;
mod random;
mod real_shaders;
mod rules;
mod scripts;
mod textures;
mod tree;
mod variety;

use dxspv::{Options, Shader};

fn shader(listing: &str) -> Result<Shader, dxspv::Error> {
    Shader::decode(&dxspv::assemble(listing)?, &Options::new())
}
