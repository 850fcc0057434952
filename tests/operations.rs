//! Runs every pure operation at every type that its row allows, and compares each result with the
//! evaluator's, bit for bit. The cases come from the table of operations, so a new row is tested too.

mod support;

use std::fmt::Write;

use fastrand::Rng;
use support::Sandbox;
use tdcc_ir::{Block, Value, evaluate_bits};
use tdcc_ir::{Builder, Effect, Function, Module, Op, Signature, SymbolKind, Table, Type, TypeSet};

/// Calls each function on the values that follow its number. It leaves its result in the first.
const MAIN: &str = r#"
#include <stdio.h>
extern void (*functions[])(void *);
int main(void) {
    FILE *calls = fopen("calls", "r"), *results = fopen("results", "w");
    unsigned __int128 head, values[16];
    while (fread(&head, 16, 1, calls) && fread(values, 16, head >> 64, calls) == head >> 64) {
        functions[(long)head](values);
        fwrite(values, 16, 1, results);
    }
    return fclose(results);
}"#;

fn random_lane(rng: &mut Rng, ty: Type) -> i64 {
    let (top, any) = (1i64 << (ty.bits() - 1), rng.i64(..));
    if ty.is_int() {
        let edges = [0, 1, -1, 2, 7, 8, 127, 128, 255, 0x7FFF, 0xFFFF, 0xFFFF_FFFF, top, !top];
        return [edges[rng.usize(..edges.len())], any, any >> rng.u32(..64)][rng.usize(..3)];
    }
    let edges = [0.0, 1.0, 1.5, 200.75, 3e9, 1e19, 7e18, 1e-310, 1e-40, f64::MAX, f64::INFINITY];
    let bits = |number: f64| match ty {
        Type::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits() as i64,
    };
    let size = match rng.u8(..8) {
        0 => bits(f64::INFINITY) | any,
        1 | 2 => any,
        3 => bits(rng.f64() * 4.0),
        4 => bits(f64::from(rng.u16(..))),
        _ => bits(edges[rng.usize(..edges.len())]),
    };
    size ^ (top * rng.i64(0..2))
}

fn random(rng: &mut Rng, ty: Type) -> u128 {
    ty.from_lanes(std::iter::repeat_with(|| random_lane(rng, ty.lane())))
}

/// Every choice of types for the result and the arguments. A free integer takes just two widths.
fn typings(op: Op, mut places: Vec<TypeSet>) -> Vec<Vec<Type>> {
    if op.typing().narrow(&mut places).is_err() {
        return Vec::new();
    }
    let Some(open) = places.iter().position(|types| types.only().is_none()) else {
        return vec![places.iter().filter_map(|types| types.only()).collect()];
    };
    let is_index =
        open > 0 && places[open] == TypeSet::INTS && !places[0].only().unwrap().is_float();
    let choices = if is_index && op.arity() > Some(1) {
        TypeSet::of(&[Type::I8, Type::I64])
    } else {
        places[open]
    };
    let with = |ty: Type| {
        places[open] = ty.into();
        typings(op, places.clone())
    };
    choices.iter().flat_map(with).collect()
}

fn cases() -> impl Iterator<Item = (Op, Vec<Type>)> {
    let is_tested = |op: &Op| op.effects().summary() <= Effect::MayTrap && op.parts().is_none();
    let tables =
        [(Type::I8, 256), (Type::I16, 3), (Type::F32, 8), (Type::I64, 1)].map(|(ty, length)| {
            Op::Lookup(Table::new(
                ty,
                &Vec::from_iter((0..length).map(|at| at * 0x0123_4567_89AB + 5)),
            ))
        });
    let ops =
        Op::named().filter(is_tested).filter(|op| !matches!(op, Op::Widen | Op::FrameAddress));
    ops.chain(tables).flat_map(|op| {
        let results = if let Op::Lookup(table) = op { table.ty().into() } else { TypeSet::VALUES };
        results.iter().flat_map(move |ty| {
            let arguments = vec![TypeSet::VALUES; op.arity().unwrap_or(ty.lanes() as usize)];
            typings(op, [vec![ty.into()], arguments].concat()).into_iter().map(move |it| (op, it))
        })
    })
}

struct Program {
    module: Module,
    calls: Vec<u8>,
    /// The function's number, its arguments, and the right result.
    expected: Vec<(usize, Vec<u128>, Type, u128)>,
    rng: Rng,
}

impl Program {
    fn new() -> Program {
        Program {
            module: Module::default(),
            calls: Vec::new(),
            expected: Vec::new(),
            rng: Rng::with_seed(1),
        }
    }

