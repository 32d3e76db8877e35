//! Executes the runs of `dxspv run` in a worker process, so that a crash or a hang costs one run.

use std::collections::BTreeMap;
use std::time::Duration;

use dxspv::unstable::exec::{self, Executor, Judgement, Output, Run, Script, Vulkan};
use serde::{Deserialize, Serialize};

use crate::batch::set_subject;
use crate::batch::worker::{Parent, Worker, quietly};
use crate::failure::{Failure, Outcome};

const RENDER_TARGETS: u32 = 8;

/// The device's name and whether the layer validates, or why there is no device.
pub type Greeting = Result<(String, bool), String>;

/// A worker goes through a case once, so its runs are asked for in their order.
#[derive(Serialize, Deserialize)]
struct Request {
    /// The name and text of a case that the worker is to begin.
    case: Option<(String, String)>,
    run: usize,
    on_vulkan: bool,
}

#[derive(Serialize, Deserialize)]
enum Ending {
    Passed,
    Skipped(String),
    Failed(String),
}

/// With the outputs by their names, if the job ran.
type Answer = (Ending, Option<BTreeMap<String, Vec<u32>>>);

pub struct Executors {
    /// With whether it has the case.
    worker: Option<(Worker, bool)>,
    uses_vulkan: bool,
    timeout: Duration,
    case: (String, String),
}

impl Executors {
    pub fn start(uses_vulkan: bool, timeout: Duration) -> Outcome<(Self, Option<Greeting>)> {
        let (worker, greeting) = Worker::start(&uses_vulkan).map_err(Failure::new)?;
        let worker = Some((worker, false));
        Ok((Self { worker, uses_vulkan, timeout, case: Default::default() }, greeting))
    }

    pub fn begin_case(&mut self, name: String, text: String) {
        self.case = (name, text);
        self.worker.iter_mut().for_each(|(_, has_case)| *has_case = false);
    }

    /// `number` counts the runs of the case.
    pub fn execute(
        &mut self,
        (number, run): (usize, &Run),
        executor: Executor,
    ) -> Outcome<(Judgement, Option<exec::Outcome>)> {
        let alive = self.worker.take().and_then(|mut it| it.0.is_alive().then_some(it));
        let (mut worker, has_case) = match alive {
            Some(alive) => alive,
            None => {
                let started = Worker::start::<Option<Greeting>>(&self.uses_vulkan);
                (started.map_err(Failure::new)?.0, false)
            }
        };
        let (case, on_vulkan) =
            ((!has_case).then(|| self.case.clone()), executor == Executor::Vulkan);
        let (ending, outputs): Answer =
            match worker.ask(&Request { case, run: number, on_vulkan }, self.timeout) {
                Ok(answer) => answer,
                Err(loss) => return Ok((Judgement::Failed(loss.to_string()), None)),
            };
        self.worker = Some((worker, true));
        let outcome = outputs.map(|mut outputs| {
            let found = |output: Output| Some((output, outputs.remove(&output.to_string())?));
            shown_outputs(run).filter_map(found).collect()
        });
        let judgement = match ending {
            Ending::Passed => Judgement::Passed,
            Ending::Skipped(reason) => Judgement::Skipped(reason),
            Ending::Failed(reason) => Judgement::Failed(reason),
        };
        Ok((judgement, outcome))
    }
}

/// Those for tables and pictures.
fn shown_outputs(run: &Run) -> impl Iterator<Item = Output> {
    run.expectations.iter().map(|it| it.output).chain((0..RENDER_TARGETS).map(Output::Target))
}

/// A worker's life.
pub fn serve(parent: &Parent) {
    let Some(uses_vulkan) = parent.next_request::<bool>() else { return };
    let mut vulkan = uses_vulkan.then(Vulkan::new);
    let greeting: Option<Greeting> = vulkan.as_ref().map(|opened| match opened {
        Ok(vulkan) => Ok((vulkan.name().to_owned(), vulkan.is_validating())),
        Err(failure) => Err(failure.to_string()),
    });
    parent.answer(&greeting);
    let mut next = parent.next_request::<Request>();
    while let Some((name, text)) = next.as_mut().and_then(|request| request.case.take()) {
        set_subject(name);
        let (Ok(case), mut number) = (quietly(|| Script::parse(&text)), 0) else { return };
        let _ = case.try_for_each_run(|run| {
            loop {
                let request = next.as_ref().filter(|request| request.case.is_none()).ok_or(())?;
                if request.run != number {
                    number += 1;
                    return Ok::<_, ()>(());
                }
                let result = match vulkan.as_mut().filter(|_| request.on_vulkan) {
                    Some(Ok(vulkan)) => vulkan.run(&run.job),
                    Some(Err(failure)) => Err(failure.clone()),
                    None => exec::interpret(&run.job),
                };
                parent.answer(&answer(run, result));
                next = parent.next_request();
            }
        });
    }
}

fn answer(run: &Run, result: Result<exec::Outcome, exec::Failure>) -> Answer {
    let ending = match run.judge(&result) {
        Judgement::Passed => Ending::Passed,
        Judgement::Skipped(reason) => Ending::Skipped(reason),
        Judgement::Failed(reason) => Ending::Failed(reason),
    };
    let outputs = result.ok().map(|mut outcome| {
        let found = |output: Output| Some((output.to_string(), outcome.remove(&output)?));
        shown_outputs(run).filter_map(found).collect()
    });
    (ending, outputs)
}
