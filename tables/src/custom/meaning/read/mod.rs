//! A `Meaning` dag to a graph. Fragments are expanded, and what they share stays shared.
//!
//! A dag is a value or an effect. Values see only what held before the instruction, so a `set`
//! changes no node: it notes which one its target ends up with. Under `when` that is a `select`,
//! and loads and stores carry the condition.

mod bodies;
mod effects;

use rustc_hash::FxHashMap;
use tdcc_ir::{Effects, Op};
use tdgen::{Dag, DagArg, Error, Record, Value};

use super::Meaning;
use super::graph::{Graph, Kind, NodeId, Place};
use crate::custom::{has_meaning, operands};
use crate::pattern::tree::comparison_of;
use crate::{CustomKind, CustomOperand, List, State, Table, Tables, Type, TypeSet};

/// The most nodes that a meaning may have, with its fragments expanded.
const MAX_NODES: usize = 10_000;
/// How deep they may nest.
const MAX_DEPTH: usize = 1_000;

/// Whether a meaning may name this operation, to compute a value or to store one.
fn is_node(op: Op) -> bool {
    let is_harmless = (Effects::MAY_TRAP | Effects::RAISES).contains(op.effects());
    let is_internal = op.parts().is_some()
        || matches!(op, Op::StrictFAdd | Op::StrictFMul | Op::Widen | Op::Narrow);
    is_harmless && !is_internal && op.arity() != Some(0)
        || matches!(op, Op::Load | Op::Store | Op::CondLoad | Op::CondStore)
}

/// The note that lists what a meaning may use.
pub fn node_names() -> String {
    let names: Vec<&str> = Op::named().filter(|&op| is_node(op)).map(Op::name).collect();
    let names = names.join(" ");
    format!(
        "a meaning may use a PatFrag, another custom instruction, or one of: {names} not ineg lookup set when parallel"
    )
}

/// What a meaning turns out to do.
pub struct Read {
    pub meaning: Meaning,
    pub reads: Vec<State>,
    pub writes: Vec<State>,
    /// The type with which the dag sees each operand.
    pub seen: Vec<Type>,
}

/// Reads the meaning of an instruction with these outs and ins.
pub fn read<'r>(
    tables: &Tables<'r>,
    record: Record<'r>,
    outputs: &[CustomOperand],
    inputs: &[CustomOperand],
) -> Result<Read, Error> {
    let mut reader = Reader::new(tables, record, inputs.len());
    let args = reader.parameters(inputs);
    let (results, names) = reader.instruction(record, outputs, inputs, &args)?;
    reader.graph.settle()?;
    let seen = results.iter().chain(&args).map(|&id| reader.graph.ty(id)).collect();

    let written = reader.states.iter().filter_map(|it| Some((it.state, it.new?)));
    let (writes, new_values): (Vec<State>, Vec<NodeId>) = written.unzip();
    let results = [results, new_values].concat();
    let needed = reader.graph.needed_by(results.iter().chain(&reader.stores).copied());
    let mut reads = Vec::new();
    for used in reader.states.iter().filter(|it| needed[it.old]) {
        let index = (inputs.len() + reads.len()) as u8;
        reader.graph.nodes[used.old].kind = Kind::Parameter(index, used.state.ty);
        reads.push(used.state);
    }
    let params = inputs.iter().map(|it| it.ty).chain(reads.iter().map(|it| it.ty)).collect();
    let meaning = reader.graph.meaning(params, &results, &reader.stores, &names);
    Ok(Read { meaning, reads, writes, seen })
}

