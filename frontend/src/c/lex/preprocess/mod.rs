//! The preprocessor: the parts of [`Lexer`](super::Lexer) that obey directives and expand macros.
//! Where C leaves a choice, it does as gcc does.

mod builtin;
mod condition;
mod conditional;
mod define;
mod directive;
mod embed;
mod expand;
mod headers;
mod include;
mod pragma;
mod prelude;
mod print;
mod search;
mod settings;
mod substitute;

pub use define::{Macro, Macros};
pub use expand::Expander;
pub use include::Includes;
pub use print::{MacroListing, Printer, Printing, quoted, unquoted};
pub use search::Dependency;
pub use settings::{MacroFlag, Preprocessing};
