//! Checks that a module keeps the IR's rules, so that later stages can rely on them.

mod body;
mod symbols;

use std::fmt;

use super::{Block, Function, Module, Symbol, Value};

/// The part of a definition that a [`VerifyError`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// The symbol itself, or a function's first lines.
    Header,
    /// An operation or a block parameter.
    Value(Value),
    /// A block's terminator.
    End(Block),
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    /// The function or other symbol at fault.
    pub symbol: Symbol,
    /// Where in it.
    pub place: Place,
    /// The cause.
    pub message: String,
    /// The definition as text, with the place marked.
    pub listing: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}invalid IR: {}", self.listing, self.message)
    }
}

impl std::error::Error for VerifyError {}

/// Checks every symbol and function, and gives the first fault.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    symbols::check(module).map_err(|(symbol, message)| VerifyError {
        symbol,
        place: Place::Header,
        message,
        listing: format!("{:?}\n", module.symbols[symbol].name),
    })?;
    module.functions.iter().try_for_each(|function| verify_function(module, function))
}

/// Checks one function, which need not be among `module`'s.
pub fn verify_function(module: &Module, function: &Function) -> Result<(), VerifyError> {
    body::check(module, function).map_err(|(place, message)| VerifyError {
        symbol: function.symbol,
        place,
        message,
        listing: super::print::print_marked(module, function, Some(place)),
    })
}

/// Returns the formatted message as an error unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}
use require;

/// The largest alignment, which is also what ELF tools accept.
const MAX_ALIGN: u32 = 1 << 28;

fn check_alignment(align: u32) -> Result<(), String> {
    require!(
        align.is_power_of_two() && align <= MAX_ALIGN,
        "an alignment is a power of two up to {MAX_ALIGN}, and {align} is not"
    );
    Ok(())
}
