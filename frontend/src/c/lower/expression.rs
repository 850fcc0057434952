//! The values and the effects of expressions.

use tdcc_ir::{Op, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::{
        tree::{Base, Builtin, Expr, ExprId, Form},
        types::{ATOMIC, Shape, Ty, VOLATILE},
    },
    lower::{f80, f128, wide::Wide},
};

impl Lowering<'_, '_> {
    /// The value of an expression that has just one IR value.
    #[inline]
    pub(super) fn scalar(&mut self, expr: ExprId) -> Value {
        self.value(expr).single()
    }

    pub(super) fn value(&mut self, expr: ExprId) -> Val {
        if !self.descend(expr) {
            return self.placeholder(self.body[expr].ty);
        }
        let value = self.compute(expr);
        self.depth -= 1;
        value
    }

    fn compute(&mut self, expr: ExprId) -> Val {
        let Expr { form, ty, .. } = self.body[expr];
        match form {
            Form::Object(..) | Form::BitField(..) => unreachable!("objects are read explicitly"),
            Form::Address(base, offset) => Val::Scalar(self.address(base, offset)),
            Form::Int(value) => self.constant(value.get(), ty),
            Form::Float(value) => self.constant(value.bits() as i128, ty),
            Form::Load(object) => {
                let place = self.locate(object);
                self.load(place)
            }
            Form::Compose(parts) => self.compose(parts.as_slice(&self.body.lists), ty),
            Form::Convert(inner) => self.conversion(inner, ty),
            Form::Unary(op, operand) => {
                let operand = self.value(operand);
                let operand = self.pinned(operand);
                let value = self.unary(op, operand);
                self.pinned(value)
            }
            Form::Binary(..) => self.binary_chain(expr),
            Form::Not(operand) => {
                let truth = self.truth(operand, false);
                Val::Scalar(self.b.resize(truth, Type::I32, false))
            }
            Form::Logical { .. } => self.logical(expr),
            Form::Conditional(..) => self.conditional(expr, self.shape(expr)),
            Form::Comma(first, second) => {
                self.effect(first);
                self.value(second)
            }
            Form::Expect(inner, _) => self.value(inner),
            Form::Assign(target, value) => self.assign(target, value, true),
            Form::Update { target, old, new, gives_old } => {
                self.update(target, old, new, Some(gives_old))
            }
            Form::Temp(temp) => self.temps[temp].unwrap_or_else(|| self.placeholder(ty)),
            Form::Call { callee, args, line } => {
                self.call(callee, args.as_slice(&self.body.lists), line, false)
            }
            Form::Builtin(Builtin::Pack | Builtin::PackLength, _) => self.pack_length(expr),
            Form::Builtin(builtin, args) => {
                self.builtin(builtin, args.as_slice(&self.body.lists), ty)
            }
            Form::Void | Form::Bind(..) | Form::Initialize(_) | Form::Statements(_) => {
                self.effect(expr);
                Val::Void
            }
        }
    }

    /// Evaluates an expression whose value is not wanted.
    pub(super) fn effect(&mut self, mut expr: ExprId) {
        if !self.descend(expr) {
            return;
        }
        let mark = self.chain.len();
        while let Form::Comma(first, second) = self.body[expr].form {
            self.chain.push(second);
            expr = first;
        }
        self.single_effect(expr);
        while let Some(next) = self.next_in_chain(mark) {
            self.effect(next);
        }
        self.depth -= 1;
    }

    fn next_in_chain(&mut self, mark: usize) -> Option<ExprId> {
        if self.chain.len() > mark { self.chain.pop() } else { None }
    }

    fn single_effect(&mut self, expr: ExprId) {
        let body = self.body;
        match body[expr].form {
            Form::Void | Form::Int(_) | Form::Float(_) | Form::Temp(_) => {}
            Form::Address(Base::Local(_) | Base::Global(_), _) => {}
            Form::Load(object)
                if matches!(
                    body[object].form,
                    Form::Object(Base::Local(_) | Base::Global(_), _)
                ) && self.sema.types.inner_qualifiers(body[object].ty) & (VOLATILE | ATOMIC)
                    == 0 => {}
            Form::Convert(_) if body.strict_floats => drop(self.value(expr)),
            Form::Convert(inner) | Form::Not(inner) | Form::Expect(inner, _) => self.effect(inner),
            Form::Logical { proceeds_if, left, right } => {
                let (more, end) = (self.new_label(), self.new_label());
                let (yes, no) = if proceeds_if { (more, end) } else { (end, more) };
                self.branch(left, yes.into(), no.into());
                self.place(more);
                if self.is_reached() {
                    self.effect(right);
                }
                self.place(end);
                self.reopen();
            }
            Form::Conditional(..) => drop(self.conditional(expr, Shape::Void)),
            Form::Assign(target, value) => drop(self.assign(target, value, false)),
            Form::Update { target, old, new, .. } => drop(self.update(target, old, new, None)),
            Form::Bind(temp, value) => self.temps[temp] = Some(self.value(value)),
            Form::Initialize(id) => self.initialize(&body.initializers[id]),
            Form::Statements(id) => {
                let outer = (self.b.line, self.guard);
                self.statements(&body.sequences[id]);
                self.reopen();
                (self.b.line, self.guard) = outer;
            }
            _ => drop(self.value(expr)),
        }
    }

