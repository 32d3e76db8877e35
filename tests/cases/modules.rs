//! What the cases' modules must say, where running them on one device can't tell.

use dxspv::unstable::spirv_text;
use dxspv::{Feature, Options, Translation, Translator};

use super::{CASES, OLD_DEVICE, common, runs, vary};

/// What a module may hold, and the features of which reflection must then list one.
const NEEDS: &[(&str, &[Feature])] = {
    use Feature::*;
    &[
        ("Shader", &[]),
        ("Sampled1D", &[]),
        ("Image1D", &[]),
        ("SampledBuffer", &[]),
        ("ImageBuffer", &[]),
        ("ImageQuery", &[]),
        ("DerivativeControl", &[]),
        ("ShaderNonUniform", &[]),
        ("Geometry", &[GeometryShader]),
        ("Tessellation", &[TessellationShader]),
        ("GeometryPointSize", &[TessellationAndGeometryPointSize]),
        ("TessellationPointSize", &[TessellationAndGeometryPointSize]),
        ("SampleRateShading", &[SampleRateShading]),
        ("InterpolationFunction", &[SampleRateShading]),
        ("MultiViewport", &[MultiViewport]),
        ("ImageGatherExtended", &[ImageGatherExtended]),
        ("SampledCubeArray", &[ImageCubeArray]),
        ("StorageImageExtendedFormats", &[StorageImageExtendedFormats]),
        ("StorageImageReadWithoutFormat", &[StorageImageReadWithoutFormat]),
        ("StorageImageWriteWithoutFormat", &[StorageImageWriteWithoutFormat]),
        ("ClipDistance", &[ClipDistance]),
        ("CullDistance", &[CullDistance]),
        ("Float64", &[Float64]),
        ("SparseResidency", &[ResourceResidency]),
        ("MinLod", &[ResourceMinLod]),
        ("DrawParameters", &[DrawParameters]),
        ("RuntimeDescriptorArray", &[RuntimeDescriptorArray]),
        ("ShaderLayer", &[OutputLayer]),
        ("ShaderViewportIndex", &[OutputViewportIndex]),
        ("ShaderViewportIndexLayerEXT", &[OutputLayer, OutputViewportIndex]),
        ("DemoteToHelperInvocation", &[DemoteToHelperInvocation]),
        ("FloatControls2", &[FloatControls2]),
        (
            "SignedZeroInfNanPreserve",
            &[SignedZeroInfNanPreserveFloat32, SignedZeroInfNanPreserveFloat64],
        ),
        ("DenormFlushToZero", &[DenormFlushToZeroFloat32]),
        ("DenormPreserve", &[DenormPreserveFloat64]),
        ("PhysicalStorageBufferAddresses", &[BufferDeviceAddress]),
        ("TransformFeedback", &[TransformFeedback]),
        ("GeometryStreams", &[GeometryStreams]),
        ("FragmentShaderPixelInterlockEXT", &[PixelInterlock]),
        ("FragmentShaderSampleInterlockEXT", &[SampleInterlock]),
        ("StencilExportEXT", &[StencilExport]),
        ("FragmentFullyCoveredEXT", &[FullyCovered]),
    ]
};

/// Each distinct module of the cases, for a device with every feature and for an old one.
fn translations() -> Vec<(String, Options, Translation)> {
    let (old_device, mut translator) = (Options::from_json(OLD_DEVICE).unwrap(), Translator::new());
    let (mut seen, mut all) = (std::collections::HashSet::new(), Vec::new());
    for (place, run) in runs().filter(|(_, run)| run.error.is_none()) {
        for job in vary(run, &old_device).iter().chain([&run.job]) {
            for (shader, options) in job.passes().into_iter().flatten() {
                if seen.insert((shader.checksum(), format!("{options:?}"))) {
                    let translation = translator.translate_shader(shader, &options);
                    let translation =
                        translation.unwrap_or_else(|error| panic!("{place}: {error}"));
                    all.push((place.clone(), options, translation));
                }
            }
        }
    }
    all
}

#[test]
fn reflection_lists_a_feature_for_every_capability() {
    for (place, options, translation) in translations() {
        let features = translation.reflection().features();
        assert!(features.iter().all(|it| options.features().contains(it)), "{place}");
        let text = spirv_text(translation.words()).unwrap();
        for capability in text.lines().filter_map(|line| line.trim().strip_prefix("OpCapability "))
        {
            let is_covered = match NEEDS.iter().find(|(name, _)| *name == capability) {
                Some((_, any)) => any.is_empty() || any.iter().any(|&it| features.contains(it)),
                // The indexing capabilities are named as their features.
                None => format!("shader{capability}").parse().is_ok_and(|it| features.contains(it)),
            };
            assert!(is_covered, "{place}: {capability} is not covered by {features:?}");
        }
    }
}

