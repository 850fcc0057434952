//! Runs a program under each order, and tells real differences in time from noise.

use rayon::prelude::*;
use serde::Serialize;

use super::candidates::Candidate;
use super::report::Report;
use super::sweep::Sweep;
use crate::program::{Linker, Program};
use crate::workload::Runs;
use crate::{Figures, Result, fail, progress};

/// The chance that noise alone makes any order of a whole sweep look different from the default.
const FALSE_ALARM: f64 = 0.01;

/// An order's CPU times, in seconds.
#[derive(Serialize)]
pub struct RunTime {
    pub median: f64,
    pub least: f64,
    pub quartiles: [f64; 2],
    pub most: f64,
    pub verdict: Verdict,
    /// In the order of the rounds.
    samples: Vec<f64>,
}

/// How an order's time compares with the default's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Baseline,
    WithinNoise,
    Faster,
    Slower,
}

/// How the program is run.
pub struct Race<'a> {
    pub linker: &'a dyn Linker,
    /// There is one.
    pub runs: Runs<'a>,
    pub rounds: u16,
    pub seed: u64,
}

impl Race<'_> {
    /// Adds the times and the executed counts of each candidate to its row. The first is the default.
    pub fn run(&self, sweep: &Sweep, candidates: &[Candidate], report: &mut Report) -> Result {
        let times = self.times(sweep, candidates)?;
        report.orders.iter_mut().zip(times).for_each(|(row, time)| row.run = Some(time));
        for (row, functions) in
            report.orders.iter_mut().zip(sweep.executed(candidates, self.linker, &self.runs)?)
        {
            row.executed = Some(functions.iter().copied().sum::<Figures>().into());
            row.functions
                .iter_mut()
                .zip(functions)
                .for_each(|(row, it)| row.executed = Some(it.into()));
        }
        Ok(())
    }

    fn times(&self, sweep: &Sweep, candidates: &[Candidate]) -> Result<Vec<RunTime>> {
        let run_once = |program: &Program| {
            let mut command = program.command();
            command.args(&self.runs.arguments[0]);
            self.runs.runner.run(command)
        };
        let bar = progress("linking", candidates.len());
        let link = |candidate: &Candidate| {
            self.linker.link(sweep.objects(&candidate.order)?, false).inspect(|_| bar.inc(1))
        };
        // The first alone, so that a missing library is reported once.
        let mut programs = vec![link(&candidates[0])?];
        programs.extend(candidates[1..].par_iter().map(link).collect::<Result<Vec<_>>>()?);
        drop(bar);

        let (expected, _) = run_once(&programs[0])?;
        if expected.status.code().is_none() {
            fail!("under the default order the program ended with {}", expected.status);
        }
        let bar = progress("running", programs.len() * usize::from(self.rounds));
        let mut samples = vec![Vec::new(); programs.len()];
        let mut turns: Vec<usize> = (0..programs.len()).collect();
        let mut random = fastrand::Rng::with_seed(self.seed);
        for _ in 0..self.rounds {
            for &turn in &turns {
                let (behaviour, seconds) = run_once(&programs[turn])?;
                if behaviour != expected {
                    fail!(
                        "the outputs disagree: under {}, {}\nIf lines vary from run to run, leave them out with --ignore-lines TEXT.",
                        if turn == 0 { "the default order again" } else { &candidates[turn].name },
                        behaviour.difference(&expected)
                    );
                }
                samples[turn].push(seconds);
                bar.inc(1);
            }
            random.shuffle(&mut turns);
        }
        Ok(judge(samples))
    }
}

fn judge(samples: Vec<Vec<f64>>) -> Vec<RunTime> {
    let mut times: Vec<RunTime> = samples.into_iter().map(summarise).collect();
    let comparisons = times.len() as f64 - 1.0;
    let (base, others) = times.split_first_mut().expect("the default is there");
    let spread = |time: &RunTime| time.quartiles[1] - time.quartiles[0];
    for time in others {
        let real = chance_of_noise(&time.samples, &base.samples) * comparisons < FALSE_ALARM
            && (time.median - base.median).abs() > spread(time).max(spread(base));
        time.verdict = match real {
            false => Verdict::WithinNoise,
            true if time.median < base.median => Verdict::Faster,
            true => Verdict::Slower,
        };
    }
    times
}

fn summarise(samples: Vec<f64>) -> RunTime {
    let mut sorted = samples.clone();
    sorted.sort_by(f64::total_cmp);
    let quantile = |share: f64| {
        let at = share * (sorted.len() - 1) as f64;
        sorted[at as usize] + at.fract() * (sorted[at.ceil() as usize] - sorted[at as usize])
    };
    RunTime {
        median: quantile(0.5),
        least: quantile(0.0),
        quartiles: [0.25, 0.75].map(quantile),
        most: quantile(1.0),
        verdict: Verdict::Baseline,
        samples,
    }
}

/// The two-sided p-value of the Mann-Whitney test, which goes by ranks and so ignores outliers.
/// It uses an upper bound of the normal tail.
fn chance_of_noise(a: &[f64], b: &[f64]) -> f64 {
    let wins: f64 =
        a.iter().flat_map(|x| b.iter().map(move |y| f64::from(x.total_cmp(y) as i8))).sum();
    let (m, n) = (a.len() as f64, b.len() as f64);
    let z = (wins / 2.0).abs() / (m * n * (m + n + 1.0) / 12.0).sqrt();
    (2.0 * (-z * z / 2.0).exp() / (z * std::f64::consts::TAU.sqrt())).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Times around `base`, with the long tail that a busy machine gives.
    fn noisy(random: &mut fastrand::Rng, base: f64, rounds: usize) -> Vec<f64> {
        (0..rounds).map(|_| base + 0.05 * random.f64().powi(3)).collect()
    }

    #[test]
    fn noise_is_hardly_ever_called_real() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut sweep = || judge((0..20).map(|_| noisy(&mut random, 1.0, 11)).collect());
        let alarms = (0..1000)
            .filter(|_| sweep()[1..].iter().any(|time| time.verdict != Verdict::WithinNoise));
        assert!(alarms.count() <= 10);
    }

    #[test]
    fn a_clear_difference_is_real_given_enough_rounds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut verdicts = |rounds| {
            let times = judge([1.0, 1.1, 0.9].map(|base| noisy(&mut random, base, rounds)).into());
            [times[1].verdict, times[2].verdict]
        };
        assert_eq!(verdicts(11), [Verdict::Slower, Verdict::Faster]);
        assert_eq!(verdicts(3), [Verdict::WithinNoise; 2]);
    }
}
