//! A function's tree to IR. Variables live in stack slots, which the optimiser promotes. Blocks
//! are made only for labels that something jumps to, and code that nothing reaches is skipped.

mod assembly;
mod atomic;
mod bit_fields;
mod builtin;
mod call;
mod condition;
mod convert;
mod debug;
mod expression;
mod flow;
mod guards;
mod memory;
mod microsoft;
mod vector;

use cranelift_entity::SecondaryMap;
use tdcc_ir::{Block, Builder, Function, Type, Value};

use self::{flow::Flow, guards::SharedExits};
use super::{
    abi::{Convention, PassMode},
    error::{Fault, Result, fail},
    globals::GlobalId,
    instance::Instance,
    lex::Pos,
    sema::Sema,
    tree::{Body, ExprId, GuardId, Label, LocalId, Temp},
    types::{Shape, Ty},
};
use crate::lower::{computed_goto::ComputedGoto, wide::Wide};

/// The most stack that a function's variables may take.
const MAX_FRAME_BYTES: u64 = 1 << 30;
/// How deep an expression's tree may be. Chains of one kind of operator do not count.
const MAX_DEPTH: u32 = 10_000;

/// A C value in the IR.
#[derive(Clone, Copy)]
enum Val {
    Void,
    Scalar(Value),
    Wide(Wide),
    /// A record or a `long double`, at this address.
    At(Value),
}

impl Val {
    /// The one IR value of a scalar, or the address of what is in memory.
    fn single(self) -> Value {
        match self {
            Val::Scalar(value) | Val::At(value) => value,
            Val::Void | Val::Wide(_) => unreachable!("the type has one IR value"),
        }
    }
}

/// The state of lowering one function.
struct Lowering<'a, 'b> {
    sema: &'a mut Sema<'b>,
    body: &'a Body,
    instance: Option<&'a Instance>,
    /// The values of the instance's unnamed arguments.
    pack: Vec<(Val, Ty)>,
    b: Builder,
    flow: Flow,
    /// The block of each label that has one. More labels than the body's are numbered after those.
    blocks: SecondaryMap<Label, Option<Block>>,
    label_count: usize,
    computed_goto: ComputedGoto,
    /// That of the current statement.
    guard: Option<GuardId>,
    exits: SharedExits,
    /// The address of each variable that was used so far.
    locals: SecondaryMap<LocalId, Option<Value>>,
    temps: SecondaryMap<Temp, Option<Val>>,
    result: (Ty, PassMode),
    /// It is the body of a function with `ms_abi`.
    is_microsoft: bool,
    frame_bytes: u64,
    depth: u32,
    /// The first limit that was passed. Lowering goes on, with placeholders.
    fault: Option<Box<Fault>>,
    /// The operators of the chains being lowered.
    chain: Vec<ExprId>,
}

/// Lowers the definition of a function.
pub fn function(
    sema: &mut Sema,
    id: GlobalId,
    body: &Body,
    instance: Option<&Instance>,
) -> Result<Function> {
    let global = &sema.globals[id];
    let prototype = sema.types.prototype(global.ty).expect("only functions have bodies");
    if !prototype.is_microsoft || global.properties.naked {
        return lower_body(sema, id, body, instance, false);
    } else if prototype.variadic {
        return Err(Fault::unsupported(global.at, "defining a function with `ms_abi` and `...`"));
    }
    let params: Vec<Ty> = body.params.iter().map(|it| it.1).collect();
    let (inner, thunk) = sema.microsoft_entry(id, &params)?;
    let function = lower_body(sema, inner, body, instance, true)?;
    sema.define_function(inner, function);
    Ok(thunk)
}

