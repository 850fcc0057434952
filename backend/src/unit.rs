//! The code generator's stages, one by one, for callers that allocate one selection many times or
//! look at listings.

use tdcc_ir::{Function, Module};

use crate::Machine;
use crate::allocate::{Allocated, Order};
use crate::codegen::Codegen;
use crate::custom::{self, Emitter, Mode};
use crate::error::{CompileError, Error};
use crate::listing::Listing;
use crate::options::Options;
use crate::output::{self, Encoded, Printed, Printer, Syntax};
use crate::parallel::map_largest_first;
use crate::selected::Selected;
use crate::timing::time;

/// What the backend makes of a module.
pub enum Output {
    /// The bytes of the file that was asked for.
    Finished(Vec<u8>),
    /// An object was asked for, but the module holds assembly text. An assembler makes it of this.
    ToAssemble(String),
}

/// How a unit's listings are written.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Object,
    Assembly(Syntax),
    /// As assembly that only an assembler reads.
    ForAssembler(Syntax),
}

impl Form {
    fn syntax(self) -> Option<Syntax> {
        match self {
            Form::Object => None,
            Form::Assembly(syntax) | Form::ForAssembler(syntax) => Some(syntax),
        }
    }
}

/// A module on its way through the code generator, which handles each function on its own.
pub struct Unit<'m> {
    /// Its symbols and data. More may be added until [`Unit::writer`] is called.
    pub module: Module,
    codegen: Codegen<'m>,
    pub(crate) emitter: Emitter<'m>,
    form: Form,
    debug_directory: Option<String>,
}

impl<'m> Unit<'m> {
    pub(crate) fn new(
        machine: &'m Machine,
        mut module: Module,
        functions: &[Function],
        options: Options,
        custom: Mode,
        form: Form,
        debug_directory: Option<String>,
    ) -> Self {
        let codegen = Codegen::new(machine, &mut module, options);
        let settings = custom::Settings {
            mode: custom,
            syntax: form.syntax(),
            is_editable: matches!(form, Form::Assembly(_)),
            verify: options.verify,
            has_unlisted_uses: false,
        };
        let emitter = Emitter::new(machine, &mut module, functions, settings);
        Unit { module, codegen, emitter, form, debug_directory }
    }

    /// Selects instructions for each function and passes it to `then`, in parallel.
    pub fn select_each<T: Send>(
        &self,
        functions: Vec<Function>,
        then: impl Fn(Selected) -> Result<T, CompileError> + Sync,
    ) -> Result<Vec<T>, CompileError> {
        let select = |function| then(self.locate(self.codegen.select(&self.module, function))?);
        // All are compiled, since the first failure must not depend on timing.
        map_largest_first(functions, |function| function.nodes.len(), select).into_iter().collect()
    }

    pub(crate) fn allocate<'s>(
        &self,
        selected: &'s Selected,
        order: &Order,
    ) -> Result<Allocated<'s>, CompileError> {
        self.locate(self.codegen.allocate(selected, order))
    }

    /// A function's final code under an allocation order.
    pub fn listing(&self, selected: &Selected, order: &Order) -> Result<Listing, CompileError> {
        let mut listing = self.locate(self.codegen.emit(&self.allocate(selected, order)?))?;
        self.emitter.function(&self.module, &mut listing)?;
        Ok(listing)
    }

    /// What turns this unit's listings into its output.
    pub fn writer(&self) -> UnitWriter<'_> {
        let directory = self.debug_directory.as_deref();
        let printer = self.form.syntax().map(|syntax| {
            let mut printer = Printer::new(&self.module, syntax, directory);
            printer.macro_names =
                self.codegen.machine.isa().hidden_mnemonics(&self.codegen.machine.target);
            printer.marks_each_asm_line = matches!(self.form, Form::ForAssembler(_));
            printer
        });
        UnitWriter { unit: self, printer }
    }

    fn locate<T>(&self, result: Result<T, Error>) -> Result<T, CompileError> {
        result.map_err(|error| error.in_module(&self.module))
    }
}

/// Writes a unit in two steps, so that its listings are handled in parallel and dropped at once.
pub struct UnitWriter<'u> {
    unit: &'u Unit<'u>,
    printer: Option<Printer<'u>>,
}

/// One function's share of the output.
pub struct Piece {
    encoded: Option<Encoded>,
    printed: Option<Printed>,
}

impl UnitWriter<'_> {
    /// Encodes or prints one function.
    pub fn function(&self, listing: &Listing) -> Piece {
        let printed = self.printer.as_ref().map(|it| time("print", || it.function(listing)));
        let encoded = printed.is_none().then(|| time("encode", || output::encode(listing)));
        Piece { encoded, printed }
    }

    /// The whole output, given all functions in order.
    pub fn file(&self, mut pieces: Vec<Piece>) -> Output {
        let Unit { module, emitter, debug_directory, form, .. } = self.unit;
        pieces.extend(emitter.descriptions(module).map(|listing| self.function(&listing)));
        let Some(printer) = &self.printer else {
            let functions: Vec<_> = pieces.into_iter().filter_map(|it| it.encoded).collect();
            let write = || output::object(module, &functions, debug_directory.as_deref());
            return Output::Finished(time("write object", write));
        };
        let functions: Vec<_> = pieces.into_iter().filter_map(|it| it.printed).collect();
        let text = emitter.macros() + &printer.file(&functions);
        match form {
            Form::ForAssembler(_) => Output::ToAssemble(text),
            _ => Output::Finished(text.into_bytes()),
        }
    }
}
