//! No output replaces an input or another output, under whatever name.

use std::fs::{self, File};

use crate::sandbox::*;

fn prepared() -> Sandbox {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.write("in/notes.txt", "mine");
    sandbox.write("shader.asm", listing(0));
    sandbox.write("host.json", "{}");
    sandbox.write("signature.txt", "DescriptorTable(SRV(t0)), DescriptorTable(Sampler(s0))");
    sandbox.run(0, "check in --no-validate --baseline base.txt --bless --modules before");
    sandbox.run(0, "convert in -o part --shard 1/1 --pack old.pack");
    sandbox
}

/// Each command with `@` for an output, and an input that it reads.
const CLASHES: [(&str, &str); 17] = [
    ("translate in/0.dxbc -o @", "in/0.dxbc"),
    ("translate in/0.dxbc --options host.json -o @", "host.json"),
    ("translate in/0.dxbc --root-signature signature.txt -o @", "signature.txt"),
    ("asm shader.asm -o @", "shader.asm"),
    ("disasm in/0.dxbc -o @", "in/0.dxbc"),
    ("rootsig signature.txt -o @", "signature.txt"),
    ("convert in -o out --pack @", "in/1.dxbc"),
    ("convert in old.pack -o out --pack @", "old.pack"),
    ("convert in -o out --options host.json --pack @", "host.json"),
    (
        "convert in -o out --override 00000000000000000000000000000000=host.json --pack @",
        "host.json",
    ),
    ("merge part -o out --pack @", "part/manifest-1-of-1.json"),
    ("check in --no-validate --html @", "in/notes.txt"),
    ("check shader.asm --no-validate --junit @", "shader.asm"),
    ("check in --no-validate --bless --modules out --baseline @", "in/0.dxbc"),
    ("check in --no-validate --bless --baseline @", "in/notes.txt"),
    ("check in --no-validate --baseline base.txt --reduce-into out --html @", "base.txt"),
    ("check in --no-validate --options host.json --junit @", "host.json"),
];

#[test]
fn no_output_replaces_an_input_under_any_name() {
    let sandbox = prepared();
    for (number, (command, input)) in CLASHES.into_iter().enumerate() {
        let hard = format!("hard-{number}");
        fs::hard_link(sandbox.path(input), sandbox.path(&hard)).unwrap();
        let soft = format!("soft-{number}");
        #[cfg(unix)]
        sandbox.link(&soft, input);
        let names = [input.into(), format!("./{input}"), format!("part/../{input}"), hard];
        for name in names.into_iter().chain(cfg!(unix).then_some(soft)) {
            let ended = sandbox.refuses(&command.replace('@', &name));
            assert!(ended.says(&name).stderr.contains("replace"), "{}", ended.stderr);
            assert_eq!(ended.stderr.lines().count(), 1, "{command}: {}", ended.stderr);
        }
    }
}

#[test]
fn the_modules_of_a_baseline_are_inputs() {
    let sandbox = prepared();
    let module = sandbox.tree("before").into_keys().next().unwrap();
    let flags = format!("--baseline base.txt --modules before --html before/{}", module.display());
    sandbox.refuses(&format!("check in --no-validate {flags}")).says("also an input");
}

#[test]
fn redirected_streams_are_the_files_behind_them() {
    let sandbox = prepared();
    let before = sandbox.tree("");
    let open =
        |name: &str| File::options().read(true).append(true).open(sandbox.path(name)).unwrap();
    let assert_refused = |command: &mut std::process::Command| {
        let output = command.output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{command:?}");
        assert!(sandbox.tree("") == before, "{command:?}");
    };
    assert_refused(sandbox.command("translate - -o in/0.dxbc").stdin(open("in/0.dxbc")));
    assert_refused(sandbox.command("asm - -o shader.asm").stdin(open("shader.asm")));
    assert_refused(sandbox.command("convert - -o out --pack old.pack").stdin(open("old.pack")));
    assert_refused(sandbox.command("convert - -o out --options -").stdin(open("host.json")));
    assert_refused(sandbox.command("disasm in/0.dxbc").stdout(open("in/0.dxbc")));
    assert_refused(sandbox.command("reflect shader.asm").stdout(open("shader.asm")));
    let both = "check in --no-validate --json --html host.json";
    assert_refused(sandbox.command(both).stdout(open("host.json")));

    // A log may lie among the inputs.
    let mut logged = sandbox.command("check in --no-validate --json");
    assert!(logged.stdout(open("in/notes.txt")).output().unwrap().status.success());
}

