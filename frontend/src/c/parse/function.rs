//! Definitions of functions.

use rustc_hash::FxHashMap;
use tdcc_ir::{Inlining, Line};

use super::{
    Parser,
    control::SwitchState,
    declarator::{Declarator, Naming, Parameters},
    jumps::Jump,
    nested::Nest,
    scope::Binding,
    specifiers::Specifiers,
};
use crate::c::{
    debug::Storage,
    error::{Fault, Result, fail},
    globals::{GlobalId, Linkage, State},
    lex::{Name, Pos, Tok},
    lower,
    tree::{Action, GuardId, Label},
    types::Ty,
};

/// What is known about the function being read.
#[derive(Default)]
pub struct FunctionState {
    /// None outside a function.
    pub id: Option<GlobalId>,
    pub labels: FxHashMap<Name, Label>,
    /// Those of `__label__`, the innermost last.
    pub local_labels: Vec<(Name, Label)>,
    pub jumps: Vec<Jump>,
    pub break_to: Option<Label>,
    pub continue_to: Option<Label>,
    pub switch: Option<SwitchState>,
    pub guard: Option<GuardId>,
    /// The innermost block, among the body's scopes.
    pub scope: Option<usize>,
    /// The sizes before this one belong to a type around the current statement expression.
    pub first_size: usize,
    /// The `return` that stands here has the attribute `musttail`.
    pub must_tail: bool,
}

