//! Whether two threads scale as two processes do, which they don't if they share anything.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use dxspv::Options;

use crate::Result;
use crate::corpus::Sample;
use crate::speed::warm_translator;

/// The mode of the child processes.
pub const WORKER: &str = "--worker";
const SPAN: Duration = Duration::from_millis(500);
const ROUNDS: usize = 12;

/// Shaders a second.
fn work(samples: &[Sample]) -> f64 {
    let (mut translate, start, mut done) = (warm_translator(Options::new()), Instant::now(), 0);
    while start.elapsed() < SPAN {
        done += samples.iter().filter(|sample| translate(&sample.dxbc) > 0).count();
    }
    done as f64 / start.elapsed().as_secs_f64()
}

pub fn serve(samples: &[Sample]) -> Result<()> {
    println!("{}", work(samples));
    Ok(())
}

pub fn report(samples: &[Sample], paths: &[OsString]) -> Result<()> {
    let mut best = [0f64; 3];
    for _ in 0..ROUNDS {
        let threads = std::thread::scope(|scope| {
            let other = scope.spawn(|| work(samples));
            work(samples) + other.join().expect("the thread panicked")
        });
        let mut worker = Command::new(std::env::current_exe()?);
        worker.arg(WORKER).args(paths).stdout(Stdio::piped());
        let mut processes = 0.0;
        for child in [worker.spawn()?, worker.spawn()?] {
            processes +=
                String::from_utf8(child.wait_with_output()?.stdout)?.trim().parse::<f64>()?;
        }
        for (best, rate) in best.iter_mut().zip([work(samples), threads, processes]) {
            *best = best.max(rate);
        }
    }
    for (name, rate) in ["one thread", "two threads", "two processes"].into_iter().zip(best) {
        println!("{name:<14}{rate:>9.0} shaders/s {:>6.2}x", rate / best[0]);
    }
    Ok(())
}
