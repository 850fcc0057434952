//! Writes random C programs of counted loops and of neighbouring statements.
//!
//! The loops have every kind of counter and test, and their pointers overlap now and then. Narrow
//! counters wrap, which is defined for `cc -fwrapv` too.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: [&str; 8] =
    ["uint8_t", "int8_t", "int16_t", "uint16_t", "int32_t", "uint32_t", "int64_t", "uint64_t"];
const COUNTS: [u32; 14] = [0, 1, 2, 3, 4, 7, 8, 9, 16, 17, 31, 32, 48, 70];
const EDGES: [&str; 8] =
    ["0", "127", "255", "32767", "65535", "INT32_MAX", "UINT32_MAX", "INT64_MAX"];

const PRELUDE: &str = r#"#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))
enum { SIZE = 8192 };
static unsigned char *areas[3];
static uint64_t hash, state = 1;
struct { int n; void *data; } shared;
static const int table[8] = {3, -1, 4, 1, -5, 9, 2, 6};
static void mix(uint64_t value) { hash = (hash ^ value) * 1099511628211u + (hash >> 40); }
static void fill(int is_float) {
    for (int area = 0; area < 3; area++)
        for (int i = 0; i < SIZE / 8; i++) {
            uint64_t bits = state = state * 6364136223846793005u + 1442695040888963407u;
            bits = bits >> 61 == 0 ? 0x8000800080008000 : bits >> 61 == 1 ? 0x7fff7fffffff00ff : bits ^ bits >> 32;
            /* As floats and as doubles, these are numbers of moderate size. */
            ((uint64_t *)areas[area])[i] = is_float ? (bits & 0x800fffff80ffffff) | 0x4040000040000000 : bits;
        }
}
static void show(void) {
    for (int area = 0; area < 3; area++)
        for (int i = 0; i < SIZE / 8; i++) mix(((uint64_t *)areas[area])[i]);
    printf("%llx\n", (unsigned long long)hash);
}
"#;

struct Generator {
    rng: Rng,
    is_float: bool,
    /// The indexes that the loop uses, in terms of its counter.
    indexes: Vec<String>,
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn element(&mut self) -> String {
        let (array, index) =
            (self.pick(&["a", "a", "b", "b", "b", "d"]), self.pick(&self.indexes.clone()));
        format!("{array}[{index}]")
    }

