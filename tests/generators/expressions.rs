//! Writes C programs with one hot function of random expressions, to suggest instructions for.

/// A program that runs `body` 2,000 times, on `a`, `b` and `c` of type `ty` that come from an array.
pub fn hot_function(ty: &str, body: &str) -> String {
    format!(
        "int printf(const char *, ...);
#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define LARGER(n) ((a >> n & 255) > (b >> n & 255) ? a >> n & 255 : b >> n & 255) << n
{ty} data[64], *links[64];
__attribute__((noinline)) {ty} step({ty} a, {ty} b, {ty} c, int i) {{
    {body}
}}
int main(int argc, char **argv) {{
    unsigned long seed = argc, sum = 0;
    for (int i = 0; i < 64; i++) {{
        seed = seed * 6364136223846793005 + 1442695040888963407;
        data[i] = (long)seed >> (i % 4 ? 9 : 57), links[i] = data + (seed >> 59);
    }}
    for (int i = 0; i < 2000; i++) sum = sum * 3 + step(data[i & 63], data[i >> 5], data[i % 61], i & 31);
    printf(\"%lx\\n\", sum);
}}
"
    )
}

fn random_expression(random: &mut fastrand::Rng, depth: u32) -> String {
    if depth == 0 || random.u8(..8) == 0 {
        return match random.u8(..8) {
            0 => (random.i32(..) >> random.u32(..32)).to_string(),
            1 => format!("data[i + {}]", random.u8(..4)),
            2 => format!("links[i][{}]", random.u8(..4)),
            _ => random.choice(["a", "b", "c"]).unwrap().to_owned(),
        };
    }
    let [x, y, z] = [(); 3].map(|()| random_expression(random, depth - 1));
    let types =
        ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long"];
    match random.u8(..12) {
        0 => format!("({x} {} {y} ? {z} : {x})", random.choice(["<", ">=", "==", "&"]).unwrap()),
        1 => format!("({})({x})", random.choice(types).unwrap()),
        2 | 3 => format!("({x} {} {})", random.choice(["<<", ">>"]).unwrap(), random.u8(1..31)),
        4 => format!("({x} >> ({y} & 15))"),
        5 => format!("({} {x})", random.choice(["~", "-", "!"]).unwrap()),
        _ => format!(
            "({x} {} {y})",
            random.choice(["+", "+", "-", "*", "&", "|", "^", "<"]).unwrap()
        ),
    }
}

pub fn program(seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let statement = |_| {
        let place =
            random.choice(["a", "b", "c", "data[i + 1]", "data[i + 2]", "links[i][1]"]).unwrap();
        format!("{place} = {};\n", random_expression(&mut random, 3))
    };
    let body = (0..3).map(statement).collect::<String>() + "return a ^ b ^ c;";

    hot_function(["unsigned", "long", "short", "unsigned char"][seed as usize % 4], &body)
}
