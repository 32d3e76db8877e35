//! The pictures that `dxspv run --png` saves of render targets.

use std::collections::HashMap;
use std::path::Path;

use dxspv::Stage;
use dxspv::unstable::exec::{self, Executor, Output, Run, Script};

use crate::batch::guard::{self, Folder, Format};
use crate::failure::{Failure, Outcome, name_of};

static PNG: Format = Format {
    name: "a PNG picture",
    starts: |start| start.starts_with(b"\x89PNG"),
    replaces_others: false,
};

pub struct Pictures<'a> {
    folder: Folder,
    /// By name, each with its case.
    files: HashMap<String, (&'a Path, guard::Output)>,
}

impl<'a> Pictures<'a> {
    pub fn new(folder: &Path) -> Outcome<Self> {
        let folder = Folder::claim(folder, |_| false).map_err(Failure::new)?;
        Ok(Self { folder, files: HashMap::new() })
    }

    /// Claims the pictures that a case may give: one for each output of each pixel shader.
    pub fn claim(&mut self, path: &'a Path, case: &Script, executors: &[Executor]) -> Outcome {
        case.try_for_each_run(|run| {
            let shader = run.job.shader(Stage::Pixel);
            let outputs = shader.iter().flat_map(|shader| shader.output_signature());
            for target in outputs.filter_map(|element| element.register()) {
                for &executor in
                    executors.iter().filter(|&&it| run.error.is_none() && run.is_for(it))
                {
                    self.file(path, run, executor, target)?;
                }
            }
            Ok(())
        })
    }

    pub fn make_folder(&self) -> Outcome {
        self.folder.make().map_err(Failure::new)
    }

    pub fn save(
        &mut self,
        case: &'a Path,
        run: &Run,
        outcomes: &[(Executor, &exec::Outcome)],
    ) -> Outcome {
        for &(executor, outcome) in outcomes {
            for (output, words) in outcome {
                let Output::Target(target) = *output else { continue };
                let picture = exec::target_to_png(&run.job, target, words);
                let picture = picture.map_err(|error| Failure::about(case, error))?;
                self.file(case, run, executor, target)?.write(picture).map_err(Failure::new)?;
            }
        }
        Ok(())
    }

    fn file(
        &mut self,
        case: &'a Path,
        run: &Run,
        executor: Executor,
        target: u32,
    ) -> Outcome<&guard::Output> {
        let stem = case.file_stem().unwrap_or_default().to_string_lossy();
        let name =
            format!("{stem}-{}-{}-{}.png", run.line, executor.name(), Output::Target(target));
        if !self.files.contains_key(&name) {
            let file = self.folder.claim_file(&name, &PNG).map_err(Failure::new)?;
            self.files.insert(name.clone(), (case, file));
        }
        let (owner, file) = &self.files[&name];
        if *owner != case && !guard::is_same_file(owner, case) {
            let message =
                format!("two outputs go there, of {} and {}", name_of(owner), name_of(case));
            return Err(Failure::about(&self.folder.path().join(name), message));
        }
        Ok(file)
    }
}
