//! Declarators: the pointers, arrays and functions that wrap a name.

use smallvec::SmallVec;
use tdcc_ir::Op;

use super::{
    MAX_NESTING, Parser,
    attributes::Attributes,
    scope::{Binding, ParameterTypes},
    specifiers::{Specifiers, qualifier},
    too_deep,
};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Name, Pos, Tok},
    properties::Properties,
    tree::{ExprId, LocalId},
    types::{ATOMIC, Kind, Length, MAX_SIZE, Prototype, Qualifiers, Ty},
};

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    Required,
    Optional,
    Forbidden,
}

/// A declarator, applied to its specifiers.
pub struct Declarator {
    pub name: Option<Name>,
    pub ty: Ty,
    pub at: Pos,
    /// Its own and those of the specifiers.
    pub attributes: Attributes,
    /// The parameters, if it declares a function.
    pub params: Option<Box<Parameters>>,
    /// The initialiser that the type was inferred from.
    pub value: Option<ExprId>,
    /// What stands in the brackets, if it declares an array: `int a[const]`.
    array_qualifiers: Qualifiers,
}

/// A parameter list, as a definition needs it.
#[derive(Default)]
pub struct Parameters {
    pub list: SmallVec<[(Option<Name>, LocalId); 6]>,
    /// What computes the sizes of the variable-length arrays in their types.
    pub sizes: Vec<ExprId>,
    pub types: ParameterTypes,
    /// It is empty, or has names without types.
    pub is_old_style: bool,
    variadic: bool,
}

enum Derivation {
    Pointer(Qualifiers),
    Array(Bound, Qualifiers),
    Function(Box<Parameters>),
    /// `aligned` before or after a `*` belongs to the type at that place.
    Aligned(u32),
}

enum Bound {
    Absent,
    /// `[*]`.
    Unspecified,
    Given(ExprId),
}

/// From the name outwards.
type Derivations = SmallVec<[Derivation; 3]>;

