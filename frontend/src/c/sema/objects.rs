//! Expressions that designate objects: variables, `*`, `&`, `[]`, `.` and literals.

use tdcc_ir::Op;

use super::Sema;
use crate::c::{
    error::{Fault, Result, fail},
    globals::GlobalId,
    lex::{Name, Names, Pos, Tok},
    tree::{Base, Expr, ExprId, Form, Initializer, Local, LocalId},
    types::{ATOMIC, Kind, Length, Ty},
};

impl Sema<'_> {
    pub fn add_local(&mut self, ty: Ty, at: Pos) -> LocalId {
        self.body.locals.push(Local { ty, align: 0, is_register: false, at })
    }

    pub fn local(&mut self, local: LocalId, at: Pos) -> ExprId {
        self.add(Form::Object(Base::Local(local), 0), self.body.locals[local].ty, at)
    }

    /// A variable without a name, and the expression that stores `value` in it.
    pub fn hidden_variable(&mut self, value: ExprId) -> (LocalId, ExprId) {
        let at = self.at(value);
        let local = self.add_local(self.ty(value), at);
        let object = self.local(local, at);
        (local, self.add(Form::Assign(object, value), self.ty(value), at))
    }

    pub fn global(&mut self, id: GlobalId, at: Pos) -> ExprId {
        self.add(Form::Object(Base::Global(id), 0), self.globals[id].ty, at)
    }

    /// A string literal, from its elements without the final zero.
    pub fn string(&mut self, mut bytes: Vec<u8>, element: Ty, at: Pos) -> ExprId {
        let width = self.types.size(element);
        bytes.resize(bytes.len() + width as usize, 0);
        let ty = self.types.array(element, Length::Fixed(bytes.len() as u64 / width));
        let id = self.globals.string(bytes, ty, at);
        self.global(id, at)
    }

    /// The expression that runs an initialiser.
    pub fn initialize(&mut self, initializer: Initializer, at: Pos) -> ExprId {
        let id = self.body.initializers.push(initializer);
        self.add(Form::Initialize(id), Ty::VOID, at)
    }

    /// A local object that is initialised each time the expression is evaluated.
    pub fn initialized(&mut self, initializer: Initializer, at: Pos) -> ExprId {
        let object = self.local(initializer.local, at);
        let (fill, ty) = (self.initialize(initializer, at), self.ty(object));
        let address = self.pointer_to(object, ty);
        let address = self.then(fill, address);
        self.object_at(address, ty, at)
    }

    /// The address of an object, as a pointer to `pointee`.
    pub fn pointer_to(&mut self, object: ExprId, pointee: Ty) -> ExprId {
        let Expr { form: Form::Object(base, offset), at, .. } = self.body[object] else {
            unreachable!("only objects have addresses")
        };
        let ty = self.types.pointer(pointee);
        match base {
            Base::Pointer(pointer) if let Some(start) = self.as_int(pointer) => {
                self.int(start + i128::from(offset), ty, at)
            }
            _ => {
                let address = self.add(Form::Address(base, offset), ty, at);
                self.inherit_member(object, address)
            }
        }
    }

    /// The object of type `ty` that a pointer points at.
    pub fn object_at(&mut self, pointer: ExprId, ty: Ty, at: Pos) -> ExprId {
        match self.form(pointer) {
            Form::Address(base, offset) => {
                let object = self.add(Form::Object(base, offset), ty, at);
                self.inherit_member(pointer, object)
            }
            _ => self.add(Form::Object(Base::Pointer(pointer), 0), ty, at),
        }
    }

    /// `&expr`.
    pub fn address_of(&mut self, expr: ExprId, at: Pos) -> Result<ExprId> {
        match self.form(expr) {
            Form::Object(Base::Local(local), _) if self.body.locals[local].is_register => {
                fail(at, "a `register` variable has no address")
            }
            Form::Object(..) if self.is_lvalue(expr) => Ok(self.pointer_to(expr, self.ty(expr))),
            Form::BitField(..) => fail(at, "a bit-field has no address"),
            _ => fail(at, "`&` needs an object or a function, not a value"),
        }
    }

    pub fn is_lvalue(&self, expr: ExprId) -> bool {
        match self.form(expr) {
            Form::Object(base, _) => !matches!(base, Base::Value(_)),
            Form::BitField(object, _) => self.is_lvalue(object),
            _ => false,
        }
    }

    /// `*expr`.
    pub fn dereference(&mut self, expr: ExprId, at: Pos) -> Result<ExprId> {
        let pointer = self.value(expr)?;
        match self.types.pointee(self.ty(pointer)) {
            Some(pointee) => Ok(self.object_at(pointer, pointee, at)),
            None => fail(at, format!("a pointer is needed here, not {}", self.spell(pointer))),
        }
    }

    /// `left[right]`.
    pub fn subscript(&mut self, left: ExprId, right: ExprId, at: Pos) -> Result<ExprId> {
        if self.types.is_vector(self.ty(left)) {
            return self.lane(left, right, at);
        }
        let (mut pointer, mut index) = (self.value(left)?, self.value(right)?);
        if self.types.is_int(self.ty(pointer)) {
            (pointer, index) = (index, pointer);
        }
        if self.types.pointee(self.ty(pointer)).is_none_or(|it| self.types.is_function(it)) {
            return fail(at, format!("{} is neither an array nor a pointer", self.spell(left)));
        }
        let index = self.integer(index, "an index")?;
        let address = self.binary(Tok::Plus, pointer, index, at)?;
        self.dereference(address, at)
    }

    /// `record.name`.
    pub fn member(&mut self, record: ExprId, name: Name, names: &Names, at: Pos) -> Result<ExprId> {
        let ty = self.ty(record);
        let Some(field) = self.types.member(ty, name) else {
            return Err(self.no_member(ty, name, names, at));
        };
        let (base, offset) = match self.form(record) {
            Form::Object(base, offset) => (base, offset),
            _ => (Base::Value(record), 0),
        };
        let ty = self.types.qualified(field.ty, ty.qualifiers() & !ATOMIC);
        let object = self.add(Form::Object(base, offset.wrapping_add(field.offset as i64)), ty, at);
        self.body.latest_member = Some((object, field.align));
        if self.follows_members {
            self.note_member(record, field, object);
        }
        match field.bits {
            Some(bits) => Ok(self.add(Form::BitField(object, bits), ty, at)),
            None => Ok(object),
        }
    }

    /// Says why `ty` has no member `name`.
    #[cold]
    pub fn no_member(&self, ty: Ty, name: Name, names: &Names, at: Pos) -> Box<Fault> {
        let (spelt, name) = (self.spell_type(ty), names.text(name));
        let fault = Fault::new(at, format!("{spelt} has no member `{name}`"));
        match self.types.kind(ty) {
            Kind::Record(_) if !self.types.is_complete(ty) => self.incomplete(at, ty),
            Kind::Record(id) => {
                let members = self.types.records[id].fields.iter().filter_map(|field| field.name);
                fault.suggest(name, members.map(|member| names.text(member)))
            }
            Kind::Pointer(_) => fault.note("it is a pointer, whose members are reached with `->`"),
            _ => fault,
        }
    }

    /// The size of a type, which for a variable-length array is no constant.
    pub fn size_of(&mut self, ty: Ty, at: Pos) -> Result<ExprId> {
        match (self.types.fixed_size(ty), self.types.kind(ty)) {
            (Some(size), _) => Ok(self.int(size, Ty::ULONG, at)),
            (None, Kind::Void | Kind::Function(_)) => Ok(self.int(1, Ty::ULONG, at)),
            (None, Kind::Array(_, Length::Variable(size))) => {
                let size = self.local(size, at);
                self.value(size)
            }
            (None, _) => Err(self.incomplete(at, ty)),
        }
    }

    /// `pointer + index` or `pointer - index`.
    pub(super) fn step(
        &mut self,
        op: Op,
        pointer: ExprId,
        index: ExprId,
        at: Pos,
    ) -> Result<ExprId> {
        let ty = self.ty(pointer);
        let size = self.size_of(self.types.pointee(ty).unwrap_or(Ty::VOID), at)?;
        let mut bytes = self.convert(index, Ty::LONG);
        if self.as_int(size) != Some(1) {
            bytes = self.arithmetic(Op::Mul, bytes, size, Ty::LONG, at);
        }
        let start = match (self.form(pointer), self.as_int(bytes)) {
            // The constant part stays outermost, where it becomes a displacement.
            (Form::Address(Base::Pointer(start), offset), None) if offset != 0 => {
                let moved = self.arithmetic(op, start, bytes, ty, at);
                return Ok(self.add(Form::Address(Base::Pointer(moved), offset), ty, at));
            }
            (
                Form::Address(Base::Local(_) | Base::Global(_) | Base::Pointer(_), _)
                | Form::Int(_),
                _,
            )
            | (_, None) => pointer,
            _ => self.add(Form::Address(Base::Pointer(pointer), 0), ty, at),
        };
        let moved = self.arithmetic(op, start, bytes, ty, at);
        Ok(self.inherit_member(pointer, moved))
    }

    /// `left - right`, for two pointers.
    pub(super) fn distance(&mut self, left: ExprId, right: ExprId, at: Pos) -> Result<ExprId> {
        let size = self.size_of(self.types.pointee(self.ty(left)).unwrap_or(Ty::VOID), at)?;
        let bytes = self.arithmetic(Op::Sub, left, right, Ty::LONG, at);
        Ok(match self.as_int(size) {
            Some(0) => return fail(at, "these pointers point at objects of no size"),
            Some(1) => bytes,
            Some(size) if size.count_ones() == 1 => {
                let count = self.int(size.trailing_zeros(), Ty::LONG, at);
                self.arithmetic(Op::Sra, bytes, count, Ty::LONG, at)
            }
            _ => self.arithmetic(Op::SDiv, bytes, size, Ty::LONG, at),
        })
    }
}
