//! A dag as a tree that can be rewritten: fragments expanded, and operands commuted.

use std::fmt;

use super::{Fault, MAX_PATTERN_NODES};
use crate::{OperandKind, Table, Tables, TypeSet};
use tdgen::{Dag, Record, Value};

/// The most forms that fragments and commutativity may give one pattern.
const MAX_FORMS: usize = 4096;
/// How deep fragments may use fragments.
const MAX_FRAGMENT_DEPTH: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Head<'r> {
    Record(Record<'r>),
    Number(i64),
    /// A bare `$name`.
    Any,
}

#[derive(Clone)]
pub(crate) struct Tree<'r> {
    pub head: Head<'r>,
    pub name: Option<&'r str>,
    pub children: Vec<Tree<'r>>,
}

/// For a `setcc`, the node that its last argument names, and that takes the other two.
pub(crate) fn comparison_of(dag: Dag<'_>) -> Result<Option<Record<'_>>, String> {
    if dag.operator().as_def().is_none_or(|operator| operator.name() != "setcc") {
        return Ok(None);
    }
    let code = dag.args().nth(2).filter(|_| dag.args().len() == 3);
    let node = code.and_then(|code| code.value.as_def()?.def("Comparison").ok());
    node.map(Some).ok_or_else(|| {
        "`setcc` takes two values and a condition, as in (setcc $a, $b, SETULT)".to_owned()
    })
}

/// Whether a record stands for an operation of the IR or of the target.
pub(super) fn is_operation(record: Record<'_>) -> bool {
    record.is_a("SDNode") || record.is_a("Intrinsic")
}

impl<'r> Tree<'r> {
    pub fn new(value: Value<'r>, name: Option<&'r str>) -> Result<Tree<'r>, Fault> {
        let leaf = |head| Ok(Tree { head, name, children: Vec::new() });
        match value {
            Value::Def(record) if record.name() == "node" => leaf(Head::Any),
            Value::Def(record) => leaf(Head::Record(record)),
            Value::Unset if name.is_some() => leaf(Head::Any),
            Value::Dag(dag) if let Value::Def(operator) = dag.operator() => {
                let comparison = comparison_of(dag)?;
                Ok(Tree {
                    head: Head::Record(comparison.unwrap_or(operator)),
                    name: name.or(dag.name()),
                    children: dag
                        .args()
                        .take(dag.args().len() - usize::from(comparison.is_some()))
                        .map(|arg| Tree::new(arg.value, arg.name))
                        .collect::<Result<_, _>>()?,
                })
            }
            _ if let Some(number) = value.as_int() => leaf(Head::Number(number)),
            _ => Err(format!(
                "`{value}` cannot stand in a pattern; write a node, an operand or an integer"
            )
            .into()),
        }
    }

    pub fn record(&self) -> Option<Record<'r>> {
        if let Head::Record(record) = self.head { Some(record) } else { None }
    }

    pub fn is(&self, name: &str) -> bool {
        self.record().is_some_and(|record| record.name() == name)
    }

    /// What stands inside a type's annotation, such as `(i8 3)`.
    pub fn annotated(&self) -> Option<&Tree<'r>> {
        let [inner] = &self.children[..] else { return None };
        self.record()?.is_a("ValueType").then_some(inner)
    }

    /// The types of a register class or a register.
    pub fn leaf_types(&self, tables: &Tables<'r>) -> Option<TypeSet> {
        let record = self.record()?;
        let class =
            tables.row(Table::RegisterClass, record).map(|id| OperandKind::InClass(id as u16));
        let register =
            || tables.row(Table::Register, record).map(|id| OperandKind::InRegister(id as u16));
        Some(tables.operand_types(class.or_else(register)?))
    }

    fn size(&self) -> usize {
        1 + self.children.iter().map(Tree::size).sum::<usize>()
    }

    /// This tree with each choice of children, where `choices` gives those of one child.
    fn with_each(
        &self,
        mut choices: impl FnMut(&Tree<'r>) -> Result<Vec<Tree<'r>>, Fault>,
    ) -> Result<Vec<Tree<'r>>, Fault> {
        let mut trees = vec![Tree { children: Vec::with_capacity(self.children.len()), ..*self }];
        for child in &self.children {
            let mut choices = choices(child)?;
            if trees.len() * choices.len() > MAX_FORMS {
                return Err(format!(
                    "fragments and commutative nodes give this pattern more than {MAX_FORMS} forms"
                )
                .into());
            }
            if let ([tree], 1) = (&mut trees[..], choices.len()) {
                tree.children.append(&mut choices);
                continue;
            }
            let extend = |tree: &Tree<'r>, choice: &Tree<'r>| Tree {
                children: [&tree.children[..], std::slice::from_ref(choice)].concat(),
                ..*tree
            };
            trees = trees
                .iter()
                .flat_map(|tree| choices.iter().map(move |choice| extend(tree, choice)))
                .collect();
        }
        Ok(trees)
    }

    /// One tree for each choice among the `PatFrags`.
    pub fn expand_fragments(&self) -> Result<Vec<Tree<'r>>, Fault> {
        self.expand(0)
    }

    fn expand(&self, depth: usize) -> Result<Vec<Tree<'r>>, Fault> {
        // Type annotations are nodes of the tree, but not of the pattern.
        if depth > MAX_FRAGMENT_DEPTH || self.size() > 2 * MAX_PATTERN_NODES {
            return Err(format!(
                "a pattern has at most {MAX_PATTERN_NODES} nodes, with its fragments expanded"
            )
            .into());
        }
        let Some(fragments) = self.record().filter(|record| record.is_a("PatFrags")) else {
            return self.with_each(|child| child.expand(depth));
        };
        let formals: Vec<Option<&str>> =
            fragments.dag("Operands")?.args().map(|arg| arg.name).collect();
        self.expect_operands(formals.len())?;
        let mut trees = Vec::new();
        for fragment in fragments.list("Fragments")?.iter() {
            let body = Tree::new(fragment, None)?.substitute(&formals, &self.children);
            trees.extend(Tree { name: self.name.or(body.name), ..body }.expand(depth + 1)?);
        }
        Ok(trees)
    }

    /// A bare `$name` as an argument only renames the fragment's leaf, which keeps its kind.
    fn substitute(self, formals: &[Option<&str>], actuals: &[Tree<'r>]) -> Tree<'r> {
        match formals
            .iter()
            .position(|&formal| formal.is_some() && formal == self.name)
            .map(|index| &actuals[index])
        {
            Some(Tree { head: Head::Any, name, .. }) => Tree { name: *name, ..self },
            Some(actual) => actual.clone(),
            None => Tree {
                children: self
                    .children
                    .into_iter()
                    .map(|child| child.substitute(formals, actuals))
                    .collect(),
                ..self
            },
        }
    }

    pub fn expect_operands(&self, count: usize) -> Result<(), Fault> {
        match self.record() {
            Some(record) if self.children.len() != count => Err(format!(
                "`{}` takes {count} operand(s), but `{self}` gives it {}",
                record.name(),
                self.children.len()
            )
            .into()),
            _ => Ok(()),
        }
    }

    /// Refuses a node's name on anything else. The selector can test only a leaf for being the same
    /// as another value, so the pattern would match where the two differ.
    pub fn check_names(&self) -> Result<(), Fault> {
        let (mut named, mut pending) = (Vec::<&Tree<'r>>::new(), vec![self]);
        while let Some(tree) = pending.pop() {
            pending.extend(&tree.children);
            let Some(name) = tree.name else { continue };
            // A fragment may repeat its argument, name and all.
            let clashes = |other: &&Tree<'r>| {
                other.name == tree.name
                    && (other.is_node() || tree.is_node())
                    && other.to_string() != tree.to_string()
            };
            if named.iter().any(clashes) {
                return Err(Fault {
                    message: format!("${name} names a node, so it cannot stand twice in a pattern"),
                    note: Some(
                        "only a leaf's name may; a node with two users is never folded".into(),
                    ),
                });
            }
            named.push(tree);
        }
        Ok(())
    }

    fn is_node(&self) -> bool {
        !self.children.is_empty() || self.record().is_some_and(is_operation)
    }

    /// This tree first, and then those with commutative operands swapped.
    pub fn commuted_forms(&self) -> Result<Vec<Tree<'r>>, Fault> {
        let mut forms = self.with_each(Tree::commuted_forms)?;
        let properties = self.record().filter(|_| self.children.len() >= 2).and_then(|record| {
            record.field("Properties").or_else(|| record.field("IntrProperties"))?.value().as_list()
        });
        if properties.is_some_and(|all| {
            all.iter()
                .filter_map(Value::as_def)
                .any(|it| matches!(it.name(), "SDNPCommutative" | "Commutative"))
        }) {
            for index in 0..forms.len() {
                let mut swapped = forms[index].clone();
                swapped.children.swap(0, 1);
                forms.push(swapped);
            }
        }
        Ok(forms)
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.head {
            Head::Record(record) if self.children.is_empty() => f.write_str(record.name())?,
            Head::Record(record) => {
                let children: Vec<String> = self.children.iter().map(Tree::to_string).collect();
                write!(f, "({} {})", record.name(), children.join(", "))?;
            }
            Head::Number(number) => write!(f, "{number}")?,
            Head::Any => return write!(f, "${}", self.name.unwrap_or_default()),
        }
        self.name.map_or(Ok(()), |name| write!(f, ":${name}"))
    }
}
