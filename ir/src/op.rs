//! The table of operations. One row gives an operation's name, typing, effects and laws; the
//! verifier, the text form, the optimiser and the reader of `.td` patterns all take them from here.
//! The name is also that of the `SDNode` that stands for the operation in `Nodes.td`.

use std::hash::{Hash, Hasher};

use super::typing::{self, Typing};
use super::{Cond, Effects, InlineAsm, IntrinsicId, Sig, Slot, Symbol, Table, Type};

/// The two arguments can change places.
const COMMUTATIVE: u8 = 1;
/// `(a ∘ b) ∘ c` is `a ∘ (b ∘ c)`.
const ASSOCIATIVE: u8 = 1 << 1;
/// On vectors, each lane of the result follows from the same lane of the arguments.
const LANEWISE: u8 = 1 << 2;

macro_rules! operations {
    (
        with_payload {$(
            $(#[$payload_doc:meta])*
            $carrier:ident($($field:ident: $payload:ty),*) = $carrier_name:literal:
                $carrier_typing:ident, $($carrier_effect:ident)|+;
        )*}
        plain {$(
            $(#[$doc:meta])*
            $variant:ident = $name:literal: $typing:ident, $($effect:ident)|+ $(, $($law:ident)|+)?;
        )*}
    ) => {
        /// What a [`Node`](super::Node) computes. Unless its description says otherwise, an
        /// operation's arguments have the type of its result.
        #[derive(Clone, Copy, Debug, Eq)]
        #[allow(missing_docs)]
        pub enum Op {
            $($(#[$payload_doc])* $carrier($($payload),*),)*
            /// A block parameter. Those of the entry block are the function's.
            Param,
            /// An operation that the target defines, with the effects that its record declares.
            Intrinsic(IntrinsicId, Effects),
            /// Inline assembly, whose arguments are its inputs and whose results are its outputs.
            Asm(&'static InlineAsm),
            /// An `i8` that is 1 or 0. Vectors give integer lanes that are all ones or all zeros.
            Compare(Cond),
            $($(#[$doc])* $variant,)*
        }

        /// An operation without its payload. It indexes tables, which are quicker than jumps.
        #[derive(Clone, Copy, PartialEq, PartialOrd)]
        enum Row {
            $($carrier,)* Param, Intrinsic, Asm, Compare, $($variant,)*
        }

        impl Op {
            #[inline(always)]
            fn row(self) -> Row {
                match self {
                    $(Op::$carrier(..) => Row::$carrier,)*
                    Op::Param => Row::Param,
                    Op::Intrinsic(..) => Row::Intrinsic,
                    Op::Asm(_) => Row::Asm,
                    Op::Compare(_) => Row::Compare,
                    $(Op::$variant => Row::$variant,)*
                }
            }

            fn has_payload_of(&self, other: &Op) -> bool {
                match *self {
                    $(Op::$carrier($($field),*) => {
                        let own = ($($field,)*);
                        matches!(*other, Op::$carrier($($field),*) if own == ($($field,)*))
                    })*
                    Op::Intrinsic(id, effects) => matches!(*other, Op::Intrinsic(a, b) if (a, b) == (id, effects)),
                    Op::Asm(asm) => matches!(*other, Op::Asm(it) if it == asm),
                    Op::Compare(cond) => matches!(*other, Op::Compare(it) if it == cond),
                    _ => true,
                }
            }

            fn hash_payload(&self, state: &mut impl Hasher) {
                match self {
                    $(Op::$carrier($($field),*) => ($($field,)*).hash(state),)*
                    Op::Intrinsic(id, _) => id.hash(state),
                    Op::Asm(asm) => asm.hash(state),
                    Op::Compare(cond) => cond.hash(state),
                    _ => {}
                }
            }

            /// Every operation that its name fully describes.
            pub fn named() -> impl Iterator<Item = Op> {
                [$(Op::$variant),*].into_iter().chain(Cond::ALL.iter().copied().map(Op::Compare))
            }

            /// The one of [`Op::named`] that has this name.
            pub fn from_name(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$variant),)*
                    _ => Cond::from_name(name).map(Op::Compare),
                }
            }

            /// The name in `.tir` and `.td` files.
            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$carrier(..) => $carrier_name,)*
                    $(Op::$variant => $name,)*
                    Op::Param => "param",
                    Op::Intrinsic(..) => "intrinsic",
                    Op::Asm(_) => "asm",
                    Op::Compare(cond) => cond.name(),
                }
            }

            /// The types that it takes and gives.
            pub fn typing(self) -> &'static Typing {
                match self {
                    $(Op::$carrier(..) => &typing::$carrier_typing,)*
                    $(Op::$variant => &typing::$typing,)*
                    Op::Param => &typing::LEAF,
                    Op::Intrinsic(..) | Op::Asm(_) => &typing::BY_SIGNATURE,
                    Op::Compare(cond) if cond.is_float() => &typing::FLOAT_COMPARE,
                    Op::Compare(_) => &typing::INT_COMPARE,
                }
            }

            /// What it does besides giving its results.
            #[inline(always)]
            pub fn effects(self) -> Effects {
                const BY_ROW: &[Effects] = &[
                    $(Effects($(Effects::$carrier_effect.0)|+),)*
                    Effects::PURE, Effects::PURE, Effects::PURE, Effects::PURE,
                    $(Effects($(Effects::$effect.0)|+),)*
                ];
                match self {
                    Op::Intrinsic(_, effects) => effects,
                    Op::Asm(asm) => asm.effects(),
                    _ => BY_ROW[self.row() as usize],
                }
            }

            #[inline]
            fn laws(self) -> u8 {
                const PLAIN: &[u8] = &[$(0 $($(| $law)+)?),*];
                match self {
                    Op::Compare(cond) if cond.swapped() == cond => LANEWISE | COMMUTATIVE,
                    Op::Compare(_) => LANEWISE,
                    _ if self.row() < Row::Compare => 0,
                    _ => PLAIN[self.row() as usize - Row::Compare as usize - 1],
                }
            }
        }
    };
}