    fn expression(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.u32(..12) {
                0 => "x".into(),
                1 => self.pick(&["1", "3", "-2", "100", "255", "(short)x", "(uint8_t)x"]).into(),
                2 if !self.is_float => self.pick(&["i", "b[3]", "table[i & 7]"]).into(),
                _ => self.element(),
            };
        };
        let (p, q) = (self.expression(depth), self.expression(depth / 2));
        let (e, f) = (self.element(), self.element());
        let compare = self.pick(&["<", "<=", ">", ">=", "==", "!="]);
        if self.is_float {
            return match self.rng.u32(..6) {
                0 => format!("({e} {compare} {f} ? {e} : {f})"),
                1 => format!("(float)(int)({e} * 3)"),
                2 => format!("({p} / 4.5f)"),
                _ => format!("({p} {} {q})", self.pick(&["+", "-", "+ 0.25 *"])),
            };
        }
        let (low, high) = self.pick(&[(0, 255), (-128, 127), (-32768, 32767), (0, 65535), (3, 90)]);
        match self.rng.u32(..28) {
            0..8 => format!("({p} {} {q})", self.pick(&["+", "+", "-", "*", "*", "&", "|", "^"])),
            8 | 9 => {
                format!("({p} >> {})", self.pick(&["1", "4", "7", "8", "15", "16", "(x & 7)"]))
            }
            10 => format!("({p} * {})", self.pick(&[2, 3, 16, 256, -7, 40000])),
            11 => format!("({}){p}", self.pick(&INTEGERS)),
            12 => format!("{}({p}, {q})", self.pick(&["MIN", "MAX"])),
            13 => format!("CLAMP({e} {} {f}, {low}, {high})", self.pick(&["+", "-"])),
            14 => format!("CLAMP({p}, {low}, {high})"),
            15 => format!("ABS({e} - {f})"),
            16 => format!("({e} {compare} {f} ? {e} - {f} : {f} - {e})"),
            17 => format!("(({e} + {f} + 1) >> 1)"),
            18 => format!("({e} * {f} >> 16)"),
            19 => format!("({p} {compare} {q})"),
            20 => format!("({e} {compare} {f} ? {p} : {q})"),
            21 => format!("((int64_t){e} * {f})"),
            22 => format!("({p} {} {})", self.pick(&["/", "%"]), self.pick(&[3, 8, 255])),
            23 => format!("({p} << {})", self.pick(&["1", "3", "8", "(x & 7)", "(b[i] & 7)"])),
            24 => format!("({} {p})", self.pick(&["-", "~", "!"])),
            25 => format!("({p} + {})", self.pick(&["t", "s", "(t >> 1)"])),
            26 => format!("({e} {compare} {f} {} {p})", self.pick(&["&&", "||"])),
            _ => format!("({e} * {f})"),
        }
    }

    fn statement(&mut self, index: &str) -> String {
        let depth = self.pick(&[0, 1, 1, 1, 2, 2, 3]);
        let (value, other) = (self.expression(depth), self.expression(1));
        let test =
            format!("{} {} {}", self.element(), self.pick(&["<", ">", "=="]), self.expression(0));
        let op = if self.is_float { "+" } else { self.pick(&["+", "+", "+", "-", "^", "|", "&"]) };
        match self.rng.u32(..19) {
            0..5 => format!("d[{index}] = {value};"),
            5 => format!("d[{index}] {op}= {value};"),
            6..10 => format!("s {op}= {value};"),
            10 => format!("s = {}(s, {value});", self.pick(&["MIN", "MAX"])),
            11 => format!("if ({test}) s {op}= {value};"),
            12 => format!("if ({test}) d[{index}] = {value}; else d[{index}] = {other};"),
            13 => format!("d[5] {op}= {value};"),
            14 => format!("t = {value};"),
            15 => format!("if ({test}) d[{index}] = {value};"),
            16 => format!("{{ __typeof__(s) v = {value}; if (v > s) s = v, t = i; }}"),
            17 => format!("if ({test}) s {op}= {value}; else if (x > 0) t {op}= {other};"),
            _ => {
                format!("if ({test}) {}", self.pick(&["d[2] = 1;", "break;", "continue;", "t++;"]))
            }
        }
    }

    /// The body for `width` elements, written out by hand.
    fn body(&mut self, width: u32) -> String {
        let first = self.pick(&[
            "i",
            "i",
            "i",
            "i",
            "i",
            "i",
            "i + 1",
            "i + k",
            "80 - i",
            "2 * i",
            "2 * i + 1",
        ]);
        self.indexes = vec![first.into(); 3];
        for _ in 0..self.pick(&[0, 0, 1, 2]) {
            let index = self.pick(&[
                "i",
                "i + 1",
                "i - 1",
                "i + 2",
                "i - 4",
                "i + 16",
                "i + k",
                "k - i + 80",
                "2 * i",
                "3 * i",
                "4 * i + 1",
                "i * k",
                "(uint8_t)(i + 250)",
            ]);
            self.indexes.push(index.into());
        }
        let statements: String =
            (0..self.pick(&[1, 1, 1, 2, 3])).map(|_| self.statement(first)).collect();
        match first {
            "2 * i" => format!("{statements} d[2 * i + 1] = {};", self.expression(1)),
            _ if statements.contains("break") || statements.contains("continue") => statements,
            _ => (0..width).map(|lane| statements.replace("[i", &format!("[{lane} + i"))).collect(),
        }
    }

    fn function(&mut self) -> String {
        let counter = self.pick(&[
            "int", "int", "int", "int", "long", "long", "size_t", "unsigned", "short", "uint8_t",
            "int8_t", "uint16_t",
        ]);
        let fixed = self.pick(&COUNTS).to_string();
        let limit = self.pick(&["n", "n", "n", "(size_t)n", "(unsigned)n", &fixed]);
        let width = self.pick(&[1, 1, 1, 1, 2, 4, 8]);
        // An unsigned index below zero would be far away.
        let body = match self.body(width) {
            body if counter == "unsigned" => body.replace("i - ", "i + "),
            body => body,
        };
        let (step, base) = (self.pick(&[1, 1, 2, 3, 4]), self.pick(&EDGES));
        let header = match self.rng.u32(..24) {
            _ if width > 1 && self.rng.bool() => {
                return format!("{{ long i = k; do {{ {body} }} while (0); }}");
            }
            _ if width > 1 => format!("i = 0; i < {limit}; i += {width}"),
            0 => format!("i = 0; i <= {limit}; i++"),
            1 => format!("i = 0; i != {limit}; i++"),
            2 => format!("i = {limit}; i > 0; i--"),
            3 => format!("i = {limit}; i--;"),
            4 => format!("i = k; i < {limit}; i++"),
            5 => format!("i = 1; i + 2 < {limit}; i += 3"),
            6 => {
                return format!(
                    "{counter} i = 0; for (__typeof__(a) end = a + {limit}; a < end; a++, b++, d++) {{ {body} }} mix(*a > 0);"
                );
            }
            7 => return format!("{counter} i = k; do {{ {body} }} while (++i < {limit}); mix(i);"),
            8 => {
                return format!(
                    "for (k = 0; k < 3; k++) for ({counter} i = k; i < {limit}; i++) {{ {body} }}"
                );
            }
            9 => {
                return format!(
                    "__typeof__(s) local[9] = {{0}}; for (int i = 0; i < 8; i++) {{ {body} local[i + 1] = local[i] + s; }} t = local[8];"
                );
            }
            10 if !self.is_float => "i = 0; i < (b[9] & 63); i++".into(),
            11 => format!("i = {limit} / {step} * {step}; i != 0; i -= {step}"),
            12 => format!("i = {limit}; i >= {step} + k; i -= {step}"),
            13 => format!("i = k; i <= {limit} && i < 40 + k; i += {step}"),
            // The counter passes an edge of some type, and the index is its distance from the start.
            14 | 15 => {
                let end = self.pick(&["j != end", "j < end", "j <= end - 1 && j >= start"]);
                return format!(
                    "{counter} start = {base} - 9 * k, end = start + n; int fuel = 0;
    for ({counter} j = start; {end}; j++) {{ int i = ({counter})(j - start); {} {body} }}",
                    if end.contains("<=") { "if (++fuel > 80) break;" } else { "" }
                );
            }
            16 => {
                return format!(
                    "shared.n = n, shared.data = d; {counter} i;
    for (i = 0; i < shared.n; i++) {{ __typeof__(*d) *d = shared.data; {body} }} mix(i);"
                );
            }
            17 => {
                return format!(
                    "a += n, b += n, d += n; for (long i = 0, left = n; left-- > 0; a--, b--, d--) {{ {body} }}"
                );
            }
            18 => {
                return format!(
                    "for (int y = 0; y < k; y++, a += 5, d += {step}) for ({counter} i = 0; i < {limit}; i++) {{ {body} }}"
                );
            }
            19 => {
                return format!(
                    "{counter} i = 0; for (int j = {limit}; i < j; i++, j--) {{ {body} t += a[j]; }} mix(i);"
                );
            }
            _ => format!("i = 0; i < {limit}; i++"),
        };
        format!("{counter} i; for ({header}) {{ {body} }} {}", self.pick(&["", "", "mix(i);"]))
    }
}

