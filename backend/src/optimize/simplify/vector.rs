//! Rules for vectors: constants, and operations that change nothing.

use smallvec::SmallVec;

use super::Simplifier;
use tdcc_ir::{Effects, Op, Type, Value, evaluate_bits};

impl Simplifier<'_> {
    pub(super) fn vector_rules(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let function = &*self.function;
        let bits = |&arg: &Value| Some((function.ty(arg), function.as_bits(arg)?));
        if op.effects() == Effects::PURE
            && !matches!(op, Op::Intrinsic(..) | Op::Asm(_) | Op::Result(_))
            && let Some(constants) = args.iter().map(bits).collect::<Option<SmallVec<[_; 3]>>>()
        {
            return Some(self.intern(Op::constant(ty, evaluate_bits(op, ty, &constants)?), ty));
        }
        match (op, args) {
            (Op::Bitcast, _) => self.unary_rules(op, ty, args[0]),
            (Op::Select, &[condition, yes, no]) => {
                Some(if self.as_const(condition)? != 0 { yes } else { no })
            }
            (_, &[a, b]) => (function.as_splat(b)? == op.identity(ty)?).then_some(a),
            _ => None,
        }
    }
}
