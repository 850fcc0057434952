//! Looks for the best order by hill climbing: move one register, and keep what is no worse.

use std::collections::HashSet;

use rayon::prelude::*;

use super::candidates::{Candidate, Kind};
use super::report::{Counts, Measure, Report, Row};
use super::sweep::Sweep;
use crate::{Result, progress};

/// The name of the record that holds the result.
const NAME: &str = "best";

/// Orders tried at once. It is fixed, so that the result does not depend on the number of threads.
const BATCH: u32 = 4;

pub struct Search {
    pub measure: Measure,
    /// How many orders it tries.
    pub steps: u32,
    pub seed: u64,
}

impl Search {
    /// Finds the best order, and adds it to the report.
    pub fn run(&self, sweep: &Sweep, report: &mut Report) -> Result<Candidate> {
        let best = climb(sweep, &report.orders, self)?;
        report.orders.push(sweep.row(&best)?);
        report.td = Some(as_td(&report.orders, self.measure));
        Ok(best)
    }
}

/// Starts from the best of the orders that were measured already and use every register.
fn climb(
    sweep: &Sweep,
    rows: &[Row],
    &Search { measure, steps, seed }: &Search,
) -> Result<Candidate> {
    let score = |total: Counts| (total.get(measure), total.bytes);
    let candidate = |registers: &[&str]| {
        Candidate::parse(sweep.machine, NAME, Kind::Searched, &registers.join(","))
    };
    let full = rows.iter().filter(|row| row.registers.len() == rows[0].registers.len());
    let start = full.min_by_key(|row| score(row.total)).expect("the default is among them");
    let mut best = (score(start.total), start.registers.clone());

    let mut tried = HashSet::from([best.1.clone()]);
    let mut random = fastrand::Rng::with_seed(seed);
    let bar = progress("searching", steps as usize);
    for step in (0..steps).step_by(BATCH as usize) {
        let mut batch = Vec::new();
        for _ in 0..BATCH.min(steps - step) {
            // Once all near orders have been tried, this walks on to farther ones.
            let mut registers = best.1.clone();
            let is_new = (0..registers.len()).any(|_| {
                let register = registers.remove(random.usize(..registers.len()));
                registers.insert(random.usize(..=registers.len()), register);
                tried.insert(registers.clone())
            });
            batch.extend(is_new.then_some(registers));
        }
        let scored = batch.into_par_iter().map(|registers| {
            let total = sweep.counts(&candidate(&registers)?.order)?.into_iter().sum();
            bar.inc(1);
            Ok((score(total), registers))
        });
        let scored: Vec<_> = scored.collect::<Result<_>>()?;
        best = scored
            .into_iter()
            .chain([best])
            .min_by_key(|(score, _)| *score)
            .expect("it is not empty");
    }
    candidate(&best.1)
}

/// The last of the rows, as a file for `--isa`.
fn as_td(rows: &[Row], measure: Measure) -> String {
    let best = &rows[rows.len() - 1];
    format!(
        "// {}: {} under this order, {} under the default. Use it with --isa FILE --alloc-order={NAME}.\n\
         def {NAME} : AllocationOrder<(add {})>;\n",
        measure.title(),
        best.total.get(measure),
        rows[0].total.get(measure),
        best.registers.join(", ").to_uppercase(),
    )
}