    /// Adds a function that loads values of these types, and stores what `body` makes of them.
    /// `inputs` gives the values for each call.
    fn add(
        &mut self,
        types: &[Type],
        body: impl FnOnce(&mut Builder, &[Value]) -> Value,
        inputs: impl IntoIterator<Item = Vec<u128>>,
    ) {
        let number = self.module.functions.len();
        let symbol = self.module.declare(&format!("f{number}"), SymbolKind::Function);
        let mut b = Builder::new(Function::new(symbol, Signature::new(&[Type::I64], &[])));
        let start = b.function.blocks[Block::ENTRY].params[0];
        let load = |(&ty, index)| {
            let address = b.offset(start, 16 * index);
            b.load(ty, address)
        };
        let loaded: Vec<Value> = types.iter().zip(0i64..).map(load).collect();
        let result = body(&mut b, &loaded);
        b.store(result, start);
        b.ret(&[]);
        for values in inputs {
            if let Some(bits) = value_of(&b.function, result, &loaded, &values) {
                let head = number as u128 | (values.len() as u128) << 64;
                self.calls.extend([head].iter().chain(&values).flat_map(|it| it.to_le_bytes()));
                self.expected.push((number, values, b.ty(result), bits));
            }
        }
        self.module.define_function(b.function);
    }

    fn random_inputs(&mut self, types: &[Type], count: usize) -> Vec<Vec<u128>> {
        (0..count).map(|_| types.iter().map(|&ty| random(&mut self.rng, ty)).collect()).collect()
    }

    /// `op`, with its last argument a constant if one is given.
    fn add_operation(&mut self, op: Op, types: &[Type], last: Option<u128>, count: usize) {
        let mut inputs = self.random_inputs(&types[1..], count);
        // Equal lanes are rare by chance.
        if types.len() > 2 && types[1] == types[2] {
            let kept =
                |rng: &mut Rng| types[1].from_lanes(std::iter::repeat_with(|| -1 << rng.u32(..40)));
            inputs.iter_mut().step_by(4).for_each(|it| it[1] = it[0] & kept(&mut self.rng));
        }
        let body = |b: &mut Builder, args: &[Value]| {
            let mut args = args.to_vec();
            if let Some(bits) = last {
                *args.last_mut().unwrap() = b.constant_bits(types[types.len() - 1], bits);
            }
            b.push(op, types[0], &args)
        };
        self.add(&types[1..], body, inputs);
    }

    fn check(self, flags: &[&[&str]]) {
        let mut source = tdcc_ir::print(&self.module);
        let names: Vec<_> = (0..self.module.functions.len()).map(|it| format!("@f{it}")).collect();
        writeln!(source, "data @functions = [{}]", names.join(", ")).unwrap();
        let sandbox = Sandbox::with(&[("all.tir", &source), ("main.c", MAIN)]);
        sandbox.write("calls", &self.calls);
        for flags in flags {
            let output = if flags.contains(&"-S") { "all.s" } else { "all.o" };
            sandbox.tdcc(&[flags, &["all.tir", "-o", output][..]].concat()).success();
            sandbox.cc_and_run(&["main.c", output]).success();
            let results = sandbox.read("results");
            assert_eq!(results.len(), 16 * self.expected.len());
            for (bytes, (number, args, ty, expected)) in results.chunks(16).zip(&self.expected) {
                let function = &self.module.functions[*number];
                let actual = ty.truncate(u128::from_le_bytes(bytes.try_into().unwrap()));
                // These two may be commuted, which changes only the NaN that they pass on.
                let is_loose =
                    function.nodes.values().any(|it| matches!(it.op, Op::FAdd | Op::FMul));
                let is_nan = |bits| {
                    evaluate_bits(
                        Op::Compare(tdcc_ir::Cond::FUnordered),
                        ty.to_int(),
                        &[(*ty, bits); 2],
                    )
                };
                let nans = |bits| {
                    if ty.is_vector() {
                        is_nan(bits).unwrap()
                    } else {
                        is_nan(bits).unwrap().wrapping_neg()
                    }
                };
                let blurred = |bits| if is_loose { bits | nans(bits) } else { bits };
                assert!(
                    blurred(actual) == blurred(*expected),
                    "{flags:?} on {args:#x?} gives {actual:#x}, not {expected:#x}:\n{}",
                    tdcc_ir::print_function(&self.module, function)
                );
            }
        }
    }
}

fn value_of(function: &Function, value: Value, inputs: &[Value], given: &[u128]) -> Option<u128> {
    let input = inputs.iter().position(|&it| it == value).map(|at| given[at]);
    input.or(function.as_bits(value)).or_else(|| {
        let arg = |&arg| Some((function.ty(arg), value_of(function, arg, inputs, given)?));
        let args: Option<Vec<_>> = function.args(value).iter().map(arg).collect();
        evaluate_bits(function.op(value), function.ty(value), &args?)
    })
}

