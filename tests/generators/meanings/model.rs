//! What each node gives. It is written from the manual, and shares nothing with tdcc.

/// A type: its lanes, the bits of each, and whether they are floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape(pub u32, pub u32, pub bool);

pub const fn int(bits: u32) -> Shape {
    Shape(1, bits, false)
}

pub fn mask(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

impl Shape {
    pub fn name(self) -> String {
        let lanes = if self.0 == 1 { String::new() } else { format!("v{}", self.0) };
        format!("{lanes}{}{}", if self.2 { 'f' } else { 'i' }, self.1)
    }

    pub fn bits(self) -> u32 {
        self.0 * self.1
    }

    pub fn lane(self) -> Shape {
        Shape(1, self.1, self.2)
    }

    pub fn as_int(self) -> Shape {
        Shape(self.0, self.1, false)
    }

    /// An index counts modulo the lanes, so a scalar serves for each.
    fn get(self, value: u128, index: u128) -> u64 {
        (value >> ((index % u128::from(self.0)) as u32 * self.1) & mask(self.1)) as u64
    }

    pub fn join(self, lane: impl Fn(u128) -> u64) -> u128 {
        (0..self.0)
            .fold(0, |all, at| all | (u128::from(lane(at.into())) & mask(self.1)) << (at * self.1))
    }
}

#[derive(Clone)]
pub enum Dag {
    /// An operand or a state, by its name in the record.
    Input(String, Shape),
    Number(u64, Shape),
    Node(&'static str, Shape, Vec<Dag>),
    /// From the table of this many bits.
    Lookup(Shape, Box<Dag>),
}

/// The entries of the table of each width. One length is no power of two.
pub fn table(bits: u32) -> Vec<u64> {
    let entry = |index: u64| (index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits);
    (0..[256, 16, 7, 2][bits.ilog2() as usize - 3]).map(entry).collect()
}

/// What a meaning sees. An address is an offset into `memory`.
pub struct World<'a> {
    pub input: &'a dyn Fn(&str) -> u128,
    pub memory: &'a [u8],
}

/// One lane of integers. `bits` is the width of the first argument.
fn integer(op: &str, bits: u32, args: &[u64], in_vector: bool) -> i128 {
    let unsigned = |index: usize| i128::from(args.get(index).copied().unwrap_or(0));
    let signed = |index: usize| unsigned(index) << (128 - bits) >> (128 - bits);
    let (a, b, sa, sb) = (unsigned(0), unsigned(1), signed(0), signed(1));
    let (count, most) = ((b % i128::from(bits)) as u32, mask(bits) as i128);
    let (pair, funnel) = ((a as u128) << bits | b as u128, unsigned(2) as u32 % bits);
    let truth = |holds: bool| i128::from(holds) * if in_vector { -1 } else { 1 };
    let is_set = |bit: &u32| a >> bit & 1 != 0;
    match op {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a.wrapping_mul(b),
        "mulhu" => a.wrapping_mul(b) >> bits,
        "mulhs" => (sa * sb) >> bits,
        "clmul" => (0..bits).filter(is_set).fold(0, |sum, bit| sum ^ b << bit),
        "udiv" => a.checked_div(b).unwrap_or(-1),
        "sdiv" => sa.checked_div(sb).unwrap_or(-1),
        "urem" => a.checked_rem(b).unwrap_or(a),
        "srem" => sa.checked_rem(sb).unwrap_or(a),
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "not" => !a,
        "shl" => a << count,
        "srl" => a >> count,
        "sra" => sa >> count,
        "rotl" => a << count | a >> (bits - count),
        "rotr" => a >> count | a << (bits - count),
        "fshl" => (pair >> (bits - funnel)) as i128,
        "fshr" => (pair >> funnel) as i128,
        "smin" => sa.min(sb),
        "smax" => sa.max(sb),
        "umin" => a.min(b),
        "umax" => a.max(b),
        "uaddsat" => (a + b).min(most),
        "usubsat" => (a - b).max(0),
        "saddsat" => (sa + sb).clamp(!(most / 2), most / 2),
        "ssubsat" => (sa - sb).clamp(!(most / 2), most / 2),
        "abdu" => (a - b).abs(),
        "abds" => (sa - sb).abs(),
        "avgceilu" => (a + b + 1) / 2,
        "sext_inreg" if count == 0 => a,
        "sext_inreg" => a << (128 - count) >> (128 - count),
        "abs" => sa.abs(),
        "ctpop" => (0..bits).filter(is_set).count() as i128,
        "ctlz" => (0..bits).rev().take_while(|bit| !is_set(bit)).count() as i128,
        "cttz" => (0..bits).take_while(|bit| !is_set(bit)).count() as i128,
        "bswap" => (0..bits / 8).fold(0, |swapped, byte| swapped << 8 | a >> (8 * byte) & 255),
        "bitreverse" => (0..bits).fold(0, |reversed, bit| reversed << 1 | a >> bit & 1),
        "zext" | "trunc" | "uint_to_fp" => a,
        "sext" | "sint_to_fp" => sa,
        "select" => unsigned(if a != 0 { 1 } else { 2 }),
        "seteq" => truth(a == b),
        "setne" => truth(a != b),
        "setlt" => truth(sa < sb),
        "setle" => truth(sa <= sb),
        "setgt" => truth(sa > sb),
        "setge" => truth(sa >= sb),
        "setult" => truth(a < b),
        "setule" => truth(a <= b),
        "setugt" => truth(a > b),
        "setuge" => truth(a >= b),
        _ => unreachable!("{op}"),
    }
}

/// The bits of a float, and for a NaN those of the one that x86 makes.
pub fn float_bits(number: f64, bits: u32) -> u64 {
    match bits {
        32 if number.is_nan() => 0xFFC0_0000,
        32 => (number as f32).to_bits().into(),
        _ if number.is_nan() => 0xFFF8 << 48,
        _ => number.to_bits(),
    }
}

/// One lane, from floats of `bits` to a result of the shape `to`.
fn float(op: &str, bits: u32, args: &[u64], to: Shape) -> u64 {
    let read =
        |it: &u64| if bits == 32 { f32::from_bits(*it as u32).into() } else { f64::from_bits(*it) };
    let [a, b, c]: [f64; 3] = [0, 1, 2].map(|index| args.get(index).map_or(0.0, read));
    let (sign, quiet) = (1 << (bits - 1), if bits == 32 { 1 << 22 } else { 1 << 51 });
    let nan = args.iter().find(|it| read(it).is_nan()).map(|it| it | quiet);
    let whole = |number: f64, bits: u32| {
        let fits =
            !number.is_nan() && (-1 << (bits - 1)..1i128 << (bits - 1)).contains(&(number as i128));
        if fits { number as i64 as u64 } else { 1 << (bits - 1) }
    };
    let number = match (op, nan) {
        ("fneg", _) => return args[0] ^ sign,
        ("fabs", _) => return args[0] & !sign,
        ("fp_to_sint", _) => return whole(a, to.1.max(32)),
        ("fp_to_uint", _) if to.1 == 64 && a >= 2f64.powi(63) => {
            return whole(a - 2f64.powi(63), 64) ^ 1 << 63;
        }
        ("fp_to_uint", _) => return whole(a, if to.1 < 32 { 32 } else { 64 }),
        _ if let Some(test) = op.strip_prefix("set") => {
            let test = test.trim_start_matches('f');
            let holds = match (&test[1..], nan) {
                (_, Some(_)) => test.starts_with('u'),
                ("eq", _) => a == b,
                ("ne", _) => a != b,
                ("lt", _) => a < b,
                ("le", _) => a <= b,
                ("gt", _) => a > b,
                ("ge", _) => a >= b,
                _ => test == "o",
            };
            return u64::from(holds) * if to.0 > 1 { u64::MAX } else { 1 };
        }
        ("fpextend", Some(nan)) => return nan >> 31 << 63 | 0x7FF << 52 | (nan & 0x7F_FFFF) << 29,
        ("fpround", Some(nan)) => return nan >> 63 << 31 | 0xFF << 23 | nan >> 29 & 0x7F_FFFF,
        (_, Some(nan)) => return nan,
        ("fadd", _) => a + b,
        ("fsub", _) => a - b,
        ("fmul", _) => a * b,
        ("fdiv", _) => a / b,
        ("fsqrt", _) => a.sqrt(),
        ("fma", _) if bits == 32 => (a as f32).mul_add(b as f32, c as f32).into(),
        ("fma", _) => a.mul_add(b, c),
        _ => a,
    };
    float_bits(number, to.1)
}

fn lane(op: &str, from: Shape, args: &[u64], to: Shape) -> u64 {
    let number = || integer(op, from.1, args, to.0 > 1);
    match to {
        _ if from.2 => float(op, from.1, args, to),
        Shape(_, 32, true) if op != "select" => (number() as f32).to_bits().into(),
        Shape(_, 64, true) if op != "select" => (number() as f64).to_bits(),
        _ => number() as u64,
    }
}

impl Dag {
    pub fn shape(&self) -> Shape {
        let (Dag::Input(_, shape)
        | Dag::Number(_, shape)
        | Dag::Node(_, shape, _)
        | Dag::Lookup(shape, _)) = self;
        *shape
    }

    /// Whether it is 1 or 0 in the way of LLVM's `i1`.
    fn is_truth(&self) -> bool {
        let Dag::Node(op, Shape(1, bits, _), args) = self else { return false };
        let is_all_ones =
            |arg: &Dag| matches!(arg, Dag::Number(number, _) if u128::from(*number) == mask(*bits));
        match *op {
            "xor" if args.iter().any(is_all_ones) => args.iter().any(Dag::is_truth),
            "and" | "or" | "xor" | "not" => args.iter().all(Dag::is_truth),
            _ => op.starts_with("set"),
        }
    }

    pub fn value(&self, world: &World) -> u128 {
        let shape = self.shape();
        let (op, args) = match self {
            Dag::Input(name, _) => return (world.input)(name) & mask(shape.bits()),
            Dag::Number(number, _) => return shape.join(|_| *number),
            Dag::Lookup(_, index) => {
                let (entries, indexes) = (table(shape.1), index.value(world));
                return shape
                    .join(|at| entries[index.shape().get(indexes, at) as usize % entries.len()]);
            }
            Dag::Node(op, _, args) => (*op, args),
        };
        let (from, values) =
            (args[0].shape(), Vec::from_iter(args.iter().map(|arg| arg.value(world))));
        let get = |arg: usize, at: u128| args[arg].shape().get(values[arg], at);
        let (lanes, signed) =
            (u128::from(from.0), |lane: u64| integer("sext", from.1, &[lane], false));
        match op {
            "bitconvert" => values[0],
            "sext" if args[0].is_truth() => values[0].wrapping_neg() & mask(shape.1),
            "load" => {
                let bytes = &world.memory[values[0] as usize..][..shape.bits() as usize / 8];
                bytes.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte))
            }
            "extractelt" => get(0, values[1]).into(),
            "insertelt" => shape.join(|at| get(usize::from(at == values[2] % lanes), at)),
            "splat_vector" => shape.join(|_| get(0, 0)),
            "build_vector" => shape.join(|at| get(at as usize, 0)),
            "vector_shuffle" => shape.join(|at| {
                let index = u128::from(get(2, at));
                get((index / lanes % 2) as usize, index)
            }),
            "sign_mask" => (0..lanes).map(|at| u128::from(signed(get(0, at)) < 0) << at).sum(),
            "mul_add_pairs" => shape.join(|at| {
                (2 * at..2 * at + 2).map(|it| signed(get(0, it)) * signed(get(1, it))).sum::<i128>()
                    as u64
            }),
            "sum_abs_diff" => shape
                .join(|at| (8 * at..8 * at + 8).map(|it| get(0, it).abs_diff(get(1, it))).sum()),
            _ if let Some(op) = op.strip_prefix("vecreduce_") => {
                let mut left: Vec<u64> = (0..lanes).map(|at| get(0, at)).collect();
                while left.len() > 1 {
                    let upper = left.split_off(left.len() / 2);
                    left.iter_mut().zip(upper).for_each(|(a, b)| {
                        *a = lane(op, shape, &[*a, b], shape) & mask(shape.1) as u64
                    });
                }
                left[0].into()
            }
            _ => shape.join(|at| {
                let lanes: Vec<u64> = (0..args.len()).map(|arg| get(arg, at)).collect();
                lane(op, from, &lanes, shape) & if self.is_truth() { 1 } else { !0 }
            }),
        }
    }

    pub fn text(&self) -> String {
        let ty = self.shape().name();
        match self {
            Dag::Input(name, _) => format!("({ty} {name})"),
            Dag::Number(number, _) => format!("({ty} {number:#x})"),
            Dag::Lookup(shape, index) => format!("({ty} (lookup T{}, {}))", shape.1, index.text()),
            Dag::Node(op, _, args) => {
                let args: Vec<String> = args.iter().map(Dag::text).collect();
                format!("({ty} ({op} {}))", args.join(", "))
            }
        }
    }
}
