//! Finds the inputs for which a goal computes a piece of code.
//!
//! Each leaf of the code must go to some input. Other registers take a leaf again or one of the
//! code's numbers, and immediates are searched. One sample rules out nearly every such guess, the
//! other samples most of the rest, and what is left must be proved.

use std::ops::ControlFlow;
use std::sync::Arc;

use smallvec::SmallVec;
use tdcc_ir::{Op, Type};
use tdcc_tables::CustomKind;

use super::expression::{Expression, Term, extend, is_shift, mask};
use super::goal::{Goal, is_same_register};
use super::prove::{Claim, Source, Sources, evaluate, prove};
use super::samples::{self, Sample};

/// Immediates with at most this many values in all are tried one by one.
const MAX_ENUMERATED: i64 = 256;
/// The most operations of a goal that are evaluated to search one piece of code, which keeps large
/// meanings from being slow.
const MAX_WORK: usize = 4_096;
/// Enough for each order of four leaves.
const LEAST_GUESSES: usize = 24;
/// The most numbers of the code that are tried in one place.
const MAX_NUMBERS: usize = 12;
/// The most registers that are given a number.
const MAX_CONSTANT_REGISTERS: usize = 2;
/// The most guesses for one goal that agree on these samples, and then fail on further ones.
const MAX_REFUTED: usize = 6;
/// The most answers for a goal that must agree with its siblings.
const MAX_ANSWERS: usize = 6;

/// A piece of code, with what the search for any goal needs to know of it.
pub struct Problem {
    code: &'static Expression,
    /// Made when first needed. The result is None where the code traps.
    samples: Vec<(Sample, Option<u128>)>,
    /// Numbers that the code shifts by or that are sizes of its fields, and its other numbers.
    counts: Vec<i64>,
    values: Vec<(Type, u128)>,
    /// How many of those others are written in it. They come first.
    written: usize,
    scratch: Vec<u128>,
    guesses_left: usize,
    /// Only the small samples count.
    pub is_lenient: bool,
}

impl Problem {
    pub fn new(code: &'static Expression) -> Self {
        let (counts, values, written) = numbers(code);
        Problem {
            code,
            samples: Vec::new(),
            counts,
            values,
            written,
            scratch: Vec::new(),
            guesses_left: 0,
            is_lenient: false,
        }
    }

    pub fn sample(&mut self, index: usize) -> &(Sample, Option<u128>) {
        while self.samples.len() <= index {
            let inputs = samples::sample(self.code, self.samples.len());
            let result = self.code.evaluate(&inputs, &mut self.scratch);
            self.samples.push((inputs, result));
        }
        &self.samples[index]
    }

    /// What the goal gives on a sample.
    pub fn evaluate(&mut self, goal: &Goal, sources: &[Source], sample: usize) -> Option<u128> {
        self.sample(sample);
        evaluate(self.code, goal.expression, sources, &self.samples[sample].0, &mut self.scratch)
    }

    pub fn agrees(&mut self, goal: &Goal, sources: &[Source], sample: usize) -> bool {
        let Some(wanted) = self.sample(sample).1 else { return true };
        self.evaluate(goal, sources, sample) == Some(wanted)
    }

