//! Records to test: one for each node, and random ones with every kind of operand and effect.

use fastrand::Rng;

use super::model::{Dag, Shape, float_bits, int, mask};

const BINARY: &str = "add sub mul mulhu mulhs clmul udiv sdiv urem srem and or xor smin smax umin umax \
    uaddsat saddsat usubsat ssubsat abdu abds avgceilu sext_inreg";
const UNARY: &str = "not abs ctpop ctlz cttz bswap bitreverse";
const COMPARISONS: &str = "seteq setne setlt setle setgt setge setult setule setugt setuge";
const FLOAT_COMPARISONS: &str = "setoeq setone setolt setole setogt setoge seto setuo setueq setune setfult setfule setfugt setfuge";
const REDUCTIONS: &str = "vecreduce_add vecreduce_mul vecreduce_and vecreduce_or vecreduce_xor \
    vecreduce_smin vecreduce_smax vecreduce_umin vecreduce_umax";

const WHOLE: Shape = Shape(2, 64, false);
pub const STATES: [(&str, Shape); 3] =
    [("S0", int(16)), ("S1", Shape(1, 64, true)), ("S2", Shape(4, 32, false))];
/// Each register class, with the type that the meaning gives its values. The first two are the plain ones.
const CLASSES: [(&str, Shape); 7] = [
    ("GR32", int(32)),
    ("GR64", int(64)),
    ("FR32", Shape(1, 32, true)),
    ("FR64", Shape(1, 64, true)),
    ("VR128", WHOLE),
    ("OWN", int(32)),
    ("OWNV", WHOLE),
];
const IMMEDIATES: [(&str, Shape); 3] =
    [("i8imm", int(8)), ("i16imm", int(16)), ("i32imm", int(32))];

fn shapes() -> Vec<Shape> {
    let lanes =
        [8, 16, 32, 64].map(|bits| (bits, false)).into_iter().chain([(32, true), (64, true)]);
    let all = lanes
        .flat_map(|(bits, is_float)| [1, 2, 4, 8, 16].map(|count| Shape(count, bits, is_float)));
    all.filter(|shape| shape.bits() <= 128).collect()
}

#[derive(Clone)]
pub struct Operand {
    pub name: String,
    pub class: &'static str,
    pub shape: Shape,
}

pub enum Effect {
    /// Of an output or a state.
    Set(String, Dag),
    /// A value, and an address.
    Store(Dag, Dag),
    When(Dag, Vec<Effect>),
}

pub struct Record {
    pub outputs: Vec<Operand>,
    pub inputs: Vec<Operand>,
    pub effects: Vec<Effect>,
    /// The fields that `let` sets.
    pub fields: Vec<String>,
}

impl Dag {
    /// The same value, or as much of it as fits, in another shape.
    fn reshaped(self, to: Shape, random: &mut Rng) -> Dag {
        let (from, is_signed) = (self.shape(), random.bool());
        let op = match (from.2, to.2) {
            _ if from == to => return self,
            _ if from.bits() == to.bits() && (from.0 != to.0 || random.bool()) => "bitconvert",
            _ if from.0 != to.0 => {
                // By way of integers with as many lanes as one of the two, or as a common few.
                let count = if from.bits().min(to.bits()) == 8 || from.bits().max(to.bits()) < 128 {
                    1
                } else {
                    2
                };
                let step = |shape: Shape| {
                    if shape.bits() == 128 {
                        WHOLE
                    } else {
                        Shape(count, shape.bits() / count, false)
                    }
                };
                let mut dag = if from == step(from) {
                    self
                } else {
                    Dag::Node("bitconvert", step(from), vec![self])
                };
                dag = match (dag.shape().0, step(to).0) {
                    (2, 1) => {
                        Dag::Node("vecreduce_xor", int(64), vec![dag]).reshaped(step(to), random)
                    }
                    (1, 2) => Dag::Node("splat_vector", WHOLE, vec![dag.reshaped(int(64), random)]),
                    _ => dag.reshaped(step(to), random),
                };
                return if to == step(to) { dag } else { Dag::Node("bitconvert", to, vec![dag]) };
            }
            (true, true) => ["fpround", "fpextend"][usize::from(from.1 < to.1)],
            (true, false) => ["fp_to_uint", "fp_to_sint"][usize::from(is_signed)],
            (false, true) => ["uint_to_fp", "sint_to_fp"][usize::from(is_signed)],
            _ if from.1 > to.1 => "trunc",
            _ => ["zext", "sext"][usize::from(is_signed)],
        };
        Dag::Node(op, to, vec![self])
    }
}

