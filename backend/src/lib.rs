//! From the IR to an object: the optimiser and the code generator.
//!
//! [`Backend::compile`] is the entry point, and [`Unit`] offers its stages one by one.

mod allocate;
pub mod auto_select;
mod codegen;
pub mod custom;
mod dump;
mod emit;
mod error;
mod flow_blocks;
mod legalize;
pub mod listing;
mod machine;
pub mod optimize;
mod options;
pub mod output;
mod parallel;
mod physical;
mod pipeline;
mod prepare;
mod schedule;
mod select;
mod selected;
pub mod timing;
pub mod trace;
mod unit;

pub use allocate::Order;
pub use error::CompileError;
pub use flow_blocks::FlowBlock;
pub use machine::Machine;
pub use options::Options;
pub use pipeline::{Backend, Format};
pub use schedule::CustomTiming;
pub use selected::Selected;
pub use unit::{Output, Piece, Unit, UnitWriter};
