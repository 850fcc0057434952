//! What `tdcc isa export` writes, read by Icarus Verilog, Yosys, g++ and LLVM.

use std::fmt::Write;

use fastrand::Rng;
use rayon::prelude::*;

use crate::generators::meanings::generate::{Operand, interesting, random_record, single_nodes};
use crate::generators::meanings::suite::Suite;
use crate::support::{Sandbox, corpus, export, files_in, repo};

const SIMULATE: &str = "iverilog -g2005 -o bench bench.v && vvp bench";

fn seeded() -> Rng {
    Rng::with_seed(std::env::var("SEED").map_or(3, |seed| seed.parse().unwrap()))
}

pub fn kinds() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.shell("cp $REPO/tests/eval/programs/kinds.* .").success();
    sandbox
}

#[track_caller]
fn assert_bench_passes(sandbox: &Sandbox, records: &str) {
    let log = sandbox
        .shell(&format!(
            "$TDCC isa export --format=verilog --test-bench {records} > bench.v; {SIMULATE}"
        ))
        .success();
    assert!(log.starts_with("PASS"), "{log}");
}

#[test]
fn the_test_bench_passes_for_every_node_and_for_random_records() {
    let random = &mut seeded();
    let mut records = single_nodes(random, 2);
    records.extend((0..60).map(|number| random_record(random, false, number)));
    assert_bench_passes(&Suite::new(&records, random).sandbox, "random.td");
    for example in files_in(repo("examples/extensions"), "td") {
        assert_bench_passes(&Sandbox::new(), example.to_str().unwrap());
    }
}

#[test]
fn the_test_bench_finds_a_wrong_module_and_yosys_reads_all_kinds() {
    let sandbox = kinds();
    assert_bench_passes(&sandbox, "kinds.td");
    sandbox.shell("yosys -q -p 'read_verilog bench.v; hierarchy -check; proc; check -assert; select -assert-none t:$dlatch'").success();
    sandbox.write(
        "bench.v",
        sandbox
            .read_text("bench.v")
            .replace("ACC_ <= 0", "ACC_ <= 1")
            .replace("ACC <= 0", "ACC <= 1"),
    );
    let outcome = sandbox.shell(SIMULATE);
    assert!(outcome.status != 0 && outcome.stdout.contains("FAIL tdcc_state"), "{outcome:?}");
}

/// Runs each record, whose inputs are `$x0`… of one type, in a program and in Icarus Verilog.
fn assert_verilog_agrees_with_the_program(
    records: &[(String, Vec<(String, u32, &str)>)],
    rows: &[[u64; 4]],
) {
    let mut program = String::from(
        "int printf(const char *, ...);\ntypedef union { long long i64; int i32; float f32; double f64; } cell;\n",
    );
    let cells: Vec<String> = rows
        .iter()
        .map(|row| format!("{{{}}}", row.map(|it| format!("{{{it}u}}")).join(", ")))
        .collect();
    write!(
        program,
        "cell rows[][4] = {{{}}};\nint main(void) {{ for (int i = 0; i < {}; i++) {{\n",
        cells.join(",\n"),
        rows.len()
    )
    .unwrap();
    let (mut isa, mut bench, mut show) =
        (String::new(), String::from("module top;\nreg [63:0] x0, x1, x2, x3;\n"), String::new());
    for (number, (text, ports)) in records.iter().enumerate() {
        isa += text;
        let ((output, bits, ty), inputs) = ports.split_first().unwrap();
        let arguments: Vec<String> =
            (0..).zip(inputs).map(|(at, it)| format!("rows[i][{at}].{}", it.2)).collect();
        writeln!(program, "{{ cell y = {{0}}; y.{ty} = __builtin_x86_op{number}({}); printf(\"op{number} %0{}llx\\n\", y.i64); }}", arguments.join(", "), bits / 4).unwrap();
        let connections: String = (0..)
            .zip(inputs)
            .map(|(at, it)| format!(", .{}(x{at}[{}:0])", it.0, it.1 - 1))
            .collect();
        writeln!(
            bench,
            "wire [{}:0] y{number}; op{number} unit{number} (.{output}(y{number}){connections});",
            bits - 1
        )
        .unwrap();
        write!(show, "$display(\"op{number} %h\", y{number});").unwrap();
    }
    let drive: String = rows
        .iter()
        .map(|[a, b, c, d]| format!("row(64'd{a}, 64'd{b}, 64'd{c}, 64'd{d});\n"))
        .collect();
    write!(bench, "task row(input [63:0] a, b, c, d); begin {{x0, x1, x2, x3}} = {{a, b, c, d}}; #1 {show} end endtask\ninitial begin {drive} end\nendmodule\n").unwrap();
    let sandbox =
        Sandbox::with(&[("my.td", &isa), ("a.c", &(program + "}}")), ("bench.v", &bench)]);
    let expected = sandbox.tdcc(&["run", "--isa", "my.td", "a.c"]).success();
    let found = sandbox
        .shell(&format!("$TDCC isa export --format=verilog my.td >> bench.v; {SIMULATE}"))
        .success();
    for (at, (found, expected)) in found.lines().zip(expected.lines()).enumerate() {
        assert_eq!(
            found,
            expected,
            "{} on {:x?}",
            records[at % records.len()].0,
            rows[at / records.len()]
        );
    }
    assert_eq!(found.lines().count(), records.len() * rows.len());
}

