//! Listings and a module's data to an ELF object or to assembly.
//!
//! Both outputs take two steps, so that functions are handled in parallel and their listings can be
//! dropped at once: [`encode`] then [`object()`], or [`Printer::function`] then [`Printer::file`].

mod aliases;
mod assembly;
mod dwarf;
mod elf;
mod encode;
mod exceptions;
mod names;
mod relax;
mod sections;
mod syntax;

pub(crate) use aliases::is_resolved;
pub use assembly::{Printed, Printer};
pub use elf::object;
pub(crate) use encode::pad;
pub use encode::{Encoded, encode, encode_with_offsets, nop_count};
pub use names::string as quoted;
pub(crate) use sections::{oversized_variable, section_of};
pub use syntax::Syntax;

/// Every function starts at a multiple of this, or of the largest alignment inside it.
const FUNCTION_ALIGN: u32 = 16;

/// The alignment of a jump table.
const TABLE_ALIGN: u32 = 4;

/// The alignment of a constant in memory. A packed instruction needs that of a whole vector.
fn constant_align(bytes: &[u8]) -> u32 {
    (bytes.len() as u32).min(tdcc_ir::Type::MAX_BITS / 8)
}
