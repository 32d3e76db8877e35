//! The files that a check writes.

use std::path::Path;

use dxspv::unstable::decode_text;
use dxspv::unstable::pack::Digest;

use super::{Report, html, junit, saved};
use crate::batch::error::Result;
use crate::batch::formats::baseline::HEADING;
use crate::batch::guard::{Folder, Format, Output};
use crate::batch::printable::name_of;
use crate::batch::subject::set_subject;

const REDUCED_HEADING: &str = "// Reduced from ";

static BASELINE: Format = Format {
    name: "a baseline",
    starts: |start| decode_text(start).trim_start().starts_with(HEADING),
    replaces_others: true,
};
static HTML: Format = Format {
    name: "a report",
    starts: |start| decode_text(start).contains(html::TITLE),
    replaces_others: true,
};
static JUNIT: Format = Format {
    name: "a report",
    starts: |start| decode_text(start).contains(junit::SUITE),
    replaces_others: true,
};
static SAVED: Format = Format {
    name: "saved results",
    starts: |start| decode_text(start).contains(saved::MARK),
    replaces_others: true,
};
static REDUCED: Format = Format {
    name: "a reduced listing",
    starts: |start| start.starts_with(REDUCED_HEADING.as_bytes()),
    replaces_others: false,
};

/// Where the results of a check go. Claim the folders first, as the files may lie in them.
#[derive(Default)]
pub struct ReportFiles {
    modules: Option<Folder>,
    reduced: Option<Folder>,
    baseline: Option<Output>,
    junit: Option<Output>,
    html: Option<Output>,
    saved: Option<Output>,
    json: Option<Output>,
}

impl ReportFiles {
    pub fn claim_modules(&mut self, folder: &Path) -> Result<()> {
        self.modules = Some(Folder::claim(folder, is_module_name)?);
        Ok(())
    }

    pub fn claim_reduced(&mut self, folder: &Path) -> Result<()> {
        self.reduced = Some(Folder::claim(folder, is_reduced_name)?);
        Ok(())
    }

    pub fn claim_baseline(&mut self, path: &Path) -> Result<()> {
        self.baseline = Some(Output::claim_as(path, &BASELINE)?);
        Ok(())
    }

    pub fn claim_junit(&mut self, path: &Path) -> Result<()> {
        self.junit = Some(Output::claim_as(path, &JUNIT)?);
        Ok(())
    }

    pub fn claim_html(&mut self, path: &Path) -> Result<()> {
        self.html = Some(Output::claim_as(path, &HTML)?);
        Ok(())
    }

    pub fn claim_saved(&mut self, path: &Path) -> Result<()> {
        self.saved = Some(Output::claim_as(path, &SAVED)?);
        Ok(())
    }

    pub fn claim_json(&mut self) -> Result<()> {
        self.json = Some(Output::claim(Path::new("-"))?);
        Ok(())
    }

    /// Whether a file that was found among the inputs is one that an earlier check put in one of
    /// the folders. The listings are meant as inputs if the user named their folder.
    pub(super) fn has_made(&self, path: &Path, named: &[std::path::PathBuf]) -> bool {
        let name = Path::new(path.file_name().unwrap_or_default());
        let holds_listing = |folder: &Folder| {
            folder.holds(path) && !named.iter().any(|it| folder.is(it)) && REDUCED.is_of(path)
        };
        is_module_name(name) && self.modules.as_ref().is_some_and(|folder| folder.holds(path))
            || is_reduced_name(name) && self.reduced.as_ref().is_some_and(holds_listing)
    }

    pub(super) fn make_module_folder(&self) -> Result<()> {
        self.modules.iter().try_for_each(Folder::make)
    }

    pub(super) fn keep_module(&self, hash: Digest, module: &[u8]) -> Result<()> {
        self.modules.iter().try_for_each(|it| it.store_if_different(&module_name(hash), module))
    }

    /// Writes all but the modules, which the check has kept as it went.
    pub fn write(&self, report: &Report, shaders_shown: usize) -> Result<()> {
        self.reduced.iter().try_for_each(|folder| write_reduced(folder, report))?;
        self.baseline.iter().try_for_each(|file| file.write(report.baseline().to_string()))?;
        self.junit.iter().try_for_each(|file| file.write(report.junit()))?;
        self.html.iter().try_for_each(|file| file.write(report.html(shaders_shown)))?;
        self.saved.iter().try_for_each(|file| file.write(report.saved()))?;
        self.json.iter().try_for_each(|file| file.write(report.json()))
    }
}

pub fn module_name(hash: Digest) -> String {
    format!("{hash}.spv")
}

fn is_module_name(name: &Path) -> bool {
    let stem = name.to_str().and_then(|name| name.strip_suffix(".spv"));
    stem.is_some_and(|stem| stem.parse::<Digest>().is_ok())
}

fn is_reduced_name(name: &Path) -> bool {
    let number = name.to_str().and_then(|name| name.strip_prefix("reduced-")?.strip_suffix(".asm"));
    number.is_some_and(|number| number.parse::<u32>().is_ok())
}

/// How many listings there are is known only after the work, too late to refuse. So they pass over
/// the numbers of inputs and of the user's files.
fn write_reduced(folder: &Folder, report: &Report) -> Result<()> {
    folder.make()?;
    set_subject(name_of(folder.path()));
    let mut number = 0;
    for (place, listing) in report.reduced() {
        let file = loop {
            number += 1;
            let name = format!("reduced-{number}.asm");
            match folder.claim_file(&name, &REDUCED) {
                Err(error) if folder.path().join(&name).exists() => {
                    log::warn!("taking the next number: {error}");
                }
                claimed => break claimed?,
            }
        };
        file.write(format!("{REDUCED_HEADING}{place}\n{listing}"))?;
    }
    Ok(())
}
