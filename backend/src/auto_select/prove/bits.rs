//! A normal form for each bit: its decision diagram over the inputs' bits.
//!
//! Products, loads, floats and whatever grows too large are *opaque*. Their bits are new variables,
//! chosen by the operation and the diagrams of its arguments. So equal arguments give equal results
//! however they were spelled, and nothing else is assumed. That can lose a proof, but not make one.

use rustc_hash::FxHashMap;
use tdcc_ir::{Cond, Op, Table, Type, shift_mask};

use super::bdd::{Bit, Diagrams, ONE, ZERO};
use super::circuits::{Word, as_number, constant, resize};
use super::words::{Form, FormId, Forms, combine};
use crate::auto_select::expression::{is_shift, mask};

const STEPS_PER_OPERATION: u32 = 100_000;
const STEPS_IN_ALL: u32 = 450_000;

/// The most index bits whose table entries are compared one by one.
const MAX_INDEX_BITS: usize = 12;

/// How diagrams are built.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Sums and shifts by a variable are opaque. That is quick, and enough where only their operands
    /// are spelled differently.
    Shallow,
    /// They test the high end of a word first, which keeps sums small.
    HighestFirst,
    /// Shifts by a variable count are small only this way round.
    LowestFirst,
}

/// What an opaque word is the result of.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Opaque {
    Input(usize),
    Apply(Op, usize, Vec<Word>),
    /// One that depends on how its words divide into lanes.
    AcrossLanes(Op, [Type; 2], Vec<Word>),
    Sum(u64, Vec<(Word, u64)>),
    /// One bit of each entry that an index can reach.
    Column(Vec<bool>, Word),
}

pub struct Blaster<'f> {
    forms: &'f Forms,
    method: Method,
    diagrams: Diagrams,
    steps_left: u32,
    words: FxHashMap<FormId, Word>,
    opaque: FxHashMap<Opaque, u32>,
    /// Where the program is defined. Nothing is compared outside it.
    defined: Bit,
}

impl<'f> Blaster<'f> {
    pub fn new(forms: &'f Forms, method: Method) -> Self {
        Blaster {
            forms,
            method,
            diagrams: Diagrams::new(),
            steps_left: STEPS_IN_ALL,
            words: FxHashMap::default(),
            opaque: FxHashMap::default(),
            defined: ONE,
        }
    }

    /// Whether some operation was made opaque only because it grew too large.
    pub fn has_given_up(&self) -> bool {
        self.steps_left <= STEPS_IN_ALL - STEPS_PER_OPERATION
    }

    /// Assumes from here on that this division does not trap.
    pub fn assume_defined(&mut self, division: FormId) {
        let Form::Apply(op, args) = &self.forms.get(division).0 else { return };
        let (dividend, divisor, known) = (self.word(args[0]), self.word(args[1]), self.defined);
        let width = divisor.len();
        let defined = self.attempt(|diagrams| {
            let mut defined = diagrams.any(&divisor);
            if matches!(op, Op::SDiv | Op::SRem) {
                let fits =
                    diagrams.compare(Cond::Ne, &dividend, &constant(1 << (width - 1), width))?;
                let other = diagrams.compare(Cond::Ne, &divisor, &constant(u128::MAX, width))?;
                let either = diagrams.or(fits, other);
                defined = diagrams.and(defined, either);
            }
            Some(diagrams.and(defined, known))
        });
        self.defined = defined.unwrap_or(known);
    }

    pub fn are_equal(&mut self, a: FormId, b: FormId) -> bool {
        let words = [a, b].map(|id| self.word(id));
        let [a, b] = words.map(|word| self.where_defined(&word));
        a == b
    }

    #[cfg(test)]
    pub fn constant_bits(&mut self, id: FormId) -> Option<u128> {
        let bytes = self.word(id).rchunks(8).map(as_number).collect::<Option<Vec<_>>>()?;
        Some(bytes.into_iter().fold(0, |bits, byte| bits << 8 | byte as u128))
    }

    /// The result, unless it takes too many steps.
    fn attempt<T>(&mut self, build: impl FnOnce(&mut Diagrams) -> Option<T>) -> Option<T> {
        let fuel = self.steps_left.min(STEPS_PER_OPERATION);
        self.diagrams.fuel = fuel;
        let result = build(&mut self.diagrams);
        self.steps_left -= fuel - self.diagrams.fuel;
        result.filter(|_| self.diagrams.fuel > 0)
    }

    fn where_defined(&mut self, word: &[Bit]) -> Word {
        let defined = self.defined;
        let masked =
            |it: &mut Diagrams| Some(word.iter().map(|&bit| it.and(bit, defined)).collect());
        self.attempt(masked).unwrap_or_else(|| word.to_vec())
    }

