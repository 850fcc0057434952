//! The counts, against single-stepping.

use std::collections::BTreeMap;

use object::{Object, ObjectSymbol};
use serde_json::Value;

use crate::support::Sandbox;
use crate::{eval, named, number, programs};

/// The executed instructions and the bytes of each function.
type Functions = BTreeMap<String, (i64, i64)>;

fn reported(report: &Value, build: &str) -> Functions {
    let figures = |it: &Value| (number(&it[build]["instructions"]), number(&it[build]["bytes"]));
    let functions = report["functions"].as_array().unwrap().iter();
    functions.map(|it| (it["name"].as_str().unwrap().into(), figures(it))).collect()
}

/// Builds a program without counters, and steps through it with `./host`.
pub fn stepped(sandbox: &Sandbox, flags: &[&str], names: &Functions) -> Functions {
    // Each step takes long, so the C library's start and its lazy binding are left out.
    sandbox.write(
        "start.c",
        "__attribute__((constructor)) static void start(void) { __asm__(\"int3\"); }",
    );
    sandbox.tdcc(&[flags, &["start.c", "-static", "-o", "plain"]].concat()).success();
    sandbox.run("./host", &["steps", "./plain"]).success();
    let steps = sandbox.read_text("steps");
    let pair =
        |line: &str| line.split_once(' ').map(|(at, n)| (at.parse().unwrap(), n.parse().unwrap()));
    let steps: BTreeMap<u64, i64> = steps.lines().filter_map(pair).collect();
    let bytes = sandbox.read("plain");
    let file = object::File::parse(&*bytes).unwrap();
    let function = |name: &String| {
        let symbol = file.symbol_by_name(name).unwrap();
        let own = steps.range(symbol.address()..symbol.address() + symbol.size());
        (name.clone(), (own.map(|it| it.1).sum(), symbol.size() as i64))
    };
    names.keys().map(function).collect()
}

#[test]
fn counts_equal_single_stepping_under_threads_fork_exit_longjmp_and_signals() {
    let sandbox = programs();
    sandbox.run("cc", &["host.c", "-o", "host"]).success();
    let variants: [&[&str]; 3] = [
        &["-O0"],
        &["-O2"],
        &["-O2", "--alloc-order=rax,rcx,rbx,rdx", "-fstack-protector-all", "-fcf-protection"],
    ];
    for flags in variants {
        let flags = [flags, &["control.c", "-pthread"]].concat();
        let report = eval(&sandbox, &flags);
        let functions = reported(&report, "baseline");
        assert_eq!(functions, stepped(&sandbox, &flags, &functions), "{flags:?}");
        assert_eq!(
            number(&report["baseline"]["instructions"]),
            functions.values().map(|it| it.0).sum::<i64>()
        );
        assert_eq!(report["baseline"], report["extended"]);
    }
}

#[test]
fn the_extended_counts_equal_single_stepping_in_bare_mode() {
    let sandbox = programs();
    sandbox.shell("$TDCC isa export --format=c distance.td > simulator.c; cc -DSIMULATOR='\"simulator.c\"' host.c -o host").success();
    let flags = ["-O2", "--isa", "distance.td", "--custom=bare", "distance.c"];
    let functions = reported(&eval(&sandbox, &flags), "extended");
    assert_eq!(functions, stepped(&sandbox, &flags, &functions));
}

#[test]
fn orders_counts_what_each_order_executes() {
    let sandbox = programs();
    let text = sandbox
        .tdcc(&[
            "orders",
            "-O2",
            "--run",
            "--rounds=1",
            "--random=0",
            "--json",
            "control.c",
            "-pthread",
        ])
        .success();
    let orders = &serde_json::from_str::<Value>(&text).unwrap()["orders"];
    let [default, few] = ["default", "first-4"].map(|name| named(orders, name));
    for order in [default, few] {
        let registers: Vec<&str> =
            order["registers"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect();
        let alone =
            eval(&sandbox, &["--alloc-order", &registers.join(","), "control.c", "-pthread"]);
        for key in ["instructions", "spills", "reloads", "moves"] {
            assert_eq!(order["executed"][key], alone["baseline"][key], "{key}");
        }
    }
    assert!(number(&few["executed"]["reloads"]) > number(&default["executed"]["reloads"]) + 50);
}

const RACE: &str = "#include <pthread.h>\n#include <unistd.h>\n#include <sys/wait.h>
    void spin(long n);
    static void *work(void *n) { spin((long)n); return 0; }
    int main(void) {
        int child = fork();
        pthread_t threads[4];
        for (int i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)2000000);
        spin(2000000);
        for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
        if (child) wait(0); else _exit(0);
    }";

