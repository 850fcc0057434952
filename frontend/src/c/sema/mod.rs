//! C's rules for expressions. The parser calls these as it goes, and each checks its operands,
//! makes conversions explicit, folds constants, and adds a node to the tree.

mod atomics;
mod bits;
mod builtins;
mod call;
mod complex;
mod convert;
mod fold;
mod fortify;
mod half;
mod intrinsics;
mod library;
mod math;
mod objects;
mod operators;
mod overflow;
mod processor;
mod vector;

use cranelift_entity::EntityList;
use rustc_hash::FxHashMap;
use tdcc_ir::{IntrinsicId, Module};

pub use self::{atomics::SEQUENTIAL, call::Call};
use super::{
    Options,
    debug::Describer,
    error::{Fault, Result, fail},
    globals::{GlobalId, Globals},
    instance::Instances,
    lex::Pos,
    tree::{Body, Builtin, ExprId, Form, Integer},
    types::{Ty, Types},
    warning::{MAX_WARNINGS, Severity, Warning},
};

/// What is known of the translation unit so far.
pub struct Sema<'a> {
    pub options: &'a Options,
    pub types: Types,
    pub globals: Globals,
    /// That of the external declaration being read.
    pub body: Body,
    pub module: Module,
    pub warnings: Vec<Fault>,
    /// Those that `#pragma GCC diagnostic` adds.
    pub pragma_warning_flags: Vec<String>,
    /// A static variable's initialiser is being read, so more counts as constant.
    pub in_static_initializer: bool,
    /// What is being read must be a constant, so nothing in it can wait for the optimiser.
    pub in_constant_expression: bool,
    /// `__builtin_object_size` has been seen, so where members end is noted.
    pub follows_members: bool,
    pub instances: Instances,
    /// With `-g` and without optimisation.
    pub describer: Option<Describer>,
    /// What each of the module's functions defines.
    pub defined_functions: Vec<GlobalId>,
    /// The thunk through which functions with `ms_abi` are called.
    pub microsoft_caller: Option<GlobalId>,
    /// The structure of which a `va_list` is an array.
    pub va_list_element: Ty,
    intrinsics: FxHashMap<&'static str, IntrinsicId>,
    library: FxHashMap<String, GlobalId>,
}

