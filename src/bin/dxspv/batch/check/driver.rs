//! The steps of a check that need a Vulkan driver. They run in worker processes, so that a crash or
//! a hang costs one shader.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use dxspv::unstable::exec::{self, Compiler, Failure, Listing, Script, Vulkan};
use dxspv::unstable::pack::Digest;
use dxspv::{Options, Shader};
use serde::{Deserialize, Serialize};

use super::fault::{DISAGREEMENT, Fault};
use super::history::Steps;
use super::sample::{OptionSet, Sample};
use crate::batch::error::{Result, error};
use crate::batch::formats::baseline::{Outcome, SEPARATOR, Statistics};
use crate::batch::panics::guarded;
use crate::batch::printable::printable;
use crate::batch::worker::{HOW_TO_GET_VULKAN, Loss, Parent, Worker, quietly};

/// The contents of the files that the options came from, in the order of their reading.
pub type OptionFiles = Vec<Vec<u8>>;

#[derive(Serialize, Deserialize)]
struct Setup {
    files: OptionFiles,
    /// The hash that the worker's options must have.
    options: Digest,
    steps: Steps,
}

/// The device's name, or why there is none.
type Greeting = Result<String, String>;

#[derive(Serialize, Deserialize)]
struct Request<'a> {
    container: Cow<'a, [u8]>,
    checksum: Digest,
    /// Only if it differs from the last one.
    case: Option<Cow<'a, str>>,
    listing: Option<usize>,
}

/// What a driver made of a valid module. An inner error is the reason for leaving out that step.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    pub fault: Option<Fault>,
    pub comparison: Option<Result<(), String>>,
    pub statistics: Option<Result<Statistics, String>>,
}

pub struct Driver {
    pub device: String,
    setup: Setup,
    timeout: Duration,
    /// Each with the last case that it was sent. There is at most one for each thread.
    idle: Mutex<Vec<(Worker, Option<Arc<str>>)>>,
}

impl Driver {
    pub fn open(
        files: OptionFiles,
        options: &OptionSet,
        steps: Steps,
        timeout: Duration,
    ) -> Result<Self> {
        let setup = Setup { files, options: options.hash(), steps };
        let (worker, device) = start(&setup)?;
        let device = printable(device.trim()).into_owned();
        Ok(Self { device, setup, timeout, idle: Mutex::new(vec![(worker, None)]) })
    }

    /// An error is a worker that doesn't start.
    pub fn examine(&self, sample: &Sample) -> Result<Findings> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = idle().pop().and_then(|mut it| it.0.is_alive().then_some(it));
        let (mut worker, known_case) = match waiting {
            Some(waiting) => waiting,
            None => (start(&self.setup)?.0, None),
        };
        let (case, listing) = sample.case.clone().unzip();
        let is_new =
            |case: &&Arc<str>| !known_case.as_ref().is_some_and(|it| Arc::ptr_eq(it, case));
        let request = Request {
            container: Cow::Borrowed(&sample.container),
            checksum: sample.checksum,
            case: case.as_ref().filter(is_new).map(|text| Cow::Borrowed(&**text)),
            listing,
        };
        Ok(match worker.ask(&request, self.timeout) {
            Ok(findings) => {
                idle().push((worker, case.or(known_case)));
                findings
            }
            Err(loss) => {
                let is_late = matches!(loss, Loss::TimedOut(_));
                let outcome = if is_late { Outcome::Timeout } else { Outcome::DriverCrash };
                let fault = Fault::verbatim(outcome, loss.to_string());
                Findings { fault: Some(fault), ..Findings::default() }
            }
        })
    }
}

fn start(setup: &Setup) -> Result<(Worker, String)> {
    let (worker, greeting): (_, Greeting) = Worker::start(setup)?;
    Ok((worker, greeting.map_err(|obstacle| error!(Io, "{obstacle}"))?))
}

