//! Prints how some columns of a table compare with another.

use std::ops::Range;

use super::table::{Figures, Row, Table};

const WORST: usize = 10;
const CLEARLY_WORSE: f64 = 1.1;

/// A shader for which both sides have figures.
struct Pair<'a> {
    row: &'a Row,
    ours: Figures,
    theirs: Figures,
}

type Measure = fn(&Figures) -> f64;

/// An empty shader may take no cycles, which would leave no ratio.
const MEASURES: [Measure; 2] =
    [|it| it.instructions.max(1) as f64, |it| it.throughput.max(1) as f64];

impl Pair<'_> {
    fn ratio(&self, measure: Measure) -> f64 {
        measure(&self.ours) / measure(&self.theirs)
    }

    fn worse_ratio(&self) -> f64 {
        MEASURES.iter().map(|&measure| self.ratio(measure)).fold(0.0, f64::max)
    }

    fn adds_scratch(&self) -> bool {
        self.ours.scratch > 0 && self.theirs.scratch == 0
    }
}

fn pairs(table: &Table, ours: usize, theirs: usize) -> Vec<Pair<'_>> {
    let both = table.rows.iter().filter_map(|row| {
        Some(Pair { row, ours: row.figures[ours]?, theirs: row.figures[theirs]? })
    });
    both.collect()
}

/// The ratio of the totals, and the geometric mean of the ratios.
fn means(pairs: &[Pair], measure: Measure) -> String {
    let ours: f64 = pairs.iter().map(|it| measure(&it.ours)).sum();
    let theirs: f64 = pairs.iter().map(|it| measure(&it.theirs)).sum();
    let logarithms: f64 = pairs.iter().map(|it| it.ratio(measure).ln()).sum();
    format!("{:>8.3}{:>8.3}", ours / theirs, (logarithms / pairs.len() as f64).exp())
}

fn share_worse(pairs: &[Pair], ratio: impl Fn(&Pair) -> f64) -> String {
    let worse = pairs.iter().filter(|it| ratio(it) > CLEARLY_WORSE).count();
    format!("{:>7.1}%", 100.0 * worse as f64 / pairs.len() as f64)
}

/// The worst shaders are those of the first of `ours`.
pub fn compare(table: &Table, ours: Range<usize>, theirs: usize) {
    let is_timed =
        table.rows.iter().any(|row| row.figures[theirs].is_some_and(|it| it.time.is_some()));
    let time_titles = if is_timed { ["    compile time", "   total geomean"] } else { [""; 2] };
    println!("\nOver {}", table.columns[theirs]);
    println!(
        "{:23}    instructions  inv. throughput       over 10% worse         scratch{}",
        "", time_titles[0]
    );
    println!(
        "{:15} shaders   total geomean   total geomean  instr.  thrpt.  either    ours  theirs{}",
        "", time_titles[1]
    );
    for column in ours.clone() {
        let pairs = pairs(table, column, theirs);
        let mut line = format!("{:<15}{:>8}", table.columns[column], pairs.len());
        if !pairs.is_empty() {
            line.extend(MEASURES.map(|measure| means(&pairs, measure)));
            line.extend(MEASURES.map(|measure| share_worse(&pairs, |it| it.ratio(measure))));
            line += &share_worse(&pairs, |it| it.worse_ratio());
            line += &format!("{:>8}", pairs.iter().filter(|it| it.ours.scratch > 0).count());
            line += &format!("{:>8}", pairs.iter().filter(|it| it.theirs.scratch > 0).count());
            if is_timed {
                line += &means(&pairs, |it| it.time.unwrap_or_default().as_secs_f64());
            }
        }
        println!("{line}");
    }
    list_worst(&table.columns[ours.start], pairs(table, ours.start, theirs));
}

/// With every shader that needs scratch memory only on our side.
fn list_worst(name: &str, mut pairs: Vec<Pair>) {
    pairs.sort_by(|a, b| b.worse_ratio().total_cmp(&a.worse_ratio()));
    let is_listed = |(rank, pair): &(usize, &Pair)| {
        *rank < WORST && pair.worse_ratio() > 1.0 || pair.adds_scratch()
    };
    for (index, (_, pair)) in pairs.iter().enumerate().filter(is_listed).enumerate() {
        if index == 0 {
            println!("\n  The worst of {name}, as ours/theirs");
            println!("  ratio  instructions  inv. throughput    scratch");
        }
        let Pair { row, ours, theirs } = pair;
        println!(
            "  {:>5.2}{:>14}{:>17}{:>11}  {}  {}",
            pair.worse_ratio(),
            format!("{}/{}", ours.instructions, theirs.instructions),
            format!("{}/{}", ours.throughput, theirs.throughput),
            format!("{}/{}", ours.scratch, theirs.scratch),
            row.stage,
            row.name,
        );
    }
}
