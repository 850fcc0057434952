//! Describes variables and their types for a debugger.
//!
//! The parser notes each name and block. A type is described when a variable first needs it, but a
//! record's members only at the end of the unit, when it is as complete as it will be.

use rustc_hash::FxHashMap;
use tdcc_ir::{
    Line, Slot, Symbol,
    debug::{
        self, DebugInfo, Location, Member, Representation, Size, SourceType, TypeId, Variable,
    },
};

use super::{
    globals::{GlobalId, Globals},
    lex::{Name, Names},
    tree::LocalId,
    types::{CONST, Kind, Length, Prototype, Ty, Types, VOLATILE},
};

/// Where a named variable lives.
#[derive(Clone, Copy, Debug)]
pub enum Storage {
    Local(LocalId),
    /// A variable-length array of this type, whose address is in this variable.
    Array(LocalId, Ty),
    Static(GlobalId),
}

/// A variable that a function declares.
#[derive(Clone, Debug)]
pub struct Declared {
    pub name: String,
    pub storage: Storage,
    pub line: Line,
    pub scope: Option<usize>,
}

/// The function that a variable is in, and the slots of its variables.
pub type Frame<'a> = Option<(Symbol, &'a dyn Fn(LocalId) -> Option<Slot>)>;

/// What is described so far, and what the parser has noted.
#[derive(Default)]
pub struct Describer {
    pub info: DebugInfo,
    /// Those at file scope.
    pub typedefs: Vec<(Name, Ty)>,
    pub enumerators: FxHashMap<Ty, Vec<(String, i128)>>,
    /// The variables at file scope.
    pub globals: Vec<(GlobalId, Line)>,
    described: FxHashMap<Ty, TypeId>,
    unfilled: Vec<(Ty, TypeId)>,
}

/// The name after `struct`, `union` or `enum`.
fn tag(types: &Types, ty: Ty) -> Option<String> {
    Some(types.spell(ty).split_once(' ')?.1.to_owned()).filter(|tag| !tag.starts_with('<'))
}

impl Describer {
    pub fn prototype(
        &mut self,
        types: &Types,
        prototype: &Prototype,
        frame: Frame,
    ) -> debug::Prototype {
        debug::Prototype {
            result: self.ty(types, prototype.result, frame),
            params: prototype.params.iter().map(|&ty| self.ty(types, ty, frame)).collect(),
            variadic: prototype.variadic,
            is_checked: !prototype.unchecked,
        }
    }

    pub fn ty(&mut self, types: &Types, ty: Ty, frame: Frame) -> TypeId {
        let ty = types.unqualified(ty).with(ty.qualifiers() & (CONST | VOLATILE));
        if let Some(&known) = self.described.get(&ty) {
            return known;
        }
        let description = match ty.bare() {
            bare if ty.is(CONST) => {
                SourceType::Const(self.ty(types, bare.with(ty.qualifiers() & VOLATILE), frame))
            }
            bare if ty.is(VOLATILE) => SourceType::Volatile(self.ty(types, bare, frame)),
            _ => self.unqualified(types, ty, frame),
        };
        let id = self.info.types.push(description);
        if ty == ty.bare() && types.record(ty).is_some() {
            self.unfilled.push((ty, id));
        }
        // Such a type names a variable of its own function.
        if !types.is_variably_modified(ty) {
            self.described.insert(ty, id);
        }
        id
    }

