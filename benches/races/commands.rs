//! Every command and mode, on a tiny input, a large one and ten times that.
//!
//! The inputs are generated, so that only their size differs.

use std::fmt::Write;

use crate::measure::{interleaved, words};
use crate::support::{Outcome, TDCC, corpus};
use crate::table::{Table, Unit};
use crate::{Plan, folder};

/// For each column, its functions of 12 lines and its records.
const SIZES: [(&str, usize, usize); 3] =
    [("tiny", 1, 1), ("large", 300, 100), ("ten times", 3000, 1000)];

/// Makes what the commands start from.
const PREPARE: &str = "tdcc -O2 --emit=ir p.c -o p.tir; clang-19 -O2 -S -emit-llvm p.c; clang-19 -O2 -c -emit-llvm p.c
    tdcc -O2 --isa one.td p.c -o p; rm -rf counts p.profile; TDCC_PROFILE=p.profile ./p
    tdcc -O2 --count p.c -o counted; TDCC_COUNTS=$PWD/counts ./counted";

const COMMANDS: &[&str] = &[
    "-E p.c",
    "-fsyntax-only p.c",
    "-c -O0 p.c",
    "-c -O0 -g p.c",
    "-c -O2 p.c",
    "-S -O2 p.c",
    "-c -O2 p.tir",
    "-c -O2 p.ll",
    "-c -O2 p.bc",
    "-c -O2 --count p.c",
    "-c -O2 --isa one.td --remarks p.c",
    "-O2 --emit=allocated p.c -o out",
    "-O2 --emit=html --function f0 p.c -o out",
    "run -O2 p.c",
    "run -O2 --isa one.td p.c",
    "run -O2 --isa one.td --custom=trap p.c",
    "run -O2 --isa one.td --custom=expand p.c",
    "run -O2 --isa one.td --profile p.c",
    "dis p",
    "profile p.profile",
    "orders -O2 p.c",
    "isa suggest --no-synthesis p.c",
    "isa eval --no-synthesis --isa one.td p.c",
    "isa eval --no-synthesis --isa one.td --counts counts --html out",
    "isa merge counts -o out",
    "isa check --isa many.td",
    "isa list --isa many.td",
    "isa header --isa many.td",
    "isa explain --isa many.td r0 1 2",
    "isa test --isa many.td r0 --against r0.c",
    "isa export --isa many.td --format=verilog",
    "isa export --isa many.td --format=verilog --test-bench",
    "isa export --isa many.td --format=c",
    "isa export --isa many.td --format=json",
    "isa export --isa some.td --format=llvm --llvm-tree llvm",
];

/// LLVM's formats have free opcodes for about this many.
const MOST_FOR_LLVM: usize = 100;

fn program(functions: usize) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::from("#include <stdio.h>\nunsigned data[64];\n");
    for index in 0..functions {
        let [a, b, c] = [(); 3].map(|()| random.choice(["+", "-", "^", "|", "&", "*"]).unwrap());
        let [m, n] = [(); 2].map(|()| random.u32(1..31));
        _ = writeln!(
            text,
            "unsigned f{index}(unsigned x, unsigned y) {{
    for (int i = 0; i < {m} + (x & 7); i++) {{
        if (data[i] > y) x = (x {a} data[i]) >> {n};
        else y = (y << {m} | y >> (32 - {m})) ^ (x {b} {index});
    }}
    switch (x % 5) {{
    case 0: data[y % 64] = x {c} y; break;
    case 1: case 3: x = x > y ? x - y : y - x; break;
    default: y += printf(\"%.0s\", \"{index}\");
    }}
    return (x ^ y) + (x >> 3);
}}"
        );
    }
    let all: Vec<String> = (0..functions).map(|index| format!("f{index}")).collect();
    let main = "int main(void) {\n    unsigned x = 1;
    for (unsigned i = 0; i < 20 * sizeof all / sizeof *all; i++) x += all[i / 20](x, i);\n    printf(\"%u\\n\", x);\n}";
    format!("{text}unsigned (*all[])(unsigned, unsigned) = {{{}}};\n{main}\n", all.join(", "))
}

fn records(count: usize) -> String {
    let record = |index| {
        format!(
            "def r{index} : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (add (xor $a, $b), (srl (add $a, {index}), 3))>;\n"
        )
    };
    (0..count).map(record).collect()
}

pub fn race(plan: &Plan) {
    if !plan.wants("commands") {
        return;
    }
    let folders = SIZES.map(|(name, functions, count)| {
        let folder = folder(&format!("commands/{name}"));
        let files = [
            ("p.c", program(functions)),
            ("one.td", format!("let AutoSelect = 1 in {}", records(1))),
            ("many.td", records(count)),
            ("some.td", records(count.min(MOST_FOR_LLVM))),
            ("r0.c", "unsigned r0(unsigned a, unsigned b) { return (a ^ b) + (a >> 3); }".into()),
        ];
        files.iter().for_each(|(name, text)| std::fs::write(folder.join(name), text).unwrap());
        let script = format!("tdcc() {{ \"$0\" \"$@\"; }}; ln -sfn \"$1\" llvm; {PREPARE}");
        let mut shell = corpus::command(&["sh", "-ec", &script, TDCC]);
        Outcome::of(shell.arg(corpus::llvm_td(22)).current_dir(&folder)).success();
        folder
    });
    let columns = SIZES.map(|it| it.0);
    let mut time = Table::new("commands: time", Unit::Seconds, &columns);
    let mut memory = Table::new("commands: peak memory", Unit::Bytes, &columns);
    let start = std::env::current_dir().unwrap();
    for command in COMMANDS {
        let costs = folders.each_ref().map(|folder| {
            std::env::set_current_dir(folder).unwrap();
            interleaved(&[vec![words([TDCC].into_iter().chain(command.split(' ')))]])[0]
        });
        time.add(command, costs.iter().map(|it| it.seconds));
        memory.add(command, costs.iter().map(|it| it.peak_bytes));
    }
    std::env::set_current_dir(start).unwrap();
    time.print();
    memory.print();
}