/// An edge value of some type in every lane, a mix of such lanes, or any value.
pub fn interesting(random: &mut Rng) -> u128 {
    let (bits, is_float) = (random.choice([8, 16, 32, 32, 64, 64]).unwrap(), random.bool());
    let mut edges = vec![
        0,
        1,
        2,
        bits.into(),
        u128::from(bits) - 1,
        mask(bits),
        mask(bits - 1),
        1 << (bits - 1),
    ];
    if is_float && bits >= 32 {
        let numbers = [
            1.0,
            -1.5,
            0.1,
            255.5,
            3e9,
            -3e9,
            1e19,
            1e-42,
            1e-310,
            f64::INFINITY,
            random.f64() * 99.0,
        ];
        edges.extend(numbers.map(|it| u128::from(float_bits(it, bits))));
        edges.push(u128::from(float_bits(f64::INFINITY, bits)) + 5);
    }
    let (same, kind) = (*random.choice(&edges).unwrap(), random.u8(..4));
    let lanes = (0..128 / bits).map(|index| match kind {
        0 => random.u128(..) & mask(bits),
        1 => same,
        _ => *random.choice(&edges).unwrap(),
    } << (index * bits));
    lanes.fold(0, |whole, lane| whole | lane)
}

/// Each node that gives this shape, with its operands' shapes. `other` serves where any would do.
fn nodes(shape: Shape, other: Shape) -> Vec<(&'static str, Vec<Shape>)> {
    let (index, is_scalar) = (int(other.1), shape.0 == 1);
    let count = if other.0 == 1 { index } else { shape.as_int() };
    let mut families = vec![("select", vec![count, shape, shape])];
    if shape.2 {
        families.extend([
            ("fneg fabs fsqrt", vec![shape]),
            ("fadd fsub fmul fdiv", vec![shape; 2]),
            ("fma", vec![shape; 3]),
        ]);
    } else {
        let compared = if is_scalar { index } else { shape };
        families.extend([
            (UNARY, vec![shape]),
            (BINARY, vec![shape; 2]),
            (COMPARISONS, vec![compared; 2]),
        ]);
        families.extend([
            ("shl srl sra rotl rotr", vec![shape, count]),
            ("fshl fshr", vec![shape, shape, count]),
        ]);
        families.extend(
            (compared.1 >= 32)
                .then(|| (FLOAT_COMPARISONS, vec![Shape(shape.0, compared.1, true); 2])),
        );
    }
    let vector = Shape(other.0.clamp(2, 128 / shape.1), shape.1, shape.2);
    if is_scalar {
        families.push(("extractelt", vec![vector, index]));
        families.push((
            if shape.2 { "vecreduce_fadd vecreduce_fmul" } else { REDUCTIONS },
            vec![vector],
        ));
        families.extend((shape == int(32) && other.0 > 1).then(|| ("sign_mask", vec![other])));
    } else {
        families.extend([
            ("insertelt", vec![shape, shape.lane(), index]),
            ("splat_vector", vec![shape.lane()]),
            ("vector_shuffle", vec![vector, vector, Shape(shape.0, 8, false)]),
        ]);
        families
            .extend((shape.0 <= 4).then(|| ("build_vector", vec![shape.lane(); shape.0 as usize])));
        families.extend(
            (shape == Shape(4, 32, false)).then(|| ("mul_add_pairs", vec![Shape(8, 16, false); 2])),
        );
        families.extend((shape == WHOLE).then(|| ("sum_abs_diff", vec![Shape(16, 8, false); 2])));
    }
    families
        .into_iter()
        .flat_map(|(names, args)| names.split(' ').map(move |it| (it, args.clone())))
        .collect()
}

