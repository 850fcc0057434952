//! Records as a `.td` file, with a program that runs them and what it must print.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;

use super::generate::{Effect, Operand, Record, STATES, interesting};
use super::model::{World, mask, table};
use crate::support::Sandbox;

pub const ROWS: usize = 24;
/// The first rows are also written as constants.
const FOLDED_ROWS: usize = 2;

const COMMON: &str = r#"
def OWN : RegisterClass<"X86", [i32], 32, (add ECX, R9D, EBX, EDX)>;
def OWNV : RegisterClass<"X86", [v2i64], 128, (add XMM9, XMM0, XMM3, XMM15)>;
def S0 : State<i16>;
def S1 : State<f64>;
def S2 : State<v4i32>;
def set_states : CustomInstr<(outs), (ins VR128:$v), (parallel (set S0, (trunc (extractelt (v2i64 $v), 0))),
    (set S1, (bitconvert (extractelt $v, 1))), (set S2, (bitconvert $v)))>;
def get_states : CustomInstr<(outs VR128:$first, VR128:$last), (ins),
    (parallel (set $first, (build_vector (zext S0), (i64 (bitconvert S1)))), (set $last, S2))>;
"#;

impl Effect {
    fn text(&self) -> String {
        match self {
            Effect::Set(target, value) => format!("(set {target}, {})", value.text()),
            Effect::Store(value, address) => {
                format!("(store {}, {})", value.text(), address.text())
            }
            Effect::When(condition, effects) => {
                format!("(when {}, {})", condition.text(), listed(effects))
            }
        }
    }

    fn apply(&self, old: &World, values: &mut BTreeMap<String, u128>, memory: &mut [u8]) {
        match self {
            Effect::Set(target, value) => _ = values.insert(target.clone(), value.value(old)),
            Effect::Store(value, address) => {
                let bytes = value.shape().bits() as usize / 8;
                memory[address.value(old) as usize..][..bytes]
                    .copy_from_slice(&value.value(old).to_le_bytes()[..bytes]);
            }
            Effect::When(condition, _) if condition.value(old) == 0 => {}
            Effect::When(_, effects) => effects.iter().for_each(|it| it.apply(old, values, memory)),
        }
    }
}

fn listed(effects: &[Effect]) -> String {
    effects.iter().map(Effect::text).collect::<Vec<_>>().join(", ")
}

