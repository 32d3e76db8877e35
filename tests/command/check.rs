//! Regression runs: failures, baselines and reports.

use crate::sandbox::*;

const AGAINST_BASELINE: &str = "check in --no-validate --json --baseline base.txt";

/// Three shaders and a known failure, with their baseline.
fn blessed() -> Sandbox {
    let sandbox = Sandbox::with_shaders(3);
    sandbox.write("in/known.dxbc", untranslatable());
    sandbox.run(0, "check in --no-validate --baseline base.txt --bless --modules before");
    sandbox
}

#[test]
fn failures_are_grouped_by_cause_with_the_smallest_example() {
    let sandbox = Sandbox::with_shaders(1);
    let padded = listing(1).replace("t1.xyzw", "t8.xyzw").replace("ret", "nop\nnop\nret");
    sandbox.write("in/a-large.asm", padded);
    sandbox.write("in/b-small.dxbc", untranslatable());
    sandbox.write("in/empty.dxbc", "");
    sandbox.write("in/0.asm", "the listing beside 0.dxbc is passed over");
    let ended = sandbox.run(1, "check in --no-validate --json");
    ended.counts(&[("shaders", 4), ("failed", 3), ("compared", 0), ("mismatched", 0)]);
    ended.says("2 refused").says("smallest: in/b-small.dxbc").says("smallest: in/empty.dxbc");
}

#[test]
fn an_extracted_folder_holds_nothing_but_its_shaders() {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.run(0, "extract in -o found");
    sandbox.write("found/.dxspv-unfinished-1", &shader(2)[..100]);
    let ended = sandbox.run(0, "check found --no-validate --json");
    assert_eq!(ended.counts(&[("shaders", 2)]).json()["out_of_scope"], serde_json::json!({}));
}

#[test]
fn libraries_and_root_signatures_are_out_of_scope() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("in/function.dxbc", container_of(b"SHEX", &[0x50, 0, 0xf0, 0xff, 2, 0, 0, 0]));
    sandbox.write("in/root.dxbc", container_of(b"RTS0", &[0; 24]));
    let ended = sandbox.run(0, "check in --no-validate --json");
    ended.counts(&[("shaders", 1)]).says("library function (1), root signature (1)");
    sandbox.write("none/notes.txt", "");
    sandbox.run(1, "check none --no-validate").says("no shader");
}

#[test]
fn an_unchanged_corpus_passes_wherever_it_lies() {
    let sandbox = blessed();
    sandbox.run(0, AGAINST_BASELINE).counts(&[("shaders", 4), ("failed", 1), ("broken", 0)]);
    std::fs::rename(sandbox.path("in"), sandbox.path("moved")).unwrap();
    sandbox.run(0, "check ./moved/ --no-validate --baseline base.txt");
}

#[test]
fn a_broken_shader_fails() {
    for name in ["in/1.dxbc", "in/unheard-of.dxbc"] {
        let sandbox = blessed();
        sandbox.write(name, untranslatable());
        let ended = sandbox.run(1, AGAINST_BASELINE);
        ended.says(&format!("broken: {name}")).counts(&[("broken", 1), ("changed", 0)]);
    }
}

#[test]
fn a_changed_shader_fails_with_a_diff_of_what_changed() {
    let sandbox = blessed();
    sandbox
        .write("in/1.dxbc", dxspv::assemble(listing(1).replace("add o0", "add_sat o0")).unwrap());
    let ended = sandbox.run(1, &format!("{AGAINST_BASELINE} --modules before"));
    ended.says("changed: in/1.dxbc").counts(&[("changed", 1), ("broken", 0)]);
    let json = ended.json();
    let diff = json["changes"][0]["diff"].as_str().unwrap();
    assert!(diff.lines().any(|line| line.starts_with('+') && line.contains("OpExtInst %v4float")));
    assert!(!diff.lines().any(|line| line.starts_with('-') && line.contains("OpImage")), "{diff}");
}

#[test]
fn a_missing_shader_fails() {
    let sandbox = blessed();
    sandbox.remove("in/2.dxbc");
    sandbox.run(1, AGAINST_BASELINE).says("missing: 2.dxbc").counts(&[("missing", 1)]);
}

#[test]
fn new_and_fixed_shaders_are_reported_and_pass() {
    let sandbox = blessed();
    sandbox.write("in/known.dxbc", shader(5));
    sandbox.write("in/more.asm", listing(6));
    sandbox.run(0, AGAINST_BASELINE).says("fixed: in/known.dxbc").says("new: in/more.asm");
}