struct Generator<'a> {
    random: &'a mut Rng,
    shapes: Vec<Shape>,
    /// The operands and states that hold values.
    leaves: Vec<Dag>,
    has_memory: bool,
    /// It keeps to what a program of plain integers can spell.
    is_plain: bool,
}

impl Generator<'_> {
    fn shape(&mut self) -> Shape {
        *self.random.choice(&self.shapes).unwrap()
    }

    fn address(&mut self) -> Dag {
        let offset =
            Dag::Node("and", int(64), vec![self.dag(int(64), 0), Dag::Number(15, int(64))]);
        Dag::Node("add", int(64), vec![Dag::Input("$p".into(), int(64)), offset])
    }

    fn dag(&mut self, shape: Shape, depth: u32) -> Dag {
        let other = self.shape();
        match self.random.u8(..if depth == 0 { 5 } else { 24 }) {
            1..5 if !self.leaves.is_empty() => {
                self.random.choice(&self.leaves).unwrap().clone().reshaped(shape, self.random)
            }
            0..5 => {
                let number =
                    Dag::Number((interesting(self.random) & mask(shape.1)) as u64, shape.as_int());
                if shape.2 { Dag::Node("bitconvert", shape, vec![number]) } else { number }
            }
            5..9 => self.dag(other, depth - 1).reshaped(shape, self.random),
            9..12 if self.has_memory => Dag::Node("load", shape, vec![self.address()]),
            12 if !self.is_plain && !shape.2 => {
                let index = Shape(shape.0, other.1.min(128 / shape.0), false);
                Dag::Lookup(shape, Box::new(self.dag(index, depth - 1)))
            }
            _ => {
                let mut nodes = nodes(shape, other);
                nodes.retain(|(_, args)| args.iter().all(|it| self.shapes.contains(it)));
                let (op, args) = self.random.choice(nodes).unwrap();
                Dag::Node(op, shape, args.into_iter().map(|it| self.dag(it, depth - 1)).collect())
            }
        }
    }

    fn value(&mut self, shape: Shape, depth: u32) -> Dag {
        let inner = self.shape();
        self.dag(inner, depth).reshaped(shape, self.random)
    }

    fn effect(&mut self, depth: u32) -> Effect {
        let (shape, (state, held)) = (self.shape(), self.random.choice(STATES).unwrap());
        match self.random.u8(..4) {
            0 if depth > 0 => {
                let condition =
                    Dag::Node("and", int(8), vec![self.dag(int(8), 1), Dag::Number(1, int(8))]);
                Effect::When(
                    condition,
                    (0..self.random.u8(1..=2)).map(|_| self.effect(depth - 1)).collect(),
                )
            }
            0..3 if self.has_memory => Effect::Store(self.dag(shape, 2), self.address()),
            _ => Effect::Set(state.into(), self.value(held, 2)),
        }
    }
}

