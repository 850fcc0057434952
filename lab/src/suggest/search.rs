//! Chooses the set of instructions.
//!
//! Proposals overlap, so each is judged by what it adds to those chosen before. That is greedy, and
//! an early choice may be in the way of better ones. So afterwards each is left out in turn, to see
//! whether something else would now do more in its place.

use std::cmp::Reverse;
use std::path::PathBuf;

use rayon::prelude::*;
use tdcc_backend::Machine;
use tdcc_backend::auto_select::{AutoSelect, TableReads, is_lanewise};
use tdcc_ir::Function;

use super::proposal::Proposal;
use super::rank::{Estimate, merit, rank};
use super::report::{Suggestion, Suggestions, find};
use super::sites::{Site, Survey};
use super::{Settings, record};
use crate::counting::FunctionCounts;
use crate::workload::Sources;
use crate::{
    Context, CountedUnit, Measurement, Result, Scope, Workload, evaluate, fail, gains, synthesis,
};

/// An instruction must save one part in this many, and this many instructions or cycles.
const LEAST_SHARE: i64 = 1_000;
const LEAST_SAVING: i64 = 50;
/// The search leaves out the coldest functions, up to one part in this many of all that runs.
const COLD_SHARE: u64 = 200;
/// A block is looked at if it runs one part in this many.
const HOT_BLOCK_SHARE: u64 = 20_000;
/// The proposals that are compiled for each choice: this over the number of hot nodes, within bounds.
const TRIAL_NODES: usize = 12_000;
const TRIALS: std::ops::RangeInclusive<usize> = 2..=4;

/// Where none of those bears out its estimate, more are compiled, up to this many.
const MAX_TRIES: usize = 12;
/// In a function with more blocks, any change moves the allocator's spills by more than a record
/// saves. So a choice goes by the instructions that are selected there.
const MAX_STEADY_BLOCKS: usize = 600;
/// With such a function, this many more are chosen, and then those that really save least go.
const SPARES: usize = 3;

/// Functions that are set aside, by unit.
type Cold = Vec<(Vec<Function>, Vec<FunctionCounts>)>;

/// Searches for instructions to add to those of `machine`, which has the records of `files`.
/// `sources` are those that the workload came from, if it was not counted elsewhere.
pub fn suggest(
    mut workload: Workload,
    sources: Option<&Sources>,
    machine: &Machine,
    files: &[PathBuf],
    settings: &Settings,
) -> Result<Suggestions> {
    if workload.units.iter().all(|unit| !unit.backend(machine).runs_optimizer) {
        fail!("gains over unoptimised code say little about an instruction; give -O2");
    }
    let baseline = evaluate(&workload, machine, Scope::All)?;
    let cold = set_cold_aside(&mut workload, &baseline);
    let nodes: usize = workload
        .units
        .iter()
        .flat_map(|unit| &unit.module.functions)
        .map(|it| it.nodes.len())
        .sum();
    let has_large = workload.units.iter().any(|unit| unit.module.functions.iter().any(is_large));
    let search = Search {
        workload: &workload,
        machine,
        files,
        settings,
        least: (cost(settings, &baseline) / LEAST_SHARE).max(LEAST_SAVING),
        hot_block: (baseline.total.instructions / HOT_BLOCK_SHARE).max(1),
        trials: (TRIAL_NODES / nodes.max(1)).clamp(*TRIALS.start(), *TRIALS.end()),
        spares: if has_large && !settings.by_cycles { SPARES } else { 0 },
    };
    let mut chosen = search.run()?;
    let (least, sets) = (search.least, Sets { machine, files });
    for (unit, (functions, counts)) in workload.units.iter_mut().zip(cold) {
        unit.module.functions.extend(functions);
        unit.counts.extend(counts);
    }

    // A later choice may have taken over the uses of an earlier one.
    let (extended_machine, extended, gains) = loop {
        let (names, machine) = sets.load(&chosen)?;
        // A packed record can change which loops are vectorised, and so the blocks that were counted.
        let sources = sources.filter(|_| names.iter().any(|it| is_lanewise(find(&machine, it))));
        let recounted = sources.map(|it| it.count(&machine)).transpose()?;
        let extended = evaluate(recounted.as_ref().unwrap_or(&workload), &machine, Scope::All)?;
        let gains =
            gains(&baseline, &extended, &names.iter().map(String::as_str).collect::<Vec<_>>());
        let saved = |index: &usize| {
            if settings.by_cycles { gains[*index].saved_cycles } else { gains[*index].saved }
        };
        match (0..chosen.len()).min_by_key(saved).filter(|it| saved(it) < least / 2) {
            Some(weakest) => _ = chosen.remove(weakest),
            None => break (machine, extended.total, gains),
        }
    };

    let after = |count: usize| match settings.has_steps && count < chosen.len() {
        true => Ok(evaluate(&workload, &sets.load(&chosen[..count])?.1, Scope::Executed)?.total),
        false => Ok(extended),
    };
    let steps = (1..=chosen.len()).into_par_iter().map(after).collect::<Result<Vec<_>>>()?;
    let records = chosen.iter().zip(gains).zip(steps);
    let records = records
        .map(|((proposal, gain), after)| Suggestion::new(&extended_machine, proposal, gain, after));
    let mut records: Vec<Suggestion> = records.collect();
    let wanted = records.iter().filter(|_| settings.synthesises);
    let costs =
        synthesis::costs(&wanted.map(|it| it.extension(&extended_machine)).collect::<Vec<_>>());
    records.iter_mut().zip(costs.iter().flatten()).for_each(|(it, &cost)| it.cost = Some(cost));
    let all = Suggestions::new(baseline.total, extended, records, settings);
    Ok(Suggestions { without_costs: costs.err(), ..all })
}

