//! A folder in which to run the command, and shaders to run it on.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

pub struct Ended {
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ended {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }

    #[track_caller]
    pub fn says(&self, part: &str) -> &Self {
        assert!(self.stderr.contains(part), "no {part:?} in:\n{}", self.stderr);
        self
    }

    /// Asserts some of the counts in its JSON.
    #[track_caller]
    pub fn counts(&self, expected: &[(&str, u64)]) -> &Self {
        let json = self.json();
        for (name, count) in expected {
            assert_eq!(json[name], *count, "{name} in {json:#}");
        }
        self
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `in/0.dxbc` and so on.
    pub fn with_shaders(count: u32) -> Self {
        let sandbox = Self::new();
        (0..count).for_each(|number| sandbox.write(format!("in/{number}.dxbc"), shader(number)));
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn tree(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        tree_of(&self.path(folder))
    }

    /// The contents of the files with this extension, sorted.
    pub fn contents(&self, folder: &str, extension: &str) -> Vec<Vec<u8>> {
        let fits = |path: &Path| path.extension().is_some_and(|found| found == extension);
        sorted(self.tree(folder).into_iter().filter(|(path, _)| fits(path)).map(|file| file.1))
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dxspv"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env_remove("DXSPV_LOG").env_remove("RUST_LOG");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Runs a command that must end with status 1, and leave every file and folder as it was.
    #[track_caller]
    pub fn refuses(&self, arguments: &str) -> Ended {
        let state = || {
            let entries = walkdir::WalkDir::new(self.path("")).sort_by_file_name().into_iter();
            (entries.flatten().map(|entry| entry.into_path()).collect::<Vec<_>>(), self.tree(""))
        };
        let before = state();
        let ended = self.run(1, arguments);
        assert!(state() == before, "`{arguments}` has changed a file");
        ended
    }

    /// Runs the command, which must end with this status.
    #[track_caller]
    pub fn run(&self, status: i32, arguments: &str) -> Ended {
        finish(&mut self.command(arguments), b"", status)
    }
}

#[track_caller]
pub fn finish(command: &mut Command, input: &[u8], status: i32) -> Ended {
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{stderr}");
    Ended { stdout: output.stdout, stderr }
}

/// Every file under a folder, hidden ones too.
pub fn tree_of(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| {
            Some((file.path().strip_prefix(root).ok()?.into(), fs::read(file.path()).ok()?))
        })
        .collect()
}

pub fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// A text as editors, shells and Git save it.
pub fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("as it is", text.into()),
        ("no final newline", text.trim_end().into()),
        ("a final zero", format!("{text}\0").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("UTF-16 without a mark", utf16(text, u16::to_le_bytes)),
        ("PowerShell's `>`", utf16(&windows, u16::to_le_bytes)),
        ("big-endian UTF-16", utf16(&windows, u16::to_be_bytes)),
        ("UTF-32", windows.chars().map(u32::from).flat_map(u32::to_le_bytes).collect()),
        ("UTF-8 with a mark", windows.into()),
    ]
}

pub fn sorted(items: impl IntoIterator<Item = Vec<u8>>) -> Vec<Vec<u8>> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

/// A pixel shader whose module differs for each number.
pub fn listing(number: u32) -> String {
    format!(
        "ps_5_0\ndcl_sampler s0, mode_default\n\
         dcl_resource_texture2d (float,float,float,float) t{}\n\
         dcl_input_ps linear v0.xy\ndcl_output o0.xyzw\ndcl_temps 1\n\
         sample r0.xyzw, v0.xyxx, t{0}.xyzw, s0\nadd o0.xyzw, r0.xyzw, l({number}.5)\nret\n",
        number % 3
    )
}

/// It draws into two render targets, and its `expect` is on line 10.
pub const DRAWING_CASE: &str = "dxspv case 1
shader
 ps_5_0
 dcl_output o0.xyzw
 dcl_output o1.xyzw
 mov o0.xyzw, l(1.0)
 mov o1.xyzw, l(0.0)
 ret
target 1x1
expect rt0 = 1.0 1.0 1.0 1.0
";

pub fn shader(number: u32) -> Vec<u8> {
    dxspv::assemble(listing(number)).unwrap()
}

pub fn module(container: &[u8], options: &dxspv::Options) -> Vec<u8> {
    dxspv::translate(container, options).unwrap().to_bytes()
}

/// It decodes, but reads a texture that it doesn't declare.
pub fn untranslatable() -> Vec<u8> {
    dxspv::assemble(listing(0).replace("t0.xyzw", "t9.xyzw")).unwrap()
}

pub fn with_wrong_checksum(mut container: Vec<u8>) -> Vec<u8> {
    container[4] ^= 1;
    container
}

/// An unsigned container with one chunk.
pub fn container_of(tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let words = |words: &[usize]| -> Vec<u8> {
        words.iter().flat_map(|&word| (word as u32).to_le_bytes()).collect()
    };
    let header = words(&[0, 0, 0, 0, 1, 44 + data.len(), 1, 36]);
    [b"DXBC", &header[..], tag, &words(&[data.len()]), data].concat()
}