impl Record {
    pub fn text(&self, number: usize) -> String {
        let list = |operands: &[Operand]| {
            operands
                .iter()
                .map(|it| format!("{}:{}", it.class, it.name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let lets: String = self.fields.iter().map(|field| format!("let {field} in ")).collect();
        let (outs, ins, effects) = (list(&self.outputs), list(&self.inputs), listed(&self.effects));
        format!(
            "{lets}def op{number} : CustomInstr<(outs {outs}), (ins {ins}), (parallel {effects})>;\n"
        )
    }

    fn is_pure(&self) -> bool {
        let reads_state =
            STATES.iter().any(|(name, _)| listed(&self.effects).contains(&format!(" {name})")));
        self.effects.len() == self.outputs.len()
            && !reads_state
            && self.inputs.iter().all(|it| it.name != "$p")
    }

    /// The C that calls it on row `i`, with these cells in its registers.
    fn call(&self, number: usize, immediates: &[u128], cell: &dyn Fn(usize) -> String) -> String {
        let arg = |(at, input): (usize, &Operand)| match input.name.split_at(2) {
            ("$p", _) if input.class != "mem" => "(long long)(memory + 8 + (i & 3) * 4)".to_owned(),
            ("$p", _) => "memory + 8 + (i & 3) * 4".to_owned(),
            ("$n", _) => format!("{}u", immediates[at] & mask(input.shape.1)),
            (_, index) => format!("{}.{}", cell(index.parse().unwrap()), input.shape.name()),
        };
        let mut args: Vec<String> = self.inputs.iter().enumerate().map(arg).collect();
        args.extend(self.outputs.get(1).map(|it| format!("&out[1].{}", it.shape.name())));
        let target = self
            .outputs
            .first()
            .map_or(String::new(), |it| format!("out[0].{} = ", it.shape.name()));
        let (start, has_effects) = if self.is_pure() { ("", 0) } else { ("start(i); ", 1) };
        let call = format!("{target}__builtin_x86_op{number}({})", args.join(", "));
        format!("{{ cell out[2] = {{0}}; {start}{call}; show(out, {has_effects}); }}\n")
    }

    /// The line that such a call prints.
    fn expected(&self, row: usize, immediates: &[u128], cells: &[u128]) -> String {
        let initial: Vec<u8> = (0..64).map(|index| (((index + row) * 37) >> 1) as u8).collect();
        let low = (row as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let high = (!(row as u64)).wrapping_mul(0x0123_4567_89AB_CDEF);
        let states = [(low as u16).into(), high.into(), u128::from(high) << 64 | u128::from(low)];
        let mut old: BTreeMap<String, u128> =
            STATES.iter().map(|it| it.0.into()).zip(states).collect();
        old.extend(self.inputs.iter().enumerate().map(|(at, input)| {
            let value = match input.name.split_at(2) {
                ("$p", _) => 8 + (row as u128 & 3) * 4,
                ("$n", _) => immediates[at],
                (_, index) => cells[index.parse::<usize>().unwrap()],
            };
            (input.name.clone(), value)
        }));
        let (mut new, mut memory) = (old.clone(), initial.clone());
        let world = World { input: &|name| old[name], memory: &initial };
        self.effects.iter().for_each(|it| it.apply(&world, &mut new, &mut memory));

        let halves = |name: &str| {
            new.get(name).map_or("0:0".into(), |it| format!("{:x}:{:x}", it >> 64, *it as u64))
        };
        let mut line = format!("{} {}", halves("$d0"), halves("$d1"));
        if !self.is_pure() {
            write!(line, " {:x} {:x} {} ", new["S0"], new["S1"], halves("S2")).unwrap();
            line.extend(memory.iter().map(|byte| format!("{byte:02x}")));
        }
        line
    }
}

/// The records in `random.td`, and in `random.c` a program that runs each on some rows.
pub struct Suite {
    pub sandbox: Sandbox,
    /// Each line of the output, with the record and the inputs that it comes from.
    expected: Vec<(String, String)>,
}

impl Suite {
    pub fn new(records: &[Record], random: &mut Rng) -> Suite {
        let rows: Vec<[u128; 4]> =
            (0..ROWS).map(|_| [(); 4].map(|()| interesting(random))).collect();
        let cell = |bits: u128| format!("{{{{{}u, {}u}}}}", bits as u64, bits >> 64);
        let cells: Vec<String> =
            rows.iter().map(|row| format!("{{{}}}", row.map(cell).join(", "))).collect();
        let mut program =
            format!("{}cell rows[][4] = {{{}}};\n", include_str!("driver.h"), cells.join(",\n"));
        let (mut isa, mut main, mut expected) = (COMMON.to_owned(), String::new(), Vec::new());
        for bits in [8, 16, 32, 64] {
            let entries: Vec<String> = table(bits).iter().map(|it| format!("{it:#x}")).collect();
            writeln!(isa, "def T{bits} : Table<i{bits}, [{}]>;", entries.join(", ")).unwrap();
        }
        for (number, record) in records.iter().enumerate() {
            let immediates: Vec<u128> = record.inputs.iter().map(|_| interesting(random)).collect();
            let call = record.call(number, &immediates, &|index| format!("rows[i][{index}]"));
            write!(
                program,
                "void run{number}(void) {{\nint i;\nfor (i = 0; i < {ROWS}; i++) {call}"
            )
            .unwrap();
            for (index, row) in rows[..FOLDED_ROWS].iter().enumerate() {
                let call = record
                    .call(number, &immediates, &|index| format!("(cell){}", cell(row[index])));
                write!(program, "i = {index}; {call}").unwrap();
            }
            program += "}\n";
            write!(main, "run{number}();").unwrap();
            let text = record.text(number);
            for row in (0..ROWS).chain(0..FOLDED_ROWS) {
                let origin = format!("{text}on row {row}, {:x?}, with {immediates:x?}", rows[row]);
                expected.push((record.expected(row, &immediates, &rows[row]), origin));
            }
            isa += &text;
        }
        let program = format!("{program}int main(void) {{ {main} }}");
        Suite { sandbox: Sandbox::with(&[("random.td", &isa), ("random.c", &program)]), expected }
    }

    pub fn expected_output(&self) -> String {
        self.expected.iter().flat_map(|(line, _)| [line, "\n"]).collect()
    }

    #[track_caller]
    pub fn compare(&self, output: String, how: &str) {
        for (actual, (wanted, origin)) in output.lines().zip(&self.expected) {
            assert!(actual == wanted, "{how}: {origin}\ngave {actual}\nnot  {wanted}");
        }
        assert_eq!(output.lines().count(), self.expected.len(), "{how}");
    }
}
