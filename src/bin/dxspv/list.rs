//! `dxspv list`: what a pack holds.

use std::fmt::Write;
use std::path::PathBuf;

use dxspv::unstable::pack::{Digest, entries};
use dxspv::{Pack, Stage};
use serde_json::json;

use crate::batch::{guard, printable, printable_json};
use crate::failure::{Failure, Outcome};
use crate::io::OutputFile;

const JSON_VERSION: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  dxspv list shaders.pack
  dxspv list shaders.pack --json | jq '.modules | length'";

/// List the modules in a pack, and check that each is intact
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A file from `convert --pack`
    #[arg(value_name = "PACK")]
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

struct Row {
    key: Digest,
    stage: Stage,
    model: (u8, u8),
    size: usize,
    module_hash: Digest,
}

pub fn run(Arguments { input, json }: Arguments) -> Outcome {
    let output = OutputFile::standard_output()?;
    let in_pack = |error| Failure::in_file(&input, &error);
    let pack = Pack::new(guard::open(&input).map_err(Failure::new)?).map_err(in_pack)?;
    // This also refuses a pack whose entries would take too long to read one by one.
    pack.verify().map_err(in_pack)?;
    let rows = entries(&pack).map(|entry| {
        let (key, translation) = entry.map_err(in_pack)?;
        let (module, reflection) = (translation.to_bytes(), translation.reflection());
        let (stage, model) = (reflection.stage(), reflection.shader_model());
        Ok(Row { key, stage, model, size: module.len(), module_hash: Digest::of(&module) })
    });
    let rows = rows.collect::<Outcome<Vec<_>>>()?;
    output.write(if json {
        as_json(pack.translator(), &rows)
    } else {
        as_text(pack.translator(), &rows)
    })
}

fn as_text(translator: &str, rows: &[Row]) -> String {
    let mut text = format!("{} modules from dxspv {}\n", rows.len(), printable(translator));
    let _ = writeln!(text, "{:32}  {:7}  {:>8}  module hash", "key", "profile", "bytes");
    for Row { key, stage, model: (major, minor), size, module_hash } in rows {
        let profile = format!("{stage}_{major}_{minor}");
        let _ = writeln!(text, "{key}  {profile:7}  {size:8}  {module_hash}");
    }
    text
}

fn as_json(translator: &str, rows: &[Row]) -> String {
    let modules = rows.iter().map(|row| {
        json!({
            "key": row.key,
            "stage": row.stage.name(),
            "shader_model": row.model,
            "size": row.size,
            "module_hash": row.module_hash,
        })
    });
    let modules: Vec<_> = modules.collect();
    let object = json!({"version": JSON_VERSION, "translator": translator, "modules": modules});
    printable_json(&format!("{object:#}\n")).into_owned()
}
