//! The operations. Each has the name of the `SDNode` that stands for it in `.td` patterns.

use super::{IntrinsicId, Sig, Slot, Symbol};

macro_rules! operations {
    (
        special { $($special:tt)* }
        plain { $($(#[$doc:meta])* $variant:ident = $name:literal / $arity:literal,)* }
    ) => {
        /// What a [`Node`](super::Node) computes. Unless its description says otherwise, an
        /// operation's arguments have the type of its result. On vectors it works lane by lane.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Op {
            $($special)*
            $($(#[$doc])* $variant,)*
        }

        impl Op {
            /// The operation of this name, if it is one that its name fully describes.
            pub fn from_name(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$variant),)*
                    _ => Cond::from_name(name).map(Op::Compare),
                }
            }

            /// The name in `.tir` and `.td` files.
            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$variant => $name,)*
                    Op::Compare(cond) => cond.name(),
                    Op::Const(_) => "const",
                    Op::Global(..) => "global",
                    Op::Slot(..) => "slot",
                    Op::Param => "param",
                    Op::Call(_) => "call",
                    Op::Intrinsic(_) => "intrinsic",
                    Op::ThreadLocal(_) => "thread_local",
                }
            }

            /// The number of arguments, unless a signature gives it.
            pub fn arity(self) -> Option<usize> {
                match self {
                    $(Op::$variant => Some($arity),)*
                    Op::Compare(_) => Some(2),
                    Op::Call(_) | Op::Intrinsic(_) => None,
                    Op::Const(_) | Op::Global(..) | Op::Slot(..) | Op::Param | Op::ThreadLocal(_) => Some(0),
                }
            }
        }
    };
}

operations! {
    special {
        /// The bits of an integer, float or vector, sign-extended from the type's width.
        Const(i64),
        /// The address of a symbol that is not thread-local, plus an offset.
        Global(Symbol, i32),
        /// The address of a stack slot, plus an offset.
        Slot(Slot, i32),
        /// A block parameter. Those of the entry block are the function's.
        Param,
        /// `(callee, arguments…)`. Its value is the first result.
        Call(Sig),
        /// An operation that the target defines. One with a result is pure; the others have effects.
        Intrinsic(IntrinsicId),
        /// The address of this thread's copy of a variable.
        ThreadLocal(Symbol),
        /// An `i8` that is 1 or 0. Vectors give a vector whose lanes are all ones or all zeros.
        Compare(Cond),
    }
    plain {
        Add = "add" / 2,
        Sub = "sub" / 2,
        Mul = "mul" / 2,
        /// The high half of the unsigned product.
        MulHiU = "mulhu" / 2,
        /// The high half of the signed product.
        MulHiS = "mulhs" / 2,
        /// The four divisions may trap on a zero divisor or on overflow, so they are never hoisted.
        UDiv = "udiv" / 2,
        SDiv = "sdiv" / 2,
        URem = "urem" / 2,
        SRem = "srem" / 2,
        And = "and" / 2,
        Or = "or" / 2,
        Xor = "xor" / 2,
        /// The three shifts take a scalar's count modulo 64 for `i64`, and otherwise modulo 32.
        /// A vector's count is its whole second argument, as one number below the lanes' width.
        Shl = "shl" / 2,
        Srl = "srl" / 2,
        Sra = "sra" / 2,
        /// Rotations take the count modulo the width.
        Rotl = "rotl" / 2,
        Rotr = "rotr" / 2,
        SMin = "smin" / 2,
        SMax = "smax" / 2,
        UMin = "umin" / 2,
        UMax = "umax" / 2,
        UAddSat = "uaddsat" / 2,
        SAddSat = "saddsat" / 2,
        USubSat = "usubsat" / 2,
        SSubSat = "ssubsat" / 2,
        /// The most negative number gives itself.
        Abs = "abs" / 1,
        Ctpop = "ctpop" / 1,
        /// Both counts give the width for zero.
        Ctlz = "ctlz" / 1,
        Cttz = "cttz" / 1,
        Bswap = "bswap" / 1,
        /// From a narrower integer.
        Zext = "zext" / 1,
        /// From a narrower integer.
        Sext = "sext" / 1,
        /// From a wider integer.
        Trunc = "trunc" / 1,
        /// The same bits, from another type of the same width.
        Bitcast = "bitconvert" / 1,
        /// `(condition, if nonzero, if zero)`. The condition is a scalar integer of any width.
        Select = "select" / 3,

        FAdd = "fadd" / 2,
        FSub = "fsub" / 2,
        FMul = "fmul" / 2,
        FDiv = "fdiv" / 2,
        FNeg = "fneg" / 1,
        FAbs = "fabs" / 1,
        FSqrt = "fsqrt" / 1,
        /// `f32` to `f64`.
        FpExtend = "fpextend" / 1,
        /// `f64` to `f32`.
        FpRound = "fpround" / 1,
        /// These four convert between a float and an integer of any width, rounding as C does.
        SIntToFp = "sint_to_fp" / 1,
        UIntToFp = "uint_to_fp" / 1,
        FpToSInt = "fp_to_sint" / 1,
        FpToUInt = "fp_to_uint" / 1,

        /// `long double` lives in memory, as 10 bytes. The four arithmetic operations take the
        /// addresses `(result, left, right)`, which may be equal.
        F80Add = "f80_add" / 3,
        F80Sub = "f80_sub" / 3,
        F80Mul = "f80_mul" / 3,
        F80Div = "f80_div" / 3,
        /// `(result's address, value)`, from an `f32`, an `f64` or a signed `i64`.
        F80From = "f80_from" / 2,
        /// `(address)`, to an `f32`, an `f64` or, rounding towards zero, a signed `i64`.
        F80To = "f80_to" / 1,
        /// `(left's address, right's address)`: the `i8` 1 if left > right, and 0 if not or unordered.
        F80Greater = "f80_setogt" / 2,
        /// Likewise for left >= right. Every other comparison follows from these two.
        F80GreaterEqual = "f80_setoge" / 2,

        /// `(address)`. No access needs alignment.
        Load = "load" / 1,
        /// `(value, address)`.
        Store = "store" / 2,
        /// Never removed, merged or reordered with another access, so also an atomic load.
        VolatileLoad = "volatile_load" / 1,
        /// Likewise, so also an atomic store with release order.
        VolatileStore = "volatile_store" / 2,
        /// `(address, value)`. The atomics are sequentially consistent and give the old value.
        AtomicSwap = "atomic_swap" / 2,
        /// `(address, value)`.
        AtomicAdd = "atomic_load_add" / 2,
        /// `(address, expected, new)`.
        AtomicCas = "atomic_cmp_swap" / 3,
        /// Orders memory accesses in the processor.
        Fence = "atomic_fence" / 0,
        /// Orders memory accesses in the compiler alone.
        Barrier = "barrier" / 0,
        /// `(to, from, i64 length)`. The ranges are the same or do not overlap.
        MemCopy = "memcpy" / 3,
        /// `(to, from, i64 length)`.
        MemMove = "memmove" / 3,
        /// `(to, i8 byte, i64 length)`.
        MemSet = "memset" / 3,

        /// `(call)`: the second result of the call that stands right before it.
        SecondResult = "second_result" / 1,
        /// `(i64 size)`: stack memory, aligned to 16, that lasts until a restore or the return.
        Alloca = "alloca" / 1,
        StackSave = "stack_save" / 0,
        /// `(what stack_save gave)`.
        StackRestore = "stack_restore" / 1,
        /// `(address of a va_list)`, in a variadic function.
        VaStart = "va_start" / 1,
        /// The frame pointer, which points at the caller's one, with the return address above it.
        FrameAddress = "frame_address" / 0,
        /// Stops the program with an illegal instruction.
        Trap = "trap" / 0,
    }
}