fn cost(settings: &Settings, measurement: &Measurement) -> i64 {
    (if settings.by_cycles { measurement.total.cycles } else { measurement.total.instructions })
        as i64
}

fn is_large(function: &Function) -> bool {
    function.blocks.len() > MAX_STEADY_BLOCKS
}

/// The executed instructions before register allocation.
fn selected_in_large_functions(unit: &CountedUnit, machine: &Machine) -> Result<i64> {
    if !unit.module.functions.iter().any(is_large) {
        return Ok(0);
    }
    let (backend, mut module) = (unit.backend(machine), unit.module_for(machine)?);
    let counts = unit.counts.iter().zip(&unit.module.functions).filter(|it| is_large(it.1));
    module.functions.retain(is_large);
    backend.auto_select(&mut module);
    let select = AutoSelect::new(machine, &mut module, backend.options);
    let executed = module.functions.iter().zip(counts).map(|(function, (counts, _))| {
        let prices = select.prices(&module, function).unwrap_or_default();
        prices
            .blocks
            .iter()
            .map(|(block, &price)| counts.block(block) * u64::from(price))
            .sum::<u64>()
    });
    Ok(executed.sum::<u64>() as i64)
}

fn set_cold_aside(workload: &mut Workload, baseline: &Measurement) -> Cold {
    let weight = |function: &Function, counts: &FunctionCounts| -> u64 {
        function
            .blocks
            .iter()
            .map(|(block, data)| counts.block(block) * (data.body.len() as u64 + 1))
            .sum()
    };
    let functions =
        workload.units.iter().flat_map(|unit| unit.module.functions.iter().zip(&unit.counts));
    let mut weights: Vec<u64> =
        functions.map(|(function, counts)| weight(function, counts)).collect();
    weights.sort_unstable();
    let mut left = baseline.total.instructions / COLD_SHARE;
    let least = weights
        .into_iter()
        .find(|&it| left.checked_sub(it).map(|rest| left = rest).is_none())
        .unwrap_or(0);
    let split = |unit: &mut CountedUnit| {
        let all = std::mem::take(&mut unit.module.functions)
            .into_iter()
            .zip(std::mem::take(&mut unit.counts));
        let (hot, cold): (Vec<_>, Vec<_>) =
            all.partition(|(function, counts)| weight(function, counts) >= least);
        (unit.module.functions, unit.counts) = hot.into_iter().unzip();
        cold.into_iter().unzip()
    };
    workload.units.iter_mut().map(split).collect()
}

/// Makes targets that have the user's records and some proposals.
struct Sets<'a> {
    machine: &'a Machine,
    files: &'a [PathBuf],
}

impl Sets<'_> {
    fn load(&self, proposals: &[Proposal]) -> Result<(Vec<String>, Machine)> {
        let mut names = Vec::<String>::new();
        for stem in proposals.iter().map(record::name) {
            let numbered = (2..).map(|number| format!("{stem}_{number}"));
            let is_free = |name: &String| {
                !names.contains(name)
                    && self.machine.target.instructions.iter().all(|it| it.name != name)
            };
            names.extend(std::iter::once(stem.clone()).chain(numbered).find(is_free));
        }
        let text: String =
            proposals.iter().zip(&names).map(|(it, name)| record::text(it, name)).collect();
        let loader = self.files.iter().fold(Machine::loader(), |loader, file| loader.file(file));
        let machine = loader
            .text("<suggested>", text)
            .load()
            .and_then(|records| Machine::from_records(&records));
        Ok((names, machine.context("cannot load a suggested record")?))
    }
}

struct Search<'a> {
    workload: &'a Workload,
    machine: &'a Machine,
    files: &'a [PathBuf],
    settings: &'a Settings,
    /// The smallest saving that is worth an instruction.
    least: i64,
    hot_block: u64,
    trials: usize,
    spares: usize,
}

