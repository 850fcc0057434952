//! Seeded random meanings. Every mode, the constant folder and the header built by `cc` must give
//! what the model here does, which is written from the manual and shares nothing with tdcc.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::Sandbox;
use crate::{RUNNING_MODES, counts};

const BINARY: &str = "add sub mul mulhu mulhs udiv sdiv urem srem and or xor shl srl sra rotl rotr \
    smin smax umin umax uaddsat saddsat usubsat ssubsat";
const UNARY: &str = "not abs ctpop ctlz cttz bswap";
const COMPARISONS: &str = "seteq setne setlt setle setgt setge setult setule setugt setuge";
const SHIFTS: &str = "shl srl sra rotl rotr";

/// Lanes, and the bits of each.
type Shape = (u32, u32);
const SHAPES: [Shape; 9] =
    [(1, 8), (1, 16), (1, 32), (1, 64), (4, 8), (2, 16), (8, 8), (4, 16), (2, 32)];

/// The three registers' values, then the immediate.
type Inputs = [u64; 4];

#[derive(Clone)]
enum Dag {
    Input(usize, Shape),
    Number(u64, Shape),
    Node(&'static str, Shape, Vec<Dag>),
}

fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn type_name((lanes, bits): Shape) -> String {
    if lanes == 1 { format!("i{bits}") } else { format!("v{lanes}i{bits}") }
}

/// One lane. `bits` is the width of the first argument.
fn model(op: &str, bits: u32, args: &[u64], in_vector: bool) -> i128 {
    let unsigned = |index: usize| i128::from(args.get(index).copied().unwrap_or(0));
    let signed = |index: usize| unsigned(index) << (128 - bits) >> (128 - bits);
    let (a, b, sa, sb) = (unsigned(0), unsigned(1), signed(0), signed(1));
    let (count, most) = ((b % i128::from(bits)) as u32, i128::from(mask(bits)));
    let truth = |holds: bool| i128::from(holds) * if in_vector { -1 } else { 1 };
    let is_set = |bit: &u32| a >> bit & 1 != 0;
    match op {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a.wrapping_mul(b),
        "mulhu" => a.wrapping_mul(b) >> bits,
        "mulhs" => (sa * sb) >> bits,
        "udiv" => a.checked_div(b).unwrap_or(-1),
        "sdiv" => sa.checked_div(sb).unwrap_or(-1),
        "urem" => a.checked_rem(b).unwrap_or(a),
        "srem" => sa.checked_rem(sb).unwrap_or(a),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "not" => !a,
        "shl" => a << count,
        "srl" => a >> count,
        "sra" => sa >> count,
        "rotl" => a << count | a >> (bits - count),
        "rotr" => a >> count | a << (bits - count),
        "smin" => sa.min(sb),
        "smax" => sa.max(sb),
        "umin" => a.min(b),
        "umax" => a.max(b),
        "uaddsat" => (a + b).min(most),
        "usubsat" => (a - b).max(0),
        "saddsat" => (sa + sb).clamp(!(most / 2), most / 2),
        "ssubsat" => (sa - sb).clamp(!(most / 2), most / 2),
        "abs" => sa.abs(),
        "ctpop" => (0..bits).filter(is_set).count() as i128,
        "ctlz" => (0..bits).rev().take_while(|bit| !is_set(bit)).count() as i128,
        "cttz" => (0..bits).take_while(|bit| !is_set(bit)).count() as i128,
        "bswap" => (0..bits / 8).fold(0, |swapped, byte| swapped << 8 | a >> (8 * byte) & 255),
        "zext" | "trunc" => a,
        "sext" => sa,
        "select" => unsigned(if a != 0 { 1 } else { 2 }),
        "seteq" => truth(a == b),
        "setne" => truth(a != b),
        "setlt" => truth(sa < sb),
        "setle" => truth(sa <= sb),
        "setgt" => truth(sa > sb),
        "setge" => truth(sa >= sb),
        "setult" => truth(a < b),
        "setule" => truth(a <= b),
        "setugt" => truth(a > b),
        "setuge" => truth(a >= b),
        _ => unreachable!("{op}"),
    }
}

impl Dag {
    fn shape(&self) -> Shape {
        let (Dag::Input(_, shape) | Dag::Number(_, shape) | Dag::Node(_, shape, _)) = self;
        *shape
    }

