//! Reads count files, adds them up, and writes the sum as one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tdcc_runtime::counts::{self, FOLDER_VARIABLE, Record, Time, words};

use super::plan::Plan;
use super::{FlowGraph, FunctionCounts};
use crate::{Context, Result, fail};

/// Far more than any runs can count in one unit, and far from making a figure overflow.
const MAX_TOTAL: u64 = 1 << 52;

/// A hash of a unit's description, which also shows whether that is whole.
pub(super) fn unit_id(description: &[u8]) -> u64 {
    siphasher::sip::SipHasher13::new()
        .hash(&[&description.len().to_le_bytes(), description].concat())
}

/// The sum of any number of runs.
#[derive(Default)]
pub struct CountFiles {
    /// Each unit's description, by its id.
    pub(crate) units: BTreeMap<u64, Vec<u8>>,
    /// The words of the other records, by kind and id.
    sums: BTreeMap<(u64, u64), Vec<u64>>,
}

/// Where the runs spent their CPU time.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Times {
    /// How many samples the shares come from.
    pub samples: u64,
    /// The share of user code that tdcc did not compile, from 0 to 1.
    pub other_code: f64,
    /// The kernel's share.
    pub kernel: f64,
}

impl CountFiles {
    /// Each path is a count file, or a folder of them.
    pub fn read(paths: &[PathBuf]) -> Result<CountFiles> {
        let mut all = CountFiles::default();
        for path in paths {
            if !path.is_dir() {
                all.add_file(path)?;
                continue;
            }
            let failure = || format!("cannot read {}", path.display());
            for entry in std::fs::read_dir(path).context(failure())? {
                let path = entry.context(failure())?.path();
                if path.extension().is_some_and(|it| it == "counts" || it == "units") {
                    all.add_file(&path)?;
                }
            }
        }
        Ok(all)
    }

    fn add_file(&mut self, path: &Path) -> Result {
        let bytes = std::fs::read(path).context(format_args!("cannot read {}", path.display()))?;
        let mut rest = &bytes[..];
        while let Some(Record { kind, id, body }) = Record::take(&mut rest) {
            if kind == counts::UNIT {
                if unit_id(body) != id {
                    fail!("{} is damaged: the description of a unit has changed", path.display());
                }
                self.units.entry(id).or_insert_with(|| body.to_vec());
            } else {
                let sums = self.sums.entry((kind, id)).or_default();
                sums.resize(sums.len().max(body.len() / 8), 0);
                sums.iter_mut()
                    .zip(words(body))
                    .for_each(|(sum, word)| *sum = sum.saturating_add(word));
            }
        }
        if !rest.is_empty() {
            fail!(
                "{} is damaged, or is no count file; programs built with --count write those where {FOLDER_VARIABLE} says",
                path.display()
            );
        }
        Ok(())
    }

    /// The ids of the units that have counters.
    pub fn counted_units(&self) -> impl Iterator<Item = u64> {
        self.sums.keys().filter(|key| key.0 == counts::COUNTERS).map(|key| key.1)
    }

    /// One file that holds all of this.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut add = |kind, id, body: &[u8]| {
            bytes.extend(Record { kind, id, body }.header().as_flattened());
            bytes.extend(body);
        };
        self.units.iter().for_each(|(&id, text)| add(counts::UNIT, id, text));
        for (&(kind, id), sums) in &self.sums {
            add(kind, id, &sums.iter().flat_map(|sum| sum.to_le_bytes()).collect::<Vec<_>>());
        }
        bytes
    }

    /// The counts of a unit's functions. None if the counters are not for these graphs.
    pub(crate) fn solve(&self, id: u64, graphs: Vec<FlowGraph>) -> Option<Vec<FunctionCounts>> {
        let mut values = self.sums.get(&(counts::COUNTERS, id))?.as_slice();
        (values.iter().copied().fold(0, u64::saturating_add) <= MAX_TOTAL).then_some(())?;
        let solve = |graph| {
            let plan = Plan::new(&graph);
            Some(plan.solve(graph, values.split_off(..plan.counter_count)?))
        };
        graphs.into_iter().map(solve).collect::<Option<_>>().filter(|_| values.is_empty())
    }

    pub fn times(&self) -> Times {
        let sums = self.sums.get(&(counts::TIMES, 0));
        let word = |time: Time| sums.and_then(|it| it.get(time as usize)).copied().unwrap_or(0);
        let share = |part: Time, whole: u64| (word(part) as f64 / whole.max(1) as f64).min(1.0);
        let samples = word(Time::Samples);
        let kernel = share(Time::Kernel, word(Time::User).saturating_add(word(Time::Kernel)));
        let other_code = (1.0 - share(Time::CountedSamples, samples)) * (1.0 - kernel);
        Times { samples, kernel, other_code: if samples == 0 { 0.0 } else { other_code } }
    }
}