/// A worker's life. `read_options` makes the parent's options again.
pub fn serve(parent: &Parent, read_options: impl FnOnce(OptionFiles) -> Option<OptionSet>) {
    let Some(Setup { files, options: hash, steps }) = parent.next_request() else { return };
    let options = quietly(|| read_options(files)).filter(|options| options.hash() == hash);
    let options = options.ok_or("the overrides have changed since the check began".to_owned());
    let opened = options.and_then(|options| Ok((options, Device::open(steps)?)));
    parent.answer(&opened.as_ref().map(|(_, device)| device.name()));
    let Ok((options, mut device)) = opened else { return };
    let mut listings: Vec<Listing> = Vec::new();
    while let Some(Request { container, checksum, case, listing }) = parent.next_request() {
        if let Some(text) = case {
            listings = quietly(|| Script::parse(&text)).map_or(Vec::new(), |case| case.listings);
        }
        let options = options.of(checksum, listing.and_then(|index| listings.get(index)));
        let findings =
            guarded(|| quietly(|| device.examine(&container, &options))).unwrap_or_else(|panic| {
                Findings { fault: Some(Fault::new(Outcome::Crashed, panic)), ..Findings::default() }
            });
        // A device that failed may be lost, and mustn't take the next shaders with it.
        let is_sound = findings.fault.as_ref().is_none_or(|fault| fault.cause == DISAGREEMENT);
        if !is_sound && let Ok(fresh) = Device::open(steps) {
            device = fresh;
        }
        parent.answer(&findings);
    }
}

struct Device {
    runner: Option<Vulkan>,
    compiler: Option<Compiler>,
}

impl Device {
    fn open(steps: Steps) -> Result<Self, String> {
        let runner = steps.executes.then(Vulkan::new).transpose();
        let runner =
            runner.map_err(|it| format!("--execute needs Vulkan: {it}; {HOW_TO_GET_VULKAN}"))?;
        let compiler = steps.measures.then(|| Compiler::open(false)).transpose();
        let lacking = |reason: &dyn std::fmt::Display| {
            format!(
                "--stats needs a driver that reports statistics: {reason}. Without a GPU, install \
                 Mesa's RADV (`apt install libvulkan1 mesa-vulkan-drivers`) and set \
                 RADV_FORCE_FAMILY=navi21"
            )
        };
        let compiler = compiler.map_err(|failure| lacking(&failure))?;
        if let Some(compiler) = compiler.as_ref().filter(|it| !it.has_statistics()) {
            let name = compiler.name();
            return Err(lacking(&format_args!(
                "{name} lacks VK_KHR_pipeline_executable_properties"
            )));
        }
        Ok(Self { runner, compiler })
    }

    fn name(&self) -> &str {
        let compiler = self.compiler.as_ref().map(Compiler::name);
        compiler.or(self.runner.as_ref().map(Vulkan::name)).unwrap_or_default()
    }

    fn examine(&mut self, container: &[u8], options: &Options) -> Findings {
        let statistics = self.compiler.as_ref().map(|it| measure(it, container, options));
        let verdict = self.runner.as_mut().map(|runner| match Shader::decode(container, options) {
            Ok(shader) => exec::compare(runner, &shader, options),
            Err(error) => exec::Verdict::NotCompared(error.to_string()),
        });
        let (comparison, fault) = match verdict {
            None => (None, None),
            Some(exec::Verdict::Compared { .. }) => (Some(Ok(())), None),
            Some(exec::Verdict::NotCompared(reason)) => (Some(Err(reason)), None),
            Some(exec::Verdict::Mismatched(how)) => (Some(Ok(())), Some(Fault::mismatch(how))),
        };
        Findings { fault, comparison, statistics }
    }
}

fn measure(compiler: &Compiler, container: &[u8], options: &Options) -> Result<Statistics, String> {
    let translation = dxspv::translate(container, options).map_err(|error| error.to_string())?;
    let mut needed = translation.reflection().features().iter();
    if let Some(feature) = needed.find(|&feature| !compiler.features().contains(feature)) {
        return Err(format!("the device lacks {feature}"));
    }
    let found = compiler.statistics(translation.words()).map_err(|failure| match failure {
        Failure::Skipped(reason) => reason,
        failure => format!("the driver refuses it: {failure}"),
    })?;
    // Some drivers list a hash of the code among the counts.
    let counts = found.into_iter().filter(|(name, _)| !name.to_lowercase().contains("hash"));
    let storable = |name: &str| Arc::from(printable(name.trim()).replace(SEPARATOR, ","));
    let counts: Statistics = counts.map(|(name, count)| (storable(&name), count)).collect();
    if counts.is_empty() { Err("the driver reports nothing".into()) } else { Ok(counts) }
}
