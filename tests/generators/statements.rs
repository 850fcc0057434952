//! Writes C functions that keep many variables alive across branches, calls and jumps.
//!
//! They are for the steps after selection: early returns need no frame, branches end alike, values
//! are spilled and reloaded, and `long double` variables share the x87 stack.

use std::fmt::Write;

use fastrand::Rng;

const INTEGERS: [&str; 10] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "int",
    "unsigned",
    "long",
    "long",
    "unsigned long",
];
const FLOATS: [&str; 4] = ["float", "double", "double", "long double"];
const NUMBERS: &str = "0 1 1 2 3 7 8 (-1) (-2) 31 127 128 255 256 65535 0x7fffffff 0x80000000 0xffffffff 0x100000000 (-129)";

const PRELUDE: &str = r#"#include <setjmp.h>
#include <stdarg.h>
int printf(const char *, ...);
typedef unsigned long U;
typedef struct { int a; short b; unsigned char c; long d; } R;
U hash;
int fuel, row[8] = {3, -1, 4, 1, -5, 9, 2, 6};
R one = {1, 2, 3, 4}, two = {-5, -6, 7, -8};
jmp_buf *target;
__attribute__((noinline)) U mix(U value) { return hash = (hash ^ value) * 1099511628211u + (hash >> 40); }
__attribute__((noinline)) void change(int *p) { *p = *p * 5 + 1; }
__attribute__((noinline)) void leave(int really) { if (really) longjmp(*target, 1); }
static R turn(R r) { r.a += r.c, r.d ^= r.b; return r; }
static long total(int count, ...) {
    va_list list; va_start(list, count); long sum = 0;
    while (count--) sum = sum * 3 + va_arg(list, long), sum += (long)va_arg(list, double);
    va_end(list); return sum;
}
"#;

struct Generator {
    rng: Rng,
    /// The function's integer variables are `v0` and on, and its floats `x0` and on.
    integers: usize,
    floats: usize,
    /// How many integers and floats each function takes, up to the one that is being written.
    signatures: Vec<(usize, usize)>,
}

impl Generator {
    fn word(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(Vec::from_iter(words.split(' '))).unwrap()
    }

    fn variable(&mut self) -> String {
        format!("v{}", self.rng.usize(..self.integers))
    }

    fn place(&mut self) -> String {
        match self.rng.u8(..10) {
            0 => format!("{}[{} & 7]", self.word("row local"), self.variable()),
            1 => format!("{}[{}]", self.word("row local"), self.rng.u8(..3)),
            2 | 3 => format!("{}{}", self.word("p-> p-> one. own."), self.word("a b c d")),
            _ => self.variable(),
        }
    }