fn operands(
    prefix: &str,
    classes: impl IntoIterator<Item = (&'static str, Shape)>,
) -> Vec<Operand> {
    (0..)
        .zip(classes)
        .map(|(index, (class, shape))| Operand { name: format!("${prefix}{index}"), class, shape })
        .collect()
}

/// A plain one is a pure function of up to three general registers and a byte.
pub fn random_record(random: &mut Rng, is_plain: bool, number: usize) -> Record {
    let pick = |random: &mut Rng, all: &[(&'static str, Shape)], counts| -> Vec<_> {
        (0..random.usize(counts)).map(|_| *random.choice(all).unwrap()).collect()
    };
    let (outputs, registers, immediates) = match is_plain {
        true => (
            pick(random, &CLASSES[..2], 1..2),
            pick(random, &CLASSES[..2], 1..4),
            pick(random, &IMMEDIATES[..1], 0..2),
        ),
        false => (
            pick(random, &CLASSES, 0..3),
            pick(random, &CLASSES, 0..5),
            pick(random, &IMMEDIATES, 0..3),
        ),
    };
    let (outputs, mut inputs) =
        (operands("d", outputs), [operands("x", registers), operands("n", immediates)].concat());
    let mut leaves: Vec<Dag> =
        inputs.iter().map(|it| Dag::Input(it.name.clone(), it.shape)).collect();
    let [has_memory, has_state, is_tied, has_opcode] =
        [2, 3, 2, 4].map(|odds| !is_plain && random.u8(..odds) == 0);
    leaves.extend(
        STATES.iter().filter(|_| has_state).map(|&(name, shape)| Dag::Input(name.into(), shape)),
    );

    let (mut fields, mut ties) = (Vec::new(), Vec::<(&str, &str)>::new());
    for output in outputs.iter().filter(|_| is_tied) {
        let is_free =
            |it: &&Operand| it.class == output.class && ties.iter().all(|tie| tie.0 != it.name);
        ties.extend(inputs.iter().find(is_free).map(|input| (&*input.name, &*output.name)));
    }
    let ties: Vec<String> =
        ties.iter().map(|(input, output)| format!("{input} = {output}")).collect();
    fields.push(format!("Constraints = {:?}", ties.join(", ")));
    if has_opcode && number < 128 {
        fields.push(format!("Prefixes = [0xF3], OpMap = [0x0F, 0x3A], Opcode = {number}"));
    }
    if has_memory {
        let is_register =
            inputs.iter().filter(|it| it.name.starts_with("$x")).count() < 4 && random.u8(..3) == 0;
        inputs.push(Operand {
            name: "$p".into(),
            class: if is_register { "GR64" } else { "mem" },
            shape: int(64),
        });
    }
    random.shuffle(&mut inputs);

    let mut shapes = shapes();
    shapes.retain(|it| !is_plain || !it.2 && it.bits() <= 64);
    let mut generator = Generator { random, shapes, leaves, has_memory, is_plain };
    let depth = if is_plain { 4 } else { 3 };
    let mut effects: Vec<Effect> = outputs
        .iter()
        .map(|it| Effect::Set(it.name.clone(), generator.value(it.shape, depth)))
        .collect();
    if outputs.is_empty() || !is_plain && generator.random.bool() {
        effects.extend((0..generator.random.u8(1..=3)).map(|_| generator.effect(2)));
    }
    Record { outputs, inputs, effects, fields }
}

/// Each node alone, on at most `each` of the shapes that it has.
pub fn single_nodes(random: &mut Rng, each: usize) -> Vec<Record> {
    let shapes = shapes();
    let mut all = Vec::new();
    for &shape in &shapes {
        let other = *random.choice(&shapes[1..]).unwrap();
        all.extend(nodes(shape, other).into_iter().map(|(op, args)| (op, shape, args)));
    }
    random.shuffle(&mut all);
    all.sort_by_key(|it| it.0);
    let class = |shape: Shape| match CLASSES.iter().find(|it| it.1 == shape) {
        Some(&exact) => exact,
        None => CLASSES[[0, 1, 4][(shape.bits() / 64) as usize]],
    };
    // A float that changed its width on the way would lose its NaNs.
    let as_bits = |dag: Dag, to: Shape, random: &mut Rng| match dag.shape() {
        from if from.bits() == to.bits() => Dag::Node("bitconvert", to, vec![dag]),
        _ => dag.reshaped(to, random),
    };
    let record = |(op, shape, args): &(&'static str, Shape, Vec<Shape>)| {
        let (outputs, inputs) =
            (operands("d", [class(*shape)]), operands("x", args.iter().copied().map(class)));
        let args = inputs
            .iter()
            .zip(args)
            .map(|(it, &to)| as_bits(Dag::Input(it.name.clone(), it.shape), to, random));
        let node = Dag::Node(op, *shape, args.collect());
        let effects = vec![Effect::Set("$d0".into(), as_bits(node, outputs[0].shape, random))];
        Record { outputs, inputs, effects, fields: Vec::new() }
    };
    all.chunk_by(|a, b| a.0 == b.0).flat_map(|same| same.iter().take(each)).map(record).collect()
}
