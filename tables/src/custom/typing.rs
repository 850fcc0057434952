//! Infers the type of every node of a meaning, and says what to change where there is none.
//!
//! Each node starts with every type that it could have, and its operation's rule strikes out those
//! that no type of a neighbour fits. Integers and the immediate take the type that their place needs.

use rustc_hash::FxHashMap;

use super::{Term, TermKind};
use crate::{List, Type, TypeSet};
use tdgen::{Dag, Error, Record, Value};

pub type NodeId = usize;

/// How the types of an operation's result and operands are related.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Unary,
    Binary,
    Shift,
    Compare,
    Select,
    Widen,
    Narrow,
    Reinterpret,
}

const OPERATIONS: [(Rule, &str); 8] = [
    (
        Rule::Binary,
        "add sub mul mulhu mulhs udiv sdiv urem srem and or xor smin smax umin umax uaddsat saddsat usubsat ssubsat",
    ),
    (Rule::Shift, "shl srl sra rotl rotr"),
    (Rule::Unary, "abs ctpop ctlz cttz bswap"),
    (Rule::Compare, "seteq setne setlt setle setgt setge setult setule setugt setuge"),
    (Rule::Select, "select"),
    (Rule::Widen, "zext sext"),
    (Rule::Narrow, "trunc"),
    (Rule::Reinterpret, "bitconvert"),
];

fn lanes(ty: Type) -> u32 {
    ty.bits() / ty.lane().bits()
}

fn whole(ty: Type) -> Type {
    Type::int(ty.bits()).expect("a meaning's values fit a register")
}

fn integer_types() -> TypeSet {
    TypeSet::matching(|ty| ty.lane().is_int() && ty.bits() <= 64 && ty != Type::V2I8)
}

impl Rule {
    pub fn of(name: &str) -> Option<(&'static str, Rule)> {
        OPERATIONS
            .into_iter()
            .find_map(|(rule, names)| Some((names.split(' ').find(|&it| it == name)?, rule)))
    }

    pub fn all_names() -> String {
        OPERATIONS.map(|(_, names)| names).join(" ")
    }

    pub fn arity(self) -> usize {
        match self {
            Rule::Select => 3,
            Rule::Binary | Rule::Shift | Rule::Compare => 2,
            _ => 1,
        }
    }

    /// Whether the operand at `position` may have this type beside that result.
    fn allows(self, position: usize, operand: Type, result: Type) -> bool {
        match (self, position) {
            (Rule::Shift, 1) | (Rule::Select, 0) => operand == result || operand.is_int(),
            (Rule::Compare, _) => operand == result || operand.is_int() && result.is_int(),
            (Rule::Widen, _) => lanes(operand) == lanes(result) && operand.bits() < result.bits(),
            (Rule::Narrow, _) => lanes(operand) == lanes(result) && operand.bits() > result.bits(),
            (Rule::Reinterpret, _) => operand.bits() == result.bits(),
            _ => operand == result,
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Rule::Widen => "zext and sext go to a wider type; leave it out, or use trunc",
            Rule::Narrow => "trunc goes to a narrower type; leave it out, or use zext or sext",
            Rule::Reinterpret => {
                "bitconvert keeps the number of bits: v4i8 and v2i16 have 32, and v8i8, v4i16 and v2i32 have 64"
            }
            _ => "give the operands one type, with zext, sext, trunc or bitconvert",
        }
    }
}

#[derive(Clone)]
pub enum Kind {
    Register(u8),
    Immediate { index: u8, is_signed: bool },
    Number(i64),
    Operation(&'static str, Rule, Vec<NodeId>),
}

#[derive(Clone)]
struct Node {
    kind: Kind,
    types: TypeSet,
    /// For messages.
    text: String,
    /// The operations that take it.
    users: Vec<NodeId>,
}

/// The nodes of one meaning, operands before their users.
pub struct Graph<'r> {
    record: Record<'r>,
    nodes: Vec<Node>,
}

fn describe(types: TypeSet) -> String {
    types.iter().map(Type::name).collect::<Vec<_>>().join(" or ")
}

