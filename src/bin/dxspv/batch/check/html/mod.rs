//! A check's result as one page, with nothing to fetch. Its script only sorts and filters the table.

mod chart;
mod code;
mod table;

use std::collections::HashSet;
use std::fmt::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use dxspv::Opcode;
use sha2::{Digest, Sha256};

use super::markup::Markup;
use super::report::Report;
use super::statistics::{Total, harm, percent_text};
use crate::batch::tally::{counted, tally_text};
use code::DiffGroups;

/// Marks a page as such a report.
pub const TITLE: &str = "<title>dxspv check: ";
const SCRIPT: &str = include_str!("table.js");

struct Page<'a> {
    report: &'a Report,
    ranking: Vec<usize>,
    /// The shaders whose code it has, in their order, and again for looking up.
    shown: (Vec<usize>, HashSet<usize>),
    diffs: DiffGroups,
    /// How many shaders and diffs it has in full.
    room: usize,
}

impl Report {
    /// The page. It shows the code of at most `shaders_shown` shaders, the notable ones first.
    pub fn html(&self, shaders_shown: usize) -> String {
        let with_code =
            self.worth_showing().into_iter().filter(|&it| self.shaders[it].code.is_some());
        let (shown, ranking) = (Vec::from_iter(with_code.take(shaders_shown)), self.ranking());
        let page = Page {
            report: self,
            diffs: DiffGroups::of(self, &ranking),
            ranking,
            shown: (shown.clone(), shown.into_iter().collect()),
            room: shaders_shown,
        };
        let mut text = String::new();
        let _ = page.write(&mut text);
        text
    }
}

