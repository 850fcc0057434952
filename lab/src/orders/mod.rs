//! `tdcc orders`: what each register allocation order does to a program.

mod candidates;
mod page;
mod plot;
mod race;
mod report;
mod search;
mod sweep;

pub use candidates::{Candidate, candidates};
pub use page::Page;
pub use plot::svg;
pub use race::Race;
pub use report::{Measure, Report};
pub use search::Search;
pub use sweep::Sweep;