    /// The likely answers with the fewest numbers in registers.
    pub fn solve(&mut self, goal: &Goal) -> Vec<Arc<Claim>> {
        let (mut answers, mut failures, code) = (Vec::<Arc<Claim>>::new(), 0, self.code);
        let wanted = if goal.siblings == 1 { 1 } else { MAX_ANSWERS };
        self.guess(goal, &mut |sources| {
            let constants = |it: &[Source]| it.iter().filter(|it| is_constant(it)).count();
            if answers.first().is_some_and(|first| constants(&first.sources) < constants(sources)) {
                return ControlFlow::Break(());
            }
            match Claim::new(code, goal.expression, sources) {
                Some(claim) => answers.push(claim.into()),
                None => failures += 1,
            }
            let is_done = answers.len() == wanted || failures == MAX_REFUTED;
            if is_done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        answers
    }

    /// Code that is as wide as the goal has its own extensions, which other cuts have as leaves.
    fn may_extend(&self, goal: &Goal) -> bool {
        let widest = |it: &Expression| it.terms.iter().map(|term| term.ty.bits()).max();
        widest(self.code) < widest(goal.expression)
    }

    /// Gives `found` each guess that agrees on the samples.
    pub fn guess(&mut self, goal: &Goal, found: Found) {
        let (leaves, registers) = (self.code.inputs.len(), goal.registers());
        if !goal.suits(self.code) {
            return;
        }
        self.guesses_left = (MAX_WORK / goal.work).max(LEAST_GUESSES);
        // Each number in a register costs an instruction, which the code must have to spare. And
        // code that is written with few numbers hardly needs more of them as inputs.
        let (immediates, written) =
            (goal.slots.len() - registers, self.code.terms.iter().filter_map(Term::bits).count());
        let spare = (self.code.operations().count() - usize::from(goal.is_elementary()))
            .min(MAX_CONSTANT_REGISTERS - usize::from(immediates > 0))
            .min((written + 1).saturating_sub(immediates));
        let widest = goal.expression.inputs.iter().map(|input| input.ty.bits()).max();
        let extends = self.may_extend(goal)
            && self.code.inputs.iter().any(|leaf| Some(leaf.ty.bits()) < widest);
        let _ = (0..=spare.min(registers - leaves)).try_for_each(|constants| {
            [false, true][..1 + usize::from(extends)].iter().try_for_each(|&is_signed| {
                let (sources, is_frugal) =
                    (Sources::new(), constants + immediates > 1 && goal.is_elementary());
                let mut search =
                    Search { problem: self, goal, found, registers, is_signed, is_frugal, sources };
                search.registers((1 << leaves) - 1, constants)
            })
        });
    }
}

/// Whether two expressions are proved to give the same for the same inputs.
pub fn is_equivalent(code: &Expression, meaning: &Expression) -> bool {
    let mut scratch = Vec::new();
    let agrees = |index| {
        let inputs = samples::sample(code, index);
        code.evaluate(&inputs, &mut scratch) == meaning.evaluate(&inputs, &mut scratch)
    };
    let leaves = (0..code.inputs.len() as u8).map(|index| Source::Leaf { index, is_signed: false });
    (0..samples::COUNT).all(agrees) && prove(code, meaning, &leaves.collect::<Sources>())
}

type Found<'a> = &'a mut dyn FnMut(&[Source]) -> ControlFlow<()>;

fn is_constant(source: &Source) -> bool {
    matches!(source, Source::Constant(_))
}

struct Search<'s> {
    problem: &'s mut Problem,
    goal: &'s Goal<'s>,
    found: Found<'s>,
    registers: usize,
    /// How the leaves that are narrower than their inputs are extended.
    is_signed: bool,
    /// So much is open that only the numbers written in the code are tried in registers.
    is_frugal: bool,
    sources: Sources,
}

impl Search<'_> {
    fn with(
        &mut self,
        source: Source,
        then: impl FnOnce(&mut Self) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.sources.push(source);
        let flow = then(self);
        self.sources.pop();
        flow
    }

    /// Fills the remaining registers with all the `unused` leaves and just so many constants.
    fn registers(&mut self, unused: u32, constants: usize) -> ControlFlow<()> {
        let position = self.sources.len();
        if unused.count_ones() as usize + constants > self.registers - position {
            return ControlFlow::Continue(());
        }
        if position == self.registers {
            return self.enumerated_immediates().unwrap_or_else(|| self.immediates());
        }
        let ty = self.goal.expression.inputs[position].ty;
        let is_address = self.goal.slots[position].kind == CustomKind::Memory;
        let fits =
            |own: Type| is_same_register(own, ty) || own.is_int() && ty.is_int() && !is_address;
        for (index, leaf) in self.problem.code.inputs.iter().enumerate() {
            if fits(leaf.ty) && (leaf.ty.bits() >= ty.bits() || self.problem.may_extend(self.goal))
            {
                let is_signed = self.is_signed && leaf.ty.bits() < ty.bits();
                let source = Source::Leaf { index: index as u8, is_signed };
                self.with(source, |it| it.registers(unused & !(1 << index), constants))?;
            }
        }
        let numbers = if self.is_frugal { self.problem.written } else { self.problem.values.len() };
        for index in 0..if constants > 0 && !is_address { numbers } else { 0 } {
            let (own, bits) = self.problem.values[index];
            if fits(own) {
                let source = Source::Constant(ty.truncate(extend(bits, own.bits(), true)));
                self.with(source, |it| it.registers(unused, constants - 1))?;
            }
        }
        ControlFlow::Continue(())
    }

    fn range(&self, position: usize) -> std::ops::RangeInclusive<i64> {
        let CustomKind::Immediate { min, max } = self.goal.slots[position].kind else {
            unreachable!("immediates come last")
        };
        min..=max
    }

