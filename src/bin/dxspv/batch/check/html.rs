//! A check's result as one page, with no script and nothing to fetch.

use std::fmt::{self, Write};

use dxspv::{Opcode, Shader};

use super::report::Markup;
use super::{Checked, Report, diff};
use crate::batch::panics::{guarded, with_translator};
use crate::batch::tally::{counted, tally_text};

/// Marks a page as such a report.
pub const TITLE: &str = "<title>dxspv check: ";
const TABLE_ROWS: usize = 500;

impl Report {
    /// The page. It shows the code of at most `shaders_shown` shaders, the notable ones first.
    pub fn html(&self, shaders_shown: usize) -> String {
        let mut page = String::new();
        let _ = self.write_page(&mut page, shaders_shown);
        page
    }

    fn write_page(&self, out: &mut String, shaders_shown: usize) -> fmt::Result {
        let (class, verdict) = if self.passed() { ("good", "passed") } else { ("bad", "failed") };
        writeln!(
            out,
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
             <meta name=viewport content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=Content-Security-Policy \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             {TITLE}{verdict}</title>\n<style>\n{}</style>\n\
             <h1>dxspv check: <span class={class}>{verdict}</span></h1>\n<ul class=totals>",
            include_str!("report.css"),
        )?;
        for (name, count) in self.totals() {
            writeln!(out, "<li><b>{count}</b> {name}</li>")?;
        }
        writeln!(out, "</ul>")?;
        let notes = [
            tally_text("Out of scope", &self.out_of_scope()),
            tally_text("Not compared", &self.not_compared()),
            if self.validated { "" } else { "The modules were not validated." }.to_owned(),
        ];
        for note in notes.iter().filter(|note| !note.is_empty()) {
            writeln!(out, "<p class=faint>{}</p>", Markup(note))?;
        }
        let shown = self.shown(shaders_shown);
        self.write_failures(out, &shown)?;
        self.write_changes(out, &shown)?;
        self.write_coverage(out)?;
        writeln!(out, "<h2>Shaders</h2>")?;
        if shown.len() < self.shaders.len() {
            let (some, all) = (shown.len(), self.shaders.len());
            writeln!(out, "<p class=faint>{some} of {all}; --html-shaders shows more.</p>")?;
        }
        shown.iter().try_for_each(|&index| write_shader(out, index, &self.shaders[index]))
    }

    /// Each group's smallest example, then what changed, what failed, and the rest.
    fn shown(&self, limit: usize) -> Vec<usize> {
        let examples: Vec<_> = self.groups.iter().map(|group| group.members[0]).collect();
        let mut indices: Vec<_> = (0..self.shaders.len()).collect();
        indices.sort_by_cached_key(|index| {
            let shader = &self.shaders[*index];
            (!examples.contains(index), shader.change.is_none(), shader.fault.is_none())
        });
        indices.truncate(limit);
        indices
    }

    fn link(&self, index: usize, shown: &[usize]) -> String {
        let name = Markup(&self.shaders[index].name);
        match shown.contains(&index) {
            true => format!("<a href=\"#shader-{index}\">{name}</a>"),
            false => name.to_string(),
        }
    }

    fn write_failures(&self, out: &mut String, shown: &[usize]) -> fmt::Result {
        if !self.groups.is_empty() {
            writeln!(out, "<h2>Failures by cause</h2>")?;
        }
        for group in &self.groups {
            let (count, outcome) = (group.members.len(), group.outcome.name());
            let (cause, message) = (Markup(&group.cause), Markup(self.smallest(group).1));
            let link = self.link(group.members[0], shown);
            writeln!(out, "<h3><span class=bad>{count} {outcome}:</span> {cause}</h3>")?;
            writeln!(out, "<p>Smallest: {link}</p><pre>{message}</pre>")?;
            if let Some(Ok(listing)) = &group.reduced {
                writeln!(out, "<p>Reduced:</p><pre>{}</pre>", Markup(listing))?;
            }
        }
        Ok(())
    }

