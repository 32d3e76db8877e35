//! The opcode table. Decoder, encoder, printer, assembler and analysis all read these rows.

use super::DataType::{Bits, Double, Float, Int, Uint};
use super::Reads::{Axes, Coordinates, CoordinatesAndMip, First, PerComponent};
use super::Role::{Destination, Source};
use super::opcode_flags::*;
use super::{Group, OpcodeInfo, Role};
use crate::interface::Stage;

const DF: Role = Destination(Float);
const DI: Role = Destination(Int);
const DU: Role = Destination(Uint);
const DB: Role = Destination(Bits);
const DD: Role = Destination(Double);
const F: Role = Source(Float, PerComponent);
const I: Role = Source(Int, PerComponent);
const U: Role = Source(Uint, PerComponent);
const B: Role = Source(Bits, PerComponent);
const D: Role = Source(Double, PerComponent);
const F1: Role = Source(Float, First(1));
const F2: Role = Source(Float, First(2));
const F3: Role = Source(Float, First(3));
const F4: Role = Source(Float, First(4));
const I1: Role = Source(Int, First(1));
const I2: Role = Source(Int, First(2));
const U1: Role = Source(Uint, First(1));
const U2: Role = Source(Uint, First(2));
const B1: Role = Source(Bits, First(1));
const B4: Role = Source(Bits, First(4));
const D4: Role = Source(Double, First(4));
const UV: Role = Source(Float, Coordinates);
const GRAD: Role = Source(Float, Axes);
const TEXEL: Role = Source(Int, Coordinates);
const TEXEL_MIP: Role = Source(Int, CoordinatesAndMip);
const RES: Role = Role::Resource;
const MEM: Role = Role::Memory;
const SMP: Role = Role::Sampler;
const NAME: Role = Role::Name;

const ANY: u8 = 0x3f;
const PS: u8 = 1 << Stage::Pixel as u8;
const GS: u8 = 1 << Stage::Geometry as u8;
const HS: u8 = 1 << Stage::Hull as u8;
const DS: u8 = 1 << Stage::Domain as u8;
const CS: u8 = 1 << Stage::Compute as u8;

macro_rules! opcodes {
    ($($number:literal $name:ident $mnemonic:literal $group:ident $since:literal $($stage:ident)|+
       [$($role:ident)*] $($flag:ident)*;)*) => {
        /// The operation of an instruction or declaration. Its value is its number in the bytecode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $mnemonic, "`")] $name = $number,)*
        }

        /// Indexed by opcode number.
        static ROWS: [OpcodeInfo; 256] = {
            let mut rows = [OpcodeInfo::new(Opcode::Nop, "", Group::Inert, &[], 0, 0, 0); 256];
            $(rows[$number] = OpcodeInfo::new(
                Opcode::$name, $mnemonic, Group::$group, &[$($role),*], $since, $($stage)|+, 0 $(| $flag)*,
            );)*
            rows
        };

        impl Opcode {
            /// Every opcode, by number.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            #[inline]
            pub(crate) fn from_number(number: u32) -> Option<Self> {
                static BY_NUMBER: [Option<Opcode>; 256] = {
                    let mut opcodes = [None; 256];
                    $(opcodes[$number] = Some(Opcode::$name);)*
                    opcodes
                };
                *BY_NUMBER.get(number as usize)?
            }

            /// [`Self::from_number`] with the count of operands, if they follow the token at once.
            #[inline(always)]
            pub(super) fn unprefixed(number: u32) -> Option<(Self, u8)> {
                static BY_NUMBER: [Option<(Opcode, u8)>; 256] = {
                    let mut opcodes = [None; 256];
                    $(if ROWS[$number].flags & PREFIXED == 0 {
                        opcodes[$number] = Some((Opcode::$name, ROWS[$number].operand_count));
                    })*
                    opcodes
                };
                *BY_NUMBER.get(number as usize)?
            }

            #[inline]
            pub(crate) const fn info(self) -> &'static OpcodeInfo {
                &ROWS[self as usize]
            }
        }
    };
}

