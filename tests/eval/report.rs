//! What `tdcc isa eval` prints, and when it prints no figures.

use crate::support::Sandbox;
use crate::{eval, named, number, programs};

#[test]
fn each_record_gets_what_it_alone_would_save() {
    let sandbox = programs();
    let report = eval(&sandbox, &["--isa", "distance.td", "distance.c"]);
    let records = report["instructions"].as_array().unwrap();
    let rows: Vec<_> =
        records.iter().map(|it| (it["name"].as_str().unwrap(), number(&it["count"]))).collect();
    assert_eq!(rows, [("sigma", 300), ("unused", 0), ("absdiff", 100)]);
    let saved = |of: &serde_json::Value| {
        number(&of["baseline"]["instructions"]) - number(&of["extended"]["instructions"])
    };
    for (record, function) in [("sigma", "scramble"), ("absdiff", "distance")] {
        let alone = saved(named(&report["functions"], function));
        assert!(alone > 0);
        assert_eq!(named(&report["instructions"], record)["saved"], alone);
    }
    assert_eq!(records.iter().map(|it| number(&it["saved"])).sum::<i64>(), saved(&report));
}

#[test]
fn a_builtin_is_compared_with_its_meaning_and_may_save_nothing() {
    let sandbox = Sandbox::with(&[
        (
            "my.td",
            "let Constraints = \"$a = $d\" in def plus : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), (xor $a, $b)>;
             def ones : CustomInstr<(outs GR32:$d), (ins GR32:$a), (ctpop $a)>;",
        ),
        (
            "a.c",
            "volatile int v = 5, n = 1000;
             __attribute__((noinline)) int f(int a, int b) { return __builtin_x86_plus(a, b); }
             __attribute__((noinline)) int g(int a) { return __builtin_x86_ones(a); }
             int main(void) { for (int i = 0; i < n; i++) v = f(v, i) + g(i); return 3; }",
        ),
    ]);
    let report = eval(&sandbox, &["--isa", "my.td", "a.c"]);
    let [plus, ones] = ["plus", "ones"].map(|name| named(&report["instructions"], name));
    assert_eq!((number(&plus["count"]), number(&plus["saved"])), (1000, 0));
    assert!(number(&ones["saved"]) >= 10_000 && number(&ones["saved_cycles"]) > 0, "{ones}");
    assert!(
        sandbox
            .tdcc(&["isa", "eval", "--isa", "my.td", "a.c"])
            .success()
            .contains("the status was 3")
    );
}

#[test]
fn a_crash_or_a_difference_gives_a_message_and_no_figures() {
    let wrong = "def : Pat<(mul GR32:$a, GR32:$b), (SUB32rr $a, $b)> { let AddedComplexity = 99; }";
    let head = "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\nvolatile int a = 6, b = 7;\nint main(void) { int x = a, y = b; a = 0;";
    for (body, cause) in [
        ("puts(\"oh\"); fflush(0); abort();", "crashed without the records"),
        ("if (x * y != 42) *(volatile int *)0 = 1;", "crashed with the records"),
        ("printf(\"%d\\n\", x * y);", "with the records, it printed `-1` instead of `42`"),
        ("return x * y;", "it ended with exit status: 255 instead of exit status: 42"),
        ("printf(\"pid %d\\n\", getpid());", "differ even without the records"),
    ] {
        let sandbox = Sandbox::with(&[("wrong.td", wrong), ("a.c", &format!("{head} {body} }}"))]);
        let outcome =
            sandbox.tdcc(&["isa", "eval", "--isa", "wrong.td", "--html", "page.html", "a.c"]);
        assert_eq!((&*outcome.stdout, sandbox.names().len()), ("", 2));
        let message = outcome.failure();
        assert!(message.contains(cause) && message.contains("no figures"), "{message}");
        if body.contains("pid") {
            sandbox.tdcc(&["isa", "eval", "a.c", "--ignore-lines", "pid"]).success();
        }
    }
}

#[test]
fn both_builds_read_the_same_standard_input() {
    let source = "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; return n != 200000; }";
    let sandbox = Sandbox::with(&[("a.c", source), ("input", &"x".repeat(200_000))]);
    for command in ["$TDCC isa eval a.c < input", "cat input | $TDCC isa eval a.c"] {
        assert!(sandbox.shell(command).success().contains("the same output and status"));
    }
}

#[test]
fn the_share_of_other_code_is_sampled() {
    let source = "#include <string.h>\n#include <time.h>\nchar big[1 << 20];
        int main(int count, char **words) {
            while (clock() < CLOCKS_PER_SEC / 5)
                if (count > 1) for (int i = 0; i < 50; i++) memset(big, i, sizeof big), (void)*(volatile char *)big;
                else for (volatile int i = 0; i < 1000000; i++) {}
        }";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    let share = |arguments| {
        let report = eval(&sandbox, &["a.c", "--args", arguments]);
        report["time"]["other_code"].as_f64().unwrap() + report["time"]["kernel"].as_f64().unwrap()
    };
    let (own, library) = (share(""), share("library"));
    assert!(own < 0.3 && library > 0.7, "{own} and {library}");
}

#[test]
fn the_page_shows_hot_loops_with_their_source_as_text() {
    let sandbox = programs();
    sandbox.write("<b>.c", sandbox.read("distance.c"));
    sandbox
        .tdcc(&["isa", "eval", "--isa", "distance.td", "<b>.c", "--html", "page.html"])
        .success();
    let page = sandbox.read_text("page.html");
    for part in [
        "<svg",
        "A loop of <code>scramble</code>",
        "(x &lt;&lt; 7 | x &gt;&gt; 25)",
        "class=\"added\"><td>300<td>sigma",
    ] {
        assert!(page.contains(part), "{part} is not in {page}");
    }
    assert!(!page.contains("<b>.c") && !page.contains("<script") && !page.contains("src="));
    assert!(
        sandbox
            .tdcc(&["isa", "eval", "distance.c", "--html", "distance.c"])
            .failure()
            .contains("is an input")
    );
}
