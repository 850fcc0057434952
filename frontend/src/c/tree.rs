//! A function's body between parsing and lowering: typed expressions, in which every conversion
//! is explicit, under a flat list of statements, in which all control flow is jumps.

use std::ops::{Index, IndexMut};

use cranelift_entity::{EntityList, ListPool, PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use tdcc_ir::{IntrinsicId, Line, Op, debug::Scope};

use super::{
    debug::Declared,
    float::Real,
    globals::GlobalId,
    lex::Pos,
    types::{Bits, Ty},
};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

ids! {
    /// An [`Expr`].
    ExprId "expr",
    /// A [`Local`].
    LocalId "local",
    /// A value that is computed once and used several times.
    Temp "temp",
    /// A place among the statements.
    Label "label",
    /// A [`Guard`]. An inner one has a greater number.
    GuardId "guard",
    /// The statements of a statement expression.
    SequenceId "sequence",
    /// An [`Initializer`].
    InitializerId "initializer",
}

/// An integer of up to 128 bits, extended as its type says. It is less aligned than an `i128`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer([u64; 2]);

impl Integer {
    pub fn new(value: i128) -> Integer {
        Integer([value as u64, (value >> 64) as u64])
    }

    pub fn get(self) -> i128 {
        i128::from(self.0[1]) << 64 | i128::from(self.0[0])
    }
}

/// What an address is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Local(LocalId),
    Global(GlobalId),
    /// Where this pointer points.
    Pointer(ExprId),
    /// Where this value of a record lies, as in `f().member`.
    Value(ExprId),
}

/// An expression, with its type and its place in the text.
#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub form: Form,
    pub ty: Ty,
    pub at: Pos,
}

/// What an expression computes. Only the first two designate objects; the rest are values.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// The object at an offset from a base.
    Object(Base, i64),
    /// Some bits of an object.
    BitField(ExprId, Bits),
    /// The address of such an object, so that `&`, `*`, `.` and constant indices only retag.
    Address(Base, i64),
    /// An integer or a pointer.
    Int(Integer),
    Float(Real),
    /// A complex number from its two parts, or a vector from its lanes.
    Compose(EntityList<ExprId>),
    /// Does nothing.
    Void,
    Load(ExprId),
    /// To this expression's type.
    Convert(ExprId),
    Unary(Op, ExprId),
    /// The operands have the same shape.
    Binary(Op, ExprId, ExprId),
    Not(ExprId),
    /// `&&` or `||`: the right operand counts only if the left one's truth is `proceeds_if`.
    Logical {
        proceeds_if: bool,
        left: ExprId,
        right: ExprId,
    },
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    /// An integer that is probably nonzero, or probably zero.
    Expect(ExprId, bool),
    /// `(target, value)`.
    Assign(ExprId, ExprId),
    /// Reads `target` into `old`, and stores `new`, which has no effects.
    Update {
        target: ExprId,
        old: Temp,
        new: ExprId,
        gives_old: bool,
    },
    /// Computes a value for later use, and gives none.
    Bind(Temp, ExprId),
    Temp(Temp),
    Call {
        callee: ExprId,
        args: EntityList<ExprId>,
        line: Line,
    },
    Builtin(Builtin, EntityList<ExprId>),
    Initialize(InitializerId),
    Statements(SequenceId),
}

/// An operation that has no operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// An IR operation on scalars.
    Op(Op),
    /// An intrinsic, which remembers its line for profiles.
    Intrinsic(IntrinsicId, u32),
    /// Whether an addition, subtraction or multiplication overflows.
    Overflows(Op),
    /// Whether a float is in one of [these classes](crate::lower::float::class).
    IsInClass(u32),
    SignBit,
    CopySign,
    /// An IR operation on each lane of vectors of any size. A scalar argument serves every lane.
    Lanewise(Op),
    /// The same bits as another type.
    Reinterpret,
    /// `(first, second, mask)`.
    Shuffle,
    /// The unnamed arguments of the [instance](super::instance), to be passed on.
    Pack,
    /// How many they are.
    PackLength,
    /// At most how many bytes of a member this parameter of the instance points at.
    MemberBound(u32),
    /// Makes the function keep all its caller's registers in its frame, for a garbage collector.
    SaveRegisters,
    ThreadPointer,
    /// The processor's count of cycles.
    TimeStamp,
    VaArg,
    VaCopy,
    Unreachable,
}

/// A variable on the stack.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    pub ty: Ty,
    /// What an attribute asks for, or 0.
    pub align: u32,
    pub is_register: bool,
    pub at: Pos,
}

