//! Textures as WebGPU has them. A 1D texture is a 2D one of one row, and what naga would drop or
//! truncate is worked into the coordinates.

use spirv::GlslStd450Op;

use super::image::Image;
use crate::components::first_components;
use crate::interface::Dimension;
use crate::lower::operands::Source;
use crate::lower::{Lowering, Step};
use crate::spv::{Scalar, Type};
use crate::ssa::{Function, IntOp, Lane, Lanes, Reuse, Value};

impl Image<'_> {
    /// Whether a 1D declaration became a 2D image.
    pub(super) fn is_one_row(&self) -> bool {
        let declared = self.descriptor.binding.dimension;
        self.ty.axes() == 2
            && matches!(declared, Some(Dimension::Texture1d | Dimension::Texture1dArray))
    }

    fn declared_coordinates(&self) -> u8 {
        first_components(self.ty.coordinates() - u8::from(self.is_one_row()))
    }

    /// The image's coordinates, from those of its declaration.
    pub(super) fn with_row(&self, lanes: Lanes, y: Lane) -> Lanes {
        if !self.is_one_row() {
            return lanes;
        }
        [lanes[0], y].into_iter().chain(lanes[1..].iter().copied()).collect()
    }

    /// A size as the declaration has it, but for the layers, which naga's query lacks. The
    /// reflection has made sure that nothing reads them.
    #[cold]
    pub(super) fn size_without_layers(&self, f: &mut Function, size: Value) -> Lanes {
        let axes = size.ty().width - u8::from(self.ty.arrayed) - u8::from(self.is_one_row());
        let sizes = (0..axes.into()).map(|axis| f.extract(size, axis).lane());
        sizes.chain(self.ty.arrayed.then_some(Lane::ZERO)).collect()
    }
}

impl Lowering<'_> {
    #[cold]
    pub(super) fn webgpu_coordinates(&mut self, source: Source, image: &Image) -> Value {
        let lanes = self.floats(source, image.declared_coordinates());
        let lanes = image.with_row(lanes, 0.5f32.to_bits().into());
        let (axes, layer) = lanes.split_at(image.ty.axes().into());
        let layer = layer.first().map(|&layer| {
            let layer = self.f.join_one(layer, Scalar::Float);
            self.f.pure(GlslStd450Op::RoundEven, Type::FLOAT, [layer]).lane()
        });
        self.f.join(&axes.iter().copied().chain(layer).collect(), Scalar::Float)
    }

    /// The coordinates of a load or store, with its offset added.
    #[cold]
    pub(super) fn webgpu_texel(&mut self, step: &Step, source: Source, image: &Image) -> Value {
        let lanes = self.integers(source, image.declared_coordinates());
        let mut lanes = image.with_row(lanes, Lane::ZERO);
        if !image.ty.storage {
            let offset = self.texel_offset(step, image).map(Lane::literal);
            let offset = Lanes::masked(&offset, first_components(lanes.width()));
            lanes = self.f.int(IntOp::Add, &lanes, &offset, Reuse::Once);
        }
        self.f.join(&lanes, Scalar::Uint)
    }

    /// The register that a sample or load gives. Of a depth texture, naga repeats the first channel.
    #[inline]
    pub(super) fn channels(&self, image: &Image, texel: Lanes) -> [Lane; 4] {
        if image.ty.depth && texel.width() == 4 && self.plan.is_for_webgpu() {
            return [texel[0], Lane::ZERO, Lane::ZERO, 1f32.to_bits().into()];
        }
        texel.to_register()
    }
}
