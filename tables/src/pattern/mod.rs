//! Selection patterns: dags to typed, flat tests and steps, sorted best first.
//!
//! `tree` expands fragments and commutative forms, `source` flattens the side that is matched,
//! `result` the side that is emitted, `typing` infers the types, and `overlap` finds dead patterns.

mod overlap;
mod result;
mod source;
pub(super) mod tree;
mod typing;

use std::cmp::Reverse;

use super::{Check, List, Pattern, Table, Tables, Test, TypeSet, leak, number};
use source::Source;
use tdgen::{Error, Record, Value};
use tree::{Head, Tree};

/// The most nodes that the tree of one pattern may have.
pub const MAX_PATTERN_NODES: usize = 48;

/// What is wrong with a pattern, before it is tied to its record.
pub(super) struct Fault {
    pub message: String,
    pub note: Option<String>,
}

impl From<String> for Fault {
    fn from(message: String) -> Fault {
        Fault { message, note: None }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Fault {
        error.message().to_owned().into()
    }
}

impl Fault {
    pub fn at(self, record: Record<'_>, field: &str) -> Error {
        self.note.into_iter().fold(record.field_error(field, self.message), Error::with_note)
    }
}

/// A pattern with what decides its rank.
struct Ranked<'r> {
    pattern: Pattern,
    complexity: i64,
    /// Counts the dags in the order of their definitions. The forms of one dag share it.
    serial: usize,
    record: Record<'r>,
}

/// One dag to match, as a record gives it.
struct Rule<'r> {
    source: Tree<'r>,
    results: Vec<Tree<'r>>,
    /// The class in `(set Class:$dst, …)`.
    types: Option<TypeSet>,
    condition: Option<u8>,
}

/// The names of the files that hold patterns.
#[derive(Default)]
pub(crate) struct PatternFiles(pub Vec<&'static str>);

impl PatternFiles {
    /// A record's file, by its index, and its line.
    pub fn place(&mut self, record: Record<'_>) -> (u16, u32) {
        let location = record.location();
        let name = location.file().rsplit('/').next().unwrap_or_default();
        let file = self.0.iter().rposition(|&known| known == name).unwrap_or_else(|| {
            self.0.push(leak(name));
            self.0.len() - 1
        });
        (file as u16, location.line() as u32)
    }
}

pub(super) fn read_all(
    tables: &Tables<'_>,
    files: &mut PatternFiles,
) -> Result<List<Pattern>, Error> {
    let mut ranked = Vec::new();
    let mut serial = 0;
    for record in tables.records.defs() {
        let (field, rules) = match tables.row(Table::Instruction, record) {
            Some(id) => ("Pattern", instruction_rules(tables, record, id)),
            None if record.is_a("Pattern") => {
                ("PatternToMatch", pattern_rule(record).map(|rule| vec![rule]))
            }
            None => continue,
        };
        let bonus = record.int("AddedComplexity")?;
        let features = tables.feature_set(record, "Predicates")?;
        for rule in rules.map_err(|fault| fault.at(record, field))? {
            serial += 1;
            let (file, line) = files.place(record);
            for pattern in patterns(tables, &rule).map_err(|fault| fault.at(record, field))? {
                ranked.push(Ranked {
                    complexity: complexity(&pattern.tests).saturating_add(bonus),
                    pattern: Pattern {
                        features: pattern.features | features,
                        file,
                        line,
                        ..pattern
                    },
                    serial,
                    record,
                });
            }
        }
    }
    ranked.sort_by_key(|entry| Reverse(entry.complexity));
    Ok(overlap::without_dead(ranked, &tables.customs)?.into_iter().collect())
}

fn pattern_rule(record: Record<'_>) -> Result<Rule<'_>, Fault> {
    Ok(Rule {
        source: Tree::new(Value::Dag(record.dag("PatternToMatch")?), None)?,
        results: record
            .list("ResultInstrs")?
            .iter()
            .map(|dag| Tree::new(dag, None))
            .collect::<Result<_, _>>()?,
        types: None,
        condition: if record.is_a("CondPat") {
            Some(number(record.def("Condition")?, "Encoding")?)
        } else {
            None
        },
    })
}

fn instruction_rules<'r>(
    tables: &Tables<'r>,
    record: Record<'r>,
    id: usize,
) -> Result<Vec<Rule<'r>>, Fault> {
    let instruction = &tables.instructions[id];
    let inputs = instruction.inputs().iter().map(|input| Tree {
        head: Head::Any,
        name: Some(input.name),
        children: Vec::new(),
    });
    let result = Tree { head: Head::Record(record), name: None, children: inputs.collect() };
    let rule = |dag| {
        let mut source = Tree::new(dag, None)?;
        let mut types = None;
        if source.is("set") {
            let outputs = &instruction.operands[..instruction.outputs.into()];
            let mut targets = source.children;
            let is_right = |targets: &[Tree<'r>]| {
                !outputs.is_empty()
                    && targets.iter().map(|it| it.name).eq(outputs.iter().map(|it| Some(it.name)))
            };
            let Some(value) = targets.pop().filter(|_| is_right(&targets)) else {
                let names: Vec<_> = outputs.iter().map(|output| output.name).collect();
                let names = if names.is_empty() { "dst".to_owned() } else { names.join(", $") };
                return Err(format!("`set` takes the output, ${names}, and then one value").into());
            };
            (types, source) = (targets[0].leaf_types(tables), value);
        }
        Ok(Rule { source, results: vec![result.clone()], types, condition: None })
    };
    let is_implicit = |value: &Value<'r>| {
        let Value::Dag(dag) = value else { return false };
        dag.operator().as_def().is_some_and(|operator| operator.name() == "implicit")
    };
    record.list("Pattern")?.iter().filter(|dag| !is_implicit(dag)).map(rule).collect()
}

/// One for each choice of fragments and each order of commutative operands.
fn patterns<'r>(tables: &Tables<'r>, rule: &Rule<'r>) -> Result<Vec<Pattern>, Fault> {
    let mut patterns = Vec::new();
    for tree in rule.source.expand_fragments()? {
        tree.check_names()?;
        for form in tree.commuted_forms()? {
            let mut source = Source::new(tables, &form)?;
            rule.types
                .into_iter()
                .try_for_each(|types| source.restrict(0, types, "the output's class"))?;
            source.infer()?;
            let (steps, result) =
                result::read(tables, &mut source, &rule.results, rule.condition.is_some())?;
            source.infer()?;
            source.check_root(rule.condition.is_some())?;
            patterns.push(Pattern {
                features: steps
                    .iter()
                    .fold(0, |all, it| all | tables.instructions[it.instruction as usize].features),
                roots: source.roots.iter().map(|name| leak(name)).collect(),
                tests: source.tests.into_iter().collect(),
                steps: steps.into_iter().collect(),
                result,
                condition: rule.condition,
                file: 0,
                line: 0,
            });
        }
    }
    Ok(patterns)
}

/// How much a pattern covers. An immediate saves an instruction and a register, so it counts more
/// than a folded operation, and an address as the root counts more than either.
fn complexity(tests: &[Test]) -> i64 {
    let score = |test: &Test| match test.check {
        Check::AsAddress if tests.len() == 1 => 10,
        Check::IsNumber(_) => 7,
        Check::InRange(..) => 5,
        Check::IsNode(_) | Check::IsIntrinsic(_) => 4,
        Check::Pooled | Check::SameAs(_) => 1,
        Check::AnyValue | Check::AsAddress | Check::AsCondition => 0,
    };
    tests.iter().map(score).sum()
}
