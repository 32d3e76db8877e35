//! Translators' figures for a list of shaders, and their file of tab-separated values.

use std::time::Duration;

use crate::Result;

const KEYS: [&str; 3] = ["set", "file", "stage"];
const FIGURES: [&str; 3] = ["instructions", "throughput", "scratch"];

#[derive(Clone, Copy)]
pub struct Figures {
    pub instructions: u64,
    /// The inverse, as cycles for a wave.
    pub throughput: u64,
    pub scratch: u64,
    /// The driver's, if it was taken in this run.
    pub time: Option<Duration>,
}

#[derive(Clone)]
pub struct Row {
    /// `SET/FILE`, or a bare file.
    pub name: String,
    pub stage: String,
    /// By column.
    pub figures: Vec<Option<Figures>>,
}

#[derive(Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
}

fn header(columns: &[String]) -> String {
    let names = columns.iter().flat_map(|name| FIGURES.map(|figure| format!("{name} {figure}")));
    KEYS.map(str::to_owned).into_iter().chain(names).collect::<Vec<_>>().join("\t")
}

impl Table {
    pub fn parse(text: &str) -> Result<Self> {
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        let first = lines.next().unwrap_or_default();
        let names = first.split('\t').filter_map(|it| it.strip_suffix(" instructions"));
        let columns: Vec<_> = names.map(str::to_owned).collect();
        if first != header(&columns) {
            let example = header(&["NAME".to_owned()]);
            return Err(format!("line 1 must be like {example:?}, with any number of names").into());
        }
        let rows = lines.zip(2..).filter(|(line, _)| !line.is_empty()).map(|(line, number)| {
            parse_row(line, columns.len()).map_err(|error| format!("line {number}: {error}").into())
        });
        Ok(Self { rows: rows.collect::<Result<_>>()?, columns })
    }

    pub fn to_text(&self) -> String {
        let mut text = header(&self.columns) + "\n";
        for row in &self.rows {
            let (set, file) = row.name.split_once('/').unwrap_or(("", &row.name));
            text += &format!("{set}\t{file}\t{}", row.stage);
            for figures in &row.figures {
                text += &figures.map_or("\t\t\t".to_owned(), |it| {
                    format!("\t{}\t{}\t{}", it.instructions, it.throughput, it.scratch)
                });
            }
            text.push('\n');
        }
        text
    }
}

fn parse_row(line: &str, columns: usize) -> Result<Row> {
    let cells: Vec<_> = line.split('\t').collect();
    let ([[set, file, stage], groups @ ..], []) = cells.as_chunks() else {
        return Err("its cells don't match the header".into());
    };
    if groups.len() != columns {
        return Err("its cells don't match the header".into());
    }
    let figures = groups.iter().map(|group| -> Result<_> {
        if *group == [""; 3] {
            return Ok(None);
        }
        let [instructions, throughput, scratch] =
            group.map(|cell| cell.parse().map_err(|_| format!("{cell:?} is no whole number")));
        let (instructions, throughput, scratch) = (instructions?, throughput?, scratch?);
        Ok(Some(Figures { instructions, throughput, scratch, time: None }))
    });
    let name = if set.is_empty() { file.to_string() } else { format!("{set}/{file}") };
    Ok(Row { name, stage: stage.to_string(), figures: figures.collect::<Result<_>>()? })
}
