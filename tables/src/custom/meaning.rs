//! A `Meaning` dag to typed terms. Fragments are expanded, and what they share stays shared.

use rustc_hash::FxHashMap;

use super::typing::{Graph, Kind, NodeId, Rule};
use super::{Term, has_meaning};
use crate::pattern::tree::comparison_of;
use crate::{Instruction, List, OperandKind, Table, Tables, Type, TypeSet};
use tdgen::{Dag, DagArg, Error, Record, Value};

/// The most nodes that a meaning may have, with its fragments expanded.
const MAX_NODES: usize = 10_000;
/// How deep they may nest.
const MAX_DEPTH: usize = 1_000;

pub fn read<'r>(
    tables: &Tables<'r>,
    record: Record<'r>,
    instruction: &Instruction,
    types: &[Type],
) -> Result<List<Term>, Error> {
    let mut reader = Reader { tables, record, graph: Graph::new(record), steps: 0, depth: 0 };
    let mut scope = Scope::default();
    for (index, (input, &ty)) in instruction.inputs().iter().zip(&types[1..]).enumerate() {
        let node = match input.kind {
            OperandKind::Immediate(min, max) => {
                reader.graph.immediate(index as u8, input.name, is_signed(min, max))
            }
            _ => reader.graph.register(index as u8, input.name, ty),
        };
        scope.names.push((input.name, node));
    }
    let root = reader.value(DagArg { value: record.value("Meaning")?, name: None }, &mut scope)?;
    reader.graph.finish(root, types[0], instruction.operands[0].name)
}

/// Whether an immediate with this range is sign-extended. One that may be above 127 is not.
fn is_signed(min: i64, max: i64) -> bool {
    min < 0 && max <= i64::from(i8::MAX)
}

/// What a dag, or one use of a fragment, can refer to.
#[derive(Default)]
struct Scope<'r> {
    names: Vec<(&'r str, NodeId)>,
    /// `!foldl` can put one dag in many places.
    read: FxHashMap<Dag<'r>, NodeId>,
}

struct Reader<'t, 'r> {
    tables: &'t Tables<'r>,
    record: Record<'r>,
    graph: Graph<'r>,
    steps: usize,
    depth: usize,
}

