//! What is known on entering a loop, and the code that computes more of it in the preheader.

use rustc_hash::FxHashMap;

use super::count::Count;
use super::evolution::Evolution;
use super::linear::{Atom, Claims, Linear, Terms};
use super::shape::{Nest, Shape};
use crate::optimize::analysis::{Interval, Intervals, Operand};
use crate::optimize::edit::Values;
use tdcc_ir::{Cond, Function, Op, Type, Value, evaluate};

/// What to make of a load from a fixed address, which hoisting has left in the loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Memory {
    Changing,
    /// It gives the same in every round. Whoever relies on that must test that no store reaches it.
    AssumedFixed,
}

/// What is known about one loop. It appends to the preheader what it needs to speak of, and much of
/// that is never used.
pub struct Rounds<'a> {
    pub function: &'a mut Function,
    pub nest: &'a Nest,
    pub shape: &'a Shape,
    pub intervals: &'a mut Intervals,
    /// How often the loop goes back at most. That is exact if it is simple.
    pub count: Option<Count>,
    pub memory: Memory,
    /// Some load has been taken as fixed.
    pub has_assumed: bool,
    /// Sums that the guards have shown not to be negative.
    facts: Vec<Linear>,
    pub(super) evolutions: FxHashMap<Value, Option<Evolution>>,
    emitted: FxHashMap<(Op, Type, Values), Value>,
    /// For each sum that was extended, the first constant that came with it, and that extension.
    pub(super) anchors: FxHashMap<(Terms, Type, bool), (i64, Linear)>,
    old_length: usize,
}

impl<'a> Rounds<'a> {
    pub fn new(
        function: &'a mut Function,
        nest: &'a Nest,
        shape: &'a Shape,
        intervals: &'a mut Intervals,
        memory: Memory,
    ) -> Self {
        let mut this = Rounds {
            old_length: function.blocks[shape.preheader].body.len(),
            function,
            nest,
            shape,
            intervals,
            count: None,
            memory,
            has_assumed: false,
            facts: Vec::new(),
            evolutions: FxHashMap::default(),
            emitted: FxHashMap::default(),
            anchors: FxHashMap::default(),
        };
        this.facts =
            shape.guards.iter().filter_map(|it| this.fact(it.cond, it.left, it.right)).collect();
        this.count = shape.tests.iter().rev().find_map(|&test| this.count_by(test));
        // Without the count, no extension could be followed.
        this.evolutions.retain(|_, found| found.is_some());
        if !shape.is_innermost {
            this.learn_bounds_of_counters();
        }
        this
    }

    /// Takes back what the analysis appended, if no code has come to use it.
    pub fn discard(self) {
        self.function.blocks[self.shape.preheader].body.truncate(self.old_length);
    }

    pub fn is_inside(&self, value: Value) -> bool {
        self.nest.is_inside(self.shape, value)
    }

