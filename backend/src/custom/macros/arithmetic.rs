//! A scalar function as lines for the assembler, which computes in signed 64-bit numbers.
//!
//! Each value is kept zero-extended in a symbol of its own. A comparison gives -1 for true, which
//! serves as a mask, and `>>` brings in zeros.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use tdcc_ir::{Block, Cond, Function, Op, Type, Value, shift_mask};

/// The lines that compute a function from these expressions, and an expression for each result,
/// sign-extended. Fails with an operation that the assembler cannot do.
pub fn lines(function: &Function, params: &[String]) -> Result<(String, Vec<String>), Op> {
    let (entry, mut text) = (&function.blocks[Block::ENTRY], String::new());
    let mut define = |value: Value, expression: &str| {
        let mask = function.ty(value).unsigned(-1);
        _ = writeln!(text, "\t.set .Lterm{}, ({expression}) & {mask:#x}", value.index());
    };
    entry.params.iter().zip(params).for_each(|(&param, given)| define(param, given));
    for &value in &entry.body {
        define(value, &expression(function, value).ok_or(function.op(value))?);
    }
    Ok((text, entry.end.args.iter().map(|&result| signed(function, result)).collect()))
}

fn unsigned(function: &Function, value: Value) -> String {
    function.as_bits(value).map_or(format!(".Lterm{}", value.index()), |bits| format!("{bits:#x}"))
}

/// The number with its highest bit flipped, which orders unsigned ones as signed ones.
fn flipped(number: &str, ty: Type) -> String {
    format!("({number} ^ {:#x})", 1u64 << (ty.bits() - 1))
}

fn signed(function: &Function, value: Value) -> String {
    let (number, ty) = (unsigned(function, value), function.ty(value));
    if ty == Type::I64 {
        number
    } else {
        format!("({} - {:#x})", flipped(&number, ty), 1u64 << (ty.bits() - 1))
    }
}

fn choice(mask: &str, yes: &str, no: &str) -> String {
    format!("((({mask}) & ({yes})) | (~({mask}) & ({no})))")
}

