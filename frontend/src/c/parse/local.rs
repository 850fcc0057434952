//! Declarations of a function's own variables.

use tdcc_ir::{Line, Op};

use super::{Parser, declarator::Declarator, scope::Binding, specifiers::Specifiers};
use crate::c::{
    debug::{Declared, Storage},
    error::{Result, fail},
    globals::{Global, Linkage, State},
    lex::{Name, Pos, Tok},
    sema::{Call, Sema},
    tree::{Action, Asm, AsmOperand, Base, Builtin, ExprId, Form, Local, LocalId},
    types::{ATOMIC, CONST, Ty, VOLATILE},
};

impl Parser<'_> {
    /// Evaluates the sizes of the variable-length arrays in the declarator just read.
    pub(super) fn compute_sizes(&mut self, line: Line) {
        for size in self.sizes.split_off(self.function.first_size.min(self.sizes.len())) {
            self.emit(Action::Evaluate(size), line);
        }
    }

    /// Notes a variable of the function for a debugger.
    pub(super) fn describe(&mut self, name: Name, storage: Storage) {
        if self.sema.describer.is_some() {
            let (name, line) = (self.text(name).to_owned(), self.previous.line);
            self.sema.body.declared.push(Declared {
                name,
                storage,
                line,
                scope: self.function.scope,
            });
        }
    }

    /// Declares a variable without linkage, and reads its initialiser.
    pub(super) fn local_declaration(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declarator: Declarator,
        line: Line,
    ) -> Result<()> {
        let at = declarator.at;
        let inferred = declarator.value;
        if specifiers.storage == Some(Tok::Static) {
            return self.static_local(name, specifiers, declarator);
        }
        if specifiers.thread_local {
            return fail(specifiers.at, "a thread-local variable in a function must be `static`");
        }
        let properties = &declarator.attributes.properties;
        let register =
            properties.texts().link_name.as_deref().map(|name| name.trim_start_matches('%'));
        if register.is_some() && specifiers.storage != Some(Tok::Register) {
            return fail(
                at,
                "only a `register` or a `static` variable in a function takes an `asm` label",
            );
        }
        if properties.texts().section.is_some()
            || properties.weak
            || properties.texts().alias.is_some()
        {
            return fail(at, "a variable on the stack has no symbol and no section");
        }
        if self.sema.types.is_variable_length(declarator.ty) {
            self.variable_length_array(name, &declarator, line)?;
        } else {
            let local = self.sema.add_local(declarator.ty, at);
            let data = &mut self.sema.body.locals[local];
            data.align = declarator.attributes.properties.align;
            data.is_register = specifiers.storage == Some(Tok::Register);
            self.bind(name, Binding::Local(local), at)?;
            self.describe(name, Storage::Local(local));
            self.sema.body.registers.extend(register.map(|name| (local, name.to_owned())));
            let inferred = inferred.or_else(|| self.frame_register(register?, declarator.ty, at));
            if inferred.is_some() || self.eat(Tok::Assign) {
                let initialize = self.first_value(local, inferred, at)?;
                self.emit(Action::Evaluate(initialize), line);
            } else if let Some(register) = register {
                self.read_register(local, register, line);
            } else {
                self.forget_value(local, line);
            }
            let ty = self.sema.body.locals[local].ty;
            if self.sema.types.fixed_size(ty).is_none() {
                return Err(self.sema.incomplete(at, ty));
            }
        }
        if let Some(function) = declarator.attributes.cleanup {
            let (callee, variable) = (self.sema.global(function, at), self.variable(name, at)?);
            let args = [self.sema.address_of(variable, at)?][..].into();
            let call = self.sema.call(callee, Call { args, at, line })?;
            let guard = self.enter_guard();
            (guard.on_exit, guard.has_cleanup) = (Some(call), true);
        }
        Ok(())
    }

    /// Programs read the stack pointer or the frame pointer by declaring a variable in it.
    fn frame_register(&mut self, register: &str, ty: Ty, at: Pos) -> Option<ExprId> {
        let op = match register.trim_start_matches(['r', 'e']) {
            _ if self.at(Tok::Assign) || !self.sema.types.is_scalar(ty) => return None,
            "sp" => Op::StackSave,
            "bp" => Op::FrameAddress,
            _ => return None,
        };
        let address = self.sema.builtin(Builtin::Op(op), &[], Ty::ULONG, at);
        Some(self.sema.convert(address, ty))
    }

    /// Any other variable in a named register starts with what that holds, as it does in gcc.
    fn read_register(&mut self, local: LocalId, register: &str, line: Line) {
        let Local { ty, at, .. } = self.sema.body.locals[local];
        let fits = self.sema.types.shape(ty).scalar().is_some_and(|it| it.is_int());
        if fits && !["xmm", "mm", "st"].iter().any(|it| register.starts_with(it)) {
            let (expr, register) = (self.sema.local(local, at), Some(register.to_owned()));
            let output = AsmOperand {
                name: None,
                constraint: "=r".into(),
                register,
                expr,
                in_memory: false,
            };
            let asm = Asm { is_volatile: true, outputs: vec![output], at, ..Asm::default() };
            self.emit(Action::Asm(asm.into()), line);
        }
    }

    /// Tells the optimiser that a variable keeps nothing from the last time round a loop.
    fn forget_value(&mut self, local: LocalId, line: Line) {
        let (sema, function) = (&mut self.sema, &self.function);
        let Local { ty, at, .. } = sema.body.locals[local];
        let may_repeat = function.continue_to.is_some() || !function.labels.is_empty();
        let is_plain = sema.types.shape(ty).scalar().is_some() && !ty.is(VOLATILE | ATOMIC);
        if sema.options.optimize && may_repeat && is_plain {
            let (target, zero) = (sema.local(local, at), sema.zero(ty, at));
            let store = sema.add(Form::Assign(target, zero), sema.ty(zero), at);
            self.emit(Action::Evaluate(store), line);
        }
    }

    /// The expression that initialises a variable, with `value` or with what is read here.
    fn first_value(&mut self, local: LocalId, value: Option<ExprId>, at: Pos) -> Result<ExprId> {
        let ty = self.sema.body.locals[local].ty;
        let value = match value {
            Some(value) => value,
            None if self.at(Tok::LBrace) || self.sema.types.is_array(ty) => {
                let initializer = self.local_initializer(local)?;
                return Ok(self.sema.initialize(initializer, at));
            }
            None => self.assignment()?,
        };
        self.sema.check_accessible(ty, at)?;
        let (target, value) = (self.sema.local(local, at), self.sema.assigned(value, ty)?);
        let form = self.sema.form(value);
        if ty.is(CONST)
            && matches!(form, Form::Int(_) | Form::Float(_) | Form::Address(Base::Global(_), _))
        {
            self.sema.body.constants.insert(local, form);
        }
        // No other thread can see the variable yet.
        self.sema.body[target].ty = ty.bare().with(ty.qualifiers() & !ATOMIC);
        Ok(self.sema.add(Form::Assign(target, value), self.sema.ty(value), at))
    }

    fn static_local(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Result<()> {
        let Declarator { ty, at, attributes, value, .. } = declarator;
        let properties = attributes.properties;
        let has_label = properties.texts().link_name.is_some();
        let linkage = if has_label { Linkage::Internal } else { Linkage::None };
        let global = Global::new(self.text(name), ty, linkage, at);
        let id = self.sema.globals.add(Global {
            thread_local: specifiers.thread_local,
            is_constexpr: specifiers.is_constexpr,
            properties,
            state: State::Tentative,
            ..global
        });
        self.bind(name, Binding::Global(id), at)?;
        self.describe(name, Storage::Static(id));
        if value.is_some() || self.eat(Tok::Assign) {
            return self.static_initializer(id, value);
        }
        if self.sema.types.is_complete(ty) { Ok(()) } else { Err(self.sema.incomplete(at, ty)) }
    }

    fn variable_length_array(
        &mut self,
        name: Name,
        declarator: &Declarator,
        line: Line,
    ) -> Result<()> {
        let (sema, ty, at) = (&mut self.sema, declarator.ty, declarator.at);
        let mark = sema.builtin(Builtin::Op(Op::StackSave), &[], Ty::ULONG, at);
        let (mark, remember) = sema.hidden_variable(mark);
        let align = declarator.attributes.properties.align.max(sema.types.align(ty));
        let with = |sema: &mut Sema, op, left, right: i64| {
            let right = sema.int(right, Ty::ULONG, at);
            if align > sema.module.abi.stack_alignment {
                sema.arithmetic(op, left, right, Ty::ULONG, at)
            } else {
                left
            }
        };
        let size = sema.size_of(ty, at)?;
        let size = with(sema, Op::Add, size, align.into());
        let start = sema.builtin(Builtin::Op(Op::Alloca), &[size], Ty::ULONG, at);
        let start = with(sema, Op::Add, start, i64::from(align) - 1);
        let start = with(sema, Op::And, start, -i64::from(align));
        let (address, allocate) = sema.hidden_variable(start);
        let mark = sema.local(mark, at);
        let mark = sema.value(mark)?;
        let release = sema.builtin(Builtin::Op(Op::StackRestore), &[mark], Ty::VOID, at);
        let effects = sema.then(remember, allocate);
        self.emit(Action::Evaluate(effects), line);
        let allocas = self.sema.body.allocas;
        let guard = self.enter_guard();
        (guard.on_exit, guard.earlier_allocas) = (Some(release), Some(allocas));
        if self.eat(Tok::Assign) {
            if !(self.eat(Tok::LBrace) && self.eat(Tok::RBrace)) {
                return fail(
                    at,
                    "a variable-length array cannot have an initialiser other than `{}`",
                );
            }
            let sema = &mut self.sema;
            let start = sema.local(address, at);
            let args = [sema.value(start)?, sema.int(0, Ty::UCHAR, at), sema.size_of(ty, at)?];
            let clear = sema.builtin(Builtin::Op(Op::MemSet), &args, Ty::VOID, at);
            self.emit(Action::Evaluate(clear), line);
        }
        self.describe(name, Storage::Array(address, ty));
        let ty = self.sema.types.aligned(ty, align);
        self.bind(name, Binding::Array(address, ty), at)
    }
}
