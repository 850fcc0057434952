//! Writes a meaning as IR. This is the one place that defines each node's edge cases: expansions,
//! stubs, the constant folder, AutoSelect and the C header all start from what it builds.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdcc_tables::{Custom, Term, TermKind};

use super::packed::{self, Packed, lane_offsets, splat, whole};
use crate::Machine;
use tdcc_ir::{
    self as ir, Block, Builder, Cond, Function, Op, Signature, Symbol, Type, Value, shift_mask,
};

/// What the IR is for.
#[derive(Clone, Copy)]
pub enum Purpose<'m> {
    /// To run on this machine, with its vector instructions where they fit.
    Running(&'m Machine),
    /// To be evaluated or printed: scalars only.
    Reading,
    /// To be compared with C: scalars only, and no checks for the divisions that C leaves undefined.
    Matching(Wording),
}

/// How to write the operations that C has no operator for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    /// As they are, since builtins and LLVM IR have them.
    Own,
    /// As C programs do, with this comparison where either of two would do.
    PlainC(Cond),
}

/// A function from the instruction's inputs to its result.
pub fn function(custom: &Custom, purpose: Purpose) -> Function {
    let signature = Signature::new(&custom.types[1..], &custom.types[..1]);
    let mut builder = Builder::new(Function::new(Symbol::from_u32(0), signature));
    let inputs = builder.function.blocks[Block::ENTRY].params.clone();
    let result = build(&mut builder, custom, &inputs, purpose);
    builder.ret(&[result]);
    builder.function
}

/// The values of a meaning's [`function`] that follow from those that are given.
pub fn evaluate(
    function: &Function,
    given: impl IntoIterator<Item = (Value, i64)>,
) -> SecondaryMap<Value, Option<i64>> {
    let mut values = SecondaryMap::new();
    function.nodes.keys().for_each(|value| values[value] = function.as_const(value));
    given
        .into_iter()
        .for_each(|(value, bits)| values[value] = Some(function.ty(value).signed(bits)));
    for &value in &function.blocks[Block::ENTRY].body {
        let args = function.args(value).iter().map(|&arg| Some((function.ty(arg), values[arg]?)));
        let args: Option<SmallVec<[_; 3]>> = args.collect();
        values[value] =
            args.and_then(|args| ir::evaluate(function.op(value), function.ty(value), &args));
    }
    values
}

/// Appends the operations that compute the instruction from `inputs`, and gives the result.
pub fn build(builder: &mut Builder, custom: &Custom, inputs: &[Value], purpose: Purpose) -> Value {
    let terms = custom.meaning.0;
    let mut lowering = Lowering { builder, purpose, terms, forms: Vec::with_capacity(terms.len()) };
    for term in terms {
        let forms = match term.kind {
            TermKind::FromInput(index) => Forms::bits(inputs[usize::from(index)]),
            TermKind::Literal(number) => lowering.literal(term.ty, number),
            TermKind::Applied(name, args) => {
                let op = Op::from_name(name).expect("tdgen allows only the IR's operations");
                let args: SmallVec<[usize; 3]> = args.iter().map(|&arg| arg as usize).collect();
                lowering.apply(op, term.ty, &args)
            }
        };
        lowering.forms.push(forms);
    }
    lowering.bits(terms.len() - 1)
}

/// The shapes in which a term's value exists so far. Each is made from another when first needed.
#[derive(Clone, Default)]
struct Forms {
    /// As one integer. A scalar always has this.
    bits: Option<Value>,
    vector: Option<Value>,
    lanes: Option<Vec<Value>>,
}

impl Forms {
    fn bits(value: Value) -> Forms {
        Forms { bits: Some(value), ..Forms::default() }
    }
}

struct Lowering<'a> {
    builder: &'a mut Builder,
    purpose: Purpose<'a>,
    terms: &'static [Term],
    forms: Vec<Forms>,
}

fn is_shift(op: Op) -> bool {
    matches!(op, Op::Shl | Op::Srl | Op::Sra | Op::Rotl | Op::Rotr)
}

