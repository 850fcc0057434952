//! The way from one IR function to its [`Listing`]: legalize, select, allocate, emit.
//!
//! Each step takes one function and changes nothing shared, so functions compile in parallel.

use tdcc_ir::{Function, Module, Symbol, SymbolKind};

use crate::allocate::{Allocated, Order};
use crate::error::Error;
use crate::legalize::{self, Libc};
use crate::listing::Listing;
use crate::options::Options;
use crate::physical::Physical;
use crate::selected::Selected;
use crate::timing::time;
use crate::{Machine, allocate, emit, optimize, select};

/// The code generator, set up for one module.
#[derive(Clone, Copy)]
pub(crate) struct Codegen<'a> {
    /// The target.
    pub machine: &'a Machine,
    /// The settings.
    pub options: Options,
    libc: Libc,
    guard_handler: Symbol,
}

impl<'a> Codegen<'a> {
    /// Declares in `module` the library functions that generated code may call.
    pub fn new(machine: &'a Machine, module: &mut Module, options: Options) -> Codegen<'a> {
        let guard_handler = module.declare("__stack_chk_fail", SymbolKind::Function);
        Codegen { machine, options, libc: Libc::declare(module), guard_handler }
    }

    /// Chooses instructions. The result can be allocated any number of times.
    pub fn select(&self, module: &Module, function: Function) -> Result<Selected, Error> {
        let machine = self.machine.for_function(&function);
        let legal = time("legalize", || {
            legalize::legalize(machine, self.libc, function, self.options.optimize)
        });
        let layout = self
            .options
            .optimize
            .then(|| time("block layout", || optimize::block_order(module, &legal.function)));
        time("select", || select::select(machine, self.options, module, &legal, layout))
    }

    /// Chooses registers.
    pub fn allocate<'s>(
        &self,
        selected: &'s Selected,
        order: &Order,
    ) -> Result<Allocated<'s>, Error> {
        time("allocate", || allocate::allocate(self.machine, self.options, selected, order))
    }

    /// Improves the code, lays out the frame and spells out every instruction.
    pub fn emit(&self, allocated: &Allocated<'_>) -> Result<Listing, Error> {
        let code = time("refine", || Physical::new(self.machine, self.options, allocated));
        time("emit", || emit::emit(self.options, self.guard_handler, &code))
    }

    /// All three steps.
    pub fn compile(
        &self,
        module: &Module,
        function: Function,
        order: &Order,
    ) -> Result<Listing, Error> {
        self.emit(&self.allocate(&self.select(module, function)?, order)?)
    }
}
