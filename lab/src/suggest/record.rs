//! Writes a proposal as a `.td` record, with a name that says what it does.

use tdcc_backend::Machine;
use tdcc_backend::auto_select::{Term, TermId, is_shift};
use tdcc_ir::{Op, Table, Type};

use super::proposal::{Binding, Proposal};

const COLUMNS: usize = 100;
const MAX_NAME_WORDS: usize = 4;

/// A name made of its operations, in the order in which they happen.
pub fn name(proposal: &Proposal) -> String {
    let graph = &proposal.shape.graph;
    let mut words = Vec::<(&str, usize)>::new();
    for term in graph.operations() {
        let word = match term.op {
            Op::Zext | Op::Sext | Op::Trunc | Op::Bitcast => continue,
            Op::Compare(_) => "cmp",
            op => op.name(),
        };
        match words.iter_mut().find(|it| it.0 == word) {
            Some(known) => known.1 += 1,
            None => words.push((word, 1)),
        }
    }
    let spell = |&(word, count): &(&str, usize)| {
        if count > 1 { format!("{word}{count}") } else { word.to_owned() }
    };
    let mut words: Vec<String> =
        words[words.len().saturating_sub(MAX_NAME_WORDS)..].iter().map(spell).collect();
    if words.is_empty() {
        words.push("convert".to_owned());
    }
    // The type keeps the name apart from those of nodes and of real instructions.
    let types = || graph.terms.iter().rev().map(|term| term.ty).filter(|&ty| ty != Type::Void);
    let root = graph.term(proposal.shape.roots[0]);
    let own = if root.op == Op::Store { graph.term(root.args[0]).ty } else { root.ty };
    format!("{}_{}", words.join("_"), types().find(|ty| ty.is_vector()).unwrap_or(own))
}

/// The type of the operand that holds a value of type `ty`.
pub fn register_type(ty: Type) -> Type {
    match ty {
        _ if ty.is_float() => ty,
        _ => Type::int(ty.bits().max(Type::I32.bits())).unwrap_or(Type::V2I64),
    }
}

/// The name of that operand's register class.
fn class(ty: Type) -> &'static str {
    let target = &Machine::builtin().target;
    let home = target.home(register_type(ty)).expect("tdgen sees that every type has a class");
    target.classes[usize::from(home.class)].name
}

/// Whether a record can have an operand or a constant like this term.
pub fn can_spell(term: &Term) -> bool {
    let is_finite = |bits: u128| match term.ty {
        Type::F32 => f32::from_bits(bits as u32).is_finite(),
        Type::F64 => f64::from_bits(bits as u64).is_finite(),
        ty => !ty.lane().is_float(),
    };
    (!term.ty.is_vector() || term.ty.bits() >= 32) && term.bits().is_none_or(is_finite)
}

/// The definitions that give the proposal this name: its tables, and then its record.
pub fn text(proposal: &Proposal, name: &str) -> String {
    let shape = &proposal.shape;
    let mut printer =
        Printer { proposal, name, names: Vec::new(), immediates: Vec::new(), tables: Vec::new() };
    let outputs =
        shape.roots.iter().filter(|&&root| shape.graph.term(root).op != Op::Store).count();
    let (mut outs, mut effects) = (Vec::new(), Vec::new());
    for (index, &root) in shape.roots.iter().enumerate() {
        let ty = shape.graph.term(root).ty;
        let mut dag = printer.value(root, ty == register_type(ty) && !ty.is_vector());
        if index < outputs {
            let out = if outputs == 1 { "$dst" } else { ["$x", "$y"][index] };
            outs.push(format!(" {}:{out}", class(ty)));
            if ty != register_type(ty) {
                dag = Dag::node(if ty.is_vector() { "bitconvert" } else { "zext" }, [dag]);
            }
            if shape.roots.len() > 1 {
                dag = Dag::node("set", [Dag::leaf(out), dag]);
            }
        }
        effects.push(dag);
    }
    let meaning =
        if effects.len() == 1 { effects.remove(0) } else { Dag::node("parallel", effects) };
    let register = |(id, input): (TermId, &tdcc_backend::auto_select::Input)| {
        let class = if shape.address == Some(id) { "mem" } else { class(input.ty) };
        format!("{class}:{}", printer.input_name(id))
    };
    let mut ins: Vec<String> = (0..).zip(&shape.graph.inputs).map(register).collect();
    ins.extend(printer.immediates.iter().cloned());

    let table = |(index, table): (usize, &Table)| {
        let entries: Vec<String> =
            table.entries().iter().map(|&it| number(table.ty(), it, true)).collect();
        let rows: Vec<String> = entries
            .chunks(64 / table.ty().bits().max(16) as usize * 4)
            .map(|row| row.join(", "))
            .collect();
        format!("def {name}_table{index} : Table<{}, [\n  {}]>;\n", table.ty(), rows.join(",\n  "))
    };
    format!(
        "{}let AutoSelect = 1 in\ndef {name} : CustomInstr<(outs{}), (ins {}),\n    {}>;\n",
        printer.tables.iter().enumerate().map(table).collect::<String>(),
        outs.join(","),
        ins.join(", "),
        meaning.layout(4),
    )
}