impl Lowering<'_> {
    fn literal(&mut self, ty: Type, number: i64) -> Forms {
        let lane = self.builder.constant(ty.lane(), number);
        let lanes = Some(lane_offsets(ty).map(|_| lane).collect());
        Forms { lanes, ..Forms::bits(self.builder.constant(whole(ty), splat(ty, number))) }
    }

    fn bits(&mut self, term: usize) -> Value {
        let (ty, builder) = (self.terms[term].ty, &mut *self.builder);
        let Forms { bits, vector, lanes } = &mut self.forms[term];
        *bits.get_or_insert_with(|| match *vector {
            Some(vector) => builder.push(Op::Bitcast, whole(ty), &[vector]),
            None => {
                let mut joined = None;
                for (&lane, offset) in lanes.iter().flatten().zip(lane_offsets(ty)) {
                    let mut part = builder.resize(lane, whole(ty), false);
                    if let Some(lower) = joined {
                        part = builder.binary_const(Op::Shl, part, offset);
                        part = builder.binary(Op::Or, lower, part);
                    }
                    joined = Some(part);
                }
                joined.expect("a term has some form")
            }
        })
    }

    fn vector(&mut self, term: usize) -> Value {
        let ty = self.terms[term].ty;
        let vector = match self.forms[term].vector {
            Some(vector) if self.builder.ty(vector) == ty => return vector,
            Some(other) => self.builder.push(Op::Bitcast, ty, &[other]),
            None => {
                let bits = self.bits(term);
                match self.builder.function.as_const(bits) {
                    Some(bits) => self.builder.constant(ty, bits),
                    None => self.builder.push(Op::Bitcast, ty, &[bits]),
                }
            }
        };
        *self.forms[term].vector.insert(vector)
    }

    /// One lane of a vector, or the whole of a scalar.
    fn lane(&mut self, term: usize, index: usize) -> Value {
        let ty = self.terms[term].ty;
        if !ty.is_vector() {
            return self.bits(term);
        }
        if let Some(lanes) = &self.forms[term].lanes {
            return lanes[index];
        }
        let bits = self.bits(term);
        let lanes = lane_offsets(ty).map(|offset| {
            let low =
                if offset == 0 { bits } else { self.builder.binary_const(Op::Srl, bits, offset) };
            self.builder.resize(low, ty.lane(), false)
        });
        let lanes = lanes.collect();
        self.forms[term].lanes.insert(lanes)[index]
    }

    fn apply(&mut self, op: Op, ty: Type, args: &[usize]) -> Forms {
        if op == Op::Bitcast {
            let vector = self.forms[args[0]].vector;
            let bits =
                if vector.is_some() { self.forms[args[0]].bits } else { Some(self.bits(args[0])) };
            return Forms { bits, vector, lanes: None };
        }
        if ty.is_vector()
            && let Some(vector) = self.packed(op, ty, args)
        {
            return Forms { vector: Some(vector), ..Forms::default() };
        }
        let mut lanes = Vec::new();
        for (index, _) in lane_offsets(ty).enumerate() {
            let args: SmallVec<[Value; 3]> =
                args.iter().map(|&arg| self.lane(arg, index)).collect();
            let mut lane = self.scalar(op, ty.lane(), &args);
            if ty.is_vector() && matches!(op, Op::Compare(_)) {
                let zero = self.builder.constant(ty.lane(), 0);
                lane = self.builder.binary(Op::Sub, zero, lane);
            }
            lanes.push(lane);
        }
        Forms { bits: (!ty.is_vector()).then(|| lanes[0]), vector: None, lanes: Some(lanes) }
    }

    /// The operation on all lanes at once, if the machine can do that.
    fn packed(&mut self, op: Op, ty: Type, args: &[usize]) -> Option<Value> {
        let Purpose::Running(machine) = self.purpose else { return None };
        let first = self.terms[args[0]];
        match op {
            Op::Zext | Op::Sext | Op::Trunc => None,
            Op::Select if first.ty != ty => None,
            _ if is_shift(op) => {
                let is_uniform = matches!(self.terms[args[1]].kind, TermKind::Literal(_))
                    || !self.terms[args[1]].ty.is_vector();
                (is_uniform && packed::can_shift(machine, op, ty)).then(|| {
                    let (vector, count) = (self.vector(args[0]), self.lane(args[1], 0));
                    packed::shift(self.builder, op, vector, count)
                })
            }
            _ => packed::can_apply(machine, op, ty).then(|| {
                let mut args: SmallVec<[Value; 3]> =
                    args.iter().map(|&arg| self.vector(arg)).collect();
                let mut packed = Packed { builder: self.builder, machine, ty };
                if op == Op::Select
                    && !matches!(first.kind, TermKind::Applied(name, _) if name.starts_with("set"))
                {
                    let zero = packed.splat(0);
                    args[0] = packed.apply(Op::Compare(Cond::Ne), &[args[0], zero]);
                }
                packed.apply(op, &args)
            }),
        }
    }

    fn scalar(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let builder = &mut *self.builder;
        match op {
            Op::Compare(cond) => {
                let holds = builder.compare(cond, args[0], args[1]);
                builder.resize(holds, ty, false)
            }
            Op::Zext | Op::Sext | Op::Trunc => builder.resize(args[0], ty, op == Op::Sext),
            Op::Bswap if ty == Type::I8 => args[0],
            _ if is_shift(op) => {
                let (mut count, mask) =
                    (builder.resize(args[1], ty, false), i64::from(ty.bits() - 1));
                match builder.function.as_const(count) {
                    Some(known) => count = builder.constant(ty, known & mask),
                    None if mask == shift_mask(ty) => {}
                    None => count = builder.binary_const(Op::And, count, mask),
                }
                builder.binary(op, args[0], count)
            }
            Op::UDiv | Op::URem | Op::SDiv | Op::SRem => match builder.function.as_const(args[1]) {
                None if matches!(self.purpose, Purpose::Matching(_)) => builder.push(op, ty, args),
                None | Some(0 | -1) => divide(builder, op, args[0], args[1]),
                _ => builder.push(op, ty, args),
            },
            _ if let Purpose::Matching(Wording::PlainC(greater)) = self.purpose => {
                in_plain_c(builder, op, ty, args, greater)
                    .unwrap_or_else(|| builder.push(op, ty, args))
            }
            _ => builder.push(op, ty, args),
        }
    }
}

