//! From the IR to an object: the optimiser and the code generator.

mod allocate;
pub mod codegen;
pub mod custom;
mod dump;
mod emit;
mod legalize;
pub mod listing;
mod machine;
pub mod optimize;
pub mod output;
mod select;
mod selected;
pub mod timing;

pub use machine::Machine;
