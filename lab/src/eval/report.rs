//! The results of an evaluation, as JSON and as tables.

use std::cmp::Reverse;

use serde::Serialize;
use tdcc_backend::Machine;
use tdcc_backend::custom::Extension;

use super::gains::{Gain, gains, paired};
use crate::counting::Times;
use crate::measure::{Figures, Measurement, added_instructions};
use crate::synthesis::Cost;
use crate::table::{Table, aligned, grouped, percent};

/// The text shows only this many functions, unless all are asked for.
const HOTTEST_FUNCTIONS: usize = 10;

/// With fewer samples, the shares of time would be a guess.
const MIN_SAMPLES: u64 = 10;

#[derive(Serialize)]
pub struct Report {
    pub baseline: Figures,
    pub extended: Figures,
    /// The records of the `--isa` files, in their order.
    pub instructions: Vec<RecordRow>,
    /// The hottest comes first.
    pub functions: Vec<FunctionRow>,
    /// Of the baseline.
    pub time: Times,
    /// The exit status of each run, if both builds were run and compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub statuses: Option<Vec<i32>>,
    #[serde(skip)]
    pub(super) builds: [Measurement; 2],
}

#[derive(Serialize)]
pub struct RecordRow {
    #[serde(flatten)]
    pub gain: Gain,
    /// In cycles.
    pub latency: u32,
    #[serde(flatten)]
    pub cost: Option<Cost>,
}

#[derive(Serialize)]
pub struct FunctionRow {
    pub name: String,
    pub file: String,
    pub baseline: Figures,
    pub extended: Figures,
}

fn change(before: u64, after: u64) -> String {
    format!("{:+.1}%", percent(after as f64, before as f64))
}

fn cells<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

impl Report {
    pub(super) fn new(
        machine: &Machine,
        baseline: Measurement,
        extended: Measurement,
        time: Times,
    ) -> Report {
        let names: Vec<&str> =
            added_instructions(machine).map(|id| machine.instruction(id).name).collect();
        let records =
            gains(&baseline, &extended, &names).into_iter().zip(added_instructions(machine));
        let function =
            |((file, name), sides): ((&str, &str), [Vec<&crate::FunctionMeasurement>; 2])| {
                let [baseline, extended] = sides.map(|side| side.iter().map(|it| it.figures).sum());
                FunctionRow { name: name.into(), file: file.into(), baseline, extended }
            };
        let mut functions: Vec<_> =
            paired([&baseline, &extended]).into_iter().map(function).collect();
        functions.sort_by_key(|it| Reverse(it.baseline.instructions.max(it.extended.instructions)));
        Report {
            baseline: baseline.total,
            extended: extended.total,
            instructions: records
                .map(|(gain, id)| RecordRow { gain, latency: machine.latency(id), cost: None })
                .collect(),
            functions,
            time,
            statuses: None,
            builds: [baseline, extended],
        }
    }

    /// Adds what [`costs`](crate::synthesis::costs) gave for these instructions.
    pub fn add_costs(&mut self, extensions: &[&Extension], costs: Vec<Cost>) {
        for (extension, cost) in extensions.iter().zip(costs) {
            let row =
                self.instructions.iter_mut().find(|it| it.gain.name == extension.record_name());
            row.into_iter().for_each(|row| row.cost = Some(cost));
        }
    }

    pub(super) fn totals(&self) -> Table {
        let row = |name: &str, figure: fn(&Figures) -> u64, note: &str| {
            let (before, after) = (figure(&self.baseline), figure(&self.extended));
            vec![name.into(), grouped(before), grouped(after), change(before, after), note.into()]
        };
        let speed_up = self.baseline.cycles.max(1) as f64 / self.extended.cycles.max(1) as f64;
        vec![
            cells(["", "baseline", "extended", "change", ""]),
            row("instructions", |it| it.instructions, "executed"),
            row("cycles", |it| it.cycles, &format!("estimated: a speed-up of {speed_up:.2}x")),
            row("bytes", |it| it.bytes, "of code"),
        ]
    }

