//! The `.tir` text form: what it prints, that it reads back, and where its errors point.

use tdcc_ir::{Effects, Intrinsic, IntrinsicParam, Module, Type, parse, print};

const EVERYTHING: &str = include_str!("tir/everything.tir");

fn empty_module() -> Module {
    let params = [(Type::I32, false), (Type::I8, true)];
    Module::new([Intrinsic {
        name: "x86_pick",
        builtin: "__builtin_x86_pick",
        assembly: None,
        params: params.map(|(ty, immediate)| IntrinsicParam::new(ty, immediate)).to_vec(),
        results: vec![Type::I32],
        effects: Effects::PURE,
    }])
}

fn reprint(text: &str) -> String {
    print(&parse(text, empty_module()).unwrap())
}

#[test]
fn every_construct_prints_and_reads_back() {
    let printed = reprint(EVERYTHING);
    assert_eq!(reprint(&printed), printed);
    insta::assert_snapshot!(printed);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let clean = reprint(EVERYTHING);
    for variant in [
        EVERYTHING.replace('\n', "\r\n"),
        EVERYTHING.replace("    ", "\t"),
        format!("\u{feff}{EVERYTHING}"),
        EVERYTHING.trim_end().to_owned(),
        EVERYTHING.replace("; Every", "; 全部 Every"),
    ] {
        assert_eq!(reprint(&variant), clean);
    }
}

#[test]
fn errors_point_at_their_cause() {
    let changes = [
        ("tir 1", "tir 3"),
        ("tir 1", ""),
        ("add i, 1", "add i， 1"),
        ("file \"main.c\"", "file “main.c”"),
        ("file \"main.c\"", "file \"main.c"),
        ("\\t", "\\q"),
        ("add i, 1", "plus i, 1"),
        ("add i, 1", "add j, 1"),
        ("add i, 1", "add i"),
        ("add i, 1", "add i, x"),
        ("add i, 1", "add i, 4294967296"),
        ("add i, 1", "add i, either"),
        ("add i, 1", "add i, again"),
        ("add i, 1", "fadd i, i"),
        ("wide: i64 = sext", "wide = trunc"),
        ("wide: i64", "wide: i16"),
        ("wide: i64", "i: i64"),
        ("store i8 255", "store 255"),
        ("x86_pick(next, 3)", "x86_pick(next, i)"),
        ("x86_pick", "x86_nothing"),
        ("loop(0, 0.5)", "loop(0)"),
        ("loop(0, 0.5)", "lop(0, 0.5)"),
        ("loop(0, 0.5)", "loop(0, 0.5"),
        ("jump loop(0, 0.5)", "branch i8 1, entry, loop(0, 0.5)"),
        ("    unreachable\n", ""),
        ("return again", "return"),
        ("0xffffffff: done", "1: done"),
        ("function @abort", "function @stop"),
        ("function @abort", "function @printf"),
        ("= thread_local @counter", "= add @counter, 0"),
        ("slot 32 align 16", "slot 32 align 3"),
        ("slot 32", "slot 4000000000"),
        ("alias @main", "alias @start"),
        ("@dispatch 1", "@dispatch 2"),
        ("[zeros 64]", "[i8 1]"),
        ("!1:7", "!2:7"),
        ("second_result low", "second_result wide"),
        ("i64, ...) ->", "i64) ->"),
        ("file \"main.c\"", "data @wide align 64 = [i8 1]"),
        ("[zeros 64]", "[void 0]"),
    ];
    let report = changes.map(|(old, new)| {
        let text = EVERYTHING.replacen(old, new, 1);
        let error = parse(&text, empty_module()).expect_err(new);
        let line = text[..error.span.start].matches('\n').count() + 1;
        let notes: String = error.notes.iter().map(|note| format!("    ({note})\n")).collect();
        format!("{new:?}\n    {line} `{}`: {}\n{notes}", &text[error.span], error.message)
    });
    insta::assert_snapshot!(report.concat());
}

#[test]
fn vectors_tables_and_further_results_read_back() {
    let printed = reprint(include_str!("tir/vectors.tir"));
    assert_eq!(reprint(&printed), printed);
    insta::assert_snapshot!(printed);
}

#[test]
fn a_vector_shift_of_version_1_has_one_count_for_all_lanes() {
    let body = "function @f(a: i64) {\n v: v4i16 = bitconvert a\n w = shl v, 0x3\n x = srl w, v\n return\n}";
    let upgraded = reprint(&format!("tir 1\n{body}"));
    assert!(
        upgraded.contains("shl v1, 3\n") && upgraded.contains("v4: i16 = trunc v3"),
        "{upgraded}"
    );
    assert!(reprint(&format!("tir 2\n{body}")).contains("srl v2, v1"));
}
