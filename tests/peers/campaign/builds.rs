//! Chooses one of the many ways in which tdcc can build a program.

use fastrand::Rng;

use super::programs::{C_FLAGS, Generator, Program};
use crate::generators::lanes;
use crate::support::orders::random_order;

const ARCHITECTURES: [&str; 4] = ["x86-64", "x86-64-v2", "x86-64-v3", "native"];

/// Each is given to one in so many builds.
const OPTIONS: [(&str, u8); 7] = [
    ("-funroll-loops", 4),
    ("-fno-tree-vectorize", 6),
    ("-fPIC", 4),
    ("-g", 12),
    ("-fno-omit-frame-pointer", 12),
    ("-fstack-protector-strong", 20),
    ("-fcf-protection", 20),
];

#[derive(Default)]
pub struct Build {
    /// It builds the program and runs it.
    pub script: String,
    /// For IR from clang, a script that runs LLVM's own code for it.
    pub by_llvm: Option<String>,
    /// The rows of the report that it counts in.
    pub labels: Vec<String>,
    flags: String,
}

impl Build {
    pub fn choose(generator: Generator, program: &Program, rng: &mut Rng) -> Build {
        use Generator::*;
        let mut build = Build::default();
        let is_portable = matches!(
            generator,
            SmallCsmith | Csmith | Loops | Lanes | Statements | Idioms | Expressions
        );
        // The oracle of `.tir` is -O0.
        let levels = ["-O0", "-O1", "-Os", "-O2", "-O2", "-O2", "-O2", "-O2"];
        build.flag(rng.choice(&levels[usize::from(generator == Tir)..]).unwrap());
        let architecture = format!("-march={}", rng.choice(ARCHITECTURES).unwrap());
        build.flag(&architecture);
        OPTIONS.iter().filter(|it| rng.u8(..it.1) == 0).for_each(|it| build.flag(it.0));

        build.flag(if rng.u8(..4) == 0 { "--threads=3" } else { "--threads=1" });

        let mut source = program.source;
        if is_portable && rng.u8(..10) == 0 {
            source = build.through_clang(&architecture, rng);
        }
        let is_suggested =
            is_portable && rng.u8(..if generator == Expressions { 6 } else { 80 }) == 0;
        let records = match generator {
            _ if is_suggested => Some(("suggested", "suggested.td")),
            Meanings => Some(("random", "random.td")),
            Lanes | Loops if rng.u8(..if generator == Lanes { 2 } else { 8 }) == 0 => {
                program.sandbox.write("packed.td", lanes::records(rng.u64(..)));
                // Otherwise SSE's longer vectors would win over most of them.
                if rng.bool() && !build.flags.contains("-fno-tree-vectorize") {
                    build.flag("-fno-tree-vectorize");
                }
                Some(("packed", "packed.td"))
            }
            _ if rng.u8(..16) == 0 => {
                Some(("common", "\"$REPO\"/benches/workloads/common_dags.td"))
            }
            _ => None,
        };
        if rng.u8(..3) == 0 {
            build.flags += &format!(" {}", random_order(rng));
            build.labels.push("--alloc-order".into());
        }
        let others = program.other_inputs;
        if is_suggested {
            let limits =
                rng.choice(["", "--memory", "--outputs 2", "--memory --outputs 2"]).unwrap();
            build.labels.push(format!("isa suggest {limits}"));
            // The counts of unoptimised code do not always carry over to code with records.
            let level = if build.flags.contains("-O0") { "-O2" } else { "" };
            let options = format!("{level} --no-synthesis --count 2 {limits}");
            build.tdcc("isa suggest", &format!("{options} {source} {others} > suggested.td"));
        }
        if let Some((kind, file)) = records {
            build.flags += &format!(" --isa {file}");
            build.labels.push(format!("records: {kind}"));
            build.flag(
                rng.choice([
                    "--custom=patch",
                    "--custom=patch",
                    "--custom=expand",
                    "--custom=trap",
                ])
                .unwrap(),
            );
        }
        let (label, flags, text) = match rng.u8(..60) {
            0 => ("through assembly", "-S", "text.s"),
            1 => ("through assembly", "-S -masm=intel", "text.s"),
            2 | 3 => ("through .tir", "--emit=ir", "text.tir"),
            _ => ("", "", source),
        };
        if text != source {
            build.labels.push(label.into());
            build.tdcc("", &format!("{flags} {source} -o {text}"));
        }
        // A link by `cc` takes as long as the compilation, and tcc's takes no time but lacks libgcc.
        if records.is_none() && others == "-lm" && rng.u8(..10) > 0 {
            build.tdcc("-c", &format!("{text} -o built.o"));
            build.script += "tcc built.o -lm -o built || cc built.o -lm -o built; ./built\n";
        } else {
            build.tdcc("run", &format!("{text} {others}"));
        }
        build
    }

    fn flag(&mut self, flag: &str) {
        self.flags += &format!(" {flag}");
        self.labels.push(flag.into());
    }

    fn tdcc(&mut self, command: &str, arguments: &str) {
        self.script += &format!("$TDCC {command} --verify {C_FLAGS}{} {arguments}\n", self.flags);
    }

    /// Gives the name of the file of IR.
    fn through_clang(&mut self, architecture: &str, rng: &mut Rng) -> &'static str {
        let clang = rng.choice(["clang-19", "clang-22"]).unwrap();
        let level = rng.choice(["-O0", "-O2", "-O2", "-O3"]).unwrap();
        let (form, file) = rng.choice([("-S", "ir.ll"), ("-c", "ir.bc")]).unwrap();
        self.script +=
            &format!("{clang} {C_FLAGS} {level} {architecture} -emit-llvm {form} a.c -o {file}\n");
        self.by_llvm = Some(format!("{clang} {file} -lm -o by-llvm; ./by-llvm"));
        self.labels.extend([format!("{clang} {level}"), format!("clang's {file}")]);
        file
    }
}
