//! Shares the difference between two builds among the records.
//!
//! A block's difference goes to the records that ran in it. What is left of a function's goes to
//! those that ran in the function, and what is left of the program's to all. Within each, a
//! record's share follows the operations that it stood for. So the shares add up to the whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::measure::{FunctionMeasurement, Measurement, Use};

/// What one record did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Gain {
    pub name: String,
    /// How often it ran.
    pub count: u64,
    /// In executed instructions.
    pub saved: i64,
    pub saved_cycles: i64,
    /// The hottest comes first.
    pub sites: Vec<SourceUse>,
}

/// The uses of a record on one line.
#[derive(Clone, Debug, Serialize)]
pub struct SourceUse {
    pub file: String,
    pub line: u32,
    pub function: String,
    pub count: u64,
}

/// Instructions and cycles.
type Cost = [i128; 2];

fn difference(a: Cost, b: Cost) -> Cost {
    [a[0] - b[0], a[1] - b[1]]
}

#[derive(Default)]
struct Shares(FxHashMap<&'static str, Cost>);

impl Shares {
    /// Gives back what it could not share: all, if there are no uses.
    fn share<'a>(&mut self, mut saved: Cost, uses: impl Iterator<Item = &'a Use>) -> Cost {
        let mut weights = BTreeMap::<&str, i128>::new();
        for it in uses {
            *weights.entry(it.record).or_default() +=
                i128::from(it.count) * (it.operations.max(2) - 1) as i128;
        }
        let mut total: i128 = weights.values().sum();
        for (record, weight) in weights {
            let part = saved.map(|saved| saved * weight / total);
            let share = self.0.entry(record).or_default();
            (*share, saved) = ([share[0] + part[0], share[1] + part[1]], difference(saved, part));
            total -= weight;
        }
        saved
    }
}

fn cost(figures: &crate::Figures) -> Cost {
    [figures.instructions.into(), figures.cycles.into()]
}

/// The cost of each IR block that `both` has. The other blocks count towards the one before them.
fn block_costs(function: &FunctionMeasurement, both: &FxHashSet<usize>) -> FxHashMap<usize, Cost> {
    let (mut costs, mut owner) = (FxHashMap::<usize, Cost>::default(), 0);
    for block in &function.blocks {
        owner = block.origin.filter(|origin| both.contains(origin)).unwrap_or(owner);
        let cost = costs.entry(owner).or_default();
        *cost = [cost[0] + i128::from(block.instructions), cost[1] + block.cycles as i128];
    }
    costs
}

/// The IR blocks of `after`, if they seem to be those of `before`.
fn common_blocks(
    before: &FunctionMeasurement,
    after: &FunctionMeasurement,
) -> Option<FxHashSet<usize>> {
    let entries = |function: &FunctionMeasurement| -> FxHashMap<usize, u64> {
        function.blocks.iter().filter_map(|block| Some((block.origin?, block.entries))).collect()
    };
    let (old, new) = (entries(before), entries(after));
    new.iter()
        .all(|(origin, count)| old.get(origin) == Some(count))
        .then(|| new.into_keys().collect())
}

/// The functions of both builds, by file and name. A file may have been compiled more than once.
pub(super) fn paired(
    builds: [&Measurement; 2],
) -> BTreeMap<(&str, &str), [Vec<&FunctionMeasurement>; 2]> {
    let mut pairs = BTreeMap::<_, [Vec<_>; 2]>::new();
    for (side, build) in builds.into_iter().enumerate() {
        for function in &build.functions {
            pairs.entry((&*function.file, &*function.name)).or_default()[side].push(function);
        }
    }
    pairs
}

/// What each of these records gained.
pub fn gains(baseline: &Measurement, extended: &Measurement, records: &[&str]) -> Vec<Gain> {
    let old: FxHashSet<&str> =
        baseline.functions.iter().flat_map(|it| &it.uses).map(|it| it.record).collect();
    let is_new = |it: &&Use| records.contains(&it.record) || !old.contains(it.record);
    let mut shares = Shares::default();
    let mut left = difference(cost(&baseline.total), cost(&extended.total));
    for [before, after] in paired([baseline, extended]).values() {
        let uses = after.iter().flat_map(|function| &function.uses).filter(is_new);
        let [old, new] = [before, after].map(|all| cost(&all.iter().map(|it| it.figures).sum()));
        let mut saved = difference(old, new);
        // Where only one build inlined a function, their figures for it say nothing.
        if before.is_empty() || uses.clone().next().is_none() {
            continue;
        }
        left = difference(left, saved);
        if let ([before], [after]) = (&before[..], &after[..])
            && let Some(both) = common_blocks(before, after)
        {
            let (old, new) = (block_costs(before, &both), block_costs(after, &both));
            for uses in after.uses.chunk_by(|a, b| a.block == b.block) {
                if let Some(origin) = after.blocks[uses[0].block].origin {
                    let in_block = difference(old[&origin], new[&origin]);
                    let unshared = shares.share(in_block, uses.iter().filter(is_new));
                    saved = difference(saved, difference(in_block, unshared));
                }
            }
        }
        shares.share(saved, uses);
    }
    shares.share(left, extended.functions.iter().flat_map(|it| &it.uses).filter(is_new));

    let mut lines = FxHashMap::<&str, BTreeMap<_, u64>>::default();
    for function in &extended.functions {
        for it in &function.uses {
            *lines
                .entry(it.record)
                .or_default()
                .entry((&it.file, it.line, &function.name))
                .or_default() += it.count;
        }
    }
    let gain = |&record: &&str| {
        let site = |(&(file, line, function), &count): (&(&String, u32, &String), &u64)| {
            SourceUse { file: file.clone(), line, function: function.clone(), count }
        };
        let mut sites: Vec<SourceUse> = lines.get(record).into_iter().flatten().map(site).collect();
        sites.sort_by_key(|site| Reverse(site.count));
        let [saved, saved_cycles] =
            shares.0.get(record).copied().unwrap_or_default().map(|it| it as i64);
        Gain {
            name: record.into(),
            count: sites.iter().map(|it| it.count).sum(),
            saved,
            saved_cycles,
            sites,
        }
    };
    records.iter().map(gain).collect()
}