/// The validation layer judges every module as Vulkan 1.3 does, which forgives a missing extension.
#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn modules_are_valid_for_their_target() {
    for (place, options, translation) in translations() {
        assert_eq!(common::validate(translation.words(), options.target()), Ok(()), "{place}");
    }
}

/// (case, which of its listings, what the module has, what it lacks).
#[rustfmt::skip]
const MARKS: &[(&str, usize, &[&str], &[&str])] = &[
    ("interface/invariance", 0, &["Invariant"], &[]),
    ("interface/invariance", 1, &["Invariant", "Invocations 1"], &[]),
    ("interface/packing", 0, &["Component 1", "Component 3"], &["PointSize"]),
    ("pixel/depth", 0, &["DepthReplacing", "NClamp"], &["DepthGreater", "DepthLess"]),
    ("pixel/depth", 1, &["DepthReplacing", "DepthGreater"], &["DepthLess"]),
    ("pixel/depth", 2, &["DepthReplacing", "DepthLess"], &["DepthGreater"]),
    ("pixel/derivatives", 0, &["DPdxFine", "DPdyFine", "DPdxCoarse", "DPdyCoarse"], &[]),
    ("pixel/discard", 0, &["OpDemoteToHelperInvocation"], &["OpKill"]),
    ("pixel/divergent_sample", 0, &["Grad"], &[]),
    ("pixel/divergent_sample", 2, &["ImplicitLod"], &["Grad"]),
    ("pixel/ordered_views", 1, &["PixelInterlockOrdered", "OpBeginInvocationInterlock", "OpEndInvocationInterlock", "Coherent"], &[]),
    ("pixel/ordered_views", 3, &["SampleInterlockOrdered"], &["PixelInterlock"]),
    ("pixel/coverage", 4, &["FullyCoveredEXT"], &[]),
    ("texture/clamp", 0, &["MinLod"], &["Sparse"]),
    ("texture/sample", 0, &["ImplicitLod"], &["Grad"]),
    ("texture/typed_atomics", 0, &["R32ui", "R32i"], &[]),
    ("texture/typed_uav", 0, &[], &["Coherent", "NonReadable"]),
    ("binding/non_uniform", 0, &[" NonUniform", "SampledImageArrayNonUniformIndexing", "UniformBufferArrayNonUniformIndexing", "StorageBufferArrayNonUniformIndexing", "StorageImageArrayNonUniformIndexing", "UniformTexelBufferArrayNonUniformIndexing", "StorageTexelBufferArrayNonUniformIndexing"], &[]),
    ("binding/ranges", 0, &["RuntimeDescriptorArray", "SampledImageArrayDynamicIndexing"], &["NonUniform"]),
    ("geometry/vertex_limit", 4, &["OutputVertices 1\n", "PointSize"], &["Position"]),
    ("options/vertices", 5, &["PointSize"], &[]),
    ("options/workarounds", 0, &["OpControlBarrier"], &["RelaxedPrecision"]),
    ("options/workarounds", 5, &["RelaxedPrecision"], &[]),
    ("tessellation/phases", 4, &["OpControlBarrier", "OutputVertices 4", "Patch"], &[]),
];

#[test]
fn modules_carry_their_promises() {
    for (name, index, present, absent) in MARKS {
        let Some((_, case)) = CASES.iter().find(|(path, _)| *path == format!("corpus/{name}.case"))
        else {
            assert!(super::is_filtered(), "there is no case {name}");
            continue;
        };
        let listing = &case.listings[*index];
        let translation = dxspv::translate(&listing.container, &listing.options).unwrap();
        let text = spirv_text(translation.words()).unwrap();
        let missing = present.iter().filter(|word| !text.contains(*word));
        let wrong: Vec<_> = missing.chain(absent.iter().filter(|it| text.contains(*it))).collect();
        assert!(wrong.is_empty(), "{name}, listing {index}: {wrong:?}");
    }
}

/// A host that binds a multisampled image there must learn that it has to resolve it first.
#[test]
fn reflection_tells_the_sample_count_that_an_image_must_have() {
    let image = |shape: &str| {
        let listing = format!(
            "ps_5_0\ndcl_resource_{shape} (float) t0\ndcl_output o0.xyzw\nresinfo o0, l(0), t0"
        );
        let reflection =
            dxspv::reflect(&dxspv::assemble(&listing).unwrap(), &Options::new()).unwrap();
        let binding = &reflection.bindings()[0];
        (binding.image().unwrap().is_multisampled(), binding.is_demoted())
    };
    assert_eq!(image("texture2d"), (false, false));
    assert_eq!(image("texture2dms(1)"), (false, true));
    assert_eq!(image("texture2dms(4)"), (true, false));
}
