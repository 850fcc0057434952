//! The IR and everything after it.

mod allocate;
pub mod codegen;
pub mod custom;
mod dump;
mod emit;
pub mod ir;
mod legalize;
pub mod listing;
mod machine;
pub mod optimize;
pub mod output;
mod select;
mod selected;
mod source_error;
pub mod timing;

pub use machine::Machine;
pub use source_error::SourceError;
