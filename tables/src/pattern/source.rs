//! The side of a pattern that is matched, flattened to tests.

use super::tree::{Head, Tree, is_operation};
use super::{Fault, MAX_PATTERN_NODES};
use crate::typing::Inference;
use crate::{Check, Table, Tables, Test, Type, TypeSet, value_type};
use tdcc_ir::{Op, Relation, Rule};
use tdgen::Record;

pub(super) struct Source<'t, 'r> {
    pub tests: Vec<Test>,
    /// The tree that each test came from, for names and messages.
    pub trees: Vec<&'t Tree<'r>>,
    pub inference: Inference,
    /// The operations at which it can match.
    pub roots: Vec<&'r str>,
    /// The types of the root's results after the first.
    pub further_results: Vec<TypeSet>,
}

/// The one check that stands for those of two leaves with one name.
fn both(first: Check, second: Check) -> Option<Check> {
    match (first, second) {
        (Check::InRange(min, max), Check::InRange(low, high)) => {
            Some(Check::InRange(min.max(low), max.min(high)))
        }
        (Check::AnyValue, Check::IsNumber(_) | Check::InRange(..) | Check::Pooled) => Some(second),
        (_, Check::IsNumber(_) | Check::InRange(..) | Check::Pooled) if first != second => None,
        _ => Some(first),
    }
}

impl<'t, 'r> Source<'t, 'r> {
    pub fn new(tables: &Tables<'r>, tree: &'t Tree<'r>) -> Result<Source<'t, 'r>, Fault> {
        let mut source = Source {
            tests: Vec::new(),
            trees: Vec::new(),
            inference: Inference::default(),
            roots: Vec::new(),
            further_results: Vec::new(),
        };
        source.add(tables, tree)?;
        Ok(source)
    }

