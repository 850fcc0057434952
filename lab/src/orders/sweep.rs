//! A program after instruction selection, which can be allocated under any number of orders.

use rayon::prelude::*;
use tdcc_backend::listing::Listing;
use tdcc_backend::output::{self, Printer, Syntax};
use tdcc_backend::{Backend, Format, Machine, Order, Output, Selected, Unit};

use super::candidates::Candidate;
use super::report::{Counts, FunctionRow, Report, Row};
use crate::counting::FunctionCounts;
use crate::measure::{Executed, Figures};
use crate::program::{Input, Linker};
use crate::workload::{CountedProgram, Runs};
use crate::{Result, fail, progress};

pub struct Sweep {
    pub machine: &'static Machine,
    syntax: Syntax,
    /// One for each source.
    parts: Vec<Part>,
    /// The functions of all parts, in order.
    pub functions: Vec<Function>,
    /// Each source as the code generator got it, if the program is to run.
    optimized: Vec<Input<'static>>,
}

enum Part {
    Compiled(Box<Unit<'static>>),
    /// The object of an assembly file, which no order changes.
    Assembled(Vec<u8>),
}

pub struct Function {
    pub name: String,
    pub file: String,
    part: usize,
    selected: Selected,
}

impl Sweep {
    /// Runs the optimiser and the selector. `runs` keeps what a counted run needs.
    pub fn new(
        machine: &'static Machine,
        inputs: Vec<Input<'static>>,
        syntax: Syntax,
        runs: bool,
    ) -> Result<Sweep> {
        let select = |(part, input)| {
            let (mut backend, mut module): (Backend, _) = match input {
                Input::Module(input) => *input,
                Input::Object(object) => {
                    return Ok((
                        (Part::Assembled(object.clone()), Some(Input::Object(object))),
                        Vec::new(),
                    ));
                }
            };
            backend.optimize(&mut module)?;
            backend.auto_select(&mut module);
            let optimized =
                runs.then(|| Input::Module(Box::new((backend.clone(), module.clone()))));
            backend.options.markers = runs;
            let (unit, bodies) = backend.unit(module, Format::Object)?;
            let names: Vec<String> =
                bodies.iter().map(|body| unit.module.symbols[body.symbol].name.clone()).collect();
            let function = |(name, selected)| Function {
                name,
                file: unit.module.files[0].clone(),
                part,
                selected,
            };
            let functions =
                names.into_iter().zip(unit.select_each(bodies, Ok)?).map(function).collect();
            Ok(((Part::Compiled(Box::new(unit)), optimized), functions))
        };
        let parts: Vec<Result<_>> = inputs.into_par_iter().enumerate().map(select).collect();
        let parts = parts.into_iter().collect::<Result<Vec<_>>>()?;
        let (parts, functions): (Vec<_>, Vec<Vec<Function>>) = parts.into_iter().unzip();
        let (parts, optimized): (_, Vec<_>) = parts.into_iter().unzip();
        let functions: Vec<Function> = functions.into_iter().flatten().collect();
        if functions.is_empty() {
            fail!(
                "the inputs hold no function for tdcc to compile, so there is nothing to compare"
            );
        }
        Ok(Sweep {
            machine,
            syntax,
            parts,
            functions,
            optimized: optimized.into_iter().flatten().collect(),
        })
    }

    fn unit(&self, function: &Function) -> &Unit<'static> {
        let Part::Compiled(unit) = &self.parts[function.part] else {
            unreachable!("it has a function")
        };
        unit
    }

    /// Passes each function's code under an order to `then`, in parallel.
    fn each<T: Send>(&self, order: &Order, then: impl Fn(Listing) -> T + Sync) -> Result<Vec<T>> {
        let allocate =
            |function: &Function| self.unit(function).listing(&function.selected, order).map(&then);
        let results: Vec<_> = self.functions.par_iter().with_max_len(1).map(allocate).collect();
        results.into_iter().map(|result| Ok(result?)).collect()
    }

