//! The kinds of compound value, with the spelling of those that are bang operators.

macro_rules! ops {
    ($($(#[$doc:meta])* $plain:ident,)* ; $($(#[$bang_doc:meta])* $bang:ident = $name:literal,)*) => {
        /// What a node is. The comments give operands that are not simply the ones written.
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        #[allow(clippy::enum_variant_names, reason = "the names are those of TableGen")]
        pub enum Op { $($(#[$doc])* $plain,)* $($(#[$bang_doc])* $bang,)* }

        impl Op {
            pub const BANG_NAMES: &[&str] = &[$($name),*];

            /// The bang operator written `!name`.
            pub fn from_name(name: &str) -> Option<Op> {
                match name {
                    $($name => Some(Op::$bang),)*
                    "getop" => Some(Op::GetDagOp),
                    "setop" => Some(Op::SetDagOp),
                    _ => None,
                }
            }

            /// A bang operator's name, without the `!`.
            pub fn name(self) -> &'static str {
                match self {
                    $(Op::$bang => $name,)*
                    _ => "",
                }
            }
        }
    };
}

ops! {
    /// An integer too large for a `Val`, as three small ones, lowest first.
    BigInt,
    /// The bits, lowest first.
    Bits,
    List,
    /// Pairs of a value and its name or `?`. The first pair is the operator.
    Dag,
    /// The name and the group of a field, template argument or iterator.
    Variable,
    /// The number of an anonymous record, which may still change.
    AnonymousName,
    /// `value{index}`
    BitOf,
    /// `value.name`
    FieldOf,
    /// `list[index]`
    Element,
    /// `list[indices]`
    Slice,
    /// `first...last` in a slice.
    Span,
    /// `Class<…>`: its place, the class, then pairs of a position or a name and a value.
    Instance,
    ;
    Add = "add",
    And = "and",
    Cast = "cast",
    Con = "con",
    /// Pairs of a test and a value.
    Cond = "cond",
    MakeDag = "dag",
    Div = "div",
    Empty = "empty",
    Eq = "eq",
    /// The name, then the type.
    Exists = "exists",
    Filter = "filter",
    Find = "find",
    Foldl = "foldl",
    Foreach = "foreach",
    Ge = "ge",
    GetDagArg = "getdagarg",
    GetDagName = "getdagname",
    GetDagOp = "getdagop",
    GetDagOpName = "getdagopname",
    Gt = "gt",
    Head = "head",
    If = "if",
    Initialized = "initialized",
    /// The pattern, then the type.
    Instances = "instances",
    Interleave = "interleave",
    /// The value, then the type.
    IsA = "isa",
    Le = "le",
    ListConcat = "listconcat",
    ListFlatten = "listflatten",
    ListRemove = "listremove",
    ListSplat = "listsplat",
    LogTwo = "logtwo",
    Lt = "lt",
    Match = "match",
    Mul = "mul",
    Ne = "ne",
    Not = "not",
    Or = "or",
    Range = "range",
    Repr = "repr",
    SetDagArg = "setdagarg",
    SetDagName = "setdagname",
    SetDagOp = "setdagop",
    SetDagOpName = "setdagopname",
    Shl = "shl",
    Size = "size",
    Sra = "sra",
    Srl = "srl",
    StrConcat = "strconcat",
    Sub = "sub",
    Subst = "subst",
    Substr = "substr",
    Tail = "tail",
    ToLower = "tolower",
    ToUpper = "toupper",
    Xor = "xor",
}