/// Reads values of these types, which depend on immediates alone.
pub fn read_values<'r>(
    tables: &Tables<'r>,
    record: Record<'r>,
    inputs: &[CustomOperand],
    values: &[(DagArg<'r>, Type)],
) -> Result<Meaning, Error> {
    let mut reader = Reader::new(tables, record, inputs.len());
    let mut scope = Scope::new(record);
    scope.names.extend(inputs.iter().map(|it| it.name).zip(reader.parameters(inputs)));
    let mut results = Vec::new();
    for &(value, ty) in values {
        results.push(reader.value(value, &mut scope)?);
        reader.graph.assign(results[results.len() - 1], ty.into(), "the operand")?;
    }
    let loads = |id| reader.graph.op(id).is_some_and(|op| op.effects().contains(Effects::READS));
    if !reader.states.is_empty() || (0..reader.graph.nodes.len()).any(loads) {
        return Err(record.error("an operand of an alias cannot depend on memory or on a state"));
    }
    reader.graph.settle()?;
    Ok(reader.graph.meaning(inputs.iter().map(|it| it.ty).collect(), &results, &[], &[]))
}

/// What a dag, or one use of a fragment, can refer to.
#[derive(Clone)]
struct Scope<'r> {
    /// The record that holds the dag.
    record: Record<'r>,
    names: Vec<(&'r str, NodeId)>,
    /// `!foldl` can put one dag in many places.
    read: FxHashMap<Dag<'r>, NodeId>,
    /// Each name that `set` may write, with its place in [`Reader::outputs`].
    outputs: Vec<(&'r str, usize)>,
}

impl<'r> Scope<'r> {
    fn new(record: Record<'r>) -> Self {
        Scope { record, names: Vec::new(), read: FxHashMap::default(), outputs: Vec::new() }
    }
}

struct Output {
    types: TypeSet,
    value: Option<NodeId>,
    /// A tied input, which is the output's old value.
    old: Option<NodeId>,
    /// The condition under which its instruction runs at all.
    guard: Option<NodeId>,
}

struct UsedState<'r> {
    record: Record<'r>,
    state: State,
    old: NodeId,
    new: Option<NodeId>,
}

struct Reader<'t, 'r> {
    tables: &'t Tables<'r>,
    graph: Graph<'r>,
    input_count: usize,
    outputs: Vec<Output>,
    states: Vec<UsedState<'r>>,
    lookup_tables: FxHashMap<Record<'r>, (&'static str, Type, List<i64>)>,
    stores: Vec<NodeId>,
    /// Nonzero if the `when`s around the dag being read all hold.
    guard: Option<NodeId>,
    /// How many effects have been read, to notice one inside a value.
    effects: usize,
    steps: usize,
}

