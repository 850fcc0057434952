//! A meaning's nodes as wires.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::fmt::Write;

use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Function, Op, Table, Type, Value, shift_mask};

use super::{Port, Signal, identifier, range};
use crate::export::{Names, word};

/// The statements of a module with these ports.
pub fn body(function: &Function, ports: &[Port]) -> String {
    let names = Names(ports.iter().map(|port| port.name.clone()).collect());
    let mut logic = Logic {
        function,
        names,
        wires: FxHashMap::default(),
        helpers: FxHashMap::default(),
        text: String::new(),
    };
    for port in ports {
        if let Signal::Input(value) = port.signal {
            logic.wires.insert(value, identifier(&port.name));
        }
    }
    for &value in &function.blocks[Block::ENTRY].body {
        if function.ty(value) != Type::Void && function.op(value) != Op::Load {
            let expression = logic.expression(value);
            let wire =
                logic.wire(function.op(value).name(), function.ty(value).bits(), Some(&expression));
            logic.wires.insert(value, wire);
        }
    }
    for port in ports {
        let source = match port.signal {
            Signal::Input(_) => continue,
            Signal::Output(value) => logic.operand(value),
            Signal::Enable(None) => "1'b1".into(),
            Signal::Enable(Some(condition)) => format!("|{}", logic.operand(condition)),
        };
        _ = writeln!(logic.text, "  assign {} = {source};", identifier(&port.name));
    }
    logic.text
}

struct Logic<'a> {
    function: &'a Function,
    names: Names,
    wires: FxHashMap<Value, String>,
    /// The Verilog functions so far, by their operation and the width of its argument.
    helpers: FxHashMap<(Op, u32), String>,
    text: String,
}

pub fn literal(bits: u32, value: u128) -> String {
    if value < 10 { format!("{bits}'d{value}") } else { format!("{bits}'h{value:x}") }
}

/// The bits of a float's exponent and fraction.
fn float_format(ty: Type) -> String {
    let digits = if ty == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    format!("{}, {}", ty.bits() - digits, digits - 1)
}