impl Parser<'_> {
    /// Reads the rest of a function's definition, after its declarator.
    pub(super) fn function_definition(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        line: Line,
    ) -> Result<()> {
        let mut params = declarator.params.take().expect("it declares a function");
        if self.scopes.is_file_scope() {
            self.nest = Nest::default();
            return self.define(name, specifiers, declarator, &mut params, line);
        }
        self.nested_definition(&mut params, declarator.at, |parser, params| {
            parser.define(name, specifiers, declarator, params, line)
        })
    }

    fn define(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        mut declarator: Declarator,
        params: &mut Parameters,
        line: Line,
    ) -> Result<()> {
        let (at, depth) = (declarator.at, self.scopes.depth());
        if params.is_old_style {
            self.old_style_declarations(params)?;
        }
        let passed = self.passed_types(name, params, &mut declarator)?;
        if self.sema.types.is_variably_modified(declarator.ty) {
            return fail(at, "a function cannot return a type of variable size");
        }
        let id = match depth {
            0 => self.declare_linked(name, specifiers, declarator)?,
            _ => self.declare_nested(name, specifiers, declarator)?,
        };
        let global = &mut self.sema.globals[id];
        let is_replaceable = global.properties.gnu_inline && global.is_extern_inline;
        if !(matches!(global.state, State::Declared) || is_replaceable) || global.is_alias() {
            return fail(at, format!("`{}` is already defined", global.name));
        }
        global.is_extern_inline = specifiers.inline && specifiers.storage == Some(Tok::Extern);
        (global.at, global.line) = (at, line);
        global.properties.no_vector_registers |= self.no_vector_registers;
        // From here on, calls of it are not taken for those of the library's function.
        (global.state, global.reads_chain) = (State::Emitted, false);
        let is_inline = specifiers.inline
            || matches!(global.properties.inlining, Inlining::Hint | Inlining::Always);
        let is_optional =
            global.linkage == Linkage::Internal && (is_inline || global.properties.unused);
        let is_deferred = is_optional || global.is_inline_only();

        self.sema.body.params = params.list.iter().map(|param| param.1).zip(passed).collect();
        let body = &mut self.sema.body;
        body.params.extend(body.chain.map(|chain| (chain, body.locals[chain].ty)));
        self.function = FunctionState { id: Some(id), ..FunctionState::default() };
        self.sema.body.strict_floats = self.fenv_access
            || self.sema.options.rounding_math
            || self.sema.globals[id].properties.strict_floats;
        let first_brace = self.passed;
        self.recovery.is_in_body = true;
        let outcome =
            self.function_body(id, params, line).map_err(|it| self.blame_missing_brace(it, id));
        self.sema.globals[id].reads_chain = self.sema.body.reads_chain;
        self.function = FunctionState::default();
        self.scopes.move_to(depth);
        match outcome {
            Err(fault) if is_deferred && fault.is_unsupported => {
                self.sema.in_static_initializer = false;
                while !self.at(Tok::End) && (self.braces > 0 || self.passed == first_brace) {
                    self.advance();
                }
                self.sema.globals[id].state = State::Unsupported(fault);
            }
            Err(fault) => return Err(fault),
            Ok(()) if self.has_failed() => {}
            Ok(()) if is_deferred => {
                let mut body = std::mem::take(&mut self.sema.body);
                let mut bounded = std::mem::take(&mut body.bounded_params);
                bounded.sort_unstable();
                bounded.dedup();
                bounded.retain(|&index| body.never_changes(body.params[index as usize].0));
                body.bounded_params = bounded;
                self.sema.globals[id].state = State::Parsed(body.into());
            }
            Ok(()) => {
                let body = std::mem::take(&mut self.sema.body);
                let function = lower::function(&mut self.sema, id, &body, None)?;
                self.sema.define_function(id, function);
                self.sema.body = body;
            }
        }
        Ok(())
    }

    /// Reads the declarations between an old-style parameter list and the body.
    fn old_style_declarations(&mut self, params: &mut Parameters) -> Result<()> {
        let mut untyped: FxHashMap<_, _> = params.list.iter().copied().collect();
        self.scopes.enter();
        while !self.at(Tok::LBrace) {
            let specifiers = self.parameter_specifiers()?;
            loop {
                let declarator = self.declarator(&specifiers, Naming::Required)?;
                let (Some(name), Some(local)) = (declarator.name, untyped.remove(&declarator.name))
                else {
                    return fail(
                        declarator.at,
                        "this is not one of the parameters that still lack a type",
                    );
                };
                self.sema.body.locals[local].ty = self.parameter_type(&declarator)?;
                self.bind(name, Binding::Local(local), declarator.at)?;
                if !self.eat(Tok::Comma) {
                    break;
                }
            }
            self.expect(Tok::Semicolon)?;
        }
        params.types = self.scopes.leave_parameters();
        params.sizes = std::mem::take(&mut self.sizes);
        Ok(())
    }

    /// The types that callers pass. An old-style definition follows an earlier prototype.
    fn passed_types(
        &mut self,
        name: Name,
        params: &Parameters,
        declarator: &mut Declarator,
    ) -> Result<Vec<Ty>> {
        let sema = &self.sema;
        let declared = params
            .list
            .iter()
            .map(|&(_, local)| sema.types.unqualified(sema.body.locals[local].ty));
        if !params.is_old_style {
            return Ok(declared.collect());
        }
        let earlier = self.linked[name].map(|id| &sema.globals[id]);
        let earlier = earlier.filter(|it| !it.is_implicit && self.scopes.is_file_scope());
        let Some((ty, prototype)) = earlier
            .and_then(|it| Some((it.ty, sema.types.prototype(it.ty)?)))
            .filter(|it| !it.1.unchecked)
        else {
            return Ok(declared.map(|ty| sema.types.promoted_argument(ty)).collect());
        };
        let agrees = |(own, &wanted): (Ty, &Ty)| {
            [own, sema.types.promoted_argument(own)]
                .iter()
                .any(|&it| sema.types.compatible(it, wanted))
        };
        let result = sema.types.prototype(declarator.ty).map(|it| it.result);
        if prototype.params.len() != params.list.len()
            || !declared.zip(&prototype.params).all(agrees)
        {
            let fault =
                Fault::new(declarator.at, "these parameters do not match the function's prototype");
            return Err(fault.note(format!("it was {}", sema.spell_type(ty))));
        }
        if result.is_some_and(|result| sema.types.compatible(result, prototype.result)) {
            declarator.ty = ty;
        }
        Ok(prototype.params.clone())
    }

    fn function_body(&mut self, id: GlobalId, params: &Parameters, line: Line) -> Result<()> {
        let result = self.result_type();
        if !self.sema.types.is_void(result) {
            self.sema.check_passable(result, self.sema.globals[id].at)?;
        }
        self.scopes.enter_body(&params.types);
        for &(name, local) in &params.list {
            let data = self.sema.body.locals[local];
            self.sema.check_passable(data.ty, data.at)?;
            if let Some(name) = name {
                self.bind(name, Binding::Local(local), data.at)?;
                self.describe(name, Storage::Local(local));
            }
        }
        for &size in &params.sizes {
            self.emit(Action::Evaluate(size), line);
        }
        self.expect(Tok::LBrace)?;
        self.block_items(false)?;
        self.leave_guards(None);
        let is_naked = self.sema.globals[id].properties.naked;
        self.emit(
            if is_naked { Action::Unreachable } else { Action::Return(None) },
            self.previous.line,
        );
        // A label may stand in what an error has skipped.
        if self.has_failed() {
            return Ok(());
        } else if !self.sema.globals[id].is_nested {
            self.finish_nest(line)?;
        }
        self.check_jumps()
    }

    /// The function being read, where `what` needs there to be one.
    pub(super) fn current_function(&self, what: &str, at: Pos) -> Result<GlobalId> {
        self.function.id.ok_or_else(|| Fault::new(at, format!("{what} must be inside a function")))
    }

    /// What the function being read returns.
    pub(super) fn result_type(&self) -> Ty {
        let ty = self.function.id.map(|id| self.sema.globals[id].ty);
        ty.and_then(|ty| self.sema.types.prototype(ty)).map_or(Ty::VOID, |it| it.result)
    }
}