#[test]
fn random_meanings_give_the_programs_results_in_icarus() {
    let random = &mut seeded();
    let port = |it: &Operand| {
        (
            it.name[1..].to_owned(),
            it.shape.bits(),
            if it.shape.bits() == 32 { "i32" } else { "i64" },
        )
    };
    let records = (0..60).map(|number| random_record(random, true, number));
    let records = records
        .filter(|it| it.inputs.iter().all(|input| input.class.starts_with("GR")))
        .enumerate();
    let records: Vec<_> = records
        .map(|(number, it)| {
            (it.text(number), it.outputs.iter().chain(&it.inputs).map(port).collect())
        })
        .collect();
    assert!(records.len() > 25);
    let rows: Vec<_> = (0..60).map(|_| [(); 4].map(|()| interesting(random) as u64)).collect();
    assert_verilog_agrees_with_the_program(&records, &rows);
}

#[test]
fn floats_round_as_the_processor_does_in_icarus() {
    let random = &mut seeded();
    for (bits, class, ty, fraction) in [(32, "FR32", "f32", 23), (64, "FR64", "f64", 52)] {
        let record = |(number, (node, count)): (usize, (&str, usize))| {
            let names = &["a", "b", "c"][..count];
            let list = |prefix: &str| {
                names.iter().map(|name| format!("{prefix}${name}")).collect::<Vec<_>>().join(", ")
            };
            let text = format!(
                "def op{number} : CustomInstr<(outs {class}:$d), (ins {}), ({node} {})>;\n",
                list(&format!("{class}:")),
                list("")
            );
            (text, ["d"].iter().chain(names).map(|name| (name.to_string(), bits, ty)).collect())
        };
        let nodes = [("fadd", 2), ("fsub", 2), ("fmul", 2), ("fdiv", 2), ("fsqrt", 1), ("fma", 3)];
        // Exponents at both ends and near each other, and fractions with long runs, bring out ties,
        // cancellation, subnormals and overflow.
        let mut float = || {
            let top = (1u64 << (bits - fraction - 1)) - 1;
            let exponent = [
                random.u64(..3),
                top - random.u64(..3),
                top / 4 + random.u64(..20),
                top / 2 + random.u64(..3),
                top / 2 - random.u64(..30),
            ];
            let digits = [
                0,
                random.u64(..),
                !0 << random.u32(..fraction),
                random.u64(..4),
                1 << random.u32(..fraction),
            ];
            random.u64(..2) << (bits - 1)
                | random.choice(exponent).unwrap() << fraction
                | random.choice(digits).unwrap() & ((1 << fraction) - 1)
        };
        let rows: Vec<_> = (0..400).map(|_| [(); 4].map(|()| float())).collect();
        assert_verilog_agrees_with_the_program(
            &nodes.into_iter().enumerate().map(record).collect::<Vec<_>>(),
            &rows,
        );
    }
}

#[test]
fn the_simulator_is_also_cpp() {
    kinds().shell("$TDCC isa export --format=c kinds.td > simulator.cc; g++ -Wall -Werror -Wno-unused-function -c simulator.cc").success();
}

/// Patches the tree `llvm-project` in the sandbox, and writes `pinned.td`.
pub fn patch(sandbox: &Sandbox) {
    let outcome = sandbox.shell("$TDCC isa export --format=llvm --partial --llvm-tree llvm-project kinds.td > my.patch; patch -d llvm-project -p1 < my.patch");
    sandbox.write("pinned.td", export::pinned(&sandbox.read_text("kinds.td"), &outcome.stderr));
    assert!(outcome.success().lines().all(|line| line.ends_with(".td")));
}

#[test]
fn the_patched_llvm_makes_its_selector_assembler_and_disassembler() {
    let sandbox = kinds();
    let carry = "def add_carry : CustomInstr<(outs GR64:$sum, GR64:$carry), (ins GR64:$a, GR64:$b),
                     (parallel (set $sum, (add $a, $b)), (set $carry, (setult (add $a, $b), $a)))>;";
    sandbox.write("kinds.td", sandbox.read_text("kinds.td") + carry);
    let parts = "llvm/include llvm/lib/Target/X86 clang/include/clang/Basic";
    sandbox
        .shell(&format!(
            "mkdir llvm-project; cd '{}'; cp -r --parents {parts} $OLDPWD/llvm-project",
            corpus::llvm_td(22).display()
        ))
        .success();
    patch(&sandbox);
    let x86 = "-I llvm/lib/Target/X86 llvm/lib/Target/X86/X86.td";
    let runs = [
        (
            format!("{x86} -gen-dag-isel"),
            &[
                "Dst: (TDCC_add_carry",
                "Dst: (TDCC_store_if",
                "TDCC_shift_add_n_bits",
                "Dst: (TDCC_choose",
            ][..],
        ),
        (format!("{x86} -gen-asm-matcher"), &["X86::TDCC_pick4", "X86::TDCC_bit_field"]),
        (format!("{x86} -gen-disassembler"), &["TDCC_add_loaded", "TDCC_clear_acc", "TDCC_scale"]),
        (
            "llvm/include/llvm/IR/Intrinsics.td -gen-intrinsic-impl".into(),
            &["llvm.x86.sum.lanes", "x86_mix3"],
        ),
        (
            "-I clang/include clang/include/clang/Basic/BuiltinsX86_64.td".into(),
            &["[\"__builtin_x86_sum_lanes\"]"],
        ),
    ];
    runs.par_iter().for_each(|(arguments, expected)| {
        let output = sandbox
            .shell(&format!("cd llvm-project; llvm-tblgen-22 -I llvm/include {arguments}"))
            .success();
        expected
            .iter()
            .for_each(|text| assert!(output.contains(text), "{arguments} gave no {text}"));
    });
}