fn in_plain_c(
    builder: &mut Builder,
    op: Op,
    ty: Type,
    args: &[Value],
    greater: Cond,
) -> Option<Value> {
    let &[a, b] = args else { return None };
    Some(match op {
        Op::USubSat => {
            let (fits, difference) =
                (builder.compare(greater, a, b), builder.binary(Op::Sub, a, b));
            let zero = builder.constant(ty, 0);
            builder.select(fits, difference, zero)
        }
        Op::UAddSat => {
            let sum = builder.binary(Op::Add, a, b);
            let (wrapped, most) = (builder.compare(Cond::ULt, sum, a), builder.constant(ty, -1));
            builder.select(wrapped, most, sum)
        }
        Op::MulHiU | Op::MulHiS => {
            let wide = Type::int(2 * ty.bits())?;
            let [a, b] = [a, b].map(|factor| builder.resize(factor, wide, op == Op::MulHiS));
            let product = builder.binary(Op::Mul, a, b);
            let high = builder.binary_const(Op::Srl, product, ty.bits().into());
            builder.resize(high, ty, false)
        }
        _ => return None,
    })
}

/// A division that never traps. As on RISC-V, `x / 0` is all ones, `x % 0` is `x`, and the most
/// negative number divided by -1 is itself, with no remainder.
fn divide(builder: &mut Builder, op: Op, dividend: Value, divisor: Value) -> Value {
    let ty = builder.ty(dividend);
    let by_zero = builder.compare_const(Cond::Eq, divisor, 0);
    let mut unsafe_case = by_zero;
    if matches!(op, Op::SDiv | Op::SRem) {
        let lowest = builder.compare_const(Cond::Eq, dividend, 1 << (ty.bits() - 1));
        let negating = builder.compare_const(Cond::Eq, divisor, -1);
        let overflow = builder.binary(Op::And, lowest, negating);
        unsafe_case = builder.binary(Op::Or, by_zero, overflow);
    }
    let [one, all_ones] = [1, -1].map(|number| builder.constant(ty, number));
    let divisor = builder.select(unsafe_case, one, divisor);
    let result = builder.binary(op, dividend, divisor);
    let instead = if matches!(op, Op::UDiv | Op::SDiv) { all_ones } else { dividend };
    builder.select(by_zero, instead, result)
}