/// A dag, cut off below `depth`.
fn outline(dag: Dag<'_>, depth: usize) -> String {
    let args = dag.args().map(|arg| match (arg.value, arg.name) {
        (Value::Dag(_), _) if depth == 0 => "…".to_owned(),
        (Value::Dag(inner), _) => outline(inner, depth - 1),
        (_, Some(name)) => format!("${name}"),
        (other, None) => other.to_string(),
    });
    format!("({} {})", dag.operator(), args.collect::<Vec<_>>().join(", "))
}

impl<'r> Graph<'r> {
    pub fn new(record: Record<'r>) -> Self {
        Graph { record, nodes: Vec::new() }
    }

    fn push(&mut self, kind: Kind, types: TypeSet, text: String) -> NodeId {
        self.nodes.push(Node { kind, types, text, users: Vec::new() });
        self.nodes.len() - 1
    }

    pub fn register(&mut self, index: u8, name: &str, ty: Type) -> NodeId {
        self.push(Kind::Register(index), TypeSet::from_iter([ty]), format!("${name}"))
    }

    pub fn immediate(&mut self, index: u8, name: &str, is_signed: bool) -> NodeId {
        self.push(Kind::Immediate { index, is_signed }, integer_types(), format!("${name}"))
    }

    pub fn number(&mut self, number: i64) -> NodeId {
        let fits = |ty: &Type| {
            ty.lane().signed(number) == number || ty.lane().unsigned(number) as i64 == number
        };
        self.push(
            Kind::Number(number),
            integer_types().iter().filter(fits).collect(),
            number.to_string(),
        )
    }

    /// A named node, for one more place. An integer or the immediate may have another type there.
    pub fn another_use(&mut self, id: NodeId) -> NodeId {
        match self.nodes[id].clone() {
            Node {
                kind: kind @ (Kind::Immediate { .. } | Kind::Number(_)), types, text, ..
            } => self.push(kind, types, text),
            _ => id,
        }
    }

    /// What another instruction sees when this is given as its immediate.
    pub fn as_immediate(&mut self, id: NodeId, is_signed: bool) -> Result<NodeId, Error> {
        match self.nodes[id].kind {
            Kind::Immediate { index, .. } => {
                let Node { types, text, .. } = self.nodes[id].clone();
                Ok(self.push(Kind::Immediate { index, is_signed }, types, text))
            }
            Kind::Number(number @ -128..=255) => {
                let byte =
                    self.number(if is_signed { Type::I8.signed(number) } else { number & 0xFF });
                self.nodes[byte].types = integer_types();
                Ok(byte)
            }
            _ => Err(self
                .record
                .error(format!(
                    "`{}` stands where an instruction needs a constant of 8 bits",
                    self.nodes[id].text
                ))
                .with_note("give an integer, or an i8imm operand")),
        }
    }

    pub fn apply(&mut self, kind: Kind, dag: Dag<'_>) -> Result<NodeId, Error> {
        let id = self.push(kind, integer_types(), outline(dag, 1));
        for arg in self.args(id).to_vec() {
            self.nodes[arg].users.push(id);
        }
        self.settle(vec![id]).map(|()| id)
    }

    fn args(&self, id: NodeId) -> &[NodeId] {
        if let Kind::Operation(_, _, args) = &self.nodes[id].kind { args } else { &[] }
    }

    /// Keeps only these types for a node.
    pub fn require(&mut self, id: NodeId, types: TypeSet) -> Result<(), Error> {
        let node = &mut self.nodes[id];
        if node.types.0 & types.0 == 0 {
            let (text, has, wanted) = (&node.text, describe(node.types), describe(types));
            return Err(match node.kind {
                Kind::Number(_) => self.record.error(format!("{text} does not fit {wanted}")),
                _ => self
                    .record
                    .error(format!("`{text}` is {has}, but it is written as {wanted}"))
                    .with_note("a type only names what a value is; to change it, use zext, sext, trunc or bitconvert"),
            });
        }
        node.types.0 &= types.0;
        let affected = [&node.users[..], &[id]].concat();
        self.settle(affected)
    }

