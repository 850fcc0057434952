//! C headers: each builtin as a portable function, or as a declaration for clang.

use std::collections::BTreeSet;
use std::fmt::Write;

use cranelift_entity::EntityRef;

use super::meaning::{self, Purpose};
use super::{Extension, Isa};
use tdcc_ir::{Block, Cond, Function, Op, Type, Value};

/// What C has no operator for, each after those it calls. `bits` is the width of the operands.
const HELPERS: [(&str, &str); 9] = [
    ("ctpop", "int n = 0;\n    for (; a; a &= a - 1) n++;\n    return n;"),
    ("ctlz", "for (; a; a >>= 1) bits--;\n    return bits;"),
    ("cttz", "int n = 0;\n    while (n < bits && !(a >> n & 1)) n++;\n    return n;"),
    (
        "bswap",
        "tdcc_u64 r = 0;\n    for (; bits; bits -= 8, a >>= 8) r = r << 8 | (a & 255);\n    return r;",
    ),
    (
        "mulhu",
        "tdcc_u64 a0 = (tdcc_u32)a, a1 = a >> 32, b0 = (tdcc_u32)b, b1 = b >> 32;\n    \
         tdcc_u64 middle = a1 * b0 + (a0 * b0 >> 32);\n    \
         if (bits < 64) return a * b >> bits;\n    \
         return a1 * b1 + (middle >> 32) + ((a0 * b1 + (tdcc_u32)middle) >> 32);",
    ),
    ("mulhs", "return tdcc_mulhu(a, b, bits) - (a >> (bits - 1)) * b - (b >> (bits - 1)) * a;"),
    (
        "saddsat",
        "tdcc_u64 r = a + b, top = (tdcc_u64)1 << (bits - 1);\n    return (a ^ r) & (b ^ r) & top ? top - !(a & top) : r;",
    ),
    (
        "ssubsat",
        "tdcc_u64 r = a - b, top = (tdcc_u64)1 << (bits - 1);\n    return (a ^ r) & (a ^ b) & top ? top - !(a & top) : r;",
    ),
    ("rotl", "b %= (tdcc_u64)bits;\n    return b ? a << b | a >> ((tdcc_u64)bits - b) : a;"),
];

const TYPES: [(u32, &str); 4] = [(8, "char"), (16, "short"), (32, "int"), (64, "long long")];

impl Isa {
    /// A header that defines each builtin in plain C, for other compilers.
    pub fn c_definitions(&self) -> String {
        let mut text =
            String::from("/* Made by `tdcc isa header`: the custom instructions, in C. */\n");
        let mut types = String::new();
        for (bits, name) in TYPES {
            _ = writeln!(
                types,
                "typedef unsigned {name} tdcc_u{bits};\ntypedef signed {name} tdcc_s{bits};"
            );
        }
        text += &once("types", &types);

        let (mut helpers, mut functions) = (BTreeSet::new(), String::new());
        for (extension, head) in self.builtins() {
            let head = format!("/* {} */\nstatic __inline__ {head}", extension.description.meaning);
            let definition = format!("{head} {{\n{}}}\n", body(extension, &mut helpers));
            functions += &once(extension.builtin, &definition);
        }
        if helpers.contains("mulhs") {
            helpers.insert("mulhu");
        }
        for (name, body) in HELPERS.into_iter().filter(|(name, _)| helpers.contains(name)) {
            let arity = Op::from_name(name).and_then(Op::arity);
            let second = if arity == Some(2) { "tdcc_u64 b, " } else { "" };
            let head =
                format!("static __inline__ tdcc_u64 tdcc_{name}(tdcc_u64 a, {second}int bits)");
            let unused = if body.contains("bits") { "" } else { "\n    (void)bits;" };
            let body = body.replacen("\n    return", &format!("{unused}\n    return"), 1);
            text += &once(name, &format!("{head} {{\n    {body}\n}}\n"));
        }
        text + &functions
    }

    /// A header that declares each builtin, so that clang passes its calls on in LLVM IR.
    pub fn c_declarations(&self) -> String {
        let mut text =
            String::from("/* Made by `tdcc isa header --declare`, for `clang -include`. */\n");
        for (_, head) in self.builtins() {
            _ = writeln!(text, "__attribute__((__const__, __nothrow__)) {head};");
        }
        text
    }

    fn builtins(&self) -> impl Iterator<Item = (&Extension, String)> {
        self.extensions().iter().filter_map(|extension| Some((extension, extension.prototype()?)))
    }
}

