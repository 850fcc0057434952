//! `tdcc isa eval`: what the records gain on a program.

use std::path::PathBuf;

use clap::Args;
use tdcc_lab::eval::Evaluation;
use tdcc_lab::{Scope, Workload};

use super::workload::RunOptions;
use crate::error::{Context, Result};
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
    #[command(flatten)]
    runs: RunOptions,
}

pub fn run(flags: &Flags, options: &Options) -> Result {
    options.runs.check(flags, "isa eval", options.html.as_ref())?;
    let mut without_records = flags.clone();
    (without_records.own.isa, without_records.own.alloc_order) = Default::default();
    let plain = lab::machine(&without_records)?;
    let scope = if options.html.is_some() { Scope::WithCode(flags.syntax) } else { Scope::All };
    let report = if options.runs.counts.is_empty() {
        let (extended, inputs) = lab::inputs(flags)?;
        let scratch = Scratch::new()?;
        Evaluation { plain, extended, scope }.of_sources(
            inputs,
            flags,
            &options.runs.runs(&scratch)?,
        )?
    } else {
        let extended = lab::machine(flags)?;
        let workload = Workload::read(&options.runs.counts, extended)?;
        let baseline =
            (!options.baseline.is_empty()).then(|| Workload::read(&options.baseline, extended));
        Evaluation { plain, extended, scope }
            .of_counts(&workload, baseline.transpose()?.as_ref())?
    };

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
