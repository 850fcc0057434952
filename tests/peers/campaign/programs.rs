//! The campaign's programs, each with a script that prints what it must print.

use fastrand::Rng;

use crate::generators::meanings::{generate::random_record, suite::Suite};
use crate::generators::{
    calls, expressions, idioms, lanes, llvm_vectors, loops, pointers, statements, tir, volatiles,
};
use crate::support::Sandbox;

/// What every compiler of C is given.
pub const C_FLAGS: &str = "-w -fwrapv -fno-strict-aliasing -ffp-contract=off -I/usr/include/csmith";

/// Gives up on a program that takes more than 30 ms of CPU time, since many of csmith's never end.
const TIMER: &str = "#undef main
int setitimer(), timed_main();
int main(void) { long limit[4] = {0, 0, 0, 30000}; setitimer(1, limit, (void *)0); timed_main(); return 0; }";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generator {
    SmallCsmith,
    Csmith,
    Loops,
    Lanes,
    Statements,
    Idioms,
    Pointers,
    Volatiles,
    Expressions,
    Tir,
    Calls,
    LlvmVectors,
    Meanings,
}

/// How many of 100 programs each makes.
pub const SHARES: [(Generator, usize); 13] = [
    (Generator::SmallCsmith, 24),
    (Generator::Csmith, 1),
    (Generator::Loops, 18),
    (Generator::Lanes, 13),
    (Generator::Statements, 14),
    (Generator::Idioms, 13),
    (Generator::Pointers, 3),
    (Generator::Volatiles, 1),
    (Generator::Expressions, 4),
    (Generator::Tir, 5),
    (Generator::Calls, 1),
    (Generator::LlvmVectors, 2),
    (Generator::Meanings, 1),
];

pub struct Program {
    pub sandbox: Sandbox,
    /// The file that tdcc compiles.
    pub source: &'static str,
    /// What it needs to become a program, once the first oracle has run.
    pub other_inputs: &'static str,
    /// Scripts. Each is asked only if the one before fails or disagrees with tdcc.
    pub oracles: Vec<String>,
}

impl Program {
    fn new(source: &'static str, text: &str, oracle: &str) -> Program {
        let sandbox = Sandbox::with(&[(source, text)]);
        Program { sandbox, source, other_inputs: "-lm", oracles: vec![oracle.into()] }
    }

    /// tcc takes a tenth of gcc's time, and is nearly always right. Some faults are in both.
    fn in_c(text: &str) -> Program {
        let oracle =
            |cc| format!("{cc} -Dmain=timed_main a.c timer.c -lm -o oracle; exec ./oracle");
        let others = ["gcc", "clang-19"].map(|cc| format!("{cc} {C_FLAGS}"));
        let oracles =
            ["tcc -w -I/usr/include/csmith".into()].into_iter().chain(others).map(oracle).collect();
        let sandbox = Sandbox::with(&[("a.c", text), ("timer.c", TIMER)]);
        Program { sandbox, source: "a.c", other_inputs: "-lm", oracles }
    }

    pub fn generate(generator: Generator, seed: u64, rng: &mut Rng) -> Program {
        match generator {
            Generator::SmallCsmith => {
                // Many have no more than one `return`.
                let mut texts =
                    std::iter::repeat_with(|| csmith(rng.u32(..).into(), &small_sizes(rng)));
                Program::in_c(&texts.find(|text| text.len() > 3000).expect("it goes on"))
            }
            Generator::Csmith => Program::in_c(&csmith(seed, "")),
            Generator::Loops => Program::in_c(&loops::program(seed, 6)),
            Generator::Lanes => Program::in_c(&lanes::program(seed, 6)),
            Generator::Statements => Program::in_c(&statements::program(seed, 3)),
            Generator::Idioms => Program::in_c(&idioms::program(seed, 14)),
            Generator::Pointers => Program::in_c(&pointers::program(seed, 10)),
            Generator::Expressions => Program::in_c(&expressions::program(seed)),
            Generator::Volatiles => {
                Program::new("a.c", &volatiles::program(seed, 6), "gcc -w a.c -o oracle; ./oracle")
            }
            Generator::Tir => {
                let text =
                    tir::program(seed, 5) + if rng.u8(..4) == 0 { "optimized\n" } else { "" };
                Program::new("a.tir", &text, "$TDCC -c a.tir; tcc a.o -o oracle; ./oracle")
            }
            Generator::Calls => {
                let [header, mut ours, mut theirs] = calls::program(seed, 5);
                if rng.bool() {
                    std::mem::swap(&mut ours, &mut theirs);
                }
                let program = Program::new("a.c", &ours, "gcc -w -Wno-psabi -c b.c; echo done");
                program.sandbox.write("types.h", header);
                program.sandbox.write("b.c", theirs);
                Program { other_inputs: "b.o", ..program }
            }
            Generator::LlvmVectors => {
                let [ours, theirs, main] = llvm_vectors::program(seed, 3);
                let oracle = "for f in a b; do llc-22 -O1 -relocation-model=pic -filetype=obj $f.ll -o llc-$f.o; done
                    $TDCC run main.c llc-a.o llc-b.o";
                let program = Program::new("a.ll", &ours, oracle);
                program.sandbox.write("b.ll", theirs);
                program.sandbox.write("main.c", main);
                Program { other_inputs: "main.c llc-b.o", ..program }
            }
            Generator::Meanings => {
                let records: Vec<_> =
                    (0..6).map(|number| random_record(rng, false, number)).collect();
                let suite = Suite::new(&records, rng);
                suite.sandbox.write("model.txt", suite.expected_output());
                let oracles = vec!["cat model.txt".into()];
                Program { sandbox: suite.sandbox, source: "random.c", other_inputs: "", oracles }
            }
        }
    }
}

fn small_sizes(rng: &mut Rng) -> String {
    let limits = [
        ("funcs", 1..5),
        ("block-depth", 2..5),
        ("block-size", 2..5),
        ("expr-complexity", 3..11),
        ("array-dim", 1..3),
        ("array-len-per-dim", 3..11),
    ];
    let limits = limits.map(|(name, range)| format!("--max-{name} {} ", rng.u8(range))).concat();
    // Without these, more of a program is left for the optimiser to change.
    let switches = ["--no-volatiles ", "--no-pointers ", "--no-structs ", "--inline-function "];
    limits + &switches.into_iter().filter(|_| rng.u8(..3) == 0).collect::<String>()
}

fn csmith(seed: u64, sizes: &str) -> String {
    let text = Sandbox::new()
        .shell(&format!("exec csmith --concise --no-argc --seed {seed} {sizes}"))
        .success();
    // tcc knows only the second form.
    text.replace("#pragma pack(push)\n#pragma pack(1)", "#pragma pack(push, 1)")
}