    /// Whether it is 1 or 0 in the way of LLVM's `i1`.
    fn is_truth(&self) -> bool {
        let Dag::Node(op, (1, bits), args) = self else { return false };
        let is_all_ones =
            |arg: &Dag| matches!(arg, Dag::Number(number, _) if *number == mask(*bits));
        match *op {
            "xor" if args.iter().any(is_all_ones) => args.iter().any(Dag::is_truth),
            "and" | "or" | "xor" | "not" => args.iter().all(Dag::is_truth),
            _ => op.starts_with("set"),
        }
    }

    fn value(&self, inputs: &Inputs) -> u64 {
        let (lanes, bits) = self.shape();
        let join = |lane: &dyn Fn(u32) -> u64| {
            (0..lanes).fold(0, |whole, index| whole | (lane(index) & mask(bits)) << (index * bits))
        };
        match self {
            Dag::Input(index, _) => inputs[*index] & mask(bits),
            Dag::Number(number, _) => join(&|_| *number),
            Dag::Node("bitconvert", _, args) => args[0].value(inputs),
            Dag::Node("sext", (1, _), args) if args[0].is_truth() => {
                args[0].value(inputs).wrapping_neg() & mask(bits)
            }
            Dag::Node(op, _, args) => {
                let values: Vec<_> =
                    args.iter().map(|arg| (arg.shape(), arg.value(inputs))).collect();
                join(&|index| {
                    let lane = |&((lanes, bits), value): &(Shape, u64)| {
                        value >> (index % lanes * bits) & mask(bits)
                    };
                    let lane: Vec<u64> = values.iter().map(lane).collect();
                    model(op, args[0].shape().1, &lane, lanes > 1) as u64
                        & if self.is_truth() { 1 } else { !0 }
                })
            }
        }
    }

    fn text(&self) -> String {
        match self {
            Dag::Input(index, shape) => format!("({} $x{index})", type_name(*shape)),
            Dag::Number(number, shape) => format!("({} {number:#x})", type_name(*shape)),
            Dag::Node(op, shape, args) => {
                let args: Vec<String> = args.iter().map(Dag::text).collect();
                format!("({} ({op} {}))", type_name(*shape), args.join(", "))
            }
        }
    }

