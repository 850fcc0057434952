//! Figures from counts: the code of bare mode, with each instruction taken as often as it ran.

mod cycles;
mod dataflow;
mod executed;

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use tdcc_backend::listing::Listing;
use tdcc_backend::output::{Printer, Syntax};
use tdcc_backend::{Format, Machine};
use tdcc_ir::{Line, Module};
use tdcc_tables::InstructionId;

pub use self::cycles::Limit;
pub(crate) use self::executed::Executed;
use crate::counting::{FunctionCounts, Loops};
use crate::workload::{CountedUnit, Workload};
use crate::{Result, fail};

/// Which functions are measured.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    All,
    /// Those that ran. That is quicker, and changes only the bytes.
    Executed,
    /// Those that ran, and have at most this many blocks.
    Small(usize),
    /// All, with the assembly of each `Region`.
    WithCode(Syntax),
}

/// All but the bytes count what was executed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Figures {
    pub instructions: u64,
    pub cycles: u64,
    pub bytes: u64,
    pub spills: u64,
    pub reloads: u64,
    pub moves: u64,
}

impl std::iter::Sum for Figures {
    fn sum<I: Iterator<Item = Figures>>(all: I) -> Figures {
        all.fold(Figures::default(), |a, b| Figures {
            instructions: a.instructions + b.instructions,
            cycles: a.cycles + b.cycles,
            bytes: a.bytes + b.bytes,
            spills: a.spills + b.spills,
            reloads: a.reloads + b.reloads,
            moves: a.moves + b.moves,
        })
    }
}

/// One build of a workload.
pub struct Measurement {
    pub total: Figures,
    pub functions: Vec<FunctionMeasurement>,
}

#[derive(Default)]
pub struct FunctionMeasurement {
    pub name: String,
    /// Its unit's source.
    pub file: String,
    pub figures: Figures,
    /// Inline assembly ran, whose instructions are only estimated.
    pub runs_assembly: bool,
    /// In layout order, if it ran.
    pub(crate) blocks: Vec<BlockCost>,
    pub(crate) uses: Vec<Use>,
    pub(crate) regions: Vec<Region>,
}

/// What a machine block cost in all.
#[derive(Clone, Copy)]
pub(crate) struct BlockCost {
    pub origin: Option<usize>,
    pub entries: u64,
    pub instructions: u64,
    pub cycles: f64,
}

/// A place where a custom instruction, or another of an `--isa` file, ran.
pub(crate) struct Use {
    pub record: &'static str,
    pub block: usize,
    pub count: u64,
    /// How many operations its meaning has.
    pub operations: usize,
    pub file: String,
    pub line: u32,
}

/// A loop without its inner loops, or a function without its loops.
pub(crate) struct Region {
    pub is_loop: bool,
    /// How often its header, or the function, was entered.
    pub turns: u64,
    pub instructions: u64,
    pub cycles: f64,
    pub limit: Limit,
    pub code: Vec<CodeLine>,
}

pub(crate) struct CodeLine {
    pub text: String,
    pub count: u64,
    /// It is what a [`Use`] counts.
    pub is_added: bool,
    pub source: Option<(PathBuf, u32)>,
}

/// The figures that a workload would have on `machine`, found by compiling alone.
pub fn evaluate(workload: &Workload, machine: &Machine, scope: Scope) -> Result<Measurement> {
    Meter { machine, model: machine, scope, auto_selects: true }.measure(workload)
}

/// How a workload is measured.
pub(crate) struct Meter<'m> {
    /// What it is compiled for.
    pub machine: &'m Machine,
    /// Whose timings hold. Two builds that are compared need the same.
    pub model: &'m Machine,
    pub scope: Scope,
    pub auto_selects: bool,
}

/// The instructions of a machine's `--isa` files.
pub fn added_instructions(machine: &Machine) -> std::ops::Range<InstructionId> {
    let count = |machine: &Machine| machine.target.instructions.len() as InstructionId;
    count(Machine::builtin())..count(machine)
}

