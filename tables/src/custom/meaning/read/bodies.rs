//! Instructions and fragments, whose bodies are read in a scope of their own.

use tdcc_ir::Op;
use tdgen::{DagArg, Error, Record, Value};

use super::{Output, Reader, Scope};
use crate::CustomOperand;
use crate::custom::meaning::graph::{NodeId, Place};
use crate::custom::operands;

impl<'r> Reader<'_, 'r> {
    /// Reads an instruction's meaning on these arguments. Gives its outputs, and the names in it.
    #[expect(clippy::type_complexity)]
    pub(super) fn instruction(
        &mut self,
        record: Record<'r>,
        outputs: &[CustomOperand],
        inputs: &[CustomOperand],
        args: &[NodeId],
    ) -> Result<(Vec<NodeId>, Vec<(&'r str, NodeId)>), Error> {
        let mut scope = Scope::new(record);
        scope.names.extend(inputs.iter().map(|it| it.name).zip(args.iter().copied()));
        let first = self.outputs.len();
        for (index, output) in (0..).zip(outputs) {
            let old = inputs.iter().position(|it| it.tied == Some(index)).map(|it| args[it]);
            scope.outputs.push((output.name, self.outputs.len()));
            let types = self.tables.types_in(output);
            self.outputs.push(Output { types, value: None, old, guard: self.guard });
        }
        let dag = record.dag("Meaning")?;
        self.graph.path.push(Place { record, dag });
        match (self.dag(dag, &mut scope)?, outputs) {
            (Some(value), [only]) => self.set_output(first, only.name, value)?,
            (Some(_), _) => {
                let (fault, advice) = match outputs {
                    [] => (
                        "this is a value, but the instruction has no output",
                        "add one to the outs, or give the value to `store` or to `set` on a State",
                    ),
                    _ => (
                        "this is one value, but the instruction has two outputs",
                        "write (parallel (set $first, …), (set $second, …))",
                    ),
                };
                return Err(self.graph.error(fault.into()).with_note(advice));
            }
            (None, _) => {}
        }
        let result = |(index, output): (usize, &CustomOperand)| {
            self.outputs[index].value.ok_or_else(|| {
                let name = output.name;
                self.graph.error(format!("the meaning never sets the output ${name}")).with_note(
                    format!("add (set ${name}, …) inside `parallel`, or take it out of the outs"),
                )
            })
        };
        let results = (first..).zip(outputs).map(result).collect::<Result<_, _>>()?;
        self.graph.path.pop();
        Ok((results, scope.names.split_off(inputs.len())))
    }

    /// A value as it goes into or comes out of another instruction. A vector loses its lanes,
    /// and a truth becomes a number.
    pub(super) fn as_operand(
        &mut self,
        node: NodeId,
        operand: &CustomOperand,
    ) -> Result<NodeId, Error> {
        let types = self.tables.types_in(operand);
        let node = match operand.ty.is_vector() {
            true => self.graph.apply(Op::Bitcast, &[node])?,
            false => node,
        };
        self.graph.require(node, types).map(|()| self.graph.as_register(node))
    }

    pub(super) fn fragment(
        &mut self,
        record: Record<'r>,
        body: Value<'r>,
        args: &[NodeId],
        scope: &Scope<'r>,
    ) -> Result<Option<NodeId>, Error> {
        let formals = record.dag("Operands")?;
        self.expect(record.name(), formals.args().len(), args.len())?;
        let mut inner = Scope { outputs: scope.outputs.clone(), ..Scope::new(record) };
        for (formal, &actual) in formals.args().zip(args) {
            let class = formal.value.as_def();
            if let Some(types) = class.and_then(|class| self.types_of(class)) {
                self.graph.require(actual, types)?;
            }
            let actual = match class.and_then(operands::immediate) {
                Some(formal) => self.graph.as_immediate(actual, &formal)?,
                None => actual,
            };
            inner.names.extend(formal.name.map(|name| (name, actual)));
        }
        match body {
            Value::Dag(dag) => self.dag(dag, &mut inner),
            value => self.value(DagArg { value, name: None }, &mut inner).map(Some),
        }
    }
}
