//! A normal form for whole words. It makes the order and the grouping of operands, and the many
//! ways to write a linear sum, disappear. Equal forms have one number.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{Op, Type, evaluate_bits, shift_mask};

use crate::auto_select::expression::{Expression, Input, mask};

pub type FormId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Input(usize, Input),
    Constant(u128),
    /// A constant plus multiples of forms that are no sums, sorted.
    Sum(u64, Vec<(FormId, u64)>),
    /// An associative operation may have any number of arguments.
    Apply(Op, SmallVec<[FormId; 3]>),
}

/// Past this, a chain is not flattened: one that reuses its own results would grow exponentially.
const MAX_OPERANDS: usize = 32;

#[derive(Default)]
pub struct Forms {
    forms: Vec<(Form, Type)>,
    ids: FxHashMap<(Form, Type), FormId>,
}

impl Forms {
    pub fn get(&self, id: FormId) -> &(Form, Type) {
        &self.forms[id]
    }

    pub fn intern(&mut self, form: Form, ty: Type) -> FormId {
        *self.ids.entry((form, ty)).or_insert_with_key(|key| {
            self.forms.push(key.clone());
            self.forms.len() - 1
        })
    }

    /// The form of each term.
    pub fn add(&mut self, expression: &Expression, inputs: &[FormId]) -> Vec<FormId> {
        let mut ids = inputs.to_vec();
        for term in &expression.terms[inputs.len()..] {
            let args: SmallVec<[_; 3]> = term.args.iter().map(|&it| ids[usize::from(it)]).collect();
            ids.push(match term.bits() {
                Some(bits) => self.intern(Form::Constant(bits), term.ty),
                None => self.apply(term.op, term.ty, args),
            });
        }
        ids
    }

    /// The same bits as a type of another width or kind.
    pub fn convert(&mut self, id: FormId, ty: Type, is_signed: bool) -> FormId {
        let op = Op::conversion(self.forms[id].1, ty, is_signed);
        op.map_or(id, |op| self.apply(op, ty, [id].as_slice().into()))
    }

    fn constant(&self, id: FormId) -> Option<u128> {
        if let Form::Constant(bits) = self.forms[id].0 { Some(bits) } else { None }
    }

    fn apply(&mut self, op: Op, ty: Type, mut args: SmallVec<[FormId; 3]>) -> FormId {
        let known = args.iter().map(|&arg| Some((self.forms[arg].1, self.constant(arg)?)));
        if let Some(known) = known.collect::<Option<SmallVec<[_; 3]>>>()
            && let Some(bits) = evaluate_bits(op, ty, &known)
        {
            return self.intern(Form::Constant(bits), ty);
        }
        // A vector operand has one type, so a meaning has casts that the program does not.
        if op == Op::Bitcast
            && let Form::Apply(Op::Bitcast, inner) = &self.forms[args[0]].0
        {
            return self.convert(inner[0], ty, false);
        }
        if op.is_commutative() && args.len() == 2 && self.constant(args[0]).is_some() {
            args.swap(0, 1);
        }
        let number = args.get(1).and_then(|&arg| self.constant(arg)).map(|bits| bits as u64);
        match (op, number) {
            _ if !ty.is_int() => {}
            (Op::Add, _) => return self.sum(ty, &[(args[0], 1), (args[1], 1)]),
            (Op::Sub, _) => return self.sum(ty, &[(args[0], 1), (args[1], u64::MAX)]),
            (Op::Mul, Some(factor)) => return self.sum(ty, &[(args[0], factor)]),
            (Op::Shl, Some(count)) => {
                return self.sum(ty, &[(args[0], 1 << (count & shift_mask(ty) as u64))]);
            }
            _ => {}
        }
        if op.is_associative() && !ty.lane().is_float() {
            let operands = args.iter().flat_map(|&arg| match &self.forms[arg].0 {
                Form::Apply(inner, args) if *inner == op && args.len() < MAX_OPERANDS => {
                    args.clone()
                }
                _ => [arg].as_slice().into(),
            });
            args = operands.collect();
        }
        let mut op = op;
        match op {
            _ if op.is_commutative() => args.sort_unstable(),
            Op::Compare(cond) if args[0] > args[1] => {
                op = Op::Compare(cond.swapped());
                args.swap(0, 1);
            }
            _ => {}
        }
        self.intern(Form::Apply(op, args), ty)
    }

    fn sum(&mut self, ty: Type, parts: &[(FormId, u64)]) -> FormId {
        let (mut constant, mut terms) = (0u64, Vec::new());
        for &(id, factor) in parts {
            let scaled = |&(id, inner): &(FormId, u64)| (id, inner.wrapping_mul(factor));
            let addend = match &self.forms[id].0 {
                Form::Constant(bits) => *bits as u64,
                Form::Sum(addend, inner) => {
                    terms.extend(inner.iter().map(scaled));
                    *addend
                }
                _ => {
                    terms.push((id, factor));
                    0
                }
            };
            constant = constant.wrapping_add(addend.wrapping_mul(factor));
        }
        let ones = mask(ty.bits()) as u64;
        let (constant, terms) = (constant & ones, combine(terms, ones));
        match (constant, &terms[..]) {
            (_, []) => self.intern(Form::Constant(constant.into()), ty),
            (0, &[(id, 1)]) => id,
            _ => self.intern(Form::Sum(constant, terms), ty),
        }
    }
}

/// Sorts the terms of a sum, and adds up the factors of equal ones under the mask `ones`.
pub fn combine<T: Ord>(mut terms: Vec<(T, u64)>, ones: u64) -> Vec<(T, u64)> {
    terms.sort_unstable();
    terms.dedup_by(|later, first| {
        let is_same = later.0 == first.0;
        first.1 = first.1.wrapping_add(if is_same { later.1 } else { 0 });
        is_same
    });
    terms.retain_mut(|(_, factor)| {
        *factor &= ones;
        *factor != 0
    });
    terms
}
