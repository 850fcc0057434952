//! Type inference for dags, both patterns and meanings.
//!
//! Each value starts with every type that it could have. A link between two values strikes out the
//! types of one that no type of the other fits, and is looked at again whenever either loses a type.
//! The links of a node come from its row in the IR's table of operations.

use smallvec::SmallVec;
use tdcc_ir::{Op, Relation, Rule, Type, TypeSet};

/// A value whose type is sought. They are numbered in the order in which they are added.
pub type Variable = usize;

/// What must hold between two types.
#[derive(Clone, Copy)]
pub enum Demand {
    Row(Relation),
    /// Where a dag may be looser than the IR.
    Test(fn(Type, Type) -> bool),
}

#[derive(Clone, Copy)]
pub struct Link {
    pub first: Variable,
    pub demand: Demand,
    pub second: Variable,
    /// The node that asks for it.
    pub owner: Variable,
}

/// Why some value is left without a type. The types are as they were just before.
pub enum Conflict {
    /// This value has none of these types.
    Excluded(Variable, TypeSet),
    Unsatisfied(Link),
}

#[derive(Clone, Default)]
pub struct Inference {
    types: Vec<TypeSet>,
    links: Vec<Link>,
    links_of: Vec<SmallVec<[u32; 4]>>,
}

impl Inference {
    pub fn add(&mut self, types: TypeSet) -> Variable {
        self.types.push(types);
        self.links_of.push(SmallVec::new());
        self.types.len() - 1
    }

    pub fn types(&self, variable: Variable) -> TypeSet {
        self.types[variable]
    }

    /// Leaves a value only these of its types.
    pub fn restrict(&mut self, variable: Variable, types: TypeSet) -> Result<(), Conflict> {
        let kept = self.types[variable] & types;
        if kept.is_empty() {
            return Err(Conflict::Excluded(variable, types));
        }
        let mut pending = SmallVec::new();
        self.keep(variable, kept, &mut pending);
        self.settle(pending)
    }

    pub fn link(&mut self, link: Link) -> Result<(), Conflict> {
        let index = self.links.len() as u32;
        self.links.push(link);
        self.links_of[link.first].push(index);
        self.links_of[link.second].push(index);
        self.settle(SmallVec::from_slice(&[index]))
    }

    /// Applies an operation's row to its result and its arguments, leaving out the rules for the
    /// place `loose`.
    pub fn apply(
        &mut self,
        op: Op,
        places: &[Variable],
        loose: Option<usize>,
    ) -> Result<(), Conflict> {
        for rule in op.typing().rules_for(places.len() - 1) {
            match rule {
                Rule::Is(place, types) if loose != Some(place) => {
                    self.restrict(places[place], types)?
                }
                Rule::Related(first, relation, second)
                    if loose != Some(first) && loose != Some(second) =>
                {
                    let [first, second] = [first, second].map(|place| places[place]);
                    let demand = Demand::Row(relation);
                    self.link(Link { first, demand, second, owner: places[0] })?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn keep(&mut self, variable: Variable, types: TypeSet, pending: &mut SmallVec<[u32; 16]>) {
        if std::mem::replace(&mut self.types[variable], types) != types {
            pending.extend_from_slice(&self.links_of[variable]);
        }
    }

    fn settle(&mut self, mut pending: SmallVec<[u32; 16]>) -> Result<(), Conflict> {
        while let Some(index) = pending.pop() {
            let link = self.links[index as usize];
            let (left, right) = (self.types[link.first], self.types[link.second]);
            let (left, right): (TypeSet, TypeSet) = match link.demand {
                Demand::Row(relation) => relation.narrow(left, right),
                Demand::Test(holds) => (
                    left.iter().filter(|&a| right.iter().any(|b| holds(a, b))).collect(),
                    right.iter().filter(|&b| left.iter().any(|a| holds(a, b))).collect(),
                ),
            };
            if left.is_empty() {
                return Err(Conflict::Unsatisfied(link));
            }
            self.keep(link.first, left, &mut pending);
            self.keep(link.second, right, &mut pending);
        }
        Ok(())
    }
}