    fn constant(&mut self, bits: i128, ty: Ty) -> Val {
        match self.sema.types.shape(ty) {
            Shape::Scalar(f128::TYPE) => {
                Val::Scalar(self.b.constant_bits(f128::TYPE, bits as u128))
            }
            Shape::Scalar(ty) => Val::Scalar(self.b.constant(ty, bits as i64)),
            Shape::Wide => Val::Wide(Wide::constant(&mut self.b, bits)),
            _ => {
                let address = self.temporary(ty);
                f80::store_constant(&mut self.b, address, bits as u128);
                Val::At(address)
            }
        }
    }

    fn compose(&mut self, parts: &[ExprId], ty: Ty) -> Val {
        let values: Vec<Val> = parts.iter().map(|&part| self.value(part)).collect();
        if let Shape::Scalar(vector) = self.sema.types.shape(ty) {
            return Val::Scalar(self.build_vector(vector, &values));
        }
        let (start, part) = (self.temporary(ty), self.body[parts[0]].ty);
        for (index, value) in (0..).zip(values) {
            let address = self.b.offset(start, index * self.sema.types.size(part) as i64);
            self.store(value, Place::new(address, part));
        }
        Val::At(start)
    }

    fn unary(&mut self, op: Op, operand: Val) -> Val {
        match operand {
            Val::Wide(operand) => Val::Wide(operand.unary(&mut self.b, op)),
            Val::At(operand) => {
                let result = self.temporary(Ty::LONG_DOUBLE);
                f80::unary(&mut self.b, op, result, operand);
                Val::At(result)
            }
            Val::Scalar(operand) if self.b.ty(operand) == f128::TYPE => {
                Val::Scalar(f128::unary(&mut self.b, op, operand))
            }
            _ => Val::Scalar(self.b.unary(op, operand.single())),
        }
    }

    /// Follows left operands in a loop, since `a + b + …` may be very long.
    fn binary_chain(&mut self, mut expr: ExprId) -> Val {
        let mark = self.chain.len();
        while let Form::Binary(_, left, _) = self.body[expr].form {
            self.chain.push(expr);
            expr = left;
        }
        let mut value = self.value(expr);
        while let Some(next) = self.next_in_chain(mark) {
            if let Form::Binary(op, _, right) = self.body[next].form {
                let right = self.value(right);
                let (left, right) = (self.pinned(value), self.pinned(right));
                value = self.binary(op, left, right);
                value = self.pinned(value);
                value = self.wrapped(value, self.body[next].ty);
            }
        }
        value
    }

    fn binary(&mut self, op: Op, left: Val, right: Val) -> Val {
        match (op, left, right) {
            (Op::Compare(cond), ..) => {
                let truth = self.compare(cond, left, right);
                Val::Scalar(self.b.resize(truth, Type::I32, false))
            }
            (_, Val::Wide(left), Val::Wide(right)) => {
                Val::Wide(left.binary(&mut self.b, &mut self.sema.module, op, right))
            }
            (_, Val::At(left), Val::At(right)) => {
                let result = self.temporary(Ty::LONG_DOUBLE);
                f80::binary(&mut self.b, op, result, left, right);
                Val::At(result)
            }
            (_, Val::Scalar(left), Val::Scalar(right)) if self.b.ty(left) == f128::TYPE => {
                Val::Scalar(f128::binary(&mut self.b, &mut self.sema.module, op, left, right))
            }
            _ => Val::Scalar(self.scalar_binary(op, left.single(), right.single())),
        }
    }

    /// Takes the cheap form where the right operand is a power of two, as in every array index.
    fn scalar_binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let b = &mut self.b;
        match (op, b.function.as_const(right).filter(|&it| it > 0 && it.count_ones() == 1)) {
            (Op::Mul, Some(power)) => b.binary_const(Op::Shl, left, power.trailing_zeros().into()),
            (Op::UDiv, Some(power)) => b.binary_const(Op::Srl, left, power.trailing_zeros().into()),
            (Op::URem, Some(power)) => b.binary_const(Op::And, left, power - 1),
            _ => b.binary(op, left, right),
        }
    }
}
