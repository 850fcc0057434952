//! `tdcc orders`: what each register allocation order does to a program.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use tdcc_lab::orders::{self, Measure, Page, Race, Search, Sweep};
use tdcc_lab::program::Runner;
use tdcc_lab::workload::Runs;

use crate::error::{Context, Result, fail};
use crate::files::Scratch;
use crate::flags::Flags;
use crate::{build, files, lab};

pub const EXAMPLES: &str = "\
Examples:
  tdcc orders -O2 prog.c                          Totals under 20 orders
  tdcc orders -O2 --run *.c -lm -- input.txt      With run times
  tdcc orders -O2 --html orders.html prog.c       Plots, and assembly side by side
  tdcc orders -O2 --search=bytes *.c > best.td    Then: tdcc --isa best.td --alloc-order=best";

#[derive(Args)]
pub struct OrdersOptions {
    /// Print every figure as JSON
    #[arg(long)]
    json: bool,
    /// Print a table for each function too
    #[arg(long)]
    by_function: bool,
    /// Write one self-contained page, with plots and assembly side by side
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write the plots alone
    #[arg(long, value_name = "FILE.svg")]
    plot: Option<PathBuf>,
    /// A function for the page to show side by side; repeatable [default: those that change most]
    #[arg(long, value_name = "FUNCTION", requires = "html")]
    diff: Vec<String>,
    /// The orders that the page shows side by side; give it once or twice [default: default, reversed]
    #[arg(long, value_name = "ORDER", requires = "html")]
    side: Vec<String>,
    /// How many random orders to try
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u16).range(..=1000))]
    random: u16,
    /// The seed of the random orders and of the search
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run the program under each order, check that the outputs agree, and compare executed counts and times
    #[arg(long)]
    run: bool,
    /// How often --run runs each program; below 9, no difference can be told from noise
    #[arg(long, value_name = "N", default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Leave output lines that hold this text, such as timings, out of --run's check; repeatable
    #[arg(long, value_name = "TEXT", requires = "run")]
    ignore_lines: Vec<String>,
    /// Look for the order with the least of a measure, and print it as a .td file
    #[arg(long, value_name = "MEASURE", num_args = 0..=1, require_equals = true, default_missing_value = "bytes")]
    search: Option<Measure>,
    /// How many orders --search tries
    #[arg(long, value_name = "N", default_value_t = 200)]
    steps: u32,
    /// The program's arguments under --run
    #[arg(last = true, value_name = "ARG", requires = "run")]
    arguments: Vec<OsString>,
}

pub fn orders(flags: &Flags, options: &OrdersOptions) -> Result {
    if options.side.len() > 2 {
        fail!("the page has two sides, but --side was given {} times", options.side.len());
    }
    lab::check_flags(flags, "orders", options.html.iter().chain(&options.plot))?;
    let (machine, inputs) = lab::inputs(flags)?;
    let sweep = Sweep::new(machine, inputs, flags.syntax, options.run)?;
    let OrdersOptions { seed, steps, rounds, .. } = *options;
    let mut candidates =
        orders::candidates(machine, flags.own.alloc_order.clone(), options.random, seed)?;
    let page =
        |path| Page::new(&sweep, &candidates, &options.side, &options.diff).map(|it| (path, it));
    let page = options.html.as_ref().map(page).transpose()?;

    let mut report = sweep.report(&candidates)?;
    if let Some(measure) = options.search {
        candidates.push(Search { measure, steps, seed }.run(&sweep, &mut report)?);
    }
    if options.run {
        let runner = Runner { ignored_lines: options.ignore_lines.clone(), ..Runner::default() };
        let scratch = Scratch::new()?;
        let runs =
            Runs { runner, arguments: vec![options.arguments.clone()], folder: scratch.path() };
        let race = Race { linker: flags, runs, rounds, seed };
        race.run(&sweep, &candidates, &mut report)?;
    }

    if let Some(path) = &options.plot {
        files::write(path, orders::svg(&report)?.as_bytes())?;
    }
    if let Some((path, page)) = page {
        files::write(path, page.render(&report)?.as_bytes())?;
    }
    let text = match options.json {
        true => serde_json::to_string(&report).context("cannot make JSON")? + "\n",
        false => report.text(options.by_function),
    };
    build::report_times(flags);
    files::print(text.as_bytes())
}
