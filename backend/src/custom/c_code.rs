//! A meaning as C statements, which need no header and no library.
//!
//! Every value is an unsigned integer of its width, floats too, so nothing overflows and a NaN
//! keeps its bits. What C has no operator for is a function in `helpers.c`, of the operation's name.

use std::cmp::Ordering;
use std::fmt::Write;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Function, Op, Table, Type, Value};

const HELPERS: &str = include_str!("helpers.c");
const TYPES: [(u32, &str); 4] = [(8, "char"), (16, "short"), (32, "int"), (64, "long long")];

/// Guards a definition, so that the headers of several files can be used together.
pub(super) fn once(name: &str, definition: &str) -> String {
    format!("\n#ifndef TDCC_HAS_{name}\n#define TDCC_HAS_{name}\n{definition}#endif\n")
}

/// Prints meanings, and remembers what they call.
pub struct CPrinter<'a> {
    load: &'a str,
    store: &'a str,
    /// All the code so far.
    pub(super) printed: String,
}

impl<'a> CPrinter<'a> {
    /// `load` starts a call that `address, bytes)` ends, and `store` one that ends with
    /// `address, bytes, value)`.
    pub fn new(load: &'a str, store: &'a str) -> Self {
        CPrinter { load, store, printed: String::new() }
    }

    /// The types and the functions that the statements so far need.
    pub fn prelude(&self) -> String {
        let typedefs = TYPES.map(|(bits, name)| {
            format!("typedef unsigned {name} tdcc_u{bits};\ntypedef signed {name} tdcc_s{bits};\n")
        });
        let mut helpers = String::new();
        for definition in HELPERS.rsplit("\n\n") {
            let head = definition.split_once('(').and_then(|it| it.0.rsplit_once(" tdcc_"));
            let Some((_, name)) = head else { continue };
            let call = format!("tdcc_{name}(");
            if self.printed.contains(&call) || helpers.contains(&call) {
                helpers.insert_str(0, &once(name, &format!("{}\n", definition.trim_end())));
            }
        }
        once("types", &typedefs.concat()) + &helpers
    }

    /// The statements of a [scalar function](super::Extension::scalar_function) on these
    /// expressions, and an expression for each result. A 128-bit value is two, the low half first.
    pub fn statements(&mut self, function: &Function, params: &[String]) -> (String, Vec<String>) {
        let entry = &function.blocks[Block::ENTRY];
        let mut body = Body {
            printer: self,
            function,
            text: String::new(),
            halves: FxHashMap::default(),
            tables: Vec::new(),
        };
        let mut params = params.iter().cloned();
        for &param in &entry.params {
            let mut next = || params.next().expect("each parameter has an expression");
            match function.ty(param).is_vector() {
                true => _ = body.halves.insert(param, [next(), next()]),
                false => body.define(param, &next()),
            }
        }
        entry.body.iter().for_each(|&value| body.statement(value));
        let used = || entry.body.iter().flat_map(|&it| function.args(it)).chain(&entry.end.args);
        for param in entry.params.iter().filter(|param| !used().any(|arg| arg == *param)) {
            let text = body.parts(*param).swap_remove(0);
            _ = writeln!(body.text, "    (void){text};");
        }
        let results = entry.end.args.iter().flat_map(|&result| body.parts(result)).collect();
        let text = body.text;
        self.printed += &text;
        (text, results)
    }
}

struct Body<'a> {
    printer: &'a CPrinter<'a>,
    function: &'a Function,
    text: String,
    halves: FxHashMap<Value, [String; 2]>,
    tables: Vec<Table>,
}