    /// Bits of equal weight are neighbours in the order, which keeps sums and comparisons small.
    fn variables(&mut self, source: Opaque, positions: std::ops::Range<usize>) -> Word {
        let next = self.opaque.len() as u32;
        let serial = *self.opaque.entry(source).or_insert(next);
        let variable = |position: usize| {
            let rank = if self.method == Method::LowestFirst { position } else { 127 - position };
            self.diagrams.variable((rank as u32) << 24 | serial)
        };
        positions.map(variable).collect()
    }

    fn word(&mut self, id: FormId) -> Word {
        if let Some(word) = self.words.get(&id) {
            return word.clone();
        }
        let (form, ty) = self.forms.get(id);
        // A store has no value, so one bit stands for its effect.
        let width = ty.bits().max(1) as usize;
        let word = match form {
            Form::Constant(bits) => constant(*bits, width),
            Form::Input(index, input) => {
                let free = self.variables(Opaque::Input(*index), 0..input.bits.into());
                resize(&free, width, input.is_signed)
            }
            Form::Sum(addend, terms) => {
                let terms = terms.iter().map(|&(id, factor)| (self.word(id), factor)).collect();
                self.sum(*addend, combine(terms, mask(ty.bits()) as u64), width)
            }
            Form::Apply(op, args) => {
                let first_ty = self.forms.get(args[0]).1;
                let args = args.iter().map(|&arg| self.word(arg)).collect();
                self.apply(*op, *ty, first_ty, args)
            }
        };
        self.words.insert(id, word.clone());
        word
    }

    fn sum(&mut self, addend: u64, terms: Vec<(Word, u64)>, width: usize) -> Word {
        let source = Opaque::Sum(addend, terms.clone());
        let build = |diagrams: &mut Diagrams| {
            let start = constant(addend.into(), width);
            Some(terms.iter().fold(start, |sum, (word, by)| diagrams.add_multiple(sum, word, *by)))
        };
        let is_wiring =
            addend == 0 && terms.len() < 2 && terms.iter().all(|it| it.1.is_power_of_two());
        let is_opaque =
            self.method == Method::Shallow && !is_wiring || self.opaque.contains_key(&source);
        let built = if is_opaque { None } else { self.attempt(build) };
        built.unwrap_or_else(|| self.variables(source, 0..width))
    }

    fn apply(&mut self, op: Op, ty: Type, first_ty: Type, args: Vec<Word>) -> Word {
        let (width, lane_width) = (ty.bits().max(1) as usize, first_ty.lane().bits() as usize);
        let lanes = |word: &Word| word.chunks(lane_width).map(<[Bit]>::to_vec).collect::<Vec<_>>();
        let index = args.last().and_then(|word| as_number(word));
        match (op, index) {
            (Op::Bitcast | Op::BuildVector, _) => args.concat(),
            (Op::Splat, _) => args[0].repeat(ty.lanes() as usize),
            (Op::ExtractElt, Some(index)) => {
                lanes(&args[0]).swap_remove(index % first_ty.lanes() as usize)
            }
            (Op::InsertElt, Some(index)) => {
                let mut lanes = lanes(&args[0]);
                lanes[index % ty.lanes() as usize] = args[1].clone();
                lanes.concat()
            }
            (Op::Shuffle, _)
                if let Some(picks) =
                    args[2].chunks(8).map(as_number).collect::<Option<Vec<_>>>() =>
            {
                let both = lanes(&args[..2].concat());
                picks.iter().flat_map(|pick| both[pick % both.len()].clone()).collect()
            }
            (Op::Lookup(table), _) => self.lookup(table, &args[0], width),
            _ if ty.is_int()
                && let Some(step) = op.reduced_by() =>
            {
                self.scalar(step, ty, 0, lanes(&args[0]))
            }
            (Op::Load | Op::Store | Op::Select, _) => self.scalar(op, ty, 0, args),
            _ if ty.is_vector() && op.is_lanewise() => self.lanewise(op, ty, args),
            _ if ty.is_vector() || first_ty.is_vector() => {
                self.variables(Opaque::AcrossLanes(op, [ty, first_ty], args), 0..width)
            }
            _ => self.scalar(op, ty, shift_mask(ty).count_ones() as usize, args),
        }
    }

    fn lanewise(&mut self, op: Op, ty: Type, args: Vec<Word>) -> Word {
        let (count, lane_width) = (ty.lanes() as usize, ty.lane().bits() as usize);
        let lane = |index: usize| {
            let part = |word: &Word| {
                let is_scalar = is_shift(op) && word.len() == lane_width;
                let size = word.len() / count;
                if is_scalar { word.clone() } else { word[index * size..][..size].to_vec() }
            };
            let args = args.iter().map(part).collect();
            let result = self.scalar(op, ty.lane(), lane_width.ilog2() as usize, args);
            if let Op::Compare(_) = op { vec![result[0]; lane_width] } else { result }
        };
        (0..count).flat_map(lane).collect()
    }

