//! `dxspv run`.

use std::path::Path;
use std::process::Command;

const GRADIENT: &str = "\
dxspv case 1
shader
    ps_5_0
    dcl_input_ps linear v1.xyz
    dcl_output o0.xyz
    mov o0.xyz, v1.xyzx
target 2x1
plane v1 = (-0.5 0.2 1.5 0) (1.0 0 -1.0 0)
expect rt0 within=0.001 = (0.0 0.2 1.0 0) (1.0 0.2 0.0 0)
";

fn run(folder: &Path, case: &str, flags: &[&str]) -> (Option<i32>, String, String) {
    std::fs::write(folder.join("a.case"), case).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxspv"));
    let output = command.current_dir(folder).args(["run", "a.case"]).args(flags).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn a_wrong_value_is_marked_and_fails() {
    let folder = tempfile::tempdir().unwrap();
    let case = GRADIENT.replace("(1.0 0.2", "(0.5 0.2");
    let (status, shown, errors) = run(folder.path(), &case, &["--only", "interpreter"]);
    assert_eq!(status, Some(1));
    assert_eq!(errors, "error: a.case:9: interpreter: wrong values in rt0\n");
    assert!(shown.contains("! rt0[4] | ~0.5 ~0.2 ~0.0 0 | [1.0] 0.2 0.0 0"), "{shown}");
    assert!(shown.ends_with("interpreter: 0 passed, 1 failed, 0 skipped\n"), "{shown}");
}

#[test]
fn a_mistake_names_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let case = GRADIENT.replace("mov", "move");
    let (status, _, errors) = run(folder.path(), &case, &["--only", "interpreter"]);
    assert_eq!(status, Some(1));
    assert!(errors.contains("a.case:6:5"), "{errors}");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn both_executors_show_and_save_their_targets() {
    let folder = tempfile::tempdir().unwrap();
    let (status, shown, errors) = run(folder.path(), GRADIENT, &["--png"]);
    assert_eq!((status, errors.as_str()), (Some(0), ""));
    assert!(shown.contains("a.case:9: interpreter passed, vulkan passed"), "{shown}");
    for executor in ["interpreter", "vulkan"] {
        let file = std::fs::read(folder.path().join(format!("a-9-{executor}-rt0.png"))).unwrap();
        let mut pixels = [0; 8];
        let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
        reader.next_frame(&mut pixels).unwrap();
        assert_eq!(pixels, [0, 51, 255, 255, 255, 51, 0, 255]);
    }
}

#[test]
fn a_case_after_png_is_no_folder() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("b.case"), GRADIENT).unwrap();
    let (status, _, errors) =
        run(folder.path(), GRADIENT, &["--only", "interpreter", "--png", "b.case"]);
    assert_eq!((status, errors.as_str()), (Some(0), ""));
    for name in ["a-9-interpreter-rt0.png", "b-9-interpreter-rt0.png"] {
        assert!(folder.path().join(name).is_file(), "{name}");
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_case_warns_once_for_all_its_runs() {
    let case = GRADIENT.replace("    mov", "    debug_break\n    mov");
    let case = format!("{case}target 1x1\nexpect rt0 = _ _ _ _\n");
    let (status, _, errors) = run(tempfile::tempdir().unwrap().path(), &case, &[]);
    assert_eq!(status, Some(0), "{errors}");
    assert_eq!(errors, "warning: a.case: abort, debug_break, printf and errorf do nothing\n");
}
