//! Questions about programs and records, and the reports that answer them.
//!
//! The command hands over IR modules and a [`Linker`](program::Linker), and gets text back.

mod error;
pub mod html;
pub mod orders;
pub mod plot;
pub mod program;
pub mod table;

pub use error::{Context, Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar on standard error, which shows only on a terminal.
pub fn progress(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {pos}/{len}, {eta} left");
    let style = style.expect("the template is well formed").progress_chars("=> ");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}
