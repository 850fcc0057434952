//! Tests, which become branches directly, and the operators that choose between values.

use smallvec::SmallVec;
use tdcc_ir::{Block, Cond, Edge, Op, Type, Value};

use super::{Lowering, Val, flow::Flow};
use crate::{
    c::{
        tree::{ExprId, Form, Label},
        types::{Kind, Shape, Ty},
    },
    lower::{f80, f128, wide::Wide},
};

/// Where one outcome of a test leads.
#[derive(Clone, Copy)]
pub struct Target {
    label: Label,
    cold: bool,
}

impl From<Label> for Target {
    fn from(label: Label) -> Target {
        Target { label, cold: false }
    }
}

impl Lowering<'_, '_> {
    /// Jumps to `yes` if a scalar is nonzero, and otherwise to `no`.
    pub(super) fn branch(&mut self, expr: ExprId, yes: Target, no: Target) {
        if !self.is_reached() || !self.descend(expr) {
            return;
        }
        self.branch_chain(expr, yes, no);
        self.depth -= 1;
    }

    fn branch_chain(&mut self, mut expr: ExprId, mut yes: Target, mut no: Target) {
        // The right operands of `&&` and `||`, with where each starts and leads.
        let mut later = SmallVec::<[(Label, ExprId, Target, Target); 4]>::new();
        loop {
            expr = match self.body[expr].form {
                Form::Logical { proceeds_if, left, right } => {
                    let start = self.new_label();
                    later.push((start, right, yes, no));
                    *(if proceeds_if { &mut yes } else { &mut no }) = start.into();
                    left
                }
                Form::Expect(inner, is_likely) => {
                    (yes.cold, no.cold) = (!is_likely, is_likely);
                    inner
                }
                _ => match self.same_test(expr) {
                    Some((inner, true)) => inner,
                    Some((inner, false)) => {
                        (yes, no) = (no, yes);
                        inner
                    }
                    None => break,
                },
            };
        }
        self.branch_once(expr, yes, no);
        for (start, right, yes, no) in later.into_iter().rev() {
            self.place(start);
            self.branch(right, yes, no);
        }
    }

    /// A simpler expression that is nonzero exactly when this one is, or exactly when it is not.
    fn same_test(&self, expr: ExprId) -> Option<(ExprId, bool)> {
        let (body, types) = (self.body, &self.sema.types);
        match body[expr].form {
            Form::Not(inner) => Some((inner, false)),
            Form::Binary(Op::Compare(cond @ (Cond::Eq | Cond::Ne)), inner, zero) => {
                matches!(body[zero].form, Form::Int(it) if it.get() == 0)
                    .then_some((inner, cond == Cond::Ne))
            }
            Form::Convert(inner) => {
                let (from, to) = (body[inner].ty, body[expr].ty);
                let is_integral =
                    |ty| matches!(types.kind(ty), Kind::Int { .. } | Kind::Pointer(_));
                let widens =
                    is_integral(from) && is_integral(to) && types.width(from) <= types.width(to);
                (to == Ty::BOOL || widens).then_some((inner, true))
            }
            _ => None,
        }
    }

    fn branch_once(&mut self, expr: ExprId, yes: Target, no: Target) {
        match self.body[expr].form {
            Form::Int(value) => self.goto(if value.get() != 0 { yes.label } else { no.label }),
            Form::Comma(first, second) => {
                self.effect(first);
                self.branch(second, yes, no);
            }
            _ => {
                let condition = self.nonzero(expr);
                let [yes, no] =
                    [yes, no].map(|it| Edge { cold: it.cold, ..self.block_of(it.label).into() });
                self.b.branch(condition, yes, no);
                self.flow = Flow::Closed;
            }
        }
    }

    /// An integer of any width that is nonzero exactly when a scalar is.
    fn nonzero(&mut self, expr: ExprId) -> Value {
        if let Form::Binary(Op::Compare(cond), left, right) = self.body[expr].form {
            let (left, right) = (self.value(left), self.value(right));
            return self.compare(cond, left, right);
        }
        match self.value(expr) {
            Val::Scalar(value) if self.b.ty(value).is_int() => value,
            other => self.compare_with_zero(other, true),
        }
    }