#[test]
#[cfg(unix)]
fn names_stay_text_in_every_report() {
    let sandbox = blessed();
    sandbox.write("in/<script>&\"\x1b.dxbc", untranslatable());
    let semantic = "// Output signature:\n// <script> 0 xyzw 0 NONE float xyzw\n//\n";
    let code = "vs_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0)\nret";
    sandbox.write("in/named.asm", format!("{semantic}{code}"));
    let ended = sandbox.run(1, &format!("{AGAINST_BASELINE} --html r.html --junit r.xml"));
    assert_eq!(ended.json()["changes"][0]["name"], "<script>&\"\\u{1b}.dxbc");
    assert!(!ended.stderr.contains('\x1b'));
    let (html, junit) = (sandbox.text("r.html"), sandbox.text("r.xml"));
    for report in [&html, &junit] {
        assert!(report.contains("&lt;script&gt;&amp;&quot;") && !report.contains("<script>&"));
    }
    assert_eq!([&html, &junit].map(|it| it.matches("<script").count()), [1, 0]);
    assert!(junit.contains(r#"tests="6" failures="1" errors="0" skipped="1""#), "{junit}");
    for part in ["Opcode coverage", "sample <b>3</b>", "// Output signature", "OpImageSample"] {
        assert!(html.contains(part), "no {part}");
    }
    sandbox.run(0, "check in/named.asm --no-validate --names --html r.html");
    let html = sandbox.text("r.html");
    let names = html.lines().filter(|line| line.starts_with("OpName")).collect::<String>();
    assert!(names.contains("script") && html.matches("<script").count() == 1, "{names}");
}

#[test]
fn reduce_keeps_only_what_the_failure_needs() {
    let sandbox = Sandbox::new();
    let noise = "mul r0.xyzw, r0.xyzw, v0.xxxx\n".repeat(20);
    let nested = format!(
        "{noise}loop\nbreakc_z r0.x\nif_nz r0.y\n{noise}else\n\
         sample o0.xyzw, v0.xyxx, t9.xyzw, s0\nendif\nendloop\n{noise}ret"
    );
    sandbox.write("long.asm", listing(0).replace("ret", &nested));
    let first = sandbox.run(1, "check long.asm --no-validate --json --reduce-into short").json();
    let reduced = sandbox.text("short/reduced-1.asm");
    let code: Vec<_> = reduced.lines().filter(|line| !line.starts_with("//")).collect();
    assert!(code.len() <= 8 && !reduced.contains("mul") && !reduced.contains("loop"), "{reduced}");
    let second = sandbox.run(1, "check short --no-validate --json").json();
    assert_eq!(first["groups"][0]["cause"], second["groups"][0]["cause"]);
}

#[test]
#[ignore = "needs spirv-val and Vulkan; run tools/test"]
fn execute_compares_containers_and_the_listings_of_cases() {
    let sandbox = Sandbox::with_shaders(1);
    let case = "dxspv case 1\nshader\n cs_5_0\n dcl_uav_raw u0\n dcl_thread_group 1, 1, 1
 store_raw u0.x, l(0), l(7)\n ret\nu0 = 0\nexpect u0 = 7\n";
    sandbox.write("in/store.case", case);
    let ended = sandbox.run(0, "check in --execute --json");
    ended.counts(&[("shaders", 2), ("failed", 0), ("compared", 2), ("mismatched", 0)]);
}

#[test]
fn a_shader_that_its_case_expects_to_be_refused_is_no_failure() {
    let sandbox = Sandbox::with_shaders(1);
    let case = "dxspv case 1\nshader\n cs_5_0\n dcl_uav_raw u0\n dcl_thread_group 1, 1, 1
 store_raw u0.x, l(0), l(7)\n ret\noptions {\"layout\": \"rules_only\"}\n";
    sandbox.write("in/a.case", format!("{case}expect error u0\n"));
    sandbox.run(0, "check in --no-validate --json").counts(&[("shaders", 1), ("failed", 0)]);
    sandbox.write("in/a.case", format!("{case}u0 = 0\nexpect u0 = 7\n"));
    sandbox.run(1, "check in --no-validate --json").counts(&[("shaders", 2), ("failed", 1)]);
}

#[test]
fn overrides_give_the_modules_that_convert_ships() {
    let sandbox = Sandbox::with_shaders(2);
    let checksum: String = shader(1)[4..20].iter().map(|byte| format!("{byte:02x}")).collect();
    sandbox.write(format!("fixes/{checksum}.json"), r#"{"target": "vulkan1.0"}"#);
    sandbox.run(0, "convert in -o cache --overrides fixes");
    sandbox.run(
        0,
        "check in --no-validate --baseline base.txt --bless --modules kept --overrides fixes",
    );
    assert_eq!(sandbox.contents("kept", "spv"), sandbox.contents("cache", "spv"));
    sandbox.run(0, &format!("{AGAINST_BASELINE} --override {checksum}=fixes/{checksum}.json"));
    let ended = sandbox.run(1, AGAINST_BASELINE);
    ended.counts(&[("changed", 1)]).says("changed: in/1.dxbc").says("`--overrides fixes`");
    let ended = sandbox.run(0, "check in/0.dxbc --no-validate --overrides fixes");
    ended.says(&format!("no shader has the checksum {checksum}"));
}

#[test]
fn a_folder_of_modules_that_is_missing_is_named() {
    let ended = blessed().run(0, &format!("{AGAINST_BASELINE} --modules typo"));
    ended.says("warning: typo: there is no such folder");
}

#[test]
fn each_warning_names_its_own_shader_once() {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.write("in/-.asm", listing(3).replace("ret", "debug_break\nret"));
    let mut command = sandbox.command("check in --no-validate --html page");
    let ended = finish(command.env("DXSPV_LOG", "warn"), b"", 0);
    let warnings: Vec<_> = ended.stderr.lines().filter(|it| it.contains("debug_break")).collect();
    assert!(
        matches!(warnings[..], [only] if only.starts_with("warning: in/-.asm: ")),
        "{warnings:?}"
    );
}