fn number(ty: Type, value: i64, is_unsigned: bool) -> String {
    let bits = ty.unsigned(value);
    match value {
        -256..0 if !is_unsigned => value.to_string(),
        _ if bits < 255 => bits.to_string(),
        _ => format!("0x{bits:X}"),
    }
}

struct Printer<'a> {
    proposal: &'a Proposal,
    name: &'a str,
    /// The shared terms that have been written out.
    names: Vec<TermId>,
    immediates: Vec<String>,
    tables: Vec<Table>,
}

impl Printer<'_> {
    fn input_name(&self, id: TermId) -> &'static str {
        if self.proposal.shape.address == Some(id) {
            "$p"
        } else {
            ["$a", "$b", "$c", "$d"][usize::from(id)]
        }
    }

    /// With `is_typed`, its place decides the term's type.
    fn value(&mut self, id: TermId, is_typed: bool) -> Dag {
        let shape = &self.proposal.shape;
        let term = shape.graph.term(id);
        if let Some(index) = self.names.iter().position(|&it| it == id) {
            return Dag::leaf(format!("$t{index}"));
        }
        let (dag, has_type) = match (term.op, self.proposal.binding(id)) {
            (_, Some(Binding::Fixed(value))) => (Dag::leaf(number(term.ty, value, false)), false),
            (_, Some(Binding::Immediate(class))) => {
                let name = ["$n", "$m"][self.immediates.len()];
                self.immediates.push(format!("{class}:{name}"));
                (Dag::leaf(name), false)
            }
            (Op::Param, _) if term.ty == register_type(term.ty) && !term.ty.is_vector() => {
                (Dag::leaf(self.input_name(id)), true)
            }
            (Op::Param, _) => {
                let op = if term.ty.is_vector() { "bitconvert" } else { "trunc" };
                (Dag::node(op, [Dag::leaf(self.input_name(id))]), false)
            }
            _ if let Some(bits) = term.bits() => (constant(term.ty, bits), false),
            _ => self.operation(term),
        };
        let is_shared = shape.users(id).count() + usize::from(shape.roots.contains(&id)) > 1
            && !term.args.is_empty();
        let mut dag =
            if has_type || is_typed && !is_shared { dag } else { Dag::node(term.ty.name(), [dag]) };
        if is_shared {
            dag.name = format!(":$t{}", self.names.len());
            self.names.push(id);
        }
        dag
    }

    /// Also gives whether its type follows from its operands.
    fn operation(&mut self, term: &Term) -> (Dag, bool) {
        let graph = &self.proposal.shape.graph;
        let arg = |place: usize| graph.term(term.args[place]);
        let is_fixed = |place: usize, value| {
            self.proposal.binding(term.args[place]) == Some(Binding::Fixed(value))
        };
        let is_test = matches!(arg(0).op, Op::Compare(_)) && !term.ty.is_vector();
        let (mut name, mut places, mut args) = (term.op.name(), 0..term.args.len(), Vec::new());
        match term.op {
            Op::Xor if is_fixed(1, -1) && term.ty != Type::I8 => (name, places) = ("not", 0..1),
            Op::Sub if is_fixed(0, 0) => (name, places) = ("ineg", 1..2),
            // In a meaning, the sign of a true comparison is negative.
            Op::Sext if is_test => name = Op::Zext.name(),
            Op::Lookup(table) => {
                let index =
                    self.tables.iter().position(|&it| it == table).unwrap_or(self.tables.len());
                self.tables.extend((index == self.tables.len()).then_some(table));
                args.push(Dag::leaf(format!("{}_table{index}", self.name)));
            }
            _ => {}
        }
        // Of the operands that share a type, the first that is no number says it for all.
        let is_apart = |place: usize| match term.op {
            Op::Select | Op::VSelect => place == 0,
            Op::Store | Op::Shuffle | Op::ExtractElt | Op::InsertElt => {
                place + 1 == term.args.len()
            }
            op => is_shift(op) && place + 1 == term.args.len(),
        };
        let alike = places.clone().filter(|&it| !is_apart(it));
        let speaker = alike
            .clone()
            .find(|&it| !arg(it).args.is_empty() || arg(it).op == Op::Param)
            .or(alike.clone().next());
        for place in places {
            let is_typed = match term.op {
                Op::Load => true,
                Op::Store if place == 1 => true,
                Op::Select if place == 0 => matches!(arg(0).op, Op::Compare(_)),
                _ if is_apart(place) => arg(place).args.is_empty() && arg(place).op != Op::Param,
                _ => {
                    Some(place) != speaker && speaker.is_some_and(|it| arg(it).ty == arg(place).ty)
                }
            };
            args.push(self.value(term.args[place], is_typed));
        }
        let keeps_type = speaker.is_some_and(|it| arg(it).ty == term.ty)
            && !matches!(term.op, Op::Load | Op::Compare(_));
        (Dag::node(name, args), keeps_type || matches!(term.op, Op::Store | Op::Lookup(_)))
    }
}

