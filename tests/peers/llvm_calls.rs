//! Code from tdcc calls, is called by, and unwinds through code from LLVM.

use std::fmt::Write;

use rayon::prelude::*;

use crate::support::{LEVELS, Sandbox, repo};

const LEAVES: &str =
    "i1,i8,i16,i24,i32,i64,i128,ptr,float,double,double,x86_fp80,<2 x i32>,<2 x i64>";

/// A random type, and a constant of it that `check` can compare member by member.
struct Sample {
    ty: String,
    constant: String,
    /// Each scalar's indices, type and value.
    leaves: Vec<(String, &'static str, String)>,
}

fn sample(random: &mut fastrand::Rng, depth: u32, path: &str) -> Sample {
    if depth == 0 || !path.is_empty() && random.u32(..4) > 0 {
        let (ty, number) =
            (random.choice(LEAVES.split(',').collect::<Vec<_>>()).unwrap(), random.u8(1..100));
        let constant = match ty {
            "i1" => (number % 2).to_string(),
            "i128" => (u128::from(number) << 70 | 3).to_string(),
            "ptr" => format!("inttoptr (i64 {number} to ptr)"),
            "float" | "double" => format!("{number}.5"),
            "x86_fp80" => format!("0xK4000{:X}", 1 << 63 | u64::from(number)),
            "<2 x i32>" => format!("<i32 1, i32 {number}>"),
            "<2 x i64>" => format!("<i64 2, i64 {number}>"),
            _ => number.to_string(),
        };
        return Sample {
            ty: ty.into(),
            leaves: vec![(path.into(), ty, constant.clone())],
            constant,
        };
    }
    let member = |index| sample(random, depth - 1, &format!("{path}, {index}"));
    let count = 1 + path.len() % 2 + depth as usize;
    let members: Vec<Sample> = (0..count).map(member).collect();
    let list =
        |text: fn(&Sample) -> String| members.iter().map(text).collect::<Vec<_>>().join(", ");
    Sample {
        ty: format!("{{ {} }}", list(|it| it.ty.clone())),
        constant: format!("{{ {} }}", list(|it| format!("{} {}", it.ty, it.constant))),
        leaves: members.into_iter().flat_map(|it| it.leaves).collect(),
    }
}

/// Code that prints `case` unless `%name` equals the sample.
fn check(sample: &Sample, name: &str, case: usize) -> String {
    let mut code = String::new();
    for (index, (path, ty, constant)) in sample.leaves.iter().enumerate() {
        let (leaf, whole) = (format!("%{name}.{index}"), &sample.ty);
        let read = if path.is_empty() { "freeze" } else { "extractvalue" };
        let compare = if ty.contains(['f', 'd']) { "fcmp oeq" } else { "icmp eq" };
        writeln!(code, "{leaf} = {read} {whole} %{name}{path}").unwrap();
        writeln!(code, "{leaf}.ok = {compare} {ty} {leaf}, {constant}").unwrap();
        let last = if ty.starts_with('<') {
            format!("extractelement <2 x i1> {leaf}.ok, i32 1")
        } else {
            format!("freeze i1 {leaf}.ok")
        };
        writeln!(
            code,
            "{leaf}.last = {last}\ncall void @expect(i1 zeroext {leaf}.last, i32 {case})"
        )
        .unwrap();
    }
    code
}

/// A file of functions, and one that calls them.
fn callees_and_caller(seed: u64) -> [String; 2] {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut callees = String::from("declare void @expect(i1 zeroext, i32)\n");
    let (mut declarations, mut calls) = (callees.clone(), String::new());
    for case in 0..150 {
        let mut any = |most| {
            let depth = random.u32(..=most);
            sample(random, depth, "")
        };
        let result = any(3);
        let args: Vec<Sample> = (0..case % 9).map(|_| any(1)).collect();
        let list = |text: &dyn Fn(usize, &Sample) -> String| {
            args.iter().enumerate().map(|(at, it)| text(at, it)).collect::<Vec<_>>()
        };
        let header = format!("{} @f{case}", result.ty);
        let params = list(&|at, it| format!("{} %a{at}", it.ty)).join(", ");
        let checks = list(&|at, it| check(it, &format!("a{at}"), case)).concat();
        let ret = format!("ret {} {}", result.ty, result.constant);
        writeln!(callees, "define {header}({params}) {{\n{checks}{ret}\n}}").unwrap();
        writeln!(declarations, "declare {header}({params})").unwrap();
        let values = list(&|_, it| format!("{} {}", it.ty, it.constant)).join(", ");
        writeln!(calls, "%r{case} = call {header}({values})").unwrap();
        calls += &check(&result, &format!("r{case}"), case);
    }
    let layout = "target datalayout = \"e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128\"";
    let caller = format!("{declarations}define i32 @main() {{\n{calls}ret i32 0\n}}");
    [callees, caller].map(|text| format!("{layout}\n{text}"))
}

#[test]
fn random_types_cross_calls_as_with_llc() {
    let expect =
        "#include <stdio.h>\nvoid expect(_Bool ok, int n) { if (!ok) printf(\"f%d\\n\", n); }";
    (0..2).into_par_iter().for_each(|seed| {
        let [callees, caller] = callees_and_caller(seed);
        let folder = Sandbox::with(&[("0.ll", &callees), ("1.ll", &caller), ("expect.c", expect)]);
        for (ours, theirs) in [("0.ll", "1.ll"), ("1.ll", "0.ll")] {
            let llc = ["-relocation-model=pic", "-filetype=obj", theirs, "-o", "theirs.o"];
            folder.run("llc-22", &llc).success();
            for level in LEVELS {
                let wrong = folder.tdcc_and_run(&[ours, "theirs.o", "expect.c", level]).success();
                let is_wrong =
                    |line: &&str| wrong.lines().any(|it| line.contains(&format!("@{it}(")));
                let headers: Vec<&str> = callees.lines().filter(is_wrong).collect();
                assert!(headers.is_empty(), "{ours} at {level}: {headers:#?}");
            }
        }
    });
}

#[test]
fn exceptions_are_caught_and_cleaned_up_after() {
    let source = r#"
        #include <cstdio>
        struct Noisy { int n; ~Noisy() { std::printf("drop %d\n", n); } };
        __attribute__((noinline)) int raise(int kind) {
            Noisy noisy{kind};
            if (kind == 1) throw 7;
            if (kind == 2) throw 2.5;
            if (kind == 3) throw "text";
            return kind;
        }
        inline int middle(int kind) {
            Noisy noisy{10 + kind};
            try { return raise(kind); } catch (double x) { return x * 2; }
        }
        int main() {
            for (int kind = 0, total = 0; kind < 4; kind++) {
                try { total += middle(kind); } catch (int n) { total += n; } catch (...) { total *= 2; }
                std::printf("total %d\n", total);
            }
        }"#;
    let folder = Sandbox::with(&[("a.cpp", source)]);
    let expected = folder.shell("g++ a.cpp; ./a.out").success();
    for front in LEVELS {
        for back in ["-O0 -c a.ll", "-O2 -c a.ll", "-O2 -fPIC -S a.ll; cc -c a.s"] {
            let script = format!(
                "clang-19 {front} -S -emit-llvm a.cpp; $TDCC --verify {back}; g++ a.o; ./a.out"
            );
            assert_eq!(folder.shell(&script).success(), expected, "{front} {back}");
        }
    }
}

#[test]
fn inline_asm_comes_through_clang() {
    let source = repo("tests/codegen/asm.c");
    let (folder, source) = (Sandbox::new(), source.to_str().unwrap());
    let expected = folder.cc_and_run(&[source]).success();
    let hardened = "-O2 -g -fstack-protector-all -fstack-clash-protection -fcf-protection";
    for clang in ["clang-19 -O0", "clang-19 -O2", &format!("clang-19 {hardened}")] {
        folder.shell(&format!("{clang} -S -emit-llvm '{source}' -o a.ll")).success();
        for level in LEVELS {
            assert_eq!(
                folder.tdcc_and_run(&["a.ll", level]).success(),
                expected,
                "{clang} {level}"
            );
        }
    }
}
