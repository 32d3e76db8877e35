//! `dxspv translate`: a module for each file.

use std::path::{Path, PathBuf};

use dxspv::unstable::pack::Digest;
use dxspv::unstable::spirv_text;
use dxspv::{Options, Stage};
use rayon::prelude::*;

use crate::batch::{Tree, TreeItem, path_text, printable_lines};
use crate::failure::{Failure, Outcome};
use crate::flags::OptionFlags;
use crate::io::OutputFile;
use crate::shader_file::with_shader;

const EXAMPLES: &str = "\
Examples:
  dxspv translate shader.cso -o shader.spv
  dxspv translate shaders/*.cso -o modules
  dxspv translate shader.asm -o - --emit spirv-text --names
  dxspv translate resolve.cso -o resolve.spv --target vulkan1.1 --sample-count t0=1
  dxspv translate shader.cso -o shader.spv --t-shift 16 --s-shift 144 --u-shift 160";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// A binary module
    Spirv,
    /// Its disassembly
    SpirvText,
}

/// Translate one shader to SPIR-V, or one from each of several files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A DXBC container, a listing in fxc's syntax, or any file that holds one shader
    #[arg(value_name = "IN", required = true)]
    inputs: Vec<PathBuf>,
    /// Where the module goes; for several inputs, a folder
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The form of the output
    #[arg(long, value_name = "FORM", default_value = "spirv")]
    emit: Emit,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(Arguments { inputs, output, emit, flags }: Arguments) -> Outcome {
    // A pattern such as `*.cso` may happen to match one file.
    let names_folder = output.to_string_lossy().ends_with(std::path::is_separator)
        || output.is_dir() && output != Path::new("-");
    if let ([input], false) = (&inputs[..], names_folder) {
        let output = OutputFile::claim(&output)?;
        return output.write(translate(input, &flags.options()?, emit)?.bytes);
    }
    let tree = match emit {
        Emit::Spirv => Tree::of_modules(&output, &inputs),
        Emit::SpirvText => Tree::of_disassemblies(&output, &inputs),
    };
    into_tree(&inputs, &tree.map_err(Failure::new)?, &flags.options()?, emit)
}

struct Translated {
    bytes: Vec<u8>,
    stage: Stage,
    shader: Digest,
}

fn translate(input: &Path, options: &Options, emit: Emit) -> Outcome<Translated> {
    let (translation, shader) =
        with_shader(input, |dxbc| Ok((dxspv::translate(dxbc, options)?, Digest::of(dxbc))))?;
    let bytes = match emit {
        Emit::Spirv => translation.to_bytes(),
        Emit::SpirvText => {
            let text = spirv_text(translation.words());
            let text = text.map_err(|reason| Failure::about(input, reason))?;
            printable_lines(&text).into_owned().into()
        }
    };
    Ok(Translated { bytes, stage: translation.reflection().stage(), shader })
}

/// All inputs are read before anything is written, and a failure costs only its own module.
fn into_tree(inputs: &[PathBuf], tree: &Tree, options: &Options, emit: Emit) -> Outcome {
    let results: Vec<_> = inputs.par_iter().map(|input| translate(input, options, emit)).collect();
    let (mut failures, mut modules) = (Vec::new(), Vec::new());
    for (input, result) in inputs.iter().zip(results) {
        match result {
            Ok(module) => modules.push((path_text(input), module)),
            Err(usage @ Failure::Usage(_)) => return Err(usage),
            Err(failure) => failures.push(failure),
        }
    }
    let items = modules.iter().map(|(file, module)| TreeItem {
        file,
        name: None,
        is_packed: false,
        stage: module.stage.name(),
        shader: module.shader,
    });
    if !modules.is_empty() {
        tree.make().map_err(Failure::new)?;
    }
    for (name, (_, module)) in tree.names(&Vec::from_iter(items)).iter().zip(&modules) {
        failures.extend(tree.store(name, &module.bytes).err().map(Failure::new));
    }
    failures.iter().for_each(|failure| _ = failure.report());
    if failures.is_empty() { Ok(()) } else { Err(Failure::Reported) }
}
