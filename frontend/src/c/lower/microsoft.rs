//! The calling convention of 64-bit Windows, which the attribute `ms_abi` asks for.
//!
//! There, each argument has one slot of 8 bytes, and the first four also travel in registers. The
//! code generator knows only System V, so thunks in assembly stand between the two. A call fills an
//! array of slots, and hands it to one thunk. A definition is a thunk that saves what only Windows
//! preserves, and passes the address of its slots to the body.

use tdcc_ir::{Block, Builder, Exit, Function, Inlining, Signature, Symbol, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::{
    c::{
        error::Result,
        globals::{Global, GlobalId, Linkage, State},
        lex::Pos,
        properties::Properties,
        sema::Sema,
        tree::{Base, ExprId},
        types::{Kind, Ty, Types},
    },
    lower::asm::{Content, instruction},
};

const SLOT_BYTES: i64 = 8;
const REGISTERS: [&str; 4] = ["rcx", "rdx", "r8", "r9"];

/// Takes the slots, their even number, and the callee. A float in a variadic call goes in both
/// kinds of register, so every argument does.
const CALL: &str = "push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16
mov %rsp, %rbp; .cfi_def_cfa_register %rbp
mov %rdx, %rax
1: pushq -8(%rdi,%rsi,8); dec %rsi; jnz 1b
mov (%rsp), %rcx; mov 8(%rsp), %rdx; mov 16(%rsp), %r8; mov 24(%rsp), %r9
movq %rcx, %xmm0; movq %rdx, %xmm1; movq %r8, %xmm2; movq %r9, %xmm3
call *%rax
leave; .cfi_def_cfa %rsp, 8
ret";

/// Whether a slot holds the value, and not the address of a copy.
fn fits_slot(types: &Types, ty: Ty) -> bool {
    matches!(types.size(ty), 1 | 2 | 4 | 8)
}

fn is_in_float_register(types: &Types, ty: Ty) -> bool {
    types.is_float(ty) && matches!(types.size(ty), 4 | 8)
}

/// What holds a result in its register. None if the first slot points at room for it.
fn result_register(types: &Types, ty: Ty) -> Option<Type> {
    match types.kind(ty) {
        _ if is_in_float_register(types, ty) => Some(Type::V2I64),
        Kind::Int { .. } | Kind::Vector(..) if types.size(ty) == 16 => Some(Type::V2I64),
        _ => (types.size(ty) == 0 || fits_slot(types, ty)).then_some(Type::I64),
    }
}

/// How a thunk calls the body of a function with this result.
pub(super) fn body_signature(types: &Types, result: Ty) -> Signature {
    Signature::new(&[Type::I64], &[result_register(types, result).unwrap_or(Type::I64)])
}

/// A function that is only this text, in AT&T's syntax. `@` stands for `callee`.
fn thunk(symbol: Symbol, signature: Signature, text: &str, callee: Option<Symbol>) -> Function {
    let mut b = Builder::new(Function::new(symbol, signature));
    let text = text.replace('%', "%%").replace('@', "%P0");
    let template = format!("{{|.att_syntax\n}}{text}{{|\n.intel_syntax noprefix}}");
    let operand = callee.map(|it| ("i", Content::Scalar(Type::I64, Some(b.global(it)))));
    instruction(&mut b, &template, operand.into_iter().collect(), &[]);
    b.end(Exit::Unreachable, &[], Vec::new());
    b.function
}

fn call_signature() -> Signature {
    Signature::new(&[Type::I64; 3], &[Type::I64, Type::V2I64])
}

impl Sema<'_> {
    /// A local function that is about to be defined.
    fn helper(&mut self, name: String, like: GlobalId, properties: Properties) -> GlobalId {
        let Global { ty, at, line, .. } = self.globals[like];
        let global = Global::new(name, ty, Linkage::None, at);
        self.globals.add(Global { line, properties, state: State::Emitted, ..global })
    }

    /// Makes the function `id` a thunk. Gives the function for its body, and that thunk.
    pub(super) fn microsoft_entry(
        &mut self,
        id: GlobalId,
        params: &[Ty],
    ) -> Result<(GlobalId, Function)> {
        let own = &mut self.globals[id].properties;
        let properties = Properties { constructor: None, destructor: None, ..own.copied() };
        (own.naked, own.inlining) = (true, Inlining::Never);
        let body = self.helper(format!("{}.body", self.globals[id].name), id, properties);

        let types = &self.types;
        let result = types.prototype(self.globals[id].ty).expect("it is a function").result;
        let room = result_register(types, result).is_none().then_some(Ty::VOID_POINTER);
        let mut text = String::new();
        for (index, ty) in room.iter().chain(params).take(REGISTERS.len()).enumerate() {
            let is_float = is_in_float_register(types, *ty);
            let register = if is_float { format!("xmm{index}") } else { REGISTERS[index].into() };
            text += &format!("movq %{register}, {}(%rsp)\n", 8 + 8 * index);
        }
        let saved = || {
            (6..16).map(|number| (format!("%xmm{number}"), format!("{}(%rsp)", 16 * (number - 6))))
        };
        text += "push %rsi; .cfi_def_cfa_offset 16; push %rdi; .cfi_def_cfa_offset 24\n";
        text += "sub $168, %rsp; .cfi_def_cfa_offset 192\n";
        text.extend(saved().map(|(register, place)| format!("movaps {register}, {place}\n")));
        text += "lea 192(%rsp), %rdi; call @\n";
        text.extend(saved().map(|(register, place)| format!("movaps {place}, {register}\n")));
        text += "add $168, %rsp; .cfi_def_cfa_offset 24\n";
        text += "pop %rdi; .cfi_def_cfa_offset 16; pop %rsi; .cfi_def_cfa_offset 8; ret";
        Ok((body, thunk(self.claim(id)?, Signature::default(), &text, Some(self.symbol(body)))))
    }

    fn microsoft_caller(&mut self, at: Pos) -> GlobalId {
        self.microsoft_caller.unwrap_or_else(|| {
            let like = self.library_function("abort", at).expect("it is listed");
            let properties =
                Properties { naked: true, inlining: Inlining::Never, ..Properties::default() };
            let id = self.helper("call_ms_abi".to_owned(), like, properties);
            let function = thunk(self.symbol(id), call_signature(), CALL, None);
            self.define_function(id, function);
            *self.microsoft_caller.insert(id)
        })
    }
}

