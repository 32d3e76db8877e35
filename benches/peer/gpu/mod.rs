//! What a GPU's compiler makes of our modules and of the peer's, and how long it takes for them.

mod report;
mod table;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dxspv::unstable::exec::{Compiler, Failure};
use dxspv::unstable::{Vkd3dClient, validate};
use dxspv::{Device, Options, Stage, Target, Translator};
use rustix::time::{ClockId, clock_gettime};

use crate::Result;
use crate::corpus::{self, Sample, words};
use table::{Figures, Row, Table};

const PASSES: usize = 3;
const COLUMNS: [&str; 4] = ["dxspv-radv", "dxspv-default", "dxspv-drop-in", "libvkd3d-shader"];
/// The columns before this one are ours.
const PEER: usize = 3;

#[derive(Default)]
struct Arguments {
    paths: Vec<OsString>,
    peers: Option<PathBuf>,
    save: Option<PathBuf>,
    skips_times: bool,
}

impl Arguments {
    fn parse(words: &[OsString]) -> Result<Self> {
        let (mut parsed, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            let mut file =
                || words.next().map(PathBuf::from).ok_or(format!("{word:?} takes a file"));
            match word.to_str() {
                Some("--peers") => parsed.peers = Some(file()?),
                Some("--save") => parsed.save = Some(file()?),
                Some("--no-times") => parsed.skips_times = true,
                Some(flag) if flag.starts_with("--") => {
                    return Err(format!("unknown option {flag}").into());
                }
                _ => parsed.paths.push(word.clone()),
            }
        }
        Ok(parsed)
    }
}

/// By reason, the shaders that lack some figures.
#[derive(Default)]
struct Gaps(BTreeMap<String, Vec<String>>);

impl Gaps {
    fn add(&mut self, reason: impl Into<String>, name: &str) {
        self.0.entry(reason.into()).or_default().push(name.to_owned());
    }

    fn print(&self) {
        for (reason, names) in &self.0 {
            println!("{} left out, such as {}: {reason}", names.len(), names[0]);
        }
    }
}

/// The rows of the peers' file with their shaders, or else a row for each shader under the paths.
fn find_shaders(arguments: &Arguments, gaps: &mut Gaps) -> Result<(Table, Vec<Sample>)> {
    let (mut table, mut found) = (Table::default(), Vec::new());
    if let Some(file) = &arguments.peers {
        let read = fs::read_to_string(file).map_err(Into::into).and_then(|it| Table::parse(&it));
        table = read.map_err(|error| format!("{}: {error}", file.display()))?;
        for row in std::mem::take(&mut table.rows) {
            let mut places = arguments.paths.iter().map(|root| Path::new(root).join(&row.name));
            match places.find(|path| path.is_file()) {
                Some(path) => found.push((row, path)),
                None => gaps.add("no PATH holds it", &row.name),
            }
        }
    } else {
        for argument in &arguments.paths {
            let (root, files) = corpus::files(argument)?;
            for path in files {
                let below = path.strip_prefix(root).ok().filter(|_| root != path);
                let name = below.unwrap_or(&path).display().to_string();
                found.push((Row { name, stage: String::new(), figures: Vec::new() }, path));
            }
        }
    }
    let (mut samples, mut translator) = (Vec::new(), Translator::new());
    for (mut row, path) in found {
        let sample = Sample::load(path).and_then(|sample| {
            let shader = dxspv::Shader::decode(&sample.dxbc, &Options::new())?;
            Ok((translator.reflect(&shader, &Options::new())?.stage(), sample))
        });
        match sample {
            Ok((stage @ (Stage::Vertex | Stage::Pixel | Stage::Compute), sample)) => {
                row.stage = stage.to_string();
                table.rows.push(row);
                samples.push(sample);
            }
            Ok(_) => gaps.add("its stage can't be compiled alone", &row.name),
            Err(error) => match error.downcast_ref::<dxspv::Error>() {
                Some(error) => {
                    gaps.add(format!("dxspv refuses it ({:?})", error.kind()), &row.name)
                }
                None => gaps.add(error.to_string(), &row.name),
            },
        }
    }
    Ok((table, samples))
}

/// Other processes take none of it, and RADV compiles on the calling thread.
fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}

