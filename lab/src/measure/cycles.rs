//! Estimates cycles from counts, without simulating.
//!
//! Each loop, and each function's code outside loops, takes as long as its tightest [`Limit`]
//! demands. For the limits that come from latencies, the time at which each register is ready is
//! carried through the region's blocks, and averaged by the edges' counts where paths meet.

use std::collections::BTreeMap;
use std::fmt;

use iced_x86::{FlowControl, Register};
use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_backend::Machine;
use tdcc_backend::listing::{Item, Listing};

use super::dataflow::{Dataflow, Location, Operation};
use super::executed::{Executed, Step};
use crate::counting::{FunctionCounts, Loops};

/// The turns of a loop before its pace is measured, and those that it is measured over.
const SETTLING_TURNS: usize = 3;
const MEASURED_TURNS: usize = 4;

/// Chains through more places in memory than this are not followed, which keeps the time linear.
const MAX_LOCATIONS: usize = 160;

/// What keeps a region from being faster.
#[derive(Clone, Copy)]
pub enum Limit {
    /// How many instructions start in a cycle.
    Issue,
    /// How many units of this kind there are.
    Unit(&'static str),
    /// The latencies from one turn to the next.
    CarriedChain,
    /// The latencies within a turn, as far as the window is too small to overlap the turns.
    LongChain,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Issue => f.write_str("the issue width"),
            Limit::Unit(name) => write!(f, "the {name}"),
            Limit::CarriedChain => f.write_str("a dependency chain from turn to turn"),
            Limit::LongChain => f.write_str("a long dependency chain"),
        }
    }
}

pub struct Estimate {
    /// None for the code outside loops.
    pub header: Option<usize>,
    /// Without those of inner loops.
    pub blocks: Vec<usize>,
    pub cycles: f64,
    pub limit: Limit,
}

struct Estimator<'a> {
    model: &'a Machine,
    listing: &'a Listing,
    counts: &'a FunctionCounts,
    loops: &'a Loops,
    /// What ran of each block.
    code: Vec<Vec<(&'a Step, Operation)>>,
}

/// One for each region that ran.
pub fn estimate(
    machine: &Machine,
    model: &Machine,
    listing: &Listing,
    executed: &Executed,
    counts: &FunctionCounts,
    loops: &Loops,
) -> Vec<Estimate> {
    let mut dataflow = Dataflow::new(machine, model);
    let mut code: Vec<Vec<_>> = counts.graph.blocks.iter().map(|_| Vec::new()).collect();
    for step in executed.steps.iter().filter(|step| step.count > 0) {
        code[step.block].push((step, dataflow.operation(&listing.items[step.item])));
    }
    let mut regions = BTreeMap::<Option<usize>, Vec<usize>>::new();
    for &block in loops.order.iter().filter(|&&block| counts.entries(block) > 0) {
        for header in loops.around(block).map(Some).chain([None]) {
            regions.entry(header).or_default().push(block);
        }
    }
    let estimator = Estimator { model, listing, counts, loops, code };
    regions.into_iter().map(|(header, blocks)| estimator.region(header, &blocks)).collect()
}

impl Estimator<'_> {
    /// `all` has the blocks of inner loops too, in reverse postorder.
    fn region(&self, header: Option<usize>, all: &[usize]) -> Estimate {
        let schedule = &self.model.target.schedule;
        let blocks: Vec<usize> =
            all.iter().copied().filter(|&it| self.loops.innermost[it] == header).collect();
        let (mut issued, mut busy) = (0.0, vec![0.0; schedule.units.len()]);
        for code in blocks.iter().map(|&block| &self.code[block]) {
            let mut fuses = false;
            for (step, operation) in code {
                let is_branch = matches!(self.listing.items[step.item],
                    Item::Jump(code, _) if code.flow_control() == FlowControl::ConditionalBranch);
                issued += if is_branch && fuses { 0.0 } else { step.instructions() as f64 };
                fuses = operation.fuses;
                busy[schedule.processor.taken_branch_unit] += step.taken as f64;
                for &(unit, cycles) in &operation.units {
                    busy[unit] += step.count as f64 * f64::from(cycles);
                }
            }
        }

        let turns = self.counts.entries(all[0]) as f64;
        let (path, pace) = Chains::new(self, header, all).measure();
        let exposed = f64::min(turns, issued / f64::from(schedule.processor.window));
        let units = schedule.units.iter().zip(busy);
        let limits = units
            .map(|(unit, busy)| (busy / f64::from(unit.count), Limit::Unit(unit.name)))
            .chain([
                (path * exposed, Limit::LongChain),
                (pace * turns, Limit::CarriedChain),
                (issued / f64::from(schedule.processor.issue_width), Limit::Issue),
            ]);
        let (cycles, limit) = limits.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there are limits");
        Estimate { header, blocks, cycles, limit }
    }
}

