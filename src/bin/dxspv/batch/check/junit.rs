//! A check's result as JUnit XML.

use super::markup::Markup;
use super::report::Report;

/// Marks a JUnit file as such a report.
pub const SUITE: &str = "<testsuite name=\"dxspv check\"";

enum Ending {
    Passed,
    Skipped(String),
    Failed(String),
}

fn failure(kind: &str, message: &str, text: &str) -> Ending {
    let (message, text) = (Markup(message), Markup(text));
    Ending::Failed(format!(r#"<failure type="{kind}" message="{message}">{text}</failure>"#))
}

impl Report {
    /// A test case for each shader and threshold. A failure that the baseline knows is a skipped one.
    pub fn junit(&self) -> String {
        let shaders = self.shaders.iter().map(|shader| {
            let ending = match (&shader.fault, self.counts_against(shader)) {
                (Some(fault), true) => failure(fault.outcome.name(), &fault.cause, &fault.message),
                (Some(fault), false) => Ending::Skipped(format!(
                    r#"<skipped message="known: {}"/>"#,
                    Markup(&fault.cause)
                )),
                (None, true) => failure(
                    "changed",
                    &shader.history(),
                    shader.diff.as_ref().map_or("", |it| &it.text),
                ),
                (None, false) => Ending::Passed,
            };
            (shader.name.clone(), ending)
        });
        let missing = self.missing().iter().cloned();
        let missing =
            missing.map(|name| (name, failure("missing", "only the baseline has it", "")));
        let limits = self.limits.iter().map(|limit| {
            let ending = if limit.holds {
                Ending::Passed
            } else {
                failure("threshold", &limit.to_string(), "")
            };
            (format!("threshold on {}", limit.total.name), ending)
        });
        let (mut cases, mut tests, mut failures, mut skipped) = (String::new(), 0, 0, 0);
        for (name, ending) in shaders.chain(missing).chain(limits) {
            tests += 1;
            failures += usize::from(matches!(ending, Ending::Failed(_)));
            skipped += usize::from(matches!(ending, Ending::Skipped(_)));
            let body = match &ending {
                Ending::Passed => "",
                Ending::Skipped(body) | Ending::Failed(body) => body,
            };
            let name = Markup(&name);
            cases += &format!("<testcase classname=\"dxspv\" name=\"{name}\">{body}</testcase>\n");
        }
        let property = |(label, name): (&str, String)| {
            format!("<property name=\"{label}\" value=\"{}\"/>\n", Markup(&name))
        };
        let properties: String = self.tools().into_iter().map(property).collect();
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="0""#);
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n\
             {SUITE} {counts} skipped=\"{skipped}\">\n<properties>\n{properties}</properties>\n\
             {cases}</testsuite>\n</testsuites>\n"
        )
    }
}
