//! An output folder may hold the user's own files. They are searched, and never lost.

use serde_json::Value;

use crate::sandbox::*;

#[test]
fn a_strangers_manifest_is_refused() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.run(0, "convert in -o part --shard 1/1");
    let manifests = [
        r#"{"name":"my app"}"#,
        r#"{"version": 1}"#,
        r#"{"version": 3, "sources": [], "translator": "Ann"}"#,
        "// mine\n{\"name\": \"my app\",}",
        "[1]",
    ];
    for manifest in manifests {
        sandbox.write("app/manifest.json", manifest);
        for command in ["convert in", "convert in --prune", "merge part"] {
            sandbox
                .refuses(&format!("{command} -o app"))
                .says("app/manifest.json")
                .says("not a manifest");
        }
    }
    for manifest in manifests {
        sandbox.write("part/manifest.json", manifest);
        sandbox.refuses("merge part -o part").says("not a manifest");
    }
}

#[test]
fn a_manifest_that_the_run_does_not_write_is_left_alone() {
    let sandbox = Sandbox::with_shaders(1);
    for (name, flags) in
        [("a/manifest-1-of-2.json", "-o a"), ("b/manifest.json", "-o b --shard 1/1")]
    {
        sandbox.write(name, r#"{"name":"my app"}"#);
        for _ in 0..2 {
            sandbox.run(0, &format!("convert in --prune {flags}"));
            assert_eq!(sandbox.text(name), r#"{"name":"my app"}"#);
        }
    }
}

#[test]
fn a_damaged_manifest_of_ours_only_costs_a_full_run() {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.run(0, "convert in -o out");
    let (whole, tree) = (sandbox.text("out/manifest.json"), sandbox.tree("out"));
    let edited = whole.replace("\"offset\":0", "\"offset\":\"0\"");
    for damaged in ["", "\0\0\0\0", "garbage", &whole[..100], &edited] {
        sandbox.write("out/manifest.json", damaged);
        sandbox.run(0, "convert in -o out --json").counts(&[("translated", 2)]);
        assert_eq!(sandbox.tree("out"), tree);
    }
}

#[test]
fn merge_keeps_a_newer_manifest() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.run(0, "convert in -o part --shard 1/1");
    let newer = sandbox.text("part/manifest-1-of-1.json").replace("\"version\":1", "\"version\":2");
    sandbox.write("out/manifest.json", newer);
    sandbox.refuses("merge part -o out").says("version 2");
}

#[test]
fn the_users_files_in_the_output_folder_are_searched_and_kept() {
    let look_alike = format!("modules/ab/{}.spv", "ab".repeat(16));
    for output in ["in", "in/out"] {
        let sandbox = Sandbox::with_shaders(1);
        let names = ["modules/a", "reflection/00/b", "c", ".dxspv-unfinished-x/d"];
        for (name, number) in names.into_iter().zip(1..) {
            sandbox.write(format!("{output}/{name}"), shader(number));
        }
        sandbox.write(format!("{output}/{look_alike}"), "mine");
        std::fs::create_dir(sandbox.path(format!("{output}/modules/ff"))).unwrap();
        let mine = sandbox.tree("");
        for _ in 0..2 {
            let ended = sandbox.run(0, &format!("convert in -o {output} --prune --json"));
            ended.counts(&[("files", 5), ("modules", 5), ("pruned", 0)]);
        }
        sandbox.run(0, &format!("extract in -o {output} --json")).counts(&[("distinct", 5)]);
        let now = sandbox.tree("");
        assert!(mine.iter().all(|(name, bytes)| now.get(name) == Some(bytes)));
        assert!(sandbox.path(format!("{output}/modules/ff")).is_dir());
    }
}

#[test]
fn a_file_where_a_folder_is_needed_is_refused() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("out/modules", "mine");
    sandbox.refuses("convert in -o out").says("out/modules: the output needs a folder");
}

#[test]
fn extract_replaces_only_its_own_index() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.run(0, "extract in -o out");
    let index = sandbox.text("out/sources.tsv");
    for (how, bytes) in saved_forms(&index) {
        sandbox.write("out/sources.tsv", bytes);
        sandbox.run(0, "extract in -o out");
        assert_eq!(sandbox.text("out/sources.tsv"), index, "{how}");
    }
    for mine in ["name\tlicence\n", "file\toffset\tsource\nmine.bin\t0\there\n"] {
        sandbox.write("out/sources.tsv", mine);
        sandbox.refuses("extract in -o out").says("out/sources.tsv");
    }
}

#[test]
fn extract_mends_a_cut_off_container_and_keeps_an_edited_one() {
    for output in ["out", "in/out"] {
        let sandbox = Sandbox::with_shaders(1);
        let extract = format!("extract in -o {output}");
        sandbox.run(0, &extract);
        let index = sandbox.text(&format!("{output}/sources.tsv"));
        let name =
            format!("{output}/{}", index.lines().nth(1).unwrap().split('\t').next().unwrap());
        sandbox.write(&name, &shader(0)[..50]);
        sandbox.run(0, &extract);
        assert_eq!(sandbox.read(&name), shader(0));
        sandbox.write(&name, shader(1));
        sandbox.run(1, &extract).says(&format!("{name} has been changed"));
        assert_eq!(sandbox.read(&name), shader(1));
    }
}

#[test]
fn reduced_listings_pass_over_the_numbers_of_inputs_and_the_users_files() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.dxbc", untranslatable());
    sandbox.write("short/reduced-1.asm", listing(0));
    sandbox.run(1, "check bad.dxbc --no-validate --reduce-into short").says("next number");
    let second = sandbox.text("short/reduced-2.asm");
    sandbox.run(1, "check short --no-validate --reduce-into short");
    assert_eq!(sandbox.text("short/reduced-1.asm"), listing(0));
    assert_eq!(sandbox.text("short/reduced-2.asm"), second);
    assert!(sandbox.text("short/reduced-3.asm").starts_with("// Reduced from short/reduced-2.asm"));
}

#[test]
#[cfg(unix)]
fn run_follows_links_and_takes_any_case_of_the_extension() {
    let sandbox = Sandbox::new();
    sandbox.write("cases/LOUD.CASE", DRAWING_CASE);
    sandbox.write("elsewhere/draw.case", DRAWING_CASE);
    sandbox.link("cases/more", "../elsewhere");
    assert!(sandbox.run(0, "run cases --only interpreter").text().contains("2 passed"));
    sandbox.link("cases/gone.case", "absent");
    sandbox.run(1, "run cases --only interpreter").says("cases/gone.case: cannot read it");
}

/// Resolving each folder's path anew would take minutes here.
#[test]
#[cfg(target_os = "linux")]
fn deep_folders_are_searched() {
    let sandbox = Sandbox::new();
    let deep = format!("in/{}shader", "d/".repeat(1900));
    sandbox.write(&deep, shader(0));
    for _ in 0..2 {
        sandbox.run(0, "convert in -o out --json").counts(&[("files", 1), ("modules", 1)]);
        sandbox.run(0, "extract in -o out --json").counts(&[("distinct", 1)]);
    }
    let manifest: Value = serde_json::from_slice(&sandbox.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["sources"][0]["path"], deep);
    // The sandbox would remove it by recursion, with a file open for each level.
    sandbox.remove(&deep);
    for folder in std::path::Path::new(&deep).ancestors().skip(1).take(1900) {
        std::fs::remove_dir(sandbox.path(folder)).unwrap();
    }
}
