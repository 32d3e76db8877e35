//! The known faults of drivers, and the verdict on a device's results.

use std::collections::BTreeMap;

use dxspv::unstable::exec::Judgement;
use serde::Deserialize;

use crate::{Result, minimal};

/// By a part of the device's name, and then by the name of the fault's minimal module.
#[derive(Deserialize)]
pub struct KnownFaults(BTreeMap<String, BTreeMap<String, Fault>>);

/// Each value says how a run fails. To fail in another way is another fault.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fault {
    module: String,
    /// By place.
    #[serde(default)]
    corpus: BTreeMap<String, String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Verdict {
    /// By fault, the runs that fail as listed.
    pub known: BTreeMap<String, usize>,
    /// Entries that the list can do without.
    pub outdated: Vec<String>,
    pub errors: Vec<String>,
}

impl KnownFaults {
    pub fn read() -> Result<Self> {
        let path = format!("{}/faults.json", minimal::FOLDER);
        let text = std::fs::read_to_string(&path)?;
        Ok(serde_json::from_str(&text).map_err(|error| format!("{path}: {error}"))?)
    }

    pub fn judge(&self, device: &str, runs: &[(String, Judgement)]) -> Verdict {
        let mut verdict = Verdict::default();
        let runs: BTreeMap<_, _> = runs.iter().map(|(place, it)| (place.as_str(), it)).collect();
        let fails_as = |place: &str, how: &str| matches!(runs.get(place), Some(Judgement::Failed(reason)) if reason == how);
        let mut excused = Vec::new();
        let drivers = self.0.iter().filter(|(name, _)| device.contains(*name));
        for (name, fault) in drivers.flat_map(|(_, faults)| faults) {
            let module = format!("{}/{name}.spvasm", minimal::FOLDER);
            // Only the minimal module shows that it is the driver that is wrong.
            let is_shown = fails_as(&module, &fault.module);
            for (place, how) in fault.corpus.iter().chain([(&module, &fault.module)]) {
                match runs.get(place.as_str()) {
                    None => verdict.errors.push(format!("{place} is listed, but is no run")),
                    Some(Judgement::Failed(_)) if is_shown && fails_as(place, how) => {
                        *verdict.known.entry(name.clone()).or_default() += 1;
                        excused.push(place.clone());
                    }
                    Some(Judgement::Failed(_)) => {}
                    Some(_) => verdict.outdated.push(format!("{place} ({name})")),
                }
            }
        }
        for (place, judgement) in &runs {
            if let Judgement::Failed(reason) = judgement
                && !excused.iter().any(|it| it == place)
            {
                verdict.errors.push(format!("{place}: {reason}"));
            }
        }
        if !runs.values().any(|&it| *it == Judgement::Passed) {
            verdict.errors.push("no run passed".to_owned());
        }
        verdict
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "tests/drivers/sum.spvasm";

    /// The verdict when the module and one run end so, where "" is a pass.
    fn judge(device: &str, module: &str, run: &str) -> Verdict {
        let list = r#"{"Acme": {"sum": {"module": "wrong", "corpus": {"a.case:3": "crash"}}}}"#;
        let runs = [(MODULE, module), ("a.case:3", run), ("a.case:4", "")].map(|(place, how)| {
            let failure = Judgement::Failed(how.to_owned());
            (place.to_owned(), if how.is_empty() { Judgement::Passed } else { failure })
        });
        serde_json::from_str::<KnownFaults>(list).unwrap().judge(device, &runs)
    }

    #[test]
    fn listed_failures_are_counted() {
        let known = BTreeMap::from([("sum".to_owned(), 2)]);
        assert_eq!(judge("Acme 3000", "wrong", "crash"), Verdict { known, ..Verdict::default() });
    }

    #[test]
    fn a_list_excuses_no_other_device_and_no_other_failure() {
        assert_eq!(judge("Other", "", "crash").errors, ["a.case:3: crash"]);
        assert_eq!(judge("Acme", "wrong", "wrong").errors, ["a.case:3: wrong"]);
    }

    #[test]
    fn a_fault_that_its_module_no_longer_shows_excuses_nothing() {
        assert_eq!(judge("Acme", "", "crash").errors, ["a.case:3: crash"]);
    }

    #[test]
    fn a_listed_run_that_passes_is_named() {
        let Verdict { outdated, errors, .. } = judge("Acme", "wrong", "");
        assert_eq!((outdated, errors), (vec!["a.case:3 (sum)".to_owned()], vec![]));
    }

    #[test]
    fn missing_runs_are_errors() {
        let errors = KnownFaults::read().unwrap().judge("SwiftShader", &[]).errors;
        assert!(errors[0].ends_with("is listed, but is no run"), "{errors:?}");
        assert_eq!(errors.last().unwrap(), "no run passed");
    }

    #[test]
    fn the_manual_has_every_fault() {
        let manual = std::fs::read_to_string("docs/drivers.md").unwrap();
        for name in KnownFaults::read().unwrap().0.values().flat_map(BTreeMap::keys) {
            assert!(manual.contains(&format!("/{name}.spvasm")), "{name}");
        }
    }
}
