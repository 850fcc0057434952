//! Ordered sets of records, written as dags: `(sub (sequence "R%u", 0, 15), R13)`.

use super::{Dag, Record, Value};
use crate::error::{Result, bail};
use crate::{Error, limits};
use rustc_hash::{FxHashMap, FxHashSet};

const OPERATORS: [&str; 10] =
    ["add", "sub", "and", "shl", "trunc", "rotl", "rotr", "decimate", "interleave", "sequence"];
/// Operators inside operators and sets inside sets. This runs on the caller's stack.
const MAX_DEPTH: usize = 200;

/// A class whose records stand for sets, and the field that describes the set.
type SetKind = (&'static str, &'static str);
pub(crate) const REGISTER_CLASS: SetKind = ("RegisterClass", "MemberList");
pub(crate) const REGISTER_TUPLES: SetKind = ("RegisterTuples", "SubRegs");
pub(crate) const SET: SetKind = ("Set", "Elements");

/// A record, or one of the registers that a `RegisterTuples` record stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Member<'a> {
    pub record: Record<'a>,
    pub tuple: Option<usize>,
}

/// Evaluates sets, and remembers what each record expands to.
pub(crate) struct Sets<'a> {
    kinds: &'static [SetKind],
    /// `None` while the record is being expanded.
    expansions: FxHashMap<Record<'a>, Option<Vec<Member<'a>>>>,
    depth: usize,
}

impl<'a> Record<'a> {
    /// The records in the set that the field `name` describes, in order and without repeats.
    ///
    /// The operators are `add`, `sub`, `and`, `shl`, `trunc`, `rotl`, `rotr`, `decimate`,
    /// `interleave` and `sequence`. A `RegisterClass` stands for its `MemberList`, and a `Set` for
    /// its `Elements`.
    pub fn set(self, name: &str) -> Result<Vec<Record<'a>>> {
        self.set_from(name, self.value(name)?)
    }

    /// As [`Record::set`], for `value`, which is a part of the field `name`, such as one of `AltOrders`.
    pub fn set_from(self, name: &str, value: Value<'a>) -> Result<Vec<Record<'a>>> {
        let members = Sets::new(&[REGISTER_CLASS, SET]).of_field(self, name, value)?;
        Ok(members.into_iter().map(|member| member.record).collect())
    }
}

impl<'a> Sets<'a> {
    pub fn new(kinds: &'static [SetKind]) -> Self {
        Sets { kinds, expansions: FxHashMap::default(), depth: 0 }
    }