#[test]
fn two_outputs_are_never_one_file() {
    let sandbox = prepared();
    let check = |flags: &str| sandbox.refuses(&format!("check in --no-validate {flags}"));
    check("--html new --junit ./part/../new").says("two outputs");
    check("--bless --baseline base.txt --html base.txt").says("two outputs");
    check("--reduce-into new --html new").says("needs this name");
    check("--reduce-into new --html new/reduced-1.asm").says("needs this name");
    #[cfg(unix)]
    {
        sandbox.link("dead", "new");
        check("--html dead --junit new").says("two outputs");
        check("--html - --json").says("two outputs");
        sandbox.refuses("convert in -o out --pack /dev/stdout --json").says("two outputs");
        sandbox.run(0, "check in --no-validate --html /dev/null --junit /dev/null");
    }
    for pack in ["out", "out/manifest.json", "out/modules", "out/modules/3f", "out/.dxspv-lock"] {
        sandbox.refuses(&format!("convert in -o out --pack {pack}")).says("needs this name");
    }
}

#[test]
fn pictures_replace_only_pictures_and_not_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("a/draw.case", DRAWING_CASE);
    sandbox.write("b/draw.case", DRAWING_CASE);
    sandbox.refuses("run a b --only interpreter --png out").says("a/draw.case and b/draw.case");
    for _ in 0..2 {
        sandbox.run(0, "run a ./a/draw.case --only interpreter --png out");
        assert_eq!(sandbox.contents("out", "png").len(), 2);
    }
    sandbox.write("out/draw-10-interpreter-rt1.png", "mine");
    sandbox.remove("out/draw-10-interpreter-rt0.png");
    sandbox.refuses("run a --only interpreter --png out").says("not a PNG");
}

#[test]
fn a_pack_replaces_only_a_pack_or_an_empty_file() {
    let sandbox = prepared();
    sandbox.write("empty", "");
    for command in ["convert in", "merge part"] {
        sandbox.refuses(&format!("{command} -o out --pack shader.asm")).says("not a pack");
    }
    sandbox.run(0, "convert in -o out --pack empty");
    sandbox.run(0, "merge part -o out --pack old.pack");
    assert_eq!(sandbox.read("empty"), sandbox.read("old.pack"));
}

/// As in `dxspv check --html *.dxbc`.
#[test]
fn a_report_replaces_no_shader() {
    prepared().refuses("check --no-validate --html in/0.dxbc in/1.dxbc").says("not a report");
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_work() {
    let sandbox = prepared();
    sandbox.refuses("convert in -o out --pack absent/pack").says("no folder absent");
    sandbox.refuses("convert in -o out --pack in").says("in: cannot write it");
    sandbox.refuses("convert in -o shader.asm/out").says("shader.asm: the output needs a folder");
    sandbox.refuses("check in --no-validate --bless --baseline new --html absent/page");
}

#[test]
fn earlier_outputs_among_the_inputs_are_renewed() {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.write("in/bad.dxbc", untranslatable());
    let check = "check in --no-validate --json --bless --baseline in/base.txt --modules in/kept \
                 --html in/short/page --junit in/junit --reduce-into in/short";
    let commands = [
        (0, check),
        (1, "convert in -o in/cache --pack in/pack --json"),
        (0, "extract in -o in/found --json"),
    ];
    for (status, command) in commands {
        let mut first = sandbox.run(status, command).json();
        let tree = sandbox.tree("");
        let second = sandbox.run(status, command).json();
        for count in ["translated", "unchanged"] {
            first.get_mut(count).into_iter().for_each(|value| *value = second[count].clone());
        }
        assert_eq!(first, second);
        assert!(sandbox.tree("") == tree, "{command}");
    }
}

#[test]
#[cfg(unix)]
fn a_link_to_an_output_that_is_not_there_yet_stays_a_link() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.link("links/latest.spv", "../real.spv");
    sandbox.run(0, "translate in/0.dxbc -o links/latest.spv");
    assert_eq!(sandbox.read("real.spv"), module(&shader(0), &dxspv::Options::new()));
}

#[test]
fn the_next_run_removes_what_a_killed_one_left_but_not_what_another_is_writing() {
    let sandbox = prepared();
    sandbox.write("draw.case", DRAWING_CASE);
    sandbox.write("place/.dxspv-unfinished-busy", "half");
    let busy = File::open(sandbox.path("place/.dxspv-unfinished-busy")).unwrap();
    busy.lock().unwrap();
    for command in [
        "translate in/0.dxbc -o place/module",
        "convert in -o out --pack place/pack",
        "merge part -o out --pack place/pack",
        "extract in -o place",
        "check in --no-validate --bless --baseline base.txt --modules place",
        "check in --no-validate --html place/page",
        "check in --no-validate --reduce-into place",
        "run draw.case --only interpreter --png place",
    ] {
        sandbox.write("place/.dxspv-unfinished-killed", "half");
        sandbox.run(0, command);
        assert!(!sandbox.path("place/.dxspv-unfinished-killed").exists(), "{command}");
        assert!(sandbox.path("place/.dxspv-unfinished-busy").exists(), "{command}");
    }
    sandbox.write("place/.dxspv-unfinished-rescued", shader(0));
    sandbox.run(0, "disasm place/.dxspv-unfinished-rescued -o place/listing");
    assert_eq!(sandbox.read("place/.dxspv-unfinished-rescued"), shader(0));
}