#[test]
fn every_operation_at_every_type() {
    let mut program = Program::new();
    for (op, types) in cases() {
        let last = types[types.len() - 1];
        program.add_operation(op, &types, None, 40);
        if types.len() > 2 && op != Op::BuildVector {
            let (lanes, splat) =
                (random(&mut program.rng, last), last.splat(program.rng.i64(-9..70)));
            for bits in [lanes, splat] {
                program.add_operation(op, &types, Some(bits), 12);
            }
        }
    }
    // GNU as must make the same program from the assembly.
    program.check(&[&["-c"], &["-S", "-O2", "-march=native"]]);
}

#[test]
fn constant_counts_indexes_and_divisors() {
    let mut program = Program::new();
    for (op, types) in cases().filter(|(_, types)| types.iter().any(|ty| ty.bits() == 128)) {
        let (last, width) = (types[types.len() - 1], i64::from(types[1].lane().bits()));
        let numbers = match op {
            Op::Shl | Op::Srl | Op::Sra | Op::Rotl | Op::SextInReg => vec![0, 1, width - 1, width],
            Op::ExtractElt | Op::InsertElt => (0..=types[1].lanes().into()).collect(),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => vec![1, 7, 8, -8, -3, 1 << (width - 1)],
            _ => continue,
        };
        numbers
            .into_iter()
            .for_each(|it| program.add_operation(op, &types, Some(last.splat(it)), 20));
    }
    program.check(&[&["-c"]]);
}

#[test]
fn shuffles() {
    let mut program = Program::new();
    for _ in 0..1200 {
        let mut rng = program.rng.fork();
        let ty = rng.choice(Vec::from_iter(TypeSet::VECTORS.iter())).unwrap();
        let counts =
            [2, 4, 8, 16].into_iter().filter(|&count| Type::vector(ty.lane(), count).is_some());
        let (count, lanes) = (rng.choice(Vec::from_iter(counts)).unwrap(), ty.lanes());
        let (shape, start, size) = (rng.u8(..8), rng.u32(..2 * lanes), 1 << rng.u32(..3));
        let index = |at: u32| match shape {
            0 => start + at,
            1 => start,
            2 => 2 * (at - at % size) + at % size + start % 2 * size,
            3 => {
                at / size % 2 * lanes
                    + at / (2 * size) * size
                    + at % size
                    + start / (lanes / 2) * (lanes / 2)
            }
            4 => at ^ start,
            5 => rng.u32(..lanes),
            6 => (start + at) / 2,
            _ => rng.u32(..2 * lanes),
        };
        let indexes: Vec<u8> = (0..count).map(index).map(|it| it as u8).collect();
        let body = |b: &mut Builder, args: &[Value]| {
            let zero = b.constant(ty, 0);
            let sources = [
                [args[0], args[1]],
                [args[0], args[1]],
                [args[0]; 2],
                [args[0], zero],
                [zero, args[0]],
            ];
            let [first, second] = rng.choice(sources).unwrap();
            b.shuffle(first, second, &indexes)
        };
        let bytes =
            |from: i64| ty.truncate(Type::V16I8.from_lanes((0..16).map(|at| from + 9 * at)));
        program.add(&[ty; 2], body, [vec![bytes(1), bytes(200)]]);
    }
    program.check(&[&["-c"], &["-c", "-march=native"]]);
}

/// Legalisation looks at what made an argument, so here that is another operation.
#[test]
fn operations_on_the_results_of_others() {
    let is_wanted = |(op, types): &(Op, Vec<Type>)| {
        types[0].is_vector()
            && !matches!(
                op,
                Op::FAdd | Op::FMul | Op::Fma | Op::Clmul | Op::BuildVector | Op::Shuffle
            )
    };
    let all: Vec<_> = cases().filter(is_wanted).collect();
    let is_seen_through = |op| {
        use Op::*;
        matches!(
            op,
            Add | Sub
                | Shl
                | Mul
                | Trunc
                | Zext
                | Sext
                | VSelect
                | Compare(_)
                | Splat
                | And
                | Srl
                | Sra
                | SMin
                | SMax
                | Bitcast
        )
    };
    let mut program = Program::new();
    for _ in 0..700 {
        let mut rng = program.rng.fork();
        let types = Vec::from_iter(TypeSet::VECTORS.iter());
        let inputs = program.random_inputs(&types, 8);
        let favoured: Vec<_> = all.iter().filter(|it| is_seen_through(it.0)).collect();
        let result = rng.choice(&types).copied().unwrap();
        let body =
            |b: &mut Builder, inputs: &[Value]| tree(b, &mut rng, &favoured, inputs, result, 3);
        program.add(&types, body, inputs);
    }
    program.check(&[&["-c"], &["-c", "-O2"]]);
}