    /// The same value, or as much of it as fits, in another shape.
    fn reshaped(self, to: Shape, random: &mut Rng) -> Dag {
        let from = self.shape();
        let extend = if random.bool() { "zext" } else { "sext" };
        match () {
            () if from == to => self,
            () if from.0 == to.0 => {
                Dag::Node(if from.1 < to.1 { extend } else { "trunc" }, to, vec![self])
            }
            () if from.0 * from.1 == to.0 * to.1 => Dag::Node("bitconvert", to, vec![self]),
            () if from.0 > 1 => self.reshaped((1, from.0 * from.1), random).reshaped(to, random),
            () => self.reshaped((1, to.0 * to.1), random).reshaped(to, random),
        }
    }
}

/// An edge value of some width in every lane, a mix of such lanes, or any value.
fn interesting(random: &mut Rng) -> u64 {
    let bits = random.choice([8, 16, 32, 64]).unwrap();
    let edges =
        [0, 1, 2, bits.into(), u64::from(bits) - 1, mask(bits), mask(bits - 1), 1 << (bits - 1)];
    let (same, kind) = (random.choice(edges).unwrap(), random.u8(..4));
    let lanes = (0..64 / bits).map(|index| match kind {
        0 => random.u64(..) & mask(bits),
        1 => same,
        _ => random.choice(edges).unwrap(),
    } << (index * bits));
    lanes.fold(0, |whole, lane| whole | lane)
}

struct Record {
    /// The bits of each input. The immediate, which has 8, is last if there is one.
    inputs: Vec<(usize, u32)>,
    meaning: Dag,
}

fn random_dag(random: &mut Rng, inputs: &[(usize, u32)], shape: Shape, depth: u32) -> Dag {
    let mut pick =
        |names: &'static str| random.choice(names.split(' ').collect::<Vec<_>>()).unwrap();
    let (binary, unary, comparison) = (pick(BINARY), pick(UNARY), pick(COMPARISONS));
    let other = random.choice(SHAPES).unwrap();
    let scalar_or_same = if other.0 == 1 { other } else { shape };
    let (op, shapes) = match random.u8(..if depth == 0 { 5 } else { 24 }) {
        0 => return Dag::Number(interesting(random) & mask(shape.1), shape),
        1..5 => {
            let &(index, bits) = random.choice(inputs).unwrap();
            return Dag::Input(index, (1, bits)).reshaped(shape, random);
        }
        5..9 => return random_dag(random, inputs, other, depth - 1).reshaped(shape, random),
        9..12 => (unary, vec![shape]),
        12..14 => (comparison, vec![if shape.0 == 1 { scalar_or_same } else { shape }; 2]),
        14..16 => ("select", vec![scalar_or_same, shape, shape]),
        _ if SHIFTS.contains(binary) => (binary, vec![shape, scalar_or_same]),
        _ => (binary, vec![shape; 2]),
    };
    Dag::Node(
        op,
        shape,
        shapes.into_iter().map(|it| random_dag(random, inputs, it, depth - 1)).collect(),
    )
}

fn random_record(random: &mut Rng) -> Record {
    let mut inputs: Vec<_> =
        (0..random.usize(1..=3)).map(|index| (index, 32 << random.u8(..2))).collect();
    inputs.extend(random.bool().then_some((3, 8)));
    let shape = (1, 32 << random.u8(..2));
    let inner = random.choice(SHAPES).unwrap();
    let meaning = random_dag(random, &inputs, inner, 4).reshaped(shape, random);
    // A meaning must be an operation, not a bare number or input.
    let zero = Dag::Number(0, shape);
    Record { inputs, meaning: Dag::Node("or", shape, vec![meaning, zero]) }
}

/// Each operation alone, on each shape. Shifts also get the immediate as their count.
fn single_operations() -> Vec<Record> {
    let (mut records, random) = (Vec::new(), &mut Rng::with_seed(0));
    for shape in SHAPES {
        let bits = (shape.0 * shape.1).max(32);
        let [a, b] = [0, 1].map(|index| Dag::Input(index, (1, bits)).reshaped(shape, random));
        let families = [
            (UNARY, vec![a.clone()]),
            (BINARY, vec![a.clone(), b.clone()]),
            (COMPARISONS, vec![a.clone(), b]),
            (SHIFTS, vec![a, Dag::Input(3, (1, 8))]),
        ];
        for (names, args) in families {
            records.extend(names.split(' ').map(|op| Record {
                inputs: vec![(0, bits), (1, bits), (3, 8)],
                meaning: Dag::Node(op, shape, args.clone()).reshaped((1, bits), random),
            }));
        }
    }
    records
}

fn check(records: &[Record], random: &mut Rng) {
    const ROWS: usize = 40;
    const FOLDED_ROWS: usize = 3;
    let rows: Vec<[u64; 3]> = (0..ROWS).map(|_| [(); 3].map(|()| interesting(random))).collect();
    let table: Vec<String> = rows.iter().map(|[a, b, c]| format!("{{{a}u, {b}u, {c}u}}")).collect();
    let mut program = format!(
        "int printf(const char *, ...);\nunsigned long long rows[][3] = {{{}}};\n",
        table.join(", ")
    );
    let (mut isa, mut main, mut expected) = (String::new(), String::new(), Vec::new());
    for (number, Record { inputs, meaning }) in records.iter().enumerate() {
        let class = |bits: u32| if bits == 8 { "i8imm".into() } else { format!("GR{bits}") };
        let ins: Vec<String> =
            inputs.iter().map(|&(index, bits)| format!("{}:$x{index}", class(bits))).collect();
        let (bits, text) = (meaning.shape().1, meaning.text());
        writeln!(
            isa,
            "def op{number} : CustomInstr<(outs GR{bits}:$dst), (ins {}), {text}>;",
            ins.join(", ")
        )
        .unwrap();

        let immediate = interesting(random) & 255;
        let call = |register: &dyn Fn(usize) -> String| {
            let arg = |&(index, bits): &(usize, u32)| match bits {
                8 => immediate.to_string(),
                32 => format!("(int){}", register(index)),
                _ => register(index),
            };
            let args = inputs.iter().map(arg).collect::<Vec<_>>().join(", ");
            format!(
                "printf(\"%llx\\n\", __builtin_x86_op{number}({args}) & {:#x}ull);\n",
                mask(bits)
            )
        };
        let mut body = format!(
            "for (int i = 0; i < {ROWS}; i++) {}",
            call(&|index| format!("rows[i][{index}]"))
        );
        body.extend(
            rows[..FOLDED_ROWS].iter().map(|row| call(&|index| format!("{}u", row[index]))),
        );
        writeln!(program, "void run{number}(void) {{\n{body}}}").unwrap();
        write!(main, "run{number}();").unwrap();
        for &[a, b, c] in rows.iter().chain(&rows[..FOLDED_ROWS]) {
            let inputs = [a, b, c, immediate];
            expected.push((format!("{:x}", meaning.value(&inputs)), number, inputs));
        }
    }
    let sandbox = Sandbox::with(&[
        ("random.td", &isa),
        ("random.c", &format!("{program}int main(void) {{ {main} }}")),
    ]);
    let compare = |output: String, how: &str| {
        assert_eq!(output.lines().count(), expected.len(), "{how}");
        for (actual, (wanted, number, inputs)) in output.lines().zip(&expected) {
            assert!(
                actual == wanted,
                "{how}: {} on {inputs:x?} gave {actual}, not {wanted}",
                records[*number].meaning.text()
            );
        }
    };

    sandbox.write("random.h", sandbox.tdcc(&["isa", "header", "--isa", "random.td"]).success());
    sandbox
        .run(
            "cc",
            &[
                "-fsyntax-only",
                "-Wall",
                "-Wextra",
                "-Wno-type-limits",
                "-Wno-tautological-compare",
                "-Werror",
                "-xc",
                "random.h",
            ],
        )
        .success();
    compare(sandbox.cc_and_run(&["-include", "random.h", "random.c"]).success(), "the header");
    // Patch mode at -O2 comes below, by way of assembly.
    for (mode, level) in
        RUNNING_MODES.map(|mode| (mode, "-O0")).into_iter().chain([("--custom=expand", "-O2")])
    {
        let output = sandbox.tdcc(&["run", "--isa", "random.td", mode, level, "random.c"]);
        compare(output.success(), &format!("{mode} {level}"));
    }
    sandbox.tdcc(&["-S", "-O2", "--isa", "random.td", "random.c"]).success();
    let uses =
        sandbox.read_text("random.s").lines().filter(|line| line.starts_with("\top")).count();
    assert!(uses <= records.len(), "the calls with constants are folded");
    compare(sandbox.tdcc(&["run", "random.s"]).success(), "the assembly");

    // The header's C is ordinary code, in which AutoSelect finds these meanings and parts of others.
    let plain = (sandbox.read_text("random.h") + &sandbox.read_text("random.c"))
        .replace("__builtin_x86_", "");
    sandbox.write("plain.c", plain);
    sandbox.write("auto.td", format!("let AutoSelect = 1 in {{\n{isa}}}"));
    let output = sandbox.tdcc(&["run", "--profile=json", "--isa", "auto.td", "plain.c"]);
    assert!(counts(&output).len() > records.len() / 2);
    compare(output.success(), "AutoSelect");
}

#[test]
fn every_operation_on_every_type() {
    check(&single_operations(), &mut Rng::with_seed(1));
}

/// `SEED` picks other meanings.
#[test]
fn random_meanings() {
    let mut random = Rng::with_seed(std::env::var("SEED").map_or(2, |seed| seed.parse().unwrap()));
    let records: Vec<Record> = (0..150).map(|_| random_record(&mut random)).collect();
    check(&records, &mut random);
}
