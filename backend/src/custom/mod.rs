//! Instructions that only a `.td` record has, and aliases of any instruction.
//!
//! A meaning is IR, [`Extension::function`], and everything else starts from that:
//!
//! | step | does |
//! |---|---|
//! | [`Rewriter`] | folds and expands them in the IR |
//! | [`Emitter`] | turns each selected one into bytes, a stub and an entry in the object's table |
//! | [`Support`], [`Survey`] | do the same for assembly and objects that tdcc did not write |
//! | [`Catalog`] | reads that table back, to check a link and to disassemble |
//! | [`Isa`] | checks the records, and prints them as C |

mod c_code;
mod catalog;
mod counts;
mod description;
mod disassemble;
pub(crate) mod early;
mod emit;
mod encoding;
mod evaluate;
mod foreign;
mod header;
mod isa;
mod lanes;
mod macros;
pub(crate) mod native_copy;
mod operand;
mod record;
mod rewrite;
mod routine;
mod samples;
pub(crate) mod state;
mod statement;
mod stub;

pub use c_code::CPrinter;
pub use catalog::{Catalog, Origin};
pub use counts::Counts;
pub use disassemble::disassemble;
pub use emit::{Emitter, Settings};
pub use encoding::Safety;
pub use evaluate::{Memory, PatternedMemory};
pub use foreign::{Support, Survey};
pub use header::c_type;
pub use isa::{Extension, Isa};
pub use rewrite::Rewriter;
pub use samples::Samples;

/// How a program runs its custom instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// At load, the runtime points each at native code.
    #[default]
    Patch,
    /// The runtime's `SIGILL` handler decodes and runs each.
    Trap,
    /// The program holds ordinary instructions in their place.
    Expand,
    /// Nothing helps: a simulator or a chip must have them.
    Bare,
}
