//! Runs every scalar operation at every type on the processor, with its operands in registers, in
//! memory and as constants, so that each pattern and each expansion is used. The constant evaluator,
//! which shares nothing with them, gives the right values.

mod support;

use std::fmt::Write;

use support::Sandbox;
use tdcc_ir::{Op, Type, evaluate};

const INTS: [Type; 4] = [Type::I8, Type::I16, Type::I32, Type::I64];
const FLOATS: [Type; 2] = [Type::F32, Type::F64];

/// Calls each function on a pair of words. The function leaves its result in the first.
const MAIN: &str = r#"
#include <stdio.h>
extern void (*functions[])(long *);
int main(void) {
    FILE *calls = fopen("calls", "r");
    long which, words[2];
    while (fscanf(calls, "%ld %ld %ld", &which, &words[0], &words[1]) == 3) {
        functions[which](words);
        printf("%ld\n", words[0]);
    }
}"#;

fn samples(ty: Type) -> Vec<i64> {
    let floats = [0.0, -0.0, 1.0, -1.5, 200.75, 3e9, 1e19, -7e18, f64::INFINITY, f64::NAN];
    let top = 1i64 << (ty.bits() - 1);
    let ints = [
        0,
        1,
        -1,
        3,
        8,
        31,
        127,
        128,
        255,
        -129,
        0xFFFF,
        0xFFFF_FFFF,
        top,
        !top,
        0x1234_5678_9ABC_DEF1,
    ];
    let mut samples: Vec<i64> = match ty {
        Type::F32 => floats.map(|number| (number as f32).to_bits().into()).into(),
        Type::F64 => floats.map(|number| number.to_bits() as i64).into(),
        _ => ints.into(),
    };
    samples.iter_mut().for_each(|bits| *bits = ty.signed(*bits));
    samples.sort();
    samples.dedup();
    samples
}

#[derive(Clone, Copy)]
enum Place {
    Register,
    Memory,
    Constant(i64),
}

#[derive(Default)]
struct Program {
    text: String,
    functions: usize,
    calls: String,
    expected: Vec<(String, Type, i64)>,
}

impl Program {
    fn add(&mut self, name: &str, from: Type, to: Type, places: &[Place]) {
        let op = Op::from_name(name).unwrap();
        let mut body = String::from("second = add first, 8\n");
        let mut operands = Vec::new();
        for (place, word) in places.iter().zip(["first", "second"]) {
            let load = if matches!(place, Place::Memory) { "load" } else { "volatile_load" };
            operands.push(match *place {
                Place::Constant(bits) if from.is_float() => {
                    format!("{from} {:#x}", from.unsigned(bits))
                }
                Place::Constant(bits) => format!("{from} {bits}"),
                _ => {
                    writeln!(body, "{word}_value: {from} = {load} {word}").unwrap();
                    format!("{word}_value")
                }
            });
        }
        writeln!(
            body,
            "result: {to} = {name} {}\nstore result, first\nreturn",
            operands.join(", ")
        )
        .unwrap();
        writeln!(self.text, "function @f{}(first: i64) {{\n{body}}}", self.functions).unwrap();

        let choices = |index: usize| match places.get(index) {
            Some(&Place::Constant(bits)) => vec![bits],
            Some(_) => samples(from),
            None => vec![0],
        };
        for (a, b) in
            choices(0).into_iter().flat_map(|a| choices(1).into_iter().map(move |b| (a, b)))
        {
            if let Some(result) = evaluate(op, to, &[(from, a), (from, b)][..places.len()]) {
                writeln!(self.calls, "{} {a} {b}", self.functions).unwrap();
                self.expected.push((format!("a = {a}, b = {b} in\n{body}"), to, result));
            }
        }
        self.functions += 1;
    }

    fn unary(&mut self, name: &str, from: Type, to: Type) {
        [Place::Register, Place::Memory]
            .into_iter()
            .for_each(|place| self.add(name, from, to, &[place]));
    }

    fn binary(&mut self, name: &str, from: Type, to: Type) {
        for first in [Place::Register, Place::Memory] {
            for second in [Place::Register, Place::Memory]
                .into_iter()
                .chain(samples(from).into_iter().map(Place::Constant))
            {
                self.add(name, from, to, &[first, second]);
            }
            [0, samples(from)[1]]
                .into_iter()
                .for_each(|bits| self.add(name, from, to, &[Place::Constant(bits), first]));
        }
    }

    fn check(self) {
        let table: Vec<String> = (0..self.functions).map(|index| format!("@f{index}")).collect();
        let source = format!("tir 1\n{}data @functions = [{}]\n", self.text, table.join(", "));
        let sandbox =
            Sandbox::with(&[("all.tir", &source), ("main.c", MAIN), ("calls", &self.calls)]);
        // GNU as must make the same program from the assembly.
        for (flags, output) in [
            (&["-c"][..], "all.o"),
            (&["-S"], "all.s"),
            (&["-c", "-march=native"], "native.o"),
            (&["-S", "-masm=intel"], "intel.s"),
        ] {
            sandbox.tdcc(&[flags, &["all.tir", "-o", output]].concat()).success();
            let printed = sandbox.cc_and_run(&["main.c", output]).success();
            assert_eq!(printed.lines().count(), self.expected.len());
            for (line, (case, ty, expected)) in printed.lines().zip(&self.expected) {
                assert_eq!(ty.signed(line.parse().unwrap()), *expected, "{output}: {case}");
            }
        }
    }
}

#[test]
fn integer_arithmetic() {
    let mut program = Program::default();
    for ty in INTS {
        let names = "add sub mul mulhu mulhs udiv sdiv urem srem and or xor shl srl sra rotl rotr \
                     smin smax umin umax uaddsat saddsat usubsat ssubsat";
        names.split(' ').for_each(|name| program.binary(name, ty, ty));
        ["abs", "ctpop", "ctlz", "cttz", "bswap"]
            .into_iter()
            .for_each(|name| program.unary(name, ty, ty));
    }
    program.check();
}

#[test]
fn comparisons() {
    let mut program = Program::default();
    for (types, conditions) in [
        (&INTS[..], "eq ne lt le gt ge ult ule ugt uge"),
        (&FLOATS[..], "oeq one olt ole ogt oge o uo ueq une fult fule fugt fuge"),
    ] {
        for &ty in types {
            conditions
                .split(' ')
                .for_each(|condition| program.binary(&format!("set{condition}"), ty, Type::I8));
        }
    }
    program.check();
}

#[test]
fn floats_and_conversions() {
    let mut program = Program::default();
    for float in FLOATS {
        ["fadd", "fsub", "fmul", "fdiv"]
            .into_iter()
            .for_each(|name| program.binary(name, float, float));
        ["fneg", "fabs", "fsqrt"].into_iter().for_each(|name| program.unary(name, float, float));
        for int in INTS {
            ["sint_to_fp", "uint_to_fp"]
                .into_iter()
                .for_each(|name| program.unary(name, int, float));
            ["fp_to_sint", "fp_to_uint"]
                .into_iter()
                .for_each(|name| program.unary(name, float, int));
        }
        let same_width = Type::int(float.bits()).unwrap();
        program.unary("bitconvert", float, same_width);
        program.unary("bitconvert", same_width, float);
    }
    program.unary("fpextend", Type::F32, Type::F64);
    program.unary("fpround", Type::F64, Type::F32);
    for (index, &wide) in INTS.iter().enumerate() {
        for &narrow in &INTS[..index] {
            ["zext", "sext"].into_iter().for_each(|name| program.unary(name, narrow, wide));
            program.unary("trunc", wide, narrow);
        }
    }
    program.check();
}
