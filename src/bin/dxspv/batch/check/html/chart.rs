//! A histogram of the changes in one figure.

use std::fmt::{self, Write};

use super::super::markup::Markup;
use super::super::statistics::percent;
use super::colour;

/// The borders between bars on each side of 0, in percent. Most changes are small, and a few huge.
const BORDERS: [u32; 6] = [1, 2, 5, 10, 25, 50];
const BARS_A_SIDE: usize = BORDERS.len() + 1;
const BAR_WIDTH: usize = 40;
const FLOOR: usize = 130;
const TALLEST: usize = 110;

/// `pairs` are each shader's figure before and after. Nothing comes of it if none has changed.
pub fn write(out: &mut String, name: &str, pairs: &[(u64, u64)]) -> fmt::Result {
    let mut counts = [0; 2 * BARS_A_SIDE];
    for &(before, after) in pairs.iter().filter(|(before, after)| before != after) {
        let share = percent(before, after).abs();
        let step = BORDERS.partition_point(|&border| f64::from(border) < share);
        counts[if after < before { BARS_A_SIDE - 1 - step } else { BARS_A_SIDE + step }] += 1;
    }
    let (changed, most) = (counts.iter().sum::<usize>(), counts.into_iter().max().unwrap_or(0));
    if changed == 0 {
        return Ok(());
    }
    let (width, title) = (counts.len() * BAR_WIDTH, Markup(name));
    writeln!(out, "<figure><svg viewBox=\"0 0 {width} 150\" role=img aria-labelledby=caption>")?;
    for (bar, count) in counts.into_iter().enumerate().filter(|(_, count)| *count > 0) {
        let class = if bar < BARS_A_SIDE { colour(name, 1, 0) } else { colour(name, 0, 1) };
        let (left, height) = (bar * BAR_WIDTH, (count * TALLEST).div_ceil(most));
        let (top, middle) = (FLOOR - height, left + BAR_WIDTH / 2);
        writeln!(
            out,
            "<rect class={class} x={} y={top} width={} height={height} />\
             <text x={middle} y={}>{count}</text>",
            left + 2,
            BAR_WIDTH - 4,
            top - 4,
        )?;
    }
    let falling = BORDERS.iter().rev().map(|border| format!("−{border}%"));
    let labels = falling.chain(["0".into()]).chain(BORDERS.map(|border| format!("+{border}%")));
    for (index, label) in labels.enumerate() {
        writeln!(out, "<text class=faint x={} y=145>{label}</text>", (index + 1) * BAR_WIDTH)?;
    }
    writeln!(
        out,
        "<path d=\"M0 {FLOOR}H{width}\" /></svg>\n<figcaption id=caption class=faint>{title}: \
         shaders by their change. {} have none.</figcaption></figure>",
        pairs.len() - changed,
    )
}
