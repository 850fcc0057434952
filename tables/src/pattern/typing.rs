//! Type inference. Each test starts with every type that it could have, and constraints take some away.

use super::Fault;
use super::source::Source;
use crate::{Check, Type, TypeSet, value_type};
use tdcc_ir::{Op, Relation, Rule};
use tdgen::Record;

impl<'r> Source<'_, 'r> {
    /// Leaves a test only these of its types, because `demander` says so.
    pub fn restrict(&mut self, index: usize, types: TypeSet, demander: &str) -> Result<(), Fault> {
        let had = self.tests[index].types;
        self.tests[index].types.0 &= types.0;
        if self.tests[index].types.0 == 0 {
            let tree = self.trees[index];
            return Err(format!(
                "type mismatch: `{tree}` is {}, but {demander} needs {}",
                had, types
            )
            .into());
        }
        Ok(())
    }

    /// Applies the rules of an operation, whose result and arguments are these tests.
    pub fn apply_typing(&mut self, op: Op, places: &[usize]) -> Result<(), Fault> {
        for rule in op.typing().rules_for(places.len() - 1) {
            match rule {
                Rule::Is(place, types) => self.restrict(places[place], types, op.name())?,
                Rule::Related(first, relation, second) => {
                    self.relations.push((relation, places[first], places[second]))
                }
            }
        }
        Ok(())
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
            self.relations.push((relation, index, value("OtherOperandNum")?));
            return Ok(());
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

    pub fn infer(&mut self) -> Result<(), Fault> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(relation, first, second) in &self.relations {
                let (left, right) = (self.tests[first].types, self.tests[second].types);
                let (new_left, new_right) = relation.narrow(left, right);
                if new_left.0 == 0 {
                    let [first, second] = [(first, left), (second, right)]
                        .map(|(at, types)| format!("`{}` ({})", self.trees[at], types));
                    return Err(format!(
                        "type mismatch: {first} must have {} {second}",
                        relation.describe()
                    )
                    .into());
                }
                changed |= (new_left, new_right) != (left, right);
                (self.tests[first].types, self.tests[second].types) = (new_left, new_right);
            }
        }
        for (test, tree) in self.tests.iter().zip(&self.trees) {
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