    fn write_changes(&self, out: &mut String, shown: &[usize]) -> fmt::Result {
        let sizes = |shader: &Checked| {
            [shader.earlier, Some(shader.record)].map(|record| Some(record?.module?.0 as i64))
        };
        let total: i64 = self.shaders.iter().filter_map(|shader| sizes(shader)[1]).sum();
        writeln!(out, "<h2>Size changes</h2><p>The modules take {total} bytes.")?;
        if self.missing.is_none() {
            return writeln!(out, "There is no baseline to compare with.</p>");
        }
        let growth = |shader: &Checked| sizes(shader)[1].zip(sizes(shader)[0]).map(|(a, b)| a - b);
        let sum: i64 = self.shaders.iter().filter_map(growth).sum();
        writeln!(out, "Those that the baseline also has changed by {sum:+} bytes.</p>")?;
        let mut changed: Vec<_> = (self.shaders.iter().enumerate())
            .filter_map(|(index, shader)| Some((index, shader, shader.change?)))
            .collect();
        changed.sort_by_key(|&(_, one, change)| (change as u8, -growth(one).unwrap_or(0).abs()));
        let rows = changed.len() + self.missing().len();
        if rows == 0 {
            return Ok(());
        }
        let numbers = "<th class=number>Was<th class=number>Now<th class=number>Difference";
        writeln!(out, "<table><tr><th>Shader<th>Change{numbers}")?;
        for &(index, shader, change) in changed.iter().take(TABLE_ROWS) {
            write!(out, "<tr><td>{}<td>{}", self.link(index, shown), change.name())?;
            let [was, now] = sizes(shader).map(|size| size.map(|size| size.to_string()));
            for cell in [was, now, growth(shader).map(|bytes| format!("{bytes:+}"))] {
                writeln!(out, "<td class=number>{}", cell.unwrap_or_default())?;
            }
        }
        for name in self.missing().iter().take(TABLE_ROWS) {
            writeln!(out, "<tr><td>{}<td>missing<td><td><td>", Markup(name))?;
        }
        writeln!(out, "</table>")?;
        if changed.len().max(self.missing().len()) > TABLE_ROWS {
            writeln!(out, "<p class=faint>The table is cut short; --json lists all {rows}.</p>")?;
        }
        Ok(())
    }

    fn write_coverage(&self, out: &mut String) -> fmt::Result {
        let passed = self.shaders.iter().filter(|shader| shader.fault.is_none());
        let uses = counted(passed.flat_map(|shader| shader.opcodes.iter().copied()));
        let all = Opcode::ALL;
        writeln!(
            out,
            "<h2>Opcode coverage</h2><p>The shaders that passed use {} of {} opcodes. Each shows \
             how many use it.</p><ul class=opcodes>",
            uses.len(),
            all.len(),
        )?;
        for opcode in all {
            let (class, count) = uses.get(opcode).map_or(("bad", 0), |&count| ("good", count));
            writeln!(out, "<li class={class}>{} <b>{count}</b></li>", Markup(opcode.mnemonic()))?;
        }
        writeln!(out, "</ul>")
    }
}

fn write_shader(out: &mut String, index: usize, shader: &Checked) -> fmt::Result {
    let class = if shader.fault.is_some() { "bad" } else { "faint" };
    let change = shader.change.map(|change| format!("{}: ", change.name())).unwrap_or_default();
    let (name, history) = (Markup(&shader.name), shader.history());
    // A link to something inside a closed <details> opens it.
    writeln!(
        out,
        "<details><summary>{name} <span class={class}>{change}{history}</span></summary>"
    )?;
    writeln!(out, "<p class=faint id=shader-{index}>{}</p>", Markup(&shader.place))?;
    if let Some(fault) = &shader.fault {
        writeln!(out, "<pre class=bad>{}</pre>", Markup(&fault.message))?;
    }
    if let Some(diff) = &shader.diff {
        write!(out, "<pre>")?;
        for line in diff.lines() {
            match line.chars().next() {
                Some('+') => writeln!(out, "<span class=good>{}</span>", Markup(line))?,
                Some('-') => writeln!(out, "<span class=bad>{}</span>", Markup(line))?,
                _ => writeln!(out, "{}", Markup(line))?,
            }
        }
        writeln!(out, "</pre>")?;
    }
    if let Some((container, options)) = &shader.shader {
        let lenient = options.clone().with_ignore_checksum(true);
        let listing =
            guarded(|| dxspv::disassemble(&Shader::decode(container, &lenient).ok()?).into());
        let module = with_translator(|translator| {
            diff::readable(translator.translate(container, options).ok()?.words()).ok()
        });
        writeln!(out, "<div class=beside>")?;
        for (title, text) in [("Listing", listing), ("SPIR-V", module)] {
            let text: Option<String> = text.ok().flatten();
            let text = Markup(text.as_deref().unwrap_or("There is none."));
            writeln!(out, "<div><h3>{title}</h3><pre>{text}</pre></div>")?;
        }
        writeln!(out, "</div>")?;
    }
    writeln!(out, "</details>")
}
