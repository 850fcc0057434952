//! `tdcc isa eval`: what the records gain on a program.

use std::path::PathBuf;

use clap::Args;
use tdcc_lab::eval::Evaluation;
use tdcc_lab::{Scope, Workload, export, synthesis};

use super::workload::RunOptions;
use crate::error::{Context, Result, tell};
use crate::files::{self, Scratch};
use crate::flags::Flags;
use crate::{build, lab};

const EXAMPLES: &str = "\
Examples:
  tdcc isa eval -O2 --isa my.td prog.c -- input.txt
  tdcc isa eval -O2 --isa my.td --html gain.html *.c -lm

  make CC='tdcc --count' && TDCC_COUNTS=$PWD/counts make check
  tdcc isa eval --isa my.td --counts counts";

#[derive(Args)]
#[command(override_usage = "tdcc isa eval [FLAGS] FILE… [-- ARG…]", after_help = EXAMPLES)]
pub struct Options {
    /// Print every figure as JSON
    #[arg(long)]
    json: bool,
    /// List every function that ran, and not just the hottest
    #[arg(long)]
    by_function: bool,
    /// Write one self-contained page, with plots and the hot loops side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// The counts of a build without the records, where --counts are of one with them; repeatable
    #[arg(long, value_name = "PATH", requires = "counts")]
    baseline: Vec<PathBuf>,
    /// Do not ask Yosys for gates and logic depth
    #[arg(long)]
    no_synthesis: bool,
    #[command(flatten)]
    runs: RunOptions,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    options.runs.check(flags, "isa eval", options.html.as_ref())?;
    let scope = if options.html.is_some() { Scope::WithCode(flags.syntax) } else { Scope::All };
    let (extended, inputs) = match options.runs.counts.is_empty() {
        true => lab::inputs(flags)?,
        false => (lab::machine(flags)?, Vec::new()),
    };
    // Yosys works while the program is built and run.
    let extensions =
        if options.no_synthesis { Vec::new() } else { export::added_extensions(extended) };
    let synthesised = extensions.clone();
    let costs = std::thread::spawn(move || synthesis::costs(&synthesised));

    let evaluation = Evaluation::new(extended, scope);
    let mut report = if options.runs.counts.is_empty() {
        evaluation.of_sources(inputs, flags, &options.runs.runs(&Scratch::new()?)?)?
    } else {
        let read = |paths| Workload::read(paths, extended);
        let baseline =
            (!options.baseline.is_empty()).then(|| read(&options.baseline)).transpose()?;
        evaluation.of_counts(&read(&options.runs.counts)?, baseline.as_ref())?
    };
    match costs.join().expect("the thread does not panic") {
        Ok(costs) => report.add_costs(&extensions, costs),
        Err(cause) => tell(format_args!("tdcc: note: {cause}")),
    }

    if let Some(path) = &options.html {
        files::write(path, report.page()?.as_bytes())?;
    }
    let text = match options.json {
        true => serde_json::to_string_pretty(&report).context("cannot make JSON")? + "\n",
        false => report.text(options.by_function),
    };
    build::report_times(flags);
    files::print(text.as_bytes())
}
