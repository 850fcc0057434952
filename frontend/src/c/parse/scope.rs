//! What names mean. Each name's innermost meaning is in an array, and leaving a scope puts back
//! those that it hid.

use cranelift_entity::SecondaryMap;

use super::Parser;
use crate::c::{
    error::{Fault, Result, fail},
    globals::GlobalId,
    lex::{Name, Pos, Tok, Token},
    tree::{Integer, LocalId},
    types::Ty,
};

/// The meaning of an ordinary identifier.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Typedef(Ty),
    Local(LocalId),
    /// A variable-length array of this type, whose address is in this variable.
    Array(LocalId, Ty),
    Global(GlobalId),
    Constant(Integer, Ty),
}

/// With the depth of the scope that declares it.
type Meaning<T> = Option<(T, u32)>;

/// One of C's name spaces.
pub struct Space<T: Copy> {
    meanings: SecondaryMap<Name, Meaning<T>>,
    /// With the depth of the scope that hides it.
    hidden: Vec<(Name, Meaning<T>, u32)>,
    depth: u32,
}

impl<T: Copy> Default for Space<T> {
    fn default() -> Self {
        Space { meanings: Name::map(), hidden: Vec::new(), depth: 0 }
    }
}

impl<T: Copy> Space<T> {
    #[inline]
    pub fn get(&self, name: Name) -> Option<T> {
        self.meanings[name].map(|(meaning, _)| meaning)
    }

    /// The meaning, if the innermost scope gave it.
    pub fn get_innermost(&self, name: Name) -> Option<T> {
        self.meanings[name].filter(|&(_, depth)| depth == self.depth).map(|(meaning, _)| meaning)
    }

    /// The depth of the scope that gave the meaning.
    pub fn depth_of(&self, name: Name) -> u32 {
        self.meanings[name].map_or(0, |(_, depth)| depth)
    }

    pub fn set(&mut self, name: Name, meaning: T) {
        let old = self.meanings[name].replace((meaning, self.depth));
        if self.depth > 0 {
            self.hidden.push((name, old, self.depth));
        }
    }

    /// What the innermost scope declares, unless it is that of the file.
    fn innermost(&self) -> impl Iterator<Item = (Name, T)> {
        let own = self.hidden.iter().rev().take_while(|it| it.2 == self.depth);
        own.filter_map(|it| Some((it.0, self.get(it.0)?)))
    }

    fn move_to(&mut self, depth: u32) {
        while let Some((name, old, _)) = self.hidden.pop_if(|(_, _, hider)| *hider > depth) {
            self.meanings[name] = old;
        }
        self.depth = depth;
    }
}

/// The scopes around the current token.
#[derive(Default)]
pub struct Scopes {
    pub ordinary: Space<Binding>,
    pub tags: Space<Ty>,
}

/// The tags and the enumerators that a parameter list declares. They last through the function's body.
#[derive(Default)]
pub struct ParameterTypes {
    tags: Vec<(Name, Ty)>,
    enumerators: Vec<(Name, Binding)>,
}

impl Scopes {
    pub fn is_file_scope(&self) -> bool {
        self.ordinary.depth == 0
    }

    pub fn depth(&self) -> u32 {
        self.ordinary.depth
    }

    pub fn enter(&mut self) {
        self.move_to(self.ordinary.depth + 1);
    }

    pub fn leave(&mut self) {
        self.move_to(self.ordinary.depth - 1);
    }

    /// Leaves the scope of a parameter list.
    pub fn leave_parameters(&mut self) -> ParameterTypes {
        let mut kept = ParameterTypes::default();
        kept.tags.extend(self.tags.innermost());
        kept.enumerators
            .extend(self.ordinary.innermost().filter(|it| matches!(it.1, Binding::Constant(..))));
        self.leave();
        kept
    }

    /// Enters it again, for the function's body.
    pub fn enter_body(&mut self, kept: &ParameterTypes) {
        self.enter();
        kept.tags.iter().for_each(|&(name, ty)| self.tags.set(name, ty));
        kept.enumerators.iter().for_each(|&(name, binding)| self.ordinary.set(name, binding));
    }

    /// Goes to the scope at this depth. That of the file is 0.
    pub fn move_to(&mut self, depth: u32) {
        self.ordinary.move_to(depth);
        self.tags.move_to(depth);
    }
}

impl Parser<'_> {
    /// Gives a name a meaning, which must be its first in this scope.
    pub(super) fn bind(&mut self, name: Name, binding: Binding, at: Pos) -> Result<()> {
        match self.scopes.ordinary.get_innermost(name) {
            Some(old) if old != binding || matches!(old, Binding::Constant(..)) => {
                fail(at, format!("`{}` is already declared in this scope", self.text(name)))
            }
            _ => {
                self.scopes.ordinary.set(name, binding);
                Ok(())
            }
        }
    }

    /// The type that a token names, if it is the name of a `typedef`.
    #[inline]
    pub(super) fn typedef(&self, token: Token) -> Option<Ty> {
        match self.scopes.ordinary.get(token.name) {
            Some(Binding::Typedef(ty)) if token.kind == Tok::Identifier => Some(ty),
            _ => None,
        }
    }

    /// Whether a token starts a declaration or a type name.
    #[inline]
    pub(super) fn starts_type(&self, token: Token) -> bool {
        token.kind.is_specifier() || self.typedef(token).is_some()
    }

    /// Says that a name has no meaning here. `what` is what it was taken for.
    #[cold]
    pub(super) fn undeclared(&self, what: &str, name: Name, at: Pos) -> Box<Fault> {
        let known =
            self.tokens.names.all().filter(|&name| self.scopes.ordinary.get(name).is_some());
        let fault = Fault::new(at, format!("the {what} `{}` is not declared", self.text(name)));
        // There may be any number of echoes, and each search visits every name.
        if self.is_echo(name) {
            return fault;
        }
        fault.suggest(self.text(name), known.map(|name| self.text(name)))
    }
}