fn constant(ty: Type, bits: u128) -> Dag {
    let lanes: Vec<String> =
        (0..ty.lanes()).map(|lane| number(ty.lane(), ty.get_lane(bits, lane), false)).collect();
    Dag::leaf(match ty {
        Type::F32 => format!("\"{:?}\"", f32::from_bits(bits as u32)),
        Type::F64 => format!("\"{:?}\"", f64::from_bits(bits as u64)),
        _ if lanes.iter().all(|lane| *lane == lanes[0]) => lanes[0].clone(),
        _ => format!("[{}]", lanes.join(", ")),
    })
}

struct Dag {
    head: String,
    args: Vec<Dag>,
    name: String,
}

impl Dag {
    fn leaf(text: impl Into<String>) -> Dag {
        Dag::node(text, [])
    }

    fn node(head: impl Into<String>, args: impl IntoIterator<Item = Dag>) -> Dag {
        Dag { head: head.into(), args: args.into_iter().collect(), name: String::new() }
    }

    /// On one line if it fits after `column`, and otherwise with its operands one below another.
    fn layout(&self, column: usize) -> String {
        let line = self.spell(", ", Dag::line);
        if column + line.len() <= COLUMNS {
            return line;
        }
        let inner = (column + self.head.len() + 2).min(COLUMNS / 2);
        self.spell(&format!(",\n{:inner$}", ""), |arg| arg.layout(inner))
    }

    fn line(&self) -> String {
        self.spell(", ", Dag::line)
    }

    fn spell(&self, separator: &str, arg: impl Fn(&Dag) -> String) -> String {
        let args: Vec<String> = self.args.iter().map(arg).collect();
        if args.is_empty() {
            self.head.clone()
        } else {
            format!("({} {}){}", self.head, args.join(separator), self.name)
        }
    }
}
