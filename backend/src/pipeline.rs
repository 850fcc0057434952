//! The backend's entry point: a module in, and an object or text out.

use rayon::prelude::*;
use tdcc_ir::{self as ir, Function, Line, Module};

use crate::Machine;
use crate::allocate::Order;
use crate::auto_select::{AutoSelect, LanewiseRecords, Remark};
use crate::custom::native_copy::Drafts;
use crate::custom::{Mode, Rewriter, early, native_copy};
use crate::error::CompileError;
use crate::optimize::{self, Settings};
use crate::options::Options;
use crate::output::Syntax;
use crate::prepare::{needs_assembler, prepare};
use crate::timing::time;
use crate::unit::{Form, Output, Unit};

/// What to make of a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// The IR after the optimiser, as text.
    Ir,
    /// Machine instructions over virtual registers, as text.
    Selected,
    /// The same over physical registers.
    Allocated,
    /// Text for GNU as.
    Assembly(Syntax),
    /// An ELF object.
    Object,
}

/// A target, and all the settings for one module.
#[derive(Clone)]
pub struct Backend<'m> {
    /// The target.
    pub machine: &'m Machine,
    /// The code generator's settings.
    pub options: Options,
    /// How the program runs its custom instructions.
    pub custom: Mode,
    /// The order in which registers are allocated.
    pub order: Order,
    /// Whether the optimiser runs.
    pub runs_optimizer: bool,
    /// Whether AutoSelect records replace ordinary code.
    pub auto_selects: bool,
    /// The folder that source paths are relative to, if the output gets line tables.
    pub debug_directory: Option<String>,
    /// Is told of each warning.
    pub warn: fn(CompileError),
    /// Is told where AutoSelect used a record, and why it did not.
    pub remark: Option<fn(&Module, &Remark)>,
}

impl<'m> Backend<'m> {
    /// The settings of `-O0`.
    pub fn new(machine: &'m Machine) -> Self {
        Backend {
            machine,
            options: Options::default(),
            custom: Mode::default(),
            order: Order::default(),
            runs_optimizer: false,
            auto_selects: true,
            debug_directory: None,
            warn: drop,
            remark: None,
        }
    }

    /// Compiles a module, its functions in parallel.
    pub fn compile(&self, mut module: Module, format: Format) -> Result<Output, CompileError> {
        let Options { optimize, for_size, .. } = self.options;
        let has_copies =
            self.custom == Mode::Patch && format == Format::Object && optimize && !for_size;
        let drafts = has_copies.then(Drafts::default);
        self.optimize_and_keep(&mut module, drafts.as_ref())?;
        self.auto_select(&mut module);
        self.verify(&module)?;
        if format == Format::Ir {
            return Ok(Output::Finished(ir::print(&module).into_bytes()));
        }
        let copies = drafts.map(|drafts| {
            time("native copies", || {
                native_copy::add(self.machine, &mut module, drafts, &self.settings())
            })
        });
        let (mut unit, functions) = self.unit(module, format)?;
        unit.emitter.native_copies = copies.unwrap_or_default();
        let dumps = match format {
            Format::Selected => unit
                .select_each(functions, |selected| Ok(selected.dump(self.machine, &unit.module)))?,
            Format::Allocated => unit.select_each(functions, |selected| {
                Ok(unit.allocate(&selected, &self.order)?.dump(self.machine, &unit.module))
            })?,
            _ => {
                let writer = unit.writer();
                let pieces = unit.select_each(functions, |selected| {
                    Ok(writer.function(&unit.listing(&selected, &self.order)?))
                })?;
                return Ok(writer.file(pieces));
            }
        };
        Ok(Output::Finished(dumps.concat().into_bytes()))
    }

    /// The first stage: the optimiser, or only what custom instructions need of it.
    pub fn optimize(&self, module: &mut Module) -> Result<(), CompileError> {
        self.optimize_and_keep(module, None)
    }

    fn optimize_and_keep(
        &self,
        module: &mut Module,
        drafts: Option<&Drafts>,
    ) -> Result<(), CompileError> {
        self.machine.check_features(module)?;
        let rewriter = Rewriter::new(self.machine, module, self.custom);
        if self.runs_optimizer {
            let step = |_: &Module, function: &mut Function| {
                let has_changed = rewriter.step(function);
                drafts.inspect(|drafts| drafts.keep(self.machine, function));
                has_changed
            };
            let records = self.auto_selects.then(|| LanewiseRecords::new(self.machine)).flatten();
            let packed_records = records.as_ref().map(|it| it as _);
            optimize::optimize(
                module,
                &Settings { step: Some(&step), packed_records, ..self.settings() },
            );
            self.tell(module, records.map(LanewiseRecords::into_remarks).unwrap_or_default());
        } else if self.custom == Mode::Expand {
            module.functions.par_iter_mut().for_each(|function| _ = rewriter.expand(function));
        }
        Ok(())
    }