impl Logic<'_> {
    /// A new name. The underscore keeps it from being a keyword.
    fn name(&mut self, stem: &str) -> String {
        let number = self.names.0.len();
        self.names.claim(format!("{}_{number}", word(stem)))
    }

    fn wire(&mut self, stem: &str, bits: u32, expression: Option<&str>) -> String {
        let (name, value) =
            (self.name(stem), expression.map(|it| format!(" = {it}")).unwrap_or_default());
        _ = writeln!(self.text, "  wire {}{name}{value};", range(bits));
        name
    }

    fn operand(&self, value: Value) -> String {
        match self.function.as_bits(value) {
            Some(bits) => literal(self.function.ty(value).bits(), bits),
            None => self.wires[&value].clone(),
        }
    }

    /// `count` bits of a value, from bit `low` on.
    fn bits(&self, value: Value, low: u32, count: u32) -> String {
        match self.function.as_bits(value) {
            Some(bits) => literal(count, bits >> low & u128::MAX >> (128 - count)),
            None if count == 1 => format!("{}[{low}]", self.wires[&value]),
            None => format!("{}[{}:{low}]", self.wires[&value], low + count - 1),
        }
    }

    /// `count` bits from `low` on, of an expression that is computed at twice the width.
    fn part_of_wide(&mut self, bits: u32, expression: &str, low: u32) -> String {
        format!("{}[{}:{low}]", self.wire("wide", 2 * bits, Some(expression)), low + bits - 1)
    }

    /// A call of a function of this module, which is defined at its first use.
    fn call(&mut self, value: Value, statements: impl FnOnce(&str) -> String) -> String {
        let (op, args) = (self.function.op(value), self.function.args(value));
        let (bits, from) = (self.function.ty(value).bits(), self.function.ty(args[0]).bits());
        if !self.helpers.contains_key(&(op, from)) {
            let (name, inputs) = (self.name(op.name()), ["x", "y"][..args.len()].join(", "));
            let (result, input, statements) = (range(bits), range(from), statements(&name));
            _ = writeln!(
                self.text,
                "  function {result}{name}(input {input}{inputs});\n{statements}  endfunction"
            );
            self.helpers.insert((op, from), name);
        }
        let args: Vec<String> = args.iter().map(|&arg| self.operand(arg)).collect();
        format!("{}({})", self.helpers[&(op, from)], args.join(", "))
    }

    /// Finds the first one by spreading it, and encodes its place. Both take few levels.
    fn count_zeros(&mut self, is_leading: bool, bits: u32, input: &str) -> String {
        let (shift, mut spread) =
            (if is_leading { ">>" } else { "<<" }, self.wire("spread", bits, Some(input)));
        for distance in (0..bits.ilog2()).map(|level| 1 << level) {
            spread =
                self.wire("spread", bits, Some(&format!("{spread} | {spread} {shift} {distance}")));
        }
        let first = self.wire("first", bits, Some(&format!("{spread} & ~({spread} {shift} 1)")));
        let digit = |level: u32| {
            let counts = (0..bits).filter(|count| count >> level & 1 == 1);
            let mask =
                counts.map(|count| 1 << if is_leading { bits - 1 - count } else { count }).sum();
            format!(", |({first} & {})", literal(bits, mask))
        };
        format!(
            "{{~{spread}[{}]{}}}",
            if is_leading { 0 } else { bits - 1 },
            (0..bits.ilog2()).rev().map(digit).collect::<String>()
        )
    }

    fn lookup(&mut self, value: Value, table: Table) -> String {
        let (ty, length) = (table.ty(), table.entries().len());
        let index_bits = self.function.ty(self.function.args(value)[0]).bits();
        self.call(value, |name| {
            let index = match length.is_power_of_two() {
                true => format!("x[{}:0]", length.ilog2().clamp(1, index_bits) - 1),
                false => format!("x % {length}"),
            };
            let case = |(at, &entry): (usize, &i64)| {
                let label = if at + 1 == length { "default".into() } else { at.to_string() };
                format!(
                    "      {label}: {name} = {};\n",
                    literal(ty.bits(), ty.unsigned(entry).into())
                )
            };
            format!(
                "    case ({index})\n{}    endcase\n",
                table.entries().iter().enumerate().map(case).collect::<String>()
            )
        })
    }

    /// The output of an instance of one of the modules in `float.v`.
    fn instance(&mut self, value: Value, module: &str, parameters: &str, bits: u32) -> String {
        let args: Vec<String> =
            self.function.args(value).iter().map(|&arg| self.operand(arg)).collect();
        let (output, name) = (self.wire("result", bits, None), self.name("unit"));
        _ = writeln!(
            self.text,
            "  tdcc_{module} #({parameters}) {name} ({}, {output});",
            args.join(", ")
        );
        output
    }

    fn float_expression(&mut self, value: Value) -> Option<String> {
        use Op::*;
        let (op, ty) = (self.function.op(value), self.function.ty(value));
        let from = self.function.ty(self.function.args(value)[0]);
        let (module, parameters) = match op {
            FAdd | StrictFAdd | FSub => {
                ("fadd", format!("{}, {}", float_format(ty), u8::from(op == FSub)))
            }
            FMul | StrictFMul => ("fmul", float_format(ty)),
            Fma | FDiv | FSqrt => (op.name(), float_format(ty)),
            FpExtend | FpRound => {
                ("resize", format!("{}, {}", float_format(from), float_format(ty)))
            }
            SIntToFp | UIntToFp => (
                "from_integer",
                format!("{}, {}, {}", float_format(ty), from.bits(), u8::from(op == SIntToFp)),
            ),
            FpToSInt | FpToUInt => {
                // As x86 does it: through the signed integer of 32 or 64 bits that holds the result.
                let bits =
                    (ty.bits() + u32::from(op == FpToUInt)).next_power_of_two().clamp(32, 64);
                let signed = u8::from(op == FpToSInt || ty != Type::I64);
                let whole = self.instance(
                    value,
                    "to_integer",
                    &format!("{}, {bits}, {signed}", float_format(from)),
                    bits,
                );
                return Some(format!("{whole}[{}:0]", ty.bits() - 1));
            }
            Compare(cond) if cond.is_float() => {
                let orders = [None, Some(Greater), Some(Equal), Some(Less)];
                let mask = String::from_iter(
                    orders.map(|order| if cond.holds(order) { '1' } else { '0' }),
                );
                return Some(format!(
                    "|({} & 4'b{mask})",
                    self.instance(value, "fcompare", &float_format(from), 4)
                ));
            }
            _ => return None,
        };
        Some(self.instance(value, module, &parameters, ty.bits()))
    }

    /// It is assigned to a wire of the value's width, which Verilog extends the operands to.
    fn expression(&mut self, value: Value) -> String {
        use Op::*;
        if let Some(expression) = self.float_expression(value) {
            return expression;
        }
        let function = self.function;
        let (op, ty, args) = (function.op(value), function.ty(value), function.args(value));
        let (bits, top) = (ty.bits(), ty.bits() - 1);
        let [a, b, c] =
            [0, 1, 2].map(|at| args.get(at).map(|&arg| self.operand(arg)).unwrap_or_default());
        let is_signed = matches!(
            op,
            MulHiS | SDiv | SRem | Sra | SMin | SMax | AbdS | Sext | SAddSat | SSubSat
        ) || matches!(op, Compare(cond) if cond.is_signed());
        let [x, y] =
            [&a, &b].map(|it| if is_signed { format!("$signed({it})") } else { it.clone() });
        let count = |at: usize, mask: u32| self.bits(args[at], 0, mask.count_ones());
        let pieces = |size: u32| -> Vec<String> {
            (0..bits / size).map(|at| self.bits(args[0], at * size, size)).collect()
        };
        let half = |at: usize| 64 * (function.as_const(args[at]).unwrap_or(0) as u32 % 2);
        let operator = match op {
            Add => "+",
            Sub => "-",
            Mul => "*",
            UDiv | SDiv => "/",
            URem | SRem => "%",
            And => "&",
            Or => "|",
            Xor => "^",
            Compare(cond) => cond.operator(),
            _ => "",
        };
        match op {
            _ if !operator.is_empty() => format!("{x} {operator} {y}"),
            Shl => format!("{x} << {}", count(1, shift_mask(ty) as u32)),
            Srl | Sra => format!(
                "{x} {} {}",
                if is_signed { ">>>" } else { ">>" },
                count(1, shift_mask(ty) as u32)
            ),
            Rotl => self.part_of_wide(bits, &format!("{{{a}, {a}}} << {}", count(1, top)), bits),
            Rotr => self.part_of_wide(bits, &format!("{{{a}, {a}}} >> {}", count(1, top)), 0),
            Fshl => self.part_of_wide(bits, &format!("{{{a}, {b}}} << {}", count(2, top)), bits),
            Fshr => self.part_of_wide(bits, &format!("{{{a}, {b}}} >> {}", count(2, top)), 0),
            MulHiU | MulHiS => self.part_of_wide(bits, &format!("{x} * {y}"), bits),
            AvgCeilU => self.part_of_wide(bits, &format!("{a} + {b} + 1'b1"), 1),
            SMin | UMin => format!("{x} < {y} ? {a} : {b}"),
            SMax | UMax => format!("{x} > {y} ? {a} : {b}"),
            AbdU | AbdS => format!("{x} > {y} ? {a} - {b} : {b} - {a}"),
            Abs => format!("{} ? -{a} : {a}", self.bits(args[0], top, 1)),
            UAddSat | USubSat | SAddSat | SSubSat => {
                let sign = if matches!(op, UAddSat | SAddSat) { '+' } else { '-' };
                let sum = self.wire("wide", bits + 1, Some(&format!("{x} {sign} {y}")));
                let saturated = match op {
                    UAddSat | USubSat => {
                        format!("{sum}[{bits}] ? {{{bits}{{1'b{}}}}}", u8::from(op == UAddSat))
                    }
                    _ => format!(
                        "^{sum}[{bits}:{top}] ? {{{sum}[{bits}], {{{top}{{~{sum}[{bits}]}}}}}}"
                    ),
                };
                format!("{saturated} : {sum}[{top}:0]")
            }
            SextInReg => {
                let spare =
                    self.wire("spare", top.count_ones(), Some(&format!("-{}", count(1, top))));
                format!("$signed({a} << {spare}) >>> {spare}")
            }
            Ctpop => pieces(1).join(" + "),
            Bswap => format!("{{{}}}", pieces(8).join(", ")),
            BitReverse => format!("{{{}}}", pieces(1).join(", ")),
            Ctlz | Cttz => self.count_zeros(op == Ctlz, bits, &a),
            Clmul => self.call(value, |name| {
                format!(
                    "    integer i;\n    reg [{top}:0] reversed;\n    for (i = 0; i < {bits}; i = i + 1) begin\n      \
                     reversed = (i == 0 ? 0 : reversed << 1) | y[i];\n      {name}[i] = ^(x & reversed);\n    end\n"
                )
            }),
            Lookup(table) => self.lookup(value, table),
            Zext | Sext | Bitcast => x,
            Trunc => self.bits(args[0], 0, bits),
            Select => format!("|{a} ? {b} : {c}"),
            CondLoad => format!("|{a} ? {} : {bits}'d0", self.wires[&value]),
            FNeg => format!("{{~{}, {}}}", self.bits(args[0], top, 1), self.bits(args[0], 0, top)),
            FAbs => self.bits(args[0], 0, top),
            ExtractElt => self.bits(args[0], half(1), bits),
            InsertElt if half(2) == 0 => format!("{{{}, {b}}}", self.bits(args[0], 64, 64)),
            InsertElt => format!("{{{b}, {}}}", self.bits(args[0], 0, 64)),
            _ => unreachable!("a scalar meaning has no {}", op.name()),
        }
    }
}
