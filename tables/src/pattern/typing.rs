//! Type inference. Each test starts with every type that it could have, and constraints take some away.

use super::Fault;
use super::source::Source;
use crate::{Check, Type, TypeSet, value_type};
use tdgen::Record;

/// How the type of one value must compare with that of another.
#[derive(Clone, Copy)]
pub(super) enum Relation {
    Same,
    SameSize,
    Smaller,
}

impl Relation {
    fn holds(self, first: Type, second: Type) -> bool {
        match self {
            Relation::Same => first == second,
            Relation::SameSize => first != second && first.bits() == second.bits(),
            Relation::Smaller => {
                first.bits() < second.bits() && first.is_vector() == second.is_vector()
            }
        }
    }

    fn describe(self) -> &'static str {
        match self {
            Relation::Same => "the same type as",
            Relation::SameSize => "another type of the same size as",
            Relation::Smaller => "a narrower type than",
        }
    }
}

pub(super) fn describe(types: TypeSet) -> String {
    match types.iter().map(Type::name).collect::<Vec<_>>() {
        names if names.len() > 4 && types.iter().all(|ty| ty.lane().is_int()) => {
            "an integer".to_owned()
        }
        names if names.len() > 6 => "any value".to_owned(),
        names => names.join(" or "),
    }
}

impl<'r> Source<'_, 'r> {
    /// Leaves a test only these of its types, because `demander` says so.
    pub fn restrict(&mut self, index: usize, types: TypeSet, demander: &str) -> Result<(), Fault> {
        let had = self.tests[index].types;
        self.tests[index].types.0 &= types.0;
        if self.tests[index].types.0 == 0 {
            let tree = self.trees[index];
            return Err(format!(
                "type mismatch: `{tree}` is {}, but {demander} needs {}",
                describe(had),
                describe(types)
            )
            .into());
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
                _ if constraint.is_a("SDTCisSameSizeAs") => Relation::SameSize,
                _ => Relation::Smaller,
            };
            self.relations.push((relation, index, value("OtherOperandNum")?));
            return Ok(());
        }
        let types = match () {
            _ if constraint.is_a("SDTCisVT") => {
                TypeSet::from_iter([value_type(constraint.def("VT")?)?])
            }
            _ if constraint.is_a("SDTCisFP") => TypeSet::matching(Type::is_float),
            _ => TypeSet::matching(|ty| ty.lane().is_int()),
        };
        self.restrict(index, types, node.name())
    }

    pub fn infer(&mut self) -> Result<(), Fault> {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(relation, first, second) in &self.relations {
                let (left, right) = (self.tests[first].types, self.tests[second].types);
                let (new_left, new_right): (TypeSet, TypeSet) = match relation {
                    Relation::Same => (TypeSet(left.0 & right.0), TypeSet(left.0 & right.0)),
                    _ => (
                        left.iter()
                            .filter(|&ty| right.iter().any(|other| relation.holds(ty, other)))
                            .collect(),
                        right
                            .iter()
                            .filter(|&ty| left.iter().any(|other| relation.holds(other, ty)))
                            .collect(),
                    ),
                };
                if new_left.0 == 0 {
                    let [first, second] = [(first, left), (second, right)]
                        .map(|(at, types)| format!("`{}` ({})", self.trees[at], describe(types)));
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
                ty.signed(number) == number || ty.unsigned(number) as i64 == number
            };
            if matches!(test.check, Check::IsNumber(number) if !test.types.iter().any(|ty| fits(ty, number)))
            {
                return Err(format!(
                    "this pattern can never match: {tree} does not fit {}",
                    describe(test.types)
                )
                .into());
            }
        }
        Ok(())
    }
}