    /// Tries every value of the immediates, if they have few. Their results on the first sample
    /// serve all code with such leaves.
    fn enumerated_immediates(&mut self) -> Option<ControlFlow<()>> {
        let positions = self.registers..self.goal.slots.len();
        if positions.is_empty() || self.problem.is_lenient || self.sources.iter().any(is_constant) {
            return None;
        }
        // A range such as -128 to 255 holds some bit patterns twice.
        let distinct = |position: usize| {
            let (range, ty) = (self.range(position), self.goal.expression.inputs[position].ty);
            let count = (range.end() - range.start() + 1).min(1 << ty.bits());
            (range.end() - count + 1, count)
        };
        let ranges: SmallVec<[(i64, i64); 2]> = positions.map(distinct).collect();
        let total = ranges.iter().fold(1, |total: i64, range| total.saturating_mul(range.1));
        let wanted =
            self.problem.sample(0).1.filter(|_| {
                total <= MAX_ENUMERATED && total as usize * self.goal.work <= MAX_WORK
            })?;
        let registers = self.sources.clone();
        let sources = |mut number: i64| {
            let immediates = ranges.iter().map(move |&(least, count)| {
                let offset = number % count;
                number /= count;
                // The values from zero up come first.
                Source::Constant((least + (offset + (-least).max(0)) % count) as u128)
            });
            registers.iter().copied().chain(immediates).collect::<Sources>()
        };
        let key =
            (registers.clone(), self.problem.code.inputs.clone(), self.problem.code.root().ty);
        let results = self.goal.findings.enumerations.get(key, |_| {
            let result =
                |number| self.problem.evaluate(self.goal, &sources(number), 0).unwrap_or(0);
            (0..total).map(result).collect()
        });
        let mut hits = (0..total).filter(|&number| results[number as usize] == wanted);
        Some(hits.try_for_each(|number| self.check(&sources(number))))
    }

    /// Tries the code's own numbers for the remaining immediates.
    fn immediates(&mut self) -> ControlFlow<()> {
        let position = self.sources.len();
        let Some(&slot) = self.goal.slots.get(position) else {
            return self.check(&Sources::from_slice(&self.sources));
        };
        let (range, problem) = (self.range(position), &*self.problem);
        let counts = problem.counts.iter().copied().filter(|_| slot.is_count);
        let values = problem.values.iter().filter(|it| slot.is_value && it.0.is_int());
        let values = values.map(|&(ty, bits)| {
            let signed = ty.signed(bits as i64);
            if range.contains(&signed) { signed } else { bits as i64 }
        });
        let numbers: SmallVec<[i64; 2 * MAX_NUMBERS]> =
            counts.chain(values).filter(|it| range.contains(it)).collect();
        numbers
            .into_iter()
            .try_for_each(|it| self.with(Source::Constant(it as u128), Self::immediates))
    }

    fn check(&mut self, sources: &[Source]) -> ControlFlow<()> {
        let Some(left) = self.problem.guesses_left.checked_sub(1) else {
            return ControlFlow::Break(());
        };
        self.problem.guesses_left = left;
        let mut samples = if self.problem.is_lenient { samples::SMALL } else { 0..samples::COUNT };
        match samples.all(|sample| self.problem.agrees(self.goal, sources, sample)) {
            true => (self.found)(sources),
            false => ControlFlow::Continue(()),
        }
    }
}

/// The numbers that are written in the code, and after them those that its operations imply.
fn numbers(code: &Expression) -> (Vec<i64>, Vec<(Type, u128)>, usize) {
    let (mut counts, mut values) = ([vec![], vec![]], [vec![], vec![]]);
    for term in code.operations() {
        let width = i64::from(term.ty.lane().bits());
        let ones = |bits: i64| mask(bits.clamp(0, 128) as u32);
        if let Op::Zext | Op::Sext | Op::Trunc = term.op {
            let field = width.min(code.term(term.args[0]).ty.lane().bits().into());
            counts[1].push(field);
            values[1].extend((term.op == Op::Zext).then(|| (term.ty, ones(field))));
        }
        for (position, arg) in term.args.iter().map(|&arg| code.term(arg)).enumerate() {
            let Some(bits) = arg.bits() else { continue };
            let (ty, number) = (arg.ty, arg.ty.get_lane(bits, 0));
            if is_shift(term.op) && position + 1 == term.args.len() {
                counts[0].push(number);
                counts[1].push(width - number);
                values[1].extend(match term.op {
                    Op::Srl => Some((ty, ones(width - number))),
                    Op::Shl => Some((ty, ones(number) + 1)),
                    _ => None,
                });
                continue;
            }
            values[0].push((ty, bits));
            let implied: &[i64] = match term.op {
                _ if !ty.is_int() => &[],
                Op::Add => &[number.wrapping_neg()],
                Op::Compare(_) => &[number.wrapping_sub(1), number.wrapping_add(1)],
                Op::And if number < 0 => &[!number],
                _ => &[],
            };
            values[1].extend(implied.iter().map(|&it| (ty, ty.unsigned(it).into())));
            counts[1].extend((term.op == Op::And).then(|| i64::from(bits.count_ones())));
        }
    }
    counts[1].push(0);
    values[1].push((Type::I64, 0));
    (
        first_distinct(counts.concat()),
        first_distinct(values.concat()),
        first_distinct(values[0].clone()).len(),
    )
}

fn first_distinct<T: PartialEq>(all: Vec<T>) -> Vec<T> {
    let mut distinct = Vec::new();
    for item in all {
        if distinct.len() < MAX_NUMBERS && !distinct.contains(&item) {
            distinct.push(item);
        }
    }
    distinct
}
