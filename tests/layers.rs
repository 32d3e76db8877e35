//! Imports in the core run one way. `docs/architecture.md` describes the layers.

mod common;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// Every layer may import these, and each may import those before it.
const HELPERS: &[&str] =
    &["error", "limits", "names", "bit_set", "components", "lists", "fast_paths"];

/// Each layer, and the others that it may import. A row names only rows above it.
const LAYERS: &[(&str, &[&str])] = &[
    ("interface", &[]),
    ("options", &["interface"]),
    ("container", &["interface"]),
    ("dxbc", &["interface", "container"]),
    ("shader", &["interface", "options", "container", "dxbc"]),
    ("analysis", &["interface", "options", "container", "dxbc"]),
    ("reflect", &["interface", "options", "container", "dxbc", "shader", "analysis"]),
    ("spv", &["interface"]),
    ("ssa", &["interface", "spv"]),
    ("lower", &["interface", "options", "container", "dxbc", "analysis", "reflect", "ssa", "spv"]),
    ("translator", &["interface", "options", "shader", "analysis", "reflect", "lower", "spv"]),
];

/// What a top-level module may import, or `None` if it is not of the core.
fn allowed(module: &str) -> Option<Vec<&'static str>> {
    if let Some(at) = HELPERS.iter().position(|helper| *helper == module) {
        return Some(HELPERS[..at].to_vec());
    }
    LAYERS.iter().find(|(layer, _)| *layer == module).map(|(_, below)| [HELPERS, below].concat())
}

/// A word, `::` or another sign, with its line.
type Token<'a> = (&'a str, usize);

/// The tokens of Rust text, without comments, strings and characters.
fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut line) = (Vec::new(), 1);
    while let Some(first) = text.chars().next() {
        let skipped = comment_or_literal(text);
        let length = skipped.unwrap_or_else(|| {
            let word = text.find(|it: char| !it.is_alphanumeric() && it != '_');
            let sign = if text.starts_with("::") { 2 } else { first.len_utf8() };
            word.unwrap_or(text.len()).max(sign)
        });
        let (token, rest) = text.split_at(length);
        if skipped.is_none() && !first.is_whitespace() {
            tokens.push((token, line));
        }
        (text, line) = (rest, line + token.matches('\n').count());
    }
    tokens
}

/// The length of the comment, string or character with which the text starts.
fn comment_or_literal(text: &str) -> Option<usize> {
    let through = |from: usize, end: &str| {
        text[from..].find(end).map_or(text.len(), |at| from + at + end.len())
    };
    if let Some(raw) = ["r", "br", "cr"].iter().find_map(|prefix| text.strip_prefix(prefix)) {
        let (hashes, rest) = raw.split_at(raw.len() - raw.trim_start_matches('#').len());
        return rest
            .strip_prefix('"')
            .map(|it| through(text.len() - it.len(), &format!("\"{hashes}")));
    }
    match text.as_bytes() {
        [b'/', b'/', ..] => Some(through(2, "\n")),
        [b'/', b'*', ..] => Some(through(2, "*/")),
        [b'\'', b'\\', ..] => Some(through(3, "'")),
        [b'\'', _, b'\'', ..] => Some(3),
        bytes @ [b'"', ..] => {
            let mut at = 1;
            while bytes[at] != b'"' {
                at += if bytes[at] == b'\\' { 2 } else { 1 };
            }
            Some(at + 1)
        }
        _ => None,
    }
}

/// The first name of a path, or of each path in a group such as `{a::{b, c}, d}`.
fn heads<'a>(tree: &[Token<'a>]) -> Vec<Token<'a>> {
    if tree[0].0 != "{" {
        return vec![tree[0]];
    }
    let (mut heads, mut depth) = (Vec::new(), 0);
    for pair in tree.windows(2) {
        depth += i32::from(pair[0].0 == "{") - i32::from(pair[0].0 == "}");
        match (depth, pair[0].0, pair[1].0) {
            (0, ..) => break,
            (1, "{" | ",", next) if next != "}" => heads.push(pair[1]),
            _ => {}
        }
    }
    heads
}