    /// Applies these operations' rules, and those of the neighbours of whatever changes.
    fn settle(&mut self, mut pending: Vec<NodeId>) -> Result<(), Error> {
        while let Some(id) = pending.pop() {
            let Kind::Operation(_, rule, args) = self.nodes[id].kind.clone() else { continue };
            let mut narrowed = Vec::new();
            let mut result = self.nodes[id].types;
            for (position, &arg) in args.iter().enumerate() {
                let mut types = self.nodes[arg].types;
                if rule == Rule::Compare {
                    types.0 &= self.nodes[args[1 - position]].types.0;
                }
                types = types
                    .iter()
                    .filter(|&ty| result.iter().any(|it| rule.allows(position, ty, it)))
                    .collect();
                result = result
                    .iter()
                    .filter(|&it| types.iter().any(|ty| rule.allows(position, ty, it)))
                    .collect();
                narrowed.push((arg, types));
            }
            if result.0 == 0 {
                return Err(self.mismatch(id, rule));
            }
            for (changed, types) in narrowed.into_iter().chain([(id, result)]) {
                let node = &mut self.nodes[changed];
                if node.types.0 & !types.0 != 0 {
                    node.types.0 &= types.0;
                    pending.extend(node.users.iter().chain([&changed]));
                }
            }
        }
        Ok(())
    }

    fn mismatch(&self, id: NodeId, rule: Rule) -> Error {
        let known = |&id: &NodeId| {
            let node = &self.nodes[id];
            match node.kind {
                _ if node.types == integer_types() => None,
                Kind::Number(_) => {
                    Some(format!("{} needs {} bits", node.text, node.types.iter().next()?.bits()))
                }
                _ => Some(format!("`{}` is {}", node.text, describe(node.types))),
            }
        };
        let mut facts: Vec<String> = self.args(id).iter().filter_map(known).collect();
        if self.nodes[id].types != integer_types() {
            facts.push(format!("the result is {}", describe(self.nodes[id].types)));
        }
        let message =
            format!("mixed widths in `{}`: {}", self.nodes[id].text, facts.join(", and "));
        self.record.error(message).with_note(rule.advice())
    }

    /// Whether a node's type is still undecided.
    pub fn is_open(&self, id: NodeId) -> bool {
        self.nodes[id].types.0.count_ones() > 1
    }

    /// Gives an open node the first of these types that it can have, or else its narrowest.
    fn choose(&mut self, id: NodeId, preferred: &[Type]) -> Result<(), Error> {
        let types = self.nodes[id].types;
        let first = preferred.iter().copied().chain(types.iter()).find(|&ty| types.contains(ty));
        if self.is_open(id) { self.require(id, first.into_iter().collect()) } else { Ok(()) }
    }

    fn ty(&self, id: NodeId) -> Type {
        self.nodes[id].types.iter().next().expect("a node without a type was refused")
    }

    /// Settles every type, given that `root` is the output.
    pub fn finish(mut self, root: NodeId, result: Type, output: &str) -> Result<List<Term>, Error> {
        if !self.nodes[root].types.contains(result) {
            let (text, has) = (&self.nodes[root].text, describe(self.nodes[root].types));
            return Err(self
                .record
                .error(format!("mixed widths: `{text}` is {has}, but ${output} is {result}"))
                .with_note("change the class in the outs, or put zext, sext, trunc or bitconvert around the meaning"));
        }
        self.require(root, TypeSet::from_iter([result]))?;

        // Only the low bits of a shift's count matter, so any type does for it.
        for id in (0..self.nodes.len()).rev() {
            if let Kind::Operation(_, Rule::Shift, args) = &self.nodes[id].kind {
                let (count, ty) = (args[1], self.ty(id));
                self.choose(count, &[if self.args(count).is_empty() { ty.lane() } else { ty }])?;
            }
        }
        let converts = |id: &NodeId| {
            matches!(
                self.nodes[*id].kind,
                Kind::Operation(_, Rule::Widen | Rule::Narrow | Rule::Reinterpret, _)
            )
        };
        if let Some(id) = (0..self.nodes.len()).filter(converts).find(|&id| self.is_open(id)) {
            let (Node { text, types, .. }, example) =
                (&self.nodes[id], self.nodes[id].types.iter().find(|it| it.is_vector()));
            return Err(self
                .record
                .error(format!("`{text}` could be {}", describe(*types)))
                .with_note(format!(
                    "say which, as in ({} {text})",
                    example.unwrap_or(self.ty(id))
                )));
        }
        // What is left is made of integers, the immediate and comparisons alone.
        let (numbers, others): (Vec<_>, Vec<_>) =
            (0..self.nodes.len()).partition(|&id| matches!(self.nodes[id].kind, Kind::Number(_)));
        for id in others.into_iter().chain(numbers) {
            let is_constant = !matches!(
                self.nodes[id].kind,
                Kind::Immediate { .. } | Kind::Operation(_, Rule::Compare, _)
            );
            self.choose(id, if is_constant { &[Type::I32, Type::I64] } else { &[] })?;
        }
        Ok(self.terms(root))
    }

