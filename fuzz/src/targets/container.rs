//! The container, its signatures and its names.

use dxspv::{Options, Shader};

use super::Target;
use crate::corpus;

pub const TARGET: Target = Target::new("container", run, corpus::shaders);

fn run(input: &[u8]) -> bool {
    Shader::decode(input, &Options::new().with_ignore_checksum(true)).is_ok()
}