    /// What each function costs under an order.
    pub fn counts(&self, order: &Order) -> Result<Vec<Counts>> {
        self.each(order, |listing| {
            let encoded = output::encode(&listing);
            Counts {
                bytes: encoded.code().len() as u64,
                rex_prefixes: encoded.rex_prefixes().into(),
                spills: listing.costs.spills.into(),
                reloads: listing.costs.reloads.into(),
                moves: listing.costs.moves.into(),
                saved_registers: listing.costs.saved_registers.into(),
            }
        })
    }

    /// Measures the program under each order.
    pub fn report(&self, candidates: &[Candidate]) -> Result<Report> {
        let bar = progress("allocating", candidates.len());
        let measure = |candidate| self.row(candidate).inspect(|_| bar.inc(1));
        let rows: Vec<_> = candidates.par_iter().map(measure).collect();
        Ok(Report { orders: rows.into_iter().collect::<Result<_>>()?, td: None })
    }

    pub fn row(&self, candidate: &Candidate) -> Result<Row> {
        let counts = self.counts(&candidate.order)?;
        let row = |(function, &counts): (&Function, _)| FunctionRow {
            name: function.name.clone(),
            file: function.file.clone(),
            counts,
            executed: None,
        };
        Ok(Row {
            name: candidate.name.clone(),
            kind: candidate.kind,
            registers: candidate.registers.clone(),
            total: counts.iter().copied().sum(),
            run: None,
            executed: None,
            functions: self.functions.iter().zip(&counts).map(row).collect(),
        })
    }

    /// What each function executes under each order. One counted run serves them all.
    pub fn executed(
        &self,
        candidates: &[Candidate],
        linker: &dyn Linker,
        runs: &Runs,
    ) -> Result<Vec<Vec<Figures>>> {
        let program = CountedProgram::build(self.optimized.clone(), linker, |_, _| Ok(()))?;
        let (_, files) = program.run(runs, " under the default order")?;
        let workload = program.into_workload(&files)?;
        let counts = workload.units.iter().flat_map(|unit| &unit.counts);
        let counts: Vec<_> = counts.filter(|it| !it.graph.blocks.is_empty()).collect();
        let under = |candidate: &Candidate| {
            let function = |(function, counts): (&Function, &&FunctionCounts)| match counts.ran() {
                true => Ok(Executed::new(
                    &self.unit(function).listing(&function.selected, &candidate.order)?,
                    counts,
                )
                .figures),
                false => Ok(Figures::default()),
            };
            self.functions.par_iter().zip(&counts).map(function).collect()
        };
        candidates.iter().map(under).collect()
    }

    /// The object of each source under an order.
    pub fn objects(&self, order: &Order) -> Result<Vec<Output>> {
        let mut listings = self.each(order, |listing| listing)?.into_iter();
        let start = |part| self.functions.partition_point(|function| function.part < part);
        let object = |(index, part): (usize, &Part)| match part {
            Part::Compiled(unit) => {
                let writer = unit.writer();
                let own = listings.by_ref().take(start(index + 1) - start(index));
                writer.file(own.map(|it| writer.function(&it)).collect())
            }
            Part::Assembled(object) => Output::Finished(object.clone()),
        };
        Ok(self.parts.iter().enumerate().map(object).collect())
    }

    /// A function's labels and instructions under an order.
    pub fn assembly(&self, function: &Function, order: &Order) -> Result<Vec<String>> {
        let unit = self.unit(function);
        let printed = Printer::new(&unit.module, self.syntax, None)
            .function(&unit.listing(&function.selected, order)?);
        let code = printed.text.lines().take_while(|line| !line.contains(".cfi_endproc"));
        Ok(code
            .filter(|line| !line.is_empty() && !line.starts_with("\t."))
            .map(|line| line.replace('\t', "  "))
            .collect())
    }
}