impl Parser<'_> {
    /// Reads specifiers, of which there must be some. `what` is what they are for.
    fn required_specifiers(&mut self, what: &str) -> Result<Specifiers> {
        let (start, specifiers) = (self.passed, self.specifiers()?);
        match self.token.kind {
            _ if self.passed > start => Ok(specifiers),
            Tok::Identifier => Err(self.undeclared("type", self.token.name, self.token.start)),
            _ => Err(self.expected(what)),
        }
    }

    /// Reads specifiers that have a type and no storage class.
    pub(super) fn type_specifiers(&mut self, what: &str) -> Result<Specifiers> {
        let specifiers = self.required_specifiers(what)?;
        if specifiers.storage.is_some() || specifiers.thread_local || specifiers.is_inferred {
            return fail(specifiers.at, format!("{what} cannot have a storage class"));
        }
        Ok(specifiers)
    }

    /// Reads a type, as in a cast.
    pub(super) fn type_name(&mut self) -> Result<Ty> {
        self.nested(|parser| {
            let specifiers = parser.type_specifiers("a type")?;
            let declarator = parser.declarator(&specifiers, Naming::Forbidden)?;
            Ok(parser.realigned(&declarator))
        })
    }

    /// The type of a declarator whose alignment belongs to that type and not to a variable.
    pub(super) fn realigned(&mut self, declarator: &Declarator) -> Ty {
        match declarator.attributes.properties.align {
            align if align == 0 || align == declarator.attributes.replaced_align => declarator.ty,
            align => self.sema.types.aligned(declarator.ty, align),
        }
    }

    /// Reads a declarator, with the `asm` label and the attributes after it.
    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        naming: Naming,
    ) -> Result<Declarator> {
        let mut declarator = Declarator {
            name: None,
            ty: specifiers.ty,
            at: self.token.start,
            attributes: specifiers.attributes.clone(),
            params: None,
            value: None,
            array_qualifiers: 0,
        };
        let mut derivations = Derivations::new();
        self.derivations(naming, &mut declarator, &mut derivations)?;
        self.attributes(&mut declarator.attributes)?;
        if naming == Naming::Required && self.eat(Tok::Asm) {
            declarator.attributes.properties.texts_mut().link_name =
                Some(self.parenthesized(Self::symbol_name)?);
            self.attributes(&mut declarator.attributes)?;
        }
        let at = declarator.at;
        // A vector is made of the specifiers' type, but a mode is that of the declared one.
        let outer_mode = declarator.attributes.mode.take_if(|_| !derivations.is_empty());
        let mut ty = self.resized(specifiers.ty, &declarator.attributes, at)?;
        while let Some(derivation) = derivations.pop() {
            declarator.params = None;
            ty = match derivation {
                Derivation::Pointer(qualifiers) => self.sema.types.pointer(ty).with(qualifiers),
                Derivation::Aligned(align) => self.sema.types.aligned(ty, align),
                Derivation::Array(bound, qualifiers) => {
                    declarator.array_qualifiers = qualifiers;
                    self.array_of(ty, bound, at)?
                }
                Derivation::Function(params) => {
                    let no_cf_check = declarator.attributes.properties.no_cf_check;
                    self.function_returning(ty, declarator.params.insert(params), no_cf_check, at)?
                }
            };
            self.check_depth(ty, at)?;
        }
        ty = self.with_mode(ty, outer_mode, at)?;
        declarator.ty = if declarator.attributes.ms_abi { self.with_ms_abi(ty, at)? } else { ty };
        Ok(declarator)
    }

    /// Gives the attribute `ms_abi` to the function that a type is, or leads to.
    fn with_ms_abi(&mut self, ty: Ty, at: Pos) -> Result<Ty> {
        let types = &mut self.sema.types;
        if let Some(prototype) = types.prototype(ty) {
            if types.pointee(prototype.result).is_some_and(|it| types.is_function(it)) {
                return Err(Fault::unsupported(
                    at,
                    "`ms_abi` on a function that returns a pointer to one",
                ));
            }
            return Ok(
                types.function(Prototype { is_microsoft: true, ..Prototype::clone(prototype) })
            );
        }
        let (Kind::Pointer(inner) | Kind::Array(inner, _)) = types.kind(ty) else {
            return fail(at, "`ms_abi` needs a function, or a pointer to one");
        };
        let (inner, types) = (self.with_ms_abi(inner, at)?, &mut self.sema.types);
        Ok(match types.kind(ty) {
            Kind::Array(_, length) => types.array(inner, length),
            _ => types.pointer(inner).with(ty.qualifiers()),
        })
    }

    pub(super) fn check_depth(&self, ty: Ty, at: Pos) -> Result<Ty> {
        if self.sema.types.depth(ty) > MAX_NESTING { too_deep(at) } else { Ok(ty) }
    }

    fn derivations(
        &mut self,
        naming: Naming,
        declarator: &mut Declarator,
        out: &mut Derivations,
    ) -> Result<()> {
        let (mut pointers, attributes) = (Derivations::new(), &mut declarator.attributes);
        let (is_grouped, own_align) =
            (self.previous.kind == Tok::LParen, attributes.properties.align);
        let aligned = |attributes: &mut Attributes| {
            Some(std::mem::take(&mut attributes.properties.align))
                .filter(|&it| it != 0)
                .map(Derivation::Aligned)
        };
        attributes.properties.align = 0;
        if is_grouped {
            self.inner_attributes(attributes)?;
            if self.at(Tok::Star) {
                pointers.extend(aligned(attributes));
            }
        } else {
            self.attributes(attributes)?;
        }
        let own_align = own_align.max(std::mem::take(&mut attributes.properties.align));
        while self.eat(Tok::Star) {
            pointers.push(Derivation::Pointer(self.qualifiers(attributes)?));
            pointers.extend(aligned(attributes));
        }
        attributes.properties.align = own_align;
        if self.at(Tok::Identifier) && naming != Naming::Forbidden {
            (declarator.name, declarator.at) = (Some(self.token.name), self.token.start);
            self.pass_declared_name();
        } else if self.at(Tok::LParen) && (naming == Naming::Required || self.is_grouping()) {
            self.nested(|it| it.parenthesized(|it| it.derivations(naming, declarator, out)))?;
        } else if naming == Naming::Required {
            return Err(self.expected("a name"));
        }
        loop {
            if self.at_attribute() {
                self.attributes(&mut declarator.attributes)?;
            } else if self.eat(Tok::LBracket) {
                out.push(self.array_suffix()?);
            } else if self.at(Tok::LParen) {
                let params = self.nested(|it| it.parenthesized(Self::parameters))?;
                out.push(Derivation::Function(Box::new(params)));
            } else {
                while let Some(pointer) = pointers.pop() {
                    out.push(pointer);
                }
                return Ok(());
            }
        }
    }

    /// Whether the `(` here, where no name is needed, groups a declarator and lists no parameters.
    fn is_grouping(&mut self) -> bool {
        let next = self.peek();
        next.kind == Tok::Attribute
            || !(self.starts_type(next) || matches!(next.kind, Tok::RParen | Tok::Ellipsis))
    }

    /// Reads attributes within a declarator. Those before a `*` belong to the type that it points
    /// at, and say nothing of what is declared.
    #[inline]
    fn inner_attributes(&mut self, attributes: &mut Attributes) -> Result<()> {
        if self.at_attribute() {
            let before = attributes.properties.clone();
            self.attributes(attributes)?;
            if self.at(Tok::Star) {
                let Properties { align, no_cf_check, .. } = attributes.properties;
                attributes.properties = Properties { align, no_cf_check, ..before };
            }
        }
        Ok(())
    }

    fn qualifiers(&mut self, attributes: &mut Attributes) -> Result<Qualifiers> {
        let mut qualifiers = 0;
        loop {
            self.inner_attributes(attributes)?;
            let Some(qualifier) = qualifier(self.token.kind) else { return Ok(qualifiers) };
            qualifiers |= qualifier;
            self.advance();
        }
    }

    fn array_suffix(&mut self) -> Result<Derivation> {
        self.eat(Tok::Static);
        let qualifiers = self.qualifiers(&mut Attributes::default())?;
        self.eat(Tok::Static);
        let bound = if self.at(Tok::RBracket) {
            Bound::Absent
        } else if self.at(Tok::Star) && self.peek().kind == Tok::RBracket {
            self.advance();
            Bound::Unspecified
        } else {
            let length = self.as_constant(Self::assignment)?;
            Bound::Given(self.sema.integer(length, "the length of an array")?)
        };
        self.expect(Tok::RBracket)?;
        Ok(Derivation::Array(bound, qualifiers))
    }

    fn array_of(&mut self, element: Ty, bound: Bound, at: Pos) -> Result<Ty> {
        let sema = &mut self.sema;
        if sema.types.is_function(element) {
            return fail(at, "an array cannot hold functions");
        } else if !sema.types.is_complete(element) {
            return Err(sema.incomplete(at, element));
        }
        let length = match bound {
            Bound::Absent => Length::Unknown,
            Bound::Unspecified => Length::Variable(sema.add_local(Ty::ULONG, at)),
            Bound::Given(count) => match (sema.as_int(count), sema.types.fixed_size(element)) {
                (Some(..0), _) => {
                    return fail(sema.at(count), "the length of this array is negative");
                }
                (Some(count), Some(size)) if count <= (MAX_SIZE / size.max(1)).into() => {
                    Length::Fixed(count as u64)
                }
                (Some(_), Some(_)) => return fail(sema.at(count), "this array is too large"),
                _ => {
                    let (count, each) =
                        (sema.convert(count, Ty::ULONG), sema.size_of(element, at)?);
                    let bytes = sema.arithmetic(Op::Mul, count, each, Ty::ULONG, at);
                    let (size, store) = sema.hidden_variable(bytes);
                    self.sizes.push(store);
                    Length::Variable(size)
                }
            },
        };
        Ok(sema.types.array(element, length))
    }

    fn function_returning(
        &mut self,
        result: Ty,
        params: &Parameters,
        no_cf_check: bool,
        at: Pos,
    ) -> Result<Ty> {
        let Self { sema, .. } = self;
        if sema.types.is_array(result) || sema.types.is_function(result) {
            return fail(at, "a function cannot return an array or a function");
        }
        let typed = if params.is_old_style { &[][..] } else { &params.list };
        let types =
            typed.iter().map(|&(_, local)| sema.types.unqualified(sema.body.locals[local].ty));
        let prototype = Prototype {
            result: sema.types.unqualified(result),
            params: types.collect(),
            variadic: params.variadic,
            unchecked: params.is_old_style,
            no_cf_check,
            is_microsoft: false,
        };
        Ok(sema.types.function(prototype))
    }

    fn parameters(&mut self) -> Result<Parameters> {
        let mut params = Parameters::default();
        let is_name = self.at(Tok::Identifier) && self.typedef(self.token).is_none();
        if self.at(Tok::RParen) || (is_name && matches!(self.peek().kind, Tok::Comma | Tok::RParen))
        {
            params.is_old_style = is_name || !self.is_c23();
            while !self.at(Tok::RParen) && (params.list.is_empty() || self.eat(Tok::Comma)) {
                let (name, at) = self.identifier()?;
                params.list.push((Some(name), self.sema.add_local(Ty::INT, at)));
            }
            return Ok(params);
        }
        let first_size = self.sizes.len();
        self.scopes.enter();
        loop {
            if (self.is_c23() || !params.list.is_empty()) && self.eat(Tok::Ellipsis) {
                params.variadic = true;
                break;
            }
            let specifiers = self.parameter_specifiers()?;
            let declarator = self.declarator(&specifiers, Naming::Optional)?;
            let is_alone = params.list.is_empty() && self.at(Tok::RParen);
            if is_alone && declarator.ty == Ty::VOID && declarator.name.is_none() {
                break;
            }
            let ty = self.parameter_type(&declarator)?;
            let local = self.sema.add_local(ty, declarator.at);
            if let Some(name) = declarator.name {
                self.bind(name, Binding::Local(local), declarator.at)?;
            }
            params.list.push((declarator.name, local));
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        params.types = self.scopes.leave_parameters();
        params.sizes = self.sizes.split_off(first_size);
        Ok(params)
    }

    pub(super) fn parameter_specifiers(&mut self) -> Result<Specifiers> {
        let specifiers = self.required_specifiers("a parameter")?;
        if specifiers.storage.is_some_and(|it| it != Tok::Register) || specifiers.is_inferred {
            return fail(specifiers.at, "a parameter's only storage class is `register`");
        }
        Ok(specifiers)
    }

    /// The type that a parameter has, with arrays and functions made pointers.
    pub(super) fn parameter_type(&mut self, declarator: &Declarator) -> Result<Ty> {
        let (types, ty) = (&mut self.sema.types, declarator.ty);
        match types.kind(ty) {
            Kind::Array(element, _) => {
                Ok(types.pointer(element).with(declarator.array_qualifiers & !ATOMIC))
            }
            Kind::Function(_) => Ok(types.pointer(ty)),
            Kind::Void => fail(declarator.at, "`void` can only stand alone among parameters"),
            _ => Ok(ty),
        }
    }
}
