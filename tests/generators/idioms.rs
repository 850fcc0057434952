//! Writes short C functions in which a rule that looks at a few neighbouring operations may apply.
//!
//! Tests of a result come a little after it, with other users of the flags between. Words are stored
//! and loaded in parts, sometimes with one part wrong, or with another access among them.

use std::fmt::Write;

use fastrand::Rng;

const TYPES: [&str; 8] = [
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
];

const PRELUDE: &str = r#"int printf(const char *, ...);
typedef unsigned long U;
static U hash, state = 1, memory[12];
__attribute__((noinline)) void mix(U value) { hash = (hash ^ value) * 1099511628211u + (hash >> 40); }
static long next(void) {
    static const long corners[8] = {0, 0, 1, -1, 2, 128, -0x80000000L, 0x7fffffff};
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 63 ? corners[state >> 40 & 7] : (long)(state << 1 ^ state >> 32) >> (state >> 30 & 56);
}
#define RUN(f) for (int i = 0; i < 40; i++) { \
    long a = next(), b = next(), c = i % 4 ? next() : a; \
    mix(f(a, b, c, (unsigned char *)memory + 24, (unsigned char *)memory + 24 + i % 9, i % 3)); \
    for (int j = 0; j < 12; j++) mix(memory[j]), memory[j] ^= state; \
} printf("%lx\n", hash);
"#;

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(Vec::from_iter(words.split(' '))).unwrap()
}

fn variable(rng: &mut Rng) -> &'static str {
    word(rng, "a b c t")
}

fn operation(rng: &mut Rng) -> String {
    let (x, y) =
        (variable(rng), word(rng, "a b c t 1 1 2 7 128 255 (-1) 0x80000000 p[2] *(int*)p"));
    match rng.u8(..10) {
        0..5 => format!("{x} {} {y}", word(rng, "+ - - & & | ^ *")),
        5 | 6 => format!("{x} {} {}", word(rng, "<< >> >>"), word(rng, "1 3 8 31 (c&31)")),
        7 => format!("{}{x}", word(rng, "- ~ ! (short) (unsigned) (char)")),
        8 => format!("{x} {} {y}", word(rng, "< == >")),
        _ => format!("{x} & ({x} - 1)"),
    }
}

/// Moves an integer to or from memory, a part at a time.
fn parts(rng: &mut Rng) -> String {
    let (ty, size) = rng
        .choice([
            ("unsigned char", 1),
            ("unsigned char", 1),
            ("signed char", 1),
            ("unsigned short", 2),
            ("unsigned", 4),
        ])
        .unwrap();
    let count = rng.choice([2, 2, 3, 4, 4, 8]).unwrap().min(8 / size);
    let (x, start, is_reversed, kind) =
        (variable(rng), word(rng, "0 1 n n-1"), rng.bool(), rng.u8(..6));
    let skipped = if size * count < 8 { rng.choice([0, 0, 0, 8]).unwrap() } else { 0 };
    let mut order: Vec<u32> = (0..count).collect();
    if rng.u8(..3) == 0 {
        rng.shuffle(&mut order);
    }
    let mut text = format!("{{ {ty} *r = (void *)p; U sum = 0; ");
    for index in order {
        let right = skipped + 8 * size * if is_reversed { count - 1 - index } else { index };
        let shift = if rng.u8(..24) == 0 { rng.u32(..8) * 8 } else { right }.min(63);
        let (place, cast) = (
            format!("r[{start} + {index}]"),
            if shift < 32 { word(rng, "+ + + (U)") } else { "(long)" },
        );
        text += &match kind {
            0 | 1 => format!("sum {}= {cast}{place} << {shift}; ", word(rng, "| | | +")),
            2 => format!("{place} = {}; ", word(rng, "0 0 0 1 255 -1 128")),
            _ => format!("{place} = {cast}{x} >> {shift}; "),
        };
        if rng.u8(..12) == 0 {
            text += word(rng, "t+=q[1]; q[2]=b; t^=r[1]; r[n]++; mix(*r);");
        }
    }
    format!("{text}t ^= sum; }}")
}

fn statement(rng: &mut Rng) -> String {
    let (x, y) = (variable(rng), variable(rng));
    let test = format!("{x} {}", word(rng, "!=0 ==0 <0 >=0 >0 <=0 &1 <b >c ==a"));
    match rng.u8(..10) {
        0 | 1 => parts(rng),
        2 => format!("{x} = {};", operation(rng)),
        3 => format!(
            "*(int *)p {}= {y}; if (*(int *)p {} 0) mix(1);",
            word(rng, "+ - & |"),
            word(rng, "< == > !=")
        ),
        _ => {
            let (first, second) = (operation(rng), operation(rng));
            let between = format!("{}({second});", word(rng, "a= b= c= t= mix q[0]= (void)"));
            let then = word(rng, "mix(a); mix(b); c++; t=b; p[1]=c; return(t); a=-a;");
            format!("{x} = {first}; {between} if ({test}) {then}")
        }
    }
}

pub fn program(seed: u64, functions: u32) -> String {
    let (rng, mut text, mut calls) = (&mut Rng::with_seed(seed), PRELUDE.to_owned(), String::new());
    for number in 0..functions {
        let usual = rng.choice(&TYPES[4..]).unwrap();
        let [a, b, c, t] =
            [(); 4].map(|()| if rng.bool() { usual } else { rng.choice(&TYPES).unwrap() });
        let body: String = (0..rng.u8(1..4)).map(|_| statement(rng) + "\n").collect();
        let end =
            word(rng, "return(t); return(a+b); mix(a);return(t^c); mix(t);mix(b);return(a-c);");
        writeln!(
            text,
            "__attribute__((noinline)) long f{number}({a} a, {b} b, {c} c, unsigned char *p, unsigned char *q, int n) {{
{t} t = b;\n{body}{end}\n}}"
        )
        .unwrap();
        writeln!(calls, "RUN(f{number})").unwrap();
    }
    format!("{text}int main(void) {{\n{calls}}}\n")
}
