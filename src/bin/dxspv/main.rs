//! The `dxspv` command.

fn main() {}
