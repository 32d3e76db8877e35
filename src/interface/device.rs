//! A Vulkan device, as a host describes it.

use std::collections::BTreeMap;
use std::str::FromStr;

use super::{Driver, Feature, Features, Limit, Target};
use crate::error::{Error, bail};
use crate::names::Names;

/// `VK_DRIVER_ID_MESA_RADV`.
pub const RADV_ID: i64 = 3;
/// `VK_DRIVER_ID_MOLTENVK`.
pub const MOLTENVK_ID: i64 = 14;
/// `VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE`.
pub const NO_INDEPENDENCE: i64 = 2;

/// A device's version, features, limits and driver, for [`crate::Options::with_device`].
///
/// It comes from a built-in name (`"radv".parse()`), from `Device::from_vulkaninfo`, or from what a
/// runtime has queried. Names are Vulkan's, and those that mean nothing to dxspv are passed over.
///
/// ```
/// use dxspv::{Device, Driver, Feature, Limit, Options, Target};
///
/// let device = Device::new(1 << 22 | 2 << 12) // VK_API_VERSION_1_2
///     .with_feature("shaderFloat16")
///     .with_feature("samplerAnisotropy")
///     .with_property("maxBoundDescriptorSets", 4)
///     .with_property("driverID", 3);
/// assert!(device.features().iter().eq([Feature::Float16]));
/// assert_eq!(device.limit(Limit::MaxBoundDescriptorSets), Some(4));
/// assert_eq!(device.driver(), Driver::Radv);
/// assert_eq!(Options::new().with_device(&device).target(), Target::Vulkan1_2);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Device {
    target: Target,
    driver: Driver,
    reported: Features,
    ties_denormal_modes: bool,
    ties_rounding_modes: bool,
    pub(crate) limits: BTreeMap<Limit, i64>,
}

impl Device {
    /// A device with this `apiVersion`, no features, no known limits and an unknown driver. Give
    /// the lower of the device's version and the one that the instance was created for.
    pub fn new(api_version: u32) -> Self {
        let target = match (api_version >> 22 & 0x7f, api_version >> 12 & 0x3ff) {
            (0, _) => Target::Vulkan1_0,
            (1, minor) => Target::from_number(minor).unwrap_or(Target::Vulkan1_4),
            _ => Target::Vulkan1_4,
        };
        Self {
            target,
            driver: Driver::Unknown,
            reported: Features::none(),
            ties_denormal_modes: false,
            ties_rounding_modes: false,
            limits: BTreeMap::new(),
        }
    }

    /// Adds a feature, a property that is true, or an extension.
    #[must_use]
    pub fn with_feature(self, name: &str) -> Self {
        self.with_property(name, 1)
    }

    /// Sets a member of one of Vulkan's structures: a limit, `driverID`,
    /// `denormBehaviorIndependence`, `roundingModeIndependence`, or a feature, which 0 takes away.
    /// An element of an array is named as `maxComputeWorkGroupSize[0]`.
    #[must_use]
    pub fn with_property(mut self, name: &str, value: i64) -> Self {
        let is = |other: &str| other.eq_ignore_ascii_case(name);
        if let Some(limit) = Limit::find(name) {
            self.limits.insert(limit, value);
        } else if is("driverID") {
            self.driver = match value {
                RADV_ID => Driver::Radv,
                MOLTENVK_ID => Driver::MoltenVk,
                _ => Driver::Unknown,
            };
        } else if is("denormBehaviorIndependence") {
            self.ties_denormal_modes = value == NO_INDEPENDENCE;
        } else if is("roundingModeIndependence") {
            self.ties_rounding_modes = value == NO_INDEPENDENCE;
        }
        // These had no flag until their extensions went into core.
        let flagless =
            [Feature::DrawParameters, Feature::OutputLayer, Feature::OutputViewportIndex];
        let implied =
            flagless.into_iter().filter(|it| it.extension(Target::Vulkan1_0).is_some_and(is));
        for feature in implied.chain(Feature::find(name)) {
            self.reported = if value == 0 {
                self.reported.without(feature)
            } else {
                self.reported.with(feature)
            };
        }
        self
    }

    /// The newest target that it runs.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The driver, if it is a known one.
    pub fn driver(&self) -> Driver {
        self.driver
    }

    /// The features that modules can use. A float mode is left out where the device has one mode
    /// for all widths, since Direct3D's differ.
    pub fn features(&self) -> Features {
        // A device may also tie 16 bits to 64 alone. That is no obstacle: both widths keep their
        // denormals, and no module with doubles sets a rounding mode.
        let mut features = self.reported;
        if self.ties_denormal_modes {
            features = features.without(Feature::DenormFlushToZeroFloat32);
            features = features.without(Feature::DenormPreserveFloat16);
        }
        if self.ties_rounding_modes {
            features = features.without(Feature::RoundingModeRtzFloat16);
        }
        // With it, SPIRV-Cross turns all exact arithmetic into calls that Metal may not optimize.
        if self.driver == Driver::MoltenVk {
            features = features.without(Feature::FloatControls2);
        }
        features
    }

    /// A limit's value, if it is known.
    pub fn limit(&self, limit: Limit) -> Option<i64> {
        self.limits.get(&limit).copied()
    }