impl Extension {
    /// The builtin's C prototype, if there is a builtin.
    pub fn prototype(&self) -> Option<String> {
        let (_, arguments) = self.custom.intrinsic.filter(|_| !self.builtin.is_empty())?;
        let c_type = |ty: Type| if ty == Type::I64 { "long long" } else { "int" };
        let mut params: Vec<_> = arguments.iter().zip(&self.custom.types[1..]).collect();
        params.sort();
        let params = params.iter().map(|(index, ty)| format!("{} x{index}", c_type(**ty)));
        let params = params.collect::<Vec<_>>().join(", ");
        Some(format!("{} {}({params})", c_type(self.custom.types[0]), self.builtin))
    }
}

/// Guards a definition, so that the headers of several files can be used together.
fn once(name: &str, definition: &str) -> String {
    format!("\n#ifndef TDCC_HAS_{name}\n#define TDCC_HAS_{name}\n{definition}#endif\n")
}

fn body(extension: &Extension, helpers: &mut BTreeSet<&'static str>) -> String {
    let function = meaning::function(extension.custom, Purpose::Reading);
    let entry = &function.blocks[Block::ENTRY];
    let arguments = extension.custom.intrinsic.into_iter().flat_map(|(_, arguments)| arguments.0);
    let mut values: Vec<_> = entry
        .params
        .iter()
        .zip(arguments)
        .map(|(&value, index)| (value, format!("x{index}")))
        .collect();
    values.extend(entry.body.iter().map(|&value| (value, expression(&function, value, helpers))));

    let mut text = String::new();
    for (value, expression) in values {
        let ty = format!("tdcc_u{}", function.ty(value).bits());
        _ = writeln!(text, "    {ty} v{} = ({ty})({expression});", value.index());
    }
    for param in &entry.params {
        if !entry.body.iter().flat_map(|&it| function.args(it)).any(|arg| arg == param) {
            _ = writeln!(text, "    (void)v{};", param.index());
        }
    }
    text + &format!("    return {};\n", operand(&function, entry.end.args[0], true))
}

fn operand(function: &Function, value: Value, signed: bool) -> String {
    let ty = function.ty(value);
    let cast = if signed { format!("(tdcc_s{})", ty.bits()) } else { String::new() };
    match function.as_const(value).map(|bits| ty.unsigned(bits)) {
        Some(bits) if ty == Type::I64 => format!("{cast}{bits:#x}ull"),
        Some(bits) => format!("{cast}{bits:#x}u"),
        None => format!("{cast}v{}", value.index()),
    }
}

/// A C expression whose low bits are the value. None overflows a signed type.
fn expression(function: &Function, value: Value, helpers: &mut BTreeSet<&'static str>) -> String {
    use Op::*;
    let (op, args, bits) = (function.op(value), function.args(value), function.ty(value).bits());
    let signed = matches!(op, SDiv | SRem | Sra | SMin | SMax | Sext | Abs)
        || matches!(op, Compare(Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge));
    let text = |index: usize| args.get(index).map(|&arg| operand(function, arg, signed));
    let [a, b, c] = [0, 1, 2].map(|index| text(index).unwrap_or_default());
    let count = || format!("({} & {})", operand(function, args[1], false), bits - 1);
    let mut call = |name: &'static str, operands: &str| {
        helpers.insert(name);
        format!("tdcc_{name}({operands}, {bits})")
    };
    let sign = match op {
        Add => "+",
        Sub => "-",
        UDiv | SDiv => "/",
        URem | SRem => "%",
        And => "&",
        Or => "|",
        Xor => "^",
        Compare(Cond::Eq) => "==",
        Compare(Cond::Ne) => "!=",
        Compare(Cond::Lt | Cond::ULt) => "<",
        Compare(Cond::Le | Cond::ULe) => "<=",
        Compare(Cond::Gt | Cond::UGt) => ">",
        Compare(_) => ">=",
        Mul => return format!("1u * {a} * {b}"),
        Shl => return format!("1u * {a} << {}", count()),
        Srl | Sra => return format!("{a} >> {}", count()),
        Rotr => return call("rotl", &format!("{a}, {bits}u - {b}")),
        SMin | UMin => return format!("{a} < {b} ? {a} : {b}"),
        SMax | UMax => return format!("{a} > {b} ? {a} : {b}"),
        UAddSat => {
            return format!("(tdcc_u{bits})({a} + {b}) < {a} ? ~(tdcc_u64)0 : {a} + {b} + 0u");
        }
        USubSat => return format!("{a} > {b} ? {a} - {b} : 0"),
        Abs => return format!("{a} < 0 ? 0 - (tdcc_u64){a} : (tdcc_u64){a}"),
        Zext | Sext | Trunc => return a,
        Select => return format!("{a} != 0 ? {b} : {c}"),
        _ if args.len() == 1 => return call(op.name(), &a),
        _ => return call(op.name(), &format!("{a}, {b}")),
    };
    format!("{a} {sign} {b}")
}