/// How a local variable gets its first value.
#[derive(Debug)]
pub struct Initializer {
    pub local: LocalId,
    /// Computes the values that several stores share.
    pub shared: Vec<ExprId>,
    /// A constant with the first bytes, and how many they are. The rest start as zero.
    pub template: Option<(GlobalId, u64)>,
    /// What is stored over that, in order.
    pub stores: Vec<Store>,
}

/// One value of an [`Initializer`].
#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub offset: u64,
    pub bits: Option<Bits>,
    pub value: ExprId,
}

/// What makes a part of a function special for jumps: it starts at a declaration, and lasts to
/// the end of that scope.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    /// The one around it.
    pub outer: Option<GuardId>,
    /// The number after those of the guards inside it. Until it ends, that is the greatest.
    pub end: u32,
    /// What runs on every way out: a `cleanup` function, or the release of an array.
    pub on_exit: Option<ExprId>,
    /// For the release of an array, how many calls of `alloca` came before it.
    pub earlier_allocas: Option<u32>,
    /// It, or one around it, has a `cleanup` function.
    pub has_cleanup: bool,
    /// What the part is called, if no jump may enter it.
    pub sealed: Option<&'static str>,
}

/// All about one [`Label`].
#[derive(Clone, Copy, Debug, Default)]
pub struct LabelData {
    pub is_placed: bool,
    /// A jump from further down may lead here.
    pub is_revisited: bool,
    pub guard: Option<GuardId>,
    /// The symbol for `&&label`.
    pub address: Option<GlobalId>,
}

/// The jump at the start of a `switch`.
#[derive(Debug)]
pub struct Switch {
    pub value: ExprId,
    pub cases: Vec<(i64, Label)>,
    /// Conditions for the cases that are too wide for the list.
    pub tests: Vec<(ExprId, Label)>,
    pub default: Label,
}

/// An operand of an [`Asm`].
#[derive(Debug)]
pub struct AsmOperand {
    pub name: Option<String>,
    pub constraint: String,
    /// The register that its variable was declared to be in.
    pub register: Option<String>,
    /// An object if it is an output or `in_memory`, and otherwise a value.
    pub expr: ExprId,
    /// The text gets its place and not its value.
    pub in_memory: bool,
}

/// An `asm` statement.
#[derive(Debug, Default)]
pub struct Asm {
    pub template: String,
    /// It has no colon, so `%` means nothing.
    pub is_basic: bool,
    pub is_volatile: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<String>,
    pub labels: Vec<(String, Label)>,
    pub at: Pos,
}

/// What a statement does.
#[derive(Debug)]
pub enum Action {
    Evaluate(ExprId),
    Place(Label),
    /// Leaves the guards that the label is not in.
    Goto(Label),
    /// Jumps if the condition's truth is `when`.
    Branch {
        condition: ExprId,
        when: bool,
        to: Label,
    },
    Switch(Box<Switch>),
    ComputedGoto(ExprId),
    Return(Option<ExprId>),
    /// Returns what this call does, which takes the place of the function's frame.
    TailCall(ExprId),
    Asm(Box<Asm>),
    Unreachable,
}

/// A statement.
#[derive(Debug)]
pub struct Statement {
    pub action: Action,
    pub line: Line,
    /// The innermost one that it stands in.
    pub guard: Option<GuardId>,
}

/// All that one external declaration holds.
#[derive(Default)]
pub struct Body {
    pub exprs: Vec<Expr>,
    pub lists: ListPool<ExprId>,
    pub locals: PrimaryMap<LocalId, Local>,
    pub temps: PrimaryMap<Temp, ()>,
    pub labels: PrimaryMap<Label, LabelData>,
    pub guards: PrimaryMap<GuardId, Guard>,
    pub sequences: PrimaryMap<SequenceId, Vec<Statement>>,
    pub initializers: PrimaryMap<InitializerId, Initializer>,
    pub statements: Vec<Statement>,
    /// The variables that receive the arguments, and the types that those arrive as.
    pub params: Vec<(LocalId, Ty)>,
    /// It may read or change the floating-point environment, so each operation runs where it stands.
    pub strict_floats: bool,
    /// How many calls of `alloca` it has.
    pub allocas: u32,
    /// For objects and addresses inside a member: the offset from their base at which it ends.
    pub member_ends: FxHashMap<ExprId, i64>,
    /// For a `_Float16` that an operator has given, its value before rounding.
    pub unrounded: FxHashMap<ExprId, ExprId>,
    /// The member that was named last, and its alignment, which may not be that of its type.
    pub latest_member: Option<(ExprId, u32)>,
    /// The values of the `const` variables that start as constants.
    pub constants: FxHashMap<LocalId, Form>,
    /// The registers that `asm` labels give to variables.
    pub registers: FxHashMap<LocalId, String>,
    /// What a debugger is told of, if it is told anything.
    pub declared: Vec<Declared>,
    pub scopes: Vec<Scope>,
    /// It has [`Builtin::Pack`] or its length.
    pub uses_pack: bool,
    /// The parameters that it has a [`Builtin::MemberBound`] of.
    pub bounded_params: Vec<u32>,
    /// In a function inside another, its last parameter. In the outer one, the array that this points at.
    pub chain: Option<LocalId>,
    /// It, or an inner function that it calls, uses that parameter.
    pub reads_chain: bool,
}

