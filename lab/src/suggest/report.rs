//! The suggestions as a `.td` file, as JSON and as a page.

use std::fmt::Write;

use serde::Serialize;
use tdcc_backend::Machine;
use tdcc_backend::custom::Extension;

use super::proposal::Proposal;
use super::{Settings, record};
use crate::html::{self, escape};
use crate::synthesis::Cost;
use crate::table::{Table, grouped, percent};
use crate::{Figures, Gain, Result, plot};

/// A record's comment names this many source lines.
const LINES_SHOWN: usize = 4;

/// The result of a search.
#[derive(Serialize)]
pub struct Suggestions {
    pub baseline: Figures,
    pub extended: Figures,
    /// In the order in which they were chosen.
    pub instructions: Vec<Suggestion>,
    /// The `.td` file.
    pub file: String,
    #[serde(skip)]
    pub(super) by_cycles: bool,
    /// Why there are no gates, if they were asked for.
    #[serde(skip)]
    pub without_costs: Option<String>,
}

#[derive(Serialize)]
pub struct Suggestion {
    #[serde(flatten)]
    pub gain: Gain,
    /// In cycles.
    pub latency: u32,
    #[serde(flatten)]
    pub cost: Option<Cost>,
    /// Its definition.
    pub record: String,
    /// The instructions and the cycles that run with it and those before it.
    pub instructions_left: u64,
    pub cycles_left: u64,
}

pub(super) fn find<'m>(machine: &'m Machine, name: &str) -> &'m Extension {
    let mut all = machine.isa().extensions().iter();
    all.find(|it| it.record_name() == name).expect("the machine has the record")
}

impl Suggestion {
    pub(super) fn new(
        machine: &Machine,
        proposal: &Proposal,
        gain: Gain,
        after: Figures,
    ) -> Suggestion {
        Suggestion {
            latency: machine.latency(find(machine, &gain.name).custom.instruction),
            cost: None,
            record: record::text(proposal, &gain.name),
            instructions_left: after.instructions,
            cycles_left: after.cycles,
            gain,
        }
    }

    pub(super) fn extension<'m>(&self, machine: &'m Machine) -> &'m Extension {
        find(machine, &self.gain.name)
    }

    fn comment(&self, baseline: &Figures) -> String {
        let Gain { count, saved, saved_cycles, sites, .. } = &self.gain;
        let mut text = format!(
            "// Saves {} instructions ({:.1}%) and {} cycles, in {} uses. Latency {}.\n",
            grouped(*saved),
            100.0 * *saved as f64 / baseline.instructions as f64,
            grouped(*saved_cycles),
            grouped(*count),
            self.latency,
        );
        if let Some(Cost { gates, depth }) = self.cost {
            _ = writeln!(text, "// {} gates, {depth} deep.", grouped(gates));
        }
        for site in sites.iter().take(LINES_SHOWN) {
            let (file, function) = (site.file.escape_debug(), site.function.escape_debug());
            _ = writeln!(text, "//   {file}:{} in {function}: {}", site.line, grouped(site.count));
        }
        if let more @ 1.. = sites.len().saturating_sub(LINES_SHOWN) {
            _ = writeln!(text, "//   and {more} more");
        }
        text
    }
}

impl Suggestions {
    pub(super) fn new(
        baseline: Figures,
        extended: Figures,
        instructions: Vec<Suggestion>,
        settings: &Settings,
    ) -> Self {
        let by_cycles = settings.by_cycles;
        let mut all = Suggestions {
            baseline,
            extended,
            instructions,
            file: String::new(),
            by_cycles,
            without_costs: None,
        };
        let summary = all.summary().into_iter().map(|line| format!("// {line}\n"));
        let records =
            all.instructions.iter().map(|it| format!("\n{}{}", it.comment(&baseline), it.record));
        all.file = summary.chain(records).collect();
        all
    }

    fn summary(&self) -> Vec<String> {
        let change = |what: &str, before: u64, after: u64| {
            let change = percent(after as f64, before as f64);
            format!(
                "{what}: {} without these records, and {} with them ({change:+.1}%).",
                grouped(before),
                grouped(after)
            )
        };
        if self.instructions.is_empty() {
            let count = grouped(self.baseline.instructions);
            return vec![
                format!("Nothing is worth adding: no instruction within the limits saves enough of the {count} that ran."),
                "A longer run may help, or wider limits: --memory, --inputs, --outputs and --latency.".into(),
            ];
        }
        vec![
            change("Executed instructions", self.baseline.instructions, self.extended.instructions),
            change("Estimated cycles", self.baseline.cycles, self.extended.cycles),
        ]
    }

    /// One self-contained page.
    pub fn page(&self) -> Result<String> {
        let mut page = html::start("Suggested instructions");
        self.summary().iter().for_each(|line| _ = writeln!(page, "<p>{}</p>", escape(line)));
        if self.instructions.is_empty() {
            return Ok(page);
        }
        let (unit, whole) = match self.by_cycles {
            true => ("% of the cycles saved", self.baseline.cycles),
            false => ("% of the instructions saved", self.baseline.instructions),
        };
        let points = self.instructions.iter().zip(1..).map(|(it, count)| {
            let left = if self.by_cycles { it.cycles_left } else { it.instructions_left };
            (it.gain.name.as_str(), f64::from(count), -percent(left as f64, whole as f64))
        });
        let points: Vec<_> = [("", 0.0, 0.0)].into_iter().chain(points).collect();
        page += &plot::line_chart(
            "Gain against the number of instructions",
            ["instructions added", unit],
            &points,
        )?;

        let by_area = self.instructions.iter().filter_map(|it| {
            let saved = if self.by_cycles { it.gain.saved_cycles } else { it.gain.saved };
            Some((
                it.gain.name.as_str(),
                it.cost?.gates as f64,
                100.0 * saved as f64 / whole as f64,
            ))
        });
        if let points @ [_, ..] = &by_area.collect::<Vec<_>>()[..] {
            page += &plot::scatter_chart("Gain against area", ["gates", unit], points)?;
        }

        let row = |it: &Suggestion| {
            let Gain { name, count, saved, saved_cycles, sites } = &it.gain;
            let place =
                sites.first().map_or(String::new(), |it| format!("{}:{}", it.file, it.line));
            vec![
                name.clone(),
                grouped(*count),
                grouped(*saved),
                grouped(*saved_cycles),
                it.latency.to_string(),
                it.cost.map_or(String::new(), |it| grouped(it.gates)),
                place,
            ]
        };
        let heading =
            ["record", "count", "saved", "cycles saved", "latency", "gates", "hottest use"]
                .map(String::from);
        let table: Table =
            [heading.into()].into_iter().chain(self.instructions.iter().map(row)).collect();
        Ok(format!(
            "{page}{}<h2>The records</h2>\n<pre>{}</pre>\n",
            html::table(&table),
            escape(&self.file)
        ))
    }
}