impl Meter<'_> {
    pub fn measure(&self, workload: &Workload) -> Result<Measurement> {
        let units: Vec<Result<_>> = workload.units.par_iter().map(|unit| self.unit(unit)).collect();
        let units = units.into_iter().collect::<Result<Vec<_>>>()?;
        let functions: Vec<FunctionMeasurement> = units.into_iter().flatten().collect();
        Ok(Measurement { total: functions.iter().map(|it| it.figures).sum(), functions })
    }

    fn unit(&self, counted: &CountedUnit) -> Result<Vec<FunctionMeasurement>> {
        let mut module = counted.module_for(self.machine)?;
        let counts: FxHashMap<_, _> =
            module.functions.iter().map(|it| it.symbol).zip(&counted.counts).collect();
        module.functions.retain(|it| match self.scope {
            Scope::Small(most) if it.blocks.len() > most => false,
            Scope::Small(_) | Scope::Executed => counts[&it.symbol].ran(),
            Scope::All | Scope::WithCode(_) => true,
        });
        let mut backend = counted.backend(self.machine);
        (backend.options.markers, backend.auto_selects) = (true, self.auto_selects);
        backend.auto_select(&mut module);
        let (unit, functions) = backend.unit(module, Format::Object)?;
        let printer = match self.scope {
            Scope::WithCode(syntax) => Some(Printer::new(&unit.module, syntax, None)),
            _ => None,
        };
        let functions = unit.select_each(functions, |selected| {
            let listing = unit.listing(&selected, &backend.order)?;
            let (known, graph) = (counts[&listing.symbol], selected.flow_blocks().into());
            // Without the optimiser, AutoSelect tidies a function, and its blocks get other numbers.
            let keeps_numbers = backend.runs_optimizer || !known.ran() || known.graph == graph;
            let Some(counts) = known.carried_to(graph).filter(|_| keeps_numbers) else {
                return Ok(Err(listing.symbol));
            };
            Ok(Ok(self.function(counted, &unit.module, &listing, &counts, printer.as_ref())))
        })?;
        match functions.into_iter().collect() {
            Ok(functions) => Ok(functions),
            Err(symbol) => fail!(
                "{}: the records change the branches of `{}`, so its counts do not carry over; \
                 compile with -O2, or count both builds and use --baseline",
                unit.module.files[0],
                unit.module.symbols[symbol].name,
            ),
        }
    }

    fn function(
        &self,
        unit: &CountedUnit,
        module: &Module,
        listing: &Listing,
        counts: &FunctionCounts,
        printer: Option<&Printer>,
    ) -> FunctionMeasurement {
        let executed = Executed::new(listing, counts);
        let mut function = FunctionMeasurement {
            name: module.symbols[listing.symbol].name.clone(),
            file: module.files[0].clone(),
            figures: executed.figures,
            runs_assembly: executed.runs_assembly,
            ..FunctionMeasurement::default()
        };
        if !counts.ran() {
            return function;
        }
        let file = |line: Line| &module.files[usize::from(line.file)];
        let added = added_instructions(self.machine);
        let is_added = |id| added.contains(&id) || self.machine.is_custom(id);
        let block_cost = |(index, block): (usize, &tdcc_backend::FlowBlock)| BlockCost {
            origin: block.origin,
            entries: counts.entries(index),
            instructions: 0,
            cycles: 0.0,
        };
        function.blocks = counts.graph.blocks.iter().enumerate().map(block_cost).collect();
        for step in &executed.steps {
            function.blocks[step.block].instructions += step.instructions();
            if let Some(id) = step.record.filter(|&id| is_added(id) && step.count > 0) {
                function.uses.push(Use {
                    record: self.machine.instruction(id).name,
                    block: step.block,
                    count: step.count,
                    operations: self.machine.extension(id).map_or(1, |it| {
                        it.function().blocks.values().map(|it| it.body.len()).sum()
                    }),
                    file: file(step.line).clone(),
                    line: step.line.number,
                });
            }
        }

        let loops = Loops::new(&counts.graph);
        let texts = printer.map(|printer| printer.items(listing));
        for estimate in
            cycles::estimate(self.machine, self.model, listing, &executed, counts, &loops)
        {
            let instructions =
                estimate.blocks.iter().map(|&it| function.blocks[it].instructions).sum::<u64>();
            for &block in &estimate.blocks {
                let cost = &mut function.blocks[block];
                cost.cycles =
                    estimate.cycles * cost.instructions as f64 / instructions.max(1) as f64;
            }
            let code = texts.iter().flat_map(|texts| {
                let own = executed
                    .steps
                    .iter()
                    .filter(|step| loops.innermost[step.block] == estimate.header);
                own.filter(|step| step.count > 0).map(|step| CodeLine {
                    text: texts[step.item].clone(),
                    count: step.instructions(),
                    is_added: step.record.is_some_and(is_added),
                    source: (step.line.number > 0)
                        .then(|| (unit.path(file(step.line)), step.line.number)),
                })
            });
            function.regions.push(Region {
                is_loop: estimate.header.is_some(),
                turns: counts.entries(estimate.header.unwrap_or(0)),
                instructions,
                cycles: estimate.cycles,
                limit: estimate.limit,
                code: code.collect(),
            });
        }
        function.figures.cycles =
            function.regions.iter().map(|it| it.cycles).sum::<f64>().ceil() as u64;
        function
    }
}