impl Body {
    #[inline]
    pub fn add(&mut self, form: Form, ty: Ty, at: Pos) -> ExprId {
        self.exprs.push(Expr { form, ty, at });
        ExprId(self.exprs.len() as u32 - 1)
    }

    /// Empties it, and keeps its memory for the next declaration.
    pub fn clear(&mut self) {
        self.exprs.clear();
        self.lists.clear();
        self.locals.clear();
        self.temps.clear();
        self.labels.clear();
        self.guards.clear();
        self.sequences.clear();
        self.initializers.clear();
        self.statements.clear();
        self.params.clear();
        self.allocas = 0;
        self.declared.clear();
        self.scopes.clear();
        self.registers.clear();
        self.member_ends.clear();
        self.unrounded.clear();
        self.latest_member = None;
        self.constants.clear();
        self.uses_pack = false;
        self.bounded_params.clear();
        self.strict_floats = false;
        (self.chain, self.reads_chain) = (None, false);
    }

    /// Drops the expressions from this index on, with what is noted of them.
    #[inline]
    pub fn truncate(&mut self, length: usize) {
        if !self.unrounded.is_empty() {
            (length..self.exprs.len()).for_each(|id| _ = self.unrounded.remove(&ExprId(id as u32)));
        }
        self.latest_member = None;
        self.exprs.truncate(length);
    }

    /// The function that a pointer is known to point at.
    pub fn direct_callee(&self, callee: ExprId) -> Option<GlobalId> {
        match self[callee].form {
            Form::Address(Base::Global(id), 0) => Some(id),
            _ => None,
        }
    }

    /// How many bytes lie between an address and the end of the member that it is in.
    pub fn rest_of_member(&self, address: ExprId) -> Option<u64> {
        let Form::Address(_, offset) = self[address].form else { return None };
        Some(self.member_ends.get(&address)?.saturating_sub(offset).max(0) as u64)
    }

    /// Whether a variable is only ever read.
    pub fn never_changes(&self, local: LocalId) -> bool {
        let mut statements = self.sequences.values().chain([&self.statements]).flatten();
        !statements.any(|it| matches!(it.action, Action::Asm(_)))
            && self.exprs.iter().all(|expr| match expr.form {
                Form::Address(base, _) => base != Base::Local(local),
                Form::Assign(target, _) | Form::Update { target, .. } => {
                    !matches!(self[target].form, Form::Object(Base::Local(it), _) if it == local)
                }
                _ => true,
            })
    }

    /// The innermost guard that holds both of two.
    pub fn common_guard(&self, from: Option<GuardId>, to: Option<GuardId>) -> Option<GuardId> {
        let from = from?.0;
        let mut around = std::iter::successors(to, |&guard| self.guards[guard].outer);
        around.find(|&guard| (guard.0..self.guards[guard].end).contains(&from))
    }

    /// The guards from `inner` outwards, up to but without `outer`.
    pub fn guards_between(
        &self,
        inner: Option<GuardId>,
        outer: Option<GuardId>,
    ) -> impl Iterator<Item = Guard> + '_ {
        let chain = std::iter::successors(inner, |&guard| self.guards[guard].outer);
        chain.take_while(move |&guard| Some(guard) != outer).map(|guard| self.guards[guard])
    }
}

impl Index<ExprId> for Body {
    type Output = Expr;

    #[inline]
    fn index(&self, id: ExprId) -> &Expr {
        &self.exprs[id.0 as usize]
    }
}

impl IndexMut<ExprId> for Body {
    fn index_mut(&mut self, id: ExprId) -> &mut Expr {
        &mut self.exprs[id.0 as usize]
    }
}
