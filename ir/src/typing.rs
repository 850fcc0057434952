//! The types that each operation takes and gives. The verifier checks them, and the text form
//! leaves out those that follow from the rest.

use super::{Exit, Function, Module, Op, Terminator, Type, Value};

/// The type of `op`'s result, where that does not depend on its arguments.
pub(super) fn fixed_result(module: &Module, op: Op) -> Option<Type> {
    use Op::*;
    Some(match op {
        Store | VolatileStore | Fence | Barrier | MemCopy | MemMove | MemSet | StackRestore
        | VaStart | Trap | F80Add | F80Sub | F80Mul | F80Div | F80From => Type::Void,
        ThreadLocal(_) | Alloca | StackSave | FrameAddress => Type::I64,
        F80Greater | F80GreaterEqual => Type::I8,
        FpExtend => Type::F64,
        FpRound => Type::F32,
        Intrinsic(id) => module.intrinsics[id].result,
        _ => return None,
    })
}

/// The type that argument `index` of `op` must have when the result is a `ty`, where there is just
/// one. Calls and comparisons are the caller's matter.
pub(super) fn fixed_argument(module: &Module, op: Op, ty: Type, index: usize) -> Option<Type> {
    use Op::*;
    match (op, index) {
        (Intrinsic(id), _) => module.intrinsics[id].params.get(index).map(|param| param.ty),
        (Call(_), 0) => Some(Type::I64),
        (Call(_) | Compare(_) | SecondResult | Bitcast, _) => None,
        (Zext | Sext | Trunc | SIntToFp | UIntToFp | FpToSInt | FpToUInt, _) => None,
        (Select | Store | VolatileStore, 0) | (F80From, 1) => None,
        (FpExtend, _) => Some(Type::F32),
        (FpRound, _) => Some(Type::F64),
        (MemSet, 1) => Some(Type::I8),
        (Load | VolatileLoad | AtomicSwap | AtomicAdd | AtomicCas, 0) => Some(Type::I64),
        (F80To | F80Greater | F80GreaterEqual, _) => Some(Type::I64),
        _ if ty == Type::Void => Some(Type::I64),
        _ => Some(ty),
    }
}

/// The type that a constant has as argument `index` of `value`, unless it states one.
pub(super) fn implied_argument(
    module: &Module,
    function: &Function,
    value: Value,
    index: usize,
) -> Option<Type> {
    match (function.op(value), function.args(value)) {
        (Op::Compare(_), &[_, right]) if index == 0 => {
            function.as_const(right).is_none().then(|| function.ty(right))
        }
        (Op::Compare(_), &[left, _]) => Some(function.ty(left)),
        (op, _) => fixed_argument(module, op, function.ty(value), index),
    }
}

impl Function {
    /// The types of a return's arguments.
    pub fn returned_types(&self) -> &[Type] {
        if self.signature.returns_f80 { &[Type::I64] } else { &self.signature.results }
    }
}

/// The type that argument `index` of a terminator must have, where there is just one.
pub(super) fn exit_argument(function: &Function, end: &Terminator, index: usize) -> Option<Type> {
    match end.exit {
        Exit::Return => function.returned_types().get(index).copied(),
        Exit::Table | Exit::Indirect => Some(Type::I64),
        _ => None,
    }
}

/// What is wrong with `op` giving a `ty` from `args`, beyond the fixed types above.
pub(super) fn misuse(op: Op, ty: Type, args: &[Type]) -> Option<&'static str> {
    use Op::*;
    let unless = |fine: bool, rule| (!fine).then_some(rule);
    let is_f80_partner = |ty: Type| ty.is_float() || ty == Type::I64;
    match op {
        Compare(_) if args[0] != args[1] => Some("compares two values of one type"),
        Compare(cond) if cond.is_float() != args[0].is_float() => Some(if cond.is_float() {
            "compares floats"
        } else {
            "compares integers; floats have `setoeq`, `setolt` and so on"
        }),
        Compare(_) if args[0].is_vector() => unless(ty == args[0], "gives its vectors' type"),
        Compare(_) => unless(ty == Type::I8, "gives an i8"),
        Zext | Sext => unless(
            ty.is_int() && args[0].is_int() && args[0] < ty,
            "makes an integer from a narrower one",
        ),
        Trunc => unless(
            ty.is_int() && args[0].is_int() && args[0] > ty,
            "makes an integer from a wider one",
        ),
        Bitcast => unless(
            ty != args[0] && ty.bits() == args[0].bits(),
            "changes the type but not the width",
        ),
        Select => unless(args[0].is_int(), "tests an integer"),
        FAdd | FSub | FMul | FDiv | FNeg | FAbs | FSqrt => unless(ty.is_float(), "works on floats"),
        SIntToFp | UIntToFp => {
            unless(ty.is_float() && args[0].is_int(), "makes a float from an integer")
        }
        FpToSInt | FpToUInt => {
            unless(ty.is_int() && args[0].is_float(), "makes an integer from a float")
        }
        F80From => unless(is_f80_partner(args[1]), "converts an f32, an f64 or an i64"),
        F80To => unless(is_f80_partner(ty), "gives an f32, an f64 or an i64"),
        AtomicSwap | AtomicAdd | AtomicCas => unless(ty.is_int(), "works on integers"),
        Add | Sub | Mul | MulHiU | MulHiS | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl
        | Srl | Sra | Rotl | Rotr | SMin | SMax | UMin | UMax | UAddSat | SAddSat | USubSat
        | SSubSat | Abs | Ctpop | Ctlz | Cttz | Bswap => {
            unless(ty.lane().is_int(), "works on integers")
        }
        _ => None,
    }
}
