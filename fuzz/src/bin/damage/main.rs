//! The damage run: translates many damaged copies of the corpus, and reports each kind of fault
//! with its smallest input. `tools/damage` starts it.

mod worker;

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io};

use dxspv_fuzz::{corpus, exercise, mutator, settings};
use fastrand::Rng;
use worker::{REFUSED, SEEN, VALID, Worker};

const USAGE: &str = "usage: tools/damage COPIES [SEED], or tools/damage FILE...";

/// The smallest input so far that shows one kind of fault.
struct Finding {
    count: u64,
    input: Vec<u8>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let numbers: Result<Vec<u64>, _> = arguments.iter().map(|it| it.parse()).collect();
    let is_clean = match numbers.as_deref() {
        _ if arguments == [worker::ARGUMENT] => worker::serve().map(|()| true)?,
        Ok(&[copies]) => run(copies, 1)?,
        Ok(&[copies, seed]) => run(copies, seed)?,
        Ok(_) => return Err(USAGE.into()),
        Err(_) => replay(&arguments)?,
    };
    Ok(ExitCode::from(u8::from(!is_clean)))
}

fn is_fault(verdict: &str) -> bool {
    ![REFUSED, VALID, SEEN].contains(&verdict)
}

/// Judges containers or listings as they are.
fn replay(paths: &[String]) -> Result<bool, Box<dyn Error>> {
    let (mut worker, mut is_clean) = (Worker::start()?, true);
    for path in paths {
        let mut input = fs::read(path).map_err(|error| format!("{path}: {error}"))?;
        if path.ends_with(".asm") {
            input = dxspv::assemble(&String::from_utf8(input)?)?;
        }
        mutator::sign(&mut input);
        let verdict = worker.judge(&input)?;
        println!("{path}: {verdict}");
        is_clean &= !is_fault(&verdict);
    }
    Ok(is_clean)
}

fn run(copies: u64, seed: u64) -> io::Result<bool> {
    let sources = [corpus::own_shaders(), corpus::outside_shaders()];
    let sources: Vec<_> = sources.iter().filter(|shaders| !shaders.is_empty()).collect();
    let (mut worker, mut rng) = (Worker::start()?, Rng::with_seed(seed));
    let (mut tally, mut findings) = (BTreeMap::new(), BTreeMap::new());
    for _ in 0..copies {
        let input = damaged_copy(&sources, &mut rng);
        let verdict = worker.judge(&input)?;
        if is_fault(&verdict) {
            let new = || Finding { count: 0, input: input.clone() };
            let finding = findings.entry(kind(&verdict)).or_insert_with(new);
            finding.count += 1;
            if input.len() < finding.input.len() {
                finding.input = input;
            }
        } else {
            *tally.entry(verdict).or_insert(0u64) += 1;
        }
    }

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("target").join("damage");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    for (number, (kind, finding)) in findings.iter().enumerate() {
        let path = folder.join(format!("{number}.dxbc"));
        println!("{:>7} {kind}\n        {}", finding.count, path.display());
        keep(&path, kind, &finding.input, &mut worker)?;
    }
    tally.iter().for_each(|(verdict, count)| println!("{count:>7} {verdict}"));
    let shaders: usize = sources.iter().map(|shaders| shaders.len()).sum();
    println!(
        "{copies} copies of {shaders} shaders, seed {seed}: {} kinds of fault",
        findings.len()
    );
    Ok(findings.is_empty())
}

fn damaged_copy(sources: &[&Vec<Vec<u8>>], rng: &mut Rng) -> Vec<u8> {
    let pick = |rng: &mut Rng| {
        let shaders = sources[rng.usize(..sources.len())];
        &shaders[rng.usize(..shaders.len())]
    };
    let mut original = pick(rng).clone();
    mutator::sign(&mut original);
    let mut input = original.clone();
    while input.starts_with(&original) {
        for _ in 0..1 << rng.u8(..4) {
            mutator::damage_shader(&mut input, pick(rng), rng);
        }
    }
    if rng.u8(..3) == 0 {
        mutator::add_settings(&mut input, rng);
    }
    input
}

/// The first line of a verdict, without the numbers and names that vary within a kind.
fn kind(verdict: &str) -> String {
    let words = verdict.lines().next().unwrap_or_default().split_whitespace();
    let varies = |word: &str| {
        word.contains(|it: char| it.is_ascii_digit())
            && !word.contains(".rs:")
            && !word.contains("VUID")
    };
    words.map(|word| if varies(word) { "_" } else { word }).take(30).collect::<Vec<_>>().join(" ")
}

/// Writes a reduced input, and beside it the verdict, the options and the listing.
fn keep(path: &Path, fault: &str, input: &[u8], worker: &mut Worker) -> io::Result<()> {
    let input =
        mutator::reduce(input, &mut |it| worker.judge(it).is_ok_and(|it| kind(&it) == fault));
    fs::write(path, &input)?;
    let verdict = worker.judge(&input)?;
    let mut text: String = verdict.lines().map(|line| format!("// {line}\n")).collect();
    // Unconfined, so only after a fault that ends no process.
    if verdict.starts_with("invalid") || verdict.starts_with("panicked") {
        let listing = std::panic::catch_unwind(|| {
            let shader = dxspv::Shader::decode(&input, &Default::default()).ok()?;
            Some(dxspv::disassemble(&shader))
        });
        let options = std::panic::catch_unwind(|| exercise::decode(&input).map(|it| it.1));
        for field in options.ok().flatten().iter().flat_map(settings::describe) {
            text += &format!("// option {field:.2000}\n");
        }
        text += &listing.ok().flatten().unwrap_or_default();
    }
    fs::write(path.with_extension("txt"), text)
}