    /// An `i8` that is 1 if the truth of a scalar is `wanted`, and otherwise 0.
    pub(super) fn truth(&mut self, mut expr: ExprId, mut wanted: bool) -> Value {
        while let Some((inner, is_same)) = self.same_test(expr) {
            (expr, wanted) = (inner, wanted == is_same);
        }
        match self.body[expr].form {
            Form::Binary(Op::Compare(cond), left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.compare(if wanted { cond } else { cond.inverse() }, left, right)
            }
            _ => {
                let value = self.value(expr);
                self.compare_with_zero(value, wanted)
            }
        }
    }

    pub(super) fn compare_with_zero(&mut self, value: Val, differs: bool) -> Value {
        let (int, float) = if differs { (Cond::Ne, Cond::FUNe) } else { (Cond::Eq, Cond::FEq) };
        let b = &mut self.b;
        match value {
            Val::Scalar(value) if b.ty(value) == f128::TYPE => {
                f128::compare_with_zero(b, value, int)
            }
            Val::Scalar(value) => {
                b.compare_const(if b.ty(value).is_int() { int } else { float }, value, 0)
            }
            Val::Wide(value) => {
                let any = value.any_bit(b);
                b.compare_const(int, any, 0)
            }
            _ => {
                let zero = f80::temporary(b);
                f80::store_constant(b, zero, 0);
                f80::compare(b, float, value.single(), zero)
            }
        }
    }

    /// An `i8` that is 1 or 0.
    pub(super) fn compare(&mut self, cond: Cond, left: Val, right: Val) -> Value {
        let (left, right) = (self.pinned(left), self.pinned(right));
        let truth = match (left, right) {
            (Val::Scalar(left), Val::Scalar(right)) if self.b.ty(left) == f128::TYPE => {
                f128::compare(&mut self.b, &mut self.sema.module, cond, left, right)
            }
            (Val::Wide(left), Val::Wide(right)) => left.compare(&mut self.b, cond, right),
            (Val::At(left), Val::At(right)) => f80::compare(&mut self.b, cond, left, right),
            _ => self.b.compare(cond, left.single(), right.single()),
        };
        if self.body.strict_floats && cond.is_float() {
            self.through_volatile(truth)
        } else {
            truth
        }
    }

    /// The value of `&&` or `||`.
    pub(super) fn logical(&mut self, expr: ExprId) -> Val {
        let (labels, join) = ([self.new_label(), self.new_label()], self.b.add_block());
        self.branch(expr, labels[1].into(), labels[0].into());
        for (truth, label) in [(1, labels[1]), (0, labels[0])] {
            self.place(label);
            if self.is_reached() {
                let value = self.b.constant(Type::I32, truth);
                self.carry(Val::Scalar(value), join);
            }
        }
        self.join(join, Shape::Scalar(Type::I32))
    }

    /// A chain `a ? b : c ? d : e`, whose value has this shape or is not wanted.
    pub(super) fn conditional(&mut self, mut expr: ExprId, shape: Shape) -> Val {
        let join = self.b.add_block();
        let arm = |lowering: &mut Self, expr| {
            if lowering.is_reached() {
                let value = match shape {
                    Shape::Void => {
                        lowering.effect(expr);
                        Val::Void
                    }
                    _ => lowering.value(expr),
                };
                lowering.carry(value, join);
            }
        };
        while let Form::Conditional(condition, yes, no) = self.body[expr].form {
            let (then, otherwise) = (self.new_label(), self.new_label());
            self.branch(condition, then.into(), otherwise.into());
            self.place(then);
            arm(self, yes);
            self.place(otherwise);
            expr = no;
        }
        arm(self, expr);
        self.join(join, shape)
    }

    /// Ends the block with a jump that takes a value along.
    fn carry(&mut self, value: Val, to: Block) {
        self.b.jump(match value {
            Val::Void => to.into(),
            Val::Wide(Wide { low, high }) => Edge::new(to, &[low, high]),
            _ => Edge::new(to, &[value.single()]),
        });
        self.flow = Flow::Closed;
    }

    /// Goes on in the block that values were carried to.
    fn join(&mut self, block: Block, shape: Shape) -> Val {
        self.settle();
        (self.b.block, self.flow) = (block, Flow::Open);
        let mut param = |ty| self.b.function.add_param(block, ty);
        match shape {
            Shape::Void => Val::Void,
            Shape::Scalar(ty) => Val::Scalar(param(ty)),
            Shape::Wide => Val::Wide(Wide { low: param(Type::I64), high: param(Type::I64) }),
            Shape::F80 | Shape::Memory => Val::At(param(Type::I64)),
        }
    }
}