impl Page<'_> {
    fn write(&self, out: &mut String) -> fmt::Result {
        self.write_head(out)?;
        self.write_failures(out)?;
        self.write_changes(out)?;
        self.write_table(out)?;
        self.write_diffs(out)?;
        self.write_code(out)?;
        self.write_coverage(out)?;
        writeln!(out, "<script>{}</script>", script())
    }

    fn write_head(&self, out: &mut String) -> fmt::Result {
        let report = self.report;
        let (class, verdict) = if report.passed() { ("good", "passed") } else { ("bad", "failed") };
        // The policy lets this one script run, and so none that a name might bring.
        let script_hash = BASE64_STANDARD.encode(Sha256::digest(script()));
        writeln!(
            out,
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=Content-Security-Policy content=\"default-src 'none'; \
             style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'\">\n\
             {TITLE}{verdict}</title>\n<style>\n{}</style>\n\
             <h1>dxspv check: <span class={class}>{verdict}</span></h1>\n<p class=tools>",
            include_str!("page.css"),
        )?;
        for (label, name) in report.tools() {
            writeln!(
                out,
                "<span><span class=faint>{label}</span> <bdi>{}</bdi></span>",
                Markup(&name)
            )?;
        }
        writeln!(out, "</p>\n<ul class=totals>")?;
        for (name, count, _) in report.totals().into_iter().filter(|total| total.2) {
            let class = match name {
                _ if count == 0 => "faint",
                "failed" | "mismatched" | "broken" | "missing" => "bad",
                _ => "plain",
            };
            writeln!(out, "<li class={class}><b>{count}</b> {name}</li>")?;
        }
        writeln!(out, "</ul>")?;
        for limit in &report.limits {
            let class = if limit.holds { "good" } else { "bad" };
            writeln!(out, "<p class=\"note {class}\">{}</p>", Markup(&limit.to_string()))?;
        }
        for hint in report.hints() {
            writeln!(out, "<p class=note>Note: {}.</p>", Markup(&hint))?;
        }
        let gaps = report.gaps().map(|(title, reasons)| tally_text(title, &reasons));
        let caveat =
            (!report.setup.steps.validates).then(|| "The modules were not validated.".into());
        let mut lines = gaps.into_iter().filter(|line| !line.is_empty()).chain(caveat);
        lines.try_for_each(|line| writeln!(out, "<p class=faint>{}</p>", Markup(&line)))
    }

    /// A shader's name, which leads to its code if the page has that.
    fn link(&self, index: usize) -> String {
        let name = Markup(&self.report.shaders[index].name);
        match self.shown.1.contains(&index) {
            true => format!("<a href=\"#shader-{index}\">{name}</a>"),
            false => name.to_string(),
        }
    }

    fn write_failures(&self, out: &mut String) -> fmt::Result {
        let groups = self.report.groups();
        if !groups.is_empty() {
            writeln!(out, "<h2>Failures by cause</h2>")?;
        }
        for group in groups {
            let (count, outcome) = (group.members.len(), group.fault.outcome.name());
            let (cause, message) = (Markup(&group.fault.cause), Markup(&group.fault.message));
            let (state, class, known) = match group.is_known {
                true => ("", "faint", " <span class=faint>(known to the baseline)</span>"),
                false => (" open", "bad", ""),
            };
            writeln!(
                out,
                "<details{state}><summary><b class={class}>{count} {outcome}:</b> {cause}{known}\
                 </summary>\n<p>Smallest: {}</p><pre>{message}</pre>",
                self.link(group.members[0]),
            )?;
            if let Some(Ok(listing)) = &self.report.shaders[group.members[0]].reduced {
                writeln!(out, "<p>Reduced:</p><pre>{}</pre>", Markup(listing))?;
            }
            writeln!(out, "</details>")?;
        }
        Ok(())
    }

    fn write_changes(&self, out: &mut String) -> fmt::Result {
        let Report { shaders, compared_with, .. } = self.report;
        let totals = self.report.statistics();
        let pairs = |read: &dyn Fn(&super::report::Checked) -> [Option<u64>; 2]| {
            Vec::from_iter(shaders.iter().map(read).filter_map(|[then, now]| then.zip(now)))
        };
        let sizes = pairs(&|shader| shader.sizes());
        let sum =
            |side: fn(&(u64, u64)) -> u64| sizes.iter().map(side).fold(0, u64::saturating_add);
        let bytes = Total {
            name: "Module bytes".into(),
            all: shaders.iter().filter_map(|it| it.sizes()[1]).fold(0, u64::saturating_add),
            shared: sizes.len(),
            before: sum(|pair| pair.0),
            after: sum(|pair| pair.1),
            helped: sizes.iter().filter(|(then, now)| now < then).count(),
            hurt: sizes.iter().filter(|(then, now)| now > then).count(),
        };
        let is_compared = compared_with.is_some();
        writeln!(
            out,
            "<h2>{}</h2><div class=beside><div>",
            if is_compared { "Changes" } else { "Totals" }
        )?;
        let (leading, others): (Vec<_>, Vec<_>) = totals.iter().partition(|total| total.leads());
        write_totals(out, [&bytes].into_iter().chain(leading), is_compared)?;
        if !others.is_empty() {
            writeln!(out, "<details><summary>{} more statistics</summary>", others.len())?;
            write_totals(out, others.into_iter(), is_compared)?;
            writeln!(out, "</details>")?;
        }
        writeln!(out, "</div><div>")?;
        let lead = self.report.lead_statistic().map(|name| (name, pairs(&|it| it.figures(name))));
        match lead.filter(|(_, pairs)| pairs.iter().any(|(then, now)| then != now)) {
            Some((name, figures)) => chart::write(out, name, &figures)?,
            None => chart::write(out, &bytes.name, &sizes)?,
        }
        writeln!(out, "</div></div>")
    }

    fn write_coverage(&self, out: &mut String) -> fmt::Result {
        let passed = self.report.shaders.iter().filter(|shader| shader.fault.is_none());
        let uses = counted(passed.flat_map(|shader| shader.opcodes.iter().copied()));
        let all = Opcode::ALL;
        writeln!(
            out,
            "<h2>Opcode coverage</h2><p>The shaders that passed use {} of {} opcodes. Each shows \
             how many use it.</p><ul class=opcodes>",
            uses.len(),
            all.len(),
        )?;
        for &opcode in all {
            let (class, count) = uses.get(&(opcode as u16)).map_or(("bad", 0), |&it| ("good", it));
            writeln!(out, "<li class={class}>{} <b>{count}</b></li>", Markup(opcode.mnemonic()))?;
        }
        writeln!(out, "</ul>")
    }
}

/// A browser hashes it with plain line ends, however Git has checked it out.
fn script() -> String {
    SCRIPT.replace('\r', "")
}

/// The class for a figure that has gone from one value to another.
fn colour(name: &str, before: u64, after: u64) -> &'static str {
    ["good", "faint", "bad"][(harm(name, before, after).signum() + 1) as usize]
}

fn write_totals<'a>(
    out: &mut String,
    totals: impl Iterator<Item = &'a Total>,
    is_compared: bool,
) -> fmt::Result {
    let titles =
        if is_compared { "<th>Before<th>After<th>Change<th>Helped<th>Hurt" } else { "<th>Total" };
    writeln!(out, "<table class=figures><tr><th>{titles}")?;
    for &Total { ref name, all, shared, before, after, helped, hurt } in totals {
        write!(out, "<tr><td>{}", Markup(name))?;
        let (class, change) = (colour(name, before, after), percent_text(before, after));
        match (is_compared, shared) {
            (false, _) => writeln!(out, "<td>{all}")?,
            (true, 0) => writeln!(out, "<td><td>{all}<td><td><td>")?,
            _ => writeln!(
                out,
                "<td>{before}<td>{after}<td class={class}>{change}<td>{helped}<td>{hurt}"
            )?,
        }
    }
    writeln!(out, "</table>")
}