    /// A record's saving, as a percentage of the baseline's instructions.
    pub(super) fn share(&self, row: &RecordRow) -> f64 {
        100.0 * row.gain.saved as f64 / self.baseline.instructions.max(1) as f64
    }

    pub(super) fn records(&self) -> Table {
        let has_costs = self.instructions.iter().any(|it| it.cost.is_some());
        let row = |row: &RecordRow| {
            let Gain { name, count, saved, saved_cycles, sites } = &row.gain;
            let share = format!("{:.1}%", self.share(row));
            let mut cells = vec![
                name.clone(),
                grouped(*count),
                grouped(*saved),
                share,
                grouped(*saved_cycles),
                row.latency.to_string(),
            ];
            let cost =
                row.cost.map(|it| [grouped(it.gates), grouped(it.depth)]).unwrap_or_default();
            cells.extend(cost.into_iter().filter(|_| has_costs));
            cells.push(sites.first().map_or("never ran".into(), |it| {
                format!("{}:{}", it.file.escape_debug(), it.line)
            }));
            cells
        };
        let mut heading = cells([
            "record",
            "count",
            "saved",
            "share",
            "cycles saved",
            "latency",
            "gates",
            "depth",
            "hottest use",
        ]);
        heading.retain(|it| has_costs || !matches!(&**it, "gates" | "depth"));
        [heading].into_iter().chain(self.instructions.iter().map(row)).collect()
    }

    /// The first so many functions that ran.
    pub(super) fn hottest(&self, count: usize) -> Table {
        let row = |FunctionRow { name, file, baseline, extended }: &FunctionRow| {
            let figures: [fn(&Figures) -> u64; 3] =
                [|it| it.instructions, |it| it.cycles, |it| it.bytes];
            let figures = figures.into_iter().flat_map(|of| {
                let after = if of(baseline) == 0 {
                    format!("+{}", grouped(of(extended)))
                } else {
                    change(of(baseline), of(extended))
                };
                [grouped(of(baseline)), after]
            });
            [name.escape_debug().to_string()]
                .into_iter()
                .chain(figures)
                .chain([file.escape_debug().to_string()])
                .collect()
        };
        let heading = cells([
            "function",
            "instructions",
            "change",
            "cycles",
            "change",
            "bytes",
            "change",
            "file",
        ]);
        let ran = self
            .functions
            .iter()
            .filter(|it| it.baseline.instructions + it.extended.instructions > 0);
        [heading].into_iter().chain(ran.take(count).map(row)).collect()
    }

    /// What the figures rest on, and what they leave out, in sentences.
    pub(super) fn notes(&self) -> Vec<String> {
        let mut notes =
            vec![match self.statuses.as_deref().map(|all| all.iter().find(|&&it| it != 0)) {
                Some(None) => "Both builds gave the same output and status.".into(),
                Some(Some(status)) => {
                    format!("Both builds gave the same output, but the status was {status}.")
                }
                None => "These figures come from count files, so no outputs were compared.".into(),
            }];
        let Times { samples, other_code, kernel } = self.time;
        notes.push(match samples {
            ..MIN_SAMPLES => "The figures leave out code that tdcc did not compile. The run was too short to time that.".into(),
            _ => format!(
                "The figures leave out code that tdcc did not compile, which took {:.0}% of the baseline's time: \
                 {:.0}% in libraries and {:.0}% in the kernel.",
                100.0 * (other_code + kernel),
                100.0 * other_code,
                100.0 * kernel,
            ),
        });
        if let Some(function) = self.builds[0].functions.iter().find(|it| it.runs_assembly) {
            let name = function.name.escape_debug();
            notes.push(format!("Inline assembly, as in `{name}`, counts as one instruction a statement, and no bytes."));
        }
        notes
    }

    pub fn text(&self, all_functions: bool) -> String {
        let functions = self.hottest(if all_functions { usize::MAX } else { HOTTEST_FUNCTIONS });
        let tables = [self.totals(), self.records(), functions];
        let tables = tables.iter().filter(|table| table.len() > 1).map(aligned);
        tables.chain([self.notes().join("\n") + "\n"]).collect::<Vec<_>>().join("\n")
    }
}