    /// An operation at the end of the preheader.
    pub fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let function = &mut *self.function;
        let constants: Option<Vec<_>> =
            args.iter().map(|&arg| Some((function.ty(arg), function.as_const(arg)?))).collect();
        if let Some(bits) = constants.and_then(|constants| evaluate(op, ty, &constants)) {
            return self.constant(ty, bits);
        }
        *self.emitted.entry((op, ty, args.into())).or_insert_with(|| {
            let line = function.blocks[self.shape.preheader].end.line;
            let value = function.add_node(op, ty, args, line);
            if !op.is_constant() {
                function.blocks[self.shape.preheader].body.push(value);
            }
            value
        })
    }

    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        let key = (Op::Const(ty.signed(bits)), ty, Values::new());
        *self.emitted.entry(key).or_insert_with(|| self.function.constant(ty, bits))
    }

    pub fn emit_const(&mut self, op: Op, left: Value, right: i64) -> Value {
        let ty = self.function.ty(left);
        let right = self.constant(ty, right);
        self.emit(op, if matches!(op, Op::Compare(_)) { Type::I8 } else { ty }, &[left, right])
    }

    /// Computes `sum` in the preheader.
    pub fn value_of(&mut self, sum: &Linear, ty: Type) -> Value {
        let mut terms = sum.terms.clone();
        terms.sort_by_key(|term| term.1 < 0);
        let mut total = None;
        for (atom, factor) in terms {
            let mut term = match self.function.ty(atom.value) {
                own if own == ty => atom.value,
                own if own > ty => self.emit(Op::Trunc, ty, &[atom.value]),
                _ => self.emit(if atom.is_signed { Op::Sext } else { Op::Zext }, ty, &[atom.value]),
            };
            let (op, factor) = match total {
                Some(_) if factor < 0 => (Op::Sub, factor.wrapping_neg()),
                _ => (Op::Add, factor),
            };
            term = match factor {
                1 => term,
                2.. if factor.count_ones() == 1 => {
                    self.emit_const(Op::Shl, term, factor.ilog2().into())
                }
                _ => self.emit_const(Op::Mul, term, factor),
            };
            total = Some(total.map_or(term, |total| self.emit(op, ty, &[total, term])));
        }
        match total {
            None => self.constant(ty, sum.constant),
            Some(total) if sum.constant == 0 => total,
            Some(total) => self.emit_const(Op::Add, total, sum.constant),
        }
    }

    /// Computes whether all of `claims` hold.
    pub fn test_of(&mut self, claims: &Claims) -> Value {
        let mut tests = claims.tests.clone();
        // One sign bit tells of all the sums.
        let sums: Values =
            claims.nonnegative.iter().map(|sum| self.value_of(sum, Type::I64)).collect();
        let signs = sums.into_iter().reduce(|a, b| self.emit(Op::Or, Type::I64, &[a, b]));
        tests.extend(signs.map(|signs| self.emit_const(Op::Compare(Cond::Ge), signs, 0)));
        let all = tests.into_iter().reduce(|a, b| self.emit(Op::And, Type::I8, &[a, b]));
        all.unwrap_or_else(|| self.constant(Type::I8, 1))
    }

    pub fn interval(&mut self, sum: &Linear) -> Interval {
        sum.interval(self.function, self.intervals)
    }

    /// A value from outside the loop, as a sum.
    pub fn invariant(&mut self, value: Value) -> Linear {
        let ty = self.function.ty(value);
        match (self.function.op(value), self.function.args(value)) {
            (Op::Const(bits), _) => bits.into(),
            (Op::Global(symbol, offset), _) => {
                Linear::from(self.emit(Op::Global(symbol, 0), ty, &[])).offset(offset.into())
            }
            (Op::Slot(slot, offset), _) => {
                Linear::from(self.emit(Op::Slot(slot, 0), ty, &[])).offset(offset.into())
            }
            (Op::Add, &[base, offset])
                if ty == Type::I64
                    && let Some(offset) = self.function.as_const(offset) =>
            {
                Linear::from(base).offset(offset)
            }
            (op @ (Op::Sext | Op::Zext), &[narrow]) => self.atom(narrow, op == Op::Sext).into(),
            _ => value.into(),
        }
    }

    /// The extension of `value`, spelt in one way where two mean the same.
    fn atom(&mut self, value: Value, is_signed: bool) -> Atom {
        match (self.function.op(value), self.function.args(value)) {
            (Op::Zext, &[narrow]) => self.atom(narrow, false),
            (Op::Sext, &[narrow]) if is_signed => self.atom(narrow, true),
            _ => Atom {
                value,
                is_signed: is_signed && self.intervals.of(self.function, value).low < 0,
            },
        }
    }

    /// What `sum`, a `ty`, is as a whole number. For 64 bits that is known only if it is small.
    pub fn exact(&mut self, sum: &Linear, ty: Type, is_signed: bool) -> Option<Linear> {
        const SMALL: i128 = 1 << 40;
        if let Some(bits) = sum.as_const().filter(|_| ty < Type::I64) {
            return Some(if is_signed { ty.signed(bits) } else { ty.unsigned(bits) as i64 }.into());
        }
        let whole = self.interval(sum);
        if whole.fits(ty, is_signed) && -SMALL < whole.low && whole.high < SMALL {
            let spell = |this: &mut Self, (atom, factor): (Atom, i64)| {
                (this.atom(atom.value, atom.is_signed), factor)
            };
            let terms: Terms = sum.terms.iter().map(|&term| spell(self, term)).collect();
            let add = |total: Linear, (atom, factor): (Atom, i64)| total.plus(&atom.into(), factor);
            return Some(terms.into_iter().fold(sum.constant.into(), add));
        }
        (ty < Type::I64).then(|| {
            let value = self.value_of(sum, ty);
            self.atom(value, is_signed).into()
        })
    }

    fn fact(&mut self, cond: Cond, left: Value, right: Operand) -> Option<Linear> {
        use Cond::*;
        let ty = Some(self.function.ty(left)).filter(|ty| ty.is_int())?;
        let (is_signed, sign, gap) = match cond {
            Lt | ULt | Le | ULe => (matches!(cond, Lt | Le), -1, matches!(cond, Lt | ULt)),
            Gt | UGt | Ge | UGe => (matches!(cond, Gt | Ge), 1, matches!(cond, Gt | UGt)),
            Ne if right == Operand::Const(0) => (false, 1, true),
            _ => return None,
        };
        let (left, right) = (self.invariant(left), self.operand(right));
        let difference =
            self.exact(&left, ty, is_signed)?.plus(&self.exact(&right, ty, is_signed)?, -1);
        Some(difference.times(sign).offset(-i64::from(gap)))
    }

    pub fn operand(&mut self, operand: Operand) -> Linear {
        match operand {
            Operand::Const(bits) => bits.into(),
            Operand::Value(value) => self.invariant(value),
        }
    }

    /// Proves that `sum` is not negative, or adds that to `claims`. Fails if it cannot hold.
    pub fn claim_nonnegative(&mut self, sum: &Linear, claims: &mut Claims) -> Option<()> {
        let whole = self.interval(sum);
        let follows =
            |fact: &Linear| sum.plus(fact, -1).interval(self.function, self.intervals).low >= 0;
        if whole.low < 0 && !self.facts.iter().any(follows) {
            (whole.high >= 0 && whole.fits(Type::I64, true))
                .then(|| claims.add_nonnegative(sum))?;
        }
        Some(())
    }
}