impl<'a> Sema<'a> {
    pub fn new(options: &'a Options, module: Module) -> Sema<'a> {
        let mut types = Types::new(options.unsigned_char);
        Sema {
            options,
            va_list_element: types.declare_record(false, "struct __va_list_tag".to_owned()),
            types,
            globals: Globals::default(),
            body: Body::default(),
            warnings: Vec::new(),
            pragma_warning_flags: Vec::new(),
            in_static_initializer: false,
            in_constant_expression: false,
            follows_members: false,
            instances: Instances::default(),
            describer: (options.debug && !options.optimize).then(Describer::default),
            defined_functions: Vec::new(),
            microsoft_caller: None,
            intrinsics: module.intrinsics.iter().map(|(id, it)| (it.builtin, id)).collect(),
            library: FxHashMap::default(),
            module,
        }
    }

    #[inline]
    pub fn add(&mut self, form: Form, ty: Ty, at: Pos) -> ExprId {
        self.body.add(form, ty, at)
    }

    #[inline]
    pub fn ty(&self, expr: ExprId) -> Ty {
        self.body[expr].ty
    }

    #[inline]
    pub fn form(&self, expr: ExprId) -> Form {
        self.body[expr].form
    }

    #[inline]
    pub fn at(&self, expr: ExprId) -> Pos {
        self.body[expr].at
    }

    /// An integer or pointer constant, wrapped to its type.
    pub fn int(&mut self, value: impl Into<i128>, ty: Ty, at: Pos) -> ExprId {
        let value = self.wrap(value.into(), ty);
        self.add(Form::Int(Integer::new(value)), ty, at)
    }

    /// The zero of an arithmetic or a pointer type.
    pub fn zero(&mut self, ty: Ty, at: Pos) -> ExprId {
        let zero = self.int(0, Ty::INT, at);
        self.convert(zero, ty)
    }

    /// The value of an integer or pointer constant.
    #[inline]
    pub fn as_int(&self, expr: ExprId) -> Option<i128> {
        match self.form(expr) {
            Form::Int(value) => Some(value.get()),
            _ => None,
        }
    }

    /// The value of what must be an integer constant. `what` names it in the error.
    pub fn required_int(&self, expr: ExprId, what: &str) -> Result<i128> {
        match self.as_int(expr) {
            Some(value) if self.types.is_int(self.ty(expr)) => Ok(value),
            _ => fail(self.at(expr), format!("{what} must be an integer constant")),
        }
    }

    /// An expression without an effect or a value.
    fn nothing(&mut self, at: Pos) -> ExprId {
        self.add(Form::Void, Ty::VOID, at)
    }

    /// Evaluates `first` for its effects, and then `second`.
    pub fn then(&mut self, first: ExprId, second: ExprId) -> ExprId {
        match self.form(first) {
            Form::Void => second,
            _ => self.add(Form::Comma(first, second), self.ty(second), self.at(second)),
        }
    }

    /// Splits a value into an expression that computes it, and one that uses it again.
    pub fn save(&mut self, value: ExprId) -> (ExprId, ExprId) {
        let at = self.at(value);
        if let Form::Int(_) | Form::Float(_) = self.form(value) {
            return (self.nothing(at), value);
        }
        let temp = self.body.temps.push(());
        let bind = self.add(Form::Bind(temp, value), Ty::VOID, at);
        (bind, self.add(Form::Temp(temp), self.ty(value), at))
    }

    /// Computes a value once, after `effects`, and gives what uses it again.
    fn keep(&mut self, value: ExprId, effects: &mut ExprId) -> ExprId {
        let (compute, value) = self.save(value);
        if !matches!(self.form(compute), Form::Void) {
            *effects = self.then(*effects, compute);
        }
        value
    }

    /// Evaluates every argument for its effects.
    fn discard(&mut self, args: &[ExprId], at: Pos) -> ExprId {
        let nothing = self.nothing(at);
        args.iter().fold(nothing, |before, &arg| match self.form(arg) {
            Form::Int(_) => before,
            _ => {
                let effect = self.convert(arg, Ty::VOID);
                self.then(before, effect)
            }
        })
    }

    pub fn builtin(&mut self, builtin: Builtin, args: &[ExprId], ty: Ty, at: Pos) -> ExprId {
        let args = EntityList::from_slice(args, &mut self.body.lists);
        self.add(Form::Builtin(builtin, args), ty, at)
    }

    /// Records a warning, or fails if the flags make it an error.
    #[cold]
    pub fn warn(&mut self, warning: Warning, at: Pos, message: impl Into<String>) -> Result<()> {
        let flags = self.options.warning_flags.iter().chain(&self.pragma_warning_flags);
        match warning.severity(flags, self.options.standard.year) {
            Severity::Error => return fail(at, message),
            Severity::Warning if self.warnings.len() < MAX_WARNINGS => {
                self.warnings.push(*Fault::new(at, message))
            }
            _ => {}
        }
        Ok(())
    }

    /// The type of an expression, in backquotes.
    pub fn spell(&self, expr: ExprId) -> String {
        self.spell_type(self.ty(expr))
    }

    /// A type, in backquotes.
    pub fn spell_type(&self, ty: Ty) -> String {
        format!("`{}`", self.types.spell(ty))
    }

    pub fn incomplete(&self, at: Pos, ty: Ty) -> Box<Fault> {
        Fault::new(at, format!("the type {} is incomplete here", self.spell_type(ty)))
    }

    pub fn unsupported_type(&self, at: Pos, ty: Ty) -> Box<Fault> {
        Fault::unsupported(at, &format!("values of the type {}", self.spell_type(ty)))
    }
}
