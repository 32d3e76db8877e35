//! A diff of two modules that shows what changed, not the renumbering that follows from it.

use std::collections::HashMap;
use std::fmt::Write;

use dxspv::unstable::pack::Digest;
use dxspv::unstable::spirv_text;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

const CONTEXT_LINES: usize = 3;

#[derive(Serialize, Deserialize)]
pub struct Diff {
    pub text: String,
    /// The same for diffs that add and remove the same lines, whatever their ids and places.
    pub pattern: Digest,
}

impl Diff {
    pub fn impossible(reason: &str) -> Self {
        let text = format!("no diff: {reason}\n");
        Self { pattern: Digest::of(text.as_bytes()), text }
    }
}

/// A unified diff of two modules' readable text.
pub fn modules(old: &[u8], new: &[u8]) -> Result<Diff, String> {
    let words = |bytes: &[u8]| -> Vec<u32> {
        bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
    };
    let (old, new) = (readable(&words(old))?, readable(&words(new))?);
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let (old_shapes, new_shapes) = (shapes(&old), shapes(&new));
    let operations = match old_shapes == new_shapes {
        true => capture_diff_slices(Algorithm::Myers, &old, &new),
        false => capture_diff_slices(Algorithm::Myers, &old_shapes, &new_shapes),
    };
    let (mut diff, mut pattern) = (String::new(), String::new());
    for hunk in group_diff_ops(operations, CONTEXT_LINES) {
        let _ = writeln!(diff, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for (tag, in_old, in_new) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            if tag != DiffTag::Equal {
                let (removed, added) = (&old_shapes[in_old.clone()], &new_shapes[in_new.clone()]);
                pattern.extend(removed.iter().map(|line| format!("-{line}\n")));
                pattern.extend(added.iter().map(|line| format!("+{line}\n")));
            }
            let (removed, sign) = if tag == DiffTag::Equal { (0..0, ' ') } else { (in_old, '+') };
            diff.extend(old[removed].iter().map(|line| format!("-{line}\n")));
            diff.extend(new[in_new].iter().map(|line| format!("{sign}{line}\n")));
        }
    }
    Ok(Diff { text: diff, pattern: Digest::of(pattern.as_bytes()) })
}

/// A module's text in which types and constants have names, as `%v4float` or `%uint_1`.
pub fn readable(words: &[u32]) -> Result<String, String> {
    let text = spirv_text(words)?;
    let mut names = HashMap::<&str, String>::new();
    for line in text.lines() {
        let words: Vec<_> = line.split_whitespace().collect();
        let name = |id: &str| names.get(id).map(|name| name[1..].to_owned());
        let chosen = match words.get(2..).unwrap_or_default() {
            ["OpTypeVoid"] => Some("void".into()),
            ["OpTypeBool"] => Some("bool".into()),
            ["OpTypeFloat", "32"] => Some("float".into()),
            ["OpTypeFloat", "64"] => Some("double".into()),
            ["OpTypeInt", "32", "0"] => Some("uint".into()),
            ["OpTypeInt", "32", "1"] => Some("int".into()),
            ["OpTypeVector", part, count] => name(part).map(|part| format!("v{count}{part}")),
            ["OpTypePointer", class, to] => name(to).map(|to| format!("ptr_{class}_{to}")),
            ["OpConstant", kind, value] if value.len() < 16 => {
                name(kind).map(|kind| format!("{kind}_{value}"))
            }
            _ => None,
        };
        names.extend(chosen.map(|name: String| (words[0], format!("%{name}"))));
    }
    let rename = |line: &str| {
        let words = line.split_whitespace().map(|word| names.get(word).map_or(word, |name| name));
        words.collect::<Vec<_>>().join(" ") + "\n"
    };
    Ok(text.lines().map(rename).collect())
}

/// The lines with each numbered id replaced by the opcode that defines it.
fn shapes(lines: &[&str]) -> Vec<String> {
    let definitions = lines.iter().filter_map(|line| line.split_once(" = "));
    let is_numbered = |id: &str| id.strip_prefix('%').is_some_and(|id| id.parse::<u32>().is_ok());
    let opcodes: HashMap<_, _> = definitions
        .filter(|(id, _)| is_numbered(id))
        .map(|(id, rest)| (id, rest.split(' ').next().unwrap_or_default()))
        .collect();
    let shape = |line: &&str| {
        if line.starts_with("; Bound") {
            return String::new();
        }
        let words = line.split(' ').map(|word| opcodes.get(word).copied().unwrap_or(word));
        words.collect::<Vec<_>>().join(" ")
    };
    lines.iter().map(shape).collect()
}
