//! The comparisons.

use std::cmp::Ordering;

macro_rules! conditions {
    ($($variant:ident = $name:literal, not $inverse:ident, swapped $swapped:ident;)*) => {
        /// A comparison. `U…` is unsigned. `F…` is for floats and false on a NaN; `FU…` is true on one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs)]
        pub enum Cond { $($variant,)* }

        impl Cond {
            /// Every comparison.
            pub const ALL: &[Cond] = &[$(Cond::$variant),*];

            pub(crate) fn from_name(name: &str) -> Option<Cond> {
                match name { $($name => Some(Cond::$variant),)* _ => None }
            }

            pub(crate) fn name(self) -> &'static str {
                match self { $(Cond::$variant => $name,)* }
            }

            /// The condition that holds exactly when this one does not.
            pub fn inverse(self) -> Cond {
                match self { $(Cond::$variant => Cond::$inverse,)* }
            }

            /// The same test, for arguments that changed places.
            pub fn swapped(self) -> Cond {
                match self { $(Cond::$variant => Cond::$swapped,)* }
            }
        }
    };
}

conditions! {
    Eq = "seteq", not Ne, swapped Eq;
    Ne = "setne", not Eq, swapped Ne;
    Lt = "setlt", not Ge, swapped Gt;
    Le = "setle", not Gt, swapped Ge;
    Gt = "setgt", not Le, swapped Lt;
    Ge = "setge", not Lt, swapped Le;
    ULt = "setult", not UGe, swapped UGt;
    ULe = "setule", not UGt, swapped UGe;
    UGt = "setugt", not ULe, swapped ULt;
    UGe = "setuge", not ULt, swapped ULe;
    FEq = "setoeq", not FUNe, swapped FEq;
    FNe = "setone", not FUEq, swapped FNe;
    FLt = "setolt", not FUGe, swapped FGt;
    FLe = "setole", not FUGt, swapped FGe;
    FGt = "setogt", not FULe, swapped FLt;
    FGe = "setoge", not FULt, swapped FLe;
    FOrdered = "seto", not FUnordered, swapped FOrdered;
    FUnordered = "setuo", not FOrdered, swapped FUnordered;
    FUEq = "setueq", not FNe, swapped FUEq;
    FUNe = "setune", not FEq, swapped FUNe;
    FULt = "setfult", not FGe, swapped FUGt;
    FULe = "setfule", not FGt, swapped FUGe;
    FUGt = "setfugt", not FLe, swapped FULt;
    FUGe = "setfuge", not FLt, swapped FULe;
}

impl Cond {
    /// Whether this compares floats.
    pub fn is_float(self) -> bool {
        self >= Cond::FEq
    }

    /// Whether it orders signed integers.
    pub fn is_signed(self) -> bool {
        matches!(self, Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge)
    }

    /// How C and Verilog write it, whatever the signs, where the operands are ordered.
    pub fn operator(self) -> &'static str {
        match [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|it| self.holds(Some(it))) {
            [true, false, false] => "<",
            [true, true, false] => "<=",
            [false, false, true] => ">",
            [false, true, true] => ">=",
            [_, true, _] => "==",
            _ => "!=",
        }
    }

    /// Whether this is true of two values in this order. A NaN has none.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        use {Cond::*, Ordering::*};
        let Some(order) = order else {
            return self >= FUnordered;
        };
        match self {
            Eq | FEq | FUEq => order == Equal,
            Ne | FNe | FUNe => order != Equal,
            Lt | ULt | FLt | FULt => order == Less,
            Le | ULe | FLe | FULe => order != Greater,
            Gt | UGt | FGt | FUGt => order == Greater,
            Ge | UGe | FGe | FUGe => order != Less,
            FOrdered => true,
            FUnordered => false,
        }
    }
}
