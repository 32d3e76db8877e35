//! Each limit of `docs/limits.md` on a shader: what reaches it is taken, and one more is refused.

use dxspv::unstable::{validate, write_container};
use dxspv::{Error, ErrorKind, Options, Target, Translation};

use crate::module::{compute, try_translate};

type Outcome = Result<Translation, Error>;

const HULL: &str = "hs_5_0; hs_decls; dcl_input_control_point_count 1
    dcl_output_control_point_count 1; dcl_tessellator_domain domain_tri";
const GEOMETRY: &str = "gs_5_0; dcl_inputprimitive point; dcl_outputtopology pointlist";
const NOP: u32 = 0x0100_003a;

fn listing(text: String) -> Outcome {
    try_translate(&text, &Options::new())
}

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + ";").collect()
}

/// The code chunk of a pixel shader.
fn code(words: &[u32]) -> Vec<u8> {
    [0x50, words.len() as u32 + 2].iter().chain(words).flat_map(|word| word.to_le_bytes()).collect()
}

fn container(chunks: &[([u8; 4], &[u8])]) -> Outcome {
    dxspv::translate(&write_container(chunks), &Options::new())
}

fn refusal(outcome: Outcome, words: &str) -> Error {
    let error = outcome.map(drop).expect_err(words);
    assert!(error.kind() == ErrorKind::LimitExceeded && error.message().contains(words), "{error}");
    error
}

/// Returns the translation at the limit.
fn holds(limit: usize, words: &str, translate: impl Fn(usize) -> Outcome) -> Translation {
    refusal(translate(limit + 1), words);
    translate(limit).unwrap_or_else(|error| panic!("{words}: {error}"))
}

#[test]
fn sizes_of_a_container() {
    let empty = code(&[]);
    holds(64 << 20, "container's size", |bytes| {
        container(&[(*b"SHEX", &empty), (*b"PRIV", &vec![0; bytes - 64])])
    });
    holds(256, "chunks", |count| container(&vec![(*b"SHEX", &empty[..]); count]));
    holds(8 << 20, "length in words", |words| {
        let mut comment = vec![0; words - 2];
        comment[..2].copy_from_slice(&[53, words as u32 - 2]);
        container(&[(*b"SHEX", &code(&comment))])
    });
    holds(1 << 19, "instructions", |count| container(&[(*b"SHEX", &code(&vec![NOP; count]))]));
}

#[test]
fn sizes_of_a_signature() {
    let signature = |elements: usize, name_bytes: usize| {
        let row = [8 + 24 * elements as u32, 0, 0, 3, 0, 1];
        let words = [elements as u32, 8].into_iter().chain(row.repeat(elements));
        let bytes = words.flat_map(u32::to_le_bytes).chain(vec![b'A'; name_bytes]).chain([0]);
        container(&[(*b"ISGN", &bytes.collect::<Vec<_>>()), (*b"SHEX", &code(&[]))])
    };
    holds(1024, "signature elements", |count| signature(count, 1));
    holds(1023, "semantic name", |bytes| signature(1, bytes));
}