#[test]
fn threads_and_processes_lose_no_count_in_a_shared_library() {
    let sandbox = Sandbox::with(&[
        ("race.c", RACE),
        ("spin.c", "void spin(long n) { for (volatile long i = 0; i < n; i++) {} }"),
        ("once.c", "void spin(long); int main(void) { spin(2000000); }"),
    ]);
    sandbox
        .shell(
            "$TDCC --count -O2 -shared spin.c -o libspin.so
             $TDCC --count -O2 race.c -pthread ./libspin.so -o race && TDCC_COUNTS=many ./race
             cc once.c ./libspin.so -o once && TDCC_COUNTS=one ./once",
        )
        .success();
    let spin = |folder| {
        number(
            &named(&eval(&sandbox, &["--counts", folder])["functions"], "spin")["baseline"]["instructions"],
        )
    };
    assert!(spin("one") > 4_000_000);
    assert_eq!(spin("many"), 10 * spin("one"));
}

#[test]
fn a_built_program_gives_the_figures_of_its_sources_and_count_files_merge() {
    let sandbox = programs();
    sandbox
        .shell(
            "$TDCC --count -O2 -c distance.c && ar rc distance.a distance.o && $TDCC --count distance.a -o without
             $TDCC --count -O2 --isa distance.td -S distance.c && $TDCC --count distance.s -o with
             ./without && test ! -e tdcc-counts
             for n in 10 70; do TDCC_COUNTS=a ./without $n; TDCC_COUNTS=$PWD/b$n ./with $n; done
             rm with without
             $TDCC isa merge b10 b70 -o b.counts
             cat a/* > a.counts",
        )
        .success();
    let direct =
        eval(&sandbox, &["--isa", "distance.td", "distance.c", "--args", "10", "--", "70"]);
    let variants: [&[&str]; 3] = [
        &["--counts", "a"],
        &["--counts", "b.counts", "--baseline", "a.counts"],
        &["--counts", "b10", "--counts", "b70", "--baseline", "a"],
    ];
    for counts in variants {
        let report = eval(&sandbox, &[counts, &["--isa", "distance.td"]].concat());
        for key in ["baseline", "extended", "instructions", "functions"] {
            assert_eq!(report[key], direct[key], "{counts:?}");
        }
    }
    assert_eq!(named(&direct["instructions"], "absdiff")["count"], 80);
}

#[test]
fn a_counted_object_remembers_its_features() {
    let source = "int main(int count, char **words) { return __builtin_popcount(count) - 1; }";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    sandbox.shell("$TDCC --count -O2 -mpopcnt a.c && TDCC_COUNTS=counts ./a.out").success();
    let [built, with, without] =
        [&["--counts", "counts"][..], &["-mpopcnt", "a.c"], &["a.c"]].map(|it| eval(&sandbox, it));
    assert_eq!(built["baseline"], with["baseline"]);
    assert_ne!(built["baseline"], without["baseline"]);
}

#[test]
fn bad_counts_are_refused() {
    let sandbox = programs();
    sandbox
        .shell(
            "$TDCC --count -O2 --isa distance.td distance.c && TDCC_COUNTS=counts ./a.out
             mkdir empty && cat counts/*.counts > bare.counts && cat counts/* | head -c 300 > cut.counts
             cat counts/* | sed s/xor/add/ > changed.counts",
        )
        .success();
    for (arguments, cause) in [
        ("--counts empty", "there are no counts in empty"),
        ("--counts missing", "cannot read missing"),
        ("--counts distance.c", "is no count file"),
        ("--counts cut.counts", "is damaged"),
        ("--counts changed.counts", "the description of a unit has changed"),
        ("--counts bare.counts", "without their .units file"),
        ("--counts counts", "give the --isa files that it was built with"),
        ("--counts counts --isa distance.td", "--baseline"),
        ("--counts counts distance.c", "takes no other input"),
    ] {
        let message = sandbox.shell(&format!("$TDCC isa eval {arguments}")).failure();
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    let outcome = sandbox.shell("TDCC_COUNTS=no/such/folder ./a.out");
    assert!(outcome.status == 127 && outcome.stderr.contains("TDCC_COUNTS"), "{outcome:?}");
    assert!(
        sandbox
            .shell("$TDCC --count -c distance.c && $TDCC distance.o")
            .failure()
            .contains("link_with_count")
    );
}