operations! {
    with_payload {
        /// The bits of an integer or a float, sign-extended from the type's width.
        Const(bits: i64) = "const": LEAF, PURE;
        /// The bits of a vector, zero-extended. [`Op::constant`] makes one.
        Vector(bits: &'static u128) = "const": LEAF, PURE;
        /// The address of a symbol that is not thread-local, plus an offset.
        Global(symbol: Symbol, offset: i32) = "global": ADDRESS, PURE;
        /// The address of a stack slot, plus an offset.
        Slot(slot: Slot, offset: i32) = "slot": ADDRESS, PURE;
        /// The address of this thread's copy of a variable.
        ThreadLocal(symbol: Symbol) = "thread_local": ADDRESS, PURE;
        /// `(callee, arguments…)`.
        Call(sig: Sig) = "call": BY_SIGNATURE, CALL;
        /// `(node)`: a further result of a node, whose own value is result 0. It stands right after
        /// that node, or after its earlier results.
        Result(index: u8) = "result": FURTHER_RESULT, PURE;
        /// `(index)`: a table's entry. The index is unsigned, and taken modulo the length.
        Lookup(table: Table) = "lookup": LOOKUP, PURE;
        /// Where a table lies in memory. Only legalisation makes it.
        TableAddress(table: Table) = "table_address": ADDRESS, PURE;
    }
    plain {
        Add = "add": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        Sub = "sub": INT_BINARY, PURE, LANEWISE;
        Mul = "mul": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        /// The high half of the unsigned product.
        MulHiU = "mulhu": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        /// The high half of the signed product.
        MulHiS = "mulhs": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        /// The low half of the product without carries.
        Clmul = "clmul": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        /// A division traps on a zero divisor, and may trap on overflow.
        UDiv = "udiv": INT_BINARY, MAY_TRAP, LANEWISE;
        SDiv = "sdiv": INT_BINARY, MAY_TRAP, LANEWISE;
        URem = "urem": INT_BINARY, MAY_TRAP, LANEWISE;
        SRem = "srem": INT_BINARY, MAY_TRAP, LANEWISE;
        /// These four have two results: see [`Op::PAIRS`].
        UDivRem = "udivrem": INT_PAIR, MAY_TRAP;
        SDivRem = "sdivrem": INT_PAIR, MAY_TRAP;
        UMulLoHi = "umul_lohi": INT_PAIR, PURE, COMMUTATIVE;
        SMulLoHi = "smul_lohi": INT_PAIR, PURE, COMMUTATIVE;
        And = "and": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        Or = "or": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        Xor = "xor": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        /// The three shifts take a scalar's count modulo 64 for `i64`, and otherwise modulo 32.
        /// A vector's count is one for each lane or a scalar for all, modulo the lanes' width.
        Shl = "shl": SHIFT, PURE, LANEWISE;
        Srl = "srl": SHIFT, PURE, LANEWISE;
        Sra = "sra": SHIFT, PURE, LANEWISE;
        /// Rotations take the count modulo the width.
        Rotl = "rotl": SHIFT, PURE, LANEWISE;
        Rotr = "rotr": SHIFT, PURE, LANEWISE;
        /// `(high, low, count)`: the high half of the pair, shifted left modulo the width.
        Fshl = "fshl": FUNNEL_SHIFT, PURE, LANEWISE;
        /// `(high, low, count)`: the low half of the pair, shifted right modulo the width.
        Fshr = "fshr": FUNNEL_SHIFT, PURE, LANEWISE;
        SMin = "smin": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        SMax = "smax": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        UMin = "umin": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        UMax = "umax": INT_BINARY, PURE, LANEWISE | COMMUTATIVE | ASSOCIATIVE;
        UAddSat = "uaddsat": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        SAddSat = "saddsat": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        USubSat = "usubsat": INT_BINARY, PURE, LANEWISE;
        SSubSat = "ssubsat": INT_BINARY, PURE, LANEWISE;
        /// The larger minus the smaller, as unsigned numbers.
        AbdU = "abdu": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        /// The larger minus the smaller, as signed numbers.
        AbdS = "abds": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        /// The unsigned mean, rounded up.
        AvgCeilU = "avgceilu": INT_BINARY, PURE, LANEWISE | COMMUTATIVE;
        /// `(value, n)`: extends the sign of the low `n` bits. A multiple of the width keeps all.
        SextInReg = "sext_inreg": INT_BINARY, PURE, LANEWISE;
        /// The most negative number gives itself.
        Abs = "abs": INT_UNARY, PURE, LANEWISE;
        Ctpop = "ctpop": INT_UNARY, PURE, LANEWISE;
        /// Both counts give the width for zero.
        Ctlz = "ctlz": INT_UNARY, PURE, LANEWISE;
        Cttz = "cttz": INT_UNARY, PURE, LANEWISE;
        Bswap = "bswap": INT_UNARY, PURE, LANEWISE;
        BitReverse = "bitreverse": INT_UNARY, PURE, LANEWISE;
        /// From a narrower integer.
        Zext = "zext": INT_EXTEND, PURE, LANEWISE;
        /// From a narrower integer.
        Sext = "sext": INT_EXTEND, PURE, LANEWISE;
        /// From a wider integer.
        Trunc = "trunc": INT_NARROW, PURE, LANEWISE;
        /// The same bits, from another type of the same width.
        Bitcast = "bitconvert": BITCAST, PURE;
        /// `(condition, if nonzero, if zero)`. The condition is a scalar integer of any width.
        Select = "select": SELECT, PURE, LANEWISE;

        /// Of two NaNs the first is the result, so commuting these two can change a NaN's bits.
        FAdd = "fadd": FLOAT_BINARY, RAISES, LANEWISE | COMMUTATIVE;
        FMul = "fmul": FLOAT_BINARY, RAISES, LANEWISE | COMMUTATIVE;
        /// The same two, where those bits matter.
        StrictFAdd = "strict_fadd": FLOAT_BINARY, RAISES, LANEWISE;
        StrictFMul = "strict_fmul": FLOAT_BINARY, RAISES, LANEWISE;
        FSub = "fsub": FLOAT_BINARY, RAISES, LANEWISE;
        FDiv = "fdiv": FLOAT_BINARY, RAISES, LANEWISE;
        /// `a × b + c`, rounded once, to nearest.
        Fma = "fma": FLOAT_TERNARY, RAISES, LANEWISE;
        FNeg = "fneg": FLOAT_UNARY, PURE, LANEWISE;
        FAbs = "fabs": FLOAT_UNARY, PURE, LANEWISE;
        FSqrt = "fsqrt": FLOAT_UNARY, RAISES, LANEWISE;
        /// `f32` to `f64`.
        FpExtend = "fpextend": FLOAT_EXTEND, RAISES, LANEWISE;
        /// `f64` to `f32`.
        FpRound = "fpround": FLOAT_NARROW, RAISES, LANEWISE;
        /// These four convert between a float and an integer of any width, rounding as C does.
        SIntToFp = "sint_to_fp": INT_TO_FLOAT, RAISES, LANEWISE;
        UIntToFp = "uint_to_fp": INT_TO_FLOAT, RAISES, LANEWISE;
        FpToSInt = "fp_to_sint": FLOAT_TO_INT, RAISES, LANEWISE;
        FpToUInt = "fp_to_uint": FLOAT_TO_INT, RAISES, LANEWISE;

        /// `(mask, if nonzero, if zero)`, lane by lane. The mask is as a comparison gives it.
        VSelect = "vselect": VECTOR_SELECT, PURE, LANEWISE;
        /// `(vector, index)`. An index is any integer, modulo the number of lanes.
        ExtractElt = "extractelt": EXTRACT, PURE;
        /// `(vector, lane, index)`.
        InsertElt = "insertelt": INSERT, PURE;
        /// `(lane)`, in every lane.
        Splat = "splat_vector": SPLAT, PURE;
        /// `(lane 0, lane 1, …)`.
        BuildVector = "build_vector": BUILD, PURE;
        /// `(a, b, indexes)`. The indexes are a vector of bytes, one for each lane of the result.
        /// They count through `a` and then `b`, modulo the number of lanes in both.
        Shuffle = "vector_shuffle": SHUFFLE, PURE;
        /// A reduction combines the lower half of a vector with the upper, until one lane is left.
        ReduceAdd = "vecreduce_add": INT_REDUCE, PURE;
        ReduceMul = "vecreduce_mul": INT_REDUCE, PURE;
        ReduceAnd = "vecreduce_and": INT_REDUCE, PURE;
        ReduceOr = "vecreduce_or": INT_REDUCE, PURE;
        ReduceXor = "vecreduce_xor": INT_REDUCE, PURE;
        ReduceSMin = "vecreduce_smin": INT_REDUCE, PURE;
        ReduceSMax = "vecreduce_smax": INT_REDUCE, PURE;
        ReduceUMin = "vecreduce_umin": INT_REDUCE, PURE;
        ReduceUMax = "vecreduce_umax": INT_REDUCE, PURE;
        ReduceFAdd = "vecreduce_fadd": FLOAT_REDUCE, RAISES;
        ReduceFMul = "vecreduce_fmul": FLOAT_REDUCE, RAISES;
        /// Two `v8i16` to the `v4i32` of the sums of neighbouring signed products.
        MulAddPairs = "mul_add_pairs": WORDS_TO_DWORDS, PURE, COMMUTATIVE;
        /// Two `v16i8` to the `v2i64` of the sums of each half's unsigned differences.
        SumAbsDiff = "sum_abs_diff": BYTES_TO_QWORDS, PURE, COMMUTATIVE;
        /// A vector to the `i32` that has each lane's top bit, lane 0 lowest.
        SignMask = "sign_mask": SIGN_MASK, PURE;
        /// To a vector with more lanes, where the new ones hold anything.
        Widen = "widen_vector": MORE_LANES, PURE;
        /// To a vector with fewer lanes: the lowest.
        Narrow = "narrow_vector": FEWER_LANES, PURE;

        /// `long double` lives in memory, as 10 bytes. The four arithmetic operations take the
        /// addresses `(result, left, right)`, which may be equal.
        F80Add = "f80_add": THREE_WORDS, READS | WRITES | RAISES;
        F80Sub = "f80_sub": THREE_WORDS, READS | WRITES | RAISES;
        F80Mul = "f80_mul": THREE_WORDS, READS | WRITES | RAISES;
        F80Div = "f80_div": THREE_WORDS, READS | WRITES | RAISES;
        /// These three take the addresses `(result, operand)`. Only legalisation makes them.
        F80Copy = "f80_copy": TWO_WORDS, READS | WRITES;
        F80Neg = "f80_neg": TWO_WORDS, READS | WRITES;
        F80Abs = "f80_abs": TWO_WORDS, READS | WRITES;
        /// Marks an x87 register as empty. Only legalisation makes it.
        F80Free = "f80_free": ONE_WORD, WRITES;
        /// `(result's address, value)`, from an `f32`, an `f64` or a signed `i64`.
        F80From = "f80_from": F80_FROM, WRITES | RAISES;
        /// `(address)`, to an `f32`, an `f64` or, rounding towards zero, a signed `i64`.
        F80To = "f80_to": F80_TO, READS | RAISES;
        /// `(left's address, right's address)`: the `i8` 1 if left > right, and 0 if not or unordered.
        F80Greater = "f80_setogt": F80_COMPARE, READS;
        /// Likewise for left >= right. Every other comparison follows from these two.
        F80GreaterEqual = "f80_setoge": F80_COMPARE, READS;

        /// `(address)`. No access needs alignment.
        Load = "load": LOAD, READS;
        /// `(value, address)`.
        Store = "store": STORE, WRITES;
        /// `(condition, address)`: zero, and no access, if the condition is zero.
        CondLoad = "cond_load": CONDITIONAL_LOAD, READS;
        /// `(condition, value, address)`. If the condition is zero, the address is not touched.
        CondStore = "cond_store": CONDITIONAL_STORE, WRITES;
        /// No other access moves across it, so it is also an atomic load.
        VolatileLoad = "volatile_load": LOAD, READS | WRITES | VOLATILE;
        /// Likewise, so also an atomic store with release order.
        VolatileStore = "volatile_store": STORE, READS | WRITES | VOLATILE;
        /// `(address, value)`. The atomics are sequentially consistent and give the old value.
        AtomicSwap = "atomic_swap": ATOMIC, READS | WRITES | VOLATILE;
        /// `(address, value)`.
        AtomicAdd = "atomic_load_add": ATOMIC, READS | WRITES | VOLATILE;
        /// `(address, expected, new)`.
        AtomicCas = "atomic_cmp_swap": COMPARE_AND_SWAP, READS | WRITES | VOLATILE;
        /// Orders memory accesses in the processor.
        Fence = "atomic_fence": NOTHING, READS | WRITES | VOLATILE;
        /// Orders all effects, in the compiler alone.
        Barrier = "barrier": NOTHING, CALL;
        /// `(to, from, i64 length)`. The ranges are the same or do not overlap.
        MemCopy = "memcpy": THREE_WORDS, READS | WRITES;
        /// `(to, from, i64 length)`.
        MemMove = "memmove": THREE_WORDS, READS | WRITES;
        /// `(to, i8 byte, i64 length)`.
        MemSet = "memset": FILL, WRITES;
        /// The same three, on volatile memory.
        VolatileMemCopy = "volatile_memcpy": THREE_WORDS, READS | WRITES | VOLATILE;
        VolatileMemMove = "volatile_memmove": THREE_WORDS, READS | WRITES | VOLATILE;
        VolatileMemSet = "volatile_memset": FILL, READS | WRITES | VOLATILE;

        /// `(i64 size)`: stack memory, aligned to 16, that lasts until a restore or the return.
        Alloca = "alloca": WORD_TO_WORD, WRITES | VOLATILE;
        StackSave = "stack_save": ADDRESS, WRITES | VOLATILE;
        /// `(what stack_save gave)`.
        StackRestore = "stack_restore": ONE_WORD, WRITES | VOLATILE;
        /// `(address of a va_list)`, in a variadic function.
        VaStart = "va_start": ONE_WORD, WRITES;
        /// The frame pointer, which points at the caller's one, with the return address above it.
        FrameAddress = "frame_address": ADDRESS, PURE;
        /// `(value)`: the `i32` 1 if the optimiser finds that it is a constant, and otherwise 0.
        IsConstant = "is_constant": ANY_TO_DWORD, PURE;
        /// `(address, i32 kind)`: the bytes from there to the end of its object, as far as the
        /// optimiser finds. The kind is a constant: 2 asks for a lower bound in place of an upper
        /// one, and 4 allows an answer that is computed at run time.
        ObjectSize = "object_size": OBJECT_SIZE, PURE;
        /// Stops the program with an illegal instruction.
        Trap = "trap": NOTHING, CALL;
    }
}

impl PartialEq for Op {
    /// Most comparisons are with an operation that has no payload, and become one instruction.
    #[inline(always)]
    fn eq(&self, other: &Op) -> bool {
        self.row() == other.row() && (!self.row().has_payload() || self.has_payload_of(other))
    }
}

impl Hash for Op {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u8(self.row() as u8);
        if self.row().has_payload() {
            self.hash_payload(state);
        }
    }
}