// Number, name, mnemonic, group, first shader model, stages, operands, flags.
opcodes! {
      0 Add            "add"              Float       0x40 ANY [DF F F] SATURATES;
      1 And            "and"              Integer     0x40 ANY [DU U U];
      2 Break          "break"            Flow        0x40 ANY [];
      3 BreakC         "breakc"           Flow        0x40 ANY [U1] TESTS;
      4 Call           "call"             Call        0x40 ANY [NAME];
      5 CallC          "callc"            Call        0x40 ANY [U1 NAME] TESTS;
      6 Case           "case"             Flow        0x40 ANY [I1];
      7 Continue       "continue"         Flow        0x40 ANY [];
      8 ContinueC      "continuec"        Flow        0x40 ANY [U1] TESTS;
      9 Cut            "cut"              Emit        0x40 GS  [];
     10 Default        "default"          Flow        0x40 ANY [];
     11 DerivRtx       "deriv_rtx"        Derivative  0x40 PS  [DF F] SATURATES DIFFERENTIATES;
     12 DerivRty       "deriv_rty"        Derivative  0x40 PS  [DF F] SATURATES DIFFERENTIATES;
     13 Discard        "discard"          Discard     0x40 PS  [U1] TESTS;
     14 Div            "div"              Float       0x40 ANY [DF F F] SATURATES;
     15 Dp2            "dp2"              Float       0x40 ANY [DF F2 F2] SATURATES;
     16 Dp3            "dp3"              Float       0x40 ANY [DF F3 F3] SATURATES;
     17 Dp4            "dp4"              Float       0x40 ANY [DF F4 F4] SATURATES;
     18 Else           "else"             Flow        0x40 ANY [];
     19 Emit           "emit"             Emit        0x40 GS  [];
     20 EmitThenCut    "emit_then_cut"    Emit        0x40 GS  [];
     21 EndIf          "endif"            Flow        0x40 ANY [];
     22 EndLoop        "endloop"          Flow        0x40 ANY [];
     23 EndSwitch      "endswitch"        Flow        0x40 ANY [];
     24 Eq             "eq"               Float       0x40 ANY [DU F F];
     25 Exp            "exp"              Float       0x40 ANY [DF F] SATURATES;
     26 Frc            "frc"              Float       0x40 ANY [DF F] SATURATES;
     27 FtoI           "ftoi"             Convert     0x40 ANY [DI F];
     28 FtoU           "ftou"             Convert     0x40 ANY [DU F];
     29 Ge             "ge"               Float       0x40 ANY [DU F F];
     30 IAdd           "iadd"             Integer     0x40 ANY [DI I I];
     31 If             "if"               Flow        0x40 ANY [U1] TESTS;
     32 IEq            "ieq"              Integer     0x40 ANY [DU I I];
     33 IGe            "ige"              Integer     0x40 ANY [DU I I];
     34 ILt            "ilt"              Integer     0x40 ANY [DU I I];
     35 IMad           "imad"             Integer     0x40 ANY [DI I I I];
     36 IMax           "imax"             Integer     0x40 ANY [DI I I];
     37 IMin           "imin"             Integer     0x40 ANY [DI I I];
     38 IMul           "imul"             Integer     0x40 ANY [DI DI I I];
     39 INe            "ine"              Integer     0x40 ANY [DU I I];
     40 INeg           "ineg"             Integer     0x40 ANY [DI I];
     41 IShl           "ishl"             Integer     0x40 ANY [DI I I];
     42 IShr           "ishr"             Integer     0x40 ANY [DI I I];
     43 ItoF           "itof"             Convert     0x40 ANY [DF I];
     44 Label          "label"            Section     0x40 ANY [NAME];
     45 Ld             "ld"               Load        0x40 ANY [DB TEXEL_MIP RES];
     46 LdMs           "ldms"             Load        0x40 ANY [DB TEXEL RES I1];
     47 Log            "log"              Float       0x40 ANY [DF F] SATURATES;
     48 Loop           "loop"             Flow        0x40 ANY [];
     49 Lt             "lt"               Float       0x40 ANY [DU F F];
     50 Mad            "mad"              Float       0x40 ANY [DF F F F] SATURATES;
     51 Min            "min"              Float       0x40 ANY [DF F F] SATURATES;
     52 Max            "max"              Float       0x40 ANY [DF F F] SATURATES;
     53 CustomData     "customdata"       Declaration 0x40 ANY [] PREFIXED;
     54 Mov            "mov"              Move        0x40 ANY [DB B] SATURATES;
     55 MovC           "movc"             Move        0x40 ANY [DB U B B] SATURATES;
     56 Mul            "mul"              Float       0x40 ANY [DF F F] SATURATES;
     57 Ne             "ne"               Float       0x40 ANY [DU F F];
     58 Nop            "nop"              Inert       0x40 ANY [];
     59 Not            "not"              Integer     0x40 ANY [DU U];
     60 Or             "or"               Integer     0x40 ANY [DU U U];
     61 ResInfo        "resinfo"          Query       0x40 ANY [DB U1 RES] SATURATES;
     62 Ret            "ret"              Flow        0x40 ANY [];
     63 RetC           "retc"             Flow        0x40 ANY [U1] TESTS;
     64 RoundNe        "round_ne"         Float       0x40 ANY [DF F] SATURATES;
     65 RoundNi        "round_ni"         Float       0x40 ANY [DF F] SATURATES;
     66 RoundPi        "round_pi"         Float       0x40 ANY [DF F] SATURATES;
     67 RoundZ         "round_z"          Float       0x40 ANY [DF F] SATURATES;
     68 Rsq            "rsq"              Float       0x40 ANY [DF F] SATURATES;
     69 Sample         "sample"           Sample      0x40 PS  [DB UV RES SMP] SATURATES DIFFERENTIATES;
     70 SampleC        "sample_c"         Sample      0x40 PS  [DF UV RES SMP F1] SATURATES DIFFERENTIATES COMPARES;
     71 SampleCLz      "sample_c_lz"      Sample      0x40 ANY [DF UV RES SMP F1] SATURATES COMPARES;
     72 SampleL        "sample_l"         Sample      0x40 ANY [DB UV RES SMP F1] SATURATES;
     73 SampleD        "sample_d"         Sample      0x40 ANY [DB UV RES SMP GRAD GRAD] SATURATES;
     74 SampleB        "sample_b"         Sample      0x40 PS  [DB UV RES SMP F1] SATURATES DIFFERENTIATES;
     75 Sqrt           "sqrt"             Float       0x40 ANY [DF F] SATURATES;
     76 Switch         "switch"           Flow        0x40 ANY [I1];
     77 SinCos         "sincos"           Float       0x40 ANY [DF DF F] SATURATES;
     78 UDiv           "udiv"             Integer     0x40 ANY [DU DU U U];
     79 ULt            "ult"              Integer     0x40 ANY [DU U U];
     80 UGe            "uge"              Integer     0x40 ANY [DU U U];
     81 UMul           "umul"             Integer     0x40 ANY [DU DU U U];
     82 UMad           "umad"             Integer     0x40 ANY [DU U U U];
     83 UMax           "umax"             Integer     0x40 ANY [DU U U];
     84 UMin           "umin"             Integer     0x40 ANY [DU U U];
     85 UShr           "ushr"             Integer     0x40 ANY [DU U U];
     86 UtoF           "utof"             Convert     0x40 ANY [DF U];
     87 Xor            "xor"              Integer     0x40 ANY [DU U U];
     88 DclResource    "dcl_resource"     Declaration 0x40 ANY [NAME];
     89 DclConstantBuffer "dcl_constantbuffer" Declaration 0x40 ANY [NAME];
     90 DclSampler     "dcl_sampler"      Declaration 0x40 ANY [NAME];
     91 DclIndexRange  "dcl_indexrange"   Declaration 0x40 ANY [NAME];
     92 DclOutputTopology "dcl_outputtopology" Declaration 0x40 GS  [];
     93 DclInputPrimitive "dcl_inputprimitive" Declaration 0x40 GS  [];
     94 DclMaxOut      "dcl_maxout"       Declaration 0x40 GS  [];
     95 DclInput       "dcl_input"        Declaration 0x40 ANY [NAME];
     96 DclInputSgv    "dcl_input_sgv"    Declaration 0x40 ANY [NAME];
     97 DclInputSiv    "dcl_input_siv"    Declaration 0x40 ANY [NAME];
     98 DclInputPs     "dcl_input_ps"     Declaration 0x40 PS  [NAME];
     99 DclInputPsSgv  "dcl_input_ps_sgv" Declaration 0x40 PS  [NAME];
    100 DclInputPsSiv  "dcl_input_ps_siv" Declaration 0x40 PS  [NAME];
    101 DclOutput      "dcl_output"       Declaration 0x40 ANY [NAME];
    102 DclOutputSgv   "dcl_output_sgv"   Declaration 0x40 ANY [NAME];
    103 DclOutputSiv   "dcl_output_siv"   Declaration 0x40 ANY [NAME];
    104 DclTemps       "dcl_temps"        Declaration 0x40 ANY [];
    105 DclIndexableTemp "dcl_indexableTemp" Declaration 0x40 ANY [];
    106 DclGlobalFlags "dcl_globalFlags"  Declaration 0x40 ANY [];
    108 Lod            "lod"              Query       0x41 PS  [DF GRAD RES SMP] SATURATES DIFFERENTIATES;
    109 Gather4        "gather4"          Gather      0x41 ANY [DB UV RES SMP] SATURATES;
    110 SamplePos      "samplepos"        Query       0x41 ANY [DF RES U1] SATURATES;
    111 SampleInfo     "sampleinfo"       Query       0x41 ANY [DB RES] SATURATES;
    113 HsDecls        "hs_decls"         Section     0x50 HS  [];
    114 HsControlPointPhase "hs_control_point_phase" Section     0x50 HS  [];
    115 HsForkPhase    "hs_fork_phase"    Section     0x50 HS  [];
    116 HsJoinPhase    "hs_join_phase"    Section     0x50 HS  [];
    117 EmitStream     "emit_stream"      Emit        0x50 GS  [NAME];
    118 CutStream      "cut_stream"       Emit        0x50 GS  [NAME];
    119 EmitThenCutStream "emit_then_cut_stream" Emit        0x50 GS  [NAME];
    120 FCall          "fcall"            Call        0x50 ANY [NAME] LONG PREFIXED;
    121 BufInfo        "bufinfo"          Query       0x50 ANY [DU RES];
    122 DerivRtxCoarse "deriv_rtx_coarse" Derivative  0x50 PS  [DF F] SATURATES DIFFERENTIATES;
    123 DerivRtxFine   "deriv_rtx_fine"   Derivative  0x50 PS  [DF F] SATURATES DIFFERENTIATES;
    124 DerivRtyCoarse "deriv_rty_coarse" Derivative  0x50 PS  [DF F] SATURATES DIFFERENTIATES;
    125 DerivRtyFine   "deriv_rty_fine"   Derivative  0x50 PS  [DF F] SATURATES DIFFERENTIATES;
    126 Gather4C       "gather4_c"        Gather      0x50 ANY [DF UV RES SMP F1] SATURATES COMPARES;
    127 Gather4Po      "gather4_po"       Gather      0x50 ANY [DB UV I2 RES SMP] SATURATES;
    128 Gather4PoC     "gather4_po_c"     Gather      0x50 ANY [DF UV I2 RES SMP F1] SATURATES COMPARES;
    129 Rcp            "rcp"              Float       0x50 ANY [DF F] SATURATES;
    130 F32toF16       "f32tof16"         Convert     0x50 ANY [DU F];
    131 F16toF32       "f16tof32"         Convert     0x50 ANY [DF U];
    132 UAddC          "uaddc"            Integer     0x50 ANY [DU DU U U];
    133 USubB          "usubb"            Integer     0x50 ANY [DU DU U U];
    134 CountBits      "countbits"        Integer     0x50 ANY [DU U];
    135 FirstBitHi     "firstbit_hi"      Integer     0x50 ANY [DU U];
    136 FirstBitLo     "firstbit_lo"      Integer     0x50 ANY [DU U];
    137 FirstBitShi    "firstbit_shi"     Integer     0x50 ANY [DU I];
    138 UBfe           "ubfe"             Integer     0x50 ANY [DU U U U];
    139 IBfe           "ibfe"             Integer     0x50 ANY [DI I I I];
    140 Bfi            "bfi"              Integer     0x50 ANY [DU U U U U];
    141 BfRev          "bfrev"            Integer     0x50 ANY [DU U];
    142 SwapC          "swapc"            Move        0x50 ANY [DB DB U B B];
    143 DclStream      "dcl_stream"       Declaration 0x50 GS  [NAME];
    144 DclFunctionBody "dcl_function_body" Declaration 0x50 ANY [] LONG;
    145 DclFunctionTable "dcl_function_table" Declaration 0x50 ANY [] LONG;
    146 DclInterface   "dcl_interface"    Declaration 0x50 ANY [] LONG;
    147 DclInputControlPointCount "dcl_input_control_point_count" Declaration 0x50 HS|DS [];
    148 DclOutputControlPointCount "dcl_output_control_point_count" Declaration 0x50 HS  [];
    149 DclTessDomain  "dcl_tessellator_domain" Declaration 0x50 HS|DS [];
    150 DclTessPartitioning "dcl_tessellator_partitioning" Declaration 0x50 HS  [];
    151 DclTessOutputPrimitive "dcl_tessellator_output_primitive" Declaration 0x50 HS  [];
    152 DclHsMaxTessFactor "dcl_hs_max_tessfactor" Declaration 0x50 HS  [];
    153 DclHsForkPhaseInstanceCount "dcl_hs_fork_phase_instance_count" Declaration 0x50 HS  [];
    154 DclHsJoinPhaseInstanceCount "dcl_hs_join_phase_instance_count" Declaration 0x50 HS  [];
    155 DclThreadGroup "dcl_thread_group" Declaration 0x40 CS  [];
    156 DclUavTyped    "dcl_uav_typed"    Declaration 0x50 ANY [NAME];
    157 DclUavRaw      "dcl_uav_raw"      Declaration 0x40 ANY [NAME];
    158 DclUavStructured "dcl_uav_structured" Declaration 0x40 ANY [NAME];
    159 DclTgsmRaw     "dcl_tgsm_raw"     Declaration 0x50 CS  [NAME];
    160 DclTgsmStructured "dcl_tgsm_structured" Declaration 0x40 CS  [NAME];
    161 DclResourceRaw "dcl_resource_raw" Declaration 0x40 ANY [NAME];
    162 DclResourceStructured "dcl_resource_structured" Declaration 0x40 ANY [NAME];
    163 LdUavTyped     "ld_uav_typed"     Load        0x50 ANY [DB TEXEL RES];
    164 StoreUavTyped  "store_uav_typed"  Store       0x50 ANY [MEM TEXEL B4];
    165 LdRaw          "ld_raw"           LoadWords   0x40 ANY [DB U1 RES];
    166 StoreRaw       "store_raw"        Store       0x40 ANY [MEM U1 B];
    167 LdStructured   "ld_structured"    LoadWords   0x40 ANY [DB U1 U1 RES];
    168 StoreStructured "store_structured" Store       0x40 ANY [MEM U1 U1 B];
    169 AtomicAnd      "atomic_and"       Atomic      0x50 ANY [MEM TEXEL U1];
    170 AtomicOr       "atomic_or"        Atomic      0x50 ANY [MEM TEXEL U1];
    171 AtomicXor      "atomic_xor"       Atomic      0x50 ANY [MEM TEXEL U1];
    172 AtomicCmpStore "atomic_cmp_store" Atomic      0x50 ANY [MEM TEXEL U1 U1];
    173 AtomicIAdd     "atomic_iadd"      Atomic      0x50 ANY [MEM TEXEL I1];
    174 AtomicIMax     "atomic_imax"      Atomic      0x50 ANY [MEM TEXEL I1];
    175 AtomicIMin     "atomic_imin"      Atomic      0x50 ANY [MEM TEXEL I1];
    176 AtomicUMax     "atomic_umax"      Atomic      0x50 ANY [MEM TEXEL U1];
    177 AtomicUMin     "atomic_umin"      Atomic      0x50 ANY [MEM TEXEL U1];
    178 ImmAtomicAlloc "imm_atomic_alloc" Counter     0x50 ANY [DU MEM];
    179 ImmAtomicConsume "imm_atomic_consume" Counter     0x50 ANY [DU MEM];
    180 ImmAtomicIAdd  "imm_atomic_iadd"  Atomic      0x50 ANY [DI MEM TEXEL I1];
    181 ImmAtomicAnd   "imm_atomic_and"   Atomic      0x50 ANY [DU MEM TEXEL U1];
    182 ImmAtomicOr    "imm_atomic_or"    Atomic      0x50 ANY [DU MEM TEXEL U1];
    183 ImmAtomicXor   "imm_atomic_xor"   Atomic      0x50 ANY [DU MEM TEXEL U1];
    184 ImmAtomicExch  "imm_atomic_exch"  Atomic      0x50 ANY [DB MEM TEXEL B1];
    185 ImmAtomicCmpExch "imm_atomic_cmp_exch" Atomic      0x50 ANY [DU MEM TEXEL U1 U1];
    186 ImmAtomicIMax  "imm_atomic_imax"  Atomic      0x50 ANY [DI MEM TEXEL I1];
    187 ImmAtomicIMin  "imm_atomic_imin"  Atomic      0x50 ANY [DI MEM TEXEL I1];
    188 ImmAtomicUMax  "imm_atomic_umax"  Atomic      0x50 ANY [DU MEM TEXEL U1];
    189 ImmAtomicUMin  "imm_atomic_umin"  Atomic      0x50 ANY [DU MEM TEXEL U1];
    190 Sync           "sync"             Barrier     0x40 ANY [];
    191 DAdd           "dadd"             Double      0x50 ANY [DD D D] SATURATES;
    192 DMax           "dmax"             Double      0x50 ANY [DD D D] SATURATES;
    193 DMin           "dmin"             Double      0x50 ANY [DD D D] SATURATES;
    194 DMul           "dmul"             Double      0x50 ANY [DD D D] SATURATES;
    195 DEq            "deq"              Double      0x50 ANY [DU D4 D4];
    196 DGe            "dge"              Double      0x50 ANY [DU D4 D4];
    197 DLt            "dlt"              Double      0x50 ANY [DU D4 D4];
    198 DNe            "dne"              Double      0x50 ANY [DU D4 D4];
    199 DMov           "dmov"             Double      0x50 ANY [DD D] SATURATES;
    200 DMovC          "dmovc"            Double      0x50 ANY [DD U2 D D] SATURATES;
    201 DtoF           "dtof"             Double      0x50 ANY [DF D4] SATURATES;
    202 FtoD           "ftod"             Double      0x50 ANY [DD F2] SATURATES;
    203 EvalSnapped    "eval_snapped"     Interpolate 0x50 PS  [DF F I2] SATURATES;
    204 EvalSampleIndex "eval_sample_index" Interpolate 0x50 PS  [DF F U1] SATURATES;
    205 EvalCentroid   "eval_centroid"    Interpolate 0x50 PS  [DF F] SATURATES;
    206 DclGsInstances "dcl_gsinstances"  Declaration 0x50 GS  [];
    207 Abort          "abort"            Inert       0x40 ANY [];
    208 DebugBreak     "debug_break"      Inert       0x40 ANY [];
    210 DDiv           "ddiv"             Double      0x50 ANY [DD D D] SATURATES;
    211 DFma           "dfma"             Double      0x50 ANY [DD D D D] SATURATES;
    212 DRcp           "drcp"             Double      0x50 ANY [DD D] SATURATES;
    213 Msad           "msad"             Integer     0x50 ANY [DU U U U];
    214 DtoI           "dtoi"             Double      0x50 ANY [DI D4];
    215 DtoU           "dtou"             Double      0x50 ANY [DU D4];
    216 ItoD           "itod"             Double      0x50 ANY [DD I2];
    217 UtoD           "utod"             Double      0x50 ANY [DD U2];
    219 Gather4S       "gather4_s"        Gather      0x50 ANY [DB DU UV RES SMP] SATURATES FEEDBACK;
    220 Gather4CS      "gather4_c_s"      Gather      0x50 ANY [DF DU UV RES SMP F1] SATURATES FEEDBACK COMPARES;
    221 Gather4PoS     "gather4_po_s"     Gather      0x50 ANY [DB DU UV I2 RES SMP] SATURATES FEEDBACK;
    222 Gather4PoCS    "gather4_po_c_s"   Gather      0x50 ANY [DF DU UV I2 RES SMP F1] SATURATES FEEDBACK COMPARES;
    223 LdS            "ld_s"             Load        0x50 ANY [DB DU TEXEL_MIP RES] FEEDBACK;
    224 LdMsS          "ldms_s"           Load        0x50 ANY [DB DU TEXEL RES I1] FEEDBACK;
    225 LdUavTypedS    "ld_uav_typed_s"   Load        0x50 ANY [DB DU TEXEL RES] FEEDBACK;
    226 LdRawS         "ld_raw_s"         LoadWords   0x50 ANY [DB DU U1 RES] FEEDBACK;
    227 LdStructuredS  "ld_structured_s"  LoadWords   0x50 ANY [DB DU U1 U1 RES] FEEDBACK;
    228 SampleLS       "sample_l_s"       Sample      0x50 ANY [DB DU UV RES SMP F1] SATURATES FEEDBACK;
    229 SampleCLzS     "sample_c_lz_s"    Sample      0x50 ANY [DF DU UV RES SMP F1] SATURATES FEEDBACK COMPARES;
    230 SampleClS      "sample_cl_s"      Sample      0x50 PS  [DB DU UV RES SMP F1] SATURATES FEEDBACK CLAMPS DIFFERENTIATES;
    231 SampleBClS     "sample_b_cl_s"    Sample      0x50 PS  [DB DU UV RES SMP F1 F1] SATURATES FEEDBACK CLAMPS DIFFERENTIATES;
    232 SampleDClS     "sample_d_cl_s"    Sample      0x50 ANY [DB DU UV RES SMP GRAD GRAD F1] SATURATES FEEDBACK CLAMPS;
    233 SampleCClS     "sample_c_cl_s"    Sample      0x50 PS  [DF DU UV RES SMP F1 F1] SATURATES FEEDBACK CLAMPS DIFFERENTIATES COMPARES;
    234 CheckAccessFullyMapped "check_access_fully_mapped" Integer     0x50 ANY [DU U1];
}
