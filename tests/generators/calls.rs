//! Writes C functions with random signatures, which check their arguments, and calls of them.
//!
//! Where clang differs from gcc, tdcc follows gcc, so those cases are left out if `cc` is clang.

use std::fmt::Write;

use fastrand::Rng;

use crate::support::compiler::cc_is_gcc;

/// The common ones stand twice, so that many records fit in registers.
const SCALARS: [&str; 16] = [
    "_Bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "int",
    "unsigned",
    "long",
    "float",
    "float",
    "float",
    "double",
    "double",
    "long double",
    "__int128",
];

/// Those on which only gcc is sure to agree.
const GCC_SCALARS: [&str; 6] = [
    "_Complex long double",
    "_Complex float",
    "_Complex double",
    "_Complex short",
    "__float128",
    "char",
];

/// A type, with the path from one of its values to each scalar that it holds.
#[derive(Clone)]
struct CType {
    name: String,
    leaves: Vec<String>,
}

fn scalar(random: &mut Rng) -> CType {
    if cc_is_gcc() && random.u8(..8) == 0 {
        let (lane, size) = random
            .choice([("char", 1), ("short", 2), ("float", 4), ("long", 8), ("double", 8)])
            .unwrap();
        let count = random.choice([1, 2, 4, 8, 16, 16, 32]).unwrap().max(size) / size;
        let name = format!("typeof({lane} __attribute__((vector_size({}))))", size * count);
        return CType {
            name,
            leaves: (0..count).rev().step_by(3).map(|it| format!("[{it}]")).collect(),
        };
    }
    let names = if cc_is_gcc() && random.u8(..5) == 0 { &GCC_SCALARS[..] } else { &SCALARS };
    CType { name: random.choice(names).unwrap().to_string(), leaves: vec![String::new()] }
}

/// Appends the definition of a new record, whose members may be earlier ones.
fn record(random: &mut Rng, earlier: &[CType], header: &mut String) -> CType {
    let is_union = random.u8(..4) == 0;
    let name = format!("{} r{}", if is_union { "union" } else { "struct" }, earlier.len());
    let (mut members, mut leaves) = (String::new(), Vec::new());
    for index in 0..random.choice([0, 1, 1, 2, 2, 2, 3, 3, 4]).unwrap() {
        let small: Vec<_> = earlier.iter().filter(|ty| ty.leaves.len() < 4).collect();
        let inner = random.choice(small).filter(|_| random.u8(..3) == 0).cloned();
        let mut ty = inner.unwrap_or_else(|| scalar(random));
        let (base, bits) =
            random.choice([("char", 8), ("short", 16), ("unsigned", 32), ("long", 64)]).unwrap();
        let width = if random.bool() { random.u8(1..=bits) } else { bits >> random.u8(..2) };
        let (suffix, elements) = match random.u8(..if cc_is_gcc() { 14 } else { 11 }) {
            0 => ("[2]".into(), vec!["[0]", "[1]"]),
            1 => ("[3]".into(), vec!["[0]", "[1]", "[2]"]),
            2 => {
                ty = CType { name: base.into(), leaves: vec![String::new()] };
                (format!(" : {width}"), vec![""])
            }
            11 => ("[0]".into(), Vec::new()),
            12 | 13 => {
                write!(members, "{base} : {}; ", if random.u8(..3) == 0 { 0 } else { width })
                    .unwrap();
                continue;
            }
            _ => (String::new(), vec![""]),
        };
        write!(members, "{} m{index}{suffix}; ", ty.name).unwrap();
        if is_union && !leaves.is_empty() && random.bool() {
            continue;
        } else if is_union {
            leaves.clear();
        }
        for element in elements {
            leaves.extend(ty.leaves.iter().map(|leaf| format!(".m{index}{element}{leaf}")));
        }
    }
    let attributes = ["packed", "packed", "aligned(16)", "aligned(32)"];
    let attribute = attributes.get(random.usize(..16)).unwrap_or(&"");
    writeln!(header, "{name} {{ {members}}} __attribute__(({attribute}));").unwrap();
    CType { name, leaves }
}

/// The statements that fill a variable, and those that check it.
fn fill_and_check(random: &mut Rng, ty: &CType, variable: &str) -> (String, String) {
    let (mut fill, mut check) = (format!("{} {variable}; ", ty.name), String::new());
    for leaf in &ty.leaves {
        let value =
            format!("((__int128){}L * {}L + {}i)", random.i64(..), random.i32(..), random.u8(..));
        write!(fill, "{variable}{leaf} = {value}; ").unwrap();
        write!(check, "CHECK({variable}, {leaf}, {value}); ").unwrap();
    }
    (fill, check)
}

/// A header named `types.h`, the callees and the caller, which prints `done` and nothing else.
pub fn program(seed: u64, functions: usize) -> [String; 3] {
    let random = &mut Rng::with_seed(seed);
    let mut header = String::from(
        "#include <stdarg.h>\n#include <stdio.h>
        #define CHECK(v, leaf, value) { typeof(v) wanted; wanted leaf = value; \
            if (v leaf != wanted leaf) printf(\"%s %s%s\\n\", __func__, #v, #leaf); }\n",
    );
    let mut records = Vec::new();
    for _ in 0..functions * 2 / 3 + 4 {
        records.push(record(random, &records, &mut header));
    }
    let mut callees = String::from("#include \"types.h\"\n");
    let (mut callers, mut main) = (callees.clone(), String::new());
    for function in 0..functions {
        let count = random.usize(1..16);
        let named = if random.u8(..3) == 0 { random.usize(1..=count) } else { count };
        let any = |random: &mut Rng| {
            if random.bool() { scalar(random) } else { random.choice(&records).unwrap().clone() }
        };
        let (mut params, mut args, mut fills, mut checks) =
            (Vec::new(), Vec::new(), String::new(), String::new());
        for index in 0..count {
            // gcc's `va_start` disagrees with its own calls after a record that has only padding.
            let suits = |ty: &CType| named == count || index >= named || !ty.leaves.is_empty();
            let ty = std::iter::repeat_with(|| any(random)).find(suits).unwrap();
            let variable = format!("a{index}");
            let (fill, check) = fill_and_check(random, &ty, &variable);
            if index < named {
                params.push(format!("{} {variable}", ty.name));
            } else {
                let promoted = match &ty.name[..] {
                    "float" => "double",
                    "_Bool" | "char" | "signed char" | "unsigned char" | "short"
                    | "unsigned short" => "int",
                    other => other,
                };
                if index == named {
                    params.push("...".into());
                    write!(checks, "va_list list; va_start(list, a{}); ", named - 1).unwrap();
                }
                write!(checks, "{} {variable} = va_arg(list, {promoted}); ", ty.name).unwrap();
            }
            (fills, checks) = (fills + &fill, checks + &check);
            args.push(variable);
        }
        let result = any(random);
        let (fill, check) = fill_and_check(random, &result, "r");
        let (head, args) =
            (format!("{} f{function}({})", result.name, params.join(", ")), args.join(", "));
        writeln!(callees, "{head} {{ {checks}{fill}return r; }}").unwrap();
        let call = format!("{} r = f{function}({args});", result.name);
        writeln!(callers, "{head};\nvoid call{function}(void) {{ {fills}{call} {check}}}").unwrap();
        write!(main, "call{function}(); ").unwrap();
    }
    [header, callees, format!("{callers}int main(void) {{ {main}puts(\"done\"); }}\n")]
}
