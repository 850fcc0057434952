//! `tdcc orders`: what each register allocation order does to a program.

mod candidates;
mod html;
mod plot;
mod race;
mod report;
mod search;
mod sweep;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;

use crate::error::{Context, Result, fail};
use crate::flags::{Flags, Stage};
use crate::{build, files};
use candidates::Candidate;
use report::{Measure, Report};
use sweep::Sweep;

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
    /// Run the program under each order, check that the outputs agree, and compare the times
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

/// A bar on standard error, which shows only on a terminal.
fn progress(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{bar:40}] {pos}/{len}, {eta} left");
    let style = style.expect("the template is well formed").progress_chars("=> ");
    ProgressBar::new(steps as u64)
        .with_style(style)
        .with_message(doing)
        .with_finish(ProgressFinish::AndClear)
}

pub fn orders(flags: &Flags, options: &OrdersOptions) -> Result {
    if flags.stage != Stage::Link || flags.output.is_some() {
        fail!("tdcc orders prints a report, so it takes none of -E, -S, -c and -o");
    }
    if options.side.len() > 2 {
        fail!("the page has two sides, but --side was given {} times", options.side.len());
    }
    build::check_files(flags, options.html.iter().chain(&options.plot).map(PathBuf::as_path))?;
    let sweep = Sweep::new(flags)?;
    let mut candidates = candidates::all(&sweep, flags, options)?;
    let page = options
        .html
        .as_ref()
        .map(|path| html::Page::new(&sweep, &candidates, options).map(|page| (path, page)));
    let page = page.transpose()?;

    let bar = progress("allocating", candidates.len());
    let measure = |candidate: &Candidate| sweep.row(candidate).inspect(|_| bar.inc(1));
    let rows: Vec<_> = candidates.par_iter().map(measure).collect();
    drop(bar);
    let mut report = Report { orders: rows.into_iter().collect::<Result<_>>()?, td: None };
    if let Some(measure) = options.search {
        let best = search::search(&sweep, &report.orders, measure, options)?;
        report.orders.push(sweep.row(&best)?);
        report.td = Some(search::as_td(&report.orders, measure));
        candidates.push(best);
    }
    if options.run {
        let times = race::race(&sweep, flags, &candidates, options)?;
        report.orders.iter_mut().zip(times).for_each(|(row, time)| row.run = Some(time));
    }

    if let Some(path) = &options.plot {
        files::write(path, plot::svg(&report)?.as_bytes())?;
    }
    if let Some((path, page)) = page {
        files::write(path, page.render(&report)?.as_bytes())?;
    }
    let text = match &report.td {
        _ if options.json => serde_json::to_string(&report).context("cannot make JSON")? + "\n",
        // As comments, the table leaves the output a valid .td file.
        Some(td) => {
            let table = report.text(options.by_function);
            table
                .lines()
                .map(|line| format!("// {line}").trim_end().to_owned() + "\n")
                .collect::<String>()
                + "\n"
                + td
        }
        None => report.text(options.by_function),
    };
    build::report_times(flags);
    files::print(text.as_bytes())
}