/// How an operation is ordered against others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Depends on its arguments alone.
    Pure,
    /// Pure, and removable when unused, but it must not run where the program would not run it.
    MayTrap,
    /// Reads memory. Removable when unused.
    Reads,
    /// Stays where it is, and may change memory.
    Writes,
}

impl Op {
    /// Whether this is a constant or an address, which stands in no block.
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const(_) | Op::Global(..) | Op::Slot(..))
    }

    /// For an operation on `long double`s, the arguments that are addresses of those it reads.
    pub fn f80_operands(self) -> Option<std::ops::Range<usize>> {
        match self {
            Op::F80Add | Op::F80Sub | Op::F80Mul | Op::F80Div => Some(1..3),
            Op::F80Greater | Op::F80GreaterEqual => Some(0..2),
            Op::F80To => Some(0..1),
            Op::F80From => Some(0..0),
            _ => None,
        }
    }

    /// Whether this stores a `long double` at its first argument.
    pub fn writes_f80(self) -> bool {
        self.f80_operands().is_some_and(|read| !read.contains(&0))
    }

    /// Whether the two arguments can change places.
    pub fn is_commutative(self) -> bool {
        use Op::*;
        match self {
            Add | Mul | MulHiU | MulHiS | And | Or | Xor | SMin | SMax | UMin | UMax | UAddSat
            | SAddSat | FAdd | FMul => true,
            Compare(cond) => cond.swapped() == cond,
            _ => false,
        }
    }
}

macro_rules! conditions {
    ($($variant:ident = $name:literal, not $inverse:ident, swapped $swapped:ident;)*) => {
        /// A comparison. `U…` is unsigned. `F…` is for floats and false on a NaN; `FU…` is true on one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[allow(missing_docs)]
        pub enum Cond { $($variant,)* }

        impl Cond {
            fn from_name(name: &str) -> Option<Cond> {
                match name { $($name => Some(Cond::$variant),)* _ => None }
            }

            fn name(self) -> &'static str {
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
}
