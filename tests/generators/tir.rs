//! Writes random `.tir` programs that print a checksum and have no undefined behaviour.
//!
//! Variables live in slots, as a front end leaves them, so the control flow can be any graph. Few
//! variables and a short list of constants make the shapes that the optimiser's rules look for common.

use fastrand::Rng;

const WIDTHS: [u32; 4] = [8, 16, 32, 64];
const BINARY: [&str; 30] = [
    "add", "add", "add", "sub", "sub", "mul", "and", "and", "or", "or", "xor", "xor", "shl", "shl",
    "srl", "srl", "sra", "sra", "rotl", "rotr", "smin", "smax", "umin", "umax", "mulhu", "mulhs",
    "uaddsat", "saddsat", "usubsat", "ssubsat",
];
const COMPARISONS: [&str; 12] = [
    "seteq", "setne", "seteq", "setne", "setlt", "setle", "setgt", "setge", "setult", "setule",
    "setugt", "setuge",
];
/// The size of each piece of memory, and of the part that the pointer parameter may start in.
const BYTES: u32 = 32;

pub struct Generator {
    rng: Rng,
    text: String,
    names: u32,
    /// The values of the current block, with their widths.
    recent: Vec<(String, u32)>,
    /// The functions that are finished, and so may be called.
    finished: u32,
}

pub fn program(seed: u64, functions: u32) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        text: String::new(),
        names: 0,
        recent: Vec::new(),
        finished: 0,
    };
    generator.text += "tir 1