impl Row {
    #[inline(always)]
    fn has_payload(self) -> bool {
        self <= Row::Compare && self != Row::Param
    }
}

/// Each reduction, after the operation that it repeats.
const REDUCTIONS: [(Op, Op); 13] = [
    (Op::Add, Op::ReduceAdd),
    (Op::Mul, Op::ReduceMul),
    (Op::And, Op::ReduceAnd),
    (Op::Or, Op::ReduceOr),
    (Op::Xor, Op::ReduceXor),
    (Op::SMin, Op::ReduceSMin),
    (Op::SMax, Op::ReduceSMax),
    (Op::UMin, Op::ReduceUMin),
    (Op::UMax, Op::ReduceUMax),
    (Op::StrictFAdd, Op::ReduceFAdd),
    (Op::StrictFMul, Op::ReduceFMul),
    (Op::FAdd, Op::ReduceFAdd),
    (Op::FMul, Op::ReduceFMul),
];

impl Op {
    /// Each operation with two results, and those that give them one by one.
    pub const PAIRS: [(Op, [Op; 2]); 4] = [
        (Op::UDivRem, [Op::UDiv, Op::URem]),
        (Op::SDivRem, [Op::SDiv, Op::SRem]),
        (Op::UMulLoHi, [Op::Mul, Op::MulHiU]),
        (Op::SMulLoHi, [Op::Mul, Op::MulHiS]),
    ];