impl Lowering<'_, '_> {
    /// Room for any register.
    fn register_image(&mut self) -> Value {
        self.allocate(16, 16)
    }

    /// Calls with these arguments, and gives the result of the type `ty`.
    pub(super) fn microsoft_call(
        &mut self,
        callee: ExprId,
        target: Value,
        values: &[(Val, Ty)],
        ty: Ty,
    ) -> Val {
        let register = result_register(&self.sema.types, ty);
        let first = usize::from(register.is_none());
        let count = (first + values.len()).max(REGISTERS.len()).next_multiple_of(2) as u64;
        let slots = self.allocate(count * SLOT_BYTES as u64, 8);
        let result = if register.is_some() { self.register_image() } else { self.temporary(ty) };
        if register.is_none() {
            self.b.store(result, slots);
        }
        for (index, &(value, ty)) in (first as i64..).zip(values) {
            let mut place = self.b.offset(slots, index * SLOT_BYTES);
            if !fits_slot(&self.sema.types, ty) {
                let copy = self.temporary(ty);
                self.b.store(copy, std::mem::replace(&mut place, copy));
            }
            self.store(value, Place::new(place, ty));
        }
        let thunk = self.sema.microsoft_caller(self.body[callee].at);
        let (thunk, count) = (self.address(Base::Global(thunk), 0), self.length(count));
        let results = self.emit_call(callee, call_signature(), thunk, &[slots, count, target]);
        if let Some(register) = register {
            self.b.store(results[usize::from(register != Type::I64)], result);
        }
        if self.sema.types.is_void(ty) { Val::Void } else { self.load(Place::new(result, ty)) }
    }

    /// The argument with this index, in the body of a function.
    pub(super) fn microsoft_parameter(&mut self, index: usize, ty: Ty) -> Val {
        let first = usize::from(result_register(&self.sema.types, self.result.0).is_none());
        let slots = self.b.function.blocks[Block::ENTRY].params[0];
        let slot = self.b.offset(slots, (first + index) as i64 * SLOT_BYTES);
        let address =
            if fits_slot(&self.sema.types, ty) { slot } else { self.b.load(Type::I64, slot) };
        self.load(Place::new(address, ty))
    }

    /// What the body of a function returns for this value.
    pub(super) fn microsoft_result(&mut self, value: Val) -> Value {
        let ty = self.result.0;
        let register = result_register(&self.sema.types, ty);
        let address = match register {
            Some(_) => self.register_image(),
            None => self.b.load(Type::I64, self.b.function.blocks[Block::ENTRY].params[0]),
        };
        self.store(value, Place::new(address, ty));
        register.map_or(address, |register| self.b.load(register, address))
    }
}
