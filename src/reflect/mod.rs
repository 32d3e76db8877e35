//! Decides a module's interface (descriptors, inputs, outputs and features) before any code is written.

mod image;
mod model;

pub use image::*;
pub use model::*;
