//! Long and deep programs: each is compiled or refused, and none ends in a crash.

use rayon::prelude::*;
use tdcc_ir::Definition;

use super::compile;

/// Far more than any recursion could take.
const LONG: usize = 30_000;

/// Repeats a piece, with its number for `#` and the next number for `@`.
fn numbered(count: usize, piece: &str) -> String {
    (0..count)
        .map(|n| piece.replace('#', &n.to_string()).replace('@', &(n + 1).to_string()))
        .collect()
}

#[test]
fn chains_may_have_any_length() {
    let bodies = [
        numbered(LONG, "if (x == #) x++; else ") + ";",
        format!("switch (x) {{ {} return 1; }}", numbered(LONG, "case #: ")),
        numbered(LONG, "l#: ") + ";",
        format!("x = {}0;", numbered(LONG, "x == # ? 1 : ")),
        format!("x = x{};", numbered(LONG, " + x * #")),
        format!("x = (x{});", numbered(LONG, ", x++")),
        format!("x = x{};", numbered(LONG, " || x == # && x")),
        format!("x = x{};", numbered(LONG, " == x")),
        format!(
            "struct {{ {} }} s = {{ {} }};",
            numbered(LONG, "int m#;"),
            numbered(LONG, ".m# = x,")
        ),
        format!("x = *{};", numbered(LONG, "\"#\" ")),
    ];
    bodies.par_iter().for_each(|body| {
        compile(format!("int f(int x) {{ {body} return x; }}")).unwrap();
    });
}

#[test]
fn a_huge_initialiser_keeps_every_value() {
    let module = compile(format!("int table[] = {{ {} }};", numbered(10 * LONG, "#,"))).unwrap();
    let table = &module.symbols[module.lookup("table").unwrap()];
    let Definition::Data(data) = &table.definition else { panic!("it has no data") };
    assert!(data.bytes.iter().copied().eq((0..10 * LONG as u32).flat_map(u32::to_le_bytes)));
}

#[test]
fn nesting_works_up_to_its_limit_and_is_refused_past_it() {
    // The text before, the piece that opens, the middle, and the piece that closes.
    let shapes = [
        ("", "(", "x", ")"),
        ("", "{", "", "}"),
        ("", "while (x) ", "", ""),
        ("", "-~", "x", ""),
        ("", "(long)", "x", ""),
        ("", "x = ", "1", ""),
        ("", "x ? ", "1", " : 2"),
        ("", "f(", "x", ")"),
        ("", "x || x && x | x ^ x & x == x < x << x + x * (", "x", ")"),
        ("", "({ ", "x", "; })"),
        ("", "sizeof(char[", "1", "])"),
        ("", "(int){", "1", "}"),
        ("", "typeof(", "int", ")"),
        ("", "struct { ", "int a", "; } b"),
        ("int ", "(", "y", ")"),
        ("int ", "*", "y", ""),
        ("int y", "[1]", " = {1}", ""),
        ("int y = ", "{", "1", "}"),
        ("int ", "g(int ", "y", ")"),
        ("typedef int t0;", "typedef struct { t# m; } t@;", "", ""),
    ];
    shapes.par_iter().for_each(|(start, open, middle, close)| {
        let nested = |depth| {
            let (open, close) = (numbered(depth, open), close.repeat(depth));
            compile(format!("int f(int x) {{ {start}{open}{middle}{close}; }}"))
        };
        nested(500).unwrap();
        let error = nested(LONG).map(drop).unwrap_err();
        assert!(error.message.contains("nested more than"), "{open}: {}", error.message);
    });
    let links = |count| {
        compile(format!(
            "struct s {{ struct s *p; }} *f(struct s *p) {{ return p{}; }}",
            "->p".repeat(count)
        ))
    };
    links(4000).unwrap();
    assert!(links(LONG).map(drop).unwrap_err().message.contains("nested more than"));
}
