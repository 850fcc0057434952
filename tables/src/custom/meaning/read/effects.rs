//! `set`, `when` and `parallel`, and the states and tables that a meaning names.

use tdcc_ir::Op;
use tdgen::{DagArg, Error, Record, Value};

use super::{Output, Reader, Scope, UsedState};
use crate::custom::meaning::graph::{NodeId, fits};
use crate::custom::meaning::storage_type;
use crate::{List, State, Type, TypeSet, leak, value_type};

/// The most states that one instruction may use.
const MAX_STATES: usize = 16;
/// The most entries of a table.
const MAX_ENTRIES: usize = 65_536;

impl<'r> Reader<'_, 'r> {
    pub(super) fn effects_in_turn(
        &mut self,
        args: &[DagArg<'r>],
        scope: &mut Scope<'r>,
    ) -> Result<(), Error> {
        for arg in args {
            let value = match arg.value {
                Value::Dag(dag) => self.dag(dag, scope)?,
                _ => Some(self.value(*arg, scope)?),
            };
            if let Some(value) = value {
                let message =
                    format!("`{}` is a value, and nothing takes it", self.graph.text(value));
                return Err(self.graph.error_at(value, message).with_note(
                    "`parallel` and `when` hold effects: `set`, `store`, `when` and `parallel`",
                ));
            }
        }
        Ok(())
    }

    /// A value that is nonzero if `condition` is and the enclosing `when`s hold.
    pub(super) fn guarded(&mut self, condition: NodeId) -> Result<NodeId, Error> {
        self.graph.assign(condition, TypeSet::matching(Type::is_int), "a condition")?;
        let Some(outer) = self.guard else { return Ok(condition) };
        let zero = self.graph.integer(0);
        self.graph.apply(Op::Select, &[outer, condition, zero])
    }

    pub(super) fn when(&mut self, args: &[DagArg<'r>], scope: &mut Scope<'r>) -> Result<(), Error> {
        let [condition, _, ..] = *args else {
            let message =
                "`when` takes a condition and an effect, as in (when $go, (store $v, $p))";
            return Err(self.graph.error(message.into()));
        };
        let condition = self.value(condition, scope)?;
        let guard = self.guarded(condition)?;
        let outer = self.guard.replace(guard);
        // What is loaded in here is of no use outside.
        self.effects_in_turn(&args[1..], &mut scope.clone())?;
        self.guard = outer;
        Ok(())
    }

    pub(super) fn set(&mut self, args: &[DagArg<'r>], scope: &mut Scope<'r>) -> Result<(), Error> {
        self.expect("set", 2, args.len())?;
        let mut value = self.value(args[1], scope)?;
        if let Some(record) = args[0].value.as_def().filter(|it| it.is_a("State")) {
            let index = self.state(record)?;
            let UsedState { old, new, .. } = self.states[index];
            self.graph.assign(value, self.graph.types(old), record.name())?;
            if let Some(guard) = self.guard {
                value = self.graph.apply(Op::Select, &[guard, value, new.unwrap_or(old)])?;
            }
            (self.states[index].new, self.effects) = (Some(value), self.effects + 1);
            return Ok(());
        }
        let Some(&(name, index)) = scope.outputs.iter().find(|it| Some(it.0) == args[0].name)
        else {
            let target = args[0].name.map_or(args[0].value.to_string(), |name| format!("${name}"));
            return Err(self
                .graph
                .error(format!("`set` writes an output or a State, and {target} is neither"))
                .with_note(
                    "to change an input's register, add an output and tie the two with Constraints",
                ));
        };
        self.set_output(index, name, value)
    }

    pub(super) fn set_output(
        &mut self,
        index: usize,
        name: &str,
        mut value: NodeId,
    ) -> Result<(), Error> {
        let Output { types, value: earlier, old, guard } = self.outputs[index];
        self.graph.assign(value, types, &format!("${name}"))?;
        if let Some(condition) = self.guard.filter(|_| self.guard != guard) {
            let otherwise = earlier.or(old).ok_or_else(|| {
                self.graph
                    .error(format!("${name} would have no value when the condition is zero"))
                    .with_note(
                        "use `select`, set it earlier too, or tie it to an input with Constraints",
                    )
            })?;
            value = self.graph.apply(Op::Select, &[condition, value, otherwise])?;
        }
        self.outputs[index].value = Some(value);
        Ok(())
    }

    /// A state's place in `states`.
    pub(super) fn state(&mut self, record: Record<'r>) -> Result<usize, Error> {
        if let Some(index) = self.states.iter().position(|it| it.record == record) {
            return Ok(index);
        }
        let name = record.name();
        if record.is_anonymous() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return Err(record.error("a State needs a name, of letters, digits and _"));
        }
        if self.states.len() == MAX_STATES {
            return Err(self
                .graph
                .error(format!("an instruction uses at most {MAX_STATES} states")));
        }
        let ty = value_type(record.def("VT")?)?;
        let state = State { name: leak(name), ty: storage_type(ty) };
        let index = (self.input_count + self.states.len()) as u8;
        let old = self.graph.parameter(index, name.into(), state.ty, ty.into());
        self.states.push(UsedState { record, state, old, new: None });
        Ok(self.states.len() - 1)
    }

    pub(super) fn lookup(
        &mut self,
        args: &[DagArg<'r>],
        scope: &mut Scope<'r>,
    ) -> Result<NodeId, Error> {
        self.expect("lookup", 2, args.len())?;
        let Some(record) = args[0].value.as_def().filter(|it| it.is_a("Table")) else {
            let message = "`lookup` takes a Table and an index, as in (lookup SBOX, $a)";
            return Err(self.graph.error(message.into()));
        };
        let table = match self.lookup_tables.get(&record) {
            Some(&table) => table,
            None => read_table(record)?,
        };
        self.lookup_tables.insert(record, table);
        let index = self.value(args[1], scope)?;
        self.graph.lookup(table, index)
    }
}

fn read_table(record: Record<'_>) -> Result<(&'static str, Type, List<i64>), Error> {
    let (ty, entries) = (value_type(record.def("VT")?)?, record.ints("Entries")?);
    if !ty.is_int() {
        return Err(record
            .error(format!("a table holds i8, i16, i32 or i64, not {ty}"))
            .with_note("give the entries' bits, and put bitconvert around the lookup"));
    }
    if !(1..=MAX_ENTRIES).contains(&entries.len()) {
        let count = entries.len();
        return Err(record.error(format!("a table has 1 to {MAX_ENTRIES} entries, not {count}")));
    }
    match entries.iter().position(|&entry| !fits(entry, ty)) {
        Some(at) => Err(record.error(format!("entry {at}, {}, does not fit {ty}", entries[at]))),
        None => Ok((leak(record.name()), ty, entries.iter().map(|&it| ty.signed(it)).collect())),
    }
}
