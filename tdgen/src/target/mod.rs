//! Records to target tables.

mod rust;
mod tables;
mod types;

pub use tables::*;
pub use types::Type;