/// Limits whose modules are small enough to validate.
fn at_small_limits() -> Vec<Translation> {
    let in_compute = |limit, words, body: fn(usize) -> String| {
        holds(limit, words, |count| listing(compute(&body(count))))
    };
    let in_listing =
        |limit, words, text: fn(usize) -> String| holds(limit, words, |count| listing(text(count)));
    vec![
        in_compute(4096, "temp", |n| format!("store_raw u0.x, l(0), r{}.x", n - 1)),
        in_compute(4096, "array's number", |n| {
            each(n, |at| format!("dcl_indexableTemp x{at}[{}], 4; mov x{at}[0].x, l(1)", at + 1))
        }),
        in_compute(65536, "array's size", |n| {
            format!("dcl_indexableTemp x0[{n}], 4; mov x0[cb0[0].x + 0].x, l(1)")
        }),
        in_compute(8192, "register number", |n| {
            format!("dcl_tgsm_raw g{0}, 4; store_raw g{0}.x, l(0), l(1)", n - 1)
        }),
        in_compute(1 << 20, "all g#", |n| {
            format!("dcl_tgsm_raw g0, 8; dcl_tgsm_raw g1, {}", n - 8)
        }),
        in_compute(1 << 18, "stride", |n| {
            format!("dcl_uav_structured u1, {}; store_structured u1.x, cb0[0].x, l(0), l(1)", 4 * n)
        }),
        in_compute(255, "nests", |n| "if_nz cb0[0].x;".repeat(n) + &"endif;".repeat(n)),
        in_compute(255, "depth of calls", |n| {
            let chain = each(n - 1, |at| format!("label l{}; call l{at}; ret", at + 1));
            format!("call l{}; ret; {chain} label l0", n - 1)
        }),
        // The innermost is called first, so no one walk is deep.
        in_compute(255, "depth of calls", |n| {
            let chain = each(n - 1, |at| format!("label l{}; call l{at}; ret", at + 1));
            format!("{} ret; {chain} label l0", each(n, |at| format!("call l{at}")))
        }),
        in_compute(65536, "label", |n| format!("call l{0}; ret; label l{0}", n - 1)),
        in_compute(65536, "register", |n| format!("dcl_resource_raw t{}", n - 1)),
        in_compute(8192, "resources", |n| each(n - 2, |at| format!("dcl_resource_raw t{at}"))),
        in_compute(4096, "vectors", |n| {
            let vectors = vec!["{ 1, 2, 3, 4 }"; n].join(",");
            format!(
                "dcl_immediateConstantBuffer {{ {vectors} }}; store_raw u0.x, l(0), icb[cb0[0].x + 0].x"
            )
        }),
        in_compute(16383, "cases", |n| {
            format!("switch cb0[0].x; {} break; endswitch", each(n, |at| format!("case l({at})")))
        }),
        in_compute(253, "slot count", |n| {
            format!("dcl_function_table ft0 = {{}}; dcl_interface fp0[{n}][0] = {{ft0}}")
        }),
        in_compute(64, "kinds of resource", |n| {
            each(n, |at| {
                format!(
                    "ld_structured_indexable(structured_buffer, stride={})(uint,uint,uint,uint) \
                     r0.x, l(0), l(0), t[cb0[0].x + 0].xxxx; store_raw u0.x, l(0), r0.x",
                    4 * at + 4
                )
            })
        }),
        in_listing(1024, "threads", |n| format!("cs_5_0; dcl_thread_group {n}, 1, 1")),
        in_listing(32, "register number", |n| format!("vs_5_0; dcl_output o{}.x", n - 1)),
        in_listing(32, "register number", |n| format!("vs_5_0; mov o0.x, v{}.x", n - 1)),
        in_listing(8, "clip and cull", |n| {
            format!("vs_5_0; {}", each(n, |at| format!("dcl_output_siv o{at}.x, clip_distance")))
        }),
        in_listing(1024, "vertices", |n| format!("{GEOMETRY}; dcl_maxout {n}")),
        in_listing(32, "count", |n| format!("{GEOMETRY}; dcl_maxout 1; dcl_gsinstances {n}")),
        in_listing(4, "stream", |n| format!("{GEOMETRY}; dcl_maxout 1; emit_stream m{}", n - 1)),
        in_listing(32, "count", |n| format!("{HULL}; dcl_input_control_point_count {n}")),
        in_listing(32, "count", |n| format!("{HULL}; dcl_output_control_point_count {n}")),
        in_listing(256, "phases", |n| format!("{HULL}; {}", "hs_fork_phase;".repeat(n))),
        in_listing(128, "count", |n| {
            format!("{HULL}; hs_fork_phase; dcl_hs_fork_phase_instance_count {n}")
        }),
    ]
}

#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn counts_in_a_program() {
    for translation in at_small_limits() {
        validate(translation.words(), Target::Vulkan1_3)
            .expect("spirv-val runs")
            .expect("it is valid");
    }
}

#[test]
fn tables_of_an_interface() {
    holds(16383, "tables", |count| {
        let tables = vec!["ft0"; count].join(", ");
        listing(compute(&format!(
            "dcl_function_body fb0; dcl_function_table ft0 = {{fb0}}
             dcl_interface fp0[1][1] = {{{tables}}}; fcall fp0[0][0]; ret; label fb0"
        )))
    });
}

#[test]
fn indices_within_indices() {
    // `mov r0.x, x0[x0[… x0[0].x …].x].x`, which no listing can hold past the limit.
    holds(4, "nesting of indices", |depth| {
        let (relative, plain) = (0x0420_300a, 0x0020_300a);
        let mut words = vec![0x0400_0069, 0, 1, 4, 0, 0x0010_0012, 0];
        words.extend([relative, 0].repeat(depth));
        words.extend([plain, 0, 0]);
        words[4] = (words.len() as u32 - 4) << 24 | 54;
        container(&[(*b"SHEX", &code(&words))])
    });
}

