//! `tdcc isa export`, as far as it needs no other tool. The random meanings try its simulator.

use serde_json::{Value, json};

use crate::support::{Sandbox, export};
use crate::{named, programs};

const KINDS_OUTPUT: &str = "923 fffffffffffff7b7 8077 33 2c00004d 495 9 14 77 3 1073 -5\n";

/// Only as much of LLVM's tree as the patch changes.
fn stand_in_for_llvm(sandbox: &Sandbox) {
    sandbox.write("tree/llvm/include/llvm/IR/IntrinsicsX86.td", "def int_x86_rdtsc : Intrinsic;\n");
    sandbox.write("tree/llvm/lib/Target/X86/X86InstrInfo.td", "// no last newline");
    sandbox.write("tree/clang/include/clang/Basic/BuiltinsX86_64.td", "\n\n\n\n");
}

#[test]
fn json_has_operands_encodings_meanings_and_right_vectors() {
    let text = programs().tdcc(&["isa", "export", "--format=json", "--isa", "kinds.td"]).success();
    let all: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(all["states"], json!([{ "name": "ACC", "type": "i64" }]));
    let hex = |value: &Value| u64::from_str_radix(&value.as_str().unwrap()[2..], 16).unwrap();
    let vectors = |name| named(&all["instructions"], name)["test_vectors"].as_array().unwrap();
    for vector in vectors("module") {
        assert_eq!(
            hex(&vector["outputs"]["output"]),
            hex(&vector["inputs"]["input"]).abs_diff(hex(&vector["inputs"]["reg"]))
        );
    }
    for vector in vectors("accumulate") {
        assert_eq!(
            hex(&vector["new_state"]["ACC"]),
            hex(&vector["old_state"]["ACC"]).wrapping_add(hex(&vector["inputs"]["clock"]))
        );
    }
    for vector in vectors("store_if") {
        let inputs = &vector["inputs"];
        let store = (hex(&inputs["go"]) != 0)
            .then(|| json!({ "address": inputs["p"], "bytes": 4, "value": inputs["v"] }));
        assert_eq!(vector["stores"], json!(Vec::from_iter(store)));
    }
    let shift = named(&all["instructions"], "shift_add");
    assert_eq!(
        (&shift["inputs"][2]["max"], &shift["encoding"]["body"][1]),
        (&json!(31), &json!(0xB9))
    );
}

#[test]
fn the_pinned_encodings_run_in_every_way() {
    let sandbox = programs();
    stand_in_for_llvm(&sandbox);
    let patch = ["isa", "export", "--format=llvm", "--llvm-tree", "tree", "--isa"];
    let first = sandbox.tdcc(&[&patch[..], &["kinds.td"]].concat());
    sandbox.write("pinned.td", export::pinned(&sandbox.read_text("kinds.td"), &first.stderr));
    let second = sandbox.tdcc(&[&patch[..], &["pinned.td"]].concat());
    assert!(!second.stderr.contains("let "), "{}", second.stderr);
    let records = |diff: String| diff[diff.find("--- a/").unwrap()..].to_owned();
    assert_eq!(records(first.success()), records(second.success()));

    for command in [
        "$TDCC run -O2 --isa kinds.td --custom=expand kinds.c",
        "$TDCC run -O2 --isa pinned.td kinds.c",
        "$TDCC run --isa pinned.td --custom=trap kinds.c",
        "$TDCC -O2 -S --isa pinned.td kinds.c && $TDCC run kinds.s",
        "$TDCC isa export --format=c pinned.td > simulator.c && cc -DSIMULATOR='\"simulator.c\"' host.c -o host
         $TDCC -O2 --isa pinned.td --custom=bare kinds.c && ./host - ./a.out",
    ] {
        assert_eq!(sandbox.shell(command).success(), KINDS_OUTPUT, "{command}");
    }
}

#[test]
fn what_llvm_cannot_express_is_named() {
    let sandbox = Sandbox::new();
    stand_in_for_llvm(&sandbox);
    let unary = "CustomInstr<(outs GR32:$d), (ins GR32:$a)";
    for (record, cause) in [
        ("def wide : CustomInstr<(outs GR32:$d), (ins i32imm:$a, i8imm:$b), (add $a, (zext $b))>;".to_owned(), "`wide` cannot be an LLVM instruction: X86's formats hold two"),
        (format!("def rdtsc : {unary}, (not $a)>;"), "LLVM has an intrinsic int_x86_rdtsc"),
        (format!("def T : Table<i32, [1, 5]>; let AutoSelect = 1 in def box : {unary}, (lookup T, $a)>;"), "`box` gets no pattern for its AutoSelect: LLVM's patterns have no `lookup`"),
        ("def two : CustomInstr<(outs GR32:$d, GR32:$e), (ins GR32:$a), (parallel (set $d, (not $a)), (set $e, $a))>;".into(), "`two` gets no clang builtin"),
    ] {
        sandbox.write("my.td", record);
        let command = "$TDCC isa export --format=llvm --llvm-tree tree my.td";
        let outcome = sandbox.shell(command);
        assert_eq!(outcome.stdout, "");
        let message = outcome.failure();
        assert!(message.contains(cause), "{message}");
        assert!(sandbox.shell(&format!("{command} --partial 2>&1")).success().contains(cause));
    }
    assert!(
        sandbox
            .shell("$TDCC isa export --format=llvm --llvm-tree nowhere")
            .failure()
            .contains("no checkout of LLVM")
    );
}
