//! Times commands, taking turns so that a busy moment hurts all alike.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use wait4::Wait4;

use crate::support::Outcome;
use crate::support::corpus::command;

const MAX_ROUNDS: usize = 9;

/// A job is repeated only while one more round keeps its total under this many seconds.
const SECONDS_PER_JOB: f64 = 8.0;

/// Commands that run one after another, each as its words.
pub type Job = Vec<Vec<OsString>>;

/// What a job took.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// User and system time, of all threads and child processes.
    pub cpu_seconds: f64,
    /// The most that any one process held.
    pub peak_bytes: f64,
}

/// A command's words.
pub fn words<T: Into<OsString>>(words: impl IntoIterator<Item = T>) -> Vec<OsString> {
    words.into_iter().map(Into::into).collect()
}

/// The options that give `tdcc isa` these runs.
pub fn as_options(runs: &[Vec<String>]) -> Vec<OsString> {
    let quoted = |run: &Vec<String>| shlex::try_join(run.iter().map(String::as_str)).unwrap();
    words(runs.iter().map(|run| format!("--args={}", quoted(run))))
}

/// Runs a command that must succeed, and gives its output.
pub fn run(words: &[OsString]) -> String {
    Outcome::of(&mut command(words)).success()
}

fn once(job: &Job) -> Cost {
    let mut cost = Cost::default();
    for words in job {
        let start = Instant::now();
        let child = command(words).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let end = child.and_then(|child| child.wait4());
        cost.seconds += start.elapsed().as_secs_f64();
        let end = end.unwrap_or_else(|error| panic!("cannot run {words:?}: {error}"));
        assert!(end.status.success(), "{words:?} failed");
        cost.cpu_seconds += (end.rusage.utime + end.rusage.stime).as_secs_f64();
        cost.peak_bytes = cost.peak_bytes.max(end.rusage.maxrss as f64);
    }
    cost
}

/// The median cost of each job. A slow one runs only once.
pub fn interleaved(jobs: &[Job]) -> Vec<Cost> {
    let mut samples = vec![Vec::<Cost>::new(); jobs.len()];
    for _ in 0..MAX_ROUNDS {
        for (job, samples) in jobs.iter().zip(&mut samples) {
            let seconds = samples.iter().chain(samples.last()).map(|cost| cost.seconds);
            if seconds.sum::<f64>() < SECONDS_PER_JOB {
                samples.push(once(job));
            }
        }
    }
    let median = |samples: &[Cost], part: fn(&Cost) -> f64| {
        let mut values: Vec<f64> = samples.iter().map(part).collect();
        values.sort_by(f64::total_cmp);
        (values[values.len() / 2] + values[(values.len() - 1) / 2]) / 2.0
    };
    let typical = |samples: &Vec<Cost>| Cost {
        seconds: median(samples, |cost| cost.seconds),
        cpu_seconds: median(samples, |cost| cost.cpu_seconds),
        peak_bytes: median(samples, |cost| cost.peak_bytes),
    };
    samples.iter().map(typical).collect()
}