    /// The first test with this name.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.trees.iter().position(|tree| tree.name == Some(name))
    }

    fn push(&mut self, tree: &'t Tree<'r>, check: Check, types: TypeSet) -> Result<usize, Fault> {
        if self.tests.len() == MAX_PATTERN_NODES {
            return Err(format!("a pattern has at most {MAX_PATTERN_NODES} nodes").into());
        }
        self.tests.push(Test { types, children: tree.children.len() as u8, check });
        self.trees.push(tree);
        Ok(self.inference.add(types))
    }

    fn add(&mut self, tables: &Tables<'r>, tree: &'t Tree<'r>) -> Result<usize, Fault> {
        let is_root = self.tests.is_empty();
        let (check, types) = match tree.head {
            Head::Any => (Check::AnyValue, TypeSet::VALUES),
            Head::Number(number) => (Check::IsNumber(number), TypeSet::VALUES),
            Head::Record(_) if let Some(types) = tree.leaf_types(tables) => {
                (Check::AnyValue, types)
            }
            Head::Record(record) if is_operation(record) => {
                return self.add_node(tables, tree, record);
            }
            Head::Record(record) if record.is_a("ValueType") => {
                let types = TypeSet::from_iter([value_type(record)?]);
                if tree.children.is_empty() {
                    (Check::AnyValue, types)
                } else {
                    tree.expect_operands(1)?;
                    let index = self.add(tables, &tree.children[0])?;
                    self.restrict(index, types, "its annotation")?;
                    return Ok(index);
                }
            }
            Head::Record(record) if record.is_a("ImmOperand") => {
                (Check::InRange(record.int("Min")?, record.int("Max")?), TypeSet::INT_LANES)
            }
            Head::Record(record) if record.is_a("ComplexLeaf") => {
                if is_root {
                    self.roots = record.strings("Roots")?;
                }
                match record.name() {
                    "cond" => (Check::AsCondition, TypeSet::INTS),
                    "constant_pool" => {
                        (Check::Pooled, TypeSet::matching(|ty| ty.bits() >= 32 || ty.is_vector()))
                    }
                    _ => (
                        Check::AsAddress,
                        record
                            .defs("Types")?
                            .into_iter()
                            .map(value_type)
                            .collect::<Result<_, _>>()?,
                    ),
                }
            }
            Head::Record(record) => {
                return Err(format!(
                    "`{}` is not a node or a leaf that can be matched",
                    record.name()
                )
                .into());
            }
        };
        tree.expect_operands(0)?;
        if is_root && matches!(check, Check::IsNumber(_) | Check::InRange(..)) {
            self.roots = vec!["const"];
        }
        match tree.name.and_then(|name| self.named(name)) {
            Some(first) => {
                // This place is only compared with the first, so that one must test for both.
                let earlier = &mut self.tests[first].check;
                *earlier = both(*earlier, check).ok_or_else(|| {
                    format!(
                        "`{}` and `{tree}` have one name, but differ in kind",
                        self.trees[first]
                    )
                })?;
                let index = self.push(tree, Check::SameAs(first as u8), types)?;
                self.relate(first, Relation::Same, index).map(|()| index)
            }
            None => self.push(tree, check, types),
        }
    }

    fn add_node(
        &mut self,
        tables: &Tables<'r>,
        tree: &'t Tree<'r>,
        record: Record<'r>,
    ) -> Result<usize, Fault> {
        let linked =
            record.field("Intrinsic").and_then(|field| field.value().as_def()).unwrap_or(record);
        let intrinsic = tables.row(Table::Intrinsic, linked);
        let check = match intrinsic {
            Some(id) => Check::IsIntrinsic(id as u32),
            None => {
                let opcode = record.string("Opcode")?;
                let Some(id) = tables
                    .records
                    .get_original(opcode)
                    .and_then(|node| tables.row(Table::IRNode, node))
                else {
                    let message = format!(
                        "this pattern can never match: nothing makes the node `{}`",
                        record.name()
                    );
                    return Err(Fault {
                        message,
                        note: Some(
                            "give the node an intrinsic, with `let Intrinsic = int_x86_…;`".into(),
                        ),
                    });
                };
                if self.tests.is_empty() {
                    self.roots = vec![opcode];
                }
                Check::IsNode(id as u16)
            }
        };

        let has_profile = record.is_a("SDNode") && !record.is_a("IRNode");
        let profile = has_profile.then(|| record.def("TypeProfile")).transpose()?;
        let op = if intrinsic.is_none() { Op::from_name(record.string("Opcode")?) } else { None };
        let signature = intrinsic.map(|id| tables.intrinsics[id]);
        let results = signature.map_or(&[][..], |signature| signature.results.0);
        let has_result = op.map_or(!results.is_empty(), |op| op.typing().has_result());
        if self.tests.is_empty() {
            self.further_results.extend(op.and_then(Op::parts).map(|_| TypeSet::INTS));
            self.further_results.extend(results.iter().skip(1).map(|&ty| TypeSet::from(ty)));
        }
        if !has_result && !self.tests.is_empty() {
            return Err(
                format!("`{}` gives no value, so it cannot be an operand", record.name()).into()
            );
        }
        let index = self.push(
            tree,
            check,
            if has_result { TypeSet::VALUES } else { TypeSet::from_iter([Type::Void]) },
        )?;
        let mut places = vec![index];
        let has_shift_profile = profile.is_some_and(|profile| profile.name() == "SDTIntShiftOp");
        for child in &tree.children {
            let count = Rule::Related(places.len(), Relation::CountFor, 0);
            let is_count = op.is_some_and(|op| op.typing().rules.contains(&count))
                || has_shift_profile && places.len() == 2;
            places.push(if is_count {
                self.add_count(tables, child)?
            } else {
                self.add(tables, child)?
            });
        }
        // A profile counts every result, and then the operands. Further results have no test.
        let values = &places[usize::from(!has_result)..];

        if let Some(op) = op {
            tree.expect_operands(op.arity().unwrap_or(tree.children.len()))?;
            self.apply_typing(op, &places)?;
        }

        if let Some(signature) = signature {
            tree.expect_operands(signature.params.len())?;
            let types = results
                .first()
                .copied()
                .into_iter()
                .chain(signature.params.iter().map(|&(ty, _)| ty));
            for (&value, ty) in values.iter().zip(types) {
                self.restrict(value, TypeSet::from_iter([ty]), linked.name())?;
            }
        }
        if let Some(profile) = profile.filter(|_| results.len() <= 1) {
            tree.expect_operands(
                usize::try_from(profile.int("NumOperands")?).unwrap_or(usize::MAX),
            )?;
            profile
                .defs("Constraints")?
                .into_iter()
                .try_for_each(|constraint| self.constrain(record, constraint, values))?;
        }
        Ok(index)
    }

    /// A shift's count. LLVM's targets each give it a type of their own, which for a constant says
    /// only how large it may be.
    fn add_count(&mut self, tables: &Tables<'r>, tree: &'t Tree<'r>) -> Result<usize, Fault> {
        let is_constant = |inner: &&Tree<'r>| match inner.head {
            Head::Record(record) => record.is_a("ImmOperand"),
            head => matches!(head, Head::Number(_)),
        };
        let (Some(ty), Some(constant)) = (tree.record(), tree.annotated().filter(is_constant))
        else {
            return self.add(tables, tree);
        };
        let limit = i64::MAX >> (64 - value_type(ty)?.bits().min(64));
        let index = self.add(tables, constant)?;
        if let Check::InRange(low, high) = &mut self.tests[index].check {
            (*low, *high) = ((*low).max(!limit), (*high).min(limit));
        }
        Ok(index)
    }

    /// Refuses a tree at which the selector never starts.
    pub fn check_root(&self, is_condition: bool) -> Result<(), Fault> {
        let root = self.tests[0];
        let cause = match root.check {
            Check::AnyValue if !is_condition => "it has no node",
            _ if is_condition && root.types.iter().any(|ty| ty == Type::Void || ty.is_float()) => {
                "a condition is an integer"
            }
            _ if self.trees[1..].iter().any(|tree| {
                tree.record().is_some_and(|node| node.name().starts_with("atomic_"))
            }) =>
            {
                "an atomic operation is never merged with its user"
            }
            _ => return Ok(()),
        };
        Err(format!("this pattern can never match: {cause}").into())
    }
}