/// A module's figures, or why it has none.
fn measure(
    compiler: &Compiler,
    module: Option<&[u32]>,
    target: Target,
) -> Result<std::result::Result<Figures, Failure>> {
    let Some(module) = module else {
        return Ok(Err(Failure::Skipped("it isn't translated".to_owned())));
    };
    // An invalid module may crash the driver.
    if validate(module, target).map_err(|error| format!("spirv-val: {error}"))?.is_err() {
        return Ok(Err(Failure::Failed("its module is invalid".to_owned())));
    }
    let statistics = match compiler.statistics(module) {
        Ok(statistics) => statistics,
        Err(failure) => return Ok(Err(failure)),
    };
    let get = |name| statistics.get(name).copied().ok_or(format!("the driver reports no {name:?}"));
    Ok(Ok(Figures {
        instructions: get("Instructions")?,
        throughput: get("Inverse Throughput")?,
        scratch: get("Scratch size")?,
        time: None,
    }))
}

/// The modules take turns, so that a slow moment of the machine hits them alike.
fn add_times(
    compiler: &Compiler,
    modules: &[Option<Vec<u32>>],
    figures: &mut [Option<Figures>],
) -> Result<()> {
    for _ in 0..PASSES {
        for pair in modules.iter().zip(&mut *figures) {
            let (Some(module), Some(figures)) = pair else { continue };
            let time = compiler.time(module, thread_time)?;
            figures.time = Some(figures.time.map_or(time, |best| best.min(time)));
        }
    }
    Ok(())
}

pub fn run(arguments: &[OsString], peer: &Vkd3dClient) -> Result<()> {
    let (arguments, mut gaps) = (Arguments::parse(arguments)?, Gaps::default());
    let (mut table, samples) = find_shaders(&arguments, &mut gaps)?;
    if samples.is_empty() {
        gaps.print();
        return Err("found no vertex, pixel or compute shader that dxspv translates".into());
    }
    let compiler = Compiler::open(false)?;
    println!("{} shaders on {}", samples.len(), compiler.name());

    let (radv, drop_in) = ("radv".parse::<Device>()?, Vkd3dClient::built_in());
    let (options, mut translator) =
        ([Options::new().with_device(&radv), Options::new()], Translator::new());
    let targets = [options[0].target(), options[1].target(), Target::Vulkan1_0, Target::Vulkan1_0];
    let (mut measured, mut has_failed) = (Vec::new(), false);
    for ((row, sample), peer_takes_it) in
        table.rows.iter().zip(&samples).zip(corpus::probe(&samples)?)
    {
        let [described, default] = options.each_ref().map(|options| {
            translator.translate(&sample.dxbc, options).ok().map(|it| it.into_parts().0)
        });
        let theirs = peer_takes_it.then(|| peer.compile(&sample.dxbc, words)).flatten();
        let modules = [described, default, drop_in.compile(&sample.dxbc, words), theirs];
        let mut figures = Vec::new();
        for (column, module) in modules.iter().enumerate() {
            let result = measure(&compiler, module.as_deref(), targets[column])?;
            if let Err(failure) = &result {
                has_failed |= column < PEER && matches!(failure, Failure::Failed(_));
                gaps.add(format!("for {}, {failure}", COLUMNS[column]), &row.name);
            }
            figures.push(result.ok());
        }
        if !arguments.skips_times {
            add_times(&compiler, &modules, &mut figures)?;
        }
        measured.push(Row { figures, ..row.clone() });
    }
    gaps.print();

    let measured = Table { columns: COLUMNS.map(str::to_owned).into(), rows: measured };
    table.columns.splice(..0, measured.columns.iter().cloned());
    for (row, own) in table.rows.iter_mut().zip(&measured.rows) {
        row.figures.splice(..0, own.figures.iter().copied());
    }
    (PEER..table.columns.len()).for_each(|theirs| report::compare(&table, 0..PEER, theirs));
    if let Some(file) = &arguments.save {
        fs::write(file, measured.to_text()).map_err(|it| format!("{}: {it}", file.display()))?;
    }
    if has_failed {
        Err("a module of ours is invalid, or the driver refuses it".into())
    } else {
        Ok(())
    }
}
