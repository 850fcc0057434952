//! The way from one IR function to its [`Listing`]: legalize, select, allocate, emit.
//!
//! Each step takes one function and changes nothing shared, so functions compile in parallel.

use std::fmt;

pub use crate::allocate::{Allocated, Order};
use crate::legalize::{self, Libc};
use crate::listing::Listing;
pub use crate::selected::Selected;
use crate::timing::time;
use crate::{Machine, allocate, emit, optimize, select};
use tdcc_ir::{Function, Module};

/// What the command line says about code generation.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Spend time on block layout and register allocation.
    pub optimize: bool,
    /// Prefer small code.
    pub for_size: bool,
    /// The code may become part of a shared library.
    pub pic: bool,
    /// Keep source lines.
    pub debug: bool,
    /// Give every function a frame pointer.
    pub frame_pointer: bool,
    /// Run regalloc2's checker on every allocation.
    pub check_allocation: bool,
}

/// Why a function could not be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Where, as closely as is known.
    pub line: tdcc_ir::Line,
    /// The cause, with the function's name.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The code generator, set up for one module.
#[derive(Clone, Copy)]
pub struct Codegen<'a> {
    /// The target.
    pub machine: &'a Machine,
    /// The settings.
    pub options: Options,
    libc: Libc,
}

impl<'a> Codegen<'a> {
    /// Declares in `module` the library functions that generated code may call.
    pub fn new(machine: &'a Machine, module: &mut Module, options: Options) -> Codegen<'a> {
        Codegen { machine, options, libc: Libc::declare(module) }
    }

    /// Chooses instructions. The result can be allocated any number of times.
    pub fn select(&self, module: &Module, function: Function) -> Result<Selected, Error> {
        let legal = time("legalize", || {
            legalize::legalize(self.machine, self.libc, function, self.options.optimize)
        });
        let layout = self
            .options
            .optimize
            .then(|| time("block layout", || optimize::block_order(module, &legal.function)));
        time("select", || select::select(self.machine, self.options, module, &legal, layout))
    }

    /// Chooses registers.
    pub fn allocate<'s>(
        &self,
        selected: &'s Selected,
        order: &Order,
    ) -> Result<Allocated<'s>, Error> {
        time("allocate", || allocate::allocate(self.machine, self.options, selected, order))
    }

    /// Lays out the frame and spells out every instruction.
    pub fn emit(&self, allocated: &Allocated<'_>) -> Result<Listing, Error> {
        time("emit", || emit::emit(self.machine, self.options, allocated))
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