pub fn program(seed: u64, functions: u32) -> String {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), is_float: false, indexes: Vec::new() };
    let (mut text, mut calls) = (PRELUDE.to_owned(), String::new());
    text += "static inline int ABS(int x) { return x < 0 ? -x : x; }\n";
    for number in 0..functions {
        let is_float = generator.rng.u32(..8) == 0;
        generator.is_float = is_float;
        let types: &[&str] = if is_float { &["float", "float", "double"] } else { &INTEGERS };
        let usual = generator.pick(types);
        let [d, a, b] = [(); 3].map(|()| {
            if is_float || generator.rng.u32(..4) > 0 { usual } else { generator.pick(types) }
        });
        let sum = if is_float { usual } else { generator.pick(&[usual, "int", "int", "int64_t"]) };
        let restrict = generator.pick(&["", "", "restrict"]);
        writeln!(
            text,
            "__attribute__((noinline)) void f{number}({d} *{restrict} d, {a} *a, {b} *b, int n, int k, int x) {{
    {sum} s = 5, t = 0; {} mix((int64_t)s); mix((int64_t)t);\n}}",
            generator.function()
        )
        .unwrap();
        writeln!(calls, "fill({});", u8::from(is_float)).unwrap();
        for _ in 0..4 {
            let overlaps = restrict.is_empty() && !is_float && generator.rng.u32(..3) == 0;
            let mut pointer = |area| {
                format!(
                    "(void *)(areas[{}] + 1024 + 8 * {})",
                    if overlaps { 0 } else { area },
                    generator.rng.u32(..5)
                )
            };
            let pointers = [0, 1, 2].map(&mut pointer).join(", ");
            let (n, k, x) =
                (generator.pick(&COUNTS), generator.rng.u32(..5), generator.rng.i32(-300..300));
            writeln!(calls, "f{number}({pointers}, {n}, {k}, {x});").unwrap();
        }
        calls += "show();\n";
    }
    text + "int main(void) {
    for (int i = 0; i < 3; i++) areas[i] = calloc(SIZE, 1);\n"
        + &calls
        + "}\n"
}
