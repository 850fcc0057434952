//! `tdcc isa suggest`: what it finds, that its figures are those of `isa eval`, and that programs
//! do the same under their own suggestions.

#[path = "generators/expressions.rs"]
mod expressions;
mod support;

use expressions::hot_function as program;
use serde_json::Value;
use support::Sandbox;

fn suggest(sandbox: &Sandbox, flags: &[&str]) -> Value {
    serde_json::from_str(
        &sandbox.tdcc(&[&["isa", "suggest", "--json", "--no-synthesis"], flags].concat()).success(),
    )
    .unwrap()
}

fn records(report: &Value) -> Vec<String> {
    let text = |it: &Value| {
        it["record"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    };
    report["instructions"].as_array().unwrap().iter().map(text).collect()
}

#[test]
fn planted_patterns_are_found() {
    let planted: [(&str, &str, &[&str]); 9] = [
        ("unsigned", "return ROTATE(a, 5) ^ ROTATE(a, 11) ^ a >> 3 ^ (b & c);", &[]),
        (
            "unsigned",
            "return (a >> 3 & 31) * (b >> 9 & 7) * (c >> 17 & 63) * (a >> 20 & 15) * (b >> 1 & 3);",
            &[],
        ),
        ("unsigned", "return LARGER(0) | LARGER(8) | LARGER(16) | LARGER(24);", &[]),
        ("unsigned", "return a > b ? a - b : b - a;", &[]),
        ("int", "a += b; if (a < -100) return -100; if (a > 9000) return c; return a ^ 5;", &[]),
        (
            "unsigned",
            "static const unsigned char box[8] = {3, 1, 4, 1, 5, 9, 2, 6}; return box[a & 7] ^ b >> 8;",
            &[],
        ),
        ("long", "return data[a >> 7 & 63] ^ b;", &["--memory", "--count=4"]),
        ("long", "return links[3][2] ^ a ^ b << 1;", &["--memory", "--count=4"]),
        (
            "unsigned",
            "data[63] = (a ^ b) + (a >> 2); return (a ^ b) - (b >> 2);",
            &["--outputs=2", "--count=3"],
        ),
    ];
    let found = planted.map(|(ty, body, flags)| {
        let sandbox = Sandbox::with(&[("p.c", &program(ty, body))]);
        let report = suggest(&sandbox, &[&["p.c", "--count=2"], flags].concat());
        let in_step = report["instructions"]
            .as_array()
            .unwrap()
            .iter()
            .position(|it| it["sites"][0]["function"] == "step");
        format!("{body}\n  {}\n", records(&report)[in_step.expect(body)])
    });
    insta::assert_snapshot!(found.concat());
}

const MIXER: &str = "a += ROTATE(b ^ c, 7); b = (a & b | ~a & c) + (c >> 4 & 255); return (a ^ b >> 9) * 77 + (b >> 12 & 15);";

#[test]
fn the_figures_are_those_of_eval_and_the_file_is_repeatable() {
    let sandbox = Sandbox::with(&[("p.c", &program("unsigned", MIXER))]);
    let report = suggest(&sandbox, &["p.c", "--count=3", "--inputs=2", "--html=p.html"]);
    let file = sandbox
        .tdcc(&[
            "isa",
            "suggest",
            "p.c",
            "--count=3",
            "--inputs=2",
            "--threads=1",
            "--no-synthesis",
        ])
        .success();
    assert_eq!(report["file"], file);
    assert!(
        records(&report).len() == 3 && !file.contains("$c") && !file.contains("load"),
        "{file}"
    );
    assert!(
        file.contains("p.c:6 in step: 2,000") && sandbox.read_text("p.html").contains("<svg"),
        "{file}"
    );

    sandbox.write("my.td", &file);
    let eval = sandbox
        .tdcc(&["isa", "eval", "--json", "--no-synthesis", "--isa", "my.td", "p.c"])
        .success();
    let eval: Value = serde_json::from_str(&eval).unwrap();
    for key in ["baseline", "extended"] {
        assert_eq!(eval[key], report[key]);
    }
    for (index, key) in
        (0..3).flat_map(|index| ["name", "count", "saved", "latency"].map(|key| (index, key)))
    {
        assert_eq!(eval["instructions"][index][key], report["instructions"][index][key]);
    }

    // Records that are kept count as present.
    let more = suggest(&sandbox, &["p.c", "--count=1", "--isa", "my.td", "--rank=cycles"]);
    assert_eq!(more["baseline"], report["extended"]);
    assert!(more["extended"]["cycles"].as_u64() < more["baseline"]["cycles"].as_u64());
}

#[test]
fn the_latency_budget_holds() {
    let sandbox =
        Sandbox::with(&[("p.c", &program("long", "return (a * b + c) * (a ^ 5) * (b | 9) + c;"))]);
    let slowest = |flags: &[&str]| {
        let report = suggest(&sandbox, &[&["p.c", "--count=2"], flags].concat());
        report["instructions"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["latency"].as_u64().unwrap())
            .max()
            .unwrap()
    };
    assert_eq!((slowest(&[]), slowest(&["--latency=1"])), (3, 1));
    assert!(slowest(&["--latency=20"]) > 4);
}

#[test]
fn programs_that_make_built_share_one_extension() {
    let sandbox = Sandbox::with(&[
        ("one.c", &program("unsigned", "return (ROTATE(a, 3) ^ b) + (c | 7) ^ a >> 9;")),
        ("two.c", &program("unsigned", "return (ROTATE(b, 9) ^ c) + (a | 7) ^ b >> 2;")),
    ]);
    sandbox.shell("for p in one two; do $TDCC -O2 --count $p.c -o $p && TDCC_COUNTS=$PWD/counts ./$p; done; rm *.c").success();
    let report = suggest(&sandbox, &["--counts", "counts", "--count=1"]);
    let sites = report["instructions"][0]["sites"].as_array().unwrap();
    assert_eq!(
        sites.iter().map(|it| it["file"].as_str().unwrap()).collect::<Vec<_>>(),
        ["one.c", "two.c"]
    );
}

#[test]
fn it_says_so_when_nothing_is_worth_adding_or_the_program_crashes() {
    let sandbox = Sandbox::with(&[
        ("idle.c", "int main(void) { for (volatile int i = 0; i < 9999; i++) {} }"),
        ("crash.c", "int main(void) { return *(volatile int *)8; }"),
    ]);
    let file = sandbox.tdcc(&["isa", "suggest", "idle.c"]).success();
    assert!(file.starts_with("// Nothing is worth adding") && !file.contains("def "), "{file}");
    assert!(sandbox.tdcc(&["isa", "suggest", "-O0", "idle.c"]).failure().contains("give -O2"));
    assert!(sandbox.tdcc(&["isa", "suggest", "crash.c"]).failure().contains("crashed"));
}

/// `TDCC_SEEDS=1000` makes a longer run.
#[test]
fn random_programs_do_the_same_under_their_own_suggestions() {
    for seed in 0..std::env::var("TDCC_SEEDS").map_or(3, |count| count.parse().unwrap()) {
        let source = expressions::program(seed);
        let sandbox = Sandbox::with(&[("p.c", &source)]);
        let limits =
            [&[][..], &["--memory"], &["--memory", "--outputs=2", "--inputs=4"]][seed as usize % 3];
        let report = suggest(&sandbox, &[&["p.c", "--count=2"], limits].concat());
        assert!(!records(&report).is_empty(), "{source}");
        sandbox.write("my.td", report["file"].as_str().unwrap());
        let expected = sandbox.cc_and_run(&["-fwrapv", "p.c"]).success();
        for mode in ["--custom=patch", "--custom=expand"] {
            let found = sandbox.tdcc(&["run", "-O2", mode, "--isa", "my.td", "p.c"]).success();
            assert_eq!(
                found,
                expected,
                "seed {seed}, {mode}\n{source}{}",
                report["file"].as_str().unwrap()
            );
        }
    }
}
