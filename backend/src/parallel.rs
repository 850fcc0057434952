//! Spreads work on functions over the threads.

use std::cmp::Reverse;

use rayon::prelude::*;

/// The results of `work` on each item, in the items' order. The largest start first, since one that
/// started last would leave the other threads idle. Items of about one size keep their order, which
/// is that of their memory.
pub(crate) fn map_largest_first<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut items: Vec<Option<T>> = items.into_iter().map(Some).collect();
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    let mut jobs: Vec<_> = items.iter_mut().zip(&mut results).collect();
    jobs.sort_by_cached_key(|(item, _)| Reverse(item.as_ref().map_or(0, &size).checked_ilog2()));
    let run = |(item, result): (&mut Option<T>, &mut Option<R>)| *result = item.take().map(&work);
    match jobs.len() {
        0 | 1 => jobs.into_iter().for_each(run),
        _ => jobs.into_iter().par_bridge().for_each(run),
    }
    results.into_iter().map(|result| result.expect("each job has run")).collect()
}