    /// For one of [`Op::PAIRS`], the operation of each result.
    pub fn parts(self) -> Option<[Op; 2]> {
        Op::PAIRS.iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    /// The number of arguments, unless a signature or the result's type gives it.
    pub fn arity(self) -> Option<usize> {
        self.typing().arity
    }

    /// Whether this is a constant or an address, which stands in no block.
    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const(_) | Op::Vector(_) | Op::Global(..) | Op::Slot(..))
    }

    /// Whether the two arguments can change places.
    #[inline]
    pub fn is_commutative(self) -> bool {
        self.laws() & COMMUTATIVE != 0
    }

    /// Whether `(a ∘ b) ∘ c` is `a ∘ (b ∘ c)`.
    pub fn is_associative(self) -> bool {
        self.laws() & ASSOCIATIVE != 0
    }

    /// Whether each lane of the result follows from the same lane of the arguments, where a scalar
    /// argument serves every lane.
    pub fn is_lanewise(self) -> bool {
        self.laws() & LANEWISE != 0
    }

    /// What makes a `to` of the bits of a `from`, if the types differ.
    pub fn conversion(from: Type, to: Type, is_signed: bool) -> Option<Op> {
        (from != to).then(|| match from.bits().cmp(&to.bits()) {
            std::cmp::Ordering::Equal => Op::Bitcast,
            std::cmp::Ordering::Greater => Op::Trunc,
            std::cmp::Ordering::Less if is_signed => Op::Sext,
            std::cmp::Ordering::Less => Op::Zext,
        })
    }

    /// For an associative operation, the lane of `ty` that leaves the other argument as it is.
    pub fn identity(self, ty: Type) -> Option<i64> {
        let largest = (ty.lane().unsigned(-1) >> 1) as i64;
        Some(match self {
            Op::Add | Op::Or | Op::Xor | Op::UMax => 0,
            Op::Mul | Op::Clmul => 1,
            Op::And | Op::UMin => -1,
            Op::SMin => largest,
            Op::SMax => !largest,
            _ => return None,
        })
    }

    /// The reduction that combines a vector's lanes with this operation.
    pub fn reduction(self) -> Option<Op> {
        REDUCTIONS.iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    /// For a reduction, the operation that combines the lanes.
    pub fn reduced_by(self) -> Option<Op> {
        REDUCTIONS.iter().find(|pair| pair.1 == self).map(|pair| pair.0)
    }

    /// For an operation on `long double`s, the arguments that are addresses of those it reads.
    #[inline]
    pub fn f80_operands(self) -> Option<std::ops::Range<usize>> {
        match self {
            Op::F80Add | Op::F80Sub | Op::F80Mul | Op::F80Div => Some(1..3),
            Op::F80Greater | Op::F80GreaterEqual => Some(0..2),
            Op::F80Copy | Op::F80Neg | Op::F80Abs => Some(1..2),
            Op::F80To => Some(0..1),
            Op::F80From => Some(0..0),
            _ => None,
        }
    }

    /// Whether this stores a `long double` at its first argument.
    #[inline]
    pub fn writes_f80(self) -> bool {
        self.f80_operands().is_some_and(|read| !read.contains(&0))
    }
}
