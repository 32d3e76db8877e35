//! Checks in parts, and their merging.

use crate::sandbox::*;

/// With a change of each kind since its baseline.
fn changed_corpus() -> Sandbox {
    let sandbox = Sandbox::with_shaders(12);
    sandbox.run(0, "check in --no-validate --baseline base.txt --bless --modules before");
    (0..4).for_each(|number| sandbox.write(format!("in/{number}.dxbc"), shader(30 + number)));
    (4..7).for_each(|number| sandbox.remove(&format!("in/{number}.dxbc")));
    sandbox.write("in/moved.dxbc", shader(4));
    sandbox.write("in/bad.dxbc", untranslatable());
    sandbox.write("in/empty.dxbc", "");
    sandbox.write("in/notes.txt", "no shader");
    sandbox
}

/// Each shard may pass or fail.
fn save_shards(sandbox: &Sandbox, flags: &str) {
    for part in 1..=3 {
        let arguments =
            format!("check in --no-validate {flags} --shard {part}/3 --save {part}.json");
        assert!(matches!(sandbox.command(&arguments).output().unwrap().status.code(), Some(0 | 1)));
    }
}

#[test]
fn merged_shards_report_what_one_run_does() {
    let (sandbox, flags) = (changed_corpus(), "--baseline base.txt --modules before --reduce");
    let whole = sandbox
        .run(1, &format!("check in --no-validate {flags} --json --html a.html --junit a.xml"));
    whole.counts(&[("changed", 4), ("moved", 1), ("missing", 2), ("broken", 2)]);
    save_shards(&sandbox, flags);
    let merged =
        sandbox.run(1, "check --merge 3.json 1.json 2.json --json --html b.html --junit b.xml");
    assert_eq!((merged.json(), &merged.stderr), (whole.json(), &whole.stderr));
    assert!(sandbox.read("a.html") == sandbox.read("b.html"));
    assert_eq!(sandbox.text("a.xml"), sandbox.text("b.xml"));
}

#[test]
fn a_merge_can_compare_and_bless() {
    let sandbox = changed_corpus();
    save_shards(&sandbox, "");
    let whole = sandbox.run(1, "check in --no-validate --baseline base.txt --json");
    let merge = "check --merge 1.json 2.json 3.json";
    assert_eq!(sandbox.run(1, &format!("{merge} --baseline base.txt --json")).json(), whole.json());
    sandbox.run(0, &format!("{merge} --baseline merged.txt --bless"));
    sandbox.run(0, "check in --no-validate --baseline base.txt --bless");
    assert_eq!(sandbox.text("merged.txt"), sandbox.text("base.txt"));
}

#[test]
fn shards_that_are_no_whole_run_are_refused() {
    let sandbox = Sandbox::with_shaders(4);
    save_shards(&sandbox, "");
    let merge =
        |last: &str| sandbox.refuses(&format!("check --html page --merge 1.json 2.json {last}"));
    merge("").says("shard 3/3 is missing");
    merge("2.json").says("so is another file");
    merge("in/0.dxbc").says("in/0.dxbc").says("check --save");
    sandbox.write("newer.json", sandbox.text("3.json").replace("\"version\":1", "\"version\":2"));
    merge("newer.json").says("version 2");
    sandbox.run(0, "check in --no-validate --shard 3/3 --save 3.json --names");
    merge("3.json").says("different options");
    sandbox.remove("in/0.dxbc");
    sandbox.run(0, "check in --no-validate --shard 3/3 --save 3.json");
    merge("3.json").says("different shaders");
    sandbox.run(2, "check --merge 1.json --names");
}
