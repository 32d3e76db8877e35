//! The limits of a Vulkan device that a module can pass.

use crate::names::named_enum;

named_enum! {
    /// A limit of a Vulkan device, named as in the Vulkan specification.
    // The numbers are part of `Options::fingerprint`.
    Limit "limit" as Display {
        0 MaxBoundDescriptorSets "maxBoundDescriptorSets",
        1 MaxPerStageDescriptorSamplers "maxPerStageDescriptorSamplers",
        2 MaxPerStageDescriptorUniformBuffers "maxPerStageDescriptorUniformBuffers",
        3 MaxPerStageDescriptorStorageBuffers "maxPerStageDescriptorStorageBuffers",
        4 MaxPerStageDescriptorSampledImages "maxPerStageDescriptorSampledImages",
        5 MaxPerStageDescriptorStorageImages "maxPerStageDescriptorStorageImages",
        6 MaxPerStageResources "maxPerStageResources",
        7 MaxUniformBufferRange "maxUniformBufferRange",
        8 MaxPushConstantsSize "maxPushConstantsSize",
        9 MinTexelGatherOffset "minTexelGatherOffset",
        10 MaxTexelGatherOffset "maxTexelGatherOffset",
        11 MaxVertexInputAttributes "maxVertexInputAttributes",
        12 MaxVertexOutputComponents "maxVertexOutputComponents",
        13 MaxTessellationPatchSize "maxTessellationPatchSize",
        14 MaxTessellationControlPerVertexInputComponents
            "maxTessellationControlPerVertexInputComponents",
        15 MaxTessellationControlPerVertexOutputComponents
            "maxTessellationControlPerVertexOutputComponents",
        16 MaxTessellationControlPerPatchOutputComponents
            "maxTessellationControlPerPatchOutputComponents",
        17 MaxTessellationControlTotalOutputComponents
            "maxTessellationControlTotalOutputComponents",
        18 MaxTessellationEvaluationInputComponents "maxTessellationEvaluationInputComponents",
        19 MaxTessellationEvaluationOutputComponents "maxTessellationEvaluationOutputComponents",
        20 MaxGeometryShaderInvocations "maxGeometryShaderInvocations",
        21 MaxGeometryInputComponents "maxGeometryInputComponents",
        22 MaxGeometryOutputComponents "maxGeometryOutputComponents",
        23 MaxGeometryOutputVertices "maxGeometryOutputVertices",
        24 MaxGeometryTotalOutputComponents "maxGeometryTotalOutputComponents",
        25 MaxFragmentInputComponents "maxFragmentInputComponents",
        26 MaxFragmentOutputAttachments "maxFragmentOutputAttachments",
        27 MaxFragmentDualSrcAttachments "maxFragmentDualSrcAttachments",
        28 MaxFragmentCombinedOutputResources "maxFragmentCombinedOutputResources",
        29 MaxColorAttachments "maxColorAttachments",
        30 MaxClipDistances "maxClipDistances",
        31 MaxCullDistances "maxCullDistances",
        32 MaxCombinedClipAndCullDistances "maxCombinedClipAndCullDistances",
        33 MaxComputeSharedMemorySize "maxComputeSharedMemorySize",
        34 MaxComputeWorkGroupInvocations "maxComputeWorkGroupInvocations",
        35 MaxComputeWorkGroupSizeX "maxComputeWorkGroupSize[0]",
        36 MaxComputeWorkGroupSizeY "maxComputeWorkGroupSize[1]",
        37 MaxComputeWorkGroupSizeZ "maxComputeWorkGroupSize[2]",
        38 MaxTransformFeedbackStreams "maxTransformFeedbackStreams",
        39 MaxTransformFeedbackBuffers "maxTransformFeedbackBuffers",
        40 MaxTransformFeedbackStreamDataSize "maxTransformFeedbackStreamDataSize",
        41 MaxTransformFeedbackBufferDataSize "maxTransformFeedbackBufferDataSize",
        42 MaxTransformFeedbackBufferDataStride "maxTransformFeedbackBufferDataStride",
    }
}

impl Limit {
    /// Whether a device on which this limit is `value` can run a module that needs `need`.
    pub fn allows(self, need: i64, value: i64) -> bool {
        if self == Self::MinTexelGatherOffset { need >= value } else { need <= value }
    }
}