fn lower_body(
    sema: &mut Sema,
    id: GlobalId,
    body: &Body,
    instance: Option<&Instance>,
    is_microsoft: bool,
) -> Result<Function> {
    let symbol = sema.claim(id)?;
    let global = &sema.globals[id];
    let prototype = sema.types.prototype(global.ty).expect("only functions have bodies");
    let pack = instance.and_then(|it| it.pack.as_deref());
    let params = body.params.iter().map(|it| it.1).chain(pack.unwrap_or(&[]).iter().copied());
    let mut convention = Convention::new(&sema.types, &sema.module.abi, prototype.result, params);
    convention.signature.variadic = prototype.variadic && pack.is_none();
    if is_microsoft {
        convention.signature = microsoft::body_signature(&sema.types, prototype.result);
    }
    let mut function = Function::new(symbol, convention.signature);
    function.line = global.line;
    let is_naked = global.properties.naked;
    function.reserve(body.exprs.len(), body.statements.len() / 2);
    let (at, result) = (global.at, (prototype.result, convention.result));
    let mut lowering = Lowering {
        sema,
        body,
        instance,
        pack: Vec::new(),
        b: Builder::new(function),
        flow: Flow::Open,
        blocks: SecondaryMap::with_capacity(body.labels.len()),
        label_count: body.labels.len(),
        computed_goto: ComputedGoto::default(),
        guard: None,
        exits: SharedExits::default(),
        locals: SecondaryMap::with_capacity(body.locals.len()),
        temps: SecondaryMap::with_capacity(body.temps.len()),
        result,
        is_microsoft,
        frame_bytes: 0,
        depth: 0,
        fault: None,
        chain: Vec::new(),
    };
    if !is_naked {
        lowering.receive_parameters(&convention.params);
    }
    let realigned = lowering.place_variables();
    lowering.name_labels();
    lowering.statements(&body.statements);
    lowering.describe(id, &realigned);
    lowering.finish(at)
}

impl Lowering<'_, '_> {
    fn finish(mut self, at: Pos) -> Result<Function> {
        self.settle();
        self.finish_exits();
        self.computed_goto.finish(&mut self.b);
        if self.frame_bytes > MAX_FRAME_BYTES {
            return fail(at, "this function's variables need more than 1 GiB of stack");
        }
        self.fault.map_or(Ok(self.b.function), Err)
    }

    fn shape(&self, expr: ExprId) -> Shape {
        self.sema.types.shape(self.body[expr].ty)
    }

    /// The address of a new stack slot.
    fn allocate(&mut self, size: u64, align: u32) -> Value {
        self.frame_bytes = self.frame_bytes.saturating_add(size + u64::from(align));
        self.b.temporary(size.min(MAX_FRAME_BYTES) as u32, align)
    }

    /// Room for a value in memory, in whole registers.
    fn temporary(&mut self, ty: Ty) -> Value {
        let size = self.sema.types.size(ty);
        let size = if size > 4 { size.next_multiple_of(8) } else { 4 };
        self.allocate(size, self.sema.types.align(ty))
    }

    /// Some value of a type, for where the program has none.
    fn placeholder(&mut self, ty: Ty) -> Val {
        match self.sema.types.shape(ty) {
            Shape::Void => Val::Void,
            Shape::Scalar(ty) => Val::Scalar(self.b.constant(ty, 0)),
            Shape::Wide => Val::Wide(Wide::constant(&mut self.b, 0)),
            Shape::F80 | Shape::Memory => Val::At(self.temporary(ty)),
        }
    }

    /// Counts one more level of recursion, unless that passes the limit.
    #[inline]
    fn descend(&mut self, expr: ExprId) -> bool {
        if self.depth == MAX_DEPTH {
            let message = format!("this expression is nested more than {MAX_DEPTH} levels deep");
            self.refuse(expr, message);
            return false;
        }
        self.depth += 1;
        true
    }

    /// Notes an error, if it is the first.
    fn refuse(&mut self, expr: ExprId, message: impl Into<String>) {
        self.fault.get_or_insert(Fault::new(self.body[expr].at, message));
    }

    fn length(&mut self, bytes: u64) -> Value {
        self.b.constant(Type::I64, bytes as i64)
    }
}