fn tree(
    b: &mut Builder,
    rng: &mut Rng,
    cases: &[&(Op, Vec<Type>)],
    inputs: &[Value],
    ty: Type,
    depth: u32,
) -> Value {
    let fitting: Vec<_> = cases.iter().filter(|it| it.1[0] == ty).collect();
    let is_rare = |op: Op, rng: &mut Rng| matches!(op, Op::Compare(_)) && rng.u8(..8) > 0;
    let chosen = std::iter::repeat_with(|| rng.choice(&fitting).filter(|it| !is_rare(it.0, rng)))
        .take(9)
        .flatten()
        .next();
    match chosen.filter(|_| depth > 0 && rng.u8(..8) > 0) {
        Some((op, types)) => {
            let args: Vec<_> =
                types[1..].iter().map(|&ty| tree(b, rng, cases, inputs, ty, depth - 1)).collect();
            b.push(*op, ty, &args)
        }
        None if rng.u8(..3) == 0 => b.splat_const(
            ty,
            rng.choice([0, -1, 15, 16, 31, 127, -128, 255, 32767, -32768]).unwrap(),
        ),
        None => {
            let input =
                *inputs.iter().find(|&&it| b.ty(it) == ty || b.ty(it).lane() == ty).unwrap();
            if ty.is_vector() { input } else { b.extract(input, 1) }
        }
    }
}

#[test]
fn a_fused_multiply_add_rounds_once() {
    let mut program = Program::new();
    for (ty, fraction) in [(Type::F32, 23), (Type::F64, 52)] {
        let mut inputs = program.random_inputs(&[ty; 3], 30_000);
        for values in &mut inputs[10_000..] {
            // Short significands make ties, and an addend near the product makes cancellation.
            let rng = &mut program.rng;
            values.iter_mut().for_each(|it| *it &= !0 << (rng.u32(..fraction) * rng.u32(..2)));
            let product = evaluate_bits(Op::FMul, ty, &[(ty, values[0]), (ty, values[1])]).unwrap();
            let step = rng.i64(-2..3) + (rng.i64(-60..60) << fraction) * rng.i64(0..2);
            values[2] =
                ty.truncate(product.wrapping_add(step as u128) ^ rng.u128(..2) << (ty.bits() - 1));
        }
        program.add(&[ty; 3], |b, args| b.push(Op::Fma, ty, args), inputs);
    }
    program.check(&[&["-c"]]);
}

/// Eleven vectors outnumber the argument registers, and all of them live across a call in a loop.
#[test]
fn vectors_cross_calls_and_loops() {
    let mut source = String::from("tir 2\n");
    let mut main = String::from("#include <string.h>\nint main(void) {\n");
    for ty in TypeSet::VECTORS.iter() {
        let list = |item: &dyn Fn(usize) -> String| Vec::from_iter((0..11).map(item)).join(", ");
        let loads: String = (0..11)
            .map(|at| format!("p{at} = add p, {}\nx{at}: {ty} = load p{at}\n", 16 * at))
            .collect();
        let stores: String = (0..11).map(|at| format!("store y{at}, p{at}\n")).collect();
        let (params, first) = (list(&|at| format!("y{at}: {ty}")), list(&|at| format!("x{at}")));
        let (all, rest) = (
            list(&|at| format!("y{at}")),
            Vec::from_iter((1..10).map(|at| format!("y{at}"))).join(", "),
        );
        writeln!(
            source,
            "function @last_{ty}({params}) -> {ty}, {ty} noinline {{\nreturn y10, y0\n}}
            function @turn_{ty}(p: i64) {{\n{loads}jump again(i32 3, {first})
            again(n: i32, {params}):\nlast = call @last_{ty}({all}) -> {ty}, {ty}\nfront = result 1 last\nleft = sub n, 1
            branch n, again(left, last, front, {rest}), done\ndone:\n{stores}return\n}}"
        )
        .unwrap();
        writeln!(
            main,
            "{{ void turn_{ty}(void *); char v[11][16], w[11][16];
            for (int i = 0; i < 176; i++) v[i / 16][i % 16] = i;
            memcpy(w, v, 176); turn_{ty}(v);
            for (int i = 0; i < 11; i++) {{
                if (memcmp(v[(i + 3) % 11], w[i], {0}) || memcmp(v[i] + {0}, w[i] + {0}, 16 - {0})) return 1;
            }} }}",
            ty.bytes()
        )
        .unwrap();
    }
    let sandbox = Sandbox::with(&[("all.tir", &source), ("main.c", &(main + "}"))]);
    for level in support::LEVELS {
        sandbox.tdcc(&["-c", level, "all.tir"]).success();
        sandbox.cc_and_run(&["main.c", "all.o"]).success();
    }
}
