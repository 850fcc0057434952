//! What a pattern's nodes, classes and profiles demand of its types, and what to say when that
//! cannot be. Each test is a variable of the [inference](crate::typing), with the same number.

use super::Fault;
use super::source::Source;
use crate::typing::{Conflict, Demand, Link};
use crate::{Check, Type, TypeSet, value_type};
use tdcc_ir::{Op, Relation};
use tdgen::Record;

impl<'r> Source<'_, 'r> {
    /// Leaves a test only these of its types, because `demander` says so.
    pub fn restrict(&mut self, index: usize, types: TypeSet, demander: &str) -> Result<(), Fault> {
        self.inference.restrict(index, types).map_err(|conflict| self.mismatch(conflict, demander))
    }

    /// Demands that the first test's type stands in a relation to the second's.
    pub fn relate(&mut self, first: usize, relation: Relation, second: usize) -> Result<(), Fault> {
        let link = Link { first, demand: Demand::Row(relation), second, owner: first };
        self.inference.link(link).map_err(|conflict| self.mismatch(conflict, ""))
    }

    /// Applies the rules of an operation, whose result and arguments are these tests.
    pub fn apply_typing(&mut self, op: Op, places: &[usize]) -> Result<(), Fault> {
        self.inference
            .apply(op, places, None)
            .map_err(|conflict| self.mismatch(conflict, op.name()))
    }

    fn mismatch(&self, conflict: Conflict, demander: &str) -> Fault {
        let known = |index: usize| (self.trees[index], self.inference.types(index));
        let cause = match conflict {
            Conflict::Excluded(index, wanted) => {
                let (tree, types) = known(index);
                format!("`{tree}` is {types}, but {demander} needs {wanted}")
            }
            Conflict::Unsatisfied(Link { first, demand, second, .. }) => {
                let [first, second] =
                    [first, second].map(known).map(|(tree, types)| format!("`{tree}` ({types})"));
                let Demand::Row(relation) = demand else {
                    unreachable!("patterns have no other demands")
                };
                format!("{first} must have {} {second}", relation.describe())
            }
        };
        format!("type mismatch: {cause}").into()
    }

    /// Applies one `SDTypeConstraint` of `node`, whose result and operands are these tests.
    pub fn constrain(
        &mut self,
        node: Record<'r>,
        constraint: Record<'r>,
        values: &[usize],
    ) -> Result<(), Fault> {
        let value = |field: &str| -> Result<usize, Fault> {
            let position = usize::try_from(constraint.int(field)?)
                .ok()
                .and_then(|position| values.get(position));
            position.copied().ok_or_else(|| {
                format!("the profile of `{}` constrains an operand that it lacks", node.name())
                    .into()
            })
        };
        let index = value("OperandNum")?;
        if constraint.is_a("SDTCisRelation") {
            let relation = match () {
                _ if constraint.is_a("SDTCisSameAs") => Relation::Same,
                _ if constraint.is_a("SDTCisSameSizeAs") => Relation::Bitcast,
                _ => Relation::Narrower,
            };
            return self.relate(index, relation, value("OtherOperandNum")?);
        }
        let types = match () {
            _ if constraint.is_a("SDTCisVT") => {
                TypeSet::from_iter([value_type(constraint.def("VT")?)?])
            }
            _ if constraint.is_a("SDTCisFP") => TypeSet::FLOAT_LANES,
            _ => TypeSet::INT_LANES,
        };
        self.restrict(index, types, node.name())
    }

    /// Gives each test the types that are left for it.
    pub fn infer(&mut self) -> Result<(), Fault> {
        for (index, (test, tree)) in self.tests.iter_mut().zip(&self.trees).enumerate() {
            test.types = self.inference.types(index);
            let fits = |ty: Type, number: i64| {
                ty.lane().signed(number) == number || ty.lane().unsigned(number) as i64 == number
            };
            if matches!(test.check, Check::IsNumber(number) if !test.types.iter().any(|ty| fits(ty, number)))
            {
                return Err(format!(
                    "this pattern can never match: {tree} does not fit {}",
                    test.types
                )
                .into());
            }
        }
        Ok(())
    }
}
