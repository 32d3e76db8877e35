//! A second process for work that a driver may crash or never finish.
//!
//! A worker is this program again, with the same arguments and `DXSPV_WORKER` set. It greets its
//! parent, and then answers one request at a time. Each message is a line of JSON.

use std::fmt;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::{Result, error};

const VARIABLE: &str = "DXSPV_WORKER";
/// Sets a worker's messages apart from what its driver prints.
const MARK: &[u8] = b"dxspv-worker ";
/// Opening a device is no shader's time, but may hang too.
const TIME_TO_START: Duration = Duration::from_secs(120);
/// As on the threads of a batch.
const STACK_BYTES: usize = 16 << 20;

pub const HOW_TO_GET_VULKAN: &str = "on Debian and Ubuntu, `apt install libvulkan1 \
    mesa-vulkan-drivers` brings a driver that needs no GPU; elsewhere, `conda install -c \
    conda-forge libvulkan-loader mesa-lavapipe` or your GPU's driver for Vulkan 1.3";

/// Why a request got no answer. The worker is then gone.
pub enum Loss {
    /// With how the process ended.
    Crashed(String),
    TimedOut(Duration),
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crashed(status) => write!(f, "the driver's process ended with {status}"),
            Self::TimedOut(limit) => write!(f, "it took longer than {} s", limit.as_secs_f64()),
        }
    }
}

/// The parent's end. Dropping it kills the process.
pub struct Worker {
    process: Child,
    requests: Sender<Vec<u8>>,
    answers: Receiver<Vec<u8>>,
}

impl Worker {
    /// Starts one, and returns its answer to `setup`.
    pub fn start<A: DeserializeOwned>(setup: &impl Serialize) -> Result<(Self, A)> {
        let failed =
            |cause: &dyn fmt::Display| error!(Io, "a worker process didn't start: {cause}");
        let mut worker = Self::spawn().map_err(|cause| failed(&cause))?;
        let greeting = worker.ask(setup, TIME_TO_START).map_err(|loss| failed(&loss))?;
        Ok((worker, greeting))
    }

    fn spawn() -> io::Result<Self> {
        let process = Command::new(std::env::current_exe()?)
            .args(std::env::args_os().skip(1))
            .env(VARIABLE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let ((requests, to_write), (were_read, answers)) = (channel(), channel());
        let mut worker = Self { process, requests, answers };
        let pipes = worker.process.stdin.take().zip(worker.process.stdout.take());
        let (mut input, output) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        // Either pipe may block for ever, so each has a thread.
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|line| input.write_all(&line)))?;
        thread::Builder::new().spawn(move || pass_on(BufReader::new(output), &were_read))?;
        Ok(worker)
    }

    /// A worker that was killed while it waited is no fault of the next request.
    pub fn is_alive(&mut self) -> bool {
        self.process.try_wait().is_ok_and(|status| status.is_none())
    }

    pub fn ask<A: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        timeout: Duration,
    ) -> Result<A, Loss> {
        // If the process is gone, its closed output tells.
        let _ = self.requests.send(line_of(request));
        let answer = self.answers.recv_timeout(timeout);
        if let Ok(Ok(answer)) = answer.as_ref().map(|line| serde_json::from_slice(line)) {
            return Ok(answer);
        }
        let status = self.end();
        Err(match answer {
            Err(RecvTimeoutError::Timeout) => Loss::TimedOut(timeout),
            _ => Loss::Crashed(status),
        })
    }

    fn end(&mut self) -> String {
        let _ = self.process.kill();
        let status = self.process.wait().map_or_else(|it| it.to_string(), |it| it.to_string());
        status.replace(" (core dumped)", "")
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.end();
    }
}

/// The worker's end.
pub struct Parent(Receiver<Vec<u8>>);

impl Parent {
    /// Whether this process is a worker.
    pub fn exists() -> bool {
        std::env::var_os(VARIABLE).is_some()
    }

    /// Does a worker's work. The process ends with its parent, also while a driver hangs.
    pub fn serve(work: impl FnOnce(&Self) + Send + 'static) -> Result<()> {
        let (were_read, requests) = channel();
        thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(move || {
                let has_panicked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                    work(&Self(requests));
                }));
                std::process::exit(i32::from(has_panicked.is_err()));
            })
            .map_err(|cause| error!(Io, "a worker has no thread: {cause}"))?;
        #[allow(clippy::disallowed_methods, reason = "it is the parent's pipe, and no input")]
        pass_on(io::stdin().lock(), &were_read);
        Ok(())
    }

    pub fn next_request<R: DeserializeOwned>(&self) -> Option<R> {
        serde_json::from_slice(&self.0.recv().ok()?).ok()
    }

    pub fn answer(&self, answer: &impl Serialize) {
        let _ = io::stdout().lock().write_all(&line_of(answer));
    }
}

/// Does again what has already given its warnings. No thread logs meanwhile.
pub fn quietly<T>(work: impl FnOnce() -> T) -> T {
    let level = log::max_level();
    log::set_max_level(log::LevelFilter::Off);
    let result = work();
    log::set_max_level(level);
    result
}

/// It starts with a line break too, since the driver may have left a line open.
fn line_of(message: &impl Serialize) -> Vec<u8> {
    [b"\n", MARK, &serde_json::to_vec(message).unwrap_or_default(), b"\n"].concat()
}

/// Sends on the messages in a stream, and shows the rest where it can't spoil a report.
fn pass_on(stream: impl BufRead, messages: &Sender<Vec<u8>>) {
    for line in stream.split(b'\n').map_while(Result::ok).filter(|line| !line.is_empty()) {
        match line.strip_prefix(MARK) {
            Some(message) => drop(messages.send(message.to_vec())),
            None => drop(writeln!(io::stderr(), "{}", String::from_utf8_lossy(&line))),
        }
    }
}
