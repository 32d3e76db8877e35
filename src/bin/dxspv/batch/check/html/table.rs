//! The table of all shaders, what matters most first. `table.js` sorts and filters it.

use std::fmt::{self, Write};

use super::super::history::Change;
use super::super::markup::Markup;
use super::super::statistics::percent_text;
use super::{Page, colour};

impl Page<'_> {
    pub(super) fn write_table(&self, out: &mut String) -> fmt::Result {
        let report = self.report;
        let (lead, is_compared) = (report.lead_statistic(), report.compared_with.is_some());
        let title = if is_compared { "Shaders, the largest changes first" } else { "Shaders" };
        writeln!(
            out,
            "<h2>{title}</h2>\n<p id=controls hidden><input id=filter type=search \
             placeholder=\"Filter by name\" aria-label=\"Filter by name\"> <select id=state \
             aria-label=State><option value=\"\">Any state</select></p>\n\
             <div class=wide><table id=shaders class=figures><thead><tr><th>Shader<th>State"
        )?;
        let figures = Vec::from_iter(lead.into_iter().chain(["Bytes"]));
        for name in &figures {
            write!(out, "<th>{}{}", Markup(name), if is_compared { "<th>±<th>± %" } else { "" })?;
        }
        let has_diffs = !self.diffs.members.is_empty();
        writeln!(out, "{}<tbody>", if has_diffs { "<th>Diff" } else { "" })?;
        let write_row = |out: &mut String, &index: &usize| {
            let shader = &report.shaders[index];
            let state = match (shader.change, &shader.fault) {
                (Some(change), None) => change.name().into(),
                (Some(change), Some(fault)) => {
                    format!("{}: {}", change.name(), fault.outcome.name())
                }
                (None, _) => shader.record.outcome.name().to_owned(),
            };
            let class = match (&shader.fault, shader.change) {
                (Some(_), _) => " class=bad",
                (_, Some(Change::Fixed)) => " class=good",
                _ => "",
            };
            write!(out, "<tr><td>{}<td{class}>{state}", self.link(index))?;
            let pairs = lead.map(|name| shader.figures(name)).into_iter().chain([shader.sizes()]);
            for (name, pair) in figures.iter().zip(pairs) {
                write!(out, "<td>{}", pair[1].map(|now| now.to_string()).unwrap_or_default())?;
                match pair {
                    _ if !is_compared => {}
                    [Some(then), Some(now)] if then != now => {
                        let (class, change) = (colour(name, then, now), percent_text(then, now));
                        let growth = i128::from(now) - i128::from(then);
                        write!(out, "<td class={class}>{growth:+}<td class={class}>{change}")?;
                    }
                    [Some(_), Some(_)] => write!(out, "<td class=faint>0<td class=faint>0%")?,
                    _ => write!(out, "<td><td>")?,
                }
            }
            match self.diffs.number_of.get(&index) {
                Some(number) => writeln!(out, "<td><a href=\"#diff-{number}\">diff {number}</a>"),
                None => writeln!(out, "{}", if has_diffs { "<td>" } else { "" }),
            }
        };
        let is_urgent = |&index: &usize| {
            report.shaders[index].fault.is_some() && report.counts_against(&report.shaders[index])
        };
        let (urgent, rest) = self.ranking.split_at(self.ranking.partition_point(is_urgent));
        urgent.iter().try_for_each(|index| write_row(out, index))?;
        let blanks = "<td>".repeat(figures.len() * 3 + usize::from(has_diffs));
        for name in report.missing() {
            writeln!(out, "<tr><td>{}<td class=bad>missing{blanks}", Markup(name))?;
        }
        rest.iter().try_for_each(|index| write_row(out, index))?;
        writeln!(
            out,
            "</table></div>\n<p><span id=count class=faint role=status></span> \
             <button id=more hidden>Show more</button></p>"
        )
    }
}
