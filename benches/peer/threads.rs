//! Whether two threads scale as two processes do, which they don't if they share anything.

use std::ffi::OsString;
use std::io::Read;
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

/// Says that it is ready, and starts when its input ends. Two that started apart would each have
/// the machine to itself for a while.
pub fn serve(samples: &[Sample]) -> Result<()> {
    println!();
    std::io::stdin().read_line(&mut String::new())?;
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
        worker.arg(WORKER).args(paths).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut children = [worker.spawn()?, worker.spawn()?];
        for output in children.iter_mut().filter_map(|child| child.stdout.as_mut()) {
            output.read_exact(&mut [0])?;
        }
        children.iter_mut().for_each(|child| child.stdin = None);
        let mut processes = 0.0;
        for child in children {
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
