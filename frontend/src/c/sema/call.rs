//! Calls of functions.

use cranelift_entity::EntityList;
use smallvec::SmallVec;
use tdcc_ir::{Line, Op};

use super::Sema;
use crate::c::{
    abi,
    error::{Fault, Result, arguments, fail},
    globals::Global,
    lex::Pos,
    tree::{ExprId, Form},
    types::{Length, Prototype, Ty},
};

/// The size of the largest argument or result.
const MAX_ARGUMENT_BYTES: u64 = 1 << 28;

/// The arguments of a call, which are values, and its place.
pub struct Call {
    pub args: SmallVec<[ExprId; 8]>,
    pub at: Pos,
    pub line: Line,
}

impl Call {
    /// The arguments of a call of `name`, which takes exactly `N`.
    pub(super) fn exactly<const N: usize>(&self, name: &str) -> Result<[ExprId; N]> {
        self.args[..].try_into().map_err(|_| self.wrong_count(&format!("`{name}`"), N, false))
    }

    /// The same, for one that ignores further arguments.
    pub(super) fn at_least<const N: usize>(&self, name: &str) -> Result<[ExprId; N]> {
        let first = self.args.first_chunk().copied();
        first.ok_or_else(|| self.wrong_count(&format!("`{name}`"), N, true))
    }

    /// The same, for one that is an IR operation.
    pub(super) fn for_operation(&self, name: &str, op: Op) -> Result<&[ExprId]> {
        match op.arity().filter(|&count| count != self.args.len()) {
            Some(count) => Err(self.wrong_count(&format!("`{name}`"), count, false)),
            None => Ok(&self.args),
        }
    }

    pub(super) fn wrong_count(&self, callee: &str, wanted: usize, or_more: bool) -> Box<Fault> {
        let (wanted, found) = (arguments(wanted), self.args.len());
        let least = if or_more { "at least " } else { "" };
        Fault::new(self.at, format!("{callee} takes {least}{wanted}, but this call has {found}"))
    }
}

impl Sema<'_> {
    /// Whether control cannot go on after an expression.
    pub fn never_returns(&self, expr: ExprId) -> bool {
        let Form::Call { callee, .. } = self.form(expr) else { return false };
        self.body.direct_callee(callee).is_some_and(|id| self.globals[id].properties.no_return)
    }

    /// `callee(args)`.
    pub fn call(&mut self, callee: ExprId, mut call: Call) -> Result<ExprId> {
        let callee = self.value(callee)?;
        let function = self.types.pointee(self.ty(callee));
        let Some(prototype) = function.and_then(|ty| self.types.prototype(ty)).cloned() else {
            return fail(call.at, format!("{} is not a function", self.spell(callee)));
        };
        let direct = self.body.direct_callee(callee);
        self.check_count(&prototype, direct.map(|id| &self.globals[id]), &call)?;
        for (index, arg) in call.args.iter_mut().enumerate() {
            *arg = match prototype.params.get(index) {
                Some(&param) => self.argument(*arg, param)?,
                None => self.convert(*arg, self.types.promoted_argument(self.ty(*arg))),
            };
            self.check_passable(self.ty(*arg), self.at(*arg))?;
        }
        if !self.types.is_void(prototype.result) {
            self.check_passable(prototype.result, call.at)?;
        }
        if let Some(id) = direct.filter(|&id| self.globals[id].is_nested) {
            self.body.reads_chain |= self.globals[id].reads_chain;
            call.args.push(self.static_chain(call.at)?);
        }
        if let Some(id) = direct
            && let Some(cheaper) = self.known_call(id, callee, &call)?
        {
            return Ok(cheaper);
        }
        Ok(self.plain_call(callee, &call.args, prototype.result, &call))
    }

    /// What the functions inside a function take after their own arguments.
    pub fn static_chain(&mut self, at: Pos) -> Result<ExprId> {
        let chain = self.body.chain.unwrap_or_else(|| {
            let ty = self.types.array(Ty::VOID_POINTER, Length::Unknown);
            self.add_local(ty, at)
        });
        self.body.chain = Some(chain);
        let chain = self.local(chain, at);
        self.value(chain)
    }

    /// A call whose arguments are already converted.
    pub(super) fn plain_call(
        &mut self,
        callee: ExprId,
        args: &[ExprId],
        result: Ty,
        call: &Call,
    ) -> ExprId {
        let args = EntityList::from_slice(args, &mut self.body.lists);
        self.add(Form::Call { callee, args, line: call.line }, result, call.at)
    }

    fn check_count(
        &self,
        prototype: &Prototype,
        callee: Option<&Global>,
        call: &Call,
    ) -> Result<()> {
        let (wanted, found) = (prototype.params.len(), call.args.len());
        if prototype.unchecked || found == wanted || (found > wanted && prototype.variadic) {
            return Ok(());
        }
        let name = callee.map_or("this function".to_owned(), |it| format!("`{}`", it.name));
        Err(call.wrong_count(&name, wanted, prototype.variadic))
    }

    /// Refuses a type that cannot be an argument or a result.
    pub fn check_passable(&self, ty: Ty, at: Pos) -> Result<()> {
        match self.types.fixed_size(ty) {
            None => Err(self.incomplete(at, ty)),
            Some(size) if size > MAX_ARGUMENT_BYTES => {
                fail(at, "an argument or a result cannot be larger than 256 MiB")
            }
            _ if abi::is_unsupported(&self.types, ty) => Err(self.unsupported_type(at, ty)),
            _ => Ok(()),
        }
    }

    fn argument(&mut self, value: ExprId, param: Ty) -> Result<ExprId> {
        let ty = self.ty(value);
        let Some(record) = self.types.record(param).filter(|it| it.is_transparent && ty != param)
        else {
            return self.assigned(value, param);
        };
        let accepts = |member: &Ty| match (self.types.pointee(*member), self.types.pointee(ty)) {
            (Some(wanted), Some(found)) => self.are_interchangeable(wanted, found),
            (Some(_), None) => self.is_null(value),
            _ => self.types.compatible_unqualified(*member, ty),
        };
        let members = || record.fields.iter().map(|field| field.ty);
        let member = members().find(accepts).or(members().next()).unwrap_or(param);
        let value = self.assigned(value, member)?;
        Ok(self.union_of(value, param))
    }
}