    /// Runs just these of [`optimize::pass_names`], in place of the optimiser.
    pub fn run_passes(&mut self, module: &mut Module, names: &[String]) {
        for name in names {
            optimize::run_pass(module, &self.settings(), name);
            self.runs_optimizer = false;
        }
    }

    fn settings(&self) -> Settings<'m> {
        let Options { pic, for_size, tuning, .. } = self.options;
        Settings { machine: self.machine, pic, for_size, tuning, step: None, packed_records: None }
    }

    /// The second stage. Where the optimiser has not run, AutoSelect looks at a simplified copy of
    /// each function, which is kept only if it gains an instruction.
    pub fn auto_select(&self, module: &mut Module) {
        if !self.auto_selects || self.machine.auto_selected().next().is_none() {
            return;
        }
        let select = AutoSelect::new(self.machine, module, self.options);
        let (rewriter, settings) =
            (Rewriter::new(self.machine, module, self.custom), self.settings());
        let mut functions = std::mem::take(&mut module.functions);
        let run = |function: &mut Function| {
            let mut copy = (!self.runs_optimizer).then(|| function.clone());
            if let Some(copy) = &mut copy {
                optimize::simplify_function(module, &settings, copy);
                optimize::simplify_late(module, &settings, copy);
            }
            let searched = copy.as_mut().unwrap_or(function);
            let mut remarks = time("AutoSelect", || select.run(module, searched));
            let has_gained = !remarks.is_empty();
            if self.remark.is_some() {
                let is_new = |miss: &Remark| {
                    remarks.iter().all(|it| (it.line, it.record) != (miss.line, miss.record))
                };
                let misses: Vec<_> =
                    select.misses(module, searched).into_iter().filter(is_new).collect();
                remarks.extend(misses);
            }
            // The vectoriser may have put some in too.
            if (has_gained || self.runs_optimizer) && rewriter.expand(searched) {
                optimize::simplify_late(module, &settings, searched);
            }
            if let Some(copy) = copy.filter(|_| has_gained) {
                *function = copy;
            }
            remarks
        };
        let mut remarks: Vec<Remark> =
            functions.par_iter_mut().with_max_len(1).flat_map_iter(run).collect();
        module.functions = functions;
        remarks.extend(select.refusals);
        self.tell(module, remarks);
    }

    fn tell(&self, module: &Module, mut remarks: Vec<Remark>) {
        if let Some(tell) = self.remark {
            remarks.sort_by(|a, b| {
                (a.line.file, a.line.number, a.record, &a.text).cmp(&(
                    b.line.file,
                    b.line.number,
                    b.record,
                    &b.text,
                ))
            });
            remarks.dedup();
            remarks.iter().for_each(|remark| tell(module, remark));
        }
    }

    fn verify(&self, module: &Module) -> Result<(), CompileError> {
        if self.options.verify {
            time("verify", || ir::verify(module)).map_err(|error| {
                let message = format!("the optimiser made wrong IR: {error}");
                CompileError::new(module, Line::default(), message)
            })?;
        }
        Ok(())
    }

    /// The third stage: the module ready for the code generator, and the functions that need code.
    pub fn unit(
        &self,
        mut module: Module,
        format: Format,
    ) -> Result<(Unit<'m>, Vec<Function>), CompileError> {
        if self.custom != Mode::Bare {
            crate::custom::state::define_used(&mut module, self.machine.isa());
        }
        if matches!(self.custom, Mode::Patch | Mode::Trap) {
            early::expand(self.machine, &mut module);
        }
        let functions = prepare(&mut module, self.options, self.warn)?;
        let form = match format {
            Format::Assembly(syntax) => Form::Assembly(syntax),
            _ if !needs_assembler(&module, &functions) => Form::Object,
            _ if self.options.asm_is_intel => Form::ForAssembler(Syntax::Intel),
            _ => Form::ForAssembler(Syntax::Att),
        };
        let options = Options { debug: self.debug_directory.is_some(), ..self.options };
        let directory = self.debug_directory.clone();
        Ok((
            Unit::new(self.machine, module, &functions, options, self.custom, form, directory),
            functions,
        ))
    }
}
