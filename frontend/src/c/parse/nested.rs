//! Functions inside functions.
//!
//! Each takes one more argument after its own, the static chain. That points at an array in the
//! outer function's frame, which holds the addresses of the variables that the inner ones use.
//! A call through a pointer passes no chain, so only a function that reads none may have its
//! address taken. The others would need a trampoline, and so an executable stack.

use rustc_hash::FxHashMap;
use tdcc_ir::Line;

use super::{
    Parser,
    declarator::{Declarator, Parameters},
    scope::Binding,
    specifiers::Specifiers,
};
use crate::c::{
    error::{Fault, Result, fail},
    globals::{Global, GlobalId, Linkage, State},
    lex::{Name, Pos, Tok},
    tree::{Action, Body, ExprId, Form, LocalId, Statement},
    types::{Kind, Length, Ty},
};

/// What is known of the functions inside the one at file scope.
#[derive(Default)]
pub struct Nest {
    /// While an inner function is read: the outer one's body, and the depth of its scope.
    outer: Option<(Box<Body>, u32)>,
    /// The outer function's variables in the array, and the index of each.
    captured: Vec<LocalId>,
    indices: FxHashMap<LocalId, usize>,
    functions: Vec<GlobalId>,
    /// Where the address of one is taken.
    addresses: Vec<(GlobalId, Pos)>,
    /// A `typedef` keeps a size in the outer function's frame.
    pub has_variable_typedef: bool,
}

