//! Long, deep and damaged programs: each is compiled or refused, and none ends in a crash.

use rayon::prelude::*;
use tdcc_ir::Definition;

use super::{Sandbox, compile};
use crate::support::{files_in, repo};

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

/// `TDCC_FUZZ_ROUNDS` makes it longer.
#[test]
fn damaged_programs_are_compiled_or_refused() {
    let rounds = std::env::var("TDCC_FUZZ_ROUNDS").map_or(40, |rounds| rounds.parse().unwrap());
    let extras = "_Atomic volatile const static extern typedef void _Bool __int128 double long struct union \
        0 -1 1e999 0x7fffffffffffffff [0] [] ... (void) \"\" ' \\ \u{ff0c} \0 # __auto_type inline sizeof";
    files_in(repo("tests/c"), "c").par_iter().for_each(|path| {
        let text = Sandbox::new().run("cc", &["-E", "-P", path.to_str().unwrap()]).success();
        let is_word = |c: &u8| c.is_ascii_alphanumeric() || *c == b'_';
        let words: Vec<&[u8]> = text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).collect();
        let extras: Vec<&[u8]> = extras.split(' ').map(str::as_bytes).collect();
        // The program itself comes after its headers.
        let own = std::fs::metadata(path).unwrap().len() as usize / 2;
        for seed in 0..rounds {
            let (mut random, mut words) = (fastrand::Rng::with_seed(seed), words.clone());
            let first = if seed % 2 == 0 { words.len().saturating_sub(own) } else { 0 };
            for _ in 0..random.usize(1..3) {
                let at = random.usize(first..words.len());
                let mut others = std::iter::repeat_with(|| words[random.usize(first..words.len())]);
                let alike =
                    others.find(|other| is_word(&other[0]) == is_word(&words[at][0])).unwrap();
                match random.u8(..6) {
                    0 => _ = words.remove(at),
                    1 => words.insert(at, extras[random.usize(..extras.len())]),
                    2 => words[at] = extras[random.usize(..extras.len())],
                    _ => words[at] = alike,
                }
            }
            if let Err(error) = compile(words.concat()) {
                assert!(error.source_line.get(error.span).is_some() && error.line > 0);
            }
        }
    });
}