function @printf
data @format local = constant [\"%llx\\n\\0\"]
data @fixed local = constant [\"The quick brown fox jumps over the lazy dog\"]
data @one local = [zeros 32]
data @two = [zeros 32]
data @hash local = [i64 0]
data @fuel local = [i32 0]
";
    (0..functions).for_each(|_| generator.function());
    generator.main();
    generator.text
}

impl Generator {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn define(&mut self, ty: impl AsRef<str>, operation: String) -> String {
        self.names += 1;
        self.line(format!("t{}: {} = {operation}", self.names, ty.as_ref()));
        format!("t{}", self.names)
    }

    fn int(&mut self, width: u32, operation: String) -> String {
        let name = self.define(format!("i{width}"), operation);
        self.recent.push((name.clone(), width));
        name
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn number(&mut self, width: u32) -> i64 {
        let bit = 1i64 << self.rng.u32(..width);
        let bits = match self.rng.u32(..10) {
            0..3 => self.rng.i64(-1..3),
            3 => self.rng.i64(-10..70),
            4 => self.pick(&[8, 16, 24, 31, 32, 48, 56, 63, 0x7f, 0xff, 0xffff, 0xffff_ffff]),
            5 => bit,
            6 => bit.wrapping_sub(1),
            7 => bit.wrapping_neg(),
            8 => self.rng.i64(0..8),
            _ => self.rng.i64(..) >> self.rng.u32(..64),
        };
        bits << (64 - width) >> (64 - width)
    }

    fn constant(&mut self, width: u32) -> String {
        format!("i{width} {}", self.number(width))
    }

    /// The address of `size` bytes.
    fn address(&mut self, size: u32, may_be_constant: bool) -> String {
        let bases = ["pair", "pair", "array", "@one", "@two", "pointer", "@fixed"];
        let base = self.pick(&bases[..bases.len() - usize::from(!may_be_constant)]);
        let step = if self.rng.u32(..8) == 0 { 1 } else { size.min(8) };
        let offset = self.rng.u32(..=(BYTES / 2 - size) / step) * step;
        if base == "pair" || self.rng.u32(..3) > 0 {
            return self.define("i64", format!("add {base}, {offset}"));
        }
        let index = self.expression(64, 1);
        let index = self.define("i64", format!("and {index}, 8"));
        let moved = self.define("i64", format!("add {base}, {offset}"));
        self.define("i64", format!("add {moved}, {index}"))
    }

    fn variable(&mut self, width: u32) -> String {
        format!("x{width}_{}", self.rng.u32(..2))
    }

    fn leaf(&mut self, width: u32) -> String {
        let recent: Vec<_> = self.recent.iter().rev().filter(|v| v.1 == width).take(3).collect();
        let address = match self.rng.u32(..10) {
            0..3 if !recent.is_empty() => return recent[self.rng.usize(..recent.len())].0.clone(),
            3 => return self.constant(width),
            4..6 => self.address(width / 8, true),
            _ => self.variable(width),
        };
        self.int(width, format!("load {address}"))
    }

    fn operand(&mut self, width: u32, depth: u32) -> String {
        if self.rng.bool() { self.constant(width) } else { self.expression(width, depth) }
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let op = if from > to { "trunc" } else { self.pick(&["zext", "sext"]) };
        if from == to { value } else { self.int(to, format!("{op} {value}")) }
    }

    fn comparison(&mut self, depth: u32) -> String {
        let width = self.pick(&WIDTHS);
        let (a, b) = (self.expression(width, depth), self.operand(width, depth));
        let op = self.pick(&COMPARISONS);
        self.int(8, format!("{op} {a}, {b}"))
    }

    fn condition(&mut self, depth: u32) -> String {
        let width = self.pick(&WIDTHS);
        match self.rng.u32(..8) {
            0..2 => self.expression(width, depth),
            2 => {
                let (a, b, op) = (self.comparison(0), self.condition(0), self.pick(&["and", "or"]));
                let b = self.int(8, format!("setne {b}, 0"));
                self.int(8, format!("{op} {a}, {b}"))
            }
            _ => self.comparison(depth),
        }
    }

    fn expression(&mut self, width: u32, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(width) };
        let operation = match self.rng.u32(..24) {
            0..2 => return self.leaf(width),
            2..6 => {
                let from = self.pick(&WIDTHS);
                let value = self.expression(from, depth);
                return self.resize(value, from, width);
            }
            6..8 => {
                let bit = self.comparison(depth);
                return self.resize(bit, 8, width);
            }
            8 => {
                let condition = self.condition(depth);
                let (yes, no) = (self.operand(width, depth), self.operand(width, depth));
                format!("select {condition}, {yes}, {no}")
            }
            9 => {
                let op = self.pick(&["abs", "ctpop", "ctlz", "cttz", "bswap"]);
                format!("{op} {}", self.expression(width, depth))
            }
            10..12 => {
                let divisor = Some(self.number(width)).filter(|n| !(-1..=0).contains(n));
                let op = self.pick(&["udiv", "sdiv", "urem", "srem"]);
                format!("{op} {}, {}", self.expression(width, depth), divisor.unwrap_or(7))
            }
            12..14 => self.idiom(width, depth),
            14 if width > 8 => return self.joined_bytes(width),
            _ => {
                let (a, b) = (self.expression(width, depth), self.operand(width, depth));
                let (a, b) = if self.rng.u32(..6) == 0 { (b, a) } else { (a, b) };
                format!("{} {a}, {b}", self.pick(&BINARY))
            }
        };
        self.int(width, operation)
    }

    /// Bytes from neighbouring addresses, shifted into one number. Now and then a store comes between.
    fn joined_bytes(&mut self, width: u32) -> String {
        let (start, count) = (self.address(8, false), self.rng.u32(2..=width / 8));
        let (is_big_endian, op) = (self.rng.bool(), self.pick(&["or", "or", "add"]));
        let mut whole = self.int(width, "add 0, 0".into());
        for index in 0..count {
            let offset = if is_big_endian { count - 1 - index } else { index };
            let address = self.define("i64", format!("add {start}, {offset}"));
            let byte = self.int(8, format!("load {address}"));
            if self.rng.u32(..12) == 0 {
                self.line(format!("store i8 77, {address}"));
            }
            let extension = self.pick(&["zext", "zext", "zext", "zext", "sext"]);
            let wide = self.int(width, format!("{extension} {byte}"));
            let shifted = self.int(width, format!("shl {wide}, {}", index * 8));
            whole = self.int(width, format!("{op} {whole}, {shifted}"));
        }
        whole
    }

    /// Something that a rule recognises, or nearly so.
    fn idiom(&mut self, width: u32, depth: u32) -> String {
        let (x, y) = (self.expression(width, depth), self.operand(width, 0));
        let comparison = self.pick(&COMPARISONS);
        match self.rng.u32(..5) {
            0 => {
                let whole = self.pick(&[width, width, 0, 32]);
                let rest = self.int(width, format!("sub {whole}, {y}"));
                let (up, down) = if self.rng.bool() { (y, rest) } else { (rest, y) };
                let high = self.int(width, format!("shl {x}, {up}"));
                let low = self.int(width, format!("srl {x}, {down}"));
                format!("{} {high}, {low}", self.pick(&["or", "xor", "add"]))
            }
            1 => {
                let test = self.int(8, format!("{comparison} {x}, {y}"));
                let (yes, no) = if self.rng.bool() { (x, y) } else { (y, x) };
                format!("select {test}, {yes}, {no}")
            }
            2 => {
                let test = self.int(8, format!("{comparison} {x}, 0"));
                let other =
                    self.pick(&[format!("sub 0, {x}").as_str(), &format!("add {x}, 1")]).into();
                let other = self.int(width, other);
                let (yes, no) = if self.rng.bool() { (x, other) } else { (other, x) };
                format!("select {test}, {yes}, {no}")
            }
            3 => {
                let [first, second] = [(); 2].map(|()| self.pick(&["shl", "srl", "sra"]));
                let shifted = self.int(width, format!("{first} {x}, {y}"));
                format!("{second} {shifted}, {y}")
            }
            _ => {
                let ty = self.pick(&["f32", "f64"]);
                let conversion = self.pick(&["sint_to_fp", "uint_to_fp"]);
                let float = self.define(ty, format!("{conversion} {x}"));
                let op = self.pick(&["fadd", "fsub", "fmul", "fdiv"]);
                let by = self.pick(&["2.0", "-0.5", "3.0", "1.0", "0.25", "1e10"]);
                let result = self.define(ty, format!("{op} {float}, {by}"));
                let bits = if ty == "f32" { 32 } else { 64 };
                let whole = self.int(bits, format!("bitconvert {result}"));
                format!("xor {}, {y}", self.resize(whole, bits, width))
            }
        }
    }

    fn mix_in(&mut self, value: String, width: u32) {
        let wide = self.resize(value, width, 64);
        let old = self.define("i64", "load @hash".into());
        let spread = self.define("i64", format!("mul {old}, 1099511628211"));
        let turned = self.define("i64", format!("rotl {spread}, 7"));
        let new = self.define("i64", format!("add {turned}, {wide}"));
        self.line(format!("store {new}, @hash"));
    }

    /// Arithmetic on `long double`s, through variables, temporaries and copies. It makes no NaN.
    fn long_doubles(&mut self) {
        let mut places = Vec::new();
        for step in 0..self.rng.u32(2..7) {
            let to = match self.rng.u32(..4) {
                0 => format!("long{}", self.rng.u32(..2)),
                _ => self.define("i64", "slot 16".into()),
            };
            let [a, b] = [(); 2]
                .map(|()| places.iter().rev().nth(self.pick(&[0, 0, 1, 2])).or(places.first()));
            match (a, b, self.rng.u32(..5)) {
                (Some(a), _, 0) if step > 1 => {
                    let (from, onto) = (
                        self.define("i64", format!("add {a}, 8")),
                        self.define("i64", format!("add {to}, 8")),
                    );
                    let (low, high) = (
                        self.define("i64", format!("load {a}")),
                        self.define("i16", format!("load {from}")),
                    );
                    self.line(format!("store {low}, {to}\nstore {high}, {onto}"));
                }
                (Some(a), Some(b), 1..4) if step > 1 => {
                    let op = self.pick(&["f80_add", "f80_sub", "f80_mul"]);
                    self.line(format!("{op} {to}, {a}, {b}"));
                }
                _ => {
                    let whole = self.leaf(64);
                    self.line(format!("f80_from {to}, {whole}"));
                }
            }
            places.push(to);
        }
        let [.., a, b] = &places[..] else { unreachable!("there are two steps or more") };
        let (a, b) = if self.rng.bool() { (a, b) } else { (b, a) };
        if self.rng.bool() {
            let order = self.int(8, format!("f80_setogt {a}, {b}"));
            self.mix_in(order, 8);
        } else {
            let rounded = self.define("f64", format!("f80_to {a}"));
            let bits = self.int(64, format!("bitconvert {rounded}"));
            self.mix_in(bits, 64);
        }
    }

    fn statement(&mut self) {
        let (width, depth) = (self.pick(&WIDTHS), self.rng.u32(..4));
        let value = self.expression(width, depth);
        let size = self.pick(&[1, 2, 3, 4, 8, 12, 16]);
        let line = match self.rng.u32(..16) {
            0..6 => format!("store {value}, {}", self.variable(width)),
            6..9 => format!("store {value}, {}", self.address(width / 8, false)),
            9 => format!("memset {}, {}, {size}", self.address(size, false), self.operand(8, 0)),
            10 => format!(
                "memcpy pair, {}, {size}",
                self.pick(&["@one", "@fixed", "pointer", "array"])
            ),
            11 => format!("memcpy {}, pair, {size}", self.pick(&["@two", "pointer", "array"])),
            13 => return self.long_doubles(),
            12 if self.finished > 0 => {
                let callee = self.finished - 1 - self.rng.u32(..self.finished.min(4));
                let pointer = self.pick(&["array", "@one", "@two", "pointer"]);
                let (a, b) = (self.operand(32, 1), self.operand(64, 1));
                let result = self.int(32, format!("call @f{callee}({pointer}, {a}, {b})"));
                format!("store {result}, {}", self.variable(32))
            }
            _ => return self.mix_in(value, width),
        };
        self.line(line);
    }

    fn function(&mut self) {
        let number = self.finished;
        let attribute = self.pick(&["", "local", "local", "local inline"]);
        self.line(format!(
            "function @f{number}(pointer: i64, a: i32, b: i64) -> i32 {attribute} {{"
        ));
        self.line("long0 = slot 16\nlong1 = slot 16");
        self.line(format!("pair = slot {}\narray = slot {BYTES}", BYTES / 2));
        self.line(format!("memset pair, 0, {}\nmemcpy array, @fixed, {BYTES}", BYTES / 2));
        for width in WIDTHS {
            let first = self.constant(width);
            let second = if self.rng.bool() { ("a", 32) } else { ("b", 64) };
            let second = self.resize(second.0.into(), second.1, width);
            for (index, value) in [first, second].iter().enumerate() {
                self.line(format!("x{width}_{index} = slot 8\nstore {value}, x{width}_{index}"));
            }
        }
        self.line("jump b0");
        let count = self.pick(&[1, 2, 4, 6, 12]);
        for block in 0..count {
            self.block(block, count);
        }
        self.line(format!("b{count}:"));
        self.recent.clear();
        let result = self.expression(32, 2);
        self.line(format!("return {result}\n}}"));
        self.finished += 1;
    }

    fn block(&mut self, block: u32, count: u32) {
        self.line(format!("b{block}:"));
        self.recent.clear();
        (0..self.pick(&[0, 0, 1, 1, 2, 5])).for_each(|_| self.statement());
        let [x, y, z] = [(); 3].map(|()| self.rng.u32(block + 1..=count.min(block + 3)));
        let depth = self.pick(&[0, 0, 1, 2]);
        let line = match self.rng.u32(..9) {
            0..2 => format!("jump b{x}"),
            8 => {
                let width = self.pick(&WIDTHS);
                let value = self.leaf(width);
                let [first, second] = [format!("half{block}"), format!("b{y}")].map(|onward| {
                    let (op, bound) = (self.pick(&COMPARISONS), self.number(width));
                    self.names += 1;
                    let edges = if self.rng.bool() {
                        format!("b{x}, {onward}")
                    } else {
                        format!("{onward}, b{x}")
                    };
                    format!(
                        "t{0} = {op} {value}, i{width} {bound}\nbranch t{0}, {edges}",
                        self.names
                    )
                });
                format!("{first}\nhalf{block}:\n{second}")
            }
            2 => {
                let value = self.expression(32, depth);
                format!("switch {value}, b{x} [0: b{y}, 1: b{z}, 2: b{y}, -1: b{x}]")
            }
            // Only here does control go back, and only while there is fuel.
            3 => {
                let fuel = self.define("i32", "load @fuel".into());
                let less = self.define("i32", format!("sub {fuel}, 1"));
                let more = self.define("i8", format!("setgt {fuel}, 0"));
                let back = self.rng.u32(..=block);
                format!(
                    "store {less}, @fuel\nbranch {more}, again{block}, b{x}\nagain{block}:\njump b{back}"
                )
            }
            _ => format!("branch {}, b{}, b{y}", self.condition(depth), block + 1),
        };
        self.line(line);
    }

    /// Calls each function with several arguments, and prints a line for each.
    fn main(&mut self) {
        self.line("function @main() -> i32 {");
        for number in 0..self.finished {
            for _ in 0..self.pick(&[1, 4, 4]) {
                let (a, b, pointer) =
                    (self.constant(32), self.constant(64), self.pick(&["@one", "@two"]));
                self.line("store i32 9, @fuel");
                let result = self.define("i32", format!("call @f{number}({pointer}, {a}, {b})"));
                self.mix_in(result, 32);
            }
            let hash = self.define("i64", "load @hash".into());
            self.line(format!("call @printf(@format, {hash}, ...)"));
        }
        self.line("return 0\n}");
    }
}