/// What a fragment stands for.
fn fragment(record: Record<'_>) -> Option<Value<'_>> {
    record.is_a("PatFrags").then(|| record.list("Fragments").ok()?.iter().next())?
}

/// A user may give one of these names to a record that is no keyword.
fn is_keyword(record: Record<'_>, name: &str) -> bool {
    record.name() == name && record.classes().next().is_none()
}

impl<'t, 'r> Reader<'t, 'r> {
    fn new(tables: &'t Tables<'r>, record: Record<'r>, input_count: usize) -> Self {
        let (outputs, states, lookup_tables, stores) = Default::default();
        let graph = Graph::new(record);
        Reader {
            tables,
            graph,
            input_count,
            outputs,
            states,
            lookup_tables,
            stores,
            guard: None,
            effects: 0,
            steps: 0,
        }
    }

    fn parameters(&mut self, inputs: &[CustomOperand]) -> Vec<NodeId> {
        let parameter = |(index, input): (u8, &CustomOperand)| match input.kind {
            CustomKind::Immediate { .. } => self.graph.immediate(index, input),
            _ => {
                let types = self.tables.types_in(input);
                self.graph.parameter(index, format!("${}", input.name), input.ty, types)
            }
        };
        (0..).zip(inputs).map(parameter).collect()
    }

    fn value(
        &mut self,
        DagArg { value, name }: DagArg<'r>,
        scope: &mut Scope<'r>,
    ) -> Result<NodeId, Error> {
        let (node, name) = match (value, name) {
            (Value::Dag(dag), _) => (self.value_of_dag(dag, scope)?, name.or(dag.name())),
            (Value::Def(record), _) if record.is_a("State") => {
                (self.state(record).map(|index| self.states[index].old)?, name)
            }
            (Value::Unset | Value::Def(_), Some(name)) => {
                let node = self.named(name, scope)?;
                if let Some(types) = value.as_def().and_then(|class| self.types_of(class)) {
                    self.graph.require(node, types)?;
                }
                return Ok(node);
            }
            _ => (self.constant(value, scope)?, name),
        };
        if let Some(name) = name {
            if scope.names.iter().any(|&(known, other)| known == name && other != node) {
                let message = format!("the name ${name} is already taken in this meaning");
                return Err(self.graph.error_at(node, message));
            }
            scope.names.push((name, node));
        }
        Ok(node)
    }

    fn constant(&mut self, value: Value<'r>, scope: &mut Scope<'r>) -> Result<NodeId, Error> {
        match value {
            Value::List(lanes) if (2..=16).contains(&lanes.len()) => {
                let lane = |value| self.value(DagArg { value, name: None }, scope);
                let lanes = lanes.iter().map(lane).collect::<Result<Vec<_>, _>>()?;
                self.operation(Op::BuildVector, &lanes)
            }
            Value::String(text) if let Some(node) = self.graph.fraction(text) => Ok(node),
            _ if let Some(number) = value.as_int() => Ok(self.graph.integer(number)),
            _ => Err(self.graph.error(format!("`{value}` cannot stand in a meaning")).with_note(
                "write an operand such as $a, an integer, a float such as \"0.5\", a State, or a node such as (add $a, 1)",
            )),
        }
    }

    fn value_of_dag(&mut self, dag: Dag<'r>, scope: &mut Scope<'r>) -> Result<NodeId, Error> {
        let effects = self.effects;
        let node = match scope.read.get(&dag) {
            Some(&node) => Some(node),
            None => self.dag(dag, scope)?,
        };
        let Some(node) = node.filter(|_| self.effects == effects) else {
            self.graph.path.push(Place { record: scope.record, dag });
            return Err(self
                .graph
                .error(format!("`{}` is an effect, but a value is needed here", dag.operator()))
                .with_note(
                    "put effects side by side, as in (parallel (store $v, $p), (set $d, $v))",
                ));
        };
        // `(trunc $a)` may stand for an i8 in one place and an i16 in another.
        if !self.graph.is_open(node) {
            scope.read.insert(dag, node);
        }
        Ok(node)
    }

    fn named(&mut self, name: &str, scope: &Scope<'r>) -> Result<NodeId, Error> {
        if let Some(&(_, node)) = scope.names.iter().find(|it| it.0 == name) {
            return Ok(self.graph.another_use(node));
        }
        let known: Vec<String> = scope.names.iter().map(|(name, _)| format!("${name}")).collect();
        let error =
            self.graph.error(format!("${name} is not bound in the meaning of `{}`", scope.record));
        Err(error.with_note(match scope.outputs.iter().any(|it| it.0 == name) {
            true => format!("it is an output, and every node reads the old values; name the value, as in (set ${name}, (add $a, $b):$t), and use $t"),
            false if known.is_empty() => "add it to the ins".into(),
            false => format!("add it to the ins, or use one of {}", known.join(", ")),
        }))
    }

    fn types_of(&self, record: Record<'r>) -> Option<TypeSet> {
        match self.tables.row(Table::RegisterClass, record) {
            Some(class) => Some(self.tables.classes[class].types),
            None => record
                .is_a("ValueType")
                .then(|| Type::from_name(record.name()).map(TypeSet::from))?,
        }
    }

    /// Reads a value, or an effect, which has none.
    fn dag(&mut self, dag: Dag<'r>, scope: &mut Scope<'r>) -> Result<Option<NodeId>, Error> {
        self.steps += 1;
        let passed = match () {
            () if self.steps > MAX_NODES => Some(format!("has at most {MAX_NODES} nodes")),
            () if self.graph.path.len() > MAX_DEPTH => {
                Some(format!("is at most {MAX_DEPTH} nodes deep"))
            }
            () => None,
        };
        if let Some(limit) = passed {
            self.graph.path.truncate(1);
            return Err(self
                .graph
                .error(format!("a meaning {limit}, with its fragments expanded")));
        }
        self.graph.path.push(Place { record: scope.record, dag });
        let comparison = comparison_of(dag).map_err(|cause| self.graph.error(cause))?;
        let operator = comparison.or(dag.operator().as_def()).ok_or_else(|| self.unknown(dag))?;
        let count = dag.args().len() - usize::from(comparison.is_some());
        let args: Vec<DagArg<'r>> = dag.args().take(count).collect();
        let node = if is_keyword(operator, "parallel") {
            self.effects_in_turn(&args, scope).map(|()| None)
        } else if is_keyword(operator, "when") {
            self.when(&args, scope).map(|()| None)
        } else if is_keyword(operator, "set") {
            self.set(&args, scope).map(|()| None)
        } else if is_keyword(operator, "lookup") {
            self.lookup(&args, scope).map(Some)
        } else {
            self.apply(dag, operator, args, scope)
        };
        self.graph.path.pop();
        node
    }

    fn unknown(&self, dag: Dag<'r>) -> Error {
        let message = format!("`{}` is not a node that a meaning can use", dag.operator());
        self.graph.error(message).with_note(node_names())
    }

    fn expect(&self, name: &str, count: usize, given: usize) -> Result<(), Error> {
        let message =
            || format!("`{name}` takes {count} operand(s), but the meaning gives it {given}");
        if given == count { Ok(()) } else { Err(self.graph.error(message())) }
    }

    fn apply(
        &mut self,
        dag: Dag<'r>,
        operator: Record<'r>,
        mut written: Vec<DagArg<'r>>,
        scope: &mut Scope<'r>,
    ) -> Result<Option<NodeId>, Error> {
        let name = operator.name();
        let op = operator.is_a("IRNode").then(|| Op::from_name(name)).flatten();
        if let (Some(Op::SextInReg), [_, DagArg { value, name: None }]) = (op, &mut written[..])
            && let Some(ty) = value.as_def().and_then(|ty| Type::from_name(ty.name()))
        {
            *value = Value::Int(ty.lane().bits().into());
        }
        let mut args = Vec::with_capacity(written.len());
        for arg in written {
            args.push(self.value(arg, scope)?);
        }
        if let Some(op) = op.filter(|&op| is_node(op)) {
            self.expect(name, op.arity().unwrap_or(args.len().max(2)), args.len())?;
            let node = self.operation(op, &args)?;
            return Ok((self.stores.last() != Some(&node)).then_some(node));
        }
        if let Some(types) = self.types_of(operator).filter(|_| operator.is_a("ValueType")) {
            self.expect(name, 1, args.len())?;
            return self.graph.require(args[0], types).map(|()| Some(args[0]));
        }
        if let Some(body) = fragment(operator) {
            return self.fragment(operator, body, &args, scope);
        }
        if !has_meaning(operator) {
            return Err(self.unknown(dag));
        }
        let (outputs, inputs) = operands::read(self.tables, operator)?;
        self.expect(name, inputs.len(), args.len())?;
        for (arg, input) in args.iter_mut().zip(&inputs) {
            match input.kind {
                CustomKind::Immediate { .. } => *arg = self.graph.as_immediate(*arg, input)?,
                _ => *arg = self.as_operand(*arg, input)?,
            }
        }
        let (results, _) = self.instruction(operator, &outputs, &inputs, &args)?;
        results.first().map(|&first| self.as_operand(first, &outputs[0])).transpose()
    }

    fn operation(&mut self, op: Op, args: &[NodeId]) -> Result<NodeId, Error> {
        let (op, args) = match (op, self.guard) {
            (Op::VSelect, _) => (Op::Select, args.to_vec()),
            (Op::Load, Some(guard)) => (Op::CondLoad, [&[guard], args].concat()),
            (Op::Store, Some(guard)) => (Op::CondStore, [&[guard], args].concat()),
            (Op::CondLoad | Op::CondStore, _) => {
                (op, [&[self.guarded(args[0])?], &args[1..]].concat())
            }
            _ => (op, args.to_vec()),
        };
        let node = self.graph.apply(op, &args)?;
        if matches!(op, Op::Store | Op::CondStore) {
            self.stores.push(node);
            self.effects += 1;
        }
        Ok(node)
    }
}
