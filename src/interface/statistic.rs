//! What the HLSL compiler counted in a shader.

use crate::names::named_enum;

// Each number is the place of a word in the `STAT` chunk. The words between repeat declarations.
named_enum! {
    /// One of the counts that `D3DReflect` gives, most of them in `D3D11_SHADER_DESC`.
    Statistic "statistic" as Display {
        0 Instructions "instructions",
        1 TempRegisters "temp_registers",
        2 Definitions "definitions",
        3 Declarations "declarations",
        4 FloatInstructions "float_instructions",
        5 IntInstructions "int_instructions",
        6 UintInstructions "uint_instructions",
        7 StaticFlowControl "static_flow_control",
        8 DynamicFlowControl "dynamic_flow_control",
        9 MacroInstructions "macro_instructions",
        10 TempArrays "temp_arrays",
        11 ArrayInstructions "array_instructions",
        12 CutInstructions "cut_instructions",
        13 EmitInstructions "emit_instructions",
        14 TextureNormalInstructions "texture_normal_instructions",
        15 TextureLoadInstructions "texture_load_instructions",
        16 TextureCompareInstructions "texture_compare_instructions",
        17 TextureBiasInstructions "texture_bias_instructions",
        18 TextureGradientInstructions "texture_gradient_instructions",
        19 MovInstructions "mov_instructions",
        20 MovcInstructions "movc_instructions",
        21 ConversionInstructions "conversion_instructions",
        34 BarrierInstructions "barrier_instructions",
        35 InterlockedInstructions "interlocked_instructions",
        36 TextureStoreInstructions "texture_store_instructions",
    }
}
