//! Runs one target under libFuzzer. `tools/fuzz` builds it, and sets these:
//!
//! - `DXSPV_FUZZ_TARGET`: the target's name.
//! - `DXSPV_FUZZ_FOLDER`: where its seeds and dictionary are written before libFuzzer reads them.
//! - `DXSPV_FUZZ_MINUTES`: the processor time after which to stop.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs, io, process, thread};

use dxspv_fuzz::targets::{self, Target};
use fastrand::Rng;
use libfuzzer_sys::{fuzz_crossover, fuzz_mutator, fuzz_target, fuzzer_mutate};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("DXSPV_FUZZ_TARGET").unwrap_or_default();
    targets::all().find(|target| target.name == name).unwrap_or_else(|| {
        let names: Vec<_> = targets::all().map(|target| target.name).collect();
        eprintln!("error: no target is called {name:?}; choose from {}", names.join(", "));
        process::exit(2)
    })
});

fuzz_target!(init: start(), |input: &[u8]| {
    (TARGET.run)(input);
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let (mut rng, max_size) = (Rng::with_seed(seed.into()), max_size.min(TARGET.max_bytes));
    let size = size.min(max_size);
    let Some(mutator) = TARGET.mutator.filter(|_| rng.u8(..4) != 0) else {
        return fuzzer_mutate(data, size, max_size);
    };
    let mut input = data[..size].to_vec();
    mutator(&mut input, &data[..size], &mut rng);
    copy_what_fits(&input, &mut data[..max_size])
});

fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
    let mut input = first.to_vec();
    let mutator = TARGET.mutator.unwrap_or(dxspv_fuzz::bytes::damage);
    mutator(&mut input, second, &mut Rng::with_seed(seed.into()));
    copy_what_fits(&input, out).min(TARGET.max_bytes)
});

fn copy_what_fits(input: &[u8], out: &mut [u8]) -> usize {
    let size = input.len().min(out.len());
    out[..size].copy_from_slice(&input[..size]);
    size
}

fn start() {
    LazyLock::force(&TARGET);
    if let Some(folder) = env::var_os("DXSPV_FUZZ_FOLDER") {
        write_seeds_and_words(Path::new(&folder)).expect("the seeds can't be written");
    }
    if let Ok(minutes) = env::var("DXSPV_FUZZ_MINUTES") {
        let minutes: f64 = minutes.parse().expect("the minutes are no number");
        thread::spawn(move || stop_after(Duration::from_secs_f64(60.0 * minutes)));
    }
}

fn write_seeds_and_words(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder.join("seeds"))?;
    let seeds = (TARGET.seeds)().into_iter().filter(|seed| seed.len() <= TARGET.max_bytes);
    for (number, seed) in seeds.enumerate() {
        fs::write(folder.join(format!("seeds/{number}")), seed)?;
    }
    let escape = |word: &str| word.bytes().map(|byte| format!("\\x{byte:02x}")).collect::<String>();
    let words = (TARGET.words)().into_iter().filter(|word| !word.is_empty());
    let lines: String = words.map(|word| format!("\"{}\"\n", escape(&word))).collect();
    fs::write(folder.join("words"), format!("# {}\n{lines}", TARGET.name))
}

/// libFuzzer's own limit is on the time of day, which says little on a busy machine.
fn stop_after(budget: Duration) {
    let mut used = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    while (used.tv_sec as u64) < budget.as_secs() {
        thread::sleep(Duration::from_secs(1));
        // SAFETY: `used` is a valid place for the result.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut used) };
    }
    eprintln!("{}: stopping after {} seconds of processor time", TARGET.name, used.tv_sec);
    // SAFETY: libFuzzer handles this signal, by ending after the current input.
    unsafe { libc::raise(libc::SIGUSR1) };
}
