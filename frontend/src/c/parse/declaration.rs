//! Declarations of types, and of functions and variables that have linkage.

use tdcc_ir::Inlining;

use super::{
    Parser,
    declarator::{Declarator, Naming},
    scope::Binding,
    specifiers::Specifiers,
};
use crate::c::{
    error::{Fault, Result, fail},
    globals::{Global, GlobalId, Linkage, State},
    lex::{Name, Pos, Tok},
    types::{CONST, Kind, Prototype, Ty},
    warning::Warning,
};

impl Parser<'_> {
    /// Reads one thing at file scope.
    pub(super) fn external_declaration(&mut self) -> Result<()> {
        match self.token.kind {
            Tok::Semicolon | Tok::Extension => drop(self.advance()),
            Tok::StaticAssert => self.static_assertion()?,
            Tok::Asm => self.file_assembly()?,
            Tok::Identifier | Tok::Star | Tok::LParen | Tok::LBracket => self.declaration()?,
            kind if kind.is_specifier() => self.declaration()?,
            _ => return Err(self.expected("a declaration")),
        }
        Ok(())
    }

    /// Reads a declaration or a function's definition, in any scope.
    pub(super) fn declaration(&mut self) -> Result<()> {
        self.declaration_start = self.token.start;
        let visibility = self.tokens.pragmas.visibility.last().copied();
        let specifiers = self.specifiers()?;
        if self.eat(Tok::Semicolon) {
            self.compute_sizes(self.previous.line);
            return Ok(());
        }
        if specifiers.is_implicit {
            self.sema.warn(
                Warning::ImplicitInt,
                specifiers.at,
                "no type is given here, so it is `int`",
            )?;
        }
        if specifiers.thread_local
            && matches!(specifiers.storage, Some(Tok::Typedef | Tok::Auto | Tok::Register))
        {
            return fail(specifiers.at, "only `static` and `extern` go with `_Thread_local`");
        }
        let is_file_scope = self.scopes.is_file_scope();
        for index in 0.. {
            let line = self.token.line;
            let mut declarator = self.declarator(&specifiers, Naming::Required)?;
            let properties = &mut declarator.attributes.properties;
            properties.visibility = properties.visibility.or(visibility);
            let name = declarator.name.expect("the name is required");
            let is_typedef = specifiers.storage == Some(Tok::Typedef);
            if index == 0 && !is_typedef && self.is_at_body(&declarator) {
                return self.function_definition(name, &specifiers, declarator, line);
            }
            if !is_file_scope {
                self.compute_sizes(line);
            }
            if specifiers.is_inferred {
                self.infer_type(&specifiers, &mut declarator)?;
            }
            if specifiers.is_constexpr && declarator.value.is_none() && !self.at(Tok::Assign) {
                return fail(declarator.at, "a `constexpr` variable needs an initialiser");
            }
            if specifiers.is_constexpr {
                declarator.ty = self.sema.types.qualified(declarator.ty, CONST);
            }
            self.check_variable_size(&specifiers, &declarator)?;
            let has_linkage = specifiers.storage == Some(Tok::Extern)
                || self.sema.types.is_function(declarator.ty);
            if is_typedef {
                self.declare_typedef(name, &declarator)?;
            } else if has_linkage && !is_file_scope && specifiers.storage == Some(Tok::Auto) {
                self.declare_nested(name, &specifiers, declarator)?;
            } else if is_file_scope || has_linkage {
                self.linked_declaration(name, &specifiers, declarator)?;
            } else {
                self.local_declaration(name, &specifiers, declarator, line)?;
            }
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.expect(Tok::Semicolon)
    }

    /// Reads an initialiser, and gives the declarator its type.
    fn infer_type(&mut self, specifiers: &Specifiers, declarator: &mut Declarator) -> Result<()> {
        let is_typedef = specifiers.storage == Some(Tok::Typedef);
        if declarator.ty.bare() != Ty::INT || is_typedef || !self.eat(Tok::Assign) {
            return fail(
                declarator.at,
                "only a plain variable with an initialiser can take its type from that",
            );
        }
        let is_static = specifiers.storage == Some(Tok::Static) || self.scopes.is_file_scope();
        let outer = std::mem::replace(&mut self.sema.in_static_initializer, is_static);
        let value = self.value();
        self.sema.in_static_initializer = outer;
        declarator.ty =
            self.sema.ty(*declarator.value.insert(value?)).with(declarator.ty.qualifiers());
        Ok(())
    }

    fn is_at_body(&self, declarator: &Declarator) -> bool {
        declarator.params.as_ref().is_some_and(|params| {
            let has_bare_names = params.is_old_style && !params.list.is_empty();
            self.at(Tok::LBrace) || (has_bare_names && self.starts_type(self.token))
        })
    }

    fn check_variable_size(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Result<()> {
        let (types, ty) = (&self.sema.types, declarator.ty);
        if !types.is_variably_modified(ty) {
            return Ok(());
        }
        let is_forbidden = match specifiers.storage {
            _ if self.scopes.is_file_scope() => true,
            Some(Tok::Typedef) => false,
            Some(Tok::Extern) => true,
            Some(Tok::Static) => types.is_array(ty),
            _ => types.is_function(ty),
        };
        if is_forbidden {
            let fault = Fault::new(declarator.at, "the length of this array must be a constant");
            return Err(fault.note("only a function's local variables can have a variable size"));
        }
        self.nest.has_variable_typedef |= specifiers.storage == Some(Tok::Typedef);
        self.enter_guard().sealed = Some("the scope of a variable-length array");
        Ok(())
    }

    fn declare_typedef(&mut self, name: Name, declarator: &Declarator) -> Result<()> {
        let ty = self.realigned(declarator);
        let types = &mut self.sema.types;
        if let (Kind::Record(id), true) = (types.kind(ty), declarator.attributes.transparent_union)
        {
            types.records[id].is_transparent = types.records[id].is_union;
        }
        if let Some(describer) =
            self.sema.describer.as_mut().filter(|_| self.scopes.is_file_scope())
        {
            describer.typedefs.push((name, ty));
        }
        let text = self.tokens.names.text(name);
        types.name_if_anonymous(ty, text);
        match self.scopes.ordinary.get_innermost(name) {
            // It keeps the greatest alignment that it was ever given.
            Some(Binding::Typedef(old))
                if types.compatible(old, ty) && types.asked_layout(old).align > types.align(ty) =>
            {
                Ok(())
            }
            // Headers define `_Float32` and its like for compilers that lack them.
            Some(Binding::Typedef(old))
                if types.compatible(old, ty) || text.starts_with("_Float") =>
            {
                self.scopes.ordinary.set(name, Binding::Typedef(ty));
                Ok(())
            }
            _ => self.bind(name, Binding::Typedef(ty), declarator.at),
        }
    }

    /// Declares a function or a variable with linkage, and reads its initialiser.
    fn linked_declaration(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Result<()> {
        let (at, is_function) = (declarator.at, self.sema.types.is_function(declarator.ty));
        let (value, is_new) = (declarator.value, self.linked[name].is_none());
        let id = self.declare_linked(name, specifiers, declarator)?;
        if let Some(describer) = self.sema.describer.as_mut().filter(|_| is_new && !is_function) {
            describer.globals.push((id, self.previous.line));
        }
        self.sema.globals[id].is_constexpr = specifiers.is_constexpr;
        if value.is_some() || self.eat(Tok::Assign) {
            if is_function || !self.scopes.is_file_scope() {
                return fail(at, "this declaration cannot have an initialiser");
            }
            if let State::Data(_) = self.sema.globals[id].state {
                return fail(at, format!("`{}` is already defined", self.text(name)));
            }
            return self.static_initializer(id, value);
        }
        let global = &mut self.sema.globals[id];
        let is_tentative = !is_function && specifiers.storage != Some(Tok::Extern);
        if is_tentative
            && matches!(global.state, State::Declared)
            && global.properties.texts().alias.is_none()
        {
            (global.state, global.at) = (State::Tentative, at);
        }
        Ok(())
    }

    /// Declares a name with linkage, and merges what this declaration says with earlier ones.
    pub(super) fn declare_linked(
        &mut self,
        name: Name,
        specifiers: &Specifiers,
        declarator: Declarator,
    ) -> Result<GlobalId> {
        let Declarator { ty, at, attributes, .. } = declarator;
        let (is_function, is_file_scope) =
            (self.sema.types.is_function(ty), self.scopes.is_file_scope());
        let linkage = match specifiers.storage {
            Some(Tok::Static) if is_file_scope => Some(Linkage::Internal),
            None if !is_function => Some(Linkage::External),
            None | Some(Tok::Extern) => None,
            Some(Tok::Register) if attributes.properties.texts().link_name.is_some() => {
                return Err(Fault::unsupported(
                    at,
                    "variables in named registers outside a function",
                ));
            }
            Some(other) => {
                return fail(specifiers.at, format!("`{}` cannot stand here", other.text()));
            }
        };
        if is_function && specifiers.thread_local {
            return fail(specifiers.at, "a function cannot be thread-local");
        }
        let id = match self.linked[name] {
            Some(id) => {
                self.check_redeclaration(id, ty, linkage, specifiers.thread_local, at)?;
                id
            }
            None => {
                let mut global =
                    Global::new(self.text(name), ty, linkage.unwrap_or(Linkage::External), at);
                global.thread_local = specifiers.thread_local;
                self.add_linked(name, global)
            }
        };
        self.bind(name, Binding::Global(id), at)?;
        if let Some(intrinsic) = self.sema.intrinsic(self.text(name)) {
            self.sema.check_intrinsic_declaration(intrinsic, ty, at)?;
        }

        if let Some(label) = attributes.properties.texts().link_name.clone() {
            self.sema.set_link_name(id, label)?;
        }
        let (options, global) = (self.sema.options, &mut self.sema.globals[id]);
        global.properties.merge(attributes.properties);
        let is_extern = specifiers.storage == Some(Tok::Extern);
        global.has_external_declaration |= is_file_scope && (is_extern || !specifiers.inline);
        global.has_plain_declaration |= !specifiers.inline;
        global.has_plain_inline |= specifiers.inline && !is_extern;
        global.properties.gnu_inline |= options.gnu_inline || options.standard.year < 1999;
        if specifiers.inline && global.properties.inlining == Inlining::Auto {
            global.properties.inlining = Inlining::Hint;
            global.properties.used |= options.keeps_inline && global.linkage == Linkage::Internal;
        }
        Ok(id)
    }

    fn add_linked(&mut self, name: Name, mut global: Global) -> GlobalId {
        let stem = global.name.trim_start_matches('_');
        global.properties.returns_twice =
            matches!(stem, "setjmp" | "sigsetjmp" | "vfork" | "getcontext");
        if let (Some(renamed), Linkage::External) =
            (self.tokens.pragmas.link_names.get(&global.name), global.linkage)
        {
            global.properties.texts_mut().link_name = Some(renamed.clone());
        }
        *self.linked[name].insert(self.sema.globals.add(global))
    }

    fn check_redeclaration(
        &mut self,
        id: GlobalId,
        ty: Ty,
        linkage: Option<Linkage>,
        thread_local: bool,
        at: Pos,
    ) -> Result<()> {
        let (types, old) = (&mut self.sema.types, &mut self.sema.globals[id]);
        // Like gcc, forgive a call before the declaration of a function that returns nothing.
        let is_procedure = types.prototype(ty).is_some_and(|it| it.result == Ty::VOID);
        let was_guessed =
            types.prototype(old.ty).is_some_and(|it| !it.unchecked) && types.is_function(ty);
        if std::mem::take(&mut old.is_implicit) && (is_procedure || was_guessed) {
            old.ty = ty;
        }
        let name = &old.name;
        if !types.compatible(old.ty, ty) {
            let (before, now) = (types.spell(old.ty), types.spell(ty));
            let fault =
                Fault::new(at, format!("`{name}` is declared here with another type, `{now}`"));
            return Err(fault.note(format!("it was `{before}`")));
        }
        let replaces_inline =
            old.properties.gnu_inline && old.is_inline_only() && old.symbol.is_none();
        match linkage {
            Some(linkage) if replaces_inline => old.linkage = linkage,
            Some(linkage) if linkage != old.linkage => {
                return fail(at, format!("only some declarations of `{name}` are `static`"));
            }
            _ => {}
        }
        if thread_local != old.thread_local {
            return fail(at, format!("only some declarations of `{name}` are thread-local"));
        }
        old.ty = types.composite(old.ty, ty);
        Ok(())
    }

    /// Declares a function that is called without a declaration, as C89 does.
    pub(super) fn declare_implicitly(&mut self, name: Name, at: Pos) -> Result<GlobalId> {
        let text = self.tokens.names.text(name);
        let message = format!("the function `{text}` is called without a declaration");
        self.sema.warn(Warning::ImplicitFunction, at, message)?;
        let id = match self.linked[name] {
            Some(id) => id,
            None => {
                let unknown = Prototype { unchecked: true, ..Prototype::new(Ty::INT, Vec::new()) };
                let ty = self
                    .sema
                    .library_type(text)
                    .unwrap_or_else(|| self.sema.types.function(unknown));
                let global = Global::new(text, ty, Linkage::External, at);
                self.add_linked(
                    name,
                    Global { is_implicit: true, has_external_declaration: true, ..global },
                )
            }
        };
        self.scopes.ordinary.set(name, Binding::Global(id));
        Ok(id)
    }

    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let at = self.advance().start;
        let (value, message) = self.parenthesized(|parser| {
            let value = parser.constant("a static assertion")?;
            Ok((value, if parser.eat(Tok::Comma) { parser.strings()?.0 } else { Vec::new() }))
        })?;
        if value == 0 {
            let message = format!("static assertion failed: {}", String::from_utf8_lossy(&message));
            return fail(at, message.trim_end_matches([':', ' ']));
        }
        self.expect(Tok::Semicolon)
    }
}
