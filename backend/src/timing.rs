//! Time spent in each pass, summed over all threads, for `--time-passes`.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

static ENABLED: AtomicBool = AtomicBool::new(false);
static TOTALS: Mutex<Vec<(&'static str, Duration)>> = Mutex::new(Vec::new());

/// Starts measuring. Until then [`time`] costs one load.
pub fn enable() {
    ENABLED.store(true, Ordering::Relaxed);
}

/// Runs `work` and charges its time to `pass`. A nested call is charged to both passes.
#[inline]
pub fn time<T>(pass: &'static str, work: impl FnOnce() -> T) -> T {
    let start = ENABLED.load(Ordering::Relaxed).then(Instant::now);
    let result = work();
    if let Some(start) = start {
        charge(pass, start.elapsed());
    }
    result
}

fn charge(pass: &'static str, time: Duration) {
    let mut totals = TOTALS.lock().expect("nothing panics under this lock");
    match totals.iter_mut().find(|(name, _)| *name == pass) {
        Some((_, total)) => *total += time,
        None => totals.push((pass, time)),
    }
}

/// Each pass with its time so far, in the order in which they first finished.
pub fn totals() -> Vec<(&'static str, Duration)> {
    TOTALS.lock().expect("nothing panics under this lock").clone()
}
