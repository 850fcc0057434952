//! `--dump-json`, in the format of `llvm-tblgen`.

use crate::store::{Event, Op};
use crate::{Dialect, Field, Record, Records, Value};
use serde::ser::{Serialize, SerializeMap, Serializer};
use std::collections::BTreeMap;
use std::io;
use std::path::Path;

pub fn write(records: &Records, out: &mut dyn io::Write) -> io::Result<()> {
    // This buffer's type is known, so the many small writes are inlined.
    let mut out = io::BufWriter::with_capacity(1 << 16, out);
    serde_json::to_writer(&mut out, &Json(records))?;
    io::Write::write_all(&mut out, b"\n")?;
    io::Write::flush(&mut out)
}

struct Json<T>(T);

/// Serializes the items of an iterator as an array.
struct Array<I>(I);

impl<I: Iterator<Item: Serialize> + Clone> Serialize for Array<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.clone())
    }
}

impl Serialize for Json<&Records> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let store = &self.0.store;
        let defs = store.defs_by_name();
        let mut instances = vec![Vec::new(); store.classes.len()];
        for &def in &defs {
            store[store[def].ancestry]
                .all
                .iter()
                .for_each(|class| instances[class.0 as usize].push(store.def_name(def)));
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry(
            "!instanceof",
            &store.class_names().zip(instances).collect::<BTreeMap<_, _>>(),
        )?;
        map.serialize_entry("!tablegen_json_version", &1)?;
        let mut orders = vec![Vec::new(); store.layouts.len()];
        for def in defs {
            let (record, order) = (self.0.record(def), &mut orders[store[def].layout.0 as usize]);
            let fields: Vec<_> = record.fields().collect();
            if order.is_empty() {
                order.extend(0..fields.len());
                order.sort_by_key(|&index| fields[index].name());
            }
            map.serialize_entry(record.name(), &Body { record, fields: &fields, order })?;
        }
        map.end()
    }
}

struct Body<'a> {
    record: Record<'a>,
    fields: &'a [Field<'a>],
    /// The fields' positions, sorted by name.
    order: &'a [usize],
}

impl Serialize for Body<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Body { record, fields, order } = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("!anonymous", &record.is_anonymous())?;
        map.serialize_entry(
            "!fields",
            &Array(fields.iter().filter(|field| field.slot().is_loose).map(|field| field.name())),
        )?;
        map.serialize_entry("!locs", &places(record))?;
        map.serialize_entry("!name", record.name())?;
        map.serialize_entry("!superclasses", &record.classes().collect::<Vec<_>>())?;
        for &index in order {
            map.serialize_entry(fields[index].name(), &Json(fields[index].value()))?;
        }
        map.end()
    }
}

/// The `def` and then the `defm`s, each as `file:line`.
fn places(Record { store, def }: Record) -> Vec<String> {
    let mut places = Vec::new();
    for step in store.steps_back(store[def].history) {
        match step.event {
            Event::Start | Event::Expand { is_listed: true, .. } => places.push(step.pos),
            Event::Instance(class) if store.dialect == Dialect::Llvm19 => {
                places.push(store[class].template.pos);
                break;
            }
            _ => {}
        }
    }
    let show = |pos| {
        let place = store.sources.locate(pos);
        format!(
            "{}:{}",
            Path::new(place.file()).file_name().unwrap_or_default().display(),
            place.line()
        )
    };
    places.into_iter().rev().map(show).collect()
}

impl Serialize for Json<Value<'_>> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Unset => serializer.serialize_none(),
            Value::Bit(bit) => serializer.serialize_u8(bit.into()),
            Value::Int(int) => serializer.serialize_i64(int),
            Value::String(text) => serializer.serialize_str(text),
            Value::Bits(bits) => serializer.collect_seq(bits.iter().map(Json)),
            Value::List(list) => serializer.collect_seq(list.iter().map(Json)),
            Value::Def(record) => serializer.collect_map([
                ("def", record.name()),
                ("kind", "def"),
                ("printable", record.name()),
            ]),
            Value::Dag(dag) => {
                let mut map = serializer.serialize_map(None)?;
                map.serialize_entry(
                    "args",
                    &Array(dag.args().map(|argument| (Json(argument.value), argument.name))),
                )?;
                map.serialize_entry("kind", "dag")?;
                if let Some(name) = dag.name() {
                    map.serialize_entry("name", name)?;
                }
                map.serialize_entry("operator", &Json(dag.operator()))?;
                map.serialize_entry("printable", &dag.store.show(dag.value))?;
                map.end()
            }
            Value::Unresolved(crate::Unresolved { store, value }) => {
                let bit = store.values.parts_of(value, Op::BitOf);
                let variable = store.values.parts_of(bit.map_or(value, |bit| bit[0]), Op::Variable);
                let mut map = serializer.serialize_map(None)?;
                let kind = match (variable, bit) {
                    (None, _) => "complex",
                    (_, None) => "var",
                    (_, Some(bit)) => {
                        map.serialize_entry("index", &bit[1].as_index()).map(|()| "varbit")?
                    }
                };
                map.serialize_entry("kind", kind)?;
                map.serialize_entry("printable", &store.show(value))?;
                if let Some(variable) = variable {
                    map.serialize_entry("var", &store.text_of(variable[0]))?;
                }
                map.end()
            }
        }
    }
}