    fn scalar(&mut self, mut op: Op, ty: Type, count_bits: usize, mut args: Vec<Word>) -> Word {
        let width = ty.bits().max(1) as usize;
        match op {
            Op::Shl | Op::Srl | Op::Sra => args[1].truncate(count_bits),
            Op::Mul => return self.product(args, width),
            Op::MulHiU | Op::MulHiS => {
                let wide = args.iter().map(|word| resize(word, 2 * width, op == Op::MulHiS));
                return self.product(wide.collect(), 2 * width).split_off(width);
            }
            // A float comparison is one opaque bit, shared with its mirror and its opposite.
            Op::Compare(cond) if cond.is_float() => {
                let cond = if args[0] > args[1] { cond.swapped() } else { cond };
                args.sort_unstable();
                op = Op::Compare(cond.min(cond.inverse()));
                let bit = self.variables(Opaque::Apply(op, 1, args), 0..1)[0];
                let holds = if op == Op::Compare(cond) { bit } else { !bit };
                return resize(&[holds], width, false);
            }
            _ => {}
        }
        let mut key: Vec<Word> = args.iter().map(|word| self.where_defined(word)).collect();
        if op.is_commutative() {
            key.sort_unstable();
        }
        let source = Opaque::Apply(op, width, key);
        let build = |diagrams: &mut Diagrams| match op.is_associative() {
            true => args[1..].iter().try_fold(args[0].clone(), |left, right| {
                diagrams.circuit(op, width, &[&left, right])
            }),
            false => {
                let args: Vec<&[Bit]> = args.iter().map(Vec::as_slice).collect();
                diagrams.circuit(op, width, &args)
            }
        };
        let is_variable_shift = is_shift(op) && as_number(&args[args.len() - 1]).is_none();
        let is_opaque = self.method == Method::Shallow && is_variable_shift
            || self.opaque.contains_key(&source);
        let built = if is_opaque { None } else { self.attempt(build) };
        built.unwrap_or_else(|| self.variables(source, 0..width))
    }

    /// The low bits of a product depend only on the factors' low bits, so they are the same
    /// variables at every width. Above the most that the product can need, it is extended.
    fn product(&mut self, mut factors: Vec<Word>, width: usize) -> Word {
        if let [a, b] = &factors[..]
            && width <= 64
            && let Some((word, by)) =
                [(a, b), (b, a)].iter().find_map(|it| Some((it.0, as_number(it.1)?)))
        {
            return self.sum(
                0,
                combine(vec![(word.clone(), by as u64)], mask(width as u32) as u64),
                width,
            );
        }
        let needed = |is_signed: bool| -> usize {
            let significant = |word: &Word| {
                let fill = if is_signed { word[width - 1] } else { ZERO };
                word.iter().rposition(|&bit| bit != fill).map_or(0, |top| top + 1)
                    + usize::from(is_signed)
            };
            factors.iter().map(significant).sum()
        };
        let is_signed = needed(true) < needed(false);
        let needed = needed(is_signed).clamp(1, width);
        let mut product = Word::new();
        while product.len() < needed {
            let end = (2 * product.len()).max(8);
            factors.sort_unstable_by(|a, b| a[..end].cmp(&b[..end]));
            let low = factors.iter().map(|word| word[..end].to_vec()).collect();
            product.extend(self.variables(Opaque::Apply(Op::Mul, end, low), product.len()..end));
        }
        resize(&product[..needed], width, is_signed)
    }

    /// Two tables are alike if the entries that their indexes can reach are.
    fn lookup(&mut self, table: Table, index: &[Bit], width: usize) -> Word {
        let entries = table.entries();
        let mut index = index.to_vec();
        if entries.len().is_power_of_two() {
            index.truncate(entries.len().ilog2() as usize);
        }
        let free: Vec<usize> = (0..index.len()).filter(|&at| index[at] > ONE).collect();
        if free.len() > MAX_INDEX_BITS {
            index.truncate(index.iter().rposition(|&bit| bit != ZERO).map_or(0, |top| top + 1));
            return self.variables(Opaque::Apply(Op::Lookup(table), width, vec![index]), 0..width);
        }
        let fixed: usize = (0..index.len()).map(|at| usize::from(index[at] == ONE) << at).sum();
        let entry = |choice: usize| {
            let spread = free.iter().enumerate().map(|(nth, at)| (choice >> nth & 1) << at);
            entries[(fixed + spread.sum::<usize>()) % entries.len()]
        };
        let reached: Vec<i64> = (0..1 << free.len()).map(entry).collect();
        let bit = |position: usize| {
            let column: Vec<bool> =
                reached.iter().map(|entry| entry >> position & 1 == 1).collect();
            if column.iter().all(|&it| it == column[0]) {
                return Bit::from(column[0]);
            }
            let source = Opaque::Column(column, free.iter().map(|&at| index[at]).collect());
            self.variables(source, position..position + 1)[0]
        };
        (0..width).map(bit).collect()
    }
}
