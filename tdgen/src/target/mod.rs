//! Records to target tables.

mod types;

pub use types::Type;
