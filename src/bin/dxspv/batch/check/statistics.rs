//! A driver's statistics over all shaders: totals, the helped and the hurt, and limits on growth.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use super::report::{Checked, Report};
use crate::batch::error::{Result, bail};

/// Each driver has its own names. Those with these parts lead a report, in this order.
const LEADING: [&str; 7] =
    ["instruction", "gpr", "register", "spill", "scratch", "throughput", "cycle"];
/// Of those with these parts, more is better.
const OCCUPANCY: [&str; 3] = ["per simd", "waves", "occupancy"];

/// One statistic over all shaders.
#[derive(Clone, Default)]
pub struct Total {
    pub name: String,
    pub all: u64,
    /// How many shaders have it in the baseline too. The rest is about those alone.
    pub shared: usize,
    pub before: u64,
    pub after: u64,
    pub helped: usize,
    pub hurt: usize,
}

impl Total {
    /// Whether it is among the few that a summary shows.
    pub fn leads(&self) -> bool {
        rank(&self.name) < LEADING.len()
    }
}

fn rank(name: &str) -> usize {
    let name = name.to_lowercase();
    // RADV also counts registers before it schedules, which costs nothing by itself.
    let place = LEADING.iter().position(|part| name.contains(part) && !name.starts_with("pre-"));
    match place {
        Some(_) if name.contains("spill") => 3,
        place => place.unwrap_or(LEADING.len()),
    }
}

/// Above 0 if a statistic is worse than before.
pub fn harm(name: &str, before: u64, after: u64) -> i128 {
    let (name, growth) = (name.to_lowercase(), i128::from(after) - i128::from(before));
    if OCCUPANCY.iter().any(|part| name.contains(part)) { -growth } else { growth }
}

/// Infinite for growth from nothing.
pub fn percent(before: u64, after: u64) -> f64 {
    if before == after { 0.0 } else { (after as f64 - before as f64) * 100.0 / before as f64 }
}

pub fn percent_text(before: u64, after: u64) -> String {
    match percent(before, after) {
        0.0 => "0%".into(),
        f64::INFINITY => "from 0".into(),
        share => format!("{share:+.2}%"),
    }
}

/// How much worse the total of a statistic may get, in percent.
#[derive(Clone)]
pub struct Threshold {
    /// `None` for instructions.
    name: Option<String>,
    percent: f64,
}

impl FromStr for Threshold {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, number) =
            text.rsplit_once('=').map_or((None, text), |(name, it)| (Some(name), it));
        match number.trim().trim_end_matches('%').parse::<f64>() {
            Ok(percent) if percent.is_finite() && percent >= 0.0 => {
                Ok(Self { name: name.map(|name| name.trim().into()), percent })
            }
            _ => Err("write a percentage, as 0.5 for instructions or VGPRs=2"),
        }
    }
}

/// A threshold, applied.
pub struct Limit {
    pub total: Total,
    pub percent: f64,
    pub holds: bool,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Total { name, before, after, .. } = &self.total;
        let (change, side) =
            (percent_text(*before, *after), if self.holds { "within" } else { "past" });
        write!(
            f,
            "{name} went from {before} to {after} ({change}), {side} the threshold of {}%",
            self.percent
        )
    }
}

/// A shader with its figure before and after.
type Moved<'a> = (&'a Checked, u64, u64);

impl Report {
    /// The leading ones first.
    pub(super) fn statistics(&self) -> Vec<Total> {
        let mut totals = BTreeMap::<&str, Total>::new();
        for shader in &self.shaders {
            for (name, &after) in &shader.record.statistics {
                let total = totals.entry(name).or_default();
                total.all = total.all.saturating_add(after);
                let [Some(before), _] = shader.figures(name) else { continue };
                total.shared += 1;
                total.before = total.before.saturating_add(before);
                total.after = total.after.saturating_add(after);
                if before != after {
                    let is_worse = harm(name, before, after) > 0;
                    *(if is_worse { &mut total.hurt } else { &mut total.helped }) += 1;
                }
            }
        }
        let named = totals.into_iter().map(|(name, total)| Total { name: name.into(), ..total });
        let mut totals = Vec::from_iter(named);
        totals.sort_by_cached_key(|total| rank(&total.name));
        totals
    }

    /// The one by which shaders are ranked: instructions, if the driver counts them.
    pub(super) fn lead_statistic(&self) -> Option<&str> {
        let measured = self.shaders.iter().find(|shader| !shader.record.statistics.is_empty())?;
        measured.record.statistics.keys().map(|name| &**name).min_by_key(|name| rank(name))
    }

    /// By the lead statistic, the most first.
    pub(super) fn helped_and_hurt(&self) -> [(&'static str, Vec<Moved<'_>>); 2] {
        let name = self.lead_statistic().unwrap_or_default();
        [("helped", -1), ("hurt", 1)].map(|(title, sign)| {
            let figures = self.shaders.iter().filter_map(|shader| {
                let [before, after] = shader.figures(name);
                Some((shader, before?, after?)).filter(|it| harm(name, it.1, it.2).signum() == sign)
            });
            let mut figures = Vec::from_iter(figures);
            figures.sort_by_key(|(_, before, after)| std::cmp::Reverse(before.abs_diff(*after)));
            (title, figures)
        })
    }

    /// An error is a threshold that has nothing to judge, and so could never fail.
    pub fn apply(&mut self, thresholds: &[Threshold]) -> Result<()> {
        let totals = Vec::from_iter(self.statistics().into_iter().filter(|total| total.shared > 0));
        for threshold in thresholds {
            if totals.is_empty() {
                bail!(
                    Io,
                    "--threshold needs statistics on both sides: --stats for this run, and for the one that blessed the baseline"
                );
            }
            let found = totals.iter().find(|total| match &threshold.name {
                Some(name) => total.name.eq_ignore_ascii_case(name),
                None => rank(&total.name) == 0,
            });
            let Some(total) = found else {
                let names = Vec::from_iter(totals.iter().map(|total| &*total.name)).join(", ");
                let wanted = threshold.name.as_deref().unwrap_or("instructions");
                bail!(Io, "--threshold: the driver doesn't count {wanted}; choose from {names}");
            };
            let holds = harm(&total.name, total.before, total.after) <= 0
                || percent(total.before, total.after).abs() <= threshold.percent;
            self.limits.push(Limit { total: total.clone(), percent: threshold.percent, holds });
        }
        Ok(())
    }
}