impl<'r> Reader<'_, 'r> {
    fn value(
        &mut self,
        DagArg { value, name }: DagArg<'r>,
        scope: &mut Scope<'r>,
    ) -> Result<NodeId, Error> {
        match (value, name) {
            (Value::Dag(dag), _) => {
                let node = match scope.read.get(&dag) {
                    Some(&node) => node,
                    None => self.dag(dag, scope)?,
                };
                // `(trunc $a)` may stand for an i8 in one place and an i16 in another.
                if !self.graph.is_open(node) {
                    scope.read.insert(dag, node);
                }
                if let Some(name) = name.or(dag.name()) {
                    if scope.names.iter().any(|&(known, other)| known == name && other != node) {
                        return Err(self
                            .record
                            .error(format!("the name ${name} is already taken in this meaning")));
                    }
                    scope.names.push((name, node));
                }
                Ok(node)
            }
            (Value::Unset | Value::Def(_), Some(name)) => {
                let node = self.named(name, scope)?;
                if let Some(types) = value.as_def().and_then(|class| self.types_of(class)) {
                    self.graph.require(node, types)?;
                }
                Ok(node)
            }
            _ if let Some(number) = value.as_int() => Ok(self.graph.number(number)),
            _ => Err(self.record.error(format!("`{value}` cannot stand in a meaning")).with_note(
                "write an operand such as $a, an integer, or a node such as (add $a, 1)",
            )),
        }
    }

    fn named(&mut self, name: &str, scope: &Scope<'r>) -> Result<NodeId, Error> {
        if let Some(&(_, node)) = scope.names.iter().find(|it| it.0 == name) {
            return Ok(self.graph.another_use(node));
        }
        let known: Vec<String> = scope.names.iter().map(|(name, _)| format!("${name}")).collect();
        let error = self
            .record
            .error(format!("${name} is not bound in the meaning of `{}`", self.record.name()));
        Err(error.with_note(format!("add it to the ins, or use one of {}", known.join(", "))))
    }

    fn types_of(&self, record: Record<'r>) -> Option<TypeSet> {
        match self.tables.row(Table::RegisterClass, record) {
            Some(class) => Some(self.tables.classes[class].types),
            None => Type::from_name(record.name()).map(|ty| TypeSet::from_iter([ty])),
        }
    }

    fn dag(&mut self, dag: Dag<'r>, scope: &mut Scope<'r>) -> Result<NodeId, Error> {
        (self.steps, self.depth) = (self.steps + 1, self.depth + 1);
        if self.steps > MAX_NODES || self.depth > MAX_DEPTH {
            let limits = format!(
                "a meaning has at most {MAX_NODES} nodes, {MAX_DEPTH} deep, with its fragments expanded"
            );
            return Err(self.record.error(limits));
        }
        let comparison = comparison_of(dag).map_err(|cause| self.record.error(cause))?;
        let operator = comparison.map_or(dag.operator(), Value::Def);
        if operator.as_def().is_some_and(|it| it.name() == "set") {
            return Err(self
                .record
                .error("a meaning is the value alone, without `set`")
                .with_note("write (add $a, $b) in place of (set GR32:$dst, (add $a, $b))"));
        }
        let args = dag.args().take(dag.args().len() - usize::from(comparison.is_some()));
        let args = args.map(|arg| self.value(arg, scope)).collect::<Result<Vec<_>, _>>()?;
        let node = self.apply(dag, operator, &args);
        self.depth -= 1;
        node
    }

    fn apply(
        &mut self,
        dag: Dag<'r>,
        operator: Value<'r>,
        args: &[NodeId],
    ) -> Result<NodeId, Error> {
        let (record, name) = (self.record, operator.to_string());
        let expect = |count: usize| match args.len() {
            given if given == count => Ok(()),
            given => Err(record.error(format!(
                "`{name}` takes {count} operand(s), but the meaning gives it {given}"
            ))),
        };
        let operator = operator.as_def();
        if let Some(ty) = Type::from_name(&name) {
            expect(1)?;
            self.graph.require(args[0], TypeSet::from_iter([ty]))?;
            return Ok(args[0]);
        }
        if let Some((op, rule)) = Rule::of(&name) {
            expect(rule.arity())?;
            return self.graph.apply(Kind::Operation(op, rule, args.to_vec()), dag);
        }
        // A fragment, or another instruction, stands for its body.
        let (operands, body) = match operator {
            Some(it)
                if it.is_a("PatFrags")
                    && let Some(body) = it.list("Fragments")?.iter().next() =>
            {
                (it.dag("Operands")?, body)
            }
            Some(it) if has_meaning(it) => (it.dag("InOperandList")?, it.value("Meaning")?),
            _ => {
                return Err(record
                    .error(format!("`{name}` is not a node that a meaning can use"))
                    .with_note(format!(
                        "use a PatFrag, another custom instruction, or one of: {}",
                        Rule::all_names()
                    )));
            }
        };
        expect(operands.args().len())?;
        let mut inner = Scope::default();
        for (formal, &actual) in operands.args().zip(args) {
            if let Some(types) = formal.value.as_def().and_then(|class| self.types_of(class)) {
                self.graph.require(actual, types)?;
            }
            let actual = match formal.value.as_def().filter(|it| it.is_a("ImmOperand")) {
                Some(it) => {
                    self.graph.as_immediate(actual, is_signed(it.int("Min")?, it.int("Max")?))?
                }
                None => actual,
            };
            inner.names.extend(formal.name.map(|name| (name, actual)));
        }
        let node = self.value(DagArg { value: body, name: None }, &mut inner)?;
        let output =
            operator.and_then(|it| it.dag("OutOperandList").ok()?.args().next()?.value.as_def());
        if let Some(types) = output.and_then(|class| self.types_of(class)) {
            self.graph.require(node, types)?;
        }
        Ok(node)
    }
}
