//! Writes C loops of minima, maxima, saturation and differences on bytes and halves, and packed
//! records that AutoSelect may use for them.
//!
//! Each idiom comes in several spellings, and now and then with a slight mistake, which must not be
//! taken for it. Each array touches a page without access, so reading too far is a crash.

use std::fmt::Write;

use fastrand::Rng;

/// Each with its least and its greatest value.
const TYPES: [(&str, i32, i32); 4] = [
    ("unsigned char", 0, 255),
    ("signed char", -128, 127),
    ("unsigned short", 0, 65535),
    ("short", -32768, 32767),
];

const PRELUDE: &str = r#"int printf(const char *, ...), abs(int), mprotect(void *, unsigned long, int);
void *valloc(unsigned long);
enum { PAGE = 4096, USED = 640 };
static unsigned char *pages;
static unsigned long hash, state = 1;
static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static unsigned char *edge(int area, int at_end, int size) { return pages + (2 * area + 1) * PAGE + (at_end ? PAGE - size : 0); }
static void fill(int at_end) {
    static const unsigned short corners[8] = {0, 1, 0xff, 0x7f80, 0x7fff, 0x8000, 0xffff, 0x807f};
    for (int area = 0; area < 3; area++)
        for (unsigned short *p = (void *)edge(area, at_end, USED), *end = p + USED / 2; p < end; p++) {
            state = state * 6364136223846793005u + 1442695040888963407u;
            *p = state >> 62 ? state >> 32 : corners[state >> 40 & 7];
        }
}
static void show(int at_end, long result) {
    for (int i = 0; i < USED / 8; i++) hash = (hash ^ ((unsigned long *)edge(0, at_end, USED))[i]) * 31 + (hash >> 40);
    printf("%lx %lx ", hash, result);
}
"#;

fn expression(rng: &mut Rng, depth: u32, (name, low, high): (&str, i32, i32)) -> String {
    let Some(depth) = depth.checked_sub(1) else {
        return match rng.u8(..12) {
            0 => format!("({})", rng.choice([low, high, 1, 16, high / 2, high + 1]).unwrap()),
            1 => format!("({name})x"),
            _ => rng.choice(["p", "q", "p", "q", "r"]).unwrap().into(),
        };
    };
    let a = expression(rng, depth, (name, low, high));
    let b = expression(rng, depth / 2, (name, low, high));
    let mut nearly = |right: i32| if rng.u8(..12) == 0 { right + rng.i32(-1..=1) } else { right };
    let (low, high, one) = (nearly(low), nearly(high), nearly(1));
    let (test, sign) =
        (rng.choice(["<", "<=", ">", ">="]).unwrap(), rng.choice(["+", "-"]).unwrap());
    let exact = format!("({a} {sign} {b})");
    let value = match rng.u8(..18) {
        0 | 1 => format!("{a} {test} {b} ? {a} : {b}"),
        2 => format!("{}({a}, {b})", rng.choice(["min", "max"]).unwrap()),
        3 => format!("min(max({exact}, {low}), {high})"),
        4 => format!("max(min({exact}, {high}), {low})"),
        5 => format!("{exact} > {high} ? {high} : {exact} < {low} ? {low} : {exact}"),
        6 => format!("min({a} + {b}, {high})"),
        7 => format!("{a} {test} {b} ? {a} - {b} : 0"),
        8 => format!("({name})({a} + {b}) {test} {a} ? {high} : {a} + {b}"),
        9 => format!("abs({a} - {b})"),
        10 => format!("{a} {test} {b} ? {a} - {b} : {b} - {a}"),
        11 => format!("max({a}, {b}) - min({a}, {b})"),
        12 => format!("({a} + {b} + {one}) >> 1"),
        13 => format!("{a} * {b} >> {}", rng.choice([7, 8, 15, 16]).unwrap()),
        14 => format!("{exact} / 2"),
        15 => format!("{a} {test} {b} ? {high} : 0"),
        16 => format!("{a} {} {b}", rng.choice(["&", "|", "^"]).unwrap()),
        _ => exact,
    };
    if rng.bool() { format!("({name})({value})") } else { format!("({value})") }
}

