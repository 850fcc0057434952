//! The results of a sweep, and their tables.

use clap::ValueEnum;
use serde::Serialize;

use super::candidates::Kind;
use super::race::{RunTime, Verdict};
use crate::Figures;
use crate::table::{Table, aligned, grouped, percent};

/// Something that is counted in the code.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Measure {
    /// Bytes of code
    Bytes,
    /// Instructions with a REX prefix
    Rex,
    /// Stores to spill slots
    Spills,
    /// Loads from spill slots
    Reloads,
    /// Copies between registers
    Moves,
    /// Callee-saved registers that prologues push
    Saved,
}

impl Measure {
    pub fn title(self) -> &'static str {
        match self {
            Measure::Bytes => "bytes",
            Measure::Rex => "REX",
            Measure::Spills => "spills",
            Measure::Reloads => "reloads",
            Measure::Moves => "moves",
            Measure::Saved => "saved",
        }
    }
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub bytes: u64,
    pub rex_prefixes: u64,
    pub spills: u64,
    pub reloads: u64,
    pub moves: u64,
    pub saved_registers: u64,
}

impl Counts {
    pub fn get(&self, measure: Measure) -> u64 {
        match measure {
            Measure::Bytes => self.bytes,
            Measure::Rex => self.rex_prefixes,
            Measure::Spills => self.spills,
            Measure::Reloads => self.reloads,
            Measure::Moves => self.moves,
            Measure::Saved => self.saved_registers,
        }
    }

    fn cells(&self) -> impl Iterator<Item = String> {
        Measure::value_variants().iter().map(|&measure| self.get(measure).to_string())
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Counts>>(all: I) -> Counts {
        all.fold(Counts::default(), |a, b| Counts {
            bytes: a.bytes + b.bytes,
            rex_prefixes: a.rex_prefixes + b.rex_prefixes,
            spills: a.spills + b.spills,
            reloads: a.reloads + b.reloads,
            moves: a.moves + b.moves,
            saved_registers: a.saved_registers + b.saved_registers,
        })
    }
}

/// What a run executed.
#[derive(Clone, Copy, Serialize)]
pub struct ExecutedCounts {
    pub instructions: u64,
    pub spills: u64,
    pub reloads: u64,
    pub moves: u64,
}

impl From<Figures> for ExecutedCounts {
    fn from(Figures { instructions, spills, reloads, moves, .. }: Figures) -> Self {
        ExecutedCounts { instructions, spills, reloads, moves }
    }
}

/// All that is known about one order.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub kind: Kind,
    pub registers: Vec<&'static str>,
    pub total: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executed: Option<ExecutedCounts>,
    pub functions: Vec<FunctionRow>,
}

#[derive(Serialize)]
pub struct FunctionRow {
    pub name: String,
    pub file: String,
    #[serde(flatten)]
    pub counts: Counts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub executed: Option<ExecutedCounts>,
}

#[derive(Serialize)]
pub struct Report {
    /// The default comes first.
    pub orders: Vec<Row>,
    /// The `.td` file that `--search` found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub td: Option<String>,
}

fn heading(first: &str, rest: &[&str]) -> Vec<String> {
    let measures = Measure::value_variants().iter().map(|measure| measure.title());
    [first].into_iter().chain(measures).chain(rest.iter().copied()).map(String::from).collect()
}

impl Report {
    pub fn totals(&self) -> Table {
        let base = self.orders[0].total.bytes as f64;
        let row = |row: &Row| {
            let change = format!("{:+.2}%", percent(row.total.bytes as f64, base));
            [row.name.clone()]
                .into_iter()
                .chain(row.total.cells())
                .chain([change, row.registers.join(",")])
                .collect()
        };
        [heading("order", &["size", "registers"])]
            .into_iter()
            .chain(self.orders.iter().map(row))
            .collect()
    }

    /// What was executed, if the program ran.
    pub fn executed(&self) -> Option<Table> {
        let base = self.orders[0].executed?.instructions as f64;
        let heading =
            ["order", "executed instructions", "spills", "reloads", "moves", "change", ""];
        let row = |row: &Row| {
            let ExecutedCounts { instructions, spills, reloads, moves } = row.executed?;
            let change = format!("{:+.2}%", percent(instructions as f64, base));
            let counts = [instructions, spills, reloads, moves].map(grouped);
            Some(
                [row.name.clone()]
                    .into_iter()
                    .chain(counts)
                    .chain([change, String::new()])
                    .collect(),
            )
        };
        [Some(heading.map(String::from).into())]
            .into_iter()
            .chain(self.orders.iter().map(row))
            .collect()
    }

    /// The run times, if there are any.
    pub fn times(&self) -> Option<Table> {
        let base = self.orders[0].run.as_ref()?.median;
        let mut table = vec![
            ["order", "median CPU ms", "least", "quartiles", "most", "change", "verdict"]
                .map(String::from)
                .into(),
        ];
        for row in &self.orders {
            let time = row.run.as_ref()?;
            let ms = |seconds: f64| format!("{:.2}", seconds * 1e3);
            let verdict = match time.verdict {
                Verdict::Baseline => "baseline",
                Verdict::WithinNoise => "within noise",
                Verdict::Faster => "faster",
                Verdict::Slower => "slower",
            };
            table.push(vec![
                row.name.clone(),
                ms(time.median),
                ms(time.least),
                time.quartiles.map(ms).join(" - "),
                ms(time.most),
                format!("{:+.1}%", percent(time.median, base)),
                verdict.to_owned(),
            ]);
        }
        Some(table)
    }

    /// One function under every order.
    pub fn function(&self, index: usize) -> Table {
        let base = self.orders[0].functions[index].counts.bytes as f64;
        let row = |row: &Row| {
            let counts = &row.functions[index].counts;
            let change = format!("{:+.1}%", percent(counts.bytes as f64, base));
            [row.name.clone()]
                .into_iter()
                .chain(counts.cells())
                .chain([change, String::new()])
                .collect()
        };
        [heading("order", &["size", ""])].into_iter().chain(self.orders.iter().map(row)).collect()
    }

    /// The tables, and then the result of a search.
    pub fn text(&self, by_function: bool) -> String {
        let tables = self.tables(by_function);
        let Some(td) = &self.td else { return tables };
        // As comments, the tables leave the output a valid .td file.
        let comment = |line| format!("// {line}").trim_end().to_owned() + "\n";
        tables.lines().map(comment).collect::<String>() + "\n" + td
    }

    fn tables(&self, by_function: bool) -> String {
        let mut text = aligned(&self.totals());
        text.extend(self.executed().map(|table| format!("\n{}", aligned(&table))));
        if let Some(times) = self.times() {
            text += &format!("\nThe outputs agree under all orders.\n\n{}", aligned(&times));
        }
        for (index, function) in self.orders[0].functions.iter().enumerate().filter(|_| by_function)
        {
            let (name, file) = (function.name.escape_debug(), function.file.escape_debug());
            text += &format!("\n{name} ({file})\n{}", aligned(&self.function(index)));
        }
        text
    }
}
