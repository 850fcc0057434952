//! Writes random C programs that move between objects by the distances of their addresses.
//!
//! Each step reaches a byte of one object by way of others, and accesses it right beside a direct
//! access to the same byte. An optimiser that follows the wrong object loses a store or keeps a stale load.

use std::fmt::Write;

use fastrand::Rng;

const OBJECTS: [&str; 7] = ["first", "second", "hidden", "one", "two", "in", "out"];

const PRELUDE: &str = "#include <stdint.h>
#include <stdio.h>
#include <string.h>
typedef uintptr_t U;
char one[16], two[16], far_in[16], far_out[16];
static unsigned long hash;
static void mix(unsigned long value) { hash = hash * 31 + value; }
__attribute__((noinline)) char *opaque(char *p) { char *volatile copy = p; return copy; }
__attribute__((noinline)) U distance(char *from, char *to) { return (U)to - (U)from; }
static U inlined_distance(char *from, char *to) { return (U)to - (U)from; }
static U cell;
";

/// An expression for the address of `object[index]`.
fn detour(rng: &mut Rng, object: &str, index: u32) -> String {
    // The address of `hidden` goes nowhere unless it is the target.
    let other = OBJECTS[rng.usize(..OBJECTS.len())].replace("hidden", "first");
    let step = rng.u32(..8);
    let cursor = format!("opaque({other} + {step})");
    match rng.u32(..14) {
        0 => format!("{object} + ({other} + {} - {cursor})", step + index),
        1 => format!("{object} + 8 - ({cursor} + 8 - ({other} + {}))", step + index),
        2 => format!("({other} + {} - {cursor}) + {object}", step + index),
        3 => format!("(char *)((U){other} + ((U){object} - (U){other})) + {index}"),
        4 => format!("(char *)((U){object} + (U){other} + {} - (U){cursor})", step + index),
        5 => format!("(char *)((U){other} + distance({other}, {object} + {index}))"),
        6 => format!("(char *)((U){other} - inlined_distance({object} + {index}, {other}))"),
        7 => format!("(char *)((U){other} ^ ((U){cursor} - {step}) ^ (U)({object} + {index}))"),
        8 => format!("(cell = (U){object} - (U){other}, (char *)((U){other} + cell + {index}))"),
        9 => format!("(char *)((U){other} + ~(U){cursor} + (U){object} + {})", 1 + step + index),
        10 => format!("(char *)(((U){object} + {index}) / 8 * 8 + ((U){object} + {index}) % 8)"),
        11 => format!("(n > {step} ? {object} : opaque({object})) + {index}"),
        12 => format!(
            "({{ char *p = {other}; for (int i = 0; i < n; i++) p = i ? {object} : p + 1; p + {index}; }})"
        ),
        _ => format!(
            "(char *)((U){other} + (((U){object} - (U){other}) >> 2 << 2) + (((U){object} - (U){other}) & 3)) + {index}"
        ),
    }
}

pub fn program(seed: u64, functions: u32) -> String {
    let (mut rng, mut text) = (Rng::with_seed(seed), PRELUDE.to_owned());
    for number in 0..functions {
        writeln!(text, "__attribute__((noinline)) void f{number}(char *in, char *out, int n) {{")
            .unwrap();
        text += "char first[16] = {1}, second[16] = {2}, hidden[16] = {3};\n";
        for _ in 0..rng.u32(1..4) {
            let (object, index, byte) =
                (OBJECTS[rng.usize(..OBJECTS.len())], rng.u32(..8), rng.u8(..99));
            let (direct, round) = (format!("{object}[{index}]"), detour(&mut rng, object, index));
            let (a, b) = if rng.bool() { (direct.as_str(), "*p") } else { ("*p", direct.as_str()) };
            let body = match rng.u32(..4) {
                0 => format!("{a} = {byte};"),
                1 => format!("{a} = {byte}; {b} = 100; mix({a});"),
                2 => format!("int x = {a}; {b} = x + 1; mix({a});"),
                _ => format!(
                    "int sum = 0; for (int i = 0; i < n; i++) sum += {a}, {b} = i; mix(sum);"
                ),
            };
            writeln!(text, "{{ char *p = {round}; {body} }}").unwrap();
        }
        text += "}\n";
    }
    text += "int main(void) {\n";
    for number in 0..functions {
        writeln!(text, "f{number}(far_in, far_out, {});", rng.u32(2..7)).unwrap();
        text += "for (int i = 0; i < 16; i++) mix(one[i] + 3 * two[i] + 5 * far_in[i] + 7 * far_out[i]);\n";
        text += "printf(\"%lx\\n\", hash);\n";
    }
    text + "}\n"
}
