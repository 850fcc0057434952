//! The backend's entry point: a module in, and an object or text out.

use tdcc_ir::{self as ir, Function, Line, Module};

use crate::Machine;
use crate::allocate::Order;
use crate::custom::{Mode, Rewriter};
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
    /// Another optimiser may have regrouped the source's sums, so AutoSelect tries other groupings.
    pub regroups: bool,
    /// The folder that source paths are relative to, if the output gets line tables.
    pub debug_directory: Option<String>,
    /// Is told of each warning.
    pub warn: fn(CompileError),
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
            regroups: false,
            debug_directory: None,
            warn: drop,
        }
    }

    /// Compiles a module, its functions in parallel.
    pub fn compile(&self, mut module: Module, format: Format) -> Result<Output, CompileError> {
        self.optimize(&mut module)?;
        if format == Format::Ir {
            return Ok(Output::Finished(ir::print(&module).into_bytes()));
        }
        let (unit, functions) = self.unit(module, format)?;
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
        let Options { pic, for_size, .. } = self.options;
        let settings = Settings { pic, for_size, ..Settings::default() };
        let rewriter = Rewriter::new(self.machine, module, self.custom, self.regroups);
        if self.runs_optimizer {
            let early = |_: &Module, function: &mut Function| rewriter.early_step(function);
            let late = |module: &Module, function: &mut Function| {
                rewriter.late_step(module, &settings, function)
            };
            module.is_optimized &= !rewriter.selects_automatically();
            let settings =
                Settings { early_step: Some(&early), late_step: Some(&late), ..settings };
            optimize::optimize(module, &settings);
        } else {
            rewriter.run_alone(module, &settings);
        }
        if self.options.verify {
            time("verify", || ir::verify(module)).map_err(|error| {
                let message = format!("the optimiser made wrong IR: {error}");
                CompileError::new(module, Line::default(), message)
            })?;
        }
        Ok(())
    }

    /// The stage between those two. So far, [`Backend::optimize`] has done its work.
    pub fn auto_select(&self, _module: &mut Module) {}

    /// The second stage: the module ready for the code generator, and the functions that need code.
    pub fn unit(
        &self,
        mut module: Module,
        format: Format,
    ) -> Result<(Unit<'m>, Vec<Function>), CompileError> {
        let functions = prepare(&mut module, self.options, self.warn)?;
        let form = match format {
            Format::Assembly(syntax) => Form::Assembly(syntax),
            _ if !needs_assembler(&module, &functions) => Form::Object,
            _ if self.options.asm_is_intel => Form::ForAssembler(Syntax::Intel),
            _ => Form::ForAssembler(Syntax::Att),
        };
        let options = Options { debug: self.debug_directory.is_some(), ..self.options };
        let directory = self.debug_directory.clone();
        Ok((Unit::new(self.machine, module, options, self.custom, form, directory), functions))
    }
}
