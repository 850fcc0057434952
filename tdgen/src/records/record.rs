//! Handles for a def and for one of its fields.

use super::value::{Bits, Dag, List, Value};
use crate::error::Result;
use crate::store::{ClassId, DefId, Store, Symbol};
use crate::{Error, Location};
use std::fmt;

/// A def. Records are equal if they are the same def, and display as their names.
///
/// The typed getters, such as [`Record::int`], fail with an error at the line that set the field
/// if it is missing, unset or of another type.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(crate) store: &'a Store,
    pub(crate) def: DefId,
}

/// One field of a [`Record`].
#[derive(Clone, Copy)]
pub struct Field<'a> {
    record: Record<'a>,
    index: usize,
}

impl<'a> Record<'a> {
    /// Its name. An anonymous record's is `anonymous_N`.
    pub fn name(self) -> &'a str {
        self.store.def_name(self.def)
    }

    /// Whether it was defined with no name.
    pub fn is_anonymous(self) -> bool {
        self.store[self.def].is_anonymous
    }

    /// Whether it is part of the [prelude](crate::Loader::into_prelude).
    pub fn is_in_prelude(self) -> bool {
        self.store.prelude.holds_def(self.def)
    }

    /// Whether it derives from `class`, directly or not.
    pub fn is_a(self, class: &str) -> bool {
        self.store.find_class(class).is_some_and(|class| self.derives_from(class))
    }

    pub(crate) fn derives_from(self, class: ClassId) -> bool {
        self.store[self.store[self.def].ancestry].all.contains(&class)
    }

    /// All its superclasses, each after its own.
    pub fn classes(self) -> impl Iterator<Item = &'a str> {
        self.store[self.store[self.def].ancestry]
            .all
            .iter()
            .map(|&class| self.store.class_name(class))
    }

    /// Its `def`, or the outermost `defm` that made it.
    pub fn location(self) -> Location {
        let site = self.store.sites(self.store[self.def].history).next();
        self.store.sources.locate(site.map(|site| site.pos).unwrap_or_default())
    }

    /// An error at this record, with the chain of `defm`s and loops that made it.
    pub fn error(self, message: impl Into<String>) -> Error {
        self.store.blame(Error::new(message), self.store[self.def].history, None)
    }

    /// An error at the line that set the field `name`, or else at the record.
    pub fn field_error(self, name: &str, message: impl Into<String>) -> Error {
        self.store.blame(
            Error::new(message),
            self.store[self.def].history,
            self.store.symbols.find(name),
        )
    }

    /// Where a dag of this record is written, if that is after a
    /// [prelude](crate::Loader::into_prelude) and no template argument or operator has changed it.
    pub fn dag_location(self, dag: Dag<'a>) -> Option<Location> {
        let start = self.store.sites(self.store[self.def].history).last()?.pos;
        let mut places = self.store.prelude.dags.iter().filter(|place| place.0 == dag.value);
        // It may be in a class or a variable, which come earlier.
        let &(_, open, close) =
            places.clone().find(|place| place.1.0 >= start.0).or_else(|| places.next_back())?;
        let length = close.0.checked_sub(open.0).map(|distance| distance as usize + 1);
        Some(Location { length, ..self.store.sources.locate(open) })
    }

    /// Its fields, in the order of declaration.
    pub fn fields(self) -> impl Iterator<Item = Field<'a>> {
        (0..self.store[self.def].values.len()).map(move |index| Field { record: self, index })
    }

    /// The field with this name.
    pub fn field(self, name: &str) -> Option<Field<'a>> {
        let index =
            self.store[self.store[self.def].layout].position(self.store.symbols.find(name)?)?;
        Some(Field { record: self, index })
    }

    /// A field's value, of any type, which may be unset.
    pub fn value(self, name: &str) -> Result<Value<'a>> {
        self.field(name).map(Field::value).ok_or_else(|| {
            self.error(format!("`{self}` has no field `{name}`"))
                .with_suggestion(name, self.fields().map(Field::name))
        })
    }

    fn typed<T>(
        self,
        name: &str,
        wanted: &str,
        convert: impl FnOnce(Value<'a>) -> Option<T>,
    ) -> Result<T> {
        let value = self.value(name)?;
        convert(value).ok_or_else(|| match value {
            Value::Unset => self.field_error(
                name,
                format!("field `{name}` of `{self}` is not set; it must be {wanted}"),
            ),
            _ => self.field_error(
                name,
                format!("field `{name}` of `{self}` must be {wanted}, not `{value}`"),
            ),
        })
    }

    /// An `int` field, or a `bit` or `bits` field whose bits are all known.
    pub fn int(self, name: &str) -> Result<i64> {
        self.typed(name, "a number", Value::as_int)
    }

    /// A `bit` field, or a number that is 0 or 1.
    pub fn bit(self, name: &str) -> Result<bool> {
        self.typed(name, "0 or 1", |value| {
            value.as_int().filter(|int| matches!(int, 0 | 1)).map(|int| int == 1)
        })
    }

    /// A `bits` field.
    pub fn bits(self, name: &str) -> Result<Bits<'a>> {
        self.typed(
            name,
            "bits",
            |value| if let Value::Bits(bits) = value { Some(bits) } else { None },
        )
    }

    /// A `string` or `code` field.
    pub fn string(self, name: &str) -> Result<&'a str> {
        self.typed(name, "a string", Value::as_str)
    }

    /// A `list` field.
    pub fn list(self, name: &str) -> Result<List<'a>> {
        self.typed(name, "a list", Value::as_list)
    }

    /// A `dag` field.
    pub fn dag(self, name: &str) -> Result<Dag<'a>> {
        self.typed(name, "a dag", Value::as_dag)
    }

    /// A field that holds a record.
    pub fn def(self, name: &str) -> Result<Record<'a>> {
        self.typed(name, "a record", Value::as_def)
    }

    /// A list of records.
    pub fn defs(self, name: &str) -> Result<Vec<Record<'a>>> {
        self.typed(name, "a list of records", |value| {
            value.as_list()?.iter().map(Value::as_def).collect()
        })
    }

    /// A list of numbers.
    pub fn ints(self, name: &str) -> Result<Vec<i64>> {
        self.typed(name, "a list of numbers", |value| {
            value.as_list()?.iter().map(Value::as_int).collect()
        })
    }

    /// A list of strings.
    pub fn strings(self, name: &str) -> Result<Vec<&'a str>> {
        self.typed(name, "a list of strings", |value| {
            value.as_list()?.iter().map(Value::as_str).collect()
        })
    }
}

impl<'a> Field<'a> {
    pub(crate) fn slot(self) -> crate::store::Slot {
        let Record { store, def } = self.record;
        store[store[def].layout].slots[self.index]
    }

    fn symbol(self) -> Symbol {
        self.slot().name
    }

    /// Its name.
    pub fn name(self) -> &'a str {
        &self.record.store.symbols[self.symbol()]
    }

    /// Its value.
    pub fn value(self) -> Value<'a> {
        let Record { store, def } = self.record;
        Value::new(store, store[def].values[self.index])
    }

    /// The `let` or the declaration that last set it, which may be in a class.
    pub fn location(self) -> Location {
        let Record { store, def } = self.record;
        let assignments = store.assignments(store[def].history, self.symbol());
        assignments
            .first()
            .map_or_else(|| self.record.location(), |last| store.sources.locate(last.pos))
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.def == other.def
    }
}

impl Eq for Record<'_> {}

impl std::hash::Hash for Record<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.def.hash(state);
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.name())
    }
}
