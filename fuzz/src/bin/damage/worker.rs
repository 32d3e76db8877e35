//! Judges inputs in a process of its own, so that an abort or a hang is one more verdict.
//!
//! Inputs and verdicts pass through its standard streams, each after its length.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::Duration;
use std::{env, panic, thread};

use dxspv::Translator;
use dxspv_fuzz::exercise;
use dxspv_fuzz::validator::Validator;

pub const ARGUMENT: &str = "--worker";
const STACK_BYTES: usize = 256 << 10;
const MEMORY_BYTES: libc::rlim_t = 512 << 20;
const TIME: Duration = Duration::from_secs(2);

/// What became of an input. Any other verdict describes a fault.
pub const REFUSED: &str = "refused";
pub const VALID: &str = "translated to a valid module";
pub const SEEN: &str = "translated to a module already found valid";

pub struct Worker(Child);

impl Worker {
    pub fn start() -> io::Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.arg(ARGUMENT).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().map(Self)
    }

    pub fn judge(&mut self, input: &[u8]) -> io::Result<String> {
        let sent = send(self.0.stdin.as_mut().unwrap(), input);
        if let Ok(verdict) = sent.and_then(|()| receive(self.0.stdout.as_mut().unwrap())) {
            return Ok(String::from_utf8_lossy(&verdict).into());
        }
        let mut ended = std::mem::replace(self, Self::start()?);
        let last_words = io::read_to_string(ended.0.stderr.take().unwrap())?;
        let status = ended.0.wait()?;
        Ok(match status.signal() {
            Some(libc::SIGPROF) => format!("it takes more than {TIME:?}"),
            _ => format!("{status}: {}", last_words.trim()),
        })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

fn send(to: &mut impl Write, message: &[u8]) -> io::Result<()> {
    to.write_all(&[&message.len().to_le_bytes(), message].concat())?;
    to.flush()
}

fn receive(from: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = 0usize.to_le_bytes();
    from.read_exact(&mut length)?;
    let mut message = vec![0; usize::from_le_bytes(length)];
    from.read_exact(&mut message)?;
    Ok(message)
}

/// The worker's side. It ends when its input does.
pub fn serve() -> io::Result<()> {
    static PANIC: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|info| {
        *PANIC.lock().unwrap() = info.to_string().replacen('\n', " ", 1)
    }));
    let (mut translator, mut validator) = (Translator::new(), Validator::new());
    while let Ok(input) = receive(&mut io::stdin()) {
        let result = confined(|| {
            exercise::decode(&input).map(|(shader, _)| dxspv::disassemble(&shader));
            exercise::translate(&input, &mut translator)
        })?;
        let verdict =
            match result.map(|it| it.map(|(words, target)| validator.check(&words, target))) {
                Ok(None) => REFUSED.to_owned(),
                Ok(Some(Ok(is_new))) => if is_new { VALID } else { SEEN }.to_owned(),
                Ok(Some(Err(complaint))) => format!("invalid: {complaint}"),
                Err(_) => {
                    translator = Translator::new();
                    PANIC.lock().unwrap().clone()
                }
            };
        send(&mut io::stdout(), verdict.as_bytes())?;
    }
    Ok(())
}

/// Runs `work` on a small stack. Too much memory or processor time ends the process.
fn confined<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<thread::Result<T>> {
    set_limits(Some(MEMORY_BYTES), TIME)?;
    let result = thread::scope(|scope| {
        let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        thread.map(|thread| thread.join())
    });
    set_limits(None, Duration::ZERO)?;
    result
}

fn set_limits(memory: Option<libc::rlim_t>, time: Duration) -> io::Result<()> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    let after = |seconds| libc::timeval { tv_sec: seconds, tv_usec: 0 };
    let timer = libc::itimerval { it_interval: after(0), it_value: after(time.as_secs() as _) };
    // SAFETY: the pointers are to live values of the right types, or null where that is allowed.
    let has_failed = unsafe {
        libc::getrlimit(libc::RLIMIT_DATA, &mut limit) != 0 || {
            limit.rlim_cur = memory.unwrap_or(limit.rlim_max);
            libc::setrlimit(libc::RLIMIT_DATA, &limit) != 0
                || libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) != 0
        }
    };
    if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
}