pub fn program(seed: u64, functions: u32) -> String {
    let (rng, mut text, mut calls) = (&mut Rng::with_seed(seed), PRELUDE.to_owned(), String::new());
    for number in 0..functions {
        let usual = rng.choice(TYPES).unwrap();
        let [d, a, b] =
            [(); 3].map(|()| if rng.u8(..8) > 0 { usual } else { rng.choice(TYPES).unwrap() }.0);
        let depth = rng.choice([1, 1, 1, 2, 2, 3]).unwrap();
        let value = expression(rng, depth, usual);
        let statement = match rng.u8(..10) {
            0 | 1 => format!("s += {value};"),
            2 => format!("s = {}(s, {value});", rng.choice(["min", "max"]).unwrap()),
            3 => format!("s += d[i] = {value};"),
            4 => format!("if (p > r) d[i] = {value};"),
            _ => format!("d[i] = {value};"),
        };
        let fixed = rng.choice([2, 3, 4, 8, 9, 16, 24, 33]).filter(|_| rng.u8(..4) == 0);
        let limit = fixed.map_or("n".into(), |it: u32| it.to_string());
        let header = match rng.u8(..6) {
            0 => format!("int i = {limit} - 1; i >= 0; i--"),
            1 => format!("unsigned long i = 0; i != {limit}; i++"),
            _ => format!("int i = 0; i < {limit}; i++"),
        };
        let (stride, restrict) =
            (rng.choice([1, 1, 1, 1, 2, 3, 4]).unwrap(), rng.choice(["", "restrict"]).unwrap());
        let sum = rng.choice([usual.0, "int", "unsigned", "long"]).unwrap();
        writeln!(
            text,
            "__attribute__((noinline)) long f{number}({d} *{restrict} d, {a} *a, {b} *b, int n, int x) {{
    {sum} s = 9; for ({header}) {{ {a} p = a[{stride} * i]; {b} q = b[i]; {d} r = d[i]; {statement} }} return s;\n}}"
        )
        .unwrap();
        for _ in 0..3 {
            let (n, at_end) = (fixed.unwrap_or(rng.u32(1..70)), u8::from(rng.u8(..4) > 0));
            // Without `restrict`, an input may overlap the output.
            let area = if restrict.is_empty() && rng.u8(..3) == 0 { 0 } else { 2 };
            let array =
                |area, count, ty| format!("(void *)edge({area}, {at_end}, {count} * sizeof({ty}))");
            let arrays = [
                array(0, n, d),
                array(1, (n - 1) * stride + 1, a),
                array(area, n + rng.u32(..2) * rng.u32(..9), b),
            ];
            let (arrays, x) = (arrays.join(", "), rng.i32(-300..300));
            writeln!(calls, "fill({at_end}); show({at_end}, f{number}({arrays}, {n}, {x}));")
                .unwrap();
        }
        calls += "printf(\"\\n\");\n";
    }
    text + "int main(void) {
    pages = valloc(7 * PAGE);
    for (int i = 0; i < 7; i += 2) mprotect(pages + i * PAGE, PAGE, 0);\n"
        + &calls
        + "return 0;\n}\n"
}

/// Some packed operations, as a `.td` file.
pub fn records(seed: u64) -> String {
    const NODES: &str =
        "umax umin smax smin uaddsat saddsat usubsat ssubsat abdu abds avgceilu add sub";
    const SHAPES: [(&str, &str); 6] = [
        ("GR32", "v4i8"),
        ("GR32", "v2i16"),
        ("GR64", "v8i8"),
        ("GR64", "v4i16"),
        ("VR128", "v16i8"),
        ("VR128", "v8i16"),
    ];
    let (mut rng, mut text) = (Rng::with_seed(seed), String::from("let AutoSelect = 1 in {\n"));
    for (class, lanes) in rng.choose_multiple(SHAPES, 3) {
        for node in rng.choose_multiple(NODES.split(' '), 8) {
            writeln!(
                text,
                "def {node}_{lanes} : CustomInstr<(outs {class}:$d), (ins {class}:$a, {class}:$b),
    (bitconvert ({node} ({lanes} (bitconvert $a)), ({lanes} (bitconvert $b))))>;"
            )
            .unwrap();
        }
    }
    text + "}\n"
}
