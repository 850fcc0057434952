//! Finds patterns that never get their turn, because one that is tried before matches all they do.

use rustc_hash::FxHashMap;

use super::Ranked;
use crate::{Check, Custom, Pattern, Test, end_of_subtree};
use tdgen::Error;

/// Drops the forms that cannot match. It is an error if a dag is left with none, unless a later
/// pattern replaced it on purpose, with `AddedComplexity` or by covering more.
///
/// A pattern that selects a custom instruction hides no ordinary one: meanings need those. Nor
/// does a pattern hide one that needs fewer features.
pub(super) fn without_dead(
    ranked: Vec<Ranked<'_>>,
    customs: &[Custom],
) -> Result<Vec<Pattern>, Error> {
    let is_custom = |pattern: &Pattern| {
        pattern.steps.iter().any(|it| Custom::find(customs, it.instruction).is_some())
    };
    let mut rivals: FxHashMap<_, Vec<&Ranked<'_>>> = FxHashMap::default();
    // For each dag, None once it has a reason to stay, and otherwise itself and what hides it.
    let mut hidden = FxHashMap::default();
    let mut live = Vec::with_capacity(ranked.len());
    for entry in &ranked {
        let pattern = &entry.pattern;
        let intrinsic =
            if let Check::IsIntrinsic(id) = pattern.tests[0].check { Some(id) } else { None };
        let rivals =
            rivals.entry((pattern.roots.0, intrinsic, pattern.condition.is_some())).or_default();
        let mut covering = rivals.iter().filter(|rival| {
            rival.pattern.features & !pattern.features == 0
                && covers(&rival.pattern.tests, &pattern.tests)
        });
        match covering.find(|rival| !is_custom(&rival.pattern) || is_custom(pattern)) {
            Some(rival) if rival.serial < entry.serial => {
                _ = hidden.entry(entry.serial).or_insert(Some((entry.record, rival.record)))
            }
            Some(_) => _ = hidden.insert(entry.serial, None),
            None => {
                hidden.insert(entry.serial, None);
                rivals.push(entry);
                live.push(*pattern);
            }
        }
    }
    match hidden
        .into_iter()
        .filter_map(|(serial, pair)| Some((serial, pair?)))
        .min_by_key(|&(serial, _)| serial)
    {
        Some((_, (dead, rival))) => Err(dead
            .error("this pattern can never match: an earlier one matches everything that it does")
            .with_label(rival.location(), "this one is tried first")
            .with_note("to prefer the later one, give it `let AddedComplexity = 1`")),
        None => Ok(live),
    }
}

/// Whether `general` matches every tree that `special` does.
fn covers(general: &[Test], special: &[Test]) -> bool {
    // Where in `special` each of the general tests landed.
    let mut landed = smallvec::SmallVec::<[usize; 8]>::new();
    let mut at = 0;
    general.iter().all(|test| {
        let other = special[at];
        landed.push(at);
        let takes_anything =
            matches!(test.check, Check::AnyValue | Check::AsCondition | Check::AsAddress) && at > 0;
        at = if takes_anything { end_of_subtree(special, at) } else { at + 1 };
        other.types.0 & !test.types.0 == 0
            && match (test.check, other.check) {
                _ if takes_anything => true,
                (Check::InRange(min, max), Check::InRange(low, high)) => min <= low && high <= max,
                (Check::InRange(min, max), Check::IsNumber(number)) => {
                    (min..=max).contains(&number)
                }
                (Check::SameAs(first), Check::SameAs(other)) => {
                    landed[usize::from(first)] == usize::from(other)
                }
                (check, other) => check == other,
            }
    })
}