impl Parser<'_> {
    /// Declares a function that is defined inside the current one.
    pub(super) fn declare_nested(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Result<GlobalId> {
        let Declarator { ty, at, attributes, .. } = declarator;
        let prototype = self.sema.types.prototype(ty).expect("it declares a function");
        if let Some(storage) = specifiers.storage.filter(|&it| it != Tok::Auto) {
            let message = format!("a function inside a function cannot be `{}`", storage.text());
            return Err(Fault::new(at, message).note("is a `}` missing before this?"));
        } else if prototype.variadic {
            return Err(Fault::unsupported(at, "`...` in functions inside functions"));
        }
        let id = match self.scopes.ordinary.get_innermost(name) {
            Some(Binding::Global(id))
                if self.sema.globals[id].is_nested
                    && self.sema.types.compatible(self.sema.globals[id].ty, ty) =>
            {
                id
            }
            _ => {
                let global = Global::new(self.text(name), ty, Linkage::None, at);
                let id =
                    self.sema.globals.add(Global { is_nested: true, reads_chain: true, ..global });
                self.nest.functions.push(id);
                self.bind(name, Binding::Global(id), at)?;
                id
            }
        };
        self.sema.globals[id].properties.merge(attributes.properties);
        Ok(id)
    }

    /// Reads the definition of an inner function, with the outer one put aside.
    pub(super) fn nested_definition(
        &mut self,
        params: &mut Parameters,
        at: Pos,
        define: impl FnOnce(&mut Self, &mut Parameters) -> Result<()>,
    ) -> Result<()> {
        if self.nest.outer.is_some() {
            let fault = Fault::unsupported(at, "functions that are nested twice");
            return Err(fault.note("is a `}` missing before this?"));
        }
        let (types, locals) = (&self.sema.types, &self.sema.body.locals);
        if self.nest.has_variable_typedef
            || !params.sizes.is_empty()
            || params.list.iter().any(|it| types.is_variably_modified(locals[it.1].ty))
        {
            return Err(variable_size(at));
        }
        let outer = std::mem::take(&mut self.sema.body);
        for (_, local) in &mut params.list {
            *local = self.sema.body.locals.push(outer.locals[*local]);
        }
        let chain = self.sema.types.pointer(Ty::VOID_POINTER);
        self.sema.body.chain = Some(self.sema.add_local(chain, at));
        self.nest.outer = Some((outer.into(), self.scopes.depth()));
        let aside = (std::mem::take(&mut self.function), std::mem::take(&mut self.sizes));
        let result = define(self, params);
        (self.function, self.sizes) = aside;
        self.sema.body = *self.nest.outer.take().expect("it was put aside").0;
        result
    }

    /// What a name stands for, if that is a variable of the function around the current one.
    pub(super) fn outer_variable(&mut self, name: Name, at: Pos) -> Result<Option<ExprId>> {
        let is_outer = |it: &&(_, u32)| self.scopes.ordinary.depth_of(name) <= it.1;
        let Some((outer, _)) = self.nest.outer.as_ref().filter(is_outer) else { return Ok(None) };
        let (local, array) = match self.scopes.ordinary.get(name) {
            Some(Binding::Local(local)) => (local, None),
            Some(Binding::Array(address, ty)) => (address, Some(self.sema.types.kind(ty))),
            _ => return Ok(None),
        };
        let (sema, ty) = (&mut self.sema, outer.locals[local].ty);
        let element = if let Some(Kind::Array(element, _)) = array { Some(element) } else { None };
        if sema.types.is_variably_modified(element.unwrap_or(ty)) {
            return Err(variable_size(at));
        }
        let Nest { captured, indices, .. } = &mut self.nest;
        let index = *indices.entry(local).or_insert_with(|| {
            captured.push(local);
            captured.len() - 1
        });
        sema.body.reads_chain = true;
        let slot = self.chain_slot(index, at)?;
        let sema = &mut self.sema;
        let address = sema.value(slot)?;
        let variable = sema.object_at(address, ty, at);
        let Some(element) = element else { return Ok(Some(variable)) };
        let (start, ty) = (sema.value(variable)?, sema.types.array(element, Length::Unknown));
        Ok(Some(sema.object_at(start, ty, at)))
    }

    fn chain_slot(&mut self, index: usize, at: Pos) -> Result<ExprId> {
        let (chain, index) =
            (self.sema.static_chain(at)?, self.sema.int(index as u64, Ty::LONG, at));
        self.sema.subscript(chain, index, at)
    }

    /// Notes that an inner function is named, and perhaps not called.
    pub(super) fn mention_nested(&mut self, id: GlobalId, at: Pos) {
        if !self.at(Tok::LParen) {
            self.nest.addresses.push((id, at));
        }
    }

    /// Adds to the error of a file that ends inside a function.
    pub(super) fn blame_missing_brace(&self, fault: Box<Fault>, function: GlobalId) -> Box<Fault> {
        let is_outer = !self.sema.globals[function].is_nested;
        match self.nest.functions.first().filter(|_| is_outer && self.at(Tok::End)) {
            Some(&id) => {
                fault.note(format!("is a `}}` missing before `{}`?", self.sema.globals[id].name))
            }
            None => fault,
        }
    }

    /// At the end of the outer function: checks the inner ones, and fills the array at its start.
    pub(super) fn finish_nest(&mut self, line: Line) -> Result<()> {
        let Nest { captured, functions, addresses, .. } = std::mem::take(&mut self.nest);
        let globals = &self.sema.globals;
        if let Some(&id) =
            functions.iter().find(|&&id| matches!(globals[id].state, State::Declared))
        {
            return fail(globals[id].at, format!("`{}` is never defined", globals[id].name));
        } else if let Some(&(_, at)) = addresses.iter().find(|it| globals[it.0].reads_chain) {
            let what = "the address of a function that uses the variables of the one around it";
            return Err(Fault::unsupported(at, what).note("it would need an executable stack"));
        }
        let Some(chain) = self.sema.body.chain else { return Ok(()) };
        let length = Length::Fixed(captured.len().max(1) as u64);
        self.sema.body.locals[chain].ty = self.sema.types.array(Ty::VOID_POINTER, length);
        let mut stores = Vec::new();
        for (index, local) in captured.into_iter().enumerate() {
            let at = self.sema.body.locals[local].at;
            let (slot, variable) = (self.chain_slot(index, at)?, self.sema.local(local, at));
            let address = self.sema.pointer_to(variable, Ty::VOID);
            let store = self.sema.add(Form::Assign(slot, address), Ty::VOID_POINTER, at);
            stores.push(Statement { action: Action::Evaluate(store), line, guard: None });
        }
        self.sema.body.statements.splice(..0, stores);
        Ok(())
    }
}

fn variable_size(at: Pos) -> Box<Fault> {
    Fault::unsupported(at, "types of variable size in functions inside functions")
}
