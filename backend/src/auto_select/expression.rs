//! A small dataflow graph with one root: a piece of a program, or a piece of a meaning.

use smallvec::SmallVec;
use tdcc_ir::{Effects, Function, Op, Type, Value, evaluate, evaluate_bits};

use super::samples;

/// The place of a [`Term`] in its [`Expression`].
pub type TermId = u16;

/// An operation on earlier terms.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    /// An input is an [`Op::Param`].
    pub op: Op,
    /// The type of its value.
    pub ty: Type,
    /// Its arguments.
    pub args: SmallVec<[TermId; 3]>,
}

/// What is known of an input: its value is the extension of its low `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// Its type.
    pub ty: Type,
    /// How many low bits are free.
    pub bits: u8,
    /// The others repeat the highest free one. Otherwise they are zero.
    pub is_signed: bool,
}

impl Input {
    /// One that may have any value.
    pub fn any(ty: Type) -> Input {
        Input { ty, bits: ty.bits() as u8, is_signed: false }
    }

    /// What the operation that computes `value` says about it.
    pub fn of(function: &Function, value: Value) -> Input {
        let (ty, args) = (function.ty(value), function.args(value));
        let constant = args.get(1).and_then(|&arg| function.as_const(arg));
        let below_width = 0..i64::from(ty.bits());
        let (bits, is_signed) = match (function.op(value), constant) {
            _ if !ty.is_int() => return Input::any(ty),
            (op @ (Op::Zext | Op::Sext), _) => (function.ty(args[0]).bits(), op == Op::Sext),
            (Op::And, Some(mask @ 1..)) => (mask.ilog2() + 1, false),
            (op @ (Op::Srl | Op::Sra), Some(count)) if below_width.contains(&count) => {
                (ty.bits() - count as u32, op == Op::Sra)
            }
            (Op::Compare(_), _) => (1, false),
            _ => return Input::any(ty),
        };
        Input { ty, bits: bits as u8, is_signed }
    }

    /// The value whose free bits are those of `raw`.
    pub fn fit(self, raw: u128) -> u128 {
        self.ty.truncate(extend(raw, self.bits.into(), self.is_signed))
    }
}

/// Whether the last argument of `op` is a number of bits.
pub fn is_shift(op: Op) -> bool {
    matches!(op, Op::Shl | Op::Srl | Op::Sra | Op::Rotl | Op::Rotr | Op::Fshl | Op::Fshr)
}

/// So many ones.
pub fn mask(bits: u32) -> u128 {
    u128::MAX.checked_shr(u128::BITS - bits).unwrap_or(0)
}

/// The low `bits` of `raw`, extended to the full width.
pub fn extend(raw: u128, bits: u32, is_signed: bool) -> u128 {
    let spare = u128::BITS - bits;
    if is_signed { ((raw << spare) as i128 >> spare) as u128 } else { raw << spare >> spare }
}

/// The first terms stand for the inputs, and the last is the root. All loads see the same memory.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expression {
    /// What it computes from.
    pub inputs: SmallVec<[Input; 4]>,
    /// Each stands after its arguments.
    pub terms: Vec<Term>,
}

impl Expression {
    /// One that has only its inputs so far.
    pub fn new(inputs: impl IntoIterator<Item = Input>) -> Expression {
        let inputs: SmallVec<[Input; 4]> = inputs.into_iter().collect();
        let param = |input: &Input| Term { op: Op::Param, ty: input.ty, args: SmallVec::new() };
        Expression { terms: inputs.iter().map(param).collect(), inputs }
    }

    /// Adds a term, which becomes the root.
    pub fn push(&mut self, op: Op, ty: Type, args: &[TermId]) -> TermId {
        self.terms.push(Term { op, ty, args: SmallVec::from_slice(args) });
        self.terms.len() as TermId - 1
    }

    /// Adds a constant, from the low bits of `bits`.
    pub fn push_constant(&mut self, ty: Type, bits: u128) -> TermId {
        self.push(Op::constant(ty, bits), ty, &[])
    }

    /// The last term.
    pub fn root(&self) -> &Term {
        &self.terms[self.terms.len() - 1]
    }

    /// The bits that [`evaluate`](Self::evaluate) can set.
    pub fn result_mask(&self) -> u128 {
        if self.root().ty == Type::Void { u128::MAX } else { mask(self.root().ty.bits()) }
    }

    /// One term.
    pub fn term(&self, id: TermId) -> &Term {
        &self.terms[usize::from(id)]
    }

    /// The terms that are neither inputs nor constants.
    pub fn operations(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.args.is_empty())
    }

    /// The root's bits, or None where a division traps. Memory holds a fixed scramble of each
    /// address, and a store gives a scramble of what it writes where. `values` is scratch space.
    pub fn evaluate(&self, inputs: &[u128], values: &mut Vec<u128>) -> Option<u128> {
        values.clear();
        values.extend_from_slice(inputs);
        for term in &self.terms[inputs.len()..] {
            let arg = |index: usize| values[usize::from(term.args[index])];
            let bits = match term.op {
                Op::Load => samples::in_memory(term.ty, arg(0) as u64),
                Op::Store => arg(0) ^ samples::in_memory(Type::V2I64, arg(1) as u64),
                _ if let Some(bits) = term.bits() => bits,
                // Nearly all the search's time is spent here.
                op if term.ty.is_int()
                    && term.args.len() <= 3
                    && self.term(term.args[0]).ty.is_int() =>
                {
                    let mut args = [(term.ty, 0); 3];
                    for (index, &id) in term.args.iter().enumerate() {
                        args[index] =
                            (self.term(id).ty, self.term(id).ty.signed(arg(index) as i64));
                    }
                    term.ty.unsigned(evaluate(op, term.ty, &args[..term.args.len()])?).into()
                }
                op => {
                    let typed = |&id: &TermId| (self.term(id).ty, values[usize::from(id)]);
                    let args: SmallVec<[_; 3]> = term.args.iter().map(typed).collect();
                    evaluate_bits(op, term.ty, &args)?
                }
            };
            values.push(bits);
        }
        values.last().copied()
    }

    /// Equal for two expressions with the same accesses, divisions and float operations. Others
    /// cannot stand for each other, whatever they compute.
    pub fn footprint(&self) -> u64 {
        let observable = self.terms.iter().filter(|term| term.is_observable());
        let hash = |term: &Term| {
            let ty = if term.op == Op::Store { self.term(term.args[0]).ty } else { term.ty };
            // A comparison has many spellings.
            let op = if let Op::Compare(_) = term.op { Op::Param } else { term.op };
            std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (op, ty.bits()))
        };
        observable.map(hash).fold(0, u64::wrapping_add)
    }
}

impl Term {
    /// The bits of a constant.
    pub fn bits(&self) -> Option<u128> {
        match self.op {
            Op::Const(bits) => Some(self.ty.unsigned(bits).into()),
            Op::Vector(&bits) => Some(bits),
            _ => None,
        }
    }

    /// Whether running it can show in other ways than through its value.
    pub fn is_observable(&self) -> bool {
        self.op.effects() != Effects::PURE
    }
}
