//! Tells where instructions were selected, and why they were not in code that comes close.
//!
//! Misses are looked for in the finished function, by a search of their own, so asking for remarks
//! never changes the code.

use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tdcc_ir::{Function, Line, Op, Type, Value};
use tdcc_tables::CustomKind;

use super::cuts::{Cone, Cuts, Limits};
use super::expression::Expression;
use super::goal::Goal;
use super::matcher::Matcher;
use super::memo::intern;
use super::prove::{Claim, Source};
use super::samples;
use super::solve::Problem;
use super::table_reads::TableReads;

/// A number that is no special case of a mask, a count or an offset.
const STAND_IN: i64 = 13;

/// What AutoSelect has to say about one record at one place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// Its number is 0 if the remark is about the record alone.
    pub line: Line,
    /// The record's name.
    pub record: &'static str,
    /// The rest of a sentence that starts with that name.
    pub text: String,
}

/// Why a goal does not stand for an expression, from the most telling reason to the least.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    /// It does compute it.
    None,
    Range(String),
    Unproved,
    Differs(String),
}

/// For each line and record, the most telling reason for the largest code there.
pub fn misses(matcher: &Matcher, tables: &TableReads, function: &Function) -> Vec<Remark> {
    let mut best = FxHashMap::<(u16, u32, &'static str), ((Miss, isize), String)>::default();
    let mut judged = FxHashMap::<Expression, Vec<(usize, Miss)>>::default();
    for &limits in &matcher.limits {
        let mut strict = Cuts::new(Limits { passed_writes: 0, ..limits }, tables);
        let mut loose = Cuts::new(Limits { ignores_order: true, ..limits }, tables);
        for block in function.reverse_postorder() {
            strict.begin_block();
            let body = &function.blocks[block].body;
            for &value in body {
                let in_place = strict.add(function, value);
                for cone in loose.add(function, value) {
                    let verdicts = judged
                        .entry(loose.expression(function, &cone))
                        .or_insert_with_key(|code| judge(matcher, intern(code.clone())));
                    for (goal, miss) in verdicts.iter() {
                        let goal = &matcher.goals[*goal];
                        let is_in_place = in_place.iter().any(|it| it.leaves == cone.leaves);
                        let Some(text) = explain(goal, miss, &cone, is_in_place, body) else {
                            continue;
                        };
                        let line = function.nodes[value].line;
                        let found = ((miss.clone(), -(cone.nodes.len() as isize)), text);
                        let key = (line.file, line.number, goal.extension.record_name());
                        let kept = best.entry(key).or_insert_with(|| found.clone());
                        *kept = found.min(kept.clone());
                    }
                }
            }
        }
    }
    let remark =
        |((file, number, record), (_, text))| Remark { line: Line { file, number }, record, text };
    best.into_iter().map(remark).collect()
}

fn explain(
    goal: &Goal,
    miss: &Miss,
    cone: &Cone,
    is_in_place: bool,
    body: &[Value],
) -> Option<String> {
    let reason = match miss {
        // One operation is too little to be taken for an attempt at a larger meaning.
        _ if cone.nodes.len() == 1 && goal.expression.operations().count() > 1 => return None,
        Miss::Differs(_) | Miss::Unproved if cone.nodes.len() == 1 => return None,
        Miss::None if goal.siblings > 1 && goal.index > 0 => return None,
        Miss::None if !is_in_place && cone.nodes.iter().all(|it| body.contains(it)) => {
            "a store or a call stands between the parts of this"
        }
        Miss::None if !is_in_place => {
            "a part of this is computed earlier, outside this loop or branch"
        }
        Miss::None if goal.siblings > 1 => {
            "this is its first result, but its other effects are not close by, or it would save nothing"
        }
        Miss::None => "it computes this, but would save no instruction",
        Miss::Unproved => "it agrees with this on every sample, but no proof was found",
        Miss::Range(text) | Miss::Differs(text) => text,
    };
    Some(format!("is not used: {reason}"))
}

fn judge(matcher: &Matcher, code: &'static Expression) -> Vec<(usize, Miss)> {
    const MAX_GUESSES: usize = 8;
    let (mut problem, footprint) = (Problem::new(code), code.footprint());
    let mut results: Vec<_> = samples::SMALL.map(|index| problem.sample(index).1).collect();
    results.sort_unstable();
    results.dedup();
    let goals = matcher.goals.iter().enumerate().filter(|(_, goal)| goal.footprint == footprint);
    let verdict = |(id, goal): (usize, &Goal)| {
        problem.is_lenient = false;
        if problem.solve(goal).iter().any(|claim| claim.is_proved()) {
            return Some((id, Miss::None));
        }
        if let Some(miss) = out_of_range(code, goal) {
            return Some((id, miss));
        }
        // Code that gives much the same on all small numbers resembles too much.
        problem.is_lenient = results.len() > samples::SMALL.len() / 2;
        let mut guesses = Vec::new();
        problem.guess(goal, &mut |sources| {
            guesses.push(sources.to_vec());
            if guesses.len() < MAX_GUESSES {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        Some((id, guesses.iter().filter_map(|it| difference(&mut problem, code, goal, it)).min()?))
    };
    goals.filter_map(verdict).collect()
}

/// Finds a number that is too large for an immediate, by trying one that fits in its place.
fn out_of_range(code: &Expression, goal: &Goal) -> Option<Miss> {
    let mut tries = goal
        .slots
        .iter()
        .enumerate()
        .flat_map(|slot| (0..code.terms.len()).map(move |at| (slot, at)));
    tries.find_map(|((index, slot), at)| {
        let (CustomKind::Immediate { min, max }, Op::Const(number)) =
            (slot.kind, code.terms[at].op)
        else {
            return None;
        };
        let (mut changed, stand_in) = (code.clone(), STAND_IN.clamp(min, max));
        changed.terms[at].op = Op::Const(stand_in);
        let takes_it = |claim: &Claim| claim.sources[index] == Source::Constant(stand_in as u128);
        let name = goal.extension.custom.inputs()[slot.input].name;
        (!(min..=max).contains(&number)
            && Problem::new(intern(changed)).solve(goal).iter().any(|it| takes_it(it)))
        .then(|| Miss::Range(format!("${name} would be {number}, and its range is {min} to {max}")))
    })
}

/// How a guess that holds for small numbers fails.
fn difference(
    problem: &mut Problem,
    code: &Expression,
    goal: &Goal,
    sources: &[Source],
) -> Option<Miss> {
    let name = |slot: usize| goal.extension.custom.inputs()[goal.slots[slot].input].name;
    let Some(sample) = (0..samples::COUNT).find(|&it| !problem.agrees(goal, sources, it)) else {
        return Some(Miss::Unproved);
    };
    // Code that has nothing but its small values in common with the goal is no attempt at it.
    let agreeing = (0..samples::COUNT).filter(|&it| problem.agrees(goal, sources, it)).count();
    if agreeing < samples::COUNT / 2 || code.root().ty == Type::Void || goal.footprint != 0 {
        return None;
    }
    let (leaves, wanted) = problem.sample(sample).clone();
    let given = problem.evaluate(goal, sources, sample)?;
    let input = |(slot, source): (usize, &Source)| match *source {
        Source::Leaf { index, .. } => {
            format!("${} = {:#x}", name(slot), leaves[usize::from(index)])
        }
        Source::Constant(bits) => format!("${} = {:#x}", name(slot), bits as u64),
    };
    let inputs: Vec<String> = sources.iter().enumerate().map(input).collect();
    Some(Miss::Differs(format!(
        "for {} it gives {given:#x}, and this gives {:#x}",
        inputs.join(", "),
        wanted?
    )))
}