impl Body<'_> {
    fn define(&mut self, value: Value, expression: &str) {
        let ty = format!("tdcc_u{}", self.function.ty(value).bits());
        _ = writeln!(self.text, "    {ty} v{} = ({ty})({expression});", value.index());
    }

    /// A scalar, or the halves of a 128-bit value.
    fn parts(&self, value: Value) -> Vec<String> {
        match self.function.as_bits(value) {
            _ if !self.function.ty(value).is_vector() => vec![self.operand(value, false)],
            Some(bits) => [bits, bits >> 64].map(|half| format!("{:#x}ull", half as u64)).into(),
            None => self.halves[&value].to_vec(),
        }
    }

    fn operand(&self, value: Value, signed: bool) -> String {
        let bits = self.function.ty(value).bits();
        let cast = if signed { format!("(tdcc_s{bits})") } else { String::new() };
        match self.function.as_bits(value) {
            Some(number) if bits == 64 => format!("{cast}{number:#x}ull"),
            Some(number) => format!("{cast}{number:#x}u"),
            None => format!("{cast}v{}", value.index()),
        }
    }

    fn statement(&mut self, value: Value) {
        let (function, CPrinter { load, store, .. }) = (self.function, self.printer);
        let text = |arg: &Value| self.operand(*arg, false);
        let half = |index: &Value| function.as_const(*index).unwrap_or(0) as usize % 2;
        let expression = match (function.op(value), function.args(value)) {
            (Op::InsertElt, [vector, lane, index]) => {
                let mut parts = self.parts(*vector);
                parts[half(index)] = text(lane);
                self.halves.insert(value, [parts.remove(0), parts.remove(0)]);
                return;
            }
            (Op::ExtractElt, [vector, index]) => self.parts(*vector).swap_remove(half(index)),
            (Op::Store | Op::CondStore, [guard @ .., stored, address]) => {
                let guard: String = guard.iter().map(|it| format!("if ({}) ", text(it))).collect();
                let (bytes, stored, address) =
                    (function.ty(*stored).bytes(), text(stored), text(address));
                _ = writeln!(self.text, "    {guard}{store}{address}, {bytes}, {stored});");
                return;
            }
            (Op::Load | Op::CondLoad, [guard @ .., address]) => {
                let guard: String =
                    guard.iter().map(|it| format!("!{} ? 0 : ", text(it))).collect();
                format!("{guard}{load}{}, {})", text(address), function.ty(value).bytes())
            }
            (Op::Lookup(table), [index]) => {
                let index = text(index);
                format!("table{}[{index} % {}u]", self.table(table), table.entries().len())
            }
            _ => self.expression(value),
        };
        self.define(value, &expression);
    }

    /// The number of a table's array, which is defined at its first use.
    fn table(&mut self, table: Table) -> usize {
        self.tables.iter().position(|&known| known == table).unwrap_or_else(|| {
            let (ty, number) = (table.ty(), self.tables.len());
            _ = writeln!(self.text, "    static const tdcc_u{} table{number}[] = {{", ty.bits());
            for row in table.entries().chunks(16 / ty.bytes().max(2) as usize * 2) {
                let row: Vec<String> =
                    row.iter().map(|&it| format!("{:#x},", ty.unsigned(it))).collect();
                _ = writeln!(self.text, "        {}", row.join(" "));
            }
            self.text += "    };\n";
            self.tables.push(table);
            number
        })
    }

    /// A C expression whose low bits are the value. None overflows a signed type.
    fn expression(&self, value: Value) -> String {
        use Op::*;
        let (op, args) = (self.function.op(value), self.function.args(value));
        let (bits, from) = (self.function.ty(value).bits(), self.function.ty(args[0]).bits());
        let signed = matches!(op, SDiv | SRem | Sra | SMin | SMax | Sext | Abs | AbdS | SIntToFp)
            || matches!(op, Compare(cond) if cond.is_signed());
        let all: Vec<String> = args.iter().map(|&arg| self.operand(arg, signed)).collect();
        let [a, b, c] = [0, 1, 2].map(|index| all.get(index).map_or("", String::as_str));
        let count = || format!("({} & {})", self.operand(args[1], false), bits - 1);
        let float = |bits: &str| format!("tdcc_float({bits}, {from})");
        let sign = match op {
            Add | FAdd | StrictFAdd => "+",
            Sub | FSub => "-",
            FMul | StrictFMul => "*",
            UDiv | SDiv | FDiv => "/",
            URem | SRem => "%",
            And => "&",
            Or => "|",
            Xor => "^",
            Compare(cond) if cond.is_float() => {
                let orders =
                    [Some(Ordering::Less), Some(Ordering::Equal), Some(Ordering::Greater), None];
                let mask =
                    orders.into_iter().rfold(0, |mask, it| mask << 1 | u8::from(cond.holds(it)));
                return format!("{mask} >> tdcc_order({a}, {b}, {from}) & 1");
            }
            Compare(cond) => cond.operator(),
            Mul => return format!("1u * {a} * {b}"),
            Shl => return format!("1u * {a} << {}", count()),
            Srl | Sra => return format!("{a} >> {}", count()),
            Rotr => return format!("tdcc_rotl({a}, {bits}u - {b}, {bits})"),
            SMin | UMin => return format!("{a} < {b} ? {a} : {b}"),
            SMax | UMax => return format!("{a} > {b} ? {a} : {b}"),
            UAddSat => {
                return format!("(tdcc_u{bits})({a} + {b}) < {a} ? ~(tdcc_u64)0 : {a} + {b} + 0u");
            }
            USubSat => return format!("{a} > {b} ? {a} - {b} : 0"),
            AbdU | AbdS => {
                let (x, y) = (self.operand(args[0], false), self.operand(args[1], false));
                return format!("{a} > {b} ? {x} - {y} : {y} - {x}");
            }
            AvgCeilU => return format!("({a} | {b}) - (({a} ^ {b}) >> 1)"),
            Abs => return format!("{a} < 0 ? 0 - (tdcc_u64){a} : (tdcc_u64){a}"),
            Zext | Sext | Trunc | Bitcast => return a.into(),
            Select => return format!("{a} != 0 ? {b} : {c}"),
            FNeg => return format!("{a} ^ (tdcc_u{bits})1 << {}", bits - 1),
            FAbs => return format!("(tdcc_u{bits})({a} << 1) >> 1"),
            SIntToFp | UIntToFp => {
                return format!(
                    "tdcc_round(({}){a}, {bits})",
                    if bits == 32 { "float" } else { "double" }
                );
            }
            FpToSInt | FpToUInt => return format!("tdcc_{}({}, {bits})", op.name(), float(a)),
            _ => return format!("tdcc_{}({}, {from})", op.name(), all.join(", ")),
        };
        match self.function.ty(value) {
            Type::F32 | Type::F64 => {
                format!("tdcc_result({} {sign} {}, {a}, {b}, {bits})", float(a), float(b))
            }
            _ => format!("{a} {sign} {b}"),
        }
    }
}
