//! Sums of multiples of values that a loop does not change, and claims about them.

use smallvec::{SmallVec, smallvec};

use crate::optimize::analysis::{Interval, Intervals};
use tdcc_ir::{Function, Type, Value};

/// A value, resized to the type of the sum that it stands in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Atom {
    pub value: Value,
    /// How it is extended, if it is narrower.
    pub is_signed: bool,
}

pub type Terms = SmallVec<[(Atom, i64); 2]>;

/// Like all arithmetic here it wraps, at the width of the value that it stands for.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// Sorted, and with no factor of 0.
    pub terms: Terms,
    pub constant: i64,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Linear {
        Linear { terms: Terms::new(), constant }
    }
}

impl From<Value> for Linear {
    fn from(value: Value) -> Linear {
        Atom { value, is_signed: true }.into()
    }
}

impl From<Atom> for Linear {
    fn from(atom: Atom) -> Linear {
        Linear { terms: smallvec![(atom, 1)], constant: 0 }
    }
}

impl Linear {
    pub fn as_const(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The atom, if it is one and a constant.
    pub fn as_atom(&self) -> Option<Atom> {
        if let [(atom, 1)] = self.terms[..] { Some(atom) } else { None }
    }

    pub fn without_constant(&self) -> Linear {
        Linear { terms: self.terms.clone(), constant: 0 }
    }

    /// `self + other * factor`.
    pub fn plus(&self, other: &Linear, factor: i64) -> Linear {
        let mut terms = self.terms.clone();
        for &(atom, own) in &other.terms {
            let added = own.wrapping_mul(factor);
            match terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(at) => terms[at].1 = terms[at].1.wrapping_add(added),
                Err(at) => terms.insert(at, (atom, added)),
            }
        }
        terms.retain(|term| term.1 != 0);
        Linear { terms, constant: self.constant.wrapping_add(other.constant.wrapping_mul(factor)) }
    }

    pub fn offset(&self, by: i64) -> Linear {
        self.plus(&by.into(), 1)
    }

    pub fn times(&self, factor: i64) -> Linear {
        Linear::default().plus(self, factor)
    }

    /// The same modulo the width of `ty`, with each number as small as it can be.
    pub fn wrapped(mut self, ty: Type) -> Linear {
        self.terms.retain(|term| {
            term.1 = ty.signed(term.1);
            term.1 != 0
        });
        Linear { constant: ty.signed(self.constant), ..self }
    }

    /// Its bounds as a sum of whole numbers, where nothing wraps.
    pub fn interval(&self, function: &Function, intervals: &mut Intervals) -> Interval {
        self.terms.iter().fold(Interval::point(self.constant), |sum, &(atom, factor)| {
            let signed = intervals.of(function, atom.value);
            let own =
                if atom.is_signed { signed } else { signed.unsigned(function.ty(atom.value)) };
            sum.plus(own.times(Interval::point(factor)))
        })
    }
}

/// What must hold when a loop is entered, and could not be proved.
#[derive(Clone, Default)]
pub struct Claims {
    /// Sums of 64 bits that cannot wrap, and must not be negative.
    pub nonnegative: SmallVec<[Linear; 1]>,
    /// Comparisons that must give 1.
    pub tests: SmallVec<[Value; 2]>,
}

impl Claims {
    pub fn len(&self) -> usize {
        self.nonnegative.len() + self.tests.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Of two sums that differ by a constant, only the smaller needs a test.
    pub fn add_nonnegative(&mut self, sum: &Linear) {
        match self.nonnegative.iter_mut().find(|known| known.terms == sum.terms) {
            Some(known) => known.constant = known.constant.min(sum.constant),
            None => self.nonnegative.push(sum.clone()),
        }
    }

    pub fn add_test(&mut self, test: Value) {
        if !self.tests.contains(&test) {
            self.tests.push(test);
        }
    }

    pub fn add_all(&mut self, other: &Claims) {
        other.nonnegative.iter().for_each(|sum| self.add_nonnegative(sum));
        other.tests.iter().for_each(|&test| self.add_test(test));
    }
}