    /// The nodes that `root` needs, with the conversions that the types imply spelt out.
    fn terms(&self, root: NodeId) -> List<Term> {
        let mut needed = vec![false; root + 1];
        needed[root] = true;
        for id in (0..=root).rev() {
            if needed[id] {
                self.args(id).iter().for_each(|&arg| needed[arg] = true);
            }
        }
        let mut terms = Terms::default();
        // A truth is a scalar comparison, or logic on truths. It behaves as LLVM's `i1` does.
        let (mut places, mut is_truth) = (vec![0; root + 1], vec![false; root + 1]);
        for id in (0..=root).filter(|&id| needed[id]) {
            let ty = self.ty(id);
            places[id] = match &self.nodes[id].kind {
                &Kind::Register(index) => terms.push(ty, TermKind::FromInput(index)),
                &Kind::Immediate { index, is_signed } => terms.immediate(ty, index, is_signed),
                &Kind::Number(number) => terms.literal(ty, number),
                Kind::Operation(name, rule, args) => {
                    let truths = args.iter().filter(|&&arg| is_truth[arg]).count();
                    let is_all_ones = |&arg: &NodeId| matches!(self.nodes[arg].kind, Kind::Number(it) if ty.signed(it) == -1);
                    let mut operands: Vec<u32> = args.iter().map(|&arg| places[arg]).collect();
                    is_truth[id] = ty.is_int() && *rule == Rule::Compare
                        || matches!(*name, "and" | "or" | "xor") && truths == 2;
                    if let ("xor", 1, Some(position)) =
                        (*name, truths, args.iter().position(is_all_ones))
                    {
                        (operands[position], is_truth[id]) = (terms.literal(ty, 1), true);
                    }
                    if (*name, truths) == ("sext", 1) {
                        let operands = [terms.literal(ty, 0), terms.apply(ty, "zext", &operands)];
                        terms.apply(ty, "sub", &operands)
                    } else {
                        terms.apply(ty, name, &operands)
                    }
                }
            };
        }
        terms.list.into_iter().collect()
    }
}

#[derive(Default)]
struct Terms {
    list: Vec<Term>,
    /// Equal terms are one, however the dag was written.
    known: FxHashMap<Term, u32>,
}

impl Terms {
    fn push(&mut self, ty: Type, kind: TermKind) -> u32 {
        let term = Term { ty, kind };
        *self.known.entry(term).or_insert_with(|| {
            self.list.push(term);
            self.list.len() as u32 - 1
        })
    }

    fn literal(&mut self, ty: Type, number: i64) -> u32 {
        self.push(ty, TermKind::Literal(ty.lane().signed(number)))
    }

    fn apply(&mut self, ty: Type, name: &'static str, args: &[u32]) -> u32 {
        self.push(ty, TermKind::Applied(name, args.iter().copied().collect()))
    }

    /// The immediate, extended, in every lane.
    fn immediate(&mut self, ty: Type, index: u8, is_signed: bool) -> u32 {
        let (mut term, mut width) = (self.push(Type::I8, TermKind::FromInput(index)), Type::I8);
        if is_signed && ty.lane() != width {
            (term, width) = (self.apply(ty.lane(), "sext", &[term]), ty.lane());
        }
        if ty != width {
            term = self.apply(whole(ty), "zext", &[term]);
        }
        if ty.is_vector() {
            let ones =
                self.literal(whole(ty), (whole(ty).unsigned(-1) / ty.lane().unsigned(-1)) as i64);
            term = self.apply(whole(ty), "mul", &[term, ones]);
            term = self.apply(ty, "bitconvert", &[term]);
        }
        term
    }
}