    fn unqualified(&mut self, types: &Types, ty: Ty, frame: Frame) -> SourceType {
        let size = types.size(ty);
        let basic =
            |representation| SourceType::Basic { name: types.spell(ty), size, representation };
        match types.kind(ty) {
            Kind::Void => SourceType::Void,
            Kind::Int { .. } if types.underlying(ty) != ty => SourceType::Enumeration {
                name: tag(types, ty),
                size,
                underlying: self.ty(types, types.underlying(ty), frame),
                values: self.enumerators.get(&ty).cloned().unwrap_or_default(),
            },
            Kind::Int { .. } if ty == Ty::BOOL => basic(Representation::Boolean),
            Kind::Int { signed } => basic(match (signed, ty <= Ty::UCHAR) {
                (true, true) => Representation::SignedChar,
                (false, true) => Representation::UnsignedChar,
                (true, false) => Representation::Signed,
                (false, false) => Representation::Unsigned,
            }),
            Kind::Float(_) => basic(Representation::Float),
            Kind::Complex(part) if types.is_float(part) => basic(Representation::ComplexFloat),
            Kind::Complex(part) => SourceType::Array(self.ty(types, part, frame), Some(2)),
            Kind::Vector(lane, count) => {
                SourceType::Vector(self.ty(types, lane, frame), count.into())
            }
            Kind::Unsupported => SourceType::Array(self.ty(types, Ty::UCHAR, frame), Some(size)),
            Kind::Pointer(to) => SourceType::Pointer(self.ty(types, to, frame)),
            Kind::Function(_) => SourceType::Function(self.prototype(
                types,
                types.prototype(ty).expect("it is a function"),
                frame,
            )),
            Kind::Record(id) => SourceType::Record {
                name: tag(types, ty),
                is_union: types.records[id].is_union,
                size: None,
                members: Vec::new(),
            },
            Kind::Array(inner, length) => {
                let size_of = |ty| match types.kind(ty) {
                    Kind::Array(_, Length::Variable(bytes)) => frame?.1(bytes).map(Size::In),
                    _ => Some(Size::Fixed(types.size(ty).max(1))),
                };
                let element = self.ty(types, inner, frame);
                match (length, frame, size_of(ty).zip(size_of(inner))) {
                    (Length::Fixed(count), ..) => SourceType::Array(element, Some(count)),
                    (Length::Variable(_), Some((function, _)), Some(sizes)) => {
                        SourceType::VariableArray { element, function, sizes: sizes.into() }
                    }
                    _ => SourceType::Array(element, None),
                }
            }
        }
    }

    /// Adds the variables at file scope, the members of records, and the names of types.
    pub fn finish(mut self, types: &Types, globals: &Globals, names: &Names) -> DebugInfo {
        for (id, line) in std::mem::take(&mut self.globals) {
            let Some(symbol) = globals[id].symbol else { continue };
            let (name, ty) = (globals[id].name.clone(), self.ty(types, globals[id].ty, None));
            let location = Location::Static(symbol);
            self.info.globals.push(Variable {
                name,
                ty,
                line,
                location,
                is_parameter: false,
                scope: None,
            });
        }
        // An enumerator may be used where no variable has its type.
        let mut enumerations: Vec<Ty> = self.enumerators.keys().copied().collect();
        enumerations.sort_unstable();
        enumerations.into_iter().for_each(|ty| _ = self.ty(types, ty, None));
        self.fill_records(types, names);
        for (name, ty) in std::mem::take(&mut self.typedefs) {
            let target = types.unqualified(types.pointee(ty).unwrap_or(types.innermost(ty)));
            if self.described.contains_key(&target) {
                let ty = self.ty(types, ty, None);
                self.info.types.push(SourceType::Typedef(names.text(name).to_owned(), ty));
            }
        }
        self.info
    }

    fn fill_records(&mut self, types: &Types, names: &Names) {
        while let Some((ty, id)) = self.unfilled.pop() {
            let fields = types.record(ty).into_iter().flat_map(|record| &record.fields);
            let all = fields.map(|field| Member {
                name: field.name.map(|name| names.text(name).to_owned()),
                ty: self.ty(types, field.ty, None),
                bit_offset: 8 * field.offset + field.bits.map_or(0, |bits| bits.shift.into()),
                width: field.bits.map(|bits| bits.width),
            });
            let all = all.collect();
            if let SourceType::Record { size, members, .. } = &mut self.info.types[id] {
                (*size, *members) = (types.fixed_size(ty), all);
            }
        }
    }
}
