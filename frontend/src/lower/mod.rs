//! What both front ends must spell out in simpler operations, because the IR has no word for it.

pub mod asm;
pub mod atomic;
pub mod computed_goto;
pub mod f128;
pub mod f80;
pub mod float;
pub mod overflow;
pub mod unwind;
pub mod varargs;
pub mod wide;

use tdcc_ir::{Builder, Module, Signature, Symbol, SymbolKind, Value};

/// Gives the symbols of the support library's functions, such as `__divti3`, which `cc` links.
pub trait Library {
    /// The symbol of the function of this name.
    fn function(&mut self, name: &str) -> Symbol;
}

impl Library for Module {
    fn function(&mut self, name: &str) -> Symbol {
        self.declare(name, SymbolKind::Function)
    }
}

/// Calls a function of the library, as [`Builder::call`] does.
pub fn call_library(
    b: &mut Builder,
    library: &mut dyn Library,
    name: &str,
    signature: Signature,
    args: &[Value],
) -> (Value, Option<Value>) {
    let callee = b.global(library.function(name));
    b.call(signature, callee, args)
}