    /// What Mesa 25.0.7 reports for Navi 21.
    fn radv() -> Self {
        use Feature::*;
        use Limit::*;
        let later = [
            Float16,
            SignedZeroInfNanPreserveFloat16,
            DenormPreserveFloat16,
            RoundingModeRtzFloat16,
            BufferDeviceAddress,
        ];
        let value = |limit| match limit {
            MaxUniformBufferRange => u32::MAX.into(),
            MaxPerStageDescriptorSamplers
            | MaxPerStageDescriptorUniformBuffers
            | MaxPerStageDescriptorStorageBuffers
            | MaxPerStageDescriptorSampledImages
            | MaxPerStageDescriptorStorageImages
            | MaxPerStageResources
            | MaxFragmentCombinedOutputResources => 8_388_606,
            MaxComputeSharedMemorySize => 65536,
            MaxTessellationControlTotalOutputComponents => 4096,
            MaxGeometryTotalOutputComponents
            | MaxComputeWorkGroupInvocations
            | MaxComputeWorkGroupSizeX
            | MaxComputeWorkGroupSizeY
            | MaxComputeWorkGroupSizeZ => 1024,
            MaxTransformFeedbackStreamDataSize
            | MaxTransformFeedbackBufferDataSize
            | MaxTransformFeedbackBufferDataStride => 512,
            MaxPushConstantsSize | MaxGeometryOutputVertices => 256,
            MaxVertexOutputComponents
            | MaxTessellationControlPerVertexInputComponents
            | MaxTessellationControlPerVertexOutputComponents
            | MaxTessellationEvaluationInputComponents
            | MaxTessellationEvaluationOutputComponents
            | MaxGeometryOutputComponents
            | MaxFragmentInputComponents => 128,
            MaxTessellationControlPerPatchOutputComponents => 120,
            MaxGeometryInputComponents => 64,
            MaxBoundDescriptorSets
            | MaxVertexInputAttributes
            | MaxTessellationPatchSize
            | MaxGeometryShaderInvocations => 32,
            MaxTexelGatherOffset => 31,
            MaxFragmentOutputAttachments
            | MaxColorAttachments
            | MaxClipDistances
            | MaxCullDistances
            | MaxCombinedClipAndCullDistances => 8,
            MaxTransformFeedbackStreams | MaxTransformFeedbackBuffers => 4,
            MaxFragmentDualSrcAttachments => 1,
            MinTexelGatherOffset => -32,
        };
        Self {
            target: Target::Vulkan1_4,
            driver: Driver::Radv,
            reported: later.into_iter().fold(Features::all(), Features::with),
            limits: Limit::ALL.iter().map(|&limit| (limit, value(limit))).collect(),
            ..Self::new(0)
        }
    }

    /// What MoltenVK 1.4 reports on Apple silicon. The limits on descriptors are left open, since
    /// they depend on whether it uses argument buffers.
    fn moltenvk() -> Self {
        use Feature::*;
        use Limit::*;
        let lacking = [
            GeometryShader,
            CullDistance,
            Float64,
            ResourceResidency,
            SignedZeroInfNanPreserveFloat64,
            DenormFlushToZeroFloat32,
            DenormPreserveFloat64,
            TransformFeedback,
            GeometryStreams,
            FullyCovered,
            ImageFloat32Atomics,
            RobustBufferAccess2,
            NullDescriptor,
        ];
        let features = Features::all().minus(lacking.into_iter().collect());
        let later = [Float16, SignedZeroInfNanPreserveFloat16, BufferDeviceAddress];
        let limits = [
            (MaxBoundDescriptorSets, 8),
            (MaxPushConstantsSize, 4096),
            (MinTexelGatherOffset, -8),
            (MaxTexelGatherOffset, 7),
            (MaxVertexInputAttributes, 31),
            (MaxVertexOutputComponents, 124),
            (MaxTessellationPatchSize, 32),
            (MaxTessellationControlPerVertexInputComponents, 124),
            (MaxTessellationControlPerVertexOutputComponents, 124),
            (MaxTessellationControlPerPatchOutputComponents, 120),
            (MaxTessellationEvaluationInputComponents, 124),
            (MaxTessellationEvaluationOutputComponents, 124),
            (MaxFragmentInputComponents, 124),
            (MaxFragmentOutputAttachments, 8),
            (MaxFragmentDualSrcAttachments, 1),
            (MaxColorAttachments, 8),
            (MaxClipDistances, 8),
        ];
        Self {
            target: Target::Vulkan1_4,
            driver: Driver::MoltenVk,
            reported: later.into_iter().fold(features, Features::with),
            limits: limits.into(),
            ..Self::new(0)
        }
    }

    /// WebGPU with its optional features, in Vulkan's terms. The limits that a host can ask an
    /// adapter to raise are left open.
    fn webgpu() -> Self {
        use Feature::*;
        let features = [
            SampleRateShading,
            DualSrcBlend,
            FragmentStoresAndAtomics,
            ImageCubeArray,
            StorageImageExtendedFormats,
            ClipDistance,
            // Vulkan has the primitive's index under this name.
            GeometryShader,
        ];
        Self {
            target: Target::Vulkan1_1,
            driver: Driver::WebGpu,
            reported: features.into_iter().collect(),
            limits: [(Limit::MinTexelGatherOffset, -8), (Limit::MaxTexelGatherOffset, 7)].into(),
            ..Self::new(0)
        }
    }
}

/// Takes a built-in name: `radv` is Mesa 25 on RDNA 2, `moltenvk` is MoltenVK 1.4 on Apple silicon,
/// and `webgpu` is WebGPU by way of naga.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Ok(match Driver::find(name) {
            Some(Driver::Radv) => Self::radv(),
            Some(Driver::MoltenVk) => Self::moltenvk(),
            Some(Driver::WebGpu) => Self::webgpu(),
            _ => {
                bail!(InvalidOptions, "unknown device {name:?}; choose from radv, moltenvk, webgpu")
            }
        })
    }
}