fn expression(function: &Function, value: Value) -> Option<String> {
    use Op::*;
    let (op, args) = (function.op(value), function.args(value));
    let ty = function.ty(args[usize::from(op == Select)]);
    let read = |how: fn(&Function, Value) -> String| {
        [0, 1, 2].map(|at| args.get(at).map(|&it| how(function, it)).unwrap_or_default())
    };
    let ([a, b, c], [sa, sb, _], width) = (read(unsigned), read(signed), ty.bits());
    let below =
        |x: &str, y: &str| format!("({} < {})", flipped(x, Type::I64), flipped(y, Type::I64));
    let less = format!("({sa} < {sb})");
    let count = format!("({b} & {})", shift_mask(ty));
    let sum = |term: &dyn Fn(u32) -> String| {
        (0..width).map(|it| format!("({})", term(it))).collect::<Vec<_>>().join(" + ")
    };
    let moved =
        |to: &dyn Fn(u32) -> u32| sum(&|bit| format!("(({a} >> {bit}) & 1) << {}", to(bit)));
    let funnel = |low: &str, count: &str, is_left: bool| {
        let (near, far) =
            (format!("({count} & {})", width - 1), format!("(~{count} & {})", width - 1));
        match is_left {
            true => format!("({a} << {near}) | (({low} >> 1) >> {far})"),
            false => format!("({low} >> {near}) | (({a} << 1) << {far})"),
        }
    };
    let quotient = || {
        let rough = format!("(((({a} >> 1) / {b}) << 1) & ({b} > 0))");
        format!("({rough} + 1 + {})", below(&format!("({a} - {rough} * {b})"), &b))
    };
    let saturated = |exact: String| {
        let most = (ty.unsigned(-1) >> 1) as i64;
        choice(
            &format!("{exact} > {most}"),
            &most.to_string(),
            &choice(&format!("{exact} < {}", !most), &(!most).to_string(), &exact),
        )
    };
    Some(match op {
        _ if !ty.is_int() || !function.ty(value).is_int() => return None,
        Add => format!("{a} + {b}"),
        Sub => format!("{a} - {b}"),
        Mul => format!("{a} * {b}"),
        And => format!("{a} & {b}"),
        Or => format!("{a} | {b}"),
        Xor => format!("{a} ^ {b}"),
        SDiv => format!("{sa} / {sb}"),
        SRem => format!("{sa} - ({sa} / {sb}) * {sb}"),
        UDiv => quotient(),
        URem => format!("{a} - {} * {b}", quotient()),
        Shl => format!("{a} << {count}"),
        Srl => format!("{a} >> {count}"),
        Sra => format!("(({sa} ^ ({sa} < 0)) >> {count}) ^ ({sa} < 0)"),
        Rotl | Rotr => funnel(&a, &b, op == Rotl),
        Fshl | Fshr => funnel(&b, &c, op == Fshl),
        Zext | Trunc => a,
        Sext => sa,
        SextInReg => {
            let top = format!("(1 << (({b} - 1) & {}))", width - 1);
            format!("(({a} & (2 * {top} - 1)) ^ {top}) - {top}")
        }
        Select => choice(&format!("{a} != 0"), &b, &c),
        Compare(cond) => {
            let is_unsigned = matches!(cond, Cond::ULt | Cond::ULe | Cond::UGt | Cond::UGe);
            let less = if is_unsigned { below(&a, &b) } else { less };
            let [on_less, on_equal, on_greater] =
                [-1, 0, 1].map(|it: i32| u8::from(cond.holds(Some(it.cmp(&0)))).to_string());
            choice(&less, &on_less, &choice(&format!("{a} == {b}"), &on_equal, &on_greater))
        }
        SMin => choice(&less, &a, &b),
        SMax => choice(&less, &b, &a),
        UMin => choice(&below(&a, &b), &a, &b),
        UMax => choice(&below(&a, &b), &b, &a),
        Abs => choice(&format!("{sa} < 0"), &format!("0 - {a}"), &a),
        AbdS => choice(&less, &format!("{b} - {a}"), &format!("{a} - {b}")),
        AbdU => choice(&below(&a, &b), &format!("{b} - {a}"), &format!("{a} - {b}")),
        AvgCeilU => format!("({a} | {b}) - (({a} ^ {b}) >> 1)"),
        USubSat => choice(&below(&a, &b), "0", &format!("{a} - {b}")),
        UAddSat => {
            format!("({a} + {b}) | {}", below(&format!("(~{a} & {:#x})", ty.unsigned(-1)), &b))
        }
        SAddSat if width < 64 => saturated(format!("({sa} + {sb})")),
        SSubSat if width < 64 => saturated(format!("({sa} - {sb})")),
        MulHiU if width < 64 => format!("({a} * {b}) >> {width}"),
        MulHiS if width < 64 => format!("({sa} * {sb}) >> {width}"),
        Clmul => (0..width)
            .map(|bit| format!("(({a} << {bit}) * (({b} >> {bit}) & 1))"))
            .collect::<Vec<_>>()
            .join(" ^ "),
        Ctpop => moved(&|_| 0),
        Bswap => moved(&|bit| bit ^ (width - 8)),
        BitReverse => moved(&|bit| width - 1 - bit),
        Ctlz => sum(&|bit| format!("(({a} >> {bit}) == 0) & 1")),
        Cttz => sum(&|bit| format!("(({a} << {}) == 0) & 1", 63 - bit)),
        Lookup(table) => {
            let length = table.entries().len();
            let index = format!("({a} - ({a} / {length}) * {length})");
            let entry = |(at, entry)| format!("(({index} == {at}) & ({entry}))");
            let is_positive = width < 64;
            is_positive.then(|| {
                table.entries().iter().enumerate().map(entry).collect::<Vec<_>>().join(" | ")
            })?
        }
        _ => return None,
    })
}