impl Search<'_> {
    fn load(&self, proposals: &[Proposal]) -> Result<Machine> {
        Ok(Sets { machine: self.machine, files: self.files }.load(proposals)?.1)
    }

    fn real_cost(&self, proposals: &[Proposal]) -> Result<i64> {
        Ok(cost(self.settings, &evaluate(self.workload, &self.load(proposals)?, Scope::Executed)?))
    }

    fn cost(&self, proposals: &[Proposal]) -> Result<i64> {
        if self.spares == 0 {
            return self.real_cost(proposals);
        }
        let machine = self.load(proposals)?;
        let steady = evaluate(self.workload, &machine, Scope::Small(MAX_STEADY_BLOCKS))?;
        let large =
            self.workload.units.iter().map(|unit| selected_in_large_functions(unit, &machine));
        Ok(cost(self.settings, &steady) + large.sum::<Result<i64>>()?)
    }

    fn run(&self) -> Result<Vec<Proposal>> {
        // Large programs have so many pieces that one choice seldom stands in another's way.
        let (reconsiders, count) =
            (self.trials > *TRIALS.start(), self.settings.count + self.spares);
        let steps = count + if reconsiders { count - 1 } else { 0 } + self.spares;
        let progress = crate::progress("searching", steps);
        let (mut chosen, mut cost) = (Vec::new(), self.cost(&[])?);
        // What each proposal that was tried saved then. It hardly saves more beside more records.
        let mut tried = Vec::<(Proposal, i64)>::new();
        while chosen.len() < count {
            let Some((best, saved)) = self.best_addition(&chosen, cost, &mut tried, self.least)?
            else {
                break;
            };
            chosen.push(best);
            cost -= saved;
            progress.inc(1);
        }
        let reconsidered = if reconsiders { chosen.len().saturating_sub(1) } else { 0 };
        for index in 0..reconsidered {
            let old = chosen.remove(index);
            let without = self.cost(&chosen)?;
            let to_beat = merit(&old, without - cost) + self.least / 2;
            let better =
                self.best_addition(&chosen, without, &mut vec![(old.clone(), 0)], to_beat)?;
            let (kept, saved) = better.unwrap_or((old, without - cost));
            chosen.insert(index, kept);
            cost = without - saved;
            progress.inc(1);
        }
        while chosen.len() > self.settings.count {
            let without =
                |index| self.real_cost(&[&chosen[..index], &chosen[index + 1..]].concat());
            let costs =
                (0..chosen.len()).into_par_iter().map(without).collect::<Result<Vec<_>>>()?;
            chosen.remove(
                (0..costs.len()).rev().min_by_key(|&it| costs[it]).expect("there are some"),
            );
            progress.inc(1);
        }
        Ok(chosen)
    }

    /// The proposal that saves most beside `chosen`, if its merit is at least `least`.
    fn best_addition(
        &self,
        chosen: &[Proposal],
        cost: i64,
        tried: &mut Vec<(Proposal, i64)>,
        least: i64,
    ) -> Result<Option<(Proposal, i64)>> {
        let machine = self.load(chosen)?;
        let mut queue = rank(&self.sites(&machine)?, &machine, self.settings);
        for Estimate { proposal, saved } in &mut queue {
            *saved =
                tried.iter().find(|it| it.0 == *proposal).map_or(*saved, |it| it.1.min(*saved));
        }
        queue.retain(|it| !chosen.contains(&it.proposal));
        queue.sort_by_cached_key(|it| Reverse(merit(&it.proposal, it.saved)));

        let (mut best, mut to_beat, mut queue) = (None, least, queue.iter());
        for tries in (0..MAX_TRIES).step_by(2) {
            let batch: Vec<&Estimate> = queue.by_ref().take(2).collect();
            let Some(promise) = batch.first().map(|it| merit(&it.proposal, it.saved)) else {
                break;
            };
            // An estimate of instructions is seldom too low by much.
            let is_behind = !self.settings.by_cycles && promise + promise / 4 < to_beat;
            if is_behind || tries >= self.trials && best.is_some() && promise < 2 * to_beat {
                break;
            }
            let saving = |it: &&Estimate| {
                Ok(cost - self.cost(&[chosen, std::slice::from_ref(&it.proposal)].concat())?)
            };
            let savings: Vec<Result<i64>> = batch.par_iter().map(saving).collect();
            for (Estimate { proposal, .. }, saved) in batch.into_iter().zip(savings) {
                let saved = saved?;
                tried.insert(0, (proposal.clone(), saved));
                if merit(proposal, saved) > to_beat {
                    (best, to_beat) = (Some((proposal.clone(), saved)), merit(proposal, saved));
                }
            }
        }
        Ok(best)
    }

    /// The pieces of the code that the machine's records leave.
    fn sites(&self, machine: &Machine) -> Result<Vec<Site>> {
        let of_unit = |unit: &CountedUnit| -> Result<Vec<Site>> {
            let (backend, mut module) = (unit.backend(machine), unit.module_for(machine)?);
            backend.auto_select(&mut module);
            let select = AutoSelect::new(machine, &mut module, backend.options);
            let sites = module.functions.par_iter().zip(&unit.counts).flat_map_iter(
                |(function, counts)| {
                    let tables = TableReads::new(&module, backend.options.pic);
                    let survey = Survey {
                        settings: self.settings,
                        select: &select,
                        module: &module,
                        tables,
                    };
                    survey.sites(function, |block| counts.block(block), self.hot_block)
                },
            );
            Ok(sites.collect())
        };
        let units =
            self.workload.units.par_iter().filter(|unit| !unit.counts.is_empty()).map(of_unit);
        Ok(units.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
