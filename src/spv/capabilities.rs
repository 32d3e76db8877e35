//! What each capability asks of the device, and which extension brought it.

use spirv::Capability::{self, *};

use crate::interface::{Feature as F, Features};

/// An extension's name, and the SPIR-V 1.x that took it in.
pub type Extension = (&'static str, u32);

const NEVER: u32 = 0xff;
const FLOAT_CONTROLS: Option<Extension> = Some(("SPV_KHR_float_controls", 4));
const INDEXING: Option<Extension> = Some(("SPV_EXT_descriptor_indexing", 5));
const INTERLOCK: Option<Extension> = Some(("SPV_EXT_fragment_shader_interlock", NEVER));

/// Each capability with the features of which the device needs one. Every device has the others.
#[rustfmt::skip]
const TABLE: &[(Capability, &[F], Option<Extension>)] = &[
    (FloatControls2, &[F::FloatControls2], Some(("SPV_KHR_float_controls2", NEVER))),
    (DenormFlushToZero, &[F::DenormFlushToZeroFloat32], FLOAT_CONTROLS),
    (DenormPreserve, &[F::DenormPreserveFloat64, F::DenormPreserveFloat16], FLOAT_CONTROLS),
    (RoundingModeRTZ, &[F::RoundingModeRtzFloat16], FLOAT_CONTROLS),
    (SignedZeroInfNanPreserve, &[F::SignedZeroInfNanPreserveFloat32, F::SignedZeroInfNanPreserveFloat64, F::SignedZeroInfNanPreserveFloat16], FLOAT_CONTROLS),
    (DemoteToHelperInvocation, &[F::DemoteToHelperInvocation], Some(("SPV_EXT_demote_to_helper_invocation", 6))),
    (DrawParameters, &[F::DrawParameters], Some(("SPV_KHR_shader_draw_parameters", 3))),
    (PhysicalStorageBufferAddresses, &[F::BufferDeviceAddress], Some(("SPV_KHR_physical_storage_buffer", 5))),
    (Float16, &[F::Float16], None),
    (Float64, &[F::Float64], None),
    (Geometry, &[F::GeometryShader], None),
    (Tessellation, &[F::TessellationShader], None),
    (GeometryPointSize, &[F::TessellationAndGeometryPointSize], None),
    (TessellationPointSize, &[F::TessellationAndGeometryPointSize], None),
    (SampleRateShading, &[F::SampleRateShading], None),
    (InterpolationFunction, &[F::SampleRateShading], None),
    (ClipDistance, &[F::ClipDistance], None),
    (CullDistance, &[F::CullDistance], None),
    (MultiViewport, &[F::MultiViewport], None),
    (ShaderLayer, &[F::OutputLayer], None),
    (ShaderViewportIndex, &[F::OutputViewportIndex], None),
    (ShaderViewportIndexLayerEXT, &[F::OutputLayer, F::OutputViewportIndex], Some(("SPV_EXT_shader_viewport_index_layer", NEVER))),
    (TransformFeedback, &[F::TransformFeedback], None),
    (GeometryStreams, &[F::GeometryStreams], None),
    (StencilExportEXT, &[F::StencilExport], Some(("SPV_EXT_shader_stencil_export", NEVER))),
    (FragmentFullyCoveredEXT, &[F::FullyCovered], Some(("SPV_EXT_fragment_fully_covered", NEVER))),
    (FragmentShaderPixelInterlockEXT, &[F::PixelInterlock], INTERLOCK),
    (FragmentShaderSampleInterlockEXT, &[F::SampleInterlock], INTERLOCK),
    (ImageGatherExtended, &[F::ImageGatherExtended], None),
    (SampledCubeArray, &[F::ImageCubeArray], None),
    (SparseResidency, &[F::ResourceResidency], None),
    (MinLod, &[F::ResourceMinLod], None),
    (StorageImageExtendedFormats, &[F::StorageImageExtendedFormats], None),
    (StorageImageReadWithoutFormat, &[F::StorageImageReadWithoutFormat], None),
    (StorageImageWriteWithoutFormat, &[F::StorageImageWriteWithoutFormat], None),
    (UniformBufferArrayDynamicIndexing, &[F::UniformBufferArrayDynamicIndexing], None),
    (SampledImageArrayDynamicIndexing, &[F::SampledImageArrayDynamicIndexing], None),
    (StorageBufferArrayDynamicIndexing, &[F::StorageBufferArrayDynamicIndexing], None),
    (StorageImageArrayDynamicIndexing, &[F::StorageImageArrayDynamicIndexing], None),
    (UniformTexelBufferArrayDynamicIndexing, &[F::UniformTexelBufferArrayDynamicIndexing], INDEXING),
    (StorageTexelBufferArrayDynamicIndexing, &[F::StorageTexelBufferArrayDynamicIndexing], INDEXING),
    (RuntimeDescriptorArray, &[F::RuntimeDescriptorArray], INDEXING),
    (ShaderNonUniform, &[], INDEXING),
    (UniformBufferArrayNonUniformIndexing, &[F::UniformBufferArrayNonUniformIndexing], INDEXING),
    (SampledImageArrayNonUniformIndexing, &[F::SampledImageArrayNonUniformIndexing], INDEXING),
    (StorageBufferArrayNonUniformIndexing, &[F::StorageBufferArrayNonUniformIndexing], INDEXING),
    (StorageImageArrayNonUniformIndexing, &[F::StorageImageArrayNonUniformIndexing], INDEXING),
    (UniformTexelBufferArrayNonUniformIndexing, &[F::UniformTexelBufferArrayNonUniformIndexing], INDEXING),
    (StorageTexelBufferArrayNonUniformIndexing, &[F::StorageTexelBufferArrayNonUniformIndexing], INDEXING),
    (Sampled1D, &[], None), (Image1D, &[], None), (SampledBuffer, &[], None), (ImageBuffer, &[], None),
    (ImageQuery, &[], None), (DerivativeControl, &[], None),
];

pub fn extension_of(capability: Capability) -> Option<Extension> {
    TABLE.iter().find(|row| row.0 == capability)?.2
}

/// The capability by which a module uses a feature.
pub fn capability_of(feature: F) -> Option<Capability> {
    TABLE.iter().find(|row| row.1.contains(&feature)).map(|row| row.0)
}

pub fn is_allowed(capability: Capability, features: Features) -> bool {
    let has_one = |needs: &[F]| needs.is_empty() || needs.iter().any(|&it| features.contains(it));
    TABLE.iter().any(|row| row.0 == capability && has_one(row.1))
}