/// When each location is ready. The first entry is the start, and the second the latest result.
type Times = Vec<f32>;
const START: usize = 0;
const LATEST: usize = 1;

/// An operation, over indexes into [`Times`].
type Assignments = Vec<(usize, Vec<(usize, f32)>)>;

/// A region's dependences.
struct Chains<'a> {
    estimator: &'a Estimator<'a>,
    is_loop: bool,
    blocks: &'a [usize],
    code: Vec<Vec<Assignments>>,
    location_count: usize,
}

impl<'a> Chains<'a> {
    fn new(estimator: &'a Estimator<'a>, header: Option<usize>, blocks: &'a [usize]) -> Self {
        let operations = blocks.iter().flat_map(|&block| &estimator.code[block]);
        let written = operations.flat_map(|it| &it.1.results).map(|result| result.0);
        let changing: FxHashSet<Location> = written.clone().collect();
        let is_fixed = |register: Register| !changing.contains(&Location::Register(register));
        let mut indexes = FxHashMap::default();
        for location in written {
            let next = LATEST + 1 + indexes.len();
            if !matches!(location, Location::Memory(it) if next > MAX_LOCATIONS || !it.registers.into_iter().all(is_fixed))
            {
                indexes.entry(location).or_insert(next);
            }
        }

        let block_code = |&block: &usize| {
            // An inner loop passes values on, but its own estimate holds its time.
            let scale = f32::from(estimator.loops.innermost[block] == header);
            let input = |&(from, cycles): &(Option<Location>, f32)| {
                Some((from.map_or(Some(&START), |it| indexes.get(&it)).copied()?, cycles * scale))
            };
            let assignments = |(_, operation): &(_, Operation)| {
                let results = operation.results.iter();
                results
                    .filter_map(|(to, inputs)| {
                        Some((*indexes.get(to)?, inputs.iter().filter_map(input).collect()))
                    })
                    .collect()
            };
            estimator.code[block].iter().map(assignments).collect()
        };
        let code = blocks.iter().map(block_code).collect();
        Chains {
            estimator,
            is_loop: header.is_some(),
            blocks,
            code,
            location_count: LATEST + 1 + indexes.len(),
        }
    }

    /// The longest path through one turn, and the cycles by which each turn follows the last.
    fn measure(&self) -> (f64, f64) {
        let first = self.turn(vec![0.0; self.location_count]);
        let path = first[LATEST].into();
        if !self.is_loop {
            return (path, 0.0);
        }
        let settled = (1..SETTLING_TURNS).fold(first, |times, _| self.turn(times));
        let last = (0..MEASURED_TURNS).fold(settled.clone(), |times, _| self.turn(times));
        let growth =
            last.iter().zip(&settled).map(|(last, settled)| last - settled).fold(0.0, f32::max);
        (path, f64::from(growth) / MEASURED_TURNS as f64)
    }

    /// The times when control comes back to the header, or leaves the function.
    fn turn(&self, start: Times) -> Times {
        let Estimator { counts, loops, .. } = self.estimator;
        let header = self.blocks[0];
        let mut arriving = FxHashMap::from_iter([(header, (1, start))]);
        let mut values = Vec::new();
        for (&block, code) in self.blocks.iter().zip(&self.code) {
            let Some((_, mut times)) = arriving.remove(&block) else { continue };
            for assignments in code {
                values.extend(assignments.iter().map(|(to, inputs)| {
                    (
                        *to,
                        inputs
                            .iter()
                            .map(|&(from, cycles)| times[from] + cycles)
                            .fold(0.0, f32::max),
                    )
                }));
                for (to, ready) in values.drain(..) {
                    times[to] = ready;
                    times[LATEST] = times[LATEST].max(ready);
                }
            }
            let ends = !self.is_loop && counts.graph.blocks[block].successors.is_empty();
            for (to, count) in
                counts.edges(block).chain(ends.then(|| (header, counts.entries(block))))
            {
                if count > 0 && (to == header || loops.positions[to] > loops.positions[block]) {
                    let (total, mean) = arriving.entry(to).or_insert_with(|| (0, times.clone()));
                    *total += count;
                    let weight = count as f32 / *total as f32;
                    mean.iter_mut()
                        .zip(&times)
                        .for_each(|(mean, time)| *mean += weight * (time - *mean));
                }
            }
        }
        arriving.remove(&header).map_or_else(|| vec![0.0; self.location_count], |end| end.1)
    }
}
