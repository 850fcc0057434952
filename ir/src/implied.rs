//! The types that the text form leaves out, because they follow from the rest of a statement.

use smallvec::SmallVec;

use super::{Exit, Function, Module, Op, Terminator, Type, Value};

type Places = SmallVec<[Option<Type>; 4]>;

/// A value that is not defined yet, and a bare number, are void.
fn known(function: &Function, value: Value) -> Option<Type> {
    Some(function.ty(value)).filter(|&ty| ty != Type::Void)
}

/// The type of a statement's result, unless it states one.
pub(super) fn result(module: &Module, function: &Function, op: Op, args: &[Value]) -> Option<Type> {
    match op {
        Op::Call(sig) => Some(*function.callees[sig].results.first().unwrap_or(&Type::Void)),
        Op::Intrinsic(id, _) => Some(module.intrinsics[id].result()),
        Op::Asm(asm) => Some(*asm.results.first().unwrap_or(&Type::Void)),
        Op::Result(index) => {
            function.result_types(module, *args.first()?).get(index as usize).copied()
        }
        Op::Compare(_) => {
            let vector = args.iter().map(|&arg| function.ty(arg)).find(|ty| ty.is_vector());
            Some(vector.map_or(Type::I8, Type::to_int))
        }
        _ => {
            let args = args.iter().map(|&arg| known(function, arg));
            let places: Places = [None].into_iter().chain(args).collect();
            op.typing().implied(0, &places).or(match op {
                Op::FpExtend => Some(Type::F64),
                Op::FpRound => Some(Type::F32),
                _ => None,
            })
        }
    }
}

/// The type that a constant has as argument `index` of `value`, unless it states one. The constants
/// after it are no help, as they may be bare too.
pub(super) fn argument(
    module: &Module,
    function: &Function,
    value: Value,
    index: usize,
) -> Option<Type> {
    match function.op(value) {
        Op::Asm(_) => None,
        Op::Call(_) => (index == 0).then_some(Type::I64),
        Op::Intrinsic(id, _) => Some(module.intrinsics.get(id)?.params.get(index)?.ty),
        op => {
            let args = function.args(value).iter().enumerate().map(|(at, &arg)| {
                known(function, arg).filter(|_| at < index || function.as_const(arg).is_none())
            });
            let places: Places = [known(function, value)].into_iter().chain(args).collect();
            op.typing().implied(index + 1, &places)
        }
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