#[test]
fn texture_and_sampler_pairs() {
    holds(8192, "pairs", |count| {
        let declarations = each(91, |at| {
            format!(
                "dcl_sampler s{at}, mode_default; dcl_resource_texture2d (float,float,float,float) t{at}"
            )
        });
        let samples =
            each(count, |at| format!("sample r0.xy, r0.xyxx, t{}.xyzw, s{}", at / 91, at % 91));
        let text = format!("ps_5_0; dcl_output o0.x; {declarations} {samples} mov o0.x, r0.x");
        try_translate(&text, &Options::new().with_combined_samplers(true))
    });
}

#[test]
fn growth_by_inlining() {
    // 1,023 calls of 1,023 instructions, and the main program's own.
    holds(1 << 20, "inlined", |count| {
        let (calls, body) = ("call l0;".repeat(1023), "nop;".repeat(1023));
        listing(format!("ps_5_0; {calls} {} label l0; {body}", "nop;".repeat(count - 1023 * 1024)))
    });
    let doubling = each(60, |at| format!("label l{}; call l{at}; call l{at}; ret", at + 1));
    refusal(listing(format!("ps_5_0; call l60; ret; {doubling} label l0")), "inlined");
    let instances = "hs_fork_phase; dcl_hs_fork_phase_instance_count 128;";
    refusal(listing(format!("{HULL}; {instances} {}", "nop;".repeat(8192))), "inlined");
}

#[test]
fn variables_of_a_module() {
    // Each derivative in a subroutine that is called divergently takes a variable, as does v0.
    holds(65_000, "variables", |count| {
        let derivatives = "deriv_rtx r0.x, v0.x;".repeat(count - 2);
        listing(format!(
            "ps_5_0; dcl_input_ps linear v0.x; if_nz v0.x; call l0; endif; ret; label l0; {derivatives}"
        ))
    });
}

/// The most of `count` repeats that fit a module. The refusal names the one that doesn't.
fn longest_module(count: usize, words: &str, repeated: impl Fn(usize) -> Outcome) -> Translation {
    let index = refusal(repeated(count), words).instruction().unwrap().0;
    // Fewer than 40 statements come before the repeats, and the function's end takes room too.
    repeated(index - 40).unwrap()
}

#[test]
fn ids_of_a_module() {
    let module = longest_module(400_000, "id bound", |count| {
        // `mad o0.xyzw, o0.xyzw, l(…), l(…)` with eight new literals.
        let mad = |at: u32| {
            let literal = |first: u32| [0x4002, first, first + 1, first + 2, first + 3];
            let registers = [0x0f00_0032, 0x0010_20f2, 0, 0x0010_2e46, 0];
            [registers, literal(8 * at), literal(8 * at + 4)]
        };
        let words: Vec<u32> = (0..count as u32).flat_map(mad).flatten().collect();
        container(&[(*b"SHEX", &code(&words))])
    });
    assert!((4_193_800..=4_194_303).contains(&module.words()[3]), "{}", module.words()[3]);
}

#[test]
fn words_of_a_module() {
    let outputs = each(32, |at| format!("dcl_output o{at}.xyzw"));
    let module = longest_module(200_000, "code in words", |count| {
        listing(format!("{GEOMETRY}; dcl_maxout 4; {outputs} {}", "emit;".repeat(count)))
    });
    assert!(module.words().len().abs_diff(16 << 20) < 5000, "{}", module.words().len());
}

/// Every construct would merge every temp, which must not cost depth times temps.
#[test]
fn long_deep_programs_with_all_temps_take_proportional_memory() {
    let writes = each(4096, |at| format!("iadd r{at}.x, r{at}.x, cb0[0].y"));
    let stores = each(4096, |at| format!("store_raw u0.x, l(0), r{at}.x"));
    for (open, close) in [("if_nz cb0[0].x;", "endif;"), ("loop; breakc_nz cb0[0].x;", "endloop;")]
    {
        let nest = format!("{}{writes}{}", open.repeat(64), close.repeat(64));
        let text = compute(&(nest.repeat(48) + &stores)).replace(';', "\n");
        assert!(text.lines().count() > 200_000);
        let dxbc = dxspv::assemble(text).unwrap();
        let translate = || drop(dxspv::translate(&dxbc, &Options::new()).unwrap());
        let peak = allocation_counter::measure(translate).bytes_max;
        assert!(peak < 20 * dxbc.len() as u64, "{peak} bytes for {}", dxbc.len());
    }
}
