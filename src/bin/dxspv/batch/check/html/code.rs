//! The parts of the page that show code: diffs, and listings beside their modules.

use std::collections::HashMap;
use std::fmt::{self, Write};

use super::super::markup::Markup;
use super::super::report::Report;
use super::Page;

const DIFFS_OPEN: usize = 3;
/// Every diff is on the page, but those past its room only begin there.
const LINES_IN_ROOM: usize = 2000;
const LINES_PAST_ROOM: usize = 30;
const MEMBERS_NAMED: usize = 20;

/// Equal diffs, in the order of the ranking.
#[derive(Default)]
pub struct DiffGroups {
    /// Indices of shaders.
    pub members: Vec<Vec<usize>>,
    /// By shader, its group's number, from 1.
    pub number_of: HashMap<usize, usize>,
}

impl DiffGroups {
    pub fn of(report: &Report, ranking: &[usize]) -> Self {
        let (mut groups, mut by_pattern) = (Self::default(), HashMap::new());
        for &index in ranking {
            let Some(diff) = &report.shaders[index].diff else { continue };
            let number = *by_pattern.entry(diff.pattern).or_insert_with(|| {
                groups.members.push(Vec::new());
                groups.members.len()
            });
            groups.members[number - 1].push(index);
            groups.number_of.insert(index, number);
        }
        groups
    }
}

impl Page<'_> {
    pub(super) fn write_diffs(&self, out: &mut String) -> fmt::Result {
        let (shaders, groups) = (self.diffs.number_of.len(), self.diffs.members.len());
        if groups == 0 {
            return Ok(());
        }
        writeln!(
            out,
            "<h2>Diffs</h2><p class=faint>{shaders} changed modules have {groups} different diffs. \
             Those that add and remove the same lines are one.</p>"
        )?;
        for (members, number) in self.diffs.members.iter().zip(1..) {
            let first = &self.report.shaders[members[0]];
            let text = first.diff.as_ref().map_or("", |diff| &diff.text);
            let [added, removed] =
                ['+', '-'].map(|sign| text.lines().filter(|it| it.starts_with(sign)).count());
            let others = match members.len() - 1 {
                0 => String::new(),
                count => format!(" and <b>{count}</b> more"),
            };
            // A link to something inside a closed <details> opens it.
            writeln!(
                out,
                "<details{}><summary>Diff {number}: <bdi>{}</bdi>{others} <span class=good>+{added}\
                 </span> <span class=bad>−{removed}</span></summary>",
                if number <= DIFFS_OPEN { " open" } else { "" },
                Markup(&first.name),
            )?;
            let names = Vec::from_iter(members.iter().take(MEMBERS_NAMED).map(|&it| self.link(it)));
            let ending = if members.len() > MEMBERS_NAMED { ", …" } else { "" };
            write!(out, "<p id=diff-{number}>{}{ending}</p><pre>", names.join(", "))?;
            let mut lines = text.lines();
            let limit = if number <= self.room { LINES_IN_ROOM } else { LINES_PAST_ROOM };
            for line in lines.by_ref().take(limit) {
                match line.chars().next() {
                    Some('+') => writeln!(out, "<ins>{}</ins>", Markup(line))?,
                    Some('-') => writeln!(out, "<del>{}</del>", Markup(line))?,
                    _ => writeln!(out, "{}", Markup(line))?,
                }
            }
            if let left @ 1.. = lines.count() {
                writeln!(out, "<span class=faint>{left} more lines; --json has them all</span>")?;
            }
            writeln!(out, "</pre></details>")?;
        }
        Ok(())
    }

    pub(super) fn write_code(&self, out: &mut String) -> fmt::Result {
        let (some, all) = (self.shown.0.len(), self.report.shaders.len());
        writeln!(out, "<h2>Code</h2>")?;
        if some < all {
            writeln!(
                out,
                "<p class=faint>{some} of {all} shaders; --html-shaders shows more.</p>"
            )?;
        }
        for &index in &self.shown.0 {
            let shader = &self.report.shaders[index];
            let class = if shader.fault.is_some() { "bad" } else { "faint" };
            let change = shader.change.map(|it| format!("{}: ", it.name())).unwrap_or_default();
            writeln!(
                out,
                "<details><summary><bdi>{}</bdi> <span class={class}>{change}{}</span></summary>\n\
                 <p class=faint id=shader-{index}>{}</p>",
                Markup(&shader.name),
                Markup(&shader.history()),
                Markup(&shader.place),
            )?;
            if let Some(fault) = &shader.fault {
                writeln!(out, "<pre class=bad>{}</pre>", Markup(&fault.message))?;
            }
            writeln!(out, "<div class=beside>")?;
            let sides = shader
                .code
                .iter()
                .flat_map(|it| [("Listing", &it.listing), ("SPIR-V", &it.module)]);
            for (title, text) in sides {
                let text = Markup(text.as_deref().unwrap_or("There is none."));
                writeln!(out, "<div><h3>{title}</h3><pre>{text}</pre></div>")?;
            }
            writeln!(out, "</div></details>")?;
        }
        Ok(())
    }
}
