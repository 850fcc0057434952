//! Questions about programs and records, and the reports that answer them.
//!
//! The command hands over IR modules and a [`Linker`](program::Linker), and gets text back.

pub mod counting;
mod error;
pub mod eval;
pub mod export;
pub mod html;
mod measure;
pub mod orders;
pub mod plot;
pub mod program;
pub mod stages;
pub mod suggest;
pub mod synthesis;
pub mod table;
pub mod workload;

pub use error::{Context, Error, Result};
pub use eval::{Gain, SourceUse, gains};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
pub use measure::{Figures, FunctionMeasurement, Measurement, Scope, evaluate};
pub use workload::{CountedUnit, Workload};

/// A bar on standard error, which shows only on a terminal.
pub fn progress(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {pos}/{len}, {eta} left");
    let style = style.expect("the template is well formed").progress_chars("=> ");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}
