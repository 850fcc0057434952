//! Views of values, to match on. All are cheap to copy, and display as TableGen.

use super::Record;
use crate::store::{Kind, Op, Store, Val};
use std::fmt;

/// The value of a field, or a part of one.
#[derive(Clone, Copy, PartialEq)]
pub enum Value<'a> {
    /// `?`
    Unset,
    /// A `bit`.
    Bit(bool),
    /// An `int`.
    Int(i64),
    /// A `bits<n>`.
    Bits(Bits<'a>),
    /// A `string` or a `code` block.
    String(&'a str),
    /// A `list`.
    List(List<'a>),
    /// A `dag`.
    Dag(Dag<'a>),
    /// A record.
    Def(Record<'a>),
    /// What depends on an unset field, such as the bit `rd{3}` of an encoding.
    Unresolved(Unresolved<'a>),
}

macro_rules! views {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name<'a> {
            pub(crate) store: &'a Store,
            pub(crate) value: Val,
        }

        impl PartialEq for $name<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.value == other.value
            }
        }

        impl Eq for $name<'_> {}

        impl std::hash::Hash for $name<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.value.hash(state);
            }
        }

        impl fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(&self.store.show(self.value))
            }
        }

        impl fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}

views! {
    /// A sequence of bits.
    Bits,
    /// A list.
    List,
    /// `(operator argument:$name, …)`
    Dag,
    /// An expression that could not be evaluated.
    Unresolved,
}

/// One argument of a [`Dag`]. A bare `$name` has the value [`Value::Unset`].
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct DagArg<'a> {
    /// What stands before the colon.
    pub value: Value<'a>,
    /// The name, without its `$`.
    pub name: Option<&'a str>,
}

impl<'a> Value<'a> {
    pub(crate) fn new(store: &'a Store, value: Val) -> Self {
        match value.kind() {
            Kind::Unset => Value::Unset,
            Kind::Bit(bit) => Value::Bit(bit),
            Kind::SmallInt(int) => Value::Int(int),
            Kind::Text(text) => Value::String(&store.symbols[text]),
            Kind::Def(def) => Value::Def(Record { store, def }),
            Kind::Node => match store.values.node(value).op {
                Op::Bits => Value::Bits(Bits { store, value }),
                Op::List => Value::List(List { store, value }),
                Op::Dag => Value::Dag(Dag { store, value }),
                _ => store
                    .values
                    .as_int(value)
                    .map_or(Value::Unresolved(Unresolved { store, value }), Value::Int),
            },
        }
    }

    /// An `int`, a `bit`, or `bits` that are all known.
    pub fn as_int(self) -> Option<i64> {
        match self {
            Value::Int(int) => Some(int),
            Value::Bit(bit) => Some(bit.into()),
            Value::Bits(bits) => bits.store.values.to_int(bits.value),
            _ => None,
        }
    }

    /// A string or a code block.
    pub fn as_str(self) -> Option<&'a str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    /// A list.
    pub fn as_list(self) -> Option<List<'a>> {
        if let Value::List(list) = self { Some(list) } else { None }
    }

    /// A dag.
    pub fn as_dag(self) -> Option<Dag<'a>> {
        if let Value::Dag(dag) = self { Some(dag) } else { None }
    }

    /// A record.
    pub fn as_def(self) -> Option<Record<'a>> {
        if let Value::Def(record) = self { Some(record) } else { None }
    }
}

fn parts(store: &Store, value: Val) -> impl ExactSizeIterator<Item = Value<'_>> + Clone {
    store.values.operands(value).iter().map(|&part| Value::new(store, part))
}

impl<'a> Bits<'a> {
    /// The bits, lowest first: each a [`Value::Bit`], [`Value::Unset`] or [`Value::Unresolved`].
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        parts(self.store, self.value)
    }
}

impl<'a> List<'a> {
    /// The elements.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Value<'a>> + Clone {
        parts(self.store, self.value)
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.iter().len()
    }

    /// Whether there are no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

impl<'a> Dag<'a> {
    /// The operator, which is nearly always a [`Value::Def`].
    pub fn operator(self) -> Value<'a> {
        Value::new(self.store, self.store.values.operands(self.value)[0])
    }

    /// The `name` in `(operator:$name …)`.
    pub fn name(self) -> Option<&'a str> {
        self.store.text_of(self.store.values.operands(self.value)[1])
    }

    /// The arguments.
    pub fn args(self) -> impl ExactSizeIterator<Item = DagArg<'a>> + Clone {
        let argument = move |pair: &[Val]| DagArg {
            value: Value::new(self.store, pair[0]),
            name: self.store.text_of(pair[1]),
        };
        self.store.values.operands(self.value)[2..].chunks(2).map(argument)
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Value::Unset => f.pad("?"),
            Value::Bit(bit) => u8::from(*bit).fmt(f),
            Value::Int(int) => int.fmt(f),
            Value::Bits(bits) => bits.fmt(f),
            Value::String(text) => f.pad(&format!("\"{text}\"")),
            Value::List(list) => list.fmt(f),
            Value::Dag(dag) => dag.fmt(f),
            Value::Def(record) => record.fmt(f),
            Value::Unresolved(expression) => expression.fmt(f),
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