    fn integer(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.u8(..12) {
                0..3 => self.word(NUMBERS).into(),
                3 => format!("(int){}", self.float(0)),
                _ => self.place(),
            };
        };
        let (a, b, v) = (self.integer(depth), self.integer(depth / 2), self.place());
        match self.rng.u8(..20) {
            0..8 => format!("({a} {} {b})", self.word("+ + - - * & | ^")),
            8 => format!("({a} {} ({b} & 31))", self.word("<< >>")),
            9 => format!("({a} {} {})", self.word("<< >>"), self.word("1 2 3 8 16 24 31")),
            10 => {
                format!("({a} {} {})", self.word("/ %"), self.word("2 3 7 16 10u (-4) 1000000007"))
            }
            11 => format!("({a} {} (({b} & 255) + 1))", self.word("/ %")),
            12 | 13 => format!("({}){a}", self.rng.choice(INTEGERS).unwrap()),
            14 => format!("({} ? {a} : {b})", self.condition(0)),
            15 => self.condition(depth),
            16 => format!("({v} {})", self.word("&(V-1) &-V ^(V-1) &~V").replace('V', &v)),
            17 => format!("({a} & ((1ul << ({b} & 63)) - 1))"),
            18 => format!("((unsigned){v} << ({b} & 31) | (unsigned){v} >> (- {b} & 31))"),
            _ => format!("({} {a})", self.word("- ~ !")),
        }
    }

    /// Variables stay below a million, so nothing overflows.
    fn float(&mut self, depth: u32) -> String {
        match (depth, self.rng.u8(..6)) {
            (0, 0) => self.word("0.0f 1.5f 0.1 (-3.25L) 1.0").into(),
            (0, 1) => format!("({})(short){}", self.rng.choice(FLOATS).unwrap(), self.place()),
            (0, _) => format!("x{}", self.rng.usize(..self.floats)),
            (_, 0) => format!("({} ? {} : -{})", self.condition(0), self.float(0), self.float(0)),
            _ => format!("({} {} {})", self.float(depth - 1), self.word("+ - *"), self.float(0)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let compare = self.word("< <= > >= == !=");
        match self.rng.u8(..10) {
            0 => format!("({} {compare} {})", self.float(0), self.float(0)),
            1 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.word("&& ||"),
                self.condition(0)
            ),
            2 | 3 => format!("({} {compare} 0)", self.integer(depth)),
            4 | 5 => {
                format!("(({} & {}) == 0)", self.place(), self.word("1 2 4 128 256 0x80000000"))
            }
            _ => format!("({} {compare} {})", self.integer(depth), self.integer(0)),
        }
    }

    fn call(&mut self, callee: usize) -> String {
        let (integers, floats) = self.signatures[callee];
        let mut arguments = vec![self.word("p p &one &two &own").to_owned()];
        arguments.extend((0..integers).map(|_| self.integer(0)));
        arguments.extend((0..floats).map(|_| self.float(0)));
        format!("f{callee}({})", arguments.join(", "))
    }

    fn block(&mut self, depth: u32) -> String {
        (0..self.rng.u8(1..4)).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (place, value, variable) = (self.place(), self.integer(2), self.variable());
        let callee = self.rng.usize(..self.signatures.len());
        match self.rng.u8(..if depth > 0 { 26 } else { 16 }) {
            0..3 => format!("{place} = {value};"),
            3 | 4 => format!("{place} {} {};", self.word("+= -= ^= |= &="), self.integer(1)),
            5 => format!("mix({value});"),
            6 | 7 => {
                let x = format!("x{}", self.rng.usize(..self.floats));
                format!("{x} = {}; if (!({x} > -1e6 && {x} < 1e6)) {x} = 2.5;", self.float(2))
            }
            8 => format!("if (fuel-- > 0) {variable} = {};", self.call(callee)),
            9 => format!("if ({} && fuel-- > 0) return {};", self.condition(0), self.call(callee)),
            10 => format!("if ({} && {}) return {value};", self.condition(1), self.condition(0)),
            11 => self
                .word("own=*p; *p=own; own=turn(own); two=turn(*p); change(row+1); change(&p->a);")
                .into(),
            12 => format!("if ({} && fuel-- > 0) goto l{};", self.condition(0), self.rng.u8(..2)),
            13 => {
                let other = self.variable();
                format!("{{ long t = {variable}; {variable} = {other}; {other} = t; }}")
            }
            14 => format!("{variable} = total(1, (long){value}, (double){});", self.float(0)),
            15 => format!("if (--{variable} {} 0) {place}++;", self.word("< > == != >= <=")),
            16..19 => format!("if ({}) {{ {} }}", self.condition(1), self.block(depth - 1)),
            19 | 20 => {
                let (test, tail) = (self.condition(1), self.block(0));
                let [yes, no] = [(); 2].map(|()| self.statement(depth - 1));
                format!("if ({test}) {{ {yes} {tail} }} else {{ {no} {tail} }}")
            }
            21 | 22 => {
                let (rounds, body) = (self.word("2 3 (v0&7) (v0&3)+1"), self.block(depth - 1));
                format!("for (int i = {rounds}; i > 0; i--) {{ {body} {place} += i; }}")
            }
            23 | 24 => {
                let (tail, spread) = (self.statement(0), self.word("1 1 100"));
                let mut text = format!("switch (({value} & 7) * {spread}) {{\n");
                for case in 0..self.rng.u8(2..8) {
                    let end = match self.rng.u8(..4) {
                        0 => String::new(),
                        1 => "break;".into(),
                        _ => format!("{tail} break;"),
                    };
                    writeln!(text, "case {case} * {spread}: {} {end}", self.statement(0)).unwrap();
                }
                text + "}"
            }
            _ if self.rng.u8(..3) > 0 => {
                format!(
                    "{{ int list[({variable} & 3) + 1]; *list = {value}; change(list); {place} = *list; }}"
                )
            }
            _ => format!(
                "{{ jmp_buf here; target = &here; if (setjmp(here)) mix({value}); else leave({}); }}",
                self.condition(0)
            ),
        }
    }

    fn function(&mut self) -> String {
        let (integers, floats) = (self.rng.choice([1, 2, 3, 5, 8]).unwrap(), self.rng.usize(1..4));
        (self.integers, self.floats) = (integers, floats);
        self.signatures.push((integers, floats));
        let mut text = format!(
            "{} {} f{}(R *p",
            self.word("static __attribute__((noinline)) __attribute__((noinline))"),
            self.rng.choice(INTEGERS).unwrap(),
            self.signatures.len() - 1
        );
        (0..integers)
            .for_each(|it| write!(text, ", {} v{it}", self.rng.choice(INTEGERS).unwrap()).unwrap());
        (0..floats)
            .for_each(|it| write!(text, ", {} x{it}", self.rng.choice(FLOATS).unwrap()).unwrap());
        // A function without slots may make tail calls, and need no frame at all.
        text += match self.rng.u8(..3) {
            0 => ") {\nR own = two; int local[8] = {v0, 2};\n",
            _ => ") {\n#define own two\n#define local row\n",
        };
        for _ in 0..self.rng.u8(..3) {
            let (first, second) = (self.condition(1), self.condition(0));
            writeln!(text, "if ({first} && {second}) return {};", self.integer(1)).unwrap();
        }
        for _ in 0..self.rng.choice([0, 1, 4, 14]).unwrap() {
            let ty = self.rng.choice(INTEGERS).unwrap();
            writeln!(text, "{ty} v{} = {};", { self.integers }, self.integer(1)).unwrap();
            self.integers += 1;
        }
        for _ in 0..self.rng.choice([0, 0, 2, 7]).unwrap() {
            let ty = self.rng.choice(FLOATS).unwrap();
            writeln!(text, "{ty} x{} = {} / 2;", { self.floats }, self.float(0)).unwrap();
            self.floats += 1;
        }
        let [first, second, third] = [1, 2, 0].map(|depth| self.block(depth));
        let integers: String =
            (0..self.integers).map(|it| format!("v{it} * {}ul + ", 2 * it + 1)).collect();
        let floats: String = (0..self.floats).map(|it| format!("(long)(x{it} * 64) + ")).collect();
        format!(
            "{text}{first}l0: {second}l1: {third}return {integers}{floats}own.a + own.d + local[1];
#undef own\n#undef local\n}}\n"
        )
    }
}

pub fn program(seed: u64, functions: usize) -> String {
    let mut generator =
        Generator { rng: Rng::with_seed(seed), integers: 0, floats: 0, signatures: Vec::new() };
    let (mut text, mut calls) = (PRELUDE.to_owned(), String::new());
    for number in 0..functions {
        text += &generator.function();
        let (integers, floats) = generator.signatures[number];
        let integers: String = (0..integers)
            .map(|it| format!(", (long)(bits >> {it}) >> (bits >> {} & 63)", 6 * it))
            .collect();
        let floats: String =
            (0..floats).map(|it| format!(", (signed char)(bits >> {}) / 4.0", 8 * it)).collect();
        writeln!(
            calls,
            "for (int i = 0; i < 12; i++) {{ U bits = mix(i); fuel = 6; mix(f{number}(i & 1 ? &one : &two{integers}{floats})); }}
show();"
        )
        .unwrap();
    }
    format!(
        "{text}static void show(void) {{
    for (int i = 0; i < 8; i++) mix(row[i]);
    printf(\"%lx\\n\", mix(one.a + one.b + one.c + one.d) + two.a + two.b + two.c + two.d);
}}
int main(void) {{\n{calls}return 0;\n}}\n"
    )
}
