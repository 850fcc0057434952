//! Writes LLVM IR on vectors of legal, narrow, wide and odd shapes.

use std::fmt::Write;

use fastrand::Rng;

const STEPS: usize = 14;
const INTS: [&str; 4] = ["i8", "i16", "i32", "i64"];

/// A vector type, by its lane and count.
type Shape = (&'static str, usize);

fn bits(lane: &str) -> usize {
    lane[1..].parse().unwrap_or(if lane == "float" { 32 } else { 64 })
}

fn spell((lane, count): Shape) -> String {
    format!("<{count} x {lane}>")
}

struct Body {
    rng: Rng,
    text: String,
    names: usize,
}

impl Body {
    fn emit(&mut self, instruction: String) -> String {
        self.names += 1;
        writeln!(self.text, "  %v{} = {instruction}", self.names).unwrap();
        format!("%v{}", self.names)
    }

    fn one_of(&mut self, words: &'static str) -> &'static str {
        self.rng.choice(Vec::from_iter(words.split(' '))).unwrap()
    }

    fn constant(&mut self, (lane, count): Shape, range: std::ops::Range<usize>) -> String {
        let splat = self.rng.bool().then(|| self.rng.usize(range.clone()));
        let lanes = (0..count)
            .map(|_| format!("{lane} {}", splat.unwrap_or_else(|| self.rng.usize(range.clone()))));
        format!("<{}>", Vec::from_iter(lanes).join(", "))
    }

    fn input(&mut self, shape: Shape) -> String {
        let offset = self.rng.usize(..256);
        let address = self.emit(format!("getelementptr i8, ptr %in, i64 {offset}"));
        self.emit(format!("load {}, ptr {address}, align 1", spell(shape)))
    }

    /// A mask from a comparison of lanes of any width.
    fn mask(&mut self, count: usize) -> String {
        let (shape, ty) = ((self.rng.choice(INTS).unwrap(), count), spell(("i1", count)));
        let (x, y) = (self.input(shape), self.input(shape));
        let condition = self.one_of("eq ne slt sle sgt ult uge");
        match self.rng.u8(..7) {
            0 => self.emit(format!("trunc {} {x} to {ty}", spell(shape))),
            1 => {
                let (op, first, second) =
                    (self.one_of("and or xor"), self.mask(count), self.mask(count));
                self.emit(format!("{op} {ty} {first}, {second}"))
            }
            2 => {
                let [first, second] = [(); 2].map(|()| self.mask(count));
                self.shuffle(("i1", count), count, &first, &second)
            }
            3 => {
                let masks = [(); 2].map(|()| self.mask(count));
                self.emit(format!(
                    "select {ty} {}, {ty} {}, {ty} zeroinitializer",
                    masks[0], masks[1]
                ))
            }
            _ => self.emit(format!("icmp {condition} {} {x}, {y}", spell(shape))),
        }
    }

    fn shuffle(&mut self, from: Shape, count: usize, first: &str, second: &str) -> String {
        let indexes = self.constant(("i32", count), 0..2 * from.1);
        self.emit(format!(
            "shufflevector {0} {first}, {0} {second}, <{count} x i32> {indexes}",
            spell(from)
        ))
    }

    /// One more operation on `x`, none of which can give poison.
    fn step(&mut self, x: &str, shape: Shape) -> (String, Shape) {
        let ((lane, count), ty) = (shape, spell(shape));
        let (y, other) = (self.input(shape), (self.rng.choice(INTS).unwrap(), count));
        let (name, width) = (format!("v{count}{lane}"), bits(lane));
        let instruction = match self.rng.u8(..15) {
            0 => format!("{} {ty} {x}, {y}", self.one_of("add sub mul xor")),
            1 => format!(
                "{} {ty} {x}, {}",
                self.one_of("shl lshr ashr"),
                self.constant(shape, 0..width / 2)
            ),
            2 => format!(
                "{} {ty} {x}, {}",
                self.one_of("udiv sdiv urem srem"),
                self.constant(shape, 1..100)
            ),
            3 => format!(
                "call {ty} @llvm.{}.{name}({ty} {x}, {ty} {y})",
                self.one_of("smin umax uadd.sat ssub.sat")
            ),
            4 => format!(
                "call {ty} @llvm.{}.{name}({ty} {x}, {ty} {y}, {ty} {y})",
                self.one_of("fshl fshr")
            ),
            5 => format!("select <{count} x i1> {}, {ty} {x}, {ty} {y}", self.mask(count)),
            6 => {
                let (cast, mask) = (self.one_of("zext sext"), self.mask(count));
                format!(
                    "add {ty} {x}, {}",
                    self.emit(format!("{cast} <{count} x i1> {mask} to {ty}"))
                )
            }
            7 | 8 if other != shape => {
                let cast = if bits(other.0) < width { "trunc" } else { self.one_of("zext sext") };
                return (self.emit(format!("{cast} {ty} {x} to {}", spell(other))), other);
            }
            9 if width * count % bits(other.0) == 0 && width * count / bits(other.0) <= 32 => {
                let to = (other.0, width * count / bits(other.0));
                return (self.emit(format!("bitcast {ty} {x} to {}", spell(to))), to);
            }
            10 => {
                let to = (lane, self.rng.choice([1, 2, 3, 4, 8, 16, 32]).unwrap());
                return (self.shuffle(shape, to.1, x, &y), to);
            }
            11 => {
                let (op, at) = (self.one_of("add xor smax umin"), self.rng.usize(..count));
                let total =
                    self.emit(format!("call {lane} @llvm.vector.reduce.{op}.{name}({ty} {x})"));
                format!("insertelement {ty} {x}, {lane} {total}, i32 {at}")
            }
            12 => {
                let floats = spell((self.one_of("float double"), count));
                let cast = self.one_of("sitofp uitofp");
                let [p, q] = [x, &y].map(|it| self.emit(format!("{cast} {ty} {it} to {floats}")));
                let (op, condition) = (self.one_of("fadd fsub fmul"), self.one_of("olt oge one"));
                let result = self.emit(format!("{op} {floats} {p}, {q}"));
                let mask = self.emit(format!("fcmp {condition} {floats} {result}, {p}"));
                format!("select <{count} x i1> {mask}, {ty} {x}, {ty} {y}")
            }
            13 if count <= width => {
                let mask = self.mask(count);
                let bits = self.emit(format!("bitcast <{count} x i1> {mask} to i{count}"));
                let cast = if count == width { "bitcast" } else { "zext" };
                format!(
                    "insertelement {ty} {x}, {lane} {}, i32 0",
                    self.emit(format!("{cast} i{count} {bits} to {lane}"))
                )
            }
            _ if count.is_power_of_two() || (count, width) == (3, 32) => {
                let fillers = format!("{ty} {y}, ").repeat(9);
                format!("call {ty} @mix_{name}({fillers}{ty} {x})")
            }
            _ => format!("freeze {ty} {x}"),
        };
        (self.emit(instruction), shape)
    }
}

/// The IR of the functions, that of the ones which they call, and a C program that prints their results.
pub fn program(seed: u64, functions: usize) -> [String; 3] {
    let mut body = Body { rng: Rng::with_seed(seed), text: String::new(), names: 0 };
    for function in 0..functions {
        writeln!(body.text, "define void @f{function}(ptr %in, ptr %out) {{").unwrap();
        let shape = (body.rng.choice(INTS).unwrap(), body.rng.choice([2, 4, 8, 16]).unwrap());
        let start = (body.input(shape), shape);
        let (last, shape) = (0..STEPS).fold(start, |(x, shape), _| body.step(&x, shape));
        writeln!(body.text, "  store {} {last}, ptr %out, align 1\n  ret void\n}}", spell(shape))
            .unwrap();
    }
    let (mut callers, mut callees) = (body.text, String::new());
    let mut called: Vec<(String, String)> = (callers.lines())
        .filter_map(|line| {
            let (result, rest) = line.split_once(" = call ")?.1.split_once(" @")?;
            let (name, args) = rest.strip_suffix(')')?.split_once('(')?;
            let types: Vec<_> =
                args.split(", ").filter_map(|arg| Some(arg.rsplit_once(' ')?.0)).collect();
            Some((format!("{result} @{name}({})", types.join(", ")), result.to_owned()))
        })
        .collect();
    called.sort();
    called.dedup();
    for (header, ty) in called {
        writeln!(callers, "declare {header}").unwrap();
        if header.contains("@mix") {
            writeln!(callees, "define {header} {{\n  %r = sub {ty} %9, %0\n  ret {ty} %r\n}}")
                .unwrap();
        }
    }
    let calls: String = (0..functions)
        .map(|it| format!("{{ void f{it}(void *, void *); run(f{it}); }}\n"))
        .collect();
    let main = format!(
        r#"#include <stdio.h>
        #include <stdlib.h>
        static void run(void (*f)(void *, void *)) {{
            unsigned char in[512], out[256] = {{0}};
            for (int i = 0; i < 512; i++) in[i] = rand() % 3 ? rand() : 0;
            f(in, out);
            for (int i = 0; i < 256; i++) printf("%02x", out[i]);
            puts("");
        }}
        int main(void) {{ {calls} }}"#
    );
    [callers, callees, main]
}