    /// Evaluates `value`, and blames any fault on the field that it is from.
    pub fn of_field(
        &mut self,
        record: Record<'a>,
        name: &str,
        value: Value<'a>,
    ) -> Result<Vec<Member<'a>>> {
        let store = record.store;
        self.evaluate(value).map_err(|error| {
            store.blame(error, store[record.def].history, store.symbols.find(name))
        })
    }

    pub fn evaluate(&mut self, value: Value<'a>) -> Result<Vec<Member<'a>>> {
        if self.depth >= MAX_DEPTH {
            bail!("sets are nested more than {MAX_DEPTH} levels deep");
        }
        self.depth += 1;
        let members = match value {
            Value::Def(record) => self.expand(record),
            Value::List(list) => self.union(list.iter()),
            Value::Dag(dag) => self.operate(dag),
            _ => Err(Error::new(format!("a set holds records, not `{value}`"))),
        };
        self.depth -= 1;
        members
    }

    fn union(&mut self, values: impl Iterator<Item = Value<'a>>) -> Result<Vec<Member<'a>>> {
        let (mut members, mut seen) = (Vec::new(), FxHashSet::default());
        for value in values {
            members.extend(self.evaluate(value)?.into_iter().filter(|&member| seen.insert(member)));
        }
        Ok(members)
    }

    fn expand(&mut self, record: Record<'a>) -> Result<Vec<Member<'a>>> {
        let Some(&kind @ (_, field)) = self.kinds.iter().find(|(class, _)| record.is_a(class))
        else {
            return Ok(vec![Member { record, tuple: None }]);
        };
        match self.expansions.get(&record) {
            Some(Some(members)) => return Ok(members.clone()),
            Some(None) => bail!("the set `{record}` contains itself"),
            None => self.expansions.insert(record, None),
        };
        let members = if kind == REGISTER_TUPLES {
            let count = self.columns(record)?.iter().map(Vec::len).min().unwrap_or(0);
            (0..count).map(|index| Member { record, tuple: Some(index) }).collect()
        } else {
            self.of_field(record, field, record.value(field)?)?
        };
        self.expansions.insert(record, Some(members.clone()));
        Ok(members)
    }

    /// For each sub-register index of a `RegisterTuples`, that sub-register of every tuple.
    pub fn columns(&mut self, tuples: Record<'a>) -> Result<Vec<Vec<Member<'a>>>> {
        tuples
            .list("SubRegs")?
            .iter()
            .map(|column| self.of_field(tuples, "SubRegs", column))
            .collect()
    }

    fn operate(&mut self, dag: Dag<'a>) -> Result<Vec<Member<'a>>> {
        let operator = dag.operator().to_string();
        let arguments: Vec<_> = dag.args().map(|argument| argument.value).collect();
        match (operator.as_str(), &arguments[..]) {
            ("add", _) => self.union(arguments.into_iter()),
            ("sub", [first, others @ ..]) | ("and", [first, others @ ..])
                if others.len() == 1 || (operator == "sub" && others.len() > 1) =>
            {
                let mut members = self.evaluate(*first)?;
                let others: FxHashSet<_> =
                    self.union(others.iter().copied())?.into_iter().collect();
                members.retain(|member| others.contains(member) == (operator == "and"));
                Ok(members)
            }
            ("shl" | "trunc" | "rotl" | "rotr" | "decimate", &[set, Value::Int(count)]) => {
                rearrange(&operator, self.evaluate(set)?, count)
            }
            ("interleave", _) => {
                let sets = arguments
                    .into_iter()
                    .map(|set| self.evaluate(set))
                    .collect::<Result<Vec<_>>>()?;
                let rows = 0..sets.iter().map(Vec::len).max().unwrap_or(0);
                let mut seen = FxHashSet::default();
                let members =
                    rows.flat_map(|row| sets.iter().filter_map(move |set| set.get(row).copied()));
                Ok(members.filter(|&member| seen.insert(member)).collect())
            }
            ("sequence", &[Value::String(format), Value::Int(from), Value::Int(to)]) => {
                self.sequence(dag, format, from, to, 1)
            }
            (
                "sequence",
                &[Value::String(format), Value::Int(from), Value::Int(to), Value::Int(step)],
            ) => self.sequence(dag, format, from, to, step),
            ("sub", _) => bail!("`sub` takes two or more sets: `{dag}`"),
            ("and", _) => bail!("`and` takes two sets: `{dag}`"),
            ("sequence", _) => {
                bail!("`sequence` takes a format, two numbers and perhaps a step: `{dag}`")
            }
            (known, _) if OPERATORS.contains(&known) => {
                bail!("`{known}` takes a set and a number: `{dag}`")
            }
            (unknown, _) => Err(Error::new(format!("`{unknown}` is not a set operator"))
                .with_note(format!("the set operators are {}", OPERATORS.join(", ")))),
        }
    }

    fn sequence(
        &mut self,
        dag: Dag<'a>,
        format: &str,
        from: i64,
        to: i64,
        step: i64,
    ) -> Result<Vec<Member<'a>>> {
        if from.min(to) < 0 || from.abs_diff(to) >= limits::LIST_LENGTH as u64 || step < 1 {
            bail!("the range of `{dag}` is negative, too long, or has a step below 1");
        }
        let store = dag.store;
        let mut records = Vec::new();
        for number in crate::eval::span(from, to)?.step_by(step as usize) {
            let name = format_number(format, number)?;
            let Some(def) = store.symbols.find(&name).and_then(|name| store.find_def(name)) else {
                bail!("there is no record named `{name}`, which `{dag}` needs");
            };
            records.push(Value::Def(Record { store, def }));
        }
        self.union(records.into_iter())
    }
}

fn rearrange<'a>(
    operator: &str,
    mut members: Vec<Member<'a>>,
    count: i64,
) -> Result<Vec<Member<'a>>> {
    let length = members.len();
    let turn = count.rem_euclid(length.max(1) as i64) as usize;
    match (operator, usize::try_from(count)) {
        ("rotl", _) => members.rotate_left(turn),
        ("rotr", _) => members.rotate_right(turn),
        ("shl", Ok(count)) => drop(members.drain(..count.min(length))),
        ("trunc", Ok(count)) => members.truncate(count),
        ("decimate", Ok(stride @ 1..)) => members = members.into_iter().step_by(stride).collect(),
        _ => bail!("`{operator}` needs a positive number, not {count}"),
    }
    Ok(members)
}

/// `printf` with one unsigned number, such as `R%u` or `V%02d`.
fn format_number(format: &str, number: i64) -> Result<String> {
    let Some((before, rest)) = format.split_once('%') else { return Ok(format.to_owned()) };
    let conversion = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let width = usize::from(rest[..rest.len() - conversion.len()].parse::<u8>().unwrap_or(0));
    let digits = match conversion.chars().next() {
        Some('u' | 'd' | 'i') => format!("{number:0width$}"),
        Some('x') => format!("{number:0width$x}"),
        Some('X') => format!("{number:0width$X}"),
        Some('o') => format!("{number:0width$o}"),
        _ => bail!("the format of a `sequence` takes its number with `%u`: \"{format}\""),
    };
    Ok([before, &digits, &conversion[1..]].concat())
}
