//! A meaning in the forms that C programs give it.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::custom::Extension;
use tdcc_ir::{self as ir, Block, Builder, Cond, Function, Op, Type, Value};

/// The scalar form, without the checks for the divisions that C leaves undefined. With `greater`,
/// what C has no operator for is written as programs do, with that comparison.
pub fn function(extension: &Extension, greater: Option<Cond>) -> Function {
    let mut builder = Builder::new(extension.scalar_function().clone());
    let mut replaced = SecondaryMap::<Value, Option<Value>>::new();
    for value in std::mem::take(&mut builder.function.blocks[Block::ENTRY].body) {
        let function = &mut builder.function;
        let guarded = |function: &Function, division: Value| {
            let is_division = function.op(division).effects() == ir::Effects::MAY_TRAP;
            let divisor = *function.args(division).get(1).filter(|_| is_division)?;
            let choice = (function.op(divisor) == Op::Select).then(|| function.args(divisor)[2]);
            choice.filter(|&it| function.as_const(it).is_none())
        };
        let args = Vec::from(function.args(value));
        if let (Op::Select, &[.., division]) = (function.op(value), &args[..])
            && replaced[division].is_none()
            && let Some(divisor) = guarded(function, division)
        {
            let (op, dividend) = (function.op(division), function.args(division)[0]);
            function.blocks[Block::ENTRY].body.retain(|&it| it != division);
            let plain = builder.binary(op, dividend, divisor);
            (replaced[value], replaced[division]) = (Some(plain), Some(plain));
            continue;
        }
        let (op, ty) = (function.op(value), function.ty(value));
        replaced[value] =
            greater.and_then(|greater| in_plain_c(&mut builder, op, ty, &args, greater));
        builder.function.blocks[Block::ENTRY].body.push(value);
    }
    builder.function.replace_uses(|value| replaced[value].unwrap_or(value));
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
