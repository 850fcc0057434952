//! How often each piece of a program runs.
//!
//! A segment is a machine block, or the part of one before, between or after its calls: a call may
//! never return, or return twice. Segments are counted as the selector leaves them, so one run
//! gives the counts of the final code under any allocation order.

mod files;
mod graph;
mod instrument;
mod loops;
mod plan;

pub use files::{CountFiles, Times};
pub use graph::{FlowGraph, FunctionCounts};
pub(crate) use instrument::{Instrumented, instrument};
pub(crate) use loops::Loops;