/// The module behind each name that the crate's root re-exports.
fn reexports(lib: &str) -> BTreeMap<&str, &str> {
    let (tokens, mut homes) = (tokens(lib), BTreeMap::new());
    for (at, _) in tokens.iter().enumerate().filter(|(_, token)| token.0 == "use") {
        let mut path = tokens[at + 1..].iter().map(|it| it.0).take_while(|it| *it != ";");
        let module = path.find(|it| !matches!(*it, "crate" | "self" | "::")).unwrap();
        homes.extend(path.map(|name| (name, module)));
    }
    homes.retain(|name, _| name.starts_with(char::is_alphabetic));
    homes
}

/// Each broken rule in a file, whose `path` starts below `src/`.
fn violations(path: &str, text: &str, homes: &BTreeMap<&str, &str>) -> Vec<String> {
    let modules = Vec::from_iter(path.trim_end_matches(".rs").trim_end_matches("/mod").split('/'));
    let (module, mut found) = (modules[0], Vec::new());
    let Some(allowed) = allowed(module).filter(|_| modules.last() != Some(&"tests")) else {
        return found;
    };
    let (tokens, supers) = (tokens(text), ["super", "::"].repeat(modules.len()));
    for (at, &(word, line)) in tokens.iter().enumerate() {
        for root in [&["crate", "::"][..], &supers] {
            if !tokens[at..].iter().take(root.len()).map(|it| it.0).eq(root.iter().copied()) {
                continue;
            }
            for (name, line) in heads(&tokens[at + root.len()..]) {
                let target = homes.get(name).copied().unwrap_or(name);
                if target != module && !allowed.contains(&target) {
                    found.push(format!("src/{path}:{line}: {module} imports {target}"));
                }
            }
        }
        let is_barred =
            word == "Options" || word == "Operand" && modules.get(1) != Some(&"operands");
        if module == "lower" && is_barred {
            found.push(format!("src/{path}:{line}: names {word}"));
        }
    }
    found
}

#[test]
fn the_core_keeps_to_its_layers() {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for module in HELPERS.iter().chain(LAYERS.iter().map(|(layer, _)| layer)) {
        let path = src.join(module);
        assert!(path.is_dir() || path.with_extension("rs").is_file(), "{module} is gone");
    }
    let lib = fs::read_to_string(src.join("lib.rs")).unwrap();
    let (homes, mut found) = (reexports(&lib), Vec::new());
    for file in common::files_under(&src, "rs") {
        let path = file.strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
        found.extend(violations(&path, &fs::read_to_string(&file).unwrap(), &homes));
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn the_table_allows_no_circle() {
    for (at, (layer, below)) in LAYERS.iter().enumerate() {
        for other in *below {
            assert!(LAYERS[..at].iter().any(|row| row.0 == *other), "{other} is not above {layer}");
        }
    }
}

#[test]
fn the_scanner_finds_each_way_to_break_a_rule() {
    let homes = reexports("pub use interface::Stage; pub use options::{HostValue, Options};");
    let sample = r##"use crate::{Stage, spv::{Id, Type},
            dxbc::{Operand, Program}, limits};
        // crate::lower
        fn f<'a>(_: &'a crate::Options) { g('"', "\" crate::lower", r#"" crate::lower"#) }
        /* crate::lower */ use super::lanes;
        pub(crate) use super::super::analysis::Facts;"##;
    assert_eq!(
        violations("ssa/flow.rs", sample, &homes),
        [
            "src/ssa/flow.rs:2: ssa imports dxbc",
            "src/ssa/flow.rs:4: ssa imports options",
            "src/ssa/flow.rs:6: ssa imports analysis",
        ]
    );
    assert_eq!(
        violations("lower/alu/float.rs", sample, &homes),
        ["src/lower/alu/float.rs:2: names Operand", "src/lower/alu/float.rs:4: names Options"]
    );
    assert_eq!(
        violations("lower/operands/sources.rs", sample, &homes),
        ["src/lower/operands/sources.rs:4: names Options"]
    );
    assert_eq!(
        violations("interface/mod.rs", "use super::spv; use crate::*;", &homes),
        [
            "src/interface/mod.rs:1: interface imports spv",
            "src/interface/mod.rs:1: interface imports *"
        ]
    );
    assert!(violations("ssa/tests.rs", sample, &homes).is_empty());
}
