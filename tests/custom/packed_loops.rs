//! Loops that are vectorised with packed AutoSelect records.

use std::fmt::Write;

use serde_json::Value;

use crate::support::Sandbox;
use crate::{counts, sandbox};

#[test]
fn loops_get_packed_records_and_agree_with_cc() {
    let sandbox = sandbox();
    let expected = sandbox.cc_and_run(&["-w", "lanes.c"]).success();
    let mut table = String::new();
    for vectors in ["-ftree-vectorize", "-fno-tree-vectorize"] {
        let flags = ["-O2", "-w", vectors, "--isa", "lanes.td", "lanes.c"];
        assert_eq!(
            sandbox.tdcc_and_run(&[&flags[..], &["--custom=expand"]].concat()).success(),
            expected
        );
        let outcome = sandbox.tdcc(&[&["run", "--profile=json"], &flags[..]].concat());
        // Each loop has 4,950 rounds in all, so a lower count tells how many a use takes.
        let uses = counts(&outcome).into_iter().filter(|it| it.0.contains(" in "));
        uses.for_each(|(name, count)| writeln!(table, "{vectors}: {name}: {count}").unwrap());
        assert_eq!(outcome.success(), expected);
    }
    insta::assert_snapshot!(table);
}

const MAXIMA: &str = "unsigned char a[4096], b[4096], out[4096];
int main(int argc, char **argv) {
    for (int round = 0; round < 50; round++) {
        a[round * argc] = b[round] + 3;
        for (int i = 0; i < 4096; i++) out[i] = a[i] > b[i] ? a[i] : b[i];
    }
    return out[7];
}";

#[test]
fn a_loop_of_maxima_takes_what_is_shorter_and_says_so() {
    let sandbox = sandbox();
    sandbox.write("maxima.c", MAXIMA);
    let eval = |vectors| -> Value {
        let flags =
            ["isa", "eval", "--json", "--no-synthesis", "--isa", "lanes.td", "maxima.c", vectors];
        serde_json::from_str(&sandbox.tdcc(&flags).success()).unwrap()
    };
    let [sse, scalar] = ["-ftree-vectorize", "-fno-tree-vectorize"].map(eval);
    assert_eq!(sse["baseline"], sse["extended"]);
    assert_eq!(scalar["instructions"][0]["count"], 50 * 4096 / 4);
    let executed = |build: &str| scalar[build]["instructions"].as_u64().unwrap();
    assert!(executed("extended") * 4 < executed("baseline"));
    let remarks = sandbox.tdcc(&["-O2", "-c", "--remarks", "--isa", "lanes.td", "maxima.c"]).stderr;
    assert!(
        remarks.contains(
            "maxima.c:5: remark: larger is not used for the whole loop: 16 rounds would take"
        ),
        "{remarks}"
    );
}

/// The suggestion is for the maxima that are written out, and then serves the loop too.
#[test]
fn the_figures_of_a_packed_suggestion_are_those_of_eval() {
    let by_hand = "#define MAX(n) ((x >> n & 255) > (y >> n & 255) ? x >> n & 255 : y >> n & 255) << n
        __attribute__((noinline)) unsigned word(unsigned x, unsigned y) { return MAX(0) | MAX(8) | MAX(16) | MAX(24); }
        __attribute__((constructor)) void first(void) { for (int i = 0; i < 500000; i++) a[0] += word(i * 77777, i * 12345); }";
    let sandbox = Sandbox::with(&[("p.c", &format!("{MAXIMA}\n{by_hand}"))]);
    let report = |words: &[&str]| -> Value {
        let flags =
            [&["isa"], words, &["--json", "--no-synthesis", "-fno-tree-vectorize", "p.c"]].concat();
        serde_json::from_str(&sandbox.tdcc(&flags).success()).unwrap()
    };
    let suggested = report(&["suggest", "--count=1"]);
    sandbox.write("my.td", suggested["file"].as_str().unwrap());
    assert_eq!(suggested["instructions"][0]["count"], 500_000 + 50 * 4096 / 4);
    assert_eq!(report(&["eval", "--isa", "my.td"])["extended"], suggested["extended"]);
}
