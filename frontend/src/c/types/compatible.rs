//! When two types are the same for C's purposes, and what two declarations say together.

use super::{Kind, Length, Prototype, Ty, Types};

impl Types {
    /// Whether two types are compatible, qualifiers included.
    pub fn compatible(&self, left: Ty, right: Ty) -> bool {
        self.innermost(left).qualifiers() == self.innermost(right).qualifiers()
            && self.compatible_unqualified(left, right)
    }

    /// The same, but for their own qualifiers, which for arrays are those of their elements.
    pub fn compatible_unqualified(&self, left: Ty, right: Ty) -> bool {
        let (left, right) = (self.unqualified(left), self.unqualified(right));
        match (self.kind(left), self.kind(right)) {
            _ if left == right => true,
            _ if left == Ty::NULLPTR || right == Ty::NULLPTR => false,
            (Kind::Int { .. }, Kind::Int { .. }) => {
                self.underlying(left) == right || self.underlying(right) == left
            }
            (Kind::Pointer(left), Kind::Pointer(right)) => self.compatible(left, right),
            (Kind::Array(_, Length::Fixed(a)), Kind::Array(_, Length::Fixed(b))) if a != b => false,
            (Kind::Array(left, _), Kind::Array(right, _)) => {
                self.compatible_unqualified(left, right)
            }
            (Kind::Function(left), Kind::Function(right)) => {
                self.compatible_functions(&self.prototypes[left], &self.prototypes[right])
            }
            _ => false,
        }
    }

    fn compatible_functions(&self, left: &Prototype, right: &Prototype) -> bool {
        if left.is_microsoft != right.is_microsoft {
            return false;
        }
        let survives_promotion = |checked: &Prototype| {
            let is_kept = |&ty: &Ty| self.promoted_argument(ty) == self.underlying(ty);
            !checked.variadic && checked.params.iter().all(is_kept)
        };
        let same_params = || {
            left.variadic == right.variadic
                && left.params.len() == right.params.len()
                && left.params.iter().zip(&right.params).all(|(&a, &b)| self.same_parameter(a, b))
        };
        self.compatible(left.result, right.result)
            && match (left.unchecked, right.unchecked) {
                (true, true) => true,
                (true, false) => survives_promotion(right),
                (false, true) => survives_promotion(left),
                (false, false) => same_params(),
            }
    }

    fn same_parameter(&self, left: Ty, right: Ty) -> bool {
        let holds = |union: Ty, member: Ty| {
            let record = self.record(union).filter(|record| record.is_transparent);
            record.is_some_and(|it| {
                it.fields.iter().any(|it| self.compatible_unqualified(it.ty, member))
            })
        };
        self.compatible(left, right) || holds(left, right) || holds(right, left)
    }

    /// Makes a record or an enumeration that was just defined one type with an earlier one, if
    /// they have the same members.
    pub fn unify(&mut self, new: Ty, old: Ty) -> bool {
        // Its members may point at it.
        self.data[new.index()].plain = old;
        let is_same = self.have_same_members(new, old, &mut 10_000);
        match is_same {
            true => self.data[new.index()] = self.data(old).clone(),
            false => self.data[new.index()].plain = new,
        }
        is_same
    }

    fn have_same_members(&self, left: Ty, right: Ty, budget: &mut u32) -> bool {
        let outline = |ty| (&self.data(ty).spelling, self.data(ty).size, self.data(ty).align);
        let (Some(a), Some(b)) = (self.record(left), self.record(right)) else {
            return outline(left) == outline(right)
                && self.underlying(left) == self.underlying(right);
        };
        *budget = budget.saturating_sub(1);
        *budget > 0
            && outline(left) == outline(right)
            && a.fields.len() == b.fields.len()
            && a.fields.iter().zip(&b.fields).all(|(a, b)| {
                (a.name, a.offset, a.bits) == (b.name, b.offset, b.bits)
                    && (self.compatible(a.ty, b.ty) || self.have_same_members(a.ty, b.ty, budget))
            })
    }

    /// Of two compatible types, one that says all that either does.
    pub fn composite(&mut self, old: Ty, new: Ty) -> Ty {
        match (self.kind(old), self.kind(new)) {
            _ if old == new => new,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let pointee = self.composite(a, b);
                self.pointer(pointee).with(new.qualifiers())
            }
            (Kind::Array(_, Length::Fixed(_)), Kind::Array(..))
            | (Kind::Array(..), Kind::Array(_, Length::Unknown)) => old,
            (Kind::Function(_), Kind::Function(id)) if self.prototypes[id].unchecked => old,
            _ => new,
        }
    }
}
