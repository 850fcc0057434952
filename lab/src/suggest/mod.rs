//! `tdcc isa suggest`: which instructions would shorten a program's runs most.
//!
//! | step | file |
//! |---|---|
//! | Find each piece of the hot code that one instruction could replace. | `sites`, `shape` |
//! | Merge like pieces into proposals, and estimate their savings. | `rank`, `proposal` |
//! | Compile the most promising as records, keep the best, and look at what is left. | `search`, `record` |
//!
//! Estimates only decide what is tried. Every choice comes from compiling with the records' own text,
//! and every figure from measuring that as `tdcc isa eval` does.

mod proposal;
mod rank;
mod record;
mod report;
mod search;
mod shape;
mod sites;

pub use report::Suggestions;
pub use search::suggest;

/// The limits of a search.
#[derive(Clone, Copy)]
pub struct Settings {
    /// The most instructions.
    pub count: usize,
    /// The most register and `mem` inputs of each.
    pub inputs: usize,
    pub outputs: usize,
    /// They may load and store.
    pub memory: bool,
    /// The most cycles of their logic. Without it, those of a product and a sum.
    pub latency: Option<u32>,
    /// Save cycles, and not instructions.
    pub by_cycles: bool,
    /// Ask Yosys for each instruction's gates and logic depth.
    pub synthesises: bool,
    /// Measure the program with the first record, the first two, and so on.
    pub has_steps: bool,
}
