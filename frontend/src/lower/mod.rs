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

use tdcc_ir::{Builder, Module, Signature, Symbol, SymbolKind, Type, Value};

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

/// The accesses that cover exactly so many bytes, up to 15. Each is its offset and its type.
pub fn exact_accesses(bytes: u32) -> impl Iterator<Item = (i64, Type)> {
    let all = [Type::I64, Type::I32, Type::I16, Type::I8].into_iter();
    let used = all.filter(move |ty| bytes & ty.bytes() != 0);
    used.map(move |ty| (i64::from(bytes & !(2 * ty.bytes() - 1)), ty))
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
