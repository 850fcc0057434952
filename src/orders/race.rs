//! Runs a program under each order, and tells real differences in time from noise.

use std::io::Read;
use std::process::{ExitStatus, Stdio};

use rayon::prelude::*;
use serde::Serialize;
use wait4::Wait4;

use super::candidates::Candidate;
use super::sweep::Sweep;
use super::{OrdersOptions, progress};
use crate::build;
use crate::error::{Context, Result, fail};
use crate::flags::Flags;
use crate::run::Program;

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

/// What must not depend on the order.
#[derive(PartialEq)]
struct Behaviour {
    status: ExitStatus,
    lines: Vec<Vec<u8>>,
}

impl Behaviour {
    fn difference(&self, other: &Behaviour) -> String {
        let longest = self.lines.len().max(other.lines.len());
        match (0..longest).find(|&at| self.lines.get(at) != other.lines.get(at)) {
            Some(at) => {
                let show = |it: &Behaviour| {
                    it.lines
                        .get(at)
                        .map_or("nothing".into(), |line| format!("`{}`", line.escape_ascii()))
                };
                format!("it printed {} instead of {}", show(self), show(other))
            }
            None => format!("it ended with {} instead of {}", self.status, other.status),
        }
    }
}

/// Gives the CPU time, which other work on the machine disturbs far less than the time on the clock.
fn run_once(program: &Program, options: &OrdersOptions) -> Result<(f64, Behaviour)> {
    let run = || {
        let (mut reader, writer) = std::io::pipe()?;
        let child = program
            .command()
            .args(&options.arguments)
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let mut output = Vec::new();
        reader.read_to_end(&mut output)?;
        child.wait4().map(|end| (end, output))
    };
    let (end, output) = run().context("cannot run the program")?;
    let compared = |line: &&[u8]| {
        !options.ignore_lines.iter().any(|text| String::from_utf8_lossy(line).contains(text))
    };
    let lines = output.split(|&byte| byte == b'\n').filter(compared).map(Vec::from).collect();
    Ok((
        (end.rusage.utime + end.rusage.stime).as_secs_f64(),
        Behaviour { status: end.status, lines },
    ))
}

/// The times of each candidate, of which the first is the default.
pub fn race(
    sweep: &Sweep,
    flags: &Flags,
    candidates: &[Candidate],
    options: &OrdersOptions,
) -> Result<Vec<RunTime>> {
    let bar = progress("linking", candidates.len());
    let link = |candidate: &Candidate| {
        let objects = sweep.objects(flags, &candidate.order)?;
        Program::new(flags, |path| build::link_objects(flags, &objects, path))
            .inspect(|_| bar.inc(1))
    };
    // The first alone, so that a missing library is reported once.
    let mut programs = vec![link(&candidates[0])?];
    programs.extend(candidates[1..].par_iter().map(link).collect::<Result<Vec<_>>>()?);
    drop(bar);

    let (_, expected) = run_once(&programs[0], options)?;
    if expected.status.code().is_none() {
        fail!("under the default order the program ended with {}", expected.status);
    }
    let bar = progress("running", programs.len() * usize::from(options.rounds));
    let mut samples = vec![Vec::new(); programs.len()];
    let mut turns: Vec<usize> = (0..programs.len()).collect();
    let mut random = fastrand::Rng::with_seed(options.seed);
    for _ in 0..options.rounds {
        for &turn in &turns {
            let (seconds, behaviour) = run_once(&programs[turn], options)?;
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
