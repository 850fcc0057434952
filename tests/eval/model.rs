//! The cycle model, on loops whose pace is known.

use crate::support::Sandbox;
use crate::{eval, named, number};

const TURNS: i64 = 10_000;

/// The cycles of one turn of a loop with this body, and the latency of the record `op`.
fn pace(records: &str, body: &str) -> (i64, i64) {
    let source = format!(
        "volatile unsigned v = 3, turns = {TURNS};
         int main(void) {{
             unsigned x = v, y = v, z = v, k = v;
             for (unsigned n = turns; n; n--) {{ {body} }}
             v = x + y + z;
         }}"
    );
    let sandbox = Sandbox::with(&[("a.c", &source), ("my.td", records)]);
    let report = eval(&sandbox, &["--isa", "my.td", "a.c"]);
    let cycles = number(&report["extended"]["cycles"]);
    ((cycles + TURNS / 2) / TURNS, number(&named(&report["instructions"], "op")["latency"]))
}

fn record(meaning: &str) -> String {
    format!("def op : CustomInstr<(outs GR32:$d), (ins GR32:$a, GR32:$b), {meaning}>;")
}

#[test]
fn latencies_follow_from_meanings_and_add_up_along_chains() {
    let (logic, product) =
        (record("(xor (rotl $a, 5), (and $b, (srl $a, 2)))"), record("(add (mul $a, $b), $b)"));
    let chain = "x = __builtin_x86_op(__builtin_x86_op(x, k), k);";
    assert_eq!(pace(&logic, chain), (2, 1));
    assert_eq!(pace(&product, chain), (6, 3));
    assert_eq!(pace(&format!("let Latency = 9 in {product}"), chain), (18, 9));
}

#[test]
fn independent_chains_overlap_until_a_unit_is_full() {
    let slow = format!("let Latency = 7 in {}", record("(mul $a, $b)"));
    let apart =
        "x = __builtin_x86_op(x, k), y = __builtin_x86_op(y, k), z = __builtin_x86_op(z, k);";
    assert_eq!(pace(&slow, apart).0, 7);
    let unpipelined =
        format!("{slow} def Slow : ProcResource<1>; def : InstrTiming<\"op\", 7, Slow, 5>;");
    assert_eq!(pace(&unpipelined, apart).0, 15);
}

#[test]
fn a_file_can_describe_another_processor() {
    let slow = format!("{} def : InstrTiming<\"imul\", 11, Multipliers>;", record("(add $a, $b)"));
    assert_eq!(pace(&record("(add $a, $b)"), "x *= x;").0, 3);
    assert_eq!(pace(&slow, "x *= x;").0, 11);
}
